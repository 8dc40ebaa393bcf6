//! Matching the names in a spec to columns.

use super::Binding;
use crate::data::error::nearest;
use crate::{Code, Error, Field, Result, Spec};

/// The position of `name`: an exact match, else the only one that differs in letter case alone.
pub fn find<'a>(name: &str, names: impl Iterator<Item = &'a str> + Clone) -> Result<Option<usize>> {
    if let Some(exact) = names.clone().position(|other| other == name) {
        return Ok(Some(exact));
    }
    let mut alike = names
        .enumerate()
        .filter(|(_, other)| same_letters(name, other));
    match (alike.next(), alike.next()) {
        (Some((_, one)), Some((_, other))) => {
            let message = format!("column \"{name}\" could mean \"{one}\" or \"{other}\"");
            Err(Error::new(Code::AmbiguousColumn, message)
                .hint("Write the name in its exact letter case."))
        }
        (only, _) => Ok(only.map(|(position, _)| position)),
    }
}

pub(super) fn same_letters(a: &str, b: &str) -> bool {
    a.chars()
        .flat_map(char::to_lowercase)
        .eq(b.chars().flat_map(char::to_lowercase))
}

/// What is left of a heading without its letter case, spaces, hyphens and underscores.
pub fn loose_name(name: &str) -> String {
    let is_kept = |it: &char| !it.is_whitespace() && !matches!(it, '-' | '_');
    name.chars()
        .filter(is_kept)
        .flat_map(char::to_lowercase)
        .collect()
}

pub(super) fn find_field(name: &str, fields: &[Field]) -> Result<Option<usize>> {
    find(name, fields.iter().map(|field| field.name.as_str()))
}

/// The position of the source column that the setting at `path` names.
pub(super) fn require(spec: &Spec, path: &str, name: &str, fields: &[Field]) -> Result<usize> {
    let found = find_field(name, fields).map_err(|error| error.at(spec.place(path)))?;
    found.ok_or_else(|| {
        unknown(
            spec,
            path,
            name,
            fields.iter().map(|field| field.name.as_str()),
        )
    })
}

pub(super) fn unknown<'a>(
    spec: &Spec,
    path: &str,
    name: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Error {
    let setting = path.split('[').next().unwrap_or(path);
    let hint = match nearest(name, names.clone()) {
        Some(near) => format!("Did you mean \"{near}\"?"),
        None if name.contains(',') => "Write several columns as a list: [a, b].".to_owned(),
        None => format!(
            "The columns are {}.",
            names.take(40).collect::<Vec<_>>().join(", ")
        ),
    };
    Error::new(
        Code::UnknownColumn,
        format!("{setting} names column \"{name}\", which does not exist"),
    )
    .at(spec.place(path))
    .hint(hint)
}

/// The first source's columns, under the names that the target knows them by.
pub(super) fn rename_source_key(spec: &Spec, fields: &[Field]) -> Result<Vec<Field>> {
    let mut fields = fields.to_vec();
    let own_names = spec.sources.first().map_or(&[][..], |source| &source.key);
    let own: Vec<usize> = own_names
        .iter()
        .map(|name| require(spec, "sources[0].key", name, &fields))
        .collect::<Result<_>>()?;
    for (&field, name) in own.iter().zip(&spec.key) {
        fields[field].name.clone_from(name);
    }
    // A source may also have an unrelated column of the key's name.
    let shadowed = |index, field: &Field| {
        !own.is_empty() && !own.contains(&index) && spec.key.contains(&field.name)
    };
    Ok(fields
        .into_iter()
        .enumerate()
        .filter(|(index, field)| !shadowed(*index, field))
        .map(|(_, field)| field)
        .collect())
}

/// Each column that a source feeds, with the position of its field. `source` is its place in `sources`.
pub fn feeds(
    binding: &Binding,
    source: usize,
    relation: &str,
    fields: &[Field],
) -> Result<Vec<(usize, usize)>> {
    let fed = (0..binding.columns.len())
        .filter_map(|column| Some((column, binding.source_name(source, column)?)));
    let feed = |(column, name)| {
        let field = require(&binding.spec, &format!("sources[{source}]"), name, fields);
        Ok((
            column,
            field.map_err(|error| error.about(format_args!("source \"{relation}\"")))?,
        ))
    };
    fed.map(feed).collect()
}
