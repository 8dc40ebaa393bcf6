//! What Postgres prints for arrays, composites and ranges, into canonical bytes.

use scd2_core::data::canonical::{self as put, Tag};
use scd2_core::data::error::excerpt;
use scd2_core::data::literal::{self, Item, Range};
use scd2_core::data::time::Zone;
use scd2_core::{Code, Error, Result};

use super::binary::utf8;
use super::format::WireFormat;

/// Appends the canonical bytes of a value as it travels.
#[inline]
pub fn encode(format: &WireFormat, wire: Option<&[u8]>, out: &mut Vec<u8>) -> Result<()> {
    match (format, wire) {
        (WireFormat::Binary(binary), Some(wire)) => binary.encode(wire, out),
        _ => encode_text(format, wire.map(utf8).as_deref(), out),
    }
}

fn encode_text(format: &WireFormat, text: Option<&str>, out: &mut Vec<u8>) -> Result<()> {
    let Some(text) = text else {
        put::put_null(out);
        return Ok(());
    };
    let malformed = || {
        let message = format!("\"{}\" is not a value of its type", excerpt(text));
        Error::new(Code::InvalidValue, message)
    };
    match format {
        WireFormat::Binary(binary) => {
            let mut wire = Vec::new();
            binary.parse(text, &binary.widest(), &Zone::UTC, &mut wire)?;
            binary.encode(&wire, out)
        }
        WireFormat::Printed(_) => {
            put::put_sized(out, Tag::Text, text.as_bytes());
            Ok(())
        }
        WireFormat::Array(element, delimiter) => {
            let (lower_bounds, rest) = literal::lower_bounds(text).ok_or_else(malformed)?;
            let items = literal::array(rest, *delimiter).ok_or_else(malformed)?;
            encode_array(element, &lower_bounds, &items, out)
        }
        WireFormat::Vector(element) => {
            let items = text.split_whitespace().map(|it| Item::Text(it.into()));
            encode_array(element, &[0], &Vec::from_iter(items), out)
        }
        WireFormat::Composite(fields) => {
            let mut parts = literal::composite(text).ok_or_else(malformed)?.into_iter();
            put::put_nested(out, Tag::Composite, |out| {
                for field in fields {
                    encode_text(field, parts.next().flatten().as_deref(), out)?;
                }
                parts
                    .all(|it| it.is_none())
                    .then_some(())
                    .ok_or_else(malformed)
            })
        }
        WireFormat::Range(bound) => {
            encode_range(bound, &literal::range(text).ok_or_else(malformed)?, out)
        }
        WireFormat::Multirange(bound) => {
            let ranges = literal::multirange(text).ok_or_else(malformed)?;
            put::put_nested(out, Tag::Array, |out| {
                ranges
                    .iter()
                    .try_for_each(|it| encode_range(bound, it, out))
            })
        }
    }
}

/// `lower_bounds` is empty for an array that counts from 1.
fn encode_array(
    element: &WireFormat,
    lower_bounds: &[i64],
    items: &[Item<'_>],
    out: &mut Vec<u8>,
) -> Result<()> {
    if lower_bounds.is_empty() {
        return encode_items(element, items, out);
    }
    put::put_nested(out, Tag::ShiftedArray, |out| {
        for &bound in lower_bounds {
            put::put_i64(out, Tag::Integer, bound);
        }
        encode_items(element, items, out)
    })
}

fn encode_items(element: &WireFormat, items: &[Item<'_>], out: &mut Vec<u8>) -> Result<()> {
    put::put_nested(out, Tag::Array, |out| {
        items.iter().try_for_each(|item| match item {
            Item::Null => encode_text(element, None, out),
            Item::Text(text) => encode_text(element, Some(text), out),
            Item::Array(inner) => encode_items(element, inner, out),
        })
    })
}

fn encode_range(bound: &WireFormat, range: &Range<'_>, out: &mut Vec<u8>) -> Result<()> {
    put::put_nested(out, Tag::Range, |out| {
        if let Range::Between { lower, upper } = range {
            encode_text(bound, lower.text.as_deref(), out)?;
            encode_text(bound, upper.text.as_deref(), out)?;
            put::put_bool(out, lower.is_inclusive);
            put::put_bool(out, upper.is_inclusive);
        }
        Ok(())
    })
}
