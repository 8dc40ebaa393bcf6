//! `scd2-core` for JavaScript: conversions, and no rules. The public API is `js/index.ts`.

mod cell;
mod engine;
#[cfg(target_arch = "wasm32")]
mod heap;
mod infer;
mod known;
mod output;
mod sheet;
mod source;
mod values;

use js_sys::Array;
use scd2_core::data::time::Zone;
use scd2_core::{Error, Spec, SqlType, data::hash};
use wasm_bindgen::prelude::*;

use cell::Cell;
use output::{Mistake, Thrown};

#[wasm_bindgen(js_name = rowHash)]
pub fn row_hash(values: &Array, types: Vec<String>) -> Result<String, Thrown> {
    let mut row = Vec::new();
    for (index, value) in values.iter().enumerate() {
        let about = |error: Error| error.about(format_args!("values[{index}]"));
        let cell = &Cell::read(&value).map_err(about)?;
        let declared = types.get(index).filter(|name| !name.is_empty());
        let ty = declared.map_or_else(|| infer::literal_type(cell), |name| SqlType::parse(name));
        row.push(cell.to_value(&ty, &Zone::UTC).map_err(about)?);
    }
    Ok(hash::to_uuid(hash::hash_cells(&row)))
}

/// A spec or configuration as text. An object becomes JSON, with a line to each setting.
#[wasm_bindgen(js_name = documentText)]
pub fn document_text(document: &JsValue) -> Result<String, Thrown> {
    Ok(match Cell::read(document)? {
        Cell::Text(text) => text.into(),
        other => format!("{:#}", other.json()?),
    })
}

#[wasm_bindgen(js_name = validateSpec, unchecked_return_type = "Mistake[]")]
pub fn validate_spec(spec: &str) -> Array {
    output::list(Spec::mistakes(spec).into_iter().map(|mistake| Mistake {
        path: mistake.place.path,
        message: mistake.message,
        line: mistake.place.line,
        column: mistake.place.column,
    }))
}

#[wasm_bindgen(js_name = importSpec)]
pub fn import_spec(tool: &str, config: &str) -> Result<String, Thrown> {
    Ok(scd2_import::import_spec(tool, config)?)
}
