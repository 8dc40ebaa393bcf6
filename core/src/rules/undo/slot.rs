//! What the ledger keeps of a load that can be undone.

use serde::{Deserialize, Serialize};

use crate::binding::state::Remembered;
use crate::binding::{Binding, Rename, Role};
use crate::{Code, Error, Result, SqlType};

/// What a load leaves behind, besides its journal, so that it can be undone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slot {
    /// What the dimension remembered before the load.
    pub before: Remembered,
    /// The spec that the load ran under.
    pub spec: String,
    pub overrides: Option<String>,
    /// The columns that the journal's entries refer to by position.
    pub columns: Vec<String>,
    /// The positions of the target's columns that must be as the load left them.
    pub checked: Vec<usize>,
    /// The same for the event log.
    pub checked_in_log: Vec<usize>,
    /// The type and labels that each of `columns` had. Release 0.1.0 left that to the shape.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub types: Vec<(SqlType, Vec<String>)>,
    /// The columns that the load renamed, in the target or only in the companions.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub renames: Vec<Rename>,
    /// Set in place of a journal, where the load filled an empty dimension with many keys.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fill: Option<Fill>,
}

/// The fingerprints of all the rows of the target, and of the log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fill(pub(super) u64, pub(super) u64);

impl std::ops::AddAssign for Fill {
    fn add_assign(&mut self, more: Self) {
        *self = Self(self.0.wrapping_add(more.0), self.1.wrapping_add(more.1));
    }
}

impl std::ops::SubAssign for Fill {
    fn sub_assign(&mut self, less: Self) {
        *self = Self(self.0.wrapping_sub(less.0), self.1.wrapping_sub(less.1));
    }
}

impl Slot {
    /// `has_triggers` limits what is checked to the columns that no trigger may alter.
    pub fn new(
        binding: &Binding,
        before: Remembered,
        spec: &str,
        overrides: Option<&str>,
        has_triggers: bool,
    ) -> Self {
        let checked = if has_triggers {
            binding.essential()
        } else {
            binding.managed.clone()
        };
        Self {
            before,
            spec: spec.to_owned(),
            overrides: overrides.map(str::to_owned),
            columns: binding
                .columns
                .iter()
                .map(|column| column.name.clone())
                .collect(),
            checked: checked
                .into_iter()
                .filter(|&column| binding.columns[column].role != Role::Parent)
                .collect(),
            checked_in_log: binding.logged(),
            types: binding
                .columns
                .iter()
                .map(|it| (it.ty.clone(), it.labels.clone()))
                .collect(),
            renames: Vec::new(),
            fill: None,
        }
    }

    /// The slot of a load, which makes the binding's renames.
    pub fn renaming(self, binding: &Binding) -> Self {
        Self {
            renames: binding.renames.clone(),
            ..self
        }
    }

    /// The names that columns had before the load, given those that it left them.
    pub fn names_before(&self, names: &[String]) -> Vec<String> {
        let before = |name: &String| {
            let rename = self.renames.iter().find(|it| it.name == *name);
            rename.map_or(name, |it| &it.known).clone()
        };
        names.iter().map(before).collect()
    }

    /// What undo must rename in the target, from and to. Fails if a name has been taken since.
    pub fn renames_back(&self, binding: &Binding) -> Result<Vec<(String, String)>> {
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
            back.extend((now != stored).then(|| (now.to_owned(), stored.clone())));
        }
        Ok(back)
    }
}
