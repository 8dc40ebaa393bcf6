//! A target's companions: plain tables beside it, private to its owner, that hold all its state.
//!
//! They share a stem, which is the target's name where that is free: `STEM__scd2_ledger`,
//! `STEM__scd2_revisions`, `STEM__scd2_events` or `STEM__scd2_notes` with `STEM__scd2_undo`, `STEM__scd2_rejects`
//! and `STEM__scd2_erased`.
//! The ledger names its target by `regclass`, which survives a rename and a dump, and the next
//! load moves them to follow it.

mod calls;
mod family;
mod format;
mod head;
mod loads;
mod log;
mod migration;
mod rejects;
mod revisions;
mod search;
mod succession;
mod suppressed;

pub use family::Family;
pub use format::ROW_NUMBER;
pub use head::PgLedger;
pub use log::index_log;
pub use revisions::{ACTION, BATCH, FINISHED_AT, Followed, START};
pub use search::visible;
