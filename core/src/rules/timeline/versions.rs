//! `input: versions`: prepared versions, upserted in place.

use super::fixed::{Age, FixedValues};
use super::{Verdicts, Version};
use crate::Result;
use crate::binding::Role;
use crate::data::row::{Cell, differ};
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::rules::source_row::Dated;

/// `rows` are in order of time, each once. `is_dropped` says which unmatched stored versions go.
pub(crate) fn apply<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    rows: Dated<H::Cell>,
    mut is_dropped: impl FnMut(&Version<H::Cell>) -> bool,
    verdicts: &mut Verdicts,
) -> Result<Vec<Version<H::Cell>>> {
    let mut versions = Vec::with_capacity(stored.len() + rows.len());
    let mut unmatched = stored.iter().peekable();
    let newest_sent = rows.last().map(|(time, _)| *time);
    let newest = newest_sent.max(stored.last().map(|it| it.from));
    let mut fixed = FixedValues::of(cx, stored);
    for (time, row) in rows {
        let age = match Some(time) == newest {
            true => Age::Newest,
            false => Age::Older,
        };
        fixed.take(&row, age)?;
        let passed = std::iter::from_fn(|| unmatched.next_if(|old| old.from < time));
        versions.extend(passed.filter(|old| !is_dropped(old)).cloned());
        let mut version = match unmatched.next_if(|old| old.from == time) {
            Some(old) => {
                let version = upsert(cx, old, &row, age);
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
    fixed.give(&mut versions);
    cx.imply_ends(&mut versions);
    Ok(versions)
}

fn upsert<H: Host>(
    cx: &Context<'_, H>,
    old: &Version<H::Cell>,
    row: &[H::Cell],
    age: Age,
) -> Version<H::Cell> {
    let binding = cx.binding;
    let brought = [binding.marks.valid_to, binding.marks.is_current];
    let is_moved = |column: &Option<usize>| differ(column.as_slice(), &old.row, row);
    let changed = cx.is_change(&old.row, row, old.stamps) || brought.iter().any(is_moved);
    let mut version = old.clone();
    for &column in &binding.loaded {
        let taken = match binding.columns[column].role {
            Role::Track => changed,
            Role::OverwriteCurrent => true,
            Role::Fixed => !row[column].is_null(),
            Role::Overwrite => age == Age::Newest,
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
