//! Files and Arrow streams, as readers for a load.

#![forbid(unsafe_code)]

mod options;

use std::path::Path;

pub use arrow_array;
use arrow_array::RecordBatchReader;
pub use options::{Format, Options};
use scd2_core::data::page::Reader;
use scd2_core::{Code, Error, Result};

pub fn open(_path: &Path, _options: &Options) -> Result<Box<dyn Reader>> {
    Err(Error::new(Code::InvalidFile, "files cannot be read yet"))
}

pub fn from_arrow(
    _name: &str,
    _stream: impl RecordBatchReader + Send + 'static,
    _options: &Options,
) -> Result<Box<dyn Reader>> {
    Err(Error::new(Code::InvalidFile, "streams cannot be read yet"))
}
