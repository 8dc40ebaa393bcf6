//! The sift as one statement: for a client, whom the rows need then not reach, and for Citus's workers.
//!
//! One join drops each source row that has the values of its key's live version. All else is decided as usual:
//! changes, deletions and missing keys. A key with two rows or two live versions would make the join mislead, so
//! then the statement gives nothing.

use std::ops::ControlFlow;

use scd2_core::Result;
use scd2_core::binding::Deletion;
use scd2_core::data::canonical::{self, Tag};
use scd2_core::data::time::{INFINITY, MINUS_INFINITY};
use scd2_core::store::{Pairing, Pairs};

use crate::citus::{self, Spread};
use crate::columns::Typed;
use crate::session::{Codec, Feed, Item, Kind};
use crate::source::PgSource;
use crate::sql::{self, builtin};
use crate::statement::Params;
use crate::table::SqlTable;

/// In the statement's first column. Any other number is a count of source rows.
const SOURCE_ROW: i64 = -1;
const VERSION: i64 = -2;

/// Gives the value that it had.
const SET_NESTED_LOOPS: &str = "SELECT was FROM current_setting('enable_nestloop') was
    WHERE set_config('enable_nestloop', CASE WHEN was IS NOT NULL THEN $1 END, true) IS NOT NULL";

/// In the statement, `s` is the source and `t` the live versions. Each calls a column `c` and its position.
pub struct Pushdown<'a, C> {
    typed: &'a Typed<C>,
    target: &'a SqlTable<C>,
    source: &'a PgSource,
    feeds: Vec<Feed>,
}

impl<'a, C: Codec> Pushdown<'a, C> {
    /// `None` unless the join would settle only rows that the ordinary sift settles.
    pub fn new(
        typed: &'a Typed<C>,
        target: &'a SqlTable<C>,
        source: &'a PgSource,
    ) -> Result<Option<Self>> {
        let (binding, feeds) = (&typed.columns.binding, source.cast_feeds(typed, 0)?);
        let needs_no_cast = |feed: &Feed| {
            let stored = target
                .relation
                .attribute(&binding.columns[feed.column].name);
            let brought = &source.relation.attributes[feed.field];
            // Keys are joined, so their collations must agree too.
            feed.cast_from.is_none()
                && (!binding.key.contains(&feed.column)
                    || stored.is_some_and(|it| it.ty.collation == brought.ty.collation))
        };
        let ty = |column: usize| &binding.columns[column].ty;
        let needs_no_zone = |time| ty(time) == ty(binding.marks.valid_from);
        let applies = feeds.iter().all(needs_no_cast)
            && binding.time.is_none_or(needs_no_zone)
            && (binding.key.iter().chain(&binding.scope))
                .all(|&it| typed.codec.equals_by_bytes(it))
            && binding.watermark.is_none();
        let pushdown = Self {
            typed,
            target,
            source,
            feeds,
        };
        let knows_deletions =
            (binding.deleted.iter()).all(|it| pushdown.is_no_deletion(it).is_some());
        Ok((applies && knows_deletions && pushdown.are_together()?).then_some(pushdown))
    }

    /// Whether a key's row and its versions are on one server.
    fn are_together(&self) -> Result<bool> {
        let (Typed { db, columns, .. }, source) = (self.typed, &self.source.relation);
        if !self.target.nature.is_remote {
            return Ok(!citus::may_be_remote(db, source)?);
        }
        let spreads = Spread::of(db, source)?.zip(Spread::of(db, &self.target.relation)?);
        let Some((of_source, of_target)) = spreads.filter(|_| !source.hides_rows) else {
            return Ok(false);
        };
        Ok(of_source.colocation == of_target.colocation
            && of_source.key_fed(columns, source)? == Some(&of_target.column))
    }

    /// Says whether it gave any row.
    pub fn run(
        &self,
        pairs: Pairs<'_, C::Cell<'_>>,
        mut each: impl FnMut(Pairing, &C::Scanned<'_>) -> Result<()>,
    ) -> Result<bool> {
        let mut params = Params::new(&self.typed.columns);
        let is_live = params.conditions(pairs.live, |column| self.target.column(column))?;
        let is_shared = self.is_steady() && !self.target.nature.is_remote;
        let query = match is_shared {
            true => self.by_left_join(pairs.seeks_missing)?,
            false => self.by_full_join(pairs.seeks_missing)?,
        };
        let sql = format!("WITH {}{query}", self.sides(&is_live));
        let items = self.feeds.iter().map(|it| Item::Column(it.column));
        let items = [Item::Number].into_iter().chain(items);
        // Stale statistics could make a nested loop of a left join, though never of a full one.
        let db = &self.typed.db;
        let loops = is_shared.then(|| db.value(SET_NESTED_LOOPS, &[Some("off")]));
        let (loops, mut has_rows) = (loops.transpose()?.flatten(), false);
        self.target.stream(&sql, &params, items, |number, row| {
            has_rows = true;
            let pairing = match number {
                SOURCE_ROW => Pairing::SourceRow,
                VERSION => Pairing::Version,
                rows => Pairing::SourceRows(rows as u64),
            };
            each(pairing, row).map(ControlFlow::Continue)
        })?;
        if let Some(loops) = loops {
            db.value(SET_NESTED_LOOPS, &[Some(&loops)])?;
        }
        Ok(has_rows)
    }

    /// A view or a policy might give other rows each time that it is read.
    fn is_steady(&self) -> bool {
        let relation = &self.source.relation;
        matches!(relation.kind, Kind::Table | Kind::Partitioned) && !relation.hides_rows
    }

    /// The key's and the scope's columns, which are all that is needed of a version with no partner.
    fn outline(&self) -> Vec<usize> {
        let binding = &self.typed.columns.binding;
        [&binding.key[..], &binding.scope].concat()
    }

    /// Defines `s` and `t`.
    fn sides(&self, is_live: &str) -> String {
        let (columns, binding) = (&self.typed.columns, &self.typed.columns.binding);
        let cast_name = |column: usize| &columns.types[column].cast_name;
        let brought = self.feeds.iter().map(|&Feed { column, field, .. }| {
            // Operators do not take every domain.
            match self.source.relation.attributes[field].is_domain {
                true => format!(
                    "{}::{} AS c{column}",
                    self.source.value(field),
                    cast_name(column)
                ),
                false => format!("{} AS c{column}", self.source.value(field)),
            }
        });
        let mut stored = [&self.outline()[..], &binding.compared].concat();
        stored.sort_unstable();
        stored.dedup();
        let stored = stored
            .iter()
            .map(|&it| format!("{} AS c{it}", self.target.column(it)));
        format!(
            "s AS {} MATERIALIZED (SELECT true AS is_there, {} FROM {} s),
             t AS NOT MATERIALIZED (SELECT {} FROM {} t WHERE {is_live})",
            if self.is_steady() { "NOT" } else { "" },
            sql::list(brought),
            self.source.relation.name.sql(),
            sql::list(stored),
            self.target.relation.name.sql(),
        )
    }

    /// A value for each column that the source feeds.
    fn listed(&self, value: impl Fn(usize) -> String) -> String {
        sql::list(self.feeds.iter().map(|it| value(it.column)))
    }

    /// These columns of one side, and NULL for the others.
    fn only(&self, side: &str, columns: &[usize]) -> String {
        self.listed(|it| match columns.contains(&it) {
            true => format!("{side}.c{it}"),
            false => format!("NULL::{}", self.typed.columns.types[it].cast_name),
        })
    }

    /// How many source rows each scope has.
    fn counts(&self) -> String {
        let scope = &self.typed.columns.binding.scope;
        let grouping = match sql::list(scope.iter().map(|it| format!("s.c{it}"))) {
            none if none.is_empty() => none,
            scope => format!("GROUP BY {scope}"),
        };
        format!(
            "SELECT pg_catalog.count(*) AS n, {} FROM s {grouping}",
            self.only("s", scope)
        )
    }

    fn same_key(&self) -> Result<String> {
        let columns = &self.typed.columns;
        let equal = |&it: &usize| Ok(format!("s.c{it} {} t.c{it}", columns.operator(it, "=")?));
        let parts = columns.binding.key.iter().map(equal);
        Ok(parts.collect::<Result<Vec<_>>>()?.join(" AND "))
    }

    /// For a source that can be read only once, and for Citus, whose workers each run the one join.
    fn by_full_join(&self, seeks_missing: bool) -> Result<String> {
        let (outline, counts) = (self.outline(), self.counts());
        // It takes this form of the test to let few pass.
        let differences = format!(
            "SELECT CASE WHEN s.is_there THEN {SOURCE_ROW} ELSE {VERSION} END, {}
             FROM s FULL JOIN t ON {} WHERE CASE WHEN {} THEN true END IS NULL",
            self.listed(|it| match outline.contains(&it) {
                true => format!("CASE WHEN s.is_there THEN s.c{it} ELSE t.c{it} END"),
                false => format!("s.c{it}"),
            }),
            self.same_key()?,
            match seeks_missing {
                true => self.is_unchanged()?,
                false => format!("s.is_there IS NULL OR {}", self.is_unchanged()?),
            },
        );
        let [in_source, in_target] = ["s", "t"].map(|side| self.repeated_keys(side));
        Ok(format!(
            " SELECT * FROM ({counts} UNION ALL {differences}) u
             WHERE NOT EXISTS ({in_source}) AND NOT EXISTS ({in_target})"
        ))
    }

    /// Parallel workers can share a left join. Its leftover versions are looked for only if the counts show some, and
    /// if fewer are found than that, the others are some key's second.
    fn by_left_join(&self, seeks_missing: bool) -> Result<String> {
        let (same_key, key) = (self.same_key()?, self.typed.columns.binding.key[0]);
        let all = self.listed(|it| format!("s.c{it}"));
        let [plus, minus, below, equals] = ["+", "-", "<", "="].map(builtin);
        let mut parts = format!(
            ", counts AS MATERIALIZED ({}),
             differing AS MATERIALIZED (SELECT t.c{key} IS NULL AS is_new, {all} FROM s LEFT JOIN t ON {same_key}
                                        WHERE CASE WHEN {} THEN true END IS NULL)",
            self.counts(),
            self.is_unchanged()?,
        );
        let mut rows =
            format!("TABLE counts UNION ALL SELECT {SOURCE_ROW}, {all} FROM differing s");
        let mut is_target_sound = format!("NOT EXISTS ({})", self.repeated_keys("t"));
        if seeks_missing {
            parts += &format!(
                ", spare AS MATERIALIZED (SELECT (SELECT pg_catalog.count(*) FROM t)
                     {plus} (SELECT pg_catalog.count(*) FROM differing WHERE is_new)
                     {minus} (SELECT coalesce(pg_catalog.sum(n)::bigint, 0) FROM counts)),
                 missing AS MATERIALIZED (SELECT {VERSION}, {} FROM t
                     WHERE 0 {below} (TABLE spare) AND NOT EXISTS (SELECT FROM s WHERE {same_key}))",
                self.only("t", &self.outline()),
            );
            rows += " UNION ALL TABLE missing";
            is_target_sound =
                format!("(SELECT pg_catalog.count(*) FROM missing) {equals} (TABLE spare)");
        }
        // In this order, a repeated key stops the join before it can multiply.
        Ok(format!(
            "{parts} SELECT * FROM ({rows}) u WHERE CASE WHEN NOT EXISTS ({}) THEN {is_target_sound} END",
            self.repeated_keys("s")
        ))
    }

    /// A query that has a row if this side has some key twice.
    fn repeated_keys(&self, side: &str) -> String {
        let (columns, below) = (&self.typed.columns, builtin("<"));
        match columns.binding.key[..] {
            // Sorting bare values is several times faster than grouping rows.
            [only] => format!(
                "SELECT 1 FROM {side} HAVING pg_catalog.count(DISTINCT {}) {below} pg_catalog.count(c{only})",
                self.bytewise(side, only)
            ),
            ref key => format!(
                "SELECT 1 FROM {side} GROUP BY {} HAVING 1 {below} pg_catalog.count(*)",
                sql::list(key.iter().map(|it| format!("c{it}")))
            ),
        }
    }

    /// A column of one side, with no collation to slow it down or to clash with the other side's.
    fn bytewise(&self, side: &str, column: usize) -> String {
        // Citus would not see that it is the distribution column.
        let is_spread =
            self.target.nature.is_remote && self.typed.columns.binding.key.contains(&column);
        match self.typed.columns.types[column].id.collation == 0 || is_spread {
            true => format!("{side}.c{column}"),
            false => format!("{side}.c{column} COLLATE pg_catalog.\"C\""),
        }
    }

    fn brought(&self, column: usize) -> String {
        match self.feeds.iter().any(|it| it.column == column) {
            true => format!("s.c{column}"),
            false => format!("NULL::{}", self.typed.columns.types[column].cast_name),
        }
    }

    /// That both sides are there, the row is as `Sieve::is_plain` asks, and the compared values are the same.
    fn is_unchanged(&self) -> Result<String> {
        let (Typed { columns, codec, .. }, below) = (self.typed, builtin("<"));
        let binding = &columns.binding;
        let mut all = vec![format!("s.is_there AND t.c{} IS NOT NULL", binding.key[0])];
        all.extend(binding.time.map(|column| {
            let time = self.brought(column);
            match binding.columns[column].ty.is_integer() {
                true => format!("{MINUS_INFINITY} {below} {time} AND {time} {below} {INFINITY}"),
                false => format!("pg_catalog.isfinite({time})"),
            }
        }));
        all.extend((binding.stamp).map(|it| format!("NOT {}", sql::is_null(&self.brought(it)))));
        all.extend((binding.deleted.as_ref()).and_then(|it| self.is_no_deletion(it)));
        for &column in &binding.compared {
            let (new, old) = (self.brought(column), self.bytewise("t", column));
            all.push(match codec.equals_by_bytes(column) {
                true => {
                    let equals = columns.operator(column, "=")?;
                    format!("({new} {equals} {old} OR {new} IS NULL AND t.c{column} IS NULL)")
                }
                false => format!("pg_catalog.record_image_eq(ROW({new}), ROW(t.c{column}))"),
            });
        }
        Ok(all.join(" AND "))
    }

    /// `None` if SQL might not compare the mark as core does.
    fn is_no_deletion(&self, Deletion { column, mark }: &Deletion) -> Option<String> {
        let value = self.brought(*column);
        let Some(mark) = mark else {
            return Some(sql::is_null(&value));
        };
        let ty = &self.typed.columns.binding.columns[*column].ty;
        let number = canonical::as_i64(mark, Tag::Integer).filter(|_| ty.is_integer());
        let text = canonical::as_text(mark).filter(|_| ty.is_text());
        let (value, mark) = match (canonical::as_bool(mark), number, text) {
            (Some(flag), ..) => (value, flag.to_string()),
            (_, Some(number), _) => (value, format!("({number})")),
            (.., Some(text)) => (
                format!("{value}::pg_catalog.text COLLATE pg_catalog.\"C\""),
                sql::literal(text),
            ),
            _ => return None,
        };
        Some(format!("({value} {} {mark}) IS NOT TRUE", builtin("=")))
    }
}
