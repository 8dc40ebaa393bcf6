//! Values and what is said about them: canonical bytes, hashes, types, times and errors.

pub mod caller;
pub mod canonical;
pub mod convention;
pub mod error;
pub mod hash;
pub mod key_map;
pub mod literal;
pub mod page;
pub mod row;
pub mod stream;
pub mod time;
pub(crate) mod types;
pub(crate) mod value;
pub mod writers;
