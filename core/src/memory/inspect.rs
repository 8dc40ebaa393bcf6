//! Reading a dimension in memory.

use super::store::Values;
use super::{Dimension, Table};
use crate::binding::{Binding, Role};
use crate::context::Context;
use crate::host::{Cell, Row};
use crate::integrity::{self, Violation};
use crate::{Field, Result, Value};

/// Columns with their values.
pub type Members = Vec<(Field, Value)>;

/// Something found about a key.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding<T> {
    pub key: Members,
    pub found: T,
}

#[derive(Clone, Debug, PartialEq)]
pub struct KeyTimeline {
    pub key: Members,
    pub versions: Vec<Span>,
}

/// A version's interval, half-open whatever the layout.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    /// Its position in [`Dimension::table`].
    pub row: usize,
    pub from: Value,
    /// NULL while open.
    pub to: Value,
    pub deleted: bool,
}

pub(super) fn key_members(binding: &Binding, row: &[Value]) -> Members {
    let member = |&column: &usize| {
        (
            Field::new(
                &binding.columns[column].name,
                binding.columns[column].ty.clone(),
            ),
            row[column].clone(),
        )
    };
    binding.key.iter().map(member).collect()
}

/// A key's rows in order of start.
fn in_order<'a>(binding: &Binding, rows: &'a [Row<Value>]) -> Vec<&'a Row<Value>> {
    let mut rows: Vec<_> = rows.iter().collect();
    rows.sort_by_key(|row| {
        binding
            .axis
            .read(row[binding.marks.valid_from].canonical(), &binding.zone)
    });
    rows
}

impl Dimension {
    /// The columns of [`Dimension::table`], with their roles. None before the first load.
    pub fn columns(&self) -> Vec<(Field, Role)> {
        let Some(store) = &self.store else {
            return Vec::new();
        };
        let binding = &store.binding;
        let mut columns: Vec<_> = store
            .fields()
            .into_iter()
            .zip(binding.columns.iter().map(|column| column.role))
            .collect();
        if let Some((start, end)) = binding.spec.view_interval() {
            let ty = &binding.columns[binding.marks.valid_from].ty;
            columns.push((Field::new(start, ty.clone()), Role::ValidFrom));
            columns.extend(end.map(|end| (Field::new(end, ty.clone()), Role::ValidTo)));
        }
        columns
    }

    /// Every row, in order of key and start. Under `layout.table_suffix`, as the view shows them.
    pub fn table(&self) -> Table {
        let mut table = Table {
            fields: self.columns().into_iter().map(|(field, _)| field).collect(),
            ..Table::default()
        };
        let Some(store) = &self.store else {
            return table;
        };
        let binding = &store.binding;
        for member in store.members.values() {
            let rows = in_order(binding, &member.stored);
            for (index, row) in rows.iter().enumerate() {
                let interval = [Some(row), rows.get(index + 1)].map(|row| {
                    row.map_or(Value::NULL, |row| row[binding.marks.valid_from].clone())
                });
                table.rows.push(
                    row[..binding.width]
                        .iter()
                        .cloned()
                        .chain(interval)
                        .take(table.fields.len())
                        .collect(),
                );
            }
        }
        table
    }

    /// Each key's versions as intervals, in the order of [`Dimension::table`].
    pub fn timelines(&self) -> Result<Vec<KeyTimeline>> {
        let mut first_row = 0;
        self.each_key(|cx, key, rows| {
            let positions = (first_row..)
                .zip(in_order(cx.binding, rows))
                .filter(|(_, row)| !cx.is_placeholder(row));
            first_row += rows.len();
            let time = |time| Value::ticks(cx.binding.axis.tag, time);
            let span = |((row, _), version): ((usize, _), crate::timeline::Version<Value>)| Span {
                row,
                from: time(version.from),
                to: version.to.map_or(Value::NULL, time),
                deleted: version.deleted,
            };
            Ok(vec![KeyTimeline {
                key,
                versions: positions
                    .zip(cx.versions(rows.to_vec()))
                    .map(span)
                    .collect(),
            }])
        })
    }

    /// Integrity violations and stale hashes; none when the table is sound.
    pub fn check(&self) -> Result<Vec<Finding<Violation>>> {
        self.each_key(|cx, key, rows| {
            Ok(integrity::check(cx, rows.to_vec())?
                .into_iter()
                .map(|found| Finding {
                    key: key.clone(),
                    found,
                })
                .collect())
        })
    }

    fn each_key<T>(
        &self,
        mut visit: impl FnMut(&Context<'_, Values<'_>>, Members, &[Row<Value>]) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        let Some(store) = &self.store else {
            return Ok(Vec::new());
        };
        let store = self.rebound(store, crate::Spec::parse(self.spec())?)?;
        let host = Values {
            binding: &store.binding,
            last_id: self.last_id.into(),
        };
        let cx = Context::new(&store.binding, &host)?;
        let mut results = Vec::new();
        for member in store.members.values() {
            if let Some(row) = member.stored.first() {
                results.extend(visit(
                    &cx,
                    key_members(&store.binding, row),
                    &member.stored,
                )?);
            }
        }
        Ok(results)
    }
}
