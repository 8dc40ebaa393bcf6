//! A feed's corrections, which lie over the history that its rows give.

use std::collections::{BTreeSet, btree_set};
use std::iter::Peekable;

use super::events::{Event, Kind};
use super::portion::{Correction, lay_over};
use super::{Timeline, Version};
use crate::Result;
use crate::data::row::{Cell, copy, differ};
use crate::data::time::Time;
use crate::rules::host::Host;
use crate::spec::Ending;

/// Follows the timeline that the rows alone give, called `sent` here, and builds the corrected one.
pub(super) struct Overlay<'a, H: Host> {
    shown: Timeline<'a, H>,
    corrections: &'a [Correction<H::Cell>],
    /// The starts and ends of corrections that are yet to come, in order.
    bounds: Peekable<btree_set::IntoIter<Time>>,
    /// The columns in which `sent` may hold a corrected value, since that came from a stored version.
    inherited: Vec<usize>,
}

impl<'a, C: Cell, H: Host<Cell = C>> Overlay<'a, H> {
    /// `sent` starts as the history before `since`, corrections included.
    pub fn new(
        sent: &Timeline<'a, H>,
        corrections: &'a [Correction<C>],
        since: Option<Time>,
    ) -> Self {
        let bounds = corrections
            .iter()
            .flat_map(|it| [Some(it.span.from), it.span.to]);
        let bounds = BTreeSet::from_iter(bounds.filter(|&it| it >= since).flatten());
        Self {
            shown: Timeline::new(sent.cx, sent.versions.clone()),
            corrections,
            bounds: bounds.into_iter().peekable(),
            inherited: since.map_or(Vec::new(), |since| columns_at(corrections, since - 1)),
        }
    }

    /// Passes the bounds before this time, at which no event lies.
    fn show_until(&mut self, sent: &Timeline<'_, H>, until: Option<Time>) -> Result<()> {
        while let Some(bound) = self.bounds.next_if(|&it| until.is_none_or(|end| it < end)) {
            if let Some(live) = sent.live() {
                self.show(live, bound, None)?;
            }
        }
        Ok(())
    }

    /// Has `sent` take an event, and follows it. Says whether `sent` changed.
    pub fn take(&mut self, sent: &mut Timeline<'_, H>, event: Event<C>) -> Result<bool> {
        let at = event.time;
        self.show_until(sent, Some(at))?;
        self.bounds.next_if_eq(&at);
        let is_effective = sent.take(event.clone())?;
        match sent.versions.last_mut() {
            Some(last) if last.is_live() => {
                match event.kind {
                    Kind::Seed => self.inherited = columns_at(self.corrections, at),
                    _ => copy(
                        &std::mem::take(&mut self.inherited),
                        &event.row,
                        &mut last.row,
                    ),
                }
                self.show(last, at, Some(&event))?;
            }
            Some(last) if last.deleted && last.from == at => match self.shown.live() {
                Some(_) => self.shown.end(at, Ending::Tombstone),
                None => self.shown.add_tombstone(last.row.clone(), at),
            },
            Some(last) if last.to == Some(at) => self.shown.close(at),
            _ => {}
        }
        Ok(is_effective)
    }

    pub fn finish(mut self, sent: &Timeline<'_, H>) -> Result<Vec<Version<C>>> {
        self.show_until(sent, None).map(|()| self.shown.versions)
    }

    /// Makes the corrected timeline say, from this time on, what a live version and the corrections do.
    fn show(&mut self, sent: &Version<C>, at: Time, event: Option<&Event<C>>) -> Result<()> {
        let (cx, binding) = (self.shown.cx, self.shown.cx.binding);
        let mut row = sent.row.clone();
        lay_over(self.corrections, at, &mut row);
        let is_corrected = |it| self.corrections.iter().any(|by| by.columns.contains(&it));
        for previous in binding.previous.iter().filter(|it| is_corrected(it.of)) {
            row[previous.column] = C::NULL;
        }
        // A column that is the same in every version cannot tell two apart.
        let mut splitting = [at, at.saturating_sub(1)]
            .map(|it| columns_at(self.corrections, it))
            .concat();
        splitting.retain(|it| {
            binding.spec.keeps_history()
                && !binding.overwrite.contains(it)
                && !binding.fixed.contains(it)
        });
        let (is_new, pinned) = (sent.from == at, event.is_some_and(|it| it.pinned));
        let carries_on = |live: &Version<C>| {
            !differ(&splitting, &live.row, &row)
                && (!is_new || (!pinned && cx.continues(live, &row, sent.stamps)))
        };
        if let Some(live) = self.shown.live().filter(|it| carries_on(it)) {
            // A part that a correction started has its own time.
            if binding.stamp == binding.time && live.from > sent.from && live.stamps == sent.stamps
            {
                copy(binding.stamp.as_slice(), &live.row, &mut row);
            }
            return self.shown.absorb(&mut row, sent.stamps).map(drop);
        }
        if !is_new {
            cx.redate(&mut row, at)?;
        }
        self.shown.versions.pop_if(|last| last.from == at);
        self.shown.open(row, at, sent.stamps).map(drop)
    }
}

/// The columns that are corrected at a time.
fn columns_at<C>(corrections: &[Correction<C>], time: Time) -> Vec<usize> {
    let holding = corrections.iter().filter(|it| it.span.contains(time));
    holding.flat_map(|it| it.columns.clone()).collect()
}
