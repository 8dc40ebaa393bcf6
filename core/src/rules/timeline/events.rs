//! A timeline as a function of its events (rule 8 of `docs/spec.md`), and the way back from versions to events.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::{Timeline, Version};
use crate::Result;
use crate::binding::{Binding, Era};
use crate::data::row::{Cell, Row, copy, differ};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::{Host, compare_rows};
use crate::spec::Ending;

#[derive(Clone, Debug)]
pub(super) struct Event<C> {
    pub row: Row<C>,
    pub time: Time,
    /// Set for a deletion.
    pub ending: Option<Ending>,
    /// Takes effect even where it changes nothing, to keep a boundary that another tool drew.
    pub pinned: bool,
    /// Columns that are "as before".
    pub unchanged: Vec<usize>,
    /// The era in which it was loaded.
    pub era: u32,
    /// It is the event before it, sent again in a later era. It only fills in what that one lacked.
    pub supplements: bool,
    /// It is logged as one that a pruning kept.
    pub is_kept: bool,
    /// It stands for a stored version whose own rows were pruned, and is not logged.
    pub is_implied: bool,
    /// Its place in the stored log.
    pub origin: Option<usize>,
    /// It came with this load, and the log did not have it.
    pub fresh: bool,
}

impl<C> Event<C> {
    pub fn new(row: Row<C>, time: Time, ending: Option<Ending>, era: u32) -> Self {
        Self {
            row,
            time,
            ending,
            pinned: false,
            unchanged: Vec::new(),
            era,
            supplements: false,
            is_kept: false,
            is_implied: false,
            origin: None,
            fresh: false,
        }
    }
}

pub(super) fn order<H: Host>(
    cx: &Context<'_, H>,
    a: &Event<H::Cell>,
    b: &Event<H::Cell>,
) -> Ordering {
    a.time
        .cmp(&b.time)
        .then_with(|| compare_rows(cx.host, &cx.binding.order, &a.row, &b.row))
}

pub(super) struct Replay<C> {
    pub versions: Vec<Version<C>>,
    /// For each event, whether it changed anything.
    pub effective: Vec<bool>,
    /// A column that a fresh event left "as before", with no earlier value.
    pub unresolved: Option<usize>,
}

/// For each column, the era in which a row's value was loaded.
#[derive(Clone)]
struct Provenance {
    /// That of every column that is not listed.
    era: u32,
    others: Vec<(usize, u32)>,
}

impl Provenance {
    fn all(era: u32) -> Self {
        Self {
            era,
            others: Vec::new(),
        }
    }

    fn of(&self, column: usize) -> u32 {
        let listed = self.others.iter().find(|(other, _)| *other == column);
        listed.map_or(self.era, |(_, era)| *era)
    }

    /// That of an event's row, once the columns `taken` have come from a row of this provenance.
    fn passed_to(&self, era: u32, taken: &[usize]) -> Self {
        let others = taken.iter().map(|&column| (column, self.of(column)));
        Self {
            era,
            others: others.filter(|(_, other)| *other != era).collect(),
        }
    }
}

/// The columns that an event says nothing of: those that its era did not load and, if it is sent
/// again, those that its first sending lacked and that are still NULL.
fn unsaid<'a, C: Cell>(
    binding: &'a Binding,
    earlier: &[Event<C>],
    event: &Event<C>,
) -> Cow<'a, [usize]> {
    let absent = |event: &Event<C>| &binding.era_numbered(event.era).absent[..];
    let mut unsaid = Cow::from(absent(event));
    if event.supplements
        && let Some(first) = earlier.iter().rfind(|it| !it.supplements)
    {
        let is_blank = |it: &&usize| event.row[**it].is_null() && !absent(event).contains(it);
        unsaid
            .to_mut()
            .extend(absent(first).iter().filter(is_blank));
    }
    unsaid
}

/// The versions that events, in order, amount to. Only the last event of an instant counts.
pub(super) fn replay<H: Host>(
    cx: &Context<'_, H>,
    events: &[Event<H::Cell>],
) -> Result<Replay<H::Cell>> {
    let binding = cx.binding;
    let mut timeline = Timeline::new(cx, Vec::new(), 0);
    let (mut effective, mut unresolved) = (vec![false; events.len()], None);
    let has_markers = events.iter().any(|event| !event.unchanged.is_empty());
    let mut before: Option<(Row<H::Cell>, Provenance)> = None;
    let mut live_provenance = Provenance::all(0);
    for (index, event) in events.iter().enumerate() {
        let era = binding.era_numbered(event.era);
        let absent = &*unsaid(binding, &events[..index], event);
        let (mut row, mut provenance) = (event.row.clone(), Provenance::all(event.era));
        if has_markers && event.ending.is_none() {
            let mut carried = row.clone();
            let mut carried_provenance = provenance.clone();
            match &before {
                Some((earlier, of_earlier)) => {
                    copy(&event.unchanged, earlier, &mut row);
                    provenance = of_earlier.passed_to(event.era, &event.unchanged);
                    let kept = [&event.unchanged[..], absent].concat();
                    copy(&kept, earlier, &mut carried);
                    carried_provenance = of_earlier.passed_to(event.era, &kept);
                }
                None if event.fresh => unresolved = event.unchanged.first().copied(),
                None => {}
            }
            before = Some((carried, carried_provenance));
        }
        let later = events[index + 1..]
            .iter()
            .take_while(|it| it.time == event.time);
        if later.into_iter().any(|next| !next.supplements) {
            continue;
        }
        let seen = |column| live_provenance.of(column);
        let opens = |live: &Version<H::Cell>| {
            // After a late row of a newer era, what that era tracks counts too.
            let newer = binding.era_numbered(live_provenance.era);
            (era.keeps_history && era.is_change(&live.row, &row, seen))
                || (newer.number > era.number
                    && newer.keeps_history
                    && newer.is_change(&live.row, &row, |_| era.number))
        };
        effective[index] = true;
        match (event.ending, timeline.live()) {
            (None, Some(live)) if event.supplements || !(event.pinned || opens(live)) => {
                copy(absent, &live.row, &mut row);
                // A fill leaves a late row's values, so its stamp must not vouch for them.
                let stays = |&it: &usize| event.supplements && era.trusts(&live.row[it], seen(it));
                copy(era.stamp.filter(stays).as_slice(), &live.row, &mut row);
                effective[index] = timeline.absorb(&mut row, era, seen)?;
                let kept = live_provenance.passed_to(event.era, absent);
                provenance.others.extend(kept.others);
                // What a late row of a newer era gave is not left to be filled in again.
                let vouched = binding.loaded.iter().map(|&it| (it, seen(it)));
                let vouched = vouched.filter(|&(column, of_live)| {
                    of_live > event.era && binding.era_numbered(of_live).values.contains(&column)
                });
                provenance.others.splice(..0, vouched);
            }
            (None, _) => timeline.open(row, event.time)?,
            (Some(ending), Some(_)) => timeline.end(event.time, ending),
            (Some(_), None) if !event.pinned => effective[index] = false,
            (Some(Ending::Close), None) => timeline.close(event.time),
            (Some(Ending::Tombstone), None) => {
                timeline.close(event.time);
                timeline.versions.push(Version {
                    deleted: true,
                    ..Version::new(row, event.time)
                });
            }
        }
        live_provenance = provenance;
    }
    Ok(Replay {
        versions: timeline.versions,
        effective,
        unresolved,
    })
}

/// The value of a column that a row after these events would mean by "as before".
pub(super) fn carried<C: Cell>(binding: &Binding, events: &[Event<C>], column: usize) -> C {
    let gives = |&(index, event): &(usize, &Event<C>)| {
        event.ending.is_none()
            && !event.unchanged.contains(&column)
            && !unsaid(binding, &events[..index], event).contains(&column)
    };
    let giver = events.iter().enumerate().rfind(gives);
    giver.map_or(C::NULL, |(_, event)| event.row[column].clone())
}

/// The fewest events of an era that replay as these versions.
pub(super) fn seeds<H: Host>(
    cx: &Context<'_, H>,
    versions: &[Version<H::Cell>],
    era: &Era,
) -> Vec<Event<H::Cell>> {
    let mut events = Vec::new();
    for (index, version) in versions.iter().enumerate() {
        // An inferred member is no event, but whatever closed it is.
        if version.inferred {
            let is_tombstoned = versions.get(index + 1).is_some_and(|next| next.deleted);
            let ending = Some(if is_tombstoned {
                Ending::Tombstone
            } else {
                Ending::Close
            });
            let end = version.to.filter(|_| !version.deleted);
            events.extend(
                end.map(|end| Event::new(cx.key_only(&version.row), end, ending, era.number)),
            );
            continue;
        }
        let continued = versions[..index]
            .last()
            .filter(|it| it.to == Some(version.from) && !it.deleted && !it.inferred);
        let pinned = match continued {
            _ if version.deleted => continued.is_none(),
            Some(earlier) => {
                !era.keeps_history || !era.is_change(&earlier.row, &version.row, |_| era.number)
            }
            None => false,
        };
        let ending = version.deleted.then_some(Ending::Tombstone);
        let mut event = Event {
            pinned,
            ..Event::new(version.row.clone(), version.from, ending, era.number)
        };
        if version.deleted && !pinned {
            event.row = cx.key_only(&version.row);
        }
        events.push(event);
        if let Some(end) = version
            .to
            .filter(|&end| versions.get(index + 1).is_none_or(|next| next.from > end))
        {
            events.push(Event {
                pinned: version.deleted,
                ..Event::new(
                    cx.key_only(&version.row),
                    end,
                    Some(Ending::Close),
                    era.number,
                )
            });
        }
    }
    events
}

/// Rule 3: finds the stored version that each replayed one is, so that it keeps its surrogate key.
///
/// Best is the same content at the same start, then the same content moved, then a correction. What
/// is filled in since the era `seen` does not make another content.
pub(super) fn adopt<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    versions: &mut [Version<H::Cell>],
    seen: u32,
) {
    let era = cx.binding.era();
    let alike = |a: &Version<H::Cell>, b: &Version<H::Cell>| {
        // A late row may leave a version another stamp, and nothing else.
        let is_restamped =
            a.from == b.from && !era.values.is_empty() && !differ(&era.values, &a.row, &b.row);
        a.deleted == b.deleted
            && (a.deleted
                || is_restamped
                || !cx.binding.spec.keeps_history()
                || !era.is_change(&a.row, &b.row, |_| seen))
    };
    let mut taken = vec![false; stored.len()];
    if let ([member, ..], [first, ..]) = (stored, &mut *versions)
        && member.inferred
    {
        (first.origin, taken[0]) = (Some(0), true);
    }
    for (same_start, same_content) in [(true, true), (false, true), (true, false)] {
        for version in versions
            .iter_mut()
            .filter(|version| version.origin.is_none())
        {
            let first = stored.partition_point(|old| old.to.is_some_and(|to| to <= version.from));
            let mut overlapping = (first..stored.len())
                .take_while(|&old| version.to.is_none_or(|to| stored[old].from < to));
            version.origin = overlapping.find(|&old| {
                !taken[old]
                    && (!same_start || stored[old].from == version.from)
                    && (!same_content || alike(&stored[old], version))
            });
            if let Some(old) = version.origin {
                taken[old] = true;
            }
        }
    }
}

/// Whether stored history already says what this event says, as far as `differs` can tell.
pub(super) fn agrees<C: Cell>(
    stored: &[Version<C>],
    event: &Event<C>,
    differs: impl Fn(&[C], &[C]) -> bool,
) -> bool {
    match super::live_at(stored, event.time) {
        Some(version) if event.ending.is_none() => {
            let mut row = event.row.clone();
            copy(&event.unchanged, &version.row, &mut row);
            !differs(&version.row, &row)
        }
        live => live.is_none() && event.ending.is_some(),
    }
}
