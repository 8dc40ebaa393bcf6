//! Scenario files, as `tests/scenarios/README.md` describes them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use indexmap::IndexMap;
use serde::Deserialize;

use crate::hosts::{Correction, Counts, Pruning, Table};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub title: String,
    pub about: String,
    pub gallery: Option<String>,
    pub spec: Option<String>,
    pub import: Option<Import>,
    #[serde(default)]
    pub columns: Columns,
    pub existing: Option<Rows>,
    pub steps: Vec<Step>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Import {
    pub tool: String,
    pub config: String,
}

#[derive(Default, Deserialize)]
pub struct Columns(IndexMap<String, String>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rows {
    columns: Columns,
    rows: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    pub rows: Option<String>,
    pub sources: Option<IndexMap<String, Rows>>,
    pub columns: Option<Columns>,
    pub as_of: Option<String>,
    pub run_id: Option<i64>,
    pub spec: Option<String>,
    #[serde(rename = "override")]
    pub overrides: Option<String>,
    /// `true`, or a load id.
    pub undo: Option<String>,
    #[serde(default)]
    pub repair: bool,
    pub erase: Option<serde_json::Value>,
    pub suppress: Option<bool>,
    pub correct: Option<Correction>,
    pub prune: Option<Pruning>,
    pub diff: Option<Span>,

    #[serde(default)]
    pub counts: Counts,
    pub plan: Option<String>,
    pub rejects: Option<String>,
    pub warning: Option<String>,
    pub error: Option<ExpectedError>,
    pub table: Option<String>,
    pub column_order: Option<Vec<String>>,
    #[serde(default)]
    pub check: BTreeSet<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExpectedError {
    pub code: String,
    #[serde(default)]
    pub mentions: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Span {
    pub from: String,
    pub to: Option<String>,
}

impl Scenario {
    pub fn read(path: &Path) -> Result<Scenario> {
        Ok(serde_saphyr::from_str(&fs::read_to_string(path)?)?)
    }
}

impl Columns {
    /// Rows that give every one of these columns, in the declared order.
    pub fn read(&self, text: &str) -> Result<Table> {
        let declared = Table::new(self.0.iter().map(|(name, ty)| (name.as_str(), ty.as_str())));
        let table = declared.read(text)?;
        ensure!(
            table.columns.len() == declared.columns.len(),
            "the header should name all of {:?}",
            declared.names()
        );
        table.select(&declared.names())
    }
}

impl Rows {
    pub fn read(&self) -> Result<Table> {
        self.columns.read(&self.rows)
    }
}

/// Every scenario file, in order.
pub fn all() -> Vec<PathBuf> {
    let pattern = glob::Pattern::escape(crate::support::root().to_str().unwrap());
    let paths = glob::glob(&format!("{pattern}/tests/scenarios/**/*.yaml")).unwrap();
    paths.map(Result::unwrap).collect()
}
