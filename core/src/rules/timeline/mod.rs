//! One key's versions, and how each input changes them.
//!
//! An input's rules edit a [`Timeline`]; [`settle`] then derives the bookkeeping and compares the
//! result with what is stored.

pub(crate) mod events;
pub(crate) mod inferred;
pub(crate) mod note;
mod overlay;
pub(crate) mod portion;
pub(crate) mod replay;
pub(crate) mod settle;
pub(crate) mod sightings;
pub(crate) mod snapshot;
pub(crate) mod splice;
pub(crate) mod surrogate;
#[cfg(test)]
mod tests;
pub(crate) mod versions;

use crate::Result;
use crate::binding::{DerivedColumn, Role};
use crate::data::row::{Cell, Row, differ};
use crate::data::time::{MINUS_INFINITY, Time};
use crate::rules::context::{Context, FlagCells};
use crate::rules::host::Host;
use crate::spec::{Ending, Input, NewColumns};

/// A version, as the half-open interval `[from, to)` whatever the layout.
#[derive(Clone, Debug)]
pub struct Version<C> {
    pub row: Row<C>,
    pub from: Time,
    pub to: Option<Time>,
    pub deleted: bool,
    /// It is an inferred member, or the tombstone of one, and has no values.
    pub inferred: bool,
    /// The instant that opened it, which `first_valid_from` does not move.
    pub(crate) dated: Time,
    /// Which stored version it is, or `None` if it is new.
    pub(crate) origin: Option<usize>,
    /// The columns in which it differs from its origin, once settled.
    pub(crate) changed: Vec<usize>,
    /// It stands for a history that was not read further back, so it is never edited.
    pub(crate) is_anchor: bool,
    pub(crate) stamps: Stamps,
}

/// Whether the time or hash that `detect` goes by says anything of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stamps {
    Comparable,
    /// It is from before a change of `detect` or a `rehash`, so the values decide.
    Stale,
}

impl Stamps {
    pub fn stale_if(is_stale: bool) -> Self {
        if is_stale {
            Self::Stale
        } else {
            Self::Comparable
        }
    }

    /// For two rows together.
    pub fn and(self, other: Self) -> Self {
        Self::stale_if(self == Self::Stale || other == Self::Stale)
    }
}

impl<C> Version<C> {
    pub(crate) fn new(row: Row<C>, from: Time) -> Self {
        Self {
            row,
            from,
            to: None,
            deleted: false,
            inferred: false,
            dated: from,
            origin: None,
            changed: Vec::new(),
            is_anchor: false,
            stamps: Stamps::Comparable,
        }
    }

    /// Open, and not a tombstone.
    pub fn is_live(&self) -> bool {
        self.to.is_none() && !self.deleted
    }

    /// Whether the source is known to hold its key. An inferred member is only guessed at.
    pub(crate) fn is_held(&self) -> bool {
        self.is_live() && !self.inferred
    }
}

/// The version, other than a tombstone, that holds at an instant.
pub(crate) fn live_at<C>(versions: &[Version<C>], time: Time) -> Option<&Version<C>> {
    let started = &versions[..versions.partition_point(|version| version.from <= time)];
    started
        .last()
        .filter(|version| !version.deleted && version.to.is_none_or(|to| time < to))
}

/// What became of a key's source rows, besides the edits.
#[derive(Debug, Default)]
pub(crate) struct Verdicts {
    pub unchanged: u64,
    /// The times of the rows that were skipped.
    pub late: Vec<Time>,
    /// A column that a row left "as before", though the key has no earlier value.
    pub unresolved: Option<usize>,
    /// Starts that no load here stands for, and that a splice has merged away.
    pub merged_starts: Vec<Time>,
}

impl<H: Host> Context<'_, H> {
    /// Reads a key's stored rows, in order of start. A NULL start comes first.
    pub fn versions(&self, rows: Vec<Row<H::Cell>>) -> Vec<Version<H::Cell>> {
        let read = |row: Row<H::Cell>| {
            let (from, to) = (
                self.start(&row).unwrap_or(MINUS_INFINITY),
                self.stored_end(&row),
            );
            let is = |flag: &Option<FlagCells<_>>| flag.as_ref().is_some_and(|it| it.is_set(&row));
            Version {
                to,
                deleted: is(&self.is_deleted),
                inferred: is(&self.is_inferred),
                stamps: Stamps::stale_if(self.binding.transition.restamps),
                ..Version::new(row, from)
            }
        };
        let mut versions: Vec<_> = rows
            .into_iter()
            .filter(|row| !self.is_placeholder(row))
            .map(read)
            .collect();
        versions.sort_by_key(|version| version.from);
        for (origin, version) in versions.iter_mut().enumerate() {
            version.origin = Some(origin);
        }
        self.imply_ends(&mut versions);
        versions
    }

    /// With no end column, a version lasts until the next one starts.
    pub(crate) fn imply_ends(&self, versions: &mut [Version<H::Cell>]) {
        if self.binding.marks.valid_to.is_none() {
            let mut next = None;
            for version in versions.iter_mut().rev() {
                version.to = next.replace(version.from);
            }
        }
    }

    /// The end that a row's `valid_to` stands for.
    pub(crate) fn stored_end(&self, row: &[H::Cell]) -> Option<Time> {
        let end = self
            .time(&row[self.binding.marks.valid_to?])
            .filter(|&end| end < self.binding.open_from)?;
        Some(end.saturating_add(self.end_gap()))
    }

    /// How far a stored end lies before the real one.
    pub(crate) fn end_gap(&self) -> Time {
        if self.binding.spec.layout.inclusive_end {
            self.binding.axis.step
        } else {
            0
        }
    }

    /// Whether a version is its key's current one. A prepared version says so itself.
    pub fn is_current(&self, version: &Version<H::Cell>) -> bool {
        match &self.is_current {
            Some(flag) if self.binding.spec.input == Input::Versions => flag.is_set(&version.row),
            _ => version.to.is_none(),
        }
    }

    /// Whether two rows differ as `detect` means it. Without a stamp to go by in both, the values decide.
    #[inline]
    pub(crate) fn is_change(&self, old: &[H::Cell], new: &[H::Cell], stamps: Stamps) -> bool {
        let binding = self.binding;
        let stamp = (binding.stamp).filter(|&it| !old[it].is_null() && !new[it].is_null());
        let is_restamped = differ(stamp.as_slice(), old, new);
        match stamps {
            // A feed's row may replace one of the same time, so that time vouches for nothing.
            Stamps::Comparable if stamp.is_some() => {
                let is_feeds_time = binding.spec.input == Input::Changes && stamp == binding.time;
                is_restamped || (is_feeds_time && differ(&binding.tracked, old, new))
            }
            _ => {
                differ(&binding.tracked, old, new)
                    || (is_restamped && binding.lineage.stamp_was_tracked)
            }
        }
    }

    /// Whether a version takes a row in, and no other opens for it.
    #[inline]
    pub(crate) fn continues(
        &self,
        version: &Version<H::Cell>,
        row: &[H::Cell],
        stamps: Stamps,
    ) -> bool {
        let opens = || self.is_change(&version.row, row, version.stamps.and(stamps));
        !(version.deleted || version.inferred || (self.binding.spec.keeps_history() && opens()))
    }
}

/// A key's versions, growing at the newest end.
pub(crate) struct Timeline<'a, H: Host> {
    cx: &'a Context<'a, H>,
    pub versions: Vec<Version<H::Cell>>,
}

impl<'a, H: Host> Timeline<'a, H> {
    pub fn new(cx: &'a Context<'a, H>, versions: Vec<Version<H::Cell>>) -> Self {
        Self { cx, versions }
    }

    pub fn live(&self) -> Option<&Version<H::Cell>> {
        self.versions.last().filter(|version| version.is_live())
    }

    /// Ends the open version, if there is one.
    pub fn close(&mut self, at: Time) {
        if let Some(last) = self.versions.last_mut() {
            last.to.get_or_insert(at);
        }
    }

    pub fn open(&mut self, mut row: Row<H::Cell>, at: Time, stamps: Stamps) -> Result<()> {
        if let Some(last) = self.versions.last() {
            carry_previous(self.cx, &last.row, &mut row)?;
        }
        self.close(at);
        self.versions.push(Version {
            stamps,
            ..Version::new(row, at)
        });
        Ok(())
    }

    /// Ends the live version by a deletion. A tombstone copies its values.
    pub fn end(&mut self, at: Time, ending: Ending) {
        let tombstone = self
            .live()
            .filter(|_| ending == Ending::Tombstone)
            .map(|live| (live.row.clone(), live.inferred));
        self.close(at);
        self.versions
            .extend(tombstone.map(|(row, inferred)| Version {
                deleted: true,
                inferred,
                ..Version::new(row, at)
            }));
    }

    /// Adds a tombstone that follows no live version, unless it is there.
    pub fn bury(&mut self, row: Row<H::Cell>, at: Time) {
        if self.versions.last().is_none_or(|last| last.from < at) {
            self.close(at);
            self.versions.push(Version {
                deleted: true,
                ..Version::new(row, at)
            });
        }
    }

    /// In the load that adds columns, writes a row's values of them into the open version: under
    /// `new_columns: fill`, or where its stamp says that it is unchanged. Says whether that changed the version.
    pub fn fill(&mut self, row: &[H::Cell]) -> bool {
        let (cx, binding) = (self.cx, self.cx.binding);
        let arrivals = &binding.transition.new_columns;
        let Some(live) = self
            .versions
            .last_mut()
            .filter(|it| !arrivals.is_empty() && it.is_held())
        else {
            return false;
        };
        let is_vouched_for = live.stamps == Stamps::Comparable
            && (binding.stamp).is_some_and(|it| !row[it].is_null() && row[it].same(&live.row[it]));
        if cx.ending(row).is_some()
            || !(is_vouched_for || binding.spec.new_columns == NewColumns::Fill)
        {
            return false;
        }
        let mut filled = live.clone();
        // The other roles take their values in place anyway.
        let is_own = |&&it: &&usize| {
            binding.tracked.contains(&it) || binding.columns[it].role == Role::Untracked
        };
        for &column in arrivals
            .iter()
            .filter(is_own)
            .filter(|&&it| live.row[it].is_null())
        {
            filled.row[column] = row[column].clone();
        }
        let fills = cx.continues(&filled, row, Stamps::Comparable)
            && differ(arrivals, &filled.row, &live.row);
        if fills {
            *live = filled;
        }
        fills
    }

    /// Takes a row into the newest version without opening another. Says whether that changed it.
    pub fn absorb(&mut self, row: &mut [H::Cell], stamps: Stamps) -> Result<bool> {
        let binding = self.cx.binding;
        let Some(last) = self.versions.last_mut() else {
            return Ok(false);
        };
        carry_previous(self.cx, &last.row, row)?;
        for derived in binding
            .previous
            .iter()
            .filter(|it| binding.in_place.contains(&it.of))
        {
            last.row[derived.column] = row[derived.column].clone();
        }
        let stamp = binding.stamp.filter(|&column| {
            // Where the time column is itself the start, a later time would move the version.
            let is_start = column == binding.marks.valid_from && binding.spec.keeps_history();
            // A row without a stamp has equal values, so a stamp that can be trusted still holds.
            let still_holds = row[column].is_null() && last.stamps == Stamps::Comparable;
            stamps == Stamps::Comparable && !is_start && !still_holds
        });
        if stamps == Stamps::Comparable {
            last.stamps = stamps;
        }
        let first_values = binding.fixed.iter().filter(|&&it| !row[it].is_null());
        let taken = binding
            .in_place
            .iter()
            .chain(&stamp)
            .chain(first_values)
            .copied();
        let mut changed = false;
        for column in taken {
            changed |= !last.row[column].same(&row[column]);
            last.row[column] = row[column].clone();
        }
        Ok(changed)
    }
}

/// Type 3 on a column that changes in place, whose old values no version keeps.
fn carry_previous<H: Host>(
    cx: &Context<'_, H>,
    old: &[H::Cell],
    new: &mut [H::Cell],
) -> Result<()> {
    for derived in &cx.binding.previous {
        let in_place = matches!(
            cx.binding.columns[derived.of].role,
            Role::Overwrite | Role::OverwriteCurrent
        );
        if in_place && new[derived.column].is_null() {
            new[derived.column] = follow_previous(cx, *derived, old, new)?;
        }
    }
    Ok(())
}

fn follow_previous<H: Host>(
    cx: &Context<'_, H>,
    derived: DerivedColumn,
    old: &[H::Cell],
    new: &[H::Cell],
) -> Result<H::Cell> {
    if old[derived.of].same(&new[derived.of]) {
        Ok(old[derived.column].clone())
    } else {
        cx.convert(derived.of, derived.column, &old[derived.of])
    }
}
