//! Checks what the hosts say of earlier states, and of what a load did.

use super::Rig;
use crate::hosts::Table;
use crate::hosts::past::{self, Copy};
use anyhow::{Context, Result, ensure};
use scd2_core::spec::Spec;

impl Rig<'_> {
    /// Requires that the newest load tells what its preview told, if it can be undone.
    pub(super) fn changes_must_be(&mut self, preview: &Table) -> Result<()> {
        let (load_id, mut expected) = (self.last_load_id, preview.clone());
        expected
            .rows
            .retain(|row| row[1].as_deref() != Some("late"));
        if expected.rows.is_empty() || self.undoable.contains(&load_id) {
            let changes = self.changes(load_id)?.context("in the load's changes")?;
            (changes.must_hold(&expected)).context("the load's changes are not its preview")?;
        }
        Ok(())
    }

    /// Requires that the story of a key that the newest load edited ends with those edits.
    pub(super) fn history_must_end_with(&mut self, preview: &Table) -> Result<()> {
        let load_id = self.last_load_id;
        let edits = preview
            .rows
            .iter()
            .filter(|row| row[1].as_deref() != Some("late"));
        let key = edits.clone().map(|row| &row[0]).next_back();
        let Some(key) = key.filter(|_| self.undoable.contains(&load_id)) else {
            return Ok(());
        };
        let told = self.history(&key.as_deref().unwrap_or_default().parse()?)?;
        let mut told = told.context("in a key's history")?;
        told.rows.retain(|row| row[0] == Some(load_id.to_string()));
        let expected = Table {
            rows: edits.filter(|row| row[0] == *key).cloned().collect(),
            ..preview.clone()
        };
        let compared = told
            .without(&["load_id", "kind"])
            .must_hold(&expected.without(&["key"]));
        compared.context("a key's history does not end with the load's preview")
    }

    /// Requires that every earlier state is known as it was. Each step checks only two of them.
    pub fn must_know_its_past(&mut self) -> Result<()> {
        (0..self.copies[0].len()).try_for_each(|copy| self.must_know(copy))
    }

    /// A state may be refused only if nothing asks to keep it, and never be wrong.
    pub(super) fn must_know(&mut self, copy: usize) -> Result<()> {
        let spec = Spec::parse(&self.spec()).unwrap_or_default();
        for (host, copies) in self.hosts.iter_mut().zip(&self.copies) {
            let Copy {
                clock,
                load_id,
                table,
            } = &copies[copy];
            let context = || format!("in what it said after step {copy}, at load {load_id}");
            match host.known_at(clock) {
                Ok(known) => {
                    let compared = past::stored(&known, &spec).must_hold(table);
                    compared.with_context(context).context(host.name())?;
                    self.states_checked += 1;
                }
                Err(refusal) => {
                    let is_needed = self.keeps_all || self.undoable.iter().any(|it| it <= load_id);
                    let is_excused = !is_needed && refusal.texts[0].contains("do not reach back");
                    ensure!(is_excused, "{}: {} {refusal}", context(), host.name());
                }
            }
        }
        Ok(())
    }

    /// Brings the older copies up to today's columns, and adds one once there is a load.
    pub(super) fn take_copies(&mut self) -> Result<()> {
        let spec = Spec::parse(&self.spec()).unwrap_or_default();
        for ((host, table), copies) in self
            .hosts
            .iter_mut()
            .zip(&self.tables)
            .zip(&mut self.copies)
        {
            let table = past::stored(table, &spec);
            (copies.iter_mut()).try_for_each(|it| it.follow(&table.columns, &spec.zone()))?;
            copies.extend(
                (self.last_load_id > 0 && !table.columns.is_empty()).then(|| Copy {
                    clock: host.clock(),
                    load_id: self.last_load_id,
                    table,
                }),
            );
        }
        Ok(())
    }

    /// Checks the state before the last step, and an older one.
    pub(super) fn must_know_some(&mut self) -> Result<()> {
        let Some(previous) = self.copies[0].len().checked_sub(2) else {
            return Ok(());
        };
        let older = (previous > 0).then(|| self.transcript.len() % previous);
        older
            .into_iter()
            .chain([previous])
            .try_for_each(|copy| self.must_know(copy))
    }
}
