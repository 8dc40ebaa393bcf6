//! Text into values, with the limits and rounding of each SQL type.

use std::fmt::{Display, LowerExp};

use super::{Value, decimal};
use crate::data::error::excerpt;
use crate::data::time::{Axis, Zone};
use crate::data::{canonical, literal};
use crate::{Code, Error, Result, SqlType};

impl Value {
    /// The shortest text that reads back as this `f32` or `f64`.
    pub fn float_text<F: Copy + Into<f64> + Display + LowerExp>(value: F) -> String {
        let size = value.into().abs();
        if size.is_infinite() {
            value.to_string().replace("inf", "Infinity")
        } else if size == 0.0 || (1e-4..1e15).contains(&size) {
            value.to_string()
        } else {
            format!("{value:e}")
        }
    }

    /// Reads text as a value of `ty`. A type that is not known keeps the text as it is.
    ///
    /// ```
    /// use scd2_core::{SqlType, Value, data::time::Zone};
    ///
    /// let value = Value::parse("1.25", &SqlType::parse("numeric(5,1)"), &Zone::UTC).unwrap();
    /// assert_eq!(value.text(&Zone::UTC).unwrap(), "1.3");
    /// ```
    pub fn parse(text: &str, ty: &SqlType, zone: &Zone) -> Result<Self> {
        let word = text.trim();
        let value = match ty {
            SqlType::Boolean => literal::boolean(word).map(Self::from),
            SqlType::SmallInt => word.parse::<i16>().ok().map(i64::from).map(Self::from),
            SqlType::Integer => word.parse::<i32>().ok().map(i64::from).map(Self::from),
            SqlType::BigInt => word.parse::<i64>().ok().map(Self::from),
            SqlType::Numeric(size) => special_number(word).or_else(|| numeric(word, *size)),
            SqlType::Real => special_number(word).or_else(|| float(word.parse::<f32>().ok()?)),
            SqlType::Double => special_number(word).or_else(|| float(word.parse::<f64>().ok()?)),
            SqlType::Text => Some(text.into()),
            SqlType::Varchar(size) => fitted(text, *size).map(Self::from),
            SqlType::Char(size) => fitted(text.trim_end_matches(' '), *size).map(Self::from),
            SqlType::Bytea => match text.strip_prefix("\\x") {
                Some(digits) => hex::decode(digits)
                    .ok()
                    .map(|bytes| bytes.as_slice().into()),
                None => (!text.contains('\\')).then(|| text.as_bytes().into()),
            },
            SqlType::Date | SqlType::Timestamp(_) | SqlType::Timestamptz(_) => match Axis::of(ty) {
                Some(axis) => Some(Self::ticks(axis.tag, axis.parse(text, zone)?)),
                None => None,
            },
            SqlType::Uuid => uuid::Uuid::try_parse(word)
                .ok()
                .map(|uuid| Self::uuid(uuid.into_bytes())),
            SqlType::Json | SqlType::Jsonb => {
                let mut bytes = Vec::new();
                canonical::put_json(&mut bytes, text.as_bytes())?;
                Some(Self::spelled(&mut bytes, text))
            }
            SqlType::Array(element) => Self::parse_array(word, element, zone)?,
            SqlType::Other(name) if name == "time" || name == "time without time zone" => word
                .parse::<jiff::civil::Time>()
                .ok()
                .map(|time| time.to_string().as_str().into()),
            SqlType::Other(name) => match super::compound::range_element(name) {
                Some(element) => Self::parse_range(word, &element, zone)?,
                None => Some(text.into()),
            },
        };
        value.ok_or_else(|| ty.invalid_text(text))
    }
}

impl SqlType {
    /// The error for text that is no value of this type.
    pub fn invalid_text(&self, text: &str) -> Error {
        let message = format!("\"{}\" is not a valid {self}", excerpt(text));
        Error::new(Code::InvalidValue, message)
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        number(&Self::float_text(value)).unwrap_or_default()
    }
}

fn number(text: &str) -> Option<Value> {
    let mut is_number = None;
    let value = Value::build(text, |out| is_number = canonical::put_number(out, text));
    is_number.map(|()| value)
}

fn special_number(word: &str) -> Option<Value> {
    if !word.ends_with(['n', 'N', 'f', 'F', 'y', 'Y']) {
        return None;
    }
    number(match word.to_ascii_lowercase().as_str() {
        "nan" => "NaN",
        "inf" | "+inf" | "infinity" | "+infinity" => "Infinity",
        "-inf" | "-infinity" => "-Infinity",
        _ => return None,
    })
}

fn float<F: Copy + Into<f64> + Display + LowerExp>(value: F) -> Option<Value> {
    number(&Value::float_text(value)).filter(|_| value.into().is_finite())
}

fn numeric(word: &str, size: Option<(i32, i32)>) -> Option<Value> {
    let mut value = decimal::parse(word)?;
    if let Some((precision, scale)) = size {
        value = decimal::fit(value, precision, scale)?;
    }
    number(&value.to_plain_string())
}

/// Postgres drops spaces past the limit, and refuses anything else.
fn fitted(text: &str, size: Option<i32>) -> Option<&str> {
    match size.and_then(|size| text.char_indices().nth(usize::try_from(size).ok()?)) {
        Some((end, _)) => text[end..]
            .bytes()
            .all(|byte| byte == b' ')
            .then(|| &text[..end]),
        None => Some(text),
    }
}
