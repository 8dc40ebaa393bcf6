//! What is remembered of a table, and when it must be read again. It is stored as JSON, so a field may be added,
//! with a default, but never changed.

use scd2_core::Result;
use scd2_pg_store::session::Oid;
use serde::{Deserialize, Serialize};

use crate::source::{Description, Sought};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Table {
    /// Its dimension's name, which is the one that it had at first.
    pub dimension: String,
    pub sought: Sought,
    /// The user's.
    pub spec: Option<String>,
    /// As the history last had them from the source.
    pub columns: Vec<Column>,
    /// The key's columns, by number.
    pub key: Vec<i16>,
    /// The history's columns that the source no longer has.
    pub dropped: Vec<String>,
    /// Every name that the source's dropped columns had, which the spec may still use.
    pub former_names: Vec<String>,
    /// What the catalog said of it at its last reading. `None` before the first.
    pub sighting: Option<Sighting>,
    /// False from where the stream cannot be trusted, until the next reading.
    pub takes_changes: bool,
    /// Set if it is to be read again, whatever the catalog says.
    pub due: Option<Reason>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// Its `attnum`, which outlasts a rename.
    pub number: i16,
    pub name: String,
    pub type_oid: Oid,
    pub typmod: i32,
    /// The type that a load takes it for.
    pub ty: String,
    pub former_names: Vec<String>,
}

/// Why a table is read. A later one outweighs an earlier.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Spec,
    Migration,
    /// A change left out a large value, and its key had no version to take that from.
    Incomplete,
    /// Some of its changes were not followed, for this cause.
    Gap(String),
    First,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sighting {
    Absent,
    /// With the cause, and what to do about it.
    Unfit(String),
    Fit(Signature),
}

/// Enough of a table's definition to tell whether its rows may have changed with nothing in the stream.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    oid: Oid,
    membership: Option<Oid>,
    /// Of its columns, their enums' labels, and its partitions with their files.
    outline: String,
    file: Oid,
    altered_by: Vec<String>,
}

impl Signature {
    fn of(table: &Description) -> Self {
        let columns = table
            .sent_columns()
            .map(|it| (it.number, &it.name, it.type_oid, it.typmod, it.labels));
        let partitions = table
            .parts
            .iter()
            .skip(1)
            .map(|it| (it.file, &it.attached_by));
        Self {
            oid: table.oid,
            membership: table.membership,
            outline: serde_json::json!([Vec::from_iter(columns), Vec::from_iter(partitions)])
                .to_string(),
            file: table.parts.first().map_or(0, |it| it.file),
            altered_by: table
                .sent_columns()
                .map(|it| it.altered_by.clone())
                .collect(),
        }
    }

    fn reason_since(&self, last: &Self) -> Option<Reason> {
        // A new file alone is a truncation or a vacuum, and a new definition alone a default or a constraint.
        let is_rewritten = self.file != last.file && self.altered_by != last.altered_by;
        if self.oid != last.oid {
            Some(Reason::Gap("another table took its name".to_owned()))
        } else if self.membership != last.membership {
            Some(Reason::Gap(
                "it was taken out of the publication".to_owned(),
            ))
        } else {
            (self.outline != last.outline || is_rewritten).then_some(Reason::Migration)
        }
    }
}

impl Table {
    pub fn new(sought: Sought, spec: Option<String>) -> Self {
        Self {
            dimension: sought.name.clone(),
            sought,
            spec,
            columns: Vec::new(),
            key: Vec::new(),
            dropped: Vec::new(),
            former_names: Vec::new(),
            sighting: None,
            takes_changes: false,
            due: Some(Reason::First),
        }
    }

    pub fn make_due(&mut self, reason: Reason) {
        self.due = self.due.take().max(Some(reason));
    }

    /// Its changes are passed over from here on, and a reading takes their place.
    pub fn lose_track(&mut self, cause: &str) {
        self.takes_changes = false;
        self.make_due(Reason::Gap(cause.to_owned()));
    }

    /// The positions of the key's columns.
    pub fn key_fields(&self) -> Vec<usize> {
        let position = |number: &i16| self.columns.iter().position(|it| it.number == *number);
        self.key.iter().filter_map(position).collect()
    }

    pub fn key_names(&self) -> Vec<String> {
        Vec::from_iter(
            self.key_fields()
                .into_iter()
                .map(|it| self.columns[it].name.clone()),
        )
    }

    /// The key's columns, as the table calls them now. Fails if it cannot be followed as it is.
    pub fn key_in(&self, now: &Description) -> Result<Vec<String>> {
        let name_now = |field: usize| {
            let known = &self.columns[field];
            let same = now
                .sent_columns()
                .find(|it| now.oid == self.sought.oid && it.number == known.number);
            same.map_or(&known.name, |it| &it.name).clone()
        };
        let key = match self.sighting {
            None => now.key(&self.key_of_spec())?,
            Some(_) => now.key(&Vec::from_iter(self.key_fields().into_iter().map(name_now)))?,
        };
        self.require_whole_changes(now).map(|()| key)
    }

    pub fn sight(&self, now: Option<&Description>) -> Sighting {
        match now.map(|it| self.key_in(it).map(|_| it)) {
            None => Sighting::Absent,
            Some(Err(error)) => Sighting::Unfit(format!(
                "{}. {}",
                error.message,
                error.hint.as_deref().unwrap_or_default()
            )),
            Some(Ok(now)) => Sighting::Fit(Signature::of(now)),
        }
    }

    /// Why it must be read, given what the catalog says now.
    pub fn reason_to_read(&self, now: Option<&Description>) -> Option<Reason> {
        let gap = |cause: &str| Some(Reason::Gap(cause.to_owned()));
        let found = match (&self.sighting, self.sight(now)) {
            (None, _) => Some(Reason::First),
            (Some(last), now) if *last == now => None,
            (Some(Sighting::Fit(last)), Sighting::Fit(now)) => now.reason_since(last),
            (Some(Sighting::Absent), _) => gap("it was dropped and made again"),
            (Some(Sighting::Unfit(_)), _) => gap("it could not be followed"),
            (Some(Sighting::Fit(_)), _) => Some(Reason::Migration),
        };
        found.max(self.due.clone())
    }
}
