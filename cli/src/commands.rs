//! Each subcommand: its arguments in, one of the client's calls, and its result out.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use clap::CommandFactory;
use scd2_core::engine::Correcting;
use scd2_core::rules::load::AsOf;
use scd2_core::spec::import::import_spec;
use scd2_core::store::Limits;
use scd2_core::{Code, Error, Result};
use scd2_pg_client::{Client, Observer, Record, Show};
use serde_json::json;

use crate::arguments::{self, Arguments, Command, Common, Source, Target};
use crate::inputs::{Document, Input, Job, Link, Occasion, Project, manifest};
use crate::output::{self, Printer, Status, Tally, Terminal, plural};

pub fn run(Arguments { command, common }: Arguments, terminal: &Arc<Terminal>) -> Result<Status> {
    terminal.is_json.store(common.json, Ordering::Relaxed);
    let mut runner = Runner {
        printer: Printer::new(terminal, common.json),
        common,
        terminal,
        has_stored: false,
    };
    let status = runner.run(command);
    terminal.end_progress();
    // What was stored stays stored, so a result that cannot be printed is no refusal of it.
    match runner.printer.flush() {
        Err(error) if runner.has_stored => terminal.warn(&error.message),
        flushed => flushed?,
    }
    status
}

struct Runner<'a> {
    common: Common,
    terminal: &'a Arc<Terminal>,
    printer: Printer<'a>,
    has_stored: bool,
}

fn spec_file(flag: arguments::Spec) -> Result<Option<Document>> {
    let document = flag.spec.as_deref().map(Document::read).transpose()?;
    document
        .iter()
        .try_for_each(Document::require_sound)
        .map(|()| document)
}

fn job(Target { target }: Target, spec: arguments::Spec, source: Source) -> Result<Job> {
    Ok(Job {
        target,
        spec: spec_file(spec)?,
        input: source.into(),
    })
}

/// For a call that has a spec and no source.
fn with_spec<T>(
    spec: &Option<Document>,
    call: impl FnOnce(Option<&str>) -> Result<T>,
) -> Result<T> {
    call(spec.as_ref().map(|it| &*it.text))
        .map_err(|error| spec.iter().fold(error, |error, it| it.locate(error)))
}

fn verdict(faults: u64) -> Status {
    if faults == 0 {
        Status::Success
    } else {
        Status::Refused
    }
}

impl Runner<'_> {
    fn connect(&self) -> Result<Client> {
        let db = self.common.db.as_deref().unwrap_or_default();
        let client = Client::connect(db, self.terminal.clone(), || self.terminal.ask_password())?;
        self.terminal.catch_signals();
        Ok(self
            .common
            .memory
            .iter()
            .fold(client, |client, &megabytes| {
                client.within(Limits::within((megabytes as usize) << 20))
            }))
    }

    fn run(&mut self, command: Command) -> Result<Status> {
        match command {
            Command::Apply { load, run_id } => {
                let (occasion, job) = (
                    load.occasion(run_id),
                    job(load.target, load.spec, load.source)?,
                );
                let target = job.target.clone();
                let counts = job.run(&mut self.connect()?, occasion, Client::apply)?;
                self.stored(&counts, |it| output::counts(&target, "load", it))?;
            }
            Command::Plan(load) => {
                let (occasion, job) = (
                    load.occasion(None),
                    job(load.target, load.spec, load.source)?,
                );
                self.edits("Plan", |client, show| {
                    job.run(client, occasion, |client, target, load| {
                        client.plan(target, load, show)
                    })
                })?;
            }
            Command::Run {
                file,
                plan,
                as_of,
                run_id,
            } => {
                let (project, occasion) = (
                    Project::read(&file)?,
                    Occasion {
                        as_of,
                        run_id,
                        overrides: None,
                    },
                );
                if plan {
                    self.edits("Plan", |client, show| project.plan(client, &occasion, show))?;
                } else {
                    for counts in project.apply(&mut self.connect()?, &occasion)? {
                        self.stored(&counts, |it| match it["fact"].as_str() {
                            Some(fact) => output::linked(fact, it),
                            None => output::counts(
                                it["target"].as_str().unwrap_or_default(),
                                "load",
                                it,
                            ),
                        })?;
                    }
                }
            }
            Command::Register {
                target,
                spec,
                source,
            } => {
                job(target, spec, source)?.run(
                    &mut self.connect()?,
                    Occasion::default(),
                    Client::register,
                )?;
                self.has_stored = true;
                self.printer.summary("Registered.")?;
            }
            Command::Undo {
                target: Target { target },
                load_id,
            } => {
                let counts = self.connect()?.undo(&target, load_id)?;
                self.stored(&counts, |it| output::counts(&target, "undid load", it))?;
            }
            Command::Erase {
                target: Target { target },
                key,
                suppress,
            } => {
                let versions = self.connect()?.erase(&target, &key, suppress)?;
                self.stored(&json!({"scd2_erase": versions}), |_| {
                    format!("Erased {}.", plural(versions, "version", "versions"))
                })?;
            }
            Command::Diff {
                target: Target { target },
                from_time,
                to_time,
            } => {
                self.edits("Differences", |client, show| {
                    client.diff(&target, &from_time, to_time.as_deref(), show)
                })?;
            }
            Command::Changes {
                target: Target { target },
                load_id,
            } => {
                self.edits("Changes", |client, show| {
                    client.changes(&target, load_id, show)
                })?;
            }
            Command::Link {
                fact,
                target: Target { target },
                spec,
                rescan,
            } => {
                let link = Link {
                    fact,
                    target,
                    spec: Document::read(&spec)?,
                };
                link.require_sound()?;
                let linked = link.run(&mut self.connect()?, rescan)?;
                self.stored(&linked, |it| output::linked(&link.fact, it))?;
            }
            Command::Correct {
                target: Target { target },
                key,
                new_values,
                valid_from,
                valid_to,
                run_id,
                dry_run,
            } => {
                let [valid_from, valid_to] = [valid_from, valid_to].map(|it| it.map(AsOf::Text));
                let request = Correcting {
                    key,
                    new_values,
                    valid_from,
                    valid_to,
                    run_id,
                    dry_run,
                };
                self.edits(if dry_run { "Plan" } else { "Changes" }, |client, show| {
                    client
                        .correct(&target, &request)?
                        .into_iter()
                        .try_for_each(show)
                })?;
                self.has_stored = !dry_run;
            }
            Command::Prune {
                target: Target { target },
                before,
                versions,
                dry_run,
            } => {
                let pruned = self.connect()?.prune(&target, &before, versions, dry_run)?;
                self.has_stored = !dry_run;
                self.printer
                    .record(&pruned, |it| output::pruned(dry_run, it))?;
            }
            Command::Check {
                target: Target { target },
                spec,
            } => {
                let spec = spec_file(spec)?;
                let faults = self.findings(|client, show| {
                    with_spec(&spec, |spec| client.check(&target, spec, show))
                })?;
                self.printer
                    .summary(&format!("Found {}.", plural(faults, "fault", "faults")))?;
                return Ok(verdict(faults));
            }
            Command::Repair {
                target: Target { target },
                spec,
                dry_run,
            } => {
                let spec = spec_file(spec)?;
                let count = self.findings(|client, show| {
                    with_spec(&spec, |spec| client.repair(&target, spec, dry_run, show))
                })?;
                self.has_stored = !dry_run;
                let fixes = plural(count, "fix", "fixes");
                self.printer.summary(&match (dry_run, count) {
                    (false, _) => format!("Made {fixes}."),
                    (true, 0) => format!("It needs {fixes}."),
                    (true, _) => format!("It needs {fixes}. To go ahead, pass --dry-run=false."),
                })?;
            }
            Command::Audit { raise } => {
                let mut rows = Vec::new();
                let audited = self.connect()?.audit(raise, &mut |row| {
                    rows.push(row);
                    Ok(())
                });
                if !rows.is_empty() {
                    self.printer
                        .table(&rows, &["target", "ok", "violations", "detail"])?;
                }
                audited?;
            }
            Command::Validate {
                names,
                spec,
                source,
            } => return self.validate(names, spec.spec, source.into()),
            Command::Import(import) => return self.import(import.tool_and_config()),
            Command::Loads { target } => {
                let columns = [
                    "target",
                    "load_id",
                    "kind",
                    "as_of",
                    "added",
                    "versioned",
                    "updated",
                    "closed",
                    "removed",
                    "late",
                    "undo",
                ];
                let mut loads = self.connect()?.loads(target.as_deref())?;
                for load in loads.iter_mut().filter(|_| !self.common.json) {
                    let is_undone = !load["undone_at"].is_null();
                    load["undo"] = if is_undone {
                        "done"
                    } else if load["undoable"] == true {
                        "possible"
                    } else {
                        ""
                    }
                    .into();
                }
                self.printer.table(&loads, &columns)?;
            }
            Command::Dimensions => {
                let dimensions = self.connect()?.dimensions()?;
                self.printer
                    .table(&dimensions, &["target", "source", "spec"])?;
            }
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Arguments::command(), "scd2", &mut script);
                self.printer.text(&String::from_utf8_lossy(&script))?;
            }
        }
        Ok(Status::Success)
    }

    fn import(&mut self, (tool, path): (String, PathBuf)) -> Result<Status> {
        let project = tool
            .eq_ignore_ascii_case("dbt")
            .then(|| manifest::snapshots(&path));
        let Some(snapshots) = project.transpose()?.flatten() else {
            let config = Document::read(&path)?;
            let spec = import_spec(&tool, &config.text).map_err(|error| config.locate(error))?;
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

    fn stored(&mut self, record: &Record, words: impl FnOnce(&Record) -> String) -> Result<()> {
        self.has_stored = true;
        self.printer.record(record, words)
    }

    fn edits(
        &mut self,
        title: &str,
        call: impl FnOnce(&mut Client, Show<'_>) -> Result<()>,
    ) -> Result<()> {
        let (mut tally, mut target) = (Tally::default(), Record::Null);
        call(&mut self.connect()?, &mut |edit| {
            if edit["target"] != target {
                target = edit["target"].clone();
                self.printer
                    .summary(&format!("@@ {} @@", output::cell(&target)))?;
            }
            tally.add(&edit);
            self.printer.record(&edit, output::edit)
        })?;
        self.printer.summary(&tally.summary(title))
    }

    /// Prints them, and counts them.
    fn findings(&mut self, call: impl FnOnce(&mut Client, Show<'_>) -> Result<()>) -> Result<u64> {
        let mut count = 0;
        call(&mut self.connect()?, &mut |finding| {
            count += 1;
            self.printer.record(&finding, output::finding)
        })?;
        Ok(count)
    }

    fn validate(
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
            .mistakes(client.as_mut())?;
        } else if files.is_empty() {
            files.push("scd2.yaml".into());
        }
        for path in &files {
            let document = Document::read(path)?;
            if Project::is_in(&document) || path.ends_with("scd2.yaml") {
                mistakes.extend(Project::new(document, path)?.mistakes(client.as_mut())?);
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
