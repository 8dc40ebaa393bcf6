//! Events, which a timeline is replayed from, and the way back from versions to events.

use super::{Stamps, Version};
use crate::binding::Binding;
use crate::data::row::{Cell, Row, copy, differ};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::spec::Ending;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A source row.
    Sent,
    /// A stored version's start or end.
    Seed,
    /// A source row that no longer speaks for itself, and says again what the last seed said.
    Frozen,
}

#[derive(Clone, Debug)]
pub(crate) struct Event<C> {
    pub kind: Kind,
    pub row: Row<C>,
    pub time: Time,
    /// Set for a deletion.
    pub ending: Option<Ending>,
    /// Takes effect even where it changes nothing, to keep a boundary that other rules drew.
    pub pinned: bool,
    /// Columns that are "as before".
    pub unchanged: Vec<usize>,
    /// See [`crate::binding::Lineage::era`].
    pub era: u32,
    /// Its place in the stored log.
    pub origin: Option<usize>,
    /// It came with this load, and the log did not have it.
    pub is_fresh: bool,
}

impl<C: Cell> Event<C> {
    pub fn new(kind: Kind, row: Row<C>, time: Time, era: u32) -> Self {
        Self {
            kind,
            row,
            time,
            ending: None,
            pinned: false,
            unchanged: Vec::new(),
            era,
            origin: None,
            is_fresh: false,
        }
    }

    /// A seed that ends the key.
    pub fn ending(key: Row<C>, time: Time, ending: Ending, era: u32) -> Self {
        Self {
            ending: Some(ending),
            ..Self::new(Kind::Seed, key, time, era)
        }
    }

    pub fn stamps(&self, binding: &Binding) -> Stamps {
        Stamps::stale_if(self.era < binding.lineage.stamps_since)
    }

    /// Its row, with what it leaves "as before" taken from another.
    pub fn resolved(&self, before: &[C]) -> Row<C> {
        let mut row = self.row.clone();
        copy(&self.unchanged, before, &mut row);
        row
    }
}

/// Of events in order, the last of each instant, which outranks the others.
pub(crate) fn last_of_instants<'e, C: 'e>(
    events: impl IntoIterator<Item = &'e Event<C>>,
) -> impl Iterator<Item = &'e Event<C>> {
    let mut events = events.into_iter().peekable();
    std::iter::from_fn(move || {
        let mut last = events.next()?;
        while let Some(later) = events.next_if(|it| it.time == last.time) {
            last = later;
        }
        Some(last)
    })
}

/// The fewest events that replay as these versions. `era_of` gives the era of a version's stamp.
pub(crate) fn seeds<H: Host>(
    cx: &Context<'_, H>,
    versions: &[Version<H::Cell>],
    era_of: impl Fn(&Version<H::Cell>) -> u32,
) -> Vec<Event<H::Cell>> {
    let mut events: Vec<Event<H::Cell>> = Vec::new();
    for (index, version) in versions.iter().enumerate() {
        let (era, next) = (era_of(version), versions.get(index + 1));
        let end = |at, ending| Event::ending(cx.key_only(&version.row), at, ending, era);
        // An inferred member is no event, but whatever closed it is.
        if version.inferred {
            let ending = match next.is_some_and(|next| next.deleted) {
                true => Ending::Tombstone,
                false => Ending::Close,
            };
            events.extend(
                version
                    .to
                    .filter(|_| !version.deleted)
                    .map(|at| end(at, ending)),
            );
            continue;
        }
        let continued = versions[..index]
            .last()
            .filter(|it| it.to == Some(version.from) && !it.deleted && !it.inferred);
        let mut seed = Event::new(Kind::Seed, version.row.clone(), version.from, era);
        match continued.zip(events.last()) {
            Some(_) if version.deleted => seed = end(version.from, Ending::Tombstone),
            None if version.deleted => (seed.ending, seed.pinned) = (Some(Ending::Tombstone), true),
            Some((earlier, its_seed)) => {
                let stamps = seed.stamps(cx.binding).and(its_seed.stamps(cx.binding));
                seed.pinned = !cx.binding.spec.keeps_history()
                    || !cx.is_change(&earlier.row, &version.row, stamps);
            }
            None => {}
        }
        events.push(seed);
        let gap = version
            .to
            .filter(|&at| next.is_none_or(|next| next.from > at));
        events.extend(gap.map(|at| Event {
            pinned: version.deleted,
            ..end(at, Ending::Close)
        }));
    }
    events
}

/// Rule 3 of `docs/spec.md`: finds the stored version that each replayed one is, so that it keeps its surrogate key.
///
/// Best is the same content at the same start, then the same content moved, then other content at the same start.
pub(crate) fn adopt<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    versions: &mut [Version<H::Cell>],
) {
    let tracked = &cx.binding.tracked;
    let alike = |a: &Version<H::Cell>, b: &Version<H::Cell>| {
        // A late row may leave a version another stamp, and nothing else.
        let is_restamped = a.from == b.from && !differ(tracked, &a.row, &b.row);
        a.deleted == b.deleted && (a.deleted || is_restamped || cx.continues(b, &a.row, a.stamps))
    };
    let mut taken = vec![false; stored.len()];
    (versions.iter().filter_map(|it| it.origin)).for_each(|origin| taken[origin] = true);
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
