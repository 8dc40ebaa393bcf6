//! The settings that a value's text depends on.

use std::ffi::c_int;

use pgrx::pg_sys;
use scd2_core::{Code, Error, Result};

use super::encoding::to_server;

unsafe extern "C" {
    static mut bytea_output: c_int;
}

const BYTEA_OUTPUT_HEX: c_int = 1;

#[derive(Clone, Copy)]
pub(super) struct ServerZone(*mut pg_sys::pg_tz);

impl ServerZone {
    pub fn named(name: &str) -> Result<Self> {
        // SAFETY: Postgres keeps a loaded zone for the life of the process.
        let zone = unsafe { pg_sys::pg_tzset(to_server(name)) };
        if zone.is_null() {
            return Err(Error::new(
                Code::InvalidSpec,
                format!("this server does not know the time zone \"{name}\""),
            )
            .hint("See pg_timezone_names."));
        }
        Ok(Self(zone))
    }

    pub(super) fn utc() -> Self {
        // SAFETY: GMT is built in, so this never fails.
        Self(unsafe { pg_sys::pg_tzset(c"GMT".as_ptr()) })
    }
}

/// While it lives, values are read and printed the same way in every session.
///
/// It sets the variables behind the settings, since going through `SET` for each value is slow.
/// Only input, output and cast functions run meanwhile, and those do not change settings.
pub(super) struct PinnedFormats([c_int; 5], *mut pg_sys::pg_tz);

impl PinnedFormats {
    pub fn new(zone: ServerZone) -> Self {
        let iso = [
            pg_sys::USE_ISO_DATES,
            pg_sys::DATEORDER_YMD,
            pg_sys::INTSTYLE_POSTGRES,
        ]
        .map(|value| value as c_int);
        let mut pinned = Self([iso[0], iso[1], iso[2], 1, BYTEA_OUTPUT_HEX], zone.0);
        pinned.swap();
        pinned
    }

    fn swap(&mut self) {
        let variables = [
            &raw mut pg_sys::DateStyle,
            &raw mut pg_sys::DateOrder,
            &raw mut pg_sys::IntervalStyle,
            &raw mut pg_sys::extra_float_digits,
            &raw mut bytea_output,
        ];
        // SAFETY: a backend has one thread.
        unsafe {
            for (variable, value) in variables.into_iter().zip(&mut self.0) {
                std::ptr::swap(variable, value);
            }
            std::ptr::swap(&raw mut pg_sys::session_timezone, &raw mut self.1);
        }
    }
}

impl Drop for PinnedFormats {
    fn drop(&mut self) {
        self.swap();
    }
}
