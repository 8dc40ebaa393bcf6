//! The sift, run by Citus's workers where the source is co-located with the target.
//!
//! One anti-join, in both directions, drops each pair of a key's only source row and only live version
//! that hash alike. All else reaches the coordinator and is decided as usual: changes, duplicates,
//! deletions and missing keys. The load's lock keeps the target still while its versions are counted.

use std::ops::ControlFlow;

use scd2_core::Result;
use scd2_core::binding::Deletion;
use scd2_core::data::hash::row_hash;
use scd2_core::data::time::{INFINITY, MINUS_INFINITY};
use scd2_core::rules::load::Condition;
use scd2_core::store::Pairing;

use crate::citus::{self, Spread};
use crate::columns::{Columns, Typed};
use crate::session::{Codec, Item, Param};
use crate::source::PgSource;
use crate::sql;
use crate::statement::Params;
use crate::table::SqlTable;

pub struct Pushdown<'a, C> {
    columns: &'a Columns,
    target: &'a SqlTable<C>,
    source: &'a PgSource,
    /// Each column that the source feeds, and its value in the source `s`.
    feeds: Vec<(usize, String)>,
    /// What is read of a live version: its key, then the rest of its scope.
    outline: Vec<usize>,
    hash_function: String,
}

impl<'a, C: Codec> Pushdown<'a, C> {
    /// `None` unless the workers would settle only rows that the ordinary sift settles.
    pub fn new(
        typed: &'a Typed<C>,
        target: &'a SqlTable<C>,
        source: &'a PgSource,
    ) -> Result<Option<Self>> {
        let Typed { db, columns, codec } = typed;
        let binding = &columns.binding;
        let (Some(of_source), Some(of_target)) = (
            Spread::of(db, &source.relation)?,
            Spread::of(db, &target.relation)?,
        ) else {
            return Ok(None);
        };
        let is_colocated = of_source.colocation == of_target.colocation
            && of_source.key_fed(columns, &source.relation)? == Some(&of_target.column);

        let feeds = source.feeds(columns, 0)?;
        let needs_no_cast = |&(column, field): &(usize, usize)| {
            let brought = &source.relation.attributes[field];
            let stored = target.relation.attribute(&binding.columns[column].name);
            // Keys are joined, so their collations must agree too.
            brought.ty.fits(columns.types[column].id)
                && (!binding.key.contains(&column)
                    || stored.is_some_and(|it| it.declaration == brought.declaration))
        };
        let ty = |column: usize| &binding.columns[column].ty;
        let needs_no_zone = |time| ty(time) == ty(binding.marks.valid_from);
        // Then a dropped source row has the scope of its version.
        let is_paired = |column: &usize| {
            (binding.key.contains(column) || binding.compared.contains(column))
                && codec.equals_by_bytes(*column)
        };
        let applies = is_colocated
            && feeds.iter().all(needs_no_cast)
            && binding.time.is_none_or(needs_no_zone)
            && binding.key.iter().chain(&binding.scope).all(is_paired)
            && binding.watermark.is_none()
            && !source.relation.hides_rows;
        if !applies {
            return Ok(None);
        }

        let value = |(column, field)| (column, source.value(field));
        let rest_of_scope = binding.scope.iter().filter(|it| !binding.key.contains(it));
        Ok(citus::hash_function(db)?.map(|hash_function| Self {
            columns,
            target,
            source,
            feeds: feeds.into_iter().map(value).collect(),
            outline: binding.key.iter().chain(rest_of_scope).copied().collect(),
            hash_function,
        }))
    }

    pub fn run(
        &self,
        live: &[Condition<C::Cell<'_>>],
        mut each: impl FnMut(Pairing, &C::Scanned<'_>) -> Result<()>,
    ) -> Result<()> {
        let (target, binding) = (self.target, &self.columns.binding);
        let mut params = Params::new(self.columns);
        let is_live = params.conditions(live, |column| target.column(column))?;
        let mark = binding.deleted.as_ref().and_then(|it| it.mark.as_deref());
        let deletion = mark.map(|mark| params.whole(Param::Uuid(row_hash(mark))));
        let items = self.feeds.iter().map(|(column, _)| Item::Column(*column));
        target.stream(
            &self.anti_join(&is_live, deletion)?,
            &params,
            [Item::Number].into_iter().chain(items),
            |side, row| {
                let pairing = if side < 0 {
                    Pairing::SourceRow
                } else {
                    Pairing::Version {
                        is_alone: side == 1,
                    }
                };
                each(pairing, row).map(ControlFlow::Continue)
            },
        )?;

        let mut params = Params::new(self.columns);
        let is_live = params.conditions(live, |column| target.column(column))?;
        let (listed, grouped) = match sql::list(binding.scope.iter().map(|&it| target.column(it))) {
            scope if scope.is_empty() => Default::default(),
            scope => (format!(", {scope}"), format!("GROUP BY {scope}")),
        };
        let sql = format!(
            "SELECT pg_catalog.count(*){listed} FROM {} t WHERE {is_live} {grouped}",
            target.relation.name.sql()
        );
        let items = [Item::Number]
            .into_iter()
            .chain(binding.scope.iter().copied().map(Item::Column));
        target
            .stream(&sql, &params, items, |count, scope| {
                each(Pairing::LiveVersions(count as u64), scope).map(ControlFlow::Continue)
            })
            .map(drop)
    }

    /// Gives -1 for a source row, or else how many live versions the key has, and then `feeds`.
    /// `deletion` stands for the hash of the value that marks one.
    fn anti_join(&self, is_live: &str, deletion: Option<String>) -> Result<String> {
        let (columns, target, binding) = (self.columns, self.target, &self.columns.binding);
        let [equals, differs, below] = ["=", "<>", "<"].map(sql::builtin);
        let brought = |column| {
            let feed = self.feeds.iter().find(|(fed, _)| *fed == column);
            feed.map_or("NULL", |(_, value)| value).to_owned()
        };
        // With a cast on the key, Citus would not see that the join is local.
        let stored = |column: usize| match binding.key.contains(&column) {
            true => format!("t.{}", target.quoted(column)),
            false => target.column(column),
        };
        let list = |columns: &[usize], value: &dyn Fn(usize) -> String| {
            sql::list(columns.iter().map(|&column| value(column)))
        };
        // A trailing NULL changes no hash, and keeps the row from being empty.
        let hash = |columns: &[usize], value: &dyn Fn(usize) -> String| {
            let fields = columns.iter().map(|&column| value(column));
            let fields = sql::list(fields.chain(["NULL::integer".to_owned()]));
            format!("{}(ROW({fields}))", self.hash_function)
        };
        let count = |value: &dyn Fn(usize) -> String| {
            format!(
                "pg_catalog.count(*) OVER (PARTITION BY {})",
                list(&binding.key, value)
            )
        };
        let is_alone = |value: &dyn Fn(usize) -> String| format!("{} {equals} 1", count(value));

        // What `Sieve::is_plain` asks. A NULL key needs no test, since it joins nothing.
        let mut can_pair = vec![is_alone(&brought)];
        can_pair.extend(binding.time.map(|column| {
            let time = brought(column);
            if binding.columns[column].ty.is_integer() {
                format!("{MINUS_INFINITY} {below} {time} AND {time} {below} {INFINITY}")
            } else {
                format!("pg_catalog.isfinite({time})")
            }
        }));
        can_pair.extend(
            binding
                .stamp
                .map(|it| format!("NOT {}", sql::is_null(&brought(it)))),
        );
        let is_no_deletion = |it: &Deletion| match deletion {
            Some(mark) => format!("{} {differs} {mark}", hash(&[it.column], &brought)),
            None => sql::is_null(&brought(it.column)),
        };
        can_pair.extend(binding.deleted.as_ref().map(is_no_deletion));
        let fed: Vec<usize> = self.feeds.iter().map(|(column, _)| *column).collect();
        let rows = format!(
            "SELECT CASE WHEN {} THEN {} END AS hash, {} FROM {} s",
            can_pair.join(" AND "),
            hash(&binding.compared, &brought),
            list(&fed, &|column| format!("{} AS c{column}", brought(column))),
            self.source.relation.name.sql()
        );
        let versions = format!(
            "SELECT {} AS versions, CASE WHEN {} THEN {} END AS hash, {} FROM {} t WHERE {is_live}",
            count(&stored),
            is_alone(&stored),
            binding
                .trusted_hash()
                .map_or_else(|| hash(&binding.compared, &stored), stored),
            list(&self.outline, &|it| format!("{} AS c{it}", stored(it))),
            target.relation.name.sql()
        );
        let mut pairs = vec![format!("s.hash {equals} t.hash")];
        for &column in &binding.key {
            let equals = columns.operator(column, "=")?;
            pairs.push(format!("s.c{column} {equals} t.c{column}"));
        }
        let either = |column| match self.outline.contains(&column) {
            true => format!("COALESCE(s.c{column}, t.c{column})"),
            false => format!("s.c{column}"),
        };
        Ok(format!(
            "SELECT COALESCE(t.versions, '-1'), {} FROM ({rows}) s FULL JOIN ({versions}) t ON {}
             WHERE s.hash IS NULL OR t.hash IS NULL",
            list(&fed, &either),
            pairs.join(" AND ")
        ))
    }
}
