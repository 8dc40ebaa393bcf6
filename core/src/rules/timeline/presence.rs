//! Saying that a key did not exist over a span of time, or that it did.

use super::Version;
use crate::Result;
use crate::data::row::{Cell, copy, differ};
use crate::data::time::{Span, Time};
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::spec::Ending;

/// A stretch of time, as a span divides it.
struct Division {
    before: Option<Span>,
    within: Span,
    after: Option<Span>,
}

impl Division {
    /// `None` if the span does not reach it.
    fn of(whole: Span, span: Span) -> Option<Self> {
        let end = span.to.filter(|&to| whole.contains(to));
        span.overlaps(whole).then(|| Self {
            before: (whole.from < span.from).then_some(Span {
                to: Some(span.from),
                ..whole
            }),
            within: Span {
                from: whole.from.max(span.from),
                to: end.or(whole.to),
            },
            after: end.map(|from| Span { from, ..whole }),
        })
    }
}

fn touching<C>(parts: &mut [Version<C>], time: Time) -> Option<&mut Version<C>> {
    parts.last_mut().filter(|last| last.to == Some(time))
}

impl<C: Cell, H: Host<Cell = C>> Context<'_, H> {
    /// A version's values, over another stretch of time.
    fn part(&self, whole: &Version<C>, Span { from, to }: Span) -> Result<Version<C>> {
        let mut part = Version {
            from,
            to,
            ..whole.clone()
        };
        if from != whole.from {
            part.dated = from;
            if !part.deleted {
                self.redate(&mut part.row, from)?;
            }
        }
        Ok(part)
    }

    /// How a retraction ends a version: as the spec's deletions do, or in the one way that the target can.
    pub(crate) fn retraction_ending(&self) -> Option<Ending> {
        let (spec, marks) = (&self.binding.spec, &self.binding.marks);
        match (marks.is_deleted, marks.valid_to) {
            (Some(_), end) if end.is_none() || spec.can_end(Ending::Tombstone) => {
                Some(Ending::Tombstone)
            }
            (_, end) => end.map(|_| Ending::Close),
        }
    }

    /// As `DELETE ... FOR PORTION OF`. A tombstone only ever follows a version, and never another tombstone.
    pub(super) fn retract(&self, stored: &[Version<C>], span: Span) -> Result<Vec<Version<C>>> {
        let (mut parts, mut follows_a_cut) = (Vec::<Version<C>>::new(), false);
        for old in stored {
            let division = Division::of(old.span(), span).filter(|_| !old.deleted);
            let absence = match &division {
                Some(division) => division.within,
                None if old.deleted && follows_a_cut => old.span(),
                None => {
                    follows_a_cut = false;
                    parts.push(old.clone());
                    continue;
                }
            };
            let (before, after) = division.map_or((None, None), |it| (it.before, it.after));
            parts.extend(before.map(|it| self.part(old, it)).transpose()?);
            match touching(&mut parts, absence.from) {
                Some(last) if last.deleted => last.to = absence.to,
                Some(last) if self.retraction_ending() == Some(Ending::Tombstone) => {
                    let tombstone = Version {
                        deleted: true,
                        ..last.clone()
                    };
                    parts.push(self.part(&tombstone, absence)?);
                }
                _ => {}
            }
            parts.extend(after.map(|it| self.part(old, it)).transpose()?);
            follows_a_cut = after.is_none();
        }
        // What every version has in common stays, though the newest version may have gone.
        if let Some(newest) = stored.iter().rfind(|it| it.is_real()) {
            (parts.iter_mut())
                .for_each(|it| copy(&self.binding.overwrite, &newest.row, &mut it.row));
        }
        Ok(parts)
    }

    /// Gives the gaps and tombstones in the span the values of the version before them.
    pub(super) fn reinstate(&self, stored: &[Version<C>], span: Span) -> Result<Vec<Version<C>>> {
        let (binding, mut parts) = (self.binding, Vec::<Version<C>>::new());
        let telling = [&binding.compared[..], &binding.tracked].concat();
        let (mut source, mut filled_to) = (None, None);
        for (index, old) in stored.iter().enumerate() {
            if !old.deleted {
                source = Some(old).filter(|it| it.is_real());
                match touching(&mut parts, old.from).filter(|_| filled_to == Some(old.from)) {
                    Some(last) if !differ(&telling, &last.row, &old.row) => {
                        (last.to, last.stamps) = (old.to, old.stamps);
                        copy(&binding.in_place, &old.row, &mut last.row);
                    }
                    _ => parts.push(old.clone()),
                }
            }
            let next = stored.get(index + 1).map(|it| it.from);
            let gap = old
                .to
                .filter(|&end| Some(end) != next)
                .map(|from| Span { from, to: next });
            let tombstone = old.deleted.then(|| (old.span(), Some(old)));
            for (hole, tombstone) in tombstone.into_iter().chain(gap.map(|it| (it, None))) {
                let remnant = |span: Option<Span>| {
                    tombstone
                        .zip(span)
                        .map(|(it, span)| self.part(it, span))
                        .transpose()
                };
                let Some((source, division)) = source.zip(Division::of(hole, span)) else {
                    parts.extend(tombstone.cloned());
                    continue;
                };
                parts.extend(remnant(division.before)?);
                match touching(&mut parts, division.within.from).filter(|it| !it.deleted) {
                    Some(last) => last.to = division.within.to,
                    None => parts.push(self.part(source, division.within)?),
                }
                filled_to = division.within.to;
                parts.extend(remnant(division.after)?);
            }
        }
        Ok(parts)
    }
}
