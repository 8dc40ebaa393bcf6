//! Postgres's own sort, which spills to disk past its budget.
//!
//! A sorted row is its key, why it is there, its other values packed, and any tag.

use std::ptr::null_mut;
use std::rc::Rc;

use pgrx::pg_sys::{self, Datum, Oid, TupleTableSlot};
use scd2_core::Result;
use scd2_core::data::hash::Hash;
use scd2_core::data::row::Row;
use scd2_core::store::SortReason;

use super::cells::{Cells, DatumCell};
use super::columns::{ColumnTypes, Streamed};
use super::packed::Packer;
use super::spi::{Tuple, fill};

const KEY: i32 = -1;
const RECHECK: i32 = -2;
const SET_ASIDE: i32 = -3;

pub struct Tuplesort {
    state: *mut pg_sys::Tuplesortstate,
    input: *mut TupleTableSlot,
    output: *mut TupleTableSlot,
    is_sorted: bool,
    others: Vec<usize>,
    packer: Packer,
    /// Rows that were put back, the next one last, each with its key and other values.
    returned: Vec<(SortReason, Packer)>,
    columns: Rc<ColumnTypes>,
}

impl Tuplesort {
    /// The key's columns must be sortable.
    pub(super) fn new(columns: &Rc<ColumnTypes>, others: Vec<usize>, memory: usize) -> Self {
        let key = &columns.binding.key;
        let orders = key
            .iter()
            .map(|&column| columns.orders[column].as_ref().expect("a sortable key"));
        let (mut operators, mut collations): (Vec<Oid>, Vec<Oid>) =
            orders.map(|it| (it.less, it.collation)).unzip();
        let (mut places, mut nulls_first) =
            (Vec::from_iter(1..=key.len() as i16), vec![false; key.len()]);
        let own = [pg_sys::INT4OID, pg_sys::BYTEAOID, pg_sys::UUIDOID].map(|oid| (oid, -1));
        let types = key
            .iter()
            .map(|&it| (columns.types[it].oid, columns.types[it].typmod))
            .chain(own);
        let kilobytes = (memory / 1024).min(i32::MAX as usize) as i32;
        // SAFETY: the arrays have one entry for each sort key, and are not kept. The context outlives `self`.
        columns.memory.hold(|| unsafe {
            let descriptor = pg_sys::CreateTemplateTupleDesc((key.len() + own.len()) as i32);
            for (place, (oid, typmod)) in (1..).zip(types) {
                pg_sys::TupleDescInitEntry(descriptor, place, std::ptr::null(), oid, typmod, 0);
            }
            Self {
                state: pg_sys::tuplesort_begin_heap(
                    descriptor,
                    key.len() as i32,
                    places.as_mut_ptr(),
                    operators.as_mut_ptr(),
                    collations.as_mut_ptr(),
                    nulls_first.as_mut_ptr(),
                    kilobytes,
                    null_mut(),
                    0,
                ),
                input: pg_sys::MakeSingleTupleTableSlot(
                    descriptor,
                    &raw const pg_sys::TTSOpsVirtual,
                ),
                output: pg_sys::MakeSingleTupleTableSlot(
                    descriptor,
                    &raw const pg_sys::TTSOpsMinimalTuple,
                ),
                is_sorted: false,
                others,
                packer: Packer::default(),
                returned: Vec::new(),
                columns: columns.clone(),
            }
        })
    }

    /// # Safety
    /// `value` gives a datum of each column's type.
    #[inline]
    unsafe fn add(&mut self, reason: SortReason, value: impl Fn(usize) -> Option<Datum>) {
        assert!(!self.is_sorted, "a row put in after the sort");
        let others = self
            .others
            .iter()
            .map(|&column| (&self.columns.types[column], value(column)));
        // SAFETY: as required, and the rest are of the sort's own three types. The row is copied.
        unsafe {
            let own = match &reason {
                SortReason::Source(source) => [
                    Some((*source as i32).into()),
                    Some(self.packer.pack(others)),
                    None,
                ],
                SortReason::Key => [Some(KEY.into()), None, None],
                SortReason::Recheck => [Some(RECHECK.into()), None, None],
                SortReason::SetAside => [Some(SET_ASIDE.into()), None, None],
                SortReason::Tagged(hash) => [None, None, Some(hash.as_ptr().into())],
            };
            fill(
                self.input,
                self.columns
                    .binding
                    .key
                    .iter()
                    .map(|&column| value(column))
                    .chain(own),
            );
            pg_sys::tuplesort_puttupleslot(self.state, self.input);
        }
    }

    #[inline]
    pub(super) fn put_streamed(&mut self, reason: SortReason, row: &Streamed<'_>) {
        let values = row.values(&self.columns);
        // SAFETY: the row has checked its types.
        unsafe { self.add(reason, |column| values[column]) }
    }

    pub(super) fn put_cells(&mut self, reason: SortReason, row: &[DatumCell<'_>]) {
        let columns = self.columns.clone();
        // SAFETY: each cell checks its type.
        unsafe { self.add(reason, |column| row[column].datum(&columns.types[column])) }
    }

    fn carried(&self) -> Vec<usize> {
        [&self.columns.binding.key[..], &self.others].concat()
    }

    #[inline]
    pub(super) fn next<'b>(
        &mut self,
        cells: &Cells<'b>,
    ) -> Result<Option<(SortReason, Row<DatumCell<'b>>)>> {
        assert!(
            std::ptr::eq(cells.columns, &*self.columns),
            "a batch of other columns"
        );
        let (key, mut row) = (
            &self.columns.binding.key,
            Row::nulls(self.columns.binding.row_width()),
        );
        // SAFETY: rows are read as they were put in, and one stays in the sort's memory until the next is asked for.
        unsafe {
            if let Some((reason, packer)) = self.returned.pop() {
                return cells
                    .unpack(&self.carried(), packer.packed(), &mut row)
                    .map(|()| Some((reason, row)));
            }
            if !std::mem::replace(&mut self.is_sorted, true) {
                pg_sys::tuplesort_performsort(self.state);
            }
            if !pg_sys::tuplesort_gettupleslot(self.state, true, false, self.output, null_mut()) {
                return Ok(None);
            }
            let tuple = Tuple::of(self.output);
            for (place, &column) in key.iter().enumerate() {
                row[column] = cells.copy(column, tuple.get(place))?;
            }
            let reason = match [0, 1, 2].map(|own| tuple.get(key.len() + own)) {
                [Some(source), Some(packed), _] => {
                    cells.unpack(&self.others, packed, &mut row)?;
                    SortReason::Source(source.value() as i32 as usize)
                }
                [_, _, Some(hash)] => SortReason::Tagged(hash.cast_mut_ptr::<Hash>().read()),
                [Some(mark), ..] if mark.value() as i32 == RECHECK => SortReason::Recheck,
                [Some(mark), ..] if mark.value() as i32 == SET_ASIDE => SortReason::SetAside,
                _ => SortReason::Key,
            };
            Ok(Some((reason, row)))
        }
    }

    pub(super) fn take_back(&mut self, reason: SortReason, row: &[DatumCell<'_>]) {
        let (types, mut packer) = (&self.columns.types, Packer::default());
        let values = self
            .carried()
            .into_iter()
            .map(|column| (&types[column], row[column].datum(&types[column])));
        // SAFETY: each cell checks its type.
        unsafe { packer.pack(values) };
        self.returned.push((reason, packer));
    }
}

impl Drop for Tuplesort {
    fn drop(&mut self) {
        // After an error, the abort frees its memory and files.
        if !std::thread::panicking() {
            // SAFETY: it is not used again.
            unsafe { pg_sys::tuplesort_end(self.state) };
        }
    }
}
