//! Values as the text that the page shows.

use scd2_core::binding::Binding;
use scd2_core::data::time::{Axis, Time, Zone};
use scd2_core::results::Present;
use scd2_core::rules::context::Context;
use scd2_core::rules::host::Host;
use scd2_core::{Field, Result, SqlType, Value};
use serde::Serialize;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const CELL: &str = "export type Cell = string | null;";

pub type Cell = Option<String>;

pub fn cell(value: &Value, ty: &SqlType) -> Cell {
    match ty.is_calendar() {
        true => time(value),
        false => value.text(&Zone::UTC),
    }
}

pub fn row(values: &[Value], fields: &[Field]) -> Vec<Cell> {
    let cells = values.iter().zip(fields);
    cells.map(|(value, field)| cell(value, &field.ty)).collect()
}

pub fn time(value: &Value) -> Cell {
    value.time().map(|(axis, ticks)| time_text(axis, ticks))
}

fn time_text(axis: Axis, ticks: Time) -> String {
    axis.iso_text(ticks, "Z").replacen('T', " ", 1)
}

/// A key, the changes of a row, or a part of those.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Shown {
    Cell(Cell),
    Pair(Cell, Cell),
    Members(Vec<(String, Shown)>),
}

#[derive(Serialize, Tsify)]
pub struct Change {
    column: String,
    old: Cell,
    new: Cell,
}

impl Shown {
    fn into_cell(self) -> Cell {
        match self {
            Self::Cell(cell) => cell,
            _ => None,
        }
    }

    fn members(&self) -> &[(String, Shown)] {
        match self {
            Self::Members(members) => members,
            _ => &[],
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = &Cell> {
        self.members().iter().filter_map(|(_, it)| match it {
            Self::Cell(cell) => Some(cell),
            _ => None,
        })
    }

    /// Such as `id = 7`.
    pub fn describe(&self) -> String {
        let parts = (self.members().iter().zip(self.cells()))
            .map(|((name, _), cell)| format!("{name} = {}", cell.as_deref().unwrap_or("NULL")));
        Vec::from_iter(parts).join(", ")
    }

    pub fn changes(&self) -> Vec<Change> {
        let change = |(column, it): &(String, Shown)| match it {
            Self::Pair(old, new) => Some(Change {
                column: column.clone(),
                old: old.clone(),
                new: new.clone(),
            }),
            _ => None,
        };
        self.members().iter().filter_map(change).collect()
    }
}

pub struct AsText;

impl Present<Value> for AsText {
    type Value = Shown;

    fn cell(
        &self,
        cx: &Context<'_, impl Host<Cell = Value>>,
        column: usize,
        value: &Value,
    ) -> Result<Shown> {
        Ok(Shown::Cell(cell(value, &cx.binding.columns[column].ty)))
    }

    fn object(&self, members: Vec<(&str, Shown)>) -> Shown {
        let members = members.into_iter().map(|(name, it)| (name.to_owned(), it));
        Shown::Members(members.collect())
    }

    fn pair(&self, old: Shown, new: Shown) -> Shown {
        Shown::Pair(old.into_cell(), new.into_cell())
    }

    fn time(&self, binding: &Binding, time: Time) -> String {
        time_text(binding.axis, time)
    }

    fn clock(&self, clock: Time) -> String {
        time_text(Axis::TIMESTAMPTZ, clock)
    }
}
