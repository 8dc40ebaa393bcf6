//! What the event log holds of one key, and in which order.

use std::cmp::Ordering;

use crate::data::row::Cell;
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::{Host, compare_rows};
use crate::rules::timeline::events::{Event, last_of_instants};
use crate::rules::timeline::portion::Correction;

pub(crate) struct KeyLog<C> {
    /// The source's rows, in order.
    pub rows: Vec<Event<C>>,
    /// In order of time.
    pub seeds: Vec<Event<C>>,
    /// In the order in which they were made.
    pub corrections: Vec<LoggedCorrection<C>>,
    /// The key and the start of the inferred member that its history began with.
    pub member: Option<Event<C>>,
    /// The time of the last event that a pruning kept. Older rows are skipped.
    pub floor: Option<Time>,
}

#[derive(Clone)]
pub(crate) struct LoggedCorrection<C> {
    pub correction: Correction<C>,
    /// Its end; or if it has none, the time after which the first row ends it.
    pub time: Time,
    pub number: u32,
    pub origin: Option<usize>,
}

/// The order of a key's source rows. Two that are equal in it claim the same place.
pub(super) fn order<H: Host>(
    cx: &Context<'_, H>,
    a: &Event<H::Cell>,
    b: &Event<H::Cell>,
) -> Ordering {
    let binding = cx.binding;
    let by_position = compare_rows(cx.host, &binding.position, &a.row, &b.row);
    // Rows that were logged before the spec had a position have none.
    if by_position.is_ne() || binding.position.iter().any(|&it| !a.row[it].is_null()) {
        return by_position;
    }
    // A seed's time column may be NULL, or hold a later row's time. Any row of its instant outranks it then.
    let is_dated = |event: &Event<H::Cell>| {
        (binding.time).is_none_or(|it| cx.time(&event.row[it]) == Some(event.time))
    };
    (a.time.cmp(&b.time))
        .then_with(|| is_dated(a).cmp(&is_dated(b)))
        .then_with(|| compare_rows(cx.host, &binding.order, &a.row, &b.row))
}

/// Under `position`, a row that is dated before its predecessor takes its predecessor's time.
pub(super) fn follow_position<H: Host>(cx: &Context<'_, H>, rows: &mut [Event<H::Cell>]) {
    if cx.binding.position.is_empty() {
        return;
    }
    let mut latest = Time::MIN;
    for event in rows {
        let own = cx.binding.time.and_then(|it| cx.time(&event.row[it]));
        latest = latest.max(own.unwrap_or(event.time));
        event.time = latest;
    }
}

impl<C: Cell> KeyLog<C> {
    pub fn empty() -> Self {
        Self {
            rows: Vec::new(),
            seeds: Vec::new(),
            corrections: Vec::new(),
            member: None,
            floor: None,
        }
    }

    /// The time of the newest row or seed.
    pub fn newest(&self) -> Option<Time> {
        [self.rows.last(), self.seeds.last()]
            .into_iter()
            .flatten()
            .map(|it| it.time)
            .max()
    }

    /// The rows and the seeds, in order. A row outranks a seed in its place.
    pub fn events<H: Host<Cell = C>>(&self, cx: &Context<'_, H>) -> Vec<&Event<C>> {
        let mut events = Vec::from_iter(self.seeds.iter().chain(&self.rows));
        if !self.seeds.is_empty() {
            match cx.binding.position.is_empty() {
                true => events.sort_by(|a, b| order(cx, a, b)),
                false => events.sort_by_key(|it| it.time),
            }
        }
        events
    }

    /// The first time from this one on at which the key exists by a row's word.
    pub fn first_row<H: Host<Cell = C>>(&self, cx: &Context<'_, H>, from: Time) -> Option<Time> {
        last_of_instants(self.events(cx))
            .find(|it| it.ending.is_none() && it.time >= from)
            .map(|it| it.time)
    }

    /// The corrections, each with the end that the rows give it.
    pub fn spans(&self) -> Vec<Correction<C>> {
        let ended = |logged: &LoggedCorrection<C>| {
            let later = self.rows.partition_point(|it| it.time <= logged.time);
            Correction {
                to: (logged.correction.to).or(self.rows.get(later).map(|it| it.time)),
                ..logged.correction.clone()
            }
        };
        self.corrections.iter().map(ended).collect()
    }
}
