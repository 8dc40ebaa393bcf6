//! Looking at every key of a target in turn.

use super::batch::Batch;
use super::job::Job;
use super::request::Bound;
use crate::Result;
use crate::rules::context::Context;
use crate::rules::integrity::{self, Violation};
use crate::store::{CellOf, HostOf, Opening, RowOf, Store};

/// Shows each violation, with a row that holds its key. Returns any warnings.
pub fn check<S: Store>(
    store: &mut S,
    spec: Option<&str>,
    mut show: impl for<'b> FnMut(
        &Context<'_, HostOf<'b, S::Tables>>,
        &[CellOf<'b, S::Tables>],
        Violation,
    ) -> Result<()>,
) -> Result<Vec<String>> {
    Bound::read(store, spec, |store, bound| {
        inspect(store, &bound.open(store, as_damaged())?, |batch, rows| {
            let key = rows[0].clone();
            let found = integrity::check(&batch.cx, rows)?;
            found
                .into_iter()
                .try_for_each(|violation| show(&batch.cx, &key, violation))
        })
    })
}

/// The target alone, whose rows key and start may not tell apart.
pub(super) fn as_damaged<'a, S>() -> Opening<'a, S> {
    Opening {
        with_log: false,
        may_be_damaged: true,
        ..Opening::default()
    }
}

/// Visits each key's rows. Warns if there are no versions, lest that pass for sound.
pub(super) fn inspect<S: Store>(
    store: &S,
    job: &Job<S::Tables>,
    mut visit: impl for<'b> FnMut(&Batch<'_, 'b, S::Tables>, Vec<RowOf<'b, S::Tables>>) -> Result<()>,
) -> Result<Vec<String>> {
    let mut has_versions = false;
    job.each_key(&job.binding.managed, |batch, rows| {
        has_versions = has_versions || rows.iter().any(|row| !batch.cx.is_placeholder(row));
        visit(batch, rows)
    })?;
    let warning = || {
        format!(
            "{}: nothing was checked, since it has no versions, unknown members aside",
            store.label()
        )
    };
    Ok(Vec::from_iter((!has_versions).then(warning)))
}
