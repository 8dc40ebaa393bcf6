//! Removing old logged rows, and old versions, for good.

use super::groups::{Groups, keys};
use super::request::Bound;
use super::writer::Writer;
use crate::Result;
use crate::rules::history::require_versions;
use crate::rules::load::{AsOf, Counts};
use crate::rules::prune::{Cutoff, Pruned};
use crate::store::{Ledger, LoadKind, Part, Store, Tables};

/// Returns what it removed, or with `dry_run` what it would, and any warnings.
pub fn prune<S: Store>(
    store: &mut S,
    before: &AsOf,
    (with_versions, dry_run): (bool, bool),
) -> Result<(Pruned, Vec<String>)> {
    Bound::run(store, (None, dry_run), |store, bound| {
        let (binding, mut pruned) = (&*bound.binding, Pruned::default());
        require_versions(binding)?;
        let before = before.resolve(binding, "before")?;
        if binding.event_log().is_none() && !with_versions {
            let warning = "nothing was pruned, since only a change feed logs rows; old versions go only if asked for";
            return Ok((pruned, vec![warning.to_owned()]));
        }
        let job = bound.open_to_edit(store, dry_run)?;
        let (audit, mut has_edits) = (job.audit(None), false);
        job.enter("pruning");
        let mut all = Groups::new(&job, &[])?;
        all.mark_all_keys(&job, Part::Target)?;
        let mut writer = Writer::new(&job, None)?;
        all.drain(&job, |batch, groups| {
            let members = batch.fetch(&keys(groups))?;
            groups.drain(..members.len());
            job.advance(members.len() as u64);
            let decide = |key| {
                pruned.prune(
                    &batch.cx,
                    key,
                    Cutoff {
                        before,
                        with_versions,
                    },
                )
            };
            let decisions: Vec<_> = members.into_iter().map(decide).collect::<Result<_>>()?;
            has_edits |= decisions.iter().any(|it| !it.is_empty());
            if dry_run {
                Ok(())
            } else {
                writer.write(batch, &decisions)
            }
        })?;
        if has_edits && !dry_run {
            job.tables.complete()?;
            writer.finish()?;
            let (ledger, mut head) = (store.provide_ledger()?, bound.head.clone());
            head.remembered.state.horizon = binding.horizon.max(pruned.horizon);
            ledger.save(&head)?;
            let counts = Counts {
                removed: pruned.versions,
                ..Counts::default()
            };
            bound.record_for_good((&job, &ledger), (LoadKind::Prune, audit), (counts, true))?;
        }
        Ok((pruned, Vec::new()))
    })
}
