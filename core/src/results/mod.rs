//! The rows that operations answer with, shaped once for every host.
//!
//! A row's fields are the SQL function's columns, in order. A host says only how it gives a value to its caller,
//! by way of [`Present`], and then serialises the row.

mod present;
mod rows;
pub mod status;

pub use present::{AsJson, Present};
pub use rows::{
    COUNTS, DiffRow, FixRow, HistoryRow, LoadRow, PlanRow, Timed, ViolationRow, key, version,
};
