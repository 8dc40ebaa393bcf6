//! The server that has the tables.

mod catalog;
mod server;

pub use catalog::{CatalogColumn, Description, Sought, Survey};
pub use server::{Identity, Source};
