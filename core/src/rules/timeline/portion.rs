//! Setting some columns of stored versions over a span of time.

use serde::{Deserialize, Serialize};

use super::Version;
use crate::Result;
use crate::data::row::{Cell, Row, copy, differ};
use crate::data::time::{Span, Time};
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::spec::Input;

/// What a correction says of its span. An event log stores these names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Claim {
    /// Its columns had these values.
    #[default]
    Values,
    /// The key did not exist.
    Absent,
    Present,
}

#[derive(Clone, Debug)]
pub struct Correction<C> {
    /// Holds the key, and the new values.
    pub row: Row<C>,
    pub columns: Vec<usize>,
    pub span: Span,
    pub claim: Claim,
}

impl<C: Cell> Correction<C> {
    /// Whether it gives some of a version other values, or takes some of it away.
    pub(crate) fn changes(&self, version: &Version<C>) -> bool {
        !version.deleted
            && self.span.overlaps(version.span())
            && (self.claim == Claim::Absent || differ(&self.columns, &version.row, &self.row))
    }
}

/// Sets in a row what the corrections say of that time. The later of two wins.
pub(crate) fn lay_over<C: Cell>(corrections: &[Correction<C>], time: Time, row: &mut [C]) {
    for correction in corrections.iter().filter(|it| it.span.contains(time)) {
        copy(&correction.columns, &correction.row, row);
    }
}

impl<C: Cell, H: Host<Cell = C>> Context<'_, H> {
    /// A feed's time column says when its version starts, also where a correction starts it.
    pub(super) fn redate(&self, row: &mut [C], time: Time) -> Result<()> {
        if let (Some(column), Input::Changes) = (self.binding.time, self.binding.spec.input) {
            row[column] = self.instant_cell(column, time)?;
        }
        Ok(())
    }

    /// The versions, once they say what a correction does.
    pub(crate) fn amend(
        &self,
        stored: &[Version<C>],
        correction: &Correction<C>,
    ) -> Result<Vec<Version<C>>> {
        let mut versions = match correction.claim {
            Claim::Values => return self.update_portion(stored, correction),
            Claim::Absent => self.retract(stored, correction.span)?,
            Claim::Present => self.reinstate(stored, correction.span)?,
        };
        versions.iter_mut().for_each(|it| it.origin = None);
        self.match_stored(stored, &mut versions);
        Ok(versions)
    }

    /// As `UPDATE ... FOR PORTION OF`, and then merges the versions that have become equal.
    fn update_portion(
        &self,
        stored: &[Version<C>],
        correction: &Correction<C>,
    ) -> Result<Vec<Version<C>>> {
        let (binding, span) = (self.binding, correction.span);
        let telling = [&binding.compared[..], &binding.tracked, &correction.columns].concat();
        let differs = |a: &Version<C>, b: &Version<C>| differ(&telling, &a.row, &b.row);
        // Prepared versions are neither split nor merged.
        let redraws = binding.spec.derives_intervals();
        let mut parts: Vec<Version<C>> = Vec::new();
        for (index, old) in stored.iter().enumerate() {
            let may_merge = redraws && stored[..index].last().is_some_and(|it| differs(it, old));
            let mut starts = Vec::from_iter([span.from].into_iter().chain(span.to));
            starts
                .retain(|&at| correction.changes(old) && old.from < at && old.span().contains(at));
            starts.insert(0, old.from);
            for (index, &from) in starts.iter().enumerate() {
                let mut part = old.clone();
                (part.from, part.dated, part.to) =
                    (from, from, starts.get(index + 1).copied().or(old.to));
                if from != old.from {
                    self.redate(&mut part.row, from)?;
                }
                if correction.changes(&part) {
                    copy(&correction.columns, &correction.row, &mut part.row);
                }
                let touches =
                    |last: &Version<C>| last.to == Some(from) && !last.deleted && !part.deleted;
                match parts.last_mut() {
                    Some(last) if may_merge && touches(last) && !differs(last, &part) => {
                        last.to = part.to
                    }
                    _ => parts.push(part),
                }
            }
        }
        if redraws {
            inherit_keys(stored, &mut parts);
        }
        Ok(parts)
    }
}

/// Rule 3 of `docs/spec.md`: each surrogate key goes to the earliest part of its version that has none yet.
pub(crate) fn inherit_keys<C>(stored: &[Version<C>], parts: &mut [Version<C>]) {
    let mut free = 0;
    for part in parts {
        let is_past = |old: &&Version<C>| old.to.is_some_and(|to| to <= part.from);
        free += stored[free..].iter().take_while(is_past).count();
        let overlaps = |old: &Version<C>| old.span().overlaps(part.span());
        part.origin = stored.get(free).is_some_and(overlaps).then_some(free);
        free += usize::from(part.origin.is_some());
    }
}
