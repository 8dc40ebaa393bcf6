//! Scans and lookups.

use std::ops::ControlFlow;

use scd2_core::Result;
use scd2_core::store::{Lookup, Part, Selection};

use super::shape::{Aim, SqlTable, by_null_pattern};
use crate::session::{Codec, Db, Item, Param};
use crate::statement::Params;
use crate::{sql, workers};

impl<C: Codec> SqlTable<C> {
    pub fn scan(
        &self,
        db: &Db,
        selection: &Selection<'_, C::Cell<'_>>,
        mut each: impl FnMut(&C::Scanned<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut params = Params::new(&self.columns);
        let list = sql::list(selection.columns.iter().map(|&column| self.column(column)));
        let conditions = params.conditions(selection.conditions, |column| self.column(column))?;
        let rows = format!("FROM {} t WHERE {conditions}", self.name);
        if !selection.is_distinct
            && !self.nature.is_remote
            && let Some(bundler) = workers::bundler(db, &self.relation, selection.columns.len())?
        {
            let query = |handle| {
                format!(
                    "SELECT * FROM (SELECT {bundler}({handle}, {list}) bundle {rows}) b WHERE bundle IS NOT NULL"
                )
            };
            let codec = &self.codec;
            if db.gathering_freely(|| {
                codec.stream_bundled(&query, &params.list, selection.columns, &mut each)
            })? {
                return Ok(());
            }
        }
        let distinct = if selection.is_distinct {
            "DISTINCT"
        } else {
            ""
        };
        let sql = format!("SELECT {distinct} {list} {rows}");
        let items = selection.columns.iter().copied().map(Item::Column);
        self.stream(&sql, &params, items, |_, row| {
            each(row).map(ControlFlow::Continue)
        })
        .map(drop)
    }

    /// A lookup is to go by the key's index, however few rows the planner expects another to give.
    fn column_past_indexes(&self, column: usize) -> String {
        format!("COALESCE({0}, {0})", self.column(column))
    }

    pub fn look_up(
        &self,
        lookup: &Lookup<'_, C::Cell<'_>>,
        mut each: impl FnMut(usize, &C::Scanned<'_>) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let (binding, name) = (&self.columns.binding, &self.name);
        let stored = lookup
            .columns
            .iter()
            .copied()
            .filter(|&column| self.has(column));
        let mut list: Vec<_> = stored
            .map(|column| (self.column(column), Item::Column(column)))
            .collect();
        list.extend((self.aim == Aim::Both).then(|| ("t.tableoid".to_owned(), Item::TableOid)));
        list.extend((self.aim != Aim::Key).then(|| ("t.ctid".to_owned(), Item::Tid)));
        let (list, items): (Vec<_>, Vec<_>) = list.into_iter().unzip();
        let (list, is_by_key) = (sql::list(list), lookup.stored == binding.key);
        // Either keeps the planner from trading the lookups for a scan of the whole table.
        let time = match &binding.log {
            Some(log) if lookup.part == Part::Log => log.time,
            _ => binding.marks.valid_from,
        };
        let fence = match lookup.newest {
            Some(newest) => format!("ORDER BY t.{} DESC LIMIT {newest}", self.quoted(time)),
            None => "OFFSET 0".to_owned(),
        };
        for positions in by_null_pattern(lookup.given, lookup.rows) {
            let rows: Vec<_> = positions
                .iter()
                .map(|&position| lookup.rows[position])
                .collect();
            let mut params = Params::new(&self.columns);
            let position = params.spread(Param::Bigints(
                positions.iter().map(|&it| it as i64).collect(),
            ));
            let matches = self.matches(&mut params, [lookup.stored, lookup.given], &rows)?;
            let conditions =
                params.conditions(lookup.conditions, |it| self.column_past_indexes(it))?;
            let (matches, keys) = (format!("{matches} AND {conditions}"), params.relation());
            let sql = match (is_by_key, self.nature.is_indexed) {
                (true, true) => format!(
                    "SELECT {position}, t.* FROM {keys}, LATERAL (SELECT {list} FROM {name} t WHERE {matches} {fence}) t"
                ),
                (true, false) => format!(
                    "SELECT {position}, {list} FROM {keys}, {name} t WHERE {matches} ORDER BY 1"
                ),
                (false, _) => {
                    format!("SELECT {position}, {list} FROM {keys}, {name} t WHERE {matches}")
                }
            };
            let items = [Item::Number].into_iter().chain(items.iter().copied());
            self.stream(&sql, &params, items, |position, row| {
                each(position as usize, row)
            })?;
        }
        Ok(())
    }
}
