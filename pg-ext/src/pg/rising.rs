//! Watches whether a scan's rows come in the order that a sort would give them.

use std::cmp::Ordering;

use bumpalo::Bump;
use pgrx::pg_sys::Datum;

use super::columns::{ColumnTypes, Streamed};

pub(super) struct RisingKeys<'a> {
    columns: &'a ColumnTypes,
    /// The columns whose values may be stored compressed, or elsewhere.
    varlenas: Vec<usize>,
    arena: Bump,
    /// The last row's key, in the arena.
    last: Vec<Datum>,
}

impl<'a> RisingKeys<'a> {
    pub fn new(columns: &'a ColumnTypes) -> Self {
        let varlenas = (0..columns.types.len()).filter(|&it| columns.types[it].is_varlena());
        Self {
            columns,
            varlenas: varlenas.collect(),
            arena: Bump::new(),
            last: Vec::new(),
        }
    }

    /// Whether the row's key has no NULL and is greater than the last, and the row is no larger than it is stored.
    #[inline]
    pub fn takes(&mut self, row: &Streamed<'_>) -> bool {
        let (columns, key) = (self.columns, &self.columns.binding.key);
        let values = row.values(columns);
        // SAFETY: the row has checked its types, and the last key is a copy of such values.
        unsafe {
            let is_toasted = |value: Datum| {
                let value = value.cast_mut_ptr();
                pgrx::varatt_is_1b_e(value) || pgrx::varatt_is_4b_c(value)
            };
            if (self.varlenas.iter()).any(|&it| values[it].is_some_and(is_toasted)) {
                return false;
            }
            let mut order = Ordering::Equal;
            for (part, &column) in key.iter().enumerate() {
                let Some((value, by)) = values[column].zip(columns.orders[column].as_ref()) else {
                    return false;
                };
                let last = self.last.get(part);
                order =
                    order.then_with(|| last.map_or(Ordering::Greater, |&it| by.compare(value, it)));
            }
            self.arena.reset();
            self.last.clear();
            let copy = |&it: &usize| Some(columns.types[it].copy(values[it]?, &self.arena));
            self.last.extend(key.iter().filter_map(copy));
            order.is_gt()
        }
    }
}
