//! Running SQL, with each result row handed over as it is produced, so that nothing piles up.

use std::ffi::{c_char, c_int};

use pgrx::pg_sys::{self, Datum, Oid, TupleTableSlot};
use scd2_core::Result;

use super::error::{boundary, catching};
use super::heap::check_memory;
use super::scope::with_catalog_path;
use super::session::Scratch;
use super::text::{decode, from_c, text_datum, to_server};
use super::types::{Output, Type};

unsafe extern "C-unwind" {
    fn SPI_execute_extended(sql: *const c_char, options: *const pg_sys::SPIExecuteOptions)
    -> c_int;
}

#[derive(Clone, Copy)]
pub struct Param {
    pub(super) ty: Oid,
    pub(super) value: Option<Datum>,
}

/// A row, valid until the next one.
pub struct Tuple<'a> {
    values: &'a [Datum],
    nulls: &'a [bool],
    descriptor: pg_sys::TupleDesc,
}

impl Tuple<'_> {
    /// # Safety
    /// The slot holds a row, and keeps it while the tuple lives.
    #[inline]
    pub(super) unsafe fn of(slot: *mut TupleTableSlot) -> Self {
        // SAFETY: as required.
        unsafe {
            let descriptor = (*slot).tts_tupleDescriptor;
            let width = (*descriptor).natts;
            if c_int::from((*slot).tts_nvalid) < width {
                pg_sys::slot_getsomeattrs_int(slot, width);
            }
            let (values, nulls) = (
                std::slice::from_raw_parts((*slot).tts_values, width as usize),
                std::slice::from_raw_parts((*slot).tts_isnull, width as usize),
            );
            Self {
                values,
                nulls,
                descriptor,
            }
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<Datum> {
        (!self.nulls[index]).then(|| self.values[index])
    }

    /// A column of type integer.
    pub fn integer(&self, index: usize) -> Option<i32> {
        self.get(index).map(|datum| datum.value() as i32)
    }

    pub(super) fn types(&self) -> Vec<(Oid, i32, Oid)> {
        // SAFETY: the descriptor lives as long as the row.
        let attributes = unsafe { pgrx::PgTupleDesc::from_pg_unchecked(self.descriptor) };
        attributes
            .iter()
            .map(|it| (it.atttypid, it.atttypmod, it.attcollation))
            .collect()
    }
}

/// A row of a small result.
pub type Texts = Vec<Option<String>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spi {
    /// Every statement sees the caller's snapshot.
    ReadOnly,
    /// Every statement takes a new snapshot, where the isolation level allows.
    Writing,
}

/// Takes a query whose names are those of the system catalog unless qualified, and spells it so that it means the
/// same under the caller's `search_path`.
pub fn respelled(query: &str) -> String {
    unsafe extern "C-unwind" {
        fn pg_get_querydef(query: *mut pg_sys::Query, pretty: bool) -> *mut c_char;
    }
    let text = to_server(query);
    // SAFETY: the list is checked to have a first statement, and the closure only borrows.
    unsafe {
        let analyzed = with_catalog_path(|| {
            let statements = pg_sys::pg_parse_query(text);
            assert!(!statements.is_null(), "a view has a query");
            let statement = (*(*statements).elements).ptr_value.cast();
            pg_sys::parse_analyze_fixedparams(
                statement,
                text,
                std::ptr::null(),
                0,
                std::ptr::null_mut(),
            )
        });
        from_c(
            catching(|| pg_get_querydef(analyzed, false)).unwrap_or_else(|caught| caught.throw()),
        )
    }
}

#[repr(C)]
struct Receiver<'a, F> {
    base: pg_sys::DestReceiver,
    each: &'a mut F,
    scratch: &'a Scratch,
    result: &'a mut Result<()>,
}

unsafe extern "C-unwind" fn receive<F: FnMut(&Tuple<'_>) -> Result<()>>(
    slot: *mut TupleTableSlot,
    receiver: *mut pg_sys::DestReceiver,
) -> bool {
    // SAFETY: `stream` passed a `Receiver<F>`, whose first field this is.
    unsafe {
        boundary(|| {
            check_memory();
            let receiver = &mut *receiver.cast::<Receiver<'_, F>>();
            let result = receiver.scratch.run(|| (receiver.each)(&Tuple::of(slot)));
            result
                .map_err(|error| *receiver.result = Err(error))
                .is_ok()
        })
    }
}

unsafe extern "C-unwind" fn start(_: *mut pg_sys::DestReceiver, _: c_int, _: pg_sys::TupleDesc) {}

unsafe extern "C-unwind" fn stop(_: *mut pg_sys::DestReceiver) {}

impl Spi {
    /// Runs a statement under the caller's settings, so its names must be qualified. Returns its row count.
    ///
    /// What `each` allocates in Postgres is freed after every row. An error from it ends the statement.
    pub fn stream<F: FnMut(&Tuple<'_>) -> Result<()>>(
        self,
        sql: &str,
        params: &[Param],
        mut each: F,
    ) -> Result<u64> {
        let (scratch, mut result) = (Scratch::new(), Ok(()));
        let base = pg_sys::DestReceiver {
            receiveSlot: Some(receive::<F>),
            rStartup: Some(start),
            rShutdown: Some(stop),
            rDestroy: Some(stop),
            mydest: pg_sys::CommandDest::DestTuplestore,
        };
        let mut receiver = Receiver {
            base,
            each: &mut each,
            scratch: &scratch,
            result: &mut result,
        };
        // SAFETY: everything passed outlives the call. After an error, the abort ends the connection.
        let processed = unsafe {
            pg_sys::SPI_connect();
            let list = pg_sys::makeParamList(params.len() as c_int);
            for (slot, param) in (*list)
                .params
                .as_mut_slice(params.len())
                .iter_mut()
                .zip(params)
            {
                let value = param.value.unwrap_or(Datum::from(0));
                *slot = pg_sys::ParamExternData {
                    value,
                    isnull: param.value.is_none(),
                    pflags: pg_sys::PARAM_FLAG_CONST as u16,
                    ptype: param.ty,
                };
            }
            let options = pg_sys::SPIExecuteOptions {
                // Citus crashes on a list that is there but empty.
                params: if params.is_empty() {
                    std::ptr::null_mut()
                } else {
                    list
                },
                read_only: self == Self::ReadOnly,
                dest: (&raw mut receiver).cast(),
                ..Default::default()
            };
            let sql = to_server(sql);
            let status = catching(|| SPI_execute_extended(sql, &raw const options))
                .unwrap_or_else(|caught| caught.throw());
            assert!(status >= 0, "SPI refused a statement with status {status}");
            let processed = pg_sys::SPI_processed;
            pg_sys::SPI_finish();
            processed
        };
        result.map(|()| processed)
    }

    pub fn execute(self, sql: &str, params: &[Param]) -> Result<u64> {
        self.stream(sql, params, |_| Ok(()))
    }

    /// Like [`Spi::stream`], but collects a small result as text.
    pub fn texts(self, sql: &str, params: &[Param]) -> Result<Vec<Texts>> {
        // SAFETY: a backend has one thread.
        let owner = unsafe { pg_sys::CurrentMemoryContext };
        let (mut rows, mut outputs) = (Vec::new(), None);
        self.stream(sql, params, |tuple| {
            let outputs: &Vec<Output> = outputs.get_or_insert_with(|| {
                tuple
                    .types()
                    .into_iter()
                    .map(|(ty, ..)| Output::new(ty, owner))
                    .collect()
            });
            // SAFETY: each output function is that of its column's type.
            let text = |(index, output): (usize, &Output)| {
                Some(decode(unsafe { output.print(tuple.get(index)?) }).into_owned())
            };
            rows.push(outputs.iter().enumerate().map(text).collect());
            Ok(())
        })?;
        Ok(rows)
    }

    /// Runs a statement that calls none of the user's code, with nothing but the system catalog on
    /// `search_path`. Its parameters and results are text.
    pub fn query(self, sql: &str, params: &[Option<&str>]) -> Result<Vec<Texts>> {
        super::with_scratch(|| {
            let params: Vec<_> = params
                .iter()
                .map(|text| Param {
                    ty: pg_sys::TEXTOID,
                    value: text.map(text_datum),
                })
                .collect();
            with_catalog_path(|| self.texts(sql, &params))
        })
    }

    /// [`Spi::query`], for a statement with no parameters or result.
    pub fn run(self, sql: &str) -> Result<()> {
        self.query(sql, &[]).map(drop)
    }

    /// Runs DDL under the caller's `search_path`, which event triggers, constraints and the like may rely on.
    /// So every name in it must be qualified, those of types and functions too.
    pub fn define(self, sql: &str) -> Result<()> {
        super::with_scratch(|| self.execute(sql, &[])).map(drop)
    }

    /// The first column of the first row of [`Spi::query`].
    pub fn value(self, sql: &str, params: &[Option<&str>]) -> Result<Option<String>> {
        Ok(self
            .query(sql, params)?
            .into_iter()
            .flatten()
            .next()
            .flatten())
    }

    /// The types that these names stand for.
    pub fn types(self, names: &[String]) -> Result<Vec<Type>> {
        let columns: Vec<_> = names.iter().map(|name| format!("NULL::{name}")).collect();
        let mut types = Vec::new();
        let read = |tuple: &Tuple<'_>| {
            types = tuple.types();
            Ok(())
        };
        with_catalog_path(|| self.stream(&format!("SELECT {}", columns.join(", ")), &[], read))?;
        Ok(types
            .into_iter()
            .map(|(oid, typmod, collation)| Type::new(oid, typmod, collation))
            .collect())
    }
}
