//! The versions that a key's event log accounts for. After a pruning, the older ones stand as they are stored.

use super::event_log::KeyLog;
use super::events::{self, Event, Replay};
use super::settle::fix_first_start;
use super::{Version, inferred};
use crate::Result;
use crate::data::row::Cell;
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::Host;

pub(super) struct Reach<'a, C> {
    pub frozen: &'a [Version<C>],
    /// The others: from the last that began before the log's floor.
    pub stored: &'a [Version<C>],
    /// No replayed version reaches back past this.
    cut: Option<Time>,
    member: Option<Version<C>>,
}

impl<'a, C: Cell> Reach<'a, C> {
    /// Adds to the log what only the stored versions can tell.
    pub fn new<H: Host<Cell = C>>(
        cx: &Context<'_, H>,
        versions: &'a [Version<C>],
        log: &mut KeyLog<C>,
    ) -> Self {
        if let Some(member) = versions.first().filter(|it| it.inferred && !it.deleted) {
            let key = cx.key_only(&member.row);
            log.inferred.take_if(|it| it.time != member.from);
            (log.inferred).get_or_insert_with(|| Event::new(key, member.from, None, 0));
        }
        // It was deleted by hand, or its start was moved.
        log.inferred
            .take_if(|it| versions.first().is_none_or(|first| first.from > it.time));
        let is_older = |version: &Version<C>| Some(version.from) < log.floor;
        let first = versions.iter().rposition(|it| is_older(it) && !it.deleted);
        let (frozen, stored) = versions.split_at(first.unwrap_or(0));
        let start = stored.first().map(|first| first.from);
        let member = (log.inferred.as_ref()).map(|it| inferred::member(cx, &it.row, it.time));
        // Such a start is no event's time, so a pruning keeps the event.
        let is_assumed = [
            cx.binding.first_valid_from,
            member.as_ref().map(|it| it.from),
        ]
        .contains(&start);
        if let Some(oldest) = log
            .events
            .first()
            .filter(|it| Some(it.time) == log.floor && !is_assumed)
        {
            let older = &stored[..stored.partition_point(is_older)];
            // A pruning leaves a version to stand for its rows only in the first era.
            let era = cx.binding.era_numbered(0);
            let mut seeds = events::seeds(cx, older, era);
            seeds.retain(|seed| seed.time < oldest.time);
            for seed in &mut seeds {
                seed.is_implied = true;
                era.absent.iter().for_each(|&it| seed.row[it] = C::NULL);
            }
            if let Some((seed, version)) = seeds.last_mut().zip(older.last())
                && seed.ending.is_none()
            {
                let is_within = |it: &Event<C>| version.to.is_none_or(|to| it.time < to);
                let within = &log.events[..log.events.partition_point(is_within)];
                restore_overwritten(cx, seed, within);
            }
            log.events.splice(..0, seeds);
        }
        Self {
            frozen,
            stored,
            cut: log.floor.map(|floor| floor.min(start.unwrap_or(floor))),
            member: member.filter(|_| frozen.is_empty()),
        }
    }

    pub fn replay<H: Host<Cell = C>>(
        &self,
        cx: &Context<'_, H>,
        events: &[Event<C>],
    ) -> Result<Replay<C>> {
        let mut replay = events::replay(cx, events)?;
        let versions = &mut replay.versions;
        if let Some(member) = &self.member {
            let instants = events
                .chunk_by(|a, b| a.time == b.time)
                .flat_map(<[_]>::last);
            let deletions = instants.filter_map(|it| Some((it.time, it.ending?)));
            inferred::graft(cx, member.clone(), deletions, versions);
        }
        if let Some(cut) = self.cut {
            versions.retain(|version| version.to.is_none_or(|to| to > cut));
            versions
                .iter_mut()
                .for_each(|it| it.from = it.from.max(cut));
        }
        fix_first_start(cx, self.stored, versions);
        Ok(replay)
    }

    /// The key's whole history, given versions whose origins count from the first that is not frozen.
    pub fn whole(&self, mut versions: Vec<Version<C>>) -> Vec<Version<C>> {
        let origins = versions.iter_mut().flat_map(|it| &mut it.origin);
        origins.for_each(|origin| *origin += self.frozen.len());
        versions.splice(..0, self.frozen.iter().cloned());
        versions
    }
}

/// The columns that have changed role, or left and come back. What loads wrote in one of those is
/// no function of the events alone: an `overwrite`, for one, reached versions that had no new event.
pub(super) fn unsteady<H: Host>(cx: &Context<'_, H>) -> impl Iterator<Item = usize> {
    let binding = cx.binding;
    binding.loaded.iter().copied().filter(move |column| {
        let loaded = binding
            .eras
            .iter()
            .skip_while(|era| !era.loaded.contains(column));
        let mut roles = loaded.map(|era| {
            [&era.loaded, &era.values, &era.in_place, &era.overwrite].map(|it| it.contains(column))
        });
        roles
            .next()
            .is_some_and(|first| roles.any(|role| role != first))
    })
}

/// A column that was tracked in the seed's era may since have been overwritten in the version that the seed
/// stands for. That era's events within the version still show the value.
fn restore_overwritten<H: Host>(
    cx: &Context<'_, H>,
    seed: &mut Event<H::Cell>,
    within: &[Event<H::Cell>],
) {
    let era = cx.binding.era_numbered(seed.era);
    for column in unsteady(cx).filter(|it| era.values.contains(it)) {
        let instants = within.chunk_by(|a, b| a.time == b.time);
        let mut counted = instants.filter_map(|all| all.iter().rfind(|it| !it.supplements));
        let gives = |it: &&Event<_>| {
            it.era == era.number && it.ending.is_none() && !it.unchanged.contains(&column)
        };
        if let Some(event) = counted.find(gives) {
            seed.row[column] = event.row[column].clone();
        }
    }
}
