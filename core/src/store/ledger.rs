//! What a dimension keeps besides its rows: what it remembers, its loads, and the calls that its revisions belong to.

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};

use crate::binding::state::Remembered;
use crate::data::time::Time;
use crate::revisions::{BatchNumber, Call, Extent, Slot};
use crate::rules::kind::LoadKind;
use crate::rules::load::{Counts, Reject};
use crate::rules::undo::Standing;
use crate::{Error, Result};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Head {
    pub remembered: Remembered,
    /// A key has been erased, so an undo may restore a pointer to a parent that is gone.
    pub has_erased: bool,
}

/// A row of the list of loads. The store adds who made the load, and their note.
#[derive(Clone, Debug, PartialEq)]
pub struct LoadRecord {
    pub load_id: i64,
    pub kind: LoadKind,
    /// The name of the relation or file that it read.
    pub source: Option<String>,
    pub as_of: Option<String>,
    pub run_id: Option<i64>,
    pub counts: Counts,
    /// How many source rows it set aside.
    pub rejected: u64,
    /// See [`crate::engine::Request::digest`].
    pub digest: Option<String>,
    pub started_at: Time,
    pub finished_at: Time,
    /// The instants of the snapshots that it loaded.
    pub instants: Vec<Time>,
}

/// A load as the list of loads shows it.
#[derive(Clone, Debug, PartialEq)]
pub struct LoadListing {
    pub record: LoadRecord,
    pub loaded_by: Option<String>,
    pub note: Option<String>,
    pub undoable: bool,
    pub undone_at: Option<Time>,
}

/// Who made a load, or took it back, and why.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signature {
    pub finished_at: Time,
    /// A role, where the store has them.
    pub by: Option<String>,
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Signatures {
    pub load_id: i64,
    pub kind: LoadKind,
    pub loaded: Signature,
    pub undone: Option<Signature>,
}

/// A call that writes reads the head, does its work, saves the head, and last adds its load.
pub trait Ledger: Loads + Slots + Calls + Rejected + SuppressedKeys {
    /// As it was when the call found the ledger.
    fn head(&self) -> &Head;

    fn save(&self, head: &Head) -> Result<()>;
}

/// The list of loads, which only grows. A load that is not late calls only the first three methods, so its cost
/// does not grow with the list.
pub trait Loads {
    /// Zero if there is none.
    fn last_load_id(&self) -> Result<i64>;

    /// A load has a slot if it changed anything.
    fn add_load(&self, record: &LoadRecord, slot: Option<&Slot>) -> Result<()>;

    /// If that load is of the record's kind, adds the record's counts to it, and gives it the record's `as_of`,
    /// instants and finish. Says whether it did.
    fn extend_load(&self, load_id: i64, record: &LoadRecord) -> Result<bool>;

    /// The newest load that took a slot, and is not undone.
    fn newest_edit(&self) -> Result<Option<i64>>;

    /// The loads from this one on, in order.
    fn standings(&self, from: i64) -> Result<Vec<Standing>>;

    /// Those of these loads, in any order.
    fn signatures(&self, load_ids: &[i64]) -> Result<Vec<Signatures>>;

    /// Called once the undo's own call has been added, and before the load's slot is dropped.
    fn mark_undone(&self, load_id: i64, at: Time) -> Result<()>;

    /// The instants of the loads that stand.
    fn instants(&self) -> Result<Vec<Time>>;

    /// Those of the loads that stand and have one, in order.
    fn digests(&self) -> Result<Vec<String>>;

    /// The first load that stands and has an instant later than this.
    fn first_load_after(&self, instant: Time) -> Result<Option<i64>>;
}

/// The slots of the few loads that can be undone.
pub trait Slots {
    /// The loads that have one, newest first.
    fn undoable(&self) -> Result<Vec<i64>>;

    fn slot(&self, load_id: i64) -> Result<Option<Slot>>;

    fn replace_slot(&self, load_id: i64, slot: &Slot) -> Result<()>;

    fn drop_slot(&self, load_id: i64) -> Result<()>;
}

/// The calls whose revisions are kept. The revisions themselves are rows of a [`super::Part`], and all but the
/// first two methods need [`super::Store::fit_companions`] to have made their tables.
pub trait Calls {
    /// Fails if an older release's journal is yet to be converted.
    fn extent(&self) -> Result<Extent>;

    fn save_extent(&self, extent: &Extent) -> Result<()>;

    fn add_call(&self, call: &Call) -> Result<()>;

    /// Those from this batch on, in order.
    fn calls(&self, from: BatchNumber) -> Result<Vec<Call>>;

    /// The last call that had finished by this time.
    fn call_at(&self, clock: Time) -> Result<Option<Call>>;

    /// Deletes these batches' calls, and their revisions of the target. A call at the end of the range stays, as
    /// the [`crate::revisions::CallKind::Oldest`].
    fn forget_revisions(&self, batches: Range<BatchNumber>) -> Result<()>;

    fn forget_log_revisions(&self, batches: RangeInclusive<BatchNumber>) -> Result<()>;

    /// The error for revisions that are fewer than a load wrote.
    fn lost_revisions(&self, load_id: i64) -> Error;
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RejectId {
    pub load_id: i64,
    /// Its place among that load's.
    pub number: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptReject {
    pub id: RejectId,
    /// It goes when the revisions of the call with this batch do.
    pub batch: BatchNumber,
    pub reject: Reject,
}

/// The source rows that loads set aside.
pub trait Rejected {
    /// Called only if there are any.
    fn add_rejects(&self, rejects: Vec<KeptReject>) -> Result<()>;

    /// Those that are kept of these loads, in order.
    fn rejects(&self, load_ids: RangeInclusive<i64>) -> Result<Vec<KeptReject>>;

    /// The [`LoadRecord::rejected`] of a load.
    fn count_rejected(&self, load_id: i64) -> Result<u64>;

    fn delete_reject(&self, id: RejectId) -> Result<()>;

    /// Deletes those whose batch is this one or an earlier one.
    fn forget_rejects(&self, batch: BatchNumber) -> Result<()>;
}

/// The salted hashes of the keys that no load may bring back.
pub trait SuppressedKeys {
    fn suppressed(&self) -> Result<Vec<String>>;

    fn suppress(&self, hash: &str) -> Result<()>;

    /// Says whether the hash was in the list.
    fn lift(&self, hash: &str) -> Result<bool>;

    /// Text that differs from one dimension to the next.
    fn new_salt(&self) -> Result<String>;
}
