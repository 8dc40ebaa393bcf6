//! A timeline as a function of its events (rule 8 of `docs/spec.md`).

use std::collections::BTreeSet;
use std::ops::Range;

use super::events::{Event, Kind};
use super::overlay::Overlay;
use super::portion::Correction;
use super::{Proposal, Timeline, Verdicts, Version};
use crate::Result;
use crate::data::row::{Cell, Row, copy};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::edits::KeyEdits;
use crate::rules::host::Host;
use crate::spec::Ending;

/// What events are replayed on top of.
pub(crate) struct Base<'a, C> {
    /// The history so far. Only its last version can change.
    pub versions: Vec<Version<C>>,
    /// What "as before" means to the first event, if not the values of the last version.
    pub before: Option<Row<C>>,
    /// Earlier events are part of `versions` already.
    pub since: Option<Time>,
    /// In the order in which they were made.
    pub corrections: &'a [Correction<C>],
    /// The time before its row that the first version is taken to cover, as under `first_valid_from`.
    pub assumed: Option<Range<Time>>,
}

impl<C> Base<'_, C> {
    pub fn new(versions: Vec<Version<C>>) -> Self {
        Self {
            versions,
            before: None,
            since: None,
            corrections: &[],
            assumed: None,
        }
    }
}

pub(crate) struct Replay<C> {
    pub versions: Vec<Version<C>>,
    /// The times at which a row of this load changed something.
    pub effective: BTreeSet<Time>,
    /// A column that one of those left "as before", with no earlier value.
    pub unresolved: Option<usize>,
}

impl<C> Replay<C> {
    pub fn into_proposal(self, log: KeyEdits<C>, verdicts: &mut Verdicts) -> Proposal<C> {
        (verdicts.effective, verdicts.unresolved) = (self.effective.len() as u64, self.unresolved);
        let versions = self.versions;
        Proposal { versions, log }
    }
}

/// Follows the events, to tell what each says.
struct Reader<'e, H: Host> {
    cx: &'e Context<'e, H>,
    before: Option<Row<H::Cell>>,
    has_markers: bool,
    /// The last seed so far.
    seed: Option<&'e Event<H::Cell>>,
    unresolved: Option<usize>,
}

impl<'e, C: Cell, H: Host<Cell = C>> Reader<'e, H> {
    /// The one event that an instant amounts to. Only its last counts, but for a pin and what it leaves "as before".
    fn read(&mut self, instant: &[&'e Event<C>]) -> Option<Event<C>> {
        let seed = instant.iter().find(|it| it.kind == Kind::Seed);
        self.seed = seed.copied().or(self.seed);
        let mut last = instant.iter().filter_map(|it| self.resolve(it)).last()?;
        let is_alike = |it: &Event<C>| it.ending.is_some() == last.ending.is_some();
        if let Some(pinned) = instant.iter().find(|it| it.pinned && is_alike(it)) {
            last.pinned = true;
            if pinned.ending.is_some() {
                (last.row, last.ending) = (pinned.row.clone(), pinned.ending);
            }
        }
        Some(last)
    }

    /// An event with its markers followed, or if it is frozen, with what the last seed said.
    fn resolve(&mut self, event: &'e Event<C>) -> Option<Event<C>> {
        let binding = self.cx.binding;
        let speaker = match event.kind {
            Kind::Frozen => self.seed?,
            Kind::Sent | Kind::Seed => event,
        };
        let mut row = speaker.row.clone();
        if speaker.time < event.time {
            copy(&binding.order, &event.row, &mut row);
            copy(binding.stamp.as_slice(), &speaker.row, &mut row);
        }
        if self.has_markers && speaker.ending.is_none() {
            match &self.before {
                Some(before) => copy(&speaker.unchanged, before, &mut row),
                None if event.is_fresh => self.unresolved = event.unchanged.first().copied(),
                None => {}
            }
            self.before = Some(row.clone());
        }
        Some(Event {
            ending: speaker.ending,
            is_fresh: event.is_fresh,
            ..Event::new(speaker.kind, row, event.time, speaker.era)
        })
    }
}

impl<C: Cell, H: Host<Cell = C>> Context<'_, H> {
    /// The versions that events, in order, amount to.
    pub(crate) fn replay(&self, base: Base<'_, C>, events: &[&Event<C>]) -> Result<Replay<C>> {
        let has_markers = events.iter().any(|it| !it.unchanged.is_empty());
        let last = base.versions.last();
        let last = last.filter(|it| has_markers && !it.inferred);
        let mut reader = Reader {
            cx: self,
            before: base.before.or_else(|| last.map(|it| it.row.clone())),
            has_markers,
            seed: None,
            unresolved: None,
        };
        let (mut timeline, mut effective) = (Timeline::new(self, base.versions), BTreeSet::new());
        let mut overlay = (!base.corrections.is_empty())
            .then(|| Overlay::new(&timeline, base.corrections, base.since));
        let instants = events.chunk_by(|a, b| a.time == b.time);
        for mut event in instants.filter_map(|instant| reader.read(instant)) {
            let (time, is_fresh) = (event.time, event.is_fresh);
            match &base.assumed {
                _ if Some(time) < base.since => continue,
                Some(assumed) if time < assumed.end => continue,
                Some(assumed) if time == assumed.end => event.time = assumed.start,
                _ => {}
            }
            let is_effective = match &mut overlay {
                Some(overlay) => overlay.take(&mut timeline, event)?,
                None => timeline.take(event)?,
            };
            effective.extend((is_fresh && is_effective).then_some(time));
        }
        let mut versions = match overlay {
            Some(overlay) => overlay.finish(&timeline)?,
            None => timeline.versions,
        };
        if let Some((first, assumed)) = versions.first_mut().zip(base.assumed) {
            first.dated = assumed.end;
        }
        Ok(Replay {
            versions,
            effective,
            unresolved: reader.unresolved,
        })
    }
}

impl<H: Host> Timeline<'_, H> {
    /// Takes the event of an instant. Says whether the timeline changed.
    pub(super) fn take(&mut self, mut event: Event<H::Cell>) -> Result<bool> {
        let (cx, at, stamps) = (self.cx, event.time, event.stamps(self.cx.binding));
        match (event.ending, self.live()) {
            (None, Some(live)) if !event.pinned && cx.continues(live, &event.row, stamps) => {
                return self.absorb(&mut event.row, stamps);
            }
            (None, _) => {
                self.versions.pop_if(|last| last.from == at);
                match event.kind {
                    // A stored version has its previous values already, NULLs included.
                    Kind::Seed => self.push(event.row, at).stamps = stamps,
                    _ => _ = self.open(event.row, at, stamps)?,
                }
            }
            (Some(ending), Some(_)) => self.end(at, ending),
            (Some(_), None) if !event.pinned => return Ok(false),
            (Some(Ending::Close), None) => self.close(at),
            (Some(Ending::Tombstone), None) => self.add_tombstone(event.row, at),
        }
        Ok(true)
    }
}
