//! What `survey.sql` says of the source, and whether a table can be followed as it is.

use std::collections::BTreeSet;

use scd2_core::binding::find;
use scd2_core::data::time::Time;
use scd2_core::{Code, Error, Result};
use scd2_pg_store::session::Oid;
use serde::{Deserialize, Serialize};

use crate::stream::Lsn;

/// A table to look for: by name, or else the one that had it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sought {
    pub schema: String,
    pub name: String,
    pub oid: Oid,
}

#[derive(Debug, Deserialize)]
pub struct Survey {
    /// How far the log had come at the `clock`.
    pub position: Lsn,
    pub clock: Time,
    pub slot: Option<Slot>,
    /// `None` if it is absent, or does not publish all that it must.
    pub publication: Option<Oid>,
    pub members: Vec<Member>,
    /// One for each that was sought.
    pub tables: Vec<Option<Description>>,
}

#[derive(Debug, Deserialize)]
pub struct Slot {
    pub confirmed: Option<Lsn>,
    pub wal_held: u64,
    pub is_invalid: Option<bool>,
}

#[derive(Debug, Deserialize)]
pub struct Member {
    pub oid: Oid,
    /// As SQL, like every table's name here.
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Description {
    pub oid: Oid,
    pub name: String,
    pub is_partitioned: bool,
    pub is_owned: bool,
    /// It changes if the table leaves the publication, however briefly.
    pub membership: Option<Oid>,
    /// The partitioned tables that it is part of.
    pub ancestors: Vec<Oid>,
    /// All that it has ever had.
    pub columns: Vec<CatalogColumn>,
    /// The sets of columns that are unique at every moment and never NULL, best first.
    keys: Vec<Vec<String>>,
    /// The first of them is its primary key or its replica identity.
    has_default_key: bool,
    /// Itself, and then its partitions.
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct CatalogColumn {
    pub number: i16,
    pub name: String,
    pub type_oid: Oid,
    pub typmod: i32,
    pub is_dropped: bool,
    /// Before Postgres 18, the stream has no generated column.
    pub is_sent: bool,
    is_virtual: bool,
    pub can_be_large: bool,
    /// A hash of its enum's labels.
    pub labels: Option<i32>,
    /// The transaction that last changed its definition.
    pub altered_by: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Part {
    name: String,
    /// It changes when the table is rewritten or truncated.
    pub file: Oid,
    /// The transaction that made it a partition.
    pub attached_by: Option<String>,
    is_logged: bool,
    /// Its replica identity is the whole row.
    pub is_full: bool,
    identity: Vec<String>,
}

fn set(names: &[String]) -> BTreeSet<&String> {
    names.iter().collect()
}

impl Description {
    /// Those that the stream has now.
    pub fn sent_columns(&self) -> impl Iterator<Item = &CatalogColumn> + Clone {
        self.columns
            .iter()
            .filter(|it| it.is_sent && !it.is_dropped)
    }

    fn refuse(&self, cause: &str, hint: impl Into<String>) -> Error {
        Error::new(Code::CannotFollow, format!("{} {cause}", self.name)).hint(hint)
    }

    /// The key's columns, which are those `wanted` unless there are none.
    ///
    /// Fails if the stream would not tell of every change and its key, or publishing would stop the table's updates.
    pub fn key(&self, wanted: &[String]) -> Result<Vec<String>> {
        let key = self.unique_key(wanted)?;
        let is_sent = |name: &String| self.sent_columns().any(|it| it.name == *name);
        if !key.iter().all(is_sent) {
            return Err(self.refuse(
                "has a generated column in its key",
                "Postgres sends those from version 18 on.",
            ));
        }
        for part in &self.parts {
            let name = &part.name;
            if !part.is_logged {
                let cause = format!("has rows in {name}, whose changes are not logged");
                return Err(self.refuse(&cause, "Only ordinary, logged tables can be followed."));
            }
            if !part.is_full && set(&part.identity) != set(&key) {
                let cause = format!(
                    "is keyed by ({}), which is not the replica identity of {name}",
                    key.join(", ")
                );
                let hint = format!(
                    "Run ALTER TABLE {name} REPLICA IDENTITY DEFAULT, or FULL for a key that is not the primary one."
                );
                return Err(self.refuse(&cause, hint));
            }
            if part.is_full && self.columns.iter().any(|it| it.is_virtual) {
                let cause = "has a virtual column under REPLICA IDENTITY FULL, so publishing it would stop its updates";
                return Err(self.refuse(
                    cause,
                    format!("Run ALTER TABLE {name} REPLICA IDENTITY DEFAULT."),
                ));
            }
        }
        Ok(key)
    }

    fn unique_key(&self, wanted: &[String]) -> Result<Vec<String>> {
        if wanted.is_empty() {
            let key = self.keys.first().filter(|_| self.has_default_key);
            let hint = "Give it one that is not deferrable, or name a unique index with ALTER TABLE ... REPLICA IDENTITY USING INDEX.";
            return key
                .cloned()
                .ok_or_else(|| self.refuse("has no primary key to follow it by", hint));
        }
        let columns = Vec::from_iter(self.columns.iter().map(|it| it.name.as_str()));
        let spelled = |name: &String| {
            let found = find(name, columns.iter().copied())?;
            Ok(found.map_or(name.as_str(), |it| columns[it]).to_owned())
        };
        let key: Vec<String> = wanted.iter().map(spelled).collect::<Result<_>>()?;
        if self.keys.iter().any(|it| set(it) == set(&key)) {
            return Ok(key);
        }
        let cause = format!(
            "has no primary key or unique index on ({}), the key of its history",
            key.join(", ")
        );
        let hint = "Give it one that is not deferrable, on columns that are NOT NULL. For another key, unfollow the table and rename its history.";
        Err(self.refuse(&cause, hint))
    }
}
