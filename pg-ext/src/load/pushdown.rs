//! The sift, run by Citus's workers where the source is co-located with the target.
//!
//! One anti-join, in both directions, drops each pair of a key's only source row and only live version
//! that hash alike. All else reaches the coordinator and is decided as usual: changes, duplicates,
//! deletions and missing keys. The source is read once, so the dropped pairs are counted from the
//! target, which the load's lock keeps still.

use std::collections::HashMap;

use scd2_core::Result;
use scd2_core::binding;
use scd2_core::hash::hash_cells;
use scd2_core::host::Cell as _;
use scd2_core::load::{Load, Sweep};
use scd2_core::time::{INFINITY, MINUS_INFINITY};

use super::read::Encoded;
use super::sift;
use crate::citus::{self, Spread};
use crate::dimension::Dimension;
use crate::groups::Groups;
use crate::pg::{Param, Progress, Relation, Tuple, Type};
use crate::sql::{self, quote};

/// By the canonical bytes of their scope, how many live versions found no partner.
type Unpaired = HashMap<Vec<u8>, u64>;

pub(super) struct Pushdown<'a> {
    dimension: &'a Dimension<'a>,
    source: &'a Relation,
    /// Each column that the source feeds, and its value in the source `s`.
    feeds: Vec<(usize, String)>,
    /// What is read of a live version: its key, then the rest of its scope.
    outline: Vec<usize>,
    hash_function: String,
}

impl<'a> Pushdown<'a> {
    /// `None` unless the workers would settle only rows that the ordinary sift settles.
    pub fn new(
        load: &Load<'_>,
        dimension: &'a Dimension<'a>,
        sources: &'a [Relation],
    ) -> Result<Option<Self>> {
        let (columns, target) = (&dimension.columns, &dimension.target);
        let (spi, binding) = (columns.spi, columns.binding);
        let ([source], true) = (sources, target.is_distributed) else {
            return Ok(None);
        };
        let (Some(of_source), Some(of_target)) =
            (Spread::of(spi, source)?, Spread::of(spi, &target.relation)?)
        else {
            return Ok(None);
        };
        let is_colocated = of_source.colocation == of_target.colocation
            && of_source.key_fed(binding, source)? == Some(&of_target.column);

        let feeds = binding::feeds(binding, 0, &source.name.display(), &source.fields())?;
        let needs_no_cast = |&(column, field): &(usize, usize)| {
            let brought = &source.attributes[field];
            let stored = target.relation.attribute(&binding.columns[column].name);
            // Keys are joined, so their collations must agree too.
            brought.ty().fits(&columns.types[column])
                && (!binding.key.contains(&column)
                    || stored.is_some_and(|it| it.declaration() == brought.declaration()))
        };
        let ty = |column: usize| &binding.columns[column].ty;
        let needs_no_zone = |time| ty(time) == ty(binding.marks.valid_from);
        // Then a dropped source row has the scope of its version.
        let is_paired = |column: &usize| {
            (binding.key.contains(column) || binding.compared.contains(column))
                && columns.types[*column].equals_by_bytes()
        };
        let applies = is_colocated
            && feeds.iter().all(needs_no_cast)
            && binding.time.is_none_or(needs_no_zone)
            && binding.key.iter().chain(&binding.scope).all(is_paired)
            && binding.watermark.is_none()
            && !source.hides_rows()
            && sift::is_worthwhile(load, dimension, source)?;
        if !applies {
            return Ok(None);
        }

        let value = |(column, field): (usize, usize)| {
            let name = &source.attributes[field].field.name;
            (column, format!("s.{}", quote(name)))
        };
        let rest_of_scope = binding.scope.iter().filter(|it| !binding.key.contains(it));
        Ok(citus::hash_function(spi)?.map(|hash_function| Self {
            dimension,
            source,
            feeds: feeds.into_iter().map(value).collect(),
            outline: binding.key.iter().chain(rest_of_scope).copied().collect(),
            hash_function,
        }))
    }

    /// Reads the source, and leaves in `groups` every key that needs deciding.
    pub fn read(
        &self,
        load: &mut Load<'_>,
        groups: &mut Groups,
        progress: &Progress,
    ) -> Result<()> {
        let columns = &self.dimension.columns;
        progress.phase("sifting on the workers");
        let mut leftovers = Groups::new(columns, self.outline.iter().copied(), true)?;
        let unpaired = self.read_unpaired(load, groups, &mut leftovers, progress)?;
        self.count_paired(load, &unpaired)?;
        self.mark_missing(load, leftovers, groups)
    }

    /// Source rows go to `groups`. Where keys can be missing, `leftovers` gets the versions, and a
    /// mark for each source row.
    fn read_unpaired(
        &self,
        load: &mut Load<'_>,
        groups: &mut Groups,
        leftovers: &mut Groups,
        progress: &Progress,
    ) -> Result<Unpaired> {
        let columns = &self.dimension.columns;
        let binding = columns.binding;
        let sweeps = load.sweep() == Sweep::Live;
        let mut scope = Encoded::new(binding, [&binding.scope, &[], &[], &[]]);
        let mut values = vec![None; binding.columns.len()];
        let mut unpaired = Unpaired::new();
        let each = |tuple: &Tuple<'_>| {
            progress.advance(1);
            let is_source_row = tuple.get(0).is_some();
            if is_source_row {
                for (index, (column, _)) in self.feeds.iter().enumerate() {
                    values[*column] = tuple.get(1 + index);
                }
            } else {
                for (index, &column) in self.outline.iter().enumerate() {
                    values[column] = tuple.get(1 + self.feeds.len() + index);
                }
            }
            scope.fill(columns, |_, column| values[column])?;
            if is_source_row {
                load.observe(|column| scope.cell(column));
                groups.put(columns, 0, |column| values[column]);
            } else {
                *unpaired.entry(scope.parts()[0].to_vec()).or_default() += 1;
            }
            if sweeps && is_source_row {
                leftovers.mark(binding.key.iter().map(|&column| values[column]), None);
            } else if sweeps {
                leftovers.put(columns, 0, |column| values[column]);
            }
            Ok(())
        };
        let deletion = binding.deleted.as_ref().map(|(_, mark)| hash_cells([mark]));
        columns.batch(None, |cx| {
            let (is_live, mut params) = sift::live_condition(cx, self.dimension)?;
            let deletion = deletion.as_ref().map(|hash| hash.as_ptr().into());
            params.extend(deletion.map(|hash| Type::uuid().param(hash)));
            let sql = self.anti_join(&is_live, &params)?;
            self.dimension.target.stream(&sql, &params, each).map(drop)
        })?;
        Ok(unpaired)
    }

    /// Gives a flag that only source rows set, then `feeds`, then `outline`.
    /// The last of `params` is the hash of the value that marks a deletion, if there is one.
    fn anti_join(&self, is_live: &str, params: &[Param]) -> Result<String> {
        let (columns, target) = (&self.dimension.columns, &self.dimension.target);
        let binding = columns.binding;
        let [equals, differs, below] = ["=", "<>", "<"].map(|it| sql::operator("pg_catalog", it));
        let brought = |column| {
            let feed = self.feeds.iter().find(|(fed, _)| *fed == column);
            feed.map_or("NULL", |(_, value)| value).to_owned()
        };
        // With a cast on the key, Citus would not see that the join is local.
        let stored = |column: usize| match binding.key.contains(&column) {
            true => format!("t.{}", target.quoted(column)),
            false => target.column(columns, column),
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
        let is_alone = |value: &dyn Fn(usize) -> String| {
            let key = list(&binding.key, value);
            format!("pg_catalog.count(*) OVER (PARTITION BY {key}) {equals} 1")
        };

        // What `Sift::is_plain` asks. A NULL key needs no test, since it joins nothing.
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
                .era()
                .stamp
                .map(|it| format!("NOT {}", sql::is_null(&brought(it)))),
        );
        can_pair.extend(binding.deleted.as_ref().map(|(column, _)| {
            format!("{} {differs} ${}", hash(&[*column], &brought), params.len())
        }));
        let fed: Vec<usize> = self.feeds.iter().map(|(column, _)| *column).collect();
        let rows = format!(
            "SELECT true AS found, CASE WHEN {} THEN {} END AS hash, {} FROM {} s",
            can_pair.join(" AND "),
            hash(&binding.compared, &brought),
            list(&fed, &|column| format!("{} AS c{column}", brought(column))),
            self.source.name.sql()
        );
        let versions = format!(
            "SELECT CASE WHEN {} THEN {} END AS hash, {} FROM {} t WHERE {is_live}",
            is_alone(&stored),
            sift::trusted_hash(binding).map_or_else(|| hash(&binding.compared, &stored), stored),
            list(&self.outline, &|it| format!("{} AS c{it}", stored(it))),
            target.relation.name.sql()
        );
        let mut pairs = vec![format!("s.hash {equals} t.hash")];
        for &column in &binding.key {
            let equals = sql::operator(&columns.order(column)?.schema, "=");
            pairs.push(format!("s.c{column} {equals} t.c{column}"));
        }
        Ok(format!(
            "SELECT s.found, {}, {} FROM ({rows}) s FULL JOIN ({versions}) t ON {}
             WHERE s.hash IS NULL OR t.hash IS NULL",
            list(&fed, &|column| format!("s.c{column}")),
            list(&self.outline, &|column| format!("t.c{column}")),
            pairs.join(" AND ")
        ))
    }

    /// Each live version that did not come back stands for one unchanged source row of its scope.
    fn count_paired(&self, load: &mut Load<'_>, unpaired: &Unpaired) -> Result<()> {
        let (columns, target) = (&self.dimension.columns, &self.dimension.target);
        let binding = columns.binding;
        let mut scope = Encoded::new(binding, [&binding.scope, &[], &[], &[]]);
        let names = scope.order().iter().map(|&it| target.column(columns, it));
        let (listed, grouped) = match sql::list(names) {
            names if names.is_empty() => Default::default(),
            names => (format!(", {names}"), format!("GROUP BY {names}")),
        };
        let each = |tuple: &Tuple<'_>| {
            scope.fill(columns, |place, _| tuple.get(1 + place))?;
            let live = tuple.get(0).map_or(0, |count| count.value() as u64);
            let paired = live.saturating_sub(unpaired.get(scope.parts()[0]).map_or(0, |it| *it));
            if paired > 0 {
                load.observe(|column| scope.cell(column));
                load.count_unread(paired - 1);
                load.count_sifted(paired, paired);
            }
            Ok(())
        };
        columns.batch(None, |cx| {
            let (is_live, params) = sift::live_condition(cx, self.dimension)?;
            let sql = format!(
                "SELECT pg_catalog.count(*){listed} FROM {} t WHERE {is_live} {grouped}",
                target.relation.name.sql()
            );
            target.stream(&sql, &params, each).map(drop)
        })
    }

    /// Marks the keys that have a live version and no source row, now that the source's scope is known.
    fn mark_missing(
        &self,
        load: &mut Load<'_>,
        mut leftovers: Groups,
        groups: &mut Groups,
    ) -> Result<()> {
        let columns = &self.dimension.columns;
        while columns.batch(None, |cx| {
            let batch = leftovers.next_batch(cx)?;
            leftovers.weigh(cx, batch.len(), batch.len());
            for group in batch.iter().filter(|group| !group.is_marked()) {
                let version = group.key();
                if load.can_be_missing(|column| version[column].canonical()) {
                    let key = cx.binding.key.iter();
                    groups.mark(key.map(|&column| version[column].datum()), None);
                }
            }
            Ok(!batch.is_empty())
        })? {}
        Ok(())
    }
}
