//! Postgres values as the cells that the rules work on.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::convert::identity;
use std::marker::PhantomData;
use std::slice::from_mut;

use bumpalo::Bump;
use pgrx::pg_sys::{self, Datum, Oid};
use scd2_core::data::canonical::{self, Tag};
use scd2_core::data::hash::to_uuid;
use scd2_core::data::row::Cell;
use scd2_core::rules::host::{Host, Scalar, Spelling};
use scd2_core::{Code, Error, Result, SqlType};

use super::columns::ColumnTypes;
use super::packed::unpack;
use super::types::Type;

/// A datum and its canonical bytes, both in the arena of the batch `'b`. It knows its type, and gives
/// its datum to no other.
#[derive(Clone, Copy)]
pub struct DatumCell<'b> {
    datum: usize,
    canonical: *const u8,
    length: u32,
    ty: Oid,
    arena: PhantomData<&'b Bump>,
}

impl Cell for DatumCell<'_> {
    const NULL: Self = Self {
        datum: 0,
        canonical: canonical::NULL.as_ptr(),
        length: canonical::NULL.len() as u32,
        ty: Oid::INVALID,
        arena: PhantomData,
    };

    #[inline]
    fn is_null(&self) -> bool {
        self.ty == Oid::INVALID
    }

    #[inline]
    fn canonical(&self) -> &[u8] {
        // SAFETY: these are the parts of a slice that outlives `'b`.
        unsafe { std::slice::from_raw_parts(self.canonical, self.length as usize) }
    }
}

impl DatumCell<'_> {
    #[inline]
    pub(super) fn datum(&self, ty: &Type) -> Option<Datum> {
        self.datum_of(ty.oid)
    }

    #[inline]
    pub(super) fn datum_of(&self, ty: Oid) -> Option<Datum> {
        if self.ty == ty {
            return Some(self.datum.into());
        }
        assert!(self.is_null(), "a cell of another column's type");
        None
    }
}

/// Makes and reads the cells of one batch.
pub struct Cells<'b> {
    pub(super) columns: &'b ColumnTypes,
    pub(super) arena: &'b Bump,
    /// Canonical bytes on their way to the arena, and each value's length.
    buffers: RefCell<(Vec<u8>, Vec<u32>)>,
    spelling: std::cell::Cell<Spelling>,
}

impl<'b> Cells<'b> {
    pub(super) fn new(columns: &'b ColumnTypes, arena: &'b Bump) -> Self {
        Self {
            columns,
            arena,
            buffers: RefCell::default(),
            spelling: Spelling::Session.into(),
        }
    }

    /// Copies a value of a column into the batch.
    ///
    /// # Safety
    /// The datum is of the column's type.
    #[inline]
    pub(super) unsafe fn copy(&self, column: usize, datum: Option<Datum>) -> Result<DatumCell<'b>> {
        let mut cell = DatumCell::NULL;
        let datum = datum.map(|datum| {
            // SAFETY: as required.
            unsafe { self.columns.types[column].copy(datum, self.arena) }
        });
        // SAFETY: as required, and the copy is in the arena.
        unsafe { self.adopt(&[column], [datum].into_iter(), from_mut(&mut cell), |_| 0) }?;
        Ok(cell)
    }

    /// Makes cells of these columns' values, with one allocation for all their canonical bytes.
    ///
    /// # Safety
    /// Each datum is of its column's type, and already in the arena.
    #[inline(always)]
    unsafe fn adopt(
        &self,
        columns: &[usize],
        datums: impl Iterator<Item = Option<Datum>>,
        row: &mut [DatumCell<'b>],
        place: impl Fn(usize) -> usize,
    ) -> Result<()> {
        let (buffer, lengths) = &mut *self.buffers.borrow_mut();
        buffer.clear();
        lengths.clear();
        for (&column, datum) in columns.iter().zip(datums) {
            let start = buffer.len();
            // SAFETY: as required.
            unsafe { self.columns.encode(column, datum, buffer) }?;
            lengths.push(u32::try_from(buffer.len() - start).map_err(|_| self.too_long(column))?);
            row[place(column)] = datum.map_or(Cell::NULL, |datum| DatumCell {
                datum: datum.value(),
                ty: self.columns.types[column].oid,
                ..Cell::NULL
            });
        }
        let mut canonical = self.arena.alloc_slice_copy(buffer).as_ptr();
        for (&column, &length) in columns.iter().zip(&*lengths) {
            let cell = &mut row[place(column)];
            (cell.canonical, cell.length) = (canonical, length);
            canonical = canonical.wrapping_add(length as usize);
        }
        Ok(())
    }

    #[cold]
    fn too_long(&self, column: usize) -> Error {
        let name = self.columns.name(column);
        let message = format!("column \"{name}\" has a value of over 4 GB");
        Error::new(Code::LimitExceeded, message)
    }

    /// Copies these columns' values into the batch, and into a row.
    ///
    /// # Safety
    /// There is a value of each column's type.
    #[inline]
    pub(super) unsafe fn copy_row(
        &self,
        columns: &[usize],
        values: &[Option<Datum>],
        row: &mut [DatumCell<'b>],
    ) -> Result<()> {
        let types = &self.columns.types;
        // SAFETY: as required, and the copies are in the arena.
        unsafe {
            let copy = |&it: &usize| values[it].map(|datum| types[it].copy(datum, self.arena));
            self.adopt(columns, columns.iter().map(copy), row, identity)
        }
    }

    /// Copies packed values into the batch, and into a row.
    ///
    /// # Safety
    /// They were packed as values of these columns.
    #[inline]
    pub(super) unsafe fn unpack(
        &self,
        columns: &[usize],
        packed: Datum,
        row: &mut [DatumCell<'b>],
    ) -> Result<()> {
        let types = columns.iter().map(|&column| &self.columns.types[column]);
        // SAFETY: as required, and unpacking copies them into the arena.
        unsafe { self.adopt(columns, unpack(packed, types, self.arena), row, identity) }
    }

    fn spelled<T>(&self, ty: &Type, convert: impl FnOnce() -> T) -> T {
        match self.spelling.get() {
            Spelling::Portable => ty.portably(convert),
            Spelling::Session | Spelling::Unrecorded => convert(),
        }
    }
}

impl<'b> Host for Cells<'b> {
    type Cell = DatumCell<'b>;

    fn can_return_json(&self, json: &str) -> bool {
        super::text::is_jsonb(json)
    }

    #[inline]
    fn make(&self, column: usize, scalar: Scalar) -> Result<DatumCell<'b>> {
        let ty = self.columns.types[column].oid;
        let cell = |datum: usize, canonical: &[u8]| DatumCell {
            datum,
            canonical: canonical.as_ptr(),
            length: canonical.len() as u32,
            ty,
            arena: PhantomData,
        };
        let ticks = match scalar {
            Scalar::Ticks(ticks) => ticks,
            Scalar::Uuid(bytes) if ty == pg_sys::UUIDOID => {
                // A uuid needs no alignment, so its datum can point into its canonical bytes.
                let canonical = self.arena.alloc(canonical::of_uuid(&bytes));
                return Ok(cell(canonical[1..].as_ptr().expose_provenance(), canonical));
            }
            Scalar::Uuid(bytes) => return self.parse(column, &to_uuid(bytes)),
        };
        let tag = match ty {
            pg_sys::INT2OID if i16::try_from(ticks).is_ok() => Tag::Integer,
            pg_sys::INT4OID if i32::try_from(ticks).is_ok() => Tag::Integer,
            pg_sys::INT8OID => Tag::Integer,
            pg_sys::TIMESTAMPOID => Tag::Timestamp,
            pg_sys::TIMESTAMPTZOID => Tag::Timestamptz,
            pg_sys::DATEOID => {
                let days = ticks.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
                // SAFETY: it is a date.
                return unsafe { self.copy(column, Some(days.into())) };
            }
            // Postgres words what does not fit.
            _ => return self.parse(column, &ticks.to_string()),
        };
        let canonical = self.arena.alloc(canonical::of_i64(tag, ticks));
        Ok(cell(Datum::from(ticks).value(), canonical))
    }

    fn parse(&self, column: usize, text: &str) -> Result<DatumCell<'b>> {
        let (name, ty) = (self.columns.name(column), &self.columns.types[column]);
        let datum = self.spelled(ty, || ty.parse(text, self.columns.zone, name));
        // SAFETY: the column's type has just made the datum.
        unsafe {
            // Another locale's amount may be read without complaint, as a hundred times as much.
            if self.spelling.get() == Spelling::Unrecorded
                && ty.holds_money()
                && ty.print(datum) != text
            {
                let message = format!("column \"{name}\" was journalled under another lc_monetary");
                return Err(Error::new(Code::CannotUndo, message).hint(
                    "Set lc_monetary as it was for the load, so that its journal can be converted.",
                ));
            }
            self.copy(column, Some(datum))
        }
    }

    fn cast_text(&self, column: usize, cell: &DatumCell<'b>) -> Option<String> {
        let columns = self.columns;
        let (_, cast) = columns.text_casts.iter().find(|(it, _)| *it == column)?;
        // SAFETY: the cast is from the column's type to varchar.
        unsafe {
            let text = cast.apply(cell.datum(&columns.types[column])?, columns.name(column));
            Some(text.map_or_else(String::new, |text| columns.varchar.print(text)))
        }
    }

    fn text(&self, column: usize, cell: &DatumCell<'b>) -> Result<String> {
        let ty = &self.columns.types[column];
        let integer = canonical::as_i64(cell.canonical(), Tag::Integer);
        let integer =
            integer.filter(|_| SqlType::is_integer(&self.columns.binding.columns[column].ty));
        // SAFETY: the cell has checked its type.
        let print = || {
            cell.datum(ty)
                .map(|datum| self.spelled(ty, || unsafe { ty.print(datum) }))
        };
        Ok(integer
            .map(|it| it.to_string())
            .or_else(print)
            .unwrap_or_default())
    }

    fn compare(&self, column: usize, a: &DatumCell<'b>, b: &DatumCell<'b>) -> Ordering {
        let ty = &self.columns.types[column];
        match (&self.columns.orders[column], a.datum(ty), b.datum(ty)) {
            // SAFETY: the cells have checked their type.
            (Some(order), Some(a), Some(b)) => unsafe { order.compare(a, b) },
            _ => a.canonical().cmp(b.canonical()),
        }
    }

    fn spelling<T>(&self, spelling: Spelling, work: impl FnOnce() -> T) -> T {
        let outer = self.spelling.replace(spelling);
        let result = work();
        self.spelling.set(outer);
        result
    }
}
