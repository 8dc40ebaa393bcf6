//! The types that a file's columns take.

use std::collections::HashSet;

use super::names::{find, find_field, same_letters};
use super::state::Shape;
use super::{Role, bookkeeping};
use crate::data::page::Heading;
use crate::data::writers::Writers;
use crate::{Code, Error, Field, Result, Spec, SqlType};

/// Rows that come from outside the store, for one load.
#[derive(Clone, Debug)]
pub struct Outside {
    pub name: String,
    pub headings: Vec<Heading>,
    /// Types that the caller has chosen, by column.
    pub chosen: Vec<(String, SqlType)>,
    /// See [`super::SourceColumns::omits_nulls`].
    pub omits_nulls: bool,
    /// See [`crate::data::page::Reader::writers`].
    pub writers: Option<Writers>,
}

impl Outside {
    /// The position of each column that is in `chosen`. Fails unless the headings can be told apart.
    pub fn chosen_headings(&self) -> Result<Vec<usize>> {
        let (names, mut seen) = (
            self.headings.iter().map(|it| it.name.as_str()),
            HashSet::new(),
        );
        if let Some(name) = names.clone().find(|it| !seen.insert(*it)) {
            let message = format!(
                "two columns of {} have names that start with \"{name}\"",
                self.name
            );
            return Err(Error::new(Code::AmbiguousColumn, message)
                .hint("Postgres keeps 63 bytes of a name. Shorten one."));
        }
        let position = |(name, _): &(String, SqlType)| {
            find(name, names.clone())?.ok_or_else(|| {
                let message = format!(
                    "a type is given for column \"{name}\", which {} lacks",
                    self.name
                );
                let columns = Vec::from_iter(names.clone().take(40)).join(", ");
                Error::new(Code::UnknownColumn, message).hint(format!("Its columns are {columns}."))
            })
        };
        self.chosen.iter().map(position).collect()
    }

    /// Each column takes the chosen type, else the dimension's, else its own, else one that suits its job.
    pub fn fields(
        &self,
        spec: &Spec,
        target: &[Field],
        last: Option<&Shape>,
    ) -> Result<Vec<Field>> {
        let names = self.headings.iter().map(|it| it.name.as_str());
        let mut types = vec![None; self.headings.len()];
        for (heading, (_, ty)) in self.chosen_headings()?.into_iter().zip(&self.chosen) {
            types[heading] = Some(ty.clone());
        }
        let field = |(Heading { name, ty }, chosen): (&Heading, &Option<SqlType>)| {
            let is_time = spec.time.iter().any(|it| same_letters(it, name));
            let stated = ty.clone().filter(|it| !(is_time && it.is_text()));
            let known = chosen
                .clone()
                .or_else(|| known_type(name, spec, target, last))
                .or(stated);
            Ok(Field::new(
                name,
                known.map_or_else(|| suited_type(name, spec, target), Ok)?,
            ))
        };
        let mut fields: Vec<_> = self
            .headings
            .iter()
            .zip(&types)
            .map(field)
            .collect::<Result<_>>()?;
        // A parent's key that has no type of its own takes the key's.
        for (own, key) in spec
            .parent
            .iter()
            .flat_map(|it| it.key.iter().zip(&spec.key))
        {
            if let (Some(own), Some(key)) = (find(own, names.clone())?, find(key, names.clone())?)
                && (&types[own], &self.headings[own].ty) == (&None, &None)
                && known_type(&fields[own].name, spec, target, last).is_none()
            {
                fields[own].ty = fields[key].ty.clone();
            }
        }
        Ok(fields)
    }
}

fn known_type(name: &str, spec: &Spec, target: &[Field], last: Option<&Shape>) -> Option<SqlType> {
    let own_key = spec
        .sources
        .first()
        .into_iter()
        .flat_map(|it| it.key.iter().zip(&spec.key));
    let others = own_key
        .chain(&spec.renamed)
        .filter(|(own, _)| same_letters(own, name));
    let of_name = |name: &str| {
        let stored = find_field(name, target).ok().flatten();
        let read = last
            .into_iter()
            .flat_map(|it| &it.columns)
            .find(|it| it.role == Role::Input && same_letters(&it.name, name));
        // A column that is read and not stored may share its name with a bookkeeping column.
        read.map(|it| &it.ty)
            .or(stored.map(|it| &target[it].ty))
            .cloned()
    };
    of_name(name).or_else(|| others.into_iter().find_map(|(_, other)| of_name(other)))
}

fn suited_type(name: &str, spec: &Spec, target: &[Field]) -> Result<SqlType> {
    let is_it = |other: &String| same_letters(other, name);
    if spec.time.iter().any(is_it) {
        let declared = spec.layout.time_type.as_deref().map(SqlType::parse);
        return Ok(declared.unwrap_or_else(|| bookkeeping::stored_time_type(spec, target)));
    }
    if spec
        .deleted
        .given()
        .is_some_and(|it| it.value.is_none() && it.when.is_none() && is_it(&it.column))
    {
        return Ok(SqlType::Boolean);
    }
    if (spec
        .tie_break
        .iter()
        .chain(&spec.position)
        .chain(&spec.watermark))
    .any(is_it)
    {
        return Err(Error::new(
            Code::TypeMismatch,
            format!("column \"{name}\" puts rows in order, so it needs a type"),
        )
        .detail("As text, 10 would come before 9.")
        .hint(format!(
            "Pass --type {name}=bigint, or whichever type it has."
        )));
    }
    Ok(SqlType::Text)
}
