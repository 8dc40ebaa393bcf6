//! Datums into canonical bytes, read in place wherever the type is known.

use std::ffi::CStr;
use std::ptr::null_mut;

use pgrx::pg_sys::{self, Datum, Oid};
use scd2_core::Result;
use scd2_core::data::canonical::{self as put, Sign, Tag};
use scd2_core::data::time::{INFINITY, MINUS_INFINITY};

use super::encoding::{is_utf8, utf8_bytes};
use super::heap::{check_memory, require_room_for_value};
use super::output::Output;
use super::text::content;

unsafe extern "C-unwind" {
    fn multirange_deserialize(
        range: *mut pg_sys::TypeCacheEntry,
        multirange: *const pg_sys::varlena,
        count: *mut i32,
        ranges: *mut *mut *mut pg_sys::RangeType,
    );
}

pub(super) enum Encoder {
    Bool,
    Int2,
    Int4,
    /// bigint, money, timestamp and timestamptz.
    Int8(Tag),
    Float4,
    Float8,
    Numeric,
    Text {
        padded: bool,
        converts: bool,
    },
    /// A literal that was given no type.
    CString,
    Bytea,
    Date,
    Uuid,
    Json(Output),
    Array(Box<Encoder>),
    Composite(Fields),
    Range(Box<Encoder>, *mut pg_sys::TypeCacheEntry),
    Multirange(Box<Encoder>),
    Printed(Output),
}

/// The encoders of a composite's fields. An anonymous record says its type only in each value.
#[derive(Default)]
pub(super) struct Fields(std::cell::RefCell<Option<Storage>>);

struct Storage {
    row_type: (Oid, i32),
    /// A named type's cache entry, and the version of its fields, which `ALTER TYPE` can change in mid-query.
    version: Option<(*mut pg_sys::TypeCacheEntry, u64)>,
    descriptor: pg_sys::TupleDesc,
    /// `None` for a dropped column.
    encoders: Vec<Option<Encoder>>,
    values: Vec<Datum>,
    nulls: Vec<bool>,
}

impl Encoder {
    /// What it allocates lives in `owner`, which must outlive it.
    pub fn new(ty: Oid, owner: pg_sys::MemoryContext) -> Self {
        // SAFETY: catalog lookups of a valid type. Type cache entries are never freed.
        unsafe {
            pg_sys::check_stack_depth();
            let ty = pg_sys::getBaseType(ty);
            let inner = |ty| Box::new(Self::new(ty, owner));
            match ty {
                pg_sys::BOOLOID => Self::Bool,
                pg_sys::INT2OID => Self::Int2,
                pg_sys::INT4OID => Self::Int4,
                pg_sys::INT8OID | pg_sys::MONEYOID => Self::Int8(Tag::Integer),
                pg_sys::TIMESTAMPOID => Self::Int8(Tag::Timestamp),
                pg_sys::TIMESTAMPTZOID => Self::Int8(Tag::Timestamptz),
                pg_sys::FLOAT4OID => Self::Float4,
                pg_sys::FLOAT8OID => Self::Float8,
                pg_sys::NUMERICOID => Self::Numeric,
                pg_sys::TEXTOID | pg_sys::VARCHAROID | pg_sys::BPCHAROID => Self::Text {
                    padded: ty == pg_sys::BPCHAROID,
                    converts: !is_utf8(),
                },
                pg_sys::UNKNOWNOID | pg_sys::CSTRINGOID => Self::CString,
                pg_sys::BYTEAOID => Self::Bytea,
                pg_sys::DATEOID => Self::Date,
                pg_sys::UUIDOID => Self::Uuid,
                pg_sys::JSONOID | pg_sys::JSONBOID => Self::Json(Output::new(ty, owner)),
                _ if pg_sys::type_is_rowtype(ty) => Self::Composite(Fields::default()),
                _ if pg_sys::type_is_range(ty) => Self::Range(
                    inner(pg_sys::get_range_subtype(ty)),
                    pg_sys::lookup_type_cache(ty, pg_sys::TYPECACHE_RANGE_INFO as i32),
                ),
                _ if pg_sys::type_is_multirange(ty) => {
                    Self::Multirange(inner(pg_sys::get_multirange_range(ty)))
                }
                _ => match pg_sys::get_element_type(ty) {
                    Oid::INVALID => Self::Printed(Output::new(ty, owner)),
                    element => Self::Array(inner(element)),
                },
            }
        }
    }

    /// # Safety
    /// `datum` is of the encoder's type, and `owner` is the context that it was made with.
    #[inline(always)]
    pub unsafe fn encode(
        &self,
        datum: Option<Datum>,
        out: &mut Vec<u8>,
        owner: pg_sys::MemoryContext,
    ) -> Result<()> {
        let Some(datum) = datum else {
            put::put_null(out);
            return Ok(());
        };
        let word = datum.value();
        // SAFETY: each arm reads the datum as the type that chose that arm.
        unsafe {
            match self {
                Self::Text {
                    padded: false,
                    converts: false,
                } => put::put_sized(out, Tag::Text, content(datum)),
                Self::Bool => put::put_bool(out, word as u8 != 0),
                Self::Int2 => put::put_i64(out, Tag::Integer, (word as i16).into()),
                Self::Int4 => put::put_i64(out, Tag::Integer, (word as i32).into()),
                Self::Int8(tag) => put::put_i64(out, *tag, word as i64),
                Self::Date => put::put_i64(out, Tag::Date, days(word as i32)),
                Self::Uuid => put::put_uuid(out, &*datum.cast_mut_ptr()),
                Self::Numeric => numeric(content(datum), out),
                _ => return self.encode_rare(datum, out, owner),
            }
        }
        Ok(())
    }

    #[inline(never)]
    unsafe fn encode_rare(
        &self,
        datum: Datum,
        out: &mut Vec<u8>,
        owner: pg_sys::MemoryContext,
    ) -> Result<()> {
        check_memory();
        // SAFETY: as for `encode`.
        unsafe {
            match self {
                Self::Text { padded, .. } => {
                    let text = utf8_bytes(content(datum));
                    let end = text
                        .iter()
                        .rposition(|&byte| !*padded || byte != b' ')
                        .map_or(0, |last| last + 1);
                    put::put_sized(out, Tag::Text, &text[..end]);
                }
                Self::Float4 => put::put_float(out, f32::from_bits(datum.value() as u32)),
                Self::Float8 => put::put_float(out, f64::from_bits(datum.value() as u64)),
                Self::CString => {
                    let text = utf8_bytes(CStr::from_ptr(datum.cast_mut_ptr()).to_bytes());
                    require_room_for_value(text.len());
                    put::put_sized(out, Tag::Text, text);
                }
                Self::Bytea => put::put_sized(out, Tag::Bytes, content(datum)),
                Self::Json(output) => put::put_json(out, output.print(datum))?,
                Self::Printed(output) => put::put_sized(out, Tag::Text, output.print(datum)),
                Self::Array(element) => array(element, datum, out, owner)?,
                Self::Composite(fields) => {
                    put::put_nested(out, Tag::Composite, |out| fields.encode(datum, out, owner))?
                }
                Self::Range(bound, cache) => range(bound, *cache, datum, out, owner)?,
                Self::Multirange(range) => multirange(range, datum, out, owner)?,
                _ => self.encode(Some(datum), out, owner)?,
            }
        }
        Ok(())
    }

    /// Writes the fields of a composite or the items of an array one after another, or else the value itself.
    ///
    /// # Safety
    /// As for [`Encoder::encode`].
    pub unsafe fn spread(
        &self,
        datum: Option<Datum>,
        out: &mut Vec<u8>,
        owner: pg_sys::MemoryContext,
        arrays: bool,
    ) -> Result<()> {
        // SAFETY: as required.
        unsafe {
            match (self, datum) {
                (Self::Composite(fields), Some(datum)) => fields.encode(datum, out, owner),
                (Self::Array(element), Some(datum)) if arrays => items(datum)
                    .1
                    .try_for_each(|item| element.encode(item, out, owner)),
                _ => self.encode(datum, out, owner),
            }
        }
    }
}

fn days(date: i32) -> i64 {
    match date {
        i32::MIN => MINUS_INFINITY,
        i32::MAX => INFINITY,
        days => days.into(),
    }
}

/// Reads numeric's stored form, which `pg_upgrade` obliges Postgres to keep (see numeric.c).
#[inline]
fn numeric(stored: &[u8], out: &mut Vec<u8>) {
    let mut words = stored
        .as_chunks()
        .0
        .iter()
        .map(|&word| u16::from_ne_bytes(word));
    let header = words.next().unwrap_or_default();
    let sign = |negative| if negative { Sign::Minus } else { Sign::Plus };
    let (sign, weight) = match header >> 12 {
        0xC => (Sign::NaN, 0),
        0xD => (Sign::PlusInfinity, 0),
        0xF => (Sign::MinusInfinity, 0),
        // The short form has a signed weight in its low seven bits.
        0x8..=0xB => (
            sign(header & 0x2000 != 0),
            i32::from((header << 9) as i16 >> 9),
        ),
        _ => (
            sign(header & 0x4000 != 0),
            i32::from(words.next().unwrap_or_default() as i16),
        ),
    };
    let mut few = [0; 8];
    match few.get_mut(..words.len()) {
        Some(digits) => {
            digits
                .iter_mut()
                .zip(words)
                .for_each(|(to, word)| *to = word);
            put::put_decimal(out, sign, weight, digits);
        }
        None => put::put_decimal(out, sign, weight, &Vec::from_iter(words)),
    }
}

/// An array's dimensions then lower bounds, and its items.
unsafe fn items<'a>(datum: Datum) -> (&'a [i32], impl Iterator<Item = Option<Datum>>) {
    // SAFETY: a detoasted array has its dimensions and lower bounds straight after its header.
    unsafe {
        let array = pg_sys::pg_detoast_datum(datum.cast_mut_ptr()).cast::<pg_sys::ArrayType>();
        let shape = std::slice::from_raw_parts(array.add(1).cast(), 2 * (*array).ndim as usize);
        let (mut size, mut by_value, mut align) = (0, false, 0);
        pg_sys::get_typlenbyvalalign(
            (*array).elemtype,
            &raw mut size,
            &raw mut by_value,
            &raw mut align,
        );
        let (mut values, mut nulls, mut count) = (null_mut(), null_mut(), 0);
        pg_sys::deconstruct_array(
            array,
            (*array).elemtype,
            size.into(),
            by_value,
            align,
            &raw mut values,
            &raw mut nulls,
            &raw mut count,
        );
        (
            shape,
            (0..count as usize).map(move |item| {
                check_memory();
                (!*nulls.add(item)).then(|| *values.add(item))
            }),
        )
    }
}

unsafe fn array(
    element: &Encoder,
    datum: Datum,
    out: &mut Vec<u8>,
    owner: pg_sys::MemoryContext,
) -> Result<()> {
    fn nest(
        sizes: &[i32],
        out: &mut Vec<u8>,
        item: &mut dyn FnMut(&mut Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        put::put_nested(out, Tag::Array, |out| match sizes {
            [] => Ok(()),
            [size] => (0..*size).try_for_each(|_| item(out)),
            [size, inner @ ..] => (0..*size).try_for_each(|_| nest(inner, out, item)),
        })
    }
    // SAFETY: the datum is an array of the element encoder's type.
    let (shape, mut items) = unsafe { items(datum) };
    let (sizes, lower_bounds) = shape.split_at(shape.len() / 2);
    // SAFETY: likewise.
    let mut item =
        |out: &mut Vec<u8>| unsafe { element.encode(items.next().flatten(), out, owner) };
    if lower_bounds.iter().all(|&bound| bound == 1) {
        return nest(sizes, out, &mut item);
    }
    put::put_nested(out, Tag::ShiftedArray, |out| {
        lower_bounds
            .iter()
            .for_each(|&bound| put::put_i64(out, Tag::Integer, bound.into()));
        nest(sizes, out, &mut item)
    })
}

unsafe fn range(
    bound: &Encoder,
    cache: *mut pg_sys::TypeCacheEntry,
    datum: Datum,
    out: &mut Vec<u8>,
    owner: pg_sys::MemoryContext,
) -> Result<()> {
    let (mut lower, mut upper, mut empty) = (
        pg_sys::RangeBound::default(),
        pg_sys::RangeBound::default(),
        false,
    );
    // SAFETY: the datum is a range of the cache entry's type, whose bounds the encoder reads.
    unsafe {
        pg_sys::range_deserialize(
            cache,
            pg_sys::pg_detoast_datum(datum.cast_mut_ptr()).cast(),
            &raw mut lower,
            &raw mut upper,
            &raw mut empty,
        );
        put::put_nested(out, Tag::Range, |out| {
            let bounds: &[_] = if empty { &[] } else { &[lower, upper] };
            bounds
                .iter()
                .try_for_each(|end| bound.encode((!end.infinite).then_some(end.val), out, owner))?;
            bounds
                .iter()
                .for_each(|end| put::put_bool(out, end.inclusive));
            Ok(())
        })
    }
}

unsafe fn multirange(
    range: &Encoder,
    datum: Datum,
    out: &mut Vec<u8>,
    owner: pg_sys::MemoryContext,
) -> Result<()> {
    let Encoder::Range(_, cache) = range else {
        unreachable!("a multirange is made of ranges")
    };
    let (mut count, mut ranges) = (0, null_mut());
    // SAFETY: the datum is a multirange of that range type, and the closure only borrows.
    unsafe {
        let whole = pg_sys::pg_detoast_datum(datum.cast_mut_ptr());
        super::error::catching(|| {
            multirange_deserialize(*cache, whole, &raw mut count, &raw mut ranges)
        })
        .unwrap_or_else(|caught| caught.throw());
        put::put_nested(out, Tag::Array, |out| {
            (0..count as usize)
                .try_for_each(|item| range.encode(Some((*ranges.add(item)).into()), out, owner))
        })
    }
}

impl Fields {
    unsafe fn encode(
        &self,
        datum: Datum,
        out: &mut Vec<u8>,
        owner: pg_sys::MemoryContext,
    ) -> Result<()> {
        // SAFETY: a composite datum is a heap tuple that names its own row type.
        unsafe {
            pg_sys::check_stack_depth();
            let header = pg_sys::pg_detoast_datum(datum.cast_mut_ptr())
                .cast::<pg_sys::HeapTupleHeaderData>();
            let own = (*header).t_choice.t_datum;
            let mut cached = self.0.borrow_mut();
            let row_type = (own.datum_typeid, own.datum_typmod);
            let storage = match &mut *cached {
                Some(storage)
                    if storage.row_type == row_type
                        && storage.version.is_none_or(|(cache, version)| {
                            (*cache).tupDesc_identifier == version
                        }) =>
                {
                    storage
                }
                other => other.insert(Storage::new(row_type, owner)),
            };
            let mut tuple = pg_sys::HeapTupleData {
                t_len: pgrx::varsize_4b(header.cast()) as u32,
                t_data: header,
                ..Default::default()
            };
            pg_sys::heap_deform_tuple(
                &raw mut tuple,
                storage.descriptor,
                storage.values.as_mut_ptr(),
                storage.nulls.as_mut_ptr(),
            );
            for ((encoder, &value), &null) in storage
                .encoders
                .iter()
                .zip(&storage.values)
                .zip(&storage.nulls)
            {
                if let Some(encoder) = encoder {
                    encoder.encode((!null).then_some(value), out, owner)?;
                }
            }
        }
        Ok(())
    }
}

impl Storage {
    unsafe fn new(row_type: (Oid, i32), owner: pg_sys::MemoryContext) -> Self {
        // SAFETY: the descriptor is copied into `owner`, which outlives the storage.
        unsafe {
            let outer = pg_sys::MemoryContextSwitchTo(owner);
            let descriptor = pg_sys::lookup_rowtype_tupdesc_copy(row_type.0, row_type.1);
            pg_sys::MemoryContextSwitchTo(outer);
            let attributes = pgrx::PgTupleDesc::from_pg_unchecked(descriptor);
            let encoders: Vec<_> = attributes
                .iter()
                .map(|it| (!it.attisdropped).then(|| Encoder::new(it.atttypid, owner)))
                .collect();
            let cache = (row_type.0 != pg_sys::RECORDOID)
                .then(|| pg_sys::lookup_type_cache(row_type.0, pg_sys::TYPECACHE_TUPDESC as i32));
            Self {
                row_type,
                version: cache.map(|cache| (cache, (*cache).tupDesc_identifier)),
                descriptor,
                values: vec![Datum::from(0); encoders.len()],
                nulls: vec![true; encoders.len()],
                encoders,
            }
        }
    }
}
