//! A call from SQL: its arguments and its result.

use std::ptr::null_mut;

use pgrx::pg_sys::{self, Datum, FunctionCallInfo, Oid};
use scd2_core::data::canonical::{self, Tag};
use scd2_core::data::hash::Hash;
use scd2_core::rules::load::AsOf;
use scd2_core::{Code, Error, Result, SqlType};

use super::encoding::to_server;
use super::error::{boundary, raise};
use super::heap::{check_memory, make_room_for_error};
use super::lookup::sql_type;
use super::scratch::Scratch;
use super::text::text_datum;
use super::types::Type;

pub struct FunctionCall(FunctionCallInfo);

pub enum Reply {
    /// No value, or rows that [`ResultRows`] has already taken.
    Nothing,
    Null,
    Boolean(bool),
    Bytes(Vec<u8>),
    Integer(i64),
    Text(String),
    Uuid(Hash),
    /// The text of each output column.
    Record(Vec<Option<String>>),
}

/// # Safety
/// `fcinfo` is the call in progress, and this is called straight from Postgres.
#[inline]
pub unsafe fn enter(
    fcinfo: FunctionCallInfo,
    function: impl FnOnce(&FunctionCall) -> Result<Reply>,
) -> Datum {
    let call = FunctionCall(fcinfo);
    // SAFETY: as required. The callback is taken off before its frame ends, or else by whoever catches the error.
    unsafe {
        let mut callback = pg_sys::ErrorContextCallback {
            previous: pg_sys::error_context_stack,
            callback: Some(make_room_for_error),
            arg: null_mut(),
        };
        pg_sys::error_context_stack = &raw mut callback;
        let datum = boundary(|| {
            check_memory();
            function(&call).map_or_else(|error| raise(&error), |reply| call.datum(reply))
        });
        pg_sys::error_context_stack = callback.previous;
        datum
    }
}

/// What `scd2_row_hash` keeps for each place that calls it.
struct HashSite {
    types: Vec<Type>,
    spreads_array: bool,
    bytes: Vec<u8>,
}

impl FunctionCall {
    #[inline]
    pub(super) fn argument(&self, index: usize) -> Option<Datum> {
        // SAFETY: there are `nargs` arguments.
        let argument = unsafe { (*self.0).args.as_slice((*self.0).nargs as usize) }.get(index)?;
        (!argument.isnull).then_some(argument.value)
    }

    pub fn argument_count(&self) -> usize {
        // SAFETY: the call is in progress.
        unsafe { (*self.0).nargs as usize }
    }

    pub(super) fn argument_type(&self, index: usize) -> Type {
        // SAFETY: it only reads the call's expression, and raises an error if there is none.
        Type::new(
            unsafe { pg_sys::get_fn_expr_argtype((*self.0).flinfo, index as i32) },
            -1,
            Oid::INVALID,
        )
    }

    /// An argument of any type, as text.
    pub fn text(&self, index: usize) -> Option<String> {
        // SAFETY: it is the argument's own type.
        self.argument(index)
            .map(|datum| unsafe { self.argument_type(index).print(datum) })
    }

    /// An argument of type bigint.
    pub fn integer(&self, index: usize) -> Option<i64> {
        self.argument(index).map(|datum| datum.value() as i64)
    }

    pub fn boolean(&self, index: usize) -> Option<bool> {
        self.argument(index).map(|datum| datum.value() as u8 != 0)
    }

    pub fn time(&self, index: usize, name: &str) -> Result<Option<AsOf>> {
        let (Some(datum), ty) = (self.argument(index), self.argument_type(index)) else {
            return Ok(None);
        };
        let mut bytes = Vec::new();
        // SAFETY: it is the argument's own type.
        unsafe { ty.encode(Some(datum), &mut bytes) }?;
        let time = [Tag::Integer, Tag::Date, Tag::Timestamp, Tag::Timestamptz]
            .into_iter()
            .find_map(|tag| Some(AsOf::Time(tag, canonical::as_i64(&bytes, tag)?)));
        let text = || canonical::as_text(&bytes).map(|text| AsOf::Text(text.to_owned()));
        time.or_else(text).map(Some).ok_or_else(|| {
            let ty: SqlType = sql_type(ty.oid, -1);
            Error::new(Code::TypeMismatch, format!("{name} cannot be of type {ty}"))
                .hint("Pass a date, a timestamp, an integer, or text that spells one.")
        })
    }

    /// Hands over the canonical bytes of all the arguments, or of the fields of the only one.
    #[inline]
    pub fn with_canonical_arguments<T>(&self, take: impl FnOnce(&[u8]) -> T) -> Result<T> {
        let new = || HashSite {
            types: (0..self.argument_count())
                .map(|index| self.argument_type(index))
                .collect(),
            // SAFETY: it only reads the call's expression.
            spreads_array: unsafe { pg_sys::get_fn_expr_variadic((*self.0).flinfo) },
            bytes: Vec::new(),
        };
        // SAFETY: this function keeps nothing else there.
        let site = unsafe { self.site(new) };
        site.bytes.clear();
        // SAFETY: these are the arguments' own types.
        unsafe {
            if let [only] = site.types.as_slice() {
                only.spread(self.argument(0), &mut site.bytes, site.spreads_array)?;
            } else {
                for (index, ty) in site.types.iter().enumerate() {
                    ty.encode(self.argument(index), &mut site.bytes)?;
                }
            }
        }
        Ok(take(&site.bytes))
    }

    /// What is kept for the place in a query that makes this call. `new` runs in the memory that lasts as long.
    ///
    /// # Safety
    /// All calls of one function ask for the same type, once each.
    #[inline]
    pub(super) unsafe fn site<'s, T>(&self, new: impl FnOnce() -> T) -> &'s mut T {
        #[cold]
        unsafe fn keep<T>(memory: pg_sys::MemoryContext, new: impl FnOnce() -> T) -> *mut T {
            // SAFETY: the context is alive.
            unsafe {
                let outer = pg_sys::MemoryContextSwitchTo(memory);
                let site = new();
                pg_sys::MemoryContextSwitchTo(outer);
                pgrx::PgMemoryContexts::For(memory).leak_and_drop_on_delete(site)
            }
        }
        // SAFETY: `fn_extra` is ours, and what it points to is dropped with `fn_mcxt`.
        unsafe {
            let function = (*self.0).flinfo;
            if (*function).fn_extra.is_null() {
                (*function).fn_extra = keep((*function).fn_mcxt, new).cast();
            }
            &mut *(*function).fn_extra.cast::<T>()
        }
    }

    /// Starts the result of a function that returns a table.
    pub fn rows(&self) -> ResultRows {
        // SAFETY: `InitMaterializedSRF` checks the caller and sets up the result.
        unsafe {
            pg_sys::InitMaterializedSRF(self.0, 0);
            let result = &*(*self.0).resultinfo.cast::<pg_sys::ReturnSetInfo>();
            ResultRows {
                store: result.setResult,
                columns: pg_sys::TupleDescGetAttInMetadata(result.setDesc),
                scratch: Scratch::new(),
            }
        }
    }

    #[inline]
    fn datum(&self, reply: Reply) -> Datum {
        // SAFETY: each function replies with the type that it is declared to return.
        unsafe {
            match reply {
                Reply::Nothing => Datum::from(0),
                Reply::Null => {
                    (*self.0).isnull = true;
                    Datum::from(0)
                }
                Reply::Bytes(bytes) => pgrx::rust_byte_slice_to_bytea(&bytes).into_pg().into(),
                Reply::Boolean(value) => value.into(),
                Reply::Integer(value) => value.into(),
                Reply::Text(text) => text_datum(&text),
                Reply::Uuid(bytes) => {
                    let uuid = pg_sys::palloc(size_of::<Hash>()).cast::<Hash>();
                    uuid.write(bytes);
                    uuid.into()
                }
                Reply::Record(texts) => {
                    let mut descriptor = null_mut();
                    pg_sys::get_call_result_type(self.0, null_mut(), &raw mut descriptor);
                    pg_sys::HeapTupleHeaderGetDatum(
                        (*tuple(pg_sys::TupleDescGetAttInMetadata(descriptor), &texts)).t_data,
                    )
                }
            }
        }
    }
}

unsafe fn tuple(
    columns: *mut pg_sys::AttInMetadata,
    texts: &[Option<String>],
) -> pg_sys::HeapTuple {
    let mut texts: Vec<_> = texts
        .iter()
        .map(|text| text.as_deref().map_or(null_mut(), to_server))
        .collect();
    // SAFETY: there is a string for each column.
    unsafe {
        assert_eq!(
            texts.len(),
            (*(*columns).tupdesc).natts as usize,
            "the library and the SQL script are of different versions"
        );
        pg_sys::BuildTupleFromCStrings(columns, texts.as_mut_ptr())
    }
}

/// The rows of a result, which spill to disk past `work_mem`.
pub struct ResultRows {
    store: *mut pg_sys::Tuplestorestate,
    columns: *mut pg_sys::AttInMetadata,
    scratch: Scratch,
}

impl ResultRows {
    /// Adds a row, given as the text of each column.
    pub fn push(&self, texts: &[Option<String>]) {
        check_memory();
        // SAFETY: the store copies the tuple.
        self.scratch
            .run(|| unsafe { pg_sys::tuplestore_puttuple(self.store, tuple(self.columns, texts)) });
    }
}
