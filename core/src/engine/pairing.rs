//! The sift where the rows are, so that only those that differ need travel.

use super::encoded::Encoded;
use super::groups::Groups;
use super::job::Job;
use crate::Result;
use crate::data::canonical::is_null;
use crate::data::row::Cell;
use crate::rules::load::{Load, Sweep};
use crate::store::{Pairing, Pairs, Part, ScannedOf, SortReason, Tables};

/// Leaves in `groups` every key that needs deciding. False, having done nothing, if the store cannot.
pub(super) fn sift_in_place<T: Tables>(
    job: &Job<T>,
    load: &mut Load<'_>,
    source: &T::Source,
    groups: &mut Groups<T>,
) -> Result<bool> {
    let binding = &*job.binding;
    let may_be_stale = binding.lineage.stamps_since > 0;
    if !job.tables.may_pair(source) || (may_be_stale && !job.tables.is_empty(Part::Log)?) {
        return Ok(false);
    }
    job.enter(match job.tables.nature().is_remote {
        true => "sifting on the workers",
        false => "sifting on the server",
    });
    let seeks_missing = load.sweep() == Sweep::Live;
    // The versions that found no partner. A key with a NULL finds none, so its source row leaves a mark here too.
    let mut leftovers = Groups::new(job, &binding.scope)?;
    let mut encoded = Encoded::new([&binding.scope, &[], &[], &binding.key]);
    let (mut all_rows, mut unpaired) = (0, 0);
    let each = |pairing, row: &ScannedOf<'_, T>| {
        job.advance(1);
        encoded.fill(row)?;
        match pairing {
            Pairing::SourceRow => {
                unpaired += 1;
                groups.put(SortReason::Source(0), row);
                if seeks_missing && (binding.key.iter()).any(|&it| is_null(encoded.cell(it))) {
                    leftovers.put(SortReason::Key, row);
                }
            }
            Pairing::Version => leftovers.put(SortReason::Source(0), row),
            Pairing::SourceRows(0) => {}
            Pairing::SourceRows(rows) => {
                all_rows += rows;
                // One row stands for all those of its scope.
                load.observe(|column| encoded.cell(column));
                load.count_unread(rows - 1);
            }
        }
        Ok(())
    };
    let has_paired = job.batch(|batch| {
        let live = &batch.cx.live_conditions()?;
        let pairs = Pairs {
            live,
            seeks_missing,
        };
        job.tables.pair(source, pairs, each)
    })?;
    let paired = all_rows.saturating_sub(unpaired);
    load.count_sifted(paired, paired);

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
    Ok(has_paired)
}
