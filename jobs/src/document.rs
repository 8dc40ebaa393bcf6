//! A spec or a configuration, with the file that it is written in, so that a mistake can be pointed at.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use scd2_core::data::error::Place;
use scd2_core::spec::document::{MAX_BYTES, Mistake, Node};
use scd2_core::{Code, Error, Result, Spec};
use scd2_pg_client::Record;
use serde_json::json;

#[derive(Clone)]
pub struct Document {
    pub text: String,
    /// `None` for text that a program passed.
    file: Option<String>,
    /// What the text was made from, if the file holds more.
    part: Option<Node>,
}

impl From<String> for Document {
    fn from(text: String) -> Self {
        Self {
            text,
            file: None,
            part: None,
        }
    }
}

impl Document {
    /// Reads a file, or standard input for `-`.
    pub fn read(path: &Path) -> Result<Self> {
        // Enough to be past the limit, even as UTF-16.
        const ENOUGH: u64 = 2 * MAX_BYTES as u64 + 4;
        let mut bytes = Vec::new();
        let (name, read) = match path.to_str() {
            Some("-") => (
                "standard input".to_owned(),
                std::io::stdin().take(ENOUGH).read_to_end(&mut bytes),
            ),
            _ => (
                path.display().to_string(),
                File::open(path).and_then(|it| it.take(ENOUGH).read_to_end(&mut bytes)),
            ),
        };
        read.map_err(|cause| {
            Error::new(Code::InvalidFile, format!("cannot read {name}: {cause}"))
        })?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if text.len() > MAX_BYTES {
            return Err(Error::new(
                Code::LimitExceeded,
                format!("{name} is past the limit of {MAX_BYTES} bytes"),
            ));
        }
        if is_malformed {
            let line = 1 + text
                .lines()
                .take_while(|it| !it.contains(char::REPLACEMENT_CHARACTER))
                .count();
            return Err(Error::new(
                Code::InvalidFile,
                format!("{name}:{line}: this is not UTF-8"),
            )
            .hint("Save the file as UTF-8."));
        }
        Ok(Self {
            text: text.into_owned(),
            file: Some(name),
            part: None,
        })
    }

    /// A spec that is written inside this document.
    pub(crate) fn part(&self, node: &Node) -> Self {
        Self {
            text: node.text().map_or_else(|| node.to_yaml(), str::to_owned),
            file: self.file.clone(),
            part: Some(node.clone()),
        }
    }

    fn in_file<'a>(&'a self, place: &'a Place) -> &'a Place {
        self.part.as_ref().map_or(place, |part| {
            part.place_of(&format!("{}.{}", part.place.path, place.path))
        })
    }

    /// As compilers write it, for editors and CI to follow.
    fn location(&self, place: &Place) -> Option<String> {
        let Place { line, column, .. } = self.in_file(place);
        self.file
            .as_ref()
            .map(|file| format!("{file}:{line}:{column}"))
    }

    /// One error for all these mistakes, if there are any.
    pub(crate) fn refuse(&self, code: Code, mistakes: &[Mistake]) -> Result<()> {
        let mut lines = mistakes.iter().map(|it| match self.location(&it.place) {
            Some(location) => format!("{location}: {}", it.message),
            None => it.with_line(),
        });
        let Some(first) = lines.next() else {
            return Ok(());
        };
        let error = Error::new(
            if mistakes[0].too_large {
                Code::LimitExceeded
            } else {
                code
            },
            first,
        );
        Err(lines
            .reduce(|all, line| format!("{all}\n{line}"))
            .into_iter()
            .fold(error, Error::detail))
    }

    /// Fails if this is a file with mistakes as a spec. Other text is left for the call to refuse.
    pub fn require_sound(&self) -> Result<()> {
        self.file.as_ref().map_or(Ok(()), |_| {
            self.refuse(Code::InvalidSpec, &Spec::mistakes(&self.text))
        })
    }

    /// Names the file in an error that points at one of its lines.
    pub fn locate(&self, error: Error) -> Error {
        match error.place.as_ref().and_then(|place| self.location(place)) {
            Some(location) => error.located(&location),
            None => error,
        }
    }

    /// A row of `scd2_validate_spec`, with the file, line and column.
    pub(crate) fn record(&self, place: Option<&Place>, message: &str) -> Record {
        let in_file = place.map(|it| self.in_file(it));
        json!({
            "path": place.map_or("", |it| &it.path),
            "message": in_file.map_or(message.to_owned(), |it| format!("line {}: {message}", it.line)),
            "file": self.file,
            "line": in_file.map(|it| it.line),
            "column": in_file.map(|it| it.column),
        })
    }

    pub(crate) fn records(&self, mistakes: &[Mistake]) -> Vec<Record> {
        let record = |it: &Mistake| self.record(Some(&it.place), &it.message);
        mistakes.iter().map(record).collect()
    }

    /// Its mistakes as a spec, as far as they can be found without the source's columns.
    pub fn mistakes(&self) -> Vec<Record> {
        self.records(&Spec::mistakes(&self.text))
    }
}
