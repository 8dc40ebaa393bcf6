//! The snapshots in a source: which keys each can miss, and the guards against mass deletion and change.

use std::collections::{BTreeMap, HashSet};

use crate::binding::Binding;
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
    pub is_partial: bool,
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

/// By time. A source that is one snapshot has one, at 0.
#[derive(Debug, Default)]
pub(super) struct Extracts {
    pub by_time: BTreeMap<Time, Extract>,
    /// Open keys before the load, among those that it came across.
    pub open: u64,
    /// All open keys before the load, where a host has counted them.
    pub all_open: Option<u64>,
}

pub(super) fn scope_of<'a>(binding: &Binding, cell: impl Fn(usize) -> &'a [u8]) -> Vec<u8> {
    binding
        .scope
        .iter()
        .flat_map(|&column| cell(column))
        .copied()
        .collect()
}

impl Extract {
    pub fn new(is_partial: bool) -> Self {
        Self {
            is_partial,
            ..Self::default()
        }
    }

    pub fn include(&mut self, scope: Vec<u8>) {
        if !scope.is_empty() {
            self.scope.insert(scope);
        }
    }

    /// Whether a key with these scope values should have been in the snapshot.
    pub fn covers(&self, scope: &[u8]) -> bool {
        !self.is_partial && (scope.is_empty() || self.scope.contains(scope))
    }

    /// Counts an open key as changed, if it is in any column.
    pub fn count_change(&mut self, columns: impl IntoIterator<Item = usize>) {
        let counted = columns
            .into_iter()
            .map(|column| *self.causes.entry(column).or_default() += 1);
        self.changed += u64::from(counted.count() > 0);
    }
}

impl Extracts {
    pub fn at(&mut self, time: Time) -> &mut Extract {
        self.by_time.entry(time).or_default()
    }

    pub fn guard(&self, binding: &Binding, source_rows: u64) -> Result<()> {
        let mut growth = 0;
        for (&time, extract) in &self.by_time {
            let open = |before: u64| {
                extract
                    .open_then
                    .unwrap_or(before.saturating_add_signed(growth))
            };
            let subject = || match binding.spec.input {
                Input::StackedSnapshots => {
                    format!(
                        "the snapshot of {}",
                        binding.axis.sql_text(time, &binding.zone)
                    )
                }
                _ if source_rows == 0 => "the source is empty, so the load".to_owned(),
                _ => "the load".to_owned(),
            };
            guard_missing(
                binding,
                extract.missed,
                open(self.open),
                source_rows,
                subject,
            )?;
            guard_changed(
                binding,
                extract,
                open(self.all_open.unwrap_or(self.open)),
                subject,
            )?;
            growth += extract.growth;
        }
        Ok(())
    }
}

fn guard_missing(
    binding: &Binding,
    missed: u64,
    open: u64,
    source_rows: u64,
    subject: impl Fn() -> String,
) -> Result<()> {
    let refused = match binding.spec.max_missing_fraction {
        Some(limit) => missed > 0 && missed as f64 / open as f64 > limit,
        None => (missed > 0 && source_rows == 0) || (open >= GUARDED_FROM && 2 * missed > open),
    };
    if !refused {
        return Ok(());
    }
    let (verb, things) = match binding.spec.input {
        Input::Versions => ("remove", "versions"),
        _ => ("close", "open keys"),
    };
    let message = format!("{} would {verb} {missed} of {open} {things}", subject());
    Err(Error::new(Code::MassDeletion, message).hint(
        "Check that the extract is whole. If it is, pass the override \"max_missing_fraction: 1\".",
    ))
}

fn guard_changed(
    binding: &Binding,
    extract: &Extract,
    open: u64,
    subject: impl Fn() -> String,
) -> Result<()> {
    let changed = extract.changed;
    let limit = binding.spec.max_changed_fraction.unwrap_or(1.0);
    if changed == 0 || changed as f64 / open.max(changed) as f64 <= limit {
        return Ok(());
    }
    let mut causes: Vec<_> = extract.causes.iter().collect();
    causes.sort_by_key(|(_, keys)| std::cmp::Reverse(**keys));
    let cause = |(column, keys): &(&usize, &u64)| {
        format!("\"{}\" in {keys}", binding.columns[**column].name)
    };
    let causes: Vec<_> = causes.iter().take(COLUMNS_NAMED).map(cause).collect();
    let message = format!(
        "{} would change {changed} of {open} open keys: {}",
        subject(),
        causes.join(", ")
    );
    Err(Error::new(Code::MassChange, message).hint(
        "Check those columns in the source. If they are right, pass the override \"max_changed_fraction: 1\", with which scd2_plan lists the changes too.",
    ))
}
