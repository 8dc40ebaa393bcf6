//! Where batches come from.

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_schema::SchemaRef;
use scd2_core::{Error, Result};

use crate::errors::invalid_file;

pub trait Batches: Send {
    fn schema(&self) -> SchemaRef;

    /// The next rows, with just these columns. They ascend, and are the same on every call.
    fn next(&mut self, columns: &[usize]) -> Result<Option<RecordBatch>>;

    fn total_rows(&self) -> Option<u64> {
        None
    }
}

pub struct Stream<R>(pub R);

impl<R: RecordBatchReader + Send> Batches for Stream<R> {
    fn schema(&self) -> SchemaRef {
        self.0.schema()
    }

    fn next(&mut self, columns: &[usize]) -> Result<Option<RecordBatch>> {
        let batch = self.0.next().map(|batch| batch?.project(columns));
        batch
            .transpose()
            .map_err(|error| invalid_file(format!("the stream failed: {error}")))
    }
}

pub fn damaged(cause: impl Display) -> Error {
    invalid_file("the data is damaged or cut off").detail(cause.to_string())
}

/// The Parquet and Arrow crates panic on some damaged input.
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
