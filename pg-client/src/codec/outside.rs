//! A file's rows as a source: read on a thread of their own, and parsed as their columns' types.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::mpsc;

use scd2_core::data::page::{Page, Reader, Wanted};
use scd2_core::data::row::Address;
use scd2_core::{Code, Error, Result};

use super::columns::{Columns, Passing};
use super::losses::Losses;
use super::order::{self, Ranking, Wires};
use super::params;
use crate::value::Plain;

/// A reader, until the load takes it.
pub type Pending = Rc<RefCell<Option<Unread>>>;

pub struct Unread {
    pub reader: Box<dyn Reader>,
    /// The headings whose types the caller chose, and so may round.
    pub chosen: Vec<usize>,
}

/// At least this value, or NULL, in this column.
pub(super) type Floor<'a> = Option<(usize, &'a [u8])>;

/// A cell that is no value of its column's type.
struct BadCell {
    row: usize,
    /// Its place in the row.
    place: usize,
    error: Error,
}

pub(super) fn read(
    columns: &Columns,
    Unread { mut reader, chosen }: Unread,
    (feeds, floor): (&[(usize, usize)], Floor<'_>),
    mut each: impl FnMut(&Passing<'_>) -> Result<()>,
) -> Result<()> {
    let (server, fed) = (&columns.server, Vec::from_iter(feeds.iter().map(|it| it.0)));
    let wanted: Vec<Wanted> = feeds
        .iter()
        .map(|&(column, heading)| (heading, columns.types[column].sql.clone()))
        .collect();
    let ((full, filled), (spent, empty)) = (mpsc::sync_channel(2), mpsc::channel());
    // It is joined only once it is known to be ending, since a pipe can keep it waiting for ever.
    let thread = std::thread::spawn(move || {
        loop {
            let mut page: Page = empty.try_recv().unwrap_or_default();
            page.clear();
            let read = reader.read(&wanted, &mut page);
            let is_last = read.is_err() || page.rows() == 0;
            if full.send(read.map(|()| (page, reader.progress()))).is_err() || is_last {
                return reader;
            }
        }
    });
    let mut parsed = Parsed::default();
    let mut losses = Losses::new(feeds.iter().map(|it| !chosen.contains(&it.1)));
    loop {
        server.link.checkpoint()?;
        let (page, share) = server.link.observer.receive(&filled)??;
        server.share.set(share.filter(|_| page.rows() > 0));
        if page.rows() == 0 {
            thread
                .join()
                .iter()
                .for_each(|reader| losses.warn(columns, &fed, &**reader));
            return Ok(());
        }
        if let Err(bad) = parsed.fill(columns, &fed, &page, &mut losses)? {
            drop(filled);
            return Err(match thread.join() {
                Ok(reader) => explain(columns, fed[bad.place], (&*reader, &page), bad),
                Err(_) => bad.error,
            });
        }
        parsed.pass(columns, &fed, floor, &mut each)?;
        drop(spent.send(page));
    }
}

fn explain(
    columns: &Columns,
    column: usize,
    (reader, page): (&dyn Reader, &Page),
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

/// A page's cells as they travel.
#[derive(Default)]
struct Parsed {
    bytes: Vec<u8>,
    /// Where each starts and ends, row by row.
    cells: Vec<Option<(usize, usize)>>,
}

impl Parsed {
    fn fill(
        &mut self,
        columns: &Columns,
        fed: &[usize],
        page: &Page,
        losses: &mut Losses,
    ) -> Result<std::result::Result<(), BadCell>> {
        self.bytes.clear();
        self.cells.clear();
        // By place, the cells that only the server can read.
        let mut unread = vec![Vec::new(); fed.len()];
        for row in 0..page.rows() {
            for (place, cell) in page.row(row).enumerate() {
                let start = self.bytes.len();
                match cell.map(|text| (text, columns.parse(fed[place], text, &mut self.bytes))) {
                    Some((_, Some(Err(error)))) => return Ok(Err(BadCell { row, place, error })),
                    Some((text, None)) => unread[place].push((row, text)),
                    Some((text, Some(Ok(())))) => {
                        if let Err(error) = losses.note(
                            columns,
                            (fed[place], place),
                            page.number(row),
                            (text, &self.bytes[start..]),
                        ) {
                            return Ok(Err(BadCell { row, place, error }));
                        }
                    }
                    None => {}
                }
                self.cells.push(cell.map(|_| (start, self.bytes.len())));
            }
        }
        for (place, cells) in unread.iter().enumerate().filter(|it| !it.1.is_empty()) {
            let wires = match parse_on_server(columns, (fed[place], place), cells)? {
                Ok(wires) => wires,
                Err(bad) => return Ok(Err(bad)),
            };
            for ((row, _), wire) in cells.iter().zip(wires) {
                self.cells[row * fed.len() + place] =
                    Some((self.bytes.len(), self.bytes.len() + wire.len()));
                self.bytes.extend(wire);
            }
        }
        Ok(Ok(()))
    }

    fn wire(&self, cell: Option<(usize, usize)>) -> Option<&[u8]> {
        cell.map(|(start, end)| &self.bytes[start..end])
    }

    fn pass(
        &self,
        columns: &Columns,
        fed: &[usize],
        floor: Floor<'_>,
        each: &mut impl FnMut(&Passing<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut wires = vec![None; columns.types.len()];
        let is_unread = floor
            .map(|floor| self.unread(columns, fed, floor))
            .transpose()?;
        for (row, cells) in self.cells.chunks(fed.len()).enumerate() {
            if is_unread.as_ref().is_none_or(|it| it[row]) {
                fed.iter()
                    .zip(cells)
                    .for_each(|(&column, &cell)| wires[column] = self.wire(cell));
                each(&Passing {
                    columns,
                    wires: &wires,
                    address: Address::default(),
                })?;
            }
        }
        Ok(())
    }

    /// Whether each row is at or above the watermark, or has no value there.
    fn unread(
        &self,
        columns: &Columns,
        fed: &[usize],
        (column, mark): (usize, &[u8]),
    ) -> Result<Vec<bool>> {
        let place = fed.iter().position(|&it| it == column).unwrap_or_default();
        let values = self
            .cells
            .chunks(fed.len())
            .map(|cells| self.wire(cells[place]));
        if let Some(plain) = columns.sortable(column) {
            let mark = sort_key(plain, mark);
            return Ok(values
                .map(|wire| wire.is_none_or(|it| sort_key(plain, it) >= mark))
                .collect());
        }
        let mut seen = Wires::default();
        values
            .clone()
            .flatten()
            .chain([mark])
            .for_each(|wire| _ = order::note(&mut seen, wire));
        let ranking = Ranking::new(columns, column, seen)?;
        Ok(values
            .map(|wire| {
                wire.and_then(|it| ranking.compare(it, mark))
                    .is_none_or(|it| it.is_ge())
            })
            .collect())
    }
}

fn sort_key(plain: Plain, wire: &[u8]) -> Vec<u8> {
    let mut key = Vec::new();
    plain.put_sort_key(wire, &mut key);
    key
}

/// The values, or else the first row whose text is refused, which is found by halving.
fn parse_on_server(
    columns: &Columns,
    (column, place): (usize, usize),
    cells: &[(usize, &str)],
) -> Result<std::result::Result<Vec<Vec<u8>>, BadCell>> {
    let (link, ty) = (
        &columns.server.link,
        (&columns.types[column], columns.binding.spec.zone_name()),
    );
    let attempt = |cells: &[(usize, &str)]| {
        link.tolerating(
            || params::parse(link, ty, cells.iter().map(|it| it.1)),
            |error| error.sqlstate.starts_with(['2', '4']),
        )
    };
    let mut error = match attempt(cells)? {
        Ok(wires) => return Ok(Ok(wires)),
        Err(error) => error,
    };
    let mut suspects = cells;
    while suspects.len() > 1 {
        let (first, second) = suspects.split_at(suspects.len() / 2);
        match attempt(first)? {
            Ok(_) => suspects = second,
            Err(own) => (suspects, error) = (first, own),
        }
    }
    Ok(Err(BadCell {
        row: suspects[0].0,
        place,
        error,
    }))
}
