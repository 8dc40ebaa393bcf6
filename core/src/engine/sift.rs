//! The target's side of the sift: its live versions going in, and the keys that the source lacked coming out.

use std::slice;

use super::encoded::Encoded;
use super::groups::Groups;
use super::job::Job;
use crate::Result;
use crate::binding::Binding;
use crate::data::canonical::{self, Tag};
use crate::data::hash::{Hash, row_hash};
use crate::data::key_map::{HoldsKeyMap, KeyMap, OwnKeyMap};
use crate::rules::load::{Comparison, Condition, Load, Sift, Sifted, Sweep};
use crate::store::{Part, Scanned, ScannedOf, Selection, SortReason, Tables};

/// Looking a key up costs about as much as sifting this many rows.
const ROWS_PER_LOOKUP: f64 = 50.0;

/// False where a sift cannot apply, or looking up the source's few keys is cheaper.
pub(super) fn is_worthwhile<T: Tables>(
    job: &Job<T>,
    load: &Load<'_>,
    source: &T::Source,
) -> Result<bool> {
    let nature = job.tables.nature();
    let can_look_up = load.sweep() == Sweep::None && (nature.is_indexed || nature.is_remote);
    if !load.can_sift() || !can_look_up {
        return Ok(load.can_sift());
    }
    let guess = job.tables.estimates(source)?;
    Ok(guess.source_rows * ROWS_PER_LOOKUP >= guess.target_rows)
}

pub(super) fn scan_live<T: Tables>(
    job: &Job<T>,
    columns: &[usize],
    each: impl FnMut(&ScannedOf<'_, T>) -> Result<()>,
) -> Result<()> {
    job.batch(|batch| {
        let conditions = &batch.cx.live_conditions()?;
        job.tables.scan(
            &Selection {
                part: Part::Target,
                columns,
                conditions,
                is_distinct: false,
            },
            each,
        )
    })
}

/// Reads the hashes of versions: the stored ones if those can be trusted.
pub(super) struct VersionHashes {
    encoded: Encoded,
    is_stored: bool,
}

impl VersionHashes {
    pub fn new(binding: &Binding, others: &[usize]) -> Self {
        let stored = binding.trusted_hash();
        let hashed = stored.as_ref().map_or(&*binding.compared, slice::from_ref);
        Self {
            encoded: Encoded::new([&binding.key, hashed, &[], others]),
            is_stored: stored.is_some(),
        }
    }

    pub fn columns(&self) -> Vec<usize> {
        self.encoded.order().to_vec()
    }

    #[inline]
    pub fn read(&mut self, version: &impl Scanned) -> Result<(Hash, &Encoded)> {
        self.encoded.fill(version)?;
        let hashed = self.encoded.parts()[1];
        let hash = match self.is_stored {
            true => canonical::payload(hashed, Tag::Uuid)
                .and_then(|it| Hash::try_from(it).ok())
                .unwrap_or_default(),
            false => row_hash(hashed),
        };
        Ok((hash, &self.encoded))
    }
}

/// Versions that the map has no room for, or whose keys it cannot match, go to the sort with their
/// hashes, and meet their source rows there. So do all if rows may be set aside.
pub(super) fn of_live_versions<T: Tables>(
    job: &Job<T>,
    load: &Load<'_>,
    groups: &mut Groups<T>,
) -> Result<OwnKeyMap> {
    let binding = &*job.binding;
    let mut hashes = VersionHashes::new(binding, &[]);
    let mut own = OwnKeyMap::new(if job.keys_equal_by_bytes() && !load.sets_rows_aside() {
        job.limits.memory
    } else {
        0
    });
    scan_live(job, &hashes.columns(), |version| {
        job.advance(1);
        let (hash, encoded) = hashes.read(version)?;
        if !own.add(encoded.parts()[0], hash) {
            groups.put(SortReason::Tagged(hash), version);
        }
        Ok(())
    })?;
    own.index();
    // A key whose stamp is stale must be decided, whatever its hash.
    let Some(notes) = &binding.log else {
        return Ok(own);
    };
    let mut encoded = Encoded::new([&binding.key, &[], &[], &[]]);
    job.batch(|batch| {
        let value = batch.cx.integer_cell(notes.era, 0)?;
        let conditions = &[Condition {
            column: notes.era,
            comparison: Comparison::AtLeast,
            value,
            or_null: false,
        }];
        let behind = Selection {
            part: Part::Log,
            columns: &binding.key,
            conditions,
            is_distinct: false,
        };
        job.tables.scan(&behind, |note| {
            encoded.fill(note)?;
            if !own.map().force_recheck(encoded.parts()[0]) {
                groups.put(SortReason::Recheck, note);
            }
            Ok(())
        })
    })?;
    Ok(own)
}

/// The sift keeps no values, so keys that went missing are read a second time.
pub(super) fn mark_missing<T: Tables>(
    job: &Job<T>,
    load: &mut Load<'_>,
    map: &KeyMap<'_>,
    groups: &mut Groups<T>,
) -> Result<()> {
    let (binding, mut sift) = (&*job.binding, Sift::default());
    let mut encoded = Encoded::new([&binding.key, &[], &[], &binding.scope]);
    let columns = encoded.order().to_vec();
    scan_live(job, &columns, |version| {
        encoded.fill(version)?;
        if let Some(sifted) = sift.take_unseen(map, encoded.parts()[0])
            && load.can_be_missing(|column| encoded.cell(column))
        {
            groups.put(
                if sifted == Sifted::Recheck {
                    SortReason::Recheck
                } else {
                    SortReason::Key
                },
                version,
            );
        }
        Ok(())
    })
}
