//! One struct for each kind of row. `V` is a [`Present::Value`].

use serde::Serialize;

use super::present::Present;
use crate::Result;
use crate::data::row::ColumnChange;
use crate::data::time::Time;
use crate::engine::HistoryEntry;
use crate::rules::context::Context;
use crate::rules::history::Difference;
use crate::rules::host::Host;
use crate::rules::integrity::Violation;
use crate::rules::load::{Counts, Step};
use crate::rules::repair::Fix;
use crate::store::LoadListing;

/// The names of [`Counts::in_order`].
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

fn object<H: Host, P: Present<H::Cell>>(
    present: &P,
    cx: &Context<'_, H>,
    columns: &[usize],
    row: &[H::Cell],
) -> Result<P::Value> {
    let member = |&column: &usize| {
        let name = cx.binding.columns[column].name.as_str();
        Ok((name, present.cell(cx, column, &row[column])?))
    };
    Ok(present.object(columns.iter().map(member).collect::<Result<_>>()?))
}

/// A row's key, as `{"column": value}`.
pub fn key<H: Host, P: Present<H::Cell>>(
    present: &P,
    cx: &Context<'_, H>,
    row: &[H::Cell],
) -> Result<P::Value> {
    object(present, cx, &cx.binding.key, row)
}

/// A row of the target, less its generated columns.
pub fn version<H: Host, P: Present<H::Cell>>(
    present: &P,
    cx: &Context<'_, H>,
    row: &[H::Cell],
) -> Result<P::Value> {
    object(present, cx, &cx.binding.writable(), row)
}

/// As `{"column": [old, new]}`.
fn changes<H: Host, P: Present<H::Cell>>(
    present: &P,
    cx: &Context<'_, H>,
    changes: &[ColumnChange<H::Cell>],
) -> Result<P::Value> {
    let member = |it: &ColumnChange<_>| {
        let old = present.cell(cx, it.column, &it.old)?;
        let new = present.cell(cx, it.column, &it.new)?;
        let name = cx.binding.columns[it.column].name.as_str();
        Ok((name, present.pair(old, new)))
    };
    Ok(present.object(changes.iter().map(member).collect::<Result<_>>()?))
}

/// One thing that a load or a correction did, or would do.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PlanRow<V> {
    pub key: V,
    pub action: &'static str,
    pub valid_from: String,
    pub changes: V,
}

impl<V> PlanRow<V> {
    pub fn new<H: Host>(
        present: &impl Present<H::Cell, Value = V>,
        cx: &Context<'_, H>,
        step: &Step<H::Cell>,
    ) -> Result<Self> {
        Ok(Self {
            key: key(present, cx, &step.key)?,
            action: step.action.name(),
            valid_from: present.time(cx.binding, step.valid_from),
            changes: changes(present, cx, &step.changes)?,
        })
    }
}

/// One thing that a load, or its undo, did to a key.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct HistoryRow<V> {
    pub load_id: i64,
    /// The load's own kind, or `undo`.
    pub kind: &'static str,
    pub finished_at: String,
    pub loaded_by: Option<String>,
    pub note: Option<String>,
    pub action: &'static str,
    pub valid_from: String,
    pub changes: V,
}

impl<V> HistoryRow<V> {
    pub fn new<H: Host>(
        present: &impl Present<H::Cell, Value = V>,
        cx: &Context<'_, H>,
        entry: HistoryEntry<H::Cell>,
    ) -> Result<Self> {
        Ok(Self {
            load_id: entry.load_id,
            kind: entry.kind,
            finished_at: present.clock(entry.signature.finished_at),
            loaded_by: entry.signature.by,
            note: entry.signature.note,
            action: entry.step.action.name(),
            valid_from: present.time(cx.binding, entry.step.valid_from),
            changes: changes(present, cx, &entry.step.changes)?,
        })
    }
}

/// A key that differs between two times.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DiffRow<V> {
    pub key: V,
    pub action: &'static str,
    pub changes: V,
}

impl<V> DiffRow<V> {
    pub fn new<H: Host>(
        present: &impl Present<H::Cell, Value = V>,
        cx: &Context<'_, H>,
        difference: &Difference<H::Cell>,
    ) -> Result<Self> {
        Ok(Self {
            key: key(present, cx, &difference.key)?,
            action: difference.action,
            changes: changes(present, cx, &difference.changes)?,
        })
    }
}

/// A rule that a key's history breaks.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ViolationRow<V> {
    pub rule: &'static str,
    pub key: V,
    pub detail: String,
}

impl<V> ViolationRow<V> {
    pub fn new<H: Host>(
        present: &impl Present<H::Cell, Value = V>,
        cx: &Context<'_, H>,
        row: &[H::Cell],
        violation: Violation,
    ) -> Result<Self> {
        Ok(Self {
            rule: violation.rule.name(),
            key: key(present, cx, row)?,
            detail: violation.detail,
        })
    }
}

/// A broken rule, and what a repair does about it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FixRow<V> {
    pub rule: &'static str,
    pub key: V,
    pub action: &'static str,
    pub detail: String,
}

impl<V> FixRow<V> {
    pub fn new<H: Host>(
        present: &impl Present<H::Cell, Value = V>,
        cx: &Context<'_, H>,
        row: &[H::Cell],
        fix: Fix,
    ) -> Result<Self> {
        Ok(Self {
            rule: fix.rule.name(),
            key: key(present, cx, row)?,
            action: fix.remedy.name(),
            detail: fix.detail,
        })
    }
}

/// A call's one row, with how long it took.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Timed<T> {
    #[serde(flatten)]
    pub result: T,
    /// As an SQL interval.
    pub duration: String,
}

impl<T> Timed<T> {
    pub fn new(result: T, microseconds: i64) -> Self {
        let duration = interval(microseconds);
        Self { result, duration }
    }
}

pub(super) fn interval(microseconds: i64) -> String {
    let (seconds, fraction) = (
        microseconds.max(0) / 1_000_000,
        microseconds.max(0) % 1_000_000,
    );
    let (hours, minutes, seconds) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
    format!("{hours:02}:{minutes:02}:{seconds:02}.{fraction:06}")
}

/// A load in the list of loads.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LoadRow {
    pub load_id: i64,
    pub kind: &'static str,
    pub as_of: Option<String>,
    pub run_id: Option<i64>,
    #[serde(flatten)]
    pub counts: Counts,
    /// As an SQL interval.
    pub duration: String,
    pub loaded_by: Option<String>,
    pub started_at: String,
    pub finished_at: String,
    pub undoable: bool,
    pub undone_at: Option<String>,
    pub source: Option<String>,
    pub note: Option<String>,
    pub rejected: u64,
}

impl LoadRow {
    /// `clock` is the host's [`Present::clock`].
    pub fn new(load: LoadListing, clock: impl Fn(Time) -> String) -> Self {
        let record = load.record;
        Self {
            load_id: record.load_id,
            kind: record.kind.name(),
            as_of: record.as_of,
            run_id: record.run_id,
            counts: record.counts,
            duration: interval(record.finished_at.saturating_sub(record.started_at)),
            loaded_by: load.loaded_by,
            started_at: clock(record.started_at),
            finished_at: clock(record.finished_at),
            undoable: load.undoable,
            undone_at: load.undone_at.map(clock),
            source: record.source,
            note: load.note,
            rejected: record.rejected,
        }
    }
}
