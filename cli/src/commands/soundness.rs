//! The subcommands that find broken history, and mend it.

use scd2_core::Result;
use scd2_pg_client::{Client, Show};

use super::runner::{Runner, spec_file, verdict};
use crate::arguments::Spec;
use crate::output::{self, Status, plural};

impl Runner<'_> {
    pub fn check(&mut self, target: &str, spec: Spec) -> Result<Status> {
        let faults = self.findings(spec, |client, spec, show| client.check(target, spec, show))?;
        self.printer
            .summary(&format!("Found {}.", plural(faults, "fault", "faults")))?;
        Ok(verdict(faults))
    }

    pub fn repair(&mut self, target: &str, spec: Spec, dry_run: bool) -> Result<()> {
        let mut undecided = 0;
        let found = self.findings(spec, |client, spec, show| {
            client.repair(target, spec, dry_run, &mut |row| {
                undecided += u64::from(row["action"] == "undecided");
                show(row)
            })
        })?;
        let count = found - undecided;
        self.has_stored = !dry_run;
        let fixes = plural(count, "fix", "fixes");
        let summary = match (dry_run, count) {
            (false, _) => format!("Made {fixes}."),
            (true, 0) => format!("It needs {fixes}."),
            (true, _) => format!("It needs {fixes}. To go ahead, pass --dry-run=false."),
        };
        self.printer.summary(&match undecided {
            0 => summary,
            _ => format!(
                "{summary} That leaves {} for you to settle.",
                plural(undecided, "fault", "faults")
            ),
        })
    }

    pub fn audit(&mut self, raise: bool) -> Result<()> {
        let mut rows = Vec::new();
        let audited = self.connect()?.audit(raise, &mut |row| {
            rows.push(row);
            Ok(())
        });
        if !rows.is_empty() {
            self.printer
                .table(&rows, &["target", "ok", "violations", "detail"])?;
        }
        audited
    }

    /// Prints them, and counts them.
    fn findings(
        &mut self,
        spec: Spec,
        call: impl FnOnce(&mut Client, Option<&str>, Show<'_>) -> Result<()>,
    ) -> Result<u64> {
        let (spec, mut count) = (spec_file(spec)?, 0);
        let text = spec.as_ref().map(|it| &*it.text);
        call(&mut self.connect()?, text, &mut |finding| {
            count += 1;
            self.printer.record(&finding, output::finding)
        })
        .map_err(|error| spec.iter().fold(error, |error, it| it.locate(error)))?;
        Ok(count)
    }
}
