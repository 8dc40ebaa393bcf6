//! `input: snapshot`: what one row, or its absence, does to a timeline (rules 5 and 6 of `docs/spec.md`).

use super::fixed::{Age, FixedValues};
use super::{Stamps, Timeline, Version};
use crate::Result;
use crate::data::row::{Cell, Row};
use crate::data::time::Time;
use crate::rules::host::Host;
use crate::rules::source_row::no_as_of;
use crate::spec::{Detect, Ending};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    None,
    Edited,
    Late(Time),
}

/// The instants that a row can take effect at.
#[derive(Clone, Copy)]
pub(crate) struct When {
    pub own: Option<Time>,
    /// `None` where time is an integer and the call gave none.
    pub as_of: Option<Time>,
}

impl When {
    /// Rule 5: the row's own time if that comes after what is stored, else `as_of`.
    fn after<C>(self, last: Option<&Version<C>>) -> Result<Time> {
        let fits =
            |&own: &Time| last.is_none_or(|last| last.to.map_or(own > last.from, |end| own >= end));
        self.own.filter(fits).or(self.as_of).ok_or_else(no_as_of)
    }
}

impl<C: Cell, H: Host<Cell = C>> Timeline<'_, H> {
    /// Takes a key's row from a snapshot.
    pub fn observe(&mut self, mut row: Row<C>, when: When) -> Result<Effect> {
        let cx = self.cx;
        if let Some(own) = when.own.filter(|_| self.is_outdated(&row)) {
            return Ok(Effect::Late(own));
        }
        if let Some(ending) = cx.ending(&row) {
            return self.delete(when, ending);
        }
        let mut fixed = FixedValues::of(cx, &self.versions);
        fixed.take(&row, Age::Newest)?;

        let continues = |version: &Version<C>| cx.continues(version, &row, Stamps::Comparable);
        let is_change = !self.live().is_some_and(continues);
        if is_change && !(self.withdraw_early_starts(when) && self.live().is_some_and(continues)) {
            // Rule 6: a change at a version's own start replaces that version, and takes its surrogate key.
            let at = when.after(self.versions.last())?;
            let replaced = self.versions.pop_if(|it| it.to.is_none() && it.from == at);
            match self.versions.last_mut() {
                Some(last) if last.to == Some(at) && continues(last) => last.to = None,
                _ => {
                    self.open(row, at, Stamps::Comparable)?.origin =
                        replaced.and_then(|it| it.origin);
                    return Ok(Effect::Edited);
                }
            }
        }
        let is_edited = self.absorb(&mut row, Stamps::Comparable)? | fixed.give(&mut self.versions);
        Ok(match is_change || is_edited {
            true => Effect::Edited,
            false => Effect::None,
        })
    }

    /// Under `detect: time`, whether a row is older than the one that the live version has.
    fn is_outdated(&self, row: &[C]) -> bool {
        let (cx, binding) = (self.cx, self.cx.binding);
        self.live().zip(binding.time).is_some_and(|(live, it)| {
            binding.spec.detect == Detect::Time
                && live.stamps == Stamps::Comparable
                && !live.row[it].is_null()
                && cx.host.compare(it, &row[it], &live.row[it]).is_lt()
        })
    }

    /// Ends a key that is missing or marked deleted.
    pub fn delete(&mut self, when: When, ending: Ending) -> Result<Effect> {
        if self.live().is_none() {
            return Ok(Effect::None);
        }
        self.withdraw_early_starts(when);
        let at = when.after(self.versions.last())?;
        if self.versions.pop_if(|last| last.from == at).is_some() {
            // Whatever the removed version cut short is open again, for the deletion to end.
            if let Some(last) = self.versions.last_mut().filter(|last| last.to == Some(at)) {
                last.to = None;
            }
            if self.live().is_none() {
                return Ok(Effect::Edited);
            }
        }
        self.end(at, ending);
        Ok(Effect::Edited)
    }

    /// A snapshot that disagrees with a correction ends it, also one that was to start later than that snapshot.
    /// Says whether there was such a one.
    fn withdraw_early_starts(&mut self, when: When) -> bool {
        let (early_starts, before) = (&self.cx.binding.early_starts, self.versions.len());
        while let [.., earlier, last] = &mut self.versions[..]
            && when.as_of.is_some_and(|as_of| as_of < last.from)
            && early_starts.contains(&last.from)
            && earlier.to == Some(last.from)
        {
            (earlier.to, earlier.stamps) = (None, last.stamps);
            self.versions.pop();
        }
        self.versions.len() < before
    }
}
