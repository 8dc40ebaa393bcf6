//! From a key's source rows to its place in the log: which are new, which repeats, and which late.

use super::history::History;
use super::log::{KeyLog, follow_position, order};
use crate::binding::Role;
use crate::data::row::{Cell, Row, copy, differ};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::rules::source_row::late;
use crate::rules::timeline::events::{Event, Kind};
use crate::rules::timeline::portion::{Correction, lay_over};
use crate::rules::timeline::{Stamps, Verdicts, Version, live_at};
use crate::spec::{Late, PerLoad};
use crate::{Code, Error, Result};

/// A key's source rows, each with its time.
pub(crate) type Dated<C> = Vec<(Time, Row<C>)>;

/// The rows as events: sorted, and each once (rule 7 of `docs/spec.md`).
pub(super) fn in_order<H: Host>(
    cx: &Context<'_, H>,
    rows: Dated<H::Cell>,
) -> Result<Vec<Event<H::Cell>>> {
    let binding = cx.binding;
    let mut sorted = Vec::with_capacity(rows.len());
    for (time, row) in rows {
        if let Some(&column) = binding.position.iter().find(|&&it| row[it].is_null()) {
            let message = format!(
                "the position column \"{}\" is NULL",
                binding.columns[column].name
            );
            return Err(Error::new(Code::NullTime, message)
                .hint("Give every row its place in the source's log.")
                .blaming(&row, &[column]));
        }
        sorted.push(Event {
            is_fresh: true,
            ending: cx.ending(&row),
            ..Event::new(Kind::Sent, row, time, binding.lineage.era)
        });
    }
    sorted.sort_by(|a, b| order(cx, a, b));
    for pair in sorted
        .windows(2)
        .filter(|it| order(cx, &it[0], &it[1]).is_eq())
    {
        cx.require_duplicate(&pair[0].row, &pair[1].row)?;
    }
    sorted.dedup_by(|a, b| order(cx, a, b).is_eq());
    follow_position(cx, &mut sorted);
    sorted.iter_mut().for_each(|it| strip(cx, it));
    Ok(match binding.spec.per_load {
        PerLoad::All => sorted,
        PerLoad::Latest => Vec::from_iter(sorted.into_iter().reduce(outrank)),
    })
}

/// Takes out of a row what says nothing: a deletion's values, and the markers.
fn strip<H: Host>(cx: &Context<'_, H>, event: &mut Event<H::Cell>) {
    if event.ending.is_some() {
        let mut bare = cx.key_only(&event.row);
        copy(&cx.binding.order, &event.row, &mut bare);
        event.row = bare;
        return;
    }
    for (column, marker) in &cx.binding.unchanged_markers {
        if event.row[*column].canonical() == marker.canonical() && !cx.binding.lacks(*column) {
            event.row[*column] = H::Cell::NULL;
            event.unchanged.push(*column);
        }
    }
}

/// What the last row leaves "as before" may have come in one of the rows that it outranks.
fn outrank<C: Cell>(earlier: Event<C>, mut later: Event<C>) -> Event<C> {
    if earlier.ending.is_none() {
        copy(&later.unchanged, &earlier.row, &mut later.row);
        later.unchanged.retain(|it| earlier.unchanged.contains(it));
    }
    later
}

/// Adds events to the log. Of two in the same place, the incoming one stays.
///
/// Gives the number of rows there that do not follow on from all that was known.
pub(super) fn merge<H: Host>(
    cx: &Context<'_, H>,
    history: &mut History<'_, H::Cell>,
    mut incoming: Vec<Event<H::Cell>>,
    verdicts: &mut Verdicts,
) -> Result<usize> {
    let log = &mut history.log;
    let pruned = incoming.partition_point(|it| is_pruned(cx, log, it));
    verdicts
        .late
        .extend(incoming.drain(..pruned).map(|it| it.time));
    let (newest, corrections) = (log.newest(), log.spans());
    let mut merged: Vec<Event<H::Cell>> = Vec::with_capacity(log.rows.len() + incoming.len());
    let last_known = log.rows.last().cloned();
    let mut known = std::mem::take(&mut log.rows).into_iter().peekable();
    for mut event in incoming {
        merged.extend(std::iter::from_fn(|| {
            known.next_if(|old| order(cx, old, &event).is_le())
        }));
        let in_its_place = merged
            .iter()
            .rev()
            .take_while(|old| order(cx, old, &event).is_eq());
        let place = merged.len() - in_its_place.count();
        if merged[place..].iter().any(|old| is_repeat(cx, old, &event)) {
            continue;
        }
        let time = merged[..place]
            .last()
            .map_or(event.time, |it| it.time.max(event.time));
        // A row is old if something later is known. Under `position`, it may also move later rows.
        let moves_others = known.peek().is_some_and(|next| next.time < time);
        let contradicts = || {
            moves_others
                || (Some(time) < newest
                    && !agrees(cx, &history.replayed, &corrections, &event, time))
        };
        match cx.binding.spec.late() {
            Late::Error if contradicts() => {
                return Err(late(cx.show_time(time)).blaming(&event.row, &cx.binding.time));
            }
            Late::Skip if contradicts() => verdicts.late.push(event.time),
            _ => {
                let was_pinned = |old: Event<_>| old.pinned && old.ending.is_none();
                event.pinned = merged.drain(place..).any(was_pinned) && event.ending.is_none();
                event.time = time;
                merged.push(event);
            }
        }
    }
    merged.extend(known);
    follow_position(cx, &mut merged);
    log.rows = merged;
    Ok(log.rows.partition_point(|row| {
        Some(row.time) <= newest
            || last_known
                .as_ref()
                .is_some_and(|it| order(cx, row, it).is_le())
    }))
}

/// Whether a row lies before what a pruning kept.
fn is_pruned<H: Host>(cx: &Context<'_, H>, log: &KeyLog<H::Cell>, event: &Event<H::Cell>) -> bool {
    let Some(floor) = log.floor else {
        return false;
    };
    let first_kept = log.rows.get(log.rows.partition_point(|it| it.time < floor));
    match first_kept.filter(|_| !cx.binding.position.is_empty()) {
        Some(kept) if order(cx, event, kept).is_ge() => false,
        Some(kept) if kept.time == floor => true,
        _ => event.time < floor,
    }
}

/// Whether an event says what a logged one in its place said.
pub(super) fn is_repeat<H: Host>(
    cx: &Context<'_, H>,
    old: &Event<H::Cell>,
    event: &Event<H::Cell>,
) -> bool {
    let binding = cx.binding;
    let is_same = |column: usize| {
        old.row[column].same(&event.row[column])
            && old.unchanged.contains(&column) == event.unchanged.contains(&column)
    };
    let is_waived = |column: usize| {
        let own = &binding.columns[column];
        let waived_before = binding.lineage.waived_before.get(&own.name);
        (binding.stamp == Some(column) && old.stamps(binding) == Stamps::Stale)
            // Such a difference must not thaw a row, and redraw its version.
            || (old.kind == Kind::Frozen && own.role == Role::Untracked)
            || waived_before.is_some_and(|&era| old.era < era)
    };
    old.ending == event.ending
        && (old.ending.is_some()
            || binding
                .identity
                .iter()
                .all(|&it| is_same(it) || is_waived(it)))
}

/// Whether the history already says what this event would have it say at that time.
pub(super) fn agrees<H: Host>(
    cx: &Context<'_, H>,
    versions: &[Version<H::Cell>],
    corrections: &[Correction<H::Cell>],
    event: &Event<H::Cell>,
    time: Time,
) -> bool {
    match live_at(versions, time) {
        Some(version) if event.ending.is_none() => {
            let mut row = event.resolved(&version.row);
            lay_over(corrections, time, &mut row);
            match cx.binding.spec.keeps_history() {
                true => cx.continues(version, &row, Stamps::Comparable),
                false => !differ(&cx.binding.compared, &version.row, &row),
            }
        }
        live => live.is_none() && event.ending.is_some(),
    }
}
