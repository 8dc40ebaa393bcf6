//! The frame around a load that has no source: its journal, its writer and its record.

use super::job::Job;
use super::journal::Recorder;
use super::request::Bound;
use super::writer::Writer;
use crate::rules::load::{Audit, Counts};
use crate::rules::undo::Slot;
use crate::store::{Ledger, LoadKind, Opening, Record, Store, Tables};
use crate::{Code, Error, Result};

impl<S: Store> Bound<S> {
    /// Opens the tables to add versions or logged rows, or with `dry_run` only to read them.
    pub fn open_to_edit(&self, store: &mut S, dry_run: bool) -> Result<Job<S::Tables>> {
        if self.binding.event_log().is_some() && self.head.remembered.state.shape.is_none() {
            let message = "the dimension has no event log yet";
            return Err(Error::new(Code::NotRegistered, message).hint("Load it once first."));
        }
        if !dry_run {
            // The target's columns may have been widened by hand, and the log's not yet.
            store.retype_log(&self.binding)?;
        }
        let opening = Opening {
            adds_versions: !dry_run,
            ..Opening::default()
        };
        self.open(store, opening)
    }

    /// Runs `work` as a load that can be undone, if it writes anything.
    pub fn edit(
        &self,
        (job, ledger): (&Job<S::Tables>, &S::Ledger),
        (kind, audit): (LoadKind, Audit),
        work: impl FnOnce(&mut Writer<'_, '_, S::Tables>) -> Result<Counts>,
    ) -> Result<Counts> {
        let (before, has_triggers) = (
            self.head.remembered.clone(),
            job.tables.nature().has_triggers,
        );
        let slot = Slot::new(&job.binding, before, &self.spec, None, has_triggers);
        let mut recorder = Recorder::new(job, ledger, slot, false)?;
        let mut writer = Writer::new(job, Some(&mut recorder))?;
        let counts = work(&mut writer)?;
        job.tables.complete()?;
        if writer.finish()? {
            let record = Record {
                run_id: audit.run_id,
                ..recorder.record(kind, counts, audit.now)
            };
            recorder.close(&record, true)?;
        }
        Ok(counts)
    }

    /// Adds a row to the list of loads for something that no undo takes back. It `bars` undoing the earlier ones.
    pub fn record_for_good(
        &self,
        (job, ledger): (&Job<S::Tables>, &S::Ledger),
        (kind, audit): (LoadKind, Audit),
        (counts, bars): (Counts, bool),
    ) -> Result<()> {
        let slot = Slot::new(&job.binding, Default::default(), &self.spec, None, false);
        let recorder = Recorder::new(job, ledger, slot, false)?;
        let record = recorder.record(kind, counts, audit.now);
        recorder.close(&record, bars)?;
        let lost = if bars {
            ledger.undoable(0)?
        } else {
            Vec::new()
        };
        lost.into_iter()
            .try_for_each(|load_id| ledger.forget(load_id))
    }
}
