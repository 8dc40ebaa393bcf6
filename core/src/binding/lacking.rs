//! Columns that a source lacks, and that are NULL in all its rows.

use super::Binding;
use super::evolve::left_the_source;
use super::names::same_letters;
use super::rename::Renamed;
use super::state::State;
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
    let mut lacking = Vec::new();
    let mut add = |field: Field, until| {
        let is_there = source
            .fields
            .iter()
            .any(|it| same_letters(&it.name, &field.name));
        if !is_there && can_be_null(spec, &field.name) {
            let name = field.name.clone();
            lacking.push(Lacking { name, until });
            source.fields.push(field);
        }
    };
    let last = target.and_then(|it| it.last.as_ref());
    let stored = |name: &str| target?.target.iter().find(|it| it.name == name);
    for column in last.iter().flat_map(|it| &it.columns) {
        let is_stored = column.role.is_loaded() && stored(&column.name).is_some();
        let Some(ty) = column.source_type.clone().filter(|_| is_stored) else {
            continue;
        };
        let field = Field {
            labels: column.labels.clone(),
            ..Field::new(&column.name, ty)
        };
        let first_seen = last.and_then(|it| it.lineage.first_seen.get(&column.name));
        let until = first_seen.copied().or(state.began);
        if source.omits_nulls {
            add(field, None);
        } else if until.is_some() && spec.derives_intervals() {
            add(field, until);
        }
    }
    for (name, ty) in named_by(spec).filter(|_| source.omits_nulls) {
        let read = last.and_then(|it| it.column(name)).map(|it| &it.ty);
        let known = read.or(stored(name).map(|it| &it.ty));
        add(Field::new(name, known.cloned().unwrap_or(ty)), None);
    }
    lacking
}

/// A row cannot do without what identifies, dates or orders it, and has no use for what is ignored.
fn can_be_null(spec: &Spec, name: &str) -> bool {
    let needed = [&spec.key, &spec.tie_break, &spec.position, &spec.scope];
    let needed = needed
        .into_iter()
        .flatten()
        .chain(&spec.time)
        .chain(&spec.watermark);
    let ignored = spec.ignore.iter().filter(|_| !is_deletion_flag(spec, name));
    !needed.chain(ignored).any(|it| same_letters(it, name))
}

fn is_deletion_flag(spec: &Spec, name: &str) -> bool {
    spec.deleted.given().is_some_and(|it| it.column == name)
}

/// The source's columns that a spec gives a job, each with the type that it has if nothing else tells.
fn named_by(spec: &Spec) -> impl Iterator<Item = (&String, SqlType)> {
    let listed = spec.role_lists().into_iter().flat_map(|it| it.columns);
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
