//! Workbooks: .xlsx, .xls and .ods.

mod archive;
mod cell;
mod grid;
mod sheet;

pub use sheet::{Chosen, Sheet};
