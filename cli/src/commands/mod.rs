//! Each subcommand: its arguments in, one of the client's calls, and its result out.

mod following;
mod history;
mod housekeeping;
mod listings;
mod loading;
mod runner;
mod show;
mod soundness;
mod specs;

use std::sync::Arc;
use std::sync::atomic::Ordering;

use clap::CommandFactory;
use scd2_core::Result;
use scd2_core::engine::Mend;
use scd2_pg_client::Observer;

use crate::arguments::{Arguments, Command};
use crate::output::{Printer, Status, Terminal};
use runner::Runner;

pub fn run(Arguments { command, common }: Arguments, terminal: &Arc<Terminal>) -> Result<Status> {
    terminal.is_json.store(common.json, Ordering::Relaxed);
    let mut runner = Runner {
        printer: Printer::new(terminal, common.json),
        common,
        terminal,
        has_stored: false,
    };
    let status = dispatch(&mut runner, command);
    terminal.end_progress();
    // What was stored stays stored, so a result that cannot be printed is no refusal of it.
    match runner.printer.flush() {
        Err(error) if runner.has_stored => terminal.warn(&error.message),
        flushed => flushed?,
    }
    status
}

fn dispatch(runner: &mut Runner<'_>, command: Command) -> Result<Status> {
    match command {
        Command::Init(flags) => runner.init(flags),
        Command::Apply { load, run_id } => runner.apply(load, run_id),
        Command::Plan(load) => runner.plan(load),
        Command::Run(project) => runner.run(project),
        Command::Follow { follower, once } => runner.follow(follower, once),
        Command::Unfollow {
            follower,
            leave_slot,
        } => runner.unfollow(follower, leave_slot),
        Command::Register {
            target,
            spec,
            source,
        } => runner.register(target, spec, source),
        Command::Undo { target, load_id } => runner.undo(&target.target, load_id),
        Command::Erase {
            target,
            key,
            suppress,
        } => runner.erase(&target.target, &key, suppress),
        Command::Show(flags) => runner.show(flags),
        Command::History { target, key } => runner.history(&target.target, &key),
        Command::Diff {
            target,
            from_time,
            to_time,
        } => runner.diff(&target.target, &from_time, to_time.as_deref()),
        Command::Changes { target, load_id } => runner.changes(&target.target, load_id),
        Command::Rejects { target, load_id } => runner.rejects(&target.target, load_id),
        Command::Link(link) => runner.link(link),
        Command::Correct { span, new_values } => runner.mend(span, Mend::Correct(new_values)),
        Command::Retract(span) => runner.mend(span, Mend::Retract),
        Command::Reinstate(span) => runner.mend(span, Mend::Reinstate),
        Command::Join { view, spec } => runner.join(view, &spec),
        Command::Status { max_age, source_db } => {
            runner.status(max_age.as_deref(), source_db.as_deref())
        }
        Command::Drop { target, yes } => runner.drop_dimension(&target.target, yes),
        Command::Prune(pruning) => runner.prune(pruning),
        Command::Check { target, spec } => return runner.check(&target.target, spec),
        Command::Repair {
            target,
            spec,
            dry_run,
        } => runner.repair(&target.target, spec, dry_run),
        Command::Audit { raise } => runner.audit(raise),
        Command::Validate {
            names,
            spec,
            source,
        } => return runner.validate(names, spec.spec, source.into()),
        Command::Import(import) => return runner.import(import.tool(), import.config()),
        Command::Loads { target } => runner.loads(target.as_deref()),
        Command::Dimensions => runner.dimensions(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "scd2", &mut script);
            runner.printer.text(&String::from_utf8_lossy(&script))
        }
    }?;
    Ok(Status::Success)
}
