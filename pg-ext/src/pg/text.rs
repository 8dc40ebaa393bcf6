//! Strings between Rust's UTF-8 and the database's encoding.

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_int};

use pgrx::pg_sys::{self, Datum};

use super::error::{catching, dropped};
use super::heap::require_room_for_value;

const UTF8: c_int = pg_sys::pg_enc::PG_UTF8 as c_int;

/// Whether the database's bytes need no conversion. SQL_ASCII has none to offer.
pub(super) fn is_utf8() -> bool {
    // SAFETY: it only reads a global.
    let encoding = unsafe { pg_sys::GetDatabaseEncoding() };
    encoding == UTF8 || encoding == pg_sys::pg_enc::PG_SQL_ASCII as c_int
}

pub(super) fn utf8_bytes(bytes: &[u8]) -> &[u8] {
    if bytes.is_ascii() || is_utf8() {
        return bytes;
    }
    // SAFETY: the result is the argument, or a terminated string in the current memory context.
    unsafe {
        let converted = pg_sys::pg_server_to_any(bytes.as_ptr().cast(), bytes.len() as c_int, UTF8);
        if converted.cast_const() == bytes.as_ptr().cast() {
            bytes
        } else {
            CStr::from_ptr(converted).to_bytes()
        }
    }
}

/// SQL_ASCII text may hold any bytes. In Rust, one that is not UTF-8 is this private character plus its value.
const RAW_BYTES: u32 = 0x10_FF00;

fn holds_raw_bytes() -> bool {
    // SAFETY: it only reads a global.
    unsafe { pg_sys::GetDatabaseEncoding() == pg_sys::pg_enc::PG_SQL_ASCII as c_int }
}

fn raw_byte(letter: char) -> Option<u8> {
    u8::try_from(u32::from(letter).checked_sub(RAW_BYTES)?)
        .ok()
        .filter(|byte| !byte.is_ascii())
}

/// The result of [`utf8_bytes`], as text that [`to_server`] turns back into the same bytes.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if bytes.is_ascii() || !holds_raw_bytes() {
        return String::from_utf8_lossy(bytes);
    }
    let stand_in = |&byte: &u8| char::from_u32(RAW_BYTES + u32::from(byte));
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for letter in chunk.valid().chars() {
            match raw_byte(letter) {
                Some(_) => text.extend(letter.to_string().as_bytes().iter().filter_map(stand_in)),
                None => text.push(letter),
            }
        }
        text.extend(chunk.invalid().iter().filter_map(stand_in));
    }
    text.into()
}

fn with_raw_bytes(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for letter in text.chars() {
        match raw_byte(letter) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(letter.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    bytes
}

pub(super) fn from_server(bytes: &[u8]) -> Cow<'_, str> {
    decode(utf8_bytes(bytes))
}

/// Escapes the letters of `text` that the database may lack: those not in `known`, which came from it.
pub fn spelled_within(known: &str, text: &str) -> String {
    let spell = |letter: char| {
        if letter.is_ascii() || is_utf8() || known.contains(letter) {
            letter.to_string()
        } else {
            letter.escape_unicode().to_string()
        }
    };
    text.chars().map(spell).collect()
}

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

/// A terminated string in the current memory context. A NUL, which text cannot hold, is spelled out.
pub(super) fn to_server(text: &str) -> *mut c_char {
    let text = if text.contains('\0') {
        Cow::Owned(text.replace('\0', "\\u0000"))
    } else {
        Cow::Borrowed(text)
    };
    // SAFETY: `pnstrdup` reads no more than the length, and the conversion returns its argument or a copy.
    unsafe {
        if !text.is_ascii() && holds_raw_bytes() {
            let bytes = with_raw_bytes(&text);
            return pg_sys::pnstrdup(bytes.as_ptr().cast(), bytes.len());
        }
        let copy = pg_sys::pnstrdup(text.as_ptr().cast(), text.len());
        if text.is_ascii() {
            copy
        } else {
            pg_sys::pg_any_to_server(copy, text.len() as c_int, UTF8)
        }
    }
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
