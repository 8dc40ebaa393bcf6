//! A target and its log in Postgres, as the engine works on them.

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;
use std::rc::Rc;

use scd2_core::Result;
use scd2_core::data::key_map::KeyMap;
use scd2_core::data::row::Row;
use scd2_core::data::writers::Writers;
use scd2_core::rules::load::{Condition, Sieve};
use scd2_core::store::{Filter, Lookup, Nature, Pairing, Part, Selection, SourceRelation, Tables};

use crate::columns::{Columns, column_list};
use crate::companion::{ROW_NUMBER, index_log};
use crate::pushdown::Pushdown;
use crate::sequence::Sequence;
use crate::session::{Codec, Db, Relation};
use crate::source::PgSource;
use crate::table::{SqlTable, in_pieces};
use crate::workers::SharedSift;
use crate::{citus, schema, target, writers};

/// A load of this many keys into a target with no index on the key earns a notice.
const WORTH_AN_INDEX: usize = 100_000;

/// A table that the load has just created. It gets its indexes once it is filled, which is faster.
struct Newborn<B> {
    /// Opened at the first insert, when the sources can no longer run anything.
    bulk: Option<Option<B>>,
}

pub struct PgTables<C: Codec> {
    pub(crate) db: Db,
    pub(crate) columns: Rc<Columns>,
    pub(crate) codec: Rc<C>,
    /// The target, then the log.
    parts: [Option<SqlTable<C>>; 2],
    newborn: [RefCell<Option<Newborn<C::Bulk>>>; 2],
    sequence: Option<Sequence>,
    /// The log's greatest [`ROW_NUMBER`], once it is needed.
    last_logged: Cell<Option<i64>>,
    looked_up: Cell<usize>,
    /// Then the tables have the binding's names.
    is_load: bool,
}

impl<C: Codec> PgTables<C> {
    pub(crate) fn new(
        db: Db,
        (columns, codec): (Rc<Columns>, Rc<C>),
        parts: [Option<SqlTable<C>>; 2],
    ) -> Self {
        Self {
            db,
            columns,
            codec,
            parts,
            newborn: Default::default(),
            sequence: None,
            last_logged: Cell::new(None),
            looked_up: Cell::new(0),
            is_load: false,
        }
    }

    /// Readies them for a load, given whether it has just created each.
    pub(crate) fn for_load(mut self, are_new: [bool; 2]) -> Result<Self> {
        self.is_load = true;
        self.newborn = are_new.map(|is_new| is_new.then_some(Newborn { bulk: None }).into());
        if let Some(target) = &mut self.parts[Part::Target as usize] {
            target.nature.is_indexed |= are_new[Part::Target as usize] && !target.nature.is_remote;
        }
        self.numbering()
    }

    /// Readies them to number new versions.
    pub(crate) fn numbering(mut self) -> Result<Self> {
        let (binding, has_triggers) = (&self.columns.binding, self.nature().has_triggers);
        self.sequence = Sequence::open(&self.db, binding, self.target()?, has_triggers)?;
        Ok(self)
    }

    pub(crate) fn target(&self) -> Result<&Relation> {
        let target = self.part(Part::Target).map(|it| &it.relation);
        target.ok_or_else(target::absent)
    }

    fn part(&self, part: Part) -> Option<&SqlTable<C>> {
        self.parts[part as usize].as_ref()
    }

    /// A load meets each key once, so a log that it has created holds nothing that it needs.
    fn readable(&self, part: Part) -> Option<&SqlTable<C>> {
        self.part(part)
            .filter(|_| part == Part::Target || self.newborn[part as usize].borrow().is_none())
    }

    fn statement_bytes(&self) -> usize {
        (self.db.limits().memory / 2).min(256 << 20)
    }

    /// Takes numbers for these many rows of the log, and returns the first. `None` if it is not numbered.
    fn number_rows(&self, log: &Relation, rows: usize) -> Result<Option<i64>> {
        if log.attribute(ROW_NUMBER).is_none() {
            return Ok(None);
        }
        let last = match self.last_logged.get() {
            Some(last) => last,
            None => self
                .db
                .numbers(
                    &format!("SELECT max({ROW_NUMBER}) FROM {}", log.name.sql()),
                    &[],
                )?
                .pop()
                .unwrap_or(0),
        };
        self.last_logged.set(Some(last + rows as i64));
        Ok(Some(last + 1))
    }

    /// The planner's guess at a relation's rows.
    fn estimate(&self, relation: &Relation) -> Result<f64> {
        let plan = self
            .db
            .command(&format!(
                "EXPLAIN (FORMAT JSON) SELECT FROM {}",
                relation.name.sql()
            ))?
            .concat();
        let plan: Option<serde_json::Value> = plan
            .into_iter()
            .flatten()
            .next()
            .and_then(|json| serde_json::from_str(&json).ok());
        let rows = |plan: serde_json::Value| {
            citus::planned_rows(&plan[0]["Plan"]).or(plan[0]["Plan"]["Plan Rows"].as_f64())
        };
        Ok(plan.and_then(rows).unwrap_or(f64::INFINITY))
    }
}

impl<C: Codec> Tables for PgTables<C> {
    type Carrier = C;
    type Source = PgSource;
    type Shared = SharedSift;

    fn carrier(&self) -> &C {
        &self.codec
    }

    fn nature(&self) -> Nature {
        self.part(Part::Target)
            .map(|target| target.nature)
            .unwrap_or_default()
    }

    fn is_empty(&self, part: Part) -> Result<bool> {
        let first = |table: &SqlTable<C>| {
            self.db.select(&format!(
                "SELECT 1 FROM {} LIMIT 1",
                table.relation.name.sql()
            ))
        };
        Ok(self
            .readable(part)
            .map(first)
            .transpose()?
            .is_none_or(|rows| rows.is_empty()))
    }

    fn estimates(&self, source: &PgSource) -> Result<(f64, f64)> {
        let target = self
            .part(Part::Target)
            .map_or(Ok(0.0), |it| self.estimate(&it.relation));
        let source = source.lasts().then(|| self.estimate(&source.relation));
        Ok((source.unwrap_or(Ok(f64::INFINITY))?, target?))
    }

    fn scan(
        &self,
        selection: &Selection<'_, C::Cell<'_>>,
        each: impl FnMut(&C::Scanned<'_>) -> Result<()>,
    ) -> Result<()> {
        self.readable(selection.part)
            .map_or(Ok(()), |table| table.scan(&self.db, selection, each))
    }

    fn scan_source(
        &self,
        (position, source): (usize, &PgSource),
        filter: Filter<'_, C::Cell<'_>, SharedSift>,
        each: impl FnMut(&C::Scanned<'_>) -> Result<()>,
    ) -> Result<()> {
        let reader = (&self.db, &*self.columns, &*self.codec);
        let Filter::Unsettled(shared) = filter else {
            return source.scan(reader, position, filter.condition(), |_| None, each);
        };
        let query = |values: &[String]| Some(shared.query(source, values));
        (self.db).gathering_freely(|| source.scan(reader, position, None, query, each))
    }

    fn writers(
        &self,
        (position, source): (usize, &PgSource),
        fit: Option<&Condition<C::Cell<'_>>>,
    ) -> Result<Option<Writers>> {
        if let Some(outside) = &source.outside {
            return Ok(outside.writers.clone());
        }
        if !self.is_load {
            return Ok(None);
        }
        let greatest =
            source.greatest_mark((&self.db, &*self.columns, &*self.codec), position, fit)?;
        Ok(Some(Writers {
            greatest,
            ..writers(&*self.db)?
        }))
    }

    fn share(
        &self,
        source: &PgSource,
        sieve: &Sieve,
        map: KeyMap<'_>,
    ) -> Result<Option<SharedSift>> {
        SharedSift::new((&self.db, &self.columns), source, sieve, map)
    }

    fn pair(
        &self,
        source: &PgSource,
        live: &[Condition<C::Cell<'_>>],
        each: impl FnMut(Pairing, &C::Scanned<'_>) -> Result<()>,
    ) -> Result<bool> {
        let pushdown = self
            .part(Part::Target)
            .map(|target| Pushdown::new((&self.db, &self.columns, &*self.codec), target, source));
        pushdown
            .transpose()?
            .flatten()
            .map_or(Ok(false), |it| it.run(live, each).map(|()| true))
    }

    fn look_up(
        &self,
        lookup: &Lookup<'_, C::Cell<'_>>,
        each: impl FnMut(usize, &C::Scanned<'_>) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        if lookup.part == Part::Target {
            self.looked_up.update(|keys| keys + lookup.rows.len());
        }
        self.readable(lookup.part)
            .map_or(Ok(()), |table| table.look_up(lookup, each))
    }

    fn delete(&self, part: Part, rows: &[&Row<C::Cell<'_>>]) -> Result<u64> {
        self.part(part).map_or(Ok(0), |table| table.delete(rows))
    }

    fn update(
        &self,
        part: Part,
        columns: &[usize],
        rows: &[[&Row<C::Cell<'_>>; 2]],
    ) -> Result<u64> {
        self.part(part).map_or(Ok(0), |table| {
            in_pieces(
                rows,
                (columns, self.statement_bytes()),
                |[_, new]| new,
                |rows| table.update(columns, rows),
            )
        })
    }

    fn insert(&self, part: Part, columns: &[usize], rows: &[&Row<C::Cell<'_>>]) -> Result<u64> {
        let Some(table) = self.part(part) else {
            return Ok(0);
        };
        let first_number = |rows: usize| {
            if part == Part::Log {
                self.number_rows(&table.relation, rows)
            } else {
                Ok(None)
            }
        };
        let is_numbered = part == Part::Log && table.relation.attribute(ROW_NUMBER).is_some();
        let open_bulk = |is_newborn| {
            let can = self.is_load && !table.nature.is_remote;
            can.then(|| (self.codec).bulk(&table.relation, (columns, is_numbered), is_newborn))?
        };
        let (mut newborn, mut own) = (self.newborn[part as usize].borrow_mut(), None);
        let bulk = match &mut *newborn {
            Some(newborn) => newborn.bulk.get_or_insert_with(|| open_bulk(true)),
            None => own.insert(open_bulk(false)),
        };
        if let Some(bulk) = bulk {
            let cells: Vec<&[_]> = rows.iter().map(|row| &***row).collect();
            self.codec
                .fill(bulk, &cells, first_number(rows.len())?.unwrap_or_default())?;
            return Ok(rows.len() as u64);
        }
        in_pieces(
            rows,
            (columns, self.statement_bytes()),
            |row| row,
            |rows| {
                table.insert(
                    columns,
                    rows,
                    first_number(rows.len())?.map(|first| (ROW_NUMBER, first)),
                )
            },
        )
    }

    fn next_ids(&self, count: usize) -> Result<Vec<i64>> {
        self.sequence
            .as_ref()
            .map_or(Ok(vec![1; count]), |it| it.next(count))
    }

    fn retire_ids(&self) -> Result<()> {
        let retire = |target: &SqlTable<C>| {
            Sequence::retire_keys(&self.db, &self.columns.binding, &target.relation)
        };
        self.part(Part::Target).map_or(Ok(()), retire)
    }

    fn complete(&self) -> Result<()> {
        let (db, binding) = (&self.db, &*self.columns.binding);
        // The bulk writers let go of the tables here, so that those can be altered.
        let [is_new, is_new_log] = self.newborn.each_ref().map(|it| it.take().is_some());
        self.sequence.as_ref().map_or(Ok(()), Sequence::finish)?;
        match self.part(Part::Target) {
            Some(target) if is_new => {
                schema::complete_target(db, binding, &target.relation, self.sequence.as_ref())?
            }
            Some(target)
                if !target.nature.is_indexed
                    && !target.nature.is_remote
                    && self.looked_up.get() >= WORTH_AN_INDEX =>
            {
                let (name, key) = (
                    db.display(&target.relation.name),
                    column_list(binding, &binding.key),
                );
                db.notice(&format!(
                    "loads would be faster after CREATE INDEX ON {name} ({key})"
                ));
            }
            _ => {}
        }
        self.part(Part::Log)
            .filter(|_| is_new_log)
            .map_or(Ok(()), |log| index_log(db, binding, &log.relation))
    }
}
