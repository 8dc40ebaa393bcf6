//! The reader of CSV and TSV.

use scd2_core::data::page::{Heading, Page, Reader, Wanted};
use scd2_core::{Result, SqlType};

use super::dialect::{COPY_NULL, Dialect, OPENING_BYTES, OPENING_ROWS};
use super::header::Header;
use super::lines::Lines;
use super::records::{Record, Records};
use crate::errors::{column, invalid_file, invalid_value, line};
use crate::options::{Format, Options};
use crate::spelling::{Speller, holds_empty};

/// What exports often write for a missing value.
const NULL_WORDS: [&str; 9] = [
    "null", "na", "n/a", "#n/a", "nan", "nat", "none", "-", COPY_NULL,
];

pub struct DelimitedReader {
    name: String,
    records: Records,
    header: Header,
    record: Record,
    rows: u64,
    null: Option<String>,
    speller: Speller,
}

impl DelimitedReader {
    pub fn new(
        name: &str,
        mut lines: Lines,
        format: Format,
        speller: Speller,
        options: &Options,
    ) -> Result<Self> {
        let dialect = Dialect::settle(&mut lines, format, options)?;
        let mut records = Records::new(lines, dialect);
        let mut record = Record::default();
        while record.is_blank() {
            if !records.read(&mut record)? {
                return Err(invalid_file(match options.skip_lines {
                    0 => "the file is empty: it has no header",
                    _ => "no header is left after --skip-lines",
                }));
            }
        }
        records.dialect.is_spaced = dialect.delimiter != b' ' && record.is_spaced();
        let mut reader = Self {
            name: name.to_owned(),
            records,
            header: Header::new(&record)?,
            record,
            rows: 0,
            null: options.null.clone(),
            speller,
        };
        reader.check_opening_rows()?;
        Ok(reader)
    }

    /// A title taken for the header must be reported before the caller misses its columns.
    fn check_opening_rows(&mut self) -> Result<()> {
        self.records.lines.mark();
        while self.rows < OPENING_ROWS
            && self.records.lines.bytes_since_mark() < OPENING_BYTES
            && self.records.read(&mut self.record)?
        {
            self.admit_record()?;
        }
        self.records.lines.rewind();
        self.rows = 0;
        Ok(())
    }

    /// Gives `false` for a blank record, which is no row.
    fn admit_record(&mut self) -> Result<bool> {
        if self.record.is_blank() {
            return Ok(false);
        }
        self.header.check(&self.record, self.rows)?;
        self.rows += 1;
        Ok(true)
    }

    fn push_cell(&mut self, position: usize, ty: &SqlType, page: &mut Page) -> Result<()> {
        let (text, is_quoted) = self.record.cell(position);
        let is_null = match &self.null {
            Some(null) => text == null,
            None if text == COPY_NULL && !is_quoted && self.records.dialect.delimiter == b'\t' => {
                return Err(invalid_value("\\N may mean NULL").hint(
                    "Pass --null '\\N' to read the file as COPY's text format, or --null '' to keep it as text.",
                ));
            }
            None => text.is_empty(),
        };
        // Some writers quote every cell, so quotes only count where the text could be a value.
        match is_null && !(is_quoted && holds_empty(ty)) {
            true => page.push(None),
            false => page.push(self.speller.spell(text, ty)?),
        }
        Ok(())
    }

    fn fill(&mut self, wanted: &[Wanted], page: &mut Page) -> Result<()> {
        while !page.is_full() && self.records.read(&mut self.record)? {
            if !self.admit_record()? {
                continue;
            }
            page.start_row(self.record.line);
            for (position, ty) in wanted {
                self.push_cell(*position, ty, page).map_err(|error| {
                    let name = &self.header.headings[*position].name;
                    error.about(column(name)).about(line(self.record.line))
                })?;
            }
        }
        Ok(())
    }
}

impl Reader for DelimitedReader {
    fn name(&self) -> &str {
        &self.name
    }

    fn headings(&self) -> &[Heading] {
        &self.header.headings
    }

    fn read(&mut self, wanted: &[Wanted], page: &mut Page) -> Result<()> {
        self.fill(wanted, page)
            .map_err(|error| error.about(&self.name))
    }

    fn locate(&self, number: u64) -> String {
        line(number)
    }

    fn advise(&self, cell: &str, ty: &SqlType) -> Option<String> {
        match NULL_WORDS
            .iter()
            .any(|word| word.eq_ignore_ascii_case(cell))
        {
            true => Some(format!("If it means NULL, pass --null '{cell}'.")),
            false => self.speller.advise(cell, ty),
        }
    }

    fn progress(&self) -> Option<f64> {
        self.records.lines.progress()
    }
}
