//! The rules, as checks of a history.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};

use super::member::Member;
use super::{Opening, Oracle, Tally};
use crate::model::history::{History, Version};
use crate::model::source::{FIRST_VALID_FROM, Source};
use crate::model::story::{ATTRIBUTES, Detect, Input, KEYS, Role};

impl Oracle {
    /// What must hold after any step.
    pub fn judge(&self, source: &Source, history: &History, tally: &mut Tally) -> Result<()> {
        for (key, member) in self.members.iter().enumerate() {
            let case = Case {
                oracle: self,
                source,
                history,
                key,
                member,
            };
            (case.each_time_shows_its_row(tally))
                .and_then(|()| case.overwritten_values_are_the_last(tally))
                .and_then(|()| case.versions_have_a_cause())
                .with_context(|| format!("key {key}, of which the oracle knows {member:?}"))?;
        }
        Ok(())
    }

    /// What must hold of the last load, which found the history as it was `before`.
    pub fn judge_load(
        &self,
        source: &Source,
        [before, after]: [&History; 2],
        tally: &mut Tally,
    ) -> Result<()> {
        for &Opening { key, time, opens } in &self.step.openings {
            let must = if opens { "must" } else { "must not" };
            let is_right = match source.setting.input {
                // A row whose own time does not fit takes effect at `as_of`.
                Input::DatedSnapshot if opens => {
                    after.starts(key, time) || after.starts(key, source.newest)
                }
                Input::DatedSnapshot => !after.starts(key, source.newest),
                _ => after.starts(key, time) == opens,
            };
            ensure!(is_right, "a version of key {key} {must} start at {time}");
            tally.openings += 1;
        }
        for key in (0..KEYS).filter(|_| source.has_intervals()) {
            self.the_past_stays(source, key, [before, after])?;
            self.only_a_change_opens(source, key, [before, after])?;
        }
        Ok(())
    }

    /// A value holds from when it was seen, so a load changes nothing before its earliest news.
    fn the_past_stays(
        &self,
        source: &Source,
        key: usize,
        [before, after]: [&History; 2],
    ) -> Result<()> {
        let reach = self.step.reach[key].unwrap_or(i32::MAX);
        let is_assumed =
            |it: &Version| it.from == FIRST_VALID_FROM && it.to.is_none_or(|to| reach <= to);
        for old in before
            .of(key)
            .iter()
            .filter(|it| it.from < reach && !is_assumed(it))
        {
            let new = after.of(key).iter().find(|it| it.from == old.from);
            let new = new.with_context(|| format!("the load took away {old:?}"))?;
            let keeps = |(attribute, role): (usize, Role)| {
                let is_filled = self.step.may_fill
                    && self.step.arrivals[attribute]
                    && (old.to, old.values[attribute]) == (None, None);
                is_filled
                    || matches!(role, Role::Overwrite | Role::OverwriteCurrent)
                    || old.values[attribute] == new.values[attribute]
            };
            let end = |it: &Version| it.to.unwrap_or(reach).min(reach);
            ensure!(
                (end(old), old.id) == (end(new), new.id)
                    && source.roles().into_iter().enumerate().all(keeps),
                "the load had no news from before {reach}, yet made {old:?} into {new:?}"
            );
        }
        Ok(())
    }

    fn only_a_change_opens(
        &self,
        source: &Source,
        key: usize,
        [before, after]: [&History; 2],
    ) -> Result<()> {
        let member = &self.members[key];
        for pair in after.of(key).windows(2) {
            let (old, new) = (&pair[0], &pair[1]);
            // A corrected column splits versions, whatever its role is now.
            let differs = |(it, role): (usize, Role)| {
                (role == Role::Track || member.overlays.iter().any(|by| by.attribute == it))
                    && old.values[it] != new.values[it]
            };
            let is_needless = source.detect == Detect::Values
                && old.to == Some(new.from)
                && !(old.is_tombstone || new.is_tombstone || before.starts(key, new.from))
                && !source.roles().into_iter().enumerate().any(differs);
            ensure!(
                !is_needless || member.has_boundary(new.from),
                "nothing changed, yet the load opened {new:?}"
            );
        }
        Ok(())
    }
}

/// One key's history, and what is known of it.
struct Case<'a> {
    oracle: &'a Oracle,
    source: &'a Source,
    history: &'a History,
    key: usize,
    member: &'a Member,
}

impl Case<'_> {
    /// The times at which something may change.
    fn turning_points(&self) -> BTreeSet<i32> {
        let bounds = self
            .member
            .overlays
            .iter()
            .flat_map(|it| [Some(it.from), it.to]);
        let times = self.member.entries.iter().map(|it| it.time);
        times.chain(bounds.flatten()).collect()
    }

    /// At any time, a key is as its last row left it, but for the corrections that lie over that.
    fn each_time_shows_its_row(&self, tally: &mut Tally) -> Result<()> {
        let (member, roles) = (self.member, self.source.roles());
        let is_kept = |time: &i32| Some(*time) >= self.oracle.horizon;
        for time in self.turning_points().into_iter().filter(is_kept) {
            let version = self.history.at(self.key, time);
            let Some(index) = member.entries.iter().rposition(|it| it.time <= time) else {
                continue;
            };
            let entry = &member.entries[index];
            let is_sure = !entry.is_void && !member.is_cut_off(entry, time);
            let Some(is_live) = tally.presences.count(is_sure.then(|| entry.is_live())) else {
                continue;
            };
            if !is_live {
                // Before it first came, `first_valid_from` has a key exist all the same.
                let is_assumed = version.is_some_and(|it| it.from == FIRST_VALID_FROM)
                    && member
                        .speakers()
                        .take_while(|it| it.time <= time)
                        .all(|it| !it.is_live() || it.is_void);
                ensure!(version.is_none() || is_assumed, "it was gone at {time}");
                continue;
            }
            let version = version.with_context(|| format!("it was there at {time}"))?;
            for attribute in (0..ATTRIBUTES).filter(|&it| self.shows(roles[it])) {
                let overlay = member.overlay_at(attribute, time);
                tally.corrected += u64::from(overlay.is_some());
                let sent = || {
                    member
                        .value(index, attribute)
                        .filter(|_| entry.is_shown[attribute])
                };
                let expected = match overlay {
                    Some(overlay) => Some(overlay.value).filter(|_| overlay.is_shown),
                    None => sent(),
                };
                if let Some(value) = tally.tracked.count(expected) {
                    let name = &self.source.attributes[attribute].column.name;
                    ensure!(
                        version.values[attribute] == value,
                        "it had {name} = {value:?} at {time}"
                    );
                }
            }
        }
        Ok(())
    }

    fn shows(&self, role: Role) -> bool {
        role == Role::Track
            || (self.source.setting.input == Input::Sightings && role != Role::Ignore)
    }

    /// `overwrite` has the key's last value, `overwrite_current` its version's, and `fixed` the only one.
    fn overwritten_values_are_the_last(&self, tally: &mut Tally) -> Result<()> {
        let (member, versions) = (self.member, self.history.of(self.key));
        let last_row = |from: i32, to: Option<i32>, attribute: usize| {
            let end = to.unwrap_or(i32::MAX);
            let entry = member
                .speakers()
                .filter(|it| it.is_live() && it.time < end)
                .last()?;
            let is_sure = entry.era == self.oracle.era
                && entry.is_last_word
                && entry.time >= from
                && !member.is_cut_off(entry, end - 1)
                && !member.overlays.iter().any(|it| it.attribute == attribute);
            let index = member
                .entries
                .iter()
                .position(|it| it.place == entry.place)?;
            member.value(index, attribute).filter(|_| is_sure)
        };
        for version in versions.iter().filter(|it| !it.is_tombstone) {
            for (attribute, role) in self.source.roles().into_iter().enumerate() {
                let expected = match role {
                    Role::Overwrite => last_row(i32::MIN, None, attribute),
                    Role::OverwriteCurrent => last_row(version.from, version.to, attribute),
                    _ => continue,
                };
                if let Some(value) = tally.overwritten.count(expected) {
                    let name = &self.source.attributes[attribute].column.name;
                    ensure!(
                        version.values[attribute] == value,
                        "{name} must be {value:?} in {version:?}"
                    );
                }
            }
            if self.source.has_fixed() {
                tally.overwritten.checked += 1;
                ensure!(
                    version.born == member.born,
                    "born must be {:?} in {version:?}",
                    member.born
                );
            }
        }
        Ok(())
    }

    /// Nothing starts or ends but for a row or a correction, and a deletion leaves what the spec says.
    fn versions_have_a_cause(&self) -> Result<()> {
        let (source, versions) = (self.source, self.history.of(self.key));
        ensure!(
            versions.is_empty()
                || self
                    .member
                    .entries
                    .iter()
                    .any(|it| it.is_live() || it.era < self.oracle.era),
            "it was never sent, or was erased, yet has versions"
        );
        let causes = self.turning_points();
        for time in self.history.bounds(self.key).skip(1) {
            let has_cause = causes.contains(&time) || self.member.has_boundary(time);
            ensure!(
                has_cause || source.setting.input != Input::Changes,
                "nothing happened at {time}"
            );
        }
        let ends = versions
            .iter()
            .filter(|it| !it.is_tombstone)
            .filter_map(|it| it.to);
        for end in ends.filter(|&end| self.history.at(self.key, end).is_none()) {
            let has_tombstone = versions.iter().any(|it| it.from == end);
            ensure!(
                has_tombstone == source.setting.tombstones,
                "it has the wrong ending at {end}"
            );
        }
        Ok(())
    }
}
