//! Snapshots older than the newest one loaded (rule 9 of `docs/spec.md`).

use std::collections::BTreeMap;

use super::events::{Event, Kind};
use super::fixed::{Age, FixedValues};
use super::replay::Base;
use super::{Stamps, Timeline, Verdicts, Version, live_at};
use crate::Result;
use crate::data::row::{Cell, Row, copy, differ};
use crate::data::time::Time;
use crate::rules::host::Host;
use crate::rules::source_row::late;
use crate::spec::{Input, Late};

/// What an old snapshot says of a key: its row, or `None` where it is missing.
pub(crate) struct LateRow<C> {
    pub time: Time,
    pub row: Option<Row<C>>,
}

/// What is known of the snapshots that were loaded before.
#[derive(Clone, Copy)]
pub(crate) struct LoadedSnapshots<'a> {
    /// In order. Only a load that may splice has them.
    pub instants: &'a [Time],
    pub newest: Option<Time>,
    /// The source has the newest of them too.
    pub has_newest: bool,
}

impl<C: Cell, H: Host<Cell = C>> Timeline<'_, H> {
    /// Deals with old snapshots, in order of time, as `late` says.
    pub fn take_late(
        &mut self,
        rows: Vec<LateRow<C>>,
        loaded: LoadedSnapshots<'_>,
        verdicts: &mut Verdicts,
    ) -> Result<()> {
        let (cx, binding, instants) = (self.cx, self.cx.binding, loaded.instants);
        let (mut events, mut fixed) = (Vec::new(), FixedValues::of(cx, &self.versions));
        for LateRow { time, mut row } in rows {
            let (is_row, live) = (row.is_some(), live_at(&self.versions, time));
            if let Some((row, live)) = row.as_mut().zip(live) {
                self.keep_untracked_then(live, time, loaded, row);
            }
            let event = row.map_or_else(|| self.absence(time), |row| Event::fresh(cx, row, time));
            if event.ending.is_none() {
                fixed.take(&event.row, Age::Older)?;
            }
            let agrees = match (live, event.ending) {
                (Some(live), None) => !cx.is_change(&live.row, &event.row, live.stamps),
                // A fixed first start claims time in which the key was not yet seen.
                (Some(live), Some(_)) => !is_row && Some(live.from) == binding.first_valid_from,
                (None, ending) => ending.is_some(),
            };
            match binding.spec.late() {
                Late::Error if !agrees => {
                    return Err(late(cx.show_time(time)).blaming(&event.row, &binding.time));
                }
                Late::Skip if !agrees => verdicts.late.extend(is_row.then_some(time)),
                _ => verdicts.unchanged += u64::from(is_row && agrees),
            }
            events.push(event);
        }
        if binding.spec.late() != Late::Splice {
            return Ok(());
        }
        let mut versions = self.splice(events, instants)?;
        fixed.give(&mut versions);
        // Such a start is all that says where a snapshot stood, which a later splice must not run over.
        let is_merged = |&start: &Time| {
            instants.binary_search(&start).is_err()
                && Some(&start) < instants.last()
                && live_at(&versions, start).is_some_and(|it| it.from < start)
        };
        let live = self.versions.iter().filter(|it| !it.deleted);
        let starts = live.map(|it| it.from);
        verdicts.merged_starts.extend(starts.filter(is_merged));
        self.versions = versions;
        Ok(())
    }

    /// That a snapshot lacks the key.
    fn absence(&self, time: Time) -> Event<C> {
        let binding = self.cx.binding;
        Event {
            ending: binding.spec.missing_ending(),
            ..Event::new(Kind::Seed, self.cx.empty_row(), time, binding.lineage.era)
        }
    }

    /// An archive that is read again shows its old extracts with the columns that have been tracked since.
    /// They were loaded without regard to those, so there the stored values stand (rule 10).
    ///
    /// A stamp that came later vouches for nothing in any old snapshot, so the values decide.
    fn keep_untracked_then(
        &self,
        live: &Version<C>,
        time: Time,
        loaded: LoadedSnapshots<'_>,
        row: &mut [C],
    ) {
        let (binding, tracked_after) = (self.cx.binding, &self.cx.binding.lineage.tracked_after);
        let is_later = |it: &usize| tracked_after.get(&binding.columns[*it].name) >= Some(&time);
        let (stamp, values): (Vec<_>, Vec<_>) = binding
            .loaded
            .iter()
            .copied()
            .filter(is_later)
            .partition(|&column| binding.stamp == Some(column));
        // Old extracts that come alone are meant to be spliced. With the newest, they are an archive read again.
        if binding.spec.input == Input::StackedSnapshots
            && Some(time) < loaded.newest
            && (binding.spec.late() != Late::Splice
                || (loaded.has_newest && loaded.instants.binary_search(&time).is_ok()))
        {
            copy(&values, &live.row, row);
        }
        if !differ(&binding.tracked, &live.row, row) {
            copy(&stamp, &live.row, row);
        }
    }

    /// Turns the versions into events, puts the incoming ones among those, and replays them all.
    fn splice(&self, incoming: Vec<Event<C>>, instants: &[Time]) -> Result<Vec<Version<C>>> {
        let (cx, binding, stored) = (self.cx, self.cx.binding, &self.versions);
        let seeds = cx.seeds(stored, |_| binding.lineage.era);
        let mut by_time = BTreeMap::from_iter(seeds.into_iter().map(|seed| (seed.time, seed)));
        // Each snapshot governs only until the next, where stored history takes over again.
        let next =
            |event: &Event<C>| instants.get(instants.partition_point(|&it| it <= event.time));
        for &time in incoming.iter().filter_map(next) {
            let stored_then = || match live_at(stored, time) {
                Some(live) => Event::new(Kind::Seed, live.row.clone(), time, binding.lineage.era),
                None => self.absence(time),
            };
            by_time.entry(time).or_insert_with(stored_then);
        }
        let are_rows = |a: &Event<C>, b: &Event<C>| a.ending.is_none() && b.ending.is_none();
        for mut event in incoming {
            // A snapshot that agrees with the version that starts there changes only what changes in place.
            if let Some(old) = by_time.get(&event.time).filter(|old| are_rows(old, &event))
                && !cx.is_change(&old.row, &event.row, Stamps::Comparable)
            {
                let mut row = old.row.clone();
                copy(&binding.in_place, &event.row, &mut row);
                copy(binding.stamp.as_slice(), &event.row, &mut row);
                (event.row, event.pinned) = (row, old.pinned);
            }
            by_time.insert(event.time, event);
        }
        // A start that no snapshot here stands for is forgotten once it is merged away, and a repeat of the
        // splice would then overwrite its values. So it stays if those differ.
        let mut events: Vec<&Event<C>> = Vec::with_capacity(by_time.len());
        for start in by_time.values_mut() {
            if let Some(spliced) = events.last().filter(|it| it.is_fresh && !start.is_fresh) {
                start.pinned |= are_rows(spliced, start)
                    && instants.binary_search(&start.time).is_err()
                    && differ(&binding.in_place, &spliced.row, &start.row);
            }
            events.push(start);
        }
        let mut versions = cx.replay(Base::new(Vec::new()), &events)?.versions;
        cx.match_stored(stored, &mut versions);
        // Seeds replay as their versions, but that a tombstone copies the one before it.
        let replayed = |it: usize| &stored[it.saturating_sub(stored[it].deleted.into())].row;
        cx.keep_uncompared(stored, replayed, |_| true, &mut versions);
        // A splice gives no stamp to the newest version.
        if let Some((last, old)) = versions.last_mut().zip(stored.last()) {
            last.stamps = old.stamps;
        }
        Ok(versions)
    }
}
