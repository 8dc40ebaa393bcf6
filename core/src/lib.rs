//! The rules of slowly changing dimensions, with no database and no I/O.
//!
//! A [`Spec`] is bound to columns ([`binding`]), and a [`load::Load`] then turns one key's stored
//! versions and incoming rows into edits. A [`host::Host`] reads and writes the data;
//! [`memory::Dimension`] is one that keeps it in memory.

#![forbid(unsafe_code)]

pub mod binding;
pub mod canonical;
pub mod context;
pub mod document;
pub mod engine;
pub mod error;
pub mod hash;
pub mod host;
pub mod import;
pub mod integrity;
pub mod load;
pub mod memory;
pub mod parent;
pub mod repair;
pub mod revision;
pub mod row;
pub mod spec;
pub mod state;
pub mod store;
pub mod time;
mod timeline;
mod types;
pub mod undo;
mod value;

pub use error::{Code, Error, Result};
pub use spec::Spec;
pub use types::{Field, SqlType};
pub use value::Value;
