//! How one era follows another: when a load begins a new one, and what it carries over.

use std::collections::BTreeSet;

use super::names::same_letters;
use super::state::{EraColumn, Shape, StoredEra};
use super::{Binding, Era, Role, SchemaChange};
use crate::data::time::Time;
use crate::spec::{Detect, Input};

impl Binding {
    /// The era of this load.
    #[inline]
    pub fn era(&self) -> &Era {
        &self.eras[self.eras.len() - 1]
    }

    /// The era of a logged row.
    #[inline]
    pub fn era_numbered(&self, number: u32) -> &Era {
        self.eras.get(number as usize).unwrap_or(self.era())
    }

    pub(super) fn set_eras(&mut self, eras: Vec<StoredEra>) {
        let bound = eras.iter().map(|era| Era::bound(era, &self.columns));
        self.eras = bound.collect();
        self.stored_eras = eras;
        let ever: BTreeSet<usize> = self
            .eras
            .iter()
            .flat_map(|era| era.loaded.clone())
            .collect();
        for era in &mut self.eras {
            era.absent = (&ever - &era.loaded.iter().copied().collect())
                .into_iter()
                .collect();
        }
    }

    /// This spec's era, as if it were the first.
    pub(super) fn first_era(&self) -> StoredEra {
        let column = |&column: &usize| {
            EraColumn::original(&self.columns[column].name, self.columns[column].role)
        };
        let typed = |&it: &usize| (self.columns[it].name.clone(), self.columns[it].ty.clone());
        let tie_break = self.order.iter().filter(|&&it| Some(it) != self.time);
        StoredEra {
            number: 0,
            columns: self.loaded.iter().map(column).collect(),
            stamp: (self.spec.detect != Detect::Values).then(|| self.names(&self.opens).concat()),
            stamp_since: 0,
            tie_break: tie_break.map(typed).collect(),
            keeps_history: self.spec.keeps_history(),
        }
    }

    /// Adds this load's era to those before it, unless it carries the last one on. `newest` is the
    /// instant of the newest snapshot so far.
    pub(super) fn enter_era(&mut self, last: Option<&Shape>, newest: Option<Time>) {
        let mut now = self.first_era();
        let mut eras = match last {
            Some(last) => last.eras.clone(),
            // A table that is taken over was loaded as this spec says, in the columns that it has.
            None => vec![now.clone()],
        };
        // What the target no longer has, or only gets now, no stored row can be judged by.
        let is_stored = |name: &String| {
            let mut stored = self.target_columns().iter();
            stored.any(|it| it.name == *name && it.change != Some(SchemaChange::Add))
        };
        for era in &mut eras {
            era.columns.retain(|column| is_stored(&column.name));
            era.stamp.take_if(|name| !is_stored(name));
        }
        if let Some(before) = eras.last() {
            now.continue_from(before, newest, self.spec.rehash);
            for column in &mut now.columns {
                let mut ignored = last.iter().flat_map(|last| &last.ignored);
                column.was_ignored = before.column(&column.name).map_or_else(
                    || ignored.any(|name| same_letters(name, &column.name)),
                    |old| old.was_ignored,
                );
            }
            self.transition.last_era = before.number;
            if now.is_like(before) && !self.spec.rehash {
                return self.set_eras(eras);
            }
        }
        if self.spec.input != Input::Changes {
            eras.clear();
        }
        eras.push(now);
        self.set_eras(eras);
    }
}

impl EraColumn {
    /// One that has been loaded from the first era on.
    fn original(name: &str, role: Role) -> Self {
        Self {
            name: name.to_owned(),
            sent_as: None,
            role,
            since: 0,
            arrived_after: None,
            was_ignored: false,
        }
    }
}

impl StoredEra {
    /// The one era of a dimension that release 0.1.0 loaded.
    pub(super) fn of_shape(shape: &Shape, keeps_history: bool) -> Self {
        let loaded = shape.columns.iter().filter(|it| it.role.is_loaded());
        let stamp = (shape.detect != Detect::Values).then(|| shape.opens.concat());
        let tracks = loaded
            .clone()
            .any(|it| it.role == Role::Track && Some(&it.name) != stamp.as_ref());
        Self {
            number: 0,
            columns: loaded
                .map(|column| EraColumn::original(&column.name, column.role))
                .collect(),
            keeps_history: tracks || keeps_history,
            stamp,
            stamp_since: 0,
            tie_break: Vec::new(),
        }
    }

    /// Whether a difference in the column is ever looked for.
    fn watches(&self, column: &EraColumn) -> bool {
        column.role != Role::Untracked || self.stamp.as_ref() == Some(&column.name)
    }

    /// Whether a stored value in the column is kept equal to the source's, as a stamp must be.
    fn keeps_fresh(&self, column: &EraColumn) -> bool {
        match &self.stamp {
            Some(stamp) if column.role == Role::Track || *stamp == column.name => {
                *stamp == column.name
            }
            _ => column.role != Role::Untracked,
        }
    }

    fn continue_from(&mut self, before: &Self, newest: Option<Time>, rehash: bool) {
        self.number = before.number + 1;
        let carried = |column: &EraColumn| {
            let old = before.column(&column.name)?;
            let holds = match self.stamp.as_ref() == Some(&column.name) {
                true => !rehash && before.keeps_fresh(old),
                false => before.watches(old) || !self.watches(column),
            };
            // Under a stamp, a tracked value may have changed unseen.
            let is_newly_tracked = column.role == Role::Track
                && (old.role != Role::Track || (self.stamp.is_none() && before.stamp.is_some()));
            holds.then_some((
                old.since,
                if is_newly_tracked {
                    newest
                } else {
                    old.arrived_after
                },
            ))
        };
        let origins: Vec<_> = self.columns.iter().map(carried).collect();
        for (column, origin) in self.columns.iter_mut().zip(origins) {
            (column.since, column.arrived_after) = origin.unwrap_or((self.number, newest));
        }
        self.stamp_since = match &self.stamp {
            None => 0,
            Some(_) if self.stamp == before.stamp && !rehash => before.stamp_since,
            Some(_) => self.number,
        };
    }

    /// Whether rows of both are judged alike.
    fn is_like(&self, other: &Self) -> bool {
        let has = |it: &EraColumn| {
            let same = other.column(&it.name);
            same.is_some_and(|same| (same.role, &same.sent_as) == (it.role, &None))
        };
        let names = |era: &Self| {
            era.tie_break
                .iter()
                .map(|it| it.0.clone())
                .collect::<Vec<_>>()
        };
        self.columns.len() == other.columns.len()
            && self.columns.iter().all(has)
            && names(self) == names(other)
            && (&self.stamp, self.keeps_history) == (&other.stamp, other.keeps_history)
    }
}
