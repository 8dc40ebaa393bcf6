//! From a key's edits to its revisions.

use std::collections::BTreeSet;

use super::table::{Action, BatchNumber, Place, RevisedTable};
use crate::Result;
use crate::data::row::{Cell, Row, copy};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::edits::{KeyEdits, Update};
use crate::rules::host::Host;

/// One batch's revisions of one table, as they are made.
pub struct Revising<'a, H: Host> {
    table: &'a RevisedTable,
    cx: &'a Context<'a, H>,
    batch: H::Cell,
    /// In the order of [`Action::ALL`].
    actions: Vec<H::Cell>,
    earlier: usize,
    pub revisions: Vec<Row<H::Cell>>,
}

impl RevisedTable {
    /// Begins the revisions of a batch, which has `earlier` ones already. Give them each key's edits with [`Revising::add`].
    pub fn record<'a, H: Host>(
        &'a self,
        cx: &'a Context<'a, H>,
        batch: BatchNumber,
        earlier: usize,
    ) -> Result<Revising<'a, H>> {
        let action = |it: Action| cx.integer_cell(self.own.action, it as i64);
        Ok(Revising {
            table: self,
            cx,
            batch: cx.integer_cell(self.own.batch, batch.into())?,
            actions: Action::ALL.into_iter().map(action).collect::<Result<_>>()?,
            earlier,
            revisions: Vec::new(),
        })
    }

    /// Whether a revision is about a version that starts before this time.
    pub fn reaches_before<H: Host>(
        &self,
        cx: &Context<'_, H>,
        revision: &[H::Cell],
        time: Time,
    ) -> bool {
        self.starts(cx, revision).any(|start| start < Some(time))
    }

    /// What such a revision says of the versions from this time on: at most that one came, went or was ended.
    pub fn remainder<H: Host>(
        &self,
        cx: &Context<'_, H>,
        revision: &Row<H::Cell>,
        time: Time,
    ) -> Result<Option<Row<H::Cell>>> {
        let is_kept = |column: usize| cx.time(&revision[column]) >= Some(time);
        let (mut remainder, action) = match self.action_of(revision) {
            Some(it) if it.leaves_row() && is_kept(self.own.start) => {
                (self.blank(cx, revision), Action::Added)
            }
            Some(Action::Changed) if is_kept(self.start) => (revision.clone(), Action::Removed),
            Some(Action::Succeeded) if is_kept(self.start) => (revision.clone(), Action::Ended),
            _ => return Ok(None),
        };
        copy(&self.own.all(), revision, &mut remainder);
        remainder[self.own.action] = cx.integer_cell(self.own.action, action as i64)?;
        Ok(Some(remainder))
    }

    /// A revision that has only this row's key.
    fn blank<H: Host>(&self, cx: &Context<'_, H>, row: &[H::Cell]) -> Row<H::Cell> {
        let mut revision = Row::nulls(cx.binding.columns.len());
        copy(&cx.binding.key, row, &mut revision);
        copy(self.record_source.as_slice(), row, &mut revision);
        revision
    }

    /// A NULL in a revision of an ended version says that the column stayed, except in `valid_to`.
    fn only_ends<C: Cell>(&self, update: &Update<'_, C>) -> bool {
        update.changed.iter().all(|&column| {
            Some(column) == self.valid_to
                || (self.ending.contains(&column) && !update.old[column].is_null())
        })
    }

    /// The places that several of these rows share.
    fn shared_places<'r, H: Host<Cell: 'r>>(
        &self,
        cx: &Context<'_, H>,
        rows: impl Iterator<Item = &'r Row<H::Cell>> + Clone,
    ) -> Vec<Place> {
        let starts = rows.clone().map(|row| cx.time(&row[self.start]));
        if starts.is_sorted_by(|a, b| a < b) {
            return Vec::new();
        }
        let mut seen = BTreeSet::new();
        let places = rows.map(|row| self.place(cx, row));
        places.filter(|it| !seen.insert(it.clone())).collect()
    }
}

impl<H: Host> Revising<'_, H> {
    /// `fingerprint` is that of the rows which the edits leave.
    pub fn add(&mut self, edits: &KeyEdits<H::Cell>, fingerprint: i32) -> Result<()> {
        let (table, cx, first) = (self.table, self.cx, self.revisions.len());
        let mut shared = BTreeSet::from_iter(table.shared_places(cx, edits.before.iter()));
        shared.extend(table.shared_places(cx, edits.after.iter().map(|it| &it.row)));
        let is_shared = |row| !shared.is_empty() && shared.contains(&table.place(cx, row));
        let mut added = edits.inserts().peekable();
        for update in edits.updates() {
            if !table.same_record_source(update.old, update.new) {
                self.push(Action::Removed, Some(update.old), None)?;
                self.push(Action::Added, None, Some(update.new))?;
            } else if is_shared(update.old) || !table.only_ends(&update) {
                self.push(Action::Changed, Some(update.old), Some(update.new))?;
            } else {
                let next = added.next_if(|new| table.same_record_source(update.old, new));
                let action = next.map_or(Action::Ended, |_| Action::Succeeded);
                self.push(action, Some(update.old), next)?;
            }
        }
        added.try_for_each(|new| self.push(Action::Added, None, Some(new)))?;
        if edits.has_deletes() {
            (edits.deletes()).try_for_each(|old| self.push(Action::Removed, Some(old), None))?;
        }
        if !shared.is_empty() {
            self.add_bystanders(edits, first)?;
        }
        if let Some(leading) = self.revisions.get_mut(first) {
            let column = table.own.fingerprint;
            leading[column] = cx.integer_cell(column, fingerprint.into())?;
        }
        Ok(())
    }

    /// A revision knows its row by place alone. So a row that was not edited is recorded too, if one that was is
    /// left in its place. The key's revisions so far begin at `first`.
    fn add_bystanders(&mut self, edits: &KeyEdits<H::Cell>, first: usize) -> Result<()> {
        let (table, cx) = (self.table, self.cx);
        let leaves_row = |it: &&Row<_>| table.action_of(it).is_some_and(Action::leaves_row);
        let leaving = self.revisions[first..].iter().filter(leaves_row);
        let taken = BTreeSet::from_iter(leaving.map(|it| table.place_left(cx, it)));
        let untouched =
            (edits.after.iter()).filter(|it| it.origin.is_some() && it.changed.is_empty());
        untouched
            .filter(|it| taken.contains(&table.place(cx, &it.row)))
            .try_for_each(|it| self.push(Action::Changed, Some(&it.row), Some(&it.row)))
    }

    fn push(
        &mut self,
        action: Action,
        old: Option<&Row<H::Cell>>,
        new: Option<&Row<H::Cell>>,
    ) -> Result<()> {
        let (table, own) = (self.table, self.table.own);
        let Some(either) = old.or(new) else {
            return Ok(());
        };
        let mut revision = table.blank(self.cx, either);
        if action.holds_whole_row() {
            copy(&table.stored, either, &mut revision);
        } else if action.holds_end() {
            copy(&table.kept_of_ended, either, &mut revision);
            revision[table.start] = either[table.start].clone();
        }
        revision[own.start] = new.map_or(H::Cell::NULL, |new| new[table.start].clone());
        revision[own.batch] = self.batch.clone();
        revision[own.action] = self.actions[action as usize - 1].clone();
        revision[own.number] =
            (self.cx).integer_cell(own.number, (self.earlier + self.revisions.len() + 1) as i64)?;
        self.revisions.push(revision);
        Ok(())
    }
}
