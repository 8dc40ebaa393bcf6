//! Removing one key from the target, the log and every journal.

use serde_json::Value as Json;

use super::batch::Batch;
use super::job::Job;
use super::journal;
use super::request::Bound;
use super::writer::Writer;
use crate::binding::Column;
use crate::binding::state::Shape;
use crate::rules::edits::Decision;
use crate::rules::host::{Host, Spelling, compare_rows};
use crate::rules::load::{Counts, forget_digests};
use crate::rules::suppression::{describe_key, hash_key, require_same_key};
use crate::rules::undo::{Entry, Journal, Slot};
use crate::store::{Access, Head, Ledger, LoadKind, Opening, RowOf, Store, Tables};
use crate::{Code, Error, Result};

/// Takes the key as `{"column": value}`, and returns how many versions it had. With `suppress` the erasure is
/// listed among the loads, and the key is barred from later ones, or no longer.
pub fn erase<S: Store>(store: &mut S, key: &Json, suppress: Option<bool>) -> Result<u64> {
    let bound = Bound::to_target(store, None, Access::Write)?;
    let (ledger, mut head) = (store.provide_ledger()?, bound.head.clone());
    let opening = Opening {
        may_be_damaged: true,
        ..Opening::default()
    };
    let job = bound.open(store, opening)?;
    let audit = job.audit(None);
    if let Some(suppress) = suppress {
        set_suppressed(&job, (&ledger, &mut head), key, suppress)?;
    }
    let mut writer = Writer::new(&job, None)?;
    let removed = job.batch(|batch| {
        let row = batch.cx.key_from_json(key)?;
        forget_digests(&job.binding, &mut head.remembered.state, &row);
        let member = batch.fetch(&[&row])?.pop().unwrap_or_default();
        let decision = Decision::erasing(&batch.cx, member.stored, member.logged);
        let rows = [decision.target.before.clone(), decision.log.before.clone()];
        let removed = rows[0].len() as u64;
        writer.write(batch, &[decision])?;
        let shape = head.remembered.state.shape.clone();
        purge_journals(batch, &ledger, shape, key, rows)?;
        Ok(removed)
    })?;
    writer.finish()?;
    // No journal names the key, so the next links must look at every fact.
    head.remembered.state.links.clear();
    head.has_erased = true;
    ledger.save(&head)?;
    if suppress.is_some() {
        let counts = Counts {
            removed,
            ..Counts::default()
        };
        bound.record_for_good((&job, &ledger), (LoadKind::Erase, audit), (counts, false))?;
    }
    Ok(removed)
}

fn set_suppressed(
    job: &Job<impl Tables>,
    (ledger, head): (&impl Ledger, &mut Head),
    key: &Json,
    suppress: bool,
) -> Result<()> {
    if suppress && !job.keys_equal_by_bytes() {
        let message =
            "a key that has several spellings, as citext does, cannot be suppressed by its hash";
        let hint = "Erase it with suppress => false, and filter it out of the source.";
        return Err(Error::new(Code::UnsupportedRelation, message).hint(hint));
    }
    let (binding, state) = (&*job.binding, &mut head.remembered.state);
    if suppress && state.salt.is_none() {
        state.salt = Some(ledger.new_salt()?);
    }
    let Some(salt) = &state.salt else {
        return Ok(());
    };
    let hash = job.batch(|batch| Ok(hash_key(binding, salt, &batch.cx.key_from_json(key)?)))?;
    let was_listed = ledger.set_suppressed(&hash, false)?;
    // If the key has changed, one of the other hashes may be this key's, and none would go with a new one.
    if (suppress || !was_listed)
        && let Err(change) = require_same_key(binding, state)
        && !ledger.suppressed()?.is_empty()
    {
        return Err(change);
    }
    if suppress {
        ledger.set_suppressed(&hash, true)?;
        state.hashed_key = describe_key(binding);
    }
    Ok(())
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
    let known = |(position, column): (usize, &Column)| {
        binding
            .logged_name(position)
            .unwrap_or(&column.name)
            .to_owned()
    };
    let mut names: Vec<String> = binding.columns.iter().enumerate().map(known).collect();
    // Lost if they were edited by hand. Then the first load cannot be undone either.
    let mut rows = Some(rows);
    let key_row = cx.key_from_json(key)?;
    for load_id in ledger.undoable(0)? {
        let Some(mut slot) = ledger.slot(load_id)? else {
            continue;
        };
        if forget_digests(binding, &mut slot.before.state, &key_row) {
            ledger.replace_slot(load_id, &slot)?;
        }
        let journal = Journal::under_names(binding, &names, &slot, shape.as_ref()).ok();
        for (entry, spelling) in take_entries(batch.job, ledger, (load_id, &slot), key)? {
            rows = rows
                .zip(journal.as_ref())
                .and_then(|([stored, logged], journal)| {
                    let reverse = || journal.reverse(cx, &entry, stored.clone(), logged.clone());
                    let Decision { target, log } = cx.host.spelling(spelling, reverse).ok()?;
                    Some([cx.edited(stored, target), cx.edited_log(logged, log)])
                });
        }
        if let (Some(fill), Some(journal), Some([stored, logged])) =
            (&mut slot.fill, &journal, &rows)
        {
            *fill -= journal.fill(cx, stored.iter(), logged.iter())?;
            ledger.replace_slot(load_id, &slot)?;
        }
        // The dimension was blank before such a load, so the key has no share in an earlier one's fingerprint.
        if slot.fill.is_some() {
            rows = Some(Default::default());
        }
        names = slot.names_before(&names);
        shape = slot.before.state.shape;
    }
    Ok(())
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
