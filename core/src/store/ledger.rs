//! What a dimension keeps besides its rows: what it remembers, its loads, and their journals.

use crate::binding::state::Remembered;
use crate::data::time::Time;
use crate::rules::kind::LoadKind;
use crate::rules::load::Counts;
use crate::rules::undo::{Slot, Standing};
use crate::{Error, Result};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Head {
    pub remembered: Remembered,
    /// A key has been erased, so an undo may restore a pointer to a parent that is gone.
    pub has_erased: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub load_id: i64,
    pub kind: LoadKind,
    pub as_of: Option<String>,
    pub run_id: Option<i64>,
    pub counts: Counts,
    pub started_at: Time,
    pub finished_at: Time,
    /// The instants of the snapshots that it loaded.
    pub instants: Vec<Time>,
    /// How many chunks its journal has.
    pub chunks: usize,
}

/// The place of a piece of a load's journal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Chunk {
    pub load_id: i64,
    pub number: usize,
    /// The number of the first chunk of its group, which holds whole batches of the load.
    pub group: usize,
}

/// A load calls only methods whose cost is independent of the number of loads, unless it splices.
pub trait Ledger {
    /// As it was when the call found the ledger.
    fn head(&self) -> &Head;

    fn save(&self, head: &Head) -> Result<()>;

    /// Zero if there is none.
    fn last_load_id(&self) -> Result<i64>;

    /// A load has a slot if it changed anything.
    fn add_load(&self, record: &Record, slot: Option<&Slot>) -> Result<()>;

    /// The loads that still have their slots, newest first, less the `newest` of them.
    fn undoable(&self, newest: usize) -> Result<Vec<i64>>;

    /// The newest load that took a slot, and is not undone.
    fn newest_edit(&self) -> Result<Option<i64>>;

    /// The loads from this one on, in order.
    fn standings(&self, from: i64) -> Result<Vec<Standing>>;

    fn mark_undone(&self, load_id: i64) -> Result<()>;

    /// The instants of the loads that stand.
    fn instants(&self) -> Result<Vec<Time>>;

    /// The first load that stands and has an instant later than this.
    fn first_load_after(&self, instant: Time) -> Result<Option<i64>>;

    fn slot(&self, load_id: i64) -> Result<Option<Slot>>;

    fn replace_slot(&self, load_id: i64, slot: &Slot) -> Result<()>;

    /// Drops a load's slot and journal.
    fn forget(&self, load_id: i64) -> Result<()>;

    /// Newest first.
    fn chunks(&self, load_id: i64) -> Result<Vec<Chunk>>;

    fn read_chunk(&self, chunk: Chunk) -> Result<String>;

    /// Adds a chunk, or replaces it.
    fn write_chunk(&self, chunk: Chunk, text: &str) -> Result<()>;

    /// The hashes of the keys that are suppressed.
    fn suppressed(&self) -> Result<Vec<String>>;

    /// Says whether that changed the list.
    fn set_suppressed(&self, hash: &str, is_suppressed: bool) -> Result<bool>;

    /// Text that differs from one dimension to the next.
    fn new_salt(&self) -> Result<String>;

    /// The error for a journal that is not as it was written, in this way.
    fn damaged(&self, fault: &str) -> Error;
}
