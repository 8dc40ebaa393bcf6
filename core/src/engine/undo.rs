//! Taking loads back, newest first. An undo has revisions of its own, so it adds to the record.

use std::rc::Rc;

use super::batch::Batch;
use super::groups::{Groups, keys};
use super::job::Job;
use super::recorder::Recorder;
use super::request::{Loaded, unknown_target};
use super::retention;
use super::writer::Writer;
use crate::binding::{Binding, NewName};
use crate::data::canonical::{self, Tag};
use crate::revisions::{BatchNumber, Call, CallKind, Fingerprinter, RevisedTable, Side, Slot};
use crate::rules::edits::{Decision, KeyEdits};
use crate::rules::load::{Counts, followed};
use crate::rules::undo as rules;
use crate::store::{
    Access, Calls, Carrier, CellOf, Head, Ledger, Loads, Names, Part, Scanned, Selection, Slots,
    Store, Tables,
};
use crate::{Code, Error, Result, Spec};

/// Takes back the newest load that changed something; or with `load_id`, every load from that one on.
pub fn undo<S: Store>(store: &mut S, load_id: Option<i64>) -> Result<Loaded> {
    let Some(ledger) = store.find(None, Access::Write)? else {
        store.fields().ok_or_else(unknown_target)?;
        return rules::select(&[], load_id).map(|_| Loaded::default());
    };
    if ledger.head().remembered.state.is_followed {
        return Err(followed("be undone"));
    }
    let first = named_or_newest(&ledger, load_id)?;
    let standings = first.map_or(Ok(Vec::new()), |first| ledger.standings(first))?;
    let loads = rules::select(&standings, first)?;
    let (mut head, mut counts, mut calls) = (ledger.head().clone(), Counts::default(), Vec::new());
    for load in &loads {
        if let Some(slot) = ledger.slot(load.load_id)? {
            calls.push(take_back(
                store,
                &ledger,
                &head,
                load.load_id,
                &slot,
                &mut counts,
            )?);
            head.remembered = rules::remembered_without(load.load_id, slot.before, head.remembered);
        }
    }

    // All are undone at one time, so that no clock shows the table between two of them.
    let finished_at = calls
        .last()
        .map_or(store.environment().clock(), |it| it.finished_at);
    for call in calls {
        ledger.add_call(&Call {
            finished_at,
            ..call
        })?;
    }
    for load in &loads {
        ledger.mark_undone(load.load_id, finished_at)?;
        retention::end_undo(&ledger, load.load_id)?;
    }
    // An idle load has no slot to say what the newest instant was before it.
    if loads.last().is_some_and(|it| !it.has_slot) {
        head.remembered.state.newest = ledger.instants()?.into_iter().max();
    }
    ledger.save(&head)?;
    if ledger.head().remembered.spec != head.remembered.spec || head.remembered.asks_for_readers() {
        follow_with_readers(store, &head)?;
    }
    Ok(Loaded {
        load_id: first.unwrap_or_default(),
        counts,
        ..Loaded::default()
    })
}

/// The load that was named, or else the newest that changed something.
pub(super) fn named_or_newest(ledger: &impl Ledger, load_id: Option<i64>) -> Result<Option<i64>> {
    // The newest edit is the last to lose its slot, so only a refusal has to search for it.
    match load_id.or(ledger.undoable()?.first().copied()) {
        Some(load_id) => Ok(Some(load_id)),
        None => ledger.newest_edit(),
    }
}

/// A dimension that is back before its first load keeps the readers that it has.
fn follow_with_readers<S: Store>(store: &mut S, head: &Head) -> Result<()> {
    let (spec, shape) = (&head.remembered.spec, head.remembered.state.shape.as_ref());
    let (Some(spec), Some(_), Some(fields)) = (spec, shape, store.fields()) else {
        return Ok(());
    };
    let is_stored = |binding: &Binding| {
        (binding.outline().into_iter()).all(|it| binding.stored_name(it).is_some())
    };
    match Binding::of_target(Spec::parse(spec)?, &fields, shape) {
        Ok(binding) if is_stored(&binding) => store.provide_readers(&binding, Names::AsFound),
        // A spec that was registered may need columns that only its first load adds or renames.
        _ => Ok(()),
    }
}

/// Restores the rows and the columns' names, and gives the call that did so.
fn take_back<S: Store>(
    store: &mut S,
    ledger: &S::Ledger,
    head: &Head,
    load_id: i64,
    slot: &Slot,
    counts: &mut Counts,
) -> Result<Call> {
    let fields = store.fields().ok_or_else(unknown_target)?;
    let binding = Rc::new(slot.bind(&fields, head.remembered.state.shape.as_ref())?);
    let names = binding.own_names();
    let mut revised = Vec::new();
    for table in Side::BOTH
        .into_iter()
        .filter_map(|it| RevisedTable::new(&binding, it))
    {
        let checked = &slot.recorded(table.side).checked;
        let fingerprinter = Fingerprinter::new(&binding, &table, &names, checked)?;
        revised.push(Revised {
            table,
            fingerprinter,
        });
    }
    let renames = slot.renames_back(&binding)?;
    let job = Job::on_revisions(store, &binding)?;
    job.enter("undoing");

    let own_slot = Slot::new(&binding, Default::default(), "");
    let mut recorder = Recorder::new(&job, ledger, own_slot, &[Side::Target])?;
    recorder.undo(&binding, slot);
    // A column that has been added since gets its default.
    let mut known = binding.writable();
    known.retain(|&column| slot.columns.contains(&names[column]));
    let mut writer = Writer::new(&job, &mut recorder)?.inserting(known);
    // Revisions restore parents too, unless one of them has been erased since.
    if !head.has_erased {
        writer = writer.leaving_parents();
    }
    let mut undoing = Undoing {
        job: &job,
        writer,
        counts,
    };
    for it in &revised {
        let recorded = slot.recorded(it.table.side);
        if let Some(sum) = recorded.whole_table {
            undoing.empty(it, sum)?;
            continue;
        }
        let mut found = 0;
        // Keys that were written together go back together, as a constraint across them may need.
        for batch in slot.batches.clone().rev().skip(1) {
            found += undoing.reverse_batch(it, batch)?;
        }
        if found != recorded.revisions {
            return Err(ledger.lost_revisions(load_id));
        }
    }
    undoing.writer.finish()?;
    let logged = slot
        .renames
        .iter()
        .map(|it| NewName::new(&it.name, &it.known));
    store.rename(&binding, &renames, &Vec::from_iter(logged))?;
    let ended = recorder.end(CallKind::Undo, Some(load_id), job.environment.clock())?;
    Ok(ended.call)
}

/// One of the tables that a load edited.
struct Revised {
    table: RevisedTable,
    fingerprinter: Fingerprinter,
}

struct Undoing<'a, 'r, T: Tables> {
    job: &'a Job<T>,
    writer: Writer<'a, 'r, T>,
    counts: &'a mut Counts,
}

impl<T: Tables> Undoing<'_, '_, T> {
    /// Says how many revisions the batch had.
    fn reverse_batch(&mut self, revised: &Revised, batch: BatchNumber) -> Result<u64> {
        let (own, side) = (self.job.binding.revision_columns, revised.table.side);
        // A key's first revision has its fingerprint, and stands for the key.
        let (mut revisions, mut numbers, mut bytes) = (0, Vec::new(), Vec::new());
        self.job.batch(|it| {
            it.scan_revisions(
                side,
                &(batch..=batch),
                &[own.number, own.fingerprint],
                |row| {
                    let mut integer = |column| {
                        bytes.clear();
                        row.encode(column, &mut bytes)
                            .map(|()| canonical::as_i64(&bytes, Tag::Integer))
                    };
                    revisions += 1;
                    if integer(own.fingerprint)?.is_some() {
                        numbers.extend(integer(own.number)?.map(|it| it as i32));
                    }
                    Ok(())
                },
            )
        })?;
        numbers.sort_unstable();
        let mut fitted = numbers.len();
        while !numbers.is_empty() {
            let next = &numbers[numbers.len().saturating_sub(2 * fitted)..];
            fitted = self
                .job
                .batch(|it| self.reverse_keys(it, revised, batch, next))?;
            numbers.truncate(numbers.len() - fitted);
        }
        Ok(revisions)
    }

    /// Takes back the keys whose first revisions have these numbers, from the last on. Says how many fitted.
    fn reverse_keys(
        &mut self,
        batch: &Batch<'_, '_, T>,
        revised: &Revised,
        number: BatchNumber,
        numbers: &[i32],
    ) -> Result<usize> {
        let (cx, table, only) = (&batch.cx, &revised.table, number..=number);
        let own = cx.binding.revision_columns;
        let columns = &[&cx.binding.key[..], &[own.number, own.fingerprint]].concat();
        let mut conditions =
            batch.revisions_in(&only, &(numbers[0]..=numbers[numbers.len() - 1]))?;
        conditions.extend(batch.within(own.fingerprint, &(i32::MIN..=i32::MAX))?);
        let leading = Selection {
            part: Part::revisions_of(table.side),
            columns,
            conditions: &conditions,
            is_distinct: false,
        };
        let mut keys = Vec::new();
        self.job.tables.scan(&leading, |row| {
            T::Carrier::keep(cx.host, row, columns).map(|it| keys.push(it))
        })?;
        keys.sort_by_key(|it| std::cmp::Reverse(table.number_of(it)));

        let keys = Vec::from_iter(&keys);
        let rows = batch.rows_of(table.side, &keys)?;
        let revisions = batch.revisions(table, &only, &keys[..rows.len()])?;
        let mut reversals = Vec::new();
        for ((key, mut rows), revisions) in keys.into_iter().zip(rows).zip(revisions) {
            cx.keep_versions(&mut rows, None);
            table.sort(cx, &mut rows);
            let expected = table.fingerprint_in(key).unwrap_or_default();
            revised.fingerprinter.require(cx, key, &rows, expected)?;
            reversals.push(table.reverse(cx, rows, &revisions));
        }
        let fitted = reversals.len();
        self.write(batch, table.side, reversals)
            .map(|()| fitted.max(1))
    }

    /// Removes every row, provided that they are all as the first load left them.
    fn empty(&mut self, revised: &Revised, expected: u64) -> Result<()> {
        let (job, side, mut found) = (self.job, revised.table.side, 0u64);
        let mut all = Groups::new(job, &[])?;
        all.mark_all_keys(job, Part::of(side))?;
        all.drain(job, |batch, groups| {
            let mut removals = Vec::new();
            for mut rows in batch.rows_of(side, &keys(groups))? {
                batch.cx.keep_versions(&mut rows, None);
                found = found.wrapping_add(revised.fingerprinter.sum(&batch.cx, &rows)?);
                removals.push(KeyEdits::whole(rows, Vec::new()));
            }
            groups.drain(..removals.len());
            self.write(batch, side, removals)
        })?;
        if found == expected {
            return Ok(());
        }
        let message = "rows have been changed, added or removed since the first load";
        Err(Error::new(Code::RowsChanged, message)
            .hint("Put them back as the load left them, or drop the target and load it again."))
    }

    fn write<'b>(
        &mut self,
        batch: &Batch<'_, 'b, T>,
        side: Side,
        keys: Vec<KeyEdits<CellOf<'b, T>>>,
    ) -> Result<()> {
        let decisions: Vec<Decision<_>> = keys.into_iter().map(|it| side.decision(it)).collect();
        for it in &decisions {
            self.counts.count_mending(batch.cx.binding, &it.target);
        }
        self.job.advance(decisions.len() as u64);
        self.writer.write(batch, &decisions)
    }
}
