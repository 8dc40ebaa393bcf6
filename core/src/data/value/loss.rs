//! A file's cell that says more than its column can hold.

use crate::data::error::excerpt;
use crate::data::time::Zone;
use crate::{Code, Error, Result, SqlType};

impl SqlType {
    /// False for most cells, which then need no [`SqlType::require_whole`].
    #[inline]
    pub fn may_lose(&self, text: &str) -> bool {
        may_round(self, text) || drops_zeros(self, text)
    }

    /// Fails if a cell lost something as a value of this type, which its store prints as `stored`.
    pub fn require_whole(&self, column: &str, text: &str, stored: &str, zone: &Zone) -> Result<()> {
        if !drops_zeros(self, text) && self.keeps_all(text, stored, zone) {
            return Ok(());
        }
        let change = format!(
            "\"{}\" becomes {} as {self}",
            excerpt(text),
            excerpt(stored)
        );
        Err(Error::new(Code::InvalidValue, change).hint(format!(
            "Give the column a type that holds it with `--type {column}=TYPE`, or pass `--type {column}={self}` to store it that way."
        )))
    }
}

/// False for most cells that lose nothing, and for none that does.
#[inline]
fn may_round(ty: &SqlType, text: &str) -> bool {
    let decimals = || {
        let fraction = text.split_once('.').map_or("", |it| it.1);
        fraction.bytes().take_while(u8::is_ascii_digit).count() as i32
    };
    match ty {
        SqlType::Numeric(Some((_, scale))) => !fits_scale(text, *scale),
        SqlType::Real => text.len() > 6,
        // A double's own digits may be printed at any length.
        SqlType::Double => text.len() > 15 && !text.contains(['.', 'e', 'E']),
        SqlType::Date => text.len() > 10,
        SqlType::Timestamp(digits) | SqlType::Timestamptz(digits) => {
            text.len() > 20 && decimals() > digits.unwrap_or(6)
        }
        SqlType::Varchar(Some(size)) => text.len() > *size as usize,
        SqlType::Array(element) => !matches!(**element, SqlType::Other(_) | SqlType::Double),
        SqlType::Other(name) if name == "money" => decimals() > 2,
        SqlType::Other(name) if name.starts_with("time") || name.starts_with("interval") => {
            decimals() > if name.contains('(') { 0 } else { 6 }
        }
        _ => false,
    }
}

/// Whether the text looks like a code, such as `00501`, and is about to become a number.
#[inline]
fn drops_zeros(ty: &SqlType, text: &str) -> bool {
    matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]) && ty.is_number()
}

#[inline]
fn fits_scale(text: &str, scale: i32) -> bool {
    let digits = text.bytes().rev().take_while(u8::is_ascii_digit).count();
    match text.as_bytes()[..text.len() - digits] {
        [] | [b'-'] => scale >= 0,
        [.., b'.'] => digits as i64 <= scale.into(),
        _ => false,
    }
}
