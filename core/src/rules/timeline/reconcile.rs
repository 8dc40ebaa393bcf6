//! Keeps a key's event log and its versions in step.
//!
//! They part after a takeover, a repair, an edit by hand or a dropped column. The versions are then
//! right, and the log is mended as little as will make it replay as them.

use super::events::{self, Event};
use super::note::hidden_start;
use super::reach::{Reach, unsteady};
use super::{Version, live_at};
use crate::Result;
use crate::binding::Role;
use crate::data::row::{Cell, copy};
use crate::rules::context::Context;
use crate::rules::host::Host;

/// Events that replay as the stored versions, and the versions of that replay.
pub(super) struct Reconciled<C> {
    pub events: Vec<Event<C>>,
    pub replayed: Vec<Version<C>>,
}

pub(super) fn reconcile<H: Host>(
    cx: &Context<'_, H>,
    reach: &Reach<'_, H::Cell>,
    mut known: Vec<Event<H::Cell>>,
) -> Result<Reconciled<H::Cell>> {
    let stored = reach.stored;
    let replay = |events: &[Event<H::Cell>]| reach.replay(cx, events).map(|it| it.versions);
    let mut replayed = replay(&known)?;
    if !tell_the_same(cx, stored, &replayed) && pin_starts(stored, &replayed, &mut known) {
        replayed = replay(&known)?;
    }
    if !tell_the_same(cx, stored, &replayed) {
        known = reseed(cx, stored, known);
        replayed = replay(&known)?;
    }
    Ok(Reconciled {
        events: known,
        replayed,
    })
}

pub(super) fn same_spans<C>(a: &[Version<C>], b: &[Version<C>]) -> bool {
    let span = |version: &Version<C>| (version.from, version.to, version.deleted);
    a.iter().map(span).eq(b.iter().map(span))
}

pub(super) fn tell_the_same<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    replayed: &[Version<H::Cell>],
) -> bool {
    let binding = cx.binding;
    let newest = stored.iter().rposition(|version| !version.deleted);
    let same_values = |index: usize| {
        let (old, new) = (&stored[index], &replayed[index]);
        let differs = |&column: &usize| {
            !old.row[column].same(&new.row[column])
                && (binding.columns[column].role != Role::Overwrite || Some(index) == newest)
                && unsteady(cx).all(|other| other != column)
        };
        old.deleted || !binding.loaded.iter().any(differs)
    };
    same_spans(stored, replayed) && (0..stored.len()).all(same_values)
}

/// Leaves the stored value in an unsteady column, unless this load's events bear on it.
pub(super) fn keep_stored_values<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    replayed: &[Version<H::Cell>],
    events: &[Event<H::Cell>],
    versions: &mut [Version<H::Cell>],
) {
    for column in unsteady(cx) {
        let is_watched = cx.binding.columns[column].role != Role::Untracked;
        for version in versions.iter_mut() {
            let Some((old, base)) = version
                .origin
                .and_then(|it| stored.get(it).zip(replayed.get(it)))
            else {
                continue;
            };
            let within = &events[events.partition_point(|event| event.time < version.from)..];
            let mut within = within
                .iter()
                .take_while(|it| version.to.is_none_or(|to| it.time < to));
            let is_given =
                is_watched && within.any(|it| it.fresh && !it.unchanged.contains(&column));
            if !is_given && version.row[column].same(&base.row[column]) {
                version.row[column] = old.row[column].clone();
            }
        }
    }
}

/// Pins the event at each start that the replay passed over. Says whether there was one.
pub(super) fn pin_starts<C>(
    stored: &[Version<C>],
    replayed: &[Version<C>],
    known: &mut [Event<C>],
) -> bool {
    let mut has_pinned = false;
    for version in stored.iter().filter(|version| !version.deleted) {
        let at_start = known.partition_point(|event| event.time <= version.from);
        let event = known[..at_start]
            .iter_mut()
            .rfind(|event| !event.supplements);
        if let Some(event) = event.filter(|it| it.time == version.from && it.ending.is_none())
            && replayed
                .binary_search_by_key(&version.from, |it| it.from)
                .is_err()
        {
            (event.pinned, event.origin, has_pinned) = (true, None, true);
        }
    }
    has_pinned
}

/// Seeds, plus the old events that merely confirm a version, since a later splice needs those.
fn reseed<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    known: Vec<Event<H::Cell>>,
) -> Vec<Event<H::Cell>> {
    let binding = cx.binding;
    let era = binding.era_numbered(known.iter().map(|event| event.era).max().unwrap_or(0));
    let mut events = events::seeds(cx, stored, era);
    if let Some((seed, first)) = events
        .first_mut()
        .zip(stored.first().filter(|it| !it.inferred))
    {
        seed.time = hidden_start(cx, first, None, None).unwrap_or(first.from);
    }
    let seeded: Vec<_> = events.iter().map(|seed| seed.time).collect();
    let is_unseeded =
        |old: &Event<H::Cell>| !old.supplements && seeded.binary_search(&old.time).is_err();
    for old in known.into_iter().filter(is_unseeded) {
        match (live_at(stored, old.time), old.ending) {
            (None, Some(_)) if !stored.is_empty() => events.push(Event {
                pinned: false,
                ..old
            }),
            (Some(version), None)
                if !version.inferred && seeded.first().is_some_and(|&first| first < old.time) =>
            {
                let mut row = version.row.clone();
                copy(&binding.order, &old.row, &mut row);
                let mut watched = era.stamp.iter().chain(&era.values).chain(&era.in_place);
                if watched.all(|&column| row[column].same(&version.row[column])) {
                    events.push(Event::new(row, old.time, None, era.number));
                }
            }
            _ => {}
        }
    }
    events.sort_by(|a, b| events::order(cx, a, b));
    events
}
