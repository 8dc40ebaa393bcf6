//! A sheet's cells that are not empty, held compactly.

use calamine::Dimensions;
use scd2_core::Result;

use super::cell::Cell;
use crate::limits::{MAX_SHEET_CELLS, MAX_SHEET_TEXT, too_large};
use crate::table::{Kind, Record};

#[derive(Clone, Copy)]
struct Stored {
    row: u32,
    column: u32,
    /// Its place in the grid's text.
    start: u32,
    end: u32,
    kind: Kind,
}

#[derive(Default)]
pub struct Grid {
    text: String,
    cells: Vec<Stored>,
    /// One past the last column that has a cell, and how many rows have any.
    width: usize,
    height: usize,
}

impl Grid {
    /// Rows and columns count from 0.
    pub fn add(&mut self, (row, column): (u32, u32), cell: &Cell) -> Result<()> {
        if self.text.len() + cell.text.len() > MAX_SHEET_TEXT {
            return Err(too_large(&format!(
                "has a sheet with more than {} MiB of text",
                MAX_SHEET_TEXT >> 20
            )));
        }
        let start = self.text.len() as u32;
        self.text.push_str(&cell.text);
        self.height += usize::from(self.cells.last().is_none_or(|it| it.row != row));
        self.width = self.width.max(column as usize + 1);
        self.push(Stored {
            row,
            column,
            start,
            end: self.text.len() as u32,
            kind: cell.kind,
        })
    }

    fn push(&mut self, cell: Stored) -> Result<()> {
        self.cells.push(cell);
        match self.cells.len().max(self.width.saturating_mul(self.height)) > MAX_SHEET_CELLS {
            true => Err(too_large(&format!(
                "has a sheet of more than {MAX_SHEET_CELLS} cells"
            ))),
            false => Ok(()),
        }
    }

    /// Ends the adding. A cell that is merged down over several rows is read as it looks: as each one's.
    pub fn finish(&mut self, merged: &[Dimensions]) -> Result<()> {
        let position = |it: &Stored| (it.row, it.column);
        self.cells.sort_by_key(position);
        let own = self.cells.len();
        let last_row = self.cells.last().map_or(0, |it| it.row);
        for Dimensions { start, end } in merged {
            if let Ok(found) = self.cells[..own].binary_search_by_key(start, position) {
                let cell = self.cells[found];
                (start.0 + 1..=end.0.min(last_row))
                    .try_for_each(|row| self.push(Stored { row, ..cell }))?;
            }
        }
        self.cells.sort_by_key(position);
        self.cells.dedup_by_key(|it| position(it));
        Ok(())
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn cells(&self) -> usize {
        self.cells.len()
    }

    /// The position of the first cell in this row or a later one.
    pub fn start_of(&self, row: usize) -> usize {
        self.cells.partition_point(|it| (it.row as usize) < row)
    }

    /// Reads the row that starts with the cell at `next`, and moves that on. Gives `false` at the end.
    pub fn read(&self, next: &mut usize, record: &mut Record) -> Result<bool> {
        let Some(first) = self.cells.get(*next) else {
            return Ok(false);
        };
        record.start(u64::from(first.row) + 1);
        for cell in self.cells[*next..]
            .iter()
            .take_while(|it| it.row == first.row)
        {
            while record.width() < cell.column as usize {
                record.push("", Kind::Plain)?;
            }
            record.push(
                &self.text[cell.start as usize..cell.end as usize],
                cell.kind,
            )?;
            *next += 1;
        }
        Ok(true)
    }
}
