//! Writes the revisions of each batch that a call edits, and ends the call's part of the record.

use super::batch::Batch;
use super::job::Job;
use crate::binding::Binding;
use crate::data::time::{INFINITY, Time};
use crate::revisions::{
    BatchNumber, Call, CallKind, Extent, Fingerprinter, RevisedTable, Side, Slot,
};
use crate::rules::edits::Decision;
use crate::store::{CellOf, Ledger, Part, RowOf, Tables};
use crate::{Code, Error, Result};

pub(super) struct Recorder<'a> {
    ledger: &'a dyn Ledger,
    extent: Extent,
    first_batch: BatchNumber,
    slot: Slot,
    tables: Vec<Recording>,
    /// For a load that may turn out to be a [`CallKind::FirstLoad`].
    first_load: Option<FirstLoad>,
}

/// One of the tables whose edits are recorded.
struct Recording {
    table: RevisedTable,
    fingerprinter: Fingerprinter,
    /// Of the hashes of a first load's rows.
    sum: u64,
}

struct FirstLoad {
    keys: usize,
    /// With more than these, it is checked as a whole and not key by key.
    most_keys: usize,
}

/// A call that has ended.
pub(super) struct Ended {
    pub slot: Slot,
    /// The caller adds it to the ledger.
    pub call: Call,
}

impl<'a> Recorder<'a> {
    /// Records the edits to these tables. `slot` is the call's, and is completed as it goes.
    pub fn new(
        job: &Job<impl Tables>,
        ledger: &'a dyn Ledger,
        mut slot: Slot,
        sides: &[Side],
    ) -> Result<Self> {
        let (binding, has_triggers) = (&*job.binding, job.tables.nature().has_triggers);
        if has_triggers {
            slot = slot.beside_triggers(binding);
        }
        let names = binding.own_names();
        let mut tables = Vec::new();
        for &side in sides {
            let Some(mut table) = RevisedTable::new(binding, side) else {
                continue;
            };
            if has_triggers && side == Side::Target {
                table = table.beside_triggers(binding);
            }
            tables.push(Recording {
                fingerprinter: Fingerprinter::new(
                    binding,
                    &table,
                    &names,
                    &slot.recorded(side).checked,
                )?,
                table,
                sum: 0,
            });
        }
        let mut extent = ledger.extent()?;
        extent.address = address(binding, &binding.known_names());
        let high_date = Some(binding.open_from).filter(|&it| it < INFINITY);
        extent.open_from = extent.open_from.into_iter().chain(high_date).min();
        Ok(Self {
            ledger,
            first_batch: extent.last_batch.saturating_add(1),
            extent,
            slot,
            tables,
            first_load: None,
        })
    }

    /// For a load that can be undone, or whose revisions the spec keeps for their own sake.
    pub fn of_load(job: &Job<impl Tables>, ledger: &'a dyn Ledger, slot: Slot) -> Result<Self> {
        let spec = &job.binding.spec;
        let sides: &[Side] = match spec.undo_loads() {
            0 if spec.keep_revisions().outlasts_undo() => &[Side::Target],
            0 => &[],
            _ => &Side::BOTH,
        };
        Self::new(job, ledger, slot, sides)
    }

    /// Says that the dimension is blank. If nothing older is on record, a large load then needs no revisions.
    pub fn start_blank(&mut self, most_keys: usize) {
        let is_first = self.extent.forgotten == self.extent.last_batch;
        self.first_load = is_first.then_some(FirstLoad { keys: 0, most_keys });
    }

    /// Says that the call leaves the binding's columns under these names in the companions.
    pub fn leave_names(&mut self, binding: &Binding, names: &[String]) {
        self.extent.address = address(binding, names);
    }

    /// Says that the call takes this load back.
    pub fn undo(&mut self, binding: &Binding, load: &Slot) {
        self.leave_names(binding, &load.names_before(&binding.known_names()));
        self.extent.spec = load.previous_spec.clone().or(self.extent.spec.take());
    }

    pub fn is_large_first_load(&self) -> bool {
        (self.first_load.as_ref()).is_some_and(|it| it.keys > it.most_keys)
    }

    /// Takes one more version of a large first load.
    #[inline]
    pub fn add_to_first_load<'c>(&mut self, cell: impl Fn(usize) -> &'c [u8]) {
        if let Some(it) = self
            .tables
            .iter_mut()
            .find(|it| it.table.side == Side::Target)
        {
            it.sum = it.sum.wrapping_add(it.fingerprinter.hash_as_is(cell));
        }
    }

    pub fn has_revisions(&self) -> bool {
        self.extent.last_batch >= self.first_batch
    }

    /// Takes one batch of edits, in which each key comes once.
    pub fn take<'b, T: Tables>(
        &mut self,
        batch: &Batch<'_, 'b, T>,
        decisions: &[Decision<CellOf<'b, T>>],
    ) -> Result<()> {
        let cx = &batch.cx;
        if let Some(first_load) = &mut self.first_load {
            let adds_rows =
                |it: &&Decision<_>| it.target.inserts().chain(it.log.inserts()).next().is_some();
            first_load.keys += decisions.iter().filter(adds_rows).count();
            for it in &mut self.tables {
                let rows = decisions
                    .iter()
                    .flat_map(|edits| it.table.side.of(edits).inserts());
                it.sum = it.sum.wrapping_add(it.fingerprinter.sum(cx, rows)?);
            }
        }
        let is_edited = |it: &Recording| {
            decisions
                .iter()
                .any(|edits| !it.table.side.of(edits).is_empty())
        };
        if self.is_large_first_load() || !self.tables.iter().any(is_edited) {
            return Ok(());
        }
        let number = self.next_batch()?;
        for it in &self.tables {
            let mut revising = it.table.record(cx, number, 0)?;
            for edits in decisions.iter().map(|edits| it.table.side.of(edits)) {
                if !edits.is_empty() {
                    revising.add(edits, it.fingerprinter.of_edits(cx, edits)?)?;
                }
            }
            insert_revisions(batch, it.table.side, &it.table, &revising.revisions)?;
            self.slot.recorded_mut(it.table.side).revisions += revising.revisions.len() as u64;
        }
        Ok(())
    }

    fn next_batch(&mut self) -> Result<BatchNumber> {
        let next = self.extent.last_batch.checked_add(1).ok_or_else(|| {
            let message = format!(
                "the dimension has had {} batches, which is the most that it can",
                BatchNumber::MAX
            );
            Error::new(Code::LimitExceeded, message)
                .hint("Drop its companions, and let the next load take the target over.")
        })?;
        self.extent.last_batch = next;
        Ok(next)
    }

    /// The clock, or the last call's if it has been set back since.
    pub fn finishing_at(&self, now: Time) -> Time {
        now.max(self.extent.finished_at.unwrap_or(now))
    }

    /// Gives the call its batch number.
    pub fn end(mut self, mut kind: CallKind, load_id: Option<i64>, now: Time) -> Result<Ended> {
        let (batch, finished_at) = (self.next_batch()?, self.finishing_at(now));
        if self.is_large_first_load() {
            // Its first keys were recorded before it was known to be large.
            self.ledger.forget_revisions(self.extent.forgotten..batch)?;
            self.ledger.forget_log_revisions(self.first_batch..=batch)?;
            for it in &self.tables {
                let recorded = self.slot.recorded_mut(it.table.side);
                (recorded.revisions, recorded.whole_table) = (0, Some(it.sum));
            }
            kind = CallKind::FirstLoad;
        }
        if matches!(kind, CallKind::Load | CallKind::FirstLoad) {
            let previous = self.extent.spec.replace(self.slot.spec.clone());
            self.slot.previous_spec = previous.filter(|it| *it != self.slot.spec);
        }
        self.slot.batches = self.first_batch..=batch;
        self.extent.finished_at = Some(finished_at);
        self.ledger.save_extent(&self.extent)?;
        let call = Call {
            batch,
            kind,
            load_id,
            finished_at,
        };
        Ok(Ended {
            slot: self.slot,
            call,
        })
    }
}

/// See [`Extent::address`].
pub(super) fn address(binding: &Binding, names: &[String]) -> Vec<String> {
    let mut columns = binding.address();
    columns[..binding.key.len()].sort_unstable();
    columns.into_iter().map(|it| names[it].clone()).collect()
}

pub(super) fn insert_revisions<'b, T: Tables>(
    batch: &Batch<'_, 'b, T>,
    side: Side,
    table: &RevisedTable,
    revisions: &[RowOf<'b, T>],
) -> Result<()> {
    if revisions.is_empty() {
        return Ok(());
    }
    let (part, columns) = (Part::revisions_of(side), table.columns_of(revisions));
    (batch
        .job
        .tables
        .insert(part, &columns, &Vec::from_iter(revisions)))
    .map(drop)
}
