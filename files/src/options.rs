//! What the user says about a file.

use std::str::FromStr;

use scd2_core::data::error::excerpt;
use scd2_core::{Code, Error, Result};
use serde::Deserialize;
use serde_json::Value as Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Csv,
    Tsv,
    /// JSON Lines, or an array of objects.
    Json,
    Parquet,
    /// Of any kind, which its bytes tell.
    Workbook,
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "csv" => Ok(Self::Csv),
            "tsv" | "tab" => Ok(Self::Tsv),
            "json" | "jsonl" | "ndjson" => Ok(Self::Json),
            "parquet" => Ok(Self::Parquet),
            "xlsx" | "xlsm" | "xls" | "ods" => Ok(Self::Workbook),
            _ => {
                let message = format!("\"{}\" is not a file format", excerpt(name));
                Err(Error::new(Code::InvalidArgument, message)
                    .hint("The formats are csv, tsv, json, jsonl, parquet, xlsx, xls and ods."))
            }
        }
    }
}

/// A delimiter, a quote or an escape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Character(pub(crate) u8);

impl FromStr for Character {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.as_bytes() {
            b"tab" | b"\\t" => Ok(Self(b'\t')),
            &[byte] if !matches!(byte, b'\r' | b'\n' | b'\0') => Ok(Self(byte)),
            _ => {
                let message = format!("{:?} is not one ASCII character, or tab", excerpt(text));
                Err(Error::new(Code::InvalidArgument, message))
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quote {
    /// Quotes are text like any other.
    None,
    By(Character),
}

impl FromStr for Quote {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "none" => Ok(Self::None),
            _ => text.parse().map(Self::By),
        }
    }
}

macro_rules! deserialize_from_text {
    ($($ty:ty),*) => {$(
        impl<'de> Deserialize<'de> for $ty {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
                let parsed = String::deserialize(from)?.parse();
                parsed.map_err(|error: Error| serde::de::Error::custom(&error.message))
            }
        }
    )*};
}

deserialize_from_text!(Format, Character, Quote);

/// Each field but the last is the command's flag of the same name.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// By default the file's first bytes decide, or else its extension.
    pub format: Option<Format>,
    /// By default the first visible one.
    pub sheet: Option<String>,
    /// By default the header decides.
    pub delimiter: Option<Character>,
    /// By default `"`, unless it would take in whole rows.
    pub quote: Option<Quote>,
    pub escape: Option<Character>,
    /// Such as `windows-1252`. The default is UTF-8, and a byte-order mark overrules both.
    pub encoding: Option<String>,
    /// Lines to pass over before looking for the header.
    pub skip_lines: usize,
    /// Rows to leave out at the end. Zero says that the last ones are data, whatever they look like.
    pub skip_last: Option<usize>,
    /// Leave out last rows that look like totals or notes, which are otherwise refused.
    pub skip_totals: bool,
    /// The columns' names, for a file that has no header.
    pub columns: Vec<String>,
    /// The name of a column to add, with each row's number.
    pub line_column: Option<String>,
    /// The unquoted cell that means NULL, in place of the empty one.
    pub null: Option<String>,
    /// Whether numbers are written as `1.234,5`. By default each column's cells decide.
    pub decimal_comma: Option<bool>,
    /// How dates are written, in `strftime`'s notation. By default each column's cells decide.
    pub date_format: Option<String>,
    /// The first of the hundred years that a year of two digits can be.
    pub century_from: Option<u16>,
    /// Drop the digits past the microsecond, which are otherwise refused.
    pub truncate_nanoseconds: bool,
    /// The spec's key. The header is the first row that names it.
    #[serde(skip)]
    pub key: Vec<String>,
}

impl Options {
    /// Those that are not at their defaults: each one's name, and its value as JSON.
    pub fn stated(&self) -> Vec<(&'static str, Json)> {
        let character = |it: Character| Json::from(char::from(it.0).to_string());
        let format = self.format.map(|it| match it {
            Format::Csv => "csv",
            Format::Tsv => "tsv",
            Format::Json => "json",
            Format::Parquet => "parquet",
            Format::Workbook => "xlsx",
        });
        let quote = self.quote.map(|it| match it {
            Quote::None => "none".into(),
            Quote::By(quote) => character(quote),
        });
        let all = [
            ("format", format.into()),
            ("sheet", self.sheet.clone().into()),
            ("delimiter", self.delimiter.map(character).into()),
            ("quote", quote.into()),
            ("escape", self.escape.map(character).into()),
            ("encoding", self.encoding.clone().into()),
            (
                "skip_lines",
                Some(self.skip_lines).filter(|it| *it > 0).into(),
            ),
            ("skip_last", self.skip_last.into()),
            ("skip_totals", self.skip_totals.then_some(true).into()),
            (
                "columns",
                Some(self.columns.clone())
                    .filter(|it| !it.is_empty())
                    .into(),
            ),
            ("line_column", self.line_column.clone().into()),
            ("null", self.null.clone().into()),
            ("decimal_comma", self.decimal_comma.into()),
            ("date_format", self.date_format.clone().into()),
            ("century_from", self.century_from.into()),
            (
                "truncate_nanoseconds",
                self.truncate_nanoseconds.then_some(true).into(),
            ),
        ];
        all.into_iter()
            .filter(|(_, value): &(_, Json)| !value.is_null())
            .collect()
    }
}
