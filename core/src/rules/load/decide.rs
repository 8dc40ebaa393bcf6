//! One key's turn in a load: its input's rules, then the integrity test, then the counts and the edits.

use std::collections::BTreeSet;

use smallvec::SmallVec;

use super::Load;
use super::rejects::is_bad_row;
use super::report::{Action, Finding, Step};
use crate::data::row::{Address, Cell, Row, differ};
use crate::rules::context::Context;
use crate::rules::edits::{Decision, KeyEdits};
use crate::rules::feed::append::Appended;
use crate::rules::feed::history;
use crate::rules::host::Host;
use crate::rules::integrity::{Violation, broken_history};
use crate::rules::source_row::{Dated, SourceRow};
use crate::rules::timeline::{Proposal, Verdicts, Version, settle, sightings, versions};
use crate::spec::{Input, Missing};
use crate::{Code, Error, Result};

/// Everything about one key.
#[derive(Debug)]
pub struct Key<C> {
    /// Its source rows, in any order.
    pub incoming: Vec<SourceRow<C>>,
    pub stored: Vec<Row<C>>,
    pub logged: Vec<Row<C>>,
    /// `stored` has only its newest versions: see [`Load::narrow`].
    pub is_narrowed: bool,
    /// A feed's rows, where they only follow on from those, and `logged` is not needed.
    pub appended: Option<Appended<C>>,
    /// It has a bad row, so none of its rows is taken, and it is not missing.
    pub is_set_aside: bool,
}

impl<C> Default for Key<C> {
    fn default() -> Self {
        Self {
            incoming: Vec::new(),
            stored: Vec::new(),
            logged: Vec::new(),
            is_narrowed: false,
            appended: None,
            is_set_aside: false,
        }
    }
}

impl<C: Cell> Key<C> {
    /// What it takes to set the key aside once the rules have taken its rows. `None` if none of them can be bad,
    /// as with most keys.
    fn spare(&self, cx: &Context<'_, impl Host<Cell = C>>) -> Option<Self> {
        let binding = cx.binding;
        let may_be_bad = match &self.incoming[..] {
            [] => false,
            [(_, row)] => {
                !binding.fixed.is_empty()
                    || binding.key.iter().any(|&it| row[it].is_null())
                    || cx.row_time(row).is_err()
            }
            _ => true,
        };
        may_be_bad.then(|| Self {
            incoming: self.incoming.clone(),
            logged: match binding.transition.refresh {
                true => self.logged.clone(),
                false => Vec::new(),
            },
            is_set_aside: true,
            ..Self::default()
        })
    }
}

/// A load at work on one key.
pub(super) struct KeyLoad<'k, 'a, H: Host> {
    pub load: &'k mut Load<'a>,
    pub cx: &'k Context<'k, H>,
    /// The key's cells. Few keys need a whole row for them.
    key: SmallVec<[H::Cell; 2]>,
    pub stored: Vec<Version<H::Cell>>,
    source_rows: u64,
    /// See [`Key::is_set_aside`].
    pub is_set_aside: bool,
    pub verdicts: Verdicts,
}

impl Load<'_> {
    /// Decides a key's edits, and if asked, explains them.
    ///
    /// A key that must be refused gets none. The error comes from [`Load::finish`], or from here once
    /// it names as many keys as it can.
    pub fn decide<H: Host>(
        &mut self,
        cx: &Context<'_, H>,
        mut key: Key<H::Cell>,
        plan: Option<&mut Vec<Step<H::Cell>>>,
    ) -> Result<Decision<H::Cell>> {
        if key.is_set_aside {
            self.rejects
                .add_key(cx, &std::mem::take(&mut key.incoming), None)?;
        }
        let mut spare = None;
        if self.streamed.is_none() {
            spare = key.spare(cx);
            // The rules know nothing of a source row's line, which would pass for a stored row's address.
            (key.incoming.iter_mut()).for_each(|(_, row)| row.address = Address::default());
        }
        let sent = key.incoming.first().map(|(_, row)| row);
        let Some(any_row) = sent.or(key.stored.first()) else {
            return Ok(Decision::default());
        };
        self.note_columns(cx, &key.incoming)?;
        let cells = cx.binding.key.iter().map(|&it| any_row[it].clone());
        let mut one = KeyLoad {
            load: self,
            cx,
            key: cells.collect(),
            stored: cx.versions(std::mem::take(&mut key.stored)),
            source_rows: key.incoming.len() as u64,
            is_set_aside: key.is_set_aside,
            verdicts: Verdicts::default(),
        };
        if let Some(first) = one.stored.first_mut() {
            first.is_anchor = key.is_narrowed;
        }
        let is_open = cx.binding.spec.is_snapshot() && one.stored.iter().any(Version::is_held);
        one.load.extracts.open += u64::from(is_open);
        let mut plan = plan;
        let decision = match (one.decide(key, plan.as_deref_mut()), spare) {
            (Err(error), Some(spare)) if is_bad_row(&error) => one.set_aside(error, spare, plan),
            (decided, _) => decided,
        };
        let decision = decision.or_else(|error| one.refuse(error))?;
        self.edited |= !decision.is_empty();
        Ok(decision)
    }
}

impl<C: Cell, H: Host<Cell = C>> KeyLoad<'_, '_, H> {
    fn decide(&mut self, mut key: Key<C>, plan: Option<&mut Vec<Step<C>>>) -> Result<Decision<C>> {
        if let Some(start) = self.start_of_new_key(&key).filter(|_| plan.is_none()) {
            return self.add_new_key(key.incoming.swap_remove(0).1, start);
        }
        let spec = &self.cx.binding.spec;
        if let Some((_, row)) = key.incoming.first()
            && let Some(message) = self.cx.null_key(row)
        {
            let hint = "Give such rows a key, or set null_keys: allow.";
            return Err(Error::new(Code::NullKey, message).hint(hint));
        }
        // Only a change of the spec or the columns has business with every key.
        if self.is_set_aside && !self.cx.binding.transition.refresh {
            return Ok(Decision::default());
        }
        let stored = Some(&self.stored).filter(|it| !it.is_empty());
        let damage = stored.and_then(|it| self.cx.breaches(it).into_iter().next());
        if let Some(damage) = damage.as_ref().filter(|_| spec.derives_intervals()) {
            return self.pass_over(&key.incoming, damage);
        }
        let mut proposal = self.propose(key)?;
        self.settle(&mut proposal.versions, damage)?;
        self.report(&proposal.versions, plan);
        Ok(self.edits(proposal))
    }

    /// Rejects the key's rows, and decides it again without them.
    fn set_aside(
        &mut self,
        error: Error,
        mut spare: Key<C>,
        plan: Option<&mut Vec<Step<C>>>,
    ) -> Result<Decision<C>> {
        let error = error.blaming(&self.key_row(), &self.cx.binding.key);
        let rows = std::mem::take(&mut spare.incoming);
        self.load.rejects.add_key(self.cx, &rows, Some(&error))?;
        (self.is_set_aside, self.source_rows, self.verdicts) = (true, 0, Verdicts::default());
        match self.stored.is_empty() {
            true => Ok(Decision::default()),
            false => self.decide(spare, plan),
        }
    }

    fn refuse(&mut self, mut error: Error) -> Result<Decision<C>> {
        let key = self.key_row();
        if error.code != Code::BrokenHistory {
            error = error.blaming(&key, &self.cx.binding.key);
        }
        self.load.refusal.add(self.cx.show_key(&key), error)?;
        Ok(Decision::default())
    }

    /// A row that holds nothing but the key.
    pub fn key_row(&self) -> Row<C> {
        let mut row = self.cx.empty_row();
        for (&column, cell) in self.cx.binding.key.iter().zip(&self.key) {
            row[column] = cell.clone();
        }
        row
    }

    /// Leaves alone a key whose stored history is broken, or fails if the load has business with it.
    fn pass_over(&mut self, incoming: &[SourceRow<C>], damage: &Violation) -> Result<Decision<C>> {
        let (cx, binding) = (self.cx, self.cx.binding);
        let live = Vec::from_iter(self.stored.iter().filter(|it| it.is_live()));
        let is_missed = |it: &&Version<C>| self.load.extracts.covers(None, &it.row);
        let is_untouched = match (incoming, &live[..]) {
            ([], _) if self.is_set_aside => true,
            ([], _) => binding.spec.missing == Missing::Keep || !live.iter().any(is_missed),
            (rows, [only]) if binding.spec.input == Input::Snapshot => {
                rows.iter().all(|(_, row)| {
                    cx.ending(row).is_none() && !differ(&binding.compared, &only.row, row)
                })
            }
            _ => false,
        };
        if !is_untouched {
            return Err(broken_history(damage));
        }
        self.load.counts.unchanged += self.source_rows;
        Ok(Decision::default())
    }

    /// Hands the key to its input's rules.
    fn propose(&mut self, key: Key<C>) -> Result<Proposal<C>> {
        let (cx, mut rows) = (self.cx, key.incoming);
        let read_again = self.load.times_read_again(cx, &rows);
        self.skip_the_barred(&mut rows);
        let (load, stored, verdicts) = (&*self.load, &self.stored, &mut self.verdicts);
        let proposal = match (cx.binding.spec.input, key.appended) {
            (Input::Changes, Some(appended)) if !rows.is_empty() => {
                appended.apply(cx, stored, verdicts)?
            }
            (Input::Changes, _) => history::apply(
                cx,
                stored,
                key.logged,
                cx.dated(rows, load.as_of)?,
                verdicts,
            )?,
            (Input::Sightings, _) => {
                sightings::apply(cx, stored, rows, &load.source_names, verdicts)?.into()
            }
            (Input::Versions, _) => self.prepared_versions(rows)?.into(),
            (Input::Snapshot | Input::StackedSnapshots, _) => self.snapshots(rows, key.logged)?,
        };
        // A row that a watermark has read again was counted when it first came.
        let verdicts = &mut self.verdicts;
        let again = verdicts.late.extract_if(.., |it| read_again.contains(it));
        verdicts.unchanged += again.count() as u64;
        self.load.merged_starts.extend(&verdicts.merged_starts);
        Ok(proposal)
    }

    /// Counts as late the rows that would bring back a suppressed key or a pruned version.
    fn skip_the_barred(&mut self, rows: &mut Vec<SourceRow<C>>) {
        let (cx, binding, load) = (self.cx, self.cx.binding, &*self.load);
        let is_suppressed = rows
            .first()
            .is_some_and(|(_, row)| load.suppressed.holds(binding, row));
        if !is_suppressed && binding.horizon.is_none() {
            return;
        }
        let is_pruned = |row: &[C], time| match binding.spec.input {
            Input::StackedSnapshots => load.is_pruned(time),
            Input::Versions => {
                let next = self.stored.first().map(|first| first.from);
                let end = binding.marks.valid_to.map_or(next, |_| cx.stored_end(row));
                next.is_none_or(|next| time < next) && end.is_some() && end <= binding.horizon
            }
            // A feed's log knows what was pruned of it, and a late snapshot is skipped whole.
            _ => false,
        };
        let is_barred =
            |row: &[C]| is_suppressed || cx.own_time(row).is_some_and(|it| is_pruned(row, it));
        for (_, row) in rows.extract_if(.., |(_, row)| is_barred(row)) {
            let time = cx.own_time(&row).or(load.as_of);
            self.verdicts.late.push(time.unwrap_or_default());
        }
    }

    fn prepared_versions(&mut self, rows: Vec<SourceRow<C>>) -> Result<Vec<Version<C>>> {
        let (cx, rows) = (self.cx, self.one_per_instant(rows)?);
        let extracts = &mut self.load.extracts;
        let can_drop = cx.binding.spec.missing == Missing::Delete && !self.is_set_aside;
        let is_dropped = |old: &Version<C>| can_drop && extracts.covers(None, &old.row);
        let versions = versions::apply(cx, &self.stored, rows, is_dropped, &mut self.verdicts)?;
        let kept = versions.iter().filter(|it| it.origin.is_some()).count();
        extracts.open += self.stored.len() as u64;
        extracts.at(None).missed += (self.stored.len() - kept) as u64;
        Ok(versions)
    }

    /// The key's rows in order of time, each once (rule 7 of `docs/spec.md`).
    pub fn one_per_instant(&mut self, rows: Vec<SourceRow<C>>) -> Result<Dated<C>> {
        let mut rows = self.cx.dated(rows, self.load.as_of)?;
        rows.sort_by_key(|(time, _)| *time);
        for [(_, a), (_, b)] in rows.array_windows().filter(|[a, b]| a.0 == b.0) {
            self.cx.require_duplicate(a, b)?;
            self.verdicts.unchanged += 1;
        }
        rows.dedup_by_key(|(time, _)| *time);
        Ok(rows)
    }

    /// Tests the proposed versions, and fills in their bookkeeping.
    fn settle(&self, versions: &mut [Version<C>], damage: Option<Violation>) -> Result<()> {
        let (cx, stored, verdicts) = (self.cx, &self.stored, &self.verdicts);
        let outline = |it: &Version<C>| (it.origin, it.span(), it.deleted, it.inferred);
        let is_same = |(old, new): (&Version<C>, &Version<C>)| {
            outline(old) == outline(new) && !differ(&cx.binding.data, &old.row, &new.row)
        };
        // Rows that change nothing leave the key alone, just as a sift would have.
        let is_idle = verdicts.unchanged + verdicts.late.len() as u64 == self.source_rows
            && stored.len() == versions.len()
            && stored.iter().zip(&*versions).all(is_same);
        if is_idle && (!cx.binding.transition.refresh || damage.is_some()) {
            return Ok(());
        }
        cx.require_valid(versions)
            .map_err(|it| damage.as_ref().map_or(it, broken_history))?;
        cx.settle(stored, versions, self.load.audit)
    }

    /// Counts and explains what became of the key and its rows.
    fn report(&mut self, versions: &[Version<C>], plan: Option<&mut Vec<Step<C>>>) {
        let (cx, binding, verdicts) = (self.cx, self.cx.binding, &self.verdicts);
        let findings = cx.findings(&self.stored, versions);
        if let Some(plan) = plan {
            let late = verdicts
                .late
                .iter()
                .map(|&at| Finding::at(Action::Late, at));
            let all = findings.iter().cloned().chain(late);
            plan.extend(all.map(|it| cx.step(self.key_row(), it)));
        }
        // A NULL marker with nothing before it stands for NULL, which is what was sent.
        for (column, marker) in &binding.unchanged_markers {
            if verdicts.unresolved == Some(*column) && !marker.is_null() {
                let key = cx.show_key(&self.key_row());
                self.load.warnings.note_unresolved(key, *column);
            }
        }

        let (load, taken) = (
            &mut *self.load,
            self.source_rows - verdicts.late.len() as u64,
        );
        load.counts.late += verdicts.late.len() as u64;
        load.counts.unchanged += match binding.spec.input {
            _ if findings.is_empty() => taken,
            Input::Changes => taken.saturating_sub(verdicts.effective.max(1)),
            _ => verdicts.unchanged,
        };
        for Finding {
            action, old, new, ..
        } in &findings
        {
            load.counts.count(*action);
            if let (Action::Versioned, Some(old), Some(new)) = (action, old, new) {
                load.warnings.note_version(binding, old, new);
            }
        }
        // A snapshot's changes are weighed extract by extract.
        let is_open = self.stored.last().is_some_and(Version::is_held);
        if is_open && load.weighs_changes() && !binding.spec.is_snapshot() {
            let pairs = findings.iter().filter_map(|it| it.old.zip(it.new));
            let changed = pairs.flat_map(|(old, new)| cx.changed_values(old, new));
            let changed = BTreeSet::from_iter(changed);
            load.extracts.at(None).count_change(changed);
        }
    }

    fn edits(&mut self, Proposal { versions, mut log }: Proposal<C>) -> Decision<C> {
        let target = settle::edits(std::mem::take(&mut self.stored), versions);
        // Rule 2 of `docs/spec.md`: rows dated only by the clock are no news unless they change something.
        let is_dated_by_clock = self.cx.binding.time.is_none() && self.load.dated_by_clock;
        if is_dated_by_clock && self.cx.binding.spec.input == Input::Changes && target.is_empty() {
            log = KeyEdits::default();
        }
        Decision { target, log }
    }
}
