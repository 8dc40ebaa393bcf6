//! What a dimension remembers of its columns' past: when each came, and when their roles last changed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::state::Shape;
use super::{Binding, Follower, Role, SchemaChange};
use crate::SqlType;
use crate::data::time::Time;
use crate::spec::{Detect, Input};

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

impl Binding {
    /// Carries the last load's lineage on. `newest` is the instant of the newest snapshot so far.
    pub(super) fn continue_lineage(&mut self, last: Option<&Shape>, newest: Option<Time>) {
        let mut lineage = last.map(|it| it.lineage.clone()).unwrap_or_default();
        let tie_break = Vec::from_iter(
            self.order
                .iter()
                .copied()
                .filter(|column| Some(*column) != self.time && !self.position.contains(column)),
        );
        lineage.is_type_1 = !self.spec.keeps_history();
        (lineage.tie_break, lineage.position) =
            (self.names(&tie_break), self.names(&self.position));

        // A table that is taken over was loaded as this spec says, in the columns that it has.
        let role_before = |column: usize| {
            let now = &self.columns[column];
            let was = last.map_or(Some(now.role), |it| Some(it.column(&now.name)?.role));
            was.filter(|role| role.is_loaded() && now.change != Some(SchemaChange::Add))
        };
        let arrivals = self.loaded.iter().filter(|&&it| role_before(it).is_none());
        let arrivals = Vec::from_iter(arrivals.copied());
        let detect_before = last.map_or(&self.spec.detect, |it| &it.detect);
        let is_new_detect = *detect_before != self.spec.detect;
        let restamps = (self.stamp)
            .is_some_and(|stamp| self.spec.rehash || is_new_detect || arrivals.contains(&stamp));

        if restamps || is_new_detect || last.is_some_and(|it| self.judges_otherwise(it, &lineage)) {
            lineage.era += 1;
        }
        if restamps {
            lineage.stamps_since = lineage.era;
            lineage.stamp_was_tracked = *detect_before == Detect::Values
                && self.stamp.and_then(role_before) == Some(Role::Track);
        }
        for (&column, newest) in self.loaded.iter().zip(newest.into_iter().cycle()) {
            let (role, was) = (self.columns[column].role, role_before(column));
            let is_new = match was {
                _ if Some(column) == self.stamp => restamps && !lineage.stamp_was_tracked,
                None | Some(Role::Untracked) => was != Some(role),
                // Under a stamp, a tracked value may have changed unseen.
                Some(Role::Track) => is_new_detect && self.stamp.is_none(),
                Some(_) => role == Role::Track,
            };
            if is_new {
                (lineage.tracked_after).insert(self.columns[column].name.clone(), newest);
            }
        }
        match self.spec.input {
            Input::Changes => self.list_logged(&mut lineage, last),
            _ => lineage.former_names.clear(),
        }
        self.lineage = lineage;
        (self.transition.arrivals, self.transition.restamps) = (arrivals, restamps);
    }

    /// Whether rows that were logged under that shape could give other versions now. A new column cannot
    /// do that, since they are NULL in it.
    fn judges_otherwise(&self, last: &Shape, now: &Lineage) -> bool {
        let was = &last.lineage;
        let keeps_role = |name: &str, role| {
            (self.columns.iter()).any(|it| (it.name.as_str(), it.role) == (name, role))
        };
        let mut loaded = last.columns.iter().filter(|it| it.role.is_loaded());
        let previous = last.columns.iter().filter(|it| it.role == Role::Previous);
        let follows = |it: &Follower| (&self.columns[it.column].name, self.names(&[it.of]));
        !loaded.all(|it| keeps_role(&it.name, it.role))
            || !(self.previous.iter().map(follows)).all(|now| {
                previous
                    .clone()
                    .any(|it| (&it.name, &it.follows) == (now.0, &now.1))
            })
            || was.former_names.iter().any(|it| it.until == was.era)
            || (was.is_type_1, &was.tie_break, &was.position)
                != (now.is_type_1, &now.tie_break, &now.position)
    }

    fn list_logged(&self, lineage: &mut Lineage, last: Option<&Shape>) {
        let earlier = last.iter().flat_map(|it| &it.columns);
        let earlier = earlier.filter(|it| it.role.is_loaded());
        for name in (earlier.map(|it| it.name.clone())).chain(self.names(&self.loaded)) {
            lineage.logged.entry(name).or_default();
        }
        for &column in self.order.iter().filter(|&&it| Some(it) != self.time) {
            let column = &self.columns[column];
            (lineage.logged).insert(column.name.clone(), Some(column.ty.clone()));
        }
    }
}
