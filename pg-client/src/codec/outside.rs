//! A file's rows as a source: read on a thread of their own, and parsed as their columns' types.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;

use scd2_core::data::page::{Page, Reader, Wanted};
use scd2_core::data::row::Address;
use scd2_core::{Code, Error, Result};

use super::columns::{Columns, Parse, ScannedRow};
use super::losses::{Losses, ParsedCell};
use super::order::{self, DistinctValues, Ranking};
use crate::executor::Attempt;
use crate::value::BinaryType;

/// A source's rows, until the load takes them. They can be read only once.
pub type PendingRows = Rc<RefCell<Option<OutsideRows>>>;

/// The rows of a file, a stream or another server's relation.
pub struct OutsideRows {
    pub reader: Box<dyn Reader>,
    /// The headings whose types the caller chose, and so may round.
    pub chosen: Vec<usize>,
}

/// Only rows with at least this value, or NULL, in this column are read.
#[derive(Clone, Copy)]
pub(super) struct Watermark<'a> {
    pub column: usize,
    pub value: &'a [u8],
}

/// Hands over each row. `feeds` has each column of the binding that is read, with the position of its heading.
pub(super) fn read(
    columns: &Columns,
    OutsideRows { reader, chosen }: OutsideRows,
    feeds: &[(usize, usize)],
    watermark: Option<Watermark<'_>>,
    mut each: impl FnMut(&ScannedRow<'_>) -> Result<()>,
) -> Result<()> {
    let server = &columns.server;
    let wanted = feeds
        .iter()
        .map(|&(column, heading)| (heading, columns.types[column].sql.clone()));
    let thread = ReaderThread::spawn(reader, wanted.collect());
    let fed = Vec::from_iter(feeds.iter().map(|&(column, _)| column));
    let mut parsed = ParsedPage::new(columns, &fed);
    let mut losses = Losses::new(feeds.iter().map(|(_, heading)| !chosen.contains(heading)));
    loop {
        server.executor.checkpoint()?;
        let FilledPage { page, share } = server.executor.observer.receive(&thread.filled)??;
        server.share.set(share.filter(|_| page.rows() > 0));
        if page.rows() == 0 {
            break;
        }
        match parsed.fill(&page, &mut losses) {
            Ok(()) => parsed.hand_over(watermark, &mut each)?,
            Err(PageError::Server(error)) => return Err(error),
            Err(PageError::Cell(bad)) => {
                return Err(match thread.join() {
                    Some(reader) => explain(columns, fed[bad.place], &*reader, &page, bad),
                    None => bad.error,
                });
            }
        }
        drop(thread.spent.send(page));
    }
    if let Some(reader) = thread.join() {
        losses.warn(columns, &fed, &*reader);
    }
    Ok(())
}

struct FilledPage {
    /// An empty one is the last.
    page: Page,
    /// How much of the source has been read, from 0 to 1.
    share: Option<f64>,
}

/// Fills pages while the earlier ones are parsed.
struct ReaderThread {
    filled: Receiver<Result<FilledPage>>,
    /// Takes pages back, to be filled again.
    spent: Sender<Page>,
    handle: JoinHandle<Box<dyn Reader>>,
}

impl ReaderThread {
    fn spawn(mut reader: Box<dyn Reader>, wanted: Vec<Wanted>) -> Self {
        let (full, filled) = mpsc::sync_channel(2);
        let (spent, empty) = mpsc::channel();
        let handle = std::thread::spawn(move || {
            loop {
                let mut page: Page = empty.try_recv().unwrap_or_default();
                page.clear();
                let read = reader.read(&wanted, &mut page);
                let is_last = read.is_err() || page.rows() == 0;
                let read = read.map(|()| FilledPage {
                    page,
                    share: reader.progress(),
                });
                if full.send(read).is_err() || is_last {
                    return reader;
                }
            }
        });
        Self {
            filled,
            spent,
            handle,
        }
    }

    /// Stops the thread and gives the reader back. An interrupt skips this, since a pipe can keep it waiting for ever.
    fn join(self) -> Option<Box<dyn Reader>> {
        drop(self.filled);
        self.handle.join().ok()
    }
}

/// A cell that is no value of its column's type.
struct BadCell {
    row: usize,
    /// Its place in the row.
    place: usize,
    error: Error,
}

/// Why a page could not be parsed.
enum PageError {
    Cell(BadCell),
    /// The server failed, for no fault of a cell.
    Server(Error),
}

impl From<Error> for PageError {
    fn from(error: Error) -> Self {
        Self::Server(error)
    }
}

fn explain(
    columns: &Columns,
    column: usize,
    reader: &dyn Reader,
    page: &Page,
    bad: BadCell,
) -> Error {
    let cell = page
        .row(bad.row)
        .nth(bad.place)
        .flatten()
        .unwrap_or_default();
    let name = &columns.binding.columns[column].name;
    let hint = reader
        .advise(cell, &columns.types[column].sql)
        // A cell that is only too fine for its type is spelled well enough.
        .filter(|_| bad.error.code != Code::TypeMismatch)
        .or(bad.error.hint.clone());
    let error = Error::new(Code::InvalidValue, &bad.error.message).hint(hint.unwrap_or(format!(
        "Correct the cell, or give the column another type with --type {name}=TYPE."
    )));
    columns.about(column, error).about(format_args!(
        "{}, {}",
        reader.name(),
        reader.locate(page.number(bad.row))
    ))
}

/// A cell that only the server can read.
#[derive(Clone)]
struct DeferredCell<'p> {
    row: usize,
    text: &'p str,
}

/// A page's cells as they travel.
struct ParsedPage<'a> {
    columns: &'a Columns,
    /// The column that each place in a row feeds.
    fed: &'a [usize],
    bytes: Vec<u8>,
    /// Where each is in `bytes`, row by row.
    cells: Vec<Option<Range<usize>>>,
}

impl<'a> ParsedPage<'a> {
    fn new(columns: &'a Columns, fed: &'a [usize]) -> Self {
        Self {
            columns,
            fed,
            bytes: Vec::new(),
            cells: Vec::new(),
        }
    }

    fn fill(&mut self, page: &Page, losses: &mut Losses) -> std::result::Result<(), PageError> {
        let deferred = self.parse_here(page, losses).map_err(PageError::Cell)?;
        for (place, cells) in deferred.iter().enumerate() {
            if cells.is_empty() {
                continue;
            }
            for (cell, wire) in cells.iter().zip(self.parse_on_server(place, cells)?) {
                let start = self.bytes.len();
                self.bytes.extend(wire);
                self.cells[cell.row * self.fed.len() + place] = Some(start..self.bytes.len());
            }
        }
        Ok(())
    }

    /// Parses the cells that need no server, and gives the others by their place in the row.
    fn parse_here<'p>(
        &mut self,
        page: &'p Page,
        losses: &mut Losses,
    ) -> std::result::Result<Vec<Vec<DeferredCell<'p>>>, BadCell> {
        self.bytes.clear();
        self.cells.clear();
        let mut deferred = vec![Vec::new(); self.fed.len()];
        for row in 0..page.rows() {
            for (place, cell) in page.row(row).enumerate() {
                let Some(text) = cell else {
                    self.cells.push(None);
                    continue;
                };
                let (column, start) = (self.fed[place], self.bytes.len());
                let bad = |error| BadCell { row, place, error };
                match self.columns.parse(column, text, &mut self.bytes) {
                    Parse::Done => {
                        let cell = ParsedCell {
                            row: page.number(row),
                            place,
                            column,
                            text,
                            wire: &self.bytes[start..],
                        };
                        losses.note(self.columns, cell).map_err(bad)?;
                    }
                    Parse::NeedsServer => deferred[place].push(DeferredCell { row, text }),
                    Parse::Invalid(error) => return Err(bad(error)),
                }
                self.cells.push(Some(start..self.bytes.len()));
            }
        }
        Ok(deferred)
    }

    /// Fails with the first cell that the server refuses, which is found by halving.
    fn parse_on_server(
        &self,
        place: usize,
        cells: &[DeferredCell<'_>],
    ) -> std::result::Result<Vec<Vec<u8>>, PageError> {
        let attempt = |cells: &[DeferredCell<'_>]| {
            let texts = cells.iter().map(|it| it.text);
            self.columns.server.executor.attempt_work(
                || self.columns.parse_on_server(self.fed[place], texts),
                |error| error.sqlstate.starts_with(['2', '4']),
            )
        };
        let mut error = match attempt(cells)? {
            Attempt::Done(wires) => return Ok(wires),
            Attempt::Refused(error) => error,
        };
        let mut suspects = cells;
        while suspects.len() > 1 {
            let (first, second) = suspects.split_at(suspects.len() / 2);
            match attempt(first)? {
                Attempt::Done(_) => suspects = second,
                Attempt::Refused(own) => (suspects, error) = (first, own),
            }
        }
        let row = suspects[0].row;
        Err(PageError::Cell(BadCell { row, place, error }))
    }

    fn wire(&self, cell: &Option<Range<usize>>) -> Option<&[u8]> {
        cell.clone().map(|range| &self.bytes[range])
    }

    fn hand_over(
        &self,
        watermark: Option<Watermark<'_>>,
        each: &mut impl FnMut(&ScannedRow<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut wires = vec![None; self.columns.types.len()];
        let is_wanted = watermark.map(|it| self.rows_reaching(it)).transpose()?;
        for (row, cells) in self.cells.chunks(self.fed.len()).enumerate() {
            if is_wanted.as_ref().is_none_or(|it| it[row]) {
                for (&column, cell) in self.fed.iter().zip(cells) {
                    wires[column] = self.wire(cell);
                }
                each(&ScannedRow {
                    columns: self.columns,
                    wires: &wires,
                    address: Address::default(),
                })?;
            }
        }
        Ok(())
    }

    /// Whether each row is at or above the watermark, or has no value there.
    fn rows_reaching(&self, watermark: Watermark<'_>) -> Result<Vec<bool>> {
        let (columns, fed) = (self.columns, self.fed);
        let Watermark {
            column,
            value: mark,
        } = watermark;
        let place = fed.iter().position(|&it| it == column).unwrap_or_default();
        let values = self
            .cells
            .chunks(fed.len())
            .map(|cells| self.wire(&cells[place]));
        if let Some(binary) = columns.sortable(column) {
            let mark = sort_key(binary, mark);
            return Ok(values
                .map(|wire| wire.is_none_or(|it| sort_key(binary, it) >= mark))
                .collect());
        }
        let mut seen = DistinctValues::default();
        values
            .clone()
            .flatten()
            .chain([mark])
            .for_each(|wire| _ = order::add(&mut seen, wire));
        let ranking = Ranking::new(columns, column, seen)?;
        Ok(values
            .map(|wire| {
                wire.and_then(|it| ranking.compare(it, mark))
                    .is_none_or(|it| it.is_ge())
            })
            .collect())
    }
}

fn sort_key(binary: BinaryType, wire: &[u8]) -> Vec<u8> {
    let mut key = Vec::new();
    binary.put_sort_key(wire, &mut key);
    key
}
