//! The one way out for edits: to the target, the log and the revisions, checking that they came out as decided.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use super::batch::Batch;
use super::held::Held;
use super::job::Job;
use super::parents::{self, Orphans};
use super::recorder::Recorder;
use crate::Result;
use crate::data::row::Row;
use crate::revisions::sum_of_hashes;
use crate::rules::edits::{Decision, KeyEdits};
use crate::rules::timeline::surrogate;
use crate::store::{Carrier, CellOf, Lookup, Part, Scanned, Tables, altered, miscounted};

pub(super) struct Writer<'w, 'r, T: Tables> {
    job: &'w Job<T>,
    recorder: &'w mut Recorder<'r>,
    /// The target's columns that an insert sets. The others get their defaults.
    inserted: Vec<usize>,
    orphans: Option<Orphans<T>>,
    held: Option<Held<T>>,
    has_written: bool,
    has_deleted: bool,
}

impl<'w, 'r, T: Tables> Writer<'w, 'r, T> {
    pub fn new(job: &'w Job<T>, recorder: &'w mut Recorder<'r>) -> Result<Self> {
        Ok(Self {
            job,
            recorder,
            inserted: job.binding.managed.clone(),
            orphans: Orphans::new(job)?,
            held: None,
            has_written: false,
            has_deleted: false,
        })
    }

    /// In a blank dimension every child is itself new, so none need be looked for.
    pub fn start_blank(&mut self) {
        self.recorder.start_blank(self.job.limits.first_keys);
        (self.orphans.iter_mut()).for_each(|it| it.seeks_children = false);
    }

    /// For a target that the load has created, where no constraint can need a parent to come before its children.
    /// Its versions may then be held back until [`Writer::release`].
    pub fn hold_for_parents(&mut self) -> Result<()> {
        self.held = Held::new(self.job)?;
        Ok(())
    }

    pub fn release(&mut self) -> Result<()> {
        let waiting = self.held.take().zip(self.orphans.as_mut());
        waiting.map_or(Ok(()), |(held, orphans)| held.insert(self.job, orphans))
    }

    /// Makes inserts set these columns, and no others.
    pub fn inserting(self, inserted: Vec<usize>) -> Self {
        Self { inserted, ..self }
    }

    /// Writes `parent` columns as they are given, and repoints none.
    pub fn leaving_parents(self) -> Self {
        Self {
            orphans: None,
            ..self
        }
    }

    /// Makes inserts set these columns too.
    pub fn also_insert(&mut self, columns: &[usize]) {
        self.inserted.extend(columns);
    }

    /// Like [`Writer::write`], for new versions that are yet to get their keys from a sequence.
    pub fn write_numbered<'b>(
        &mut self,
        batch: &Batch<'_, 'b, T>,
        decisions: &mut [Decision<CellOf<'b, T>>],
    ) -> Result<()> {
        let after = decisions.iter_mut().flat_map(|it| &mut it.target.after);
        let new = after.filter(|it| it.origin.is_none()).map(|it| &mut it.row);
        surrogate::number(&batch.cx, new, |count| self.job.tables.next_ids(count))?;
        self.write(batch, decisions)
    }

    /// Each key may come only once.
    pub fn write<'b>(
        &mut self,
        batch: &Batch<'_, 'b, T>,
        decisions: &[Decision<CellOf<'b, T>>],
    ) -> Result<()> {
        self.write_unrecorded(batch, decisions)?;
        // After the writes, which a server may be working on meanwhile.
        self.recorder.take(batch, decisions)
    }

    /// Like [`Writer::write`], but leaves no revision: for rows that are to go for good.
    pub fn write_unrecorded<'b>(
        &mut self,
        batch: &Batch<'_, 'b, T>,
        decisions: &[Decision<CellOf<'b, T>>],
    ) -> Result<()> {
        let edited: Vec<_> = decisions
            .iter()
            .map(|it| &it.target)
            .filter(|it| !it.is_empty())
            .collect();
        self.has_written |= !edited.is_empty();
        if !self.has_deleted && edited.iter().any(|it| it.has_deletes()) {
            self.job.tables.retire_ids()?;
            self.has_deleted = true;
        }
        match &mut self.held {
            Some(held) => held.add(batch, &edited)?,
            None => write_part(batch, Part::Target, &edited, &self.inserted)?,
        }
        if let Some(log) = &self.job.binding.log {
            let edited: Vec<_> = decisions
                .iter()
                .map(|it| &it.log)
                .filter(|it| !it.is_empty())
                .collect();
            write_part(batch, Part::Log, &edited, &log.columns)?;
        }
        if self.job.tables.nature().has_triggers {
            verify(batch, &edited)?;
        }
        match self.orphans.as_mut().filter(|_| self.held.is_none()) {
            Some(orphans) => orphans.note(
                batch,
                &Vec::from_iter(edited.iter().filter_map(|it| it.any_row())),
            ),
            None => Ok(()),
        }
    }

    /// Whether new keys' versions may go past the writer, since it would do no more than [`Writer::note_copied`].
    pub fn can_copy(&self) -> bool {
        self.recorder.is_large_first_load() && self.orphans.is_none() && self.job.tables.can_copy()
    }

    /// Takes note of such a version, given the canonical bytes of its cells.
    #[inline]
    pub fn note_copied<'c>(&mut self, cell: impl Fn(usize) -> &'c [u8]) {
        self.recorder.add_to_first_load(cell);
    }

    /// Repoints parents. Says whether any version was written.
    pub fn finish(mut self) -> Result<bool> {
        if let Some(orphans) = self.orphans.take() {
            parents::repoint(self.job, orphans, |batch, decisions| {
                self.write(batch, decisions)
            })?;
        }
        Ok(self.has_written)
    }
}

/// Deletes come first and inserts last, so that no constraint sees an overlap on the way.
fn write_part<'b, T: Tables>(
    batch: &Batch<'_, 'b, T>,
    part: Part,
    all_edits: &[&KeyEdits<CellOf<'b, T>>],
    inserted: &[usize],
) -> Result<()> {
    let (cx, tables) = (&batch.cx, &batch.job.tables);
    let expect = |planned: usize, write: &dyn Fn() -> Result<u64>| {
        let done = if planned == 0 { 0 } else { write()? };
        // Rules and triggers can miscount, so there the rows themselves are checked.
        if planned as u64 == done || (part == Part::Target && tables.nature().has_triggers) {
            return Ok(());
        }
        Err(miscounted(planned as u64, done))
    };
    let with_deletes = all_edits.iter().filter(|it| it.has_deletes());
    let deletes: Vec<_> = with_deletes.flat_map(|it| it.deletes()).collect();
    expect(deletes.len(), &|| tables.delete(part, &deletes))?;

    // Closing a version is kept apart from changing its values, so that it sets only its few columns.
    let mut rounds: BTreeMap<(usize, bool), (BTreeSet<usize>, Vec<_>)> = BTreeMap::new();
    for edits in all_edits.iter().filter(|it| it.updates().next().is_some()) {
        for (update, round) in edits.updates().zip(cx.update_rounds(edits)) {
            let changes_values = update
                .changed
                .iter()
                .any(|&it| cx.binding.columns[it].role.is_loaded());
            let (columns, rows) = rounds.entry((round, changes_values)).or_default();
            columns.extend(update.changed);
            rows.push([update.old, update.new]);
        }
    }
    for (columns, rows) in rounds.into_values() {
        let columns = Vec::from_iter(columns);
        expect(rows.len(), &|| tables.update(part, &columns, &rows))?;
    }
    let inserts: Vec<_> = all_edits.iter().flat_map(|it| it.inserts()).collect();
    expect(inserts.len(), &|| tables.insert(part, inserted, &inserts))
}

/// Reads the keys back, and refuses the load if a trigger changed anything that the timeline rests on.
fn verify<'b, T: Tables>(
    batch: &Batch<'_, 'b, T>,
    all_edits: &[&KeyEdits<CellOf<'b, T>>],
) -> Result<()> {
    let (cx, binding) = (&batch.cx, batch.cx.binding);
    let essential = binding.essential();
    let keys: Vec<&Row<_>> = all_edits.iter().filter_map(|it| it.any_row()).collect();
    let mut found: Vec<Vec<Row<_>>> = vec![Vec::new(); keys.len()];
    let columns = &[&essential[..], &binding.outline()].concat();
    let lookup = Lookup {
        part: Part::Target,
        columns,
        stored: &binding.key,
        given: &binding.key,
        rows: &keys,
        conditions: &[],
        newest: None,
    };
    let mut start = Vec::new();
    batch.job.tables.look_up(&lookup, |position, row| {
        // Older versions are dropped as they come, so that they take no room in the batch.
        start.clear();
        row.encode(binding.marks.valid_from, &mut start)?;
        let newer_than = all_edits[position].newer_than;
        if newer_than.is_none() || binding.axis.read(&start, &binding.zone) > newer_than {
            found[position].push(T::Carrier::keep(cx.host, row, columns)?);
        }
        Ok(ControlFlow::Continue(()))
    })?;
    for ((mut stored, edits), key) in found.into_iter().zip(all_edits).zip(keys) {
        cx.keep_versions(&mut stored, None);
        let differs = |columns: &[usize]| {
            sum_of_hashes(columns, stored.iter())
                != sum_of_hashes(columns, edits.after.iter().map(|it| &it.row))
        };
        if differs(&essential) {
            let what = match essential.iter().find(|&&column| differs(&[column])) {
                Some(&column) if stored.len() == edits.after.len() => {
                    format!("column \"{}\"", binding.columns[column].name)
                }
                _ => "the rows".to_owned(),
            };
            return Err(altered(format!(
                "a trigger or rule changed {what} of key {}",
                cx.show_key(key)
            )));
        }
    }
    Ok(())
}
