//! A column's type: reading, printing, copying, ordering and collecting its values.

use std::cell::{OnceCell, UnsafeCell};
use std::cmp::Ordering;
use std::ffi::{CStr, c_char};

use bumpalo::Bump;
use pgrx::pg_sys::{self, Datum, Oid};
use scd2_core::Result;
use scd2_pg_store::session::TypeId;

use super::encode::Encoder;
use super::encoding::{decode, to_server};
use super::error::catching;
use super::formats::{PinnedFormats, ServerZone};
use super::heap::check_memory;
use super::lookup::{base_type, each_part, less_than};
use super::output::{Output, function};
use super::scope::{with_catalog_path, with_plain_money};
use super::spi::Argument;
use super::text::{text_datum, varlena};

unsafe extern "C-unwind" {
    fn InputFunctionCall(
        function: *mut pg_sys::FmgrInfo,
        text: *mut c_char,
        param: Oid,
        typmod: i32,
    ) -> Datum;
}

/// A type with its domains stripped. It lives no longer than the memory context it was made in.
///
/// Its unsafe methods ask one thing: that each datum is of this type, and still alive.
pub(super) struct Type {
    pub oid: Oid,
    pub typmod: i32,
    pub(super) collation: Oid,
    size: i16,
    by_value: bool,
    align: c_char,
    /// Invalid where values must travel as text, since they are arrays themselves.
    array_type: Oid,
    owner: pg_sys::MemoryContext,
    encoder: Encoder,
    output: OnceCell<Output>,
    input: OnceCell<(*mut pg_sys::FmgrInfo, Oid)>,
    follows: OnceCell<Follows>,
}

/// The settings that a type's text follows, besides those that are always pinned.
#[derive(Clone, Copy, Default)]
struct Follows {
    lc_monetary: bool,
    search_path: bool,
}

impl Follows {
    fn add(&mut self, ty: Oid) {
        each_part(ty, &mut |part| match part {
            pg_sys::MONEYOID => self.lc_monetary = true,
            pg_sys::REGCLASSOID
            | pg_sys::REGCOLLATIONOID
            | pg_sys::REGCONFIGOID
            | pg_sys::REGDICTIONARYOID
            | pg_sys::REGOPEROID
            | pg_sys::REGOPERATOROID
            | pg_sys::REGPROCOID
            | pg_sys::REGPROCEDUREOID
            | pg_sys::REGTYPEOID => self.search_path = true,
            _ => {}
        });
    }
}

impl Type {
    pub(super) fn new(oid: Oid, typmod: i32, collation: Oid) -> Self {
        let (oid, typmod) = base_type(oid, typmod);
        let (mut size, mut by_value, mut align) = (0, false, 0);
        // SAFETY: catalog lookups of a valid type.
        let (owner, array_type) = unsafe {
            pg_sys::get_typlenbyvalalign(oid, &raw mut size, &raw mut by_value, &raw mut align);
            (pg_sys::CurrentMemoryContext, pg_sys::get_array_type(oid))
        };
        Self {
            oid,
            typmod,
            collation,
            size,
            by_value,
            align,
            array_type,
            owner,
            encoder: Encoder::new(oid, owner),
            output: OnceCell::new(),
            input: OnceCell::new(),
            follows: OnceCell::new(),
        }
    }

    pub fn plain(oid: Oid) -> Self {
        Self::new(oid, -1, Oid::INVALID)
    }

    pub fn of(id: TypeId) -> Self {
        Self::new(id.oid.into(), id.typmod, id.collation.into())
    }

    /// Whether two values are equal exactly when their canonical bytes are.
    pub fn equals_by_bytes(&self) -> bool {
        match self.encoder {
            Encoder::Text { .. } => self.is_deterministic(),
            Encoder::Bool | Encoder::Int2 | Encoder::Int4 | Encoder::Int8(_) | Encoder::Numeric => {
                true
            }
            Encoder::Float4 | Encoder::Float8 | Encoder::Bytea | Encoder::Date | Encoder::Uuid => {
                true
            }
            // SAFETY: a catalog lookup of a valid type.
            _ => unsafe { pg_sys::type_is_enum(self.oid) },
        }
    }

    pub(super) fn is_varlena(&self) -> bool {
        self.size == -1
    }

    /// Of a value that [`Type::bytes`] gave.
    #[inline]
    pub(super) fn needs_no_alignment(&self, bytes: &[u8]) -> bool {
        match self.size {
            // SAFETY: it reads the first byte, which a varlena has.
            -1 => !bytes.is_empty() && unsafe { pgrx::varatt_is_1b(bytes.as_ptr().cast()) },
            _ => self.align as u8 == pg_sys::TYPALIGN_CHAR,
        }
    }

    fn is_deterministic(&self) -> bool {
        // SAFETY: a catalog lookup of a valid collation.
        self.collation == Oid::INVALID
            || unsafe { pg_sys::get_collation_isdeterministic(self.collation) }
    }

    /// Appends a value's canonical bytes.
    #[inline(always)]
    pub unsafe fn encode(&self, datum: Option<Datum>, out: &mut Vec<u8>) -> Result<()> {
        // SAFETY: the datum is of this type.
        unsafe { self.encoder.encode(datum, out, self.owner) }
    }

    pub unsafe fn spread(
        &self,
        datum: Option<Datum>,
        out: &mut Vec<u8>,
        arrays: bool,
    ) -> Result<()> {
        // SAFETY: the datum is of this type.
        unsafe { self.encoder.spread(datum, out, self.owner, arrays) }
    }

    /// The bytes of a value that is passed by reference, detoasted.
    #[inline(always)]
    pub unsafe fn bytes<'a>(&self, datum: Datum) -> Option<&'a [u8]> {
        // SAFETY: the datum is of this type.
        unsafe {
            match self.size {
                _ if self.by_value => None,
                -1 => Some(varlena(datum).0),
                -2 => Some(CStr::from_ptr(datum.cast_mut_ptr()).to_bytes_with_nul()),
                size => Some(std::slice::from_raw_parts(
                    datum.cast_mut_ptr(),
                    size as usize,
                )),
            }
        }
    }

    /// A copy that lasts as long as the arena's contents.
    #[inline]
    pub unsafe fn copy(&self, datum: Datum, arena: &Bump) -> Datum {
        // SAFETY: the datum is of this type.
        let Some(bytes) = (unsafe { self.bytes(datum) }) else {
            return datum;
        };
        let layout =
            std::alloc::Layout::from_size_align(bytes.len(), pg_sys::MAXIMUM_ALIGNOF as usize);
        let copy = arena.alloc_layout(layout.expect("a datum is at most 1 GB"));
        // SAFETY: the allocation is new, and as long as the bytes.
        unsafe {
            copy.as_ptr()
                .copy_from_nonoverlapping(bytes.as_ptr(), bytes.len())
        };
        copy.as_ptr().into()
    }

    fn follows(&self) -> Follows {
        *self.follows.get_or_init(|| {
            let mut follows = Follows::default();
            follows.add(self.oid);
            follows
        })
    }

    pub fn holds_money(&self) -> bool {
        self.follows().lc_monetary
    }

    /// Prints or parses a value as every session would.
    pub fn portably<T>(&self, convert: impl FnOnce() -> T) -> T {
        let follows = self.follows();
        let convert = || match follows.search_path {
            true => with_catalog_path(convert),
            false => convert(),
        };
        match follows.lc_monetary {
            true => with_plain_money(convert),
            false => convert(),
        }
    }

    /// Text that [`Type::parse`] reads back: in this session, or if both run [`Type::portably`], in any.
    pub unsafe fn print(&self, datum: Datum) -> String {
        let output = self
            .output
            .get_or_init(|| Output::new(self.oid, self.owner));
        // SAFETY: the datum is of this type.
        decode(unsafe { output.print(datum) }).into_owned()
    }

    /// A value in the current memory context. An error is said to be about `column`.
    pub fn parse(&self, text: &str, zone: ServerZone, column: &str) -> Datum {
        let &(input, param) = self.input.get_or_init(|| {
            let (mut input, mut param) = (Oid::INVALID, Oid::INVALID);
            // SAFETY: a catalog lookup of a valid type.
            unsafe { pg_sys::getTypeInputInfo(self.oid, &raw mut input, &raw mut param) };
            (function(input, self.owner), param)
        });
        check_memory();
        let (text, _pinned) = (to_server(text), PinnedFormats::new(zone));
        // SAFETY: the text is terminated, and the closure only borrows.
        let parsed = unsafe { catching(|| InputFunctionCall(input, text, param, self.typmod)) };
        parsed.unwrap_or_else(|caught| caught.about(&format!("column \"{column}\"")).throw())
    }

    /// An array parameter, in the current memory context.
    pub unsafe fn array(&self, items: impl Iterator<Item = Option<Datum>>) -> Argument {
        if self.array_type == Oid::INVALID {
            // SAFETY: the items are of this type, and their texts are text.
            return unsafe {
                let texts: Vec<_> = items
                    .map(|item| item.map(|datum| text_datum(&self.print(datum))))
                    .collect();
                Self::plain(pg_sys::TEXTOID).array(texts.into_iter())
            };
        }
        let (mut values, mut nulls): (Vec<Datum>, Vec<bool>) = items
            .map(|item| (item.unwrap_or(Datum::from(0)), item.is_none()))
            .unzip();
        let (mut size, mut lower_bound) = (values.len() as i32, 1);
        // SAFETY: the items are of this type, and are copied.
        let array = unsafe {
            pg_sys::construct_md_array(
                values.as_mut_ptr(),
                nulls.as_mut_ptr(),
                1,
                &raw mut size,
                &raw mut lower_bound,
                self.oid,
                self.size.into(),
                self.by_value,
                self.align,
            )
        };
        Argument {
            ty: self.array_type,
            value: Some(array.into()),
        }
    }

    /// The type's own order. `bytewise` sets aside any collation that does not bear on equality.
    pub fn order(&self, bytewise: bool) -> Option<Order> {
        let collation = if bytewise && self.collation != Oid::INVALID && self.is_deterministic() {
            pg_sys::C_COLLATION_OID
        } else {
            self.collation
        };
        let less = less_than(self.oid)?;
        let support = Box::new(UnsafeCell::new(pg_sys::SortSupportData {
            ssup_cxt: self.owner,
            ssup_collation: collation,
            ..Default::default()
        }));
        // SAFETY: it is an ordering operator, and what is prepared lives in the type's own context.
        unsafe { pg_sys::PrepareSortSupportFromOrderingOp(less, support.get()) };
        Some(Order {
            less,
            collation,
            support,
        })
    }
}

/// A type's default B-tree order, under one collation.
pub(super) struct Order {
    pub(super) less: Oid,
    pub(super) collation: Oid,
    support: Box<UnsafeCell<pg_sys::SortSupportData>>,
}

impl Order {
    /// # Safety
    /// Both are of the order's type.
    pub unsafe fn compare(&self, a: Datum, b: Datum) -> Ordering {
        // SAFETY: both are of the order's type, preparing it set a comparator, and the closure only borrows.
        let sign = unsafe {
            catching(|| {
                (*self.support.get())
                    .comparator
                    .map_or(0, |compare| compare(a, b, self.support.get()))
            })
        };
        sign.unwrap_or_else(|caught| caught.throw()).cmp(&0)
    }
}
