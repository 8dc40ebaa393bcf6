//! What a source row says by itself, and why one is refused.

use crate::data::row::Cell;
use crate::data::time::{self, Time};
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::spec::{Ending, Input};
use crate::{Code, Error, Result, SqlType};

impl<H: Host> Context<'_, H> {
    /// A source row's own time. `None` if the spec has no `time`.
    pub(crate) fn row_time(&self, row: &[H::Cell]) -> Result<Option<Time>> {
        let Some(column) = self.binding.time else {
            return Ok(None);
        };
        match self.time(&row[column]) {
            Some(time) if time::is_finite(time) => Ok(Some(time)),
            _ => {
                let (name, value) = (
                    &self.binding.columns[column].name,
                    if row[column].is_null() {
                        "NULL"
                    } else {
                        "infinite"
                    },
                );
                Err(Error::new(
                    Code::NullTime,
                    format!("the time column \"{name}\" is {value}"),
                )
                .hint("Filter such rows out, or give them a time, in a view.")
                .blaming(row, &[column]))
            }
        }
    }

    /// Refuses a column's own marker that no value would equal, since core takes an unknown type as it is spelled.
    pub fn require_markers_as_printed(&self) -> Result<()> {
        let (binding, own) = (self.binding, &self.binding.spec.unchanged_markers);
        for (column, marker) in &binding.unchanged_markers {
            let name = &binding.columns[*column].name;
            let written = own
                .iter()
                .find(|(it, _)| it.eq_ignore_ascii_case(name))
                .and_then(|(_, it)| it.0.as_ref());
            let Some(written) =
                written.filter(|_| matches!(binding.columns[*column].ty, SqlType::Other(_)))
            else {
                continue;
            };
            let value = self.host.parse(*column, written)?;
            if value.canonical() != marker.canonical() {
                let message =
                    format!("unchanged_markers.{name} is not spelled as Postgres prints it");
                let hint = format!("Write it as {}.", self.host.text(*column, &value)?);
                return Err(Error::new(Code::InvalidValue, message).hint(hint));
            }
        }
        Ok(())
    }

    /// How a source row ends its key, if it is a deletion.
    pub(crate) fn ending(&self, row: &[H::Cell]) -> Option<Ending> {
        let deletion = self.binding.deleted.as_ref()?;
        self.binding
            .spec
            .deleted
            .given()
            .map(|it| it.ending)
            .filter(|_| deletion.is_marked(row[deletion.column].canonical()))
    }

    /// Rule 7 of `docs/spec.md`: of rows that claim the same place, exact duplicates count once, and others are an error.
    pub(crate) fn require_duplicate(&self, a: &[H::Cell], b: &[H::Cell]) -> Result<()> {
        let binding = self.binding;
        let mut differing = binding
            .identity
            .iter()
            .copied()
            .filter(|&column| !a[column].same(&b[column]));
        let column = match (self.ending(a), self.ending(b)) {
            (None, None) => differing.next(),
            (Some(_), Some(_)) => differing.find(|column| binding.order.contains(column)),
            _ => binding.deleted.as_ref().map(|it| it.column),
        };
        let Some(column) = column else { return Ok(()) };
        let name = &binding.columns[column].name;
        let mut values = [self.show(column, &a[column]), self.show(column, &b[column])];
        values.sort();
        let detail = format!("\"{name}\" is both {} and {}", values[0], values[1]);
        // A snapshot has one place for a key, whatever the times of its rows.
        let place = binding
            .order
            .iter()
            .filter(|&&it| binding.spec.input != Input::Snapshot && a[it].same(&b[it]));
        Err(duplicate(binding.spec.input)
            .detail(detail)
            .blaming(a, place))
    }

    /// Refuses a row that changes a Type 0 column. One that is NULL may take a first value.
    pub(crate) fn require_fixed(
        &self,
        column: usize,
        old: &[H::Cell],
        new: &[H::Cell],
    ) -> Result<()> {
        let binding = self.binding;
        if old[column].is_null() || old[column].same(&new[column]) {
            return Ok(());
        }
        Err(Error::new(
            Code::FixedChanged,
            format!("fixed column \"{}\" changed", binding.columns[column].name),
        )
        .detail(format!(
            "{} became {}",
            self.show(column, &old[column]),
            self.show(column, &new[column])
        ))
        .hint("Correct the source, or give the column another role.")
        .blaming(new, &[column]))
    }
}

pub(crate) fn duplicate(input: Input) -> Error {
    let (message, hint) = match input {
        Input::Snapshot => (
            "the source has different rows",
            "Keep one row per key in a view, add columns to key, or use input: changes.",
        ),
        Input::Changes => (
            "the source has different rows at the same time",
            "Name the columns that order them under tie_break or position.",
        ),
        _ => (
            "the source has different rows at the same time",
            "Keep one row per key and time in a view.",
        ),
    };
    Error::new(Code::DuplicateKey, message).hint(hint)
}

pub(crate) fn late(at: String) -> Error {
    Error::new(Code::LateInput, "the source contradicts stored history")
        .detail(format!("at {at}"))
        .hint("Set late to splice to rewrite history, or to skip to leave such input out.")
}
