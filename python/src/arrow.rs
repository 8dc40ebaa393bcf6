//! Rows from any library that speaks Arrow's PyCapsule interface.

#![allow(unsafe_code)]

use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use scd2_core::data::page::Reader;
use scd2_core::{Code, Error, Result};
use scd2_files::Options;
use scd2_files::arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};

pub fn stream_of(rows: &Bound<'_, PyAny>) -> PyResult<FFI_ArrowArrayStream> {
    let capsule = rows.call_method0("__arrow_c_stream__")?;
    let pointer = capsule
        .cast::<PyCapsule>()?
        .pointer_checked(Some(c"arrow_array_stream"))?;
    // SAFETY: a capsule of that name holds such a stream, and its consumer may move that out.
    Ok(unsafe { FFI_ArrowArrayStream::from_raw(pointer.as_ptr().cast()) })
}

pub fn reader(
    name: &str,
    stream: FFI_ArrowArrayStream,
    options: &Options,
) -> Result<Box<dyn Reader>> {
    let batches = RecordBatchStreamReader::try_new(stream);
    let batches = batches.map_err(|cause| {
        Error::new(
            Code::InvalidFile,
            format!("cannot read {name} as a table: {cause}"),
        )
    })?;
    Ok(scd2_files::from_arrow(name, batches, options)?.reader())
}
