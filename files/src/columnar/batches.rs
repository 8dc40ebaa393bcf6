//! Where batches come from.

use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_schema::SchemaRef;
use scd2_core::Result;

use crate::errors::invalid_file;

pub trait Batches: Send {
    fn schema(&self) -> SchemaRef;

    /// The next rows, with just these columns. They ascend, and are the same on every call.
    fn next(&mut self, columns: &[usize]) -> Result<Option<RecordBatch>>;

    /// Whether its types were made up from the values at hand, as a data frame's are.
    fn has_inferred_types(&self) -> bool {
        true
    }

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
