//! What a dimension remembers between loads. Hosts store it as JSON, so a field may be added, with
//! a default, but never changed.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Lineage, Role};
use crate::data::convention::Convention;
use crate::data::time::Time;
use crate::spec::{Detect, Input};
use crate::{Spec, SqlType};

/// The source and spec of the last call that passed a spec, and what the loads left behind.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Remembered {
    pub source: Option<String>,
    pub spec: Option<String>,
    pub state: State,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// Absent until the first load.
    pub shape: Option<Shape>,
    /// The instant of the newest snapshot.
    pub newest: Option<Time>,
    /// The greatest value read so far, as text, by source name. A lone source is named "".
    pub watermarks: BTreeMap<String, String>,
    /// The sources whose marks cannot be read from yet.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub held_marks: BTreeMap<String, HeldMark>,
    /// The starts that corrections have given to versions, later than the newest snapshot.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub early_starts: Vec<Time>,
    /// Digests of the rows that corrections have replaced, for as long as a watermark reads them again.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub corrected_rows: BTreeSet<String>,
    /// The target's columns that a registered source does not feed, until the first load tells.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unfed: Vec<String>,
    /// The instant of the snapshot that first filled the target, if a load of ours did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub began: Option<Time>,
    /// The latest end of any version that was pruned.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub horizon: Option<Time>,
    /// For the hashes of suppressed keys, once there has been one. No undo takes it back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub salt: Option<String>,
    /// The key's columns as they were last hashed, in the table's order. Release 0.2.0 kept only the salt.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hashed_key: Vec<HashedColumn>,
    /// The newest load when the source was last registered. No undo of that or an earlier one takes it back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_registered_after: Option<i64>,
    /// The same for the spec.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spec_registered_after: Option<i64>,
    /// The files whose rejects the watermarks wait for.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub unmended: BTreeSet<String>,
    /// By column, how files have written its dates or numbers.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub conventions: BTreeMap<String, Convention>,
    /// It follows a live table, and takes no other load.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_followed: bool,
    /// By a fact's table and column.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub links: BTreeMap<String, LastLink>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LastLink {
    /// A digest of all that the facts' versions depended on, besides the dimension's rows.
    pub terms: String,
    /// That of the newest call at the time.
    #[serde(default)]
    pub batch: Option<i32>,
    /// The [`crate::store::Facts::clock`] as the link began.
    #[serde(default)]
    pub clock: Option<u64>,
    /// The files that held the facts.
    #[serde(default)]
    pub files: Vec<u32>,
}

/// What the hashes of suppressed keys depend on, of one key column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HashedColumn {
    /// It counts only while there is no shape, which follows renames.
    pub name: String,
    #[serde(rename = "type")]
    pub ty: SqlType,
    /// See [`crate::Field::labels`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
}

/// A watermark that was taken while transactions were open, which may yet commit rows below it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldMark {
    /// Where loads read from meanwhile. `None` for everything.
    pub safe: Option<String>,
    pub mark: String,
    /// Those of the transactions that were still open at the last load. `None` until a load has listed them.
    pub open: Option<Vec<String>>,
    /// The clock when that load looked.
    pub looked_at: Time,
}

/// What the last load took the columns to mean, so that the next can tell what changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub input: Input,
    pub detect: Detect,
    pub key: Vec<String>,
    pub time: Option<String>,
    pub watermark: Option<String>,
    /// The columns whose change opens a version.
    pub opens: Vec<String>,
    /// The columns of the row hash, in order.
    pub compared: Vec<String>,
    pub columns: Vec<ShapeColumn>,
    /// Names under `ignore`, which may since have left the source.
    pub ignored: Vec<String>,
    pub inclusive_end: bool,
    pub open_end: Option<Time>,
    /// The value that marks a tombstone.
    pub tombstone: Option<String>,
    /// The value that marks an inferred member.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inferred: Option<String>,
    /// The values that mark a version as current, and as not.
    pub current: (String, Option<String>),
    /// Columns that were first loaded after some versions were stored.
    pub latecomers: Vec<String>,
    /// The target's other columns, which tell a column that was renamed from one that was there before.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unmanaged: Vec<String>,
    /// The entries of `renamed` that are done, as new and old name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub renamed: Vec<(String, String)>,
    #[serde(default)]
    pub lineage: Lineage,
    /// Some load took notes on keys. Every later one keeps them up, whatever its own spec needs.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_notes: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShapeColumn {
    pub name: String,
    pub role: Role,
    #[serde(rename = "type")]
    pub ty: SqlType,
    pub source_type: Option<SqlType>,
    /// The columns that a `previous`, `latest` or `parent` column is worked out from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub follows: Vec<String>,
    /// See [`crate::Typing::Guessed`].
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_guessed: bool,
    /// See [`crate::Field::labels`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
}

/// A column whose name in a binding is not its name everywhere else.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rename {
    pub name: String,
    /// Its name in the target, as the call finds that.
    pub stored: String,
    /// Its name in the last load, and so in the companions.
    pub known: String,
}

/// A column that is to be renamed in one table.
#[derive(Clone, Debug, PartialEq)]
pub struct NewName {
    pub from: String,
    pub to: String,
}

impl NewName {
    pub fn new(from: &str, to: &str) -> Self {
        Self {
            from: from.to_owned(),
            to: to.to_owned(),
        }
    }
}

impl Remembered {
    pub fn asks_for_readers(&self) -> bool {
        let spec = self.spec.as_deref().and_then(|text| Spec::parse(text).ok());
        spec.is_some_and(|spec| spec.readers.is_asked())
    }
}

impl Shape {
    pub fn column(&self, name: &str) -> Option<&ShapeColumn> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// The same shape, after a column got another name.
    pub(crate) fn rename(&mut self, old: &str, new: &str) {
        let rename = |name: &mut String| {
            if name == old {
                new.clone_into(name);
            }
        };
        let lists = [
            &mut self.key,
            &mut self.opens,
            &mut self.compared,
            &mut self.ignored,
            &mut self.latecomers,
            &mut self.unmanaged,
        ];
        lists.into_iter().flatten().for_each(rename);
        self.key.sort();
        self.time.iter_mut().for_each(rename);
        self.watermark.iter_mut().for_each(rename);
        if let Detect::Hash(name) = &mut self.detect {
            rename(name);
        }
        for column in &mut self.columns {
            rename(&mut column.name);
            column.follows.iter_mut().for_each(rename);
        }
        self.lineage.rename(old, new);
    }
}
