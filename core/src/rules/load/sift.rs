//! The shortcut that passes over a snapshot's unchanged rows by key and hash.
//!
//! It only ever settles a row that [`super::Load::decide`] would find unchanged. Keys are matched by
//! their canonical bytes, so it is used only where those agree with the key's own equality.

use hashbrown::HashTable;
use xxhash_rust::xxh3::xxh3_64;

use crate::binding::Binding;
use crate::data::canonical;
use crate::data::hash::{Hash, row_hash};
use crate::data::row::Cell;
use crate::data::time::INFINITY;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::spec::NullKeys;
use crate::{Result, SqlType};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sifted {
    Unchanged,
    /// To be decided.
    Passed,
    /// To be decided on the key's whole history.
    Doubtful,
    /// An earlier row of this key was settled, and this one differs from it.
    Duplicate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    Unequal,
    Greater,
    AtLeast,
}

/// A test of a row, for a store to put in a query. No comparison with NULL holds.
pub struct Condition<C> {
    pub column: usize,
    pub comparison: Comparison,
    pub value: C,
    /// A NULL in the column passes too.
    pub or_null: bool,
}

impl<H: Host> Context<'_, H> {
    /// What all live versions meet, and no other rows.
    pub fn live_conditions(&self) -> Result<Vec<Condition<H::Cell>>> {
        let binding = self.binding;
        let condition = |column, comparison, value, or_null| Condition {
            column,
            comparison,
            value,
            or_null,
        };
        let mut conditions = Vec::new();
        if let Some(column) = binding.marks.valid_to {
            let open_from = match binding.columns[column].ty {
                SqlType::SmallInt | SqlType::Integer if binding.open_from == INFINITY => {
                    H::Cell::NULL
                }
                _ => self.time_cell(column, binding.axis, binding.open_from)?,
            };
            conditions.push(condition(column, Comparison::AtLeast, open_from, true));
        } else if let Some(flag) = &self.is_current {
            conditions.push(condition(
                flag.column,
                Comparison::Equal,
                flag.yes.clone(),
                false,
            ));
        }
        if let Some(flag) = &self.is_deleted {
            conditions.push(condition(
                flag.column,
                Comparison::Unequal,
                flag.yes.clone(),
                true,
            ));
        }
        if let Some(column) = binding.sequence_column() {
            conditions.push(condition(
                column,
                Comparison::Greater,
                self.integer_cell(column, 0)?,
                true,
            ));
        }
        Ok(conditions)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Passage {
    Unseen,
    /// The key has several live versions, or has yet to catch up, so its rows must be decided.
    Doubtful,
    Settled,
    Passed,
}

struct LiveKey {
    /// The live version's hash; once settled, mixed with the rest of the row that settled it.
    hash: Hash,
    key_end: u32,
    mark: Passage,
}

impl LiveKey {
    fn pass(&mut self) -> Sifted {
        match std::mem::replace(&mut self.mark, Passage::Passed) {
            Passage::Doubtful => Sifted::Doubtful,
            _ => Sifted::Passed,
        }
    }
}

/// The live versions of a target, in the order in which they were read.
pub struct Sift {
    entries: Vec<LiveKey>,
    keys: Vec<u8>,
    /// Positions in `entries`. Built once, when no more will be added.
    index: Option<HashTable<u32>>,
    budget: usize,
    /// A source often comes in the target's order, so the entries after the last match are tried first.
    next: usize,
    settled_keys: u64,
    settled_rows: u64,
    seen: usize,
}

/// Enough to step over a key that has moved or gone.
const LOOKAHEAD: usize = 2;

/// An entry and its share of the index.
const BYTES_PER_KEY: usize = size_of::<LiveKey>() + 10;

impl Sift {
    pub fn new(budget: usize) -> Self {
        let budget = budget.min(u32::MAX as usize);
        Self {
            entries: Vec::new(),
            keys: Vec::new(),
            index: None,
            budget,
            next: 0,
            settled_keys: 0,
            settled_rows: 0,
            seen: 0,
        }
    }

    pub fn bytes_used(&self) -> usize {
        self.entries.len() * BYTES_PER_KEY + self.keys.len()
    }

    /// Adds a live version. Returns false if the budget is spent and the sort must take it instead.
    #[inline]
    pub fn add(&mut self, key: &[u8], hash: Hash) -> bool {
        if self.index.is_none() && self.bytes_used() + key.len() < self.budget {
            self.keys.extend_from_slice(key);
            self.entries.push(LiveKey {
                hash,
                key_end: self.keys.len() as u32,
                mark: Passage::Unseen,
            });
            return true;
        }
        self.doubt(key)
    }

    /// Has a key decided whatever its hash. Returns false if it does not hold the key.
    pub fn doubt(&mut self, key: &[u8]) -> bool {
        let known = self.find(key);
        known
            .inspect(|&position| self.entries[position].mark = Passage::Doubtful)
            .is_some()
    }

    #[inline]
    fn key(&self, position: usize) -> &[u8] {
        let start = position
            .checked_sub(1)
            .map_or(0, |before| self.entries[before].key_end);
        &self.keys[start as usize..self.entries[position].key_end as usize]
    }

    #[cold]
    fn build_index(&mut self) {
        let mut index = HashTable::with_capacity(self.entries.len());
        for position in 0..self.entries.len() {
            let key = self.key(position);
            let hash = xxh3_64(key);
            match index.find(hash, |&other| self.key(other as usize) == key) {
                Some(&first) => {
                    self.entries[first as usize].mark = Passage::Doubtful;
                    self.entries[position].mark = Passage::Passed;
                    self.seen += 1;
                }
                None => {
                    index.insert_unique(hash, position as u32, |&other| {
                        xxh3_64(self.key(other as usize))
                    });
                }
            }
        }
        self.index = Some(index);
    }

    #[inline]
    fn find(&mut self, key: &[u8]) -> Option<usize> {
        if self.index.is_none() {
            self.build_index();
        }
        let is_it = |&position: &usize| {
            self.entries[position].mark == Passage::Unseen && self.key(position) == key
        };
        let position = match (self.next..self.entries.len()).take(LOOKAHEAD).find(is_it) {
            Some(position) => position,
            None => *self
                .index
                .as_ref()?
                .find(xxh3_64(key), |&other| self.key(other as usize) == key)?
                as usize,
        };
        self.next = position + 1;
        Some(position)
    }

    /// Judges a source row by the canonical bytes of its key, of its compared columns, and of the
    /// rest of [`Binding::identity`]. `plain` is [`Sift::is_plain`].
    #[inline]
    pub fn offer(&mut self, key: &[u8], compared: &[u8], rest: &[u8], plain: bool) -> Sifted {
        let Some(position) = self.find(key) else {
            return Sifted::Passed;
        };
        let entry = &mut self.entries[position];
        let hash = row_hash(compared);
        let whole = (u128::from_ne_bytes(hash) ^ u128::from(xxh3_64(rest))).to_ne_bytes();
        match entry.mark {
            Passage::Unseen if plain && entry.hash == hash => {
                (entry.hash, entry.mark) = (whole, Passage::Settled);
                self.seen += 1;
                self.settled_keys += 1;
            }
            Passage::Settled if plain && entry.hash == whole => {}
            Passage::Settled => return Sifted::Duplicate,
            Passage::Passed => return Sifted::Passed,
            Passage::Unseen | Passage::Doubtful => {
                self.seen += 1;
                return entry.pass();
            }
        }
        self.settled_rows += 1;
        Sifted::Unchanged
    }

    /// Whether nothing but a change of value could make a source row matter: it is no deletion,
    /// has no key or time that a load refuses, and has the stamp that `detect` goes by.
    #[inline]
    pub fn is_plain<'c>(binding: &Binding, cell: impl Fn(usize) -> &'c [u8]) -> bool {
        let has_key = binding.spec.null_keys == NullKeys::Allow
            || binding
                .key
                .iter()
                .all(|&column| !canonical::is_null(cell(column)));
        let is_dated = |column| {
            binding
                .axis
                .read(cell(column), &binding.zone)
                .is_some_and(crate::data::time::is_finite)
        };
        has_key
            && binding
                .era()
                .stamp
                .is_none_or(|stamp| !canonical::is_null(cell(stamp)))
            && binding.time.is_none_or(is_dated)
            && binding
                .deleted
                .as_ref()
                .is_none_or(|(column, value)| cell(*column) != value.canonical())
    }

    /// The rows and the distinct keys that were settled.
    pub fn settled(&self) -> (u64, u64) {
        (self.settled_rows, self.settled_keys)
    }

    /// Whether the source lacked any of the keys.
    pub fn has_unseen(&self) -> bool {
        self.seen < self.entries.len()
    }

    /// How to pass this key on, if the source lacked it. Says so once for each.
    pub fn take_unseen(&mut self, key: &[u8]) -> Option<Sifted> {
        let position = self.find(key)?;
        let entry = &mut self.entries[position];
        matches!(entry.mark, Passage::Unseen | Passage::Doubtful).then(|| entry.pass())
    }
}
