//! From the columns that the history knows to those that the source has now.

use std::collections::HashMap;

use scd2_core::{Field, SqlType};

use super::record::{Column, Table};

/// One load's renames, as new and old name, with the table as they leave it.
pub struct Renaming {
    pub table: Table,
    pub renamed: Vec<(String, String)>,
}

#[derive(Default)]
pub struct Migration {
    /// No load can give a name that it also frees, so there may be two.
    pub renamings: Vec<Renaming>,
    /// What was done, in words.
    pub changes: Vec<String>,
}

/// The types of the history's columns, by name.
struct Stored(HashMap<String, SqlType>);

impl Stored {
    /// Whether a load can keep the column's old values and its new ones together.
    fn can_take(&self, name: &str, ty: &str) -> bool {
        let new = SqlType::parse(ty);
        (self.0.get(name)).is_none_or(|old| old.holds(&new) || new.holds(old))
    }

    /// Gives the pair for `renamed`, if the history has such a column.
    fn rename(&mut self, old: &str, new: &str) -> Option<(String, String)> {
        let ty = self.0.remove(old)?;
        self.0.insert(new.to_owned(), ty);
        Some((new.to_owned(), old.to_owned()))
    }

    fn free_name(&self, name: &str, wanted: &[Column]) -> String {
        let names = self.0.keys().chain(wanted.iter().map(|it| &it.name));
        let numbers = [String::new()]
            .into_iter()
            .chain((2..).map(|it: u32| it.to_string()));
        let mut candidates =
            numbers.map(|it| scd2_pg_store::sql::fitted(name, &format!("_old{it}")));
        candidates
            .find(|it| !names.clone().any(|other| is_alike(it, other)))
            .unwrap_or_default()
    }
}

/// A load takes such names for the same column.
pub(super) fn is_alike(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase()
}

impl Table {
    /// Takes on these columns, which are known by their numbers. `stored` are the history's.
    pub fn migrate(&mut self, mut now: Vec<Column>, stored: &[Field]) -> Migration {
        let mut stored = Stored(
            stored
                .iter()
                .map(|it| (it.name.clone(), it.ty.clone()))
                .collect(),
        );
        let mut migration = Migration {
            changes: self.changes_to(&now),
            ..Migration::default()
        };
        self.let_go(&mut now, &stored);
        let freeing = self.free_names(&now, &mut stored, &mut migration.changes);
        migration.add(self, freeing);
        let mut renamed = Vec::new();
        for old in &mut self.columns {
            let Some(new) = now
                .iter()
                .find(|it| it.number == old.number && it.name != old.name)
            else {
                continue;
            };
            renamed.extend(stored.rename(&old.name, &new.name));
            old.former_names.clone_from(&new.former_names);
            old.name.clone_from(&new.name);
        }
        migration.add(self, renamed);
        self.columns = now;
        migration
    }

    fn changes_to(&self, now: &[Column]) -> Vec<String> {
        let gone = self
            .columns
            .iter()
            .filter(|old| now.iter().all(|it| it.number != old.number));
        let mut changes =
            Vec::from_iter(gone.map(|it| format!("column \"{}\" was dropped", it.name)));
        for Column {
            number,
            name,
            ty,
            former_names,
            ..
        } in now.iter().filter(|_| !self.columns.is_empty())
        {
            let Some(old) = self.columns.iter().find(|it| it.number == *number) else {
                changes.push(match former_names.first() {
                    Some(old) => format!("column \"{name}\" may be \"{old}\" by another name, so it is ignored while that is"),
                    None => format!("column \"{name}\" was added"),
                });
                continue;
            };
            changes.extend(
                (old.name != *name)
                    .then(|| format!("column \"{}\" was renamed to \"{name}\"", old.name)),
            );
            changes.extend(
                (old.ty != *ty)
                    .then(|| format!("column \"{name}\" changed from {} to {ty}", old.ty)),
            );
        }
        changes
    }

    /// Stops loading the columns that are gone, and those whose new values need a column of their own.
    fn let_go(&mut self, now: &mut [Column], stored: &Stored) {
        for old in std::mem::take(&mut self.columns) {
            let mut names = old.former_names.clone();
            names.extend((!names.contains(&old.name)).then(|| old.name.clone()));
            let stays = match now.iter_mut().find(|it| it.number == old.number) {
                None => {
                    self.former_names.extend(names);
                    false
                }
                Some(new) => {
                    new.former_names =
                        Vec::from_iter(names.into_iter().filter(|it| *it != new.name));
                    let fits = new.ty == old.ty || stored.can_take(&old.name, &new.ty);
                    let is_key = self.key.contains(&old.number);
                    // Old keys and new ones have to share a column.
                    if is_key && !fits {
                        new.ty = SqlType::Text.to_string();
                    }
                    fits || is_key
                }
            };
            match stays {
                true => self.columns.push(old),
                false => self
                    .dropped
                    .extend(stored.0.contains_key(&old.name).then_some(old.name)),
            }
        }
    }

    /// Moves aside each column whose name another is to have.
    fn free_names(
        &mut self,
        now: &[Column],
        stored: &mut Stored,
        changes: &mut Vec<String>,
    ) -> Vec<(String, String)> {
        let mut renamed = Vec::new();
        for name in &mut self.dropped {
            if now.iter().any(|it| is_alike(&it.name, name)) {
                let free = stored.free_name(name, now);
                changes.push(format!(
                    "the earlier values of \"{name}\" are now in \"{free}\""
                ));
                renamed.extend(stored.rename(name, &free));
                *name = free;
            }
        }
        for old in &mut self.columns {
            if now
                .iter()
                .any(|it| it.number != old.number && it.name == old.name)
            {
                let free = stored.free_name(&old.name, now);
                renamed.extend(stored.rename(&old.name, &free));
                old.former_names
                    .push(std::mem::replace(&mut old.name, free));
            }
        }
        renamed
    }
}

impl Migration {
    fn add(&mut self, table: &Table, renamed: Vec<(String, String)>) {
        if !renamed.is_empty() {
            let table = table.clone();
            self.renamings.push(Renaming { table, renamed });
        }
    }
}
