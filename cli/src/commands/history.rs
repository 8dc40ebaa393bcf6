//! The subcommands that read a history, link facts to it, or edit it outside a load.

use scd2_core::Result;
use scd2_core::engine::{Correcting, Mend};
use scd2_core::rules::load::AsOf;
use scd2_jobs::{Document, LinkJob};
use serde_json::{Value as Json, json};

use super::runner::Runner;
use crate::arguments::{self, KeySpan, Prune};
use crate::output::{self, plural};

impl Runner<'_> {
    pub fn diff(&mut self, target: &str, from_time: &str, to_time: Option<&str>) -> Result<()> {
        self.edits("Differences", |client, show| {
            client.diff(target, from_time, to_time, show)
        })
    }

    pub fn changes(&mut self, target: &str, load_id: Option<i64>) -> Result<()> {
        self.edits("Changes", |client, show| {
            client.changes(target, load_id, show)
        })
    }

    pub fn history(&mut self, target: &str, key: &Json) -> Result<()> {
        let mut last_heading = String::new();
        self.connect()?.history(target, key, &mut |entry| {
            let heading = output::call(&entry);
            if heading != last_heading {
                self.printer.summary(&heading)?;
                last_heading = heading;
            }
            self.printer.record(&entry, output::edit)
        })?;
        if last_heading.is_empty() {
            return (self.printer)
                .summary("No load whose revisions are kept has changed this key.");
        }
        Ok(())
    }

    pub fn link(&mut self, flags: arguments::Link) -> Result<()> {
        let link = LinkJob {
            fact: flags.fact,
            target: flags.target.target,
            spec: Document::read(&flags.spec)?,
        };
        link.require_sound()?;
        let linked = link.run(&mut self.connect()?, flags.rescan)?;
        self.stored(&linked, |it| output::linked(&link.fact, it))
    }

    pub fn mend(&mut self, flags: KeySpan, mend: Mend) -> Result<()> {
        let request = Correcting {
            key: flags.key,
            mend,
            valid_from: flags.valid_from.map(AsOf::Text),
            valid_to: flags.valid_to.map(AsOf::Text),
            run_id: flags.run_id,
            dry_run: flags.dry_run,
        };
        let title = if flags.dry_run { "Plan" } else { "Changes" };
        self.edits(title, |client, show| {
            let edits = client.correct(&flags.target.target, &request)?;
            edits.into_iter().try_for_each(show)
        })?;
        self.has_stored = !flags.dry_run;
        Ok(())
    }

    pub fn prune(&mut self, flags: Prune) -> Result<()> {
        let (target, dry_run) = (flags.target.target, flags.dry_run);
        let pruned = self
            .connect()?
            .prune(&target, &flags.before, flags.versions, dry_run)?;
        self.has_stored = !dry_run;
        self.printer
            .record(&pruned, |it| output::pruned(dry_run, it))
    }

    pub fn erase(&mut self, target: &str, key: &Json, suppress: Option<bool>) -> Result<()> {
        let versions = self.connect()?.erase(target, key, suppress)?;
        self.stored(&json!({"scd2_erase": versions}), |_| {
            format!("Erased {}.", plural(versions, "version", "versions"))
        })
    }
}
