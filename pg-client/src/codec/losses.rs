//! A file's cells that say more than their columns can hold. A relation would have widened the column.

use scd2_core::data::error::excerpt;
use scd2_core::data::page::Reader;
use scd2_core::{Code, Error, Result};

use super::columns::Columns;

#[derive(Default)]
struct Loss {
    cells: u64,
    first: Option<Example>,
}

struct Example {
    row: u64,
    /// What became of the cell.
    change: String,
}

/// A file's cell, and what its column's type made of it.
pub(super) struct ParsedCell<'a> {
    /// Its row's number in the file.
    pub row: u64,
    /// Its place in the row.
    pub place: usize,
    pub column: usize,
    pub text: &'a str,
    pub wire: &'a [u8],
}

/// For each place in a row, unless the caller has chosen its type.
pub(super) struct Losses(Vec<Option<Loss>>);

impl Losses {
    pub fn new(are_watched: impl Iterator<Item = bool>) -> Self {
        Self(are_watched.map(|it| it.then(Loss::default)).collect())
    }

    /// Fails where rounding would join two keys, or hide a row under the watermark.
    #[inline]
    pub fn note(&mut self, columns: &Columns, cell: ParsedCell<'_>) -> Result<()> {
        let ParsedCell {
            row,
            place,
            column,
            text,
            wire,
        } = cell;
        let (ty, binding) = (&columns.types[column], &columns.binding);
        let (Some(loss), Some(binary)) = (&mut self.0[place], ty.format.binary()) else {
            return Ok(());
        };
        let rounds = binary.rounds(text, wire, &ty.sql, &binding.zone);
        if !rounds && !binary.drops_zeros(text) {
            return Ok(());
        }
        let change = || {
            format!(
                "\"{}\" becomes {} as {}",
                excerpt(text),
                excerpt(&binary.text(wire, &binding.zone)),
                ty.sql
            )
        };
        if rounds && (binding.key.contains(&column) || binding.watermark == Some(column)) {
            let hint = format!(
                "Give it a wider type with --type {}=TYPE, or the same one to round.",
                binding.columns[column].name
            );
            return Err(Error::new(Code::TypeMismatch, change()).hint(hint));
        }
        loss.cells += 1;
        loss.first.get_or_insert_with(|| Example {
            row,
            change: change(),
        });
        Ok(())
    }

    pub fn warn(&self, columns: &Columns, fed: &[usize], reader: &dyn Reader) {
        for (loss, &column) in self.0.iter().zip(fed) {
            if let Some(Loss {
                cells,
                first: Some(Example { row, change }),
            }) = loss
            {
                let name = &columns.binding.columns[column].name;
                let others = if *cells > 1 {
                    format!(", and {} more cells lose something", cells - 1)
                } else {
                    String::new()
                };
                columns.server.executor.observer.warn(&format!(
                    "{}, {}: column \"{name}\": {change}{others}; pass --type {name}=TYPE with a wider type, or with the same one if that is meant",
                    reader.name(),
                    reader.locate(*row)
                ));
            }
        }
    }
}
