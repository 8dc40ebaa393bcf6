//! Making a key's stored versions the facts that its log starts from.
//!
//! That is needed after a change of roles, a takeover, a fill, a repair or an edit by hand. The versions become
//! seeds. The rows that were logged stay, so that they are known when they come again, and each now says only that
//! its version held at its time.

use super::log::KeyLog;
use crate::binding::Role;
use crate::data::row::{Cell, copy};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::rules::timeline::events::{self, Event, Kind};
use crate::rules::timeline::note::hidden_start;
use crate::rules::timeline::{Version, live_at};
use crate::spec::Ending;

pub(super) fn freeze<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    log: &mut KeyLog<H::Cell>,
) {
    let Some(first) = stored.first() else {
        *log = KeyLog::empty();
        return;
    };
    let logged = log.events(cx);
    // A version's stamp is that of the last row that it took.
    let era_of = |version: &Version<H::Cell>| {
        let taken = logged.partition_point(|it| version.to.is_none_or(|to| it.time < to));
        logged[..taken].last().map_or(0, |it| it.era)
    };
    let mut seeds = events::seeds(cx, stored, era_of);
    if let Some(seed) = seeds
        .first_mut()
        .filter(|_| !first.inferred && !first.deleted)
    {
        seed.time = real_start(cx, first, log);
    }
    if let Some(floor) = log.floor {
        let later = seeds.split_off(seeds.partition_point(|it| it.time <= floor));
        let gone = || Event::ending(cx.key_only(&first.row), floor, Ending::Close, 0);
        let mut at_floor = seeds.pop().unwrap_or_else(gone);
        at_floor.pinned &= at_floor.time == floor;
        at_floor.time = floor;
        seeds = [vec![at_floor], later].concat();
    }
    let mut seeds = with_older_seeds(seeds, &log.seeds);
    if !logged.is_empty() {
        unrank(cx, &mut seeds, &log.seeds);
    }
    log.seeds = seeds;
    freeze_rows(stored, log);
}

/// A start that a late row has merged away still says that its version held then.
fn with_older_seeds<C: Cell>(mut seeds: Vec<Event<C>>, older: &[Event<C>]) -> Vec<Event<C>> {
    let repeat = |old: &Event<C>| {
        let started = &seeds[..seeds.partition_point(|it| it.time <= old.time)];
        let said = match started.last() {
            Some(seed) => Some(seed).filter(|it| it.time < old.time)?,
            None => old.ending.and(Some(old))?,
        };
        Some(Event {
            time: old.time,
            pinned: false,
            origin: None,
            ..said.clone()
        })
    };
    let repeats = Vec::from_iter(older.iter().filter_map(repeat));
    seeds.extend(repeats);
    seeds.sort_by_key(|it| it.time);
    seeds
}

/// A version's tie-break may be that of a row from another time, as where a correction started it. So a seed has one
/// only if it came from a takeover, where no logged row can tell.
fn unrank<H: Host>(cx: &Context<'_, H>, seeds: &mut [Event<H::Cell>], older: &[Event<H::Cell>]) {
    let binding = cx.binding;
    let mut ranks = binding.order.clone();
    ranks.retain(|&it| Some(it) != binding.time && binding.columns[it].role == Role::Untracked);
    let none = cx.empty_row();
    for seed in seeds.iter_mut().filter(|_| binding.position.is_empty()) {
        let old = older.binary_search_by_key(&seed.time, |it| it.time);
        copy(
            &ranks,
            old.map_or(&none, |it| &older[it].row),
            &mut seed.row,
        );
    }
}

/// When a first version's first row was dated, where its start is only assumed.
fn real_start<H: Host>(
    cx: &Context<'_, H>,
    first: &Version<H::Cell>,
    log: &KeyLog<H::Cell>,
) -> Time {
    if Some(first.from) != cx.binding.first_valid_from && log.member.is_none() {
        return first.from;
    }
    (log.first_row(cx, first.from))
        .filter(|&time| first.to.is_none_or(|to| time < to))
        .or(hidden_start(cx, first, None, None))
        .unwrap_or(first.from)
}

/// A row whose version was deleted by hand is forgotten, so that sending it again brings that back.
fn freeze_rows<C: Cell>(stored: &[Version<C>], log: &mut KeyLog<C>) {
    let deletions = log.rows.iter().filter(|it| it.ending.is_some());
    let deletions = Vec::from_iter(deletions.map(|it| it.time));
    log.rows.retain(|row| {
        Some(row.time) >= log.floor
            && (live_at(stored, row.time).is_some() || deletions.binary_search(&row.time).is_ok())
    });
    let start = log.seeds.first().map(|it| it.time);
    for row in &mut log.rows {
        // No seed can speak for a deletion from before the first version.
        if row.ending.is_none() || start.is_some_and(|start| start <= row.time) {
            row.kind = Kind::Frozen;
        }
        row.pinned = false;
    }
}
