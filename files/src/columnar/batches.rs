//! Where batches come from.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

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
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| panic.downcast_ref::<&str>().copied());
        Err(damaged(text.unwrap_or("The decoder gave up.")))
    })
}
