//! A target, its log and their revisions in Postgres, as the engine works on them.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::ControlFlow;

use scd2_core::Result;
use scd2_core::data::convention::Usage;
use scd2_core::data::key_map::KeyMap;
use scd2_core::data::row::Row;
use scd2_core::data::writers::Writers;
use scd2_core::rules::load::{Condition, Sieve};
use scd2_core::store::{
    Estimates, Filter, Lookup, Names, Nature, Pairing, Pairs, Part, Selection, SourceRelation,
    Tables,
};

use crate::columns::{Typed, column_list};
use crate::companion::{ROW_NUMBER, index_log};
use crate::cursor::Cursor;
use crate::pushdown::Pushdown;
use crate::sequence::Sequence;
use crate::session::{BulkInsert, Codec, Relation};
use crate::source::PgSource;
use crate::table::{SqlTable, in_pieces};
use crate::workers::SharedSift;
use crate::{citus, schema, target, writers};

/// A load of this many keys into a target with no index on the key earns a notice.
const WORTH_AN_INDEX: usize = 100_000;

/// A table that the load has just created. It gets its indexes once it is filled, which is faster.
struct NewTable<B> {
    /// Opened at the first insert, when the sources can no longer run anything.
    bulk: Option<Option<B>>,
}

pub struct PgTables<C: Codec> {
    pub(crate) typed: Typed<C>,
    /// In the order of [`Part::ALL`], as is the next.
    parts: [Option<SqlTable<C>>; 4],
    new: [RefCell<Option<NewTable<C::Bulk>>>; 4],
    sequence: Option<Sequence>,
    /// The log's greatest [`ROW_NUMBER`], once it is needed.
    last_logged: Cell<Option<i64>>,
    looked_up: Cell<usize>,
    in_order: OnceCell<Cursor>,
    /// Only a load's tables have the binding's own.
    names: Names,
}

impl<C: Codec> PgTables<C> {
    /// `relations` are in the order of [`Part::ALL`].
    pub(crate) fn new(
        typed: Typed<C>,
        relations: [Option<Relation>; 4],
        names: Names,
    ) -> Result<Self> {
        let (binding, mut parts) = (&*typed.columns.binding, [const { None }; 4]);
        let is_logged = |column: usize| binding.log.iter().any(|log| log.columns.contains(&column));
        for (part, relation) in Part::ALL.into_iter().zip(relations) {
            let name = |column: usize| {
                let is_own = part.is_revisions() && column >= binding.row_width();
                match part {
                    Part::Target => names
                        .in_target(binding, column)
                        .filter(|_| column < binding.width),
                    Part::Revisions => names
                        .in_companions(binding, column)
                        .filter(|_| is_own || column < binding.width),
                    _ => names
                        .in_companions(binding, column)
                        .filter(|_| is_own || is_logged(column)),
                }
            };
            parts[part as usize] = relation
                .map(|it| SqlTable::new(&typed, part, it, name))
                .transpose()?;
        }
        Ok(Self {
            typed,
            parts,
            new: Default::default(),
            sequence: None,
            last_logged: Cell::new(None),
            looked_up: Cell::new(0),
            in_order: OnceCell::new(),
            names,
        })
    }

    /// Says that the load has just created a part.
    pub(crate) fn mark_new(&mut self, part: Part) {
        self.new[part as usize] = Some(NewTable { bulk: None }).into();
        if let Some(table) = self.parts[part as usize]
            .as_mut()
            .filter(|_| part == Part::Target)
        {
            table.nature.is_indexed |= !table.nature.is_remote;
        }
    }

    /// For work on a damaged target.
    pub(crate) fn tell_duplicates_apart(&mut self) {
        let target = self.parts[Part::Target as usize].iter_mut();
        target.for_each(SqlTable::tell_duplicates_apart);
    }

    /// Readies them to number new versions.
    pub(crate) fn open_sequence(&mut self) -> Result<()> {
        let (binding, has_triggers) = (&self.typed.columns.binding, self.nature().has_triggers);
        self.sequence = Sequence::open(&self.typed.db, binding, self.target()?, has_triggers)?;
        Ok(())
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
            .filter(|_| part == Part::Target || self.new[part as usize].borrow().is_none())
    }

    fn statement_bytes(&self) -> usize {
        (self.typed.db.limits().memory / 2).min(256 << 20)
    }

    /// Takes numbers for these many rows of the log, and returns the first. `None` if it is not numbered.
    fn number_rows(&self, log: &Relation, rows: usize) -> Result<Option<i64>> {
        if log.attribute(ROW_NUMBER).is_none() {
            return Ok(None);
        }
        let last = match self.last_logged.get() {
            Some(last) => last,
            None => self
                .typed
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
    pub(crate) fn estimate(&self, relation: &Relation) -> Result<f64> {
        let plan = self
            .typed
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
        &self.typed.codec
    }

    fn nature(&self) -> Nature {
        self.part(Part::Target)
            .map(|target| target.nature)
            .unwrap_or_default()
    }

    fn is_empty(&self, part: Part) -> Result<bool> {
        let first = |table: &SqlTable<C>| {
            self.typed.db.select(&format!(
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

    fn estimates(&self, source: &PgSource) -> Result<Estimates> {
        let target = self
            .part(Part::Target)
            .map_or(Ok(0.0), |it| self.estimate(&it.relation));
        let source_rows = match source.lasts() {
            true => self.estimate(&source.relation)?,
            false => (self.typed.codec).estimate_outside(&source.cast_feeds(&self.typed, 0)?)?,
        };
        Ok(Estimates {
            source_rows,
            target_rows: target?,
        })
    }

    fn scan(
        &self,
        selection: &Selection<'_, C::Cell<'_>>,
        each: impl FnMut(&C::Scanned<'_>) -> Result<()>,
    ) -> Result<()> {
        self.readable(selection.part)
            .map_or(Ok(()), |table| table.scan(&self.typed.db, selection, each))
    }

    fn scan_source(
        &self,
        source: &PgSource,
        position: usize,
        filter: Filter<'_, C::Cell<'_>, SharedSift>,
        each: impl FnMut(&C::Scanned<'_>) -> Result<()>,
    ) -> Result<Vec<Usage>> {
        let reader = &self.typed;
        let Filter::Unsettled(shared) = filter else {
            return source.scan(reader, position, filter.condition(), |_| None, each);
        };
        let query = |values: &[String]| Some(shared.query(source, values));
        (self.typed.db).gathering_freely(|| source.scan(reader, position, None, query, each))
    }

    fn writers(
        &self,
        source: &PgSource,
        position: usize,
        fit: Option<&Condition<C::Cell<'_>>>,
    ) -> Result<Option<Writers>> {
        if let Some(outside) = &source.outside {
            return Ok(outside.layout.writers.clone());
        }
        if self.names == Names::AsFound {
            return Ok(None);
        }
        let greatest = source.greatest_mark(&self.typed, position, fit)?;
        Ok(Some(Writers {
            greatest,
            ..writers(&*self.typed.db)?
        }))
    }

    fn share(
        &self,
        source: &PgSource,
        sieve: &Sieve,
        map: KeyMap<'_>,
    ) -> Result<Option<SharedSift>> {
        SharedSift::new(&self.typed.db, &self.typed.columns, source, sieve, map)
    }

    fn may_pair(&self, source: &PgSource) -> bool {
        source.lasts() && (self.nature().is_remote || !self.typed.db.is_in_server())
    }

    fn pair(
        &self,
        source: &PgSource,
        pairs: Pairs<'_, C::Cell<'_>>,
        each: impl FnMut(Pairing, &C::Scanned<'_>) -> Result<()>,
    ) -> Result<bool> {
        let pushdown = self
            .part(Part::Target)
            .map(|target| Pushdown::new(&self.typed, target, source));
        (pushdown.transpose()?.flatten()).map_or(Ok(false), |it| it.run(pairs, each))
    }

    fn open_in_order(&self, source: &PgSource) -> Result<Option<u64>> {
        let cursor = Cursor::open(&self.typed, source, self.target()?)?;
        Ok(cursor.map(|it| self.in_order.get_or_init(|| it).rows))
    }

    fn read_on(&self, rows: usize, each: impl FnMut(&C::Scanned<'_>) -> Result<()>) -> Result<()> {
        (self.in_order.get()).map_or(Ok(()), |it| it.fetch(&*self.typed.codec, rows, each))
    }

    fn can_copy(&self) -> bool {
        let target = self.new[Part::Target as usize].borrow();
        matches!(
            *target,
            Some(NewTable {
                bulk: Some(Some(_))
            })
        ) && !self.nature().has_triggers
    }

    fn copy_on<'b>(
        &self,
        rows: usize,
        others: &mut [C::Cell<'b>],
        mut complete: impl FnMut(&C::Scanned<'_>, &mut [C::Cell<'b>]) -> Result<()>,
    ) -> Result<()> {
        let (codec, mut target) = (
            &self.typed.codec,
            self.new[Part::Target as usize].borrow_mut(),
        );
        let Some(NewTable {
            bulk: Some(Some(bulk)),
        }) = &mut *target
        else {
            return Err(target::absent());
        };
        self.read_on(rows, |row| {
            complete(row, others)?;
            codec.stage(bulk, row, others);
            Ok(())
        })?;
        codec.fill(bulk, &[], 0)
    }

    fn ahead_of_writes<R>(&self, look_up: impl FnOnce() -> R) -> R {
        self.typed.db.reading_ahead(look_up)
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
                columns,
                self.statement_bytes(),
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
        let open_bulk = |is_new_table| {
            let insert = BulkInsert {
                table: &table.relation,
                columns,
                is_numbered,
                is_new_table,
            };
            let can = self.names == Names::AsBound && !table.nature.is_remote;
            can.then(|| (self.typed.codec).bulk(insert))?
        };
        let (mut new, mut own) = (self.new[part as usize].borrow_mut(), None);
        let bulk = match &mut *new {
            Some(new) => new.bulk.get_or_insert_with(|| open_bulk(true)),
            None => own.insert(open_bulk(false)),
        };
        if let Some(bulk) = bulk {
            let cells: Vec<&[_]> = rows.iter().map(|row| &***row).collect();
            self.typed
                .codec
                .fill(bulk, &cells, first_number(rows.len())?.unwrap_or_default())?;
            return Ok(rows.len() as u64);
        }
        in_pieces(
            rows,
            columns,
            self.statement_bytes(),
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
            Sequence::retire_keys(
                &self.typed.db,
                &self.typed.columns.binding,
                &target.relation,
            )
        };
        self.part(Part::Target).map_or(Ok(()), retire)
    }

    fn complete(&self) -> Result<()> {
        let (db, binding) = (&self.typed.db, &*self.typed.columns.binding);
        self.in_order.get().map_or(Ok(()), |it| it.close(db))?;
        // The bulk writers let go of the tables here, so that those can be altered.
        let [is_new, is_new_log, ..] = self.new.each_ref().map(|it| it.take().is_some());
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
