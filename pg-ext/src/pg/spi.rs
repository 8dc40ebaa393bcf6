//! Running SQL, with each result row handed over as it is produced, so that nothing piles up.

use std::ffi::{c_char, c_int};
use std::ops::ControlFlow;

use pgrx::pg_sys::{self, Datum, Oid, TupleTableSlot};
use scd2_core::Result;
use scd2_pg_store::session::{Mode, Texts};

use super::encoding::{decode, to_server};
use super::error::{boundary, catching};
use super::heap::check_memory;
use super::output::Output;
use super::scope::with_catalog_path;
use super::scratch::{Scratch, with_scratch};
use super::text::{from_c, text_datum};

unsafe extern "C-unwind" {
    fn SPI_execute_extended(sql: *const c_char, options: *const pg_sys::SPIExecuteOptions)
    -> c_int;
    fn slot_getsomeattrs_int(slot: *mut TupleTableSlot, count: c_int);
}

/// A parameter's type and value.
#[derive(Clone, Copy)]
pub(super) struct Argument {
    pub(super) ty: Oid,
    pub(super) value: Option<Datum>,
}

/// A row, valid until the next one.
pub(super) struct Tuple<'a> {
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

    pub(super) fn types(&self) -> Vec<(Oid, i32, Oid)> {
        // SAFETY: the descriptor lives as long as the row.
        let attributes = unsafe { pgrx::PgTupleDesc::from_pg_unchecked(self.descriptor) };
        attributes
            .iter()
            .map(|it| (it.atttypid, it.atttypmod, it.attcollation))
            .collect()
    }
}

/// Fills a virtual slot. Columns that `values` does not reach are NULL.
///
/// # Safety
/// The slot is virtual, and the values have its columns' types.
#[inline]
pub(super) unsafe fn fill(
    slot: *mut TupleTableSlot,
    mut values: impl Iterator<Item = Option<Datum>>,
) {
    // SAFETY: the slot's arrays have an entry for each column. The rest is ExecStoreVirtualTuple.
    unsafe {
        let width = (*(*slot).tts_tupleDescriptor).natts;
        for column in 0..width as usize {
            let value = values.next().flatten();
            *(*slot).tts_values.add(column) = value.unwrap_or(Datum::from(0));
            *(*slot).tts_isnull.add(column) = value.is_none();
        }
        (*slot).tts_flags &= !(pg_sys::TTS_FLAG_EMPTY as u16);
        (*slot).tts_nvalid = width as i16;
    }
}

/// See [`scd2_pg_store::session::Session::respell`].
pub(super) fn respelled(query: &str) -> String {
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

unsafe extern "C-unwind" fn receive<F: FnMut(&Tuple<'_>) -> Result<ControlFlow<()>>>(
    slot: *mut TupleTableSlot,
    receiver: *mut pg_sys::DestReceiver,
) -> bool {
    // SAFETY: `stream` passed a `Receiver<F>`, whose first field this is. This frame owns nothing, so an
    // error may jump out of it, and the row is taken apart here without the cost of a guard.
    unsafe {
        let width = (*(*slot).tts_tupleDescriptor).natts;
        if c_int::from((*slot).tts_nvalid) < width {
            slot_getsomeattrs_int(slot, width);
        }
        boundary(|| {
            check_memory();
            let receiver = &mut *receiver.cast::<Receiver<'_, F>>();
            let result = receiver.scratch.run(|| (receiver.each)(&Tuple::of(slot)));
            result
                .map_err(|error| *receiver.result = Err(error))
                .is_ok_and(|flow| flow.is_continue())
        })
    }
}

unsafe extern "C-unwind" fn start(_: *mut pg_sys::DestReceiver, _: c_int, _: pg_sys::TupleDesc) {}

unsafe extern "C-unwind" fn stop(_: *mut pg_sys::DestReceiver) {}

/// Runs a statement under the caller's settings, so its names must be qualified. Returns its row count.
///
/// What `each` allocates in Postgres is freed after every row. A break or an error from it ends the statement.
///
/// # Safety
/// Each parameter's value is of its type.
pub unsafe fn stream<F: FnMut(&Tuple<'_>) -> Result<ControlFlow<()>>>(
    mode: Mode,
    sql: &str,
    params: &[Argument],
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
            read_only: mode == Mode::ReadOnly,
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

/// Like [`stream`], but with text for parameters, and a small result collected as text.
pub(super) fn texts(mode: Mode, sql: &str, params: &[Option<&str>]) -> Result<Vec<Texts>> {
    with_scratch(|| {
        let param = |text: &Option<&str>| Argument {
            ty: pg_sys::TEXTOID,
            value: text.map(text_datum),
        };
        let params: Vec<_> = params.iter().map(param).collect();
        let (mut rows, mut outputs) = (Vec::new(), None);
        // SAFETY: the parameters are text, and each output function is that of its column's type.
        unsafe {
            let owner = pg_sys::CurrentMemoryContext;
            stream(mode, sql, &params, |tuple| {
                let new = |(ty, ..): (Oid, i32, Oid)| Output::new(ty, owner);
                let outputs: &Vec<Output> =
                    outputs.get_or_insert_with(|| tuple.types().into_iter().map(new).collect());
                let text = |(index, output): (usize, &Output)| {
                    Some(decode(output.print(tuple.get(index)?)).into_owned())
                };
                rows.push(outputs.iter().enumerate().map(text).collect());
                Ok(ControlFlow::Continue(()))
            })?;
        }
        Ok(rows)
    })
}
