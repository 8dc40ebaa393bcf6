//! The subcommands that write specs and check them.

use std::path::{Path, PathBuf};

use scd2_core::data::caller::Caller;
use scd2_core::{Code, Error, Result};
use scd2_jobs::{Document, Input, Job, Project, dbt_snapshots, import_spec};

use scd2_pg_client::Observer;
use serde_json::json;

use super::runner::{Runner, verdict};
use crate::arguments;
use crate::output::{self, Status, plural};

impl Runner<'_> {
    pub fn import(&mut self, tool: &str, path: &Path) -> Result<Status> {
        let project = tool
            .eq_ignore_ascii_case("dbt")
            .then(|| dbt_snapshots(path));
        let Some(snapshots) = project.transpose()?.flatten() else {
            let spec = import_spec(tool, &Document::read(path)?)?;
            let record = json!({"scd2_import_spec": spec});
            self.printer
                .record(&record, |_| spec.trim_end().to_owned())?;
            return Ok(Status::Success);
        };
        self.printer.summary("# If dbt's sessions are not in UTC, add their zone to each spec, as time_zone.\ndimensions:")?;
        let mut status = Status::Success;
        for it in snapshots {
            self.printer.record(&json!(it), |_| it.to_yaml())?;
            for need in &it.needs {
                self.terminal
                    .warn(&format!("{} needs a hand: {need}", it.snapshot));
                status = Status::Refused;
            }
        }
        Ok(status)
    }

    pub fn validate(
        &mut self,
        names: Vec<String>,
        spec: Option<PathBuf>,
        input: Input,
    ) -> Result<Status> {
        let is_file = |name: &String| {
            name == "-"
                || [".yaml", ".yml", ".json"]
                    .iter()
                    .any(|it| name.to_lowercase().ends_with(it))
                || Path::new(name).is_file()
        };
        let (files, targets): (Vec<_>, Vec<_>) = names.into_iter().partition(is_file);
        let mut files = Vec::from_iter(files.into_iter().map(PathBuf::from).chain(spec));
        let has_columns = !targets.is_empty() || !matches!(input, Input::Remembered);
        if targets.len() > 1
            || (has_columns && files.len() > 1)
            || (has_columns && targets.len() + files.len() == 0)
        {
            self.terminal.fail(&Error::new(
                Code::InvalidArgument,
                "columns are checked for one target and one spec",
            ));
            return Ok(Status::Usage);
        }
        let target = targets
            .first()
            .map(|it| arguments::relation(it))
            .transpose();
        let target = target
            .map_err(|cause| Error::new(Code::InvalidArgument, cause))?
            .unwrap_or_default();
        let needs_server = self.common.db.is_some()
            || !target.is_empty()
            || matches!(input, Input::Relation { .. });
        let mut client = needs_server.then(|| self.connect()).transpose()?;
        let mut mistakes = Vec::new();
        if has_columns {
            let spec = files.pop().as_deref().map(Document::read).transpose()?;
            mistakes = Job {
                target,
                input,
                spec,
            }
            .mistakes(client.as_mut(), Caller::Command)?;
        } else if files.is_empty() {
            files.push("scd2.yaml".into());
        }
        for path in &files {
            let document = Document::read(path)?;
            if Project::is_in(&document) || path.ends_with("scd2.yaml") {
                mistakes.extend(
                    Project::new(document, path)?.mistakes(client.as_mut(), Caller::Command)?,
                );
                continue;
            }
            if client.is_some() {
                self.terminal.warn(&format!(
                    "the columns of {} were not checked: name a target, a --source or a --file",
                    path.display()
                ));
            }
            mistakes.extend(document.mistakes());
        }
        mistakes
            .iter()
            .try_for_each(|it| self.printer.record(it, output::mistake))?;
        self.printer.summary(&format!(
            "Found {}.",
            plural(mistakes.len() as u64, "mistake", "mistakes")
        ))?;
        Ok(verdict(mistakes.len() as u64))
    }
}
