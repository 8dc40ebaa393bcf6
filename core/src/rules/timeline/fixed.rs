//! Type 0: a `fixed` column has one value in all of a key's versions.
//!
//! It may be NULL until a row gives it a first value, which then goes to every version. After that, a row with
//! another value is refused, and so is one with a NULL, unless it may be from before the first value.

use super::events::{Event, Kind};
use super::replay::Replay;
use super::{Version, started_by};
use crate::data::row::Cell;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::{Code, Error, Result};

/// Where a row stands among those that are known of its key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Age {
    Newest,
    /// It may be from before a first value.
    Older,
}

/// What is known so far of one key's fixed columns.
pub(crate) struct FixedValues<'a, H: Host> {
    cx: &'a Context<'a, H>,
    /// Each column with its value.
    known: Vec<(usize, H::Cell)>,
}

impl<'a, C: Cell, H: Host<Cell = C>> FixedValues<'a, H> {
    pub fn of(cx: &'a Context<'a, H>, versions: &[Version<C>]) -> Self {
        let newest = versions.last().filter(|it| !it.inferred);
        let value = |&column: &usize| (column, newest.map_or(C::NULL, |it| it.row[column].clone()));
        let known = cx.binding.fixed.iter().map(value).collect();
        Self { cx, known }
    }

    /// Takes a row's first values, and fails if it changes one.
    pub fn take(&mut self, row: &[C], age: Age) -> Result<()> {
        (0..self.known.len()).try_for_each(|index| self.take_column(index, row, age).map(drop))
    }

    /// Says whether the row gave the column its first value.
    fn take_column(&mut self, index: usize, row: &[C], age: Age) -> Result<bool> {
        let (cx, &mut (column, ref mut known)) = (self.cx, &mut self.known[index]);
        if known.same(&row[column]) || (row[column].is_null() && age == Age::Older) {
            return Ok(false);
        }
        if known.is_null() {
            *known = row[column].clone();
            return Ok(true);
        }
        let [old, new] = [known, &row[column]].map(|it| cx.show(column, it));
        let name = &cx.binding.columns[column].name;
        let message = format!("fixed column \"{name}\" changed");
        Err(Error::new(Code::FixedChanged, message)
            .detail(format!("{old} became {new}"))
            .hint("Correct the source, or give the column another role.")
            .blaming(row, &[column]))
    }

    /// Gives the first values to the newest version, from which they are [`spread`]. Says whether there were any.
    pub fn give(self, versions: &mut [Version<C>]) -> bool {
        let Some(Version { row, .. }) = versions.iter_mut().rfind(|it| it.is_real()) else {
            return false;
        };
        let mut has_given = false;
        for (column, value) in self.known {
            if row[column].is_null() && !value.is_null() {
                (row[column], has_given) = (value, true);
            }
        }
        has_given
    }
}

/// Applies the rule to a feed's replayed versions.
///
/// Only this load's rows are checked, since a stored value may have been corrected since the others came.
/// The rows from `first_later` on follow all that was known.
pub(crate) fn apply_to_feed<C: Cell>(
    cx: &Context<'_, impl Host<Cell = C>>,
    stored: &[Version<C>],
    rows: &[Event<C>],
    first_later: usize,
    replay: &mut Replay<C>,
) -> Result<()> {
    let mut values = FixedValues::of(cx, stored);
    let has_no_version = stored.iter().all(|it| it.inferred);
    for (index, &column) in cx.binding.fixed.iter().enumerate() {
        let gives = |it: &Event<C>| it.ending.is_none() && !it.unchanged.contains(&column);
        let (mut follows_value, mut follows_fresh_value) = (false, false);
        for (place, event) in rows.iter().enumerate().filter(|(_, it)| gives(it)) {
            let is_value = !event.row[column].is_null();
            let counts = match (event.is_fresh, is_value) {
                (true, _) => is_value || follows_value || place >= first_later,
                // An old row's value is stored, unless there was no version to take it.
                (false, true) => has_no_version && values.known[index].1.is_null(),
                (false, false) => follows_fresh_value && event.kind == Kind::Sent,
            };
            if counts && values.take_column(index, &event.row, Age::Newest)? && event.is_fresh {
                replay.effective.insert(event.time);
            }
            follows_value |= is_value;
            follows_fresh_value |= is_value && event.is_fresh;
        }
    }
    keep_stored(cx, stored, &mut replay.versions);
    values.give(&mut replay.versions);
    Ok(())
}

/// Gives each version the fixed values that were stored for its time, whatever the logged rows say.
pub(crate) fn keep_stored<C: Cell>(
    cx: &Context<'_, impl Host<Cell = C>>,
    stored: &[Version<C>],
    versions: &mut [Version<C>],
) {
    for &column in &cx.binding.fixed {
        for version in versions.iter_mut() {
            let old = version.origin.or(started_by(stored, version.from));
            version.row[column] = old.map_or(C::NULL, |it| stored[it].row[column].clone());
        }
    }
}

/// Gives the newest version's value of a column to every version that lacks it.
pub(super) fn spread<C: Cell>(column: usize, stored: &[Version<C>], versions: &mut [Version<C>]) {
    let newest = |versions: &[Version<C>]| {
        versions
            .iter()
            .rfind(|it| it.is_real())
            .map_or(C::NULL, |it| it.row[column].clone())
    };
    let (is_first, value) = (newest(stored).is_null(), newest(versions));
    let lacks = |it: &&mut Version<C>| !it.inferred && it.row[column].is_null();
    for version in versions.iter_mut().filter(lacks) {
        // A stored NULL beside a stored value is from before the column was fixed.
        let old = version.origin.map(|it| &stored[it]);
        if is_first || old.is_none_or(|it| it.inferred || !it.row[column].is_null()) {
            version.row[column] = value.clone();
        }
    }
}
