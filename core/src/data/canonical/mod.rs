//! Canonical bytes: the one spelling of a value, which is compared and hashed.
//!
//! The format is frozen, since stored hashes depend on it. A value is a tag byte and a payload.
//! Integers are little-endian, and `sized` is a u32 byte count followed by that many bytes.
//!
//! | Tag | Values | Payload |
//! |---|---|---|
//! | `00` | NULL | none |
//! | `01` | boolean | `00` or `01` |
//! | `02` | any whole number that fits 64 bits | i64 |
//! | `03` | any other number | sized: a sign byte (`00` +, `01` -, `02` NaN, `03` +infinity, `04` -infinity); if finite, the i32 power of 10000 of the first digit, then u16 base-10000 digits, with no zero at either end |
//! | `04` | text, enum labels, output of other types | sized UTF-8 |
//! | `05` | bytea | sized |
//! | `06` | date | i64 days from 2000-01-01; the least and greatest i64 are the infinities |
//! | `07`, `08` | timestamp, timestamptz | i64 microseconds from 2000-01-01 (UTC), infinities likewise |
//! | `09` | uuid | its 16 bytes |
//! | `0a` | json, jsonb | sized: one value, of tag `00` to `04`, `0b` or `0f` |
//! | `0b` | array, multirange | sized: the elements, one array per dimension |
//! | `0c` | composite | sized: the fields, less trailing NULLs |
//! | `0d` | range | sized: nothing if empty, else lower bound, upper bound (NULL if unbounded), and a boolean each for "inclusive" |
//! | `0e` | array with a lower bound other than 1 | sized: each dimension's lower bound, then the array |
//! | `0f` | JSON object | sized: text key and value in turn, by key bytewise; the last duplicate wins |
//!
//! A float is the shortest decimal that reads back as it.

mod json;
mod number;

pub use json::{MAX_JSON_DEPTH, put_json};
pub use number::{Sign, put_decimal, put_float, put_number};

pub const NULL: &[u8] = &[Tag::Null as u8];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Tag {
    Null,
    Boolean,
    Integer,
    Decimal,
    Text,
    Bytes,
    Date,
    Timestamp,
    Timestamptz,
    Uuid,
    Json,
    Array,
    Composite,
    Range,
    ShiftedArray,
    Object,
}

const SIZED_HEADER: usize = 5;

#[inline]
pub fn put_null(out: &mut Vec<u8>) {
    out.push(Tag::Null as u8);
}

#[inline]
pub fn put_bool(out: &mut Vec<u8>, value: bool) {
    out.extend_from_slice(&of_bool(value));
}

#[inline]
pub fn of_bool(value: bool) -> [u8; 2] {
    [Tag::Boolean as u8, value.into()]
}

/// An integer, date, timestamp or timestamptz.
#[inline]
pub fn put_i64(out: &mut Vec<u8>, tag: Tag, value: i64) {
    out.extend_from_slice(&of_i64(tag, value));
}

#[inline]
pub fn of_i64(tag: Tag, value: i64) -> [u8; 9] {
    let mut bytes = [tag as u8; 9];
    bytes[1..].copy_from_slice(&value.to_le_bytes());
    bytes
}

#[inline]
pub fn put_uuid(out: &mut Vec<u8>, value: &[u8; 16]) {
    out.extend_from_slice(&of_uuid(value));
}

#[inline]
pub fn of_uuid(value: &[u8; 16]) -> [u8; 17] {
    let mut bytes = [Tag::Uuid as u8; 17];
    bytes[1..].copy_from_slice(value);
    bytes
}

/// Text or bytes.
#[inline]
pub fn put_sized(out: &mut Vec<u8>, tag: Tag, payload: &[u8]) {
    out.extend_from_slice(&sized_header(tag, payload));
    out.extend_from_slice(payload);
}

#[inline]
pub fn sized_header(tag: Tag, payload: &[u8]) -> [u8; SIZED_HEADER] {
    let mut header = [tag as u8; SIZED_HEADER];
    header[1..].copy_from_slice(&(payload.len() as u32).to_le_bytes());
    header
}

/// A value made of the values that `fill` writes.
pub fn put_nested<T>(out: &mut Vec<u8>, tag: Tag, fill: impl FnOnce(&mut Vec<u8>) -> T) -> T {
    put_sized(out, tag, &[]);
    let start = out.len();
    let result = fill(out);
    if tag == Tag::Composite {
        let kept = without_trailing_nulls(&out[start..]).len();
        out.truncate(start + kept);
    }
    let size = (out.len() - start) as u32;
    out[start - 4..start].copy_from_slice(&size.to_le_bytes());
    result
}

#[inline]
pub fn is_null(value: &[u8]) -> bool {
    value.first() == NULL.first()
}

/// The payload of a value with this tag, less any size.
#[inline]
pub fn payload(value: &[u8], tag: Tag) -> Option<&[u8]> {
    let (&first, _) = value.split_first()?;
    let header = if fixed_size(first).is_some() {
        1
    } else {
        SIZED_HEADER
    };
    value.get(header..).filter(|_| first == tag as u8)
}

#[inline]
pub fn as_i64(value: &[u8], tag: Tag) -> Option<i64> {
    Some(i64::from_le_bytes(payload(value, tag)?.try_into().ok()?))
}

pub fn as_bool(value: &[u8]) -> Option<bool> {
    payload(value, Tag::Boolean).map(|byte| byte == [1])
}

pub fn as_text(value: &[u8]) -> Option<&str> {
    std::str::from_utf8(payload(value, Tag::Text)?).ok()
}

#[inline]
fn fixed_size(tag: u8) -> Option<usize> {
    match tag {
        0 => Some(1),
        1 => Some(2),
        2 | 6..=8 => Some(9),
        9 => Some(17),
        _ => None,
    }
}

/// Splits values written one after another.
pub fn values(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let size = match fixed_size(*rest.first()?) {
            Some(size) => size,
            None => SIZED_HEADER + u32::from_le_bytes(*rest[1..].first_chunk()?) as usize,
        };
        rest.split_off(..size)
    })
}

#[inline]
pub(crate) fn without_trailing_nulls(row: &[u8]) -> &[u8] {
    if row.last() != NULL.first() {
        return row;
    }
    let (mut end, mut kept) = (0, 0);
    for value in values(row) {
        end += value.len();
        if !is_null(value) {
            kept = end;
        }
    }
    &row[..kept]
}
