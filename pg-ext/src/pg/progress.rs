//! A load's phase and rows done, shown in `pg_stat_activity.query` before the statement's own text.

use std::ffi::{CStr, CString};

use pgrx::pg_sys;

/// Takes the progress down again when it is dropped.
pub struct Progress;

impl Drop for Progress {
    fn drop(&mut self) {
        show("");
    }
}

#[cold]
pub(super) fn show(prefix: &str) {
    // SAFETY: the statement's text is null or terminated, and the report is copied. It raises no error.
    unsafe {
        let statement = pg_sys::debug_query_string;
        let statement = if statement.is_null() {
            &[]
        } else {
            CStr::from_ptr(statement).to_bytes()
        };
        if let Ok(text) = CString::new([prefix.as_bytes(), statement].concat()) {
            let query_id = pg_sys::pgstat_get_my_query_id();
            pg_sys::pgstat_report_activity(pg_sys::BackendState::STATE_RUNNING, text.as_ptr());
            pg_sys::pgstat_report_query_id(query_id, false);
        }
    }
}
