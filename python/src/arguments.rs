//! The dictionaries of `scd2/_arguments.py`, as the client's arguments.

use std::path::PathBuf;

use pyo3::prelude::*;
use scd2_core::Result;
use scd2_files::Options;
use scd2_jobs::{Document, Input, Job, Occasion, delimiter};

use crate::arrow;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct JobArguments<'py> {
    target: String,
    spec: Option<String>,
    spec_file: Option<PathBuf>,
    relation: Option<String>,
    source_db: Option<String>,
    file: Option<PathBuf>,
    stream: Option<Bound<'py, PyAny>>,
    types: Vec<(String, String)>,
    reading: Reading,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Reading {
    format: Option<String>,
    delimiter: Option<String>,
    encoding: Option<String>,
    skip_lines: usize,
    null: Option<String>,
    decimal_comma: bool,
    date_format: Option<String>,
    truncate_nanoseconds: bool,
}

impl Reading {
    fn options(self) -> Result<Options> {
        Ok(Options {
            format: self.format.as_deref().map(str::parse).transpose()?,
            delimiter: self.delimiter.as_deref().map(delimiter).transpose()?,
            encoding: self.encoding,
            skip_lines: self.skip_lines,
            null: self.null,
            decimal_comma: self.decimal_comma,
            date_format: self.date_format,
            truncate_nanoseconds: self.truncate_nanoseconds,
        })
    }
}

impl JobArguments<'_> {
    /// Does what needs the interpreter, and gives the rest of the work, which must not hold it up.
    pub fn prepare(self) -> PyResult<impl FnOnce() -> Result<Job> + Send + use<>> {
        let Self {
            target,
            spec,
            spec_file,
            relation,
            source_db,
            file,
            stream,
            types,
            reading,
        } = self;
        let stream = stream
            .map(|it| {
                PyResult::Ok((
                    format!("the {}", it.get_type().name()?),
                    arrow::stream_of(&it)?,
                ))
            })
            .transpose()?;
        Ok(move || {
            let options = reading.options()?;
            let input = match (relation, file, stream) {
                (Some(name), ..) => Input::Relation {
                    name,
                    db: source_db,
                },
                (_, Some(path), _) => Input::File {
                    path,
                    options,
                    types,
                },
                (.., Some((name, stream))) => Input::Stream {
                    reader: arrow::reader(&name, stream, &options)?,
                    types,
                },
                _ => Input::Remembered,
            };
            let spec = spec_file
                .as_deref()
                .map(Document::read)
                .transpose()?
                .or(spec.map(Document::from));
            Ok(Job {
                target,
                input,
                spec,
            })
        })
    }
}

#[derive(FromPyObject)]
pub struct OccasionArguments(Option<String>, Option<i64>, Option<String>);

impl From<OccasionArguments> for Occasion {
    fn from(OccasionArguments(as_of, run_id, overrides): OccasionArguments) -> Self {
        Self {
            as_of,
            run_id,
            overrides,
        }
    }
}
