//! From the versions that the rules decided on to the rows to store.

use super::{Version, follow_previous, surrogate};
use crate::binding::{Binding, Role};
use crate::data::row::{Cell, Row, copy};
use crate::data::time::{Axis, Time};
use crate::rules::context::Context;
use crate::rules::edits::{EditedRow, KeyEdits};
use crate::rules::host::Host;
use crate::spec::Input;
use crate::{Code, Error, Result};

/// What the audit columns record.
#[derive(Clone, Copy, Debug)]
pub struct Audit {
    pub run_id: Option<i64>,
    /// The clock, as a timestamptz.
    pub now: Time,
}

impl Audit {
    /// Refuses to write audit columns with no run to name.
    pub fn require_run_id(&self, binding: &Binding) -> Result<()> {
        let marks = &binding.marks;
        let column = (marks.first_run_id.or(marks.last_run_id)).or(marks.expired_run_id);
        let Some(column) = column.filter(|_| self.run_id.is_none()) else {
            return Ok(());
        };
        let name = &binding.columns[column].name;
        let message = format!("run_id is required, since column \"{name}\" records it");
        Err(Error::new(Code::InvalidArgument, message).hint("Pass run_id."))
    }
}

/// Applies `first_valid_from`, but not to a key whose history began without it.
pub(crate) fn fix_first_start<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    versions: &mut [Version<H::Cell>],
) {
    if let (Some(start), Some(first)) = (cx.binding.first_valid_from, versions.first_mut())
        && stored.first().is_none_or(|old| old.from <= start)
    {
        first.from = first.from.min(start);
    }
}

/// Fills in every derived and bookkeeping column, and notes how each version differs from its origin.
pub(crate) fn settle<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    versions: &mut [Version<H::Cell>],
    audit: Audit,
) -> Result<()> {
    spread_fixed(cx, stored, versions);
    derive(cx, stored, versions)?;
    for version in versions.iter_mut().filter(|it| !it.is_anchor) {
        let old = version.origin.map(|origin| &stored[origin]);
        rebase(cx, old, version);
        write_interval(cx, old, version)?;
        if let Some(column) = cx.binding.marks.row_hash {
            version.row[column] = cx.hash_cell(column, cx.row_hash(&version.row))?;
        }
        write_audit(cx, old, version, audit)?;
    }
    surrogate::assign(cx, stored, versions)
}

/// The edits from the stored versions to the settled ones. An anchor is no part of them.
pub(crate) fn edits<C>(stored: Vec<Version<C>>, versions: Vec<Version<C>>) -> KeyEdits<C> {
    let newer_than = stored.first().filter(|it| it.is_anchor).map(|it| it.from);
    let skipped = usize::from(newer_than.is_some());
    let edited = |version: Version<C>| EditedRow {
        row: version.row,
        origin: version.origin.map(|origin| origin - skipped),
        changed: version.changed,
    };
    KeyEdits {
        before: stored.into_iter().skip(skipped).map(|it| it.row).collect(),
        after: versions.into_iter().skip(skipped).map(edited).collect(),
        newer_than,
    }
}

/// Type 0: a first value goes to every version, and a new version has the value though its row was from before.
fn spread_fixed<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    versions: &mut [Version<H::Cell>],
) {
    let is_real = |it: &&Version<H::Cell>| !it.deleted && !it.inferred;
    for &column in &cx.binding.fixed {
        let value = |versions: &[Version<H::Cell>]| {
            (versions.iter().rfind(is_real)).map_or(H::Cell::NULL, |it| it.row[column].clone())
        };
        let (is_first, mut value) = (value(stored).is_null(), value(versions));
        // An old snapshot may bring the first value, in a version that is not the newest.
        if value.is_null() && stored.iter().all(|it| it.row[column].is_null()) {
            let mut cells = versions.iter().map(|it| &it.row[column]);
            value = cells.find(|it| !it.is_null()).cloned().unwrap_or(value);
        }
        for version in versions
            .iter_mut()
            .filter(|it| !it.inferred && it.row[column].is_null())
        {
            // A stored NULL beside a stored value is from before the column was fixed.
            let old = version.origin.map(|it| &stored[it]);
            if is_first || old.is_none_or(|it| it.inferred || !it.row[column].is_null()) {
                version.row[column] = value.clone();
            }
        }
    }
}

/// Types 1, 3 and 6: the columns that depend on the key's other versions.
fn derive<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    versions: &mut [Version<H::Cell>],
) -> Result<()> {
    let binding = cx.binding;
    if binding.overwrite.is_empty() && binding.previous.is_empty() && binding.latest.is_empty() {
        return Ok(());
    }
    let Some(newest) = versions
        .iter()
        .rfind(|version| !version.deleted)
        .map(|version| version.row.clone())
    else {
        return Ok(());
    };
    for index in 0..versions.len() {
        let (earlier, [version, ..]) = versions.split_at_mut(index) else {
            break;
        };
        if version.is_anchor {
            continue;
        }
        copy(&binding.overwrite, &newest, &mut version.row);
        for derived in &binding.latest {
            version.row[derived.column] =
                cx.convert(derived.of, derived.column, &newest[derived.of])?;
        }
        for &derived in &binding.previous {
            version.row[derived.column] = match (binding.columns[derived.of].role, earlier.last()) {
                (Role::Overwrite, _) => newest[derived.column].clone(),
                (Role::OverwriteCurrent, _) if binding.spec.input != Input::Versions => continue,
                (_, Some(before)) => follow_previous(cx, derived, &before.row, &version.row)?,
                // The version that it was worked out from may have been pruned.
                (_, None) => (version
                    .origin
                    .filter(|&it| it == 0 && binding.horizon.is_some()))
                .map_or(H::Cell::NULL, |it| stored[it].row[derived.column].clone()),
            };
        }
    }
    Ok(())
}

/// Keeps only a version's data, over its stored row or, if it is new, over nothing.
fn rebase<H: Host>(
    cx: &Context<'_, H>,
    old: Option<&Version<H::Cell>>,
    version: &mut Version<H::Cell>,
) {
    let binding = cx.binding;
    let Some(old) = old else {
        let marks = &binding.marks;
        let flags = [marks.is_current, marks.is_deleted, marks.is_inferred]
            .into_iter()
            .flatten()
            .filter(|_| binding.spec.derives_intervals());
        let inherited = binding
            .unmanaged
            .iter()
            .copied()
            .chain(flags)
            .chain(marks.expired_run_id)
            .chain(binding.parent.as_ref().map(|it| it.column));
        inherited.for_each(|column| version.row[column] = H::Cell::NULL);
        return;
    };
    let mut row = old.row.clone();
    for &column in &binding.data {
        // An equal value keeps its stored spelling.
        if !row[column].same(&version.row[column]) {
            row[column] = version.row[column].clone();
        }
    }
    version.row = row;
}

/// Writes a column only where its meaning changes, so that another tool's spelling survives.
fn write_interval<H: Host>(
    cx: &Context<'_, H>,
    old: Option<&Version<H::Cell>>,
    version: &mut Version<H::Cell>,
) -> Result<()> {
    let (binding, marks) = (cx.binding, &cx.binding.marks);
    let derives = binding.spec.derives_intervals();
    let time_cell = |column, time| cx.time_cell(column, binding.axis, time);
    let row: &mut Row<H::Cell> = &mut version.row;
    if cx.start(row) != Some(version.from) {
        row[marks.valid_from] = time_cell(marks.valid_from, version.from)?;
    }
    if let Some(column) = marks.valid_to
        && (cx.stored_end(row) != version.to
            || (derives && (old.is_none() || binding.transition.moves_open_end)))
    {
        let end = version
            .to
            .map(|end| end - cx.end_gap())
            .or(binding.open_end);
        row[column] = end.map_or(Ok(H::Cell::NULL), |end| time_cell(column, end))?;
    }
    if let Some(column) = marks
        .is_current
        .filter(|_| derives && binding.transition.rewrites_flag)
    {
        row[column] = H::Cell::NULL;
    }
    for (flag, on) in [
        (&cx.is_current, version.to.is_none()),
        (&cx.is_deleted, version.deleted),
        (&cx.is_inferred, version.inferred),
    ] {
        if let Some(flag) = flag.as_ref().filter(|_| derives) {
            flag.set(row, on);
        }
    }
    if let Some(column) = marks.source_time {
        let redated = old.is_none_or(|old| {
            old.from != version.from
                || binding
                    .time
                    .is_some_and(|time| !old.row[time].same(&row[time]))
        });
        if redated || row[column].is_null() {
            let own = binding
                .time
                .filter(|_| !version.deleted)
                .and_then(|time| cx.time(&row[time]));
            row[column] = time_cell(column, own.unwrap_or(version.dated))?;
        }
    }
    Ok(())
}

fn write_audit<H: Host>(
    cx: &Context<'_, H>,
    old: Option<&Version<H::Cell>>,
    version: &mut Version<H::Cell>,
    audit: Audit,
) -> Result<()> {
    let (binding, marks) = (cx.binding, &cx.binding.marks);
    let changes = |old: &Version<H::Cell>, row: &[H::Cell]| -> Vec<usize> {
        binding
            .managed
            .iter()
            .copied()
            .filter(|&column| !old.row[column].same(&row[column]))
            .collect()
    };
    let mut runs = [marks.first_run_id, marks.last_run_id];
    let mut clocks = [marks.inserted_at, marks.updated_at];
    if let Some(old) = old {
        version.changed = changes(old, &version.row);
        let rehashed = |column: &usize| {
            Some(*column) == marks.row_hash
                || (binding.spec.rehash && binding.opens.contains(column))
        };
        if version.changed.iter().all(rehashed) {
            return Ok(());
        }
        runs[0] = marks
            .expired_run_id
            .filter(|_| cx.is_current(old) && !cx.is_current(version));
        clocks[0] = None;
        if let Some(column) = marks.expired_run_id.filter(|_| cx.is_current(version)) {
            version.row[column] = H::Cell::NULL;
        }
    }
    for (column, run_id) in runs
        .into_iter()
        .filter_map(|column| column.zip(audit.run_id))
    {
        version.row[column] = cx.integer_cell(column, run_id)?;
    }
    for column in clocks.into_iter().flatten() {
        version.row[column] = cx.time_cell(column, Axis::TIMESTAMPTZ, audit.now)?;
    }
    if let Some(old) = old.filter(|_| {
        runs.iter()
            .chain(&clocks)
            .chain([&marks.expired_run_id])
            .any(Option::is_some)
    }) {
        version.changed = changes(old, &version.row);
    }
    Ok(())
}
