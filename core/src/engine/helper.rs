//! The part of a sift that another process can take on, given a shared map and some of the source's rows.

use super::encoded::Encoded;
use crate::data::key_map::KeyMap;
use crate::rules::load::{Sieve, Sift};
use crate::store::Scanned;

pub struct SiftHelper {
    sieve: Sieve,
    encoded: Encoded,
    sift: Sift,
}

impl SiftHelper {
    pub fn new(sieve: Sieve) -> Self {
        Self {
            encoded: Encoded::for_sieve(&sieve, &[]),
            sift: Sift::default(),
            sieve,
        }
    }

    /// The columns that it reads.
    pub fn columns(&self) -> &[usize] {
        self.encoded.order()
    }

    /// Whether the load need not see this row. One that cannot be read is left for the load to refuse.
    #[inline]
    pub fn settles(&mut self, map: &KeyMap<'_>, row: &impl Scanned) -> bool {
        self.encoded.fill(row).is_ok() && {
            let is_plain = self.sieve.is_plain(|column| self.encoded.cell(column));
            self.sift.settles(map, self.encoded.parts(), is_plain)
        }
    }
}
