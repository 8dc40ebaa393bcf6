//! Reading and writing one table with ordinary SQL over array parameters, so that constraints,
//! triggers, partitioning and replication all work unaided.

mod read;
mod shape;
mod write;

pub use shape::SqlTable;
pub use write::in_pieces;
