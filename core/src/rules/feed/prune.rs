//! Cutting a key's event log down to what it takes to carry on.

use super::history::History;
use super::log::KeyLog;
use crate::Result;
use crate::data::row::{Cell, Row};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::edits::KeyEdits;
use crate::rules::host::Host;
use crate::rules::timeline::Version;
use crate::rules::timeline::events::{Event, Kind};
use crate::spec::Ending;

/// The log's edits, where the first `removed` of the stored versions go too.
pub(crate) fn prune<C: Cell>(
    cx: &Context<'_, impl Host<Cell = C>>,
    stored: &[Version<C>],
    removed: usize,
    logged: Vec<Row<C>>,
    before: Time,
) -> Result<KeyEdits<C>> {
    let log = KeyLog::read(cx, &logged);
    // A key with no version may yet get a first one, from any time.
    if stored.is_empty() || (removed == 0 && log.events().iter().all(|it| it.time >= before)) {
        return Ok(KeyEdits::default());
    }
    let history = History::new(stored, log)?;
    let (log, events) = (&history.log, history.log.events());
    // Rows from before a removed version's end would bring it back.
    let end = stored[..removed].last().and_then(|it| it.to);
    let last = events.iter().map(|it| it.time).rfind(|&it| it < before);
    // Until its first row, a first version's start is only assumed, and no event there could stand for it.
    let has_begun = |&time: &Time| {
        end.or(log.pruned_to).is_some() || log.first_row(Time::MIN).is_some_and(|it| it <= time)
    };
    let Some(time) = last.max(end).max(log.pruned_to).filter(has_begun) else {
        return Ok(KeyEdits::default());
    };
    let has_event = events.iter().any(|it| it.time == time);
    let seed = (!has_event).then(|| history.seed_at(time)).transpose()?;

    let mut log = history.log;
    log.seeds.extend(seed);
    log.seeds.sort_by_key(|it| it.time);
    log.drop_before(time);
    log.member.take_if(|_| removed > 0);
    (History::new(&stored[removed..], log)?.log).into_edits(logged)
}

impl<H: Host> History<'_, H> {
    /// What the rows say at a time that has none, such as where a correction split a version.
    fn seed_at(&self, time: Time) -> Result<Event<H::Cell>> {
        let (cx, mut earlier) = (self.log.cx, self.log.events());
        earlier.retain(|it| it.time < time);
        let era = earlier.last().map_or(0, |it| it.era);
        let last = cx.replay(self.base(self.stored), &earlier)?.versions.pop();
        Ok(match last.filter(Version::is_live) {
            Some(live) => Event::new(Kind::Seed, live.row, time, era),
            None => Event::ending(cx.key_only(&self.stored[0].row), time, Ending::Close, era),
        })
    }
}

impl<H: Host> KeyLog<'_, H> {
    /// Of what lies before a time, only that stays which a later row may refer to.
    fn drop_before(&mut self, time: Time) {
        self.pruned_to = Some(time);
        let mut ends = self.ended_corrections().into_iter().map(|it| it.span.to);
        self.corrections
            .retain(|_| ends.next().flatten().is_none_or(|end| end >= time));

        // For each column that has a marker, the last row with a value stays.
        let mut unknown = Vec::from_iter(self.cx.binding.unchanged_markers.iter().map(|it| it.0));
        let mut gives = |row: &Event<H::Cell>| {
            let wanted = unknown.len();
            unknown.retain(|it| row.ending.is_some() || row.unchanged.contains(it));
            unknown.len() < wanted
        };
        let older = self.rows.partition_point(|it| it.time < time);
        // A row at that time spares the older ones, at the price of what a marker in its replacement means.
        if let Some(row) = self.rows.get(older).filter(|it| it.time == time) {
            gives(row);
        }
        let kept = Vec::from_iter(self.rows.drain(..older).rev().filter(gives));
        self.rows.splice(..0, kept.into_iter().rev());

        // A seed stays while a frozen row stands for it.
        let frozen = self.rows.iter().find(|it| it.kind == Kind::Frozen);
        let needed = frozen.map(|row| self.seeds.partition_point(|it| it.time <= row.time));
        let older = self.seeds.partition_point(|it| it.time < time);
        self.seeds
            .drain(..needed.map_or(older, |it| it.saturating_sub(1).min(older)));
    }
}
