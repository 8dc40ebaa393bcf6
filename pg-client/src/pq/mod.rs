//! libpq, behind types that are safe to use. No other module has unsafe code.

#![allow(unsafe_code)]

mod connection;
mod login;
mod replication;
mod reply;

pub use connection::{Argument, Connection, IsInterrupted, Notice, Statement, closed};
pub use login::{Purpose, connect};
pub use reply::{ColumnType, Reply};
