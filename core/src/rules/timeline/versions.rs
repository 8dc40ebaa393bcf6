//! `input: versions`: prepared versions, upserted in place.

use super::{Verdicts, Version};
use crate::Result;
use crate::binding::Role;
use crate::data::row::{Cell, Row, differ};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::Host;

/// `rows` are in order of time, each once. `is_dropped` says which unmatched stored versions go.
pub(crate) fn apply<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    rows: Vec<(Time, Row<H::Cell>)>,
    mut is_dropped: impl FnMut(&Version<H::Cell>) -> bool,
    verdicts: &mut Verdicts,
) -> Result<Vec<Version<H::Cell>>> {
    let mut versions = Vec::with_capacity(stored.len() + rows.len());
    let mut unmatched = stored.iter().peekable();
    let newest = rows
        .last()
        .map(|(time, _)| *time)
        .max(stored.last().map(|version| version.from));
    // The first row that has a value in each fixed column.
    let mut known = (stored.last()).map_or_else(|| cx.empty_row(), |it| it.row.clone());
    for (time, row) in rows {
        for &column in &cx.binding.fixed {
            // An older version may be from before the first value.
            if Some(time) == newest || !row[column].is_null() {
                cx.require_fixed(column, &known, &row)?;
                known[column] = row[column].clone();
            }
        }
        let passed = std::iter::from_fn(|| unmatched.next_if(|old| old.from < time));
        versions.extend(passed.filter(|old| !is_dropped(old)).cloned());
        let mut version = match unmatched.next_if(|old| old.from == time) {
            Some(old) => {
                let version = upsert(cx, old, &row, Some(time) == newest);
                verdicts.unchanged +=
                    u64::from(!differ(&cx.binding.loaded, &old.row, &version.row));
                version
            }
            None => Version::new(row, time),
        };
        version.to = cx.stored_end(&version.row);
        versions.push(version);
    }
    versions.extend(unmatched.filter(|old| !is_dropped(old)).cloned());
    cx.imply_ends(&mut versions);
    Ok(versions)
}

fn upsert<H: Host>(
    cx: &Context<'_, H>,
    old: &Version<H::Cell>,
    row: &[H::Cell],
    is_newest: bool,
) -> Version<H::Cell> {
    let binding = cx.binding;
    let brought = [binding.marks.valid_to, binding.marks.is_current];
    let changed = cx.is_change(&old.row, row, old.stamps)
        || brought
            .iter()
            .flatten()
            .any(|&column| !old.row[column].same(&row[column]));
    let mut version = old.clone();
    for &column in &binding.loaded {
        let taken = match binding.columns[column].role {
            Role::Track => changed,
            Role::OverwriteCurrent => true,
            Role::Fixed => !row[column].is_null(),
            Role::Overwrite => is_newest,
            _ => false,
        };
        // A version that was not sent when a column came is filled in when it is.
        let is_unfilled =
            old.row[column].is_null() && binding.transition.latecomers.contains(&column);
        if taken || is_unfilled || Some(column) == binding.stamp || brought.contains(&Some(column))
        {
            version.row[column] = row[column].clone();
        }
    }
    version
}
