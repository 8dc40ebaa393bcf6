//! Results and errors on their way out. Core's own rows have their TypeScript types in `js/results.ts`.

use js_sys::{Array, Object};
use scd2_core::Error;
use scd2_core::data::caller::Caller;
use scd2_core::data::error::Place;
use scd2_core::rules::load::Counts;
use serde::Serialize;
use serde_wasm_bindgen::{Serializer, preserve};
use tsify::Tsify;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const IMPORTS: &str = r#"import type { Counts, ErrorCode, Role } from "./model.js";
import type { DiffRow, Fix, HistoryRow, LoadRow, PlanRow, Pruned, Reject, Violation } from "../js/results.js";
import type { Row, Value } from "../js/types.js";"#;

/// What a load, or an undo, did.
#[derive(Serialize, Tsify)]
pub struct LoadResult {
    pub load_id: i64,
    #[serde(flatten)]
    pub counts: Counts,
    /// Source rows that were set aside.
    pub rejected: u64,
    /// In milliseconds.
    pub duration: f64,
    pub warnings: Vec<String>,
}

/// A value of the caller's, inside a row that serde shapes.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Js(#[serde(with = "preserve")] pub JsValue);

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
    /// The indexes of the source rows at fault, if any are.
    #[tsify(optional)]
    #[serde(skip_serializing_if = "Option::is_none")]
    rows: Option<Vec<usize>>,
    /// The source that has those rows, if the load names its sources.
    #[tsify(optional)]
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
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
        let error = error.for_caller(Caller::JavaScript);
        let rows = error.rows.as_ref().filter(|it| !it.indexes.is_empty());
        let fields = object(&ErrorFields {
            code: error.code.name(),
            detail: error.detail.clone(),
            hint: error.hint.clone(),
            rows: rows.map(|it| it.indexes.clone()),
            source: rows
                .map(|it| it.source.clone())
                .filter(|name| !name.is_empty()),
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
