//! The subcommands that load, or take a load back.

use scd2_core::Result;
use scd2_jobs::{Job, Occasion, Project};
use scd2_pg_client::Client;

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

impl Runner<'_> {
    pub fn apply(&mut self, load: Load, run_id: Option<i64>) -> Result<()> {
        let occasion = load.occasion(run_id);
        let job = job(load.target, load.spec, load.source)?;
        let target = job.target.clone();
        let counts = job.run(&mut self.connect()?, occasion, Client::apply)?;
        self.stored(&counts, |it| output::counts(&target, "load", it))
    }

    pub fn plan(&mut self, load: Load) -> Result<()> {
        let occasion = load.occasion(None);
        let job = job(load.target, load.spec, load.source)?;
        self.edits("Plan", |client, show| {
            job.run(client, occasion, |client, target, load| {
                client.plan(target, load, show)
            })
        })
    }

    pub fn run(&mut self, flags: Run) -> Result<()> {
        let project = Project::read(&flags.file)?;
        let occasion = Occasion {
            as_of: flags.as_of,
            run_id: flags.run_id,
            overrides: None,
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
