//! The edits to one key's rows in one table.

use crate::data::row::{Cell, Row};
use crate::data::time::{INFINITY, Time};
use crate::rules::context::Context;
use crate::rules::host::Host;

/// A key's rows before and after. A row before that no row after stems from is deleted.
#[derive(Clone, Debug)]
pub struct KeyEdits<C> {
    pub before: Vec<Row<C>>,
    pub after: Vec<EditedRow<C>>,
    /// If set, these are only the versions that start, or the events that lie, later than this. The others stay.
    pub newer_than: Option<Time>,
}

#[derive(Clone, Debug)]
pub struct EditedRow<C> {
    pub row: Row<C>,
    /// The row before that this one is, or `None` if it is new.
    pub origin: Option<usize>,
    /// The columns in which it differs from its origin.
    pub changed: Vec<usize>,
}

impl<C> EditedRow<C> {
    /// A row that is new, or is its origin unchanged.
    pub fn new(row: Row<C>, origin: Option<usize>) -> Self {
        Self {
            row,
            origin,
            changed: Vec::new(),
        }
    }

    /// Gives a column a value that it does not have yet.
    pub fn set(&mut self, column: usize, cell: C) {
        self.row[column] = cell;
        self.changed.extend(self.origin.map(|_| column));
    }
}

pub struct Update<'a, C> {
    pub old: &'a Row<C>,
    pub new: &'a Row<C>,
    pub changed: &'a [usize],
}

/// The edits to one key: in the target, and in the event log or the notes.
#[derive(Clone, Debug)]
pub struct Decision<C> {
    pub target: KeyEdits<C>,
    pub log: KeyEdits<C>,
}

impl<C> Default for KeyEdits<C> {
    fn default() -> Self {
        Self::whole(Vec::new(), Vec::new())
    }
}

impl<C> KeyEdits<C> {
    pub fn whole(before: Vec<Row<C>>, after: Vec<EditedRow<C>>) -> Self {
        Self {
            before,
            after,
            newer_than: None,
        }
    }
}

impl<C> Default for Decision<C> {
    fn default() -> Self {
        KeyEdits::default().into()
    }
}

impl<C> From<KeyEdits<C>> for Decision<C> {
    fn from(target: KeyEdits<C>) -> Self {
        Self {
            target,
            log: KeyEdits::default(),
        }
    }
}

impl<C: Cell> Decision<C> {
    /// Removes all of a key's versions and events. An "unknown member" stays.
    pub fn erasing<H: Host<Cell = C>>(
        cx: &Context<'_, H>,
        mut stored: Vec<Row<C>>,
        logged: Vec<Row<C>>,
    ) -> Self {
        cx.keep_versions(&mut stored, None);
        let emptied = |before| KeyEdits::whole(before, Vec::new());
        Self {
            target: emptied(stored),
            log: emptied(logged),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.target.is_empty() && self.log.is_empty()
    }
}

impl<C: Cell> KeyEdits<C> {
    /// Keeps every row as it is.
    pub fn keeping(rows: Vec<Row<C>>) -> Self {
        let kept = |(origin, row): (usize, &Row<C>)| EditedRow::new(row.clone(), Some(origin));
        let after = rows.iter().enumerate().map(kept).collect();
        Self::whole(rows, after)
    }

    pub fn is_empty(&self) -> bool {
        let is_kept = |it: &EditedRow<C>| it.origin.is_some() && it.changed.is_empty();
        self.before.len() == self.after.len() && self.after.iter().all(is_kept)
    }

    fn made_to(
        self,
        mut rows: Vec<Row<C>>,
        time_of: impl Fn(&Row<C>) -> Option<Time>,
    ) -> Vec<Row<C>> {
        if self.is_empty() {
            return rows;
        }
        rows.retain(|row| self.newer_than.is_some() && time_of(row) <= self.newer_than);
        rows.extend(self.after.into_iter().map(|it| it.row));
        rows
    }

    /// A row that holds the key.
    pub fn any_row(&self) -> Option<&Row<C>> {
        self.before.first().or(self.after.first().map(|it| &it.row))
    }

    pub fn has_deletes(&self) -> bool {
        self.after.iter().filter(|it| it.origin.is_some()).count() < self.before.len()
    }

    pub fn deletes(&self) -> impl Iterator<Item = &Row<C>> {
        let mut kept = vec![false; self.before.len()];
        for origin in self.after.iter().filter_map(|edited| edited.origin) {
            kept[origin] = true;
        }
        self.before
            .iter()
            .zip(kept)
            .filter_map(|(row, kept)| (!kept).then_some(row))
    }

    pub fn updates(&self) -> impl Iterator<Item = Update<'_, C>> {
        let changed = self.after.iter().filter(|it| !it.changed.is_empty());
        changed.filter_map(|edited| {
            Some(Update {
                old: &self.before[edited.origin?],
                new: &edited.row,
                changed: &edited.changed,
            })
        })
    }

    pub fn inserts(&self) -> impl Iterator<Item = &Row<C>> {
        self.after
            .iter()
            .filter(|it| it.origin.is_none())
            .map(|it| &it.row)
    }
}

impl<C: Cell, H: Host<Cell = C>> Context<'_, H> {
    /// Keeps those of a key's stored rows that edits with this [`KeyEdits::newer_than`] are about.
    pub fn keep_versions(&self, rows: &mut Vec<Row<C>>, newer_than: Option<Time>) {
        rows.retain(|row| {
            !self.is_placeholder(row) && (newer_than.is_none() || self.start(row) > newer_than)
        });
    }

    /// The same for its logged rows.
    pub fn keep_logged(&self, rows: &mut Vec<Row<C>>, newer_than: Option<Time>) {
        rows.retain(|row| newer_than.is_none() || self.logged_time(row) > newer_than);
    }

    pub(crate) fn logged_time(&self, row: &[C]) -> Option<Time> {
        self.time(&row[self.binding.log.as_ref()?.time])
    }

    /// A key's versions once some of them are edited.
    pub fn edited(&self, rows: Vec<Row<C>>, edits: KeyEdits<C>) -> Vec<Row<C>> {
        edits.made_to(rows, |row| self.start(row))
    }

    /// The same for its logged rows.
    pub fn edited_log(&self, rows: Vec<Row<C>>, edits: KeyEdits<C>) -> Vec<Row<C>> {
        edits.made_to(rows, |row| self.logged_time(row))
    }

    /// For each of a target's updates, the round in which to write it.
    ///
    /// Versions shrink before others grow, and one that grows into its neighbour's old span waits for that to move.
    /// No edit changes the order of a key's versions. So with deletes first and inserts last, no unique or exclusion
    /// constraint sees an overlap on the way.
    pub fn update_rounds(&self, edits: &KeyEdits<C>) -> Vec<usize> {
        let span = |row: &Row<C>| {
            let start = self.start(row).unwrap_or(INFINITY);
            match self.binding.marks.valid_to {
                Some(_) => start..self.stored_end(row).unwrap_or(INFINITY),
                None => start..start.saturating_add(1),
            }
        };
        let is_current = |row: &Row<C>| self.is_current.as_ref().is_some_and(|it| it.is_set(row));
        let (mut moves, mut rounds) = (Vec::new(), Vec::new());
        for update in edits.updates() {
            let (old, new) = (span(update.old), span(update.new));
            let grows = new.start < old.start
                || (new.end, is_current(update.new)) > (old.end, is_current(update.old));
            moves.push((rounds.len(), old, new));
            rounds.push(usize::from(grows));
        }
        moves.sort_by_key(|(_, old, _)| old.start);
        for [(earlier, in_the_way, _), (this, old, new)] in moves.array_windows() {
            if new.start < old.start.min(in_the_way.end) {
                rounds[*this] = rounds[*this].max(rounds[*earlier] + 1);
            }
        }
        for [(this, old, new), (later, in_the_way, _)] in moves.array_windows().rev() {
            if new.end > old.end.max(in_the_way.start) {
                rounds[*this] = rounds[*this].max(rounds[*later] + 1);
            }
        }
        rounds
    }
}
