//! Reading revisions, and what it takes to follow a key back through them.

use std::ops::RangeInclusive;
use std::rc::Rc;

use super::batch::Batch;
use super::groups::{Groups, keys};
use super::job::Job;
use super::recorder::address;
use super::request::Bound;
use crate::Result;
use crate::binding::Binding;
use crate::binding::state::Shape;
use crate::revisions::{BatchNumber, Call, RevisedTable, Rewind, Side, Slot};
use crate::rules::load::{Comparison, Condition};
use crate::store::{
    Calls, CellOf, HostOf, Ledger, Lookup, Opening, Part, RowOf, ScannedOf, Selection, SortReason,
    Store, Tables,
};

/// Every batch after this one.
pub(super) fn after(batch: BatchNumber) -> RangeInclusive<BatchNumber> {
    batch.saturating_add(1)..=BatchNumber::MAX
}

impl<'b, T: Tables> Batch<'_, 'b, T> {
    /// That a column of integers is in a range.
    pub fn within(
        &self,
        column: usize,
        range: &RangeInclusive<i32>,
    ) -> Result<Vec<Condition<CellOf<'b, T>>>> {
        let bound = |comparison, value: &i32| {
            Ok(Condition {
                column,
                comparison,
                value: self.cx.integer_cell(column, (*value).into())?,
                or_null: false,
            })
        };
        Ok(vec![
            bound(Comparison::AtLeast, range.start())?,
            bound(Comparison::AtMost, range.end())?,
        ])
    }

    /// That a row is a revision in these batches, with a number in this range. A store may keep the calls among
    /// them, under the number 0.
    pub fn revisions_in(
        &self,
        batches: &RangeInclusive<BatchNumber>,
        numbers: &RangeInclusive<i32>,
    ) -> Result<Vec<Condition<CellOf<'b, T>>>> {
        let own = self.cx.binding.revision_columns;
        let mut conditions = self.within(own.batch, batches)?;
        conditions.extend(self.within(own.number, numbers)?);
        Ok(conditions)
    }

    /// Scans these columns of the revisions in some batches.
    pub fn scan_revisions(
        &self,
        side: Side,
        batches: &RangeInclusive<BatchNumber>,
        columns: &[usize],
        each: impl FnMut(&ScannedOf<'_, T>) -> Result<()>,
    ) -> Result<()> {
        let selection = Selection {
            part: Part::revisions_of(side),
            columns,
            conditions: &self.revisions_in(batches, &(1..=i32::MAX))?,
            is_distinct: false,
        };
        self.job.tables.scan(&selection, each)
    }

    /// The revisions in some batches, of as many of `keys` as fit.
    pub fn revisions(
        &self,
        table: &RevisedTable,
        batches: &RangeInclusive<BatchNumber>,
        keys: &[&RowOf<'b, T>],
    ) -> Result<Vec<Vec<RowOf<'b, T>>>> {
        let binding = self.cx.binding;
        let lookup = Lookup {
            part: Part::revisions_of(table.side),
            columns: &table.columns(),
            stored: &binding.key,
            given: &binding.key,
            rows: keys,
            conditions: &self.revisions_in(batches, &(1..=i32::MAX))?,
            newest: None,
        };
        // The rows themselves may have used up the batch, and must not starve their revisions.
        self.look_up(&lookup, self.bytes() + self.job.batch_limits().bytes)
    }

    /// As many of `keys` as fit, each ready to be taken back through `calls`, which end with the newest.
    pub fn rewinds<'a>(
        &'a self,
        table: &'a RevisedTable,
        calls: &Since,
        keys: &[&RowOf<'b, T>],
    ) -> Result<Vec<Rewind<'a, HostOf<'b, T>>>> {
        let rows = self.rows_of(table.side, keys)?;
        let revisions = self.revisions(table, &after(calls.batch), &keys[..rows.len()])?;
        let rewind =
            |(rows, revisions)| Rewind::new(&self.cx, table, &calls.calls, rows, revisions);
        Ok(rows.into_iter().zip(revisions).map(rewind).collect())
    }
}

/// The calls that came after a batch.
pub(super) struct Since {
    pub batch: BatchNumber,
    pub calls: Vec<Call>,
}

impl Since {
    pub fn batch(ledger: &dyn Ledger, batch: BatchNumber) -> Result<Self> {
        let calls = ledger.calls(batch.saturating_add(1))?;
        Ok(Self { batch, calls })
    }
}

/// A target, opened to read what it held before.
pub(super) struct Past<T> {
    pub job: Job<T>,
    pub table: RevisedTable,
}

impl<T: Tables> Past<T> {
    pub fn open<S: Store<Tables = T>>(
        store: &S,
        ledger: &S::Ledger,
        mut binding: Binding,
    ) -> Result<Self> {
        let high_date = ledger.extent()?.open_from;
        binding.open_from = binding
            .open_from
            .min(high_date.unwrap_or(binding.open_from));
        let binding = Rc::new(binding);
        let opening = Opening {
            with_log: false,
            with_revisions: true,
            ..Opening::default()
        };
        Ok(Self {
            job: Job::new(
                &binding,
                store.open(&binding, opening)?,
                store.environment(),
            ),
            table: RevisedTable::of_target(&binding).for_reading(),
        })
    }

    /// Adds the keys that have revisions in these batches.
    pub fn mark_revised(
        &self,
        groups: &mut Groups<T>,
        batches: &RangeInclusive<BatchNumber>,
    ) -> Result<()> {
        self.job.batch(|batch| {
            batch.scan_revisions(Side::Target, batches, &batch.cx.binding.key, |row| {
                groups.put(SortReason::Key, row);
                Ok(())
            })
        })
    }

    /// Visits each key in order, with a row that holds it.
    pub fn each_key(
        &self,
        groups: Groups<T>,
        since: &Since,
        mut visit: impl for<'a, 'b> FnMut(
            &'a Batch<'_, 'b, T>,
            &RowOf<'b, T>,
            Rewind<'a, HostOf<'b, T>>,
        ) -> Result<()>,
    ) -> Result<()> {
        groups.drain(&self.job, |batch, groups| {
            let rewinds = batch.rewinds(&self.table, since, &keys(groups))?;
            for (group, rewind) in groups.drain(..rewinds.len()).zip(rewinds) {
                self.job.environment.checkpoint()?;
                visit(batch, group.key(), rewind)?;
            }
            Ok(())
        })
    }
}

impl<S: Store> Bound<S> {
    /// The ledger, if it has revisions that know their rows as this binding does.
    pub fn revised_ledger(&self) -> Result<Option<&S::Ledger>> {
        let Some(ledger) = &self.ledger else {
            return Ok(None);
        };
        let ours = address(&self.binding, &self.binding.known_names());
        Ok((ledger.extent()?.address == ours).then_some(ledger))
    }
}

/// A load that can be undone, and the binding's columns as it left them.
pub(super) struct UndoableLoad {
    pub load_id: i64,
    pub slot: Slot,
    pub names: Vec<String>,
    pub shape: Option<Shape>,
}

/// Those from this one on, newest first.
pub(super) fn undoable_loads(
    ledger: &dyn Ledger,
    binding: &Binding,
    from: i64,
) -> Result<Vec<UndoableLoad>> {
    let (mut names, mut loads) = (binding.known_names(), Vec::new());
    let mut shape = ledger.head().remembered.state.shape.clone();
    for load_id in ledger.undoable()?.into_iter().filter(|&it| it >= from) {
        let Some(slot) = ledger.slot(load_id)? else {
            continue;
        };
        let names_before = slot.names_before(&names);
        loads.push(UndoableLoad {
            load_id,
            names: std::mem::replace(&mut names, names_before),
            shape: std::mem::replace(&mut shape, slot.before.state.shape.clone()),
            slot,
        });
    }
    Ok(loads)
}
