//! What the rules need from the place that holds the data: Postgres, or memory.

use std::cmp::Ordering;

use crate::Result;
use crate::data::hash::Hash;

use crate::data::row::Cell;

/// A value that the rules make themselves, already suited to its column's type.
#[derive(Clone, Copy, Debug)]
pub enum Scalar {
    /// An integer or a time, as the payload of its canonical form.
    Ticks(i64),
    Uuid(Hash),
}

/// How values are printed and parsed, where that depends on a session's settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// As the caller would.
    Session,
    /// The same in every session.
    Portable,
    /// As some earlier session did, in a journal of format 1.
    Unrecorded,
}

/// Columns are given by their position in the binding.
pub trait Host {
    type Cell: Cell;

    fn make(&self, column: usize, scalar: Scalar) -> Result<Self::Cell>;

    /// Reads text as the column's type.
    fn parse(&self, column: usize, text: &str) -> Result<Self::Cell>;

    /// Text that [`Host::parse`] reads back as this cell, which is not NULL.
    fn text(&self, column: usize, cell: &Self::Cell) -> Result<String>;

    /// A key's cell as `CAST(cell AS varchar)` gives it, where the host knows that better than the rules do.
    fn cast_text(&self, _column: usize, _cell: &Self::Cell) -> Option<String> {
        None
    }

    /// Whether a result can hold this JSON as it is. Otherwise it is given as a string.
    fn can_return_json(&self, _json: &str) -> bool {
        true
    }

    /// Orders two cells of a key or `tie_break` column, neither of them NULL.
    fn compare(&self, column: usize, a: &Self::Cell, b: &Self::Cell) -> Ordering;

    /// Runs `work` with [`Host::text`] and [`Host::parse`] in this spelling.
    fn spelling<T>(&self, _spelling: Spelling, work: impl FnOnce() -> T) -> T {
        work()
    }
}

/// Orders rows by these columns, NULLs first.
pub fn compare_rows<H: Host>(
    host: &H,
    columns: &[usize],
    a: &[H::Cell],
    b: &[H::Cell],
) -> Ordering {
    let mut orders = columns
        .iter()
        .map(|&column| match (&a[column], &b[column]) {
            (a, b) if a.same(b) => Ordering::Equal,
            (a, b) if a.is_null() || b.is_null() => b.is_null().cmp(&a.is_null()),
            (a, b) => host.compare(column, a, b),
        });
    orders
        .find(|order| order.is_ne())
        .unwrap_or(Ordering::Equal)
}
