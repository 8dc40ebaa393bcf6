//! A delivery that first comes with a bad row.
//!
//! That load must leave the row's key as it was, and give the other keys what the mended one gives them. The oracle
//! and the twin know only of the mended one, which must therefore give what a clean one would have.

use anyhow::{Result, ensure};

use super::history::{History, Version};
use super::run::Chapter;
use super::source::Row;
use super::story::{Flaw, FlawKind, Input, KEYS, Role};
use crate::hosts::Load;

pub struct Flawed {
    pub load_id: i64,
    /// `None` if the bad row has none.
    key: Option<usize>,
    after: History,
}

/// A parent pointer follows another key's versions.
fn own_versions(history: &History, key: usize) -> Vec<Version> {
    let versions = history.of(key).iter().cloned();
    Vec::from_iter(versions.map(|it| Version { parent: None, ..it }))
}

impl Flawed {
    pub fn must_differ_by_its_key_alone(&self, mended: &History) -> Result<()> {
        for key in (0..KEYS).filter(|&it| Some(it) != self.key) {
            let expected = own_versions(mended, key);
            ensure!(
                own_versions(&self.after, key) == expected,
                "the load with rejects did not give {expected:?}"
            );
        }
        Ok(())
    }
}

impl Chapter<'_> {
    /// `new` are the last rows of `clean`. Gives `None` if they cannot have this flaw.
    pub fn load_flawed(
        &mut self,
        flaw: Flaw,
        clean: &Load,
        new: &[Row],
        before: &History,
    ) -> Result<Option<Flawed>> {
        let Some(load) = self.flawed(flaw, clean, new) else {
            return Ok(None);
        };
        let done = match self.rig.load(&load)? {
            Err(refusal) if refusal.texts[0].contains("so it sets no row aside") => {
                return Ok(None);
            }
            outcome => outcome?,
        };
        self.rig.must_be_sound()?;
        ensure!(done.counts["rejected"] > 0, "the bad row was not rejected");
        let key = (flaw.kind != FlawKind::NullKey).then_some(new[flaw.row % new.len()].key);
        let after = History::read(self.rig.table(), &self.next.source)?.loaded();
        if let Some(key) = key {
            // A column that becomes overwritten gets each key's newest value, whether the load has the key or not.
            let mut expected = own_versions(before, key);
            let newest = expected.last().map(|it| it.values).unwrap_or_default();
            let roles = self
                .next
                .source
                .roles()
                .into_iter()
                .zip(self.stored.source.roles());
            for (attribute, _) in roles
                .enumerate()
                .filter(|(_, (is, was))| *is == Role::Overwrite && is != was)
            {
                (expected.iter_mut()).for_each(|it| it.values[attribute] = newest[attribute]);
            }
            ensure!(
                own_versions(&after, key) == expected,
                "a rejected key did not stay {expected:?}"
            );
        }
        let load_id = done.counts["load_id"];
        self.previews.push((load_id, done.plan));
        self.tally.flawed_loads += 1;
        Ok(Some(Flawed {
            load_id,
            key,
            after,
        }))
    }

    fn flawed(&self, flaw: Flaw, clean: &Load, new: &[Row]) -> Option<Load> {
        let (source, index) = (&self.next.source, flaw.row.checked_rem(new.len())?);
        let (input, row) = (source.setting.input, &new[index]);
        // A second rehash would declare one more formula, and a suppressed key's rows are never looked at.
        if clean.overrides.is_some() || self.next.is_suppressed[row.key] {
            return None;
        }
        // The correction of a stored snapshot is late once a newer one is stored.
        let is_corrected =
            |it: &Row| it.instant <= self.stored.source.newest && it.instant < source.newest;
        if input == Input::Stacked && !source.splices() && new.iter().any(is_corrected) {
            return None;
        }
        let mut load = clean.clone();
        let table = &mut load.sources[0].1;
        let (column, cell) = match flaw.kind {
            FlawKind::NullKey => (&source.key, None),
            FlawKind::NullTime if !matches!(input, Input::Snapshot | Input::Sightings) => {
                (&source.time, None)
            }
            _ if input == Input::Sightings || row.is_deletion => return None,
            _ => {
                let loaded = source
                    .attributes
                    .iter()
                    .find(|it| it.role(input) != Role::Ignore)?;
                (&loaded.column, Some("8".to_owned()))
            }
        };
        let mut bad = table.rows[table.rows.len() - new.len() + index].clone();
        bad[table.position(&column.name).ok()?] = cell;
        table.rows.insert(flaw.row % table.rows.len(), bad);
        load.overrides = Some("max_rejects: 999".to_owned());
        Some(load)
    }
}
