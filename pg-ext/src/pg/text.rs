//! C strings and varlenas.

use std::ffi::{CStr, c_char};

use pgrx::pg_sys::{self, Datum};

use super::encoding::{from_server, to_server};
use super::error::{catching, dropped};
use super::heap::require_room_for_value;

/// Whether jsonb takes this json, which may hold `\u0000`, a vast number or a letter that the database lacks.
pub fn is_jsonb(json: &str) -> bool {
    unsafe extern "C-unwind" {
        fn jsonb_in(call: pg_sys::FunctionCallInfo) -> Datum;
        fn DirectFunctionCall1Coll(
            function: unsafe extern "C-unwind" fn(pg_sys::FunctionCallInfo) -> Datum,
            collation: pg_sys::Oid,
            argument: Datum,
        ) -> Datum;
    }
    let text = Datum::from(to_server(json));
    // SAFETY: the argument is a terminated string. Parsing holds nothing but memory when it refuses one.
    match unsafe { catching(|| DirectFunctionCall1Coll(jsonb_in, pg_sys::Oid::INVALID, text)) } {
        Ok(_) => true,
        Err(caught) if caught.is_data_exception() => false,
        Err(caught) => caught.throw(),
    }
}

/// # Safety
/// `text` is a terminated string, or the null of a catalog lookup that found nothing.
pub(super) unsafe fn from_c(text: *const c_char) -> String {
    if text.is_null() {
        dropped("an object");
    }
    // SAFETY: as required.
    from_server(unsafe { CStr::from_ptr(text) }.to_bytes()).into_owned()
}

pub(super) fn text_datum(text: &str) -> Datum {
    // SAFETY: the argument is a terminated string.
    unsafe { pg_sys::cstring_to_text(to_server(text)).into() }
}

/// A varlena, fetched and decompressed if need be, with its header, and that header's size.
///
/// # Safety
/// `datum` is a varlena that outlives `'a`, as does the current memory context.
#[inline(always)]
pub(super) unsafe fn varlena<'a>(datum: Datum) -> (&'a [u8], usize) {
    // SAFETY: the macros' pgrx ports read only the header.
    unsafe {
        let mut pointer = datum.cast_mut_ptr::<pg_sys::varlena>();
        if pgrx::varatt_is_1b_e(pointer) || pgrx::varatt_is_4b_c(pointer) {
            pointer = detoast(pointer);
        }
        let (size, header) = if pgrx::varatt_is_1b(pointer) {
            (pgrx::varsize_1b(pointer), 1)
        } else {
            (pgrx::varsize_4b(pointer), 4)
        };
        require_room_for_value(size);
        (std::slice::from_raw_parts(pointer.cast(), size), header)
    }
}

#[cold]
#[inline(never)]
unsafe fn detoast(pointer: *mut pg_sys::varlena) -> *mut pg_sys::varlena {
    // SAFETY: it is a varlena.
    unsafe { pg_sys::pg_detoast_datum_packed(pointer) }
}

/// The content of a varlena.
///
/// # Safety
/// As for [`varlena`].
#[inline]
pub(super) unsafe fn content<'a>(datum: Datum) -> &'a [u8] {
    // SAFETY: as required.
    let (bytes, header) = unsafe { varlena(datum) };
    &bytes[header..]
}
