//! Rows from outside any store, such as a file's, which arrive as pages of text.

use serde_json::Value as Json;

use super::convention::Usage;
use super::writers::Writers;
use crate::{Code, Error, Result, SqlType};

#[derive(Clone, Debug, PartialEq)]
pub struct Heading {
    pub name: String,
    /// The type that the input states. Plain text, as in CSV, states none.
    pub ty: Option<SqlType>,
}

/// A column to read: its position among the headings, and the type that its cells are to take.
pub type Wanted = (usize, SqlType);

/// What a source's row numbers count. They start at 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Line,
    Row,
    /// The items of a caller's array.
    Item,
}

/// How messages name a source's rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Numbering {
    pub unit: Unit,
    /// The names of the files that it is made of. A row's number says which of them has it.
    pub parts: Vec<String>,
}

impl Numbering {
    const LINE_BITS: u32 = 40;

    pub fn new(name: &str, unit: Unit) -> Self {
        let parts = vec![name.to_owned()];
        Self { unit, parts }
    }

    pub fn number(part: usize, line: u64) -> u64 {
        (part as u64) << Self::LINE_BITS | line
    }

    pub fn line(number: u64) -> u64 {
        number & ((1 << Self::LINE_BITS) - 1)
    }

    /// Says which row an error is about.
    pub fn blame(&self, number: u64, error: Error) -> Error {
        error.about(self.locate(number)).in_line(Self::line(number))
    }

    /// Such as `staff.csv, line 7`.
    pub fn locate(&self, number: u64) -> String {
        let name = self.parts.get((number >> Self::LINE_BITS) as usize);
        let (name, line) = (name.map_or("", String::as_str), Self::line(number));
        match self.unit {
            Unit::Line => format!("{name}, line {line}"),
            Unit::Row => format!("{name}, row {line}"),
            Unit::Item => format!("rows[{}]", line.saturating_sub(1)),
        }
    }
}

/// A source row that cannot be read.
#[derive(Clone, Debug, PartialEq)]
pub struct Unreadable {
    pub error: Error,
    /// Its cells by name, as the source gave them.
    pub cells: Json,
    pub key: KeyReading,
}

/// The error for a cell of this column, whatever found fault with it.
pub fn bad_cell(column: &str, cause: &Error) -> Error {
    let hint = cause.hint.clone().unwrap_or_else(|| {
        format!("Correct the cell, or give the column another type with `--type {column}=TYPE`.")
    });
    Error::new(Code::InvalidValue, &cause.message).hint(hint)
}

/// How much can be made of the key of a row that cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyReading {
    Certain,
    /// The row has the wrong width, so other cells may have moved into the key's place.
    Doubtful,
    Failed,
}

/// Why a row of a page is bad.
#[derive(Clone, Debug)]
pub struct Fault {
    pub row: usize,
    pub error: Error,
    pub extent: FaultExtent,
}

#[derive(Clone, Debug)]
pub enum FaultExtent {
    /// The cell at this place in the row.
    Cell(usize),
    /// The row has the wrong shape. These are all its cells, by name.
    Row(Json),
}

/// Where a cell's text starts and ends.
#[derive(Clone, Copy, Debug)]
enum Stored {
    Null,
    Exact(usize, usize),
    Written(usize, usize),
    Ticks(i64),
}

/// A cell of a page that [`Page::takes_ticks`].
#[derive(Clone, Copy, Debug)]
pub enum Given<'p> {
    Null,
    Text(&'p str),
    /// An integer, a date or a time of the very type that is wanted, as its [`super::time::Axis`] counts it.
    Ticks(i64),
}

/// Some rows, with a cell for each wanted column.
#[derive(Debug, Default)]
pub struct Page {
    /// Whether a reader that holds a number need not print it.
    pub takes_ticks: bool,
    text: String,
    /// Row by row.
    cells: Vec<Stored>,
    /// Each row's line or number in the input.
    numbers: Vec<u64>,
    faults: Vec<Fault>,
}

impl Page {
    /// Starts a row, which the reader's [`Numbering`] will know by this number.
    #[inline]
    pub fn start_row(&mut self, number: u64) {
        self.numbers.push(number);
    }

    #[inline]
    fn store(&mut self, cell: Option<&str>) -> Stored {
        let start = self.text.len();
        self.text.push_str(cell.unwrap_or_default());
        cell.map_or(Stored::Null, |_| Stored::Exact(start, self.text.len()))
    }

    /// Adds a cell that is spelled as Postgres reads it.
    #[inline]
    pub fn push(&mut self, cell: Option<&str>) {
        let stored = self.store(cell);
        self.cells.push(stored);
    }

    /// Adds a cell as a person wrote it, which may have to be respelled.
    #[inline]
    pub fn push_written(&mut self, cell: &str) {
        let start = self.text.len();
        self.text.push_str(cell);
        self.cells.push(Stored::Written(start, self.text.len()));
    }

    /// See [`Given::Ticks`].
    #[inline]
    pub fn push_ticks(&mut self, ticks: i64) {
        self.cells.push(Stored::Ticks(ticks));
    }

    #[inline]
    pub fn width(&self) -> usize {
        self.cells.len() / self.numbers.len().max(1)
    }

    /// A cell, if it is as a person wrote it. `index` counts the page's cells, row by row.
    #[inline]
    pub fn written(&self, index: usize) -> Option<&str> {
        match self.cells[index] {
            Stored::Written(start, end) => Some(&self.text[start..end]),
            _ => None,
        }
    }

    pub fn replace(&mut self, index: usize, cell: Option<&str>) {
        self.cells[index] = self.store(cell);
    }

    /// Makes a row bad. It still needs all its cells.
    pub fn blame(&mut self, row: usize, extent: FaultExtent, error: Error) {
        self.faults.push(Fault { row, error, extent });
    }

    /// In no order. A row may have several.
    pub fn faults(&self) -> &[Fault] {
        &self.faults
    }

    pub fn rows(&self) -> usize {
        self.numbers.len()
    }

    pub fn bytes(&self) -> usize {
        const BYTES_PER_FAULT: usize = 512;
        let cells = size_of::<Stored>() * self.cells.len() + size_of::<u64>() * self.rows();
        self.text.len() + cells + BYTES_PER_FAULT * self.faults.len()
    }

    pub fn is_full(&self) -> bool {
        self.bytes() >= 4 << 20
    }

    pub fn number(&self, row: usize) -> u64 {
        self.numbers[row]
    }

    /// Says which of several files the rows are from.
    pub fn number_as_part(&mut self, part: usize) {
        for number in &mut self.numbers {
            *number = Numbering::number(part, *number);
        }
    }

    /// `index` counts the page's cells, row by row.
    #[inline]
    pub fn cell(&self, index: usize) -> Given<'_> {
        match self.cells[index] {
            Stored::Null => Given::Null,
            Stored::Exact(start, end) | Stored::Written(start, end) => {
                Given::Text(&self.text[start..end])
            }
            Stored::Ticks(ticks) => Given::Ticks(ticks),
        }
    }

    /// The cells of a page that takes no ticks.
    #[inline]
    pub fn row(&self, row: usize) -> impl Iterator<Item = Option<&str>> {
        let width = self.width();
        (row * width..(row + 1) * width).map(|index| match self.cell(index) {
            Given::Text(text) => Some(text),
            Given::Null | Given::Ticks(_) => None,
        })
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.cells.clear();
        self.numbers.clear();
        self.faults.clear();
    }
}

/// What is known of outside rows before any is read.
#[derive(Clone, Debug)]
pub struct Layout {
    /// What messages call them, such as a file's name.
    pub name: String,
    pub headings: Vec<Heading>,
    pub numbering: Numbering,
    /// A row leaves out what is NULL, so that a column may be absent from every row.
    pub omits_nulls: bool,
    /// For a relation on another server: the transactions that were open there before any row was read.
    pub writers: Option<Writers>,
}

impl Layout {
    pub fn new(name: &str, headings: Vec<Heading>, unit: Unit) -> Self {
        Self {
            name: name.to_owned(),
            headings,
            numbering: Numbering::new(name, unit),
            omits_nulls: false,
            writers: None,
        }
    }
}

/// Rows that are read once, from start to end, perhaps on a thread of their own.
pub trait Reader: Send {
    fn layout(&self) -> &Layout;

    /// Fills an empty page, and leaves it empty at the end. `wanted` is the same on every call.
    ///
    /// A load takes each cell as Postgres would read it for its wanted type, with dates and times in ISO 8601. One
    /// that the reader cannot make sense of is passed on as it is, for the type to refuse.
    fn read(&mut self, wanted: &[Wanted], page: &mut Page) -> Result<()>;

    /// Once all is read, the conventions that its columns were found to follow.
    fn usages(&self) -> Vec<Usage> {
        Vec::new()
    }

    /// The share that has been read, from 0 to 1, if the size is known.
    fn progress(&self) -> Option<f64> {
        None
    }
}
