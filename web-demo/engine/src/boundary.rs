//! Arguments and results, on their way from and to JavaScript.

use js_sys::Object;
use scd2_core::{Code, Error};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;

use crate::problem::Problem;

pub type Result<T> = std::result::Result<T, Thrown>;

/// Becomes an `Error` that has the problem's fields.
pub struct Thrown(pub Box<Problem>);

impl From<Error> for Thrown {
    fn from(error: Error) -> Self {
        Self(Box::new(Problem::of(error)))
    }
}

impl From<Thrown> for JsValue {
    fn from(Thrown(problem): Thrown) -> Self {
        let error = js_sys::Error::new(&problem.message);
        Object::assign(&error, give(&problem).unchecked_ref()).into()
    }
}

pub fn take<T: DeserializeOwned>(value: JsValue) -> scd2_core::Result<T> {
    serde_wasm_bindgen::from_value(value).map_err(|cause| {
        let cause = js_sys::Error::from(JsValue::from(cause));
        Error::new(Code::InvalidArgument, cause.message())
    })
}

pub fn give(result: &impl Serialize) -> JsValue {
    let serializer = Serializer::json_compatible();
    result.serialize(&serializer).unwrap_or_else(JsValue::from)
}

pub fn json(text: &str) -> scd2_core::Result<serde_json::Value> {
    serde_json::from_str(text).map_err(|cause| Error::new(Code::InvalidArgument, cause.to_string()))
}
