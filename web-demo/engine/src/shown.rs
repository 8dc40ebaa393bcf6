//! Values as the text that the page shows.

use std::cell::RefCell;
use std::rc::Rc;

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

#[derive(Clone, Copy)]
pub enum Spelling {
    Calendar,
    Sql,
}

impl Spelling {
    fn for_type(ty: &SqlType) -> Self {
        if ty.is_calendar() {
            Self::Calendar
        } else {
            Self::Sql
        }
    }

    fn of(self, value: &Value) -> Cell {
        match self {
            Self::Calendar => time(value),
            Self::Sql => value.text(&Zone::UTC),
        }
    }
}

pub fn cell(value: &Value, ty: &SqlType) -> Cell {
    Spelling::for_type(ty).of(value)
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

/// A key, the changes of a row, or a part of those. Few are ever looked at, so none is text yet.
pub enum Shown {
    Cell(Value, Spelling),
    Pair(Box<[Shown; 2]>),
    Members(Vec<(Name, Shown)>),
}

#[derive(Clone)]
pub struct Name(Rc<str>);

#[derive(Serialize, Tsify)]
pub struct Change {
    column: String,
    old: Cell,
    new: Cell,
}

impl Shown {
    fn cell(&self) -> Cell {
        match self {
            Self::Cell(value, spelling) => spelling.of(value),
            _ => None,
        }
    }

    fn members(&self) -> &[(Name, Shown)] {
        match self {
            Self::Members(members) => members,
            _ => &[],
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.members().iter().map(|(_, it)| it.cell())
    }

    /// Such as `id = 7`.
    pub fn describe(&self) -> String {
        let part = |(name, it): &(Name, Shown)| {
            format!("{} = {}", name.0, it.cell().as_deref().unwrap_or("NULL"))
        };
        Vec::from_iter(self.members().iter().map(part)).join(", ")
    }

    pub fn changes(&self) -> Vec<Change> {
        let change = |(name, it): &(Name, Shown)| match it {
            Self::Pair(pair) => Some(Change {
                column: name.0.to_string(),
                old: pair[0].cell(),
                new: pair[1].cell(),
            }),
            _ => None,
        };
        self.members().iter().filter_map(change).collect()
    }
}

/// It remembers what most rows of an answer share.
#[derive(Default)]
pub struct AsShown {
    names: RefCell<Vec<Name>>,
    last_time: RefCell<Option<(Time, String)>>,
}

impl AsShown {
    fn name(&self, text: &str) -> Name {
        let mut names = self.names.borrow_mut();
        let known = names.iter().find(|it| *it.0 == *text).cloned();
        known.unwrap_or_else(|| names.push_mut(Name(text.into())).clone())
    }
}

impl Present<Value> for AsShown {
    type Value = Shown;

    fn cell(
        &self,
        cx: &Context<'_, impl Host<Cell = Value>>,
        column: usize,
        value: &Value,
    ) -> Result<Shown> {
        Ok(Shown::Cell(
            value.clone(),
            Spelling::for_type(&cx.binding.columns[column].ty),
        ))
    }

    fn object(&self, members: Vec<(&str, Shown)>) -> Shown {
        let members = members.into_iter().map(|(name, it)| (self.name(name), it));
        Shown::Members(members.collect())
    }

    fn pair(&self, old: Shown, new: Shown) -> Shown {
        Shown::Pair(Box::new([old, new]))
    }

    fn time(&self, binding: &Binding, time: Time) -> String {
        let mut last = self.last_time.borrow_mut();
        last.take_if(|it| it.0 != time);
        last.get_or_insert_with(|| (time, time_text(binding.axis, time)))
            .1
            .clone()
    }

    fn clock(&self, clock: Time) -> String {
        time_text(Axis::TIMESTAMPTZ, clock)
    }
}
