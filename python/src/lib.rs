//! `scd2._native`: arguments and results between Python and the client. `scd2/` is what users see.

#![deny(unsafe_code)]

mod arguments;
mod arrow;
mod connection;
mod listener;
mod results;

#[pyo3::pymodule(name = "_native")]
mod native {
    use std::ffi::OsString;
    use std::path::PathBuf;
    use std::sync::Arc;

    use pyo3::prelude::*;
    use scd2_core::data::caller::Caller;
    use scd2_jobs::{Document, Init};

    use crate::arguments::JobArguments;
    #[pymodule_export]
    use crate::connection::Connection;
    use crate::listener::Listener;
    use crate::results::{raised, to_python};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `scd2` command, which the wheel installs as a script.
    #[pyfunction]
    fn main(py: Python<'_>, words: Vec<OsString>) -> u8 {
        py.detach(|| scd2_cli::main(words))
    }

    #[pyfunction]
    fn mistakes<'py>(py: Python<'py>, job: JobArguments<'py>) -> PyResult<Bound<'py, PyAny>> {
        let job = job.prepare()?;
        let mistakes = py
            .detach(|| job()?.mistakes(None, Caller::Python))
            .map_err(raised)?;
        to_python(py, &mistakes.into())
    }

    #[pyfunction]
    fn init(
        py: Python<'_>,
        job: JobArguments<'_>,
        db: String,
        key: Vec<String>,
        path: PathBuf,
    ) -> PyResult<String> {
        let job = job.prepare()?;
        let written = py.detach(|| {
            let job = job()?;
            let target = Some(job.target).filter(|it| !it.is_empty());
            Init {
                input: job.input,
                db,
                target,
                key,
                path,
            }
            .run(Arc::<Listener>::default())
        });
        written.map_err(raised)
    }

    #[pyfunction]
    fn import_spec(tool: &str, text: String, path: Option<PathBuf>) -> PyResult<String> {
        let config = path
            .map_or(Ok(text.into()), |it| Document::read(&it))
            .map_err(raised)?;
        scd2_jobs::import_spec(tool, &config).map_err(raised)
    }
}
