//! A target with its source and its spec, as a command line or a project names them.

use std::path::PathBuf;
use std::sync::Arc;

use scd2_core::binding::Binding;
use scd2_core::data::page::Reader;
use scd2_core::spec::document::Node;
use scd2_core::{Code, Error, Result, Spec, SqlType};
use scd2_files::Options;
use scd2_pg_client::{Client, ForeignRelation, Load, Observer, Record, Source, outside};

use crate::document::Document;

pub enum Input {
    Remembered,
    /// `db` is the server that has it, if that is another.
    Relation {
        name: String,
        db: Option<String>,
    },
    File {
        path: PathBuf,
        options: Options,
        types: Vec<(String, String)>,
    },
    Stream {
        reader: Box<dyn Reader>,
        types: Vec<(String, String)>,
    },
}

impl Input {
    fn open(self, observer: Arc<dyn Observer>) -> Result<Source> {
        Ok(match self {
            Input::Remembered => Source::Remembered,
            Input::Relation { name, db: None } => Source::Relation(name),
            Input::Relation { name, db: Some(db) } => {
                Source::Foreign(Box::new(ForeignRelation::open(&db, &name, observer)?))
            }
            Input::File {
                path,
                options,
                types,
            } => Source::Rows {
                reader: observer.wait_for(move || scd2_files::open(&path, &options))?,
                types,
            },
            Input::Stream { reader, types } => Source::Rows { reader, types },
        })
    }
}

/// A delimiter as people type it.
pub fn delimiter(text: &str) -> Result<char> {
    match text {
        "tab" | "\\t" => Ok('\t'),
        _ => text.parse().map_err(|_| {
            Error::new(
                Code::InvalidArgument,
                "a delimiter is one character, or tab",
            )
        }),
    }
}

/// What may differ from one load of a dimension to the next.
#[derive(Clone, Default)]
pub struct Occasion {
    pub as_of: Option<String>,
    pub run_id: Option<i64>,
    pub overrides: Option<String>,
}

pub struct Job {
    /// Empty only to validate a spec that has no target yet.
    pub target: String,
    pub input: Input,
    pub spec: Option<Document>,
}

impl Job {
    pub fn require_sound(&self) -> Result<()> {
        self.spec.iter().try_for_each(Document::require_sound)
    }

    /// Opens the source, and makes one of the client's calls.
    pub fn run<T>(
        self,
        client: &mut Client,
        Occasion {
            as_of,
            run_id,
            overrides,
        }: Occasion,
        call: impl FnOnce(&mut Client, &str, Load) -> Result<T>,
    ) -> Result<T> {
        self.require_sound()?;
        let (source, spec) = (
            self.input.open(client.observer())?,
            self.spec.as_ref().map(|it| it.text.clone()),
        );
        let overridden = overrides.as_deref().map(Node::parse);
        let is_overridden = |error: &Error| match (&overridden, &error.place) {
            (Some(Ok(node)), Some(place)) => {
                error.code == Code::InvalidSpec || node.place_of(&place.path) == place
            }
            (other, _) => other.is_some(),
        };
        call(
            client,
            &self.target,
            Load {
                source,
                spec,
                as_of,
                run_id,
                overrides,
            },
        )
        .map_err(|error| match self.spec {
            Some(spec) if !is_overridden(&error) => spec.locate(error),
            _ => error,
        })
    }

    /// The spec's mistakes, or else how it fails to fit the columns. With no client, only a file's are known.
    pub fn mistakes(self, client: Option<&mut Client>) -> Result<Vec<Record>> {
        let document = self.spec.clone().unwrap_or_else(|| String::new().into());
        let mistakes = Vec::from_iter(self.spec.iter().flat_map(Document::mistakes));
        if !mistakes.is_empty() {
            return Ok(mistakes);
        }
        let spec = self.spec.map(|it| it.text);
        let fit = match (client, self.input, spec) {
            (Some(client), input, spec) => {
                let load = Load {
                    source: input.open(client.observer())?,
                    spec,
                    ..Load::default()
                };
                client.validate(Some(&*self.target).filter(|it| !it.is_empty()), load)
            }
            (
                None,
                Input::File {
                    path,
                    options,
                    types,
                },
                Some(spec),
            ) if self.target.is_empty() => {
                fit_alone(&*scd2_files::open(&path, &options)?, &types, &spec)
            }
            (None, ..) => Ok(()),
        };
        match fit {
            Err(error) if MISFITS.contains(&error.code) => {
                let advice = String::from_iter(
                    [&error.detail, &error.hint]
                        .into_iter()
                        .flatten()
                        .map(|it| format!(" {it}")),
                );
                let stop = if advice.is_empty() { "" } else { "." };
                Ok(vec![document.record(
                    error.place.as_ref(),
                    &format!("{}{stop}{advice}", error.cause()),
                )])
            }
            other => other.map(|()| Vec::new()),
        }
    }
}

const MISFITS: [Code; 7] = [
    Code::InvalidSpec,
    Code::UnknownColumn,
    Code::AmbiguousColumn,
    Code::NewColumn,
    Code::MissingColumn,
    Code::TypeMismatch,
    Code::SpecChanged,
];

/// As for a new target.
fn fit_alone(reader: &dyn Reader, types: &[(String, String)], spec: &str) -> Result<()> {
    let parsed = |(column, ty): &(String, String)| (column.clone(), SqlType::parse(ty));
    let outside = outside(reader, types.iter().map(parsed).collect());
    let spec = Spec::parse(spec)?;
    let fields = outside.fields(&spec, &[], None)?;
    Binding::new(spec, fields.into(), None, &Default::default()).map(drop)
}
