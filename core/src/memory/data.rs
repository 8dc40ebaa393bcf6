//! All that a dimension in memory holds, and the transaction around a call.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::shaped::Shaped;
use crate::revisions::{BatchNumber, Call, Extent, Slot};
use crate::store::{Head, KeptReject, LoadRecord, Part, Signature};
use crate::{Field, Result};

/// What a call that fails goes back to. Copying it copies no row.
#[derive(Clone, Default)]
pub(super) struct Contents {
    pub head: Head,
    /// In the order of [`Part::ALL`]. Each is absent until a call needs it.
    pub parts: [Option<Shaped>; 4],
    /// The sequence's last value.
    pub last_id: i64,
    pub slots: BTreeMap<i64, Rc<Slot>>,
    pub extent: Extent,
    /// In order.
    pub calls: Vec<Call>,
    pub undone: BTreeMap<i64, Signature>,
    pub suppressed: BTreeSet<String>,
    /// In order.
    pub rejects: Rc<Vec<KeptReject>>,
    /// For each load that retyped columns, those columns as they were.
    pub retyped: BTreeMap<i64, Vec<Field>>,
}

impl Contents {
    pub fn target(&self) -> Option<&Shaped> {
        self.parts[Part::Target as usize].as_ref()
    }

    pub fn parts(&mut self) -> impl Iterator<Item = &mut Shaped> {
        self.parts.iter_mut().flatten()
    }

    pub fn retype(&mut self, fields: &[Field]) -> Result<()> {
        self.parts()
            .filter(|_| !fields.is_empty())
            .try_for_each(|part| part.retype(fields))
    }
}

#[derive(Clone)]
pub(super) struct ListedLoad {
    pub record: LoadRecord,
    pub took_slot: bool,
    pub note: Option<String>,
    /// That of the newest call when it had finished. An older release did not record it.
    pub batch: Option<BatchNumber>,
}

#[derive(Default)]
pub(super) struct Data {
    pub contents: RefCell<Contents>,
    /// In order of their ids, which count from 1.
    pub loads: RefCell<Vec<ListedLoad>>,
}

/// What becomes of the writes of a call that succeeds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Commit,
    RollBack,
}

impl Ending {
    pub fn unless_dry(dry_run: bool) -> Self {
        if dry_run {
            Self::RollBack
        } else {
            Self::Commit
        }
    }
}

impl Data {
    pub fn load(&self, load_id: i64) -> Option<ListedLoad> {
        let position = usize::try_from(load_id).ok()?.checked_sub(1)?;
        self.loads.borrow().get(position).cloned()
    }

    /// Runs a call, and takes back all that it did if it fails.
    pub fn transact<T>(&self, ending: Ending, call: impl FnOnce() -> Result<T>) -> Result<T> {
        let (before, loads) = (self.contents.borrow().clone(), self.loads.borrow().len());
        let result = call();
        let mut contents = self.contents.borrow_mut();
        if ending == Ending::Commit && result.is_ok() {
            contents
                .parts()
                .for_each(|part| part.rows.borrow_mut().commit());
        } else {
            *contents = before;
            contents
                .parts()
                .for_each(|part| part.rows.borrow_mut().roll_back());
            self.loads.borrow_mut().truncate(loads);
        }
        result
    }
}
