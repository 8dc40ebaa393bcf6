//! Drives one dimension on each host, and checks what must hold after every step.

mod agreement;
mod earlier;

use std::collections::BTreeSet;
use std::fmt::Write;

use anyhow::{Context, Result, ensure};
use scd2_core::spec::{Setting, Spec};
use serde_json::{Value as Json, json};

use crate::hosts::memory::Memory;
use crate::hosts::past::Copy;
use crate::hosts::postgres::Postgres;
use crate::hosts::{
    Correction, Counts, Done, EDITS, Host, Load, Outcome, Pruning, Table, Warehouse,
};
use crate::support::Session;
use agreement::{agreed, agreed_outcome};

/// Its methods fail if a host breaks a promise or the hosts disagree. A refusal is an outcome.
pub struct Rig<'a> {
    /// The one in memory comes first.
    hosts: Vec<Box<dyn Host + 'a>>,
    tables: Vec<Table>,
    /// Columns that hold the clock, on which the hosts cannot agree.
    clock_columns: Vec<String>,
    /// Under other limits, a first load has other revisions.
    has_same_limits: bool,
    /// The loads whose `as_of` is the clock's.
    undated: Vec<i64>,
    last_load_id: i64,
    /// The loads that can be undone.
    undoable: Vec<i64>,
    /// Each host's, from its first load on.
    copies: Vec<Vec<Copy>>,
    /// Every spec so far has had `keep_revisions: all`.
    keeps_all: bool,
    /// How many earlier states have been compared with their copies.
    pub states_checked: usize,
    transcript: String,
}

impl<'a> Rig<'a> {
    /// A dimension in memory, and its twin: in Postgres given a session, and otherwise in the least memory.
    pub fn new(session: Option<&'a mut Session>, spec: &str, existing: Option<&Table>) -> Self {
        let has_same_limits = session.is_some();
        let twin: Box<dyn Host> = match session {
            Some(session) => Box::new(Postgres::new(session, spec, existing)),
            None => Box::new(Memory::new(spec, existing).cramped()),
        };
        let hosts = vec![Box::new(Memory::new(spec, existing)), twin];
        Self {
            has_same_limits,
            ..Self::of(hosts, spec, existing)
        }
    }

    /// One dimension in memory, which takes every shortcut.
    pub fn alone(spec: &str, existing: Option<&Table>) -> Self {
        Self::of(
            vec![Box::new(Memory::new(spec, existing).narrow())],
            spec,
            existing,
        )
    }

    fn of(mut hosts: Vec<Box<dyn Host + 'a>>, spec: &str, existing: Option<&Table>) -> Self {
        let mut transcript = format!("spec: {}\n", json!(spec));
        if let Some(table) = existing {
            transcript += &format!("existing:\n{}", describe(table, "  "));
        }
        Rig {
            tables: hosts.iter_mut().map(|host| host.table()).collect(),
            copies: hosts.iter().map(|_| Vec::new()).collect(),
            hosts,
            has_same_limits: false,
            undated: Vec::new(),
            last_load_id: 0,
            undoable: Vec::new(),
            keeps_all: keeps_all(spec),
            states_checked: 0,
            clock_columns: clock_columns(spec),
            transcript: transcript + "steps:\n",
        }
    }

    /// The target, ordered by key and start.
    pub fn table(&self) -> &Table {
        &self.tables[0]
    }

    /// The steps so far, in the form of a scenario file.
    pub fn transcript(&self) -> &str {
        &self.transcript
    }

    /// Previews the load, then applies it.
    pub fn load(&mut self, load: &Load) -> Result<Outcome<Done>> {
        self.record(load);
        self.keeps_all &= load.spec.as_deref().is_none_or(keeps_all);
        self.hosts.iter_mut().for_each(|host| host.stage(load));
        let plans = self.ask(|host| host.plan(load)).context("in the preview")?;
        self.must_be_unchanged("a preview")?;
        let load_id = self.last_load_id + 1;
        self.undated.extend(load.as_of.is_none().then_some(load_id));
        let mut all = match self.change(|host| host.apply(load))? {
            Ok(all) => all,
            Err(refusal) => {
                // A preview takes no run id, so it cannot miss one.
                let unforeseeable = refusal.texts[0].contains("run_id");
                ensure!(
                    plans.is_err() || unforeseeable,
                    "the preview succeeded, but the load was {refusal}"
                );
                return Ok(Err(refusal));
            }
        };
        let plans = plans.context("the load succeeded, but not its preview")?;
        agreed("counts", all.iter().map(|done| &done.counts))?;
        agreed("warnings", all.iter().map(|done| done.warnings.len()))?;
        for plan in &plans {
            plan.must_hold(&plans[0]).context("the previews differ")?;
            plan_must_match(plan, &all[0].counts)?;
        }
        self.changes_must_be(&plans[0])?;
        if load.overrides.is_none() {
            self.history_must_end_with(&plans[0])?;
        }
        Ok(Ok(Done {
            plan: plans[0].clone(),
            rejects: self.rejects(all[0].counts["rejected"])?,
            ..all.swap_remove(0)
        }))
    }

    /// The newest load's, which has counted so many.
    fn rejects(&mut self, count: i64) -> Result<Table> {
        if count == 0 {
            return Ok(Table::default());
        }
        let rejects = self.ask_rows(|host| host.rejects())??;
        ensure!(
            rejects.rows.len() as i64 == count,
            "{count} rows were rejected, and these are listed:\n{rejects}"
        );
        Ok(rejects)
    }

    /// A load that must succeed and leave a sound table.
    pub fn must_load(&mut self, load: &Load) -> Result<Counts> {
        let done = self.load(load)??;
        self.must_be_sound()?;
        Ok(done.counts)
    }

    /// Remembers a load's source and spec, and loads nothing.
    pub fn register(&mut self, load: &Load) -> Result<Outcome<()>> {
        writeln!(self.transcript, "  # register: {}", json!(load.spec))?;
        self.hosts.iter_mut().for_each(|host| host.stage(load));
        let outcome = self.ask(|host| host.register(load))?;
        self.must_be_unchanged("registering")
            .map(|()| outcome.map(drop))
    }

    /// The spec that the dimension remembers.
    pub fn spec(&mut self) -> String {
        self.hosts[0].spec()
    }

    /// A load that must succeed, with no preview and none of the checks, which take far longer than it does.
    pub fn load_unchecked(&mut self, load: &Load) -> Result<()> {
        self.record(load);
        self.ask(|host| host.apply(load))??;
        self.tables = self.hosts.iter_mut().map(|host| host.table()).collect();
        self.last_load_id += 1;
        Ok(())
    }

    pub fn undo(&mut self, load_id: Option<i64>) -> Result<Outcome<Counts>> {
        let which = load_id.map_or(json!(true), |id| json!(id));
        writeln!(self.transcript, "  - undo: {which}")?;
        let outcome = self.change(|host| host.undo(load_id))?;
        agreed_outcome("counts", outcome)
    }

    /// Runs a repair dry, then for real. Gives the action of each fix.
    pub fn repair(&mut self) -> Result<Outcome<Vec<String>>> {
        self.transcript += "  - repair: true\n";
        let preview = self.ask(|host| host.repair(true))?;
        self.must_be_unchanged("a dry run")?;
        let outcome = self.change(|host| host.repair(false))?;
        if let Ok(reported) = &outcome {
            ensure!(&preview? == reported, "the dry run reported other fixes");
        }
        agreed_outcome("fixes", outcome)
    }

    pub fn erase(&mut self, key: &Json, suppress: Option<bool>) -> Result<Outcome<i64>> {
        writeln!(self.transcript, "  - erase: {key}")?;
        if let Some(suppress) = suppress {
            writeln!(self.transcript, "    suppress: {suppress}")?;
        }
        let outcome = self.change_and(
            |host| host.erase(key, suppress),
            |outline, _, copies| outline.erase(key, copies),
        )?;
        agreed_outcome("rows removed", outcome)
    }

    /// Runs a correction dry, then for real.
    pub fn correct(&mut self, correction: &Correction) -> Result<Outcome<Table>> {
        writeln!(self.transcript, "  - correct: {}", json!(correction))?;
        let preview = self.ask_rows(|host| host.correct(correction, true))?;
        self.must_be_unchanged("a dry run")?;
        let outcome = self.change(|host| host.correct(correction, false))?;
        let outcome = self.same_rows(outcome)?;
        if let Ok(edits) = &outcome {
            preview?.must_hold(edits).context("in the dry run")?;
            if !edits.rows.is_empty() {
                self.changes_must_be(edits)?;
            }
        }
        Ok(outcome)
    }

    /// Runs a pruning dry, then for real.
    pub fn prune(&mut self, pruning: &Pruning) -> Result<Outcome<Counts>> {
        writeln!(self.transcript, "  - prune: {}", json!(pruning))?;
        let preview = self.ask(|host| host.prune(pruning, true))?;
        self.must_be_unchanged("a dry run")?;
        let outcome = self.change_and(
            |host| host.prune(pruning, false),
            |outline, [before, after], copies| {
                outline.prune(before, after, copies);
                Ok(())
            },
        )?;
        if let Ok(counts) = &outcome {
            ensure!(&preview? == counts, "the dry run gave other counts");
        }
        agreed_outcome("counts", outcome)
    }

    pub fn diff(&mut self, from: &str, to: Option<&str>) -> Result<Outcome<Table>> {
        writeln!(
            self.transcript,
            "  - diff: {}",
            json!({"from": from, "to": to})
        )?;
        self.ask_rows(|host| host.diff(from, to))
    }

    pub fn changes(&mut self, load_id: i64) -> Result<Outcome<Table>> {
        self.ask_rows(|host| host.changes(load_id))
    }

    /// The versions that hold at a time, or the open ones. The spec must have `readers`.
    pub fn held(&mut self, time: Option<&str>) -> Result<Outcome<Table>> {
        self.ask_rows(|host| host.held(time))
    }

    pub fn last_load_id(&self) -> i64 {
        self.last_load_id
    }

    /// The host that can hold facts, if there is one.
    pub fn warehouse(&mut self) -> Option<&mut dyn Warehouse> {
        self.hosts.last_mut()?.warehouse()
    }

    /// Links the table `fact`. Memory has no facts, so it drops out once they add to the dimension.
    pub fn link(&mut self, spec: &str) -> Result<Outcome<Counts>> {
        writeln!(self.transcript, "  # link: {}", json!(spec))?;
        let outcome = self.warehouse().context("no host has facts")?.link(spec);
        if outcome.as_ref().is_ok_and(|counts| counts["inferred"] > 0) {
            self.hosts.drain(..self.hosts.len() - 1);
            self.copies.drain(..self.copies.len() - 1);
            self.tables = vec![self.hosts[0].table()];
            self.last_load_id += 1;
            self.take_copies()?;
        }
        self.must_be_unchanged("a link").map(|()| outcome)
    }

    pub fn history(&mut self, key: &Json) -> Result<Outcome<Table>> {
        self.ask_rows(|host| host.history(key))
    }

    /// The rules that the integrity check reports.
    pub fn check(&mut self) -> Result<Outcome<BTreeSet<String>>> {
        let outcome = self.ask(|host| host.check()).context("in the check")?;
        agreed_outcome("broken rules", outcome)
    }

    pub fn must_be_sound(&mut self) -> Result<()> {
        let broken = self.check()??;
        ensure!(broken.is_empty(), "{broken:?} in\n{}", self.table());
        Ok(())
    }

    fn record(&mut self, load: &Load) {
        let mut step = String::new();
        for (name, text) in [
            ("as_of", &load.as_of),
            ("spec", &load.spec),
            ("override", &load.overrides),
        ] {
            if let Some(text) = text {
                step += &format!("    {name}: {}\n", json!(text));
            }
        }
        if let Some(run_id) = load.run_id {
            step += &format!("    run_id: {run_id}\n");
        }
        match load.sources.as_slice() {
            [(name, table)] if name == crate::hosts::SOURCE => step += &describe(table, "    "),
            sources => {
                step += "    sources:\n";
                for (name, table) in sources {
                    step += &format!("      {name}:\n{}", describe(table, "        "));
                }
            }
        }
        self.transcript += &format!("  - {}", step.trim_start());
    }
}

fn keeps_all(spec: &str) -> bool {
    Spec::parse(spec).is_ok_and(|it| it.keep_revisions.as_deref() == Some("all"))
}

fn clock_columns(spec: &str) -> Vec<String> {
    let layout = Spec::parse(spec).unwrap_or_default().layout;
    let name = |(setting, default): (Setting<String>, &str)| match setting {
        Setting::Given(name) => Some(name),
        Setting::On => Some(default.to_owned()),
        Setting::Default | Setting::Off => None,
    };
    let settings = [
        (layout.inserted_at, "inserted_at"),
        (layout.updated_at, "updated_at"),
    ];
    settings.into_iter().filter_map(name).collect()
}

fn describe(table: &Table, indent: &str) -> String {
    let mut text = format!("{indent}columns: {}\n", table.declaration());
    text += &format!("{indent}rows: |\n");
    for line in table.to_string().lines() {
        text += &format!("{indent}  {line}\n");
    }
    text
}

fn plan_must_match(plan: &Table, counts: &Counts) -> Result<()> {
    let actions = plan.select(&["action"])?.rows;
    let mut accounted = 0;
    for word in EDITS.into_iter().chain(["late"]) {
        let rows = actions.iter().filter(|row| row[0].as_deref() == Some(word));
        let planned = rows.count();
        accounted += planned;
        ensure!(
            planned as i64 == counts[word],
            "the load counted {counts:?} after the preview\n{plan}"
        );
    }
    ensure!(accounted == actions.len(), "an unknown action in\n{plan}");
    Ok(())
}
