//! Applies the options for numbers and dates to a cell, by its wanted type.

use scd2_core::{Result, SqlType};

use super::date::DateFormat;
use super::number;
use crate::options::Options;

#[derive(Clone)]
pub struct Speller {
    decimal_comma: bool,
    date_format: Option<DateFormat>,
    respelled: String,
}

impl Speller {
    pub fn new(options: &Options) -> Result<Self> {
        Ok(Self {
            decimal_comma: options.decimal_comma,
            date_format: options
                .date_format
                .as_deref()
                .map(DateFormat::new)
                .transpose()?,
            respelled: String::new(),
        })
    }

    /// A blank cell is NULL unless the type can be empty. What makes no sense stays as it is, for the type to refuse.
    #[inline]
    pub fn spell<'a>(&'a mut self, cell: &'a str, ty: &SqlType) -> Result<Option<&'a str>> {
        if holds_empty(ty) {
            return Ok(Some(cell));
        }
        let word = cell.trim();
        if word.is_empty() {
            return Ok(None);
        }
        let out = &mut self.respelled;
        out.clear();
        Ok(Some(match &self.date_format {
            _ if ty.is_number() => number::spell(word, ty.is_integer(), self.decimal_comma, out)?,
            Some(format) if ty.is_calendar() => format.write_iso(word, out).map_or(word, |()| out),
            _ => cell,
        }))
    }

    pub fn advise(&self, cell: &str, ty: &SqlType) -> Option<String> {
        let has_digits = cell.contains(|it: char| it.is_ascii_digit());
        Some(match &self.date_format {
            Some(format) if ty.is_calendar() => {
                format!(
                    "It fits neither ISO 8601 nor --date-format '{}'.",
                    format.pattern
                )
            }
            None if ty.is_calendar() && has_digits => {
                "Say how dates are written, such as --date-format '%d/%m/%Y' or '%m/%d/%Y'.".into()
            }
            _ if ty.is_number() && !self.decimal_comma => number::advise(cell.trim())?.into(),
            _ => return None,
        })
    }
}

/// Whether the empty string may be a value of the type, as it is of `bytea`, `citext` and `hstore`.
#[inline]
pub fn holds_empty(ty: &SqlType) -> bool {
    match ty {
        SqlType::Other(name) => !matches!(
            name.split([' ', '(']).next(),
            Some("time" | "timetz" | "interval" | "money")
        ),
        _ => ty.is_text() || matches!(ty, SqlType::Bytea),
    }
}
