//! What a load that succeeds warns of.

use std::collections::BTreeMap;

use super::report::Counts;
use crate::binding::Binding;
use crate::data::row::{Cell, differing};
use crate::spec::{Input, NewColumns};

/// One column alone changing this share of the keys earns a warning, if they are at least so many.
const NEARLY_ALL: f64 = 0.9;
const LEAST_KEYS: u64 = 10;

#[derive(Debug, Default)]
pub(super) struct Warnings {
    /// By column, how many versions it opened alone, or if it is new, with only other new columns.
    causes: BTreeMap<usize, u64>,
    /// The first key and column that a row left "as before" with no earlier value.
    unresolved: Option<(String, usize)>,
    unresolved_keys: u64,
}

fn plural(count: u64) -> &'static str {
    if count == 1 { "" } else { "s" }
}

impl Warnings {
    /// Takes note of what opened a version that follows another.
    pub fn note_version<C: Cell>(&mut self, binding: &Binding, old: &[C], new: &[C]) {
        let (is_snapshot, added) = (
            binding.spec.input == Input::Snapshot,
            &binding.transition.new_columns,
        );
        if binding.stamp.is_some() || (!is_snapshot && added.is_empty()) {
            return;
        }
        let mut causes = differing(&binding.opens, old, new);
        let mut count = |column| *self.causes.entry(column).or_default() += 1;
        if !added.is_empty() && causes.clone().all(|it| added.contains(&it)) {
            causes.for_each(count);
        } else if let (true, Some(only), None) = (is_snapshot, causes.next(), causes.next()) {
            count(only);
        }
    }

    /// Takes note of a key whose row has a column's marker, with no earlier value.
    pub fn note_unresolved(&mut self, key: String, column: usize) {
        self.unresolved.get_or_insert((key, column));
        self.unresolved_keys += 1;
    }

    /// `absent` has the columns that no row had a field for.
    pub fn list(&self, binding: &Binding, counts: Counts, absent: &[usize]) -> Vec<String> {
        let (name, mut warnings) = (|column: usize| &binding.columns[column].name, Vec::new());
        let added = &binding.transition.new_columns;
        let (new, old): (Vec<_>, Vec<_>) = self.causes.iter().partition(|it| added.contains(it.0));
        for (&column, &versions) in new
            .into_iter()
            .filter(|_| binding.spec.new_columns != NewColumns::Fill)
        {
            let (name, s) = (name(column), plural(versions));
            warnings.push(format!("the new column \"{name}\" opened {versions} version{s}; to write its first values into the open versions instead, undo this load and set new_columns: fill"));
        }
        for name in binding.names(absent) {
            warnings.push(format!(
                "no row has the field \"{name}\", so it was taken as NULL"
            ));
        }
        if let late @ 1.. = counts.late {
            warnings.push(format!("skipped {late} late source row{}", plural(late)));
        }
        if let Some((key, column)) = &self.unresolved {
            let others = match self.unresolved_keys - 1 {
                0 => String::new(),
                more => format!(", as do {more} more keys"),
            };
            let name = name(*column);
            warnings.push(format!("key {key} has the unchanged_marker in column \"{name}\" with no earlier value{others}; NULL stands in until an earlier row is loaded"));
        }
        let seen_again = counts.versioned + counts.updated + counts.unchanged;
        for (&column, &keys) in old {
            if keys >= LEAST_KEYS && keys as f64 >= NEARLY_ALL * seen_again as f64 {
                let name = name(column);
                warnings.push(format!("column \"{name}\" alone opened a version for {keys} of {seen_again} keys; if it changes with every extract, list it under ignore or untracked"));
            }
        }
        warnings
    }
}
