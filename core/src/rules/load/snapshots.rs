//! Walks one key through the snapshots of a load: one, many, or late.

use std::collections::BTreeSet;
use std::iter::Peekable;
use std::ops::Bound;

use super::Load;
use super::report::changed_values;
use crate::Result;
use crate::data::row::{Cell, Row};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::edits::KeyEdits;
use crate::rules::host::Host;
use crate::rules::timeline::note::{Note, hidden_start};
use crate::rules::timeline::settle::fix_first_start;
use crate::rules::timeline::snapshot::{Effect, When};
use crate::rules::timeline::splice::{self, Glimpse, Loaded};
use crate::rules::timeline::{Stamps, Timeline, Verdicts, Version, inferred, live_at};
use crate::spec::{Ending, Input, Late};

/// A key's versions before the load, and its note.
type Stored<'a, C> = (&'a [Version<C>], Vec<Row<C>>);

/// A key's versions after the load, and the edits to its note.
type Walked<C> = (Vec<Version<C>>, KeyEdits<C>);

impl Load<'_> {
    pub(super) fn snapshots<H: Host>(
        &mut self,
        cx: &Context<'_, H>,
        (stored, noted): Stored<'_, H::Cell>,
        incoming: Vec<(usize, Row<H::Cell>)>,
        verdicts: &mut Verdicts,
        key: impl FnOnce() -> Row<H::Cell>,
    ) -> Result<Walked<H::Cell>> {
        let (binding, began) = (self.binding, self.began());
        let mut note = Note::read(cx, &noted);
        let member = stored.first().filter(|it| it.inferred && it.is_live());
        let mut timeline = Timeline::new(cx, stored[usize::from(member.is_some())..].to_vec());
        if let Some(last) = timeline.versions.last_mut().filter(|_| note.is_stale) {
            last.stamps = Stamps::Stale;
        }
        // The rules work on the real first start, so that one that is only assumed changes nothing else.
        let mut assumed = None;
        if let Some(first) = timeline.versions.first_mut().filter(|it| !it.inferred)
            && let Some(start) = hidden_start(cx, first, note.first_seen, began)
        {
            assumed = Some(std::mem::replace(&mut first.from, start));
        }
        let deletions = member.map_or(Vec::new(), |member| self.deletions(cx, member, &incoming));
        match binding.spec.input {
            Input::StackedSnapshots => self.stacked(cx, &mut timeline, incoming, verdicts)?,
            _ => self.snapshot(cx, &mut timeline, incoming, verdicts)?,
        }

        note.is_stale =
            binding.stamp.is_some() && timeline.live().is_some_and(|it| it.stamps == Stamps::Stale);
        let mut versions = timeline.versions;
        let start = versions.first().map(|first| first.from);
        if let Some(member) = member {
            inferred::graft(cx, member.clone(), deletions.into_iter(), &mut versions);
            let is_closed = versions[0].inferred && !versions[0].is_live();
            verdicts.unchanged = verdicts.unchanged.saturating_sub(is_closed.into());
        }
        let assumed = assumed.filter(|&it| Some(it) != binding.first_valid_from);
        if let Some((first, assumed)) = versions.first_mut().zip(assumed) {
            first.from = first.from.min(assumed);
        }
        fix_first_start(cx, stored, &mut versions);
        let is_assumed =
            |from| Some(from) == binding.first_valid_from || member.is_some() || assumed.is_some();
        note.first_seen = match versions.first() {
            Some(first) if first.inferred => None,
            Some(first) if is_assumed(first.from) => {
                let implied = hidden_start(cx, first, None, began).unwrap_or(first.from);
                start.filter(|&start| start != implied)
            }
            first => note.first_seen.filter(|_| first.is_some()),
        };
        Ok((versions, note.to_edits(cx, noted, key)?))
    }

    /// When each deletion among these rows would close an inferred member.
    fn deletions<H: Host>(
        &self,
        cx: &Context<'_, H>,
        member: &Version<H::Cell>,
        incoming: &[(usize, Row<H::Cell>)],
    ) -> Vec<(Time, Ending)> {
        let is_stacked = self.binding.spec.input == Input::StackedSnapshots;
        let deletion = |(_, row): &(usize, Row<H::Cell>)| {
            let own = self.binding.time.and_then(|column| cx.time(&row[column]));
            let own = own.filter(|&own| is_stacked || own > member.from);
            Some((
                own.or(self.as_of.filter(|_| !self.is_late()))?,
                cx.ending(row)?,
            ))
        };
        incoming.iter().filter_map(deletion).collect()
    }

    fn snapshot<H: Host>(
        &mut self,
        cx: &Context<'_, H>,
        timeline: &mut Timeline<'_, H>,
        mut incoming: Vec<(usize, Row<H::Cell>)>,
        verdicts: &mut Verdicts,
    ) -> Result<()> {
        let row = incoming.pop().map(|(_, row)| row);
        let own = row
            .as_ref()
            .map(|row| cx.row_time(row))
            .transpose()?
            .flatten();
        if let Some(row) = &row {
            incoming
                .iter()
                .try_for_each(|(_, other)| cx.require_duplicate(other, row))?;
        }
        match self.as_of.filter(|_| self.is_late()) {
            Some(as_of) if self.skips(as_of) => {
                verdicts.late.extend(
                    incoming
                        .iter()
                        .map(drop)
                        .chain(row.map(drop))
                        .map(|()| as_of),
                );
                Ok(())
            }
            Some(time) => {
                verdicts.unchanged += incoming.len() as u64;
                self.splice(cx, timeline, vec![Glimpse { time, row }], verdicts)
            }
            None => {
                verdicts.unchanged += incoming.len() as u64;
                let when = When {
                    own,
                    as_of: self.as_of,
                };
                match row {
                    Some(row) => {
                        let is_filled = timeline.fill(&row);
                        self.hold(cx, timeline, (0, when), row, verdicts)?;
                        verdicts.unchanged = verdicts.unchanged.saturating_sub(is_filled.into());
                        Ok(())
                    }
                    None => self.miss(timeline, 0, when),
                }
            }
        }
    }

    /// Takes the key's row in the snapshot at `extract`.
    fn hold<H: Host>(
        &mut self,
        cx: &Context<'_, H>,
        timeline: &mut Timeline<'_, H>,
        (extract, when): (Time, When),
        row: Row<H::Cell>,
        verdicts: &mut Verdicts,
    ) -> Result<()> {
        let was_live = timeline.live().is_some();
        let weighed = timeline.live().filter(|_| self.weighs_changes());
        let before = weighed.map(|live| live.row.clone());
        match timeline.observe(row, when)? {
            Effect::None => verdicts.unchanged += 1,
            Effect::Late(at) => verdicts.late.push(at),
            Effect::Edited => {
                let extract = self.extracts.at(extract);
                extract.growth += i64::from(timeline.live().is_some()) - i64::from(was_live);
                if let Some((before, live)) = before.zip(timeline.live()) {
                    extract.count_change(changed_values(cx, &before, &live.row));
                }
            }
        }
        Ok(())
    }

    /// Ends a key that the snapshot at `extract` lacks, if the spec says to.
    fn miss<H: Host>(
        &mut self,
        timeline: &mut Timeline<'_, H>,
        extract: Time,
        when: When,
    ) -> Result<()> {
        if let Some(ending) = self.binding.spec.missing_ending()
            && timeline
                .live()
                .is_some_and(|live| self.is_covered(extract, live))
        {
            timeline.delete(when, ending)?;
            let extract = self.extracts.at(extract);
            extract.missed += 1;
            extract.growth -= 1;
        }
        Ok(())
    }

    /// Deals with the key's part in old snapshots, as `late` says.
    fn splice<H: Host>(
        &mut self,
        cx: &Context<'_, H>,
        timeline: &mut Timeline<'_, H>,
        glimpses: Vec<Glimpse<H::Cell>>,
        verdicts: &mut Verdicts,
    ) -> Result<()> {
        let Some(last) = glimpses.last().map(|glimpse| glimpse.time) else {
            return Ok(());
        };
        if self.binding.spec.late() == Late::Splice {
            self.weigh_glimpses(cx, &timeline.versions, &glimpses);
        }
        let was_live = timeline.live().is_some();
        let newest = self.state.newest;
        let loaded = Loaded {
            instants: &self.instants,
            newest,
            has_newest: newest.is_some_and(|it| self.extracts.by_time.contains_key(&it)),
        };
        timeline.versions = splice::apply(cx, &timeline.versions, glimpses, loaded, verdicts)?;
        let growth = i64::from(timeline.live().is_some()) - i64::from(was_live);
        self.extracts.at(self.extract_of(last)).growth += growth;
        Ok(())
    }

    fn extract_of(&self, time: Time) -> Time {
        if self.binding.spec.input == Input::Snapshot {
            0
        } else {
            time
        }
    }

    /// The guards weigh each spliced snapshot against what held at its time, once those before it are in.
    fn weigh_glimpses<H: Host>(
        &mut self,
        cx: &Context<'_, H>,
        stored: &[Version<H::Cell>],
        glimpses: &[Glimpse<H::Cell>],
    ) {
        let loaded_by = |time| self.instants.partition_point(|&instant| instant <= time);
        let mut weighed = Vec::new();
        for (index, Glimpse { time, row }) in glimpses.iter().enumerate() {
            let governing = glimpses[..index]
                .last()
                .filter(|it| loaded_by(it.time) == loaded_by(*time));
            let held = match governing {
                Some(earlier) => earlier.row.as_ref().filter(|row| cx.ending(row).is_none()),
                None => live_at(stored, *time).map(|version| &version.row),
            };
            weighed.extend(held.map(|held| (self.extract_of(*time), held, row)));
        }
        let weighs_changes = self.weighs_changes();
        for (extract, held, row) in weighed {
            let extract = self.extracts.at(extract);
            *extract.open_then.get_or_insert(0) += 1;
            extract.missed += u64::from(row.is_none());
            if let Some(row) = row
                .as_ref()
                .filter(|row| weighs_changes && cx.ending(row).is_none())
            {
                extract.count_change(changed_values(cx, held, row));
            }
        }
    }

    /// The same as loading each snapshot in order.
    fn stacked<H: Host>(
        &mut self,
        cx: &Context<'_, H>,
        timeline: &mut Timeline<'_, H>,
        incoming: Vec<(usize, Row<H::Cell>)>,
        verdicts: &mut Verdicts,
    ) -> Result<()> {
        let rows = self.one_per_instant(cx, incoming, verdicts)?;
        let is_filled = self.fill(timeline, &rows);
        let mut rows = rows.into_iter().peekable();
        let last_old = self.last_old_extract();
        if let Some(last_old) = last_old {
            let glimpses = self.glimpses(&timeline.versions, &mut rows, last_old);
            let newest = glimpses
                .last()
                .filter(|it| Some(it.time) == self.state.newest);
            let newest = newest.and_then(|it| it.row.clone());
            self.splice(cx, timeline, glimpses, verdicts)?;
            // A splice gives no stamp to the open version, so the newest snapshot's row still has to.
            let is_stale = |live: &Version<H::Cell>| live.stamps == Stamps::Stale;
            if let Some(mut row) = newest.filter(|_| timeline.live().is_some_and(is_stale))
                && timeline.absorb(&mut row, Stamps::Comparable)?
            {
                verdicts.unchanged = verdicts.unchanged.saturating_sub(1);
            }
        }
        let misses = self.binding.spec.missing_ending().is_some();
        let mut after = last_old.map_or(Bound::Unbounded, Bound::Excluded);
        loop {
            // While the key is not live, or cannot go missing, only its own rows matter.
            let next = match timeline.live().filter(|_| misses) {
                Some(_) => self.extract_times((after, Bound::Unbounded)).next(),
                None => rows.peek().map(|(time, _)| *time),
            };
            let Some(time) = next else {
                verdicts.unchanged = verdicts.unchanged.saturating_sub(is_filled.into());
                return Ok(());
            };
            let when = When {
                own: None,
                as_of: Some(time),
            };
            match rows.next_if(|(own, _)| *own == time) {
                Some((_, row)) => self.hold(cx, timeline, (time, when), row, verdicts)?,
                None => self.miss(timeline, time, when)?,
            }
            after = Bound::Excluded(time);
        }
    }

    /// New columns are filled from the newest snapshot if that is read again with values, and else from the next.
    fn fill<H: Host>(&self, timeline: &mut Timeline<'_, H>, rows: &[(Time, Row<H::Cell>)]) -> bool {
        if self.binding.transition.new_columns.is_empty() {
            return false;
        }
        let start = self.state.newest.map_or(Bound::Unbounded, Bound::Included);
        for time in self.extract_times((start, Bound::Unbounded)) {
            let row = rows.iter().find(|it| it.0 == time);
            match row {
                Some((_, row)) if timeline.fill(row) => return true,
                Some(_) if Some(time) == self.state.newest => {}
                None if self.binding.spec.missing_ending().is_none() => {}
                _ => return false,
            }
        }
        false
    }

    fn extract_times(
        &self,
        span: (Bound<Time>, Bound<Time>),
    ) -> impl DoubleEndedIterator<Item = Time> {
        self.extracts.by_time.range(span).map(|(&time, _)| time)
    }

    /// The last of the source's snapshots that does not simply follow on from the stored history.
    ///
    /// A splice takes in a correction of the newest one too, or it would splice against what that replaces.
    fn last_old_extract(&self) -> Option<Time> {
        let newest = self.state.newest?;
        let older = self
            .extract_times((Bound::Unbounded, Bound::Excluded(newest)))
            .next_back()?;
        let splices = self.binding.spec.late() == Late::Splice;
        Some(if splices && self.extracts.by_time.contains_key(&newest) {
            newest
        } else {
            older
        })
    }

    /// What the snapshots up to `last` say of a key. Its absence is news only where it was live, or
    /// in the snapshot just before.
    fn glimpses<C: Cell>(
        &self,
        stored: &[Version<C>],
        rows: &mut Peekable<impl Iterator<Item = (Time, Row<C>)>>,
        last: Time,
    ) -> Vec<Glimpse<C>> {
        let mut glimpses: Vec<Glimpse<C>> =
            std::iter::from_fn(|| rows.next_if(|(time, _)| *time <= last))
                .map(|(time, row)| Glimpse {
                    time,
                    row: Some(row),
                })
                .collect();
        if self.binding.spec.missing_ending().is_none() {
            return glimpses;
        }
        let mut absent = BTreeSet::new();
        for version in stored.iter().filter(|version| !version.deleted) {
            let times = self.extract_times((Bound::Included(version.from), Bound::Unbounded));
            let within =
                times.take_while(|&time| time <= last && version.to.is_none_or(|to| time < to));
            absent.extend(within.filter(|&time| self.is_covered(time, version)));
        }
        for glimpse in glimpses.iter().filter(|it| it.time < last) {
            let next = self
                .extract_times((Bound::Excluded(glimpse.time), Bound::Included(last)))
                .next();
            absent.extend(next.filter(|&next| live_at(stored, next).is_none()));
        }
        glimpses
            .iter()
            .for_each(|glimpse| _ = absent.remove(&glimpse.time));
        glimpses.extend(absent.into_iter().map(|time| Glimpse { time, row: None }));
        glimpses.sort_by_key(|glimpse| glimpse.time);
        glimpses
    }
}
