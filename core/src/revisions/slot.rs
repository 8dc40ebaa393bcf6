//! What the ledger keeps of a load that can be undone.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::table::{BatchNumber, Side};
use crate::binding::state::{Remembered, Shape};
use crate::binding::{Binding, NewName, Rename, Role};
use crate::{Code, Error, Field, Result, Spec, SqlType};

/// What a load leaves behind, besides its revisions, so that it can be undone. Hosts store it as JSON, so a field
/// may be added, with a default, but never changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slot {
    /// What the dimension remembered before the load.
    pub before: Remembered,
    /// The spec that the load ran under.
    pub spec: String,
    /// The spec that the load before it ran under, if that was another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub previous_spec: Option<String>,
    pub overrides: Option<String>,
    /// The columns that the target had.
    pub columns: Vec<String>,
    /// The columns that the load renamed, in the target or only in the companions.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub renames: Vec<Rename>,
    /// The last is that of its [`super::Call`].
    pub batches: RangeInclusive<BatchNumber>,
    pub target: Recorded,
    pub log: Recorded,
}

/// What a load recorded of its edits to one table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recorded {
    /// The columns that must be as the load left them.
    pub checked: Vec<CheckedColumn>,
    /// How many revisions it has, so that an undo sees if any is lost.
    pub revisions: u64,
    /// In place of revisions, for a [`super::CallKind::FirstLoad`]: the sum of all its rows' hashes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub whole_table: Option<u64>,
}

/// A column as a load found it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckedColumn {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: SqlType,
    /// See [`crate::Field::labels`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
}

impl Recorded {
    fn checking(binding: &Binding, columns: Vec<usize>) -> Self {
        // An erasure repoints other keys' parents, which is no reason to refuse an undo.
        let columns = columns.into_iter().map(|it| &binding.columns[it]);
        let checked = columns
            .filter(|it| it.role != Role::Parent)
            .map(|it| CheckedColumn {
                name: it.name.clone(),
                ty: it.ty.clone(),
                labels: it.labels.clone(),
            });
        Self {
            checked: checked.collect(),
            ..Self::default()
        }
    }
}

impl Slot {
    /// The slot of a load that has yet to record anything.
    pub fn new(binding: &Binding, before: Remembered, spec: &str) -> Self {
        Self {
            before,
            spec: spec.to_owned(),
            previous_spec: None,
            overrides: None,
            columns: binding.names(&Vec::from_iter(0..binding.width)),
            renames: Vec::new(),
            batches: 0..=0,
            target: Recorded::checking(binding, binding.managed.clone()),
            log: Recorded::checking(binding, binding.logged()),
        }
    }

    /// Checks only the columns that no trigger may alter.
    pub fn beside_triggers(self, binding: &Binding) -> Self {
        Self {
            target: Recorded::checking(binding, binding.essential()),
            ..self
        }
    }

    pub fn recorded(&self, side: Side) -> &Recorded {
        match side {
            Side::Target => &self.target,
            Side::Log => &self.log,
        }
    }

    pub fn recorded_mut(&mut self, side: Side) -> &mut Recorded {
        match side {
            Side::Target => &mut self.target,
            Side::Log => &mut self.log,
        }
    }

    /// Binds the load's spec to the target as it is now, given the shape that the load left.
    pub fn bind(&self, target: &[Field], shape: Option<&Shape>) -> Result<Binding> {
        let spec = Spec::parse_with(&self.spec, self.overrides.as_deref())?;
        let has_checked = |binding: &Binding| {
            let is_there =
                |name: &String| binding.target_columns().iter().any(|it| it.name == *name);
            self.target.checked.iter().all(|it| is_there(&it.name))
        };
        let own = Binding::of_last_load(spec.clone(), target, shape);
        if own.as_ref().is_ok_and(has_checked) {
            return own;
        }
        // A repair leaves the shape alone, though its spec may know a column by a newer name.
        let renamed = Binding::of_target(spec, target, shape).ok();
        renamed.filter(has_checked).map_or(own, Ok)
    }

    /// The names that columns had before the load, given those that it left them.
    pub fn names_before(&self, names: &[String]) -> Vec<String> {
        let before = |name: &String| {
            let rename = self.renames.iter().find(|it| it.name == *name);
            rename.map_or(name, |it| &it.known).clone()
        };
        names.iter().map(before).collect()
    }

    /// What undo must rename in the target. Fails if a name has been taken since.
    pub fn renames_back(&self, binding: &Binding) -> Result<Vec<NewName>> {
        let mut back = Vec::new();
        for Rename { name, stored, .. } in self.renames.iter().filter(|it| it.stored != it.name) {
            let columns = || {
                (0..binding.width).map(|it| (&binding.columns[it].name, binding.stored_name(it)))
            };
            let Some((_, Some(now))) = columns().find(|(other, _)| *other == name) else {
                continue;
            };
            if now != stored && columns().any(|(_, other)| other == Some(stored)) {
                let message = format!(
                    "column \"{name}\" cannot be renamed back to \"{stored}\", which another column is called"
                );
                return Err(Error::new(Code::CannotUndo, message)
                    .hint("Undo the later loads first, and drop or rename that column."));
            }
            back.extend((now != stored).then(|| NewName::new(now, stored)));
        }
        Ok(back)
    }
}
