//! What must be true of a history, worked out from the rows that were sent. It shares no code with
//! the engine, and builds no versions.
//!
//! This file takes in what happens to a dimension. [`judge`] holds a history to that.

mod judge;
mod member;
mod tally;

use std::collections::{BTreeMap, BTreeSet};

use super::history::History;
use super::source::{Row, Source};
use super::story::{ATTRIBUTES, Detect, Input, KEYS, Role};
pub use member::Overlay;
use member::{Claim, Entry, Member};
pub use tally::Tally;

/// How a load judges rows.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Rules {
    roles: [Role; ATTRIBUTES],
    detect: Detect,
    formula: u32,
    /// The spec has `previous`.
    follows: bool,
}

/// A version must start, or must not, for a row of the last load.
#[derive(Clone, Copy, Debug)]
struct Opening {
    key: usize,
    time: i32,
    opens: bool,
}

/// What the last load was entitled to do.
#[derive(Clone, Debug, Default)]
struct Step {
    openings: Vec<Opening>,
    /// By key, the earliest time that it had news of.
    reach: [Option<i32>; KEYS],
    /// The attributes that it was first to bring.
    arrivals: [bool; ATTRIBUTES],
    /// It may write those into open versions.
    may_fill: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Oracle {
    members: [Member; KEYS],
    /// The instants that have been loaded since the last takeover.
    instants: BTreeSet<i32>,
    rules: Option<Rules>,
    /// No load has followed the last takeover, so the dimension does not know those rules.
    is_just_taken_over: bool,
    /// Counts the changes of rules. What was stored under older ones stands as it is.
    era: u32,
    /// The first era in which the time or hash meant what it does now.
    stamps_since: u32,
    /// By attribute, the newest instant that was loaded before it last changed role.
    recast_after: [Option<i32>; ATTRIBUTES],
    /// The newest instant that was loaded under another stamp.
    stamped_after: Option<i32>,
    step: Step,
    /// Versions that had ended by this time have been pruned.
    pub horizon: Option<i32>,
    /// What was pruned can matter: a feed's row came at the horizon, or before a row of an older era.
    pub heeds_prunings: bool,
}

impl Oracle {
    /// Takes in a load of these extracts, with which the `resent` rows came again. `before` is what was stored.
    pub fn load(
        &mut self,
        source: &Source,
        extracts: &BTreeMap<i32, Vec<Row>>,
        resent: &[Row],
        before: &History,
    ) {
        self.step = Step::default();
        self.follow_spec(source, before);
        let (input, newest) = (source.setting.input, self.instants.last().copied());
        // Of an archive that is read again, only the newest extract has a say in later columns.
        let has_a_say = |row: &&Row| input != Input::Stacked || Some(row.instant) == newest;
        for row in resent.iter().filter(has_a_say) {
            self.see(source, row.key, row.instant, Some(row), before);
        }
        for (&instant, rows) in extracts {
            for key in 0..KEYS {
                let mut of_key = rows.iter().filter(|row| row.key == key).peekable();
                if of_key.peek().is_none() && source.misses(key, instant) {
                    self.see(source, key, instant, None, before);
                }
                of_key.for_each(|row| self.see(source, key, instant, Some(row), before));
            }
        }
        self.instants.extend(extracts.keys());
    }

    /// Whether these extracts mean the same in one load as in a load each.
    pub fn can_split(&self, source: &Source, extracts: &BTreeMap<i32, Vec<Row>>) -> bool {
        let mut after = self.clone();
        after.follow_spec(source, &History::default());
        if source.setting.input == Input::Changes {
            // What is left in an ignored column goes with a version's surrogate key, which old rows hand on as they come.
            let mut attributes = source.roles().into_iter().zip(&source.attributes);
            let has_leftovers =
                attributes.any(|(role, it)| role == Role::Ignore && it.column.stored.is_some());
            let has_old_rows = extracts.keys().any(|it| Some(it) <= self.instants.last());
            return !(after.step.may_fill || (has_leftovers && has_old_rows));
        }
        // Beside the newest, an old extract is an archive read again, with no say in later columns.
        let again = Vec::from_iter(extracts.keys().filter(|it| self.instants.contains(it)));
        let is_reread = again.len() > 1 && again.last().copied() == self.instants.last();
        let has_newcomer = after.recast_after.iter().any(Option::is_some);
        // Inherited history has no instants but its starts, and one splice can merge away the next one's end.
        let is_inherited = |instant: &&i32| self.instants.first().is_some_and(|it| *instant < it);
        let inherits = self.members.iter().any(Member::is_inherited);
        let merges = inherits && extracts.keys().filter(is_inherited).count() > 1;
        // A version keeps only its last value in place, so a split hands that to both halves.
        let is_old = |instant: &&i32| Some(*instant) <= self.instants.last();
        let blurs = source.roles().contains(&Role::OverwriteCurrent)
            && extracts.keys().filter(is_old).count() > 1;
        // An extract from before its hash's formula is weighed against what is stored, not against its batch.
        let is_unstamped = |instant: &&i32| Some(**instant) <= after.stamped_after;
        let is_unsure =
            source.detect == Detect::Hash && extracts.keys().filter(is_unstamped).count() > 1;
        !(after.step.may_fill || blurs || is_unsure || merges || (is_reread && has_newcomer))
    }

    /// Takes in a repeat of a load with `rehash`, which declares one more formula.
    pub fn rehash_again(&mut self, stored: &History) {
        self.begin_era(stored);
        (self.stamps_since, self.stamped_after) = (self.era, self.instants.last().copied());
    }

    fn begin_era(&mut self, stored: &History) {
        self.era += 1;
        for (key, member) in self.members.iter_mut().enumerate() {
            member.draw_boundaries(stored.bounds(key), self.era);
        }
    }

    fn follow_spec(&mut self, source: &Source, stored: &History) {
        let now = Rules {
            roles: source.roles(),
            detect: source.detect,
            formula: source.formula,
            follows: source.options.previous,
        };
        let was = self.rules.replace(now).unwrap_or(now);
        let newest = self.instants.last().copied();
        let restamps = (now.detect, now.formula) != (was.detect, was.formula);
        let mut is_new_era = restamps || now.follows != was.follows;
        for (attribute, (role, old)) in now.roles.into_iter().zip(was.roles).enumerate() {
            let is_new = source.attributes[attribute].column.stored.is_none();
            self.step.arrivals[attribute] =
                old == Role::Ignore && role != old && (is_new || !self.is_just_taken_over);
            is_new_era |= role != old && !is_new;
            if role != old || restamps {
                self.recast_after[attribute] = newest;
            }
            let is_overwritten = matches!(role, Role::Overwrite | Role::OverwriteCurrent);
            // A row that comes while a column is ignored gets no correction in it.
            for overlay in self.members.iter_mut().flat_map(|it| &mut it.overlays) {
                overlay.is_shown &= overlay.attribute != attribute || role != Role::Ignore;
            }
            if role != old && is_overwritten {
                (self.members.iter_mut()).for_each(|it| it.overwrite(attribute));
            }
        }
        self.is_just_taken_over = false;
        self.step.may_fill = self.step.arrivals.contains(&true)
            && (source.options.fills || source.detect != Detect::Values);
        if is_new_era || self.step.may_fill {
            self.begin_era(stored);
        }
        if restamps {
            (self.stamps_since, self.stamped_after) = (self.era, newest);
        }
    }

    /// Takes in a key's row at an instant, or its absence.
    fn see(
        &mut self,
        source: &Source,
        key: usize,
        instant: i32,
        row: Option<&Row>,
        before: &History,
    ) {
        let (input, roles) = (source.setting.input, source.roles());
        let mut entry = Entry::new(source, instant, row, self.era);
        let member = &mut self.members[key];
        let replaced = member.entries.iter().find(|it| it.place == entry.place);
        let is_repeat = |old: &Entry| match input {
            Input::Sightings => true,
            Input::Changes => entry.repeats(old, roles, old.era >= self.stamps_since),
            _ => false,
        };
        if replaced.is_some_and(is_repeat) {
            return;
        }
        if let Some(old) = replaced.filter(|it| input == Input::Changes && it.era < self.era) {
            entry.may_repeat(old, roles, old.era >= self.stamps_since);
        }
        // The row that a marker at the horizon refers to may have been pruned.
        for claim in entry.claims.iter_mut().filter(|it| **it == Claim::AsBefore) {
            if Some(instant) <= self.horizon {
                *claim = Claim::Unknown;
            }
        }
        let is_reread = input == Input::Stacked
            && self.instants.contains(&instant)
            && Some(&instant) < self.instants.last();
        for attribute in (0..ATTRIBUTES).filter(|_| is_reread) {
            entry.is_shown[attribute] &= Some(instant) > self.recast_after[attribute];
        }

        let time = member.time_of(&entry, source.setting.order);
        let follows_on = member
            .entries
            .iter()
            .all(|it| it.time < time && it.place < entry.place);
        let is_first = follows_on && self.step.reach[key].is_none();
        let previous = member.compared_with(&entry, source).cloned();
        let previous = previous.filter(|it| it.is_live() && entry.is_live());
        let is_comparable = |it: &&Entry| it.era >= self.stamps_since && it.stamp.is_some();
        let stamped = previous.as_ref().filter(is_comparable);
        let is_unchanged = stamped.is_some_and(|it| it.stamp == entry.stamp);
        // The source says that the row is unchanged, so what is stored stays.
        // A repeated `rehash` stores a snapshot's stamps, though they are of an older era here.
        let same = previous
            .as_ref()
            .filter(|it| it.stamp.is_some() && it.stamp == entry.stamp);
        let same = same.filter(|_| is_unchanged || source.is_snapshot());
        // It also says so by sending its last row again with the same stamp, and now with new columns.
        let last = member.entries.last().filter(is_comparable);
        let is_resent = last.is_some_and(|it| it.place == entry.place && it.stamp == entry.stamp);
        let mut fills = [false; ATTRIBUTES];
        if self.step.may_fill && (same.is_some() || is_resent || source.options.fills) {
            fills = self.step.arrivals;
        }
        for attribute in (0..ATTRIBUTES).filter(|_| same.is_some()) {
            let is_stored = same.is_some_and(|it| {
                it.is_shown[attribute]
                    && !it.is_overruled[attribute]
                    && it.claims[attribute] == entry.claims[attribute]
            });
            let was_null = before
                .newest(key)
                .is_some_and(|it| it.values[attribute].is_none());
            entry.is_shown[attribute] &= is_stored || (is_first && fills[attribute] && was_null);
        }
        if self.step.may_fill {
            let start = before.newest(key).map_or(i32::MIN, |it| it.from);
            member.doubt(start, fills);
        }

        let open = before.at(key, i32::MAX - 1);
        if let Some((row, open)) = row.zip(open).filter(|_| {
            is_first && previous.is_some() && source.has_intervals() && !member.is_overlaid(time)
        }) {
            let differs = |attribute: usize| {
                let is_filled = fills[attribute] && open.values[attribute].is_none();
                roles[attribute] == Role::Track
                    && row.marker != Some(attribute)
                    && row.values[attribute] != open.values[attribute]
                    && !is_filled
            };
            let opens = match stamped {
                _ if previous.as_ref().is_some_and(|it| it.may_be_repeat) => None,
                Some(_) => Some(!is_unchanged),
                // A repeated `rehash` stores the stamps of the snapshot that it repeats.
                None if source.detect != Detect::Values && source.is_snapshot() => None,
                // A late row may have given the open version a stamp.
                None if member.entries.iter().any(|it| is_comparable(&it)) => None,
                None => Some((0..ATTRIBUTES).any(differs)),
            };
            let time = row.time;
            (self.step.openings).extend(opens.map(|opens| Opening { key, time, opens }));
        }
        // A later row of the same load may outrank the first, or move it.
        if !follows_on {
            self.step.openings.retain(|it| it.key != key);
        }

        // Under `position`, it takes with it the rows that follow it and are dated earlier.
        let followers = member.entries.iter().filter(|it| it.place > entry.place);
        let from = followers.fold(row.map_or(instant, |row| row.time), |from, it| {
            from.min(it.time)
        });
        let is_later = |it: &Entry| it.era < self.era && it.time >= from;
        self.heeds_prunings |= input == Input::Changes
            && (Some(from) <= self.horizon || member.entries.iter().any(is_later));
        let reach = &mut self.step.reach[key];
        *reach = Some(reach.map_or(from, |it| it.min(from)));
        member.add(source, entry, from);
        // A value that is stored outlasts the row that gave it.
        let stored = before.of(key).iter().find_map(|it| it.born);
        member.born = stored.or(member.entries.iter().find_map(|it| it.born));
    }

    pub fn erase(&mut self, source: &Source, key: usize) {
        // The snapshots that this dimension loaded stay, as ones that lack the key.
        let instants = self.instants.iter().filter(|_| source.splices());
        let absences = instants.map(|&instant| Entry::new(source, instant, None, self.era));
        self.members[key] = Member {
            entries: absences.collect(),
            ..Member::default()
        };
    }

    pub fn correct(&mut self, source: &Source, key: usize, mut overlay: Overlay) {
        let member = &mut self.members[key];
        member.redraw(overlay.from, source.roles());
        if source.setting.input == Input::Changes {
            let newest = member.entries.iter().map(|it| it.time).max();
            overlay.known_until = newest.unwrap_or(overlay.from).max(overlay.from);
            overlay.era = self.era;
            return member.overlays.push(overlay);
        }
        if let Some(entry) = member.entries.iter_mut().rfind(|it| it.time < overlay.from) {
            entry.is_overruled[overlay.attribute] = true;
        }
        // A snapshot's correction changes what the snapshots in its span are taken to have said.
        for entry in &mut member.entries {
            entry.is_last_word = false;
            if overlay.from <= entry.time && overlay.to.is_none_or(|to| entry.time < to) {
                entry.claims[overlay.attribute] = Claim::Value(overlay.value);
                entry.is_shown[overlay.attribute] = true;
            }
        }
    }

    /// Takes in a pruning, which removed the versions that had ended by the `horizon`, if it has one.
    pub fn prune(&mut self, horizon: Option<i32>, stored: &History) {
        self.horizon = self.horizon.max(horizon);
        // The rows that told which stamps are stale may be gone, so the versions stand as they are.
        if self.stamps_since > 0 && self.rules.is_some_and(|it| it.detect != Detect::Values) {
            self.begin_era(stored);
            self.heeds_prunings = true;
        }
    }

    /// The new dimension knows only the stored versions, and finds no stamps.
    pub fn take_over(&mut self, source: &Source, stored: &History) {
        self.instants.clear();
        self.is_just_taken_over = true;
        self.begin_era(stored);
        self.stamps_since = self.era;
        for (key, member) in self.members.iter_mut().enumerate() {
            member.inherit(source, stored.of(key), self.era - 1);
        }
    }

    /// Whether a feed has a correction that these rows are dated within, or before.
    pub fn undercuts_a_correction(&self, rows: &[Row]) -> bool {
        rows.iter().any(|row| {
            let mut overlays = self.members[row.key].overlays.iter();
            overlays.any(|it| row.time <= it.to.unwrap_or(it.known_until))
        })
    }
}
