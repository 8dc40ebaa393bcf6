//! Writers of an array's values, and the ways to combine them.

use arrow_array::ArrayAccessor;
use scd2_core::{Result, SqlType};

use crate::limits::{MAX_BYTES, too_long};

/// Appends a row's value and gives `true`, or gives `false` for NULL. Types are looked at once, to build it.
pub type Writer<'a> = Box<dyn FnMut(usize, &mut String) -> Result<bool> + 'a>;

/// What a value is written as.
#[derive(Clone, Copy)]
pub enum Form<'a> {
    Sql(&'a SqlType),
    /// Part of a JSON document, where a string is a string even if it looks like JSON.
    Nested,
}

impl<'a> Form<'a> {
    pub fn ty(self) -> &'a SqlType {
        match self {
            Self::Sql(ty) => ty,
            Self::Nested => &SqlType::Jsonb,
        }
    }
}

pub fn each<'a, A: ArrayAccessor + 'a>(
    array: A,
    write: impl Fn(A::Item, &mut String) -> Result<()> + 'a,
) -> Writer<'a> {
    Box::new(move |row, out| write(array.value(row), out).map(|()| true))
}

pub fn quoted_in_json<'a>(write: Writer<'a>, ty: &SqlType) -> Writer<'a> {
    if ty.is_json() {
        json_string(write)
    } else {
        write
    }
}

pub fn json_string(mut write: Writer<'_>) -> Writer<'_> {
    let (mut text, mut quoted) = (String::new(), Vec::new());
    Box::new(move |row, out| {
        text.clear();
        quoted.clear();
        let is_value = write(row, &mut text)?;
        if is_value && serde_json::to_writer(&mut quoted, &text).is_ok() {
            out.push_str(&String::from_utf8_lossy(&quoted));
        }
        Ok(is_value)
    })
}

pub fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_BYTES {
        Err(too_long("cell"))
    } else {
        Ok(())
    }
}
