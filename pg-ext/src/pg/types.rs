//! A column's type: reading, printing, copying, ordering and collecting its values.

use std::cell::{OnceCell, UnsafeCell};
use std::cmp::Ordering;
use std::ffi::{CStr, c_char};

use bumpalo::Bump;
use pgrx::pg_sys::{self, Datum, Oid};
use scd2_core::{Result, SqlType};

use super::encode::Encoder;
use super::error::{catching, dropped};
use super::heap::{check_memory, require_room_for_json, require_room_for_value};
use super::scope::{with_catalog_path, with_plain_money};
use super::session::{PinnedFormats, Zone};
use super::spi::Param;
use super::text::{decode, from_c, text_datum, to_server, utf8_bytes, varlena};

unsafe extern "C-unwind" {
    fn InputFunctionCall(
        function: *mut pg_sys::FmgrInfo,
        text: *mut c_char,
        param: Oid,
        typmod: i32,
    ) -> Datum;
}

fn function(oid: Oid, owner: pg_sys::MemoryContext) -> *mut pg_sys::FmgrInfo {
    // SAFETY: the struct, and whatever the function caches in it, live in `owner`.
    unsafe {
        let info = pg_sys::MemoryContextAllocZero(owner, size_of::<pg_sys::FmgrInfo>()).cast();
        pg_sys::fmgr_info_cxt(oid, info, owner);
        info
    }
}

/// A type's output function, under pinned settings.
pub(super) struct Output {
    function: *mut pg_sys::FmgrInfo,
    utc: Zone,
    /// It prints the name of a catalog object, which depends on `search_path`.
    prints_names: bool,
    is_json: bool,
}

impl Output {
    pub fn new(ty: Oid, owner: pg_sys::MemoryContext) -> Self {
        let (mut output, mut is_varlena) = (Oid::INVALID, false);
        // SAFETY: catalog lookups of a valid type.
        let name = unsafe {
            pg_sys::getTypeOutputInfo(ty, &raw mut output, &raw mut is_varlena);
            from_c(pg_sys::format_type_be(ty))
        };
        Self {
            function: function(output, owner),
            utc: Zone::utc(),
            prints_names: name.trim_start_matches('"').starts_with("reg"),
            is_json: matches!(ty, pg_sys::JSONOID | pg_sys::JSONBOID),
        }
    }

    /// UTF-8, in the current memory context.
    ///
    /// # Safety
    /// `datum` is of the function's type.
    pub unsafe fn print<'a>(&self, datum: Datum) -> &'a [u8] {
        let _pinned = PinnedFormats::new(self.utc);
        // SAFETY: as required; the result is a terminated string.
        let print = || {
            utf8_bytes(
                unsafe { CStr::from_ptr(pg_sys::OutputFunctionCall(self.function, datum)) }
                    .to_bytes(),
            )
        };
        let text = if self.prints_names {
            with_catalog_path(print)
        } else {
            print()
        };
        check_memory();
        if self.is_json {
            require_room_for_json(text);
        } else {
            require_room_for_value(text.len());
        }
        text
    }
}

/// A type with its domains stripped. It lives no longer than the memory context it was made in.
pub struct Type {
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

/// Visits a type without its domains, and then each type that its values can hold.
fn each_part(ty: Oid, visit: &mut dyn FnMut(Oid)) {
    // SAFETY: catalog lookups, which raise an error or give no oid for a type that is gone.
    unsafe {
        pg_sys::check_stack_depth();
        let ty = pg_sys::getBaseType(ty);
        visit(ty);
        if pg_sys::get_typ_typrelid(ty) != Oid::INVALID {
            let fields = pg_sys::lookup_rowtype_tupdesc_copy(ty, -1);
            let fields = pgrx::PgTupleDesc::from_pg_unchecked(fields);
            let kept = fields.iter().filter(|it| !it.attisdropped);
            return kept.for_each(|it| each_part(it.atttypid, visit));
        }
        let inner = [
            pg_sys::get_element_type(ty),
            pg_sys::get_range_subtype(ty),
            pg_sys::get_multirange_range(ty),
        ];
        let inner = inner.into_iter().filter(|&inner| inner != Oid::INVALID);
        inner.for_each(|inner| each_part(inner, visit));
    }
}

/// The labels of every enum in a type, in order.
pub(super) fn labels(ty: Oid) -> Vec<String> {
    let mut labels = Vec::new();
    each_part(ty, &mut |part| {
        // SAFETY: a catalog lookup of a valid type.
        if unsafe { pg_sys::type_is_enum(part) } {
            let sql =
                "SELECT enumlabel FROM pg_enum WHERE enumtypid = $1::oid ORDER BY enumsortorder";
            let found = super::Spi::ReadOnly.query(sql, &[Some(&part.to_u32().to_string())]);
            labels.extend(found.into_iter().flatten().flatten().flatten());
        }
    });
    labels
}

/// The name of a type, in full unless it is one of SQL's own words.
pub(super) fn type_name(oid: Oid, typmod: i32) -> String {
    let flags = pg_sys::FORMAT_TYPE_TYPEMOD_GIVEN | pg_sys::FORMAT_TYPE_FORCE_QUALIFY;
    // SAFETY: a catalog lookup of a valid type.
    unsafe { from_c(pg_sys::format_type_extended(oid, typmod, flags as u16)) }
}

pub(super) fn base_type(oid: Oid, mut typmod: i32) -> (Oid, i32) {
    // SAFETY: a catalog lookup of a valid type.
    (
        unsafe { pg_sys::getBaseTypeAndTypmod(oid, &raw mut typmod) },
        typmod,
    )
}

pub(super) fn sql_type(oid: Oid, typmod: i32) -> SqlType {
    let (oid, typmod) = base_type(oid, typmod);
    let name = type_name(oid, typmod);
    SqlType::parse(name.strip_prefix("pg_catalog.").unwrap_or(&name))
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

    pub fn uuid() -> Self {
        Self::new(pg_sys::UUIDOID, -1, Oid::INVALID)
    }

    pub fn bytea() -> Self {
        Self::new(pg_sys::BYTEAOID, -1, Oid::INVALID)
    }

    pub fn integer() -> Self {
        Self::new(pg_sys::INT4OID, -1, Oid::INVALID)
    }

    pub fn varchar() -> Self {
        Self::new(pg_sys::VARCHAROID, -1, Oid::INVALID)
    }

    /// The type of `tableoid`.
    pub fn table_oid() -> Self {
        Self::new(pg_sys::OIDOID, -1, Oid::INVALID)
    }

    /// The type of `ctid`.
    pub fn tid() -> Self {
        Self::new(pg_sys::TIDOID, -1, Oid::INVALID)
    }

    /// For a column definition.
    pub fn declaration(&self) -> String {
        super::relation::declaration(self.oid, self.typmod, self.collation)
    }

    /// For a cast, which must not cut a value to a length.
    pub fn cast_name(&self) -> String {
        type_name(self.oid, -1)
    }

    /// Whether its values can be stored as `other` with no cast.
    pub fn fits(&self, other: &Self) -> bool {
        self.oid == other.oid && (other.typmod < 0 || self.typmod == other.typmod)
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

    fn is_deterministic(&self) -> bool {
        // SAFETY: a catalog lookup of a valid collation.
        self.collation == Oid::INVALID
            || unsafe { pg_sys::get_collation_isdeterministic(self.collation) }
    }

    /// Appends a value's canonical bytes.
    #[inline(always)]
    pub fn encode(&self, datum: Option<Datum>, out: &mut Vec<u8>) -> Result<()> {
        // SAFETY: the datum is of this type.
        unsafe { self.encoder.encode(datum, out, self.owner) }
    }

    pub(super) fn spread(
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
    pub fn bytes<'a>(&self, datum: Datum) -> Option<&'a [u8]> {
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
    pub fn copy(&self, datum: Datum, arena: &Bump) -> Datum {
        let Some(bytes) = self.bytes(datum) else {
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
    pub fn print(&self, datum: Datum) -> String {
        let output = self
            .output
            .get_or_init(|| Output::new(self.oid, self.owner));
        // SAFETY: the datum is of this type.
        decode(unsafe { output.print(datum) }).into_owned()
    }

    /// A value in the current memory context. An error is said to be about `column`.
    pub fn parse(&self, text: &str, zone: Zone, column: &str) -> Datum {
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

    pub fn param(&self, datum: Datum) -> Param {
        Param {
            ty: self.oid,
            value: Some(datum),
        }
    }

    /// Whether [`Type::array`] holds text, to be cast back.
    pub fn travels_as_text(&self) -> bool {
        self.array_type == Oid::INVALID
    }

    /// An array parameter, in the current memory context.
    pub fn array(&self, items: impl Iterator<Item = Option<Datum>>) -> Param {
        if self.travels_as_text() {
            let texts: Vec<_> = items
                .map(|item| item.map(|datum| text_datum(&self.print(datum))))
                .collect();
            return Self::new(pg_sys::TEXTOID, -1, Oid::INVALID).array(texts.into_iter());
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
        Param {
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
        // SAFETY: catalog lookups of a valid type and its operator.
        unsafe {
            let less =
                (*pg_sys::lookup_type_cache(self.oid, pg_sys::TYPECACHE_LT_OPR as i32)).lt_opr;
            if less == Oid::INVALID {
                return None;
            }
            let support = Box::new(UnsafeCell::new(pg_sys::SortSupportData {
                ssup_cxt: self.owner,
                ssup_collation: collation,
                ..Default::default()
            }));
            pg_sys::PrepareSortSupportFromOrderingOp(less, support.get());
            let operator =
                pg_sys::SearchSysCache1(pg_sys::SysCacheIdentifier::OPEROID as i32, less.into());
            if operator.is_null() {
                dropped("an operator");
            }
            let schema = (*pg_sys::heap_tuple_get_struct::<pg_sys::FormData_pg_operator>(operator))
                .oprnamespace;
            pg_sys::ReleaseSysCache(operator);
            Some(Order {
                less,
                collation,
                support,
                schema: super::relation::schema_name(schema),
            })
        }
    }
}

/// A type's default B-tree order, under one collation.
pub struct Order {
    pub(super) less: Oid,
    pub(super) collation: Oid,
    support: Box<UnsafeCell<pg_sys::SortSupportData>>,
    /// Where its operators are, which need not be on `search_path`.
    pub schema: String,
}

impl Order {
    pub fn compare(&self, a: Datum, b: Datum) -> Ordering {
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
