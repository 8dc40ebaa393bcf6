//! JavaScript values on their way in.

use std::borrow::Cow;

use js_sys::{Array, BigInt, Date, JsString, Map, Uint8Array};
use scd2_core::data::error::excerpt;
use scd2_core::data::time::{self, Axis, Zone};
use scd2_core::{Code, Error, Result, SqlType, Value};
use serde_json::Value as Json;
use wasm_bindgen::prelude::*;

/// `Number.MAX_SAFE_INTEGER`
pub const MAX_SAFE: u64 = (1 << 53) - 1;

#[derive(Debug)]
pub enum Cell<'a> {
    Null,
    Boolean(bool),
    /// A number or bigint that either type holds exactly.
    Whole(i64),
    /// Any other number.
    Float(f64),
    /// The digits of any other bigint.
    Big(String),
    Text(Cow<'a, str>),
    /// A `Date`, in ISO 8601.
    Instant(String),
    Bytes(Vec<u8>),
    Array(Vec<Self>),
    Object(Vec<(String, Self)>),
}

impl Cell<'_> {
    pub fn number(number: f64) -> Self {
        if number.fract() == 0.0 && number.abs() <= MAX_SAFE as f64 {
            Self::Whole(number as i64)
        } else {
            Self::Float(number)
        }
    }

    /// Reads what `plain` in `js/plain.ts` made, so none of the caller's code runs here.
    pub fn read(value: &JsValue) -> Result<Self> {
        Ok(if let Some(text) = read_text(value) {
            Self::Text(text?.into())
        } else if let Some(number) = value.as_f64() {
            Self::number(number)
        } else if value.is_null_or_undefined() {
            Self::Null
        } else if let Some(flag) = value.as_bool() {
            Self::Boolean(flag)
        } else if let Some(big) = value.dyn_ref::<BigInt>() {
            let digits = big.to_string(10).map(String::from).unwrap_or_default();
            let safe = |whole: &i64| whole.unsigned_abs() <= MAX_SAFE;
            let whole = digits.parse().ok().filter(safe);
            whole.map_or(Self::Big(digits), Self::Whole)
        } else if let Some(date) = value.dyn_ref::<Date>() {
            let ticks = time::from_unix_micros(date.get_time() as i64 * 1000);
            Self::Instant(Axis::TIMESTAMPTZ.iso_text(ticks, "Z"))
        } else if let Some(bytes) = value.dyn_ref::<Uint8Array>() {
            Self::Bytes(bytes.to_vec())
        } else if let Some(items) = value.dyn_ref::<Array>() {
            let items = items.iter().map(|item| Self::read(&item));
            Self::Array(items.collect::<Result<_>>()?)
        } else {
            let members = value.unchecked_ref::<Map>();
            let names = Array::from(&members.keys());
            let member = |name: JsValue| {
                let value = Self::read(&members.get(&name))?;
                Ok((read_text(&name).transpose()?.unwrap_or_default(), value))
            };
            Self::Object(names.iter().map(member).collect::<Result<_>>()?)
        })
    }

    /// The cell as a value of `ty`. A string is parsed, as a literal is in SQL.
    pub fn to_value(&self, ty: &SqlType, zone: &Zone) -> Result<Value> {
        self.as_it_is(ty)
            .map_or_else(|| self.converted(ty, zone), Ok)
    }

    /// The value of a cell that is of this type already, as most are.
    #[inline]
    pub fn as_it_is(&self, ty: &SqlType) -> Option<Value> {
        match (self, ty) {
            (Self::Null, _) => Some(Value::NULL),
            (Self::Whole(whole), SqlType::BigInt) => Some((*whole).into()),
            (Self::Boolean(flag), SqlType::Boolean) => Some((*flag).into()),
            (Self::Text(text), SqlType::Text) => Some(Value::from(&**text)),
            (Self::Float(number), SqlType::Double) => Some((*number).into()),
            _ => None,
        }
    }

    fn converted(&self, ty: &SqlType, zone: &Zone) -> Result<Value> {
        match (self, ty) {
            (Self::Text(text), _) => Value::parse(text, ty, zone),
            (Self::Bytes(bytes), SqlType::Bytea) => Ok(bytes.as_slice().into()),
            (_, SqlType::Json | SqlType::Jsonb) => self.to_json_value(ty),
            (Self::Array(items), SqlType::Array(element)) => {
                let item = |item: &Self| match item {
                    Self::Array(_) if !element.is_json() => item.to_value(ty, zone),
                    _ => item.to_value(element, zone),
                };
                let items: Vec<_> = items.iter().map(item).collect::<Result<_>>()?;
                Value::checked_array(&items).ok_or_else(|| self.misfit(ty))
            }
            (Self::Float(number), _) if ty.is_integer() && number.fract() == 0.0 => Err(self
                .misfit(ty)
                .detail("A number this large may already have lost digits.")
                .hint("Give it as a bigint or a string.")),
            (Self::Array(_) | Self::Object(_), _) | (_, SqlType::Bytea) => Err(self.misfit(ty)),
            (Self::Whole(_) | Self::Big(_), _) if ty.is_calendar() => Err(self.misfit(ty)),
            _ => Value::parse(&self.text()?, ty, zone),
        }
    }

    /// The cell as JSON, in which a string is a string.
    pub fn to_json_value(&self, ty: &SqlType) -> Result<Value> {
        match self {
            Self::Null => Ok(Value::NULL),
            _ => Value::parse(&self.json()?.to_string(), ty, &Zone::UTC),
        }
    }

    pub fn json(&self) -> Result<Json> {
        Ok(match self {
            Self::Null => Json::Null,
            Self::Boolean(flag) => Json::Bool(*flag),
            Self::Whole(_) | Self::Float(_) | Self::Big(_) => {
                let text = self.text()?;
                let no_json = |_| Error::new(Code::InvalidValue, format!("JSON has no {text}"));
                Json::Number(text.parse().map_err(no_json)?)
            }
            Self::Text(_) | Self::Instant(_) | Self::Bytes(_) => Json::String(self.text()?),
            Self::Array(items) => items.iter().map(Self::json).collect::<Result<_>>()?,
            Self::Object(members) => {
                let member = |(name, value): &(String, Self)| Ok((name.clone(), value.json()?));
                Json::Object(members.iter().map(member).collect::<Result<_>>()?)
            }
        })
    }

    pub fn text(&self) -> Result<String> {
        Ok(match self {
            Self::Boolean(flag) => flag.to_string(),
            Self::Whole(whole) => whole.to_string(),
            Self::Float(number) => Value::float_text(*number),
            Self::Text(text) => text.to_string(),
            Self::Big(text) | Self::Instant(text) => text.clone(),
            Self::Bytes(bytes) => format!("\\x{}", hex::encode(bytes)),
            Self::Null | Self::Array(_) | Self::Object(_) => self.json()?.to_string(),
        })
    }

    fn misfit(&self, ty: &SqlType) -> Error {
        let text = excerpt(&self.text().unwrap_or_default());
        Error::new(Code::InvalidValue, format!("{text} is not a valid {ty}"))
    }
}

/// Crossing into UTF-8 turns every lone surrogate into U+FFFD, which would make different keys equal.
pub fn read_text(value: &JsValue) -> Option<Result<String>> {
    let text = value.as_string()?;
    let is_damaged = text.contains(char::REPLACEMENT_CHARACTER)
        && !value.unchecked_ref::<JsString>().is_valid_utf16();
    Some(if is_damaged {
        let message = format!("\"{}\" holds half of a surrogate pair", excerpt(&text));
        Err(Error::new(Code::InvalidValue, message).hint(
            "The string was probably cut in the middle of a character. toWellFormed() mends it.",
        ))
    } else {
        Ok(text)
    })
}
