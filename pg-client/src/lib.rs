//! All of scd2 over an ordinary connection: the same engine and the same SQL as the extension's.
//!
//! Start with [`Client`]. Nothing outlasts a call's transaction, so a pooler may stand in between.

#![deny(unsafe_code)]

mod catalog;
mod codec;
mod foreign;
mod link;
mod observer;
mod operations;
mod pq;
mod server;
mod source;
mod transaction;
mod value;

pub use foreign::ForeignRelation;
pub use observer::{Observer, Progress};
pub use operations::{Record, Show};
pub use pq::closed;
pub use scd2_pg_store::results::COUNTS;
pub use source::{Load, Source, outside};
pub use transaction::Client;
