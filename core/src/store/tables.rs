//! A target, its log and their revisions, opened under a binding.

use std::ops::ControlFlow;

use super::carrier::Carrier;
use crate::data::convention::Usage;
use crate::data::key_map::{HoldsKeyMap, KeyMap};
use crate::data::row::Row;
use crate::data::writers::Writers;
use crate::revisions::Side;
use crate::rules::load::{Condition, Sieve};
use crate::{Code, Error, Result};

pub type HostOf<'b, T> = <<T as Tables>::Carrier as Carrier>::Host<'b>;
pub type CellOf<'b, T> = <<T as Tables>::Carrier as Carrier>::Cell<'b>;
pub type RowOf<'b, T> = Row<CellOf<'b, T>>;
pub type ScannedOf<'r, T> = <<T as Tables>::Carrier as Carrier>::Scanned<'r>;

/// A part that does not exist, as in a plan of a first load, has no rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Target,
    /// The event log, or the notes.
    Log,
    /// Of the target.
    Revisions,
    LogRevisions,
}

impl Part {
    pub const ALL: [Self; 4] = [Self::Target, Self::Log, Self::Revisions, Self::LogRevisions];

    pub fn of(side: Side) -> Self {
        match side {
            Side::Target => Self::Target,
            Side::Log => Self::Log,
        }
    }

    pub fn revisions_of(side: Side) -> Self {
        match side {
            Side::Target => Self::Revisions,
            Side::Log => Self::LogRevisions,
        }
    }

    pub fn is_revisions(self) -> bool {
        matches!(self, Self::Revisions | Self::LogRevisions)
    }
}

/// What bears on how a target is best worked on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Nature {
    /// Looking keys up costs in proportion to their number, however few they are.
    pub is_indexed: bool,
    /// Its rows are on other servers.
    pub is_remote: bool,
    /// Something may alter the rows that are written.
    pub has_triggers: bool,
}

/// A guess at the sizes of a load, by which it chooses how to compare them.
#[derive(Clone, Copy, Debug)]
pub struct Estimates {
    pub source_rows: f64,
    pub target_rows: f64,
}

/// Some columns of the rows that meet all the conditions.
pub struct Selection<'a, C> {
    pub part: Part,
    pub columns: &'a [usize],
    pub conditions: &'a [Condition<C>],
    /// Rows that repeat one another may be left out.
    pub is_distinct: bool,
}

/// Which of a source's rows to read.
pub enum Filter<'a, C, S> {
    All,
    Meeting(&'a Condition<C>),
    /// Any row may be left out that a [`crate::engine::SiftHelper`] has settled in this map.
    Unsettled(&'a S),
}

impl<'a, C, S> Filter<'a, C, S> {
    pub fn condition(&self) -> Option<&'a Condition<C>> {
        match self {
            Self::Meeting(condition) => Some(condition),
            _ => None,
        }
    }
}

/// For each of `rows`, the stored rows whose columns `stored` equal its columns `given`, NULLs alike.
pub struct Lookup<'a, C> {
    pub part: Part,
    pub columns: &'a [usize],
    pub stored: &'a [usize],
    pub given: &'a [usize],
    pub rows: &'a [&'a Row<C>],
    /// What the stored rows must meet besides.
    pub conditions: &'a [Condition<C>],
    /// All but so many with the latest starts, or in the log the latest times, may be left out. A NULL start is the latest.
    pub newest: Option<usize>,
}

/// What [`Tables::pair`] says of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairing {
    /// A source row that no live version is the same as.
    SourceRow,
    /// A live version whose key no source row is known to have, in the columns of its key and scope.
    Version,
    /// How many rows of this scope the source has in all.
    SourceRows(u64),
}

/// What [`Tables::pair`] is to compare.
pub struct Pairs<'a, C> {
    /// What makes a version live.
    pub live: &'a [Condition<C>],
    /// Whether any [`Pairing::Version`] is wanted.
    pub seeks_missing: bool,
}

/// The error for a write that met another number of rows than it was given.
pub fn miscounted(planned: u64, met: u64) -> Error {
    altered(format!(
        "a write met {met} rows where it should have met {planned}"
    ))
}

pub(crate) fn altered(message: String) -> Error {
    Error::new(Code::WriteAltered, message).hint("A trigger may set only columns that the load does not compare. Make other changes in the source.")
}

/// A load uses these in three steps.
///
/// 1. It reads: [`Tables::scan`] of the target, and then [`Tables::scan_source`]. A store may speed that up with
///    [`Tables::share`] or [`Tables::pair`], and a first load with [`Tables::open_in_order`].
/// 2. For each batch of keys it calls [`Tables::look_up`], and then [`Tables::delete`], [`Tables::update`] and
///    [`Tables::insert`], in that order.
/// 3. It calls [`Tables::complete`], once.
pub trait Tables {
    type Carrier: Carrier;
    type Source;
    type Shared: HoldsKeyMap;

    fn carrier(&self) -> &Self::Carrier;

    fn nature(&self) -> Nature;

    fn is_empty(&self, part: Part) -> Result<bool>;

    fn estimates(&self, source: &Self::Source) -> Result<Estimates>;

    fn scan(
        &self,
        selection: &Selection<'_, CellOf<'_, Self>>,
        each: impl FnMut(&ScannedOf<'_, Self>) -> Result<()>,
    ) -> Result<()>;

    /// Reads the source at this position in `sources`, with its values as their columns would store them.
    /// Gives the conventions that its text was read by.
    fn scan_source(
        &self,
        source: &Self::Source,
        position: usize,
        filter: Filter<'_, CellOf<'_, Self>, Self::Shared>,
        each: impl FnMut(&ScannedOf<'_, Self>) -> Result<()>,
    ) -> Result<Vec<Usage>>;

    /// The transactions that may yet add to a source with a watermark. A load asks just before it reads that.
    /// [`Writers::greatest`] is to meet `fit`. `None` if no transaction can, as with a file.
    fn writers(
        &self,
        _source: &Self::Source,
        _position: usize,
        _fit: Option<&Condition<CellOf<'_, Self>>>,
    ) -> Result<Option<Writers>> {
        Ok(None)
    }

    /// A copy of a map that the store's own workers can sift this source by. `None` if they cannot, or would not pay.
    fn share(
        &self,
        _source: &Self::Source,
        _sieve: &Sieve,
        _map: KeyMap<'_>,
    ) -> Result<Option<Self::Shared>> {
        Ok(None)
    }

    /// Whether it is worth trying [`Tables::pair`], since the rows would have far to come.
    fn may_pair(&self, _source: &Self::Source) -> bool {
        false
    }

    /// The sift, run where the rows are: leaves out each source row that has the values of its key's live version.
    /// Returns false, having given nothing, if it cannot, or if a key has two rows or two live versions.
    fn pair(
        &self,
        _source: &Self::Source,
        _pairs: Pairs<'_, CellOf<'_, Self>>,
        _each: impl FnMut(Pairing, &ScannedOf<'_, Self>) -> Result<()>,
    ) -> Result<bool> {
        Ok(false)
    }

    /// Opens a source for [`Tables::read_on`], and counts its rows. `None` unless they lie in order of key, no two
    /// share one, and none is large.
    fn open_in_order(&self, _source: &Self::Source) -> Result<Option<u64>> {
        Ok(None)
    }

    /// Gives the next rows of that source. Between two calls, the tables may be written to.
    fn read_on(
        &self,
        _rows: usize,
        _each: impl FnMut(&ScannedOf<'_, Self>) -> Result<()>,
    ) -> Result<()> {
        Ok(())
    }

    /// Whether [`Tables::copy_on`] may be used, from now on.
    fn can_copy(&self) -> bool {
        false
    }

    /// Inserts the next rows of that source into the target as they pass. Each takes the columns that it does not
    /// bring from `others`, as `complete` leaves that.
    fn copy_on<'b>(
        &self,
        _rows: usize,
        _others: &mut [CellOf<'b, Self>],
        _complete: impl FnMut(&ScannedOf<'_, Self>, &mut [CellOf<'b, Self>]) -> Result<()>,
    ) -> Result<()> {
        Ok(())
    }

    /// Runs lookups of keys that the call has not written, which therefore need not wait for its writes.
    fn ahead_of_writes<R>(&self, look_up: impl FnOnce() -> R) -> R {
        look_up()
    }

    /// Gives each row found, with the position of the row that asked for it. They come in runs of
    /// rising position, and a break skips the rest of its run.
    fn look_up(
        &self,
        lookup: &Lookup<'_, CellOf<'_, Self>>,
        each: impl FnMut(usize, &ScannedOf<'_, Self>) -> Result<ControlFlow<()>>,
    ) -> Result<()>;

    /// Each of the three writes returns how many rows it met. Stored rows are as a lookup gave them.
    /// A store that does not wait for a write returns them all, and fails a later call with [`miscounted`].
    fn delete(&self, part: Part, rows: &[&RowOf<'_, Self>]) -> Result<u64>;

    /// Sets these columns of each old row to those of the new one beside it.
    fn update(&self, part: Part, columns: &[usize], rows: &[[&RowOf<'_, Self>; 2]]) -> Result<u64>;

    /// Other columns get their defaults.
    fn insert(&self, part: Part, columns: &[usize], rows: &[&RowOf<'_, Self>]) -> Result<u64>;

    /// The next values of the target's sequence. Only a load's tables spend any.
    fn next_ids(&self, count: usize) -> Result<Vec<i64>>;

    /// Keeps the surrogate keys of rows that are about to be deleted from being handed out again.
    fn retire_ids(&self) -> Result<()>;

    /// Ends a load's writing of new rows. Nothing is looked up in a new table before this.
    fn complete(&self) -> Result<()>;
}
