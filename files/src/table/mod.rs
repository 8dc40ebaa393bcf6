//! Rows of cells under a header, as delimited text and sheets have them.

mod header;
mod reader;
mod record;
mod totals;

pub use header::{OPENING_BYTES, OPENING_ROWS, likely_header, naming_key, require_one_header};
pub use reader::{COPY_NULL, TableReader};
pub use record::{Kind, Record, Records};
