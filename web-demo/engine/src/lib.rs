//! The playground's engine: the command's file reader, and a dimension in memory.
//!
//! Rows stay on this side. The page gets a few keys at a time, as text.

mod boundary;
mod file;
#[cfg(target_arch = "wasm32")]
#[path = "../../../wasm/src/heap.rs"]
mod heap;
mod marks;
mod page;
mod problem;
mod questions;
mod shown;
mod snapshot;
mod source;
mod state;
mod steps;

use scd2_core::Spec;
use wasm_bindgen::prelude::*;

use problem::Problem;

#[wasm_bindgen(js_name = validateSpec, unchecked_return_type = "Problem[]")]
pub fn validate_spec(spec: &str) -> JsValue {
    let problems = Spec::mistakes(spec).into_iter().map(|it| Problem {
        message: it.message,
        line: Some(it.place.line),
        column: Some(it.place.column),
        ..Problem::default()
    });
    boundary::give(&Vec::from_iter(problems))
}

#[wasm_bindgen(js_name = importSpec)]
pub fn import_spec(tool: &str, config: &str) -> boundary::Result<String> {
    Ok(scd2_import::import_spec(tool, config)?)
}

/// The same for all spellings of a name that a load takes for one column.
#[wasm_bindgen(js_name = looseName)]
pub fn loose_name(name: &str) -> String {
    scd2_core::binding::loose_name(name)
}
