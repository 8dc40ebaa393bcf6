//! libpq, behind types that are safe to use. No other module has unsafe code.

#![allow(unsafe_code)]

mod connection;
mod login;
mod reply;

pub use connection::{Argument, Connection, Notice, Statement, closed};
pub use login::connect;
pub use reply::{ColumnType, Reply};
