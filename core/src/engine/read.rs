//! Reads a load's sources once, and sorts the rows that need deciding.

use super::encoded::Encoded;
use super::groups::Groups;
use super::job::Job;
use super::{pairing, repeats, sift};
use crate::Result;
use crate::data::canonical;
use crate::data::key_map::{HoldsKeyMap, KeyMap, OwnKeyMap};
use crate::rules::load::{Load, Origin, Sift, Sifted, Sweep};
use crate::store::{Carrier, Filter, Greatest, Part, Scanned, Selection, SortReason, Tables};

/// Gives every key that needs deciding, with its source rows.
pub(super) fn sources<T: Tables>(
    job: &Job<T>,
    load: &mut Load<'_>,
    sources: &[T::Source],
) -> Result<Groups<T>> {
    let binding = &*job.binding;
    let carried = binding.carried();
    let is_filled = !job.tables.is_empty(Part::Target)?;
    let mut groups = if is_filled {
        Groups::new(job, &carried)?
    } else {
        Groups::alone(job, &carried)?
    };
    groups.stream = load.stream().cloned();
    if is_filled {
        survey_target(job, load)?;
    } else {
        load.start_empty();
    }

    let first = &sources[0];
    let sifts = is_filled && sift::is_worthwhile(job, load, first)?;
    if sifts && pairing::sift_in_place(job, load, first, &mut groups)? {
        return Ok(groups);
    }
    job.enter("reading the target");
    if sifts {
        let map = sift::of_live_versions(job, load, &mut groups)?;
        sifted(job, load, first, map, &mut groups)?;
    } else if is_filled && repeats::is_worthwhile(job, load, first)? {
        let map = repeats::of_logged_rows(job, load)?;
        sifted(job, load, first, map, &mut groups)?;
    } else {
        job.enter("reading the source");
        for (position, it) in sources.iter().enumerate() {
            source(job, load, it, position, None, &mut groups)?;
        }
    }
    if is_filled && load.sweep() == Sweep::All {
        groups.mark_all_keys(job, Part::Target)?;
    }
    Ok(groups)
}

/// Where the map of stored rows is kept.
enum SiftMap<S> {
    /// In memory that the store's workers sift by too.
    Shared(S),
    Local(OwnKeyMap),
}

/// A map, and this process's way through it.
struct Sifting<'a, S> {
    map: KeyMap<'a>,
    sift: Sift,
    /// Where the map is, if the store's workers sift too.
    shared: Option<&'a S>,
}

/// Reads a source past a map, with the store's workers if it has any, and then looks for missing keys.
fn sifted<T: Tables>(
    job: &Job<T>,
    load: &mut Load<'_>,
    only: &T::Source,
    own: OwnKeyMap,
    groups: &mut Groups<T>,
) -> Result<()> {
    // The load never sees a row that a worker settles.
    let can_share = own.is_whole() && !load.observes_cells();
    let shared = can_share.then(|| job.tables.share(only, &load.sieve, own.map()));
    let held = match shared.transpose()?.flatten() {
        Some(shared) => {
            drop(own);
            SiftMap::Shared(shared)
        }
        None => SiftMap::Local(own),
    };
    let (map, shared) = match &held {
        SiftMap::Shared(shared) => (shared.map(), Some(shared)),
        SiftMap::Local(own) => (own.map(), None),
    };
    let mut sifting = Sifting {
        map,
        sift: Sift::default(),
        shared,
    };
    job.enter("reading the source");
    source(job, load, only, 0, Some(&mut sifting), groups)?;

    let (keys, has_unseen) = sifting.map.tally();
    let by_workers = keys - sifting.sift.keys;
    load.count_unread(by_workers);
    load.count_sifted(sifting.sift.rows + by_workers, keys);
    if has_unseen && load.sweep() == Sweep::Live {
        sift::mark_missing(job, load, &sifting.map, groups)?;
    }
    Ok(())
}

/// Tells the load what it asks of the target as a whole.
fn survey_target<T: Tables>(job: &Job<T>, load: &mut Load<'_>) -> Result<()> {
    let marks = &job.binding.marks;
    if load.seeds_watermarks() {
        let columns = [
            Some(marks.valid_from),
            marks.source_name,
            marks.record_source,
        ];
        let columns = &Vec::from_iter(columns.into_iter().flatten());
        let sightings = Selection {
            part: Part::Target,
            columns,
            conditions: &[],
            is_distinct: true,
        };
        job.tables.scan(&sightings, |row| {
            job.batch(|batch| {
                load.seed_watermark(&batch.cx, &T::Carrier::keep(batch.cx.host, row, columns)?)
            })
        })?;
    }
    if load.weighs_changes() {
        load.set_open_keys(count_live_keys(job)?);
    }
    Ok(())
}

fn count_live_keys<T: Tables>(job: &Job<T>) -> Result<u64> {
    let (binding, mut live) = (&job.binding, 0);
    if binding.marks.show_open() {
        sift::scan_live(job, &[], |_| {
            live += 1;
            Ok(())
        })?;
    } else {
        job.each_key(&binding.outline(), |batch, rows| {
            live += u64::from(
                batch
                    .cx
                    .versions(rows)
                    .last()
                    .is_some_and(|it| it.is_live()),
            );
            Ok(())
        })?;
    }
    Ok(live)
}

/// Streams one source from its watermark on, hashing its values in place.
fn source<T: Tables>(
    job: &Job<T>,
    load: &mut Load<'_>,
    source: &T::Source,
    position: usize,
    mut sifting: Option<&mut Sifting<'_, T::Shared>>,
    groups: &mut Groups<T>,
) -> Result<()> {
    let binding = &*job.binding;
    let observed = [
        &binding.scope,
        binding.time.as_slice(),
        binding.watermark.as_slice(),
    ]
    .concat();
    let mut encoded = match sifting {
        Some(_) => Some(Encoded::for_sieve(&load.sieve, &observed)),
        None => (load.observes_cells()).then(|| Encoded::new([&[], &[], &[], &observed])),
    };
    let mut peak = binding
        .watermark
        .map(|column| job.tables.carrier().greatest(column))
        .transpose()?;
    job.batch(|batch| {
        let cx = &batch.cx;
        let unread = load.unread_rows(cx, position)?;
        let writers = match binding.watermark {
            Some(_) => job
                .tables
                .writers(source, position, load.fit_marks(cx)?.as_ref())?,
            None => None,
        };
        let filter = match (&unread, sifting.as_ref().and_then(|it| it.shared)) {
            (Some(unread), _) => Filter::Meeting(unread),
            (None, Some(shared)) => Filter::Unsettled(shared),
            (None, None) => Filter::All,
        };
        let usages = job.tables.scan_source(source, position, filter, |row| {
            job.advance(1);
            let origin = Origin {
                source: position,
                number: row.number(),
            };
            if let Some(unreadable) = row.unreadable() {
                return job.batch(|batch| {
                    let key = T::Carrier::keep(batch.cx.host, row, &binding.key)?;
                    if load.take_unreadable(&batch.cx, origin, unreadable, &key)? {
                        groups.put(SortReason::SetAside, row);
                    }
                    Ok(())
                });
            }
            if let Some(encoded) = &mut encoded {
                encoded.fill(row)?;
            }
            let cell = |column| {
                encoded
                    .as_ref()
                    .map_or(canonical::NULL, |encoded| encoded.cell(column))
            };
            if load.observe(cell)
                && let Some(peak) = &mut peak
            {
                peak.offer(row);
            }
            let sifted = match (&mut sifting, &encoded) {
                (Some(Sifting { map, sift, .. }), Some(encoded)) => {
                    sift.offer(map, encoded.parts(), load.sieve.is_plain(cell))
                }
                _ => Sifted::Passed,
            };
            match sifted {
                Sifted::Unchanged => {}
                Sifted::Passed => groups.put(SortReason::Source(position), row),
                Sifted::Recheck => {
                    groups.put(SortReason::Source(position), row);
                    groups.put(SortReason::Recheck, row);
                }
                Sifted::Duplicate | Sifted::FurtherDuplicate => job.batch(|batch| {
                    let key = T::Carrier::keep(batch.cx.host, row, &binding.key)?;
                    load.take_duplicate(&batch.cx, origin, &key);
                    if sifted == Sifted::Duplicate {
                        // The row that was passed over is bad too, and only its key is still known.
                        load.take_duplicate(
                            &batch.cx,
                            Origin {
                                number: 0,
                                ..origin
                            },
                            &key,
                        );
                    }
                    Ok(())
                })?,
            }
            Ok(())
        })?;
        load.keep_conventions(position, usages)?;
        let greatest = peak.map(|peak| peak.text()).transpose()?.flatten();
        load.move_watermark(cx, position, greatest, writers)
    })
}
