//! Values and results on their way out. The TypeScript types of results come from here.

use js_sys::{Array, BigInt, Object, Uint8Array};
use scd2_core::data::canonical::{self, Tag};
use scd2_core::data::error::Place;
use scd2_core::data::row::Cell;
use scd2_core::data::time::Zone;
use scd2_core::memory::{self, Members};
use scd2_core::rules::load::Counts;
use scd2_core::{Error, Field, SqlType, Value};
use serde::Serialize;
use serde_json::Value as Json;
use serde_wasm_bindgen::{Serializer, preserve};
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use crate::cell::MAX_SAFE;

#[wasm_bindgen(typescript_custom_section)]
const IMPORTS: &str = r#"import type { Action, Counts, ErrorCode, Remedy, Role, Rule } from "./model.js";
import type { Row, Value } from "../js/types.js";"#;

/// What a load, or an undo, did.
#[derive(Serialize, Tsify)]
pub struct LoadResult {
    pub load_id: i64,
    #[serde(flatten)]
    pub counts: Counts,
    /// In milliseconds.
    pub duration: f64,
    pub warnings: Vec<String>,
}

/// One thing that a load would do.
#[derive(Serialize, Tsify)]
pub struct PlanRow {
    #[serde(with = "preserve")]
    #[tsify(type = "Row")]
    pub key: JsValue,
    #[tsify(type = "Action")]
    pub action: &'static str,
    #[tsify(type = "string | null")]
    pub valid_from: Option<String>,
    /// Each changed column's old and new value.
    #[serde(with = "preserve")]
    #[tsify(type = "Record<string, [Value, Value]>")]
    pub changes: JsValue,
}

impl From<&memory::PlanRow> for PlanRow {
    fn from(row: &memory::PlanRow) -> Self {
        Self {
            key: key(&row.key),
            action: row.action.name(),
            valid_from: time(&row.valid_from),
            changes: changes(&row.changes),
        }
    }
}

/// A key that differs between two times.
#[derive(Serialize, Tsify)]
pub struct DiffRow {
    #[serde(with = "preserve")]
    #[tsify(type = "Row")]
    pub key: JsValue,
    #[tsify(type = "\"added\" | \"changed\" | \"closed\"")]
    pub action: &'static str,
    /// Each changed column's old and new value.
    #[serde(with = "preserve")]
    #[tsify(type = "Record<string, [Value, Value]>")]
    pub changes: JsValue,
}

/// The rows that a pruning removed.
#[derive(Serialize, Tsify)]
pub struct Pruned {
    pub events: u64,
    pub versions: u64,
}

pub fn changes(changes: &[(Field, Value, Value)]) -> JsValue {
    record(changes.iter().map(|(field, old, new)| {
        let pair = Array::of2(&value(old, &field.ty), &value(new, &field.ty));
        (field.name.as_str(), pair.into())
    }))
}

/// A column of the table.
#[derive(Serialize, Tsify)]
pub struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub role: scd2_core::binding::Role,
}

/// One key's versions, in order.
#[derive(Serialize, Tsify)]
pub struct Timeline {
    #[serde(with = "preserve")]
    #[tsify(type = "Row")]
    pub key: JsValue,
    pub versions: Vec<Version>,
}

/// A version's interval, half-open whatever the layout.
#[derive(Serialize, Tsify)]
pub struct Version {
    /// Its index in `rows()`.
    pub row: usize,
    pub from: String,
    #[tsify(type = "string | null")]
    pub to: Option<String>,
    pub deleted: bool,
}

/// A broken rule.
#[derive(Serialize, Tsify)]
pub struct Violation {
    #[tsify(type = "Rule")]
    pub rule: &'static str,
    #[serde(with = "preserve")]
    #[tsify(type = "Row")]
    pub key: JsValue,
    pub detail: String,
}

/// A broken rule, and what a repair does about it.
#[derive(Serialize, Tsify)]
pub struct Fix {
    #[serde(flatten)]
    pub violation: Violation,
    #[tsify(type = "Remedy")]
    pub action: &'static str,
}

/// Something wrong in a spec. Lines and columns count from 1.
#[derive(Serialize, Tsify)]
pub struct Mistake {
    pub path: String,
    pub message: String,
    pub line: u64,
    pub column: u64,
}

/// The fields of a thrown error, besides its message.
#[derive(Serialize, Tsify)]
pub struct ErrorFields {
    #[tsify(type = "ErrorCode")]
    code: &'static str,
    #[tsify(optional)]
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
    #[tsify(optional)]
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
    /// Where in the spec the cause lies, if it does.
    #[serde(flatten)]
    #[tsify(type = "Partial<Omit<Mistake, \"message\">>")]
    place: Option<Place>,
}

/// An error about to be thrown.
pub struct Thrown(Error);

impl From<Error> for Thrown {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<Thrown> for JsValue {
    fn from(Thrown(error): Thrown) -> Self {
        let fields = object(&ErrorFields {
            code: error.code.name(),
            detail: error.detail.clone(),
            hint: error.hint.clone(),
            place: error.place.clone(),
        });
        Object::assign(&js_sys::Error::new(&error.message), fields.unchecked_ref()).into()
    }
}

pub fn object(result: &impl Serialize) -> JsValue {
    let serializer = Serializer::json_compatible();
    result.serialize(&serializer).unwrap_or_else(JsValue::from)
}

pub fn list<T: Serialize>(results: impl IntoIterator<Item = T>) -> Array {
    results.into_iter().map(|result| object(&result)).collect()
}

/// Unlike assignment, this gives `__proto__` no special meaning.
pub fn record<'a>(members: impl Iterator<Item = (&'a str, JsValue)>) -> JsValue {
    let entries: Array = members
        .map(|(name, value)| Array::of2(&name.into(), &value))
        .collect();
    Object::from_entries(&entries).unwrap_or_default().into()
}

pub fn key(members: &Members) -> JsValue {
    record(
        members
            .iter()
            .map(|(field, cell)| (field.name.as_str(), value(cell, &field.ty))),
    )
}

/// An ISO 8601 time, or the digits of an integer one.
pub fn time(time: &Value) -> Option<String> {
    time.time().map(|(axis, ticks)| axis.iso_text(ticks, "Z"))
}

pub fn value(cell: &Value, ty: &SqlType) -> JsValue {
    let bytes = cell.canonical();
    let text = || cell.text(&Zone::UTC).unwrap_or_default();
    match ty {
        _ if cell.is_null() => JsValue::NULL,
        _ if ty.is_integer() => canonical::as_i64(bytes, Tag::Integer).map_or(JsValue::NULL, whole),
        _ if ty.is_calendar() => time(cell).into(),
        SqlType::Boolean => canonical::as_bool(bytes).into(),
        SqlType::Real | SqlType::Double => text().parse().unwrap_or(f64::NAN).into(),
        SqlType::Bytea => {
            Uint8Array::from(canonical::payload(bytes, Tag::Bytes).unwrap_or_default()).into()
        }
        SqlType::Json | SqlType::Jsonb => json(&serde_json::from_str(&text()).unwrap_or_default()),
        SqlType::Array(element) => {
            let items = cell.elements(element);
            let items = items.iter().map(|item| value(item, ty.element_of(item)));
            items.collect::<Array>().into()
        }
        _ => canonical::as_text(bytes).map_or_else(|| text().into(), JsValue::from),
    }
}

fn whole(whole: i64) -> JsValue {
    if whole.unsigned_abs() <= MAX_SAFE {
        (whole as f64).into()
    } else {
        whole.into()
    }
}

fn json(tree: &Json) -> JsValue {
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
