//! Errors on their way between Postgres and Rust.
//!
//! pgrx rebuilds an error that crosses Rust, and loses its constraint name, its context and any
//! custom SQLSTATE. Calls that run users' code therefore go through [`catching`], which keeps it whole.

use std::ffi::{c_char, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::null_mut;

use pgrx::pg_sys::{self, ErrorData};
use scd2_core::Error;
use scd2_core::data::caller::Caller;

use super::encoding::{from_server, to_server};

unsafe extern "C-unwind" {
    fn ReThrowError(error: *mut ErrorData) -> !;
    fn ThrowErrorData(error: *mut ErrorData);
    fn ProcessInterrupts();
}

/// A Postgres error, copied into the transaction's memory. It must be thrown again, unless
/// the code that raised it is known to leave nothing behind.
#[must_use]
pub(super) struct Caught(*mut ErrorData);

// SAFETY: a panic's payload must be `Send`, but a backend has one thread.
unsafe impl Send for Caught {}

impl Caught {
    /// Puts what the error is about before its message.
    pub fn about(self, subject: &str) -> Self {
        // SAFETY: the copy is ours, and its message is null or a string in the server's encoding.
        unsafe {
            if (*self.0).message.is_null() {
                return self;
            }
            let message = format!(
                "{subject}: {}",
                from_server(std::ffi::CStr::from_ptr((*self.0).message).to_bytes())
            );
            (*self.0).message =
                pg_sys::MemoryContextStrdup(pg_sys::CurTransactionContext, to_server(&message));
        }
        self
    }

    fn is_of_class(&self, class: pgrx::PgSqlErrorCode) -> bool {
        // SAFETY: the copy is ours. The class is in the code's low twelve bits.
        unsafe { (*self.0).sqlerrcode & 0xFFF == class as c_int }
    }

    pub fn is_data_exception(&self) -> bool {
        self.is_of_class(pgrx::PgSqlErrorCode::ERRCODE_DATA_EXCEPTION)
    }

    pub fn is_lack_of_resources(&self) -> bool {
        self.is_of_class(pgrx::PgSqlErrorCode::ERRCODE_INSUFFICIENT_RESOURCES)
    }

    pub fn throw(self) -> ! {
        resume_unwind(Box::new(self))
    }
}

/// Calls C code that may raise an error.
///
/// # Safety
/// An error jumps out of `call`, so it must own nothing that needs dropping.
pub(super) unsafe fn catching<T: Copy>(call: impl FnOnce() -> T) -> Result<T, Caught> {
    // SAFETY: this is PG_TRY and PG_CATCH, and `Caught` is thrown again before anything else runs SQL.
    unsafe {
        let saved = (
            pg_sys::PG_exception_stack,
            pg_sys::error_context_stack,
            pg_sys::CurrentMemoryContext,
        );
        let transaction = pg_sys::CurTransactionContext;
        let mut result = None;
        let jumped = cee_scape::call_with_sigsetjmp(false, |buffer| {
            pg_sys::PG_exception_stack = std::ptr::from_ref(buffer).cast_mut().cast();
            result = Some(call());
            0
        });
        (pg_sys::PG_exception_stack, pg_sys::error_context_stack) = (saved.0, saved.1);
        if let (0, Some(result)) = (jumped, result) {
            return Ok(result);
        }
        pg_sys::CurrentMemoryContext = transaction;
        let error = pg_sys::CopyErrorData();
        pg_sys::FlushErrorState();
        pg_sys::CurrentMemoryContext = saved.2;
        Err(Caught(error))
    }
}

/// Runs Rust code that C has called, and raises whatever unwinds out of it.
///
/// # Safety
/// The caller must be a frame that an error may jump out of: one that owns nothing to drop.
#[inline]
pub(super) unsafe fn boundary<T: Copy>(body: impl FnOnce() -> T) -> T {
    let guarded = || {
        catch_unwind(AssertUnwindSafe(body)).map_err(|payload| match payload.downcast::<Caught>() {
            Ok(caught) => caught.0,
            Err(other) => resume_unwind(other),
        })
    };
    // SAFETY: by now everything that `body` owned has been dropped.
    unsafe {
        match pg_sys::panic::pgrx_extern_c_guard(guarded) {
            Ok(value) => value,
            Err(error) => ReThrowError(error),
        }
    }
}

fn report(level: u32, sqlstate: &str, message: &str, error: Option<&Error>) {
    let text = |text: Option<&str>| -> *mut c_char { text.map_or(null_mut(), to_server) };
    let mut data = ErrorData {
        elevel: level as c_int,
        sqlerrcode: sqlstate
            .bytes()
            .rev()
            .fold(0, |code, letter| code << 6 | c_int::from(letter - b'0')),
        message: text(Some(message)),
        detail: text(error.and_then(|error| error.detail.as_deref())),
        hint: text(error.and_then(|error| error.hint.as_deref())),
        context: text(
            error
                .map(|error| format!("scd2 error {}", error.code.name()))
                .as_deref(),
        ),
        filename: c"scd2".as_ptr(),
        ..ErrorData::default()
    };
    // SAFETY: Postgres copies the strings, and the closure only borrows.
    unsafe { catching(|| ThrowErrorData(&raw mut data)) }.unwrap_or_else(|caught| caught.throw());
}

pub(super) fn raise(error: &Error) -> ! {
    let error = &error.clone().for_caller(Caller::Sql);
    report(
        pg_sys::PGERROR,
        error.code.sqlstate(),
        &error.message,
        Some(error),
    );
    unreachable!("an error does not return")
}

#[cold]
pub(super) fn dropped(what: &str) -> ! {
    raise(&scd2_pg_store::session::dropped(what))
}

pub fn warn(message: &str) {
    report(pg_sys::WARNING, "01000", &Caller::Sql.word(message), None);
}

pub(super) fn notice(message: &str) {
    report(pg_sys::NOTICE, "00000", message, None);
}

/// Answers a cancel, a timeout or a shutdown.
#[inline]
pub(super) fn check_for_interrupts() {
    // SAFETY: this is CHECK_FOR_INTERRUPTS.
    unsafe {
        if (&raw const pg_sys::InterruptPending).read_volatile() != 0 {
            catching(|| ProcessInterrupts()).unwrap_or_else(|caught| caught.throw());
        }
    }
}
