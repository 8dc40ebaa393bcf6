//! Removing one key from the target, the log, the revisions and the rejects.

use serde_json::Value as Json;

use super::batch::Batch;
use super::edit::{EarlierLoads, Edit};
use super::past::{Since, after, undoable_loads};
use super::rejects;
use super::request::Bound;
use crate::revisions::{Fingerprinter, RevisedTable, Rewind, Side};
use crate::rules::edits::Decision;
use crate::rules::load::{Counts, forget_digests};
use crate::rules::suppression::{describe_key, hash_key, require_same_key};
use crate::store::{
    Access, Head, Ledger, LoadKind, Opening, Part, RowOf, Store, SuppressedKeys, Tables,
};
use crate::{Code, Error, Result};

/// Takes the key as `{"column": value}`, and returns how many versions it had. With `suppress` the erasure is
/// listed among the loads, and the key is barred from later ones, or no longer.
pub fn erase<S: Store>(store: &mut S, key: &Json, suppress: Option<bool>) -> Result<u64> {
    let bound = Bound::to_stored(store, Access::Write)?;
    let opening = Opening {
        may_be_damaged: true,
        ..Opening::default()
    };
    let (edit, mut head) = (bound.open_to_edit(store, opening)?, bound.head.clone());
    let started_at = edit.job.environment.clock();
    // A follower may have yet to store the key's last changes.
    let suppress = suppress.or(head.remembered.state.is_followed.then_some(true));
    if let Some(suppress) = suppress {
        set_suppressed(&edit, &mut head, key, suppress)?;
    }
    let removed = edit.as_removal(|writer| {
        edit.job.batch(|batch| {
            let key = batch.cx.key_from_json(key)?;
            forget_digests(batch.cx.binding, &mut head.remembered.state, &key);
            forget_revisions(batch, &edit.ledger, &key)?;
            rejects::forget(&batch.cx, &edit.ledger, &key)?;
            let member = batch.fetch(&[&key])?.pop().unwrap_or_default();
            let decision = Decision::erasing(&batch.cx, member.stored, member.logged);
            let removed = decision.target.before.len() as u64;
            writer
                .write_unrecorded(batch, &[decision])
                .map(|()| removed)
        })
    })?;
    // No revision names the key, so the next links must look at every fact.
    head.remembered.state.links.clear();
    head.has_erased = true;
    edit.ledger.save(&head)?;
    if suppress.is_some() {
        let counts = Counts {
            removed,
            ..Counts::default()
        };
        edit.record_permanent(
            LoadKind::Erase,
            counts,
            started_at,
            EarlierLoads::StayUndoable,
        )?;
    }
    Ok(removed)
}

fn set_suppressed<S: Store>(
    edit: &Edit<S>,
    head: &mut Head,
    key: &Json,
    suppress: bool,
) -> Result<()> {
    let (job, ledger) = (&edit.job, &edit.ledger);
    if suppress && !job.keys_equal_by_bytes() {
        let message =
            "a key that has several spellings, as citext does, cannot be suppressed by its hash";
        let hint = "Erase it without suppressing it, and filter it out of the source.";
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
    let was_listed = ledger.lift(&hash)?;
    // If the key has changed, one of the other hashes may be this key's, and none would go with a new one.
    if (suppress || !was_listed)
        && let Err(change) = require_same_key(binding, state)
        && !ledger.suppressed()?.is_empty()
    {
        return Err(change);
    }
    if suppress {
        ledger.suppress(&hash)?;
        state.hashed_key = describe_key(binding);
    }
    Ok(())
}

/// Deletes the key's revisions, and takes its share out of what each slot says of all keys together.
fn forget_revisions<'b, T: Tables>(
    batch: &Batch<'_, 'b, T>,
    ledger: &dyn Ledger,
    key: &RowOf<'b, T>,
) -> Result<()> {
    let (cx, binding) = (&batch.cx, batch.cx.binding);
    let mut loads = undoable_loads(ledger, binding, 0)?;
    let slots_before = Vec::from_iter(loads.iter().map(|it| it.slot.clone()));
    let oldest = loads
        .last()
        .map(|it| Since::batch(ledger, it.slot.batches.start() - 1));
    let calls = oldest.transpose()?.map_or(Vec::new(), |it| it.calls);
    for table in Side::BOTH
        .into_iter()
        .filter_map(|it| RevisedTable::new(binding, it))
    {
        let (table, side) = (table.clone().for_reading(), table.side);
        let revisions = batch.revisions(&table, &after(0), &[key])?.concat();
        let rows = batch.rows_of(side, &[key])?.concat();
        let mut rewind = Rewind::new(cx, &table, &calls, rows, revisions.clone());
        for load in &mut loads {
            let batches = load.slot.batches.clone();
            let recorded = load.slot.recorded_mut(side);
            let own = revisions
                .iter()
                .filter(|it| batches.contains(&table.batch_of(it)));
            recorded.revisions = recorded.revisions.saturating_sub(own.count() as u64);
            // If a column is gone, or the rows were edited by hand, the first load cannot be undone anyway.
            if let Some(sum) = &mut recorded.whole_table
                && let Ok(it) = Fingerprinter::new(binding, &table, &load.names, &recorded.checked)
            {
                rewind.back_to(*batches.end());
                *sum = sum.wrapping_sub(it.sum(cx, rewind.rows())?);
            }
        }
        if !revisions.is_empty() {
            (batch.job.tables).delete(Part::revisions_of(side), &Vec::from_iter(&revisions))?;
        }
    }
    for (mut load, before) in loads.into_iter().zip(slots_before) {
        forget_digests(binding, &mut load.slot.before.state, key);
        if load.slot != before {
            ledger.replace_slot(load.load_id, &load.slot)?;
        }
    }
    Ok(())
}
