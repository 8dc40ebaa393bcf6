//! Other tools' configurations, read from files and translated into specs.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use scd2_core::{Code, Error, Result};
use scd2_import::manifest::{Imported, Manifest};

use crate::document::Document;

const NAME: &str = "manifest.json";

/// The text of the spec for a tool's configuration. An error names the configuration's file and line.
pub fn import_spec(tool: &str, config: &Document) -> Result<String> {
    scd2_import::import_spec(tool, &config.text).map_err(|error| config.locate(error))
}

/// The snapshots of the dbt project that this folder or manifest is of. `None` for any other file.
pub fn dbt_snapshots(path: &Path) -> Result<Option<Vec<Imported>>> {
    let path = match path {
        _ if path.ends_with(NAME) => path.to_owned(),
        _ if path.join(NAME).is_file() => path.join(NAME),
        _ if path.is_dir() => path.join("target").join(NAME),
        _ => return Ok(None),
    };
    let refuse = |cause: &dyn std::fmt::Display| {
        Error::new(
            Code::InvalidFile,
            format!("cannot read {}: {cause}", path.display()),
        )
        .hint("Run dbt parse in the project, which writes target/manifest.json.")
    };
    let file = BufReader::new(File::open(&path).map_err(|it| refuse(&it))?);
    let manifest: Manifest = serde_json::from_reader(file).map_err(|it| refuse(&it))?;
    match manifest.snapshots() {
        none if none.is_empty() => Err(Error::new(
            Code::InvalidConfig,
            format!("{} has no snapshots", path.display()),
        )),
        snapshots => Ok(Some(snapshots)),
    }
}
