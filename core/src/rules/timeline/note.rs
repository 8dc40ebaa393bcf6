//! What the loads of snapshots know about a key, and its versions do not say. Most keys need no note.

use super::Version;
use crate::Result;
use crate::binding::Role;
use crate::data::row::{Cell, Row};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::edits::{EditedRow, KeyEdits};
use crate::rules::host::Host;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Note {
    /// When the key was first seen, where `first_valid_from` or an inferred member hides that and nothing else tells.
    pub first_seen: Option<Time>,
    /// No snapshot has held the key since its open version's stamp went stale.
    pub is_stale: bool,
}

impl<C: Cell, H: Host<Cell = C>> Context<'_, H> {
    pub(crate) fn read_note(&self, rows: &[Row<C>]) -> Note {
        let stored = self.binding.log.as_ref().zip(rows.first());
        stored.map_or(Note::default(), |(log, row)| Note {
            first_seen: self.time(&row[log.time]),
            is_stale: !row[log.era].is_null(),
        })
    }

    /// The edits that leave this as a key's only note. `key` makes a row that holds nothing but the key.
    pub(crate) fn note_edits(
        &self,
        note: Note,
        before: Vec<Row<C>>,
        key: impl FnOnce() -> Row<C>,
    ) -> Result<KeyEdits<C>> {
        let has_changed = note != self.read_note(&before);
        let Some(log) = self.binding.log.as_ref().filter(|_| has_changed) else {
            return Ok(KeyEdits::default());
        };
        let mut row = key();
        if let Some(time) = note.first_seen {
            row[log.time] = self.instant_cell(log.time, time)?;
        }
        if note.is_stale {
            row[log.era] = self.integer_cell(log.era, 0)?;
        }
        let after = (note != Note::default()).then(|| EditedRow::new(row, None));
        Ok(KeyEdits::whole(before, Vec::from_iter(after)))
    }

    /// When a first version really started: as `noted`, else at its own time, else when the dimension `began`.
    /// `None` unless one of those can tell. Only the note counts unless it starts at `first_valid_from`.
    pub(crate) fn hidden_start(
        &self,
        first: &Version<C>,
        noted: Option<Time>,
        began: Option<Time>,
    ) -> Option<Time> {
        let binding = self.binding;
        let fits = |&start: &Time| first.span().contains(start);
        if Some(first.from) != binding.first_valid_from {
            return noted.filter(|start| binding.marks.is_inferred.is_some() && fits(start));
        }
        let role = binding.time.map(|it| binding.columns[it].role);
        let keeps_time = matches!(role, Some(Role::Untracked | Role::Track));
        let own = self.own_time(&first.row).filter(|_| keeps_time);
        [noted, own, began].into_iter().flatten().find(fits)
    }
}
