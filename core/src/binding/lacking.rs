//! Columns that a source lacks, and that are NULL in all its rows.

use super::Binding;
use super::evolve::left_the_source;
use super::names::same_letters;
use super::rename::Renamed;
use super::state::{ShapeColumn, State};
use crate::data::time::Time;
use crate::spec::Detect;
use crate::{Field, Result, Spec, SqlType};

/// A source's columns.
#[derive(Clone, Debug, Default)]
pub struct SourceColumns {
    pub fields: Vec<Field>,
    /// A row leaves out what is NULL, as in JSON Lines. So a column can be absent and yet be the source's.
    pub omits_nulls: bool,
}

impl From<Vec<Field>> for SourceColumns {
    fn from(fields: Vec<Field>) -> Self {
        Self {
            fields,
            omits_nulls: false,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Lacking {
    pub name: String,
    /// Only rows from before this time may lack it. `None` if any may.
    pub until: Option<Time>,
}

/// Adds to the fields those that their rows may be taken to have as NULL, and lists them.
pub(super) fn complete(
    spec: &Spec,
    source: &mut SourceColumns,
    target: Option<&Renamed>,
    state: &State,
) -> Vec<Lacking> {
    let last = target.and_then(|it| it.last.as_ref());
    let stored = || target.iter().flat_map(|it| &it.target);
    let mut candidates = Vec::new();
    for column in last.iter().flat_map(|it| &it.columns) {
        let ShapeColumn {
            name,
            role,
            source_type: Some(ty),
            labels,
            ..
        } = column
        else {
            continue;
        };
        let first_seen = last.and_then(|it| it.lineage.first_seen.get(name));
        let until = first_seen
            .copied()
            .or(state.began)
            .filter(|_| !source.omits_nulls);
        let can_be_late = until.is_some() && spec.derives_intervals();
        let is_stored = role.is_loaded() && stored().any(|it| it.name == *name);
        if is_stored && (source.omits_nulls || can_be_late) {
            let field = Field {
                labels: labels.clone(),
                ..Field::new(name, ty.clone())
            };
            candidates.push((field, until));
        }
    }
    if source.omits_nulls {
        let known = |name: &str| {
            let read = last.and_then(|it| it.column(name)).map(|it| &it.ty);
            read.or(stored().find(|it| it.name == name).map(|it| &it.ty))
                .cloned()
        };
        let field = |(name, ty): (&String, _)| (Field::new(name, known(name).unwrap_or(ty)), None);
        candidates.extend(named_by(spec).map(field));
    }

    let mut lacking = Vec::new();
    for (field, until) in candidates {
        // A row cannot do without what identifies, dates or orders it.
        let needed = [&spec.key, &spec.tie_break, &spec.position, &spec.scope];
        let needed = needed
            .into_iter()
            .flatten()
            .chain(&spec.time)
            .chain(&spec.watermark);
        let is_ignored = spec
            .ignore
            .iter()
            .filter(|_| !is_deletion_flag(spec, &field.name));
        let is_taken = (source.fields.iter().map(|it| &it.name))
            .chain(needed)
            .chain(is_ignored)
            .any(|name| same_letters(name, &field.name));
        if !is_taken {
            let name = field.name.clone();
            lacking.push(Lacking { name, until });
            source.fields.push(field);
        }
    }
    lacking
}

fn is_deletion_flag(spec: &Spec, name: &str) -> bool {
    spec.deleted.given().is_some_and(|it| it.column == name)
}

/// The source's columns that a spec gives a job, each with the type that it has if nothing else tells.
fn named_by(spec: &Spec) -> impl Iterator<Item = (&String, SqlType)> {
    let listed = spec
        .role_lists()
        .into_iter()
        .flat_map(|(_, names, _)| names);
    let hash = match &spec.detect {
        Detect::Hash(name) => Some(name),
        _ => None,
    };
    let deleted = spec.deleted.given().map(|it| {
        let is_boolean = it.value.is_none() && it.when.is_none();
        (
            &it.column,
            if is_boolean {
                SqlType::Boolean
            } else {
                SqlType::Text
            },
        )
    });
    (deleted.into_iter()).chain(listed.chain(hash).map(|name| (name, SqlType::Text)))
}

impl Binding {
    /// Whether the source lacks the field that feeds a column.
    pub fn lacks(&self, column: usize) -> bool {
        let field = self.columns[column].source.as_ref();
        field.is_some_and(|field| self.lacking.iter().any(|it| it.name == field.name))
    }

    /// Fails unless a row of this time may lack what the source lacks.
    pub(crate) fn require_columns_at(&self, time: Time) -> Result<()> {
        let is_due = |it: &&Lacking| it.until.is_some_and(|until| time >= until);
        (self.lacking.iter().find(is_due)).map_or(Ok(()), |it| Err(left_the_source(&it.name)))
    }
}
