//! Rows from outside any store, such as a file's, which arrive as pages of text.

use super::writers::Writers;
use crate::{Result, SqlType};

#[derive(Clone, Debug, PartialEq)]
pub struct Heading {
    pub name: String,
    /// The type that the input states. Plain text, as in CSV, states none.
    pub ty: Option<SqlType>,
}

/// A column to read: its position among the headings, and the type that its cells are to take.
pub type Wanted = (usize, SqlType);

/// Some rows, with a cell for each wanted column.
#[derive(Debug, Default)]
pub struct Page {
    text: String,
    /// Where each cell starts and ends in `text`, row by row.
    cells: Vec<Option<(usize, usize)>>,
    /// Each row's line or number in the input.
    numbers: Vec<u64>,
}

impl Page {
    /// Starts a row, which [`Reader::locate`] will know by this number.
    #[inline]
    pub fn start_row(&mut self, number: u64) {
        self.numbers.push(number);
    }

    #[inline]
    pub fn push(&mut self, cell: Option<&str>) {
        let start = self.text.len();
        self.text.push_str(cell.unwrap_or_default());
        self.cells.push(cell.map(|_| (start, self.text.len())));
    }

    pub fn rows(&self) -> usize {
        self.numbers.len()
    }

    pub fn is_full(&self) -> bool {
        self.text.len() + 24 * self.cells.len() >= 4 << 20
    }

    pub fn number(&self, row: usize) -> u64 {
        self.numbers[row]
    }

    #[inline]
    pub fn row(&self, row: usize) -> impl Iterator<Item = Option<&str>> {
        let width = self.cells.len() / self.numbers.len();
        let cells = self.cells[row * width..][..width].iter();
        cells.map(|cell| cell.map(|(start, end)| &self.text[start..end]))
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.cells.clear();
        self.numbers.clear();
    }
}

/// Rows that are read once, from start to end, perhaps on a thread of their own.
pub trait Reader: Send {
    /// What messages call it, such as a file's name.
    fn name(&self) -> &str;

    fn headings(&self) -> &[Heading];

    /// Whether a row leaves out what is NULL, so that a column may be absent from every row.
    fn omits_nulls(&self) -> bool {
        false
    }

    /// For rows from another server: the transactions that were open there before any was read.
    fn writers(&self) -> Option<Writers> {
        None
    }

    /// Fills an empty page, and leaves it empty at the end. `wanted` is the same on every call.
    ///
    /// Each cell is spelled as Postgres reads its wanted type, with dates and times in ISO 8601. One that
    /// the reader cannot make sense of is passed on as it is, for the type to refuse.
    fn read(&mut self, wanted: &[Wanted], page: &mut Page) -> Result<()>;

    /// A row's place for a message, such as `line 7`.
    fn locate(&self, number: u64) -> String;

    /// The option that might make this cell a value of this type.
    fn advise(&self, _cell: &str, _ty: &SqlType) -> Option<String> {
        None
    }

    /// The share that has been read, from 0 to 1, if the size is known.
    fn progress(&self) -> Option<f64> {
        None
    }
}
