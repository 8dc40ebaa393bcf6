//! A timeline as a function of its events (rule 8 of `docs/spec.md`).

use super::events::{Event, Kind};
use super::overlay::Overlay;
use super::portion::Correction;
use super::{Stamps, Timeline, Version};
use crate::Result;
use crate::data::row::{Cell, Row, copy};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::spec::Ending;

/// What events are replayed on top of.
pub(crate) struct Footing<'a, C> {
    /// The history so far. Only its last version can change.
    pub versions: Vec<Version<C>>,
    /// What "as before" means to the first event, if not the values of the last version.
    pub before: Option<Row<C>>,
    /// Earlier events are part of `versions` already.
    pub since: Option<Time>,
    /// In the order in which they were made.
    pub corrections: &'a [Correction<C>],
    /// The first version is taken to start earlier than its row.
    pub assumed_start: Option<AssumedStart>,
}

#[derive(Clone, Copy)]
pub(crate) struct AssumedStart {
    pub from: Time,
    pub row_time: Time,
}

impl<C> Default for Footing<'_, C> {
    fn default() -> Self {
        Self {
            versions: Vec::new(),
            before: None,
            since: None,
            corrections: &[],
            assumed_start: None,
        }
    }
}

pub(crate) struct Replay<C> {
    pub versions: Vec<Version<C>>,
    /// How many of the events that came with this load changed something.
    pub effective: u64,
    /// A column that one of those left "as before", with no earlier value.
    pub unresolved: Option<usize>,
}

/// What the events of one instant amount to.
struct Outcome<C> {
    row: Row<C>,
    ending: Option<Ending>,
    pinned: bool,
    stamps: Stamps,
    /// It is a stored version's row, and no source's.
    is_seed: bool,
    is_fresh: bool,
}

/// Follows the events, to tell what each says.
struct Reader<'e, C> {
    before: Option<Row<C>>,
    has_markers: bool,
    /// The last seed so far.
    seed: Option<&'e Event<C>>,
    unresolved: Option<usize>,
}

impl<'e, C: Cell> Reader<'e, C> {
    /// Only the last event of an instant counts, but for what it leaves "as before".
    fn read<H: Host<Cell = C>>(
        &mut self,
        cx: &Context<'_, H>,
        instant: &[&'e Event<C>],
    ) -> Option<Outcome<C>> {
        self.seed = (instant.iter().copied().find(|it| it.kind == Kind::Seed)).or(self.seed);
        let mut outcome = None;
        for &event in instant {
            outcome = self.outcome(cx, event).or(outcome);
        }
        let mut outcome = outcome?;
        let is_alike = |it: &Event<C>| it.ending.is_some() == outcome.ending.is_some();
        if let Some(pinned) = instant.iter().find(|it| it.pinned && is_alike(it)) {
            outcome.pinned = true;
            if pinned.ending.is_some() {
                (outcome.row, outcome.ending) = (pinned.row.clone(), pinned.ending);
            }
        }
        Some(outcome)
    }

    fn outcome<H: Host<Cell = C>>(
        &mut self,
        cx: &Context<'_, H>,
        event: &'e Event<C>,
    ) -> Option<Outcome<C>> {
        let speaker = match event.kind {
            Kind::Frozen => self.seed?,
            Kind::Sent | Kind::Seed => event,
        };
        let mut row = speaker.row.clone();
        if speaker.time < event.time {
            let own = cx.binding.order.iter();
            for &column in own.filter(|&&it| Some(it) != cx.binding.stamp) {
                row[column] = event.row[column].clone();
            }
        }
        if self.has_markers && speaker.ending.is_none() {
            match &self.before {
                Some(before) => copy(&speaker.unchanged, before, &mut row),
                None if event.is_fresh => self.unresolved = event.unchanged.first().copied(),
                None => {}
            }
            self.before = Some(row.clone());
        }
        Some(Outcome {
            row,
            ending: speaker.ending,
            pinned: false,
            stamps: speaker.stamps(cx.binding),
            is_seed: speaker.kind == Kind::Seed,
            is_fresh: event.is_fresh,
        })
    }
}

/// The versions that events, in order, amount to.
pub(crate) fn replay<H: Host>(
    cx: &Context<'_, H>,
    footing: Footing<'_, H::Cell>,
    events: &[&Event<H::Cell>],
) -> Result<Replay<H::Cell>> {
    let has_markers = events.iter().any(|it| !it.unchanged.is_empty());
    let last = (footing.versions.last()).filter(|it| has_markers && !it.inferred);
    let mut reader = Reader {
        before: footing.before.or_else(|| last.map(|it| it.row.clone())),
        has_markers,
        seed: None,
        unresolved: None,
    };
    let mut overlay = (!footing.corrections.is_empty())
        .then(|| Overlay::new(cx, &footing.versions, footing.corrections, footing.since));
    let (mut timeline, mut effective) = (Timeline::new(cx, footing.versions), 0);
    for instant in events.chunk_by(|a, b| a.time == b.time) {
        let (time, outcome) = (instant[0].time, reader.read(cx, instant));
        let Some(outcome) = outcome.filter(|_| Some(time) >= footing.since) else {
            continue;
        };
        let at = match footing.assumed_start {
            Some(start) if time < start.row_time => continue,
            Some(start) if time == start.row_time => start.from,
            _ => time,
        };
        let (is_fresh, pinned) = (outcome.is_fresh, outcome.pinned);
        let is_effective = match &mut overlay {
            None => take(&mut timeline, outcome, at)?,
            Some(overlay) => {
                overlay.show_until(&timeline, Some(at))?;
                let real = (!outcome.is_seed).then(|| outcome.row.clone());
                let is_effective = take(&mut timeline, outcome, at)?;
                overlay.show_event(&mut timeline, at, real.as_deref(), pinned)?;
                is_effective
            }
        };
        effective += u64::from(is_fresh && is_effective);
    }
    let mut versions = match overlay {
        Some(overlay) => overlay.finish(&timeline)?,
        None => timeline.versions,
    };
    if let Some((first, start)) = versions.first_mut().zip(footing.assumed_start) {
        first.dated = start.row_time;
    }
    Ok(Replay {
        versions,
        effective,
        unresolved: reader.unresolved,
    })
}

/// Says whether the timeline changed.
fn take<H: Host>(
    timeline: &mut Timeline<'_, H>,
    outcome: Outcome<H::Cell>,
    at: Time,
) -> Result<bool> {
    let Outcome {
        mut row,
        pinned,
        stamps,
        ..
    } = outcome;
    let binding = timeline.cx.binding;
    match (outcome.ending, timeline.live()) {
        (None, Some(live)) if !pinned && timeline.cx.continues(live, &row, stamps) => {
            return timeline.absorb(&mut row, stamps);
        }
        (None, _) => {
            timeline.versions.pop_if(|last| last.from == at);
            let stored = (outcome.is_seed && !binding.previous.is_empty()).then(|| row.clone());
            timeline.open(row, at, stamps)?;
            // A stored version has its previous values already, NULLs included.
            if let Some((stored, last)) = stored.zip(timeline.versions.last_mut()) {
                last.row = stored;
            }
        }
        (Some(ending), Some(_)) => timeline.end(at, ending),
        (Some(_), None) if !pinned => return Ok(false),
        (Some(Ending::Close), None) => timeline.close(at),
        (Some(Ending::Tombstone), None) => timeline.bury(row, at),
    }
    Ok(true)
}
