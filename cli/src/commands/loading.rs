//! The subcommands that prepare a load, make one, or take one back.

use scd2_core::Result;
use scd2_jobs::{Init, Job, Occasion, Project};
use scd2_pg_client::Client;
use serde_json::json;

use super::runner::{Runner, spec_file};
use crate::arguments::{self, Load, Run, Source, Target};
use crate::output;

fn job(Target { target }: Target, spec: arguments::Spec, source: Source) -> Result<Job> {
    Ok(Job {
        target,
        spec: spec_file(spec)?,
        input: source.into(),
    })
}

/// A load's job, once there is a connection to ask about `--key`.
fn prepare(mut load: Load) -> Result<impl FnOnce(&mut Client) -> Result<Job>> {
    load.source.file.extend(load.more_files);
    let mut job = job(load.target, load.spec, load.source)?;
    Ok(move |client: &mut Client| {
        if !load.key.is_empty() {
            job.key_by(client, &load.key)?;
        }
        Ok(job)
    })
}

impl Runner<'_> {
    pub fn init(&mut self, flags: arguments::Init) -> Result<()> {
        let init = Init {
            db: self.common.db.clone().unwrap_or_default(),
            target: flags.target.clone(),
            key: flags.key.clone(),
            input: flags.into(),
            path: "scd2.yaml".into(),
        };
        let text = init.run(self.terminal.clone())?;
        let record = json!({"file": "scd2.yaml", "text": text});
        let shown = Vec::from_iter(text.lines().map(output::printable)).join("\n");
        self.stored(&record, |_| format!("Wrote scd2.yaml:\n\n{shown}"))
    }

    pub fn apply(&mut self, load: Load, run_id: Option<i64>) -> Result<()> {
        let (occasion, target) = (load.occasion(run_id), load.target.target.clone());
        let (job, client) = (prepare(load)?, &mut self.connect()?);
        for counts in job(client)?.apply(client, &occasion)? {
            self.stored(&counts, |it| output::counts(&target, "load", it))?;
        }
        Ok(())
    }

    pub fn plan(&mut self, load: Load) -> Result<()> {
        let (occasion, job) = (load.occasion(None), prepare(load)?);
        self.edits("Plan", |client, show| {
            job(client)?.plan(client, &occasion, show)
        })
    }

    pub fn run(&mut self, flags: Run) -> Result<()> {
        let project = Project::read(&flags.file)?;
        let occasion = Occasion {
            as_of: flags.as_of,
            run_id: flags.run_id,
            overrides: flags.overrides,
        };
        if flags.plan {
            return self.edits("Plan", |client, show| project.plan(client, &occasion, show));
        }
        for counts in project.apply(&mut self.connect()?, &occasion)? {
            self.stored(&counts, |it| match it["fact"].as_str() {
                Some(fact) => output::linked(fact, it),
                None => output::counts(it["target"].as_str().unwrap_or_default(), "load", it),
            })?;
        }
        Ok(())
    }

    pub fn register(
        &mut self,
        target: Target,
        spec: arguments::Spec,
        source: Source,
    ) -> Result<()> {
        let job = job(target, spec, source)?;
        job.run(&mut self.connect()?, Occasion::default(), Client::register)?;
        self.has_stored = true;
        self.printer.summary("Registered.")
    }

    pub fn undo(&mut self, target: &str, load_id: Option<i64>) -> Result<()> {
        let counts = self.connect()?.undo(target, load_id)?;
        self.stored(&counts, |it| output::counts(target, "undid load", it))
    }
}
