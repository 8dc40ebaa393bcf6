//! How a host gives values to its caller.

use serde::Serialize;
use serde_json::Value as Json;

use crate::binding::Binding;
use crate::data::row::Cell;
use crate::data::time::{Axis, Time};
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::{Result, SqlType};

/// Turns cells of type `C` into the values of the caller's language.
pub trait Present<C> {
    type Value;

    fn cell(
        &self,
        cx: &Context<'_, impl Host<Cell = C>>,
        column: usize,
        cell: &C,
    ) -> Result<Self::Value>;

    /// An object with these members, in this order.
    fn object(&self, members: Vec<(&str, Self::Value)>) -> Self::Value;

    /// A list of two.
    fn pair(&self, old: Self::Value, new: Self::Value) -> Self::Value;

    /// A time on the dimension's own axis, such as a version's start.
    fn time(&self, binding: &Binding, time: Time) -> String;

    /// A reading of the clock, such as when a load finished.
    fn clock(&self, clock: Time) -> String;
}

/// Values as Postgres's `to_jsonb` gives them.
#[derive(Clone, Copy, Debug)]
pub struct AsJson;

impl AsJson {
    pub fn clock(clock: Time) -> String {
        Axis::TIMESTAMPTZ.iso_text(clock, "+00:00")
    }

    pub fn row(row: impl Serialize) -> Json {
        serde_json::to_value(row).unwrap_or_default()
    }
}

impl<C: Cell> Present<C> for AsJson {
    type Value = Json;

    fn cell(&self, cx: &Context<'_, impl Host<Cell = C>>, column: usize, cell: &C) -> Result<Json> {
        if cx.binding.columns[column].ty == SqlType::Json
            && let Some(text) = cx.text(column, cell)?
            && !cx.host.can_return_json(&text)
        {
            return Ok(text.into());
        }
        cx.json(column, cell)
    }

    fn object(&self, members: Vec<(&str, Json)>) -> Json {
        members.into_iter().collect()
    }

    fn pair(&self, old: Json, new: Json) -> Json {
        vec![old, new].into()
    }

    fn time(&self, binding: &Binding, time: Time) -> String {
        binding.axis.sql_text(time, &binding.zone)
    }

    fn clock(&self, clock: Time) -> String {
        Self::clock(clock)
    }
}
