//! From the server's messages to rows that a load can read.

mod batch;
mod moves;
mod pgoutput;
mod receiver;
mod rows;
mod spool;

pub use batch::{Batch, BatchLimits, Segment};
pub use pgoutput::{Lsn, Relation, SentColumn, spell_lsn};
pub use receiver::{Course, Receiver};
pub use rows::Rows;
pub use spool::Spool;
