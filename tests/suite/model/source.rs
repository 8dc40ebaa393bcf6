//! The system that a dimension is loaded from: its columns and rows, and the spec that reads them.

use std::collections::BTreeMap;

use super::story::{ATTRIBUTES, Column, Delivery, Detect, Input, KEYS, Role, Setting, When};
use crate::hosts::{Cell, Table};

pub const FIRST_VALID_FROM: i32 = -5;
pub const OPEN_END: i32 = 9999;
const MARKER: u8 = 9;
const TYPES: [&str; 4] = ["integer", "bigint", "numeric", "text"];

pub type Values = [Option<u8>; ATTRIBUTES];

#[derive(Clone, Debug, Default)]
pub struct Named {
    pub name: String,
    /// What the target calls it, once it has it.
    pub stored: Option<String>,
    /// Its last rename, which stays in the spec.
    entry: Option<(String, String)>,
    pub width: usize,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub column: Named,
    pub role: Role,
    is_in_source: bool,
}

/// A source row, and the instant of the snapshot or event that it is part of.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub key: usize,
    pub instant: i32,
    pub time: i32,
    pub values: Values,
    pub is_deletion: bool,
    pub marker: Option<usize>,
    /// What its hash is made from. It differs wherever a value does.
    pub content: String,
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
    pub options: [bool; 6],
    /// The spec or the columns are not those of the last load.
    pub has_changed: bool,
    /// No snapshot has been loaded since a takeover, so none can be told to be late.
    is_adrift: bool,
    /// The attributes that were ignored for a time after they had been loaded.
    pub was_ignored: [bool; ATTRIBUTES],
    pub newest: i32,
    /// Nothing is sent for a time before this, since a pruning would have it skipped.
    pub horizon: i32,
    /// Each key's values, and when they were last touched.
    members: [(Values, i32); KEYS],
    pub archive: BTreeMap<(i32, usize), Row>,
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
            }),
            detect: Detect::Values,
            formula: 0,
            rehashes: false,
            options: [false; 6],
            has_changed: true,
            is_adrift: false,
            was_ignored: [false; ATTRIBUTES],
            newest: 0,
            horizon: i32::MIN,
            members: [([Some(0); ATTRIBUTES], 0); KEYS],
            archive: BTreeMap::new(),
        }
    }

    pub fn is_snapshot(&self) -> bool {
        matches!(
            self.setting.input,
            Input::Snapshot | Input::DatedSnapshot | Input::Stacked
        )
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
        self.closes_missing() && self.setting.input != Input::DatedSnapshot
    }

    pub fn can_detect(&self, detect: Detect) -> bool {
        match detect {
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

    fn columns(&self) -> impl Iterator<Item = &Named> {
        let attributes = self.attributes.iter().map(|it| &it.column);
        [&self.key, &self.time, &self.hash]
            .into_iter()
            .chain(attributes)
    }

    /// Takes note of a load of these columns.
    pub fn loaded(&mut self) {
        let roles = self.roles().map(|role| role != Role::Ignore);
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
        self.archive.retain(|(_, other), _| *other != key);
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
        (self.has_changed, self.is_adrift) = (true, true);
    }

    fn marker(&self, attribute: usize) -> u8 {
        MARKER
            + if self.setting.is_dialect {
                attribute as u8
            } else {
                0
            }
    }

    fn markers(&self) -> String {
        if !self.setting.is_dialect {
            return format!("unchanged_marker: {MARKER}");
        }
        let loaded = (0..ATTRIBUTES).filter(|&it| self.roles()[it] != Role::Ignore);
        let entries =
            loaded.map(|it| format!("{}: {}", self.attributes[it].column.name, self.marker(it)));
        format!(
            "unchanged_markers: {{{}}}",
            Vec::from_iter(entries).join(", ")
        )
    }

    /// `former` are the hash columns that the target has had.
    pub fn spec(&self, former: &[String], fixes_first_start: bool) -> String {
        let (input, time) = (self.setting.input, &self.time.name);
        let mut lines = vec![
            format!("key: {}", self.key.name),
            "undo_loads: 999".to_owned(),
        ];
        lines.push(match input {
            Input::Snapshot => "input: snapshot".to_owned(),
            Input::DatedSnapshot => format!("time: {time}"),
            Input::Stacked => format!("input: stacked_snapshots\ntime: {time}"),
            Input::Changes => format!("input: changes\ntime: {time}\n{}", self.markers()),
            Input::Versions => format!("input: versions\ntime: {time}"),
            Input::Sightings => format!("input: sightings\ntime: {time}"),
        });
        let ending = if self.setting.tombstones {
            "tombstone"
        } else {
            "close"
        };
        if input == Input::Changes {
            let when = if self.setting.is_dialect {
                ", when: not_null"
            } else {
                ""
            };
            lines.push(format!("deleted: {{column: gone, as: {ending}{when}}}"));
        } else if self.closes_missing() {
            lines.push(format!("missing: {ending}\nmax_missing_fraction: 1"));
        }
        lines.extend(self.splices().then(|| "late: splice".to_owned()));
        lines.extend(match self.detect {
            Detect::Values => None,
            Detect::Time => Some("detect: time".to_owned()),
            Detect::Hash => Some(format!("detect: {{hash: {}}}", self.hash.name)),
        });
        for (list, role) in [
            ("overwrite", Role::Overwrite),
            ("overwrite_current", Role::OverwriteCurrent),
            ("untracked", Role::Untracked),
            ("ignore", Role::Ignore),
        ] {
            let listed = self.attributes.iter().filter(|it| it.role(input) == role);
            let exist = listed.filter(|it| it.is_in_source || it.column.stored.is_some());
            let names = exist
                .map(|it| &it.column.name)
                .chain(former.iter().filter(|_| role == Role::Ignore));
            let names: Vec<_> = names.cloned().collect();
            lines.extend((!names.is_empty()).then(|| format!("{list}: [{}]", names.join(", "))));
        }
        let renames = self.columns().filter_map(|column| column.entry.as_ref());
        let renames: Vec<_> = renames.map(|(new, old)| format!("{new}: {old}")).collect();
        lines.extend((!renames.is_empty()).then(|| format!("renamed: {{{}}}", renames.join(", "))));

        let has_versions = input != Input::Sightings;
        lines.extend((self.setting.readers && has_versions).then(|| "readers: true".to_owned()));

        let first = &self.attributes[0];
        let follows = has_versions && first.role(input) != Role::Ignore;
        lines.extend(
            (self.options[0] && follows).then(|| format!("latest: {{now: {}}}", first.column.name)),
        );
        lines.extend(
            (self.options[1] && follows)
                .then(|| format!("previous: {{was: {}}}", first.column.name)),
        );
        let layout = [
            (input == Input::Snapshot, "time_type: integer".to_owned()),
            (self.infers(), "is_inferred: true".to_owned()),
            (self.options[2], "row_hash: false".to_owned()),
            (self.options[3], "source_time: copied".to_owned()),
            (
                self.options[4] && self.has_intervals(),
                format!("open_end: {OPEN_END}"),
            ),
            (
                self.options[5] && self.has_intervals(),
                "is_current: {column: flag, true_value: Y, false_value: N}".to_owned(),
            ),
            (
                self.setting.inclusive_end && self.has_intervals(),
                "inclusive_end: true".to_owned(),
            ),
            (
                fixes_first_start && self.has_intervals(),
                format!("first_valid_from: {FIRST_VALID_FROM}"),
            ),
        ];
        let layout: Vec<_> = layout
            .into_iter()
            .filter(|it| it.0)
            .map(|it| it.1)
            .collect();
        lines.push(format!("layout: {{{}}}", layout.join(", ")));
        lines.join("\n")
    }

    /// Lets time pass and rows change. Gives each instant of the delivery in order, with its rows.
    pub fn deliver(&mut self, delivery: &Delivery) -> BTreeMap<i32, Vec<Row>> {
        let input = self.setting.input;
        let is_one = matches!(input, Input::Snapshot | Input::DatedSnapshot);
        let (loaded_up_to, mut extracts) = (self.newest, BTreeMap::new());
        for extract in delivery
            .extracts
            .iter()
            .take(if is_one { 1 } else { usize::MAX })
        {
            // A snapshot that is late, or comes with the whole archive, cannot bring a new column.
            let can_be_late =
                !self.is_snapshot() || (self.splices() && !self.has_changed && !self.is_adrift);
            let can_be_again =
                input != Input::DatedSnapshot && !(input == Input::Stacked && self.has_changed);
            let instant = match extract.when {
                _ if input == Input::Stacked && delivery.resends => self.newest + 10,
                When::Late(steps)
                    if can_be_late && loaded_up_to - 5 * steps >= self.horizon.max(1) =>
                {
                    loaded_up_to - 5 * steps
                }
                When::Again if can_be_again && loaded_up_to > 0 => loaded_up_to,
                _ => self.newest + 10,
            };
            if extracts.contains_key(&instant) || (extract.rows.is_empty() && !is_one) {
                continue;
            }
            let is_late = instant < self.newest;
            self.newest = self.newest.max(instant);
            let rows = extract.rows.iter().map(|sent| {
                let (mut values, mut time) = self.members[sent.key];
                if let Some((attribute, value)) = sent.edit {
                    values[attribute] = value;
                }
                if sent.edit.is_some()
                    || sent.is_touched
                    || time == 0
                    || input != Input::DatedSnapshot
                {
                    time = instant;
                }
                if !is_late {
                    self.members[sent.key] = (values, time);
                }
                let marker = sent
                    .marker
                    .filter(|&it| input == Input::Changes && self.attributes[it].is_in_source);
                // A hash would otherwise vouch for values that a neighbour was loaded without.
                let is_unique = marker.is_some() || instant <= loaded_up_to;
                let content = format!(
                    "{values:?}{}",
                    if is_unique {
                        format!("{instant}/{marker:?}")
                    } else {
                        String::new()
                    }
                );
                for (value, attribute) in values.iter_mut().zip(&self.attributes) {
                    value.take_if(|_| !attribute.is_in_source);
                }
                let is_deletion = sent.is_deletion && input == Input::Changes;
                Row {
                    key: sent.key,
                    instant,
                    time,
                    values,
                    is_deletion,
                    marker,
                    content,
                }
            });
            extracts.insert(instant, rows.collect());
        }
        self.is_adrift &= extracts.is_empty();
        extracts
    }

    /// Keeps what was delivered, and gives what is left of the earlier deliveries.
    pub fn archive(&mut self, extracts: &BTreeMap<i32, Vec<Row>>) -> Vec<Row> {
        let is_snapshot = self.is_snapshot();
        self.archive.retain(|(instant, key), _| {
            extracts
                .get(instant)
                .is_none_or(|rows| !is_snapshot && rows.iter().all(|row| row.key != *key))
        });
        let earlier = self.archive.values().cloned().collect();
        let rows = extracts.values().flatten();
        self.archive
            .extend(rows.map(|row| ((row.instant, row.key), row.clone())));
        earlier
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
