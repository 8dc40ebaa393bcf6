//! Snapshots older than the newest one loaded (rule 9 of `docs/spec.md`).

use std::collections::BTreeMap;

use super::events::{self, Event};
use super::{Verdicts, Version, late, live_at};
use crate::binding::Era;
use crate::data::row::{Cell, Row, copy, differ};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::spec::{Input, Late};
use crate::{Code, Error, Result};

/// What an old snapshot says of a key: its row, or `None` where it is missing.
pub(crate) struct Glimpse<C> {
    pub time: Time,
    pub row: Option<Row<C>>,
}

/// Deals with old snapshots, in order of time, as `late` says. `instants` are those of the
/// snapshots loaded before, in order, and `reaches_newest` says that the source has the last of those too.
pub(crate) fn apply<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    glimpses: Vec<Glimpse<H::Cell>>,
    (instants, reaches_newest): (&[Time], bool),
    verdicts: &mut Verdicts,
) -> Result<Vec<Version<H::Cell>>> {
    let (binding, era) = (cx.binding, cx.binding.era());
    let mut incoming = Vec::new();
    for Glimpse { time, row } in glimpses {
        let is_row = row.is_some();
        // Old extracts that come alone are meant to be spliced. With the newest, they are an archive read again.
        let is_reread = binding.spec.input == Input::StackedSnapshots
            && (binding.spec.late() != Late::Splice
                || (reaches_newest && instants.binary_search(&time).is_ok()));
        let event = match row {
            Some(mut row) => {
                if let Some(live) = live_at(stored, time) {
                    excuse_newcomers(era, live, (time, is_reread), &mut row);
                }
                Event {
                    fresh: true,
                    ending: cx.ending(&row),
                    ..Event::new(row, time, None, era.number)
                }
            }
            None => Event::new(
                cx.empty_row(),
                time,
                binding.spec.missing_ending(),
                era.number,
            ),
        };
        if let Some(last) = stored.last().filter(|_| event.ending.is_none()) {
            cx.require_fixed(&last.row, &event.row, binding.transition.last_era)?;
        }
        // A fixed first start claims time in which the key was not yet seen.
        let before_first = !is_row
            && live_at(stored, time).is_some_and(|it| Some(it.from) == binding.first_valid_from);
        let agrees =
            before_first || events::agrees(stored, &event, |old, new| cx.is_change(old, new));
        let new_column = era.fill(|_| binding.transition.last_era).next();
        match (binding.spec.late(), new_column) {
            (Late::Error, _) if !agrees => {
                return Err(late(cx.show_time(time)).blaming(&event.row, &binding.time));
            }
            (Late::Skip, _) if !agrees => verdicts.late.extend(is_row.then_some(time)),
            (Late::Splice, Some(column)) if !is_reread => {
                let name = &binding.columns[column].name;
                let message = format!("a late snapshot cannot bring the new column \"{name}\"");
                return Err(Error::new(Code::SpecChanged, message)
                    .hint("Load a current snapshot first, or list the column under ignore."));
            }
            _ => verdicts.unchanged += u64::from(is_row && agrees),
        }
        incoming.push(event);
    }
    if binding.spec.late() != Late::Splice {
        return Ok(stored.to_vec());
    }
    let versions = splice(cx, stored, incoming, instants)?;
    // Such a start is all that says where a snapshot stood, which a later splice must not run over.
    let is_merged = |&start: &Time| {
        instants.binary_search(&start).is_err()
            && Some(&start) < instants.last()
            && live_at(&versions, start).is_some_and(|it| it.from < start)
    };
    let starts = stored.iter().filter(|it| !it.deleted).map(|it| it.from);
    verdicts.merged_starts.extend(starts.filter(is_merged));
    Ok(versions)
}

/// An archive that is read again shows its old extracts with the columns that it has gained since.
/// They were loaded without those, so there the stored values stand (rule 10).
///
/// A stamp that came later vouches for nothing in any old snapshot, so the values decide.
fn excuse_newcomers<C: Cell>(
    era: &Era,
    live: &Version<C>,
    (time, is_reread): (Time, bool),
    row: &mut [C],
) {
    let later = era.newcomers.iter();
    let later = later.filter(|it| it.arrived_after >= Some(time));
    let (stamp, values): (Vec<_>, Vec<_>) = later
        .map(|it| it.column)
        .partition(|&column| era.stamp == Some(column));
    if is_reread {
        copy(&values, &live.row, row);
    }
    if !differ(&era.values, &live.row, row) {
        copy(&stamp, &live.row, row);
    }
}

fn splice<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    incoming: Vec<Event<H::Cell>>,
    instants: &[Time],
) -> Result<Vec<Version<H::Cell>>> {
    let era = cx.binding.era();
    let mut by_time: BTreeMap<Time, _> = events::seeds(cx, stored, era)
        .into_iter()
        .map(|seed| (seed.time, seed))
        .collect();
    // Each snapshot governs only until the next, where stored history takes over again.
    for event in &incoming {
        let Some(&next) = instants.get(instants.partition_point(|&instant| instant <= event.time))
        else {
            continue;
        };
        by_time
            .entry(next)
            .or_insert_with(|| match live_at(stored, next) {
                Some(version) => Event::new(version.row.clone(), next, None, era.number),
                None => Event::new(
                    cx.empty_row(),
                    next,
                    cx.binding.spec.missing_ending(),
                    era.number,
                ),
            });
    }
    for mut event in incoming {
        // A snapshot that agrees with the version that starts there changes only what changes in place.
        let agrees = |old: &&Event<H::Cell>| {
            old.ending.is_none() && event.ending.is_none() && !cx.is_change(&old.row, &event.row)
        };
        if let Some(old) = by_time.get(&event.time).filter(agrees) {
            let mut row = old.row.clone();
            copy(&era.in_place, &event.row, &mut row);
            copy(era.stamp.as_slice(), &event.row, &mut row);
            (event.row, event.pinned) = (row, old.pinned);
        }
        by_time.insert(event.time, event);
    }
    let mut events: Vec<_> = by_time.into_values().collect();
    pin_inherited_starts(era, instants, &mut events);
    let mut versions = events::replay(cx, &events)?.versions;
    events::adopt(cx, stored, &mut versions, cx.binding.transition.last_era);
    keep_tombstones(era, stored, &mut versions);
    Ok(versions)
}

/// A start that no snapshot here stands for is forgotten once it is merged away, and a repeat of the
/// splice would then overwrite its values. So it stays if those differ.
fn pin_inherited_starts<C: Cell>(era: &Era, instants: &[Time], events: &mut [Event<C>]) {
    for index in 1..events.len() {
        if let [.., spliced, start] = &mut events[..=index] {
            start.pinned |= (spliced.fresh && !start.fresh)
                && (spliced.ending.is_none() && start.ending.is_none())
                && instants.binary_search(&start.time).is_err()
                && differ(&era.in_place, &spliced.row, &start.row);
        }
    }
}

/// A tombstone lacks the columns that were ignored when it was made. It keeps to that, unless the
/// version that it copies has changed.
fn keep_tombstones<C: Cell>(era: &Era, stored: &[Version<C>], versions: &mut [Version<C>]) {
    for version in versions.iter_mut().filter(|version| version.deleted) {
        if let Some([.., copied, old]) = version.origin.map(|origin| &stored[..=origin])
            && old.deleted
        {
            for &column in &era.loaded {
                if version.row[column].same(&copied.row[column]) {
                    version.row[column] = old.row[column].clone();
                }
            }
        }
    }
}
