//! Eras: what counted as a change when a row was loaded.
//!
//! Each change of the loaded columns, their roles or `detect` begins a new era. A logged row keeps
//! the number of its own, and is judged by it for ever. A version knows the era in which a load last
//! saw its key, and so which of its values cannot be compared, but must be filled in
//! (rule 10 of `docs/spec.md`).

use super::state::{EraColumn, StoredEra};
use super::{Column, Role};
use crate::data::row::Cell;
use crate::data::time::Time;

#[derive(Clone, Debug, Default)]
pub struct Era {
    pub number: u32,
    pub loaded: Vec<usize>,
    /// The columns that were loaded in another era, but not in this one.
    pub absent: Vec<usize>,
    /// The tracked columns, less the stamp.
    pub values: Vec<usize>,
    /// The time or hash that `detect` goes by.
    pub stamp: Option<usize>,
    /// `overwrite` and `overwrite_current`.
    pub in_place: Vec<usize>,
    pub overwrite: Vec<usize>,
    pub tie_break: Vec<usize>,
    pub keeps_history: bool,
    /// The loaded columns that came, or came to be watched or tracked, after the first era.
    pub newcomers: Vec<Newcomer>,
    /// The loaded columns under the names that they had then.
    pub names: Vec<(String, usize)>,
    /// A stamp from before this era means something else.
    stamp_since: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Newcomer {
    pub column: usize,
    since: u32,
    /// Snapshots up to this instant were loaded without it, or did not track it.
    pub arrived_after: Option<Time>,
    /// The source had it before it was loaded.
    pub was_ignored: bool,
}

impl Era {
    /// Whether a value stored in the era `seen` is unknown or stale, so that the next fills it in.
    #[inline]
    pub fn fills(&self, column: usize, seen: u32) -> bool {
        let mut newcomers = self.newcomers.iter();
        seen < self.number && newcomers.any(|it| it.column == column && seen < it.since)
    }

    /// The columns for which [`Era::fills`] holds, given the era in which each was stored.
    pub fn fill(&self, seen: impl Fn(usize) -> u32) -> impl Iterator<Item = usize> {
        let newcomers = self.newcomers.iter();
        newcomers.filter_map(move |it| (seen(it.column) < it.since).then_some(it.column))
    }

    /// Whether a key last seen in that era has anything to catch up on.
    pub fn is_ahead_of(&self, seen: u32) -> bool {
        seen < self.stamp_since || self.fill(|_| seen).next().is_some()
    }

    /// Whether a stamp stored in the era `seen` says anything about a row of this one.
    pub fn trusts(&self, stamp: &impl Cell, seen: u32) -> bool {
        seen >= self.stamp_since && !stamp.is_null()
    }

    /// Whether a row differs from a stored one as `detect` means it, given the era in which each
    /// stored value was loaded. Without a stamp to trust on both sides, the values decide.
    #[inline]
    pub fn is_change<C: Cell>(&self, stored: &[C], row: &[C], seen: impl Fn(usize) -> u32) -> bool {
        let differs = |&column: &usize| {
            !stored[column].same(&row[column]) && !self.fills(column, seen(column))
        };
        let stamp = self
            .stamp
            .filter(|&it| !stored[it].is_null() && !row[it].is_null());
        match stamp {
            Some(stamp) if self.trusts(&stored[stamp], seen(stamp)) => differs(&stamp),
            _ => self.values.iter().chain(&stamp).any(differs),
        }
    }

    pub(super) fn bound(stored: &StoredEra, columns: &[Column]) -> Self {
        let position = |name: &str| columns.iter().position(|column| column.name == name);
        let loaded: Vec<(usize, &EraColumn)> = stored
            .columns
            .iter()
            .filter_map(|column| Some((position(&column.name)?, column)))
            .collect();
        let with = |wanted: &dyn Fn(usize, Role) -> bool| {
            let found = loaded.iter().filter(|(at, it)| wanted(*at, it.role));
            found.map(|(at, _)| *at).collect()
        };
        let stamp = stored.stamp.as_deref().and_then(position);
        let newcomer = |&(column, it): &(usize, &EraColumn)| {
            (it.since > 0 || it.arrived_after.is_some()).then_some(Newcomer {
                column,
                since: it.since,
                arrived_after: it.arrived_after,
                was_ignored: it.was_ignored,
            })
        };
        let name = |&(column, it): &(usize, &EraColumn)| {
            (it.sent_as.as_ref().unwrap_or(&it.name).clone(), column)
        };
        Self {
            number: stored.number,
            loaded: with(&|_, _| true),
            absent: Vec::new(),
            values: with(&|column, role| role == Role::Track && Some(column) != stamp),
            stamp,
            in_place: with(&|_, role| matches!(role, Role::Overwrite | Role::OverwriteCurrent)),
            overwrite: with(&|_, role| role == Role::Overwrite),
            tie_break: stored
                .tie_break
                .iter()
                .filter_map(|it| position(&it.0))
                .collect(),
            keeps_history: stored.keeps_history,
            newcomers: loaded.iter().filter_map(newcomer).collect(),
            names: loaded.iter().map(name).collect(),
            stamp_since: stored.stamp_since,
        }
    }
}
