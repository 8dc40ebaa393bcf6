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
use crate::rules::timeline::replay::replay;
use crate::spec::Ending;

/// The log's edits, where the first `removed` of the stored versions go too.
pub(crate) fn prune<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    removed: usize,
    logged: Vec<Row<H::Cell>>,
    before: Time,
) -> Result<KeyEdits<H::Cell>> {
    let log = KeyLog::read(cx, &logged);
    // A key with no version may yet get a first one, from any time.
    if stored.is_empty() || (removed == 0 && log.events(cx).iter().all(|it| it.time >= before)) {
        return Ok(KeyEdits::default());
    }
    let history = History::new(cx, stored, log)?;
    let times = Vec::from_iter(history.log.events(cx).iter().map(|it| it.time));
    // Rows from before a removed version's end would bring it back.
    let end = stored[..removed].last().and_then(|it| it.to);
    let last = times.iter().copied().rfind(|&it| it < before);
    let Some(floor) = last.max(end).max(history.log.floor) else {
        return Ok(KeyEdits::default());
    };
    // Until its first row, a first version's start is only assumed, and no event there could stand for it.
    if removed == 0
        && history.log.floor.is_none()
        && history
            .log
            .first_row(cx, Time::MIN)
            .is_none_or(|it| floor < it)
    {
        return Ok(KeyEdits::default());
    }
    let stand_in = (!times.contains(&floor)).then(|| seed_at(cx, &history, floor));
    let stand_in = stand_in.transpose()?;

    let mut log = history.log;
    let mut has_ended = log
        .spans()
        .into_iter()
        .map(|it| it.to.is_some_and(|to| to < floor));
    log.corrections.retain(|_| has_ended.next() == Some(false));
    drop_events(cx, &mut log, floor);
    log.seeds.extend(stand_in);
    log.seeds.sort_by_key(|it| it.time);
    log.member.take_if(|_| removed > 0);
    log.floor = Some(floor);
    History::new(cx, &stored[removed..], log)?
        .log
        .to_edits(cx, logged)
}

/// What the rows say at a time that has none, such as where a correction split a version.
fn seed_at<H: Host>(
    cx: &Context<'_, H>,
    history: &History<'_, H::Cell>,
    time: Time,
) -> Result<Event<H::Cell>> {
    let mut earlier = history.log.events(cx);
    earlier.retain(|it| it.time < time);
    let era = earlier.last().map_or(0, |it| it.era);
    let last = replay(cx, history.footing(cx.binding, history.stored), &earlier)?
        .versions
        .pop();
    Ok(match last.filter(Version::is_live) {
        Some(live) => Event::new(Kind::Seed, live.row, time, era),
        None => Event::ending(
            cx.key_only(&history.stored[0].row),
            time,
            Ending::Close,
            era,
        ),
    })
}

/// Of the events before the floor, only those stay that a later one may refer to.
fn drop_events<H: Host>(cx: &Context<'_, H>, log: &mut KeyLog<H::Cell>, floor: Time) {
    let at_floor = log.rows.partition_point(|it| it.time < floor);
    let mut unknown = Vec::from_iter(cx.binding.unchanged_markers.iter().map(|it| it.0));
    let mut gives = |row: &Event<H::Cell>| {
        let wanted = unknown.len();
        unknown.retain(|it| row.ending.is_some() || row.unchanged.contains(it));
        unknown.len() < wanted
    };
    let mut later = log.rows.split_off(at_floor);
    // A row at the floor spares the older ones, at the price of what a marker in its replacement means.
    later
        .iter()
        .take(1)
        .filter(|it| it.time == floor)
        .for_each(|it| _ = gives(it));
    let mut kept = Vec::from_iter(
        std::mem::take(&mut log.rows)
            .into_iter()
            .rev()
            .filter(gives),
    );
    kept.reverse();
    kept.append(&mut later);
    log.rows = kept;
    drop_seeds(log, floor);
}

/// A seed stays while a frozen row stands for it.
fn drop_seeds<C: Cell>(log: &mut KeyLog<C>, floor: Time) {
    let frozen = log.rows.iter().find(|it| it.kind == Kind::Frozen);
    let needed_from = frozen.map(|row| log.seeds.partition_point(|it| it.time <= row.time));
    let older = log.seeds.partition_point(|it| it.time < floor);
    log.seeds
        .drain(..needed_from.map_or(older, |it| it.saturating_sub(1).min(older)));
}
