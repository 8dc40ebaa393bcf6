//! The arguments of single subcommands, and those that several share. The comments here are their help.

use std::path::{Path, PathBuf};

use clap::{ArgAction, Args};
use scd2_jobs::Occasion;

use super::source::{Source, relation};

#[derive(Args)]
pub struct Run {
    #[arg(default_value = "scd2.yaml")]
    pub file: PathBuf,
    /// Only show what it would do
    #[arg(long)]
    pub plan: bool,
    /// The instant that every load stands for [default: the server's clock]
    #[arg(long, value_name = "TIME", allow_negative_numbers = true)]
    pub as_of: Option<String>,
    /// Your scheduler's number for the run
    #[arg(long, value_name = "NUMBER", allow_negative_numbers = true)]
    pub run_id: Option<i64>,
    /// Spec keys for every load of this run only, such as 'max_rejects: 10'
    #[arg(long = "override", value_name = "YAML")]
    pub overrides: Option<String>,
}

#[derive(Args)]
pub struct Show {
    #[command(flatten)]
    pub target: Target,
    /// Only the versions that hold at this time
    #[arg(long, value_name = "TIME", allow_negative_numbers = true)]
    pub at: Option<String>,
    /// As the table stood at this moment. Without a zone, it is in the spec's [default: now]
    #[arg(long, value_name = "CLOCK")]
    pub known_at: Option<String>,
    /// Only the key with these columns and values
    #[arg(long, value_name = "JSON", value_parser = json)]
    pub key: Option<serde_json::Value>,
    /// Print CSV, for a spreadsheet
    #[arg(long, conflicts_with = "json")]
    pub csv: bool,
}

#[derive(Args)]
pub struct Link {
    /// The fact table
    #[arg(value_parser = relation)]
    pub fact: String,
    #[command(flatten)]
    pub target: Target,
    /// The link's spec, as YAML or JSON
    #[arg(long, value_name = "FILE")]
    pub spec: PathBuf,
    /// Look at every fact
    #[arg(long, default_value = "false", default_missing_value = "true", num_args = 0..=1, action = ArgAction::Set)]
    pub rescan: bool,
}

#[derive(Args)]
pub struct KeySpan {
    #[command(flatten)]
    pub target: Target,
    /// The key's columns and their values
    #[arg(long, value_name = "JSON", value_parser = json)]
    pub key: serde_json::Value,
    /// [default: from the key's first version]
    #[arg(long, value_name = "TIME", allow_negative_numbers = true)]
    pub valid_from: Option<String>,
    /// The first time that is left as it is [default: none]
    #[arg(long, value_name = "TIME", allow_negative_numbers = true)]
    pub valid_to: Option<String>,
    /// Your scheduler's number for the run
    #[arg(long, value_name = "NUMBER", allow_negative_numbers = true)]
    pub run_id: Option<i64>,
    /// Only show what it would do
    #[arg(long, default_value = "false", default_missing_value = "true", num_args = 0..=1, action = ArgAction::Set)]
    pub dry_run: bool,
}

#[derive(Args)]
pub struct Prune {
    #[command(flatten)]
    pub target: Target,
    #[arg(long, value_name = "TIME", allow_negative_numbers = true)]
    pub before: String,
    /// Also remove the versions that had ended by then
    #[arg(long, default_value = "false", default_missing_value = "true", num_args = 0..=1, action = ArgAction::Set)]
    pub versions: bool,
    /// Only count what it would remove
    #[arg(long, default_value = "false", default_missing_value = "true", num_args = 0..=1, action = ArgAction::Set)]
    pub dry_run: bool,
}

#[derive(Args)]
pub struct Target {
    /// The dimension's table, such as mart.dimemployee
    #[arg(value_parser = relation)]
    pub target: String,
}

#[derive(Args)]
pub struct Spec {
    /// The spec, as YAML or JSON [default: the remembered one]
    #[arg(long, value_name = "FILE")]
    pub spec: Option<PathBuf>,
}

#[derive(Args)]
pub struct Load {
    #[command(flatten)]
    pub target: Target,
    #[command(flatten)]
    pub spec: Spec,
    /// The key's columns, as the whole spec for a first try
    #[arg(
        long,
        value_name = "COLUMNS",
        value_delimiter = ',',
        conflicts_with = "spec"
    )]
    pub key: Vec<String>,
    /// What a shell made of a glob after --file
    #[arg(hide = true, requires = "file")]
    pub more_files: Vec<PathBuf>,
    /// The instant that the load stands for: ISO 8601, or an integer [default: the server's clock]
    #[arg(
        long,
        value_name = "TIME",
        allow_negative_numbers = true,
        conflicts_with = "as_of_from_name"
    )]
    as_of: Option<String>,
    /// Spec keys for this call only, such as 'late: splice'
    #[arg(long = "override", value_name = "YAML")]
    overrides: Option<String>,
    #[command(flatten)]
    pub source: Source,
}

impl Load {
    pub fn occasion(&self, run_id: Option<i64>) -> Occasion {
        Occasion {
            as_of: self.as_of.clone(),
            overrides: self.overrides.clone(),
            run_id,
        }
    }
}

/// Each argument may come by position, or as a flag with the SQL function's name for it.
#[derive(Args)]
pub struct Import {
    /// dbt, dataform, datavault, dwlab or kirimana
    #[arg(value_name = "TOOL", required_unless_present = "tool")]
    first: Option<String>,
    /// Its settings as YAML or JSON, or the model or script that passes them; - for standard input.
    /// For dbt, also a project's folder or its manifest.json
    #[arg(value_name = "CONFIG", required_unless_present = "config")]
    second: Option<PathBuf>,
    #[arg(long, hide = true, conflicts_with = "first")]
    tool: Option<String>,
    #[arg(long, hide = true, conflicts_with = "second")]
    config: Option<PathBuf>,
}

impl Import {
    pub fn tool(&self) -> &str {
        (self.first.as_deref().or(self.tool.as_deref())).unwrap_or_default()
    }

    pub fn config(&self) -> &Path {
        (self.second.as_deref().or(self.config.as_deref())).unwrap_or(Path::new(""))
    }
}

pub(super) fn json(text: &str) -> serde_json::Result<serde_json::Value> {
    serde_json::from_str(text)
}
