//! A target with its source and its spec, as a command line or a project names them.

use scd2_core::binding::{Binding, Destination};
use scd2_core::data::caller::{CAST, Caller};
use scd2_core::data::page::Reader;
use scd2_core::spec::document::{Node, yaml};
use scd2_core::store::Access;
use scd2_core::{Code, Error, Result, Spec};
use scd2_pg_client::{Client, ForeignRelation, Load, Record, Rounding, Source, outside};

use crate::document::Document;
use crate::files::{Files, parsed_types};

pub enum Input {
    Remembered,
    /// `db` is the server that has it, if that is another.
    Relation {
        name: String,
        db: Option<String>,
    },
    Files(Box<Files>),
    Stream {
        reader: Box<dyn Reader>,
        types: Vec<(String, String)>,
    },
}

impl Input {
    /// Rows that are no relation's get their types by an option.
    fn advise(&self) -> impl Fn(Error) -> Error + use<> {
        let cast = match self {
            Input::Files(_) | Input::Stream { .. } => "`--type COLUMN=TYPE`",
            Input::Remembered | Input::Relation { .. } => CAST,
        };
        move |error| error.rewording(|hint| hint.replace(CAST, cast))
    }
}

/// The files that stand for the columns. Of a series, that is the newest.
fn representative(files: Files) -> Result<Files> {
    if !files.as_of_from_name {
        return Ok(files);
    }
    let patterns = Vec::from_iter(files.extracts()?.pop().map(|it| it.path));
    Ok(Files {
        patterns,
        folder: Default::default(),
        ..files
    })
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

    /// Makes these columns the whole spec. Fails if that would replace one that says more.
    pub fn key_by(&mut self, client: &mut Client, key: &[String]) -> Result<()> {
        let text = format!(
            "key: {}\n",
            yaml::list(&Vec::from_iter(key.iter().map(|it| it.trim().to_owned())))
        );
        let remembered = client.recall(&self.target, None, Access::Own)?.spec;
        if remembered.is_some_and(|it| Spec::parse(&it) != Spec::parse(&text)) {
            let error = Error::new(
                Code::SpecChanged,
                "the dimension has a spec, which a key alone would replace",
            );
            return Err(error
                .about(&self.target)
                .hint("Leave out `--key`, or pass a whole spec with `--spec`."));
        }
        self.spec = Some(text.into());
        Ok(())
    }

    /// A file's header is found by the spec's key.
    fn open(target: &str, input: Input, spec: Option<&str>, client: &mut Client) -> Result<Source> {
        Ok(match input {
            Input::Remembered => Source::Remembered,
            Input::Relation { name, db: None } => Source::Relation(name),
            Input::Relation { name, db: Some(db) } => {
                ForeignRelation::open(&db, &name, client.observer())?.into()
            }
            Input::Files(files) => {
                let text = match spec {
                    None if !target.is_empty() => client.recall(target, None, Access::Own)?.spec,
                    given => given.map(str::to_owned),
                };
                let (files, spec) = (
                    representative(*files)?,
                    text.and_then(|it| Spec::parse(&it).ok()),
                );
                let (types, rounding) = (files.types.clone(), files.rounding);
                let reader = client
                    .observer()
                    .wait_for(move || Ok(files.open(spec.as_ref())?.reader()))?;
                Source::Rows {
                    reader,
                    types,
                    rounding,
                }
            }
            Input::Stream { reader, types } => Source::Rows {
                reader,
                types,
                rounding: Rounding::Meant,
            },
        })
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
        let (spec, advise) = (
            self.spec.as_ref().map(|it| it.text.clone()),
            self.input.advise(),
        );
        let source = Self::open(&self.target, self.input, spec.as_deref(), client)?;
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
                ..Load::default()
            },
        )
        .map_err(advise)
        .map_err(|error| match self.spec {
            Some(spec) if !is_overridden(&error) => spec.locate(error),
            _ => error,
        })
    }

    /// The spec's mistakes, or else how it fails to fit the columns. With no client, only a file's are known.
    pub fn mistakes(self, client: Option<&mut Client>, caller: Caller) -> Result<Vec<Record>> {
        let document = self.spec.clone().unwrap_or_else(|| String::new().into());
        let mistakes = Vec::from_iter(self.spec.iter().flat_map(Document::mistakes));
        if !mistakes.is_empty() {
            return Ok(mistakes);
        }
        let (spec, advise) = (self.spec.map(|it| it.text), self.input.advise());
        let fit = match (client, self.input, spec) {
            (Some(client), input, spec) => {
                let load = Load {
                    source: Self::open(&self.target, input, spec.as_deref(), client)?,
                    spec,
                    ..Load::default()
                };
                client.validate(Some(&*self.target).filter(|it| !it.is_empty()), load)
            }
            (None, Input::Files(files), Some(spec)) if self.target.is_empty() => {
                fit_alone(representative(*files)?, &spec)
            }
            (None, ..) => Ok(()),
        };
        match fit.map_err(|error| advise(error).for_caller(caller)) {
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
fn fit_alone(files: Files, spec: &str) -> Result<()> {
    let spec = Spec::parse(spec)?;
    let outside = outside(
        &*files.open(Some(&spec))?.reader(),
        parsed_types(&files.types),
    );
    let fields = outside.fields(Destination {
        spec: &spec,
        target: &[],
        last: None,
        is_empty: &|_| Ok(true),
    })?;
    Binding::new(spec, fields.into(), None, &Default::default()).map(drop)
}
