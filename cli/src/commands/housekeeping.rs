//! The subcommands that concern whole relations.

use std::path::Path;

use scd2_core::{Code, Error, Result};
use scd2_jobs::{Document, JoinJob};
use scd2_pg_client::Client;
use serde_json::json;

use super::runner::Runner;
use crate::output::{cell, printable};

const STATUS_COLUMNS: [&str; 7] = [
    "kind", "name", "state", "age", "rejected", "wal_held", "detail",
];

impl Runner<'_> {
    pub fn join(&mut self, view: String, spec: &Path) -> Result<()> {
        let join = JoinJob {
            view,
            spec: Document::read(spec)?,
        };
        join.require_sound()?;
        join.run(&mut self.connect()?)?;
        self.stored(&json!({"view": join.view}), |_| {
            format!("{}: joined", printable(&join.view))
        })
    }

    pub fn status(&mut self, max_age: Option<&str>, source_db: Option<&str>) -> Result<()> {
        let connect =
            |db| Client::connect(db, self.terminal.clone(), || self.terminal.ask_password());
        let (mut source, mut rows) = (source_db.map(connect).transpose()?, Vec::new());
        let verdict = self
            .connect()?
            .status(max_age, source.as_mut(), true, &mut |row| {
                rows.push(row);
                Ok(())
            });
        if !rows.is_empty() {
            self.printer.table(&rows, &STATUS_COLUMNS)?;
        }
        verdict
    }

    pub fn drop_dimension(&mut self, target: &str, is_confirmed: bool) -> Result<()> {
        let question = format!(
            "Drop {} with all its history, for good? [y/N] ",
            printable(target)
        );
        if !is_confirmed && !self.terminal.confirms(&question) {
            let error = Error::new(
                Code::InvalidArgument,
                "nothing was dropped, since that was not confirmed",
            );
            return Err(error.hint("Answer y, or pass `--yes`."));
        }
        for dropped in self.connect()?.drop_dimension(target)? {
            self.stored(&dropped, |it| {
                format!("Dropped {} {}", cell(&it["kind"]), cell(&it["name"]))
            })?;
        }
        Ok(())
    }
}
