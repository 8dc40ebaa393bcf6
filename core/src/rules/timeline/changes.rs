//! `input: changes`: merges incoming rows into a key's event log, and replays it.

use super::event_log::{self, KeyLog};
use super::events::{self, Event};
use super::reach::Reach;
use super::reconcile::{Reconciled, keep_stored_values, reconcile};
use super::{Verdicts, Version, late};
use crate::Result;
use crate::binding::{EventColumns, Log};
use crate::data::row::{Cell, Row, copy, differ};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::rules::revision::Revision;
use crate::spec::{Late, PerLoad};

pub(crate) struct Changes<C> {
    pub versions: Vec<Version<C>>,
    pub log: Revision<C>,
    /// How many source rows changed something, provided that the versions change at all.
    pub effective: u64,
    /// The log has no row of this era yet, so its edits matter even if no version changes.
    pub is_new_era: bool,
}

pub(crate) fn apply<H: Host>(
    cx: &Context<'_, H>,
    log: (&Log, EventColumns),
    stored: &[Version<H::Cell>],
    logged: Vec<Row<H::Cell>>,
    incoming: Vec<(Time, Row<H::Cell>)>,
    verdicts: &mut Verdicts,
) -> Result<Changes<H::Cell>> {
    let era = cx.binding.era();
    let mut kept = event_log::read(cx, log, &logged);
    let mut incoming = in_order(cx, incoming)?;
    let pruned = incoming.partition_point(|event| Some(event.time) < kept.floor);
    verdicts
        .late
        .extend(incoming.drain(..pruned).map(|it| it.time));
    incoming.retain(|event| {
        let is_it =
            |old: &Event<_>| events::order(cx, old, event).is_eq() && is_repeat(cx, old, event);
        !kept.originals.iter().any(is_it)
    });
    let reach = Reach::new(cx, stored, &mut kept);
    let Reconciled {
        events: known,
        replayed,
    } = reconcile(cx, &reach, kept.events)?;
    let (stored, seen) = (reach.stored, known.last().map_or(era.number, |it| it.era));
    let events = merge(cx, stored, known, incoming, verdicts)?;
    let mut replay = reach.replay(cx, &events)?;
    events::adopt(cx, stored, &mut replay.versions, seen);
    keep_stored_values(cx, stored, &replayed, &events, &mut replay.versions);
    verdicts.unresolved = replay.unresolved;
    let effective = events
        .iter()
        .zip(replay.effective)
        .filter(|(event, effective)| event.fresh && *effective)
        .count();
    Ok(Changes {
        versions: reach.whole(replay.versions),
        log: event_log::revise(cx, log, logged, KeyLog { events, ..kept })?,
        effective: effective as u64,
        is_new_era: era.is_ahead_of(seen),
    })
}

/// The source's rows as events: sorted, and each once (rule 7 of `docs/spec.md`).
fn in_order<H: Host>(
    cx: &Context<'_, H>,
    rows: Vec<(Time, Row<H::Cell>)>,
) -> Result<Vec<Event<H::Cell>>> {
    let binding = cx.binding;
    let mut sorted: Vec<_> = rows
        .into_iter()
        .map(|(time, row)| Event {
            fresh: true,
            ending: cx.ending(&row),
            ..Event::new(row, time, None, binding.era().number)
        })
        .collect();
    sorted.sort_by(|a, b| events::order(cx, a, b));
    for pair in sorted
        .windows(2)
        .filter(|pair| events::order(cx, &pair[0], &pair[1]).is_eq())
    {
        cx.require_duplicate(&pair[0].row, &pair[1].row)?;
    }
    sorted.dedup_by(|a, b| events::order(cx, a, b).is_eq());
    for event in &mut sorted {
        if event.ending.is_some() {
            let mut bare = cx.key_only(&event.row);
            copy(&binding.order, &event.row, &mut bare);
            event.row = bare;
            continue;
        }
        for (column, marker) in &binding.unchanged_markers {
            if event.row[*column].canonical() == marker.canonical() {
                event.row[*column] = H::Cell::NULL;
                event.unchanged.push(*column);
            }
        }
    }
    if binding.spec.per_load == PerLoad::Latest {
        // What the last row leaves "as before" may have come in one of the rows that it outranks.
        let latest = sorted.into_iter().reduce(|earlier, mut later| {
            if earlier.ending.is_none() {
                copy(&later.unchanged, &earlier.row, &mut later.row);
                later
                    .unchanged
                    .retain(|column| earlier.unchanged.contains(column));
            }
            later
        });
        return Ok(Vec::from_iter(latest));
    }
    Ok(sorted)
}

/// Adds the incoming events to the known ones. Of two in the same place, the incoming one stays.
fn merge<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    known: Vec<Event<H::Cell>>,
    incoming: Vec<Event<H::Cell>>,
    verdicts: &mut Verdicts,
) -> Result<Vec<Event<H::Cell>>> {
    let (binding, era) = (cx.binding, cx.binding.era());
    let newest_era = known
        .iter()
        .map(|event| event.era)
        .max()
        .unwrap_or(era.number);
    let mut fixed_values = stored
        .last()
        .filter(|last| !binding.fixed.is_empty() && !last.inferred)
        .map(|version| Event::new(version.row.clone(), version.from, None, newest_era));
    let mut merged = Vec::with_capacity(known.len() + incoming.len());
    let mut known = known.into_iter().peekable();
    for mut event in incoming {
        merged.extend(std::iter::from_fn(|| {
            known.next_if(|old| events::order(cx, old, &event).is_le())
        }));
        let in_its_place = merged
            .iter()
            .rev()
            .take_while(|old| events::order(cx, old, &event).is_eq());
        let first_replaced = merged.len() - in_its_place.count();
        let replaced = merged[first_replaced..].last();
        if let Some(old) = replaced.filter(|old| is_repeat(cx, old, &event)) {
            if known.peek().is_none() && fills_in(cx, old, &event) {
                require_fixed(cx, &mut fixed_values, &event)?;
                merged.push(Event {
                    supplements: true,
                    ..event
                });
            }
            continue;
        }
        let seen = merged.last().map_or(era.number, |before| before.era);
        let differs = |stored: &[H::Cell], row: &[H::Cell]| match era.keeps_history {
            true => era.is_change(stored, row, |_| seen),
            false => differ(&binding.compared, stored, row),
        };
        // A row is old if something later is known, and harmless if outranked within its own instant.
        let contradicts = known.peek().is_some_and(|next| next.time > event.time)
            && !events::agrees(stored, &event, differs);
        match binding.spec.late() {
            Late::Error if contradicts => {
                return Err(late(cx.show_time(event.time)).blaming(&event.row, &binding.time));
            }
            Late::Skip if contradicts => verdicts.late.push(event.time),
            _ => {
                require_fixed(cx, &mut fixed_values, &event)?;
                let mut replaced = merged.drain(first_replaced..);
                event.pinned = replaced
                    .any(|old| old.pinned && old.ending.is_none() && event.ending.is_none());
                drop(replaced);
                merged.push(event);
            }
        }
    }
    merged.extend(known);
    Ok(merged)
}

/// Whether an event says what a logged one said, in the columns that were loaded then.
fn is_repeat<H: Host>(cx: &Context<'_, H>, old: &Event<H::Cell>, event: &Event<H::Cell>) -> bool {
    let (binding, era) = (cx.binding, cx.binding.era());
    let then = binding.era_numbered(old.era);
    // A value in a column that the source has gained since makes it another row. One that was ignored does not.
    let is_news = |column: usize| {
        !event.row[column].is_null()
            && era
                .newcomers
                .iter()
                .any(|it| it.column == column && !it.was_ignored)
    };
    let same = |&column: &usize| {
        (old.row[column].same(&event.row[column])
            && old.unchanged.contains(&column) == event.unchanged.contains(&column))
            || (then.absent.contains(&column) && !is_news(column))
            || (era.stamp == Some(column) && era.fills(column, old.era))
    };
    old.ending == event.ending && (old.ending.is_some() || binding.identity.iter().all(same))
}

/// Whether a repeat of a key's newest event has a value for a column that is yet to be filled in (rule 10).
/// A NULL in a column that the first sending lacked is none: that is how a table shows its older rows.
fn fills_in<H: Host>(cx: &Context<'_, H>, old: &Event<H::Cell>, event: &Event<H::Cell>) -> bool {
    let then = cx.binding.era_numbered(old.era);
    let is_given = |column: usize| !event.row[column].is_null() || !then.absent.contains(&column);
    event.ending.is_none() && cx.binding.era().fill(|_| old.era).any(is_given)
}

/// Holds an event to the `fixed` values seen so far, and notes those that it is first to give.
fn require_fixed<H: Host>(
    cx: &Context<'_, H>,
    seen: &mut Option<Event<H::Cell>>,
    event: &Event<H::Cell>,
) -> Result<()> {
    if event.ending.is_some() || cx.binding.fixed.is_empty() {
        return Ok(());
    }
    let seen = seen.get_or_insert_with(|| event.clone());
    copy(&seen.unchanged, &event.row, &mut seen.row);
    seen.unchanged
        .retain(|column| event.unchanged.contains(column));
    let mut row = event.row.clone();
    copy(&event.unchanged, &seen.row, &mut row);
    cx.require_fixed(&seen.row, &row, seen.era)?;
    (seen.row, seen.era) = (row, event.era);
    Ok(())
}
