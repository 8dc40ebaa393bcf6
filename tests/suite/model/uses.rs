//! The events of a story that use its history: corrections, prunings, reading and linking.

use anyhow::{Context, Result, ensure};
use serde_json::{Value as Json, json};

use super::history::History;
use super::oracle::Overlay;
use super::run::{Chapter, TwinStep};
use super::source::FIRST_VALID_FROM;
use super::story::{ATTRIBUTES, Ago, Amendment, Input, KEYS, Order, Role};
use crate::hosts::{Correction, Pruning, Table};

const END_OF_TIME: i32 = i32::MAX - 1;

impl Chapter<'_> {
    fn time(&self, ago: Ago) -> i32 {
        self.stored.source.newest - ago.0
    }

    /// Takes note of a load that had no source.
    fn edited(&mut self) {
        let load_id = self.rig.last_load_id();
        self.undoable.push((load_id, self.stored.clone()));
    }

    pub fn correct(&mut self, amendment: Amendment) -> Result<()> {
        let Amendment {
            key,
            attribute,
            value,
            ..
        } = amendment;
        let (source, before) = (self.stored.source.clone(), self.history()?);
        let from = self.time(amendment.from);
        let to = amendment.length.map(|length| from + length);
        let span = from..to.unwrap_or(i32::MAX);
        // The twin's first version may start later, and a snapshot cannot be loaded into the future.
        let first = before.0.iter().find(|it| it.key == key);
        let is_assumed =
            first.is_some_and(|it| it.from == FIRST_VALID_FROM && it.to.is_none_or(|to| from < to));
        let is_inferred = before.0.iter().any(|it| it.key == key && it.is_inferred);
        let is_out_of_reach =
            from < source.horizon || (source.is_snapshot() && to > Some(source.newest));
        if !source.has_intervals()
            || source.roles()[attribute] != Role::Track
            || is_assumed
            || is_inferred
            || is_out_of_reach
        {
            return Ok(());
        }
        let correction = Correction {
            key: json!({&source.key.name: key}),
            values: json!({&source.attributes[attribute].column.name: value}),
            exists: None,
            from: Some(from.to_string()),
            to: to.map(|to| to.to_string()),
        };
        let edits = self.rig.correct(&correction)??;
        self.rig.must_be_sound()?;

        let tracked = |history: &History, key, time| {
            let version = history.at(key, time)?;
            let is_tracked = |it: usize| source.roles()[it] == Role::Track;
            Some(std::array::from_fn::<_, ATTRIBUTES, _>(|it| {
                version.values[it].filter(|_| is_tracked(it))
            }))
        };
        let after = self.history()?;
        for (other, time) in
            (0..KEYS).flat_map(|key| (-10..source.newest + 10).map(move |time| (key, time)))
        {
            let mut expected = tracked(&before, other, time);
            if let Some(values) = expected
                .as_mut()
                .filter(|_| other == key && span.contains(&time))
            {
                values[attribute] = value;
                ensure!(
                    after.at(key, time).map(|it| it.values[attribute]) == Some(value),
                    "nothing was set at {time}"
                );
            }
            ensure!(
                tracked(&after, other, time) == expected,
                "key {other} must have {expected:?} at {time}"
            );
        }
        ensure!(
            edits.rows.is_empty() == (before == after),
            "the correction listed\n{edits}"
        );
        if before == after {
            return Ok(());
        }
        self.edited();
        for state in [&mut self.stored, &mut self.next] {
            state
                .oracle
                .correct(&source, key, Overlay::new(attribute, value, from, to));
            state.twin.push(TwinStep::Correct(correction.clone()));
            // An archive that is sent again has the last word, unless only a watermark reads it again.
            if source.setting.input == Input::Stacked && !source.has_watermark() {
                state.source.archive.clear();
            }
        }
        self.judge()
    }

    pub fn prune(&mut self, before: Ago, versions: bool) -> Result<()> {
        let (time, history) = (self.time(before), self.history()?);
        let pruning = Pruning {
            before: time.to_string(),
            versions,
        };
        let counts = self.rig.prune(&pruning)??;
        self.rig.must_be_sound()?;
        let (after, kept) = (self.history()?, self.history()?.loaded());
        ensure!(
            history.0.len() - after.0.len() == counts["versions"] as usize
                && (versions || history == after),
            "the pruning counted {counts:?}"
        );
        ensure!(
            history.since(time) == after.since(time),
            "the pruning changed what holds from {time} on"
        );
        let again = self.rig.prune(&pruning)??;
        ensure!(
            again.values().all(|&it| it == 0),
            "a repeat pruned {again:?}"
        );
        if counts.values().any(|&it| it > 0) {
            ensure!(self.rig.undo(None)?.is_err(), "a pruning was undone");
        }
        (self.settled, self.previews) = (self.undoable.len(), Vec::new());
        self.each_state(|state| {
            // A later row may have its position before one that was pruned.
            let source = &mut state.source;
            let lag = 15 * i32::from(source.setting.order == Order::Position);
            source.horizon = source.horizon.max(time + lag);
            source.archive.retain(|row| row.instant >= time + lag);
            state.twin.push(TwinStep::Prune(pruning.clone()));
            state.oracle.prune(versions.then_some(time), &kept);
        });
        self.judge()
    }

    pub fn read(&mut self, from: Ago, to: Option<Ago>) -> Result<()> {
        let (source, history) = (self.stored.source.clone(), self.history()?);
        let (from, to) = (self.time(from), to.map(|to| self.time(to)));
        let texts = [Some(from), to].map(|time| time.map(|it| it.to_string()));
        let held = |key| [from, to.unwrap_or(END_OF_TIME)].map(|time| history.at(key, time));
        for side in (0..2).filter(|_| source.setting.readers) {
            let read = History::read(&self.rig.held(texts[side].as_deref())??, &source)?;
            let expected = (0..KEYS).filter_map(|key| Some(held(key)[side]?.id));
            ensure!(
                read.0.iter().map(|it| it.id).eq(expected),
                "at {:?} the reader gave {read:?}",
                texts[side]
            );
        }

        let diff = self.rig.diff(&from.to_string(), texts[1].as_deref())??;
        for key in 0..KEYS {
            let is_of_key = |row: &&Vec<Option<String>>| {
                let listed: Json = row[0].as_ref().unwrap().parse().unwrap();
                [json!(key), json!(key.to_string())].contains(&listed[&source.key.name])
            };
            let row = diff.rows.iter().find(is_of_key);
            let action = row.and_then(|row| row[1].as_deref());
            let is_right = match held(key) {
                [None, Some(_)] => action == Some("added"),
                [Some(_), None] => action == Some("closed"),
                [old, new] if old == new => action.is_none(),
                [old, new] => (0..ATTRIBUTES)
                    .filter(|&it| source.roles()[it] == Role::Track)
                    .all(|it| {
                        let name = json!(source.attributes[it].column.name).to_string();
                        let is_listed =
                            row.is_some_and(|row| row[3].as_ref().unwrap().contains(&name));
                        is_listed
                            == (old.map(|old| old.values[it]) != new.map(|new| new.values[it]))
                    }),
            };
            ensure!(is_right, "key {key} is wrong in the diff\n{diff}");
        }

        // Names and types may have changed since.
        let outline = |table: &Table| table.select(&["action", "valid_from"]);
        for (load_id, mut preview) in self.previews.clone() {
            preview.rows.retain(|row| row[1].as_deref() != Some("late"));
            let compared = outline(&self.rig.changes(load_id)??)?.must_hold(&outline(&preview)?);
            compared.with_context(|| format!("in the changes of load {load_id}"))?;
        }
        Ok(())
    }

    pub fn link(&mut self) -> Result<()> {
        // No member can be inferred for pruned time, so the twin would not know its start.
        self.link_facts(self.stored.source.infers() && self.stored.oracle.horizon.is_none())?;
        self.judge()
    }

    /// Requires that the facts then point where a fresh point-in-time join would.
    pub fn link_facts(&mut self, infers: bool) -> Result<()> {
        let (source, table) = (self.stored.source.clone(), self.rig.table());
        let key_type = table.columns[table.position(&source.key.name)?]
            .ty
            .to_string();
        let Some(warehouse) = self.rig.warehouse() else {
            return Ok(());
        };
        warehouse.session().run(&format!(
            "CREATE TABLE IF NOT EXISTS fact AS
                 SELECT key, at FROM generate_series(0, {KEYS} - 1) key, generate_series({FIRST_VALID_FROM}, 300, 4) at;
             ALTER TABLE fact ALTER key TYPE {key_type} USING key::{key_type};
             -- Some facts move in time, as a user's own UPDATE might have them do.
             UPDATE fact SET at = 300 + {FIRST_VALID_FROM} - at WHERE at % 5 = 0"
        ));
        let spec = json!({
            "key": "key",
            "time": "at",
            "column": "version",
            "early": if source.setting.links_early { "first" } else { "unmatched" },
            "unmatched": if infers { "infer" } else { "empty" },
        });
        if self.rig.link(&spec.to_string())??["inferred"] > 0 {
            self.rig.must_be_sound()?;
            self.edited();
            (self.stored.has_inferred, self.next.has_inferred) = (true, true);
        }
        let history = self.history()?;
        let session = self
            .rig
            .warehouse()
            .context("it has just linked")?
            .session();
        for fact in session.rows("SELECT key, at, version FROM fact") {
            let [key, at, id] =
                [0, 1, 2].map(|it| fact[it].as_ref().map(|text| text.parse::<i32>().unwrap()));
            let (key, at) = (key.unwrap() as usize, at.unwrap());
            let first = history.0.iter().find(|it| it.key == key);
            let early =
                first.filter(|it| source.setting.links_early && at < it.from && !it.is_tombstone);
            let expected = history.at(key, at).or(early).and_then(|it| it.id);
            ensure!(
                id == expected || Some(at) < self.stored.oracle.horizon,
                "the fact of key {key} at {at} points at {id:?}, and not {expected:?}"
            );
            ensure!(
                first.is_some() || !infers || self.stored.is_suppressed[key],
                "key {key} has no member"
            );
        }
        Ok(())
    }
}
