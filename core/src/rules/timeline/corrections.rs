//! Setting some columns of a key over a span of time: in its versions, and in its event log.

use super::event_log::{self, KeyLog};
use super::events::{self, Event};
use super::reach::{Reach, unsteady};
use super::reconcile::{pin_starts, reconcile, same_spans};
use super::{Version, live_at};
use crate::Result;
use crate::binding::{EventColumns, Log};
use crate::data::row::{Cell, Row, copy, differ};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::rules::revision::Revision;
use crate::spec::Input;

pub struct Correction<C> {
    /// Holds the key, and the new values.
    pub row: Row<C>,
    pub columns: Vec<usize>,
    pub from: Time,
    pub to: Option<Time>,
}

impl<C: Cell> Correction<C> {
    fn holds_at(&self, time: Time) -> bool {
        self.from <= time && self.to.is_none_or(|to| time < to)
    }

    pub(crate) fn covers(&self, version: &Version<C>) -> bool {
        self.from <= version.from
            && self
                .to
                .is_none_or(|to| version.to.is_some_and(|it| it <= to))
    }

    pub(crate) fn changes(&self, version: &Version<C>) -> bool {
        !version.deleted
            && version.to.is_none_or(|to| self.from < to)
            && self.to.is_none_or(|to| version.from < to)
            && differ(&self.columns, &version.row, &self.row)
    }
}

/// A feed's row says when it was sent.
fn redate<H: Host>(cx: &Context<'_, H>, row: &mut [H::Cell], time: Time) -> Result<()> {
    if let Some(column) = (cx.binding.time).filter(|_| cx.binding.spec.input == Input::Changes) {
        row[column] = cx.time_cell(column, cx.binding.axis, time)?;
    }
    Ok(())
}

/// As `UPDATE ... FOR PORTION OF`, and then merges the versions that have become equal.
pub(crate) fn portion<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    correction: &Correction<H::Cell>,
) -> Result<Vec<Version<H::Cell>>> {
    let binding = cx.binding;
    let telling = [
        &binding.compared[..],
        &binding.era().values,
        &correction.columns,
    ]
    .concat();
    // Each with the positions of the stored versions that it covers.
    let mut parts: Vec<(Version<H::Cell>, std::ops::Range<usize>)> = Vec::new();
    for (index, old) in stored.iter().enumerate() {
        let is_within = |&at: &Time| old.from < at && old.to.is_none_or(|to| at < to);
        let bounds = [Some(correction.from), correction.to].into_iter().flatten();
        let cuts = Vec::from_iter(bounds.filter(|_| correction.changes(old)).filter(is_within));
        let ends = cuts.iter().copied().map(Some).chain([old.to]);
        for (from, to) in [old.from].into_iter().chain(cuts.iter().copied()).zip(ends) {
            let mut part = Version {
                from,
                to,
                dated: from,
                ..old.clone()
            };
            if from != old.from {
                redate(cx, &mut part.row, from)?;
            }
            if correction.changes(&part) {
                copy(&correction.columns, &correction.row, &mut part.row);
            }
            match parts.last_mut() {
                Some((last, covered))
                    if binding.spec.derives_intervals()
                        && (last.to, last.deleted, part.deleted) == (Some(from), false, false)
                        && !differ(&telling, &last.row, &part.row)
                        && differ(&telling, &stored[covered.end - 1].row, &old.row) =>
                {
                    (last.to, covered.end) = (to, index + 1)
                }
                _ => parts.push((part, index..index + 1)),
            }
        }
    }
    // Rule 3 of `docs/spec.md`: each surrogate key goes to the earliest version that has none yet.
    let mut free = 0;
    let adopt = |(version, covered): (Version<_>, std::ops::Range<usize>)| {
        let origin = Some(covered.start.max(free)).filter(|it| covered.contains(it));
        free = origin.map_or(free, |it| it + 1);
        Version { origin, ..version }
    };
    Ok(parts.into_iter().map(adopt).collect())
}

/// Makes the log tell of the corrected versions, which take from it what follows from the order of its rows.
pub(crate) fn rewrite_log<H: Host>(
    cx: &Context<'_, H>,
    columns: (&Log, EventColumns),
    stored: &[Version<H::Cell>],
    logged: Vec<Row<H::Cell>>,
    correction: &Correction<H::Cell>,
    versions: &mut [Version<H::Cell>],
) -> Result<Revision<H::Cell>> {
    let (binding, mut log) = (cx.binding, event_log::read(cx, columns, &logged));
    let reach = Reach::new(cx, stored, &mut log);
    log.events = reconcile(cx, &reach, log.events)?.events;
    let bounds = [Some(correction.from), correction.to].into_iter().flatten();
    for bound in bounds.filter(|&bound| Some(bound) > log.floor) {
        let opens = versions.iter().any(|it| it.from == bound);
        // Under `detect: time` any row opens a version.
        if opens
            || binding
                .era()
                .stamp
                .is_none_or(|it| Some(it) != binding.time)
        {
            add_bound(cx, &reach, &mut log.events, bound)?;
        }
    }
    rewrite_rows(cx, &mut log, correction);
    let is_merged = |time| {
        !versions.iter().any(|it| it.from == time) && stored.iter().any(|it| it.from == time)
    };
    for event in log
        .events
        .iter_mut()
        .filter(|it| it.pinned && is_merged(it.time))
    {
        (event.pinned, event.origin) = (false, None);
    }

    // What stood for the pruned rows is worked out anew, if the span reaches them.
    let floor = log.floor.filter(|&floor| correction.from < floor);
    log.events
        .retain(|it| !it.is_implied && Some(it.time) >= floor);
    let decided = versions.to_vec();
    let reach = Reach::new(cx, &decided, &mut log);
    pin_starts(
        reach.stored,
        &reach.replay(cx, &log.events)?.versions,
        &mut log.events,
    );
    let replayed = reach.replay(cx, &log.events)?.versions;
    if same_spans(reach.stored, &replayed) {
        let is_taken =
            |it: &usize| !correction.columns.contains(it) && unsteady(cx).all(|other| other != *it);
        let followers = binding.previous.iter().map(|it| it.column);
        let taken = Vec::from_iter(
            binding
                .loaded
                .iter()
                .copied()
                .filter(is_taken)
                .chain(followers),
        );
        let pairs = versions[reach.frozen.len()..].iter_mut().zip(&replayed);
        for (version, replayed) in pairs.filter(|(it, _)| !it.deleted) {
            copy(&taken, &replayed.row, &mut version.row);
        }
    }
    log.events.retain(|it| !it.is_implied);
    let reach = Reach::new(cx, versions, &mut log);
    log.events = reconcile(cx, &reach, log.events)?.events;
    event_log::revise(cx, columns, logged, log)
}

/// Logs a row that says what holds at this time, unless one does or nothing holds.
fn add_bound<H: Host>(
    cx: &Context<'_, H>,
    reach: &Reach<'_, H::Cell>,
    events: &mut Vec<Event<H::Cell>>,
    time: Time,
) -> Result<()> {
    let (binding, at) = (cx.binding, events.partition_point(|it| it.time <= time));
    let Some(last) = events[..at].last().filter(|it| it.time < time) else {
        return Ok(());
    };
    let so_far = events::replay(cx, &events[..at])?.versions;
    let Some((held, stored)) = live_at(&so_far, time).zip(live_at(reach.stored, time)) else {
        return Ok(());
    };
    let mut row = cx.key_only(&held.row);
    copy(&binding.loaded, &held.row, &mut row);
    copy(&Vec::from_iter(unsteady(cx)), &stored.row, &mut row);
    // With no tie-break, it gives way to any row that comes for its instant.
    binding.order.iter().for_each(|&it| row[it] = H::Cell::NULL);
    redate(cx, &mut row, time)?;
    events.insert(at, Event::new(row, time, None, last.era));
    Ok(())
}

fn rewrite_rows<H: Host>(
    cx: &Context<'_, H>,
    log: &mut KeyLog<H::Cell>,
    correction: &Correction<H::Cell>,
) {
    let is_row = |event: &Event<_>| event.ending.is_none();
    // What the first row after the span leaves "as before" must not become the new value.
    let next = (log.events.iter())
        .position(|it| is_row(it) && correction.to.is_some_and(|to| it.time >= to));
    let next = next.map(|next| {
        let mut row = log.events[next].row.clone();
        for &column in correction
            .columns
            .iter()
            .filter(|it| log.events[next].unchanged.contains(it))
        {
            row[column] = events::carried(cx.binding, &log.events[..next], column);
        }
        (next, row)
    });
    for (index, event) in log
        .events
        .iter_mut()
        .enumerate()
        .filter(|(_, it)| is_row(it))
    {
        let values = match &next {
            _ if correction.holds_at(event.time) => &correction.row,
            Some((next, row)) if *next == index => row,
            _ => continue,
        };
        let has_marker = correction
            .columns
            .iter()
            .any(|it| event.unchanged.contains(it));
        if has_marker || differ(&correction.columns, &event.row, values) {
            let is_sent = event.origin.take().is_some();
            log.originals.extend(is_sent.then(|| Event {
                pinned: false,
                ..event.clone()
            }));
            copy(&correction.columns, values, &mut event.row);
            event
                .unchanged
                .retain(|it| !correction.columns.contains(it));
        }
    }
}
