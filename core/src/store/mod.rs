//! What the engine needs from the place that keeps a dimension. Memory and Postgres are stores.
//!
//! A store holds no rule and no procedure: it finds, reads, sorts and writes what it is told to.

mod carrier;
mod catalog;
mod environment;
mod facts;
mod ledger;
mod tables;

pub use crate::rules::kind::LoadKind;
pub use carrier::{Carrier, Greatest, Scanned, SortReason, Sorter};
pub use catalog::{Access, Names, Opening, SourceRelation, Store};
pub use environment::{Environment, Limits};
pub use facts::{FactCounts, FactScope, FactStore, Facts};
pub use ledger::{
    Calls, Head, KeptReject, Ledger, LoadListing, LoadRecord, Loads, RejectId, Rejected, Signature,
    Signatures, Slots, SuppressedKeys,
};
pub(crate) use tables::altered;
pub use tables::{
    CellOf, Estimates, Filter, HostOf, Lookup, Nature, Pairing, Pairs, Part, RowOf, ScannedOf,
    Selection, Tables, miscounted,
};
