//! Lines into records of cells, which remember whether they were quoted.

use csv_core::ReadFieldResult;
use scd2_core::{Error, Result};

use super::dialect::Dialect;
use super::lines::Lines;
use crate::errors::invalid_file;
use crate::limits::{MAX_BYTES, too_long};
use crate::table::{Kind, Record};

pub struct Splitter {
    pub dialect: Dialect,
    parser: csv_core::Reader,
    unquoted: Vec<u8>,
}

impl Splitter {
    pub fn new(dialect: Dialect) -> Self {
        let mut parser = csv_core::ReaderBuilder::new();
        parser
            .delimiter(dialect.delimiter)
            .quote(dialect.quote.unwrap_or(b'"'))
            .escape(dialect.escape);
        Self {
            dialect,
            parser: parser.build(),
            unquoted: Vec::new(),
        }
    }

    /// Gives `false` at the end. An empty line is a record of one empty cell.
    pub fn read(&mut self, lines: &mut Lines, record: &mut Record) -> Result<bool> {
        record.start(lines.next_number());
        let Some(text) = lines.peek()? else {
            return Ok(false);
        };
        let text = text.trim_end_matches(['\r', '\n']);
        let has =
            |mark: Option<u8>| mark.is_some_and(|it| memchr::memchr(it, text.as_bytes()).is_some());
        if has(self.dialect.quote) {
            self.parse(lines, record)
                .inspect_err(|_| self.parser.reset())?;
        } else {
            match self.dialect.quote.is_none() && has(self.dialect.escape) {
                true => self.split_escaped(text, record)?,
                false => self.split(text, record)?,
            }
            lines.take()?;
        }
        record.is_unfinished = lines.has_ended_abruptly();
        Ok(true)
    }

    /// Most lines have no quote, and splitting them is several times faster than parsing them.
    fn split(&self, text: &str, record: &mut Record) -> Result<()> {
        record.text.push_str(text);
        let mut start = 0;
        for end in memchr::memchr_iter(self.dialect.delimiter, text.as_bytes()) {
            record.add(start, end, Kind::Plain)?;
            start =
                end + 1 + usize::from(self.dialect.is_spaced && text[end + 1..].starts_with(' '));
        }
        record.add(start, text.len(), Kind::Plain)
    }

    /// For a file with an escape and no quotes. A cell with an escape in it is a value, as a quoted one is.
    fn split_escaped(&self, text: &str, record: &mut Record) -> Result<()> {
        let Dialect {
            delimiter,
            escape,
            is_copy_text,
            ..
        } = self.dialect;
        let (delimiter, escape) = (char::from(delimiter), escape.map(char::from));
        let (mut start, mut kind, mut letters) = (0, Kind::Plain, text.chars());
        while let Some(letter) = letters.next() {
            if letter == delimiter {
                record.add(start, record.text.len(), kind)?;
                (start, kind) = (record.text.len(), Kind::Plain);
                continue;
            }
            let meaning = match letters.clone().next().filter(|_| Some(letter) == escape) {
                Some(next) if Some(next) == escape || (next == delimiter && !is_copy_text) => {
                    Some(next)
                }
                Some(next) if is_copy_text => "bfnrtv"
                    .find(next)
                    .map(|it| char::from(b"\x08\x0c\n\r\t\x0b"[it])),
                Some(next) if next != 'N' => Some(next),
                _ => None,
            };
            if meaning.is_some() {
                letters.next();
                kind = Kind::Quoted;
            }
            record.text.push(meaning.unwrap_or(letter));
        }
        record.add(start, record.text.len(), kind)
    }

    /// `csv_core` forgives any quoting. A stray quote can swallow rows, so each quoted cell is checked here.
    fn parse(&mut self, lines: &mut Lines, record: &mut Record) -> Result<()> {
        // Where the present cell starts and ends in `unquoted`, and what it has taken of the input.
        let (mut start, mut end, mut taken) = (0, 0, 0);
        let (mut kind, mut cell_line) = (Kind::Plain, record.line);
        while let Some((number, text)) = lines.take()? {
            if end + text.len() > MAX_BYTES + 2 {
                return Err(too_long("row")
                    .on_line(record.line)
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
                    let is_quoted = Some(input[0]) == self.dialect.quote;
                    (kind, cell_line) =
                        (if is_quoted { Kind::Quoted } else { Kind::Plain }, number);
                }
                let (outcome, read, written) =
                    self.parser.read_field(input, &mut self.unquoted[end..]);
                let (used, rest) = input.split_at(read);
                (input, end, taken) = (rest, end + written, taken + read);
                let ReadFieldResult::Field { record_end } = outcome else {
                    continue;
                };
                if kind == Kind::Quoted
                    && !self.is_well_quoted(&self.unquoted[start..end], taken, used)
                {
                    return Err(
                        self.misquoted("a quoted cell goes on after its closing quote", cell_line)
                    );
                }
                record.add(start, end, kind)?;
                (start, taken) = (end, 0);
                if record_end {
                    // Only whole characters were taken out of valid text, so it is still valid.
                    record
                        .text
                        .push_str(str::from_utf8(&self.unquoted[..end]).unwrap_or_default());
                    return match number > record.line && !self.dialect.trusts_quotes {
                        true => self.refuse_swallowed_rows(record),
                        false => Ok(()),
                    };
                }
            }
        }
        Err(self.misquoted(
            "a quote is never closed, so the file may be cut off",
            cell_line,
        ))
    }

    /// Whether the input was the cell between quotes, with its own quotes doubled or escaped, and then a delimiter.
    fn is_well_quoted(&self, cell: &[u8], taken: usize, last_input: &[u8]) -> bool {
        let Dialect { quote, escape, .. } = self.dialect;
        let least = cell.len() + cell.iter().filter(|it| Some(**it) == quote).count() + 3;
        (taken == least || (taken > least && escape.is_some()))
            && matches!(last_input, [.., last, _] if Some(*last) == quote)
    }

    /// Fails if a cell's lines would be whole rows, were its quotes mere text, as in `6" nail`.
    fn refuse_swallowed_rows(&self, record: &Record) -> Result<()> {
        let (delimiter, last) = (char::from(self.dialect.delimiter), record.width() - 1);
        // In prose, a comma has a space after it.
        let is_between_cells = |after: &&str| self.dialect.is_spaced || !after.starts_with(' ');
        let delimiters = |line: &str| {
            line.split(delimiter)
                .skip(1)
                .filter(is_between_cells)
                .count()
        };
        for (place, cell) in record.texts().enumerate().filter(|_| last > 0) {
            let counts = Vec::from_iter(
                cell.split(['\r', '\n'])
                    .filter(|it| !it.is_empty())
                    .map(delimiters),
            );
            if let [first, between @ .., end] = &counts[..]
                && (*first, *end) == (last - place, place)
                && (between.is_empty() || between.contains(&last))
            {
                return Err(invalid_file("a quoted cell takes in lines that look like rows")
                    .on_line(record.line)
                    .hint("If the file never quotes, pass `--quote none`. If the cell is right, pass `--quote \"`."));
            }
        }
        Ok(())
    }

    fn misquoted(&self, message: &str, number: u64) -> Error {
        invalid_file(message).on_line(number).hint(
            "Put a cell that has quotes in quotes, and double those inside. If the file never quotes, pass `--quote none`, or if a backslash escapes them, `--escape \\`.",
        )
    }
}
