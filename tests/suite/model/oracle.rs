//! What must be true of a history, worked out from the rows that were sent. It shares no code with
//! the engine, and builds no versions.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::{Result, ensure};

use super::history::History;
use super::source::{FIRST_VALID_FROM, Row, Source};
use super::story::{ATTRIBUTES, Detect, Input, KEYS, Role};
use crate::hosts::Cell;

/// What a load showed of a key at an instant.
#[derive(Clone, Debug)]
struct Sighting {
    /// `None` if the key was missing or deleted.
    row: Option<Row>,
    /// The attributes whose values must still be readable at that instant.
    is_kept: [bool; ATTRIBUTES],
    /// The dimension was taken over since, and knows only the versions.
    is_inherited: bool,
    /// It is a deletion at the start of an inherited version, which a later marker may still mean.
    outranks_inherited: bool,
    /// An earlier row has been spliced into what was inherited, and may reach past this one.
    is_void: bool,
}

/// What the next row of a key will be compared with, in one column.
#[derive(Clone, Debug, Default, PartialEq)]
enum Known<T> {
    /// Nothing: it is to be filled in.
    #[default]
    Nothing,
    Value(T),
    /// The rules leave it open.
    Unsure,
}

#[derive(Clone, Debug, Default)]
struct Member {
    is_live: bool,
    values: [Known<Option<u8>>; ATTRIBUTES],
    stamp: Known<Cell>,
}

#[derive(Clone, Debug, Default)]
pub struct Oracle {
    sightings: BTreeMap<(usize, i32), Sighting>,
    /// The instants that have been loaded since the last takeover.
    instants: BTreeSet<i32>,
    members: [Member; KEYS],
    /// The roles and the stamp of the last load.
    last: Option<([Role; ATTRIBUTES], (Detect, u32))>,
    /// The attributes that have changed role. A row that is sent again may have no say in those.
    pub is_recast: [bool; ATTRIBUTES],
    /// Some column is compared otherwise than in the older extracts.
    has_newcomer: bool,
    /// The newest instant that was loaded under another stamp.
    stamped_after: Option<i32>,
    /// For the newest rows of this load: whether a version starts there, where the rules say.
    openings: Vec<(usize, i32, bool)>,
    /// The rows that the open versions must equal.
    current: Vec<Row>,
    /// The keys whose logged rows a correction has rewritten, and added to.
    is_corrected: [bool; KEYS],
    /// Versions that had ended by this time have been pruned.
    pub horizon: Option<i32>,
}

fn is_watched(role: Role) -> bool {
    !matches!(role, Role::Untracked | Role::Ignore)
}

impl Oracle {
    /// Takes in a load: its instants with their rows, and whether everything earlier came again.
    pub fn load(&mut self, source: &Source, extracts: &BTreeMap<i32, Vec<Row>>, resends: bool) {
        (self.openings, self.current) = Default::default();
        self.follow_spec(source);
        if resends {
            self.members.iter_mut().for_each(Member::doubt_fills);
        }
        for (&instant, rows) in extracts {
            self.instants.insert(instant);
            for key in 0..KEYS {
                let row = rows.iter().find(|row| row.key == key);
                if row.is_some() || source.closes_missing() {
                    self.see(source, (key, instant), row.filter(|row| !row.is_deletion));
                }
            }
            if source.is_snapshot() && instant == source.newest {
                self.current.clone_from(rows);
            }
        }
    }

    /// Whether these extracts mean the same in one load as in a load each.
    pub fn can_split(&self, source: &Source, extracts: &BTreeMap<i32, Vec<Row>>) -> bool {
        let mut after = self.clone();
        after.follow_spec(source);
        // Beside the newest, an old extract is an archive read again, with no say in later columns.
        let again = Vec::from_iter(extracts.keys().filter(|it| self.instants.contains(it)));
        let is_reread = again.len() > 1 && again.last().copied() == self.instants.last();
        // Inherited history has no instants but its starts, and one splice can merge away the next one's end.
        let is_inherited = |instant: &&i32| self.instants.first().is_some_and(|it| *instant < it);
        let inherits = self.sightings.values().any(|it| it.is_inherited);
        // A version keeps only its last value in place, so a split hands that to both halves.
        let is_old = |instant: &&i32| Some(*instant) <= self.instants.last();
        let blurs = source.roles().contains(&Role::OverwriteCurrent)
            && extracts.keys().filter(is_old).count() > 1;
        // An extract from before its hash's formula is weighed against what is stored, not against its batch.
        let is_unstamped = |instant: &&i32| Some(**instant) <= after.stamped_after;
        let is_unsure =
            source.detect == Detect::Hash && extracts.keys().filter(is_unstamped).count() > 1;
        let merges = inherits && extracts.keys().filter(is_inherited).count() > 1;
        !(blurs || is_unsure || merges || (is_reread && after.has_newcomer))
    }

    /// Takes in a repeat of a load with `rehash`. Of an archive, only the newest extract gives stamps.
    pub fn rehash_again(&mut self, source: &Source) {
        for (key, member) in self.members.iter_mut().enumerate() {
            if source.setting.input == Input::Stacked && self.current.iter().all(|it| it.key != key)
            {
                member.stamp = Known::Unsure;
            }
        }
    }

    fn follow_spec(&mut self, source: &Source) {
        let (roles, stamp) = (source.roles(), (source.detect, source.formula));
        let (old_roles, old_stamp) = self.last.replace((roles, stamp)).unwrap_or((roles, stamp));
        for (attribute, (role, was)) in roles.into_iter().zip(old_roles).enumerate() {
            self.is_recast[attribute] |= role != was || stamp != old_stamp;
            self.has_newcomer |= (role != was && role != Role::Ignore)
                || (stamp.0 == Detect::Values && old_stamp.0 != Detect::Values);
            let is_overwritten = matches!(role, Role::Overwrite | Role::OverwriteCurrent);
            let is_filled =
                (is_watched(role) && !is_watched(was)) || (was == Role::Ignore && role != was);
            if source.setting.input != Input::Sightings && (is_overwritten || is_filled) {
                self.sightings
                    .values_mut()
                    .for_each(|it| it.is_kept[attribute] = false);
            }
            if !is_watched(role) {
                self.members
                    .iter_mut()
                    .for_each(|it| it.values[attribute] = Known::Nothing);
            }
        }
        if stamp != old_stamp {
            self.stamped_after = self.instants.last().copied();
            self.members
                .iter_mut()
                .for_each(|member| member.stamp = Known::Nothing);
        }
    }

    fn see(&mut self, source: &Source, (key, instant): (usize, i32), row: Option<&Row>) {
        let (input, roles) = (source.setting.input, source.roles());
        if input == Input::Sightings && self.sightings.contains_key(&(key, instant)) {
            return;
        }
        let rewrites = self
            .sightings
            .range((key, instant)..(key + 1, i32::MIN))
            .next()
            .is_some();
        let is_newest = self
            .sightings
            .range((key, instant + 1)..(key + 1, i32::MIN))
            .next()
            .is_none();
        if rewrites && source.has_intervals() {
            // A splice or a correction redraws versions by the columns that are tracked now.
            for (&(_, at), sighting) in self
                .sightings
                .range_mut((key, i32::MIN)..(key + 1, i32::MIN))
            {
                sighting.is_void |= at > instant && sighting.is_inherited;
                (0..ATTRIBUTES).for_each(|it| {
                    sighting.is_kept[it] &= roles[it] == Role::Track && !sighting.is_void
                });
            }
        }
        // A table that was taken over does not say when a key was last missed, so a dated row may start before that.
        if let Some(row) = row.filter(|it| input == Input::DatedSnapshot && it.time < instant) {
            for (_, sighting) in self.sightings.range_mut((key, row.time)..(key, instant)) {
                sighting.is_void |= sighting.is_inherited && sighting.row.is_none();
            }
        }
        let kept = if input == Input::Sightings {
            Role::Untracked
        } else {
            Role::Track
        };
        let is_excused = |it: usize| {
            matches!(input, Input::Stacked | Input::Changes)
                && self.is_recast[it]
                && self.sightings.contains_key(&(key, instant))
        };
        // A marker may mean the inherited version that starts at its own instant, or the one before that.
        let meets_inherited = self
            .sightings
            .get(&(key, instant))
            .is_some_and(|it| it.is_inherited);
        let is_open = |it: usize| meets_inherited && row.is_some_and(|row| row.marker == Some(it));
        // A correction holds against the row that it corrected, and any with that one's hash.
        let may_be_original =
            input == Input::Changes && self.sightings.contains_key(&(key, instant));
        let may_be_overruled =
            self.is_corrected[key] && (may_be_original || source.detect == Detect::Hash);
        let is_kept = std::array::from_fn(|it| {
            roles[it] == kept && !is_excused(it) && !is_open(it) && !may_be_overruled
        });
        let sighting = Sighting {
            row: row.cloned(),
            is_kept,
            is_inherited: meets_inherited,
            outranks_inherited: meets_inherited && row.is_none(),
            is_void: false,
        };
        self.sightings.insert((key, instant), sighting);

        let mut later = self
            .sightings
            .range((key, instant + 1)..(key + 1, i32::MIN));
        let is_outlasted = later.next_back().is_some_and(|(_, it)| !it.is_void);
        let member = &mut self.members[key];
        match row {
            _ if !source.has_intervals() => {}
            Some(row) if !rewrites => {
                let opens = member.opens(source, row).filter(|_| member.is_live);
                self.openings
                    .extend(opens.map(|opens| (key, row.time, opens)));
                member.take(source, row);
            }
            Some(row) if is_newest && source.is_snapshot() && input != Input::Stacked => {
                member.take(source, row)
            }
            None if is_newest => member.is_live = false,
            _ => *member = Member::unsure(is_newest || (member.is_live && is_outlasted)),
        }
    }

    pub fn erase(&mut self, source: &Source, key: usize) {
        // The snapshots that this dimension loaded stay, as ones that lack the key.
        self.sightings.retain(|&(other, instant), sighting| {
            sighting.row.take_if(|_| other == key);
            sighting.is_inherited &= other != key;
            other != key || (source.splices() && self.instants.contains(&instant))
        });
        (self.members[key], self.is_corrected[key]) = Default::default();
        (self.openings, self.current) = Default::default();
    }

    pub fn correct(
        &mut self,
        source: &Source,
        (key, attribute): (usize, usize),
        value: Option<u8>,
        span: Range<i32>,
    ) {
        let of_key = self
            .sightings
            .range_mut((key, i32::MIN)..(key + 1, i32::MIN));
        for ((_, instant), sighting) in of_key {
            // Versions merge by the columns that are tracked now.
            (0..ATTRIBUTES)
                .for_each(|it| sighting.is_kept[it] &= source.roles()[it] == Role::Track);
            if let Some(row) = sighting.row.as_mut().filter(|_| span.contains(instant)) {
                row.values[attribute] = value;
                row.marker.take_if(|it| *it == attribute);
                // A dated row that still disagrees takes effect at its own time.
                sighting.is_kept[attribute] &= source.setting.input != Input::DatedSnapshot;
            }
        }
        self.members[key] = Member::unsure(self.members[key].is_live);
        self.is_corrected[key] = true;
        (self.openings, self.current) = Default::default();
    }

    pub fn prune(&mut self, before: i32) {
        self.horizon = self.horizon.max(Some(before));
        (self.openings, self.current) = Default::default();
    }

    /// The new dimension cannot tell what was yet to be filled in, and finds no stamps.
    pub fn take_over(&mut self) {
        self.instants.clear();
        for (&(_, instant), sighting) in &mut self.sightings {
            sighting.is_inherited = true;
            if Some(instant) < self.horizon {
                sighting.is_kept = [false; ATTRIBUTES];
            }
        }
        for member in &mut self.members {
            member.doubt_fills();
            member.stamp = Known::Nothing;
        }
        (self.openings, self.current) = Default::default();
    }

    pub fn judge(&self, source: &Source, history: &History) -> Result<()> {
        for (&(key, instant), sighting) in &self.sightings {
            if sighting.is_void || Some(instant) < self.horizon {
                continue;
            }
            let version = history.at(key, instant);
            let Some(row) = &sighting.row else {
                // Before it first came, `first_valid_from` has a key exist all the same.
                let mut earlier = self.sightings.range((key, i32::MIN)..(key, instant));
                let is_assumed = version.is_some_and(|it| it.from == FIRST_VALID_FROM)
                    && earlier.all(|(_, it)| it.row.is_none());
                ensure!(
                    version.is_none() || is_assumed,
                    "key {key} was gone at {instant}"
                );
                continue;
            };
            ensure!(version.is_some(), "key {key} was there at {instant}");
            for attribute in (0..ATTRIBUTES).filter(|&it| sighting.is_kept[it]) {
                let (name, value) = (
                    &source.attributes[attribute].column.name,
                    self.value(row, attribute),
                );
                ensure!(
                    value.is_none() || version.map(|it| it.values[attribute]) == value,
                    "key {key} had {name} = {value:?} at {instant}, and that is lost"
                );
            }
        }
        for &(key, time, opens) in &self.openings {
            let must = if opens { "must" } else { "must not" };
            let is_right = match source.setting.input {
                // A row whose own time does not fit takes effect at `as_of`.
                Input::DatedSnapshot if opens => {
                    history.starts(key, time) || history.starts(key, source.newest)
                }
                Input::DatedSnapshot => !history.starts(key, source.newest),
                _ => history.starts(key, time) == opens,
            };
            ensure!(is_right, "a version of key {key} {must} start at {time}");
        }
        for row in &self.current {
            let open = history
                .at(row.key, i32::MAX - 1)
                .map(|version| version.values);
            let equals = |(it, role): (usize, Role)| {
                !is_watched(role) || open.map(|open| open[it]) == Some(row.values[it])
            };
            ensure!(
                source.roles().into_iter().enumerate().all(equals),
                "the open version of key {} is not the source's row",
                row.key
            );
        }
        let is_seen = |key| {
            self.sightings
                .iter()
                .any(|((other, _), it)| *other == key && (it.row.is_some() || it.is_inherited))
        };
        ensure!(
            history.0.iter().all(|it| is_seen(it.key)),
            "a key that was never sent, or was erased, has versions"
        );
        Ok(())
    }

    /// What a row says of an attribute, with a marker followed back. `None` where that leads to no kept value.
    fn value(&self, row: &Row, attribute: usize) -> Option<Option<u8>> {
        if row.marker == Some(attribute) && self.is_corrected[row.key] {
            return None;
        }
        let earlier = self
            .sightings
            .range((row.key, i32::MIN)..=(row.key, row.instant))
            .rev()
            .take_while(|(_, it)| !it.outranks_inherited);
        let mut rows =
            earlier.filter_map(|(_, it)| Some((it.row.as_ref()?, it.is_kept[attribute])));
        let (giver, is_kept) =
            rows.find(|(row, is_kept)| row.marker != Some(attribute) || !is_kept)?;
        is_kept.then_some(giver.values[attribute])
    }
}

impl Member {
    fn unsure(is_live: bool) -> Self {
        Self {
            is_live,
            values: [const { Known::Unsure }; ATTRIBUTES],
            stamp: Known::Unsure,
        }
    }

    fn doubt_fills(&mut self) {
        let unknown = self.values.iter_mut().filter(|it| **it == Known::Nothing);
        unknown.for_each(|it| *it = Known::Unsure);
        if self.stamp == Known::Nothing {
            self.stamp = Known::Unsure;
        }
    }

    /// Whether a row that follows on opens a version. `None` where either would be right.
    fn opens(&self, source: &Source, row: &Row) -> Option<bool> {
        let stamp = source.stamp(row);
        match &self.stamp {
            Known::Value(known) if stamp.is_some() => return Some(*known != stamp),
            Known::Unsure if stamp.is_some() => return None,
            _ => {}
        }
        let tracked = (0..ATTRIBUTES).filter(|&it| source.roles()[it] == Role::Track);
        let mut opens = Some(false);
        for attribute in tracked {
            match self.values[attribute] {
                Known::Value(_) | Known::Nothing if row.marker == Some(attribute) => {}
                Known::Value(value) if value != row.values[attribute] => return Some(true),
                Known::Unsure => opens = None,
                _ => {}
            }
        }
        opens
    }

    fn take(&mut self, source: &Source, row: &Row) {
        for (attribute, role) in source.roles().into_iter().enumerate() {
            self.values[attribute] = match &self.values[attribute] {
                _ if !is_watched(role) => Known::Nothing,
                Known::Value(value) if row.marker == Some(attribute) && self.is_live => {
                    Known::Value(*value)
                }
                _ if row.marker == Some(attribute) => Known::Unsure,
                _ => Known::Value(row.values[attribute]),
            };
        }
        (self.is_live, self.stamp) = (true, Known::Value(source.stamp(row)));
    }
}
