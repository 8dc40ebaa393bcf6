//! The ledger in memory.

use std::hash::{BuildHasher, RandomState};
use std::rc::Rc;

use super::data::Data;
use crate::data::time::Time;
use crate::rules::undo::{Slot, Standing};
use crate::store::{Chunk, Head, Ledger, Record};
use crate::{Code, Error, Result};

pub(super) struct MemoryLedger {
    data: Rc<Data>,
    head: Head,
}

impl MemoryLedger {
    pub fn new(data: &Rc<Data>) -> Self {
        Self {
            data: data.clone(),
            head: data.contents.borrow().head.clone(),
        }
    }

    /// Looks at the loads that are not undone.
    fn standing<T>(
        &self,
        look: impl FnOnce(&mut dyn DoubleEndedIterator<Item = &(Record, bool)>) -> T,
    ) -> Result<T> {
        let (loads, contents) = (self.data.loads.borrow(), self.data.contents.borrow());
        Ok(look(&mut loads.iter().filter(|(load, _)| {
            !contents.undone.contains(&load.load_id)
        })))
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

    fn last_load_id(&self) -> Result<i64> {
        Ok(self.data.loads.borrow().len() as i64)
    }

    fn add_load(&self, record: &Record, slot: Option<&Slot>) -> Result<()> {
        self.data
            .loads
            .borrow_mut()
            .push((record.clone(), slot.is_some()));
        slot.map_or(Ok(()), |slot| self.replace_slot(record.load_id, slot))
    }

    fn undoable(&self, newest: usize) -> Result<Vec<i64>> {
        Ok(self
            .data
            .contents
            .borrow()
            .slots
            .keys()
            .rev()
            .skip(newest)
            .copied()
            .collect())
    }

    fn newest_edit(&self) -> Result<Option<i64>> {
        self.standing(|loads| {
            loads
                .rev()
                .find(|(_, took_slot)| *took_slot)
                .map(|(load, _)| load.load_id)
        })
    }

    fn standings(&self, from: i64) -> Result<Vec<Standing>> {
        let (loads, contents) = (self.data.loads.borrow(), self.data.contents.borrow());
        let standing = |(load, took_slot): &(Record, bool)| Standing {
            load_id: load.load_id,
            kind: load.kind,
            took_slot: *took_slot,
            has_journal: contents.slots.contains_key(&load.load_id),
            chunks: load.chunks,
            undone: contents.undone.contains(&load.load_id),
        };
        Ok(
            loads[loads.partition_point(|(load, _)| load.load_id < from)..]
                .iter()
                .map(standing)
                .collect(),
        )
    }

    fn mark_undone(&self, load_id: i64) -> Result<()> {
        let mut contents = self.data.contents.borrow_mut();
        contents.undone.insert(load_id);
        let retyped = contents.retyped.remove(&load_id);
        contents.retype(&retyped.unwrap_or_default())
    }

    fn instants(&self) -> Result<Vec<Time>> {
        self.standing(|loads| loads.flat_map(|(load, _)| load.instants.clone()).collect())
    }

    fn first_load_after(&self, instant: Time) -> Result<Option<i64>> {
        let is_later = |load: &&Record| load.instants.iter().any(|&it| it > instant);
        self.standing(|loads| {
            loads
                .map(|(load, _)| load)
                .find(is_later)
                .map(|load| load.load_id)
        })
    }

    fn slot(&self, load_id: i64) -> Result<Option<Slot>> {
        Ok(self
            .data
            .contents
            .borrow()
            .slots
            .get(&load_id)
            .map(|slot| Slot::clone(slot)))
    }

    fn replace_slot(&self, load_id: i64, slot: &Slot) -> Result<()> {
        self.data
            .contents
            .borrow_mut()
            .slots
            .insert(load_id, Rc::new(slot.clone()));
        Ok(())
    }

    fn forget(&self, load_id: i64) -> Result<()> {
        let mut contents = self.data.contents.borrow_mut();
        contents.slots.remove(&load_id);
        contents.retyped.remove(&load_id);
        contents.chunks.retain(|chunk, _| chunk.load_id != load_id);
        Ok(())
    }

    fn chunks(&self, load_id: i64) -> Result<Vec<Chunk>> {
        let contents = self.data.contents.borrow();
        Ok(contents
            .chunks
            .keys()
            .rev()
            .filter(|it| it.load_id == load_id)
            .copied()
            .collect())
    }

    fn read_chunk(&self, chunk: Chunk) -> Result<String> {
        Ok(self
            .data
            .contents
            .borrow()
            .chunks
            .get(&chunk)
            .map(|text| text.to_string())
            .unwrap_or_default())
    }

    fn write_chunk(&self, chunk: Chunk, text: &str) -> Result<()> {
        self.data
            .contents
            .borrow_mut()
            .chunks
            .insert(chunk, text.into());
        Ok(())
    }

    fn suppressed(&self) -> Result<Vec<String>> {
        Ok(self
            .data
            .contents
            .borrow()
            .suppressed
            .iter()
            .cloned()
            .collect())
    }

    fn set_suppressed(&self, hash: &str, is_suppressed: bool) -> Result<bool> {
        let hashes = &mut self.data.contents.borrow_mut().suppressed;
        Ok(match is_suppressed {
            true => hashes.insert(hash.to_owned()),
            false => hashes.remove(hash),
        })
    }

    fn new_salt(&self) -> Result<String> {
        Ok(format!("{:x}", RandomState::new().hash_one(())))
    }

    fn damaged(&self, fault: &str) -> Error {
        Error::new(Code::CannotUndo, format!("the journal {fault}"))
    }
}
