//! All that a dimension in memory holds, and the transaction around a call.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::shaped::Shaped;
use crate::rules::undo::Slot;
use crate::store::{Chunk, Head, Record};
use crate::{Field, Result};

/// What a call that fails goes back to. Copying it copies no row.
#[derive(Clone, Default)]
pub(super) struct Contents {
    pub head: Head,
    /// Absent until the first load creates it.
    pub target: Option<Shaped>,
    pub log: Option<Shaped>,
    /// The sequence's last value.
    pub last_id: i64,
    pub slots: BTreeMap<i64, Rc<Slot>>,
    pub chunks: BTreeMap<Chunk, Rc<str>>,
    pub undone: BTreeSet<i64>,
    pub suppressed: BTreeSet<String>,
    /// For each load that retyped columns, those columns as they were.
    pub retyped: BTreeMap<i64, Vec<Field>>,
}

impl Contents {
    pub fn parts(&mut self) -> impl Iterator<Item = &mut Shaped> {
        self.target.iter_mut().chain(&mut self.log)
    }

    pub fn retype(&mut self, fields: &[Field]) -> Result<()> {
        self.parts()
            .filter(|_| !fields.is_empty())
            .try_for_each(|part| part.retype(fields))
    }
}

#[derive(Default)]
pub(super) struct Data {
    pub contents: RefCell<Contents>,
    /// Each load in order, and whether it took a slot.
    pub loads: RefCell<Vec<(Record, bool)>>,
}

impl Data {
    /// Runs a call, and takes back all that it did if it fails, or unless it `commits`.
    pub fn transact<T>(&self, commits: bool, call: impl FnOnce() -> Result<T>) -> Result<T> {
        let (before, loads) = (self.contents.borrow().clone(), self.loads.borrow().len());
        let result = call();
        let mut contents = self.contents.borrow_mut();
        if commits && result.is_ok() {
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
