//! A type's output function.

use std::ffi::CStr;

use pgrx::pg_sys::{self, Datum, Oid};

use super::encoding::utf8_bytes;
use super::formats::{PinnedFormats, ServerZone};
use super::heap::{check_memory, require_room_for_json, require_room_for_value};
use super::scope::with_catalog_path;
use super::text::from_c;

pub(super) fn function(oid: Oid, owner: pg_sys::MemoryContext) -> *mut pg_sys::FmgrInfo {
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
    utc: ServerZone,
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
            utc: ServerZone::utc(),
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
