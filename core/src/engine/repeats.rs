//! The stored side of a change feed's sift: the rows that it can be sent again to no effect.

use hashbrown::HashTable;
use xxhash_rust::xxh3::xxh3_128;

use super::encoded::Encoded;
use super::job::Job;
use super::sift::VersionHashes;
use crate::Result;
use crate::data::hash::{Hash, joined_hash, row_hash};
use crate::data::key_map::OwnKeyMap;
use crate::data::time::Time;
use crate::rules::feed::stored::is_verbatim;
use crate::rules::load::Load;
use crate::store::{Carrier, Part, Tables};

/// The sift reads the whole target and log, which pays only if much of them may be sent again.
pub(super) fn is_worthwhile<T: Tables>(
    job: &Job<T>,
    load: &Load<'_>,
    source: &T::Source,
) -> Result<bool> {
    let mut place = load.sieve.parts[0].iter();
    if !load.can_sift_repeats()
        || job.binding.watermark.is_some()
        || !place.all(|&column| job.tables.carrier().equals_by_bytes(column))
    {
        return Ok(false);
    }
    let guess = job.tables.estimates(source)?;
    Ok(guess.source_rows.is_finite() && 2.0 * guess.source_rows >= guess.target_rows)
}

/// Digests of versions by key, start and hash, as many as there is room for.
struct Digests {
    digests: HashTable<u128>,
    buffer: Vec<u8>,
}

impl Digests {
    fn digest(&mut self, key: &[u8], start: Option<Time>, hash: Hash) -> u128 {
        self.buffer.clear();
        for part in [key, &start.unwrap_or(Time::MIN).to_le_bytes(), &hash] {
            self.buffer.extend_from_slice(part);
        }
        xxh3_128(&self.buffer)
    }

    fn read<T: Tables>(job: &Job<T>, memory: usize) -> Result<Self> {
        // A table that doubles holds both its sizes for a moment.
        let (binding, most) = (&*job.binding, memory / (4 * size_of::<u128>()));
        let mut versions = Self {
            digests: HashTable::new(),
            buffer: Vec::new(),
        };
        let mut hashes = VersionHashes::new(binding, &[binding.marks.valid_from]);
        job.scan(Part::Target, &hashes.columns(), |version| {
            job.advance(1);
            if versions.digests.len() < most {
                let (hash, encoded) = hashes.read(version)?;
                let start = encoded.cell(binding.marks.valid_from);
                let start = binding.axis.read(start, &binding.zone);
                let digest = versions.digest(encoded.parts()[0], start, hash);
                (versions.digests).insert_unique(digest as u64, digest, |&it| it as u64);
            }
            Ok(())
        })?;
        Ok(versions)
    }

    fn has(&mut self, key: &[u8], start: Option<Time>, hash: Hash) -> bool {
        let digest = self.digest(key, start, hash);
        (self.digests.find(digest as u64, |&it| it == digest)).is_some()
    }
}

/// The logged rows whose versions are still there. The log alone would not do, since a key that was
/// deleted from the target by hand comes back when its rows are sent again.
pub(super) fn of_logged_rows<T: Tables>(job: &Job<T>, load: &Load<'_>) -> Result<OwnKeyMap> {
    let (binding, memory) = (&*job.binding, job.limits.memory / 2);
    let mut map = OwnKeyMap::new(memory);
    let Some((log, own)) = binding.event_log() else {
        return Ok(map);
    };
    let mut versions = Digests::read(job, memory)?;
    let others = [log.time, own.kind, own.unchanged];
    let mut encoded = Encoded::for_sieve(&load.sieve, &[&others, &binding.compared[..]].concat());
    let (columns, mut key) = (encoded.order().to_vec(), Vec::new());
    job.scan(Part::Log, &columns, |row| {
        job.advance(1);
        encoded.fill(row)?;
        let cell = |&column: &usize| encoded.cell(column);
        key.clear();
        binding
            .key
            .iter()
            .for_each(|it| key.extend_from_slice(cell(it)));
        let hash = joined_hash(binding.compared.iter().map(cell));
        let time = binding.axis.read(cell(&log.time), &binding.zone);
        let mut starts = [time, binding.first_valid_from].into_iter().flatten();
        if is_verbatim(binding, own, |column| cell(&column))
            && starts.any(|start| versions.has(&key, Some(start), hash))
        {
            let [place, identity, _] = encoded.parts();
            map.add(place, row_hash(identity));
        }
        Ok(())
    })?;
    map.index();
    Ok(map)
}
