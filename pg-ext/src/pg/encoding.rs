//! Strings between Rust's UTF-8 and the database's encoding.

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_int};

use pgrx::pg_sys;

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
