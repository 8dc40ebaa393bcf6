//! The engine's operations that answer with rows, on a store in memory.
//!
//! None of these is generic, so the engine is compiled once for memory, and not again for each way to present
//! its rows. The npm package would otherwise hold it twice.

use serde_json::Value as Json;

use super::carrier::Values;
use super::store::MemoryStore;
use crate::engine::{self, Correcting, HistoryEntry, Loaded, Request};
use crate::rules::context::Context;
use crate::rules::history::Difference;
use crate::rules::integrity::Violation;
use crate::rules::load::{AsOf, Step};
use crate::rules::repair::Fix;
use crate::{Result, Value};

/// Takes each row of an answer.
pub(super) type Show<'a, T> = &'a mut dyn FnMut(&Context<'_, Values>, T) -> Result<()>;

/// The same, with a row that holds its key.
type ShowWithKey<'a, T> = &'a mut dyn FnMut(&Context<'_, Values>, &[Value], T) -> Result<()>;

impl MemoryStore<'_> {
    pub fn plan(&mut self, request: &Request, show: Show<'_, Step<Value>>) -> Result<()> {
        let planned = engine::plan(self, request, show);
        planned.map(drop).map_err(|error| self.locate(error))
    }

    pub fn apply(
        &mut self,
        request: &Request,
        show: Option<Show<'_, Step<Value>>>,
    ) -> Result<Loaded> {
        let loaded = match show {
            Some(show) => {
                engine::apply_explained(self, request, Some(&mut |cx, step| show(cx, step)))
            }
            None => engine::apply(self, request),
        };
        loaded.map_err(|error| self.locate(error))
    }

    pub fn check(&mut self, show: ShowWithKey<'_, Violation>) -> Result<()> {
        engine::check(self, None, show).map(drop)
    }

    pub fn repair(&mut self, dry_run: bool, show: ShowWithKey<'_, Fix>) -> Result<()> {
        engine::repair(self, None, dry_run, show).map(drop)
    }

    pub fn diff(
        &mut self,
        from: &AsOf,
        to: Option<&AsOf>,
        show: Show<'_, Difference<Value>>,
    ) -> Result<()> {
        engine::diff(self, from, to, show)
    }

    pub fn changes(&mut self, load_id: Option<i64>, show: Show<'_, Step<Value>>) -> Result<()> {
        engine::changes(self, load_id, show)
    }

    pub fn correct(
        &mut self,
        request: &Correcting,
        show: Show<'_, Step<Value>>,
    ) -> Result<Vec<String>> {
        engine::correct(self, request, show)
    }

    pub fn history(&mut self, key: &Json, show: Show<'_, HistoryEntry<Value>>) -> Result<()> {
        engine::history(self, key, show)
    }
}
