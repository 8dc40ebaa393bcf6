//! A feed's `fixed` columns. Their stored values stand, whatever the logged rows say, since one may be corrected.

use crate::Result;
use crate::data::row::Cell;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::rules::timeline::Version;
use crate::rules::timeline::events::{Event, Kind};

/// Refuses fresh rows that change a fixed value, and gives the newest version any that is the key's first.
///
/// The rows from `first_later` on follow all that was known.
pub(super) fn take_first_values<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    rows: &[Event<H::Cell>],
    first_later: usize,
    versions: &mut [Version<H::Cell>],
) -> Result<()> {
    keep_stored(cx, stored, versions);
    let newest = stored.iter().rfind(|it| !it.inferred).map(|it| &it.row);
    for &column in &cx.binding.fixed {
        let gives = |it: &&Event<_>| it.ending.is_none() && !it.unchanged.contains(&column);
        let mut known = newest.filter(|row| !row[column].is_null());
        // A NULL is a change only after the value, which an older row may have come before.
        let (mut is_after_value, mut is_after_fresh_value) = (false, false);
        for (index, event) in rows.iter().enumerate().filter(|(_, it)| gives(it)) {
            let is_null = event.row[column].is_null();
            let is_weighed = match event.is_fresh {
                true => !is_null || is_after_value || index >= first_later,
                false => is_null && is_after_fresh_value && event.kind == Kind::Sent,
            };
            if let Some(known) = known.filter(|_| is_weighed) {
                cx.require_fixed(column, known, &event.row)?;
            }
            is_after_value |= !is_null;
            is_after_fresh_value |= !is_null && event.is_fresh;
            // An old row's value is stored, unless there was no version to take it.
            let is_news = !is_null && (event.is_fresh || newest.is_none());
            known = known.or(is_news.then_some(&event.row));
        }
        let last = versions.iter_mut().rfind(|it| !it.deleted && !it.inferred);
        if let Some((last, known)) = last.zip(known) {
            last.row[column] = known[column].clone();
        }
    }
    Ok(())
}

/// Gives each version the fixed values that were stored for its time.
pub(super) fn keep_stored<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    versions: &mut [Version<H::Cell>],
) {
    for &column in &cx.binding.fixed {
        for version in versions.iter_mut() {
            let started = stored.partition_point(|it| it.from <= version.from);
            let old = version.origin.or(started.checked_sub(1));
            version.row[column] = old.map_or(H::Cell::NULL, |it| stored[it].row[column].clone());
        }
    }
}
