//! Mending broken history, as a load that can be undone.

use super::check::{inspect, open};
use super::groups::{Groups, keys};
use super::request::Bound;
use crate::Result;
use crate::rules::context::Context;
use crate::rules::edits::Decision;
use crate::rules::load::Counts;
use crate::rules::repair::{self as rules, Fix};
use crate::store::{CellOf, HostOf, Ledger, LoadKind, Store};

/// Shows each fix, with a row that holds its key, and makes them unless `dry_run`. Returns any warnings.
pub fn repair<S: Store>(
    store: &mut S,
    spec: Option<&str>,
    dry_run: bool,
    mut show: impl for<'b> FnMut(
        &Context<'_, HostOf<'b, S::Tables>>,
        &[CellOf<'b, S::Tables>],
        Fix,
    ) -> Result<()>,
) -> Result<Vec<String>> {
    Bound::run(store, (spec, dry_run), |store, bound| {
        let job = open(store, &bound)?;
        let audit = job.audit(None);
        let (mut mendable, mut has_work) = (Groups::new(&job, &[])?, false);
        let warnings = inspect(store, &job, |batch, rows| {
            let key = rows[0].clone();
            let repair = rules::repair(&batch.cx, rows, audit)?;
            if !dry_run && !repair.edits.is_empty() {
                mendable.mark(&key);
                has_work = true;
            }
            repair
                .fixes
                .into_iter()
                .try_for_each(|fix| show(&batch.cx, &key, fix))
        })?;
        if !has_work {
            return Ok(warnings);
        }

        let ledger = store.provide_ledger()?;
        bound.edit((&job, &ledger), (LoadKind::Repair, audit), |writer| {
            let mut counts = Counts::default();
            mendable.drain(&job, |batch, groups| {
                let members = batch.versions(&keys(groups), None)?;
                groups.drain(..members.len());
                let decide =
                    |rows| Ok(Decision::from(rules::repair(&batch.cx, rows, audit)?.edits));
                let decisions: Vec<_> = members.into_iter().map(decide).collect::<Result<_>>()?;
                decisions
                    .iter()
                    .for_each(|it| counts.count_mending(&job.binding, &it.target));
                writer.write(batch, &decisions)
            })?;
            Ok(counts)
        })?;
        let mut head = bound.head;
        head.remembered.spec = Some(bound.spec);
        ledger.save(&head).map(|()| warnings)
    })
}
