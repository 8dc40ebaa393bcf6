//! The query behind a join's view.
//!
//! It takes in one dimension at a time, into *pieces*: stretches of one key's time, in which nothing changes. A piece
//! has its bounds, `s` and `e`, and a column `c0`, `c1`... for each value that is needed. Every window is partitioned
//! by the key, so that a filter on the key reaches the indexes.

use scd2_core::engine::{Join, PartColumn};
use scd2_core::spec::NullKeys;

use crate::intervals::Intervals;
use crate::sql::{self, builtin, quote};
use crate::times;

pub struct JoinQuery<'a> {
    join: &'a Join,
    intervals: &'a [Intervals<'a>],
    /// The columns that the pieces carry. The key comes first.
    carried: Vec<&'a PartColumn>,
}

impl<'a> JoinQuery<'a> {
    pub fn new(join: &'a Join, intervals: &'a [Intervals<'a>]) -> Self {
        let mut carried = Vec::new();
        for column in (join.outputs.iter().map(|it| &it.column))
            .chain(join.parts.iter().flat_map(|it| &it.by))
        {
            carried.extend((!carried.contains(&column)).then_some(column));
        }
        Self {
            join,
            intervals,
            carried,
        }
    }

    /// It ends with a condition, to which the caller may add.
    pub fn sql(&self) -> String {
        self.merged(
            &(1..self.join.parts.len())
                .fold(self.versions(0), |pieces, part| self.take_in(&pieces, part)),
        )
    }

    fn name_of(&self, column: &PartColumn) -> String {
        format!(
            "c{}",
            self.carried
                .iter()
                .position(|it| *it == column)
                .unwrap_or_default()
        )
    }

    /// A part's columns in a piece. The last says whether it has a version there.
    fn names_of(&self, part: usize) -> Vec<String> {
        let own = self.carried.iter().filter(|it| it.part == part);
        own.map(|it| self.name_of(it))
            .chain([format!("has{part}")])
            .collect()
    }

    fn key(&self) -> String {
        sql::list((0..self.join.parts[0].binding.key.len()).map(|it| format!("c{it}")))
    }

    /// A part's versions as pieces, with its key as `k0`, `k1`...
    fn versions(&self, part: usize) -> String {
        let (intervals, time) = (&self.intervals[part], &self.join.time_type);
        let own = self.carried.iter().filter(|it| it.part == part);
        let values = own.map(|it| format!("t.{} AS {}", quote(&it.field.name), self.name_of(it)));
        let key = self.join.parts[part].binding.key.iter().enumerate();
        let key = key.map(|(number, &it)| format!("{} AS k{number}", intervals.column("t", it)));
        let [s, e] = intervals.bounds("t", time);
        format!(
            "SELECT {}, true AS has{part}, {s} AS s, {e} AS e FROM {} t WHERE {}",
            sql::list(values.chain(key)),
            intervals.table(),
            intervals.is_real("t").join(" AND ")
        )
    }

    /// That the piece `a` refers to the version `b`, and they have some time in common. `IS TRUE` keeps the start out
    /// of an index's condition, which would tempt the planner into a look-up for every piece.
    fn meet(&self, part: usize) -> String {
        let (own, before) = (&self.join.parts[part], builtin("<"));
        let equals = own
            .by
            .iter()
            .zip(&own.binding.key)
            .enumerate()
            .map(|(number, (by, &key))| {
                let (theirs, ours) = (format!("a.{}", self.name_of(by)), format!("b.k{number}"));
                // Its operator takes no text.
                let cast = own.binding.columns[key]
                    .ty
                    .is_citext()
                    .then(|| format!("::{}", self.intervals[part].stored(key).1.cast_name));
                let theirs = theirs + &cast.unwrap_or_default();
                let equals = format!(
                    "{ours} {} {theirs}",
                    self.intervals[part].operator(key, "=")
                );
                match own.binding.spec.null_keys {
                    NullKeys::Error => equals,
                    NullKeys::Allow => format!(
                        "({equals} OR {} AND {} AND a.has{})",
                        sql::is_null(&ours),
                        sql::is_null(&theirs),
                        by.part
                    ),
                }
            });
        format!(
            "{} AND a.s {before} b.e AND (b.s {before} a.e) IS TRUE",
            sql::join(equals, " AND ")
        )
    }

    /// Cuts the pieces where a part's versions start and end.
    fn take_in(&self, pieces: &str, part: usize) -> String {
        let (earlier, own) = (
            sql::list((0..part).flat_map(|it| self.names_of(it))),
            self.names_of(part),
        );
        let (versions, meet) = (self.versions(part), self.meet(part));
        let met = format!(
            "SELECT {earlier}, {}, GREATEST(a.s, b.s) AS s, LEAST(a.e, b.e) AS e",
            own.join(", ")
        );
        if self.join.parts[part].is_required {
            return format!("{met} FROM ({pieces}) a JOIN ({versions}) b ON {meet}");
        }
        // Each match also answers for the gap before it, and the last for the gap after it.
        let own = sql::list(
            own.iter()
                .map(|it| format!("CASE WHEN is_gap THEN NULL ELSE {it} END AS {it}")),
        );
        format!(
            "SELECT {earlier}, {own}, CASE WHEN is_before THEN gap_s WHEN is_gap THEN e ELSE s END AS s,
                 CASE WHEN is_before THEN s WHEN is_gap THEN whole_e ELSE e END AS e
             FROM (
                 SELECT *, pg_catalog.lag(e, 1, whole_s) OVER piece AS gap_s, pg_catalog.lead(s) OVER piece AS next_s
                 FROM ({met}, a.s AS whole_s, a.e AS whole_e FROM ({pieces}) a LEFT JOIN ({versions}) b ON {meet}) met
                 WINDOW piece AS (PARTITION BY {key}, whole_s ORDER BY s)
             ) met, (VALUES (true, true), (false, false), (true, false)) cut (is_gap, is_before)
             WHERE CASE WHEN is_before THEN gap_s {before} s WHEN is_gap THEN next_s IS NULL AND e {before} whole_e ELSE true END",
            before = builtin("<"),
            key = self.key(),
        )
    }

    /// Joins up the pieces that touch and say the same. Values of any type are compared as they are stored.
    fn merged(&self, pieces: &str) -> String {
        let (outputs, equals) = (&self.join.outputs, builtin("="));
        let mut shown = Vec::from_iter(outputs.iter().map(|it| self.name_of(&it.column)));
        shown.sort();
        shown.dedup();
        let values = outputs.iter().skip(self.join.parts[0].binding.key.len());
        let values = sql::list(values.map(|it| self.name_of(&it.column)));
        let (shown, key, open) = (
            shown.join(", "),
            self.key(),
            times::end_of_time(&self.join.time_type),
        );
        let columns = sql::list(
            outputs
                .iter()
                .map(|it| format!("{} AS {}", self.name_of(&it.column), quote(&it.name))),
        );
        let [valid_from, valid_to, is_current] = Join::BOOKKEEPING;
        format!(
            "SELECT {columns}, s AS {valid_from}, CASE WHEN e {equals} {open} THEN NULL ELSE e END AS {valid_to}, e {equals} {open} AS {is_current} FROM (
                 SELECT {shown}, s, is_first, CASE WHEN is_last THEN e WHEN pg_catalog.lead(is_first) OVER key
                     THEN pg_catalog.lead(earlier_e) OVER key ELSE pg_catalog.lead(e) OVER key END AS e
                 FROM (
                     SELECT {shown}, s, e, pg_catalog.lag(e) OVER key AS earlier_e, pg_catalog.lead(s) OVER key IS NULL AS is_last,
                         (pg_catalog.lag(e) OVER key {equals} s AND pg_catalog.lag(ROW({values})) OVER key {same} ROW({values})) IS NOT TRUE AS is_first
                     FROM ({pieces}) piece WHERE s {before} e WINDOW key AS (PARTITION BY {key} ORDER BY s)
                 ) piece WHERE is_first OR is_last WINDOW key AS (PARTITION BY {key} ORDER BY s)
             ) piece WHERE is_first",
            same = builtin("*="),
            before = builtin("<"),
        )
    }
}
