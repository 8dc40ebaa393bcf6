//! A key's stored versions, with a log that is known to give them.

use super::freeze::freeze;
use super::log::KeyLog;
use crate::binding::{Binding, Role};
use crate::data::row::{Cell, copy, differ};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::rules::timeline::events::{Event, Kind, last_of_instants};
use crate::rules::timeline::replay::{AssumedStart, Footing, Replay, replay};
use crate::rules::timeline::settle::fix_first_start;
use crate::rules::timeline::{Version, inferred};
use crate::{Code, Error, Result};

pub(super) struct History<'a, C> {
    pub stored: &'a [Version<C>],
    pub log: KeyLog<C>,
    /// What the log gave at first: the stored versions, but for the columns that no load compares.
    pub replayed: Vec<Version<C>>,
}

impl<'a, C: Cell> History<'a, C> {
    /// The stored versions are always right, so a log that gives others is frozen.
    pub fn new<H: Host<Cell = C>>(
        cx: &Context<'_, H>,
        stored: &'a [Version<C>],
        mut log: KeyLog<C>,
    ) -> Result<Self> {
        note_member(cx, stored, &mut log);
        let mut history = Self {
            stored,
            log,
            replayed: Vec::new(),
        };
        if history.is_in_step(cx)? {
            return Ok(history);
        }
        freeze(cx, stored, &mut history.log);
        if history.is_in_step(cx)? {
            return Ok(history);
        }
        // The versions have been changed where a correction lies.
        history.log.corrections.clear();
        match history.is_in_step(cx)? {
            true => Ok(history),
            false => Err(Error::new(Code::BrokenHistory, "no feed could give the stored history")
                .hint("Check the key's inferred member and tombstones, or erase it and load it again.")),
        }
    }

    fn is_in_step<H: Host<Cell = C>>(&mut self, cx: &Context<'_, H>) -> Result<bool> {
        let binding = cx.binding;
        self.replayed = self.replay(cx, self.stored)?.versions;
        // A deletion that was logged before its member was inferred closes that with the key's next row.
        if let ([member], [first, ..]) = (self.stored, &self.replayed[..])
            && member.inferred
            && first.inferred
            && self.log.first_row(cx, Time::MIN).is_none()
        {
            self.replayed = self.stored.to_vec();
        }
        let outline = |it: &Version<C>| (it.from, it.to, it.deleted, it.inferred);
        if !(self.stored.iter().map(outline)).eq(self.replayed.iter().map(outline)) {
            return Ok(false);
        }
        let pairs = self.stored.iter().zip(&self.replayed).rev();
        let mut pairs = pairs
            .filter(|(it, _)| !it.deleted && !it.inferred)
            .peekable();
        let Some((old, new)) = pairs.peek() else {
            return Ok(true);
        };
        let of_role = |role| {
            let derived = binding.previous.iter().map(|it| (it.column, it.of));
            let all = binding.loaded.iter().map(|&it| (it, it)).chain(derived);
            let found = all.filter(move |&(_, of)| binding.columns[of].role == role);
            Vec::from_iter(found.map(|(column, _)| column))
        };
        let mut own = [
            &binding.tracked,
            binding.stamp.as_slice(),
            &of_role(Role::OverwriteCurrent),
        ]
        .concat();
        own.retain(|&it| it != binding.marks.valid_from);
        // Every version takes its overwritten values from the newest.
        Ok(!differ(&of_role(Role::Overwrite), &old.row, &new.row)
            && pairs.all(|(old, new)| !differ(&own, &old.row, &new.row)))
    }

    /// What the log gives now. From before a pruning, `versions` stand as they are.
    pub fn replay<H: Host<Cell = C>>(
        &self,
        cx: &Context<'_, H>,
        versions: &[Version<C>],
    ) -> Result<Replay<C>> {
        let (events, corrections) = (self.log.events(cx), self.log.spans());
        let run = |corrections, assumed_start| {
            let footing = Footing {
                corrections,
                assumed_start,
                ..self.footing(cx.binding, versions)
            };
            let member = self
                .log
                .member
                .as_ref()
                .filter(|_| footing.versions.is_empty());
            let mut replay = replay(cx, footing, &events)?;
            if let Some(member) = member {
                let instants = last_of_instants(events.iter().copied());
                let deletions = instants.filter_map(|it| Some((it.time, it.ending?)));
                let member = inferred::member(cx, &member.row, member.time);
                inferred::graft(cx, member, deletions, &mut replay.versions);
            }
            fix_first_start(cx, self.stored, &mut replay.versions);
            Ok::<_, Error>(replay)
        };
        if corrections.is_empty() {
            return run(&[], None);
        }
        // A correction can reach the time before the first row, which only that row's version can tell.
        let first = run(&[], None)?.versions.into_iter().next();
        let assumed = first.filter(|it| it.from < it.dated && !it.inferred);
        let assumed = assumed.map(|it| AssumedStart {
            from: it.from,
            row_time: it.dated,
        });
        run(&corrections, assumed)
    }

    /// The versions that began before the log's floor, as they were then.
    pub fn footing(&self, binding: &Binding, versions: &[Version<C>]) -> Footing<'_, C> {
        let floor = self.log.floor;
        let mut older = versions.partition_point(|it| Some(it.from) < floor);
        // A tombstone copies a version, which may have been pruned.
        if versions
            .first()
            .is_some_and(|it| it.deleted && Some(it.from) == floor)
        {
            older = 1;
        }
        let mut older = versions[..older].to_vec();
        if let Some(last) = older.last_mut() {
            last.to.take_if(|to| Some(*to) >= floor);
            let events = self.log.rows.iter().chain(&self.log.seeds);
            let kept = events.filter(|it| Some(it.time) <= floor);
            last.stamps = kept.fold(last.stamps, |all, it| all.and(it.stamps(binding)));
        }
        // An open member is grafted on afterwards.
        older.pop_if(|last| last.inferred && last.is_live());
        Footing {
            versions: older,
            since: floor,
            ..Footing::default()
        }
    }

    /// Leaves the stored value wherever no load compares it, unless the rows now give another.
    pub fn keep_uncompared<H: Host<Cell = C>>(
        &self,
        cx: &Context<'_, H>,
        versions: &mut [Version<C>],
    ) {
        let binding = cx.binding;
        let fresh = self.log.rows.iter().filter(|it| it.is_fresh);
        let fresh = Vec::from_iter(fresh.map(|it| it.time));
        let is_untracked = |it: &usize| binding.columns[*it].role == Role::Untracked;
        let untracked = Vec::from_iter(binding.loaded.iter().copied().filter(is_untracked));
        let mut last: Option<&Version<C>> = None;
        for version in versions {
            // A new part of a stored version is like it. What a fresh row opens is not.
            let started = self.stored.partition_point(|it| it.from <= version.from);
            let is_part = |&it: &usize| {
                !(self.stored[it].deleted || version.deleted)
                    && fresh.binary_search(&version.dated).is_err()
            };
            let index = version.origin.or(started.checked_sub(1).filter(is_part));
            if let Some(copied) = last.filter(|_| version.deleted && index.is_none()) {
                copy(&untracked, &copied.row, &mut version.row);
            } else if let Some(index) = index {
                let (stored, replayed) = (&self.stored[index], &self.replayed[index].row);
                let is_tombstone = version.deleted && stored.deleted;
                let uncompared = match is_tombstone {
                    true => &binding.loaded,
                    false => &untracked,
                };
                for &column in uncompared {
                    if version.row[column].same(&replayed[column]) {
                        version.row[column] = stored.row[column].clone();
                    }
                }
            }
            last = Some(version);
        }
    }
}

/// A version forgets that it was inferred once a row fills it in, so the log remembers.
fn note_member<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    log: &mut KeyLog<H::Cell>,
) {
    if let Some(member) = stored.first().filter(|it| it.inferred && !it.deleted) {
        log.member.take_if(|it| it.time != member.from);
        let key = || Event::new(Kind::Seed, cx.key_only(&member.row), member.from, 0);
        log.member.get_or_insert_with(key);
    }
    // It was deleted by hand, or its start was moved.
    (log.member).take_if(|it| stored.first().is_none_or(|first| first.from > it.time));
}
