//! The snapshots in a source: which keys each can miss, and the guards against mass deletion and change.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::ops::RangeBounds;

use crate::binding::Binding;
use crate::data::row::Cell;
use crate::data::time::Time;
use crate::spec::Input;
use crate::{Code, Error, Result};

/// Without `max_missing_fraction`, a target needs this many open keys for the guard to apply.
const GUARDED_FROM: u64 = 100;

/// How many columns a refusal for mass change names.
const COLUMNS_NAMED: usize = 3;

#[derive(Debug, Default)]
pub(super) struct Extract {
    /// The canonical bytes of each combination of scope values.
    scope: HashSet<Vec<u8>>,
    /// Only some of its rows are read, so a key's absence says nothing.
    is_partial: bool,
    /// How many keys it closes by missing them.
    pub missed: u64,
    /// How many open keys it changes, and how many of them in each column.
    changed: u64,
    causes: BTreeMap<usize, u64>,
    /// By how much it changes the number of open keys.
    pub growth: i64,
    /// For one that is spliced in: the keys that were open at its own time.
    pub open_then: Option<u64>,
}

#[derive(Debug)]
pub(super) struct Extracts<'a> {
    binding: &'a Binding,
    /// A source that is not stacked is one extract, at 0.
    pub by_time: BTreeMap<Time, Extract>,
    /// Open keys before the load, among those that it came across.
    pub open: u64,
    /// All open keys before the load, where a host has counted them.
    pub all_open: Option<u64>,
}

impl Extract {
    /// Whether a key with these scope values should have been in the snapshot.
    fn covers(&self, scope: &[u8]) -> bool {
        !self.is_partial && (scope.is_empty() || self.scope.contains(scope))
    }

    /// Counts an open key as changed, if it is in any column.
    pub fn count_change(&mut self, columns: impl IntoIterator<Item = usize>) {
        let counted = columns
            .into_iter()
            .map(|it| *self.causes.entry(it).or_default() += 1);
        self.changed += u64::from(counted.count() > 0);
    }
}

impl<'a> Extracts<'a> {
    pub fn new(binding: &'a Binding) -> Self {
        let only = (binding.spec.input != Input::StackedSnapshots).then(Default::default);
        Self {
            binding,
            by_time: BTreeMap::from_iter(only),
            open: 0,
            all_open: None,
        }
    }

    /// Under which time the extract of an instant is kept.
    fn place(&self, instant: Option<Time>) -> Time {
        instant
            .filter(|_| self.binding.spec.input == Input::StackedSnapshots)
            .unwrap_or(0)
    }

    /// The extract of an instant, which only a stacked source needs.
    pub fn at(&mut self, instant: Option<Time>) -> &mut Extract {
        self.by_time.entry(self.place(instant)).or_default()
    }

    pub fn times(&self, range: impl RangeBounds<Time>) -> impl DoubleEndedIterator<Item = Time> {
        self.by_time.range(range).map(|(&time, _)| time)
    }

    fn scope_of<'c>(&self, cell: impl Fn(usize) -> &'c [u8]) -> Vec<u8> {
        Vec::from_iter(self.binding.scope.iter().flat_map(|&it| cell(it)).copied())
    }

    /// Takes note of a source row. An extract is partial as long as all its rows say so.
    pub fn include<'c>(&mut self, time: Time, is_partial: bool, cell: impl Fn(usize) -> &'c [u8]) {
        let scope = self.scope_of(cell);
        let extract = self.by_time.entry(time).or_insert_with(|| Extract {
            is_partial,
            ..Extract::default()
        });
        extract.is_partial &= is_partial;
        extract.scope.extend((!scope.is_empty()).then_some(scope));
    }

    /// Whether the extract of an instant should hold the key that has this version.
    pub fn covers(&self, instant: Option<Time>, version: &[impl Cell]) -> bool {
        let scope = self.scope_of(|column| version[column].canonical());
        self.by_time
            .get(&self.place(instant))
            .is_none_or(|it| it.covers(&scope))
    }

    pub fn any_covers<'c>(&self, cell: impl Fn(usize) -> &'c [u8]) -> bool {
        let scope = self.scope_of(cell);
        self.by_time.values().any(|it| it.covers(&scope))
    }

    /// How many keys they close by missing them.
    pub fn missed(&self) -> u64 {
        self.by_time.values().map(|it| it.missed).sum()
    }

    /// Fails if an extract closes or changes too many of the keys that were open before it.
    pub fn guard(&self, source_rows: u64) -> Result<()> {
        let mut growth = 0;
        for (&time, extract) in &self.by_time {
            let open = |before: u64| {
                extract
                    .open_then
                    .unwrap_or(before.saturating_add_signed(growth))
            };
            let subject = match self.binding.spec.input {
                Input::StackedSnapshots => {
                    format!("the snapshot of {}", self.binding.show_time(time))
                }
                _ if source_rows == 0 => "the source is empty, so the load".to_owned(),
                _ => "the load".to_owned(),
            };
            self.guard_missing(&subject, extract.missed, open(self.open), source_rows)?;
            self.guard_changed(&subject, extract, open(self.all_open.unwrap_or(self.open)))?;
            growth += extract.growth;
        }
        Ok(())
    }

    fn guard_missing(&self, subject: &str, missed: u64, open: u64, source_rows: u64) -> Result<()> {
        let is_too_many = match self.binding.spec.max_missing_fraction {
            Some(limit) => missed as f64 / open as f64 > limit,
            None => source_rows == 0 || (open >= GUARDED_FROM && 2 * missed > open),
        };
        let message = match self.binding.spec.input {
            _ if missed == 0 || !is_too_many => return Ok(()),
            Input::Versions => format!("{subject} would remove {missed} of {open} versions"),
            _ => format!("{subject} would close {missed} of {open} open keys"),
        };
        Err(Error::new(Code::MassDeletion, message).hint(
            "Check that the extract is whole. If it is, pass `--override max_missing_fraction: 1`.",
        ))
    }

    fn guard_changed(&self, subject: &str, extract: &Extract, open: u64) -> Result<()> {
        let (binding, changed) = (self.binding, extract.changed);
        let limit = binding.spec.max_changed_fraction.unwrap_or(1.0);
        if changed == 0 || changed as f64 / open.max(changed) as f64 <= limit {
            return Ok(());
        }
        let mut causes = Vec::from_iter(extract.causes.clone());
        causes.sort_by_key(|&(_, keys)| Reverse(keys));
        let cause =
            |&(it, keys): &(usize, u64)| format!("\"{}\" in {keys}", binding.columns[it].name);
        let causes = Vec::from_iter(causes.iter().take(COLUMNS_NAMED).map(cause)).join(", ");
        let message = format!("{subject} would change {changed} of {open} open keys: {causes}");
        Err(Error::new(Code::MassChange, message).hint(
            "Check those columns in the source. If they are right, pass `--override max_changed_fraction: 1`, with which `scd2 plan` lists the changes too.",
        ))
    }
}
