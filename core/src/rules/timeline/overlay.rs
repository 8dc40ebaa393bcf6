//! A feed's corrections, which lie over the history that its rows give.

use std::iter::Peekable;

use super::portion::{Correction, lay_over, redate};
use super::{Timeline, Version};
use crate::Result;
use crate::data::row::{Cell, copy, differ};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::spec::Ending;

/// Follows the timeline that the rows alone give, called `sent` here, and builds the corrected one.
pub(super) struct Overlay<'a, H: Host> {
    shown: Timeline<'a, H>,
    corrections: &'a [Correction<H::Cell>],
    /// The starts and ends of corrections that are yet to come, in order.
    bounds: Peekable<std::vec::IntoIter<Time>>,
    /// The columns in which `sent` may hold a corrected value, since that came from a stored version.
    inherited: Vec<usize>,
}

impl<'a, H: Host> Overlay<'a, H> {
    /// `versions` are the history before `since`, corrections included.
    pub fn new(
        cx: &'a Context<'a, H>,
        versions: &[Version<H::Cell>],
        corrections: &'a [Correction<H::Cell>],
        since: Option<Time>,
    ) -> Self {
        let bounds = corrections.iter().flat_map(|it| [Some(it.from), it.to]);
        let mut bounds = Vec::from_iter(bounds.filter(|&it| it >= since).flatten());
        bounds.sort_unstable();
        bounds.dedup();
        let mut overlay = Self {
            shown: Timeline::new(cx, versions.to_vec()),
            corrections,
            bounds: bounds.into_iter().peekable(),
            inherited: Vec::new(),
        };
        overlay.inherited = since.map_or(Vec::new(), |since| overlay.columns_at(since - 1));
        overlay
    }

    fn columns_at(&self, time: Time) -> Vec<usize> {
        let holding = self.corrections.iter().filter(|it| it.holds_at(time));
        holding.flat_map(|it| it.columns.clone()).collect()
    }

    /// Passes the bounds before this time, at which no event lies.
    pub fn show_until(&mut self, sent: &Timeline<'_, H>, until: Option<Time>) -> Result<()> {
        while let Some(bound) = self.bounds.next_if(|&it| until.is_none_or(|end| it < end)) {
            if let Some(live) = sent.live() {
                self.show(live, bound, false)?;
            }
        }
        Ok(())
    }

    /// Follows an instant that `sent` has just taken. `source_row` is its row, unless that was a seed.
    pub fn show_event(
        &mut self,
        sent: &mut Timeline<'_, H>,
        at: Time,
        source_row: Option<&[H::Cell]>,
        pinned: bool,
    ) -> Result<()> {
        self.bounds.next_if_eq(&at);
        let Some(last) = sent.versions.last_mut() else {
            return Ok(());
        };
        if last.is_live() {
            match source_row {
                Some(row) => copy(&std::mem::take(&mut self.inherited), row, &mut last.row),
                None => self.inherited = self.columns_at(at),
            }
            return self.show(last, at, pinned);
        }
        match (last.deleted && last.from == at, self.shown.live()) {
            (true, Some(_)) => self.shown.end(at, Ending::Tombstone),
            (true, None) => self.shown.bury(last.row.clone(), at),
            (false, _) if last.to == Some(at) => self.shown.close(at),
            (false, _) => {}
        }
        Ok(())
    }

    pub fn finish(mut self, sent: &Timeline<'_, H>) -> Result<Vec<Version<H::Cell>>> {
        self.show_until(sent, None).map(|()| self.shown.versions)
    }

    /// Makes the corrected timeline say, from this time on, what a live version and the corrections do.
    fn show(&mut self, sent: &Version<H::Cell>, at: Time, pinned: bool) -> Result<()> {
        let (cx, binding) = (self.shown.cx, self.shown.cx.binding);
        let mut row = sent.row.clone();
        lay_over(self.corrections, at, &mut row);
        for derived in &binding.previous {
            if (self.corrections.iter()).any(|it| it.columns.contains(&derived.of)) {
                row[derived.column] = H::Cell::NULL;
            }
        }
        // A column that is the same in every version cannot tell two apart.
        let mut splitting = [self.columns_at(at), self.columns_at(at.saturating_sub(1))].concat();
        splitting.retain(|it| {
            binding.spec.keeps_history()
                && !binding.overwrite.contains(it)
                && !binding.fixed.contains(it)
        });
        let is_new = sent.from == at;
        let carries_on = |live: &Version<H::Cell>| {
            !differ(&splitting, &live.row, &row)
                && (!is_new || (!pinned && cx.continues(live, &row, sent.stamps)))
        };
        if self.shown.live().is_some_and(carries_on) {
            // A part that a correction started has its own time.
            let dates = binding.stamp.filter(|_| binding.stamp == binding.time);
            let live = self
                .shown
                .live()
                .filter(|it| it.from > sent.from && it.stamps == sent.stamps);
            live.inspect(|live| copy(dates.as_slice(), &live.row, &mut row));
            return self.shown.absorb(&mut row, sent.stamps).map(drop);
        }
        if !is_new {
            redate(cx, &mut row, at)?;
        }
        self.shown.versions.pop_if(|last| last.from == at);
        self.shown.open(row, at, sent.stamps)
    }
}
