//! What the event log holds of one key, and in which order.

use std::cmp::Ordering;

use crate::data::row::Cell;
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::{Host, compare_rows};
use crate::rules::timeline::events::{Event, last_of_instants};
use crate::rules::timeline::portion::Correction;

pub(super) struct KeyLog<'a, H: Host> {
    pub cx: &'a Context<'a, H>,
    /// The source's rows, in order.
    pub rows: Vec<Event<H::Cell>>,
    /// In order of time.
    pub seeds: Vec<Event<H::Cell>>,
    /// In the order in which they were made.
    pub corrections: Vec<LoggedCorrection<H::Cell>>,
    /// The key and the start of the inferred member that its history began with.
    pub member: Option<Event<H::Cell>>,
    /// The time of the last event that a pruning kept. Older rows are skipped.
    pub pruned_to: Option<Time>,
}

pub(super) struct LoggedCorrection<C> {
    pub correction: Correction<C>,
    /// Its end; or if it has none, the time after which the first row ends it.
    pub time: Time,
    pub number: u32,
    pub origin: Option<usize>,
}

impl<C: Cell, H: Host<Cell = C>> Context<'_, H> {
    /// The order of a key's source rows. Two that are equal in it claim the same place.
    pub(super) fn order(&self, a: &Event<C>, b: &Event<C>) -> Ordering {
        let binding = self.binding;
        let by_position = compare_rows(self.host, &binding.position, &a.row, &b.row);
        // Rows that were logged before the spec had a position have none.
        if by_position.is_ne() || binding.position.iter().any(|&it| !a.row[it].is_null()) {
            return by_position;
        }
        // A seed's time column may be NULL, or hold a later row's time. Any row of its instant outranks it then.
        let is_dated = |it: &Event<C>| self.own_time(&it.row) == Some(it.time);
        a.time
            .cmp(&b.time)
            .then_with(|| is_dated(a).cmp(&is_dated(b)))
            .then_with(|| compare_rows(self.host, &binding.order, &a.row, &b.row))
    }

    /// Under `position`, a row that is dated before its predecessor takes its predecessor's time.
    pub(super) fn follow_position(&self, rows: &mut [Event<C>]) {
        if self.binding.position.is_empty() {
            return;
        }
        let mut latest = Time::MIN;
        for event in rows {
            latest = latest.max(self.own_time(&event.row).unwrap_or(event.time));
            event.time = latest;
        }
    }
}

impl<'a, C: Cell, H: Host<Cell = C>> KeyLog<'a, H> {
    pub fn empty(cx: &'a Context<'a, H>) -> Self {
        Self {
            cx,
            rows: Vec::new(),
            seeds: Vec::new(),
            corrections: Vec::new(),
            member: None,
            pruned_to: None,
        }
    }

    /// The time of the newest row or seed.
    pub fn newest(&self) -> Option<Time> {
        let newest = |events: &[Event<C>]| events.last().map(|it| it.time);
        newest(&self.rows).max(newest(&self.seeds))
    }

    /// The rows and the seeds, in order. A row outranks a seed in its place.
    pub fn events(&self) -> Vec<&Event<C>> {
        let mut events = Vec::from_iter(self.seeds.iter().chain(&self.rows));
        if !self.seeds.is_empty() {
            match self.cx.binding.position.is_empty() {
                true => events.sort_by(|a, b| self.cx.order(a, b)),
                false => events.sort_by_key(|it| it.time),
            }
        }
        events
    }

    /// The first time from this one on at which the key exists by a row's word.
    pub fn first_row(&self, from: Time) -> Option<Time> {
        last_of_instants(self.events())
            .find(|it| it.ending.is_none() && it.time >= from)
            .map(|it| it.time)
    }

    pub fn add_correction(&mut self, correction: Correction<C>) {
        let span = correction.span;
        let known_until = self.newest().map_or(span.from, |it| it.max(span.from));
        self.corrections.push(LoggedCorrection {
            correction,
            time: span.to.unwrap_or(known_until),
            number: self.corrections.last().map_or(0, |it| it.number) + 1,
            origin: None,
        });
    }

    /// The corrections, each with the end that the rows give it.
    pub fn ended_corrections(&self) -> Vec<Correction<C>> {
        let ended = |logged: &LoggedCorrection<C>| {
            let later = self.rows.partition_point(|it| it.time <= logged.time);
            let mut ended = logged.correction.clone();
            ended.span.to = ended.span.to.or(self.rows.get(later).map(|it| it.time));
            ended
        };
        self.corrections.iter().map(ended).collect()
    }
}
