//! The server's catalog, read by SQL and remembered for as long as it cannot change.

mod names;
mod relations;
mod types;

pub use relations::Relations;
pub use types::{ArrayType, Type, Types};
