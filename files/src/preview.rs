//! A file as a person would see it, before any of it is taken for a header or a row.

use std::io::Read;

use scd2_core::{Code, Error, Result};

use crate::errors::invalid_file;
use crate::options::{Format, Options};
use crate::source::Source;
use crate::table::Record;
use crate::text::Lines;
use crate::workbook::Chosen;

#[derive(Debug, Default)]
pub struct Preview {
    /// One for each of the file's lines. A sheet's are its rows as CSV, in which a cell may span lines.
    pub lines: Vec<String>,
    /// A workbook's.
    pub sheets: Vec<String>,
    /// The one that is shown.
    pub sheet: Option<String>,
    bytes: usize,
}

impl Preview {
    /// Fails if the file cannot be decoded, or has more than `most_bytes` of text.
    pub fn of(
        bytes: impl Read + Send + 'static,
        options: &Options,
        most_bytes: usize,
    ) -> Result<Self> {
        let (source, mut preview) = (Source::new(Box::new(bytes), None)?, Self::default());
        match source.format() {
            Some(Format::Workbook) => {
                let chosen = Chosen::read(&source.into_workbook()?, options.sheet.as_deref())?;
                preview.add_sheet(chosen, most_bytes)?;
            }
            Some(_) => return Err(invalid_file("Parquet cannot be read here")),
            None => {
                let mut lines = Lines::new(source, options.encoding.as_deref())?;
                while let Some((_, line)) = lines.take()? {
                    preview.add(line.trim_end_matches(['\r', '\n']).to_owned(), most_bytes)?;
                }
            }
        }
        Ok(preview)
    }

    fn add_sheet(&mut self, chosen: Chosen, most_bytes: usize) -> Result<()> {
        let (mut next, mut record, width) = (0, Record::default(), chosen.grid.width());
        while chosen.grid.read(&mut next, &mut record)? {
            while (self.lines.len() as u64) + 1 < record.line {
                self.add(String::new(), most_bytes)?;
            }
            let cells = (0..width).map(|it| quoted(record.cell(it).0));
            self.add(Vec::from_iter(cells).join(","), most_bytes)?;
        }
        self.sheet = chosen.names.get(chosen.position).cloned();
        self.sheets = chosen.names;
        Ok(())
    }

    fn add(&mut self, line: String, most_bytes: usize) -> Result<()> {
        self.bytes += line.len() + 1;
        self.lines.push(line);
        if self.bytes <= most_bytes {
            return Ok(());
        }
        let message = format!(
            "the file has more than {} MB of text",
            most_bytes / 1_000_000
        );
        Err(Error::new(Code::LimitExceeded, message))
    }
}

fn quoted(cell: &str) -> String {
    match cell.contains([',', ';', '|', '\t', '"', '\r', '\n']) {
        true => format!("\"{}\"", cell.replace('"', "\"\"")),
        false => cell.to_owned(),
    }
}
