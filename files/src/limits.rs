//! The stated limits, which bound a reader's memory and stack.

use scd2_core::data::canonical::MAX_JSON_DEPTH;
use scd2_core::{Code, Error};

/// The bytes in a row of a text file, or in a cell of Parquet or Arrow.
pub const MAX_BYTES: usize = 16 << 20;

/// As wide as a spreadsheet, whose unused columns may be saved too.
pub const MAX_COLUMNS: usize = 16_384;

pub const MAX_DEPTH: usize = MAX_JSON_DEPTH;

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
