//! Values as they cross the connection.
//!
//! A [`BinaryType`] travels in its binary form, which no setting bears on. Any other type travels as its text.

mod binary;
mod calendar;
mod format;
mod literal;
mod number;

pub use binary::utf8;
pub use format::{BinaryType, WireFormat};
pub use literal::encode;
