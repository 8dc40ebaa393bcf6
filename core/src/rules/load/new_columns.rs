//! When each column was first seen, which tells whether a late extract may lack it.

use super::Load;
use crate::Result;
use crate::data::row::Cell;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::rules::source_row::SourceRow;
use crate::spec::Input;

impl<'a> Load<'a> {
    /// The columns that no stored row has had.
    fn new_columns(&self) -> &'a [usize] {
        match self.is_first_load {
            true => &self.binding.loaded,
            false => &self.binding.transition.new_columns,
        }
    }

    /// Takes note of a key's source rows. Fails if one is too recent for the columns that the source has.
    pub(super) fn note_columns<H: Host>(
        &mut self,
        cx: &Context<'_, H>,
        rows: &[SourceRow<H::Cell>],
    ) -> Result<()> {
        let (binding, new) = (self.binding, self.new_columns());
        let is_dated = binding.spec.input != Input::Snapshot;
        if binding.lacking.is_empty() && (new.is_empty() || !is_dated) {
            return Ok(());
        }
        let seen = &mut self.seen;
        seen.first_values.resize(binding.columns.len(), None);
        for (_, row) in rows.iter().filter(|(_, row)| cx.ending(row).is_none()) {
            seen.has_live_row = true;
            let own = (is_dated && binding.time.is_some()).then(|| cx.own_time(row));
            let Some(time) = own.unwrap_or(self.as_of) else {
                continue;
            };
            binding.require_columns_at(time)?;
            seen.latest_row = seen.latest_row.max(Some(time));
            for &column in new.iter().filter(|&&it| !row[it].is_null()) {
                let first = &mut seen.first_values[column];
                *first = Some(first.map_or(time, |it| it.min(time)));
            }
        }
        Ok(())
    }

    /// The compared columns that the rows could have had a field for, as in JSON Lines, though none did.
    pub(super) fn absent_fields(&self) -> Vec<usize> {
        let (binding, mut absent) = (self.binding, self.binding.loaded.clone());
        let has_live_row =
            self.seen.has_live_row || (self.counts.unchanged > 0 && binding.spec.is_snapshot());
        let can_tell = has_live_row && binding.lacking.iter().all(|it| it.until.is_none());
        let is_compared = |it| binding.compared.contains(&it) || binding.tracked.contains(&it);
        absent.retain(|&it| can_tell && binding.lacks(it) && is_compared(it));
        absent
    }

    /// Remembers when each new column was first seen.
    pub(super) fn date_new_columns(&mut self) {
        for &column in self.new_columns() {
            let first_value = self.seen.first_values.get(column).copied().flatten();
            let first = match self.binding.spec.input {
                Input::Snapshot => self.as_of,
                _ => first_value.or(self.seen.latest_row),
            };
            if let Some((shape, first)) = self.state.shape.as_mut().zip(first) {
                let name = self.binding.columns[column].name.clone();
                shape.lineage.first_seen.insert(name, first);
            }
        }
    }
}
