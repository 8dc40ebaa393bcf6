//! Correcting, retracting or reinstating one key over a span of time, as a load that can be undone.

use serde_json::Value as Json;

use super::job::Job;
use super::request::Bound;
use super::writer::Writer;
use crate::Result;
use crate::rules::context::Context;
use crate::rules::correct::{self as rules, Correction, Mend};
use crate::rules::history::require_versions;
use crate::rules::load::{AsOf, AuditValues, Counts, Step};
use crate::store::{CellOf, HostOf, Ledger, Opening, Store};

/// The arguments of a correction.
#[derive(Clone, Debug)]
pub struct Correcting {
    pub key: Json,
    pub mend: Mend,
    /// Without it, from the key's first version.
    pub valid_from: Option<AsOf>,
    pub valid_to: Option<AsOf>,
    pub run_id: Option<i64>,
    pub dry_run: bool,
}

/// Shows each edit, and makes them unless it is a dry run. Returns any warnings.
pub fn correct<S: Store>(
    store: &mut S,
    request: &Correcting,
    mut show: impl for<'b> FnMut(
        &Context<'_, HostOf<'b, S::Tables>>,
        Step<CellOf<'b, S::Tables>>,
    ) -> Result<()>,
) -> Result<Vec<String>> {
    Bound::run(store, None, request.dry_run, |store, bound| {
        let binding = &*bound.binding;
        require_versions(binding)?;
        let span = rules::span(
            binding,
            request.valid_from.as_ref(),
            request.valid_to.as_ref(),
        )?;
        let state = &bound.head.remembered.state;
        let (mut early_starts, mut corrected_rows) = (Vec::new(), Vec::new());
        let inherited = rules::inherited(binding, &store.fields().unwrap_or_default());
        bound.require_log()?;
        let mut warnings = Vec::new();
        let mut work = |job: &Job<S::Tables>,
                        audit: AuditValues,
                        writer: Option<&mut Writer<'_, '_, S::Tables>>| {
            job.batch(|batch| {
                let (cx, mut counts) = (&batch.cx, Counts::default());
                let correction = Correction::new(cx, &request.key, &request.mend, span)?;
                let key = batch.fetch(&[&correction.row])?.pop().unwrap_or_default();
                let is_unknown = key.stored.iter().all(|row| cx.is_placeholder(row));
                let (decision, steps) = rules::correct(cx, &correction, &inherited, key, audit)?;
                let key = cx.show_key(&correction.row);
                warnings.extend(steps.is_empty().then(|| match is_unknown {
                    true => format!("no such key: {key} has no versions"),
                    false => format!("nothing changes for key {key} in that span"),
                }));
                early_starts =
                    rules::early_starts(cx, &correction, &decision.target, state, audit.now)?;
                corrected_rows = rules::corrected_rows(cx, &correction, &decision.target);
                writer.map_or(Ok(()), |it| it.write_numbered(batch, &mut [decision]))?;
                for step in steps {
                    counts.count(step.action);
                    show(cx, step)?;
                }
                Ok(counts)
            })
        };
        if request.dry_run {
            let job = bound.open(store, Opening::default())?;
            work(&job, job.audit(request.run_id), None)?;
        } else {
            let opening = Opening {
                adds_versions: true,
                ..Opening::default()
            };
            let edit = bound.open_to_edit(store, opening)?;
            let audit = edit.job.audit(request.run_id);
            audit.require_run_id(binding)?;
            edit.as_load(request.mend.claim().kind(), audit, |writer| {
                writer.also_insert(&inherited);
                work(&edit.job, audit, Some(writer))
            })?;
            let mut head = bound.head.clone();
            early_starts.retain(|it| !state.early_starts.contains(it));
            head.remembered.state.early_starts.extend(early_starts);
            head.remembered.state.corrected_rows.extend(corrected_rows);
            edit.ledger.save(&head)?;
        }
        Ok(warnings)
    })
}
