//! What one key's rows and corrections say.

use crate::hosts::Cell;
use crate::model::history::Version;
use crate::model::source::{FIRST_VALID_FROM, Row, Source};
use crate::model::story::{ATTRIBUTES, Input, Order, Role};

/// What a row says of an attribute.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Claim {
    Value(Option<u8>),
    AsBefore,
    /// The rules leave it open.
    Unknown,
}

/// Where a row stands among its key's. A row replaces one in the same place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// Its instant, its instant and tie-break, or its position.
    order: i32,
    /// Or else it is the start or end of a version that was taken over, which a row in its place outranks.
    is_sent: bool,
}

/// A row, or a key's absence.
#[derive(Clone, Debug)]
pub struct Entry {
    pub place: Place,
    own_time: i32,
    /// When it takes effect.
    pub time: i32,
    /// `None` if the key was missing or deleted.
    sent: Option<[Claim; ATTRIBUTES]>,
    pub claims: [Claim; ATTRIBUTES],
    /// The attributes in which the version at its time must show its claim.
    pub is_shown: [bool; ATTRIBUTES],
    /// The attributes in which a correction took over from it, before the key's next row.
    pub is_overruled: [bool; ATTRIBUTES],
    /// Nothing that has since been replaced can have overwritten its values.
    pub is_last_word: bool,
    /// An earlier row may have moved it, or may reach past it.
    pub is_void: bool,
    /// The row that it replaced may have stayed.
    pub may_be_repeat: bool,
    pub stamp: Cell,
    pub born: Option<u8>,
    pub era: u32,
}

/// A correction.
#[derive(Clone, Copy, Debug)]
pub struct Overlay {
    pub attribute: usize,
    pub value: Option<u8>,
    pub from: i32,
    pub to: Option<i32>,
    /// With no end, it holds until the first row after this time.
    pub(super) known_until: i32,
    pub(super) era: u32,
    /// Its column has not been overwritten since.
    pub(super) is_shown: bool,
}

/// A version's start or end that stood when an era began. A late row need not reach past it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Boundary {
    time: i32,
    era: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Member {
    /// In the order in which they take effect.
    pub entries: Vec<Entry>,
    /// A feed's corrections, in the order in which they were made.
    pub overlays: Vec<Overlay>,
    pub(super) boundaries: Vec<Boundary>,
    /// The value of its fixed column, once a row has given one.
    pub born: Option<u8>,
}

impl Entry {
    pub fn new(source: &Source, instant: i32, row: Option<&Row>, era: u32) -> Self {
        let (roles, live) = (source.roles(), row.filter(|it| !it.is_deletion));
        let claim = |row: &Row, attribute: usize| match roles[attribute] {
            Role::Ignore => Claim::Value(None),
            _ if row.marker == Some(attribute) => Claim::AsBefore,
            _ => Claim::Value(row.values[attribute]),
        };
        let sent = live.map(|row| std::array::from_fn(|it| claim(row, it)));
        let is_shown = |attribute: usize| match roles[attribute] {
            // A column that is yet to come is NULL in all that is stored.
            Role::Ignore => source.attributes[attribute].column.stored.is_none(),
            role => role == Role::Track || source.setting.input == Input::Sightings,
        };
        Self {
            place: Place {
                order: row.map_or(instant, |row| source.place(row)),
                is_sent: true,
            },
            own_time: instant,
            time: instant,
            sent,
            claims: sent.unwrap_or([Claim::Unknown; ATTRIBUTES]),
            is_shown: std::array::from_fn(is_shown),
            is_overruled: [false; ATTRIBUTES],
            is_last_word: true,
            is_void: false,
            may_be_repeat: false,
            born: row.and_then(Row::given_birth),
            stamp: live.and_then(|row| source.stamp(row)),
            era,
        }
    }

    pub fn is_live(&self) -> bool {
        self.sent.is_some()
    }

    fn is_inherited(&self) -> bool {
        !self.place.is_sent
    }

    /// Whether it says what the row in its place did, in all that is loaded.
    pub fn repeats(&self, old: &Self, roles: [Role; ATTRIBUTES], has_same_formula: bool) -> bool {
        let (Some(new), Some(sent)) = (self.sent, old.sent) else {
            return self.sent == old.sent;
        };
        (0..ATTRIBUTES).all(|it| roles[it] == Role::Ignore || new[it] == sent[it])
            && (!has_same_formula || self.stamp == old.stamp)
    }

    /// A row of an older era need not be replaced for the sake of an untracked column.
    pub fn may_repeat(&mut self, old: &Self, roles: [Role; ATTRIBUTES], has_same_formula: bool) {
        let (Some(new), Some(sent)) = (self.sent, old.sent) else {
            return;
        };
        let is_waived = |it: usize| roles[it] == Role::Untracked || sent[it] == Claim::Unknown;
        let weighed = std::array::from_fn(|it| {
            if is_waived(it) {
                Role::Ignore
            } else {
                roles[it]
            }
        });
        if self.repeats(old, weighed, has_same_formula) {
            let claim = |it: usize| {
                if new[it] == sent[it] {
                    new[it]
                } else {
                    Claim::Unknown
                }
            };
            self.claims = std::array::from_fn(claim);
            (self.sent, self.is_shown) = (Some(self.claims), old.is_shown);
            (self.era, self.may_be_repeat) = (old.era, true);
        }
    }
}

impl Member {
    pub fn is_inherited(&self) -> bool {
        self.entries.iter().any(Entry::is_inherited)
    }

    /// Under `position`, a row that is dated before its predecessor takes its predecessor's time.
    pub fn time_of(&self, entry: &Entry, order: Order) -> i32 {
        let predecessors = self
            .entries
            .iter()
            .filter(|it| order == Order::Position && !it.is_inherited() && it.place < entry.place);
        predecessors.fold(entry.own_time, |time, it| time.max(it.own_time))
    }

    /// The entry whose stamp a row's is compared with.
    pub fn compared_with(&self, entry: &Entry, source: &Source) -> Option<&Entry> {
        let time = self.time_of(entry, source.setting.order);
        self.entries.iter().rfind(|it| match source.setting.input {
            Input::Changes => it.time < time,
            Input::Versions | Input::Sightings => it.time == time,
            _ => it.time <= time,
        })
    }

    /// Adds a row, which has news of the time `from` on.
    pub fn add(&mut self, source: &Source, entry: Entry, from: i32) {
        let input = source.setting.input;
        if source.has_intervals() && self.entries.iter().any(|it| it.time >= entry.time) {
            self.redraw(from, source.roles());
            for old in &mut self.entries {
                old.is_last_word &= input == Input::Changes;
                // Inherited history has no instants but its starts, and a splice can merge one away.
                old.is_void |= input != Input::Changes && old.is_inherited() && old.time >= from;
                // What a marker meant under older rules may have been settled.
                for claim in old.claims.iter_mut().filter(|it| **it == Claim::AsBefore) {
                    if old.era < entry.era && old.time >= from {
                        *claim = Claim::Unknown;
                    }
                }
            }
        }
        // A dated row can split a version, whose earlier half keeps what later rows had overwritten.
        if input == Input::DatedSnapshot && self.entries.iter().any(|it| it.time >= from) {
            (self.entries.iter_mut()).for_each(|it| it.is_last_word = false);
        }
        // A dated row speaks for the time since its own.
        let is_new = !self.entries.iter().any(Entry::is_live);
        for old in self.entries.iter_mut().filter(|it| it.time >= from) {
            if input == Input::DatedSnapshot {
                old.is_void |= (is_new || old.is_inherited()) && !old.is_live();
                for (attribute, is_shown) in old.is_shown.iter_mut().enumerate() {
                    *is_shown &= old.claims[attribute] == entry.claims[attribute];
                }
            }
        }
        // An assumed start belongs to whichever row is first.
        if let [first, rest @ ..] = &mut self.entries[..] {
            let is_within = rest.first().is_none_or(|next| from < next.time);
            first.is_void |= first.time == FIRST_VALID_FROM && is_within;
        }
        // What a row made under older rules stays where it was, when the row moves or is replaced.
        let (era, mut vacated) = (entry.era, Vec::new());
        let time = self.time_of(&entry, source.setting.order);
        let replaced = self.entries.extract_if(.., |it| it.place == entry.place);
        vacated.extend(
            replaced
                .filter(|it| it.era < era && it.time != time)
                .map(|it| it.time),
        );
        self.entries.push(Entry { time, ..entry });
        for index in 0..self.entries.len() {
            let time = self.time_of(&self.entries[index], source.setting.order);
            let moved = &mut self.entries[index];
            if moved.time != time {
                vacated.push(moved.time);
                moved.is_void |= moved.era < era;
            }
            moved.time = time;
        }
        for left in self.entries.iter_mut().filter(|it| it.era < era) {
            left.is_void |= vacated.contains(&left.time);
        }
        let drawn = Vec::from_iter(vacated.into_iter().filter(|&time| self.has_boundary(time)));
        self.draw_boundaries(drawn.into_iter(), 0);
        self.entries.sort_by_key(|it| (it.time, it.place));
    }

    /// Versions are drawn again from this time on, by the columns that are tracked now.
    pub fn redraw(&mut self, from: i32, roles: [Role; ATTRIBUTES]) {
        for entry in self.entries.iter_mut().filter(|it| it.time >= from) {
            for (attribute, is_shown) in entry.is_shown.iter_mut().enumerate() {
                let is_to_come = entry.claims[attribute] == Claim::Value(None)
                    && roles[attribute] == Role::Ignore;
                *is_shown &= roles[attribute] == Role::Track || is_to_come;
            }
        }
    }

    /// These attributes may have been filled in, from this time on.
    pub fn doubt(&mut self, from: i32, attributes: [bool; ATTRIBUTES]) {
        // A correction may have started the version, after its row.
        let mut times = self.entries.iter().map(|it| it.time);
        let from = times.rfind(|&time| time <= from).unwrap_or(from);
        for entry in self.entries.iter_mut().filter(|it| it.time >= from) {
            for attribute in (0..ATTRIBUTES).filter(|&it| attributes[it]) {
                entry.is_shown[attribute] = false;
            }
        }
    }

    pub fn draw_boundaries(&mut self, times: impl Iterator<Item = i32>, era: u32) {
        self.boundaries
            .extend(times.map(|time| Boundary { time, era }));
    }

    pub fn has_boundary(&self, time: i32) -> bool {
        self.boundaries.iter().any(|it| it.time == time)
    }

    /// The last entry of each instant.
    pub fn speakers(&self) -> impl Iterator<Item = &Entry> {
        (self.entries.chunk_by(|a, b| a.time == b.time)).flat_map(<[_]>::last)
    }

    /// What an attribute shows is no longer what was said of it.
    pub fn overwrite(&mut self, attribute: usize) {
        (self.entries.iter_mut()).for_each(|it| it.is_shown[attribute] = false);
        (self.overlays.iter_mut()).for_each(|it| it.is_shown &= it.attribute != attribute);
    }

    /// Whether an older era may have the last word between a row and a later time.
    pub fn is_cut_off(&self, entry: &Entry, time: i32) -> bool {
        let cuts = |it: &Boundary| it.era <= entry.era && entry.time < it.time && it.time <= time;
        self.boundaries.iter().any(cuts)
    }

    /// Starts again from versions that were loaded in that era or before.
    pub fn inherit(&mut self, source: &Source, versions: &[Version], era: u32) {
        // A first version may hide the time of its row.
        let times = Vec::from_iter(self.entries.iter().map(|it| it.time));
        self.draw_boundaries(times.into_iter(), era + 1);
        let at = |time: i32| Entry {
            place: Place {
                order: match source.setting.order {
                    Order::Time => time,
                    Order::TieBreak => 4 * time,
                    Order::Position => i32::MIN / 2 + time,
                },
                is_sent: !source.has_intervals(),
            },
            is_last_word: false,
            ..Entry::new(source, time, None, era)
        };
        (self.entries, self.overlays) = Default::default();
        self.born = versions.iter().find_map(|it| it.born);
        for version in versions {
            self.entries.pop_if(|end| end.time == version.from);
            let claims = version.values.map(Claim::Value);
            self.entries.push(Entry {
                sent: (!version.is_tombstone).then_some(claims),
                claims,
                is_shown: source.roles().map(|role| role == Role::Track),
                ..at(version.from)
            });
            self.entries.extend(version.to.map(at));
        }
    }

    /// Where a correction ends. With no end of its own, that is at the first row after all that it knew.
    pub fn end_of(&self, overlay: &Overlay) -> Option<i32> {
        let mut times = self.entries.iter().map(|it| it.time);
        overlay
            .to
            .or(times.find(|&time| time > overlay.known_until))
    }

    /// The latest correction of an attribute that holds at a time.
    pub fn overlay_at(&self, attribute: usize, time: i32) -> Option<&Overlay> {
        self.overlays.iter().rfind(|it| {
            it.attribute == attribute
                && it.from <= time
                && self.end_of(it).is_none_or(|to| time < to)
        })
    }

    /// Whether a correction lasts up to this time or beyond it.
    pub fn is_overlaid(&self, time: i32) -> bool {
        (self.overlays.iter()).any(|it| self.end_of(it).is_none_or(|to| time <= to))
    }

    /// What an entry says of an attribute, with a marker followed back. `None` where the rules leave it open.
    pub fn value(&self, index: usize, attribute: usize) -> Option<Option<u8>> {
        let entry = &self.entries[index];
        let mut earlier = self.entries[..=index].iter().filter(|it| it.is_live());
        let Some(giver) = earlier.rfind(|it| it.claims[attribute] != Claim::AsBefore) else {
            let is_stored = |it: &Boundary| it.era <= entry.era && it.time <= entry.time;
            return (!self.boundaries.iter().any(is_stored)).then_some(None);
        };
        // Under older rules, a marker may mean what was stored rather than what was sent.
        let mut between = self.entries[..index]
            .iter()
            .filter(|it| it.time >= giver.time);
        let is_in_doubt = between.any(|it| {
            it.is_void
                || (it.era < entry.era && self.speakers().all(|last| last.place != it.place))
                || (it.era < entry.era && it.is_live() && !it.is_shown[attribute])
                || (it.era < entry.era && self.overlay_at(attribute, it.time).is_some())
        });
        let cuts =
            |it: &Boundary| it.era <= entry.era && giver.time < it.time && it.time <= entry.time;
        let is_cut_off = self.boundaries.iter().any(cuts)
            || (self.overlays.iter())
                .any(|it| it.attribute == attribute && it.era < entry.era && it.from <= entry.time);
        match giver.claims[attribute] {
            _ if entry.claims[attribute] == Claim::AsBefore && (is_in_doubt || is_cut_off) => None,
            Claim::Value(value) => Some(value),
            Claim::AsBefore | Claim::Unknown => None,
        }
    }
}

impl Overlay {
    pub fn new(attribute: usize, value: Option<u8>, from: i32, to: Option<i32>) -> Self {
        Self {
            attribute,
            value,
            from,
            to,
            known_until: from,
            era: 0,
            is_shown: true,
        }
    }
}
