//! Text as people write it, into text as Postgres reads it.

mod array;
mod date;
mod number;
mod speller;

pub use array::push_array_item;
pub use number::without_zero_fraction;
pub use speller::{Speller, holds_empty};
