//! Standard output: each result as a line of JSON, or for a person to read.

use std::io::{ErrorKind, IsTerminal, Write};

use scd2_core::{Code, Error, Result};
use scd2_pg_client::Record;

use super::grid::Grid;
use super::terminal::Terminal;

pub struct Printer<'a> {
    terminal: &'a Terminal,
    is_json: bool,
    is_watched: bool,
    unwritten: String,
}

impl<'a> Printer<'a> {
    pub fn new(terminal: &'a Terminal, is_json: bool) -> Self {
        Self {
            terminal,
            is_json,
            is_watched: std::io::stdout().is_terminal(),
            unwritten: String::new(),
        }
    }

    /// Text that is the same with `--json`.
    pub fn text(&mut self, text: &str) -> Result<()> {
        self.unwritten += text;
        if self.unwritten.len() > 64 << 10 {
            self.flush()
        } else {
            Ok(())
        }
    }

    pub fn record(&mut self, record: &Record, words: impl FnOnce(&Record) -> String) -> Result<()> {
        let text = if self.is_json {
            record.to_string()
        } else {
            words(record)
        };
        self.text(&(text + "\n"))
    }

    /// A line that only a person needs.
    pub fn summary(&mut self, text: &str) -> Result<()> {
        if self.is_json {
            Ok(())
        } else {
            self.text(&format!("{text}\n"))
        }
    }

    /// With `--json` every column, and otherwise these.
    pub fn table(&mut self, records: &[Record], columns: &[&str]) -> Result<()> {
        if self.is_json {
            return records
                .iter()
                .try_for_each(|it| self.record(it, Record::to_string));
        }
        let mut grid = Grid::default();
        self.text(&grid.add(columns.iter().map(|&it| it.into())))?;
        for record in records {
            self.text(&grid.add(columns.iter().map(|it| record[it].clone())))?;
        }
        self.text(&grid.finish())
    }

    /// A reader that has gone, such as `head`, is no failure.
    pub fn flush(&mut self) -> Result<()> {
        if self.is_watched {
            self.terminal.end_progress();
        }
        let (text, mut out) = (
            std::mem::take(&mut self.unwritten),
            anstream::stdout().lock(),
        );
        match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
            Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(Error::new(
                Code::InvalidFile,
                format!("cannot write to standard output: {cause}"),
            )),
            _ => Ok(()),
        }
    }
}
