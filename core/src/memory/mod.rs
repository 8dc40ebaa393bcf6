//! A whole dimension in memory: the same rules as in Postgres, with no database.
//!
//! ```
//! use scd2_core::memory::{Call, Dimension, Table};
//! use scd2_core::{Field, SqlType, Value};
//!
//! let day = |city: &str| Table {
//!     fields: vec![Field::new("id", SqlType::BigInt), Field::new("city", SqlType::Text)],
//!     rows: vec![vec![Value::from(1), Value::from(city)]],
//!     ..Table::default()
//! };
//! let mut dimension = Dimension::new("key: id")?;
//! dimension.apply(&[day("Oslo")], &Call::as_of("2024-01-01"))?;
//! let loaded = dimension.apply(&[day("Bergen")], &Call::as_of("2024-02-01"))?;
//! assert_eq!(loaded.counts.versioned, 1);
//! assert_eq!(dimension.table().rows.len(), 2);
//! # Ok::<(), scd2_core::Error>(())
//! ```

mod carrier;
mod data;
mod dimension;
mod form;
mod ledger;
mod rows;
mod saved;
mod shaped;
mod source;
mod store;
mod tables;
mod view;

pub use crate::engine::Loaded;
pub use dimension::{Call, DiffRow, Dimension, Found, PlanRow};
pub use source::Table;
pub use view::{KeyTimeline, Members, Span};
