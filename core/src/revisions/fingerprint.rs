//! Fingerprints of the rows that a load left, by which an undo sees that they were edited since.

use xxhash_rust::xxh3::xxh3_64;

use super::retype::Retyped;
use super::slot::CheckedColumn;
use super::table::RevisedTable;
use crate::binding::Binding;
use crate::data::hash::with_joined;
use crate::data::row::{Cell, Row};
use crate::rules::context::Context;
use crate::rules::edits::KeyEdits;
use crate::rules::host::Host;
use crate::{Code, Error, Result};

/// Added to the fingerprint of a key's whole history, to tell it from one of its newest rows.
const WHOLE: u64 = 1;

/// Hashes rows in the columns that a load checks, and in the types that those had then.
pub struct Fingerprinter {
    columns: Vec<usize>,
    retyped: Vec<Retyped>,
}

pub(super) fn hash_row<C: Cell>(columns: &[usize], row: &[C]) -> u64 {
    with_joined(columns.iter().map(|&it| row[it].canonical()), xxh3_64)
}

/// A fingerprint of some rows in these columns, whatever their order.
pub fn sum_of_hashes<'a, C: Cell + 'a>(
    columns: &[usize],
    rows: impl Iterator<Item = &'a Row<C>>,
) -> u64 {
    rows.fold(0, |sum, row| sum.wrapping_add(hash_row(columns, row)))
}

impl Fingerprinter {
    /// `names` are those by which the load knew the binding's columns. Fails if one that it checks is gone.
    pub fn new(
        binding: &Binding,
        table: &RevisedTable,
        names: &[String],
        checked: &[CheckedColumn],
    ) -> Result<Self> {
        let (mut columns, mut retyped) = (Vec::new(), Vec::new());
        for was in checked {
            let mut stored = table.stored.iter();
            let &column = stored.find(|&&it| names[it] == was.name).ok_or_else(|| {
                let name = &was.name;
                let message =
                    format!("column \"{name}\" has been dropped or renamed since the load");
                Error::new(Code::RowsChanged, message)
            })?;
            columns.push(column);
            retyped.extend(Retyped::new(column, was, &binding.columns[column]));
        }
        Ok(Self { columns, retyped })
    }

    /// The hash of a row in its present types, given the canonical bytes of its cells.
    #[inline]
    pub fn hash_as_is<'c>(&self, cell: impl Fn(usize) -> &'c [u8]) -> u64 {
        with_joined(self.columns.iter().map(|&it| cell(it)), xxh3_64)
    }

    pub fn hash<H: Host>(&self, cx: &Context<'_, H>, row: &[H::Cell]) -> Result<u64> {
        if self.retyped.is_empty() {
            return Ok(self.hash_as_is(|column| row[column].canonical()));
        }
        let mut bytes = Vec::new();
        for &column in &self.columns {
            match self.retyped.iter().find(|it| it.column == column) {
                Some(retyped) => bytes.extend(retyped.old_bytes(cx, &row[column])?),
                None => bytes.extend(row[column].canonical()),
            }
        }
        Ok(xxh3_64(&bytes))
    }

    pub fn sum<'r, H: Host<Cell: 'r>>(
        &self,
        cx: &Context<'_, H>,
        rows: impl IntoIterator<Item = &'r Row<H::Cell>>,
    ) -> Result<u64> {
        let add = |sum: u64, row: &Row<H::Cell>| Ok(sum.wrapping_add(self.hash(cx, row)?));
        rows.into_iter().try_fold(0, add)
    }

    /// Of the rows that these edits leave: all the key's, or as many of the newest as the load read.
    pub fn of_edits<H: Host>(&self, cx: &Context<'_, H>, edits: &KeyEdits<H::Cell>) -> Result<i32> {
        let sum = self.sum(cx, edits.after.iter().map(|it| &it.row))?;
        Ok(match edits.newer_than {
            None => sum.wrapping_add(WHOLE) as i32,
            Some(_) => sum as i32,
        })
    }

    /// Fails unless a key's rows, in order of start, are those of [`Fingerprinter::of_edits`].
    pub fn require<H: Host>(
        &self,
        cx: &Context<'_, H>,
        key: &[H::Cell],
        rows: &[Row<H::Cell>],
        expected: i32,
    ) -> Result<()> {
        let mut sum = 0u64;
        for row in rows.iter().rev() {
            if sum as i32 == expected {
                return Ok(());
            }
            sum = sum.wrapping_add(self.hash(cx, row)?);
        }
        // A load that read only the newest rows may find the older ones pruned by hand.
        if [sum, sum.wrapping_add(WHOLE)]
            .map(|it| it as i32)
            .contains(&expected)
        {
            return Ok(());
        }
        let message = format!(
            "the rows of key {} have changed since the load",
            cx.show_key(key)
        );
        Err(Error::new(Code::RowsChanged, message)
            .hint("Put them back as the load left them, or correct the history with another load."))
    }
}
