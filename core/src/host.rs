//! What the rules need from the place that holds the data: Postgres, or memory.

use std::cmp::Ordering;

use crate::Result;
use crate::canonical;
use crate::hash::Hash;

/// A value: canonical bytes, which the rules compare, and whatever the host needs to write it.
pub trait Cell: Clone {
    const NULL: Self;

    fn canonical(&self) -> &[u8];

    #[inline]
    fn is_null(&self) -> bool {
        canonical::is_null(self.canonical())
    }

    #[inline]
    fn same(&self, other: &Self) -> bool {
        self.canonical() == other.canonical()
    }
}

/// One cell for each of a binding's columns. Source rows, versions and events all have this shape.
pub type Row<C> = Vec<C>;

/// A value that the rules make themselves, already suited to its column's type.
#[derive(Clone, Copy, Debug)]
pub enum Scalar {
    /// An integer or a time, as the payload of its canonical form.
    Ticks(i64),
    Uuid(Hash),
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

    /// Orders two cells of a key or `tie_break` column, neither of them NULL.
    fn compare(&self, column: usize, a: &Self::Cell, b: &Self::Cell) -> Ordering;

    /// The next value of the target's sequence.
    fn next_id(&self) -> Result<i64>;
}

/// Whether two rows differ in any of these columns.
#[inline]
pub fn differ<C: Cell>(columns: &[usize], a: &[C], b: &[C]) -> bool {
    columns.iter().any(|&column| !a[column].same(&b[column]))
}

#[inline]
pub(crate) fn copy<C: Cell>(columns: &[usize], from: &[C], to: &mut [C]) {
    for &column in columns {
        to[column] = from[column].clone();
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
