//! Removing old logged rows, and old versions with their revisions, for good.

use super::batch::Batch;
use super::edit::EarlierLoads;
use super::groups::{Groups, keys};
use super::job::Job;
use super::past::after;
use super::recorder::insert_revisions;
use super::request::Bound;
use crate::Result;
use crate::data::time::INFINITY;
use crate::revisions::{RevisedTable, Side};
use crate::rules::edits::Decision;
use crate::rules::history::require_versions;
use crate::rules::load::{AsOf, Counts};
use crate::rules::prune::{Cutoff, Pruned};
use crate::store::{CellOf, Ledger, LoadKind, Opening, Part, Store, Tables};

/// The arguments of a pruning.
#[derive(Clone, Debug)]
pub struct Pruning {
    pub before: AsOf,
    /// The versions that had ended by then go too.
    pub versions: bool,
    pub dry_run: bool,
}

/// Returns what it removed, or with `dry_run` what it would, and any warnings.
pub fn prune<S: Store>(store: &mut S, request: &Pruning) -> Result<(Pruned, Vec<String>)> {
    Bound::run(store, None, request.dry_run, |store, bound| {
        let binding = &*bound.binding;
        require_versions(binding)?;
        let cutoff = Cutoff {
            before: request.before.resolve(binding, "before")?,
            with_versions: request.versions,
        };
        if binding.event_log().is_none() && !request.versions {
            let warning = "nothing was pruned, since only a change feed logs rows; old versions go only if asked for";
            return Ok((Pruned::default(), vec![warning.to_owned()]));
        }
        bound.require_log()?;
        if request.dry_run {
            let pruned = decide(&bound.open(store, Opening::default())?, cutoff, |_, _| {
                Ok(())
            })?;
            return Ok((pruned, Vec::new()));
        }

        let edit = bound.open_to_edit(store, Opening::default())?;
        let (started_at, mut has_edits) = (edit.job.environment.clock(), false);
        let pruned = edit.as_removal(|writer| {
            decide(&edit.job, cutoff, |batch, decisions| {
                has_edits |= decisions.iter().any(|it| !it.is_empty());
                // Otherwise every revision is about to expire.
                if binding.spec.keep_revisions().outlasts_undo() {
                    prune_revisions(batch, decisions)?;
                }
                writer.write_unrecorded(batch, decisions)
            })
        })?;
        if has_edits {
            let mut head = bound.head.clone();
            head.remembered.state.horizon = binding.horizon.max(pruned.horizon);
            // No revision names the keys, so the next links must look at every fact.
            head.remembered.state.links.clear();
            edit.ledger.save(&head)?;
            let counts = Counts {
                removed: pruned.versions,
                ..Counts::default()
            };
            edit.record_permanent(
                LoadKind::Prune,
                counts,
                started_at,
                EarlierLoads::BecomePermanent,
            )?;
        }
        Ok((pruned, Vec::new()))
    })
}

/// Decides every key, and hands each batch on.
fn decide<T: Tables>(
    job: &Job<T>,
    cutoff: Cutoff,
    mut take: impl for<'b> FnMut(&Batch<'_, 'b, T>, &[Decision<CellOf<'b, T>>]) -> Result<()>,
) -> Result<Pruned> {
    job.enter("pruning");
    let (mut all, mut pruned) = (Groups::new(job, &[])?, Pruned::default());
    all.mark_all_keys(job, Part::Target)?;
    all.drain(job, |batch, groups| {
        let members = batch.fetch(&keys(groups))?;
        groups.drain(..members.len());
        job.advance(members.len() as u64);
        let decide = |key| pruned.prune(&batch.cx, key, cutoff);
        take(
            batch,
            &members
                .into_iter()
                .map(decide)
                .collect::<Result<Vec<_>>>()?,
        )
    })?;
    Ok(pruned)
}

/// Leaves no earlier state of these keys with a version that starts before their first one that stays.
fn prune_revisions<'b, T: Tables>(
    batch: &Batch<'_, 'b, T>,
    decisions: &[Decision<CellOf<'b, T>>],
) -> Result<()> {
    let (cx, table) = (&batch.cx, RevisedTable::of_target(batch.cx.binding));
    let pruned = decisions
        .iter()
        .map(|it| &it.target)
        .filter(|it| it.has_deletes());
    let pruned = Vec::from_iter(pruned);
    let keys = Vec::from_iter(pruned.iter().filter_map(|it| it.any_row()));
    let mut done = 0;
    while done < keys.len() {
        let found = batch.revisions(&table, &after(0), &keys[done..])?;
        let (mut deleted, mut cut) = (Vec::new(), Vec::new());
        for (edits, revisions) in pruned[done..].iter().zip(&found) {
            let first_kept = edits.after.first().and_then(|it| cx.start(&it.row));
            let first_kept = first_kept.unwrap_or(INFINITY);
            for revision in revisions
                .iter()
                .filter(|it| table.reaches_before(cx, it, first_kept))
            {
                deleted.push(revision);
                cut.extend(table.remainder(cx, revision, first_kept)?);
            }
        }
        if !deleted.is_empty() {
            batch.job.tables.delete(Part::Revisions, &deleted)?;
        }
        insert_revisions(batch, Side::Target, &table, &cut)?;
        done += found.len();
    }
    Ok(())
}
