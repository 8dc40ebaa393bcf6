//! Removing one key from the target, the log and every journal.

use serde_json::Value as Json;

use super::batch::Batch;
use super::job::Job;
use super::journal;
use super::request::Bound;
use super::writer::Writer;
use crate::Result;
use crate::binding::Binding;
use crate::binding::state::Shape;
use crate::data::row::Row;
use crate::rules::host::{Host, Spelling, compare_rows};
use crate::rules::revision::{Decision, Revision};
use crate::rules::undo::{Entry, Journal, Slot};
use crate::store::{Access, Head, Ledger, Opening, RowOf, Store, Tables};

/// Takes the key as `{"column": value}`, and returns how many versions it had.
pub fn erase<S: Store>(store: &mut S, key: &Json) -> Result<u64> {
    let Bound {
        ledger,
        head,
        binding,
        ..
    } = Bound::to_target(store, None, Access::Write)?;
    let opening = Opening {
        source: None,
        with_log: true,
        may_be_damaged: true,
    };
    let job = Job::new(
        &binding,
        store.open(&binding, opening)?,
        store.environment(),
    );
    let mut writer = Writer::new(&job, None)?;
    let removed = job.batch(|batch| {
        let member = batch
            .fetch(&[&batch.cx.key_from_json(key)?])?
            .pop()
            .unwrap_or_default();
        let decision = Decision::erasing(&batch.cx, member.stored, member.logged);
        let rows = [decision.target.before.clone(), decision.log.before.clone()];
        let removed = rows[0].len() as u64;
        writer.write(batch, &[decision])?;
        if let Some(ledger) = &ledger {
            purge_journals(
                batch,
                ledger,
                head.remembered.state.shape.clone(),
                key,
                rows,
            )?;
        }
        Ok(removed)
    })?;
    writer.finish()?;
    ledger.map_or(Ok(()), |ledger| {
        ledger.save(&Head {
            has_erased: true,
            ..head
        })
    })?;
    Ok(removed)
}

/// A first load may have one fingerprint for all its keys. This key's share is taken out of that, and
/// is found by following its rows back through the later loads.
fn purge_journals<'b, T: Tables>(
    batch: &Batch<'_, 'b, T>,
    ledger: &impl Ledger,
    mut shape: Option<Shape>,
    key: &Json,
    rows: [Vec<RowOf<'b, T>>; 2],
) -> Result<()> {
    let (cx, binding) = (&batch.cx, batch.cx.binding);
    let known = |(position, column): (usize, &crate::binding::Column)| {
        binding
            .logged_name(position)
            .unwrap_or(&column.name)
            .to_owned()
    };
    let mut names: Vec<String> = binding.columns.iter().enumerate().map(known).collect();
    // Lost if they were edited by hand. Then the first load cannot be undone either.
    let mut rows = Some(rows);
    for load_id in ledger.undoable(0)? {
        let Some(mut slot) = ledger.slot(load_id)? else {
            continue;
        };
        let journal = Journal::under_names(binding, &names, &slot, shape.as_ref()).ok();
        for (entry, spelling) in take_entries(batch.job, ledger, (load_id, &slot), key)? {
            rows = rows
                .zip(journal.as_ref())
                .and_then(|([stored, logged], journal)| {
                    let reverse = || journal.reverse(cx, &entry, stored.clone(), logged.clone());
                    let Decision { target, log } = cx.host.spelling(spelling, reverse).ok()?;
                    Some([
                        revised(binding, stored, target),
                        revised(binding, logged, log),
                    ])
                });
        }
        if let (Some(fill), Some(journal), Some([stored, logged])) =
            (&mut slot.fill, &journal, &rows)
        {
            *fill -= journal.fill(cx, stored.iter(), logged.iter())?;
            ledger.replace_slot(load_id, &slot)?;
        }
        for rename in &slot.renames {
            names
                .iter_mut()
                .filter(|it| **it == rename.name)
                .for_each(|it| it.clone_from(&rename.known));
        }
        shape = slot.before.state.shape;
    }
    Ok(())
}

/// A key's rows once a revision of some of them is made.
fn revised<C: crate::data::row::Cell>(
    binding: &Binding,
    mut rows: Vec<Row<C>>,
    revision: Revision<C>,
) -> Vec<Row<C>> {
    if revision.is_empty() {
        return rows;
    }
    let start = |row: &Row<C>| {
        binding
            .axis
            .read(row[binding.marks.valid_from].canonical(), &binding.zone)
    };
    rows.retain(|row| revision.floor.is_some() && start(row) <= revision.floor);
    rows.extend(revision.after.into_iter().map(|it| it.row));
    rows
}

/// Removes the key's entries from a load's journal, and returns them, newest first.
fn take_entries(
    job: &Job<impl Tables>,
    ledger: &impl Ledger,
    (load_id, slot): (i64, &Slot),
    key: &Json,
) -> Result<Vec<(Entry, Spelling)>> {
    let (journal, mut taken) = (Journal::of_keys(&job.binding, slot), Vec::new());
    for chunk in ledger.chunks(load_id)? {
        job.batch(|batch| {
            let cx = &batch.cx;
            let (key, (entries, spelling)) = (
                cx.key_from_json(key)?,
                journal::read(ledger, &*job.environment, chunk)?,
            );
            let (before, mut others) = (taken.len(), Vec::with_capacity(entries.len()));
            // All are read before any is compared, so that a store can order them in one go.
            let key_of = |entry| cx.host.spelling(spelling, || journal.key(cx, entry));
            let keys: Vec<_> = entries.iter().map(key_of).collect::<Result<_>>()?;
            for (entry, its_key) in entries.into_iter().zip(keys) {
                match compare_rows(cx.host, &cx.binding.key, &its_key, &key).is_eq() {
                    true => taken.push((entry, spelling)),
                    false => others.push(entry),
                }
            }
            if taken.len() > before {
                journal::rewrite(ledger, chunk, &others, spelling)
            } else {
                Ok(())
            }
        })?;
    }
    Ok(taken)
}
