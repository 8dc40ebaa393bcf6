//! The engine's store for Postgres: all SQL text, the target's DDL and the companions.
//!
//! It reaches a server only through the traits in [`session`].

#![forbid(unsafe_code)]

mod citus;
mod columns;
mod companion;
mod cursor;
mod fact_column;
mod facts;
pub mod follower;
pub mod housekeeping;
mod intervals;
mod join_query;
mod joins;
mod known_at;
pub mod overview;
mod pushdown;
mod readers;
mod retype;
mod schema;
mod sequence;
pub mod session;
mod source;
pub mod sql;
mod statement;
pub mod status;
mod store;
mod table;
mod tables;
mod target;
pub mod times;
mod views;
mod workers;
mod writers;

pub use companion::ROW_NUMBER;
pub use store::PgStore;
pub use writers::writers;
