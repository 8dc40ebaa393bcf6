//! The process that a call runs in.

use crate::Result;
use crate::data::time::Time;
use crate::rules::load::LEAST_WINDOW;

/// How much the engine holds at once. Results are the same under any limits.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Bytes for the sift, the sort and a batch together.
    pub memory: usize,
    /// How many of a key's newest versions a snapshot reads and checks.
    pub window: usize,
    /// A first load of more keys has no revisions, and one fingerprint for them all.
    pub first_keys: usize,
    /// Whether a new key with one plain row may skip the rules of its input.
    pub shortens_new_keys: bool,
}

impl Limits {
    /// One key to a batch, and each choice of a shortcut made the other way than on a small table.
    pub const LEAST: Self = Self {
        memory: 0,
        window: LEAST_WINDOW,
        first_keys: 0,
        shortens_new_keys: false,
    };

    pub const fn within(memory: usize) -> Self {
        Self {
            memory,
            window: 2 * LEAST_WINDOW,
            first_keys: 1000,
            shortens_new_keys: true,
        }
    }
}

pub trait Environment {
    /// As a timestamptz.
    fn clock(&self) -> Time;

    fn limits(&self) -> Limits;

    /// The name of the zone in which the host's other programs tell the time, if it has one.
    fn local_zone(&self) -> Option<String> {
        None
    }

    fn show_progress(&self, _phase: &str, _rows: u64) {}

    /// Called between small steps of work, to answer a cancel or a lack of memory.
    fn checkpoint(&self) -> Result<()> {
        Ok(())
    }

    /// Called before work that takes this many bytes and has no checkpoint.
    fn require_room(&self, _bytes: usize) -> Result<()> {
        Ok(())
    }
}
