//! The frame around a call that edits a dimension: its companions, its writer, and its place in the record.

use super::job::Job;
use super::recorder::Recorder;
use super::request::Bound;
use super::retention;
use super::writer::Writer;
use crate::data::time::Time;
use crate::revisions::{CallKind, Side, Slot};
use crate::rules::load::{AuditValues, Counts};
use crate::store::{Calls, Ledger, LoadKind, LoadRecord, Opening, Store, Tables};
use crate::{Code, Error, Result};

/// A dimension that is open for a call which has no source.
pub(super) struct Edit<S: Store> {
    pub job: Job<S::Tables>,
    pub ledger: S::Ledger,
    /// That of a load which has yet to record anything.
    slot: Slot,
}

/// What an erasure or a pruning means for the loads before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum EarlierLoads {
    StayUndoable,
    BecomePermanent,
}

impl<S: Store> Bound<S> {
    /// Refuses a feed that has only been registered.
    pub fn require_log(&self) -> Result<()> {
        if self.binding.event_log().is_some() && self.head.remembered.state.shape.is_none() {
            let message = "the dimension has no event log yet";
            return Err(Error::new(Code::NotRegistered, message).hint("Load it once first."));
        }
        Ok(())
    }

    pub fn open_to_edit(&self, store: &mut S, opening: Opening<'_, S::Source>) -> Result<Edit<S>> {
        let ledger = store.provide_ledger()?;
        retention::forget_if_rekeyed(store, &ledger, &self.binding)?;
        store.fit_companions(&self.binding)?;
        let opening = Opening {
            with_revisions: true,
            ..opening
        };
        Ok(Edit {
            job: self.open(store, opening)?,
            ledger,
            slot: Slot::new(&self.binding, self.head.remembered.clone(), &self.spec),
        })
    }
}

impl<S: Store> Edit<S> {
    /// Runs `work` as a load that can be undone, if it writes anything.
    pub fn as_load(
        &self,
        kind: LoadKind,
        audit: AuditValues,
        work: impl FnOnce(&mut Writer<'_, '_, S::Tables>) -> Result<Counts>,
    ) -> Result<Counts> {
        let mut recorder = Recorder::of_load(&self.job, &self.ledger, self.slot.clone())?;
        let mut writer = Writer::new(&self.job, &mut recorder)?;
        let counts = work(&mut writer)?;
        self.job.tables.complete()?;
        let has_written = writer.finish()?;
        if has_written || recorder.has_revisions() {
            let record = LoadRecord {
                run_id: audit.run_id,
                ..new_record(&self.job, &self.ledger, kind, counts, audit.now)?
            };
            record_load(&self.job, &self.ledger, recorder, record, Effect::Changed)?;
        }
        Ok(counts)
    }

    /// Runs `work`, which removes rows for good with [`Writer::write_unrecorded`].
    pub fn as_removal<R>(
        &self,
        work: impl FnOnce(&mut Writer<'_, '_, S::Tables>) -> Result<R>,
    ) -> Result<R> {
        let mut recorder =
            Recorder::new(&self.job, &self.ledger, self.slot.clone(), &[Side::Target])?;
        let mut writer = Writer::new(&self.job, &mut recorder)?;
        let result = work(&mut writer)?;
        writer.finish()?;
        if recorder.has_revisions() {
            let ended = recorder.end(CallKind::Removal, None, self.job.environment.clock())?;
            self.ledger.add_call(&ended.call)?;
        }
        Ok(result)
    }

    /// Adds a row to the list of loads, for something that no undo takes back.
    pub fn record_permanent(
        &self,
        kind: LoadKind,
        counts: Counts,
        started_at: Time,
        earlier: EarlierLoads,
    ) -> Result<()> {
        let (job, ledger): (_, &dyn Ledger) = (&self.job, &self.ledger);
        let record = new_record(job, ledger, kind, counts, started_at)?;
        if earlier == EarlierLoads::StayUndoable {
            return ledger.add_load(&record, None);
        }
        // A load that took a slot and lost it is one that no undo can pass.
        ledger.add_load(&record, Some(&self.slot))?;
        (ledger.undoable()?.into_iter()).try_for_each(|it| retention::end_undo(ledger, it))?;
        retention::expire(ledger, &job.binding.spec, record.finished_at)
    }
}

/// The record of a load that has no arguments, and finishes now.
pub(super) fn new_record(
    job: &Job<impl Tables>,
    ledger: &dyn Ledger,
    kind: LoadKind,
    counts: Counts,
    started_at: Time,
) -> Result<LoadRecord> {
    Ok(LoadRecord {
        load_id: ledger.last_load_id()? + 1,
        kind,
        source: None,
        as_of: None,
        run_id: None,
        counts,
        rejected: 0,
        digest: None,
        started_at,
        finished_at: job.environment.clock(),
        instants: Vec::new(),
    })
}

/// Whether a load leaves anything for an undo to take back, be it rows or only what is remembered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    Changed,
    Idle,
}

/// Adds a load to the ledger, and lets go of what the spec no longer keeps. Gives its id.
pub(super) fn record_load(
    job: &Job<impl Tables>,
    ledger: &dyn Ledger,
    recorder: Recorder<'_>,
    mut record: LoadRecord,
    effect: Effect,
) -> Result<i64> {
    record.finished_at = recorder.finishing_at(record.finished_at);
    // A follower's batches share a row, or the ledger would grow for as long as it runs.
    let is_stream = record.kind == LoadKind::Follow;
    let is_joined = is_stream && ledger.extend_load(record.load_id - 1, &record)?;
    let (load_id, mut slot) = (record.load_id - i64::from(is_joined), None);
    if is_stream || effect == Effect::Changed || recorder.has_revisions() {
        let ended = recorder.end(CallKind::Load, Some(load_id), record.finished_at)?;
        ledger.add_call(&ended.call)?;
        slot = Some(ended.slot);
    }
    if !is_joined {
        ledger.add_load(&record, slot.as_ref())?;
    }
    retention::expire(ledger, &job.binding.spec, record.finished_at).map(|()| load_id)
}
