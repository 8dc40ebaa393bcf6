//! How a store's values travel: past a scan, through a sort, and into a batch.

use crate::Result;
use crate::data::hash::Hash;
use crate::data::page::Unreadable;
use crate::data::row::{Cell, Row};
use crate::rules::host::Host;

/// The values of one binding's columns. Columns are given by their position in it.
pub trait Carrier: Sized + 'static {
    /// A value that lasts as long as the batch `'b`.
    type Cell<'b>: Cell;
    type Host<'b>: Host<Cell = Self::Cell<'b>>;
    type Scanned<'r>: Scanned;
    type Sorter: Sorter<Self>;
    type Greatest: Greatest<Self>;

    /// Runs one batch of work, then frees its cells.
    fn batch<T>(&self, work: impl for<'b> FnOnce(&Self::Host<'b>) -> T) -> T;

    /// The memory that a batch's values take so far, besides their rows.
    fn bytes(host: &Self::Host<'_>) -> usize;

    /// Copies these columns of a scanned row, and its address, into a batch.
    fn keep<'b>(
        host: &Self::Host<'b>,
        row: &Self::Scanned<'_>,
        columns: &[usize],
    ) -> Result<Row<Self::Cell<'b>>>;

    /// Whether two values of the column are equal exactly when their canonical bytes are.
    fn equals_by_bytes(&self, column: usize) -> bool;

    /// A sort by key, in about `memory` bytes, of rows that carry these other columns too.
    fn sorter(&self, others: Vec<usize>, memory: usize) -> Result<Self::Sorter>;

    fn greatest(&self, column: usize) -> Result<Self::Greatest>;
}

/// A row that passes by in a scan, uncopied. Columns that the scan does not read are NULL.
pub trait Scanned {
    /// Appends the canonical bytes of a column's value.
    fn encode(&self, column: usize, out: &mut Vec<u8>) -> Result<()>;

    /// A source row's number, which [`Carrier::keep`] and a sort give it as its address. Zero if it has none.
    fn number(&self) -> u64 {
        0
    }

    /// Set for a source row that has cells which cannot be read. Those are NULL.
    fn unreadable(&self) -> Option<&Unreadable> {
        None
    }
}

/// Why a row is in a sort. All but the first bring their key alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SortReason {
    /// It is a row of the source at this position.
    Source(usize),
    /// The key is to be looked at, even if no row has it.
    Key,
    /// The key comes with the hash of its live version.
    Tagged(Hash),
    /// The key is to be decided on its whole history.
    Recheck,
    /// The key has a row that cannot be read.
    SetAside,
}

/// Sorts rows by key, NULLs last. All are put in before the first is taken.
pub trait Sorter<C: Carrier> {
    fn put(&mut self, reason: SortReason, row: &C::Scanned<'_>);

    /// The same for a row that a batch holds.
    fn mark(&mut self, reason: SortReason, row: &[C::Cell<'_>]);

    fn take<'b>(&mut self, host: &C::Host<'b>) -> Result<Option<(SortReason, Row<C::Cell<'b>>)>>;

    /// Makes a row that was taken the next to be taken, in this batch or a later one.
    fn put_back(&mut self, reason: SortReason, row: &Row<C::Cell<'_>>);
}

/// The greatest value that a column has had in a scan.
pub trait Greatest<C: Carrier> {
    fn offer(&mut self, row: &C::Scanned<'_>);

    /// `None` if all were NULL.
    fn text(&self) -> Result<Option<String>>;
}
