//! What a load that succeeds warns of.

use super::{Counts, Load};
use crate::data::row::Cell;
use crate::spec::Input;

/// One column alone changing this share of at least this many keys earns a warning.
const NEARLY_ALL: (f64, u64) = (0.9, 10);

impl Load<'_> {
    /// Counts a snapshot's new version, if one column alone opened it.
    pub(super) fn note_sole_cause<C: Cell>(&mut self, old: &[C], new: &[C]) {
        let binding = self.binding;
        if binding.spec.input != Input::Snapshot || binding.stamp.is_some() {
            return;
        }
        let mut causes = binding.opens.iter().filter(|&&it| !old[it].same(&new[it]));
        if let (Some(&only), None) = (causes.next(), causes.next()) {
            *self.sole_causes.entry(only).or_default() += 1;
        }
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let Counts {
            late,
            versioned,
            updated,
            unchanged,
            ..
        } = self.counts;
        let mut warnings = self.column_warnings();
        if late > 0 {
            warnings.push(format!(
                "skipped {late} late source row{}",
                if late == 1 { "" } else { "s" }
            ));
        }
        if let Some((key, column, keys)) = &self.unresolved {
            let name = &self.binding.columns[*column].name;
            let others = if *keys > 1 {
                format!(", as do {} more keys", keys - 1)
            } else {
                String::new()
            };
            warnings.push(format!("key {key} has the unchanged_marker in column \"{name}\" with no earlier value{others}; NULL stands in until an earlier row is loaded"));
        }
        let seen_again = versioned + updated + unchanged;
        for (&column, &keys) in &self.sole_causes {
            let is_new = self.binding.transition.new_columns.contains(&column);
            if !is_new && keys >= NEARLY_ALL.1 && keys as f64 >= NEARLY_ALL.0 * seen_again as f64 {
                let name = &self.binding.columns[column].name;
                warnings.push(format!("column \"{name}\" alone opened a version for {keys} of {seen_again} keys; if it changes with every extract, list it under ignore or untracked"));
            }
        }
        warnings
    }
}
