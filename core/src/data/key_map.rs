//! What a sift knows of each key, in flat arrays with no pointers, so that several processes can share it.

use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use xxhash_rust::xxh3::xxh3_64;

use crate::data::hash::Hash;

/// What has become of a key so far.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Unseen,
    /// The key was added twice, or its stamp is stale, so its rows must be decided.
    Recheck,
    Passed,
    /// It was settled, and then a different row came.
    Duplicated,
    /// By a row with this digest of its other columns, which is at least [`Status::SETTLED`].
    Settled(u32),
}

impl Status {
    pub const SETTLED: u32 = 4;

    #[inline]
    fn code(self) -> u32 {
        match self {
            Self::Unseen => 0,
            Self::Recheck => 1,
            Self::Passed => 2,
            Self::Duplicated => 3,
            Self::Settled(digest) => digest,
        }
    }
}

/// Any bytes are a valid entry.
#[repr(C)]
pub struct KeyEntry {
    pub(crate) hash: Hash,
    key_end: u32,
    status: AtomicU32,
}

impl KeyEntry {
    #[inline]
    pub(crate) fn status(&self) -> Status {
        match self.status.load(Relaxed) {
            0 => Status::Unseen,
            1 => Status::Recheck,
            2 => Status::Passed,
            3 => Status::Duplicated,
            digest => Status::Settled(digest),
        }
    }

    /// Says whether the status was still `from`. Another process may have met the key meanwhile.
    #[inline]
    pub(crate) fn change(&self, from: Status, to: Status) -> bool {
        let changed = self
            .status
            .compare_exchange(from.code(), to.code(), Relaxed, Relaxed);
        changed.is_ok()
    }

    pub(crate) fn set(&self, status: Status) {
        self.status.store(status.code(), Relaxed);
    }
}

#[derive(Clone, Copy)]
pub struct KeyMap<'a> {
    /// In the order in which they were added.
    pub entries: &'a [KeyEntry],
    /// Their keys' canonical bytes, end to end.
    pub keys: &'a [u8],
    /// An open hash table, half empty. A bucket's low bits are an entry's position plus one, and the rest are
    /// bits of its key's hash.
    pub buckets: &'a [u32],
}

pub trait HoldsKeyMap {
    fn map(&self) -> KeyMap<'_>;
}

impl<'a> KeyMap<'a> {
    pub fn bytes(&self) -> usize {
        size_of_val(self.entries) + size_of_val(self.keys) + size_of_val(self.buckets)
    }

    #[inline]
    pub(crate) fn key(&self, position: usize) -> &'a [u8] {
        let start = position
            .checked_sub(1)
            .map_or(0, |before| self.entries[before].key_end);
        &self.keys[start as usize..self.entries[position].key_end as usize]
    }

    #[inline]
    fn first_bucket(&self, hash: u64) -> usize {
        (((hash >> 32) * self.buckets.len() as u64) >> 32) as usize
    }

    /// The key's position; or else the bucket for it, and the bits of its hash that go there.
    #[inline]
    fn probe(&self, key: &[u8], hash: u64) -> Result<usize, (usize, u32)> {
        let positions = u32::MAX >> (self.entries.len() as u32 | 1).leading_zeros();
        let (mut bucket, tag) = (self.first_bucket(hash), hash as u32 & !positions);
        while let Some(&taken @ 1..) = self.buckets.get(bucket) {
            let position = (taken & positions) as usize - 1;
            if taken & !positions == tag && self.key(position) == key {
                return Ok(position);
            }
            bucket = if bucket + 1 == self.buckets.len() {
                0
            } else {
                bucket + 1
            };
        }
        Err((bucket, tag))
    }

    #[inline]
    pub(crate) fn find(&self, key: &[u8]) -> Option<usize> {
        self.probe(key, xxh3_64(key)).ok()
    }

    pub(crate) fn hash_of(&self, key: &[u8]) -> Option<Hash> {
        self.find(key).map(|position| self.entries[position].hash)
    }

    /// Has a key decided whatever its hash. Returns false if it does not hold the key.
    pub fn force_recheck(&self, key: &[u8]) -> bool {
        let known = self.find(key);
        known
            .inspect(|&position| self.entries[position].set(Status::Recheck))
            .is_some()
    }

    /// How many keys are settled, and whether any has not been met.
    pub fn tally(&self) -> (u64, bool) {
        let marks = self.entries.iter().map(KeyEntry::status);
        marks.fold((0, false), |(settled, has_unseen), status| match status {
            Status::Settled(_) | Status::Duplicated => (settled + 1, has_unseen),
            Status::Passed => (settled, has_unseen),
            Status::Unseen | Status::Recheck => (settled, true),
        })
    }
}

const BUCKETS_PER_KEY: usize = 2;

/// A map in this process's own memory.
pub struct OwnKeyMap {
    entries: Vec<KeyEntry>,
    keys: Vec<u8>,
    /// Empty until no more will be added.
    buckets: Vec<u32>,
    budget: usize,
    is_whole: bool,
}

impl HoldsKeyMap for OwnKeyMap {
    #[inline]
    fn map(&self) -> KeyMap<'_> {
        KeyMap {
            entries: &self.entries,
            keys: &self.keys,
            buckets: &self.buckets,
        }
    }
}

impl OwnKeyMap {
    pub fn new(budget: usize) -> Self {
        Self {
            entries: Vec::new(),
            keys: Vec::new(),
            buckets: Vec::new(),
            budget: budget.min(u32::MAX as usize),
            is_whole: true,
        }
    }

    /// Returns false if the budget is spent, and the map does not hold the key.
    #[inline]
    pub fn add(&mut self, key: &[u8], hash: Hash) -> bool {
        const BYTES_PER_KEY: usize = size_of::<KeyEntry>() + BUCKETS_PER_KEY * size_of::<u32>();
        let used = self.entries.len() * BYTES_PER_KEY + self.keys.len();
        self.is_whole &= used + key.len() < self.budget;
        if !self.is_whole {
            self.index();
            return self.map().force_recheck(key);
        }
        self.keys.extend_from_slice(key);
        self.entries.push(KeyEntry {
            hash,
            key_end: self.keys.len() as u32,
            status: Status::Unseen.code().into(),
        });
        true
    }

    /// Whether it had room for every key.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// Ends the adding. No key is found before this.
    pub fn index(&mut self) {
        const AT_ONCE: usize = 32;
        if !self.buckets.is_empty() {
            return;
        }
        self.buckets.resize(BUCKETS_PER_KEY * self.entries.len(), 0);
        for first in (0..self.entries.len()).step_by(AT_ONCE) {
            let (positions, mut hashes) = (first..self.entries.len(), [0; AT_ONCE]);
            // Reading these buckets first lets their cache misses overlap.
            for (hash, position) in hashes.iter_mut().zip(positions.clone()) {
                *hash = xxh3_64(self.map().key(position));
            }
            let buckets = hashes.map(|hash| self.buckets[self.map().first_bucket(hash)]);
            black_box(buckets);
            for (hash, position) in hashes.into_iter().zip(positions) {
                match self.map().probe(self.map().key(position), hash) {
                    Ok(first) => {
                        self.entries[first].set(Status::Recheck);
                        self.entries[position].set(Status::Passed);
                    }
                    Err((bucket, tag)) => self.buckets[bucket] = tag | (position as u32 + 1),
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_is_found_at_any_size() {
        for size in [0, 1, 2, 3, 31, 32, 33, 255, 256, 5000] {
            let mut own = OwnKeyMap::new(usize::MAX);
            (0..size).for_each(|key: usize| assert!(own.add(key.to_string().as_bytes(), [0; 16])));
            own.index();
            for key in 0..size + 50 {
                let found = own.map().find(key.to_string().as_bytes());
                assert_eq!(found, (key < size).then_some(key), "of {size}");
            }
        }
    }

    #[test]
    fn a_key_that_comes_twice_is_rechecked_even_past_the_budget() {
        let mut own = OwnKeyMap::new(3 * 33);
        let added = [b"a", b"a", b"b", b"c", b"b"].map(|key| own.add(key, [0; 16]));
        assert_eq!(added, [true, true, true, false, true]);
        assert!(!own.is_whole());
        for key in [b"a", b"b"] {
            let position = own.map().find(key).unwrap();
            assert!(own.entries[position].status() == Status::Recheck);
        }
    }
}
