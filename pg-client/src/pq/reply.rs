//! A statement's result, or a chunk of it.

use std::ffi::{CStr, c_char, c_int};
use std::ptr::NonNull;

use pq_sys::{ExecStatusType, PGresult};
use scd2_core::{Code, Error};
use scd2_pg_store::session::{Oid, Texts, TypeId};

/// A type with its modifier, such as a `varchar`'s length.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ColumnType {
    pub oid: Oid,
    /// -1 if there is none.
    pub typmod: i32,
}

impl ColumnType {
    pub fn unmodified(oid: Oid) -> Self {
        Self { oid, typmod: -1 }
    }
}

impl From<TypeId> for ColumnType {
    fn from(TypeId { oid, typmod, .. }: TypeId) -> Self {
        Self { oid, typmod }
    }
}

pub struct Reply(NonNull<PGresult>);

// SAFETY: a result is tied to no thread.
unsafe impl Send for Reply {}

/// # Safety
/// `text` is null or a terminated string.
pub(super) unsafe fn from_c(text: *const c_char) -> Option<String> {
    // SAFETY: as required.
    (!text.is_null()).then(|| {
        unsafe { CStr::from_ptr(text) }
            .to_string_lossy()
            .trim_end()
            .to_owned()
    })
}

/// A field of an error or a notice, by its letter in the protocol.
///
/// # Safety
/// `result` is alive.
pub(super) unsafe fn field(result: *const PGresult, letter: u8) -> Option<String> {
    // SAFETY: as required.
    unsafe { from_c(pq_sys::PQresultErrorField(result, letter.into())) }
}

// SAFETY, for every block: the result is alive, and libpq checks row and column numbers itself.
impl Reply {
    /// # Safety
    /// `result` is null, or a result that nothing else will free.
    pub(super) unsafe fn own(result: *mut PGresult) -> Option<Self> {
        NonNull::new(result).map(Self)
    }

    pub(super) fn status(&self) -> ExecStatusType {
        unsafe { pq_sys::PQresultStatus(self.0.as_ptr()) }
    }

    pub fn starts_replication(&self) -> bool {
        self.status() == ExecStatusType::PGRES_COPY_BOTH
    }

    pub fn awaits_copy(&self) -> bool {
        self.status() == ExecStatusType::PGRES_COPY_IN
    }

    pub fn error(&self) -> Option<Error> {
        if self.status() != ExecStatusType::PGRES_FATAL_ERROR {
            return None;
        }
        let [severity, translated, sqlstate, message, detail, hint] =
            b"VSCMDH".map(|it| unsafe { field(self.0.as_ptr(), it) });
        let whole = || unsafe { from_c(pq_sys::PQresultErrorMessage(self.0.as_ptr())) };
        let message = message.or_else(whole).unwrap_or_default();
        // Only a pooler leaves out the untranslated severity. Its word for a lost server is not always FATAL.
        let is_poolers_loss =
            severity.is_none() && sqlstate.as_ref().is_some_and(|it| it.starts_with("08"));
        let ends_session = is_poolers_loss
            || matches!(severity.or(translated).as_deref(), Some("FATAL" | "PANIC"));
        let Some(sqlstate) = sqlstate.filter(|_| !ends_session) else {
            return Some(lost(&message));
        };
        let error = Error::new(Code::DatabaseError, message).sqlstate(sqlstate);
        let error = detail.into_iter().fold(error, Error::detail);
        Some(hint.into_iter().fold(error, Error::hint))
    }

    pub fn rows(&self) -> usize {
        unsafe { pq_sys::PQntuples(self.0.as_ptr()) as usize }
    }

    pub fn width(&self) -> usize {
        unsafe { pq_sys::PQnfields(self.0.as_ptr()) as usize }
    }

    /// How many rows a finished statement met.
    pub fn count(&self) -> Option<u64> {
        unsafe { from_c(pq_sys::PQcmdTuples(self.0.as_ptr())) }?
            .parse()
            .ok()
    }

    /// A column's type without  its domain.
    pub fn column_type(&self, column: usize) -> ColumnType {
        let (result, column) = (self.0.as_ptr(), column as c_int);
        unsafe {
            ColumnType {
                oid: pq_sys::PQftype(result, column),
                typmod: pq_sys::PQfmod(result, column),
            }
        }
    }

    #[inline]
    pub fn get(&self, row: usize, column: usize) -> Option<&[u8]> {
        let (result, row, column) = (self.0.as_ptr(), row as c_int, column as c_int);
        unsafe {
            match pq_sys::PQgetlength(result, row, column) {
                0 => (pq_sys::PQgetisnull(result, row, column) == 0).then_some(&[]),
                length => Some(std::slice::from_raw_parts(
                    pq_sys::PQgetvalue(result, row, column).cast(),
                    length as usize,
                )),
            }
        }
    }

    pub fn texts(&self) -> Vec<Texts> {
        let text = |row, column| Some(String::from_utf8_lossy(self.get(row, column)?).into_owned());
        let row = |row| (0..self.width()).map(|column| text(row, column)).collect();
        (0..self.rows()).map(row).collect()
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        // SAFETY: it is ours, and is not used again.
        unsafe { pq_sys::PQclear(self.0.as_ptr()) }
    }
}

pub(super) fn lost(cause: &str) -> Error {
    Error::new(
        Code::ConnectionFailed,
        "the connection to the server was lost",
    )
    .detail(cause)
    .hint("Nothing was committed. Run the call again.")
}
