//! Rows as `js/sheet.ts` hands them over: column by column, with the common kinds of value in
//! bulk, since a call across the boundary costs more than loading a cell does.

use js_sys::{Array, Float64Array, Uint8Array};
use scd2_core::{Error, Result};
use serde::{Deserialize, Deserializer};
use serde_wasm_bindgen::preserve;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use crate::cell::Cell;

#[derive(Deserialize, Tsify)]
pub struct Sheet {
    /// Empty, unless the spec lists `sources`.
    pub name: String,
    pub length: usize,
    pub columns: Vec<SheetColumn>,
}

#[derive(Deserialize, Tsify)]
pub struct SheetColumn {
    pub name: String,
    pub declared: Option<String>,
    /// A [`Slot`] for each row.
    #[serde(with = "preserve")]
    slots: Uint8Array,
    /// Each number, and where each string ends in `text`.
    #[serde(with = "preserve")]
    numbers: Float64Array,
    #[serde(deserialize_with = "utf8")]
    #[tsify(type = "Uint8Array")]
    text: String,
    #[serde(with = "preserve")]
    #[tsify(type = "unknown[]")]
    others: Array,
}

fn utf8<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<String, D::Error> {
    let bytes: Uint8Array = preserve::deserialize(deserializer)?;
    String::from_utf8(bytes.to_vec()).map_err(serde::de::Error::custom)
}

/// What a cell is, or which list has it next.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum Slot {
    Null,
    False,
    True,
    Number,
    String,
    Other,
}

impl SheetColumn {
    pub fn cells(&self, source: &str) -> Result<Vec<Cell<'_>>> {
        let mut numbers = self.numbers.to_vec().into_iter();
        let mut end = 0;
        let mut others = self.others.iter();
        let slots = self.slots.to_vec();
        let mut cells = Vec::with_capacity(slots.len());
        for (index, slot) in slots.into_iter().enumerate() {
            let is = |kind: Slot| slot == kind as u8;
            cells.push(if is(Slot::String) {
                let start =
                    std::mem::replace(&mut end, numbers.next().unwrap_or_default() as usize);
                Cell::Text(self.text.get(start..end).unwrap_or_default().into())
            } else if is(Slot::Number) {
                Cell::number(numbers.next().unwrap_or_default())
            } else if is(Slot::Other) {
                let other = others.next().unwrap_or_default();
                Cell::read(&other).map_err(|error| self.locate(error, source, index))?
            } else if is(Slot::Null) {
                Cell::Null
            } else {
                Cell::Boolean(is(Slot::True))
            });
        }
        Ok(cells)
    }

    pub fn locate(&self, error: Error, source: &str, index: usize) -> Error {
        error
            .about(format_args!("rows[{index}]: column \"{}\"", self.name))
            .in_rows(source, vec![index])
    }
}
