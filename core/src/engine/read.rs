//! Reads a load's sources once, and sorts the rows that need deciding.

use super::encoded::Encoded;
use super::groups::Groups;
use super::job::Job;
use super::sift;
use crate::rules::host::Host;
use crate::rules::load::{Comparison, Condition, Load, Sift, Sifted, Sweep};
use crate::store::{Carrier, Greatest, Origin, Part, Selection, Tables};
use crate::{Result, data::canonical};

/// Gives every key that needs deciding, with its source rows.
pub(super) fn sources<T: Tables>(
    job: &Job<T>,
    load: &mut Load<'_>,
    sources: &[T::Source],
) -> Result<Groups<T>> {
    let binding = &*job.binding;
    let is_carried = |&column: &usize| {
        binding.columns[column].source.is_some() && Some(column) != binding.watermark
    };
    let carried: Vec<usize> = (0..binding.columns.len()).filter(is_carried).collect();
    let is_filled = !job.tables.is_empty(Part::Target)?;
    let mut groups = if is_filled {
        Groups::new(job, &carried)?
    } else {
        Groups::alone(job, &carried)?
    };
    if is_filled {
        survey_target(job, load)?;
    } else {
        load.start_empty();
    }

    let sifts = is_filled && sift::is_worthwhile(job, load, &sources[0])?;
    if sifts && sift::in_place(job, load, &sources[0], &mut groups)? {
        return Ok(groups);
    }
    job.enter("reading the target");
    let mut sift = sifts
        .then(|| sift::of_live_versions(job, &mut groups))
        .transpose()?;
    job.enter("reading the source");
    for numbered in sources.iter().enumerate() {
        source(job, load, numbered, sift.as_mut(), &mut groups)?;
    }
    match (load.sweep(), &mut sift) {
        (Sweep::All, _) if is_filled => groups.mark_all_keys(job, Part::Target)?,
        (Sweep::Live, Some(sift)) => sift::mark_missing(job, load, sift, &mut groups)?,
        _ => {}
    }
    if let Some((rows, keys)) = sift.as_ref().map(Sift::settled) {
        load.count_sifted(rows, keys);
    }
    Ok(groups)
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
    if binding
        .marks
        .valid_to
        .or(binding.marks.is_current)
        .is_some()
    {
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

/// Streams one source above its watermark, hashing its values in place.
fn source<T: Tables>(
    job: &Job<T>,
    load: &mut Load<'_>,
    source @ (position, _): (usize, &T::Source),
    mut sift: Option<&mut Sift>,
    groups: &mut Groups<T>,
) -> Result<()> {
    let binding = &*job.binding;
    let deleted = Vec::from_iter(binding.deleted.as_ref().map(|(column, _)| *column));
    let mut encoded = match sift {
        Some(_) => Some(Encoded::new(
            binding,
            [&binding.key, &binding.compared, &binding.identity, &deleted],
        )),
        None => load
            .observes_cells()
            .then(|| Encoded::new(binding, [&[], &[], &binding.scope, binding.time.as_slice()])),
    };
    let mut peak = binding
        .watermark
        .map(|column| job.tables.carrier().greatest(column))
        .transpose()?;
    job.batch(|batch| {
        let cx = &batch.cx;
        let above = |(column, mark)| {
            Ok(Condition {
                column,
                comparison: Comparison::Greater,
                value: cx.host.parse(column, mark)?,
                or_null: false,
            })
        };
        let floor = binding
            .watermark
            .zip(load.watermark(position))
            .map(above)
            .transpose()?;
        job.tables.scan_source(source, floor.as_ref(), |row| {
            job.advance(1);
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
            let sifted = match (&mut sift, &encoded) {
                (Some(sift), Some(encoded)) => {
                    let [key, compared, rest] = encoded.parts();
                    sift.offer(key, compared, rest, Sift::is_plain(binding, cell))
                }
                _ => Sifted::Passed,
            };
            match sifted {
                Sifted::Unchanged => {}
                Sifted::Passed => groups.put(Origin::Source(position), row),
                Sifted::Doubtful => {
                    groups.put(Origin::Source(position), row);
                    groups.put(Origin::Doubt, row);
                }
                Sifted::Duplicate => job.batch(|batch| {
                    load.refuse_duplicate(
                        &batch.cx,
                        &T::Carrier::keep(batch.cx.host, row, &binding.key)?,
                    )
                })?,
            }
            Ok(())
        })
    })?;
    if let Some(mark) = peak.map(|peak| peak.text()).transpose()?.flatten() {
        load.set_watermark(position, mark);
    }
    Ok(())
}
