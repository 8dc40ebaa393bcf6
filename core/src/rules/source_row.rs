//! What a source row says by itself, and why one is refused.

use crate::binding::Column;
use crate::data::row::{Cell, Row, differing};
use crate::data::time::{self, Time};
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::spec::{Ending, Input, NullKeys};
use crate::{Code, Error, Result, SqlType};

/// A row, with the position of its source in the spec's `sources`.
pub type SourceRow<C> = (usize, Row<C>);

/// A key's source rows, each with its time.
pub(crate) type Dated<C> = Vec<(Time, Row<C>)>;

impl<H: Host> Context<'_, H> {
    /// A source row's own time. `None` if the spec has no `time`.
    pub(crate) fn row_time(&self, row: &[H::Cell]) -> Result<Option<Time>> {
        let Some(column) = self.binding.time else {
            return Ok(None);
        };
        if let Some(time) = self.time(&row[column]).filter(|&it| time::is_finite(it)) {
            return Ok(Some(time));
        }
        let value = match row[column].is_null() {
            true => "NULL",
            false => "infinite",
        };
        let name = &self.binding.columns[column].name;
        let message = format!("the time column \"{name}\" is {value}");
        Err(Error::new(Code::NullTime, message)
            .hint("Give such rows a time.")
            .blaming(row, &[column]))
    }

    /// Gives each row its own time, or where the spec has none, the load's.
    pub(crate) fn dated(
        &self,
        rows: Vec<SourceRow<H::Cell>>,
        as_of: Option<Time>,
    ) -> Result<Dated<H::Cell>> {
        let time = |row: &[H::Cell]| self.row_time(row)?.or(as_of).ok_or_else(no_as_of);
        rows.into_iter()
            .map(|(_, row)| Ok((time(&row)?, row)))
            .collect()
    }

    /// Says which key column is NULL in a row, unless the spec allows that.
    pub(crate) fn null_key(&self, row: &[H::Cell]) -> Option<String> {
        let binding = self.binding;
        let &column = binding.key.iter().find(|&&it| row[it].is_null())?;
        (binding.spec.null_keys == NullKeys::Error)
            .then(|| format!("key column \"{}\" is NULL", binding.columns[column].name))
    }

    /// Refuses a column's own marker that no value would equal, since core takes an unknown type as it is spelled.
    pub fn require_markers_as_printed(&self) -> Result<()> {
        let (binding, own) = (self.binding, &self.binding.spec.unchanged_markers);
        for (column, marker) in &binding.unchanged_markers {
            let Column { name, ty, .. } = &binding.columns[*column];
            let given = own.iter().find(|(it, _)| it.eq_ignore_ascii_case(name));
            let (SqlType::Other(_), Some(written)) = (ty, given.and_then(|(_, it)| it.0.as_ref()))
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
        let ending = self.binding.spec.deleted.given()?.ending;
        deletion
            .is_marked(row[deletion.column].canonical())
            .then_some(ending)
    }

    /// Rule 7 of `docs/spec.md`: of rows that claim the same place, exact duplicates count once, and others are an error.
    pub(crate) fn require_duplicate(&self, a: &[H::Cell], b: &[H::Cell]) -> Result<()> {
        let binding = self.binding;
        let mut differing = differing(&binding.identity, a, b);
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
        let input = binding.spec.input;
        let is_place = |&&it: &&usize| input != Input::Snapshot && a[it].same(&b[it]);
        let place = binding.order.iter().filter(is_place);
        Err(duplicate(input).detail(detail).blaming(a, place))
    }
}

pub(crate) fn duplicate(input: Input) -> Error {
    let message = match input {
        Input::Snapshot => "the source has different rows",
        _ => "the source has different rows at the same time",
    };
    let hint = match input {
        Input::Snapshot => "Keep one row per key, add columns to key, or use input: changes.",
        Input::Changes => "Name the columns that order them under tie_break or position.",
        _ => "Keep one row per key and time.",
    };
    Error::new(Code::DuplicateKey, message).hint(hint)
}

pub(crate) fn late(at: String) -> Error {
    Error::new(Code::LateInput, "the source contradicts stored history")
        .detail(format!("at {at}"))
        .hint("Set late to splice to rewrite history, or to skip to leave such input out.")
}

pub(crate) fn no_as_of() -> Error {
    let message = "as_of is needed, since this target counts time in integers";
    Error::new(Code::InvalidArgument, message).hint("Pass `--as-of`.")
}
