//! Asks every host, and requires that they agree.

use super::Rig;
use crate::hosts::past::{self, Copy, Outline};
use crate::hosts::{Host, Outcome, Refusal, Table};
use anyhow::{Context, Result, bail, ensure};
use scd2_core::spec::Spec;
use serde_json::json;
use std::fmt::Debug;

impl Rig<'_> {
    /// Each host's answer, or the refusal that they all gave.
    pub(super) fn ask<T>(
        &mut self,
        call: impl Fn(&mut dyn Host) -> Outcome<T>,
    ) -> Result<Outcome<Vec<T>>> {
        let mut joint = call(self.hosts[0].as_mut()).map(|answer| vec![answer]);
        for host in &mut self.hosts[1..] {
            match (&mut joint, call(host.as_mut())) {
                (Ok(answers), Ok(answer)) => answers.push(answer),
                (Err(first), Err(other)) if alike(first, &other) => first.texts.extend(other.texts),
                (Err(first), Err(other)) => bail!("core {first}\n{} {other}", host.name()),
                (Err(first), Ok(_)) => bail!("only core {first}"),
                (Ok(_), Err(other)) => bail!("only {} {other}", host.name()),
            }
        }
        Ok(joint)
    }

    pub(super) fn ask_rows(
        &mut self,
        call: impl Fn(&mut dyn Host) -> Outcome<Table>,
    ) -> Result<Outcome<Table>> {
        let outcome = self.ask(call)?;
        self.same_rows(outcome)
    }

    pub(super) fn same_rows(&self, outcome: Outcome<Vec<Table>>) -> Result<Outcome<Table>> {
        let clock: Vec<_> = self.clock_columns.iter().map(String::as_str).collect();
        for pair in outcome.iter().flat_map(|all| all.windows(2)) {
            let compared = pair[1].without(&clock).must_hold(&pair[0].without(&clock));
            compared.context("the hosts' answers differ")?;
        }
        Ok(outcome.map(|mut all| all.swap_remove(0)))
    }

    pub(super) fn change<T>(
        &mut self,
        call: impl Fn(&mut dyn Host) -> Outcome<T>,
    ) -> Result<Outcome<Vec<T>>> {
        let outcome = self.change_now(call)?;
        self.must_know_some().map(|()| outcome)
    }

    /// For a call that removes rows from the past too. `remove` does that to a host's copies, given its table
    /// before the call and after.
    pub(super) fn change_and<T>(
        &mut self,
        call: impl Fn(&mut dyn Host) -> Outcome<T>,
        remove: impl Fn(&Outline, [&Table; 2], &mut [Copy]) -> Result<()>,
    ) -> Result<Outcome<Vec<T>>> {
        let before = self.tables.clone();
        let outcome = self.change_now(call)?;
        let spec = Spec::parse(&self.spec()).unwrap_or_default();
        for ((before, after), copies) in before.iter().zip(&self.tables).zip(&mut self.copies) {
            if outcome.is_ok() && !copies.is_empty() {
                let [before, after] = [before, after].map(|it| past::stored(it, &spec));
                remove(&Outline::new(&spec, &after)?, [&before, &after], copies)?;
            }
        }
        self.must_know_some().map(|()| outcome)
    }

    pub(super) fn change_now<T>(
        &mut self,
        call: impl Fn(&mut dyn Host) -> Outcome<T>,
    ) -> Result<Outcome<Vec<T>>> {
        let outcome = self.ask(call)?;
        if outcome.is_err() {
            self.must_be_unchanged("a refused step")?;
            return Ok(outcome);
        }
        self.tables = self.hosts.iter_mut().map(|host| host.table()).collect();
        let clock: Vec<_> = self.clock_columns.iter().map(String::as_str).collect();
        for (host, table) in self.hosts.iter().zip(&self.tables).skip(1) {
            table
                .without(&clock)
                .must_hold(&self.table().without(&clock))
                .with_context(|| format!("{} differs from core", host.name()))?;
        }
        self.ledgers_must_agree()?;
        self.take_copies()?;
        Ok(outcome)
    }

    pub(super) fn ledgers_must_agree(&mut self) -> Result<()> {
        let mut ledgers: Vec<_> = self.hosts.iter_mut().map(|host| host.ledger()).collect();
        for load in ledgers.iter_mut().flat_map(|it| &mut it.loads) {
            if self.undated.iter().any(|&load_id| load[0] == load_id) {
                load[2].take();
            }
        }
        self.last_load_id = ledgers[0].loads.len() as i64;
        self.undoable = ledgers[0].slots.keys().copied().collect();
        ledgers
            .iter_mut()
            .for_each(crate::hosts::Ledger::forget_particulars);
        agreed("loads", ledgers.iter().map(|it| &it.loads))?;
        agreed("states", ledgers.iter().map(|it| &it.state))?;
        agreed(
            "undoable loads",
            ledgers.iter().map(|it| Vec::from_iter(it.slots.keys())),
        )?;
        // A fingerprint covers the clock's columns too.
        if self.has_same_limits && self.clock_columns.is_empty() {
            agreed(
                "slots",
                ledgers.iter().map(|it| json!(it.slots).to_string()),
            )?;
        }
        Ok(())
    }

    pub(super) fn must_be_unchanged(&mut self, by: &str) -> Result<()> {
        for (host, before) in self.hosts.iter_mut().zip(&self.tables) {
            let now = host.table();
            if now != *before {
                let compared = now.must_hold(before);
                compared.with_context(|| format!("{by} changed the table in {}", host.name()))?;
            }
        }
        Ok(())
    }
}

/// Postgres reads values itself, and has a finer SQLSTATE for each way in which that can fail.
fn alike(core: &Refusal, other: &Refusal) -> bool {
    core.sqlstate == other.sqlstate
        || core.code == Some("invalid_value") && other.sqlstate.starts_with("22")
}

pub(super) fn agreed<T: PartialEq + Debug>(
    what: &str,
    answers: impl IntoIterator<Item = T>,
) -> Result<T> {
    let mut answers = answers.into_iter();
    let core = answers.next().context("no host answered")?;
    for other in answers {
        ensure!(
            other == core,
            "the hosts' {what} differ:\n{core:?}\n{other:?}"
        );
    }
    Ok(core)
}

pub(super) fn agreed_outcome<T: PartialEq + Debug>(
    what: &str,
    all: Outcome<Vec<T>>,
) -> Result<Outcome<T>> {
    match all {
        Ok(answers) => agreed(what, answers).map(Ok),
        Err(refusal) => Ok(Err(refusal)),
    }
}
