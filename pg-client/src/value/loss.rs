//! Whether a type, in taking a cell, drops something of what it says.

use scd2_core::data::row::Cell;
use scd2_core::data::time::Zone;
use scd2_core::{SqlType, Value};

use super::format::BinaryType;

impl BinaryType {
    /// `wire` is what [`BinaryType::parse`] made of `text`.
    #[inline]
    pub fn rounds(self, text: &str, wire: &[u8], ty: &SqlType, zone: &Zone) -> bool {
        let is_whole = || !text.contains(['.', 'e', 'E']);
        let exact = match *ty {
            SqlType::Numeric(Some((_, scale))) if !fits_scale(text, scale) => {
                SqlType::Numeric(None)
            }
            SqlType::Real if text.len() > 6 => SqlType::Numeric(None),
            // A double's own digits may be printed at any length.
            SqlType::Double if text.len() > 15 && is_whole() => SqlType::Numeric(None),
            SqlType::Date if text.len() > 10 => SqlType::Timestamp(None),
            SqlType::Timestamp(Some(..6)) => SqlType::Timestamp(None),
            SqlType::Timestamptz(Some(..6)) => SqlType::Timestamptz(None),
            _ => return false,
        };
        match [text, &self.text(wire, zone)].map(|it| Value::parse(it, &exact, zone)) {
            [Ok(written), Ok(stored)] => !written.same(&stored),
            _ => false,
        }
    }

    /// Whether the text looks like a code, such as `00501`, and is about to become a number.
    #[inline]
    pub fn drops_zeros(self, text: &str) -> bool {
        matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..])
            && (self.is_integer() || matches!(self, Self::Numeric | Self::Float4 | Self::Float8))
    }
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
