//! Text as people write it, into text as Postgres reads it.

mod array;
mod date;
mod date_format;
mod number;
mod settling;
mod speller;

pub use array::push_array_item;
pub use date::{DateShape, date_shape};
pub use number::{Amounts, currency_sign, without_zero_fraction};
pub use settling::{BarePoint, Evidence, Settling};
pub use speller::{Reading, Speller, holds_empty, is_null_word};
