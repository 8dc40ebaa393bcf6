//! A whole dimension in memory: the same rules as in Postgres, with no database.
//!
//! ```
//! use scd2_core::memory::{LoadArguments, Dimension, Table};
//! use scd2_core::{Field, SqlType, Value};
//!
//! let fields = vec![Field::new("id", SqlType::BigInt), Field::new("city", SqlType::Text)];
//! let day = |city: &str| Table::new(fields.clone(), vec![vec![Value::from(1), Value::from(city)]]);
//! let mut dimension = Dimension::new("key: id")?;
//! dimension.apply(&[day("Oslo")], &LoadArguments::as_of("2024-01-01"))?;
//! let loaded = dimension.apply(&[day("Bergen")], &LoadArguments::as_of("2024-02-01"))?;
//! assert_eq!(loaded.counts.versioned, 1);
//! assert_eq!(dimension.table().rows.len(), 2);
//! # Ok::<(), scd2_core::Error>(())
//! ```

mod answers;
mod carrier;
mod data;
mod dimension;
mod file;
mod form;
mod ledger;
mod loading;
mod older;
mod questions;
mod rows;
mod saved;
mod shaped;
mod source;
mod store;
mod tables;
mod view;

pub use crate::engine::Loaded;
pub use dimension::{Dimension, Explained};
pub use loading::LoadArguments;
pub use source::{BadCells, FileOrigin, Table};
pub use view::{Key, KeyTimeline, Members, Span};
