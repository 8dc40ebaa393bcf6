//! Taking loads back from their journals, newest first.

use std::rc::Rc;

use super::groups::{Groups, keys};
use super::job::Job;
use super::journal;
use super::request::{Loaded, unknown_target};
use super::writer::Writer;
use crate::binding::Binding;
use crate::rules::edits::Decision;
use crate::rules::host::{Host, Spelling};
use crate::rules::load::{Counts, Key};
use crate::rules::undo::{self as rules, Entry, Fill, Journal, Slot, Standing};
use crate::store::{Access, Head, Ledger, Opening, Part, Store, Tables};
use crate::{Code, Error, Result, Spec};

/// Takes back the newest load that changed something; or with `load_id`, every load from that one on.
pub fn undo<S: Store>(store: &mut S, load_id: Option<i64>) -> Result<Loaded> {
    let Some(ledger) = store.find(None, Access::Write)? else {
        store.fields().ok_or_else(unknown_target)?;
        return rules::select(&[], load_id).map(|_| Loaded::default());
    };
    let first = named_or_newest(&ledger, load_id)?;
    let standings = first.map_or(Ok(Vec::new()), |first| ledger.standings(first))?;
    let (mut head, mut counts) = (ledger.head().clone(), Counts::default());
    let mut knows_newest = true;
    for load in rules::select(&standings, first)? {
        let slot = ledger.slot(load.load_id)?;
        knows_newest = slot.is_some();
        if let Some(slot) = slot {
            reverse(store, (&ledger, &head), (load, &slot), &mut counts)?;
            head.remembered = rules::remembered_without(load.load_id, slot.before, head.remembered);
        }
        ledger.mark_undone(load.load_id)?;
        ledger.forget(load.load_id)?;
    }
    // An idle load has no slot to say what the newest instant was before it.
    if !knows_newest {
        head.remembered.state.newest = ledger.instants()?.into_iter().max();
    }
    ledger.save(&head)?;
    if ledger.head().remembered.asks_for_readers() || head.remembered.asks_for_readers() {
        follow_with_readers(store, &head)?;
    }
    Ok(Loaded {
        load_id: first.unwrap_or_default(),
        counts,
        warnings: Vec::new(),
    })
}

/// The load that was named, or else the newest that changed something.
pub(super) fn named_or_newest(ledger: &impl Ledger, load_id: Option<i64>) -> Result<Option<i64>> {
    match load_id {
        Some(_) => Ok(load_id),
        // The newest edit is the last to lose its slot, so only a refusal has to search for it.
        None => {
            (ledger.undoable(0)?.first()).map_or_else(|| ledger.newest_edit(), |&it| Ok(Some(it)))
        }
    }
}

/// A dimension that is back before its first load keeps the readers that it has.
fn follow_with_readers<S: Store>(store: &mut S, head: &Head) -> Result<()> {
    let (spec, shape) = (&head.remembered.spec, head.remembered.state.shape.as_ref());
    let (Some(spec), Some(_), Some(fields)) = (spec, shape, store.fields()) else {
        return Ok(());
    };
    match Binding::of_target(Spec::parse(spec)?, &fields, shape) {
        Ok(binding)
            if binding
                .outline()
                .into_iter()
                .all(|it| binding.stored_name(it).is_some()) =>
        {
            store.provide_readers(&binding, false)
        }
        // A spec that was registered may need columns that only its first load adds or renames.
        _ => Ok(()),
    }
}

fn reverse<S: Store>(
    store: &mut S,
    (ledger, head): (&S::Ledger, &Head),
    (load, slot): (Standing, &Slot),
    counts: &mut Counts,
) -> Result<()> {
    let fields = store.fields().ok_or_else(unknown_target)?;
    let (binding, journal) = slot.bind(&fields, head.remembered.state.shape.as_ref())?;
    let (binding, renames) = (Rc::new(binding.clone()), slot.renames_back(&binding)?);
    // The target's columns may have been widened by hand, and the log's not yet.
    store.retype_log(&binding)?;
    let tables = store.open(&binding, Opening::default())?;
    let job = Job::new(&binding, tables, store.environment());
    job.enter("undoing");

    let mut journalled = binding.writable();
    journalled.retain(|&column| slot.columns.contains(&binding.columns[column].name));
    // The journal restores parents too, unless one of them has been erased since.
    let writer = Writer::new(&job, None)?.restoring(journalled, head.has_erased);
    let mut undoing = Undoing {
        job: &job,
        journal,
        writer,
        counts,
    };
    match slot.fill {
        Some(fill) => undoing.empty(fill)?,
        None => undoing.replay(ledger, load)?,
    }
    undoing.writer.finish()?;
    let logged = slot
        .renames
        .iter()
        .map(|it| (it.name.clone(), it.known.clone()));
    store.rename(&binding, &renames, &Vec::from_iter(logged))
}

struct Undoing<'a, T: Tables> {
    job: &'a Job<T>,
    journal: Journal,
    writer: Writer<'a, 'a, T>,
    counts: &'a mut Counts,
}

impl<T: Tables> Undoing<'_, T> {
    fn replay(&mut self, ledger: &impl Ledger, load: Standing) -> Result<()> {
        let chunks = journal::chunks(ledger, load)?;
        // Keys that were written together go back together, as a constraint across them may need.
        for group in chunks.chunk_by(|a, b| a.group == b.group) {
            let mut entries = Vec::new();
            for &chunk in group {
                let (more, spelling) = journal::read(ledger, &*self.job.environment, chunk)?;
                entries.extend(more.into_iter().rev().map(|entry| (entry, spelling)));
            }
            let (mut rest, mut fitted) = (&entries[..], entries.len());
            while !rest.is_empty() {
                fitted = self.take_back(&rest[..rest.len().min(2 * fitted)])?;
                rest = &rest[fitted..];
            }
        }
        Ok(())
    }

    /// Takes back as many of the entries as fit in a batch, and says how many.
    fn take_back(&mut self, entries: &[(Entry, Spelling)]) -> Result<usize> {
        self.job.batch(|batch| {
            let (cx, journal) = (&batch.cx, &self.journal);
            let key = |(entry, spelling): &(Entry, Spelling)| {
                cx.host.spelling(*spelling, || journal.key(cx, entry))
            };
            let keys: Vec<_> = entries.iter().map(key).collect::<Result<_>>()?;
            let reverse = |((entry, spelling), now): (&(Entry, Spelling), Key<_>)| {
                cx.host.spelling(*spelling, || {
                    journal.reverse(cx, entry, now.stored, now.logged)
                })
            };
            let found = batch.fetch(&Vec::from_iter(&keys))?;
            let decisions: Vec<_> = entries
                .iter()
                .zip(found)
                .map(reverse)
                .collect::<Result<_>>()?;
            decisions
                .iter()
                .for_each(|it| self.counts.count_mending(cx.binding, &it.target));
            self.job.advance(decisions.len() as u64);
            self.writer
                .write(batch, &decisions)
                .map(|()| decisions.len())
        })
    }

    /// Removes every row, provided that they are all as the first load left them.
    fn empty(&mut self, expected: Fill) -> Result<()> {
        let (job, mut found) = (self.job, Fill::default());
        let mut all = Groups::new(job, &[])?;
        all.mark_all_keys(job, Part::Target)?;
        all.mark_all_keys(job, Part::Log)?;
        all.drain(job, |batch, groups| {
            let cx = &batch.cx;
            let members = batch.fetch(&keys(groups))?.into_iter();
            let decisions: Vec<_> = members
                .map(|it| Decision::erasing(cx, it.stored, it.logged))
                .collect();
            groups.drain(..decisions.len());
            for Decision { target, log } in &decisions {
                found += self
                    .journal
                    .fill(cx, target.before.iter(), log.before.iter())?;
                self.counts.count_mending(cx.binding, target);
            }
            job.advance(decisions.len() as u64);
            self.writer.write(batch, &decisions)
        })?;
        if found == expected {
            return Ok(());
        }
        Err(Error::new(
            Code::RowsChanged,
            "rows have been changed, added or removed since the first load",
        )
        .hint("Put them back as the load left them, or drop the target and load it again."))
    }
}
