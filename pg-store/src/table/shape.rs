//! A table as a binding sees it: its columns' names, and how its rows are found.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::rc::Rc;

use scd2_core::Result;
use scd2_core::binding::SchemaChange;
use scd2_core::data::row::{Cell, Row};
use scd2_core::store::{Nature, Part};

use crate::citus;
use crate::columns::{Columns, Typed};
use crate::session::{Codec, Db, Item, Kind, Query, Relation};
use crate::sql::{self, quote};
use crate::statement::Params;

/// How a statement finds the stored row that it is to change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    /// By `ctid`, which the load's lock keeps still.
    Tid,
    /// By key and start, which also works across partitions and servers.
    Key,
    /// Both, to tell exact duplicates apart, and `tableoid` too: partitions and children repeat each other's `ctid`.
    Both,
}

/// The target, or a companion that has its columns.
pub struct SqlTable<C> {
    pub relation: Relation,
    pub nature: Nature,
    pub(super) name: String,
    pub(super) columns: Rc<Columns>,
    pub(super) codec: Rc<C>,
    pub(super) aim: Aim,
    /// For each of the binding's columns, its name here.
    names: Vec<Option<String>>,
}

/// Whether an index starts with the whole key, and whether anything can alter a row that is written.
const FACTS: &str = "
    WITH RECURSIVE tree (oid) AS (
        SELECT $1::oid UNION ALL SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = tree.oid)
    SELECT EXISTS (
               SELECT FROM pg_index JOIN pg_class ON pg_class.oid = indexrelid, jsonb_array_length($2::jsonb) width
               WHERE indrelid = $1::oid AND indisvalid AND indpred IS NULL AND indnkeyatts >= width
                 AND relam = (SELECT oid FROM pg_am WHERE amname = 'btree')
                 AND width = (
                     SELECT count(DISTINCT attnum) FROM pg_attribute, unnest(indkey[:width - 1], indcollation[:width - 1]) part (number, coll)
                     WHERE (attrelid, attnum, attcollation) = (indrelid, number, coll) AND $2::jsonb ? attname)),
           EXISTS (SELECT FROM pg_trigger JOIN tree ON tgrelid = tree.oid WHERE NOT tgisinternal AND tgenabled <> 'D')
               OR EXISTS (SELECT FROM pg_rewrite WHERE ev_class = $1::oid)";

fn nature<'n>(db: &Db, relation: &Relation, key: impl Iterator<Item = &'n str>) -> Result<Nature> {
    let key = serde_json::Value::from_iter(key).to_string();
    let facts = db
        .query(FACTS, &[Some(&relation.oid.to_string()), Some(&key)])?
        .concat();
    let [is_indexed, has_triggers] = [0, 1].map(|fact| facts[fact].as_deref() == Some("t"));
    let is_remote = citus::is_distributed(db, relation)?;
    Ok(Nature {
        is_indexed: is_indexed && !is_remote,
        is_remote,
        has_triggers,
    })
}

impl<C: Codec> SqlTable<C> {
    /// `name_of` says what it calls each of the binding's columns, if it has that.
    pub fn new<'n>(
        typed: &Typed<C>,
        part: Part,
        relation: Relation,
        name_of: impl Fn(usize) -> Option<&'n str>,
    ) -> Result<Self> {
        let Typed { db, columns, codec } = typed;
        let binding = &columns.binding;
        let name = |column| {
            name_of(column)
                .filter(|name| relation.attribute(name).is_some())
                .map(str::to_owned)
        };
        let names = (0..binding.columns.len()).map(name).collect();
        let nature = match part.is_revisions() {
            // They are as they were made, or they would not have been trusted.
            true => Nature {
                is_indexed: true,
                ..Nature::default()
            },
            false => nature(
                db,
                &relation,
                binding.key.iter().filter_map(|&it| name_of(it)),
            )?,
        };
        let is_plain = relation.kind == Kind::Table && !relation.has_children;
        Ok(Self {
            name: relation.name.sql(),
            nature,
            aim: match is_plain && !nature.is_remote && !nature.has_triggers {
                true => Aim::Tid,
                false => Aim::Key,
            },
            columns: columns.clone(),
            codec: codec.clone(),
            names,
            relation,
        })
    }

    /// For work on a damaged table, where key and start may not tell rows apart.
    pub fn tell_duplicates_apart(&mut self) {
        let has_tids =
            matches!(self.relation.kind, Kind::Table | Kind::Partitioned) && !self.nature.is_remote;
        if self.aim == Aim::Key && has_tids {
            self.aim = Aim::Both;
        }
    }

    pub(super) fn has(&self, column: usize) -> bool {
        self.names[column].is_some()
    }

    pub fn quoted(&self, column: usize) -> String {
        quote(self.names[column].as_deref().unwrap_or_default())
    }

    /// A column of the table `t`, as the type that the binding gives it.
    pub fn column(&self, column: usize) -> String {
        let (wanted, cast_name) = (
            &self.columns.binding.columns[column].ty,
            &self.columns.types[column].cast_name,
        );
        match self.names[column]
            .as_ref()
            .and_then(|it| self.relation.attribute(it))
        {
            // A plan sees a column before it is retyped, and one of NULLs may have no cast.
            Some(stored)
                if stored.field.ty != *wanted
                    && self.columns.binding.columns[column].change
                        == Some(SchemaChange::Retype) =>
            {
                format!("t.{}::pg_catalog.text::{cast_name}", self.quoted(column))
            }
            // Operators do not take every domain, and a plan sees a column before it is widened.
            Some(stored) if stored.is_domain || stored.field.ty != *wanted => {
                format!("t.{}::{cast_name}", self.quoted(column))
            }
            Some(_) => format!("t.{}", self.quoted(column)),
            None => format!("NULL::{cast_name}"),
        }
    }

    /// Runs a statement on this table.
    pub fn stream(
        &self,
        sql: &str,
        params: &Params<'_, C::Cell<'_>>,
        items: impl IntoIterator<Item = Item>,
        each: impl FnMut(i64, &C::Scanned<'_>) -> Result<ControlFlow<()>>,
    ) -> Result<u64> {
        let items = Vec::from_iter(items.into_iter().enumerate());
        let query = Query {
            sql,
            params: &params.list,
            is_forwarded: self.nature.is_remote,
        };
        self.codec.stream(query, &items, each)
    }

    /// A condition that the columns `stored` equal the columns `given` of rows that are NULL alike.
    pub(super) fn matches<'r, V: Cell>(
        &self,
        params: &mut Params<'r, V>,
        [stored, given]: [&[usize]; 2],
        rows: &[&'r Row<V>],
    ) -> Result<String> {
        let condition = |(&stored, &given): (&usize, &usize)| {
            let column = self.column(stored);
            // `IS NOT DISTINCT FROM` a parameter could use no index.
            if rows.iter().all(|row| row[given].is_null()) {
                return Ok(sql::is_null(&column));
            }
            let value = params.cells(given, rows.iter().map(|row| &row[given]));
            Ok(format!(
                "{column} {} {value}",
                self.columns.operator(stored, "=")?
            ))
        };
        Ok(stored
            .iter()
            .zip(given)
            .map(condition)
            .collect::<Result<Vec<_>>>()?
            .join(" AND "))
    }
}

/// The positions of rows, grouped by which of these columns are NULL.
pub(super) fn by_null_pattern<V: Cell>(
    columns: &[usize],
    rows: &[&Row<V>],
) -> impl Iterator<Item = Vec<usize>> + use<V> {
    let mut groups: BTreeMap<Vec<usize>, Vec<usize>> = BTreeMap::new();
    for (position, row) in rows.iter().enumerate() {
        let nulls = columns
            .iter()
            .copied()
            .filter(|&column| row[column].is_null());
        groups.entry(nulls.collect()).or_default().push(position);
    }
    groups.into_values()
}
