//! Fills a table that this load has just created, a page at a time as COPY does.

use std::rc::Rc;

use pgrx::pg_sys::{self, Oid, TupleTableSlot};

use super::cells::DatumCell;
use super::columns::ColumnTypes;
use super::scratch::with_scratch;
use super::spi::fill;

const ROWS_AT_ONCE: usize = 256;

pub struct BulkWriter {
    relation: pg_sys::Relation,
    slots: Vec<*mut TupleTableSlot>,
    /// The binding's columns that the table has. A further one takes each row's number.
    written: Vec<usize>,
    columns: Rc<ColumnTypes>,
}

impl BulkWriter {
    /// `None` if anything would have to run or be checked for each row, as an event trigger may have arranged.
    pub(super) fn new(
        columns: &Rc<ColumnTypes>,
        table: Oid,
        written: &[usize],
        is_numbered: bool,
    ) -> Option<Self> {
        let types = written.iter().map(|&column| columns.types[column].oid);
        let types: Vec<Oid> = types
            .chain(is_numbered.then_some(pg_sys::INT8OID))
            .collect();
        // The rules give every new version its surrogate key.
        let is_never_null = |place: usize| {
            written
                .get(place)
                .is_none_or(|&it| Some(it) == columns.binding.primary_key())
        };
        // SAFETY: creating the table left it locked.
        unsafe {
            let relation = pg_sys::table_open(table, pg_sys::RowExclusiveLock as i32);
            let (class, descriptor) = (&*(*relation).rd_rel, (*relation).rd_att);
            let takes = |(place, column): (usize, &pg_sys::FormData_pg_attribute)| {
                !column.attisdropped
                    && (!column.attnotnull || is_never_null(place))
                    && pg_sys::getBaseType(column.atttypid) == types[place]
                    && !pg_sys::DomainHasConstraints(column.atttypid)
            };
            let is_bare = !(class.relhasindex
                || class.relhastriggers
                || class.relhasrules
                || class.relrowsecurity
                || class.relispartition)
                && (*relation).rd_createSubid != 0
                && class.relam == pg_sys::HEAP_TABLE_AM_OID
                && (*descriptor)
                    .constr
                    .as_ref()
                    .is_none_or(|it| it.num_check == 0 && it.num_defval == 0)
                && (*descriptor).natts as usize == types.len()
                && pgrx::PgTupleDesc::from_pg_unchecked(descriptor)
                    .iter()
                    .enumerate()
                    .all(takes);
            if !is_bare {
                pg_sys::table_close(relation, pg_sys::NoLock as i32);
                return None;
            }
            let slots = columns.memory.hold(|| {
                let descriptor = pg_sys::CreateTupleDescCopy(descriptor);
                let slot = |_| {
                    pg_sys::MakeSingleTupleTableSlot(descriptor, &raw const pg_sys::TTSOpsVirtual)
                };
                (0..ROWS_AT_ONCE).map(slot).collect()
            });
            Some(Self {
                relation,
                slots,
                written: written.to_vec(),
                columns: columns.clone(),
            })
        }
    }

    /// Rows are numbered from `first`.
    pub(super) fn insert(&mut self, rows: &[&[DatumCell<'_>]], first: i64) {
        let mut rows = rows.iter().zip(first..).map(|(row, number)| {
            let values = self
                .written
                .iter()
                .map(|&column| row[column].datum(&self.columns.types[column]));
            values.chain([Some(number.into())])
        });
        loop {
            // SAFETY: the values have the table's types, and outlive the insert.
            unsafe {
                let count = self
                    .slots
                    .iter()
                    .zip(&mut rows)
                    .map(|(&slot, row)| fill(slot, row))
                    .count();
                if count == 0 {
                    return;
                }
                // As with COPY FREEZE, the rows stand or fall with the table, so they need no vacuum.
                let (command, options) = (
                    pg_sys::GetCurrentCommandId(true),
                    (pg_sys::TABLE_INSERT_SKIP_FSM | pg_sys::TABLE_INSERT_FROZEN) as i32,
                );
                with_scratch(|| {
                    pg_sys::heap_multi_insert(
                        self.relation,
                        self.slots.as_mut_ptr(),
                        count as i32,
                        command,
                        options,
                        std::ptr::null_mut(),
                    )
                });
                // The insert gave each slot a copy of its row, in the slot's own memory.
                self.slots[..count]
                    .iter()
                    .for_each(|&slot| _ = pg_sys::ExecClearTuple(slot));
            }
        }
    }
}

impl Drop for BulkWriter {
    fn drop(&mut self) {
        // After an error, the abort releases the relation.
        if !std::thread::panicking() {
            // SAFETY: it is not used again.
            unsafe {
                pg_sys::table_close(self.relation, pg_sys::NoLock as i32);
            }
        }
    }
}
