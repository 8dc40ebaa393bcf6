//! The formats that are lines of text: CSV, TSV and JSON Lines.

mod delimited;
mod dialect;
mod header;
mod json_cell;
mod json_lines;
mod lines;
mod records;

pub use delimited::DelimitedReader;
pub use json_lines::JsonLinesReader;
pub use lines::Lines;
