//! Arrow's values that go into a page as they are, with no printing.

use arrow_array::cast::AsArray;
use arrow_array::types::{Date32Type, Int32Type, Int64Type, TimestampMicrosecondType};
use arrow_array::{Array, LargeStringArray, StringArray, StringViewArray};
use arrow_buffer::NullBuffer;
use arrow_schema::{DataType, TimeUnit};
use scd2_core::SqlType;
use scd2_core::data::page::Page;
use scd2_core::data::time::from_unix_micros;

use crate::limits::MAX_BYTES;

const MICROS_PER_DAY: i64 = 86_400_000_000;
/// From 1970, the days of the years 1 to 9999. Any other may be infinity, or too far off to load.
const ORDINARY_DAYS: std::ops::Range<i64> = -719_162..2_932_897;

enum Values<'a> {
    Text(&'a StringArray),
    LargeText(&'a LargeStringArray),
    TextViews(&'a StringViewArray),
    Integers(&'a [i32]),
    BigIntegers(&'a [i64]),
    Days(&'a [i32]),
    Micros(&'a [i64]),
}

pub struct Direct<'a> {
    values: Values<'a>,
    nulls: Option<&'a NullBuffer>,
}

impl<'a> Direct<'a> {
    /// For a column whose strings are as a person may have written them.
    pub fn of_written(array: &'a dyn Array) -> Option<Self> {
        let values = match array.data_type() {
            DataType::Utf8 => Values::Text(array.as_string()),
            DataType::LargeUtf8 => Values::LargeText(array.as_string()),
            DataType::Utf8View => Values::TextViews(array.as_string_view()),
            _ => return None,
        };
        let nulls = array.nulls();
        Some(Self { values, nulls })
    }

    /// `None` unless the wanted type counts as the array does.
    pub fn of_ticks(array: &'a dyn Array, ty: &SqlType) -> Option<Self> {
        use {DataType::*, TimeUnit::Microsecond};
        let values = match (array.data_type(), ty) {
            (Int32, SqlType::Integer | SqlType::BigInt) => {
                Values::Integers(array.as_primitive::<Int32Type>().values())
            }
            (Int64, SqlType::BigInt) => {
                Values::BigIntegers(array.as_primitive::<Int64Type>().values())
            }
            (Date32, SqlType::Date) => Values::Days(array.as_primitive::<Date32Type>().values()),
            (Timestamp(Microsecond, None), SqlType::Timestamp(None))
            | (Timestamp(Microsecond, Some(_)), SqlType::Timestamptz(None)) => {
                Values::Micros(array.as_primitive::<TimestampMicrosecondType>().values())
            }
            _ => return None,
        };
        let nulls = array.nulls();
        Some(Self { values, nulls })
    }

    /// `None`, having pushed nothing, for a value that its writer must look at.
    #[inline]
    pub fn push(&self, row: usize, page: &mut Page) -> Option<()> {
        if self.nulls.is_some_and(|it| it.is_null(row)) {
            page.push(None);
            return Some(());
        }
        let ticks = match self.values {
            Values::Text(texts) => return push_text(texts.value(row), page),
            Values::LargeText(texts) => return push_text(texts.value(row), page),
            Values::TextViews(texts) => return push_text(texts.value(row), page),
            Values::Integers(numbers) => numbers[row].into(),
            Values::BigIntegers(numbers) => numbers[row],
            Values::Days(days) => {
                instant(i64::from(days[row]).checked_mul(MICROS_PER_DAY)?)? / MICROS_PER_DAY
            }
            Values::Micros(micros) => instant(micros[row])?,
        };
        page.push_ticks(ticks);
        Some(())
    }
}

#[inline]
fn instant(unix_micros: i64) -> Option<i64> {
    let day = unix_micros.div_euclid(MICROS_PER_DAY);
    ORDINARY_DAYS
        .contains(&day)
        .then(|| from_unix_micros(unix_micros))
}

#[inline]
fn push_text(text: &str, page: &mut Page) -> Option<()> {
    let is_fit = text.len() <= MAX_BYTES && memchr::memchr(0, text.as_bytes()).is_none();
    is_fit.then(|| page.push_written(text))
}
