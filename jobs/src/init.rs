//! `scd2 init`: a project for some files or a relation, with the reason for each guess.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use scd2_core::data::page::Reader;
use scd2_core::{Code, Error, Result};
use scd2_files::Options;
use scd2_files::profile::{Proposal, Survey, snake_case};
use scd2_pg_client::{ForeignRelation, Observer};

use crate::dated::dates_in;
use crate::draft::{Draft, Origin};
use crate::files::{Files, parsed_types};
use crate::job::Input;

pub struct Init {
    pub input: Input,
    /// The server of a relation that names no other.
    pub db: String,
    /// By default it is named after the source.
    pub target: Option<String>,
    /// By default it is guessed.
    pub key: Vec<String>,
    /// The project file to write.
    pub path: PathBuf,
}

impl Init {
    /// Writes the project, and gives its text. Fails if the file exists.
    pub fn run(self, observer: Arc<dyn Observer>) -> Result<String> {
        let cannot_write = |cause: std::io::Error| match cause.kind() {
            ErrorKind::AlreadyExists => Error::new(
                Code::InvalidArgument,
                format!("{} already exists", self.path.display()),
            )
            .hint("Move it away, or work in another folder."),
            _ => Error::new(
                Code::InvalidFile,
                format!("cannot write {}: {cause}", self.path.display()),
            ),
        };
        // Before the long read.
        if self.path.symlink_metadata().is_ok() {
            return Err(cannot_write(ErrorKind::AlreadyExists.into()));
        }
        let draft = match &self.input {
            Input::Files(files) => self.of_files(files)?,
            Input::Relation { name, db } => self.of_relation(name, db.as_deref(), observer)?,
            _ => {
                return Err(Error::new(
                    Code::InvalidArgument,
                    "name a file or a relation to start from",
                ));
            }
        };
        if draft.proposal.key.is_empty() {
            return Err(Error::new(
                Code::DuplicateKey,
                "no columns were found that tell the rows apart",
            )
            .hint("Name the key's columns with `--key`."));
        }
        let text = draft.text();
        let written =
            std::fs::File::create_new(&self.path).and_then(|mut it| it.write_all(text.as_bytes()));
        written.map_err(cannot_write).map(|()| text)
    }

    fn target(&self, subject: &str) -> String {
        let name = snake_case(subject).replace(|it: char| !it.is_alphanumeric() && it != '_', "");
        let name = name.trim_matches('_');
        self.target.clone().unwrap_or_else(|| match name {
            "" => "dim_extract".to_owned(),
            _ if name.starts_with("dim") => name.to_owned(),
            _ => format!("dim_{name}"),
        })
    }

    fn of_relation(
        &self,
        name: &str,
        db: Option<&str>,
        observer: Arc<dyn Observer>,
    ) -> Result<Draft> {
        let mut relation = ForeignRelation::open(db.unwrap_or(&self.db), name, observer)?;
        let subject = relation.layout().name.clone();
        let (types, mut survey) = (
            parsed_types(&relation.types()),
            Survey::new(&Options::default())?,
        );
        let primary_key = relation.primary_key().to_vec();
        survey.add(&mut relation, &types)?;
        let (key, key_reason) = match (&self.key[..], primary_key.is_empty()) {
            ([], false) => (&primary_key, Some("The table's primary key.")),
            (key, _) => (&self.key, given(key)),
        };
        let target = self.target(&subject);
        Ok(Draft {
            // The source must not be its own target.
            target: if self.target.is_none() && target == subject {
                format!("{target}_history")
            } else {
                target
            },
            origin: Origin::Relation {
                name: name.to_owned(),
                is_elsewhere: db.is_some(),
            },
            proposal: survey.propose(&subject, key)?,
            key_reason,
            chosen: Vec::new(),
        })
    }

    fn of_files(&self, files: &Files) -> Result<Draft> {
        let mut paths = files.paths()?;
        if paths.iter().any(|it| it == Path::new("-")) {
            return Err(Error::new(
                Code::InvalidArgument,
                "a project cannot name standard input",
            )
            .hint("Save it as a file first."));
        }
        let series = match files.extracts() {
            Err(error) if files.as_of_from_name => return Err(error),
            series => series
                .ok()
                .filter(|it| files.as_of_from_name || it.len() > 1),
        };
        if let Some(series) = &series {
            paths = series.iter().map(|it| it.path.clone()).collect();
        }
        let newest = &paths[paths.len() - 1];
        let name = newest.file_name().unwrap_or_default().to_string_lossy();
        let mut subject = name.to_string();
        dates_in(&name)
            .iter()
            .rev()
            .for_each(|it| subject.replace_range(it.span.clone(), ""));
        let subject = subject.split('.').next().unwrap_or_default();
        let proposal = self.survey(&paths, files, subject)?;
        let named_from = |path: &Path| match self.path.parent() {
            Some(folder) if folder != Path::new("") => {
                std::path::absolute(path).unwrap_or(path.to_owned())
            }
            _ => path.to_owned(),
        };
        let patterns = match series {
            Some(_) => as_glob(&Vec::from_iter(paths.iter().map(|it| named_from(it)))),
            None => vec![named_from(newest).display().to_string()],
        };
        Ok(Draft {
            target: self.target(subject),
            origin: Origin::Files {
                patterns,
                is_series: series.is_some(),
            },
            proposal,
            key_reason: given(&self.key),
            chosen: files.types.clone(),
        })
    }

    /// A row of totals is left out, if the caller has said nothing of the last rows.
    fn survey(&self, paths: &[PathBuf], files: &Files, subject: &str) -> Result<Proposal> {
        let propose = |options: &Options| {
            let mut survey = Survey::new(options)?;
            for path in paths {
                survey.add_file(
                    scd2_files::open(path, options)?,
                    &parsed_types(&files.types),
                )?;
            }
            survey.propose(subject, &self.key)
        };
        let options = Options {
            key: self.key.clone(),
            ..files.options.clone()
        };
        propose(&options).or_else(|error| match (&error.options()[..], options.skip_last) {
            ([leave_out, keep], None)
                if (leave_out.name, keep.name) == ("skip-last", "skip-last") =>
            {
                propose(&Options {
                    skip_totals: true,
                    ..options
                })
            }
            _ => Err(error.clone()),
        })
    }
}

fn given(key: &[String]) -> Option<&'static str> {
    (!key.is_empty()).then_some("As you asked.")
}

/// One glob that will match next month's file too, if the names differ only in their dates. Otherwise the names.
fn as_glob(paths: &[PathBuf]) -> Vec<String> {
    let names = Vec::from_iter(paths.iter().map(|it| it.display().to_string()));
    let glob_of = |name: &String| {
        let span = dates_in(name).pop()?.span;
        let [before, after] = [&name[..span.start], &name[span.end..]].map(glob::Pattern::escape);
        Some(format!("{before}*{after}"))
    };
    let shared = glob_of(&names[0])
        .filter(|first| names.iter().all(|it| glob_of(it).as_ref() == Some(first)));
    let fits = |glob: &String| Files::new(vec![glob.into()]).extracts().is_ok();
    shared.filter(fits).map_or(names, |it| vec![it])
}
