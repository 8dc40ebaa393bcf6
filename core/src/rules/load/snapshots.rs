//! Walks one key through the snapshots of a load: one, many, late, or those that a stream stands for.

use std::collections::BTreeMap;
use std::ops::Bound;

use super::decide::KeyLoad;
use crate::Result;
use crate::data::row::{Cell, Row};
use crate::data::time::Time;
use crate::rules::host::Host;
use crate::rules::source_row::{Dated, SourceRow};
use crate::rules::timeline::snapshot::{Effect, When};
use crate::rules::timeline::splice::{LateRow, LoadedSnapshots};
use crate::rules::timeline::{Proposal, Stamps, Timeline, Version, inferred, live_at};
use crate::spec::{Ending, Input, Late};

impl<C: Cell, H: Host<Cell = C>> KeyLoad<'_, '_, H> {
    /// The rules work without an inferred member and on the real first start, so that neither changes anything
    /// else. Both are put back afterwards, and the key's note says what they hide.
    pub fn snapshots(
        &mut self,
        rows: Vec<SourceRow<C>>,
        noted: Vec<Row<C>>,
    ) -> Result<Proposal<C>> {
        let (cx, binding, began) = (self.cx, self.cx.binding, self.load.began());
        let mut note = cx.read_note(&noted);
        let first = self.stored.first();
        let member = first.filter(|it| it.inferred && it.is_live()).cloned();
        let mut timeline = Timeline::new(cx, self.stored[usize::from(member.is_some())..].to_vec());
        if let Some(last) = timeline.versions.last_mut().filter(|_| note.is_stale) {
            last.stamps = Stamps::Stale;
        }
        let mut assumed = None;
        if let Some(first) = timeline.versions.first_mut().filter(|it| !it.inferred)
            && let Some(start) = cx.hidden_start(first, note.first_seen, began)
        {
            assumed = Some(std::mem::replace(&mut first.from, start));
        }
        let deletions = member
            .as_ref()
            .map_or(Vec::new(), |it| self.deletions(it, &rows));

        match (binding.spec.input, self.load.stream().cloned()) {
            _ if self.is_set_aside => {}
            (_, Some(stream)) => self.take_stream(&mut timeline, &stream, rows)?,
            (Input::StackedSnapshots, _) => self.stacked(&mut timeline, rows)?,
            _ => self.snapshot(&mut timeline, rows)?,
        }

        note.is_stale = binding.stamp.is_some() && timeline.has_stale_stamp();
        let mut versions = timeline.versions;
        let start = versions.first().map(|first| first.from);
        let assumed = assumed.filter(|&it| Some(it) != binding.first_valid_from);
        let hides_start = member.is_some() || assumed.is_some();
        if let Some(member) = member {
            inferred::graft(cx, member, deletions.into_iter(), &mut versions);
            self.count_edit(versions[0].inferred && !versions[0].is_live());
        }
        if let Some((first, assumed)) = versions.first_mut().zip(assumed) {
            first.from = first.from.min(assumed);
        }
        cx.fix_first_start(&self.stored, &mut versions);
        note.first_seen = match versions.first().filter(|it| !it.inferred) {
            Some(first) if hides_start || Some(first.from) == binding.first_valid_from => {
                start.filter(|&it| it != cx.hidden_start(first, None, began).unwrap_or(first.from))
            }
            first => first.and(note.first_seen),
        };
        let log = cx.note_edits(note, noted, || self.key_row())?;
        Ok(Proposal { versions, log })
    }

    /// Takes a row out of the unchanged ones, if it has made an edit after all.
    fn count_edit(&mut self, is_edit: bool) {
        self.verdicts.unchanged = self.verdicts.unchanged.saturating_sub(is_edit.into());
    }

    /// When each deletion among these rows would close an inferred member.
    fn deletions(&self, member: &Version<C>, rows: &[SourceRow<C>]) -> Vec<(Time, Ending)> {
        let is_stacked = self.cx.binding.spec.input == Input::StackedSnapshots;
        let as_of = self.load.as_of.filter(|_| !self.load.is_late());
        let deletion = |(_, row): &SourceRow<C>| {
            let own = self.cx.own_time(row);
            let own = own.filter(|&own| is_stacked || own > member.from);
            let own = own.or(self.load.stream().map(|it| it.time(row.address.row)));
            own.or(as_of).zip(self.cx.ending(row))
        };
        rows.iter().filter_map(deletion).collect()
    }

    fn snapshot(
        &mut self,
        timeline: &mut Timeline<'_, H>,
        mut rows: Vec<SourceRow<C>>,
    ) -> Result<()> {
        // Before the duplicates, so that a key's fault does not depend on the order of its rows.
        for (_, row) in rows.iter().filter(|_| rows.len() > 1) {
            self.cx.row_time(row)?;
        }
        let (row, as_of) = (rows.pop().map(|(_, row)| row), self.load.as_of);
        let mut when = When { own: None, as_of };
        if let Some(row) = &row {
            when.own = self.cx.row_time(row)?;
            rows.iter()
                .try_for_each(|(_, other)| self.cx.require_duplicate(other, row))?;
        }
        let late = as_of.filter(|_| self.load.is_late());
        if let Some(time) = late.filter(|&it| self.load.skips(it)) {
            let skipped = rows.len() + usize::from(row.is_some());
            self.verdicts.late.extend(vec![time; skipped]);
            return Ok(());
        }
        self.verdicts.unchanged += rows.len() as u64;
        if let Some(time) = late {
            return self.splice(timeline, vec![LateRow { time, row }]);
        }
        let is_filled = row.as_ref().is_some_and(|row| timeline.fill(row));
        self.follow_on(timeline, row, when)?;
        self.count_edit(is_filled);
        Ok(())
    }

    /// Takes the key's row in a snapshot that is not late. If it has none, ends it where the spec says to.
    fn follow_on(
        &mut self,
        timeline: &mut Timeline<'_, H>,
        row: Option<Row<C>>,
        when: When,
    ) -> Result<()> {
        let Some(row) = row else {
            if let Some(ending) = self.cx.binding.spec.missing_ending()
                && self.is_missed(timeline, when.as_of)
            {
                timeline.delete(when, ending)?;
                let extract = self.load.extracts.at(when.as_of);
                extract.missed += 1;
                extract.growth -= 1;
            }
            return Ok(());
        };
        let (live, load) = (timeline.live(), &mut *self.load);
        let was_live = live.is_some();
        let weighed = live.filter(|_| load.weighs_changes()).cloned();
        match timeline.observe(row, when)? {
            Effect::None => self.verdicts.unchanged += 1,
            Effect::Late(at) => self.verdicts.late.push(at),
            Effect::Edited => {
                let extract = load.extracts.at(when.as_of);
                extract.growth += i64::from(timeline.live().is_some()) - i64::from(was_live);
                if let Some((before, live)) = weighed.zip(timeline.live()) {
                    extract.count_change(self.cx.changed_values(&before.row, &live.row));
                }
            }
        }
        Ok(())
    }

    /// Deals with the key's part in old snapshots, as `late` says.
    fn splice(&mut self, timeline: &mut Timeline<'_, H>, rows: Vec<LateRow<C>>) -> Result<()> {
        let Some(last) = rows.last().map(|it| it.time) else {
            return Ok(());
        };
        if self.cx.binding.spec.late() == Late::Splice {
            self.weigh_late_rows(&timeline.versions, &rows);
        }
        let (load, was_live) = (&mut *self.load, timeline.live().is_some());
        let newest = load.state.newest;
        let loaded = LoadedSnapshots {
            instants: &load.instants,
            newest,
            has_newest: newest.is_some_and(|it| load.extracts.by_time.contains_key(&it)),
        };
        timeline.take_late(rows, loaded, &mut self.verdicts)?;
        let growth = i64::from(timeline.live().is_some()) - i64::from(was_live);
        load.extracts.at(Some(last)).growth += growth;
        Ok(())
    }

    /// The guards weigh each spliced snapshot against what held at its time, once those before it are in.
    fn weigh_late_rows(&mut self, stored: &[Version<C>], rows: &[LateRow<C>]) {
        let (cx, weighs_changes) = (self.cx, self.load.weighs_changes());
        let loaded_by = |time| self.load.instants.partition_point(|&it| it <= time);
        let is_live = |row: &&Row<C>| cx.ending(row).is_none();
        for (index, LateRow { time, row }) in rows.iter().enumerate() {
            let held = match rows[..index].last() {
                Some(it) if loaded_by(it.time) == loaded_by(*time) => {
                    it.row.as_ref().filter(is_live)
                }
                _ => live_at(stored, *time).map(|version| &version.row),
            };
            let Some(held) = held else { continue };
            let extract = self.load.extracts.at(Some(*time));
            *extract.open_then.get_or_insert(0) += 1;
            extract.missed += u64::from(row.is_none());
            if let Some(row) = row.as_ref().filter(|it| weighs_changes && is_live(it)) {
                extract.count_change(cx.changed_values(held, row));
            }
        }
    }

    /// The same as loading each snapshot in order.
    fn stacked(&mut self, timeline: &mut Timeline<'_, H>, rows: Vec<SourceRow<C>>) -> Result<()> {
        let mut rows = self.one_per_instant(rows)?;
        let is_filled = self.fill(timeline, &rows);
        let corrected = self.load.take_corrected(self.cx, &mut rows);
        self.verdicts.unchanged += u64::from(corrected.is_some());
        let last_old = self.last_old_extract();
        if let Some(last) = last_old {
            let mut late = self.late_rows(&timeline.versions, &mut rows, last);
            late.retain(|it| Some(it.time) != corrected);
            let newest = late
                .last()
                .filter(|it| Some(it.time) == self.load.state.newest);
            let newest = newest.and_then(|it| it.row.clone());
            self.splice(timeline, late)?;
            // A splice gives no stamp to the open version, so the newest snapshot's row still has to.
            if let Some(mut row) = newest.filter(|_| timeline.has_stale_stamp()) {
                self.count_edit(timeline.absorb(&mut row, Stamps::Comparable)?);
            }
        }
        let mut after = corrected
            .or(last_old)
            .map_or(Bound::Unbounded, Bound::Excluded);
        let can_miss = self.cx.binding.spec.missing_ending().is_some();
        let mut rows = rows.into_iter().peekable();
        // While the key is not live, or cannot go missing, only its own rows matter.
        while let Some(time) = match can_miss && timeline.live().is_some() {
            true => self.load.extracts.times((after, Bound::Unbounded)).next(),
            false => rows.peek().map(|(time, _)| *time),
        } {
            let row = rows.next_if(|(own, _)| *own == time).map(|(_, row)| row);
            let as_of = Some(time);
            self.follow_on(timeline, row, When { own: None, as_of })?;
            after = Bound::Excluded(time);
        }
        self.count_edit(is_filled);
        Ok(())
    }

    /// Whether a snapshot that lacks the key ends it.
    fn is_missed(&self, timeline: &Timeline<'_, H>, time: Option<Time>) -> bool {
        let is_covered = |it: &Version<C>| self.load.extracts.covers(time, &it.row);
        self.cx.binding.spec.missing_ending().is_some() && timeline.live().is_some_and(is_covered)
    }

    /// New columns are filled from the newest snapshot if that is read again with values, and else from the next.
    fn fill(&self, timeline: &mut Timeline<'_, H>, rows: &Dated<C>) -> bool {
        let (binding, newest) = (self.cx.binding, self.load.state.newest);
        if binding.transition.new_columns.is_empty() {
            return false;
        }
        for time in self.load.extracts.times(newest.unwrap_or(Time::MIN)..) {
            match rows.iter().find(|it| it.0 == time) {
                Some((_, row)) if timeline.fill(row) => return true,
                Some(_) if Some(time) == newest => {}
                None if !self.is_missed(timeline, Some(time)) => {}
                _ => return false,
            }
        }
        false
    }

    /// The last of the source's snapshots that does not simply follow on from the stored history.
    ///
    /// A splice takes in a correction of the newest one too, or it would splice against what that replaces.
    fn last_old_extract(&self) -> Option<Time> {
        let (extracts, newest) = (&self.load.extracts, self.load.state.newest?);
        let older = extracts.times(..newest).next_back()?;
        match self.cx.binding.spec.late() {
            Late::Splice => extracts.times(..=newest).next_back(),
            _ => Some(older),
        }
    }

    /// Takes out of `rows` what the snapshots up to `last` say of the key. Its absence is news only where it was
    /// live, or in the snapshot just before.
    fn late_rows(&self, stored: &[Version<C>], rows: &mut Dated<C>, last: Time) -> Vec<LateRow<C>> {
        let (extracts, mut by_time) = (&self.load.extracts, BTreeMap::new());
        let sent = &rows[..rows.partition_point(|(time, _)| *time <= last)];
        if self.cx.binding.spec.missing_ending().is_some() {
            let live = stored.iter().filter(|it| !it.deleted).flat_map(|version| {
                let times = extracts.times(version.from..);
                times
                    .take_while(|&it| it <= last && version.span().contains(it))
                    .filter(|&it| extracts.covers(Some(it), &version.row))
            });
            let next = sent
                .iter()
                .filter_map(|(time, _)| extracts.times(time + 1..).next());
            let next = next.filter(|&it| it <= last && live_at(stored, it).is_none());
            by_time.extend(live.chain(next).map(|time| (time, None)));
        }
        by_time.extend(
            rows.drain(..sent.len())
                .map(|(time, row)| (time, Some(row))),
        );
        Vec::from_iter(by_time.into_iter().map(|(time, row)| LateRow { time, row }))
    }
}
