//! A story's end: retractions and reinstatements of whatever history it has left, which are then undone.

use anyhow::{Result, ensure};
use fastrand::Rng;
use serde_json::json;

use super::history::History;
use super::run::Chapter;
use super::story::{ATTRIBUTES, Ago, KEYS, Role};
use crate::hosts::Correction;

impl Chapter<'_> {
    pub fn mend_spans(&mut self) -> Result<()> {
        let (source, original) = (self.stored.source.clone(), self.rig.table().clone());
        let (mut rng, mut first) = (Rng::with_seed(self.rig.transcript().len() as u64), None);
        let times =
            || (0..KEYS).flat_map(|key| (-10..source.newest + 10).map(move |time| (key, time)));
        let tracked = |history: &History, key, time| {
            let version = history.at(key, time)?;
            Some(std::array::from_fn::<_, ATTRIBUTES, _>(|it| {
                version.values[it].filter(|_| source.roles()[it] == Role::Track)
            }))
        };
        for _ in 0..3 {
            let (before, key, exists) = (self.history()?, rng.usize(..KEYS), rng.bool());
            let from = source.newest - rng.i32(0..40);
            let to = rng
                .bool()
                .then(|| from + rng.i32(1..20))
                .filter(|&to| !source.is_snapshot() || to <= source.newest);
            if before.of(key).iter().any(|it| it.is_inferred) {
                continue;
            }
            let edits = self.rig.correct(&Correction {
                key: json!({&source.key.name: key}),
                values: json!(null),
                exists: Some(exists),
                from: Some(from.to_string()),
                to: to.map(|it| it.to_string()),
            })??;
            self.rig.must_be_sound()?;
            let after = self.history()?;
            for (other, time) in times() {
                let expected = match other == key && (from..to.unwrap_or(i32::MAX)).contains(&time)
                {
                    false => tracked(&before, other, time),
                    true if exists => (-1000..=time)
                        .rev()
                        .find_map(|it| tracked(&before, key, it)),
                    true => None,
                };
                ensure!(
                    tracked(&after, other, time) == expected,
                    "key {other} must have {expected:?} at {time}"
                );
            }
            ensure!(
                edits.rows.is_empty() == (before == after),
                "it listed\n{edits}"
            );
            first = first.or((before != after).then(|| self.rig.last_load_id()));
        }
        let Some(first) = first else {
            return Ok(());
        };
        self.read(Ago(15), None)?;
        self.link_facts(false)?;
        self.rig.undo(Some(first))??;
        self.rig.table().must_equal(&original)?;
        self.link_facts(false)?;
        self.rig.must_know_its_past()
    }
}
