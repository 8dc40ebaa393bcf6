//! Files and Arrow streams, as readers for a load.
//!
//! Each reader yields the text that Postgres would take for the wanted type. `docs/files.md` has the rules.

#![forbid(unsafe_code)]

mod columnar;
mod errors;
mod limits;
mod open;
mod options;
mod source;
mod spelling;
mod text;

pub use arrow_array;
pub use open::{from_arrow, open};
pub use options::{Format, Options};
