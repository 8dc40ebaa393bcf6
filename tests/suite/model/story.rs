//! A story: how a dimension starts, and what happens to it. Any part of one is a story too.

use fastrand::Rng;

pub const KEYS: usize = 4;
pub const ATTRIBUTES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    Snapshot,
    /// A snapshot whose rows have a time of their own.
    DatedSnapshot,
    Stacked,
    Changes,
    Versions,
    Sightings,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Track,
    Overwrite,
    OverwriteCurrent,
    Untracked,
    Ignore,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Detect {
    Values,
    Time,
    Hash,
}

/// What orders a feed's rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    Time,
    TieBreak,
    Position,
}

/// A part of the spec that a story turns on and off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Switch {
    Latest,
    Previous,
    NoRowHash,
    SourceTime,
    OpenEnd,
    LetterFlag,
    Fill,
}

/// What stays the same all through a story.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setting {
    pub input: Input,
    pub order: Order,
    pub closes_missing: bool,
    /// Keys are missing only from an extract that has their region.
    pub is_scoped: bool,
    /// The source keeps what it has sent, and numbers its rows as they arrive.
    pub has_watermark: bool,
    pub looks_back: bool,
    pub has_fixed: bool,
    pub has_parent: bool,
    pub tombstones: bool,
    pub first_valid_from: bool,
    pub inclusive_end: bool,
    pub readers: bool,
    pub keeps_revisions: bool,
    /// A feed has a marker for each column, and a deletion is any value but NULL.
    pub is_dialect: bool,
    /// Links add inferred members.
    pub infers: bool,
    /// Early facts take the first version.
    pub links_early: bool,
}

/// The source's columns that can be renamed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Column {
    Key,
    Time,
    Hash,
    Attribute(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Load(Delivery),
    Rename(Column),
    /// Adds the attribute to the source, or drops it.
    AddOrDrop(usize),
    /// An attribute, or else the key.
    Widen(Option<usize>),
    Assign(usize, Role),
    /// A hash comes in a new column.
    Detect(Detect),
    Rehash,
    Toggle(Switch),
    /// Registers the spec, so that the next load need not pass it.
    Register,
    /// The table passes to a new dimension, which finds its time and hash dropped or empty.
    TakeOver {
        drops: bool,
    },
    /// Takes back this many loads.
    Undo(usize),
    Erase {
        key: usize,
        suppress: Option<bool>,
    },
    Correct(Amendment),
    Prune {
        before: Ago,
        versions: bool,
    },
    /// Reads the history at two times, and compares them.
    Read(Ago, Option<Ago>),
    Link,
}

/// A time, as its distance before the newest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ago(pub i32);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Amendment {
    pub key: usize,
    pub attribute: usize,
    pub value: Option<u8>,
    pub from: Ago,
    pub length: Option<i32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Delivery {
    pub extracts: Vec<Extract>,
    /// Everything that was sent before comes again too.
    pub resends: bool,
    pub is_repeated: bool,
    /// If it is old enough, it lacks the columns that came later.
    pub is_archived: bool,
    /// It first comes with a bad row, and then mended.
    pub flaw: Option<Flaw>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flaw {
    /// Picks the row of which a bad copy is sent.
    pub row: usize,
    pub kind: FlawKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FlawKind {
    NullKey,
    NullTime,
    Duplicate,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Extract {
    pub when: When,
    pub rows: Vec<Sent>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum When {
    Next,
    Again,
    /// So many half steps before the newest.
    Late(i32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sent {
    pub key: usize,
    /// In a feed, its tie-break, or how far its position lags behind its time.
    pub rank: i32,
    pub edit: Option<(usize, Option<u8>)>,
    /// Its time moves, though no value may.
    pub is_touched: bool,
    pub is_deletion: bool,
    /// The attribute that it leaves "as before".
    pub marker: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Story {
    pub setting: Setting,
    pub events: Vec<Event>,
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn one_in(rng: &mut Rng, times: u32) -> bool {
    rng.u32(..times) == 0
}

impl Story {
    pub fn random(seed: u64) -> Self {
        use Input::*;
        let rng = &mut Rng::with_seed(seed);
        let inputs = [
            Snapshot,
            Changes,
            DatedSnapshot,
            Stacked,
            Changes,
            Snapshot,
            Changes,
            Versions,
            Sightings,
        ];
        let input = inputs[seed as usize % inputs.len()];
        let order = pick(rng, &[Order::Time, Order::TieBreak, Order::Position]);
        Self {
            setting: Setting {
                input,
                order: if input == Changes { order } else { Order::Time },
                closes_missing: rng.bool(),
                is_scoped: one_in(rng, 4),
                has_watermark: one_in(rng, 3),
                looks_back: rng.bool(),
                has_fixed: one_in(rng, 3),
                has_parent: one_in(rng, 4),
                tombstones: rng.bool(),
                first_valid_from: one_in(rng, 3),
                inclusive_end: one_in(rng, 4),
                readers: rng.bool(),
                keeps_revisions: !one_in(rng, 4),
                is_dialect: one_in(rng, 3),
                infers: one_in(rng, 3),
                links_early: one_in(rng, 3),
            },
            events: (0..rng.usize(10..40)).map(|_| Event::random(rng)).collect(),
        }
    }

    /// Every story that is this one less an event, an extract, a row or an option.
    pub fn simpler(&self) -> Vec<Self> {
        let mut stories = Vec::new();
        let mut vary = |change: &dyn Fn(&mut Self)| {
            let mut story = self.clone();
            change(&mut story);
            if story != *self {
                stories.push(story);
            }
        };
        (0..self.events.len())
            .rev()
            .for_each(|at| vary(&|story| _ = story.events.remove(at)));
        vary(&|story| story.setting.first_valid_from = false);
        vary(&|story| story.setting.inclusive_end = false);
        vary(&|story| story.setting.tombstones = false);
        vary(&|story| story.setting.readers = false);
        vary(&|story| story.setting.infers = false);
        vary(&|story| story.setting.is_scoped = false);
        vary(&|story| story.setting.has_watermark = false);
        vary(&|story| story.setting.has_fixed = false);
        vary(&|story| story.setting.has_parent = false);
        vary(&|story| story.setting.order = Order::Time);
        for (at, event) in self.events.iter().enumerate() {
            let Event::Load(delivery) = event else {
                continue;
            };
            let mut vary = |change: &dyn Fn(&mut Delivery)| {
                vary(&|story| {
                    if let Event::Load(delivery) = &mut story.events[at] {
                        change(delivery);
                    }
                })
            };
            vary(&|it| it.flaw = None);
            vary(&|it| it.resends = false);
            vary(&|it| it.is_archived = false);
            vary(&|it| it.is_repeated = false);
            for (extract, Extract { rows, .. }) in delivery.extracts.iter().enumerate() {
                vary(&|it| _ = it.extracts.remove(extract));
                for row in 0..rows.len() {
                    vary(&|it| _ = it.extracts[extract].rows.remove(row));
                    vary(&|it| it.extracts[extract].rows[row].edit = None);
                    vary(&|it| it.extracts[extract].rows[row].rank = 0);
                    vary(&|it| it.extracts[extract].rows[row].marker = None);
                }
            }
        }
        stories
    }
}

impl Event {
    fn random(rng: &mut Rng) -> Self {
        use Role::*;
        let attribute = rng.usize(..ATTRIBUTES);
        let any = Column::Attribute(attribute);
        let ago = |rng: &mut Rng| Ago(5 * rng.i32(0..8) + pick(rng, &[0, 0, 2]));
        match rng.u8(..44) {
            0..2 => Self::Rename(pick(
                rng,
                &[Column::Key, Column::Time, Column::Hash, any, any, any],
            )),
            2..4 => Self::AddOrDrop(pick(rng, &[attribute, ATTRIBUTES - 1])),
            4 => Self::Widen((!one_in(rng, 4)).then_some(attribute)),
            5..8 => Self::Assign(
                attribute,
                pick(
                    rng,
                    &[Track, Track, Overwrite, OverwriteCurrent, Untracked, Ignore],
                ),
            ),
            8..10 => Self::Detect(pick(rng, &[Detect::Values, Detect::Time, Detect::Hash])),
            10 => Self::Rehash,
            11 => {
                use Switch::*;
                Self::Toggle(pick(
                    rng,
                    &[
                        Latest, Previous, NoRowHash, SourceTime, OpenEnd, LetterFlag, Fill, Fill,
                    ],
                ))
            }
            12 => Self::TakeOver { drops: rng.bool() },
            13..15 => Self::Undo(pick(rng, &[1, 1, 2, 3])),
            15 => Self::Erase {
                key: rng.usize(..KEYS),
                suppress: pick(rng, &[None, Some(true), Some(false)]),
            },
            16..19 | 24..26 => Self::Correct(Amendment {
                key: rng.usize(..KEYS),
                attribute,
                value: pick(rng, &[Some(0), Some(1), Some(7), None]),
                from: ago(rng),
                length: pick(rng, &[None, Some(3), Some(10), Some(15)]),
            }),
            19 => Self::Prune {
                before: ago(rng),
                versions: rng.bool(),
            },
            20 => Self::Read(ago(rng), rng.bool().then(|| ago(rng))),
            21..24 => Self::Link,
            26 => Self::Register,
            _ => Self::Load(Delivery {
                extracts: (0..pick(rng, &[1, 1, 2, 3]))
                    .map(|_| Extract::random(rng))
                    .collect(),
                resends: one_in(rng, 4),
                is_repeated: one_in(rng, 3),
                is_archived: rng.bool(),
                flaw: one_in(rng, 4).then(|| Flaw {
                    row: rng.usize(..16),
                    kind: pick(
                        rng,
                        &[
                            FlawKind::NullKey,
                            FlawKind::NullTime,
                            FlawKind::Duplicate,
                            FlawKind::Duplicate,
                        ],
                    ),
                }),
            }),
        }
    }
}

impl Extract {
    fn random(rng: &mut Rng) -> Self {
        let late = When::Late(rng.i32(1..10));
        let when = pick(
            rng,
            &[When::Next, When::Next, When::Next, When::Again, late, late],
        );
        let sent = |key| {
            let edit = (
                rng.usize(..ATTRIBUTES),
                pick(rng, &[Some(0), Some(1), Some(2), None]),
            );
            let sent = Sent {
                key,
                rank: pick(rng, &[0, 0, 1, 2]),
                edit: rng.bool().then_some(edit),
                is_touched: one_in(rng, 3),
                is_deletion: one_in(rng, 8),
                marker: one_in(rng, 3).then_some(rng.usize(..ATTRIBUTES)),
            };
            (!one_in(rng, 4)).then_some(sent)
        };
        Self {
            when,
            // A second row for a key is sent only where something orders the two.
            rows: (0..KEYS).chain(0..KEYS / 2).filter_map(sent).collect(),
        }
    }
}
