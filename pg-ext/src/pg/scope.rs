//! Running a piece of work under other settings, another snapshot or another role.
//!
//! After an error nothing is put back here: the abort of the transaction or savepoint does that.

use std::ffi::{CStr, c_int};

use pgrx::pg_sys::{self, GucAction, GucContext, GucSource, Oid};

fn with_settings<T>(settings: &[(&CStr, &CStr)], body: impl FnOnce() -> T) -> T {
    // SAFETY: this is what a function's SET clause does.
    unsafe {
        let level = pg_sys::NewGUCNestLevel();
        for (name, value) in settings {
            pg_sys::set_config_option(
                name.as_ptr(),
                value.as_ptr(),
                GucContext::PGC_USERSET,
                GucSource::PGC_S_SESSION,
                GucAction::GUC_ACTION_SAVE,
                true,
                0,
                false,
            );
        }
        let result = body();
        pg_sys::AtEOXact_GUC(true, level);
        result
    }
}

/// Runs `body` where names resolve in the system catalog alone, and print in full.
pub(super) fn with_catalog_path<T>(body: impl FnOnce() -> T) -> T {
    with_settings(
        &[
            (c"search_path", c"pg_catalog, pg_temp"),
            (c"quote_all_identifiers", c"off"),
        ],
        body,
    )
}

pub(super) fn with_free_gather<T>(body: impl FnOnce() -> T) -> T {
    with_settings(&[(c"parallel_tuple_cost", c"0")], body)
}

/// Runs `body` where money is spelled the same on every server.
pub(super) fn with_plain_money<T>(body: impl FnOnce() -> T) -> T {
    with_settings(&[(c"lc_monetary", c"C")], body)
}

/// Runs `body` without the settings under which a value's own text reads back as something else.
pub fn with_faithful_input<T>(body: impl FnOnce() -> T) -> T {
    with_settings(&[(c"array_nulls", c"on"), (c"xmloption", c"content")], body)
}

/// Runs `body` where values print as text that any other server reads back the same.
pub(super) fn with_portable_formats<T>(body: impl FnOnce() -> T) -> T {
    let settings = [
        (c"DateStyle", c"ISO"),
        (c"IntervalStyle", c"postgres"),
        (c"extra_float_digits", c"1"),
    ];
    with_settings(&settings, body)
}

/// Gives read-only statements a snapshot of this moment, where the isolation level allows.
pub(super) fn with_new_snapshot<T>(body: impl FnOnce() -> T) -> T {
    // SAFETY: this is what SPI does for each statement of a volatile function.
    unsafe {
        pg_sys::CommandCounterIncrement();
        pg_sys::PushActiveSnapshot(pg_sys::GetTransactionSnapshot());
        let result = body();
        pg_sys::PopActiveSnapshot();
        result
    }
}

/// Runs `body` as a role whose privileges the caller has, and in which it can change nothing of the session.
pub(super) fn as_owner<T>(owner: Oid, body: impl FnOnce() -> T) -> T {
    const FLAGS: u32 = pg_sys::SECURITY_LOCAL_USERID_CHANGE
        | pg_sys::SECURITY_RESTRICTED_OPERATION
        | pg_sys::SECURITY_NOFORCE_RLS;
    let (mut caller, mut flags) = (Oid::INVALID, 0);
    // SAFETY: this is what ANALYZE does, down to discarding the settings that the owner's code changed.
    unsafe {
        pg_sys::GetUserIdAndSecContext(&raw mut caller, &raw mut flags);
        if caller == owner {
            return body();
        }
        pg_sys::SetUserIdAndSecContext(owner, flags | FLAGS as c_int);
        let level = pg_sys::NewGUCNestLevel();
        let result = body();
        pg_sys::AtEOXact_GUC(false, level);
        pg_sys::SetUserIdAndSecContext(caller, flags);
        result
    }
}
