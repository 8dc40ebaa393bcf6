//! Slowly changing dimensions, with no database and no I/O.
//!
//! A [`Spec`] is bound to columns ([`binding`]), and the [`rules`] turn one key's stored versions and incoming
//! rows into edits. What those edits replace is kept as [`revisions`].
//! The [`engine`] runs each operation over a [`store`], of which [`memory`] is one, and every host answers with
//! the same [`results`].

#![forbid(unsafe_code)]

pub mod binding;
pub mod data;
pub mod engine;
pub mod memory;
pub mod results;
pub mod revisions;
pub mod rules;
pub mod spec;
pub mod store;

pub use data::error::{Code, Error, Result};
pub use data::types::{Field, SqlType, Typing};
pub use data::value::Value;
pub use spec::Spec;
