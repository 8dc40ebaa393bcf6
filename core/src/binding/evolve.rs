//! Rule 10 of `docs/spec.md`: what a change of spec or schema since the last load means for this one.

use super::names::same_letters;
use super::state::{Shape, ShapeColumn};
use super::{Binding, Role, SchemaChange, Transition};
use crate::{Code, Error, Field, Result, Typing};

impl Binding {
    /// What the next load needs to know of this one.
    pub fn shape(&self) -> Shape {
        let follows = |column| {
            let followed = self
                .previous
                .iter()
                .chain(&self.latest)
                .filter(|it| it.column == column)
                .map(|it| it.of);
            let parent = self
                .parent
                .iter()
                .filter(|it| it.column == column)
                .flat_map(|it| it.key.iter().copied());
            self.names(&followed.chain(parent).collect::<Vec<_>>())
        };
        let columns = self
            .columns
            .iter()
            .enumerate()
            .filter(|(_, it)| it.role.is_managed() || it.role == Role::Input);
        let name = |column: usize| self.columns[column].name.clone();
        let mut key = self.names(&self.key);
        key.sort();
        let current = self.spec.layout.is_current.values();
        Shape {
            input: self.spec.input,
            detect: self.spec.detect.clone(),
            key,
            time: self.time.map(name),
            watermark: self.watermark.map(name),
            opens: self.names(&self.opens),
            compared: self.names(&self.compared),
            columns: columns
                .map(|(position, column)| ShapeColumn {
                    name: column.name.clone(),
                    role: column.role,
                    ty: column.ty.clone(),
                    source_type: column.source.as_ref().map(|field| field.ty.clone()),
                    follows: follows(position),
                    is_guessed: (column.source.iter()).any(|it| it.typing == Typing::Guessed),
                    labels: column.labels.clone(),
                })
                .collect(),
            ignored: self.spec.ignore.clone(),
            inclusive_end: self.spec.layout.inclusive_end,
            open_end: self.open_end,
            tombstone: self
                .marks
                .is_deleted
                .map(|_| self.spec.layout.is_deleted.values().yes.to_owned()),
            inferred: (self.marks.is_inferred).map(|it| self.flag_values(it).yes.to_owned()),
            current: (current.yes.to_owned(), current.no.map(str::to_owned)),
            latecomers: self.names(&self.transition.latecomers),
            unmanaged: self.names(&self.unmanaged),
            renamed: self.spec.renamed.clone().into_iter().collect(),
            lineage: self.lineage.clone(),
            has_notes: self.log.as_ref().is_some_and(|log| log.event.is_none()),
        }
    }
}

/// Refuses what stored history cannot follow, and works out the transition for the rest.
pub(super) fn follow(binding: &mut Binding, source: &[Field], last: Option<&Shape>) -> Result<()> {
    let now = binding.shape();
    if let Some(last) = last {
        refuse_changes(binding, source, last, &now)?;
    }
    let came_late = |&column: &usize| {
        let column = &binding.columns[column];
        let was_missed = |last: &Shape| {
            let was = last.column(&column.name);
            !was.is_some_and(|it| it.role.is_loaded()) || last.latecomers.contains(&column.name)
        };
        column.change == Some(SchemaChange::Add) || last.is_some_and(was_missed)
    };
    let derives = binding.marks.row_hash.is_some()
        || binding.parent.is_some()
        || !binding.overwrite.is_empty()
        || binding.data != binding.loaded;
    let adds_column = binding.columns.iter().any(|column| column.change.is_some());
    let same_columns = last.is_some_and(|last| {
        stored(last).eq(stored(&now))
            && (&last.compared, &last.opens) == (&now.compared, &now.opens)
            && keeps_labels(last, &now)
    });
    let moves_open_end = last.is_some_and(|last| last.open_end != now.open_end);
    let rewrites_flag = last.is_some_and(|last| last.current != now.current);
    let (new_columns, restamps) = (
        binding.transition.new_columns.clone(),
        binding.transition.restamps,
    );
    let is_stale = match last {
        Some(_) => !same_columns,
        None => derives,
    };
    binding.transition = Transition {
        new_columns,
        restamps,
        is_new_shape: restamps
            || !binding.renames.is_empty()
            || last.is_none_or(|last| !means_the_same(last, &now)),
        is_new_watermark: last.is_some_and(|last| watermark_of(last) != watermark_of(&now)),
        refresh: is_stale || adds_column || moves_open_end || rewrites_flag || restamps,
        trusts_hashes: same_columns,
        moves_open_end,
        rewrites_flag,
        latecomers: binding.loaded.iter().copied().filter(came_late).collect(),
    };
    binding.accept_open_end(last);
    Ok(())
}

/// Whether an undo would have nothing to take back in a load that only moved from one shape to the other.
fn means_the_same(last: &Shape, now: &Shape) -> bool {
    let meaning = |shape: &Shape| {
        let mut shape = shape.clone();
        // None of these is the load's own doing, or bears on a load that edits no row.
        (
            shape.unmanaged,
            shape.renamed,
            shape.lineage,
            shape.latecomers,
        ) = Default::default();
        shape.has_notes = false;
        for column in &mut shape.columns {
            (column.labels, column.is_guessed) = Default::default();
        }
        shape
    };
    meaning(last) == meaning(now)
}

/// Whether enums have at most gained labels, so that stored values hash as they did.
fn keeps_labels(last: &Shape, now: &Shape) -> bool {
    now.columns.iter().all(|column| {
        let was = last
            .column(&column.name)
            .map_or(&column.labels, |it| &it.labels);
        let mut labels = column.labels.iter();
        was.is_empty() == column.labels.is_empty()
            && was.iter().all(|old| labels.any(|it| it == old))
    })
}

fn stored(shape: &Shape) -> impl Iterator<Item = impl PartialEq> {
    let columns = shape
        .columns
        .iter()
        .filter(|column| column.role != Role::Input);
    columns.map(|column| (&column.name, column.role, &column.ty, &column.follows))
}

fn refuse_changes(binding: &Binding, source: &[Field], last: &Shape, now: &Shape) -> Result<()> {
    let time = |shape: &Shape| shape.time.as_deref().unwrap_or("as_of").to_lowercase();
    let start_type = |shape: &Shape| {
        let start = shape.column(&binding.columns[binding.marks.valid_from].name);
        start.map(|column| {
            if column.ty.is_integer() {
                "integer".to_owned()
            } else {
                column.ty.to_string()
            }
        })
    };
    let tombstone = |shape: &Shape| shape.tombstone.clone().unwrap_or("nothing".to_owned());
    // Another column in one of these jobs would not say what the stored one says.
    let job = |role: Role| {
        let column = |shape: &Shape| {
            let found = shape.columns.iter().find(|it| it.role == role);
            found.map(|it| format!("column \"{}\"", it.name))
        };
        let was = column(last).or((role == Role::ValidTo).then(|| "nothing".to_owned()))?;
        Some((was, column(now).unwrap_or("nothing".to_owned())))
    };
    let settings = [
        (
            "input",
            Some((last.input.name().to_owned(), now.input.name().to_owned())),
        ),
        ("key", Some((last.key.join(", "), now.key.join(", ")))),
        ("time", Some((time(last), time(now)))),
        (
            "the type of the start column",
            start_type(last).zip(start_type(now)),
        ),
        (
            "layout.inclusive_end",
            Some((
                last.inclusive_end.to_string(),
                now.inclusive_end.to_string(),
            )),
        ),
        (
            "layout.is_deleted",
            last.tombstone.clone().map(|was| (was, tombstone(now))),
        ),
        ("layout.is_deleted", job(Role::IsDeleted)),
        ("layout.is_inferred", job(Role::IsInferred)),
        (
            "layout.is_inferred",
            last.inferred.clone().zip(now.inferred.clone()),
        ),
        ("layout.valid_from", job(Role::ValidFrom)),
        ("layout.valid_to", job(Role::ValidTo)),
    ];
    for (path, values) in settings {
        if let Some((was, is)) = values.filter(|(was, is)| was != is) {
            return Err(Error::new(
                Code::SpecChanged,
                format!("{path} cannot change from {was} to {is}"),
            )
            .at(binding.spec.place(path))
            .detail("The stored versions were built on the old setting.")
            .hint("Restore the setting, or load a new target. If a column only has a new name, list it under renamed."));
        }
    }
    let is_named = |name: &str| {
        source
            .iter()
            .map(|field| &field.name)
            .chain(&binding.spec.ignore)
            .any(|it| same_letters(it, name))
    };
    let left = binding.target_columns().iter().find(|column| {
        let was_loaded = last
            .column(&column.name)
            .is_some_and(|it| it.role.is_loaded());
        column.role == Role::Unmanaged && was_loaded && !is_named(&column.name)
    });
    left.map_or(Ok(()), |column| Err(left_the_source(&column.name)))
}

pub(super) fn left_the_source(name: &str) -> Error {
    Error::new(Code::MissingColumn, format!("loaded column \"{name}\" is no longer in the source"))
        .hint("Put it back, or list it under ignore: stored values stay, and new versions leave it empty. If it has a new name, list that under renamed.")
}

/// The column, and whether it is text. A mark of 9 that was a number says nothing of the text "10".
fn watermark_of(shape: &Shape) -> Option<(&str, bool)> {
    let name = shape.watermark.as_deref()?;
    Some((name, shape.column(name).is_some_and(|it| it.ty.is_text())))
}
