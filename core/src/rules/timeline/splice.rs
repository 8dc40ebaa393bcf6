//! Snapshots older than the newest one loaded (rule 9 of `docs/spec.md`).

use std::collections::BTreeMap;

use super::events::{self, Event, Kind};
use super::replay::{Footing, replay};
use super::{Stamps, Verdicts, Version, live_at};
use crate::Result;
use crate::binding::Binding;
use crate::data::row::{Cell, Row, copy, differ};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::rules::source_row::late;
use crate::spec::{Input, Late};

/// What an old snapshot says of a key: its row, or `None` where it is missing.
pub(crate) struct Glimpse<C> {
    pub time: Time,
    pub row: Option<Row<C>>,
}

/// What is known of the snapshots that were loaded before.
#[derive(Clone, Copy)]
pub(crate) struct Loaded<'a> {
    /// In order. Only a load that may splice has them.
    pub instants: &'a [Time],
    pub newest: Option<Time>,
    /// The source has the newest of them too.
    pub has_newest: bool,
}

/// Deals with old snapshots, in order of time, as `late` says.
pub(crate) fn apply<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    glimpses: Vec<Glimpse<H::Cell>>,
    loaded: Loaded<'_>,
    verdicts: &mut Verdicts,
) -> Result<Vec<Version<H::Cell>>> {
    let (binding, instants) = (cx.binding, loaded.instants);
    let mut incoming = Vec::new();
    for Glimpse { time, row } in glimpses {
        let (is_row, live) = (row.is_some(), live_at(stored, time));
        // Old extracts that come alone are meant to be spliced. With the newest, they are an archive read again.
        let is_reread = binding.spec.input == Input::StackedSnapshots
            && Some(time) < loaded.newest
            && (binding.spec.late() != Late::Splice
                || (loaded.has_newest && instants.binary_search(&time).is_ok()));
        let event = match row {
            Some(mut row) => {
                live.inspect(|live| {
                    keep_untracked_then(binding, live, (time, is_reread), &mut row)
                });
                Event {
                    is_fresh: true,
                    ending: cx.ending(&row),
                    ..Event::new(Kind::Sent, row, time, binding.lineage.era)
                }
            }
            None => absence(cx, time),
        };
        if let Some(last) = stored.last().filter(|_| event.ending.is_none()) {
            // An old snapshot may be from before a fixed column's first value.
            let mut given = binding.fixed.iter().filter(|&&it| !event.row[it].is_null());
            given.try_for_each(|&it| cx.require_fixed(it, &last.row, &event.row))?;
        }
        let agrees = match (live, event.ending) {
            (Some(live), None) => !cx.is_change(&live.row, &event.row, live.stamps),
            // A fixed first start claims time in which the key was not yet seen.
            (Some(live), Some(_)) => !is_row && Some(live.from) == binding.first_valid_from,
            (None, ending) => ending.is_some(),
        };
        match binding.spec.late() {
            Late::Error if !agrees => {
                return Err(late(cx.show_time(time)).blaming(&event.row, &binding.time));
            }
            Late::Skip if !agrees => verdicts.late.extend(is_row.then_some(time)),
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

/// That a snapshot lacks the key.
fn absence<H: Host>(cx: &Context<'_, H>, time: Time) -> Event<H::Cell> {
    Event {
        ending: cx.binding.spec.missing_ending(),
        ..Event::new(Kind::Seed, cx.empty_row(), time, cx.binding.lineage.era)
    }
}

/// An archive that is read again shows its old extracts with the columns that have been tracked since.
/// They were loaded without regard to those, so there the stored values stand (rule 10).
///
/// A stamp that came later vouches for nothing in any old snapshot, so the values decide.
fn keep_untracked_then<C: Cell>(
    binding: &Binding,
    live: &Version<C>,
    (time, is_reread): (Time, bool),
    row: &mut [C],
) {
    let tracked_after = &binding.lineage.tracked_after;
    let is_later = |it: &usize| tracked_after.get(&binding.columns[*it].name) >= Some(&time);
    let (stamp, values): (Vec<_>, Vec<_>) = (binding.loaded.iter().copied().filter(is_later))
        .partition(|&column| binding.stamp == Some(column));
    if is_reread {
        copy(&values, &live.row, row);
    }
    if !differ(&binding.tracked, &live.row, row) {
        copy(&stamp, &live.row, row);
    }
}

fn splice<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    incoming: Vec<Event<H::Cell>>,
    instants: &[Time],
) -> Result<Vec<Version<H::Cell>>> {
    let (binding, era) = (cx.binding, cx.binding.lineage.era);
    let mut by_time: BTreeMap<Time, _> = events::seeds(cx, stored, |_| era)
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
                Some(version) => Event::new(Kind::Seed, version.row.clone(), next, era),
                None => absence(cx, next),
            });
    }
    for mut event in incoming {
        // A snapshot that agrees with the version that starts there changes only what changes in place.
        let agrees = |old: &&Event<H::Cell>| {
            old.ending.is_none()
                && event.ending.is_none()
                && !cx.is_change(&old.row, &event.row, Stamps::Comparable)
        };
        if let Some(old) = by_time.get(&event.time).filter(agrees) {
            let mut row = old.row.clone();
            copy(&binding.in_place, &event.row, &mut row);
            copy(binding.stamp.as_slice(), &event.row, &mut row);
            (event.row, event.pinned) = (row, old.pinned);
        }
        by_time.insert(event.time, event);
    }
    let mut events: Vec<_> = by_time.into_values().collect();
    pin_inherited_starts(binding, instants, &mut events);
    let mut versions = replay(cx, Footing::default(), &Vec::from_iter(&events))?.versions;
    events::adopt(cx, stored, &mut versions);
    keep_tombstones(binding, stored, &mut versions);
    // A splice gives no stamp to the newest version.
    if let Some((last, old)) = versions.last_mut().zip(stored.last()) {
        last.stamps = old.stamps;
    }
    Ok(versions)
}

/// A start that no snapshot here stands for is forgotten once it is merged away, and a repeat of the
/// splice would then overwrite its values. So it stays if those differ.
fn pin_inherited_starts<C: Cell>(binding: &Binding, instants: &[Time], events: &mut [Event<C>]) {
    for index in 1..events.len() {
        if let [.., spliced, start] = &mut events[..=index] {
            start.pinned |= (spliced.is_fresh && !start.is_fresh)
                && (spliced.ending.is_none() && start.ending.is_none())
                && instants.binary_search(&start.time).is_err()
                && differ(&binding.in_place, &spliced.row, &start.row);
        }
    }
}

/// A tombstone lacks the columns that were ignored when it was made. It keeps to that, unless the
/// version that it copies has changed.
fn keep_tombstones<C: Cell>(binding: &Binding, stored: &[Version<C>], versions: &mut [Version<C>]) {
    for version in versions.iter_mut().filter(|version| version.deleted) {
        if let Some([.., copied, old]) = version.origin.map(|origin| &stored[..=origin])
            && old.deleted
        {
            for &column in &binding.loaded {
                if version.row[column].same(&copied.row[column]) {
                    version.row[column] = old.row[column].clone();
                }
            }
        }
    }
}
