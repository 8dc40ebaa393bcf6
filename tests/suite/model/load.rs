//! A story's loads, on the dimension and on its twin.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use super::run::{Chapter, State, TwinStep};
use super::source::{Row, Source};
use super::story::{Delivery, Input};
use crate::hosts::{EDITS, Load};

/// What one load has of a source.
struct Sending {
    extracts: BTreeMap<i32, Vec<Row>>,
    /// Rows that were sent before, and are in the source again or still.
    earlier: Vec<Row>,
    /// The attributes that it lacks.
    lacking: Vec<usize>,
}

impl Sending {
    fn new(source: &mut Source, delivery: &Delivery) -> Self {
        // An erasure can empty the newest extract. The rest is then late, and cannot bring a new column.
        let has_newest = source.archive.iter().any(|it| it.instant == source.newest);
        let can_resend = has_newest || !(source.splices() && source.has_changed);
        // Under another spec, a snapshot's row may be a change although it was read before. So may any
        // row, in a column that is loaded again.
        let may_differ =
            source.setting.input != Input::Changes || source.was_ignored.contains(&true);
        if source.has_watermark() && source.has_changed && may_differ {
            source.archive.clear();
        }
        let mut extracts = source.deliver(delivery);
        let resends =
            source.has_watermark() || (delivery.resends && can_resend && !source.is_one_snapshot());
        let lacking =
            match delivery.is_archived && source.has_intervals() && !resends && !source.has_changed
            {
                true => source.strip(&mut extracts),
                false => Vec::new(),
            };
        let mut earlier = source.archive(&extracts);
        earlier.retain(|_| resends);
        Self {
            extracts,
            earlier,
            lacking,
        }
    }

    fn load(&self, source: &Source, rows: &[Row], spec: &str) -> Load {
        let as_of = self
            .extracts
            .keys()
            .next()
            .filter(|_| source.is_one_snapshot());
        Load {
            spec: Some(spec.to_owned()),
            as_of: as_of.map(i32::to_string),
            overrides: source.rehashes.then(|| "rehash: true".to_owned()),
            ..Load::of(source.table(rows))
        }
    }
}

impl Chapter<'_> {
    pub fn load(&mut self, delivery: &Delivery) -> Result<()> {
        let (spec, before) = (self.next.spec(), self.history()?.loaded());
        // The twin has no fixed first start and no watermark, and lacks no column, which must make no other difference.
        let mut plain = self.next.source.clone();
        plain.setting.has_watermark = false;
        let twin_spec = plain.spec(&self.next.former_hashes, self.twin_fixes_first_start());
        let State {
            source,
            oracle,
            twin,
            is_suppressed,
            ..
        } = &mut self.next;
        // An empty target is read into from the start, where a row and its replacement would be ambiguous.
        if source.has_watermark() && before.0.is_empty() {
            source.archive.clear();
        }
        let sending = Sending::new(source, delivery);
        let Sending {
            extracts, earlier, ..
        } = &sending;
        if source.is_one_snapshot() && extracts.is_empty() {
            return Ok(());
        }
        let new = Vec::from_iter(extracts.values().flatten().cloned());
        let rows = [&earlier[..], &new].concat();
        // Rows that a watermark reads again change nothing.
        let resent = if source.has_watermark() {
            &[][..]
        } else {
            earlier
        };
        let news = [resent, &new].concat();

        let can_split = !news.is_empty() && oracle.can_split(source, extracts);
        let batches = match source.setting.input {
            Input::Changes if can_split => news.iter().rev().map(|row| vec![row.clone()]).collect(),
            Input::Stacked if can_split && resent.is_empty() => {
                extracts.values().cloned().collect()
            }
            _ => vec![news.clone()],
        };
        for (index, batch) in batches.iter().enumerate() {
            let mut load = sending.load(&plain, batch, &twin_spec);
            load.overrides.take_if(|_| index > 0);
            twin.push(TwinStep::Load(load));
        }
        let rehashes_again = delivery.is_repeated && source.rehashes;
        if rehashes_again {
            twin.push(TwinStep::Load(sending.load(&plain, &news, &twin_spec)));
        }

        let admit =
            |rows: &[Row]| Vec::from_iter(rows.iter().filter(|it| !is_suppressed[it.key]).cloned());
        let admitted = extracts
            .iter()
            .map(|(&instant, rows)| (instant, admit(rows)));
        self.tally.undercuts += u64::from(oracle.undercuts_a_correction(&new));
        oracle.load(source, &admitted.collect(), &admit(resent), &before);
        let mut load = sending.load(source, &rows, &spec);
        let lacking = sending.lacking.iter();
        let lacking = Vec::from_iter(lacking.map(|&it| source.attributes[it].column.name.as_str()));
        load.sources[0].1 = load.sources[0].1.without(&lacking);
        let registered = self.registered.take();
        self.spec_fits = true;
        load.spec.take_if(|spec| registered.as_ref() == Some(spec));
        source.loaded(&admit(&news));

        let flawed = match delivery.flaw {
            Some(flaw) => self.load_flawed(flaw, &load, &new, &before)?,
            None => None,
        };
        let done = self.rig.load(&load)??;
        self.rig.must_be_sound()?;
        // A suppressed key's rows count as late.
        let is_any_suppressed = self.next.is_suppressed.contains(&true);
        ensure!(
            is_any_suppressed || done.counts["late"] == 0,
            "the load skipped rows as late"
        );
        let load_id = done.counts["load_id"];
        self.previews.push((load_id, done.plan));
        let state = std::mem::replace(&mut self.stored, self.next.clone());
        self.undoable
            .push((flawed.as_ref().map_or(load_id, |it| it.load_id), state));
        self.judge()?;
        let (State { source, oracle, .. }, after) = (&self.stored, self.history()?.loaded());
        oracle.judge_load(source, [&before, &after], self.tally)?;
        flawed.map_or(Ok(()), |it| it.must_differ_by_its_key_alone(&after))?;
        if rehashes_again {
            self.stored.oracle.rehash_again(&after);
            self.next.oracle.rehash_again(&after);
        }
        match delivery.is_repeated {
            true => self.repeat(&load),
            false => Ok(()),
        }
    }

    fn repeat(&mut self, load: &Load) -> Result<()> {
        let before = self.rig.table().clone();
        let counts = self.rig.must_load(load)?;
        (self.rig.table().must_equal(&before)).context("a repeat changed the table")?;
        ensure!(
            EDITS.iter().all(|edit| counts[*edit] == 0),
            "a repeat counted {counts:?}"
        );
        Ok(())
    }
}
