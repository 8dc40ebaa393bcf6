//! Plays a story on the hosts, and holds each step to the oracle.

use anyhow::{Context, Result, ensure};

use super::history::History;
use super::oracle::{Oracle, Tally};
use super::source::{FIRST_VALID_FROM, Named, Source, boss};
use super::story::{Detect, Event, Input, KEYS, Role, Story};
use crate::hosts::{Correction, Load, Pruning, Rig, Table};
use crate::support::Session;

/// Ends a spec that was registered, and no other.
const REGISTERED: &str = "\n# registered";

/// Everything that an undo takes back.
#[derive(Clone)]
pub struct State {
    pub source: Source,
    pub oracle: Oracle,
    pub is_suppressed: [bool; KEYS],
    /// A link has inferred members, whose starts the twin lacks.
    pub has_inferred: bool,
    /// Hash columns that the target has, and `detect` no longer goes by.
    pub former_hashes: Vec<String>,
    /// What a twin needs to get here, with no load undone, nothing pruned or inferred, and in other batches.
    pub twin: Vec<TwinStep>,
}

#[derive(Clone)]
pub enum TwinStep {
    Load(Load),
    Erase(serde_json::Value, Option<bool>),
    Correct(Correction),
    Prune(Pruning),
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
    /// The spec that was registered since the last load.
    pub registered: Option<String>,
    last_registered: Option<Registration>,
    /// No undo has left the table with other columns than its registered spec names.
    pub spec_fits: bool,
    pub tally: &'a mut Tally,
}

struct Registration {
    spec: String,
    after_load: i64,
}

/// A failure comes with the steps that led to it, as a scenario file.
pub fn play(
    story: &Story,
    mut session: Option<&mut Session>,
    tally: &mut Tally,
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
            registered: None,
            last_registered: None,
            spec_fits: true,
            tally: &mut *tally,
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
    pub fn spec(&self) -> String {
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
            let has_versions = self.has_versions();
            match event {
                Event::Load(delivery) => self.load(delivery)?,
                Event::Register if is_loaded => self.register()?,
                Event::Undo(loads) => self.undo(*loads)?,
                Event::Erase { key, suppress } if is_loaded && self.spec_fits => {
                    self.erase(*key, *suppress)?
                }
                Event::Correct(amendment) if has_versions => self.correct(*amendment)?,
                Event::Prune { before, versions } if has_versions => {
                    self.prune(*before, *versions)?
                }
                Event::Read(from, to) if has_versions => self.read(*from, *to)?,
                Event::Link if has_versions => self.link()?,
                Event::TakeOver { drops } if is_loaded => {
                    self.end()?;
                    return self.hand_over(*drops).map(Some);
                }
                change => self.change(change),
            }
        }
        self.end()?;
        if self.has_versions() && self.stored.source.has_intervals() {
            self.mend_spans()?;
        }
        Ok(None)
    }

    fn has_versions(&self) -> bool {
        // Until the next load, calls go by a registered spec, and the oracle by the last load's.
        let is_as_loaded = self
            .registered
            .as_ref()
            .is_none_or(|it| *it == self.stored.spec());
        !self.undoable.is_empty()
            && is_as_loaded
            && self.stored.source.setting.input != Input::Sightings
    }

    fn end(&mut self) -> Result<()> {
        self.rig.must_know_its_past()?;
        self.tally.earlier_states += self.rig.states_checked as u64;
        self.compare_with_twin()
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
            Event::Detect(detect)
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
                source.options.toggle(option)
            }
            _ => {}
        }
    }

    /// Registers a spec that gives the columns other roles, or the same.
    fn register(&mut self) -> Result<()> {
        let mut recast = self.stored.clone();
        for (old, new) in recast
            .source
            .attributes
            .iter_mut()
            .zip(&self.next.source.attributes)
        {
            if old.role != Role::Ignore && new.role != Role::Ignore {
                old.role = new.role;
            }
        }
        let spec = recast.spec();
        self.rig.register(&Load {
            spec: Some(format!("{spec}{REGISTERED}")),
            ..Load::of(recast.source.table(&[]))
        })??;
        self.registered = Some(spec.clone());
        let after_load = self.rig.last_load_id();
        self.last_registered = Some(Registration { spec, after_load });
        self.judge()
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
        // The undo may also go back to a spec that was registered before the load.
        let now = self.rig.spec();
        self.registered = now.strip_suffix(REGISTERED).map(str::to_owned);
        if let Some(last) = self
            .last_registered
            .as_ref()
            .filter(|it| it.after_load >= load_id)
        {
            // A later load that passed the same spec has replaced its text, and so its mark.
            let is_kept = now.trim_end_matches(REGISTERED) == last.spec;
            ensure!(is_kept, "the undo took back a registered spec");
            self.registered = Some(last.spec.clone());
        }
        self.spec_fits = (self.registered.as_ref()).is_none_or(|it| *it == before.spec());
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

    pub fn judge(&mut self) -> Result<()> {
        let (State { source, oracle, .. }, history) = (&self.stored, self.history()?);
        for version in history
            .0
            .iter()
            .filter(|it| source.has_parent() && !it.is_inferred)
        {
            let parent = history
                .at(boss(version.key), i32::MAX - 1)
                .and_then(|it| it.id);
            ensure!(
                version.to.is_some() || version.is_tombstone || version.parent == parent,
                "the parent of {version:?} must be {parent:?}"
            );
        }
        oracle.judge(source, &history.loaded(), self.tally)
    }

    pub fn twin_fixes_first_start(&self) -> bool {
        self.start.1.is_some() && self.stored.source.setting.first_valid_from
    }

    fn compare_with_twin(&self) -> Result<()> {
        let mut twin = Rig::alone(&self.start.0, self.start.1.as_ref());
        let is_pruning = |step: &TwinStep| matches!(step, TwinStep::Prune(_));
        let prunes = self.stored.oracle.heeds_prunings && self.stored.twin.iter().any(is_pruning);
        let mut play = |step: &TwinStep| match step {
            TwinStep::Load(load) => twin.load_unchecked(load),
            TwinStep::Erase(key, suppress) => Ok(twin.erase(key, *suppress)?.map(drop)?),
            TwinStep::Prune(pruning) if prunes => Ok(twin.prune(pruning)?.map(drop)?),
            TwinStep::Prune(_) => Ok(()),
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
            history
                .0
                .iter_mut()
                .for_each(|it| (it.id, it.parent) = (None, None));
            if self.stored.has_inferred {
                history = history.loaded();
            }
            for (attribute, _) in source.was_ignored.iter().enumerate().filter(|it| *it.1) {
                history
                    .0
                    .iter_mut()
                    .for_each(|version| version.values[attribute] = None);
            }
            history = history.since(self.stored.oracle.horizon.unwrap_or(i32::MIN));
            // The twin has no members' starts, and once pruned does not know which versions were the first.
            match self.stored.has_inferred || (prunes && source.setting.first_valid_from) {
                true => history.starting(FIRST_VALID_FROM),
                false => history,
            }
        };
        ensure!(
            comparable(self.history()?) == comparable(expected),
            "the twin has another history:\n{}after\n{}",
            twin.table(),
            twin.transcript()
        );
        // A table that was taken over keeps the columns that the loads added, and so is not as it was.
        if self.start.1.is_none() && !self.stored.twin.is_empty() && !prunes {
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

    fn hand_over(&self, drops: bool) -> Result<(Table, State)> {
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
        state.oracle.take_over(source, &self.history()?.loaded());
        Ok((table, state))
    }
}
