//! `input: snapshot`: what one row, or its absence, does to a timeline (rules 5 and 6 of `docs/spec.md`).

use super::{Stamps, Timeline, Version};
use crate::data::row::{Cell, Row};
use crate::data::time::Time;
use crate::rules::host::Host;
use crate::spec::{Detect, Ending};
use crate::{Code, Error, Result};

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

pub(crate) fn no_as_of() -> Error {
    Error::new(
        Code::InvalidArgument,
        "as_of is needed, since this target counts time in integers",
    )
    .hint("Pass as_of.")
}

impl When {
    /// Rule 5: the row's own time if that comes after what is stored, else `as_of`.
    fn after<C>(self, last: Option<&Version<C>>) -> Result<Time> {
        let fits =
            |&own: &Time| last.is_none_or(|last| last.to.map_or(own > last.from, |end| own >= end));
        self.own.filter(fits).or(self.as_of).ok_or_else(no_as_of)
    }
}

impl<H: Host> Timeline<'_, H> {
    /// Takes a key's row from a snapshot.
    pub fn observe(&mut self, mut row: Row<H::Cell>, when: When) -> Result<Effect> {
        let (cx, binding) = (self.cx, self.cx.binding);
        if let (Some(live), Some(column), Some(own)) = (self.live(), binding.time, when.own)
            && binding.spec.detect == Detect::Time
            && live.stamps == Stamps::Comparable
            && !live.row[column].is_null()
            && cx
                .host
                .compare(column, &row[column], &live.row[column])
                .is_lt()
        {
            return Ok(Effect::Late(own));
        }
        if let Some(ending) = cx.ending(&row) {
            return self.delete(when, ending);
        }
        if let Some(last) = self.versions.last().filter(|it| !it.inferred) {
            (binding.fixed.iter()).try_for_each(|&it| cx.require_fixed(it, &last.row, &row))?;
        }
        let stored = self.versions.len();
        let continues = |version: &Version<H::Cell>, row: &[H::Cell]| {
            cx.continues(version, row, Stamps::Comparable)
        };
        if !self.live().is_some_and(|live| continues(live, &row)) {
            self.withdraw_early_starts(when);
        }
        if self.live().is_some_and(|live| continues(live, &row)) {
            return Ok(
                match self.absorb(&mut row, Stamps::Comparable)? || self.versions.len() < stored {
                    true => Effect::Edited,
                    false => Effect::None,
                },
            );
        }

        let at = when.after(self.versions.last())?;
        let corrected = self
            .versions
            .pop_if(|last| last.to.is_none() && last.from == at);
        match self.versions.last_mut() {
            Some(last) if last.to == Some(at) && continues(last, &row) => {
                last.to = None;
                self.absorb(&mut row, Stamps::Comparable)?;
            }
            _ => {
                self.open(row, at, Stamps::Comparable)?;
                self.inherit(corrected);
            }
        }
        Ok(Effect::Edited)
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
    fn withdraw_early_starts(&mut self, when: When) {
        let early_starts = &self.cx.binding.early_starts;
        while let [.., earlier, last] = &mut self.versions[..]
            && when.as_of.is_some_and(|as_of| as_of < last.from)
            && early_starts.contains(&last.from)
            && earlier.to == Some(last.from)
        {
            (earlier.to, earlier.stamps) = (None, last.stamps);
            self.versions.pop();
        }
    }

    /// Makes the newest version a correction of one that started at the same instant.
    fn inherit(&mut self, corrected: Option<Version<H::Cell>>) {
        if let (Some(corrected), Some(last)) = (corrected, self.versions.last_mut()) {
            last.origin = corrected.origin;
        }
    }
}
