//! What a load notes of the columns that it is first to bring, and of those that its source lacks.

use super::Load;
use crate::Result;
use crate::data::row::{Cell, Row};
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::spec::{Input, NewColumns};

impl<'a> Load<'a> {
    /// The columns that no stored row has had.
    fn new_columns(&self) -> &'a [usize] {
        match self.is_first_fill {
            true => &self.binding.loaded,
            false => &self.binding.transition.new_columns,
        }
    }

    /// Takes note of a key's source rows. Fails if one is too recent for the columns that the source has.
    pub(super) fn note_columns<H: Host>(
        &mut self,
        cx: &Context<'_, H>,
        rows: &[(usize, Row<H::Cell>)],
    ) -> Result<()> {
        let (binding, new) = (self.binding, self.new_columns());
        let is_dated = binding.spec.input != Input::Snapshot;
        if binding.lacking.is_empty() && (new.is_empty() || !is_dated) {
            return Ok(());
        }
        let arrivals = &mut self.arrivals;
        arrivals.first_values.resize(binding.columns.len(), None);
        for (_, row) in rows.iter().filter(|(_, row)| cx.ending(row).is_none()) {
            arrivals.has_live_row = true;
            let own = binding
                .time
                .filter(|_| is_dated)
                .map(|it| cx.time(&row[it]));
            let Some(time) = own.unwrap_or(self.as_of) else {
                continue;
            };
            binding.require_columns_at(time)?;
            arrivals.latest_row = arrivals.latest_row.max(Some(time));
            for &column in new.iter().filter(|&&it| !row[it].is_null()) {
                let first = &mut arrivals.first_values[column];
                *first = Some(first.map_or(time, |it| it.min(time)));
            }
        }
        Ok(())
    }

    /// Counts a version that follows another, if only new columns opened it.
    pub(super) fn note_opening<C: Cell>(&mut self, old: &[C], new: &[C]) {
        let (binding, arrivals) = (self.binding, &self.binding.transition.new_columns);
        let causes = binding.opens.iter().filter(|&&it| !old[it].same(&new[it]));
        if !arrivals.is_empty()
            && binding.stamp.is_none()
            && causes.clone().all(|it| arrivals.contains(it))
        {
            causes.for_each(|&column| *self.arrivals.opened.entry(column).or_default() += 1);
        }
    }

    /// Remembers when each new column was first seen.
    pub(super) fn date_new_columns(&mut self) {
        for &column in self.new_columns() {
            let first = match self.binding.spec.input {
                Input::Snapshot => self.as_of,
                _ => (self.arrivals.first_values.get(column).copied().flatten())
                    .or(self.arrivals.latest_row),
            };
            if let Some((shape, first)) = self.state.shape.as_mut().zip(first) {
                let name = self.binding.columns[column].name.clone();
                shape.lineage.first_seen.insert(name, first);
            }
        }
    }

    pub(super) fn column_warnings(&self) -> Vec<String> {
        let binding = self.binding;
        let name = |column: usize| &binding.columns[column].name;
        let opened = self
            .arrivals
            .opened
            .iter()
            .filter(|_| binding.spec.new_columns != NewColumns::Fill);
        let opened = opened.map(|(&column, &versions)| {
            format!(
                "the new column \"{}\" opened {versions} version{}; to write its first values into the open versions instead, undo this load and set new_columns: fill",
                name(column),
                if versions == 1 { "" } else { "s" }
            )
        });
        let has_live_row =
            self.arrivals.has_live_row || self.counts.unchanged > 0 && binding.spec.is_snapshot();
        let is_absent = |&&column: &&usize| {
            has_live_row
                && binding.lacks(column)
                && binding.lacking.iter().all(|it| it.until.is_none())
                && (binding.compared.contains(&column) || binding.tracked.contains(&column))
        };
        let absent = binding.loaded.iter().filter(is_absent).map(|&column| {
            format!(
                "no row has the field \"{}\", so it was taken as NULL",
                name(column)
            )
        });
        opened.chain(absent).collect()
    }
}
