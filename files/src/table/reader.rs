//! The reader of CSV, TSV and sheets.

use std::collections::VecDeque;

use scd2_core::data::page::{FaultExtent, Layout, Page, Reader, Unit, Wanted};
use scd2_core::{Code, Error, Result, SqlType};

use super::header::Header;
use super::record::{Kind, Record, Records};
use super::totals::Totals;
use crate::errors::{invalid_file, invalid_value};
use crate::options::Options;
use crate::spelling::holds_empty;

/// NULL in the text format of `COPY`.
pub const COPY_NULL: &str = "\\N";

/// Totals are looked for in so many of the last rows, as far as they fit in so many bytes.
const LAST_ROWS: usize = 24;
const LAST_BYTES: usize = 1 << 20;

const MOST_SKIPPED: usize = 100;

pub struct TableReader<R> {
    layout: Layout,
    records: R,
    header: Header,
    null: Option<String>,
    skip_last: usize,
    skips_totals: bool,
    /// `None` once the last rows have been looked at, or if they need not be.
    totals: Option<Totals>,
    /// Rows are handed over late, so that the last ones are known as such.
    ahead: VecDeque<Record>,
    bytes_ahead: usize,
    /// One that was handed over, kept for its allocations.
    spare: Record,
    has_ended: bool,
}

impl<R: Records> TableReader<R> {
    pub fn new(name: &str, mut records: R, options: &Options) -> Result<Self> {
        if options.skip_last > Some(MOST_SKIPPED) {
            let message = format!("at most {MOST_SKIPPED} rows can be left out at the end");
            return Err(Error::new(Code::LimitExceeded, message));
        }
        let mut names = Record::default();
        (options.columns.iter()).try_for_each(|it| names.push(it, Kind::Plain))?;
        while names.is_blank() {
            if !records.read(&mut names)? {
                return Err(invalid_file(match options.skip_lines {
                    0 => "the file is empty: it has no header",
                    _ => "no header is left after the lines to skip",
                }));
            }
        }
        let header = Header::new(&names)?;
        Ok(Self {
            layout: Layout::new(name, header.headings.clone(), R::UNIT),
            records,
            totals: (options.skip_last != Some(0)).then(|| Totals::new(&header.places)),
            header,
            null: options.null.clone(),
            skip_last: options.skip_last.unwrap_or_default(),
            skips_totals: options.skip_totals,
            ahead: VecDeque::new(),
            bytes_ahead: 0,
            spare: Record::default(),
            has_ended: false,
        })
    }

    pub fn header_line(&self) -> Option<u64> {
        Some(self.header.line).filter(|it| *it > 0)
    }

    fn read_ahead(&mut self) -> Result<()> {
        while !self.has_ended {
            let surplus = self.ahead.len().saturating_sub(self.skip_last);
            if surplus >= LAST_ROWS || (surplus > 1 && self.bytes_ahead > LAST_BYTES) {
                break;
            }
            if !self
                .records
                .read(&mut self.spare)
                .map_err(|error| error.about(&self.layout.name))?
            {
                self.has_ended = true;
                self.ahead.truncate(surplus);
                return self.check_last_rows();
            }
            if !self.spare.is_blank() && !self.header.is_repeated_by(&self.spare) {
                self.bytes_ahead += self.spare.text.len();
                self.ahead.push_back(std::mem::take(&mut self.spare));
            }
        }
        Ok(())
    }

    /// Where the totals or notes start among the last rows, and which they are.
    fn footer(&mut self) -> Option<(usize, &'static str)> {
        let (mut totals, last) = (self.totals.take()?, &*self.ahead.make_contiguous());
        for (position, record) in last.iter().enumerate() {
            if totals.are_totals(&last[position..]) {
                return Some((position, "this looks like a row of totals"));
            }
            if self.header.misfit(record, R::UNIT).is_none() {
                if totals.are_notes(&last[position..]) {
                    return Some((position, "this looks like a note below the table"));
                }
                totals.add(record);
            }
        }
        None
    }

    fn check_last_rows(&mut self) -> Result<()> {
        let footer = self.footer();
        let refuse = |record: &Record, message: &str| {
            (self.layout.numbering).blame(record.line, invalid_file(message))
        };
        let leave_out = |rows: usize| format!("`--skip-last {}`", rows + self.skip_last);
        match footer {
            Some((position, _)) if self.skips_totals => self.ahead.truncate(position),
            Some((position, message)) => {
                return Err(refuse(&self.ahead[position], message).hint(format!(
                    "To leave it out, with all below it, pass {}. If it is data, pass `--skip-last 0`.",
                    leave_out(self.ahead.len() - position)
                )));
            }
            None => {}
        }
        // Setting this row aside would let the load go on without all those that are lost.
        let last_place = self.header.places[self.header.places.len() - 1];
        match (self.ahead.back()).filter(|it| it.is_unfinished && it.width() <= last_place) {
            Some(record) => Err(refuse(
                record,
                "the last row is too short, so the file may be cut off",
            )
            .hint(format!(
                "Fetch it again. If the line is a note, pass {}.",
                leave_out(1)
            ))),
            None => Ok(()),
        }
    }

    /// Pushes the cell even if it is bad.
    #[inline]
    fn push_cell(
        &self,
        record: &Record,
        heading: usize,
        ty: &SqlType,
        page: &mut Page,
    ) -> Result<()> {
        let (text, kind) = record.cell(self.header.places[heading]);
        let is_null = match &self.null {
            // A sheet has no empty text, only empty cells.
            Some(null) => text == null || (text.is_empty() && R::UNIT == Unit::Row),
            None => text.is_empty(),
        };
        match kind {
            // Some writers quote every cell, so quotes only count where the text could be a value.
            Kind::Quoted if holds_empty(ty) => page.push_written(text),
            _ if is_null => page.push(None),
            Kind::Exact => page.push(Some(text)),
            Kind::Broken => {
                page.push(Some(text));
                return Err(invalid_value(format!("the cell holds {text}"))
                    .hint("Mend it in a spreadsheet, and save the workbook from there."));
            }
            Kind::Plain
                if text == COPY_NULL && self.null.is_none() && self.records.may_be_copy_text() =>
            {
                page.push(Some(text));
                return Err(invalid_value("\\N may mean NULL").hint(
                    "Pass `--null \\N` to read the file as COPY's text format, or `--null ` to keep it as text.",
                ));
            }
            Kind::Plain | Kind::Quoted => page.push_written(text),
        }
        Ok(())
    }
}

impl<R: Records> Reader for TableReader<R> {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(&mut self, wanted: &[Wanted], page: &mut Page) -> Result<()> {
        while !page.is_full() {
            self.read_ahead()?;
            let Some(record) = self.ahead.pop_front() else {
                break;
            };
            self.bytes_ahead -= record.text.len();
            let row = page.rows();
            page.start_row(record.line);
            if let Some(error) = self.header.misfit(&record, R::UNIT) {
                page.blame(row, FaultExtent::Row(self.header.label(&record)), error);
            } else {
                self.header
                    .require_names_for(&record)
                    .map_err(|error| error.about(&self.layout.name))?;
                self.totals.iter_mut().for_each(|it| it.add(&record));
            }
            for (place, (heading, ty)) in wanted.iter().enumerate() {
                if let Err(error) = self.push_cell(&record, *heading, ty, page) {
                    page.blame(row, FaultExtent::Cell(place), error);
                }
            }
            self.spare = record;
        }
        Ok(())
    }

    fn progress(&self) -> Option<f64> {
        self.records.progress()
    }
}
