//! The libraries for Parquet, Arrow and workbooks panic on some damaged input.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use scd2_core::Result;

use crate::errors::damaged;

pub fn catching_panics<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    thread_local!(static IS_CATCHING: Cell<bool> = const { Cell::new(false) });
    static QUIET: Once = Once::new();
    QUIET.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_CATCHING.get() {
                report(panic);
            }
        }));
    });
    let outer = IS_CATCHING.replace(true);
    let caught = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING.set(outer);
    caught.unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| panic.downcast_ref::<&str>().copied());
        Err(damaged(text.unwrap_or("The decoder gave up.")))
    })
}
