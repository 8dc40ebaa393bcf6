//! Mending broken history, as a load that can be undone.

use super::check::{as_damaged, inspect};
use super::groups::{Groups, keys};
use super::job::Job;
use super::request::Bound;
use super::writer::Writer;
use crate::Result;
use crate::rules::context::Context;
use crate::rules::edits::Decision;
use crate::rules::load::{AuditValues, Counts};
use crate::rules::repair::{self as rules, Fix};
use crate::store::{CellOf, HostOf, Ledger, LoadKind, Store, Tables};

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
    Bound::run(store, spec, dry_run, |store, bound| {
        let job = bound.open(store, as_damaged())?;
        let (audit, mut has_work) = (job.audit(None), false);
        let warnings = inspect(store, &job, |batch, rows| {
            let key = rows[0].clone();
            let repair = rules::repair(&batch.cx, rows, audit)?;
            has_work |= !repair.edits.is_empty();
            (repair.fixes.into_iter()).try_for_each(|fix| show(&batch.cx, &key, fix))
        })?;
        // A sound table gets no companions.
        if has_work && !dry_run {
            let edit = bound.open_to_edit(store, as_damaged())?;
            edit.as_load(LoadKind::Repair, audit, |writer| {
                mend(&edit.job, audit, writer)
            })?;
            let mut head = bound.head;
            head.remembered.spec = Some(bound.spec);
            edit.ledger.save(&head)?;
        }
        Ok(warnings)
    })
}

fn mend<T: Tables>(
    job: &Job<T>,
    audit: AuditValues,
    writer: &mut Writer<'_, '_, T>,
) -> Result<Counts> {
    let (mut mendable, mut counts) = (Groups::new(job, &[])?, Counts::default());
    job.each_key(&job.binding.managed, |batch, rows| {
        let key = rows[0].clone();
        if !rules::repair(&batch.cx, rows, audit)?.edits.is_empty() {
            mendable.mark(&key);
        }
        Ok(())
    })?;
    mendable.drain(job, |batch, groups| {
        let members = batch.versions(&keys(groups), None)?;
        groups.drain(..members.len());
        let decide = |rows| Ok(Decision::from(rules::repair(&batch.cx, rows, audit)?.edits));
        let decisions: Vec<_> = members.into_iter().map(decide).collect::<Result<_>>()?;
        (decisions.iter()).for_each(|it| counts.count_mending(&job.binding, &it.target));
        writer.write(batch, &decisions)
    })?;
    Ok(counts)
}
