//! The parts that messages share.

use scd2_core::data::error::excerpt;
use scd2_core::{Code, Error, Result};

pub fn invalid_file(message: impl Into<String>) -> Error {
    Error::new(Code::InvalidFile, message)
}

pub fn invalid_value(message: impl Into<String>) -> Error {
    Error::new(Code::InvalidValue, message)
}

pub fn column(name: &str) -> String {
    format!("column \"{}\"", excerpt(name))
}

pub fn refuse_nul(text: &str) -> Result<()> {
    match text.contains('\0') {
        true => Err(invalid_value(
            "the text has a NUL character, which Postgres cannot store",
        )),
        false => Ok(()),
    }
}

pub fn damaged(cause: impl std::fmt::Display) -> Error {
    invalid_file("the data is damaged or cut off").detail(cause.to_string())
}
