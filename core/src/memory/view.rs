//! A target in memory, as its callers read it.

use std::rc::Rc;

use super::carrier::Values;
use super::shaped::Shaped;
use super::source::Table;
use crate::binding::{Binding, Role};
use crate::data::row::Row;
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::timeline::Version;
use crate::{Field, Result, Value};

/// Columns with their values.
pub type Members = Vec<(Field, Value)>;

#[derive(Clone, Debug, PartialEq)]
pub struct KeyTimeline {
    pub key: Members,
    pub versions: Vec<Span>,
}

/// A version's interval, half-open whatever the layout.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    /// Its position in the table.
    pub row: usize,
    pub from: Value,
    /// NULL while open.
    pub to: Value,
    pub deleted: bool,
}

/// A timeline's key.
pub struct Key<'a> {
    binding: &'a Binding,
    row: &'a [Value],
}

impl Key<'_> {
    pub fn members(&self) -> Members {
        let member = |&position: &usize| {
            let column = &self.binding.columns[position];
            (
                Field::new(&column.name, column.ty.clone()),
                self.row[position].clone(),
            )
        };
        self.binding.key.iter().map(member).collect()
    }
}

impl Shaped {
    /// Visits each key's rows, in order of key and start.
    fn each_key(&self, mut visit: impl FnMut(&[&[Value]])) {
        for mut rows in self.rows.borrow().by_key() {
            rows.sort_by_key(|row| row[self.form.start].time().map(|(_, ticks)| ticks));
            visit(&rows);
        }
    }

    /// Under `layout.table_suffix`, with those that the view adds.
    pub fn roles(&self) -> Vec<(Field, Role)> {
        let form = &self.form;
        let mut columns: Vec<_> = self
            .fields()
            .into_iter()
            .zip(form.columns.iter().map(|it| it.role))
            .collect();
        if let Some((start, end)) = &form.view {
            let ty = &form.columns[form.start].ty;
            columns.push((Field::new(start, ty.clone()), Role::ValidFrom));
            columns.extend(
                end.iter()
                    .map(|end| (Field::new(end, ty.clone()), Role::ValidTo)),
            );
        }
        columns
    }

    pub fn table(&self) -> Table {
        let mut table = Table {
            fields: self.roles().into_iter().map(|(field, _)| field).collect(),
            ..Table::default()
        };
        self.each_key(|rows| {
            for (index, row) in rows.iter().enumerate() {
                let start = |row: Option<&&[Value]>| {
                    row.map_or(Value::NULL, |row| row[self.form.start].clone())
                };
                let interval = [Some(row), rows.get(index + 1)].map(start);
                table.rows.push(
                    row.iter()
                        .cloned()
                        .chain(interval)
                        .take(table.fields.len())
                        .collect(),
                );
            }
        });
        table
    }

    /// Visits each key's versions as this binding reads them, with their positions in the table.
    fn each_history(
        &self,
        binding: &Rc<Binding>,
        mut visit: impl FnMut(&Context<'_, Values>, &[Value], &[Version<Value>], &[usize]),
    ) -> Result<()> {
        let values = Values {
            binding: binding.clone(),
        };
        let (cx, mut first_row) = (Context::new(binding, &values)?, 0);
        self.reshaped(binding)?.each_key(|rows| {
            let real = (first_row..)
                .zip(rows)
                .filter(|(_, row)| !cx.is_placeholder(row));
            first_row += rows.len();
            let versions = cx.versions(rows.iter().map(|row| Row::from(row.to_vec())).collect());
            visit(
                &cx,
                rows[0],
                &versions,
                &Vec::from_iter(real.map(|(position, _)| position)),
            );
        });
        Ok(())
    }

    pub fn each_timeline(
        &self,
        binding: &Rc<Binding>,
        mut visit: impl FnMut(Key<'_>, &mut dyn Iterator<Item = Span>),
    ) -> Result<()> {
        let time = |time| Value::ticks(binding.axis.tag, time);
        self.each_history(binding, |_, row, versions, positions| {
            let mut spans = positions.iter().zip(versions).map(|(&row, version)| Span {
                row,
                from: time(version.from),
                to: version.to.map_or(Value::NULL, time),
                deleted: version.deleted,
            });
            visit(Key { binding, row }, &mut spans);
        })
    }

    pub fn held(&self, binding: &Rc<Binding>, time: Option<Time>) -> Result<Vec<usize>> {
        let mut held = Vec::new();
        self.each_history(binding, |cx, _, versions, positions| {
            held.extend(
                cx.held(versions, time)
                    .and_then(|it| Some(positions[it.origin?])),
            );
        })?;
        Ok(held)
    }
}
