//! Events, which a timeline is replayed from, and the way back from versions to events.

use super::{Stamps, Version, started_by};
use crate::binding::{Binding, Role};
use crate::data::row::{Cell, Row, copy, differ};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::spec::Ending;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A source row.
    Sent,
    /// A stored version's start or end, written as an event so that a replay gives that version again.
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

    /// A source row of this load.
    pub fn fresh(cx: &Context<'_, impl Host<Cell = C>>, row: Row<C>, time: Time) -> Self {
        Self {
            is_fresh: true,
            ending: cx.ending(&row),
            ..Self::new(Kind::Sent, row, time, cx.binding.lineage.era)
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

impl<C: Cell, H: Host<Cell = C>> Context<'_, H> {
    /// The fewest events that replay as these versions. `era_of` gives the era of a version's stamp.
    pub(crate) fn seeds(
        &self,
        versions: &[Version<C>],
        era_of: impl Fn(&Version<C>) -> u32,
    ) -> Vec<Event<C>> {
        let (binding, mut events) = (self.binding, Vec::<Event<C>>::new());
        for (index, version) in versions.iter().enumerate() {
            let (era, next) = (era_of(version), versions.get(index + 1));
            let end = |at, ending| Event::ending(self.key_only(&version.row), at, ending, era);
            // An inferred member is no event, but whatever closed it is.
            if version.inferred {
                let ending = match next.is_some_and(|next| next.deleted) {
                    true => Ending::Tombstone,
                    false => Ending::Close,
                };
                let closed_at = version.to.filter(|_| !version.deleted);
                events.extend(closed_at.map(|at| end(at, ending)));
                continue;
            }
            let touches = |it: &&Version<C>| it.to == Some(version.from) && it.is_real();
            let mut seed = Event::new(Kind::Seed, version.row.clone(), version.from, era);
            match versions[..index].last().filter(touches).zip(events.last()) {
                Some(_) if version.deleted => seed = end(version.from, Ending::Tombstone),
                None if version.deleted => {
                    (seed.ending, seed.pinned) = (Some(Ending::Tombstone), true)
                }
                Some((earlier, its_seed)) => {
                    let stamps = seed.stamps(binding).and(its_seed.stamps(binding));
                    seed.pinned = !binding.spec.keeps_history()
                        || !self.is_change(&earlier.row, &version.row, stamps);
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

    /// Rule 3 of `docs/spec.md`: finds the stored version that each replayed one is, so that it keeps its
    /// surrogate key.
    ///
    /// Best is the same content at the same start, then the same content moved, then other content at the same start.
    pub(crate) fn match_stored(&self, stored: &[Version<C>], versions: &mut [Version<C>]) {
        let alike = |a: &Version<C>, b: &Version<C>| {
            // A late row may leave a version another stamp, and nothing else.
            let is_restamped = a.from == b.from && !differ(&self.binding.tracked, &a.row, &b.row);
            a.deleted == b.deleted
                && (a.deleted || is_restamped || self.continues(b, &a.row, a.stamps))
        };
        let mut taken = vec![false; stored.len()];
        if let ([Version { inferred: true, .. }, ..], [first, ..]) = (stored, &mut *versions) {
            first.origin = Some(0);
        }
        for origin in versions.iter().filter_map(|it| it.origin) {
            taken[origin] = true;
        }
        for (same_start, same_content) in [(true, true), (false, true), (true, false)] {
            for version in versions.iter_mut().filter(|it| it.origin.is_none()) {
                let first =
                    stored.partition_point(|old| old.to.is_some_and(|to| to <= version.from));
                let overlaps = |&old: &usize| stored[old].span().overlaps(version.span());
                version.origin = (first..stored.len()).take_while(overlaps).find(|&old| {
                    !taken[old]
                        && (!same_start || stored[old].from == version.from)
                        && (!same_content || alike(&stored[old], version))
                });
                version.origin.inspect(|&old| taken[old] = true);
            }
        }
    }

    /// A replay cannot give back what no load compares: an untracked value, or what a tombstone lacks since it was
    /// ignored then. So there the stored value stays, unless the replay gives another than it would have before.
    ///
    /// `replayed` gives that earlier row for a stored version, and `is_opened_by_row` tells that of a version's start.
    pub(crate) fn keep_uncompared<'r>(
        &self,
        stored: &[Version<C>],
        replayed: impl Fn(usize) -> &'r Row<C>,
        is_opened_by_row: impl Fn(Time) -> bool,
        versions: &mut [Version<C>],
    ) where
        C: 'r,
    {
        let binding = self.binding;
        let mut untracked = binding.loaded.clone();
        untracked.retain(|&it| binding.columns[it].role == Role::Untracked);
        let mut last: Option<&Version<C>> = None;
        for version in versions {
            // A new part of a stored version is like it. What a row opens is not.
            let is_part = !version.deleted && !is_opened_by_row(version.dated);
            let old = version
                .origin
                .or(started_by(stored, version.from).filter(|_| is_part));
            if let Some(old) = old.filter(|&it| stored[it].deleted == version.deleted) {
                for &column in if version.deleted {
                    &binding.loaded
                } else {
                    &untracked
                } {
                    if version.row[column].same(&replayed(old)[column]) {
                        version.row[column] = stored[old].row[column].clone();
                    }
                }
            } else if let Some(copied) = last.filter(|_| version.deleted) {
                copy(&untracked, &copied.row, &mut version.row);
            }
            last = Some(version);
        }
    }
}
