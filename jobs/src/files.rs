//! The files that a job names: one, the parts of one extract, or a series of dated extracts.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use jiff::civil::Date;
use scd2_core::spec::Input;
use scd2_core::{Code, Error, Result, Spec, SqlType};
use scd2_files::{File, Options, Parts};
use scd2_pg_client::Rounding;
use xxhash_rust::xxh3::Xxh3;

use crate::dated::date_of;

#[derive(Clone)]
pub struct Files {
    /// Each is a path, or else a glob.
    pub patterns: Vec<PathBuf>,
    /// What they are named from.
    pub folder: PathBuf,
    pub options: Options,
    pub types: Vec<(String, String)>,
    /// Each file is an extract of its own, as of the date in its name.
    pub as_of_from_name: bool,
    pub rounding: Rounding,
}

/// One of a series.
pub struct Extract {
    pub path: PathBuf,
    pub date: Date,
}

impl Files {
    /// As a caller names them, with no options.
    pub fn new(patterns: Vec<PathBuf>) -> Self {
        Self {
            patterns,
            folder: PathBuf::new(),
            options: Options::default(),
            types: Vec::new(),
            as_of_from_name: false,
            rounding: Rounding::Meant,
        }
    }

    /// Each once, in the order given, and within a glob by name. Fails if a glob matches none.
    pub fn paths(&self) -> Result<Vec<PathBuf>> {
        let mut paths = indexmap::IndexSet::new();
        for pattern in &self.patterns {
            paths.extend(self.matches(pattern)?);
        }
        match paths.is_empty() {
            true => Err(Error::new(
                Code::InvalidArgument,
                "the list of files is empty",
            )),
            false => Ok(paths.into_iter().collect()),
        }
    }

    fn matches(&self, pattern: &Path) -> Result<Vec<PathBuf>> {
        let path = self.folder.join(pattern);
        if path.exists() || !pattern.to_string_lossy().contains(['*', '?', '[']) {
            return Ok(vec![path]);
        }
        let refuse = |cause: &dyn std::fmt::Display| {
            Error::new(Code::InvalidFile, format!("{}: {cause}", path.display()))
        };
        let whole = Path::new(&glob::Pattern::escape(&self.folder.to_string_lossy())).join(pattern);
        let found = glob::glob(&whole.to_string_lossy()).map_err(|cause| refuse(&cause.msg))?;
        let mut paths: Vec<_> = found
            .map(|it| it.map_err(|cause| refuse(&cause)))
            .collect::<Result<_>>()?;
        // Office leaves `~$name` beside a workbook that is open.
        let is_hidden = |path: &PathBuf| {
            path.file_name().is_some_and(|name| {
                [".", "~$"]
                    .iter()
                    .any(|it| name.to_string_lossy().starts_with(it))
            })
        };
        paths.retain(|it| !it.is_dir() && !is_hidden(it));
        match paths.is_empty() {
            true => Err(refuse(&"no file matches")),
            false => Ok(paths),
        }
    }

    /// All of them as one source.
    pub fn open(&self, spec: Option<&Spec>) -> Result<File> {
        let key = spec.map(|it| it.source_key().to_vec()).unwrap_or_default();
        let (paths, options) = (
            self.paths()?,
            Options {
                key,
                ..self.options.clone()
            },
        );
        if let [only] = &paths[..] {
            return scd2_files::open(only, &options);
        }
        let mut dates = paths.iter().filter_map(|it| Some((it, date_of(it).ok()?)));
        if let Some((first, date)) = dates.next()
            && let Some((other, _)) = dates.find(|it| it.1 != date)
            && spec.is_some_and(|it| it.input == Input::Snapshot)
        {
            let message = format!(
                "{} and {} would be read as parts of one snapshot",
                first.display(),
                other.display()
            );
            return Err(Error::new(Code::InvalidArgument, message)
                .hint("To load each as of the date in its name, pass `--as-of-from-name true`."));
        }
        let names = paths.iter().map(|it| it.display().to_string()).collect();
        Parts::open(names, &options, move |position, options| {
            scd2_files::open(&paths[position], options)
        })
    }

    /// Oldest first. Fails unless each has a date of its own.
    pub fn extracts(&self) -> Result<Vec<Extract>> {
        let extract = |path: PathBuf| date_of(&path).map(|date| Extract { path, date });
        let mut extracts: Vec<_> = self
            .paths()?
            .into_iter()
            .map(extract)
            .collect::<Result<_>>()?;
        extracts.sort_by_key(|it| it.date);
        match extracts.array_windows().find(|[a, b]| a.date == b.date) {
            Some([a, b]) => {
                let message = format!(
                    "{} and {} are both as of {}",
                    a.path.display(),
                    b.path.display(),
                    a.date
                );
                Err(Error::new(Code::InvalidArgument, message)
                    .hint("Keep only the one that is right."))
            }
            None => Ok(extracts),
        }
    }
}

/// Each column's type, as far as its name tells with no server to ask.
pub fn parsed_types(types: &[(String, String)]) -> Vec<(String, SqlType)> {
    let parsed = |(column, ty): &(String, String)| (column.clone(), SqlType::parse(ty));
    types.iter().map(parsed).collect()
}

/// The digests of the extracts that stand, which a dimension keeps with its loads.
pub struct Loaded(HashMap<String, String>);

impl Loaded {
    /// Of several for one date, the last has replaced the others.
    pub fn new(digests: Vec<String>) -> Self {
        let date = |digest: &str| digest.split(' ').next().unwrap_or_default().to_owned();
        Self(digests.into_iter().map(|it| (date(&it), it)).collect())
    }

    pub fn has(&self, extract: &Extract, digest: &str) -> bool {
        self.0
            .get(&extract.date.to_string())
            .is_some_and(|it| it == digest)
    }
}

impl Extract {
    /// Its date and a hash of its bytes. Ledgers keep it, so its form never changes.
    pub fn digest(&self) -> Result<String> {
        let hashed = std::fs::File::open(&self.path).and_then(|mut file| {
            let (mut hash, mut chunk) = (Xxh3::new(), vec![0; 64 << 10]);
            while let read @ 1.. = file.read(&mut chunk)? {
                hash.update(&chunk[..read]);
            }
            Ok(hash.digest128())
        });
        let unreadable = |cause| {
            Error::new(
                Code::InvalidFile,
                format!("{}: cannot be read: {cause}", self.path.display()),
            )
        };
        Ok(format!(
            "{} {:032x}",
            self.date,
            hashed.map_err(unreadable)?
        ))
    }
}
