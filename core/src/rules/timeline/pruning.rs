//! Cutting a key's event log down to what it takes to carry on.

use super::Version;
use super::event_log::{self, KeyLog};
use super::events::{self, Event};
use super::reach::Reach;
use super::reconcile::{reconcile, tell_the_same};
use crate::Result;
use crate::binding::{EventColumns, Log};
use crate::data::row::{Row, differ};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::rules::revision::Revision;

/// The log's edits, where the first `removed` of the stored versions go too.
pub(crate) fn prune<H: Host>(
    cx: &Context<'_, H>,
    columns: (&Log, EventColumns),
    (stored, removed): (&[Version<H::Cell>], usize),
    logged: Vec<Row<H::Cell>>,
    before: Time,
) -> Result<Revision<H::Cell>> {
    let mut log = event_log::read(cx, columns, &logged);
    // A key with no version may yet get a first one, from any time.
    if stored.is_empty() || (removed == 0 && log.events.iter().all(|it| it.time >= before)) {
        return Ok(Revision::default());
    }
    let reach = Reach::new(cx, stored, &mut log);
    let mut earlier = reconcile(cx, &reach, log.events)?.events;
    // Rows from before a removed version's end would bring it back.
    let end = stored[..removed].last().and_then(|it| it.to);
    let last = earlier
        .iter()
        .rfind(|it| it.time < before && !it.is_implied);
    let floor = last.map(|it| it.time).max(end).max(log.floor);
    let later = earlier.split_off(earlier.partition_point(|it| Some(it.time) < floor));
    log.originals.retain(|it| Some(it.time) >= floor);

    let (kept, is_same_floor) = (&stored[removed..], floor == log.floor && removed == 0);
    let with = |earlier: Vec<Event<H::Cell>>| KeyLog {
        events: [earlier, later.clone()].concat(),
        originals: log.originals.clone(),
        inferred: log.inferred.clone().filter(|_| removed == 0),
        floor,
    };
    let has_lost_opener = kept.first().is_none_or(|it| Some(it.from) >= floor);
    let is_implied = log.inferred.is_none() && stored_version_will_do(cx, has_lost_opener);
    let shorter = [is_implied.then(Vec::new), Some(summary(cx, &earlier)?)];
    for mut trial in shorter
        .into_iter()
        .flatten()
        .filter(|_| !is_same_floor)
        .map(with)
    {
        let reach = Reach::new(cx, kept, &mut trial);
        if tell_the_same(cx, reach.stored, &reach.replay(cx, &trial.events)?.versions) {
            return event_log::revise(cx, columns, logged, trial);
        }
    }
    (earlier.iter_mut()).for_each(|it| it.is_implied &= is_same_floor);
    event_log::revise(cx, columns, logged, with(earlier))
}

/// Whether a row at the floor can depend on nothing of the earlier ones that their version does not show.
fn stored_version_will_do<H: Host>(cx: &Context<'_, H>, is_removed: bool) -> bool {
    let binding = cx.binding;
    let is_tracked = |column: &usize| binding.era().values.contains(column) && !is_removed;
    binding.eras.len() == 1
        && binding.first_valid_from.is_none()
        && binding.previous.iter().all(|it| is_tracked(&it.of))
        && binding
            .unchanged_markers
            .iter()
            .all(|(it, _)| is_tracked(it))
}

/// Events that leave a key as these do: its last version as it then was, and what "as before" means.
fn summary<H: Host>(
    cx: &Context<'_, H>,
    earlier: &[Event<H::Cell>],
) -> Result<Vec<Event<H::Cell>>> {
    let (binding, versions) = (cx.binding, events::replay(cx, earlier)?.versions);
    let (Some(first), Some(last)) = (
        versions.iter().rposition(|it| !it.deleted),
        earlier.iter().rposition(|it| it.ending.is_none()),
    ) else {
        return Ok(Vec::new());
    };
    // Which columns are yet to be filled in, and which were "as before", can be told only row by row.
    let is_mixed = earlier.iter().any(|it| it.era != earlier[last].era);
    if is_mixed && !binding.unchanged_markers.is_empty() {
        let logged = |it: &Event<_>| Event {
            is_implied: false,
            ..it.clone()
        };
        return Ok(earlier.iter().map(logged).collect());
    }
    let eras = earlier.iter().filter(|it| it.time >= versions[first].from);
    let era = binding.era_numbered(eras.map(|it| it.era).max().unwrap_or(0));
    let mut summary = events::seeds(cx, &versions[first..], era);
    let mut row = earlier[last].row.clone();
    for &column in &earlier[last].unchanged {
        row[column] = events::carried(binding, &earlier[..last], column);
    }
    let marked = Vec::from_iter(binding.unchanged_markers.iter().map(|(it, _)| *it));
    if earlier[last].time > summary[0].time && differ(&marked, &row, &summary[0].row) {
        let at = summary.partition_point(|it| it.time < earlier[last].time);
        summary.insert(at, Event::new(row, earlier[last].time, None, era.number));
    }
    Ok(summary)
}
