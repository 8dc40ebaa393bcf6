//! Values as they cross the connection.
//!
//! A plain type travels in its binary form, which no setting bears on. Any other travels as its text.

mod calendar;
mod form;
mod literal;
mod loss;
mod number;
mod plain;

pub use form::{Form, Plain};
pub use literal::encode;
pub use plain::utf8;
