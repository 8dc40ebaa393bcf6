//! The ledger in memory.

use std::hash::{BuildHasher, RandomState};
use std::ops::{Range, RangeBounds, RangeInclusive};
use std::rc::Rc;

use super::data::{Contents, Data, ListedLoad};
use crate::data::time::Time;
use crate::revisions::{BatchNumber, Call, CallKind, Extent, Slot};
use crate::rules::undo::Standing;
use crate::store::{
    Calls, Head, KeptReject, Ledger, LoadRecord, Loads, Part, RejectId, Rejected, Signature,
    Signatures, Slots, SuppressedKeys,
};
use crate::{Code, Error, Result};

pub(super) struct MemoryLedger {
    data: Rc<Data>,
    head: Head,
    /// The caller's, for a load or an undo.
    note: Option<String>,
}

impl MemoryLedger {
    pub fn new(data: &Rc<Data>, note: Option<String>) -> Self {
        Self {
            data: data.clone(),
            head: data.contents.borrow().head.clone(),
            note,
        }
    }

    /// Looks at the loads that are not undone.
    fn standing<T>(
        &self,
        look: impl FnOnce(&mut dyn DoubleEndedIterator<Item = &ListedLoad>) -> T,
    ) -> Result<T> {
        let (loads, contents) = (self.data.loads.borrow(), self.data.contents.borrow());
        let stands = |it: &&ListedLoad| !contents.undone.contains_key(&it.record.load_id);
        Ok(look(&mut loads.iter().filter(stands)))
    }
}

impl Contents {
    fn forget(&mut self, part: Part, batches: &impl RangeBounds<BatchNumber>) {
        if let Some(revisions) = &self.parts[part as usize] {
            let is_forgotten = |batch: Time| batches.contains(&(batch as BatchNumber));
            revisions.rows.borrow_mut().delete_at(is_forgotten);
        }
        if part == Part::Revisions {
            self.calls.retain(|it| !batches.contains(&it.batch));
        }
    }
}

impl Ledger for MemoryLedger {
    fn head(&self) -> &Head {
        &self.head
    }

    fn save(&self, head: &Head) -> Result<()> {
        self.data.contents.borrow_mut().head = head.clone();
        Ok(())
    }
}

impl Loads for MemoryLedger {
    fn last_load_id(&self) -> Result<i64> {
        Ok(self.data.loads.borrow().len() as i64)
    }

    fn add_load(&self, record: &LoadRecord, slot: Option<&Slot>) -> Result<()> {
        self.data.loads.borrow_mut().push(ListedLoad {
            record: record.clone(),
            took_slot: slot.is_some(),
            note: self.note.clone(),
            batch: Some(self.extent()?.last_batch),
        });
        slot.map_or(Ok(()), |slot| self.replace_slot(record.load_id, slot))
    }

    /// Only a follower's loads are extended, and no follower runs on memory.
    fn extend_load(&self, _: i64, _: &LoadRecord) -> Result<bool> {
        Ok(false)
    }

    fn newest_edit(&self) -> Result<Option<i64>> {
        self.standing(|loads| {
            loads
                .rev()
                .find(|it| it.took_slot)
                .map(|it| it.record.load_id)
        })
    }

    fn standings(&self, from: i64) -> Result<Vec<Standing>> {
        let (loads, contents) = (self.data.loads.borrow(), self.data.contents.borrow());
        let standing = |it: &ListedLoad| Standing {
            load_id: it.record.load_id,
            kind: it.record.kind,
            took_slot: it.took_slot,
            has_slot: contents.slots.contains_key(&it.record.load_id),
            undone: contents.undone.contains_key(&it.record.load_id),
        };
        let first = loads.partition_point(|it| it.record.load_id < from);
        Ok(loads[first..].iter().map(standing).collect())
    }

    fn signatures(&self, load_ids: &[i64]) -> Result<Vec<Signatures>> {
        let contents = self.data.contents.borrow();
        let signatures = |&load_id: &i64| {
            let load = self.data.load(load_id)?;
            Some(Signatures {
                load_id,
                kind: load.record.kind,
                loaded: Signature {
                    finished_at: load.record.finished_at,
                    by: None,
                    note: load.note,
                },
                undone: contents.undone.get(&load_id).cloned(),
            })
        };
        Ok(load_ids.iter().filter_map(signatures).collect())
    }

    fn mark_undone(&self, load_id: i64, at: Time) -> Result<()> {
        let mut contents = self.data.contents.borrow_mut();
        let signature = Signature {
            finished_at: at,
            by: None,
            note: self.note.clone(),
        };
        contents.undone.insert(load_id, signature);
        let Some(retyped) = contents.retyped.remove(&load_id) else {
            return Ok(());
        };
        // The old types cannot hold what the load wrote. It and its undo cancel out, so both leave the record.
        let undo = contents
            .calls
            .iter()
            .rfind(|it| it.load_id == Some(load_id));
        if let Some((slot, undo)) = contents.slots.get(&load_id).zip(undo) {
            let batches = *slot.batches.start()..=undo.batch;
            contents.forget(Part::Revisions, &batches);
            contents.forget(Part::LogRevisions, &batches);
        }
        contents.retype(&retyped)
    }

    fn instants(&self) -> Result<Vec<Time>> {
        self.standing(|loads| loads.flat_map(|it| it.record.instants.clone()).collect())
    }

    fn digests(&self) -> Result<Vec<String>> {
        self.standing(|loads| loads.filter_map(|it| it.record.digest.clone()).collect())
    }

    fn first_load_after(&self, instant: Time) -> Result<Option<i64>> {
        let is_later = |load: &&LoadRecord| load.instants.iter().any(|&it| it > instant);
        self.standing(|loads| {
            loads
                .map(|it| &it.record)
                .find(is_later)
                .map(|it| it.load_id)
        })
    }
}

impl Slots for MemoryLedger {
    fn undoable(&self) -> Result<Vec<i64>> {
        Ok(self
            .data
            .contents
            .borrow()
            .slots
            .keys()
            .rev()
            .copied()
            .collect())
    }

    fn slot(&self, load_id: i64) -> Result<Option<Slot>> {
        let slots = &self.data.contents.borrow().slots;
        Ok(slots.get(&load_id).map(|slot| Slot::clone(slot)))
    }

    fn replace_slot(&self, load_id: i64, slot: &Slot) -> Result<()> {
        let slots = &mut self.data.contents.borrow_mut().slots;
        slots.insert(load_id, Rc::new(slot.clone()));
        Ok(())
    }

    fn drop_slot(&self, load_id: i64) -> Result<()> {
        let mut contents = self.data.contents.borrow_mut();
        contents.slots.remove(&load_id);
        contents.retyped.remove(&load_id);
        Ok(())
    }
}

impl Calls for MemoryLedger {
    fn extent(&self) -> Result<Extent> {
        Ok(self.data.contents.borrow().extent.clone())
    }

    fn save_extent(&self, extent: &Extent) -> Result<()> {
        self.data.contents.borrow_mut().extent = extent.clone();
        Ok(())
    }

    fn add_call(&self, call: &Call) -> Result<()> {
        let calls = &mut self.data.contents.borrow_mut().calls;
        calls.insert(calls.partition_point(|it| it.batch < call.batch), *call);
        Ok(())
    }

    fn calls(&self, from: BatchNumber) -> Result<Vec<Call>> {
        let calls = &self.data.contents.borrow().calls;
        Ok(calls[calls.partition_point(|it| it.batch < from)..].to_vec())
    }

    fn call_at(&self, clock: Time) -> Result<Option<Call>> {
        let calls = &self.data.contents.borrow().calls;
        Ok(calls.iter().rfind(|it| it.finished_at <= clock).copied())
    }

    fn forget_revisions(&self, batches: Range<BatchNumber>) -> Result<()> {
        let mut contents = self.data.contents.borrow_mut();
        contents.forget(Part::Revisions, &batches);
        let oldest = contents.calls.iter_mut().find(|it| it.batch == batches.end);
        oldest.into_iter().for_each(|it| it.kind = CallKind::Oldest);
        Ok(())
    }

    fn forget_log_revisions(&self, batches: RangeInclusive<BatchNumber>) -> Result<()> {
        (self.data.contents.borrow_mut()).forget(Part::LogRevisions, &batches);
        Ok(())
    }

    fn lost_revisions(&self, load_id: i64) -> Error {
        Error::new(
            Code::CannotUndo,
            format!("the revisions have lost rows of load {load_id}"),
        )
    }
}

impl Rejected for MemoryLedger {
    fn add_rejects(&self, rejects: Vec<KeptReject>) -> Result<()> {
        Rc::make_mut(&mut self.data.contents.borrow_mut().rejects).extend(rejects);
        Ok(())
    }

    fn rejects(&self, load_ids: RangeInclusive<i64>) -> Result<Vec<KeptReject>> {
        let all = &self.data.contents.borrow().rejects;
        let wanted = all.iter().filter(|it| load_ids.contains(&it.id.load_id));
        Ok(wanted.cloned().collect())
    }

    fn count_rejected(&self, load_id: i64) -> Result<u64> {
        Ok(self.data.load(load_id).map_or(0, |it| it.record.rejected))
    }

    fn delete_reject(&self, id: RejectId) -> Result<()> {
        Rc::make_mut(&mut self.data.contents.borrow_mut().rejects).retain(|it| it.id != id);
        Ok(())
    }

    fn forget_rejects(&self, batch: BatchNumber) -> Result<()> {
        Rc::make_mut(&mut self.data.contents.borrow_mut().rejects).retain(|it| it.batch > batch);
        Ok(())
    }
}

impl SuppressedKeys for MemoryLedger {
    fn suppressed(&self) -> Result<Vec<String>> {
        Ok(Vec::from_iter(
            self.data.contents.borrow().suppressed.clone(),
        ))
    }

    fn suppress(&self, hash: &str) -> Result<()> {
        (self.data.contents.borrow_mut().suppressed).insert(hash.to_owned());
        Ok(())
    }

    fn lift(&self, hash: &str) -> Result<bool> {
        Ok(self.data.contents.borrow_mut().suppressed.remove(hash))
    }

    fn new_salt(&self) -> Result<String> {
        Ok(format!("{:x}", RandomState::new().hash_one(())))
    }
}
