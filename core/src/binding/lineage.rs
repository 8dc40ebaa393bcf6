//! What a dimension remembers of its columns' past: when each came, and when their roles last changed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::SqlType;
use crate::data::time::Time;

/// It is stored as JSON, so a field may be added, but never changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lineage {
    /// An era is a run of loads that judge rows alike. Each logged row has the number of its own.
    pub era: u32,
    /// The time or hash that `detect` goes by meant something else before this era.
    pub stamps_since: u32,
    /// Until then its column was tracked, so a difference in it is still a change.
    pub stamp_was_tracked: bool,
    /// The spec had `track: []`.
    pub is_type_1: bool,
    /// The spec's `tie_break`.
    pub tie_break: Vec<String>,
    /// The spec's `position`.
    pub position: Vec<String>,
    /// The columns that a feed has ever logged. One that orders rows has its type, since the target may lack it.
    pub logged: BTreeMap<String, Option<SqlType>>,
    /// Oldest first. A logged row names columns as its own era did.
    pub former_names: Vec<FormerName>,
    /// When each column first had a value. An extract from before then may lack it.
    pub first_seen: BTreeMap<String, Time>,
    /// For a column that was not always tracked: the newest snapshot that was loaded before it was.
    pub tracked_after: BTreeMap<String, Time>,
    /// For a column that rows of earlier eras were sent with, but are not to be loaded again for.
    pub waived_before: BTreeMap<String, u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FormerName {
    pub column: String,
    pub name: String,
    /// The last era in which it had that name.
    pub until: u32,
}

impl Lineage {
    /// What a column was called in an era.
    pub(crate) fn name_in<'a>(&'a self, column: &'a str, era: u32) -> &'a str {
        let mut former = self.former_names.iter();
        (former.find(|it| it.column == column && era <= it.until)).map_or(column, |it| &it.name)
    }

    pub(super) fn rename(&mut self, old: &str, new: &str) {
        fn rename_key<T>(map: &mut BTreeMap<String, T>, old: &str, new: &str) {
            let value = map.remove(old);
            map.remove(new);
            map.extend(value.map(|value| (new.to_owned(), value)));
        }
        if old == new {
            return;
        }
        self.former_names.push(FormerName {
            column: old.to_owned(),
            name: old.to_owned(),
            until: self.era,
        });
        let former = self.former_names.iter_mut().map(|it| &mut it.column);
        let names = former.chain(&mut self.tie_break).chain(&mut self.position);
        (names.filter(|name| *name == old)).for_each(|name| new.clone_into(name));
        rename_key(&mut self.logged, old, new);
        rename_key(&mut self.first_seen, old, new);
        rename_key(&mut self.tracked_after, old, new);
        rename_key(&mut self.waived_before, old, new);
    }
}
