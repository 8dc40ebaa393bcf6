//! The shortcut that passes over a snapshot's unchanged rows, and a feed's repeated ones, by key and hash.
//!
//! It only ever settles a row that [`super::Load::decide`] would find unchanged. Keys are matched by
//! their canonical bytes, so it is used only where those agree with the key's own equality.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::binding::{Binding, Deletion};
use crate::data::canonical::{self, Tag};
use crate::data::hash::row_hash;
use crate::data::key_map::{KeyEntry, KeyMap, Status};
use crate::data::time::is_finite;
use crate::spec::{Input, NullKeys};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sifted {
    Unchanged,
    /// To be decided.
    Passed,
    /// To be decided on the key's whole history.
    Recheck,
    /// An earlier row of this key was settled, and this is the first to differ from it.
    Duplicate,
    /// A further row of such a key.
    FurtherDuplicate,
}

/// What a sift looks at in a source row. It is data, so that another process can be told.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sieve {
    /// The columns that a row is found by, those that are hashed, and the rest of [`Binding::identity`].
    pub parts: [Vec<usize>; 3],
    required: Vec<usize>,
    time: Option<usize>,
    deletion: Option<Deletion>,
}

impl Sieve {
    pub fn new(binding: &Binding) -> Self {
        let (key, identity) = (binding.key.clone(), binding.identity.clone());
        let has_keys = binding.spec.null_keys != NullKeys::Allow;
        let required = key.iter().copied().filter(|_| has_keys);
        Self {
            required: required.chain(binding.stamp).collect(),
            parts: match binding.spec.input {
                Input::Changes => [[&key[..], &binding.order].concat(), identity, Vec::new()],
                _ => [key, binding.compared.clone(), identity],
            },
            time: binding.time,
            deletion: binding.deleted.clone(),
        }
    }

    /// The columns that [`Sieve::is_plain`] looks at.
    pub fn tested(&self) -> Vec<usize> {
        let deletion = self.deletion.as_ref().map(|it| it.column);
        let required = self.required.iter().copied();
        required.chain(self.time).chain(deletion).collect()
    }

    /// Whether nothing but a change of value could make a source row matter: it is no deletion,
    /// has no key or time that a load refuses, and has the stamp that `detect` goes by.
    #[inline]
    pub fn is_plain<'c>(&self, cell: impl Fn(usize) -> &'c [u8]) -> bool {
        let is_dated = |column| {
            let tags = [Tag::Timestamptz, Tag::Timestamp, Tag::Date, Tag::Integer];
            let ticks = |tag| canonical::as_i64(cell(column), tag);
            tags.into_iter().find_map(ticks).is_some_and(is_finite)
        };
        self.required
            .iter()
            .all(|&column| !canonical::is_null(cell(column)))
            && self.time.is_none_or(is_dated)
            && self
                .deletion
                .as_ref()
                .is_none_or(|it| !it.is_marked(cell(it.column)))
    }
}

/// One reader's way through a map. Rows are given as the canonical bytes of [`Sieve::parts`].
#[derive(Default)]
pub struct Sift {
    /// A source often comes in the map's order, so the entries after the last match are tried first.
    next: usize,
    /// The rows that [`Sift::offer`] found unchanged, and their distinct keys.
    pub rows: u64,
    pub keys: u64,
}

/// Enough to step over a key that has moved or gone.
const LOOKAHEAD: usize = 2;

/// The status that a row leaves if it can settle the entry.
#[inline]
fn settling(entry: &KeyEntry, [_, hashed, rest]: [&[u8]; 3], is_plain: bool) -> Option<Status> {
    (is_plain && entry.hash == row_hash(hashed))
        .then(|| Status::Settled((xxh3_64(rest) as u32).max(Status::SETTLED)))
}

impl Sift {
    #[inline]
    fn find<'m>(&mut self, map: &KeyMap<'m>, key: &[u8]) -> Option<&'m KeyEntry> {
        // The second entry of a key is never unseen.
        let is_it = |&position: &usize| {
            map.entries[position].status() == Status::Unseen && map.key(position) == key
        };
        let mut ahead = (self.next..map.entries.len()).take(LOOKAHEAD);
        let position = ahead.find(is_it).or_else(|| map.find(key))?;
        self.next = position + 1;
        Some(&map.entries[position])
    }

    /// Settles a row if it is the first of its key, and unchanged. Any other must go to [`Sift::offer`].
    #[inline]
    pub fn settles(&mut self, map: &KeyMap<'_>, row: [&[u8]; 3], is_plain: bool) -> bool {
        self.find(map, row[0]).is_some_and(|entry| {
            settling(entry, row, is_plain)
                .is_some_and(|status| entry.change(Status::Unseen, status))
        })
    }

    #[inline]
    pub fn offer(&mut self, map: &KeyMap<'_>, row: [&[u8]; 3], is_plain: bool) -> Sifted {
        let Some(entry) = self.find(map, row[0]) else {
            return Sifted::Passed;
        };
        let settled = settling(entry, row, is_plain);
        let is_first = entry.change(Status::Unseen, settled.unwrap_or(Status::Passed));
        match entry.status() {
            status if Some(status) == settled => {
                self.rows += 1;
                self.keys += u64::from(is_first);
                Sifted::Unchanged
            }
            Status::Settled(_) => {
                entry.set(Status::Duplicated);
                Sifted::Duplicate
            }
            Status::Duplicated => Sifted::FurtherDuplicate,
            _ => pass(entry),
        }
    }

    /// How to pass this key on, if the source lacked it. Says so once for each.
    pub fn take_unseen(&mut self, map: &KeyMap<'_>, key: &[u8]) -> Option<Sifted> {
        // Most keys are settled by now, and none of those is a second entry.
        let is_settled = |entry: &KeyEntry| matches!(entry.status(), Status::Settled(_));
        if map.entries.get(self.next).is_some_and(is_settled) && map.key(self.next) == key {
            self.next += 1;
            return None;
        }
        let entry = self.find(map, key)?;
        matches!(entry.status(), Status::Unseen | Status::Recheck).then(|| pass(entry))
    }
}

fn pass(entry: &KeyEntry) -> Sifted {
    let needs_recheck = entry.status() == Status::Recheck;
    entry.set(Status::Passed);
    if needs_recheck {
        Sifted::Recheck
    } else {
        Sifted::Passed
    }
}
