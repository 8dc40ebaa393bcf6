//! The target's side of the sift: its live versions going in, and the keys that the source lacked coming out.

use std::collections::HashMap;
use std::slice;

use super::encoded::Encoded;
use super::groups::Groups;
use super::job::Job;
use crate::Result;
use crate::binding::Binding;
use crate::data::canonical::{self, Tag};
use crate::data::hash::{Hash, row_hash};
use crate::data::key_map::{HoldsKeyMap, KeyMap, OwnKeyMap};
use crate::data::row::Cell;
use crate::rules::load::{Comparison, Condition, Load, Sift, Sifted, Sweep};
use crate::store::{Pairing, Part, Scanned, ScannedOf, Selection, SortReason, Tables};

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

/// Has the store sift where the rows are, if it can, and leaves in `groups` every key that needs deciding.
///
/// The source is read once, so the pairs that were dropped are counted from the target.
pub(super) fn in_place<T: Tables>(
    job: &Job<T>,
    load: &mut Load<'_>,
    source: &T::Source,
    groups: &mut Groups<T>,
) -> Result<bool> {
    let binding = &*job.binding;
    let may_be_behind = binding.lineage.stamps_since > 0 && !job.tables.is_empty(Part::Log)?;
    if !job.tables.nature().is_remote || may_be_behind {
        return Ok(false);
    }
    job.enter("sifting on the workers");
    let sweeps = load.sweep() == Sweep::Live;
    // Where keys can be missing: the versions that found no partner, and a mark for each source row.
    let mut leftovers = Groups::new(job, &binding.scope)?;
    let mut scope = Encoded::new([&binding.scope, &[], &[], &[]]);
    let mut unpaired: HashMap<Vec<u8>, u64> = HashMap::new();
    let each = |pairing, row: &ScannedOf<'_, T>| {
        job.advance(1);
        scope.fill(row)?;
        match pairing {
            Pairing::SourceRow => {
                load.observe(|column| scope.cell(column));
                groups.put(SortReason::Source(0), row);
                if sweeps {
                    leftovers.put(SortReason::Key, row);
                }
            }
            Pairing::Version { is_alone } => {
                *unpaired.entry(scope.parts()[0].to_vec()).or_default() += 1;
                if sweeps {
                    leftovers.put(SortReason::Source(0), row);
                }
                if !is_alone {
                    groups.put(SortReason::Recheck, row);
                }
            }
            Pairing::LiveVersions(live) => {
                let paired =
                    live.saturating_sub(unpaired.get(scope.parts()[0]).map_or(0, |it| *it));
                if paired > 0 {
                    load.observe(|column| scope.cell(column));
                    load.count_unread(paired - 1);
                    load.count_sifted(paired, paired);
                }
            }
        }
        Ok(())
    };
    if !job.batch(|batch| job.tables.pair(source, &batch.cx.live_conditions()?, each))? {
        return Ok(false);
    }
    // Only now is the source's scope known.
    leftovers.drain(job, |_, leftovers| {
        for group in leftovers.drain(..).filter(|group| !group.is_marked()) {
            let version = group.key();
            if load.can_be_missing(|column| version[column].canonical()) {
                groups.mark(version);
            }
        }
        Ok(())
    })?;
    Ok(true)
}
