//! One key's versions, and how each input changes them.
//!
//! An input's rules edit a [`Timeline`]; [`settle`] then derives the bookkeeping and compares the
//! result with what is stored.

pub(crate) mod events;
pub(crate) mod fixed;
pub(crate) mod inferred;
pub(crate) mod note;
mod overlay;
pub(crate) mod portion;
mod presence;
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
use crate::data::row::{Cell, Row, copy, differ};
use crate::data::time::{MINUS_INFINITY, Span, Time};
use crate::rules::context::{Context, FlagCells};
use crate::rules::edits::KeyEdits;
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

    pub(crate) fn span(&self) -> Span {
        let Self { from, to, .. } = *self;
        Span { from, to }
    }

    /// Neither a tombstone nor an inferred member, so that its values are a source row's.
    pub(crate) fn is_real(&self) -> bool {
        !self.deleted && !self.inferred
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

/// The position of the last version that has started by an instant.
pub(crate) fn started_by<C>(versions: &[Version<C>], time: Time) -> Option<usize> {
    versions
        .partition_point(|version| version.from <= time)
        .checked_sub(1)
}

/// The version, other than a tombstone, that holds at an instant.
pub(crate) fn live_at<C>(versions: &[Version<C>], time: Time) -> Option<&Version<C>> {
    Some(&versions[started_by(versions, time)?])
        .filter(|it| !it.deleted && it.span().contains(time))
}

/// The versions that a key is to have, before their bookkeeping is filled in, and the edits to its log.
pub(crate) struct Proposal<C> {
    pub versions: Vec<Version<C>>,
    pub log: KeyEdits<C>,
}

impl<C> From<Vec<Version<C>>> for Proposal<C> {
    fn from(versions: Vec<Version<C>>) -> Self {
        let log = KeyEdits::default();
        Self { versions, log }
    }
}

/// What became of a key's source rows, besides the edits.
#[derive(Debug, Default)]
pub(crate) struct Verdicts {
    pub unchanged: u64,
    /// A feed counts this instead: the rows that changed something, provided that the versions change at all.
    pub effective: u64,
    /// The times of the rows that were skipped.
    pub late: Vec<Time>,
    /// A column that a row left "as before", though the key has no earlier value.
    pub unresolved: Option<usize>,
    /// Starts that no load here stands for, and that a splice has merged away.
    pub merged_starts: Vec<Time>,
}

impl<C: Cell, H: Host<Cell = C>> Context<'_, H> {
    /// Reads a key's stored rows, in order of start. A NULL start comes first.
    pub fn versions(&self, rows: Vec<Row<C>>) -> Vec<Version<C>> {
        let read = |row: Row<C>| {
            let from = self.start(&row).unwrap_or(MINUS_INFINITY);
            let is = |flag: &Option<FlagCells<_>>| flag.as_ref().is_some_and(|it| it.is_set(&row));
            Version {
                to: self.stored_end(&row),
                deleted: is(&self.is_deleted),
                inferred: is(&self.is_inferred),
                stamps: Stamps::stale_if(self.binding.transition.restamps),
                ..Version::new(row, from)
            }
        };
        let rows = rows.into_iter().filter(|row| !self.is_placeholder(row));
        let mut versions = Vec::from_iter(rows.map(read));
        versions.sort_by_key(|version| version.from);
        for (origin, version) in versions.iter_mut().enumerate() {
            version.origin = Some(origin);
        }
        self.imply_ends(&mut versions);
        versions
    }

    /// With no end column, a version lasts until the next one starts.
    pub(crate) fn imply_ends(&self, versions: &mut [Version<C>]) {
        if self.binding.marks.valid_to.is_none() {
            let mut next = None;
            for version in versions.iter_mut().rev() {
                version.to = next.replace(version.from);
            }
        }
    }

    /// The end that a row's `valid_to` stands for.
    pub(crate) fn stored_end(&self, row: &[C]) -> Option<Time> {
        let end = self.time(&row[self.binding.marks.valid_to?])?;
        (end < self.binding.open_from).then(|| end.saturating_add(self.end_gap()))
    }

    /// How far a stored end lies before the real one.
    pub(crate) fn end_gap(&self) -> Time {
        Time::from(self.binding.spec.layout.inclusive_end) * self.binding.axis.step
    }

    /// Whether a version is its key's current one. A prepared version says so itself.
    pub fn is_current(&self, version: &Version<C>) -> bool {
        match &self.is_current {
            Some(flag) if self.binding.spec.input == Input::Versions => flag.is_set(&version.row),
            _ => version.to.is_none(),
        }
    }

    /// Whether two rows differ as `detect` means it. Without a stamp to go by in both, the values decide.
    #[inline]
    pub(crate) fn is_change(&self, old: &[C], new: &[C], stamps: Stamps) -> bool {
        let binding = self.binding;
        let stamp = binding
            .stamp
            .filter(|&it| !old[it].is_null() && !new[it].is_null());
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
    pub(crate) fn continues(&self, version: &Version<C>, row: &[C], stamps: Stamps) -> bool {
        let opens = || self.is_change(&version.row, row, version.stamps.and(stamps));
        version.is_real() && !(self.binding.spec.keeps_history() && opens())
    }

    /// What a `previous` column holds in a row that follows another.
    fn previous_value(&self, previous: DerivedColumn, old: &[C], new: &[C]) -> Result<C> {
        match old[previous.of].same(&new[previous.of]) {
            true => Ok(old[previous.column].clone()),
            false => self.convert(previous.of, previous.column, &old[previous.of]),
        }
    }

    /// Type 3 on a column that changes in place, whose old values no version keeps.
    fn carry_previous(&self, old: &[C], new: &mut [C]) -> Result<()> {
        for &previous in &self.binding.previous {
            let role = self.binding.columns[previous.of].role;
            let is_in_place = matches!(role, Role::Overwrite | Role::OverwriteCurrent);
            if is_in_place && new[previous.column].is_null() {
                new[previous.column] = self.previous_value(previous, old, new)?;
            }
        }
        Ok(())
    }
}

/// A key's versions, growing at the newest end.
pub(crate) struct Timeline<'a, H: Host> {
    pub cx: &'a Context<'a, H>,
    pub versions: Vec<Version<H::Cell>>,
}

impl<'a, C: Cell, H: Host<Cell = C>> Timeline<'a, H> {
    pub fn new(cx: &'a Context<'a, H>, versions: Vec<Version<C>>) -> Self {
        Self { cx, versions }
    }

    pub fn live(&self) -> Option<&Version<C>> {
        self.versions.last().filter(|version| version.is_live())
    }

    pub fn has_stale_stamp(&self) -> bool {
        self.live().is_some_and(|it| it.stamps == Stamps::Stale)
    }

    /// Ends the open version, if there is one.
    pub fn close(&mut self, at: Time) {
        if let Some(last) = self.versions.last_mut() {
            last.to.get_or_insert(at);
        }
    }

    /// Adds a version, at which the open one ends.
    fn push(&mut self, row: Row<C>, at: Time) -> &mut Version<C> {
        self.close(at);
        self.versions.push_mut(Version::new(row, at))
    }

    pub fn open(&mut self, mut row: Row<C>, at: Time, stamps: Stamps) -> Result<&mut Version<C>> {
        if let Some(last) = self.versions.last() {
            self.cx.carry_previous(&last.row, &mut row)?;
        }
        let version = self.push(row, at);
        version.stamps = stamps;
        Ok(version)
    }

    /// Ends the live version by a deletion. A tombstone copies its values.
    pub fn end(&mut self, at: Time, ending: Ending) {
        match self.live().filter(|_| ending == Ending::Tombstone) {
            Some(&Version {
                ref row, inferred, ..
            }) => {
                let tombstone = self.push(row.clone(), at);
                (tombstone.deleted, tombstone.inferred) = (true, inferred);
            }
            None => self.close(at),
        }
    }

    /// Adds a tombstone that follows no live version, unless it is there.
    pub fn add_tombstone(&mut self, row: Row<C>, at: Time) {
        if self.versions.last().is_none_or(|last| last.from < at) {
            self.push(row, at).deleted = true;
        }
    }

    /// In the load that adds columns, writes a row's values of them into the open version: under
    /// `new_columns: fill`, or where its stamp says that it is unchanged. Says whether that changed the version.
    pub fn fill(&mut self, row: &[C]) -> bool {
        let (cx, binding) = (self.cx, self.cx.binding);
        let (new, last) = (&binding.transition.new_columns, self.versions.last_mut());
        let Some(live) = last.filter(|it| !new.is_empty() && it.is_held()) else {
            return false;
        };
        let has_same_stamp = live.stamps == Stamps::Comparable
            && binding
                .stamp
                .is_some_and(|it| !row[it].is_null() && row[it].same(&live.row[it]));
        let mut filled = live.clone();
        // A row's own time dates that row, and never held for an earlier one.
        let is_fillable = |&&it: &&usize| live.row[it].is_null() && Some(it) != binding.time;
        for &it in new.iter().filter(is_fillable) {
            // The other roles take their values in place anyway.
            if binding.tracked.contains(&it) || binding.columns[it].role == Role::Untracked {
                filled.row[it] = row[it].clone();
            }
        }
        let fills = (has_same_stamp || binding.spec.new_columns == NewColumns::Fill)
            && cx.ending(row).is_none()
            && cx.continues(&filled, row, Stamps::Comparable)
            && differ(new, &filled.row, &live.row);
        if fills {
            *live = filled;
        }
        fills
    }

    /// Takes a row into the newest version without opening another. Says whether that changed it.
    pub fn absorb(&mut self, row: &mut [C], stamps: Stamps) -> Result<bool> {
        let binding = self.cx.binding;
        let Some(last) = self.versions.last_mut() else {
            return Ok(false);
        };
        self.cx.carry_previous(&last.row, row)?;
        for &DerivedColumn { column, of } in &binding.previous {
            if binding.in_place.contains(&of) {
                last.row[column] = row[column].clone();
            }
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
        let mut changed = false;
        for columns in [&binding.in_place, stamp.as_slice()] {
            changed |= differ(columns, &last.row, row);
            copy(columns, row, &mut last.row);
        }
        Ok(changed)
    }
}
