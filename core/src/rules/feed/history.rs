//! A key's stored versions, with a log that is known to give them.

use std::collections::BTreeSet;

use super::log::KeyLog;
use crate::binding::Role;
use crate::data::row::{Cell, Row, copy, differ};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::rules::source_row::Dated;
use crate::rules::timeline::events::{Event, Kind, last_of_instants};
use crate::rules::timeline::portion::{Claim, Correction, inherit_keys};
use crate::rules::timeline::replay::{Base, Replay};
use crate::rules::timeline::{Proposal, Timeline, Verdicts, Version, fixed, inferred};
use crate::{Code, Error, Result};

/// Takes rows into a key whose versions and logged rows are all at hand.
pub(crate) fn apply<C: Cell>(
    cx: &Context<'_, impl Host<Cell = C>>,
    stored: &[Version<C>],
    logged: Vec<Row<C>>,
    rows: Dated<C>,
    verdicts: &mut Verdicts,
) -> Result<Proposal<C>> {
    if rows.is_empty() {
        return Ok(stored.to_vec().into());
    }
    let incoming = cx.in_order(rows)?;
    let mut history = History::new(stored, KeyLog::read(cx, &logged))?;
    let filled = history.filled_by(&incoming);
    if let Some(filled) = &filled {
        history = History::new(filled, history.log)?;
    }
    let first_later = history.log.merge(incoming, &history.replayed, verdicts)?;
    if filled.is_none() && !history.log.rows.iter().any(|it| it.is_fresh) {
        return Ok(stored.to_vec().into());
    }
    let mut replay = history.replay(history.stored)?;
    cx.match_stored(history.stored, &mut replay.versions);
    history.keep_uncompared(&mut replay.versions);
    let History { stored, log, .. } = history;
    fixed::apply_to_feed(cx, stored, &log.rows, first_later, &mut replay)?;
    Ok(replay.into_proposal(log.into_edits(logged)?, verdicts))
}

/// Adds a correction to a key's log.
pub(crate) fn correct<C: Cell>(
    cx: &Context<'_, impl Host<Cell = C>>,
    stored: &[Version<C>],
    logged: Vec<Row<C>>,
    correction: &Correction<C>,
) -> Result<Proposal<C>> {
    let mut history = History::new(stored, KeyLog::read(cx, &logged))?;
    history.log.add_correction(correction.clone());
    // Where the rows were pruned, only the versions can be corrected.
    let corrected = cx.amend(stored, correction)?;
    let mut versions = history.replay(&corrected)?.versions;
    match correction.claim {
        Claim::Values => inherit_keys(stored, &mut versions),
        Claim::Absent | Claim::Present => {
            versions.iter_mut().for_each(|it| it.origin = None);
            cx.match_stored(stored, &mut versions);
        }
    }
    history.keep_uncompared(&mut versions);
    fixed::keep_stored(cx, stored, &mut versions);
    // A tombstone copies the version before it, but for what every version has.
    let mut fixed = correction.columns.clone();
    fixed.retain(|it| cx.binding.fixed.contains(it));
    for version in &mut versions {
        match version.deleted {
            _ if version.inferred || !correction.span.covers(version.span()) => {}
            true => copy(&fixed, &correction.row, &mut version.row),
            false => copy(&correction.columns, &correction.row, &mut version.row),
        }
    }
    let log = history.log.into_edits(logged)?;
    Ok(Proposal { versions, log })
}

pub(super) struct History<'a, H: Host> {
    pub stored: &'a [Version<H::Cell>],
    pub log: KeyLog<'a, H>,
    /// What the log gave at first: the stored versions, but for the columns that no load compares.
    replayed: Vec<Version<H::Cell>>,
}

impl<'a, C: Cell, H: Host<Cell = C>> History<'a, H> {
    /// The stored versions are always right, so a log that gives others is frozen.
    pub fn new(stored: &'a [Version<C>], log: KeyLog<'a, H>) -> Result<Self> {
        let replayed = Vec::new();
        let mut history = Self {
            stored,
            log,
            replayed,
        };
        history.note_member();
        if history.is_in_step()? {
            return Ok(history);
        }
        history.log.freeze(stored);
        if history.is_in_step()? {
            return Ok(history);
        }
        // The versions have been changed where a correction lies. Each stays if they agree with it and the later ones.
        let corrections = std::mem::take(&mut history.log.corrections);
        for correction in corrections.into_iter().rev() {
            history.log.corrections.insert(0, correction);
            if !history.is_in_step()? {
                history.log.corrections.remove(0);
            }
        }
        if history.is_in_step()? {
            return Ok(history);
        }
        let hint = "Check the key's inferred member and tombstones, or erase it and load it again.";
        Err(Error::new(Code::BrokenHistory, "no feed could give the stored history").hint(hint))
    }

    /// A version forgets that it was inferred once a row fills it in, so the log remembers.
    fn note_member(&mut self) {
        let (cx, first, noted) = (self.log.cx, self.stored.first(), &mut self.log.member);
        if let Some(member) = first.filter(|it| it.inferred && !it.deleted) {
            noted.take_if(|it| it.time != member.from);
            noted.get_or_insert_with(|| {
                Event::new(Kind::Seed, cx.key_only(&member.row), member.from, 0)
            });
        }
        // It was deleted by hand, or its start was moved.
        noted.take_if(|it| first.is_none_or(|first| first.from > it.time));
    }

    /// Replays the log, and says whether that gives the stored versions.
    fn is_in_step(&mut self) -> Result<bool> {
        let binding = self.log.cx.binding;
        self.replayed = self.replay(self.stored)?.versions;
        for (old, new) in self.stored.iter().zip(&mut self.replayed) {
            copy(&binding.fixed, &old.row, &mut new.row);
        }
        // A deletion that was logged before its member was inferred closes that with the key's next row.
        if let ([member], [first, ..]) = (self.stored, &self.replayed[..])
            && member.inferred
            && first.inferred
            && self.log.first_row(Time::MIN).is_none()
        {
            self.replayed = self.stored.to_vec();
        }
        let of_role = |role| {
            let previous = binding.previous.iter().map(|it| (it.column, it.of));
            let all = binding.loaded.iter().map(|&it| (it, it)).chain(previous);
            let found = all.filter(move |&(_, of)| binding.columns[of].role == role);
            Vec::from_iter(found.map(|(column, _)| column))
        };
        let mut own = of_role(Role::OverwriteCurrent);
        own.extend(binding.tracked.iter().chain(&binding.stamp));
        own.retain(|&it| it != binding.marks.valid_from);
        let outline = |it: &Version<C>| (it.span(), it.deleted, it.inferred);
        let (stored, replayed) = (self.stored.iter(), self.replayed.iter());
        let has_same_outline = stored
            .clone()
            .map(outline)
            .eq(replayed.clone().map(outline));
        let mut pairs = stored.zip(replayed).filter(|(it, _)| it.is_real());
        // Every version takes its overwritten values from the newest.
        let (newest, overwritten) = (pairs.clone().next_back(), of_role(Role::Overwrite));
        Ok(has_same_outline
            && newest.is_none_or(|(old, new)| !differ(&overwritten, &old.row, &new.row))
            && pairs.all(|(old, new)| !differ(&own, &old.row, &new.row)))
    }

    /// What the log gives now. From before a pruning, `versions` stand as they are.
    fn replay(&self, versions: &[Version<C>]) -> Result<Replay<C>> {
        let (cx, events) = (self.log.cx, self.log.events());
        // The row that a pruning kept is not the key's first, though all before it may have been retracted.
        let mut claims = self.log.corrections.iter().map(|it| it.correction.claim);
        let has_first_row = self.log.pruned_to.is_none() || !claims.any(|it| it == Claim::Absent);
        let run = |corrections, assumed| {
            let mut base = self.base(versions);
            (base.corrections, base.assumed) = (corrections, assumed);
            let is_whole = base.versions.is_empty();
            let mut replay = cx.replay(base, &events)?;
            if is_whole && let Some(member) = &self.log.member {
                let instants = last_of_instants(events.iter().copied());
                let deletions = instants.filter_map(|it| Some((it.time, it.ending?)));
                let member = inferred::member(cx.key_only(&member.row), member.time);
                inferred::graft(cx, member, deletions, &mut replay.versions);
            }
            if has_first_row {
                cx.fix_first_start(self.stored, &mut replay.versions);
            }
            Ok(replay)
        };
        let (mut replay, corrections) = (run(&[], None)?, self.log.ended_corrections());
        // From the first that says whether the key exists, each takes the history that those before it leave.
        let of_values = corrections
            .iter()
            .take_while(|it| it.claim == Claim::Values)
            .count();
        let (overlaid, amending) = corrections.split_at(of_values);
        if !overlaid.is_empty() {
            // A correction can reach the time before the first row, which only that row's version can tell.
            let first = replay.versions.first();
            let first = first.filter(|it| it.from < it.dated && !it.inferred);
            replay = run(overlaid, first.map(|it| it.from..it.dated))?;
        }
        for mut correction in amending.iter().cloned() {
            let span = &mut correction.span;
            span.from = span.from.max(self.log.pruned_to.unwrap_or(span.from));
            if span.contains(span.from) {
                replay.versions = cx.amend(&replay.versions, &correction)?;
                replay.versions.iter_mut().for_each(|it| it.origin = None);
            }
        }
        Ok(replay)
    }

    /// The versions that began before the time that the log was pruned to, as they were then.
    pub fn base(&self, versions: &[Version<C>]) -> Base<'_, C> {
        let since = self.log.pruned_to;
        let older = match versions.first() {
            // A tombstone copies a version, which may have been pruned.
            Some(first) if first.deleted && Some(first.from) == since => 1,
            _ => versions.partition_point(|it| Some(it.from) < since),
        };
        let mut older = versions[..older].to_vec();
        if let Some(last) = older.last_mut() {
            last.to.take_if(|to| Some(*to) >= since);
            let (binding, events) = (self.log.cx.binding, self.log.events());
            let kept = events.iter().filter(|it| Some(it.time) <= since);
            last.stamps = kept.fold(last.stamps, |all, it| all.and(it.stamps(binding)));
        }
        // An open member is grafted on afterwards.
        older.pop_if(|last| last.inferred && last.is_live());
        Base {
            since,
            ..Base::new(older)
        }
    }

    /// The stored versions with new columns filled in, if the first row that follows on from them does that.
    fn filled_by(&self, incoming: &[Event<C>]) -> Option<Vec<Version<C>>> {
        let cx = self.log.cx;
        if cx.binding.transition.new_columns.is_empty() {
            return None;
        }
        let (newest, replayed) = (self.log.newest(), self.replayed.last()?);
        let mut timeline = Timeline::new(cx, self.stored.to_vec());
        timeline.versions.last_mut()?.stamps = replayed.stamps;
        let last = self.log.rows.last();
        let events = last_of_instants(incoming)
            .filter(|it| last.is_none_or(|last| cx.order(it, last).is_ge()))
            .filter(|it| Some(it.time) >= newest);
        for event in events {
            let row = event.resolved(&self.stored.last()?.row);
            if event.ending.is_none() && timeline.fill(&row) {
                return Some(timeline.versions);
            }
            // Only the newest row, come again with nothing to fill in, leaves that to the next.
            if Some(event.time) > newest {
                break;
            }
        }
        None
    }

    fn keep_uncompared(&self, versions: &mut [Version<C>]) {
        let corrections = self.log.ended_corrections();
        let bounds = corrections
            .iter()
            .flat_map(|it| [Some(it.span.from), it.span.to]);
        let bounds = BTreeSet::from_iter(bounds.flatten());
        // A late row can make an older one open a version, too.
        let may_open =
            |it: &&Event<C>| it.is_fresh || (it.kind == Kind::Sent && !bounds.contains(&it.time));
        let times = Vec::from_iter(self.log.rows.iter().filter(may_open).map(|it| it.time));
        let is_opened_by_row = |time| times.binary_search(&time).is_ok();
        let (cx, replayed) = (self.log.cx, |it: usize| &self.replayed[it].row);
        cx.keep_uncompared(self.stored, replayed, is_opened_by_row, versions);
    }
}
