//! The rows that the SQL functions return, as JSON objects with their columns in order.

use scd2_core::Result;
use scd2_core::data::row::ColumnChange;
use scd2_core::engine::{Linked, Loaded};
use scd2_core::rules::context::Context;
use scd2_core::rules::history::Difference;
use scd2_core::rules::host::Host;
use scd2_core::rules::integrity::Violation;
use scd2_core::rules::load::Step;
use scd2_core::rules::prune::Pruned;
use scd2_core::rules::repair::Fix;
use serde_json::{Value as Json, json};

use crate::overview::Audited;

/// The names of [`scd2_core::rules::load::Counts::in_order`], in results and in the ledger.
pub const COUNTS: [&str; 8] = [
    "source_rows",
    "added",
    "versioned",
    "updated",
    "closed",
    "removed",
    "unchanged",
    "late",
];

/// Spells a column's cell.
pub type Spell<'a, H> = &'a dyn Fn(&Context<'_, H>, usize, &<H as Host>::Cell) -> Result<Json>;

fn changes<H: Host>(
    cx: &Context<'_, H>,
    changes: &[ColumnChange<H::Cell>],
    spell: Spell<'_, H>,
) -> Result<Json> {
    let change = |ColumnChange { column, old, new }: &ColumnChange<_>| {
        let pair = vec![spell(cx, *column, old)?, spell(cx, *column, new)?];
        Ok((cx.binding.columns[*column].name.clone(), pair))
    };
    changes.iter().map(change).collect()
}

pub fn step<H: Host>(
    cx: &Context<'_, H>,
    step: &Step<H::Cell>,
    spell: Spell<'_, H>,
) -> Result<Json> {
    Ok(json!({
        "key": cx.key_json(&step.key)?,
        "action": step.action.name(),
        "valid_from": cx.binding.axis.sql_text(step.valid_from, &cx.binding.zone),
        "changes": changes(cx, &step.changes, spell)?,
    }))
}

pub fn difference<H: Host>(
    cx: &Context<'_, H>,
    it: &Difference<H::Cell>,
    spell: Spell<'_, H>,
) -> Result<Json> {
    Ok(
        json!({"key": cx.key_json(&it.key)?, "action": it.action, "changes": changes(cx, &it.changes, spell)?}),
    )
}

pub fn linked(it: Linked, duration: String) -> Json {
    json!({"linked": it.linked, "relinked": it.relinked, "unmatched": it.unmatched, "inferred": it.inferred, "duration": duration})
}

pub fn pruned(it: Pruned) -> Json {
    json!({"events": it.events, "versions": it.versions})
}

pub fn loaded(it: &Loaded, duration: String) -> Json {
    let counts = COUNTS.into_iter().zip(it.counts.in_order().map(Json::from));
    let columns = [("load_id", it.load_id.into())].into_iter().chain(counts);
    columns.chain([("duration", duration.into())]).collect()
}

pub fn violation<H: Host>(cx: &Context<'_, H>, key: &[H::Cell], it: &Violation) -> Result<Json> {
    Ok(json!({"rule": it.rule.name(), "key": cx.key_json(key)?, "detail": it.detail}))
}

pub fn fix<H: Host>(cx: &Context<'_, H>, key: &[H::Cell], it: &Fix) -> Result<Json> {
    Ok(
        json!({"rule": it.rule.name(), "key": cx.key_json(key)?, "action": it.remedy.name(), "detail": it.detail}),
    )
}

pub fn audited(it: &Audited) -> Json {
    json!({"target": it.target, "ok": it.detail.is_none(), "violations": it.violations, "detail": it.detail})
}
