//! The system that a dimension is loaded from: its columns and rows.

use std::collections::BTreeSet;

use super::story::{ATTRIBUTES, Column, Detect, Input, KEYS, Order, Role, Setting, Switch};
use crate::hosts::{Cell, Table};

pub const FIRST_VALID_FROM: i32 = -5;
pub const OPEN_END: i32 = 9999;
pub const MARKER: u8 = 9;
const TYPES: [&str; 4] = ["integer", "bigint", "numeric", "text"];

pub type Values = [Option<u8>; ATTRIBUTES];

#[derive(Clone, Debug, Default)]
pub struct Named {
    pub name: String,
    /// What the target calls it, once it has it.
    pub stored: Option<String>,
    /// Its last rename, which stays in the spec.
    pub entry: Option<(String, String)>,
    pub width: usize,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub column: Named,
    pub role: Role,
    pub is_in_source: bool,
    /// If it was added to a loaded dimension: no row from before this time had it.
    pub added_at: Option<i32>,
}

/// A source row, and the instant of the snapshot or event that it is part of.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub key: usize,
    pub instant: i32,
    pub time: i32,
    /// See [`super::story::Sent::rank`].
    pub rank: i32,
    /// The number of the delivery that first had it.
    pub arrival: i32,
    /// The fixed column, which is NULL in a key's early rows.
    pub born: Option<u8>,
    pub values: Values,
    pub is_deletion: bool,
    pub marker: Option<usize>,
    /// What its hash is made from. It differs wherever a value does.
    pub content: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    pub latest: bool,
    pub previous: bool,
    pub has_no_row_hash: bool,
    pub source_time: bool,
    pub open_end: bool,
    pub letter_flag: bool,
    pub fills: bool,
}

#[derive(Clone, Debug)]
pub struct Source {
    pub setting: Setting,
    pub key: Named,
    pub time: Named,
    pub hash: Named,
    pub attributes: [Attribute; ATTRIBUTES],
    pub detect: Detect,
    pub formula: u32,
    pub rehashes: bool,
    pub options: Options,
    /// The spec or the columns are not those of the last load.
    pub has_changed: bool,
    /// No snapshot has been loaded since a takeover, so none can be told to be late.
    pub is_adrift: bool,
    /// The attributes that were ignored for a time after they had been loaded.
    pub was_ignored: [bool; ATTRIBUTES],
    pub newest: i32,
    /// Nothing is sent for a time before this, since a pruning would have it skipped.
    pub horizon: i32,
    /// Each key's values, and when they were last touched.
    pub members: [(Values, i32); KEYS],
    /// The rows that were sent and not replaced.
    pub archive: Vec<Row>,
    pub deliveries: i32,
    /// Every row has its fixed value, since a table that is taken over does not say when that came.
    pub knows_births: bool,
    /// Each instant of the last delivery, with each region that it had.
    pub regions: BTreeSet<(i32, usize)>,
}

impl Row {
    /// The value that it gives the fixed column.
    pub fn given_birth(&self) -> Option<u8> {
        self.born.filter(|&it| !self.is_deletion && it != MARKER)
    }
}

impl Options {
    pub fn toggle(&mut self, switch: Switch) {
        *match switch {
            Switch::Latest => &mut self.latest,
            Switch::Previous => &mut self.previous,
            Switch::NoRowHash => &mut self.has_no_row_hash,
            Switch::SourceTime => &mut self.source_time,
            Switch::OpenEnd => &mut self.open_end,
            Switch::LetterFlag => &mut self.letter_flag,
            Switch::Fill => &mut self.fills,
        } ^= true;
    }
}

pub fn region(key: usize) -> usize {
    key / 2
}

pub fn boss(key: usize) -> usize {
    (key + 1) % KEYS
}

impl Named {
    pub fn new(name: String) -> Self {
        Self {
            name,
            ..Self::default()
        }
    }

    pub fn rename(&mut self, name: String) {
        self.entry = self.stored.clone().map(|stored| (name.clone(), stored));
        self.name = name;
    }

    pub fn widen(&mut self) {
        self.width = (self.width + 1).min(TYPES.len() - 1);
    }
}

impl Attribute {
    /// The role that it has in effect.
    pub fn role(&self, input: Input) -> Role {
        match self.role {
            _ if !self.is_in_source => Role::Ignore,
            Role::Ignore => Role::Ignore,
            _ if input == Input::Sightings => Role::Untracked,
            role => role,
        }
    }

    /// A column that was never stored gets a new name, since an undone load may have left the old one behind.
    pub fn add_or_drop(&mut self, name: String) {
        self.is_in_source = !self.is_in_source;
        if self.column.stored.is_none() {
            self.column.name = name;
        }
    }
}

impl Source {
    pub fn new(setting: Setting) -> Self {
        let named = |name: &str| Named::new(name.to_owned());
        Self {
            setting,
            key: named("id"),
            time: named("at"),
            hash: named("hash"),
            attributes: ["a", "b", "c", "d"].map(|name| Attribute {
                column: named(name),
                role: Role::Track,
                is_in_source: name != "d",
                added_at: None,
            }),
            detect: Detect::Values,
            formula: 0,
            rehashes: false,
            options: Options::default(),
            has_changed: true,
            is_adrift: false,
            was_ignored: [false; ATTRIBUTES],
            newest: 0,
            horizon: i32::MIN,
            members: [([Some(0); ATTRIBUTES], 0); KEYS],
            archive: Vec::new(),
            deliveries: 0,
            knows_births: false,
            regions: BTreeSet::new(),
        }
    }

    pub fn is_snapshot(&self) -> bool {
        matches!(
            self.setting.input,
            Input::Snapshot | Input::DatedSnapshot | Input::Stacked
        )
    }

    /// Each load is one snapshot.
    pub fn is_one_snapshot(&self) -> bool {
        matches!(self.setting.input, Input::Snapshot | Input::DatedSnapshot)
    }

    pub fn has_intervals(&self) -> bool {
        self.is_snapshot() || self.setting.input == Input::Changes
    }

    pub fn infers(&self) -> bool {
        self.setting.infers && self.has_intervals()
    }

    pub fn closes_missing(&self) -> bool {
        self.is_snapshot() && self.setting.closes_missing
    }

    pub fn splices(&self) -> bool {
        self.closes_missing() && !self.is_scoped() && self.setting.input != Input::DatedSnapshot
    }

    pub fn is_scoped(&self) -> bool {
        self.closes_missing() && self.setting.is_scoped
    }

    /// Whether a key is closed for being absent from this extract of the last delivery.
    pub fn misses(&self, key: usize, instant: i32) -> bool {
        self.closes_missing()
            && (!self.is_scoped() || self.regions.contains(&(instant, region(key))))
    }

    pub fn has_watermark(&self) -> bool {
        let reads_all = self.closes_missing() && self.setting.input != Input::Stacked;
        self.setting.has_watermark && !reads_all
    }

    pub fn has_fixed(&self) -> bool {
        self.setting.has_fixed && self.has_intervals()
    }

    pub fn has_parent(&self) -> bool {
        self.setting.has_parent && self.has_intervals()
    }

    /// Where a row stands among its key's.
    pub fn place(&self, row: &Row) -> i32 {
        match self.setting.order {
            Order::Time => row.instant,
            Order::TieBreak => 4 * row.instant + row.rank,
            Order::Position => 4 * (row.instant + 7 * row.rank) + row.rank,
        }
    }

    pub fn can_detect(&self, detect: Detect) -> bool {
        match detect {
            Detect::Time if self.setting.order == Order::Position => false,
            Detect::Time => matches!(self.setting.input, Input::DatedSnapshot | Input::Changes),
            _ => self.setting.input != Input::Sightings,
        }
    }

    pub fn roles(&self) -> [Role; ATTRIBUTES] {
        self.attributes
            .each_ref()
            .map(|it| it.role(self.setting.input))
    }

    pub fn column(&mut self, column: Column) -> &mut Named {
        match column {
            Column::Key => &mut self.key,
            Column::Time => &mut self.time,
            Column::Hash => &mut self.hash,
            Column::Attribute(index) => &mut self.attributes[index].column,
        }
    }

    pub fn columns(&self) -> impl Iterator<Item = &Named> {
        let attributes = self.attributes.iter().map(|it| &it.column);
        [&self.key, &self.time, &self.hash]
            .into_iter()
            .chain(attributes)
    }

    /// Takes note of a load of these rows.
    pub fn loaded(&mut self, rows: &[Row]) {
        let roles = self.roles().map(|role| role != Role::Ignore);
        let live = rows.iter().filter(|row| !row.is_deletion);
        let earliest = live.map(|row| row.instant).min();
        for (attribute, is_loaded) in self.attributes.iter_mut().zip(roles) {
            match attribute.column.stored {
                _ if !is_loaded => attribute.added_at = None,
                None if self.key.stored.is_some() => attribute.added_at = earliest,
                _ => {}
            }
        }
        (0..ATTRIBUTES).for_each(|it| {
            self.was_ignored[it] |= !roles[it] && self.attributes[it].column.stored.is_some()
        });
        let own = [
            true,
            self.setting.input != Input::Snapshot,
            self.detect == Detect::Hash,
        ];
        let attributes = self.attributes.iter_mut().map(|it| &mut it.column);
        let columns = [&mut self.key, &mut self.time, &mut self.hash]
            .into_iter()
            .chain(attributes);
        for (column, is_loaded) in columns.zip(own.into_iter().chain(roles)) {
            if is_loaded || column.stored.is_some() {
                column.stored = Some(column.name.clone());
            }
        }
        (self.has_changed, self.rehashes) = (false, false);
    }

    pub fn erase(&mut self, key: usize) {
        self.archive.retain(|row| row.key != key);
        self.members[key].1 = 0;
    }

    /// Forgets the renames, and everything that was sent.
    pub fn taken_over(&mut self) {
        let attributes = self.attributes.iter_mut().map(|it| &mut it.column);
        for column in [&mut self.key, &mut self.time, &mut self.hash]
            .into_iter()
            .chain(attributes)
        {
            column.entry = None;
        }
        self.archive.clear();
        self.attributes.iter_mut().for_each(|it| it.added_at = None);
        (self.has_changed, self.is_adrift, self.knows_births) = (true, true, true);
    }

    pub fn marker(&self, attribute: usize) -> u8 {
        MARKER
            + if self.setting.is_dialect {
                attribute as u8
            } else {
                0
            }
    }

    /// The time or hash that `detect` goes by.
    pub fn stamp(&self, row: &Row) -> Cell {
        match self.detect {
            Detect::Values => None,
            Detect::Time => Some(row.time.to_string()),
            Detect::Hash => Some(format!(
                "h{:x}",
                xxhash_rust::xxh3::xxh3_64_with_seed(row.content.as_bytes(), self.formula.into())
                    as u32
            )),
        }
    }

    pub fn table(&self, rows: &[Row]) -> Table {
        let input = self.setting.input;
        let mut columns: Vec<(&str, &str, Vec<Cell>)> = Vec::new();
        let cells = |cell: &dyn Fn(&Row) -> Cell| rows.iter().map(cell).collect::<Vec<_>>();
        columns.push((
            &self.key.name,
            TYPES[self.key.width],
            cells(&|row| Some(row.key.to_string())),
        ));
        if input != Input::Snapshot {
            columns.push((
                &self.time.name,
                "integer",
                cells(&|row| Some(row.time.to_string())),
            ));
        }
        for (index, Attribute { column, .. }) in self
            .attributes
            .iter()
            .enumerate()
            .filter(|it| it.1.is_in_source)
        {
            let value = |row: &Row| {
                if row.marker == Some(index) {
                    Some(self.marker(index))
                } else {
                    row.values[index]
                }
            };
            columns.push((
                &column.name,
                TYPES[column.width],
                cells(&|row| value(row).map(|it| it.to_string())),
            ));
        }
        let mut add = |name, is_there: bool, number: &dyn Fn(&Row) -> Option<i32>| {
            let cells = cells(&|row| number(row).map(|it| it.to_string()));
            columns.extend(is_there.then_some((name, "integer", cells)));
        };
        let order = self.setting.order;
        add("rank", order == Order::TieBreak, &|row| Some(row.rank));
        add("file", order == Order::Position, &|row| {
            Some(self.place(row) / 100)
        });
        add("byte", order == Order::Position, &|row| {
            Some(self.place(row) % 100)
        });
        add("arrival", self.has_watermark(), &|row| Some(row.arrival));
        add("region", self.is_scoped(), &|row| {
            Some(region(row.key) as i32)
        });
        add("born", self.has_fixed(), &|row| row.born.map(i32::from));
        if self.has_parent() {
            let bosses = cells(&|row| Some(boss(row.key).to_string()));
            columns.push(("boss", TYPES[self.key.width], bosses));
        }
        if self.detect == Detect::Hash {
            columns.push((&self.hash.name, "text", cells(&|row| self.stamp(row))));
        }
        if input == Input::Changes {
            columns.push((
                "gone",
                "boolean",
                cells(&|row| match self.setting.is_dialect {
                    true => row.is_deletion.then(|| "false".to_owned()),
                    false => Some(row.is_deletion.to_string()),
                }),
            ));
        }
        Table {
            rows: (0..rows.len())
                .map(|row| columns.iter().map(|it| it.2[row].clone()).collect())
                .collect(),
            ..Table::new(columns.iter().map(|it| (it.0, it.1)))
        }
    }
}
