//! Stored values on their way out.

use js_sys::{Array, BigInt, Object, Uint8Array};
use scd2_core::binding::Binding;
use scd2_core::data::canonical::{self, Tag};
use scd2_core::data::row::Cell;
use scd2_core::data::time::{Axis, Time, Zone};
use scd2_core::memory::Members;
use scd2_core::results::Present;
use scd2_core::rules::context::Context;
use scd2_core::rules::host::Host;
use scd2_core::{Result, SqlType, Value};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use wasm_bindgen::prelude::*;

use crate::cell::MAX_SAFE;
use crate::output::Js;

/// How a dimension gives its values back.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Values {
    pub json_as_text: bool,
}

impl Values {
    pub fn key(self, members: &Members) -> JsValue {
        record(
            members
                .iter()
                .map(|(field, cell)| (field.name.as_str(), self.one(cell, &field.ty))),
        )
    }

    pub fn one(self, cell: &Value, ty: &SqlType) -> JsValue {
        let bytes = cell.canonical();
        let text = || cell.text(&Zone::UTC).unwrap_or_default();
        match ty {
            _ if cell.is_null() => JsValue::NULL,
            _ if ty.is_integer() => {
                canonical::as_i64(bytes, Tag::Integer).map_or(JsValue::NULL, whole)
            }
            _ if ty.is_calendar() => time(cell).into(),
            SqlType::Boolean => canonical::as_bool(bytes).into(),
            SqlType::Real | SqlType::Double => text().parse().unwrap_or(f64::NAN).into(),
            SqlType::Bytea => {
                Uint8Array::from(canonical::payload(bytes, Tag::Bytes).unwrap_or_default()).into()
            }
            SqlType::Json | SqlType::Jsonb if !self.json_as_text => {
                json(&serde_json::from_str(&text()).unwrap_or_default())
            }
            SqlType::Array(element) => {
                let items = cell.elements(element);
                let items = items.iter().map(|item| self.one(item, ty.element_of(item)));
                items.collect::<Array>().into()
            }
            _ => canonical::as_text(bytes).map_or_else(|| text().into(), JsValue::from),
        }
    }
}

impl Present<Value> for Values {
    type Value = Js;

    fn cell(
        &self,
        cx: &Context<'_, impl Host<Cell = Value>>,
        column: usize,
        cell: &Value,
    ) -> Result<Js> {
        Ok(Js(self.one(cell, &cx.binding.columns[column].ty)))
    }

    fn object(&self, members: Vec<(&str, Js)>) -> Js {
        Js(record(members.into_iter().map(|(name, it)| (name, it.0))))
    }

    fn pair(&self, old: Js, new: Js) -> Js {
        Js(Array::of2(&old.0, &new.0).into())
    }

    fn time(&self, binding: &Binding, time: Time) -> String {
        binding.axis.iso_text(time, "Z")
    }

    fn clock(&self, clock: Time) -> String {
        Axis::TIMESTAMPTZ.iso_text(clock, "Z")
    }
}

/// Unlike assignment, this gives `__proto__` no special meaning.
fn record<'a>(members: impl Iterator<Item = (&'a str, JsValue)>) -> JsValue {
    let entries: Array = members
        .map(|(name, value)| Array::of2(&name.into(), &value))
        .collect();
    Object::from_entries(&entries).unwrap_or_default().into()
}

/// An ISO 8601 time, or the digits of an integer one.
pub fn time(time: &Value) -> Option<String> {
    time.time().map(|(axis, ticks)| axis.iso_text(ticks, "Z"))
}

fn whole(whole: i64) -> JsValue {
    if whole.unsigned_abs() <= MAX_SAFE {
        (whole as f64).into()
    } else {
        whole.into()
    }
}

pub fn json(tree: &Json) -> JsValue {
    match tree {
        Json::Null => JsValue::NULL,
        Json::Bool(flag) => (*flag).into(),
        Json::String(text) => text.into(),
        Json::Number(number) => json_number(number.as_str()),
        Json::Array(items) => items.iter().map(json).collect::<Array>().into(),
        Json::Object(members) => record(
            members
                .iter()
                .map(|(name, member)| (name.as_str(), json(member))),
        ),
    }
}

/// A number if that keeps every digit; else a bigint or, for a fraction, a string.
fn json_number(text: &str) -> JsValue {
    let float: f64 = text.parse().unwrap_or(f64::NAN);
    let is_whole = !text.contains(['.', 'e', 'E']);
    let (mut exact, mut rounded) = (Vec::new(), Vec::new());
    canonical::put_number(&mut exact, text);
    canonical::put_float(&mut rounded, float);
    if is_whole && float.abs() > MAX_SAFE as f64 {
        BigInt::new(&text.into()).map_or_else(|_| text.into(), JsValue::from)
    } else if exact == rounded {
        float.into()
    } else {
        text.into()
    }
}
