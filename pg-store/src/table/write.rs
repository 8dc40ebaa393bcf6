//! Deletes, updates and inserts. Each returns how many rows it met.

use std::ops::ControlFlow;

use scd2_core::Result;
use scd2_core::data::row::{Cell, Row};

use super::shape::{Aim, SqlTable, by_null_pattern};
use crate::session::{Codec, Param, Query};
use crate::sql::{self, quote};
use crate::statement::Params;

impl<C: Codec> SqlTable<C> {
    fn execute(&self, sql: &str, params: &Params<'_, C::Cell<'_>>, rows: usize) -> Result<u64> {
        // Elsewhere a trigger, a rule or a duplicate may rightly make the count differ.
        if self.aim == Aim::Tid {
            let query = Query {
                sql,
                params: &params.list,
                is_forwarded: false,
            };
            return self.codec.post(query, rows as u64);
        }
        self.stream(sql, params, [], |_, _| Ok(ControlFlow::Continue(())))
    }

    /// Runs a statement for each set of stored rows that one condition can find.
    fn change<'r, 'b>(
        &'r self,
        rows: &[&'r Row<C::Cell<'b>>],
        joiner: &str,
        statement: impl Fn(&mut Params<'r, C::Cell<'b>>, &[usize]) -> String,
    ) -> Result<u64> {
        let key = if self.aim == Aim::Tid {
            Vec::new()
        } else {
            self.columns.binding.address()
        };
        let (equals, mut changed) = (sql::builtin("="), 0);
        for positions in by_null_pattern(&key, rows) {
            let rows: Vec<_> = positions.iter().map(|&position| rows[position]).collect();
            let mut params = Params::new(&self.columns);
            let by_key = (!key.is_empty()).then(|| self.matches(&mut params, [&key, &key], &rows));
            let mut conditions = Vec::from_iter(by_key.transpose()?);
            let mut statement = statement(&mut params, &positions);
            if self.aim != Aim::Key {
                let tids = || Param::Tids(rows.iter().map(|row| row.address.row).collect());
                // This lets the rows be visited once each, in page order.
                conditions.push(format!("t.ctid {equals} ANY ({})", params.whole(tids())));
                if self.aim == Aim::Both {
                    let tables = Param::Oids(rows.iter().map(|row| row.address.table).collect());
                    conditions.push(format!("t.tableoid {equals} {}", params.spread(tables)));
                }
                if params.has_relation() {
                    conditions.push(format!("t.ctid {equals} {}", params.spread(tids())));
                }
            }
            if params.has_relation() {
                statement += &format!(" {joiner} {}", params.relation());
            }
            changed += self.execute(
                &format!("{statement} WHERE {}", conditions.join(" AND ")),
                &params,
                rows.len(),
            )?;
        }
        Ok(changed)
    }

    pub fn delete(&self, rows: &[&Row<C::Cell<'_>>]) -> Result<u64> {
        self.change(rows, "USING", |_, _| format!("DELETE FROM {} t", self.name))
    }

    pub fn update(&self, columns: &[usize], rows: &[[&Row<C::Cell<'_>>; 2]]) -> Result<u64> {
        let old: Vec<_> = rows.iter().map(|[old, _]| *old).collect();
        self.change(&old, "FROM", |params, positions| {
            let assignment = |&column: &usize| {
                let cells = positions.iter().map(|&position| &rows[position][1][column]);
                format!(
                    "{} = {}",
                    self.quoted(column),
                    params.cells_unless_shared(column, cells)
                )
            };
            format!(
                "UPDATE {} t SET {}",
                self.name,
                sql::list(columns.iter().map(assignment))
            )
        })
    }

    /// `numbering` is a further column, and the first row's value in it.
    pub fn insert(
        &self,
        columns: &[usize],
        rows: &[&Row<C::Cell<'_>>],
        numbering: Option<(&str, i64)>,
    ) -> Result<u64> {
        let mut params = Params::new(&self.columns);
        let pair = |&column: &usize| {
            (
                self.quoted(column),
                params.cells(column, rows.iter().map(|row| &row[column])),
            )
        };
        let (mut names, mut values): (Vec<_>, Vec<_>) = columns.iter().map(pair).unzip();
        if let Some((name, first)) = numbering {
            names.push(quote(name));
            values.push(params.spread(Param::Bigints((first..).take(rows.len()).collect())));
        }
        let (names, values, given) = (sql::list(names), sql::list(values), params.relation());
        self.execute(
            &format!(
                "INSERT INTO {} ({names}) OVERRIDING SYSTEM VALUE SELECT {values} FROM {given}",
                self.name
            ),
            &params,
            rows.len(),
        )
    }
}

/// Splits rows so that each statement's arrays stay near `most` bytes. One value can reach many versions,
/// and is copied for each.
pub fn in_pieces<'r, R, V: Cell + 'r>(
    mut rows: &'r [R],
    columns: &[usize],
    most: usize,
    cells_of: impl Fn(&'r R) -> &'r [V],
    mut write: impl FnMut(&'r [R]) -> Result<u64>,
) -> Result<u64> {
    let mut written = 0;
    while !rows.is_empty() {
        let mut bytes = 0;
        let is_last = |row| {
            bytes += columns
                .iter()
                .map(|&column| cells_of(row)[column].canonical().len())
                .sum::<usize>();
            bytes > most
        };
        let (piece, rest) = rows.split_at(
            rows.iter()
                .position(is_last)
                .map_or(rows.len(), |last| last + 1),
        );
        written += write(piece)?;
        rows = rest;
    }
    Ok(written)
}
