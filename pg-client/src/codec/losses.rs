//! A file's cells that say more than their columns can hold. A relation would have widened the column.

use scd2_core::data::page::Layout;
use scd2_core::{Result, Typing};
use scd2_pg_store::session::Feed;

use super::columns::Columns;

/// What becomes of such a cell in a column whose type the caller has given. In any other it is bad.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    /// The type was given for this call.
    Meant,
    /// The type is in a project, and may have been written before any such cell came.
    Reported,
}

/// A file's cell, and what its column's type made of it.
pub(super) struct ParsedCell<'a> {
    /// Its row's number in the file.
    pub number: u64,
    /// Its place in the row.
    pub place: usize,
    pub text: &'a str,
    pub wire: &'a [u8],
}

enum Watch {
    Allow,
    Refuse,
    Report { cells: u64, first: Option<String> },
}

pub(super) struct Losses<'a> {
    columns: &'a Columns,
    layout: &'a Layout,
    /// For each place in a row, as is the next.
    feeds: &'a [Feed],
    watches: Vec<Watch>,
}

impl<'a> Losses<'a> {
    pub fn new(
        columns: &'a Columns,
        feeds: &'a [Feed],
        rounding: Rounding,
        layout: &'a Layout,
    ) -> Self {
        let watch = |feed: &Feed| {
            let (binding, column) = (&columns.binding, feed.column);
            let source = binding.columns[column].source.as_ref();
            // Rounding these would join two keys, or hide a row under the mark.
            let is_vital = binding.key.contains(&column) || binding.watermark == Some(column);
            match (source.map(|it| it.typing), rounding) {
                _ if layout.writers.is_some() => Watch::Allow,
                (Some(Typing::Chosen), Rounding::Meant) => Watch::Allow,
                (Some(Typing::Chosen), Rounding::Reported) if !is_vital => Watch::Report {
                    cells: 0,
                    first: None,
                },
                _ => Watch::Refuse,
            }
        };
        let watches = feeds.iter().map(watch).collect();
        Self {
            columns,
            layout,
            feeds,
            watches,
        }
    }

    /// False for most cells, which then need no [`Losses::examine`].
    #[inline]
    pub fn suspects(&self, place: usize, text: &str) -> bool {
        let ty = &self.columns.types[self.feeds[place].column].sql;
        !matches!(self.watches[place], Watch::Allow) && ty.may_lose(text)
    }

    /// Fails if the cell is bad for what it would lose.
    pub fn examine(
        &mut self,
        ParsedCell {
            number,
            place,
            text,
            wire,
        }: ParsedCell<'_>,
    ) -> Result<()> {
        let (column, binding) = (self.feeds[place].column, &self.columns.binding);
        let (ty, name) = (
            &self.columns.types[column].sql,
            &binding.columns[column].name,
        );
        let stored = self.columns.text(column, wire);
        let Err(loss) = ty.require_whole(name, text, &stored, &binding.zone) else {
            return Ok(());
        };
        let Watch::Report { cells, first } = &mut self.watches[place] else {
            return Err(loss);
        };
        *cells += 1;
        first.get_or_insert_with(|| {
            format!(
                "{}: column \"{name}\": {}",
                self.layout.numbering.locate(number),
                loss.message
            )
        });
        Ok(())
    }

    pub fn warn(&self) {
        for watch in &self.watches {
            if let Watch::Report {
                cells,
                first: Some(first),
            } = watch
            {
                let others = match cells - 1 {
                    0 => String::new(),
                    more => format!(", and {more} more of its cells lose something"),
                };
                let warning = format!(
                    "{first}{others}; to keep it whole, change its type in the project and load again"
                );
                self.columns.server.executor.observer.warn(&warning);
            }
        }
    }
}
