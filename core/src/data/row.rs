//! Cells and rows, as the rules see them.

use std::ops::{Deref, DerefMut};

use crate::data::canonical;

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
        // Most cells that are compared are copies of one another.
        let (ours, theirs) = (self.canonical(), other.canonical());
        std::ptr::eq(ours, theirs) || ours == theirs
    }
}

/// Where a stored row is. Only its store can tell what the numbers mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub table: u32,
    pub row: u64,
}

/// One cell for each of a binding's columns. Source rows, versions and events all have this shape.
#[derive(Clone, Debug, PartialEq)]
pub struct Row<C> {
    cells: Box<[C]>,
    pub address: Address,
}

impl<C: Cell> Row<C> {
    #[inline]
    pub fn nulls(width: usize) -> Self {
        vec![C::NULL; width].into()
    }
}

impl<C> From<Vec<C>> for Row<C> {
    #[inline]
    fn from(cells: Vec<C>) -> Self {
        Self {
            cells: cells.into(),
            address: Address::default(),
        }
    }
}

impl<C> Deref for Row<C> {
    type Target = [C];

    #[inline]
    fn deref(&self) -> &[C] {
        &self.cells
    }
}

impl<C> DerefMut for Row<C> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [C] {
        &mut self.cells
    }
}

/// Whether two rows differ in any of these columns.
#[inline]
pub fn differ<C: Cell>(columns: &[usize], a: &[C], b: &[C]) -> bool {
    columns.iter().any(|&column| !a[column].same(&b[column]))
}

/// Those of the columns in which two rows differ.
#[inline]
pub(crate) fn differing<C: Cell>(
    columns: &[usize],
    a: &[C],
    b: &[C],
) -> impl Iterator<Item = usize> + Clone {
    columns.iter().copied().filter(|&it| !a[it].same(&b[it]))
}

#[inline]
pub(crate) fn copy<C: Cell>(columns: &[usize], from: &[C], to: &mut [C]) {
    for &column in columns {
        to[column] = from[column].clone();
    }
}

/// How two rows differ in one column.
#[derive(Clone, Debug)]
pub struct ColumnChange<C> {
    pub column: usize,
    pub old: C,
    pub new: C,
}

/// Lists the differences in these columns. An absent `old` row is NULL in all of them.
pub fn column_changes<C: Cell>(
    columns: impl Iterator<Item = usize>,
    old: Option<&Row<C>>,
    new: &Row<C>,
) -> Vec<ColumnChange<C>> {
    let change = |column: usize| ColumnChange {
        column,
        old: old.map_or(C::NULL, |row| row[column].clone()),
        new: new[column].clone(),
    };
    Vec::from_iter(columns.map(change).filter(|it| !it.old.same(&it.new)))
}
