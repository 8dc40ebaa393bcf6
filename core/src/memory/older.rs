//! Hands the journals of save format 1 to the engine, which converts them.

use std::rc::Rc;

use super::data::{Data, Ending};
use super::store::MemoryStore;
use crate::Result;
use crate::engine::{OldChunk, OldJournals, OldLoad, convert_journals};
use crate::store::Store;

/// The number, group and text of each chunk.
pub(super) type SavedJournal = Vec<(usize, usize, String)>;

pub(super) struct Journalled {
    pub slot: Option<String>,
    pub chunks_written: usize,
    pub chunks: SavedJournal,
}

/// `journals` has one for each load.
pub(super) fn convert(data: &Rc<Data>, journals: Vec<Journalled>) -> Result<()> {
    let mut loads = Vec::new();
    for (load, it) in data.loads.borrow().iter().zip(&journals) {
        loads.push(OldLoad {
            load_id: load.record.load_id,
            finished_at: load.record.finished_at,
            undone_at: None,
            slot: it.slot.clone(),
            chunks_written: it.chunks_written,
            chunks: (it
                .chunks
                .iter()
                .map(|&(number, group, _)| OldChunk { number, group }))
            .collect(),
        });
    }
    let read = |load_id: i64, chunk: OldChunk| {
        let mut chunks = journals[load_id as usize - 1].chunks.iter();
        Ok(chunks
            .find(|it| it.0 == chunk.number)
            .map(|it| it.2.clone())
            .unwrap_or_default())
    };
    let mut retyped = data.contents.borrow().retyped.clone();
    data.transact(Ending::Commit, || {
        let mut store = MemoryStore::new(data);
        let ledger = store.provide_ledger()?;
        convert_journals(&mut store, &ledger, &OldJournals { loads, read: &read })
    })?;

    let mut contents = data.contents.borrow_mut();
    retyped.retain(|load_id, _| contents.slots.contains_key(load_id));
    contents.retyped = retyped;
    for load in data.loads.borrow_mut().iter_mut() {
        let slot = contents.slots.get(&load.record.load_id);
        load.batch = slot.map(|it| *it.batches.end());
    }
    Ok(())
}
