//! The formats that are text: CSV, TSV and JSON.

mod delimited;
mod dialect;
mod json;
mod json_cell;
mod json_objects;
mod lines;
mod splitter;

pub use delimited::Delimited;
pub use json::JsonReader;
pub use lines::Lines;
