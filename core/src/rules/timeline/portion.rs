//! Setting some columns of stored versions over a span of time.

use super::Version;
use crate::Result;
use crate::data::row::{Cell, Row, copy, differ};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::spec::Input;

#[derive(Clone, Debug)]
pub struct Correction<C> {
    /// Holds the key, and the new values.
    pub row: Row<C>,
    pub columns: Vec<usize>,
    pub from: Time,
    pub to: Option<Time>,
}

impl<C: Cell> Correction<C> {
    pub(crate) fn holds_at(&self, time: Time) -> bool {
        self.from <= time && self.to.is_none_or(|to| time < to)
    }

    pub(crate) fn covers(&self, version: &Version<C>) -> bool {
        self.from <= version.from
            && self
                .to
                .is_none_or(|to| version.to.is_some_and(|it| it <= to))
    }

    pub(crate) fn changes(&self, version: &Version<C>) -> bool {
        !version.deleted
            && version.to.is_none_or(|to| self.from < to)
            && self.to.is_none_or(|to| version.from < to)
            && differ(&self.columns, &version.row, &self.row)
    }
}

/// Sets in a row what the corrections say of that time. The later of two wins.
pub(crate) fn lay_over<C: Cell>(corrections: &[Correction<C>], time: Time, row: &mut [C]) {
    for correction in corrections.iter().filter(|it| it.holds_at(time)) {
        copy(&correction.columns, &correction.row, row);
    }
}

/// A feed's time column says when its version starts, also where a correction starts it.
pub(super) fn redate<H: Host>(cx: &Context<'_, H>, row: &mut [H::Cell], time: Time) -> Result<()> {
    if let Some(column) = (cx.binding.time).filter(|_| cx.binding.spec.input == Input::Changes) {
        row[column] = cx.time_cell(column, cx.binding.axis, time)?;
    }
    Ok(())
}

/// As `UPDATE ... FOR PORTION OF`, and then merges the versions that have become equal.
pub(crate) fn portion<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    correction: &Correction<H::Cell>,
) -> Result<Vec<Version<H::Cell>>> {
    let binding = cx.binding;
    let telling = [&binding.compared[..], &binding.tracked, &correction.columns].concat();
    let mut parts: Vec<Version<H::Cell>> = Vec::new();
    for (index, old) in stored.iter().enumerate() {
        let was_apart =
            (stored[..index].last()).is_some_and(|it| differ(&telling, &it.row, &old.row));
        let is_within = |&at: &Time| old.from < at && old.to.is_none_or(|to| at < to);
        let bounds = [Some(correction.from), correction.to].into_iter().flatten();
        let cuts = Vec::from_iter(bounds.filter(|_| correction.changes(old)).filter(is_within));
        let ends = cuts.iter().copied().map(Some).chain([old.to]);
        for (from, to) in [old.from].into_iter().chain(cuts.iter().copied()).zip(ends) {
            let mut part = Version {
                from,
                to,
                dated: from,
                ..old.clone()
            };
            if from != old.from {
                redate(cx, &mut part.row, from)?;
            }
            if correction.changes(&part) {
                copy(&correction.columns, &correction.row, &mut part.row);
            }
            match parts.last_mut() {
                Some(last)
                    if was_apart
                        && binding.spec.derives_intervals()
                        && (last.to, last.deleted, part.deleted) == (Some(from), false, false)
                        && !differ(&telling, &last.row, &part.row) =>
                {
                    last.to = to
                }
                _ => parts.push(part),
            }
        }
    }
    // Prepared versions are neither split nor merged.
    if binding.spec.derives_intervals() {
        inherit_keys(stored, &mut parts);
    }
    Ok(parts)
}

/// Rule 3 of `docs/spec.md`: each surrogate key goes to the earliest part of its version that has none yet.
pub(crate) fn inherit_keys<C>(stored: &[Version<C>], parts: &mut [Version<C>]) {
    let mut free = 0;
    for part in parts {
        let is_past = |old: &&Version<C>| old.to.is_some_and(|to| to <= part.from);
        free += stored[free..].iter().take_while(is_past).count();
        let overlaps = |old: &Version<C>| part.to.is_none_or(|to| old.from < to);
        part.origin = stored.get(free).is_some_and(overlaps).then_some(free);
        free += usize::from(part.origin.is_some());
    }
}
