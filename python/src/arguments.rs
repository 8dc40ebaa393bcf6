//! The dictionaries of `scd2/_arguments.py`, as the client's arguments.

use std::path::PathBuf;

use pyo3::prelude::*;
use scd2_core::{Code, Error, Result};
use scd2_files::Options;
use scd2_jobs::{Document, Files, Input, Job, Occasion};

use crate::arrow;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct JobArguments<'py> {
    target: String,
    spec: Option<String>,
    spec_file: Option<PathBuf>,
    relation: Option<String>,
    source_db: Option<String>,
    files: Option<Vec<PathBuf>>,
    as_of_from_name: bool,
    stream: Option<Bound<'py, PyAny>>,
    types: Vec<(String, String)>,
    /// [`Options`], as JSON.
    reading: String,
}

fn options(json: &str) -> Result<Options> {
    let invalid = |cause: serde_json::Error| {
        Error::new(
            Code::InvalidArgument,
            format!("an option for the file is unusable: {cause}"),
        )
    };
    serde_json::from_str(json)
        .and_then(serde_json::from_value)
        .map_err(invalid)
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
            files,
            as_of_from_name,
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
            let options = options(&reading)?;
            let input = match (relation, files, stream) {
                (Some(name), ..) => Input::Relation {
                    name,
                    db: source_db,
                },
                (_, Some(patterns), _) => Input::Files(Box::new(Files {
                    options,
                    types,
                    as_of_from_name,
                    ..Files::new(patterns)
                })),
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
