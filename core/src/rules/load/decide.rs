//! One key's turn in a load: its input's rules, then the integrity test, then the edits.

use std::collections::BTreeSet;

use super::Load;
use super::extracts::scope_of;
use super::report::{Action, Step, changed_values, findings};
use crate::data::row::{Cell, Row, differ};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::edits::{Decision, KeyEdits};
use crate::rules::feed::append::Appendix;
use crate::rules::feed::{self, Dated};
use crate::rules::host::Host;
use crate::rules::integrity::{self, broken_history};
use crate::rules::timeline::snapshot::no_as_of;
use crate::rules::timeline::{Verdicts, Version, settle, sightings, versions};
use crate::spec::{Input, Missing, NullKeys};
use crate::{Code, Error, Result};

/// Everything about one key.
#[derive(Debug)]
pub struct Key<C> {
    /// Its source rows, in any order, each with the position of its source in `sources`.
    pub incoming: Vec<(usize, Row<C>)>,
    pub stored: Vec<Row<C>>,
    pub logged: Vec<Row<C>>,
    /// `stored` has only its newest versions: see [`Load::narrow`].
    pub is_narrowed: bool,
    /// A feed's rows, where they only follow on from those, and `logged` is not needed.
    pub appendix: Option<Appendix<C>>,
}

impl<C> Default for Key<C> {
    fn default() -> Self {
        Self {
            incoming: Vec::new(),
            stored: Vec::new(),
            logged: Vec::new(),
            is_narrowed: false,
            appendix: None,
        }
    }
}

/// What an input's rules made of a key.
struct Ruling<C> {
    versions: Vec<Version<C>>,
    log: KeyEdits<C>,
    verdicts: Verdicts,
    /// In a feed, how many source rows changed something, provided that the versions change at all.
    effective: Option<u64>,
}

impl Load<'_> {
    /// Decides a key's edits, and if asked, explains them.
    ///
    /// A key that must be refused gets none. The error comes from [`Load::finish`], or from here once
    /// it names as many keys as it can.
    pub fn decide<H: Host>(
        &mut self,
        cx: &Context<'_, H>,
        key: Key<H::Cell>,
        plan: Option<&mut Vec<Step<H::Cell>>>,
    ) -> Result<Decision<H::Cell>> {
        let Some(any_row) = key
            .incoming
            .first()
            .map(|(_, row)| row)
            .or(key.stored.first())
        else {
            return Ok(Decision::default());
        };
        self.note_columns(cx, &key.incoming)?;
        let mut key_cells = smallvec::SmallVec::<[H::Cell; 2]>::new();
        for &column in &self.binding.key {
            key_cells.push(any_row[column].clone());
        }
        let key_row = || {
            let mut row = cx.empty_row();
            for (&column, cell) in self.binding.key.iter().zip(&key_cells) {
                row[column] = cell.clone();
            }
            row
        };
        match self.try_decide(cx, key, plan, &key_row) {
            Ok(decision) => {
                self.edited |= !decision.is_empty();
                Ok(decision)
            }
            Err(error) => {
                let key = key_row();
                let error = match error.code {
                    Code::BrokenHistory => error,
                    _ => error.blaming(&key, &self.binding.key),
                };
                self.refusal.add(cx.show_key(&key), error)?;
                Ok(Decision::default())
            }
        }
    }

    fn try_decide<H: Host>(
        &mut self,
        cx: &Context<'_, H>,
        key: Key<H::Cell>,
        plan: Option<&mut Vec<Step<H::Cell>>>,
        key_row: &impl Fn() -> Row<H::Cell>,
    ) -> Result<Decision<H::Cell>> {
        let (binding, mut key) = (self.binding, key);
        let rows = key.incoming.len() as u64;
        if let Some((_, row)) = key.incoming.first() {
            require_key(cx, row)?;
        }
        let mut stored = cx.versions(std::mem::take(&mut key.stored));
        if let Some(first) = stored.first_mut() {
            first.is_anchor = key.is_narrowed;
        }
        let damage = integrity::broken(cx, &stored).into_iter().next();
        if binding.spec.is_snapshot() {
            self.extracts.open += u64::from(stored.iter().any(Version::is_held));
        }
        if let Some(damage) = damage.as_ref().filter(|_| binding.spec.derives_intervals()) {
            return match self.leaves_alone(cx, &stored, &key.incoming) {
                true => Ok(Decision::default()),
                false => Err(broken_history(damage)),
            };
        }

        let mut ruling = self.rule(cx, &stored, key, key_row)?;
        // Rows that change nothing leave the key alone, just as a sift would have.
        let is_idle = ruling.verdicts.unchanged + ruling.verdicts.late.len() as u64 == rows
            && same_timeline(cx, &stored, &ruling.versions);
        if !is_idle || (binding.transition.refresh && damage.is_none()) {
            integrity::require_valid(cx, &ruling.versions)
                .map_err(|error| damage.as_ref().map_or(error, broken_history))?;
            settle::settle(cx, &stored, &mut ruling.versions, self.audit)?;
        }
        let has_edits = self.report(cx, &stored, &ruling, plan, key_row);
        let taken = rows - ruling.verdicts.late.len() as u64;
        self.counts.unchanged += match ruling.effective {
            _ if !has_edits => taken,
            Some(effective) => taken.saturating_sub(effective.max(1)),
            None => ruling.verdicts.unchanged,
        };

        let target = settle::edits(stored, ruling.versions);
        // Rule 2 of `docs/spec.md`: rows dated only by the clock are no news unless they change something.
        let is_dated_by_clock = binding.time.is_none() && self.dated_by_clock;
        match target.is_empty() && binding.spec.input == Input::Changes && is_dated_by_clock {
            true => Ok(target.into()),
            false => Ok(Decision {
                target,
                log: ruling.log,
            }),
        }
    }

    /// Hands a key to its input's rules.
    fn rule<H: Host>(
        &mut self,
        cx: &Context<'_, H>,
        stored: &[Version<H::Cell>],
        key: Key<H::Cell>,
        key_row: &impl Fn() -> Row<H::Cell>,
    ) -> Result<Ruling<H::Cell>> {
        let Key {
            mut incoming,
            logged,
            appendix,
            ..
        } = key;
        let read_again = self.times_read_again(cx, &incoming);
        let (mut verdicts, mut log, mut effective) =
            (Verdicts::default(), KeyEdits::default(), None);
        self.skip_the_barred(cx, stored, &mut incoming, &mut verdicts);
        let versions = match self.binding.spec.input {
            Input::Changes => {
                let changes = match appendix.filter(|_| !incoming.is_empty()) {
                    Some(appendix) => appendix.apply(cx, stored)?,
                    None => {
                        feed::apply(cx, stored, logged, self.dated(cx, incoming)?, &mut verdicts)?
                    }
                };
                (log, effective) = (changes.log, Some(changes.effective));
                changes.versions
            }
            Input::Sightings => {
                sightings::apply(cx, stored, incoming, &self.source_names, &mut verdicts)?
            }
            Input::Versions => self.prepared(cx, stored, incoming, &mut verdicts)?,
            Input::Snapshot | Input::StackedSnapshots => {
                let (versions, note) =
                    self.snapshots(cx, (stored, logged), incoming, &mut verdicts, key_row)?;
                log = note;
                versions
            }
        };
        // A row that a watermark has read again was counted when it first came.
        let late = verdicts.late.len();
        verdicts.late.retain(|time| !read_again.contains(time));
        verdicts.unchanged += (late - verdicts.late.len()) as u64;
        self.merged_starts.extend(&verdicts.merged_starts);
        Ok(Ruling {
            versions,
            log,
            verdicts,
            effective,
        })
    }

    /// Counts and explains what became of a key. Says whether any version changed.
    fn report<H: Host>(
        &mut self,
        cx: &Context<'_, H>,
        stored: &[Version<H::Cell>],
        Ruling {
            versions, verdicts, ..
        }: &Ruling<H::Cell>,
        mut plan: Option<&mut Vec<Step<H::Cell>>>,
        key_row: &impl Fn() -> Row<H::Cell>,
    ) -> bool {
        let binding = self.binding;
        // A NULL marker with nothing before it stands for NULL, which is what was sent.
        let is_misread = |column: &usize| {
            let mut markers = binding.unchanged_markers.iter();
            markers.any(|(marked, marker)| marked == column && !marker.is_null())
        };
        if let Some(column) = verdicts.unresolved.filter(is_misread) {
            self.unresolved
                .get_or_insert_with(|| (cx.show_key(&key_row()), column, 0))
                .2 += 1;
        }
        let weighs_changes = self.weighs_changes()
            && !binding.spec.is_snapshot()
            && stored.last().is_some_and(Version::is_held);
        let (mut changed, mut has_edits) = (BTreeSet::new(), false);
        findings(cx, stored, versions, |finding| {
            has_edits = true;
            self.counts.count(finding.action);
            if let Some((old, new)) = finding.old.zip(finding.new) {
                if weighs_changes {
                    changed.extend(changed_values(cx, old, new));
                }
                if finding.action == Action::Versioned {
                    self.note_opening(old, new);
                    self.note_sole_cause(old, new);
                }
            }
            if let Some(plan) = &mut plan {
                plan.push(Step {
                    key: key_row(),
                    action: finding.action,
                    valid_from: finding.at,
                    changes: finding.changes(cx),
                });
            }
        });
        if weighs_changes {
            self.extracts.at(0).count_change(changed);
        }
        self.counts.late += verdicts.late.len() as u64;
        if let Some(plan) = plan {
            plan.extend(verdicts.late.iter().map(|&at| Step {
                key: key_row(),
                action: Action::Late,
                valid_from: at,
                changes: Vec::new(),
            }));
        }
        has_edits
    }

    /// Counts as late the rows that would bring back a suppressed key or a pruned version.
    fn skip_the_barred<H: Host>(
        &self,
        cx: &Context<'_, H>,
        stored: &[Version<H::Cell>],
        incoming: &mut Vec<(usize, Row<H::Cell>)>,
        verdicts: &mut Verdicts,
    ) {
        let binding = self.binding;
        let is_suppressed =
            (incoming.first()).is_some_and(|(_, row)| self.suppressed.holds(binding, row));
        if !is_suppressed && binding.horizon.is_none() {
            return;
        }
        let is_pruned = |row: &[H::Cell], time: Time| match binding.spec.input {
            Input::StackedSnapshots => self.is_pruned(time),
            Input::Versions => {
                let next = stored.first().map(|first| first.from);
                let end = binding.marks.valid_to.map_or(next, |_| cx.stored_end(row));
                next.is_none_or(|next| time < next) && end.is_some() && end <= binding.horizon
            }
            // A feed's log has a floor of its own, and a late snapshot is skipped whole.
            _ => false,
        };
        incoming.retain(|(_, row)| {
            let time = binding.time.and_then(|column| cx.time(&row[column]));
            let is_barred = is_suppressed || time.is_some_and(|time| is_pruned(row, time));
            verdicts
                .late
                .extend(is_barred.then(|| time.or(self.as_of).unwrap_or_default()));
            !is_barred
        });
    }

    /// Whether the load has no business with a key whose stored history is broken.
    fn leaves_alone<H: Host>(
        &mut self,
        cx: &Context<'_, H>,
        stored: &[Version<H::Cell>],
        incoming: &[(usize, Row<H::Cell>)],
    ) -> bool {
        let mut live = stored.iter().filter(|version| version.is_live());
        let is_untouched = match incoming {
            [] => {
                self.binding.spec.missing == Missing::Keep
                    || live.all(|version| !self.is_covered(0, version))
            }
            rows => match (live.next(), live.next()) {
                (Some(only), None) if self.binding.spec.input == Input::Snapshot => {
                    rows.iter().all(|(_, row)| {
                        cx.ending(row).is_none() && !differ(&self.binding.compared, &only.row, row)
                    })
                }
                _ => false,
            },
        };
        self.counts.unchanged += incoming.len() as u64;
        is_untouched
    }

    /// Whether the snapshot at `extract` should hold the key that has this version.
    pub(super) fn is_covered<C: Cell>(&self, extract: Time, version: &Version<C>) -> bool {
        let scope = scope_of(self.binding, |column| version.row[column].canonical());
        self.extracts
            .by_time
            .get(&extract)
            .is_none_or(|extract| extract.covers(&scope))
    }

    pub(super) fn dated<H: Host>(
        &self,
        cx: &Context<'_, H>,
        incoming: Vec<(usize, Row<H::Cell>)>,
    ) -> Result<Dated<H::Cell>> {
        incoming
            .into_iter()
            .map(|(_, row)| Ok((cx.row_time(&row)?.or(self.as_of).ok_or_else(no_as_of)?, row)))
            .collect()
    }

    /// A key's rows in order of time, each once (rule 7).
    pub(super) fn one_per_instant<H: Host>(
        &self,
        cx: &Context<'_, H>,
        incoming: Vec<(usize, Row<H::Cell>)>,
        verdicts: &mut Verdicts,
    ) -> Result<Dated<H::Cell>> {
        let mut rows = self.dated(cx, incoming)?;
        rows.sort_by_key(|(time, _)| *time);
        for pair in rows.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            cx.require_duplicate(&pair[0].1, &pair[1].1)?;
            verdicts.unchanged += 1;
        }
        rows.dedup_by_key(|(time, _)| *time);
        Ok(rows)
    }

    fn prepared<H: Host>(
        &mut self,
        cx: &Context<'_, H>,
        stored: &[Version<H::Cell>],
        incoming: Vec<(usize, Row<H::Cell>)>,
        verdicts: &mut Verdicts,
    ) -> Result<Vec<Version<H::Cell>>> {
        let rows = self.one_per_instant(cx, incoming, verdicts)?;
        let mut dropped = 0;
        let is_dropped = |old: &Version<H::Cell>| {
            let goes = self.binding.spec.missing == Missing::Delete && self.is_covered(0, old);
            dropped += u64::from(goes);
            goes
        };
        let versions = versions::apply(cx, stored, rows, is_dropped, verdicts)?;
        self.extracts.open += stored.len() as u64;
        self.extracts.at(0).missed += dropped;
        Ok(versions)
    }
}

fn require_key<H: Host>(cx: &Context<'_, H>, row: &[H::Cell]) -> Result<()> {
    let binding = cx.binding;
    match binding.key.iter().find(|&&column| row[column].is_null()) {
        Some(&column) if binding.spec.null_keys == NullKeys::Error => Err(Error::new(
            Code::NullKey,
            format!("key column \"{}\" is NULL", binding.columns[column].name),
        )
        .hint("Filter such rows out in a view, or set null_keys: allow.")),
        _ => Ok(()),
    }
}

fn same_timeline<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    versions: &[Version<H::Cell>],
) -> bool {
    stored.len() == versions.len()
        && stored.iter().zip(versions).all(|(old, new)| {
            (old.origin, old.from, old.to, old.deleted, old.inferred)
                == (new.origin, new.from, new.to, new.deleted, new.inferred)
                && !differ(&cx.binding.data, &old.row, &new.row)
        })
}
