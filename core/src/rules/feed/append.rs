//! Rows that are later than all their key's rows. They need only its newest versions and logged rows, so a long
//! history costs no more than a short one.

use super::log::KeyLog;
use crate::Result;
use crate::data::row::{Cell, Row};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::rules::source_row::Dated;
use crate::rules::timeline::events::{Event, Kind};
use crate::rules::timeline::replay::Base;
use crate::rules::timeline::{Proposal, Verdicts, Version, fixed};

/// Rows that follow on from a key's history.
#[derive(Debug)]
pub struct Appended<C> {
    events: Vec<Event<C>>,
    /// What "as before" means to the first.
    before: Row<C>,
    /// The time of the newest logged row.
    after: Time,
}

impl<C: Cell> Appended<C> {
    /// `None` unless the rows give what they would with the whole history at hand. `tail` has the newest logged rows.
    pub(crate) fn new(
        cx: &Context<'_, impl Host<Cell = C>>,
        newest: &[Version<C>],
        tail: &[Row<C>],
        rows: Dated<C>,
    ) -> Option<Self> {
        let (log, version) = (KeyLog::read_newest(cx, tail), newest.last()?);
        let last = log.rows.last()?;
        let is_plain = last.kind == Kind::Sent
            && last.era == cx.binding.lineage.era
            && log.corrections.is_empty()
            && log.seeds.iter().all(|it| it.time < last.time)
            && newest.iter().all(|it| !it.inferred)
            // An edit by hand may have parted the versions from the log.
            && version.to.unwrap_or(version.from) <= last.time
            && cx.agrees(newest, &[], last, last.time);
        let mut events = is_plain.then(|| cx.in_order(rows))?.ok()?;
        events.retain(|it| {
            !log.rows
                .iter()
                .any(|old| cx.order(old, it).is_eq() && cx.is_repeat(old, it))
        });
        let is_late = |it: &Event<C>| it.time <= last.time || cx.order(it, last).is_le();
        if events.first().is_some_and(is_late) {
            return None;
        }
        let (mut before, after) = (cx.empty_row(), last.time);
        for &column in events.iter().flat_map(|it| &it.unchanged) {
            before[column] = log.last_sent(newest, column)?[column].clone();
        }
        Some(Self {
            events,
            before,
            after,
        })
    }

    pub(crate) fn apply(
        self,
        cx: &Context<'_, impl Host<Cell = C>>,
        newest: &[Version<C>],
        verdicts: &mut Verdicts,
    ) -> Result<Proposal<C>> {
        let (mut log, mut base) = (KeyLog::empty(cx), Base::new(newest.to_vec()));
        (log.rows, base.before) = (self.events, Some(self.before));
        let mut replay = cx.replay(base, &log.events())?;
        fixed::apply_to_feed(cx, newest, &log.rows, 0, &mut replay)?;
        let mut log = log.into_edits(Vec::new())?;
        log.newer_than = Some(self.after);
        Ok(replay.into_proposal(log, verdicts))
    }

    /// The rows that are new, with their markers followed.
    pub(crate) fn rows(&self) -> impl Iterator<Item = Row<C>> {
        let live = self.events.iter().filter(|it| it.ending.is_none());
        live.map(|it| it.resolved(&self.before))
    }
}

impl<C: Cell, H: Host<Cell = C>> KeyLog<'_, H> {
    /// A row that has the source's last value in a column, if one at hand is known to.
    fn last_sent<'r>(&'r self, newest: &'r [Version<C>], column: usize) -> Option<&'r Row<C>> {
        let (binding, version) = (self.cx.binding, newest.iter().rfind(|it| !it.deleted)?);
        if binding.fixed.contains(&column)
            || (version.is_live() && binding.compared.contains(&column))
        {
            return Some(&version.row);
        }
        for event in self.events().iter().rev().filter(|it| it.ending.is_none()) {
            match event.kind {
                Kind::Frozen => return None,
                _ if !event.unchanged.contains(&column) => return Some(&event.row),
                _ if event.time == version.from => return Some(&version.row),
                _ => {}
            }
        }
        None
    }
}
