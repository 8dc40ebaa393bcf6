//! The names and types that a file's columns take.

use std::collections::HashSet;

use super::names::{find, find_field, loose_name, same_letters};
use super::state::Shape;
use super::{Role, bookkeeping};
use crate::data::page::{Heading, Layout};
use crate::data::types::Typing;
use crate::{Code, Error, Field, Result, Spec, SqlType};

/// Rows that come from outside the store, for one load.
#[derive(Clone, Debug)]
pub struct Outside {
    pub layout: Layout,
    /// Types that the caller has chosen, by column. For another server's relation, its own.
    pub chosen: Vec<(String, SqlType)>,
}

/// What outside rows are about to be loaded into.
#[derive(Clone, Copy)]
pub struct Destination<'a> {
    pub spec: &'a Spec,
    /// Empty if there is no target yet.
    pub target: &'a [Field],
    pub last: Option<&'a Shape>,
    /// Whether the target's column of this name has no value in any row.
    pub is_empty: &'a dyn Fn(&str) -> Result<bool>,
}

impl Outside {
    /// Whether it is a relation of another server, which is taken as one of this server would be.
    pub fn is_relation(&self) -> bool {
        self.layout.writers.is_some()
    }

    /// A field for each heading. Each takes the chosen type, else the dimension's, else its own, else one that suits
    /// its job.
    pub fn fields(&self, into: Destination<'_>) -> Result<Vec<Field>> {
        if self.layout.headings.is_empty() {
            return self.fields_of_last_load(into);
        }
        let names = self.names(into)?;
        let chosen = self.chosen_types(&names, into)?;
        let mut fields = Vec::new();
        for ((name, heading), chosen) in names.iter().zip(&self.layout.headings).zip(&chosen) {
            let mut field = match chosen {
                Some(ty) => Field {
                    typing: Typing::Chosen,
                    ..Field::new(name, ty.clone())
                },
                None => into.field(name, heading)?,
            };
            if self.is_relation() {
                field.typing = Typing::Declared;
            }
            fields.push(field);
        }
        // A parent's key that has no type of its own takes the key's.
        let (names, spec) = (names.iter().map(String::as_str), into.spec);
        for (own, key) in spec
            .parent
            .iter()
            .flat_map(|it| it.key.iter().zip(&spec.key))
        {
            if let (Some(own), Some(key)) = (find(own, names.clone())?, find(key, names.clone())?)
                && (&chosen[own], &self.layout.headings[own].ty) == (&None, &None)
                && into.known_type(&fields[own].name).is_none()
            {
                fields[own].ty = fields[key].ty.clone();
            }
        }
        Ok(fields)
    }

    /// An empty file of JSON names no column, and has no row that would need one.
    fn fields_of_last_load(&self, into: Destination<'_>) -> Result<Vec<Field>> {
        let message = format!(
            "{}: the file is empty: no line names a column",
            self.layout.name
        );
        let last = into
            .last
            .ok_or_else(|| Error::new(Code::InvalidFile, message))?;
        let mut fields: Vec<Field> = Vec::new();
        for column in last.columns.iter().filter(|it| it.source_type.is_some()) {
            if fields.iter().all(|it| it.name != column.name) {
                let (name, ty) = (column.name.clone(), None);
                fields.push(into.field(&column.name, &Heading { name, ty })?);
            }
        }
        Ok(fields)
    }

    /// Each heading under the name that the spec, the target or a chosen type has for it, if they differ only in
    /// spaces, hyphens and underscores.
    fn names(&self, into: Destination<'_>) -> Result<Vec<String>> {
        let headings = self.layout.headings.iter().map(|it| it.name.as_str());
        let mut seen = HashSet::new();
        if let Some(name) = headings.clone().find(|it| !seen.insert(*it)) {
            let message = format!(
                "two columns of {} have names that start with \"{name}\"",
                self.layout.name
            );
            return Err(Error::new(Code::AmbiguousColumn, message)
                .hint("Postgres keeps 63 bytes of a name. Shorten one."));
        }
        let mut names = Vec::from_iter(headings.clone().map(str::to_owned));
        if self.is_relation() {
            return Ok(names);
        }
        let is_bookkeeping = |name: &str| {
            let column = into.last.and_then(|it| it.column(name));
            column.is_some_and(|it| it.source_type.is_none())
        };
        let stored = into.target.iter().map(|it| it.name.as_str());
        let known = (into.spec.source_columns().into_iter())
            .chain(stored.filter(|it| !is_bookkeeping(it)))
            .chain(self.chosen.iter().map(|it| it.0.as_str()));
        let loose = Vec::from_iter(headings.map(loose_name));
        let mut is_named = vec![false; names.len()];
        for name in known {
            let wanted = loose_name(name);
            let mut alike = (0..loose.len()).filter(|&it| loose[it] == wanted);
            if let (Some(only), None) = (alike.next(), alike.next())
                && !std::mem::replace(&mut is_named[only], true)
                && !same_letters(name, &names[only])
            {
                name.clone_into(&mut names[only]);
            }
        }
        Ok(names)
    }

    /// For each heading. A type may be given for a column that only the target has.
    fn chosen_types(
        &self,
        names: &[String],
        into: Destination<'_>,
    ) -> Result<Vec<Option<SqlType>>> {
        let (mut types, loose) = (
            vec![None; names.len()],
            Vec::from_iter(names.iter().map(|it| loose_name(it))),
        );
        for (name, ty) in &self.chosen {
            let position = match find(name, names.iter().map(String::as_str))? {
                None => loose.iter().position(|it| *it == loose_name(name)),
                found => found,
            };
            match position {
                Some(position) => types[position] = Some(ty.clone()),
                None if into
                    .target
                    .iter()
                    .any(|it| loose_name(&it.name) == loose_name(name)) => {}
                None => {
                    let message = format!(
                        "a type is given for column \"{name}\", which {} lacks",
                        self.layout.name
                    );
                    let columns = names[..names.len().min(40)].join(", ");
                    return Err(Error::new(Code::UnknownColumn, message)
                        .hint(format!("Its columns are {columns}.")));
                }
            }
        }
        Ok(types)
    }
}

impl Destination<'_> {
    /// For a column whose type the caller has not chosen.
    fn field(&self, name: &str, heading: &Heading) -> Result<Field> {
        let is_time = self.spec.time.iter().any(|it| same_letters(it, name));
        let stated = heading.ty.clone().filter(|it| !(is_time && it.is_text()));
        let guessed = |ty| Field {
            typing: Typing::Guessed,
            ..Field::new(name, ty)
        };
        let Some(known) = self.known_type(name) else {
            return stated
                .map_or_else(|| self.suited_type(name), Ok)
                .map(guessed);
        };
        let stored = find_field(name, self.target).ok().flatten();
        let stored = stored.map(|it| &self.target[it]).filter(|stored| {
            let last = self.last.and_then(|it| it.column(&stored.name));
            stored.ty == known && last.is_some_and(|it| it.is_guessed && it.ty == known)
        });
        Ok(match (stored, stated) {
            (None, _) => Field::new(name, known),
            // A library must call a column something, even if it has seen no value of it.
            (Some(stored), Some(stated)) if stated != known && (self.is_empty)(&stored.name)? => {
                guessed(stated)
            }
            (Some(_), _) => guessed(known),
        })
    }

    fn known_type(&self, name: &str) -> Option<SqlType> {
        let (spec, target) = (self.spec, self.target);
        let first = spec.sources.first().into_iter();
        let own_key = first.flat_map(|it| it.key.iter().zip(&spec.key));
        let mut others = own_key
            .chain(&spec.renamed)
            .filter(|(own, _)| same_letters(own, name));
        let of_name = |name: &str| {
            let stored = find_field(name, target).ok().flatten();
            let read = (self.last.into_iter())
                .flat_map(|it| &it.columns)
                .find(|it| it.role == Role::Input && same_letters(&it.name, name));
            // A column that is read and not stored may share its name with a bookkeeping column.
            read.map(|it| &it.ty)
                .or(stored.map(|it| &target[it].ty))
                .cloned()
        };
        of_name(name).or_else(|| others.find_map(|(_, other)| of_name(other)))
    }

    fn suited_type(&self, name: &str) -> Result<SqlType> {
        let (spec, is_it) = (self.spec, |other: &String| same_letters(other, name));
        if spec.time.iter().any(is_it) {
            let declared = spec.layout.time_type.as_deref().map(SqlType::parse);
            return Ok(declared.unwrap_or_else(|| bookkeeping::stored_time_type(spec, self.target)));
        }
        let deleted = spec.deleted.given();
        if deleted.is_some_and(|it| it.value.is_none() && it.when.is_none() && is_it(&it.column)) {
            return Ok(SqlType::Boolean);
        }
        let mut ordering = spec
            .tie_break
            .iter()
            .chain(&spec.position)
            .chain(&spec.watermark);
        if ordering.any(is_it) {
            let message = format!("column \"{name}\" puts rows in order, so it needs a type");
            return Err(Error::new(Code::TypeMismatch, message)
                .detail("As text, 10 would come before 9.")
                .hint(format!(
                    "Pass `--type {name}=bigint`, or whichever type it has."
                )));
        }
        Ok(SqlType::Text)
    }
}
