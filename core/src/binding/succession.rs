//! How one load's columns and roles follow on from the last one's.

use super::lineage::Lineage;
use super::state::Shape;
use super::{Binding, DerivedColumn, Role, SchemaChange};
use crate::data::time::Time;
use crate::spec::{Detect, Input};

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
        let new_columns = self.loaded.iter().filter(|&&it| role_before(it).is_none());
        let new_columns = Vec::from_iter(new_columns.copied());
        let detect_before = last.map_or(&self.spec.detect, |it| &it.detect);
        let is_new_detect = *detect_before != self.spec.detect;
        let restamps = (self.stamp)
            .is_some_and(|stamp| self.spec.rehash || is_new_detect || new_columns.contains(&stamp));

        // A column that was ignored for a time may have stored values, which the logged rows lack.
        let is_back = |&it: &usize| self.columns[it].change != Some(SchemaChange::Add);
        if restamps
            || is_new_detect
            || new_columns.iter().any(is_back)
            || last.is_some_and(|it| self.judges_otherwise(it, &lineage))
        {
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
        (self.transition.new_columns, self.transition.restamps) = (new_columns, restamps);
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
        let follows = |it: &DerivedColumn| (&self.columns[it.column].name, self.names(&[it.of]));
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
        // A seed has its version's previous values too.
        let previous = self.previous.iter().map(|it| it.column);
        let own = Vec::from_iter(self.loaded.iter().copied().chain(previous));
        for name in (earlier.map(|it| it.name.clone())).chain(self.names(&own)) {
            lineage.logged.entry(name).or_default();
        }
        for &column in self.order.iter().filter(|&&it| Some(it) != self.time) {
            let column = &self.columns[column];
            (lineage.logged).insert(column.name.clone(), Some(column.ty.clone()));
        }
    }
}
