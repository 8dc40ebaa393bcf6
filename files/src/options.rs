//! What the user says about a file.

use std::str::FromStr;

use scd2_core::data::error::excerpt;
use scd2_core::{Code, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Csv,
    Tsv,
    JsonLines,
    Parquet,
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "csv" => Ok(Self::Csv),
            "tsv" => Ok(Self::Tsv),
            "jsonl" | "ndjson" => Ok(Self::JsonLines),
            "parquet" => Ok(Self::Parquet),
            _ => {
                let message = format!("\"{}\" is not a file format", excerpt(name));
                Err(Error::new(Code::InvalidArgument, message)
                    .hint("The formats are csv, tsv, jsonl and parquet."))
            }
        }
    }
}

/// Each field is the command's flag of the same name.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// By default the file's extension decides, or else its first bytes.
    pub format: Option<Format>,
    /// By default the header decides.
    pub delimiter: Option<char>,
    /// Such as `windows-1252`. The default is UTF-8, and a byte-order mark overrules both.
    pub encoding: Option<String>,
    /// Lines to pass over before the header.
    pub skip_lines: usize,
    /// The unquoted cell that means NULL, in place of the empty one.
    pub null: Option<String>,
    /// Numbers are written as `1.234,5`.
    pub decimal_comma: bool,
    /// How dates and timestamps that are not ISO 8601 are written, in `strftime`'s notation.
    pub date_format: Option<String>,
    /// Drop the digits past the microsecond, which are otherwise refused.
    pub truncate_nanoseconds: bool,
}
