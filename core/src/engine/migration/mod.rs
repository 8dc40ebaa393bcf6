//! Converts what releases 0.1.0 and 0.2.0 kept: their journal into revisions, and their eras into a lineage.
//! Nothing else in core knows of either.
//!
//! A journal says how to get from the rows that a load left to those that it found. So the loads are converted
//! from the newest back: the revisions of the later ones give the rows that the next one left.

mod eras;
mod journal;
mod slot;

use std::rc::Rc;

pub use self::eras::convert_state;
use self::journal::{Entry, Journal};
use self::slot::OldSlot;
use super::batch::Batch;
use super::job::Job;
use super::past::Since;
use super::recorder::{address, insert_revisions};
use crate::data::time::{INFINITY, Time};
use crate::revisions::{BatchNumber, Call, CallKind, Extent, Side, Slot};
use crate::rules::host::{Host, Spelling};
use crate::store::{Calls, Ledger, Slots, Store, Tables};
use crate::{Code, Error, Result, SqlType};

/// A row of an older release's list of loads.
pub struct OldLoad {
    pub load_id: i64,
    pub finished_at: Time,
    /// Only if it had changed anything.
    pub undone_at: Option<Time>,
    /// JSON, if the load can be undone.
    pub slot: Option<String>,
    /// How many chunks its journal was written in.
    pub chunks_written: usize,
    /// Those that are there, in order.
    pub chunks: Vec<OldChunk>,
}

#[derive(Clone, Copy)]
pub struct OldChunk {
    pub number: usize,
    /// The number of the first chunk of its group, in which each key comes once.
    pub group: usize,
}

/// The loads of an older release, in order, and a way to read a chunk of one's journal.
pub struct OldJournals<'a> {
    pub loads: Vec<OldLoad>,
    pub read: &'a dyn Fn(i64, OldChunk) -> Result<String>,
}

/// A load that can be undone, with the batch numbers that it is to have: one for each group, and its call's.
struct Planned<'a> {
    load: &'a OldLoad,
    slot: OldSlot,
    first_batch: BatchNumber,
    call: Call,
}

/// Gives the loads their revisions and new slots, and returns a warning if one could not have been undone.
/// The store has been found for writing, and its ledger has no revisions yet.
pub fn convert_journals<S: Store>(
    store: &mut S,
    ledger: &S::Ledger,
    old: &OldJournals<'_>,
) -> Result<Option<String>> {
    let (mut oldest, planned) = plan(&old.loads);
    for load in old.loads.iter().filter(|it| it.slot.is_some()) {
        ledger.drop_slot(load.load_id)?;
    }
    let Some(newest) = planned.last() else {
        return Ok(None);
    };
    let mut shape = ledger.head().remembered.state.shape.clone();
    let fields = store.fields().unwrap_or_default();
    let newest_slot = newest.slot.converted(None, &|_| SqlType::Text);
    let binding = match newest_slot.bind(&fields, shape.as_ref()) {
        Ok(binding) => Rc::new(binding),
        Err(cause) => return Ok(Some(warning(newest.load, &cause))),
    };
    let job = Job::on_revisions(store, &binding)?;
    job.enter("converting the journal");

    let mut extent = Extent {
        last_batch: newest.call.batch,
        finished_at: Some(newest.call.finished_at),
        address: address(&binding, &binding.known_names()),
        spec: Some(newest_slot.spec),
        ..Extent::default()
    };
    let (mut names, mut calls, mut lost) = (binding.known_names(), Vec::new(), None);
    for (position, it) in planned.iter().enumerate().rev() {
        let type_now = |name: &str| {
            let column = names.iter().position(|it| it == name);
            column.map_or(SqlType::Text, |it| binding.columns[it].ty.clone())
        };
        let mut slot = it.slot.converted(shape.as_ref(), &type_now);
        slot.previous_spec = planned[..position].last().map(|it| it.slot.spec.clone());
        slot.batches = it.first_batch..=it.call.batch;
        let journal = Journal::new(&binding, &names, &it.slot, &slot, shape.as_ref());
        match journal.and_then(|journal| convert_load(&job, &journal, old, it, &calls, &mut slot)) {
            Ok(()) => ledger.replace_slot(it.load.load_id, &slot)?,
            // Its undo would have been refused, and so would that of every load before it.
            Err(cause) if cause.code == Code::RowsChanged => {
                ledger.forget_revisions(0..it.call.batch)?;
                ledger.forget_log_revisions(0..=it.call.batch)?;
                (oldest, lost) = (Some(it.call), Some(warning(it.load, &cause)));
                break;
            }
            Err(error) => return Err(error),
        }
        calls.insert(0, it.call);
        names = slot.names_before(&names);
        let shapes = [&shape, &slot.before.state.shape].into_iter().flatten();
        let high_dates = shapes.filter_map(|it| Some(binding.axis.earliest_spelling(it.open_end?)));
        extent.open_from = high_dates
            .chain(extent.open_from)
            .filter(|&it| it < INFINITY)
            .min();
        shape = slot.before.state.shape;
    }
    if let Some(oldest) = oldest {
        extent.forgotten = oldest.batch;
        let kind = CallKind::Oldest;
        calls.push(Call { kind, ..oldest });
    }
    calls.iter().try_for_each(|it| ledger.add_call(it))?;
    ledger.save_extent(&extent).map(|()| lost)
}

fn warning(load: &OldLoad, cause: &Error) -> String {
    let (load_id, cause) = (load.load_id, &cause.message);
    format!("load {load_id} and those before it can no longer be undone: {cause}")
}

/// The call that stands for all loads before those that can be undone, if there are any, and then those.
fn plan(loads: &[OldLoad]) -> (Option<Call>, Vec<Planned<'_>>) {
    let mut slots = Vec::new();
    for load in loads.iter().rev() {
        match load.slot.as_deref().map(OldSlot::parse) {
            Some(Ok(slot)) => slots.push((load, slot)),
            Some(Err(_)) => break,
            None => {}
        }
    }
    // What the table held before an undo, or before a load that has no journal, is not known. So each call until
    // then counts as having finished then.
    let refills = slots.iter().filter(|(_, slot)| slot.is_first_load());
    let refills = refills.map(|(load, _)| load.finished_at);
    let mut clock = (loads.iter().filter_map(|it| it.undone_at))
        .chain(refills)
        .max();
    let mut call = |batch, kind, load: &OldLoad| {
        clock = clock.max(Some(load.finished_at));
        Call {
            batch,
            kind,
            load_id: Some(load.load_id),
            finished_at: clock.unwrap_or(load.finished_at),
        }
    };
    let first_id = slots.last().map_or(0, |(load, _)| load.load_id);
    let before = loads.iter().rfind(|it| it.load_id < first_id);
    let oldest = before.map(|it| call(1, CallKind::Oldest, it));
    let (mut last_batch, mut planned) = (oldest.map_or(0, |it| it.batch), Vec::new());
    for (load, slot) in slots.into_iter().rev() {
        let first_batch = last_batch + 1;
        last_batch = first_batch + groups(load).count() as BatchNumber;
        let kind = match slot.is_first_load() {
            true => CallKind::FirstLoad,
            false => CallKind::Load,
        };
        planned.push(Planned {
            call: call(last_batch, kind, load),
            load,
            slot,
            first_batch,
        });
    }
    (oldest, planned)
}

fn groups(load: &OldLoad) -> impl DoubleEndedIterator<Item = &[OldChunk]> {
    load.chunks.chunk_by(|a, b| a.group == b.group)
}

/// `later` are the calls that have been converted.
fn convert_load<T: Tables>(
    job: &Job<T>,
    journal: &Journal,
    old: &OldJournals<'_>,
    planned: &Planned<'_>,
    later: &[Call],
    slot: &mut Slot,
) -> Result<()> {
    if planned.load.chunks.len() != planned.load.chunks_written {
        return Err(Error::new(Code::RowsChanged, "its journal has lost rows"));
    }
    let numbers = (planned.first_batch..planned.call.batch).rev();
    for (batch, group) in numbers.zip(groups(planned.load).rev()) {
        let mut entries = Vec::new();
        for &chunk in group {
            let text = (old.read)(planned.load.load_id, chunk)?;
            entries.extend(journal::parse(&*job.environment, &text)?);
        }
        let mut converting = Converting {
            journal,
            since: Since {
                batch,
                calls: later.to_vec(),
            },
            written: [0; 2],
        };
        let (mut rest, mut fitted) = (&entries[..], entries.len());
        while !rest.is_empty() {
            fitted = job.batch(|it| converting.convert(it, &rest[..rest.len().min(2 * fitted)]))?;
            rest = &rest[fitted..];
        }
        for side in Side::BOTH {
            slot.recorded_mut(side).revisions += converting.written[side as usize] as u64;
        }
    }
    Ok(())
}

/// A group of a journal, on its way to being a batch of revisions.
struct Converting<'a> {
    journal: &'a Journal,
    since: Since,
    /// How many revisions each side has so far.
    written: [usize; 2],
}

impl Converting<'_> {
    /// Converts as many of the entries as fit, and says how many.
    fn convert<T: Tables>(
        &mut self,
        batch: &Batch<'_, '_, T>,
        entries: &[(Entry, Spelling)],
    ) -> Result<usize> {
        let (cx, journal) = (&batch.cx, self.journal);
        let key = |(entry, spelling): &(Entry, Spelling)| {
            cx.host.spelling(*spelling, || journal.key(cx, entry))
        };
        let keys: Vec<_> = entries.iter().map(key).collect::<Result<_>>()?;
        let (mut keys, mut found) = (Vec::from_iter(&keys), Vec::new());
        for part in &journal.parts {
            let rewinds = batch.rewinds(&part.table, &self.since, &keys)?;
            keys.truncate(rewinds.len());
            found.push(rewinds);
        }
        for (part, rewinds) in journal.parts.iter().zip(found) {
            let (side, written) = (part.table.side, &mut self.written[part.table.side as usize]);
            let mut revising = part.table.record(cx, self.since.batch, *written)?;
            for ((entry, spelling), mut rewind) in entries[..keys.len()].iter().zip(rewinds) {
                rewind.back_to(self.since.batch);
                let edits = || journal.edits(cx, part, entry, rewind.into_rows());
                if let Some(edits) = cx.host.spelling(*spelling, edits)? {
                    revising.add(&edits, part.fingerprinter.of_edits(cx, &edits)?)?;
                }
            }
            insert_revisions(batch, side, &part.table, &revising.revisions)?;
            *written += revising.revisions.len();
        }
        batch.job.advance(keys.len() as u64);
        Ok(keys.len())
    }
}
