//! JSON, spelled without regard to spacing, key order or how a number is written.

use serde_json::Value as Json;

use super::{Tag, put_bool, put_nested, put_null, put_number, put_sized};
use crate::data::caller::CAST;
use crate::{Code, Error, Result};

/// The nesting that `serde_json` reads.
pub const MAX_JSON_DEPTH: usize = 127;

pub fn put_json(out: &mut Vec<u8>, text: &[u8]) -> Result<()> {
    let json = serde_json::from_slice(text).map_err(|error| {
        if error.to_string().starts_with("recursion limit") {
            let message = format!("a JSON value is nested more than {MAX_JSON_DEPTH} levels deep");
            Error::new(Code::LimitExceeded, message).hint(format!(
                "Make the column text with {CAST}, or list it under ignore."
            ))
        } else {
            Error::new(Code::InvalidValue, format!("invalid JSON: {error}"))
        }
    })?;
    put_nested(out, Tag::Json, |out| put_tree(out, &json))
}

fn put_tree(out: &mut Vec<u8>, json: &Json) -> Result<()> {
    match json {
        Json::Null => put_null(out),
        Json::Bool(value) => put_bool(out, *value),
        Json::Number(number) => put_number(out, number.as_str()).ok_or_else(|| {
            Error::new(
                Code::LimitExceeded,
                "a JSON number's exponent is out of range",
            )
        })?,
        Json::String(text) => put_sized(out, Tag::Text, text.as_bytes()),
        Json::Array(items) => put_nested(out, Tag::Array, |out| {
            items.iter().try_for_each(|item| put_tree(out, item))
        })?,
        Json::Object(members) => {
            let mut members: Vec<_> = members.iter().collect();
            members.sort_by_key(|(key, _)| *key);
            put_nested(out, Tag::Object, |out| {
                members.into_iter().try_for_each(|(key, value)| {
                    put_sized(out, Tag::Text, key.as_bytes());
                    put_tree(out, value)
                })
            })?;
        }
    }
    Ok(())
}
