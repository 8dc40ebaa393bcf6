//! One dimension of a project: its keys, and hints in their words.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use scd2_core::Error;
use scd2_core::data::caller::{Flag, respell};
use scd2_core::spec::document::{Content, Mistake, Node};
use scd2_files::{Character, Format, Options, Quote};
use scd2_pg_client::Rounding;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::files::Files;
use crate::job::Input;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dimension {
    pub target: String,
    #[serde(rename = "spec")]
    _spec: Option<IgnoredAny>,
    source: Option<String>,
    source_db: Option<String>,
    file: Option<Vec<PathBuf>>,
    #[serde(default)]
    as_of_from_name: bool,
    #[serde(default)]
    types: IndexMap<String, String>,
    format: Option<Format>,
    sheet: Option<String>,
    delimiter: Option<Character>,
    quote: Option<Quote>,
    escape: Option<Character>,
    encoding: Option<String>,
    #[serde(default)]
    skip_lines: u32,
    skip_last: Option<u32>,
    #[serde(default)]
    skip_totals: bool,
    #[serde(default)]
    columns: Vec<String>,
    line_column: Option<String>,
    null_text: Option<String>,
    decimal_comma: Option<bool>,
    date_format: Option<String>,
    century_from: Option<u32>,
    #[serde(default)]
    truncate_nanoseconds: bool,
}

const KEYS_OF_A_RELATION: [&str; 4] = ["target", "spec", "source", "source_db"];

impl Dimension {
    /// `node` is what it was read from.
    pub fn input(self, node: &Node, folder: &Path) -> Result<Input, Mistake> {
        let mistake =
            |key: &str, message: &str| Mistake::new(&node.get(key).unwrap_or(node).place, message);
        let Content::Map(entries) = &node.content else {
            return Ok(Input::Remembered);
        };
        let mut keys = entries.iter().filter_map(|it| it.0.text());
        if node.get("null_text").is_some() && self.null_text.is_none() {
            return Err(mistake(
                "null_text",
                "put this in quotes, or YAML reads it as no value",
            ));
        }
        match (self.file, self.source, self.source_db) {
            (Some(_), Some(_), _) => Err(mistake("file", "give a source or a file, not both")),
            (_, None, Some(_)) => Err(mistake("source_db", "source_db needs a source")),
            (None, source, db) => match keys.find(|key| !KEYS_OF_A_RELATION.contains(key)) {
                Some(key) => Err(mistake(key, &format!("{key} needs a file"))),
                None => Ok(source.map_or(Input::Remembered, |name| Input::Relation { name, db })),
            },
            (Some(patterns), None, None) => Ok(Input::Files(Box::new(Files {
                patterns,
                folder: folder.to_owned(),
                types: self.types.into_iter().collect(),
                as_of_from_name: self.as_of_from_name,
                rounding: Rounding::Reported,
                options: Options {
                    format: self.format,
                    sheet: self.sheet,
                    delimiter: self.delimiter,
                    quote: self.quote,
                    escape: self.escape,
                    encoding: self.encoding,
                    skip_lines: self.skip_lines as usize,
                    skip_last: self.skip_last.map(|it| it as usize),
                    skip_totals: self.skip_totals,
                    columns: self.columns,
                    line_column: self.line_column,
                    null: self.null_text,
                    decimal_comma: self.decimal_comma,
                    date_format: self.date_format,
                    century_from: self
                        .century_from
                        .map(|it| it.try_into().unwrap_or(u16::MAX)),
                    truncate_nanoseconds: self.truncate_nanoseconds,
                    key: Vec::new(),
                },
            }))),
        }
    }
}

/// Replaces each `${NAME}` in a connection. Fails if the environment lacks one.
pub fn from_environment(connection: &str) -> scd2_core::Result<String> {
    let (mut done, mut rest) = (String::new(), connection);
    while let Some((before, (name, after))) = rest
        .split_once("${")
        .and_then(|(before, it)| Some((before, it.split_once('}')?)))
    {
        let unset = |_| {
            Error::new(
                scd2_core::Code::InvalidConfig,
                format!("source_db names the variable {name}, which is not set"),
            )
        };
        (done, rest) = (done + before + &std::env::var(name).map_err(unset)?, after);
    }
    Ok(done + rest)
}

/// Where a call takes an option, a project has a key.
pub fn in_project_words(error: Error) -> Error {
    let key = |term: &str| {
        let flag = Flag::parse(term).filter(|it| !matches!(it.name, "as-of" | "run-id"))?;
        let key = flag.keyword().replace("null", "null_text");
        Some(match (flag.name, flag.literal()) {
            ("override", _) => format!("{} in the spec", flag.value?),
            (_, Some(value)) => format!("{key}: {value} in the project"),
            (_, None) => format!("{key} in the project"),
        })
    };
    error.rewording(|hint| respell(hint, key))
}
