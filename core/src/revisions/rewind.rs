//! Following one key back through its revisions, a batch at a time.

use std::collections::BTreeMap;

use super::calls::{Call, CallKind};
use super::table::{BatchNumber, RevisedTable};
use crate::data::row::Row;
use crate::rules::context::Context;
use crate::rules::edits::KeyEdits;
use crate::rules::host::Host;

/// A key's rows in one table, on their way back in time.
pub struct Rewind<'a, H: Host> {
    cx: &'a Context<'a, H>,
    table: &'a RevisedTable,
    /// In order of start.
    rows: Vec<Row<H::Cell>>,
    /// These are no versions, so they are the same at every time.
    unknown_members: Vec<Row<H::Cell>>,
    /// The batches that are yet to be taken back. A large first load has no revisions: it added all that there is.
    batches: BTreeMap<BatchNumber, Vec<Row<H::Cell>>>,
}

impl<'a, H: Host> Rewind<'a, H> {
    /// Starts from the rows as they are now. `revisions` are the key's in all of `calls`.
    pub fn new(
        cx: &'a Context<'a, H>,
        table: &'a RevisedTable,
        calls: &[Call],
        rows: Vec<Row<H::Cell>>,
        revisions: Vec<Row<H::Cell>>,
    ) -> Self {
        let (unknown_members, mut rows): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|it| cx.is_placeholder(it));
        table.sort(cx, &mut rows);
        let first_loads = calls.iter().filter(|it| it.kind == CallKind::FirstLoad);
        let mut batches = BTreeMap::from_iter(first_loads.map(|it| (it.batch, Vec::new())));
        for revision in revisions {
            let batch = table.batch_of(&revision);
            batches.entry(batch).or_default().push(revision);
        }
        Self {
            cx,
            table,
            rows,
            unknown_members,
            batches,
        }
    }

    pub fn rows(&self) -> &[Row<H::Cell>] {
        &self.rows
    }

    /// Those that have not been taken back.
    pub fn batches(&self) -> impl Iterator<Item = BatchNumber> {
        self.batches.keys().copied()
    }

    /// The newest batch that has not been taken back.
    pub fn next_batch(&self) -> Option<BatchNumber> {
        self.batches.keys().next_back().copied()
    }

    /// What that batch recorded of the rows that it left.
    pub fn next_fingerprint(&self) -> Option<i32> {
        let (_, revisions) = self.batches.last_key_value()?;
        revisions
            .iter()
            .find_map(|it| self.table.fingerprint_in(it))
    }

    /// Takes back every batch that is later than this one.
    pub fn back_to(&mut self, batch: BatchNumber) {
        while self.next_batch() > Some(batch) {
            self.take_back();
        }
    }

    /// Takes back the newest batch, and gives the edits that did so. They leave out the rows that are older
    /// than the one before the first that it touched, so a long history is not copied for each batch.
    pub fn take_back(&mut self) -> KeyEdits<H::Cell> {
        let (cx, table) = (self.cx, self.table);
        let Some((_, revisions)) = self.batches.pop_last() else {
            return KeyEdits::default();
        };
        let starts = revisions.iter().flat_map(|it| table.starts(cx, it));
        let Some(first) = starts.min() else {
            return KeyEdits::whole(std::mem::take(&mut self.rows), Vec::new());
        };
        let older = (self.rows).partition_point(|row| cx.time(&row[table.start]) < first);
        let reversal = table.reverse(cx, self.rows.split_off(older.saturating_sub(1)), &revisions);
        (self.rows).extend(reversal.after.iter().map(|it| it.row.clone()));
        reversal
    }

    /// With any unknown member.
    pub fn into_rows(mut self) -> Vec<Row<H::Cell>> {
        self.rows.extend(self.unknown_members);
        self.rows
    }
}
