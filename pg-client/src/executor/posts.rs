//! The writes that a call has posted and not yet heard of.

use std::cell::{Cell, RefCell};

use super::settings::PinnedSetting;
use crate::pq::Argument;

pub struct Write {
    pub pins: Vec<PinnedSetting>,
    pub sql: String,
    pub arguments: Vec<Argument>,
    /// How many it must meet.
    pub rows: Option<u64>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Turn {
    #[default]
    Sending,
    /// Lookups are passing the writes that are held.
    ReadingAhead,
    /// More such lookups are likely to follow. Any other statement ends this.
    Holding,
}

#[derive(Default)]
pub(super) struct Posts {
    pub turn: Cell<Turn>,
    pub held: RefCell<Vec<Write>>,
    /// For each statement that was sent and has not been heard of, the rows that it must meet.
    pub sent: RefCell<Vec<Option<u64>>>,
}
