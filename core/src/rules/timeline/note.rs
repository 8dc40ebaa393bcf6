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

impl Note {
    pub fn read<H: Host>(cx: &Context<'_, H>, rows: &[Row<H::Cell>]) -> Self {
        let Some((log, row)) = cx.binding.log.as_ref().zip(rows.first()) else {
            return Self::default();
        };
        Self {
            first_seen: cx.time(&row[log.time]),
            is_stale: !row[log.era].is_null(),
        }
    }

    /// The edits that leave this as the only note of the key that `key` holds.
    pub fn to_edits<H: Host>(
        self,
        cx: &Context<'_, H>,
        before: Vec<Row<H::Cell>>,
        key: impl FnOnce() -> Row<H::Cell>,
    ) -> Result<KeyEdits<H::Cell>> {
        let Some(log) = cx
            .binding
            .log
            .as_ref()
            .filter(|_| self != Self::read(cx, &before))
        else {
            return Ok(KeyEdits::default());
        };
        let mut after = Vec::new();
        if self != Self::default() {
            let mut row = cx.key_only(&key());
            if let Some(time) = self.first_seen {
                row[log.time] = cx.time_cell(log.time, cx.binding.axis, time)?;
            }
            if self.is_stale {
                row[log.era] = cx.integer_cell(log.era, 0)?;
            }
            after.push(EditedRow::new(row, None));
        }
        Ok(KeyEdits::whole(before, after))
    }
}

/// When a first version really started, by its `note`, else its own time, else the dimension's
/// first snapshot. `None` unless one of those can tell. Only the note counts unless it starts at `first_valid_from`.
pub(crate) fn hidden_start<H: Host>(
    cx: &Context<'_, H>,
    first: &Version<H::Cell>,
    note: Option<Time>,
    began: Option<Time>,
) -> Option<Time> {
    let binding = cx.binding;
    let is_kept =
        |&column: &usize| matches!(binding.columns[column].role, Role::Untracked | Role::Track);
    let own = binding
        .time
        .filter(is_kept)
        .and_then(|column| cx.time(&first.row[column]));
    let fits = |&start: &Time| start >= first.from && first.to.is_none_or(|to| start < to);
    match Some(first.from) == binding.first_valid_from {
        true => [note, own, began].into_iter().flatten().find(fits),
        false => note.filter(|start| binding.marks.is_inferred.is_some() && fits(start)),
    }
}
