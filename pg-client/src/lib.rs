//! All of scd2 over an ordinary connection: the same engine and the same SQL as the extension's.
//!
//! Start with [`Client`]. Nothing outlasts a call's transaction, so a pooler may stand in between.
//!
//! A call passes down through these modules:
//!
//! | Module | Does |
//! |---|---|
//! | `operations`, `source` | Turn a call's arguments into a request to core's engine, and its result into records. |
//! | `transaction` | Begins and ends the call's transaction. |
//! | `server`, `catalog` | Answer the store's questions about relations, types and roles. |
//! | `codec`, `value` | Move rows between statements, files and the engine. |
//! | `executor` | Sends the statements, and keeps the first error. |
//! | `follower`, `direct` | Give a follower its calls on the history, and its connections to the source. |
//! | `pq` | Wraps libpq. |
//!
//! Throughout, `wire` is one value's bytes as they cross the connection, and `pins` are the settings that are
//! fixed for one statement.

#![deny(unsafe_code)]

mod catalog;
mod codec;
mod direct;
mod executor;
mod follower;
mod foreign;
mod housekeeping;
mod observer;
mod operations;
mod pq;
mod server;
mod source;
mod transaction;
mod value;

pub use codec::Rounding;
pub use direct::Direct;
pub use foreign::ForeignRelation;
pub use observer::{Observer, Progress, cancelled};
pub use operations::{Record, Show};
pub use pq::closed;
pub use source::{Load, Source, outside};
pub use transaction::{Client, DEFAULT_MEMORY};
