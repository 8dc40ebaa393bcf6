//! Reading and writing a batch of rows with ordinary SQL over array parameters, so that constraints,
//! triggers, partitioning and replication all work unaided.

use std::collections::BTreeMap;

use scd2_core::Result;
use scd2_core::host::Cell as _;

use crate::arrays::Arrays;
use crate::cells::{Columns, Cx, Row};
use crate::citus;
use crate::pg::{Kind, Param, Relation, Spi, Tuple, Type, expecting};
use crate::sql::{self, quote};

/// How a statement finds the stored row that it is to change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Address {
    /// By `ctid`, which the load's lock keeps still.
    Physical,
    /// By key and start, which also works across partitions and servers.
    Logical,
    /// Both, to tell exact duplicates apart, and `tableoid` too: partitions and children repeat each other's `ctid`.
    Both,
}

/// The target or its event log.
pub struct Table {
    spi: Spi,
    pub relation: Relation,
    name: String,
    /// For each of the binding's columns, its name here.
    names: Vec<Option<String>>,
    /// The binding's columns that can be read from it.
    stored: Vec<usize>,
    pub address: Address,
    tid: Type,
    table_oid: Type,
    /// It is one local table with an index on the key, so looking up each key beats any join.
    pub probes: bool,
    pub is_distributed: bool,
    /// Something may alter the rows that are written.
    pub has_triggers: bool,
}

const FACTS: &str = "
    WITH RECURSIVE tree (oid) AS (
        SELECT $1::oid UNION ALL SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = tree.oid)
    SELECT EXISTS (
               SELECT FROM pg_index JOIN pg_attribute ON (attrelid, attnum) = (indrelid, indkey[0])
               JOIN pg_class ON pg_class.oid = indexrelid
               WHERE indrelid = $1::oid AND indisvalid AND indpred IS NULL AND indcollation[0] = attcollation
                 AND relam = (SELECT oid FROM pg_am WHERE amname = 'btree') AND $2::jsonb ? attname),
           EXISTS (SELECT FROM pg_trigger JOIN tree ON tgrelid = tree.oid WHERE NOT tgisinternal AND tgenabled <> 'D')
               OR EXISTS (SELECT FROM pg_rewrite WHERE ev_class = $1::oid)";

impl Table {
    /// `columns` are those that it has or, in a plan, would have, and `name_of` says what it calls each.
    pub fn new<'b>(
        spi: Spi,
        all: &Columns<'b>,
        relation: Relation,
        columns: &[usize],
        name_of: impl Fn(usize) -> Option<&'b str>,
    ) -> Result<Self> {
        let binding = all.binding;
        let name = |column| {
            name_of(column)
                .filter(|name| relation.attribute(name).is_some())
                .map(str::to_owned)
        };
        let names: Vec<_> = (0..binding.columns.len()).map(name).collect();
        let key = serde_json::Value::from_iter(binding.key.iter().filter_map(|&it| name_of(it)))
            .to_string();
        let facts = spi
            .query(
                FACTS,
                &[Some(&relation.oid.to_u32().to_string()), Some(&key)],
            )?
            .concat();
        let [is_indexed, has_triggers] = [0, 1].map(|fact| facts[fact].as_deref() == Some("t"));
        let is_distributed = citus::is_distributed(spi, &relation)?;
        let is_plain = relation.kind == Kind::Table && !relation.has_children && !is_distributed;
        Ok(Self {
            spi,
            name: relation.name.sql(),
            stored: columns
                .iter()
                .copied()
                .filter(|&column| names[column].is_some())
                .collect(),
            names,
            address: if is_plain && !has_triggers {
                Address::Physical
            } else {
                Address::Logical
            },
            tid: Type::tid(),
            table_oid: Type::table_oid(),
            probes: is_indexed && !is_distributed,
            is_distributed,
            has_triggers,
            relation,
        })
    }

    /// For work on a damaged table, where key and start may not tell rows apart.
    pub fn tell_duplicates_apart(&mut self) {
        if self.address == Address::Logical && !self.is_distributed {
            self.address = Address::Both;
        }
    }

    /// The system columns that a fetched row carries after the binding's.
    fn locators(&self) -> Vec<(&'static str, &Type)> {
        match self.address {
            Address::Logical => Vec::new(),
            Address::Physical => vec![("t.ctid", &self.tid)],
            Address::Both => vec![("t.tableoid", &self.table_oid), ("t.ctid", &self.tid)],
        }
    }

    /// Runs a statement on this table.
    pub fn stream(
        &self,
        sql: &str,
        params: &[Param],
        each: impl FnMut(&Tuple<'_>) -> Result<()>,
    ) -> Result<u64> {
        citus::sending(self.is_distributed, || self.spi.stream(sql, params, each))
    }

    fn execute(&self, sql: &str, params: &[Param]) -> Result<u64> {
        citus::sending(self.is_distributed, || self.spi.execute(sql, params))
    }

    pub fn is_empty(&self) -> Result<bool> {
        Ok(self
            .spi
            .texts(&format!("SELECT 1 FROM {} LIMIT 1", self.name), &[])?
            .is_empty())
    }

    pub fn quoted(&self, column: usize) -> String {
        quote(self.names[column].as_deref().unwrap_or_default())
    }

    /// A column of the table `t`, as the type that the binding gives it.
    pub fn column(&self, columns: &Columns<'_>, column: usize) -> String {
        let (name, ty) = (&columns.binding.columns[column], &columns.types[column]);
        match self.names[column]
            .as_ref()
            .and_then(|it| self.relation.attribute(it))
        {
            // Operators do not take every domain, and a plan sees a column before it is widened.
            Some(stored) if stored.is_domain() || stored.field.ty != name.ty => {
                format!("t.{}::{}", self.quoted(column), ty.cast_name())
            }
            Some(_) => format!("t.{}", self.quoted(column)),
            None => format!("NULL::{}", ty.cast_name()),
        }
    }

    /// Streams these columns of the rows that meet a condition on `t`.
    pub fn scan(
        &self,
        columns: &Columns<'_>,
        wanted: &[usize],
        condition: (&str, &[Param]),
        each: impl FnMut(&Tuple<'_>) -> Result<()>,
    ) -> Result<()> {
        let list = sql::list(wanted.iter().map(|&column| self.column(columns, column)));
        self.stream(
            &format!("SELECT {list} FROM {} t WHERE {}", self.name, condition.0),
            condition.1,
            expecting(columns.placed(wanted, 0), each),
        )
        .map(drop)
    }

    /// For each of `keys`, the stored rows of that key.
    pub fn fetch<'a>(&self, cx: &'a Cx<'a>, keys: &[&Row<'a>]) -> Result<Vec<Vec<Row<'a>>>> {
        self.fetch_named(cx, &cx.binding.key, keys)
    }

    /// For each of `rows`, the stored rows of the key that its columns `naming` hold.
    pub fn fetch_named<'a>(
        &self,
        cx: &'a Cx<'a>,
        naming: &[usize],
        rows: &[&Row<'a>],
    ) -> Result<Vec<Vec<Row<'a>>>> {
        let columns = cx.host.columns;
        let locators = self.locators();
        let list = sql::list(
            self.stored
                .iter()
                .map(|&column| self.column(columns, column))
                .chain(locators.iter().map(|&(name, _)| name.to_owned())),
        );
        let mut found: Vec<Vec<Row<'a>>> = vec![Vec::new(); rows.len()];
        for positions in by_null_pattern(naming, rows.iter().copied()) {
            let mut arrays = Arrays::default();
            let position = arrays.add(
                &Type::integer(),
                positions
                    .iter()
                    .map(|&position| Some((position as i32).into())),
            );
            let matches = self.matches(
                cx,
                &mut arrays,
                &cx.binding.key,
                naming,
                &positions.iter().map(|&it| rows[it]).collect::<Vec<_>>(),
            )?;
            let (name, keys) = (&self.name, arrays.relation());
            let sql = if self.probes {
                // OFFSET keeps the planner from trading the lookups for a scan of the whole table.
                format!(
                    "SELECT {position}, t.* FROM {keys}, LATERAL (SELECT {list} FROM {name} t WHERE {matches} OFFSET 0) t"
                )
            } else {
                format!("SELECT {position}, {list} FROM {keys}, {name} t WHERE {matches}")
            };
            let mut types = columns.placed(&self.stored, 1);
            let placed = || (self.stored.len() + 1..).zip(locators.iter().map(|&(_, ty)| ty));
            types.extend(placed().map(|(place, ty)| (place, ty.oid)));
            let each = |tuple: &Tuple<'_>| {
                let mut row = Vec::with_capacity(columns.types.len() + locators.len());
                row.resize(columns.types.len(), scd2_core::host::Cell::NULL);
                for (index, &column) in self.stored.iter().enumerate() {
                    row[column] = cx.host.cell(column, tuple.get(index + 1))?;
                }
                row.extend(placed().map(|(place, ty)| cx.host.opaque(ty, tuple.get(place))));
                found[tuple.integer(0).unwrap_or_default() as usize].push(row);
                Ok(())
            };
            self.stream(&sql, &arrays.params, expecting(types, each))?;
        }
        cx.host
            .require_room_to_decide(found.iter().map(Vec::len).sum());
        Ok(found)
    }

    /// Streams the key of every row whose columns `naming` hold one of `keys`.
    pub fn keys_naming<'a>(
        &self,
        cx: &Cx<'a>,
        naming: &[usize],
        keys: &[&Row<'a>],
        mut each: impl FnMut(&Tuple<'_>) -> Result<()>,
    ) -> Result<()> {
        let key = &cx.binding.key;
        let list = sql::list(
            key.iter()
                .map(|&column| self.column(cx.host.columns, column)),
        );
        for positions in by_null_pattern(key, keys.iter().copied()) {
            let mut arrays = Arrays::default();
            arrays.add(&Type::integer(), [None].into_iter());
            let matches = self.matches(
                cx,
                &mut arrays,
                naming,
                key,
                &positions.iter().map(|&it| keys[it]).collect::<Vec<_>>(),
            )?;
            self.stream(
                &format!(
                    "SELECT {list} FROM {}, {} t WHERE {matches}",
                    arrays.relation(),
                    self.name
                ),
                &arrays.params,
                expecting(cx.host.columns.placed(key, 0), &mut each),
            )?;
        }
        Ok(())
    }

    /// A condition that the columns `stored` equal the columns `given` of rows that are NULL alike.
    fn matches<'a>(
        &self,
        cx: &Cx<'a>,
        arrays: &mut Arrays,
        stored: &[usize],
        given: &[usize],
        rows: &[&Row<'a>],
    ) -> Result<String> {
        let columns = cx.host.columns;
        let condition = |(&stored, &given): (&usize, &usize)| {
            let column = self.column(columns, stored);
            // `IS NOT DISTINCT FROM` a parameter could use no index.
            if rows.iter().all(|row| row[given].is_null()) {
                return Ok(sql::is_null(&column));
            }
            let value = arrays.add(
                &columns.types[given],
                rows.iter().map(|row| row[given].datum()),
            );
            Ok(format!(
                "{column} {} {value}",
                sql::operator(&columns.order(stored)?.schema, "=")
            ))
        };
        Ok(stored
            .iter()
            .zip(given)
            .map(condition)
            .collect::<Result<Vec<_>>>()?
            .join(" AND "))
    }

    /// Runs a statement for each set of stored rows that one condition can find. Returns how many it met.
    fn change<'a>(
        &self,
        cx: &Cx<'a>,
        rows: &[&Row<'a>],
        joiner: &str,
        statement: impl Fn(&mut Arrays, &[usize]) -> String,
    ) -> Result<u64> {
        let logical = if self.address == Address::Physical {
            Vec::new()
        } else {
            cx.binding.address()
        };
        let mut changed = 0;
        for positions in by_null_pattern(&logical, rows.iter().copied()) {
            let rows: Vec<_> = positions.iter().map(|&position| rows[position]).collect();
            let mut arrays = Arrays::default();
            let mut conditions = Vec::from_iter(
                (!logical.is_empty())
                    .then(|| self.matches(cx, &mut arrays, &logical, &logical, &rows))
                    .transpose()?,
            );
            let mut statement = statement(&mut arrays, &positions);
            if self.address != Address::Logical {
                let tids = rows.iter().map(|row| row.last()?.datum());
                let equals = sql::operator("pg_catalog", "=");
                // This lets the rows be visited once each, in page order.
                let all = arrays.param(self.tid.array(tids.clone()));
                conditions.push(format!("t.ctid {equals} ANY ({all})"));
                if self.address == Address::Both {
                    let tables = rows.iter().map(|row| row.iter().nth_back(1)?.datum());
                    let table = arrays.add(&self.table_oid, tables);
                    conditions.push(format!("t.tableoid {equals} {table}"));
                }
                if arrays.has_relation() {
                    conditions.push(format!("t.ctid {equals} {}", arrays.add(&self.tid, tids)));
                }
            }
            if arrays.has_relation() {
                statement += &format!(" {joiner} {}", arrays.relation());
            }
            let sql = format!("{statement} WHERE {}", conditions.join(" AND "));
            changed += self.execute(&sql, &arrays.params)?;
        }
        Ok(changed)
    }

    pub fn delete<'a>(&self, cx: &Cx<'a>, rows: &[&Row<'a>]) -> Result<u64> {
        self.change(cx, rows, "USING", |_, _| {
            format!("DELETE FROM {} t", self.name)
        })
    }

    /// Sets these columns of each of `old` to those of its counterpart in `new`.
    pub fn update<'a>(
        &self,
        cx: &Cx<'a>,
        columns: &[usize],
        old: &[&Row<'a>],
        new: &[&Row<'a>],
    ) -> Result<u64> {
        self.change(cx, old, "FROM", |arrays, positions| {
            let assignment = |&column: &usize| {
                let value = arrays.add_unless_shared(
                    &cx.host.columns.types[column],
                    positions
                        .iter()
                        .map(|&position| new[position][column].datum()),
                );
                format!("{} = {value}", self.quoted(column))
            };
            format!(
                "UPDATE {} t SET {}",
                self.name,
                sql::list(columns.iter().map(assignment))
            )
        })
    }

    pub fn insert<'a>(&self, cx: &Cx<'a>, columns: &[usize], rows: &[&Row<'a>]) -> Result<u64> {
        if rows.is_empty() {
            return Ok(0);
        }
        let mut arrays = Arrays::default();
        let values = sql::list(columns.iter().map(|&column| {
            arrays.add(
                &cx.host.columns.types[column],
                rows.iter().map(|row| row[column].datum()),
            )
        }));
        let names = sql::list(columns.iter().map(|&column| self.quoted(column)));
        self.execute(
            &format!(
                "INSERT INTO {} ({names}) OVERRIDING SYSTEM VALUE SELECT {values} FROM {}",
                self.name,
                arrays.relation()
            ),
            &arrays.params,
        )
    }
}

/// The positions of rows, grouped by which of these columns are NULL.
fn by_null_pattern<'r, 'a: 'r>(
    columns: &[usize],
    rows: impl Iterator<Item = &'r Row<'a>>,
) -> impl Iterator<Item = Vec<usize>> {
    let mut groups: BTreeMap<Vec<usize>, Vec<usize>> = BTreeMap::new();
    for (position, row) in rows.enumerate() {
        groups
            .entry(
                columns
                    .iter()
                    .copied()
                    .filter(|&column| row[column].is_null())
                    .collect(),
            )
            .or_default()
            .push(position);
    }
    groups.into_values()
}
