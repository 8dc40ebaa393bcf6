//! A binding's values as datums: into a statement's parameters, and out of its rows with no copy.

use std::ops::ControlFlow;
use std::rc::Rc;

use bumpalo::Bump;
use pgrx::pg_sys::{self, Datum, ItemPointerData};
use scd2_core::Result;
use scd2_core::binding::Binding;
use scd2_core::data::row::Address;
use scd2_core::data::row::Row;
use scd2_core::store::{Carrier, Greatest, SortReason, Sorter};
use scd2_pg_store::session::{BulkInsert, Codec, Item, Mode, Param, Query, TypeId, changed_type};

use super::bulk::BulkWriter;
use super::bundle::{Lanes, unbundle};
use super::cast::Cast;
use super::cells::{Cells, DatumCell};
use super::columns::{ColumnTypes, Streamed};
use super::heap::check_memory;
use super::lookup::base_type;
use super::rising::RisingKeys;
use super::scope::with_portable_formats;
use super::scratch::with_scratch;
use super::sorter::Tuplesort;
use super::spi::{self, Argument, Tuple};
use super::text::content;
use super::types::Type;

pub struct Datums {
    mode: Mode,
    columns: Rc<ColumnTypes>,
}

impl Datums {
    pub(super) fn new(mode: Mode, binding: &Rc<Binding>, types: &[TypeId]) -> Result<Self> {
        Ok(Self {
            mode,
            columns: Rc::new(ColumnTypes::new(binding, types)?),
        })
    }

    /// In the current memory context, or else borrowing from the parameter.
    fn bind(&self, param: &Param<'_, DatumCell<'_>>) -> Argument {
        let types = &self.columns.types;
        // SAFETY: each cell checks its type, and each number is made a datum of its array's.
        unsafe {
            match param {
                Param::Cell(column, cell) => Argument {
                    ty: types[*column].oid,
                    value: cell.datum(&types[*column]),
                },
                Param::Cells(column, cells) => {
                    types[*column].array(cells.iter().map(|it| it.datum(&types[*column])))
                }
                Param::Bigints(numbers) => {
                    Type::plain(pg_sys::INT8OID).array(numbers.iter().map(|&it| Some(it.into())))
                }
                Param::Oids(oids) => {
                    Type::plain(pg_sys::OIDOID).array(oids.iter().map(|&it| Some(it.into())))
                }
                Param::Uuid(bytes) => Argument {
                    ty: pg_sys::UUIDOID,
                    value: Some(bytes.as_ptr().into()),
                },
                Param::Tids(numbers) => {
                    let mut tids = vec![ItemPointerData::default(); numbers.len()];
                    tids.iter_mut()
                        .zip(numbers)
                        .for_each(|(tid, &number)| pgrx::itemptr::u64_to_item_pointer(number, tid));
                    Type::plain(pg_sys::TIDOID)
                        .array(tids.iter().map(|tid| Some(std::ptr::from_ref(tid).into())))
                }
            }
        }
    }

    fn cast(&self, from: TypeId, column: usize) -> Option<Cast> {
        Cast::new(
            &Type::of(from),
            &self.columns.types[column],
            self.columns.zone,
        )
    }

    #[cold]
    fn require_types(&self, tuple: &Tuple<'_>, items: &[(usize, Item)]) -> Result<()> {
        let found = tuple.types();
        let expected = |item| match item {
            Item::Column(column) => self.columns.types[column].oid,
            Item::Assigned(_, from) => from.oid.into(),
            Item::Number => pg_sys::INT8OID,
            Item::TableOid => pg_sys::OIDOID,
            Item::Tid => pg_sys::TIDOID,
        };
        if items
            .iter()
            .all(|&(place, item)| base_type(found[place].0, -1).0 == expected(item))
        {
            return Ok(());
        }
        Err(changed_type())
    }
}

impl Codec for Datums {
    type Bulk = BulkWriter;

    fn can_assign(&self, from: TypeId, column: usize) -> bool {
        with_scratch(|| self.cast(from, column).is_some())
    }

    fn stream(
        &self,
        Query {
            sql,
            params,
            is_forwarded,
        }: Query<'_, DatumCell<'_>>,
        items: &[(usize, Item)],
        mut each: impl FnMut(i64, &Streamed<'_>) -> Result<ControlFlow<()>>,
    ) -> Result<u64> {
        with_scratch(|| {
            let (mut plain, mut casts, mut extras) = (Vec::new(), Vec::new(), Vec::new());
            for &(place, item) in items {
                match item {
                    Item::Column(column) => plain.push((place, column)),
                    Item::Assigned(column, from) => casts.push((
                        place,
                        column,
                        self.cast(from, column).ok_or_else(changed_type)?,
                    )),
                    _ => extras.push((place, item)),
                }
            }
            let (mut values, mut is_checked) = (vec![None; self.columns.types.len()], false);
            let receive = |tuple: &Tuple<'_>| {
                if !std::mem::replace(&mut is_checked, true) {
                    self.require_types(tuple, items)?;
                }
                plain
                    .iter()
                    .for_each(|&(place, column)| values[column] = tuple.get(place));
                let (mut number, mut address) = (0, Address::default());
                // SAFETY: each place has been checked to have its item's type, and a cast gives its column's.
                let row = unsafe {
                    for (place, column, cast) in &casts {
                        values[*column] = tuple
                            .get(*place)
                            .and_then(|value| cast.apply(value, self.columns.name(*column)));
                    }
                    for &(place, item) in &extras {
                        match (item, tuple.get(place)) {
                            (Item::Number, Some(value)) => number = value.value() as i64,
                            (Item::TableOid, Some(value)) => address.table = value.value() as u32,
                            (Item::Tid, Some(value)) => {
                                address.row = pgrx::itemptr::item_pointer_to_u64(
                                    value.cast_mut_ptr::<ItemPointerData>().read(),
                                )
                            }
                            _ => {}
                        }
                    }
                    Streamed::new(&self.columns, &values, address)
                };
                each(number, &row)
            };
            let params: Vec<_> = params.iter().map(|param| self.bind(param)).collect();
            // SAFETY: each parameter was bound with its own type.
            let run = || unsafe { spi::stream(self.mode, sql, &params, receive) };
            // Citus sends parameters in the session's formats, which a worker does not share.
            if is_forwarded {
                with_portable_formats(run)
            } else {
                run()
            }
        })
    }

    fn stream_bundled(
        &self,
        query: &dyn Fn(u32) -> String,
        params: &[Param<'_, DatumCell<'_>>],
        columns: &[usize],
        mut each: impl FnMut(&Streamed<'_>) -> Result<()>,
    ) -> Result<bool> {
        let types = Vec::from_iter(columns.iter().map(|&it| &self.columns.types[it]));
        let Some(lanes) = Lanes::create(&types) else {
            return Ok(false);
        };
        let mut values = vec![None; self.columns.types.len()];
        // SAFETY: `scd2_bundle` has checked its arguments against the lanes' types.
        let mut take = |bundle: &[u8]| unsafe {
            unbundle(bundle, columns, &types, &mut values, |row| {
                check_memory();
                each(&Streamed::new(&self.columns, row, Address::default()))
            })
        };
        // SAFETY: each parameter is bound with its own type, and the query gives bytea.
        with_scratch(|| unsafe {
            let params: Vec<_> = params.iter().map(|param| self.bind(param)).collect();
            spi::stream(self.mode, &query(lanes.handle()), &params, |tuple| {
                take(tuple.get(0).map_or(&[], |it| content(it))).map(ControlFlow::Continue)
            })?;
            lanes.remainders().try_for_each(|bundle| take(&bundle))
        })?;
        Ok(true)
    }

    fn count_in_order(&self, sql: &str, items: &[(usize, Item)]) -> Result<Option<u64>> {
        let query = Query {
            sql,
            params: &[],
            is_forwarded: false,
        };
        let (mut rising, mut rows) = (RisingKeys::new(&self.columns), Some(0));
        self.stream(query, items, |_, row| {
            rows = rows.filter(|_| rising.takes(row)).map(|it| it + 1);
            Ok(rows.map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(())))
        })?;
        Ok(rows)
    }

    fn bulk(&self, insert: BulkInsert<'_>) -> Option<BulkWriter> {
        BulkWriter::new(&self.columns, insert)
    }

    #[inline]
    fn stage(&self, bulk: &mut BulkWriter, row: &Streamed<'_>, others: &[DatumCell<'_>]) {
        bulk.stage_streamed(row, others);
    }

    fn fill(&self, bulk: &mut BulkWriter, rows: &[&[DatumCell<'_>]], first: i64) -> Result<()> {
        bulk.insert(rows, first);
        Ok(())
    }
}

impl Carrier for Datums {
    type Cell<'b> = DatumCell<'b>;
    type Host<'b> = Cells<'b>;
    type Scanned<'r> = Streamed<'r>;
    type Sorter = Tuplesort;
    type Greatest = GreatestDatum;

    fn batch<T>(&self, work: impl for<'b> FnOnce(&Cells<'b>) -> T) -> T {
        let arena = Bump::with_capacity(64 << 10);
        with_scratch(|| work(&Cells::new(&self.columns, &arena)))
    }

    #[inline]
    fn bytes(cells: &Cells<'_>) -> usize {
        cells.arena.allocated_bytes()
    }

    #[inline]
    fn keep<'b>(
        cells: &Self::Host<'b>,
        row: &Streamed<'_>,
        columns: &[usize],
    ) -> Result<Row<Self::Cell<'b>>> {
        let values = row.values(cells.columns);
        let mut kept = Row::nulls(cells.columns.binding.width_for(columns));
        // SAFETY: the row has checked its types.
        unsafe { cells.copy_row(columns, values, &mut kept) }?;
        kept.address = row.address;
        Ok(kept)
    }

    fn equals_by_bytes(&self, column: usize) -> bool {
        self.columns.types[column].equals_by_bytes()
    }

    fn sorter(&self, others: Vec<usize>, memory: usize) -> Result<Tuplesort> {
        Ok(Tuplesort::new(&self.columns, others, memory))
    }

    fn greatest(&self, column: usize) -> Result<GreatestDatum> {
        Ok(GreatestDatum {
            columns: self.columns.clone(),
            column,
            arena: Bump::new(),
            value: None,
        })
    }
}

impl Sorter<Datums> for Tuplesort {
    #[inline]
    fn put(&mut self, origin: SortReason, row: &Streamed<'_>) {
        self.put_streamed(origin, row);
    }

    fn mark(&mut self, origin: SortReason, row: &[DatumCell<'_>]) {
        self.put_cells(origin, row);
    }

    #[inline]
    fn take<'b>(
        &mut self,
        cells: &<Datums as Carrier>::Host<'b>,
    ) -> Result<Option<(SortReason, Row<<Datums as Carrier>::Cell<'b>>)>> {
        self.next(cells)
    }

    fn put_back(&mut self, origin: SortReason, row: &Row<DatumCell<'_>>) {
        self.take_back(origin, row);
    }
}

pub struct GreatestDatum {
    columns: Rc<ColumnTypes>,
    column: usize,
    arena: Bump,
    /// In the arena.
    value: Option<Datum>,
}

impl Greatest<Datums> for GreatestDatum {
    fn offer(&mut self, row: &Streamed<'_>) {
        let (ty, order) = (
            &self.columns.types[self.column],
            &self.columns.orders[self.column],
        );
        // SAFETY: the row has checked its types, and the peak is a copy of such a value.
        unsafe {
            if let Some((value, order)) = row.values(&self.columns)[self.column].zip(order.as_ref())
                && self
                    .value
                    .is_none_or(|peak| order.compare(value, peak).is_gt())
            {
                self.arena.reset();
                self.value = Some(ty.copy(value, &self.arena));
            }
        }
    }

    fn text(&self) -> Result<Option<String>> {
        // SAFETY: the peak is of the column's type.
        Ok(self
            .value
            .map(|value| unsafe { self.columns.types[self.column].print(value) }))
    }
}
