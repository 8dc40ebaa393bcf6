//! Plays a story on the hosts, and holds each step to the oracle.

use anyhow::{Context, Result, ensure};

use super::history::History;
use super::oracle::Oracle;
use super::source::{FIRST_VALID_FROM, Named, Row, Source};
use super::story::{Delivery, Detect, Event, Input, KEYS, Story};
use crate::hosts::{Correction, EDITS, Load, Rig, Table};
use crate::support::Session;

/// Everything that an undo takes back.
#[derive(Clone)]
pub struct State {
    pub source: Source,
    pub oracle: Oracle,
    pub is_suppressed: [bool; KEYS],
    /// A link has inferred members, whose starts the twin lacks.
    pub has_inferred: bool,
    /// Hash columns that the target has, and `detect` no longer goes by.
    former_hashes: Vec<String>,
    /// What a twin needs to get here, with no load undone, nothing pruned or inferred, and in other batches.
    pub twin: Vec<TwinStep>,
}

#[derive(Clone)]
pub enum TwinStep {
    Load(Load),
    Erase(serde_json::Value, Option<bool>),
    Correct(Correction),
}

/// One dimension's part of a story, up to the next takeover.
pub struct Chapter<'a> {
    pub rig: Rig<'a>,
    /// The spec and table that it started with.
    start: (String, Option<Table>),
    /// As the last load left it.
    pub stored: State,
    /// With the changes that the next load will bring.
    pub next: State,
    /// Each load that stands, and the state before it.
    pub undoable: Vec<(i64, State)>,
    /// So many of those came before a pruning.
    pub settled: usize,
    /// Each load's id and preview, since the last erasure.
    pub previews: Vec<(i64, Table)>,
    /// For names that have never been used.
    names: &'a mut u32,
}

/// A failure comes with the steps that led to it, as a scenario file.
pub fn play(
    story: &Story,
    mut session: Option<&mut Session>,
) -> Result<(), (anyhow::Error, String)> {
    let mut state = State {
        source: Source::new(story.setting),
        oracle: Oracle::default(),
        is_suppressed: [false; KEYS],
        has_inferred: false,
        former_hashes: Vec::new(),
        twin: Vec::new(),
    };
    let (mut existing, mut names, mut events) = (None, 0, story.events.iter());
    loop {
        let spec = state.spec();
        let mut chapter = Chapter {
            rig: Rig::new(session.as_deref_mut(), &spec, existing.as_ref()),
            start: (spec, existing),
            stored: state.clone(),
            next: state,
            undoable: Vec::new(),
            settled: 0,
            previews: Vec::new(),
            names: &mut names,
        };
        match chapter.play(&mut events) {
            Ok(Some((table, next))) => (existing, state) = (Some(table), next),
            Ok(None) => return Ok(()),
            Err(error) => {
                let error = error.context(format!("in\n{}", chapter.rig.table()));
                return Err((error, chapter.rig.transcript().to_owned()));
            }
        }
    }
}

impl State {
    fn spec(&self) -> String {
        self.source
            .spec(&self.former_hashes, self.source.setting.first_valid_from)
    }

    fn erase(&mut self, key: usize, suppress: Option<bool>) {
        self.is_suppressed[key] = suppress.unwrap_or(self.is_suppressed[key]);
        self.oracle.erase(&self.source, key);
        self.source.erase(key);
        if let Some(name) = &self.source.key.stored {
            self.twin
                .push(TwinStep::Erase(serde_json::json!({name: key}), suppress));
        }
    }
}

impl Chapter<'_> {
    /// Gives the table and the state that a takeover starts from, or `None` at the story's end.
    fn play<'e>(
        &mut self,
        events: &mut impl Iterator<Item = &'e Event>,
    ) -> Result<Option<(Table, State)>> {
        for event in events {
            let is_loaded = !self.undoable.is_empty();
            let has_versions = is_loaded && self.stored.source.setting.input != Input::Sightings;
            match event {
                Event::Load(delivery) => self.load(delivery)?,
                Event::Undo(loads) => self.undo(*loads)?,
                Event::Erase { key, suppress } if is_loaded => self.erase(*key, *suppress)?,
                Event::Correct(amendment) if has_versions => self.correct(*amendment)?,
                Event::Prune { before, versions } if has_versions => {
                    self.prune(*before, *versions)?
                }
                Event::Read(from, to) if has_versions => self.read(*from, *to)?,
                Event::Link if has_versions => self.link()?,
                Event::TakeOver { drops } if is_loaded => {
                    return self
                        .compare_with_twin()
                        .map(|()| Some(self.hand_over(*drops)));
                }
                change => self.change(change),
            }
        }
        self.compare_with_twin().map(|()| None)
    }

    fn change(&mut self, change: &Event) {
        *self.names += 1;
        let State {
            source,
            former_hashes,
            is_suppressed,
            ..
        } = &mut self.next;
        let name = |stem: &str| {
            format!(
                "{}{}",
                stem.trim_end_matches(|c: char| c.is_ascii_digit()),
                self.names
            )
        };
        source.has_changed = true;
        match *change {
            Event::Rename(column) => {
                let column = source.column(column);
                column.rename(name(&column.name));
            }
            Event::AddOrDrop(index) => {
                let attribute = &mut source.attributes[index];
                attribute.add_or_drop(name(&attribute.column.name));
            }
            Event::Widen(Some(index)) => source.attributes[index].column.widen(),
            // A number's hash is not that of its text.
            Event::Widen(None) if !is_suppressed.contains(&true) => source.key.widen(),
            Event::Assign(index, role) => source.attributes[index].role = role,
            Event::Switch(detect)
                if source.can_detect(detect)
                    && (detect, source.detect) != (Detect::Time, Detect::Time) =>
            {
                former_hashes
                    .extend(std::mem::replace(&mut source.hash, Named::new(name("hash"))).stored);
                (source.detect, source.formula, source.rehashes) = (detect, *self.names, false);
                if detect == Detect::Time {
                    source.formula = 0;
                }
            }
            Event::Rehash if source.detect == Detect::Hash => {
                (source.formula, source.rehashes) = (*self.names, true)
            }
            // A table that is taken over must be described as it is, its open end included.
            Event::Toggle(option) if self.start.1.is_none() || !self.undoable.is_empty() => {
                source.options[option] ^= true
            }
            _ => {}
        }
    }

    fn load(&mut self, delivery: &Delivery) -> Result<()> {
        let spec = self.next.spec();
        // The twin has no fixed first start, which must make no other difference.
        let twin_spec = self
            .next
            .source
            .spec(&self.next.former_hashes, self.twin_fixes_first_start());
        let State {
            source,
            oracle,
            twin,
            is_suppressed,
            ..
        } = &mut self.next;
        // An erasure can empty the newest extract. The rest is then late, and cannot bring a new column.
        let has_newest = source.archive.keys().any(|it| it.0 == source.newest);
        let can_resend = has_newest || !(source.splices() && source.has_changed);
        let extracts = source.deliver(delivery);
        let is_one = matches!(source.setting.input, Input::Snapshot | Input::DatedSnapshot);
        if is_one && extracts.is_empty() {
            return Ok(());
        }
        let sent_before = source.archive.clone();
        let mut resent = source.archive(&extracts);
        resent.retain(|_| delivery.resends && can_resend && !is_one);
        let can_be_split = resent.is_empty() && oracle.can_split(source, &extracts);
        let mut admitted = extracts.clone();
        (admitted.values_mut()).for_each(|rows| rows.retain(|row| !is_suppressed[row.key]));
        oracle.load(source, &admitted, !resent.is_empty());
        let load = |rows: &[Row], spec: &str| Load {
            spec: Some(spec.to_owned()),
            as_of: extracts
                .keys()
                .next()
                .filter(|_| is_one)
                .map(i32::to_string),
            overrides: source.rehashes.then(|| "rehash: true".to_owned()),
            ..Load::of(source.table(rows))
        };
        let rows: Vec<Row> = resent
            .iter()
            .chain(extracts.values().flatten())
            .cloned()
            .collect();
        let batches: Vec<Vec<Row>> = match source.setting.input {
            Input::Changes if !rows.is_empty() => {
                // A row at a time, backwards. Only what is sent again must come first, as it can fill a new column.
                let mut rows = Vec::from_iter(rows.iter().rev());
                rows.sort_by_key(|row| {
                    (
                        !sent_before.contains_key(&(row.instant, row.key)),
                        !resent.contains(row),
                    )
                });
                rows.into_iter().map(|row| vec![row.clone()]).collect()
            }
            Input::Stacked if can_be_split && !rows.is_empty() => {
                extracts.values().cloned().collect()
            }
            _ => vec![rows.clone()],
        };
        for (index, batch) in batches.iter().enumerate() {
            let mut load = load(batch, &twin_spec);
            load.overrides.take_if(|_| index > 0);
            twin.push(TwinStep::Load(load));
        }
        // A second `rehash` declares another formula, by which later rows are judged.
        if delivery.is_repeated && source.rehashes {
            oracle.rehash_again(source);
            twin.push(TwinStep::Load(load(&rows, &twin_spec)));
        }
        let load = load(&rows, &spec);
        source.loaded();

        let done = self.rig.load(&load)??;
        self.rig.must_be_sound()?;
        let load_id = done.counts["load_id"];
        self.previews.push((load_id, done.plan));
        self.undoable.push((
            load_id,
            std::mem::replace(&mut self.stored, self.next.clone()),
        ));
        self.judge()?;
        if delivery.is_repeated {
            let before = self.rig.table().clone();
            let counts = self.rig.must_load(&load)?;
            self.rig
                .table()
                .must_equal(&before)
                .context("a repeat changed the table")?;
            ensure!(
                EDITS.iter().all(|edit| counts[*edit] == 0),
                "a repeat counted {counts:?}"
            );
        }
        Ok(())
    }

    fn undo(&mut self, loads: usize) -> Result<()> {
        // A first load leaves its table behind, under that load's spec and names.
        let Some(kept) = self
            .undoable
            .len()
            .checked_sub(loads)
            .filter(|&kept| kept >= self.settled.max(1))
        else {
            return Ok(());
        };
        let (load_id, before) = self.undoable.split_off(kept).swap_remove(0);
        self.rig.undo(Some(load_id))??;
        self.previews.retain(|it| it.0 < load_id);
        (self.stored, self.next) = (before.clone(), before);
        // The columns that the loads added stay, so those of the source need names of their own.
        *self.names += 1;
        let source = &mut self.next.source;
        let attributes = source.attributes.iter_mut().map(|it| &mut it.column);
        for column in attributes.filter(|column| column.stored.is_none()) {
            column.name = format!("{}_{}", column.name, self.names);
        }
        self.judge()
    }

    fn erase(&mut self, key: usize, mut suppress: Option<bool>) -> Result<()> {
        let (stored, next) = (&self.stored.source.key, &self.next.source.key);
        suppress.take_if(|_| stored.width != next.width);
        let name = stored.stored.clone().context("a loaded key")?;
        self.rig
            .erase(&serde_json::json!({name: key}), suppress)??;
        self.previews.clear();
        self.each_state(|state| state.erase(key, suppress));
        self.judge()
    }

    /// For what no undo takes back.
    pub fn each_state(&mut self, change: impl FnMut(&mut State)) {
        let earlier = self.undoable.iter_mut().map(|(_, state)| state);
        earlier
            .chain([&mut self.stored, &mut self.next])
            .for_each(change);
    }

    pub fn history(&self) -> Result<History> {
        History::read(self.rig.table(), &self.stored.source)
    }

    pub fn judge(&self) -> Result<()> {
        self.stored
            .oracle
            .judge(&self.stored.source, &self.history()?.loaded())
    }

    fn twin_fixes_first_start(&self) -> bool {
        self.start.1.is_some() && self.stored.source.setting.first_valid_from
    }

    fn compare_with_twin(&self) -> Result<()> {
        let mut twin = Rig::new(None, &self.start.0, self.start.1.as_ref());
        let mut play = |step: &TwinStep| match step {
            TwinStep::Load(load) => twin.must_load(load).map(drop),
            TwinStep::Erase(key, suppress) => Ok(twin.erase(key, *suppress)?.map(drop)?),
            TwinStep::Correct(correction) => Ok(twin.correct(correction)?.map(drop)?),
        };
        let played = self.stored.twin.iter().try_for_each(&mut play);
        played.with_context(|| format!("in the twin\n{}", twin.transcript()))?;
        let source = &self.stored.source;
        let mut expected = History::read(twin.table(), source)?;
        if source.setting.first_valid_from
            && source.has_intervals()
            && !self.twin_fixes_first_start()
        {
            expected = expected.starting(FIRST_VALID_FROM);
        }
        // A new version leaves an ignored column empty, and which version is new depends on the batches.
        let comparable = |mut history: History| {
            history.0.iter_mut().for_each(|it| it.id = None);
            if self.stored.has_inferred {
                history = history.loaded().starting(FIRST_VALID_FROM);
            }
            for (attribute, _) in source.was_ignored.iter().enumerate().filter(|it| *it.1) {
                history
                    .0
                    .iter_mut()
                    .for_each(|version| version.values[attribute] = None);
            }
            history.since(self.stored.oracle.horizon.unwrap_or(i32::MIN))
        };
        ensure!(
            comparable(self.history()?) == comparable(expected),
            "the twin has another history:\n{}after\n{}",
            twin.table(),
            twin.transcript()
        );
        // A table that was taken over keeps the columns that the loads added, and so is not as it was.
        if self.start.1.is_none() && !self.stored.twin.is_empty() {
            let undone = twin.undo(Some(1))?;
            undone.with_context(|| format!("in the twin\n{}", twin.transcript()))?;
            ensure!(
                twin.table().rows.is_empty(),
                "undoing every load left\n{}",
                twin.table()
            );
        }
        Ok(())
    }

    fn hand_over(&self, drops: bool) -> (Table, State) {
        let mut state = State {
            twin: Vec::new(),
            is_suppressed: [false; KEYS],
            ..self.stored.clone()
        };
        let source = &mut state.source;
        let mut table = self.rig.table().without(&["row_hash"]);
        let time = Some(&mut source.time).filter(|_| self.stored.source.has_intervals());
        for column in time.into_iter().chain([&mut source.hash]) {
            let Some(name) = column.stored.clone() else {
                continue;
            };
            let position = table.position(&name).expect("a stored column");
            table.rows.iter_mut().for_each(|row| row[position] = None);
            if drops {
                (table, column.stored) = (table.without(&[&name]), None);
            }
        }
        source.taken_over();
        state.oracle.take_over();
        (table, state)
    }
}
