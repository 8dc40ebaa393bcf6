//! The row hash: XXH3-128, seed 0, over canonical bytes. It is not cryptographic.

use xxhash_rust::xxh3::xxh3_128;

use crate::data::canonical::{self, Tag};
use crate::data::row::Cell;

/// A hash as the bytes of a uuid, most significant first.
pub type Hash = [u8; 16];

/// Hashes canonical values written one after another.
///
/// Trailing NULLs are dropped, and a lone composite that has any value stands for its fields.
#[inline]
pub fn row_hash(mut row: &[u8]) -> Hash {
    row = canonical::without_trailing_nulls(row);
    while let Some(fields) = canonical::payload(row, Tag::Composite)
        && !fields.is_empty()
        && canonical::values(row).nth(1).is_none()
    {
        row = fields;
    }
    xxh3_128(row).to_be_bytes()
}

/// The row hash of some cells.
///
/// ```
/// use scd2_core::{Value, data::hash::hash_cells};
///
/// let (one, null) = (Value::from(1), Value::NULL);
/// assert_eq!(hash_cells([&one]), hash_cells([&one, &null]));
/// assert_ne!(hash_cells([&one]), hash_cells([&null, &one]));
/// ```
pub fn hash_cells<'a, C: Cell + 'a>(cells: impl IntoIterator<Item = &'a C>) -> Hash {
    joined_hash(cells.into_iter().map(Cell::canonical))
}

/// The row hash of some canonical values.
#[inline]
pub(crate) fn joined_hash<'a>(values: impl Iterator<Item = &'a [u8]>) -> Hash {
    with_joined(values, row_hash)
}

/// Hands over canonical values, one after another. Most rows need no allocation.
#[inline]
pub(crate) fn with_joined<'a, T>(
    mut cells: impl Iterator<Item = &'a [u8]>,
    take: impl FnOnce(&[u8]) -> T,
) -> T {
    let (mut bytes, mut end) = ([0; 384], 0);
    while let Some(cell) = cells.next() {
        let Some(room) = bytes.get_mut(end..end + cell.len()) else {
            let mut parts = vec![&bytes[..end], cell];
            cells.for_each(|cell| parts.push(cell));
            return take(&parts.concat());
        };
        room.copy_from_slice(cell);
        end += cell.len();
    }
    take(&bytes[..end])
}

pub fn to_uuid(hash: Hash) -> String {
    uuid::Uuid::from_bytes(hash).to_string()
}
