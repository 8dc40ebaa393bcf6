//! Lines into records of cells, which remember whether they were quoted.

use csv_core::ReadFieldResult;
use scd2_core::{Error, Result};

use super::dialect::{COPY_NULL, Dialect};
use super::lines::Lines;
use crate::errors::{invalid_file, line};
use crate::limits::{MAX_BYTES, MAX_COLUMNS, too_long, too_wide};

#[derive(Default)]
pub struct Record {
    /// The line on which it starts.
    pub line: u64,
    text: String,
    /// Each cell's start and end in `text`, and whether it was quoted. In `COPY`'s text, any value counts as quoted.
    cells: Vec<(usize, usize, bool)>,
}

impl Record {
    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// A cell's text, and whether it was quoted.
    #[inline]
    pub fn cell(&self, position: usize) -> (&str, bool) {
        let (start, end, is_quoted) = self.cells[position];
        (&self.text[start..end], is_quoted)
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.width()).map(|position| self.cell(position).0)
    }

    /// A lone quoted cell is a value, since that is how a file of one column holds empty text.
    pub fn is_blank(&self) -> bool {
        !matches!(self.cells[..], [(_, _, true)]) && self.texts().all(|text| text.trim().is_empty())
    }

    /// Whether a space follows every delimiter.
    pub fn is_spaced(&self) -> bool {
        let mut later = (1..self.width()).map(|position| self.cell(position));
        self.width() > 1 && later.all(|(text, is_quoted)| !is_quoted && text.starts_with(' '))
    }

    #[inline]
    fn add(&mut self, start: usize, end: usize, is_quoted: bool) -> Result<()> {
        if self.width() == MAX_COLUMNS {
            return Err(too_wide().about(line(self.line)));
        }
        self.cells.push((start, end, is_quoted));
        Ok(())
    }

    /// Most lines have no quote, and splitting them is several times faster than parsing them.
    fn split(&mut self, text: &str, dialect: Dialect) -> Result<()> {
        self.text.push_str(text);
        let mut start = 0;
        for end in memchr::memchr_iter(dialect.delimiter, text.as_bytes()) {
            self.add(start, end, false)?;
            start = end + 1 + usize::from(dialect.is_spaced && text[end + 1..].starts_with(' '));
        }
        self.add(start, text.len(), false)
    }

    fn split_copy_text(&mut self, text: &str) -> Result<()> {
        for cell in text.split('\t') {
            let start = self.text.len();
            let mut rest = cell;
            while let Some((plain, escape)) = rest.split_once('\\') {
                let (meaning, length) = match escape.bytes().next() {
                    Some(b'b') => ('\x08', 1),
                    Some(b'f') => ('\x0c', 1),
                    Some(b'n') => ('\n', 1),
                    Some(b'r') => ('\r', 1),
                    Some(b't') => ('\t', 1),
                    Some(b'v') => ('\x0b', 1),
                    Some(b'\\') => ('\\', 1),
                    _ => ('\\', 0),
                };
                self.text.push_str(plain);
                self.text.push(meaning);
                rest = &escape[length..];
            }
            self.text.push_str(rest);
            self.add(
                start,
                self.text.len(),
                !cell.is_empty() && cell != COPY_NULL,
            )?;
        }
        Ok(())
    }
}

pub struct Records {
    pub lines: Lines,
    pub dialect: Dialect,
    parser: csv_core::Reader,
    unquoted: Vec<u8>,
}

impl Records {
    pub fn new(lines: Lines, dialect: Dialect) -> Self {
        let parser = csv_core::ReaderBuilder::new()
            .delimiter(dialect.delimiter)
            .build();
        Self {
            lines,
            dialect,
            parser,
            unquoted: Vec::new(),
        }
    }

    /// Gives `false` at the end. An empty line is a record of one empty cell.
    pub fn read(&mut self, record: &mut Record) -> Result<bool> {
        record.text.clear();
        record.cells.clear();
        record.line = self.lines.next_number();
        let Some(text) = self.lines.peek()? else {
            return Ok(false);
        };
        let text = text.trim_end_matches(['\r', '\n']);
        if self.dialect.is_copy_text {
            record.split_copy_text(text)?;
        } else if memchr::memchr(b'"', text.as_bytes()).is_none() {
            record.split(text, self.dialect)?;
        } else {
            return self.parse(record).map(|()| true);
        }
        self.lines.take().map(|_| true)
    }

    /// `csv_core` forgives any quoting. A stray quote can swallow rows, so each quoted cell is checked here.
    fn parse(&mut self, record: &mut Record) -> Result<()> {
        // Where the present cell starts and ends in `unquoted`, and what it has taken of the input.
        let (mut start, mut end, mut taken) = (0, 0, 0);
        let (mut is_quoted, mut cell_line) = (false, record.line);
        while let Some((number, text)) = self.lines.take()? {
            if end + text.len() > MAX_BYTES + 2 {
                return Err(too_long("row")
                    .about(line(record.line))
                    .hint("A quote may be left open."));
            }
            if self.unquoted.len() <= end + text.len() {
                self.unquoted.resize(end + text.len() + 1, 0);
            }
            let mut input = text.as_bytes();
            while !input.is_empty() {
                if taken == 0 {
                    if self.dialect.is_spaced && record.width() > 0 {
                        input = input.strip_prefix(b" ").unwrap_or(input);
                    }
                    (is_quoted, cell_line) = (input[0] == b'"', number);
                }
                let (outcome, read, written) =
                    self.parser.read_field(input, &mut self.unquoted[end..]);
                let (used, rest) = input.split_at(read);
                (input, end, taken) = (rest, end + written, taken + read);
                let ReadFieldResult::Field { record_end } = outcome else {
                    continue;
                };
                if is_quoted && !is_well_quoted(&self.unquoted[start..end], taken, used) {
                    return Err(
                        self.misquoted("a quoted cell goes on after its closing quote", cell_line)
                    );
                }
                record.add(start, end, is_quoted)?;
                (start, taken) = (end, 0);
                if record_end {
                    // Only whole characters were taken out of valid text, so it is still valid.
                    let cells = &self.unquoted[..end];
                    record
                        .text
                        .push_str(str::from_utf8(cells).unwrap_or_default());
                    return Ok(());
                }
            }
        }
        Err(self.misquoted(
            "a quote is never closed, so the file may be cut off",
            cell_line,
        ))
    }

    fn misquoted(&self, message: &str, number: u64) -> Error {
        let other_cause = match self.dialect.delimiter {
            b'\t' => "If the file never quotes, as in COPY's text format, pass --null '\\N'.",
            _ => "If the delimiter is another, pass --delimiter.",
        };
        let hint =
            format!("Put a cell that has quotes in quotes, and double those inside. {other_cause}");
        invalid_file(message).about(line(number)).hint(hint)
    }
}

/// Whether the input was the cell between quotes, with its own quotes doubled, and then a delimiter.
fn is_well_quoted(cell: &[u8], taken: usize, last_input: &[u8]) -> bool {
    let quotes = cell.iter().filter(|byte| **byte == b'"').count();
    taken == cell.len() + quotes + 3 && matches!(last_input, [.., b'"', _])
}
