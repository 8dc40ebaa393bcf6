//! A fact table in Postgres. Its rows are joined and updated where they are, a whole scope to a statement.

mod matching;
mod opening;
mod search;

use std::cell::Cell;
use std::ops::ControlFlow;

use scd2_core::Result;
use scd2_core::binding::Binding;
use scd2_core::data::error::excerpt;
use scd2_core::rules::members::UNKNOWN;
use scd2_core::store::{FactCounts, FactScope, Facts};

use crate::citus;
use crate::fact_column::FactColumn;
use crate::intervals::{Instant, Intervals};
use crate::session::{Codec, Item, Query, Relation};
use crate::sql::{self, builtin, quote};
use crate::statement::Params;
use crate::tables::PgTables;
use search::{Pick, Search, Way};

/// The fact is `f`, and the dimension `d`.
pub struct PgFacts<'t, C: Codec> {
    tables: &'t PgTables<C>,
    relation: Relation,
    intervals: Intervals<'t>,
    /// Fit to be compared with the dimension's.
    key: Vec<String>,
    key_items: Vec<Item>,
    time: Option<Instant>,
    column: FactColumn,
    /// The dimension's surrogate key.
    id: usize,
    takes_first: bool,
    search: Cell<Search>,
    /// See [`Facts::identity`].
    identity: String,
}

impl<'t, C: Codec> PgFacts<'t, C> {
    fn binding(&self) -> &Binding {
        &self.tables.typed.columns.binding
    }

    fn pointer(&self) -> String {
        format!("f.{}", quote(&self.column.name))
    }

    /// That the fact is not from the time whose versions were pruned.
    fn is_recent(&self) -> String {
        let Some((time, horizon)) = self.time.as_ref().zip(self.binding().horizon) else {
            return "true".to_owned();
        };
        let start = self.binding().marks.valid_from;
        let (time, horizon) = (
            self.intervals.cast(time, start),
            self.intervals.constant(horizon),
        );
        format!("({time} {} {}) IS NOT FALSE", builtin(">="), horizon.sql)
    }

    /// That the dimension's column would store a fact's value as it is, and not as some other key.
    fn fits_exactly(&self, value: &str, column: usize) -> String {
        let declaration = self.intervals.stored(column).1.declaration.as_str();
        let ty = (declaration.rsplit_once(" COLLATE ")).map_or(declaration, |it| it.0);
        let equals = self.intervals.operator(column, "=");
        format!("({value})::{ty} {equals} ({value})")
    }

    fn is_unmatched(&self, scope: &FactScope<'_, C::Cell<'_>>) -> String {
        let mut all = Vec::from_iter(self.ways().iter().map(Way::finds_none));
        if !matches!(scope, FactScope::Unlinked | FactScope::Unknown) {
            all.push(format!("({} OR {})", self.is_recent(), self.is_unknown()));
        }
        all.join(" AND ")
    }

    fn is_unknown(&self) -> String {
        match self.binding().sequence_column() {
            Some(_) => format!("({} {} ({UNKNOWN}))", self.pointer(), builtin("=")),
            None => "false".to_owned(),
        }
    }

    fn has_version(&self) -> String {
        format!(
            "{} IS NOT NULL AND NOT {}",
            self.pointer(),
            self.is_unknown()
        )
    }

    /// Runs a statement, given the condition for the scope. Returns its row count.
    fn run(
        &self,
        scope: &FactScope<'_, C::Cell<'_>>,
        statement: impl FnOnce(&str, &str) -> String,
        items: &[Item],
        mut each: impl FnMut(i64, &C::Scanned<'_>) -> Result<()>,
    ) -> Result<u64> {
        let (mut params, pointer) = (Params::new(&self.tables.typed.columns), self.pointer());
        let condition = match scope {
            FactScope::Unlinked => format!("{pointer} IS NULL"),
            FactScope::Unknown => self.is_unknown(),
            FactScope::Linked => format!("{pointer} IS NOT NULL"),
            FactScope::WrittenSince(clock) => {
                format!("{} AND {}", is_written_since(*clock), self.has_version())
            }
            FactScope::OfKeys { keys: rows, before } => {
                let equals = |(&column, ours): (&usize, &String)| {
                    let theirs = params.cells(column, rows.iter().map(|row| &row[column]));
                    format!("{ours} {} {theirs}", self.intervals.operator(column, "="))
                };
                let equals = sql::join(
                    self.binding().key.iter().zip(&self.key).map(equals),
                    " AND ",
                );
                let (keys, is_new) = (params.relation(), is_written_since(*before));
                format!(
                    "{} AND NOT {is_new} AND EXISTS (SELECT FROM {keys} WHERE {equals})",
                    self.has_version()
                )
            }
        };
        let sql = statement(&self.relation.name.sql(), &condition);
        let items = Vec::from_iter(items.iter().copied().enumerate());
        let each = |number, row: &C::Scanned<'_>| each(number, row).map(ControlFlow::Continue);
        let query = Query {
            sql: &sql,
            params: &params.list,
            is_forwarded: true,
        };
        self.tables.typed.codec.stream(query, &items, each)
    }

    /// Runs a query that gives so many counts, one to a row.
    fn counts<const N: usize>(
        &self,
        scope: &FactScope<'_, C::Cell<'_>>,
        query: impl FnOnce(&str, &str) -> String,
    ) -> Result<[u64; N]> {
        let mut counts = [0; N];
        let mut unset = counts.iter_mut();
        self.run(scope, query, &[Item::Number], |number, _| {
            if let Some(count) = unset.next() {
                *count = number as u64;
            }
            Ok(())
        })?;
        Ok(counts)
    }
}

/// An `xmin` is the low half of a clock. A very old row's may pass for new, which only costs a look.
fn is_written_since(clock: u64) -> String {
    format!(
        "(pg_catalog.age(f.xmin) {} pg_catalog.age('{}'::pg_catalog.xid))",
        builtin("<="),
        clock as u32
    )
}

impl<C: Codec> Facts<PgTables<C>> for PgFacts<'_, C> {
    fn name(&self) -> String {
        format!("{}.{}", self.relation.name.sql(), quote(&self.column.name))
    }

    fn identity(&self) -> String {
        self.identity.clone()
    }

    fn clock(&self) -> Result<Option<u64>> {
        let db = &self.tables.typed.db;
        // A policy can show a row that was hidden with no write to it, and each Citus worker has its own clock.
        if self.relation.hides_rows
            || citus::is_distributed(db, &self.relation)?
            || !self.column.shows_writers()?
        {
            return Ok(None);
        }
        let oldest_running = db.value("SELECT pg_snapshot_xmin(pg_current_snapshot())", &[])?;
        Ok(oldest_running.and_then(|it| it.parse().ok()))
    }

    fn files(&self) -> Vec<u32> {
        self.column.files.iter().map(|it| it.number).collect()
    }

    fn has_links_outside(&self, files: &[u32]) -> Result<bool> {
        let (db, all) = (&self.tables.typed.db, &self.column.files);
        let new = Vec::from_iter(all.iter().filter(|it| !files.contains(&it.number)));
        if new.is_empty() {
            return Ok(false);
        }
        // A grant on some columns does not cover `tableoid`.
        let may = "SELECT has_table_privilege($1::oid, 'SELECT')";
        let can_narrow = new.len() < all.len()
            && db.answer(may, &[Some(&self.relation.oid.to_string())])? == Some(true);
        let is_new = match can_narrow {
            true => format!(
                "f.tableoid {} ANY ('{{{}}}'::pg_catalog.oid[])",
                builtin("="),
                sql::list(new.iter().map(|it| it.table.to_string()))
            ),
            false => "true".to_owned(),
        };
        let (fact, pointer) = (self.relation.name.sql(), self.pointer());
        let any =
            format!("SELECT 1 FROM {fact} f WHERE {is_new} AND {pointer} IS NOT NULL LIMIT 1");
        Ok(!db.select(&any)?.is_empty())
    }

    fn count(&self, scope: &FactScope<'_, C::Cell<'_>>) -> Result<FactCounts> {
        let is_unlinked = format!("{} IS NULL", self.pointer());
        // One scan counts both. A row has room for one number.
        let query = |fact: &str, scope: &str| {
            format!(
                "SELECT pg_catalog.unnest(ARRAY[unlinked, in_scope]) FROM (
                   SELECT pg_catalog.count(*) FILTER (WHERE {is_unlinked}) AS unlinked,
                          pg_catalog.count(*) FILTER (WHERE {scope}) AS in_scope FROM {fact} f) counts"
            )
        };
        let [unlinked, in_scope] = self.counts(scope, query)?;
        Ok(FactCounts { unlinked, in_scope })
    }

    fn expect(&self, facts: u64) -> Result<()> {
        self.choose_search(facts).map(|it| self.search.set(it))
    }

    fn count_unmatched(&self, scope: &FactScope<'_, C::Cell<'_>>) -> Result<u64> {
        let is_unmatched = self.is_unmatched(scope);
        let query = |fact: &str, scope: &str| {
            format!("SELECT pg_catalog.count(*) FROM {fact} f WHERE {scope} AND {is_unmatched}")
        };
        self.counts(scope, query).map(|[count]| count)
    }

    fn point(&self, scope: &FactScope<'_, C::Cell<'_>>) -> Result<u64> {
        let (column, pointer) = (quote(&self.column.name), self.pointer());
        let (id, differs) = (
            self.intervals.column("d", self.id),
            self.intervals.operator(self.id, "<>"),
        );
        let point = |Way {
                         versions,
                         condition,
                     }| {
            let condition = match scope {
                FactScope::Unlinked => condition,
                _ => format!("{condition} AND {pointer} {differs} {id}"),
            };
            let update = |fact: &str, scope: &str| match self.search.get() {
                Search::Join => format!(
                    "UPDATE {fact} f SET {column} = {id} FROM {versions} d WHERE {scope} AND {condition}"
                ),
                // The FROM of an UPDATE cannot depend on the row that is updated.
                Search::Probe => {
                    let found = format!("(SELECT {id} FROM {versions} d WHERE {condition})");
                    format!(
                        "UPDATE {fact} f SET {column} = {found} WHERE {scope} AND EXISTS {found}"
                    )
                }
            };
            self.run(scope, update, &[], |_, _| Ok(()))
        };
        self.ways().into_iter().map(point).sum()
    }

    fn set_unmatched(&self, scope: &FactScope<'_, C::Cell<'_>>, id: Option<i64>) -> Result<u64> {
        let (column, is_unmatched) = (quote(&self.column.name), self.is_unmatched(scope));
        let (value, differs) = match id {
            Some(id) => (id.to_string(), format!("{} IS NOT TRUE", self.is_unknown())),
            None => ("NULL".to_owned(), format!("{} IS NOT NULL", self.pointer())),
        };
        let update = |fact: &str, scope: &str| {
            format!(
                "UPDATE {fact} f SET {column} = {value} WHERE {scope} AND {differs} AND {is_unmatched}"
            )
        };
        self.run(scope, update, &[], |_, _| Ok(()))
    }

    fn strangers(
        &self,
        scope: &FactScope<'_, C::Cell<'_>>,
        mut each: impl FnMut(&C::Scanned<'_>) -> Result<()>,
    ) -> Result<()> {
        let (start, key) = (self.binding().marks.valid_from, self.key.join(", "));
        let any_version = self.way(self.intervals.is_version("d"), Pick::First);
        let mut all = vec![self.is_recent(), any_version.finds_none()];
        all.extend(self.key.iter().map(|it| format!("NOT ({it}) IS NULL")));
        all.extend(
            (self.key.iter().zip(&self.key_items)).filter_map(|(key, item)| match item {
                Item::Assigned(column, _) => Some(self.fits_exactly(key, *column)),
                _ => None,
            }),
        );
        let (mut list, mut items) = (key.clone(), self.key_items.clone());
        if let Some(time) = &self.time {
            let (ty, stored) = (
                &self.intervals.stored(start).1,
                self.intervals.cast(time, start),
            );
            list += &format!(", pg_catalog.min({stored})::{}", ty.cast_name);
            items.push(Item::Column(start));
            all.push(match time.ty.is_integer() {
                true => format!("{} IS NOT NULL", time.sql),
                false => format!("pg_catalog.isfinite({})", time.sql),
            });
        }
        let query = |fact: &str, scope: &str| {
            format!(
                "SELECT {list} FROM {fact} f WHERE {scope} AND {} GROUP BY {key}",
                all.join(" AND ")
            )
        };
        self.run(scope, query, &items, |_, row| each(row)).map(drop)
    }

    fn show_unlinked(&self, most: usize) -> Result<Vec<String>> {
        let (key, fact, pointer) = (
            self.key.join(", "),
            self.relation.name.sql(),
            self.pointer(),
        );
        let query = format!(
            "SELECT {key} FROM {fact} f WHERE {pointer} IS NULL GROUP BY {key} ORDER BY {key} LIMIT {most}"
        );
        let names = self.binding().names(&self.binding().key).join(", ");
        let show = |row: Vec<Option<String>>| {
            let values = row
                .into_iter()
                .map(|it| it.map_or("null".to_owned(), |text| excerpt(&text)));
            format!("({names})=({})", sql::list(values))
        };
        Ok(self
            .tables
            .typed
            .db
            .select(&query)?
            .into_iter()
            .map(show)
            .collect())
    }
}
