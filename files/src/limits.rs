//! The stated limits, which bound a reader's memory and stack.

use scd2_core::data::canonical::MAX_JSON_DEPTH;
use scd2_core::{Code, Error};

/// The bytes in a row of a text file, or in a cell of Parquet or Arrow.
pub const MAX_BYTES: usize = 16 << 20;

/// As wide as a spreadsheet, whose unused columns may be saved too.
pub const MAX_COLUMNS: usize = 16_384;

pub const MAX_DEPTH: usize = MAX_JSON_DEPTH;

/// How far past an ambiguous cell the one that settles it may be, in the bytes of the pages that wait.
pub const MAX_UNSETTLED_BYTES: usize = 64 << 20;

pub const MAX_WORKBOOK_BYTES: usize = 128 << 20;
pub const MAX_UNZIPPED_BYTES: u64 = 512 << 20;

/// The text in a sheet's cells, where many may share one string.
pub const MAX_SHEET_TEXT: usize = 256 << 20;

/// Counting the empty cells between others.
pub const MAX_SHEET_CELLS: usize = 10_000_000;

/// The same for all the sheets of an .xls or .ods, which are held whole.
pub const MAX_HELD_CELLS: usize = 4_000_000;

/// `excess` says what the workbook has too much of.
pub fn too_large(excess: &str) -> Error {
    Error::new(Code::LimitExceeded, format!("the workbook {excess}"))
        .hint("Save the sheet as CSV, which has no such limit.")
}

pub fn too_long(what: &str) -> Error {
    let message = format!("the {what} is longer than {} MiB", MAX_BYTES >> 20);
    Error::new(Code::LimitExceeded, message)
}

pub fn too_wide() -> Error {
    let message = format!("there are more than {MAX_COLUMNS} columns");
    Error::new(Code::LimitExceeded, message)
}

pub fn too_deep() -> Error {
    let message = format!("a value is nested more than {MAX_DEPTH} levels deep");
    Error::new(Code::LimitExceeded, message)
}
