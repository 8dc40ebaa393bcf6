//! Copies of the target, taken after each step, against which what it said before is checked.

use anyhow::{Context, Result};
use scd2_core::binding::Binding;
use scd2_core::data::row::Cell as _;
use scd2_core::data::time::{Time, Zone};
use scd2_core::{Field, Spec, Value};
use serde_json::Value as Json;

use super::{Cell, Table};

/// One host's target at one moment.
pub struct Copy {
    pub clock: String,
    /// The newest load then.
    pub load_id: i64,
    pub table: Table,
}

/// The table without what a view adds to it.
pub fn stored(table: &Table, spec: &Spec) -> Table {
    let added = spec.view_interval().map(|it| [Some(it.start), it.end]);
    table.without(&Vec::from_iter(added.into_iter().flatten().flatten()))
}

fn value(cell: &Cell, column: &Field) -> Result<Value> {
    let parsed = cell
        .as_ref()
        .map(|it| Value::parse(it, &column.ty, &Zone::UTC));
    Ok(parsed.transpose()?.unwrap_or(Value::NULL))
}

impl Copy {
    /// Gives it today's columns. A target's are only ever renamed, widened and added at the end.
    pub fn follow(&mut self, columns: &[Field], zone: &Zone) -> Result<()> {
        for row in &mut self.table.rows {
            for ((cell, was), is) in row.iter_mut().zip(&self.table.columns).zip(columns) {
                if was.ty != is.ty {
                    *cell = value(cell, was)?
                        .convert(&was.ty, &is.ty, zone)?
                        .text(&Zone::UTC);
                }
            }
            row.resize(columns.len(), None);
        }
        self.table.columns = columns.to_vec();
        Ok(())
    }
}

/// Where a table's key and start are.
pub struct Outline {
    key: Vec<usize>,
    start: usize,
    id: Option<usize>,
    names: Vec<String>,
    columns: Vec<Field>,
}

impl Outline {
    pub fn new(spec: &Spec, table: &Table) -> Result<Outline> {
        let binding = Binding::of_target(spec.clone(), &table.columns, None)?;
        Ok(Outline {
            names: binding.names(&binding.key),
            start: binding.marks.valid_from,
            id: binding.sequence_column(),
            key: binding.key,
            columns: table.columns.clone(),
        })
    }

    fn key_of(&self, row: &[Cell]) -> Vec<Vec<u8>> {
        let part = |&it: &usize| {
            value(&row[it], &self.columns[it])
                .unwrap()
                .canonical()
                .to_vec()
        };
        self.key.iter().map(part).collect()
    }

    fn time(&self, row: &[Cell], column: usize) -> Option<Time> {
        Some(
            value(&row[column], &self.columns[column])
                .unwrap()
                .time()?
                .1,
        )
    }

    fn is_unknown_member(&self, row: &[Cell]) -> bool {
        self.id
            .and_then(|id| self.time(row, id))
            .is_some_and(|id| id <= 0)
    }

    /// An erased key was never there.
    pub fn erase(&self, key: &Json, copies: &mut [Copy]) -> Result<()> {
        let mut row = vec![None; self.columns.len()];
        let members = key.as_object().context("a key is an object")?;
        for (&column, name) in self.key.iter().zip(&self.names) {
            let member = members.iter().find(|it| it.0.eq_ignore_ascii_case(name));
            row[column] = match member.context("the key lacks a column")?.1 {
                Json::Null => None,
                Json::String(text) => Some(text.clone()),
                other => Some(other.to_string()),
            };
        }
        let key = self.key_of(&row);
        for copy in copies {
            (copy.table.rows).retain(|row| self.key_of(row) != key || self.is_unknown_member(row));
        }
        Ok(())
    }

    /// A key that lost versions to a pruning never had one before the first that it has now.
    pub fn prune(&self, before: &Table, after: &Table, copies: &mut [Copy]) {
        let starts = |table: &Table, key: &[Vec<u8>]| {
            let rows = table.rows.iter().filter(|row| self.key_of(row) == key);
            Vec::from_iter(rows.map(|row| self.time(row, self.start)))
        };
        for copy in copies {
            copy.table.rows.retain(|row| {
                let key = self.key_of(row);
                let (had, has) = (starts(before, &key), starts(after, &key));
                let is_kept = |first: Option<Time>| self.time(row, self.start) >= first;
                had.len() == has.len() || has.into_iter().min().is_some_and(is_kept)
            });
        }
    }
}
