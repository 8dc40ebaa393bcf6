//! The calls that revisions belong to.

use serde::{Deserialize, Serialize};

use super::table::BatchNumber;
use crate::data::time::Time;

/// The end of a call that changed something. Its batches are those after the call before it, up to its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    pub batch: BatchNumber,
    pub kind: CallKind,
    /// The load that it made or took back.
    pub load_id: Option<i64>,
    /// As a timestamptz. No call's is earlier than that of the one before it.
    pub finished_at: Time,
}

impl Call {
    /// Whether it is this load, and has its revisions.
    pub fn made(&self, load_id: i64) -> bool {
        self.load_id == Some(load_id) && matches!(self.kind, CallKind::Load | CallKind::FirstLoad)
    }
}

/// The numbers are stored beside those of [`super::Action`], so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CallKind {
    /// The newest call whose revisions are gone. What it left is the oldest state that can be shown.
    Oldest = 10,
    Load = 11,
    /// A large load into a blank dimension. It has no revisions, since it added every row.
    FirstLoad = 12,
    Undo = 13,
    /// An erasure or a pruning. Only what it did to other keys, whose parent it removed, is recorded.
    Removal = 14,
}

impl CallKind {
    pub fn numbered(number: i32) -> Option<Self> {
        use CallKind::{FirstLoad, Load, Oldest, Removal, Undo};
        let all = [Oldest, Load, FirstLoad, Undo, Removal];
        all.into_iter().find(|&it| it as i32 == number)
    }
}

/// How far a dimension's revisions have come. No undo takes it back. Hosts store it as JSON, so a field may be
/// added, with a default, but never changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    /// That of the newest call. Zero before the first.
    pub last_batch: BatchNumber,
    /// When that call finished.
    pub finished_at: Option<Time>,
    /// That of the newest call whose revisions are gone.
    pub forgotten: BatchNumber,
    /// The names of the columns by which a revision knows its row.
    pub address: Vec<String>,
    /// The earliest end that any of the calls took for open, if one had a high date.
    pub open_from: Option<Time>,
    /// The spec of the newest load that stands, or of the first if all are undone.
    pub spec: Option<String>,
}
