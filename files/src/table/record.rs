//! One row's cells, as a format gives them.

use scd2_core::Result;
use scd2_core::data::page::Unit;

use crate::limits::{MAX_COLUMNS, too_wide};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Plain,
    /// In `COPY`'s text, any value counts as quoted.
    Quoted,
    /// A sheet's number, date or boolean, spelled as Postgres reads it.
    Exact,
    /// A sheet's cell that has no value. Its text says why.
    Broken,
}

#[derive(Clone, Default)]
pub struct Record {
    /// The line on which it starts.
    pub line: u64,
    /// The file ends in it, with no line ending.
    pub is_unfinished: bool,
    pub text: String,
    /// Each cell's start and end in `text`.
    cells: Vec<(usize, usize, Kind)>,
}

impl Record {
    pub fn start(&mut self, line: u64) {
        (self.line, self.is_unfinished) = (line, false);
        self.text.clear();
        self.cells.clear();
    }

    #[inline]
    pub fn add(&mut self, start: usize, end: usize, kind: Kind) -> Result<()> {
        if self.width() == MAX_COLUMNS {
            return Err(too_wide().on_line(self.line));
        }
        self.cells.push((start, end, kind));
        Ok(())
    }

    pub fn push(&mut self, text: &str, kind: Kind) -> Result<()> {
        let start = self.text.len();
        self.text.push_str(text);
        self.add(start, self.text.len(), kind)
    }

    pub fn trim_unquoted(&mut self) {
        for (start, end, _) in self.cells.iter_mut().filter(|it| it.2 == Kind::Plain) {
            let text = self.text[*start..*end].trim_start_matches(' ');
            *start = *end - text.len();
            *end = *start + text.trim_end_matches(' ').len();
        }
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// Past its last cell, it is empty.
    #[inline]
    pub fn cell(&self, position: usize) -> (&str, Kind) {
        let cell = self.cells.get(position);
        cell.map_or(("", Kind::Plain), |&(start, end, kind)| {
            (&self.text[start..end], kind)
        })
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.width()).map(|position| self.cell(position).0)
    }

    /// The cells that are not blank, trimmed.
    pub fn filled(&self) -> impl Iterator<Item = &str> + Clone {
        self.texts().map(str::trim).filter(|it| !it.is_empty())
    }

    /// A lone quoted cell is a value, since that is how a file of one column holds empty text.
    pub fn is_blank(&self) -> bool {
        !matches!(self.cells[..], [(_, _, Kind::Quoted)]) && self.filled().next().is_none()
    }
}

/// A table's rows, from its header on.
pub trait Records: Send {
    /// What [`Record::line`] counts. A sheet's rows end at their last value, so none is too short.
    const UNIT: Unit;

    /// Gives `false` at the end.
    fn read(&mut self, record: &mut Record) -> Result<bool>;

    /// Whether `\N` may be meant as NULL.
    fn may_be_copy_text(&self) -> bool {
        false
    }

    fn progress(&self) -> Option<f64>;
}
