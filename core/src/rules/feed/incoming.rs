//! From a key's source rows to their places in the log: which are new, which repeats, and which late.

use super::log::KeyLog;
use crate::binding::Role;
use crate::data::row::{Cell, copy, differ};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::rules::source_row::{Dated, late};
use crate::rules::timeline::events::{Event, Kind};
use crate::rules::timeline::portion::{Correction, lay_over};
use crate::rules::timeline::{Stamps, Verdicts, Version, live_at};
use crate::spec::{Late, PerLoad};
use crate::{Code, Error, Result};

impl<C: Cell, H: Host<Cell = C>> Context<'_, H> {
    /// The rows as events: sorted, and each once (rule 7 of `docs/spec.md`).
    pub(super) fn in_order(&self, rows: Dated<C>) -> Result<Vec<Event<C>>> {
        let binding = self.binding;
        let mut events = Vec::with_capacity(rows.len());
        for (time, row) in rows {
            if let Some(&column) = binding.position.iter().find(|&&it| row[it].is_null()) {
                let name = &binding.columns[column].name;
                let message = format!("the position column \"{name}\" is NULL");
                return Err(Error::new(Code::NullTime, message)
                    .hint("Give every row its place in the source's log.")
                    .blaming(&row, &[column]));
            }
            events.push(Event::fresh(self, row, time));
        }
        events.sort_by(|a, b| self.order(a, b));
        for [a, b] in events.array_windows() {
            if self.order(a, b).is_eq() {
                self.require_duplicate(&a.row, &b.row)?;
            }
        }
        events.dedup_by(|a, b| self.order(a, b).is_eq());
        self.follow_position(&mut events);
        events.iter_mut().for_each(|it| self.strip(it));
        Ok(match binding.spec.per_load {
            PerLoad::All => events,
            PerLoad::Latest => Vec::from_iter(events.into_iter().reduce(outrank)),
        })
    }

    /// Takes out of a row what says nothing: a deletion's values, and the markers.
    fn strip(&self, event: &mut Event<C>) {
        if event.ending.is_some() {
            let mut bare = self.key_only(&event.row);
            copy(&self.binding.order, &event.row, &mut bare);
            event.row = bare;
            return;
        }
        for (column, marker) in &self.binding.unchanged_markers {
            if event.row[*column].canonical() == marker.canonical() && !self.binding.lacks(*column)
            {
                event.row[*column] = C::NULL;
                event.unchanged.push(*column);
            }
        }
    }

    /// Whether an event says what a logged one in its place said.
    pub(super) fn is_repeat(&self, old: &Event<C>, event: &Event<C>) -> bool {
        let binding = self.binding;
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
        let is_alike = |&it: &usize| is_same(it) || is_waived(it);
        old.ending == event.ending
            && (old.ending.is_some() || binding.identity.iter().all(is_alike))
    }

    /// Whether the history already says what this event would have it say at that time.
    pub(super) fn agrees(
        &self,
        versions: &[Version<C>],
        corrections: &[Correction<C>],
        event: &Event<C>,
        time: Time,
    ) -> bool {
        match live_at(versions, time) {
            Some(version) if event.ending.is_none() => {
                let mut row = event.resolved(&version.row);
                lay_over(corrections, time, &mut row);
                match self.binding.spec.keeps_history() {
                    true => self.continues(version, &row, Stamps::Comparable),
                    false => !differ(&self.binding.compared, &version.row, &row),
                }
            }
            live => live.is_none() && event.ending.is_some(),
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

impl<C: Cell, H: Host<Cell = C>> KeyLog<'_, H> {
    /// Adds events to a log that gives these versions. Of two in the same place, the incoming one stays.
    ///
    /// Gives the number of rows there that do not follow on from all that was known.
    pub(super) fn merge(
        &mut self,
        mut incoming: Vec<Event<C>>,
        versions: &[Version<C>],
        verdicts: &mut Verdicts,
    ) -> Result<usize> {
        let (cx, pruned) = (self.cx, incoming.partition_point(|it| self.is_pruned(it)));
        verdicts
            .late
            .extend(incoming.drain(..pruned).map(|it| it.time));
        let (newest, corrections) = (self.newest(), self.ended_corrections());
        let mut merged = Vec::with_capacity(self.rows.len() + incoming.len());
        let last_known = self.rows.last().cloned();
        let mut known = std::mem::take(&mut self.rows).into_iter().peekable();
        for mut event in incoming {
            while let Some(old) = known.next_if(|old| cx.order(old, &event).is_le()) {
                merged.push(old);
            }
            let earlier = merged.iter().rposition(|old| cx.order(old, &event).is_ne());
            let place = earlier.map_or(0, |it| it + 1);
            if merged[place..].iter().any(|old| cx.is_repeat(old, &event)) {
                continue;
            }
            let time = earlier.map_or(event.time, |it| merged[it].time.max(event.time));
            // A row is old if something later is known. Under `position`, it may also move later rows.
            let contradicts = cx.binding.spec.late() != Late::Splice
                && (known.peek().is_some_and(|next| next.time < time)
                    || (Some(time) < newest && !cx.agrees(versions, &corrections, &event, time)));
            if !contradicts {
                let was_pinned = |old: Event<_>| old.pinned && old.ending.is_none();
                event.pinned = merged.drain(place..).any(was_pinned) && event.ending.is_none();
                merged.push(Event { time, ..event });
            } else if cx.binding.spec.late() == Late::Skip {
                verdicts.late.push(event.time);
            } else {
                return Err(late(cx.show_time(time)).blaming(&event.row, &cx.binding.time));
            }
        }
        merged.extend(known);
        cx.follow_position(&mut merged);
        self.rows = merged;
        let was_reached = |row: &_| last_known.iter().any(|last| cx.order(row, last).is_le());
        let is_old = |row: &Event<C>| Some(row.time) <= newest || was_reached(row);
        Ok(self.rows.partition_point(is_old))
    }

    /// Whether a row lies before what a pruning kept.
    fn is_pruned(&self, event: &Event<C>) -> bool {
        let Some(pruned_to) = self.pruned_to else {
            return false;
        };
        let older = self.rows.partition_point(|it| it.time < pruned_to);
        let first_kept = self.rows.get(older);
        match first_kept.filter(|_| !self.cx.binding.position.is_empty()) {
            Some(kept) if self.cx.order(event, kept).is_ge() => false,
            Some(kept) if kept.time == pruned_to => true,
            _ => event.time < pruned_to,
        }
    }
}
