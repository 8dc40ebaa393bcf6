//! A target's companions: plain tables beside it, private to its owner, that hold all its state.
//!
//! They share a stem, which is the target's name where that is free: `STEM__scd2_ledger`,
//! `STEM__scd2_journal`, `STEM__scd2_events` or `STEM__scd2_notes`, and `STEM__scd2_erased`.
//! The ledger names its target by `regclass`, which survives a rename and a dump, and the next
//! load moves them to follow it.

mod family;
mod format;
mod head;
mod loads;
mod log;
mod search;
mod succession;

pub use family::{JOURNAL, LEDGER};
pub use format::ROW_NUMBER;
pub use head::PgLedger;
pub use log::index_log;
