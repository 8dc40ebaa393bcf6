//! A page's cells as they travel, and the rows that have a cell which cannot.

use std::collections::BTreeMap;
use std::ops::Range;

use scd2_core::data::page::{FaultExtent, Given, KeyReading, Layout, Page, Unreadable, bad_cell};
use scd2_core::{Error, Result, SqlType};
use scd2_pg_store::session::Feed;
use serde_json::Value as Json;

use super::columns::{Columns, Parse};
use super::losses::{Losses, ParsedCell};
use super::selection::Assignment;
use crate::executor::Attempt;

/// What is wrong with one row.
struct BadRow {
    /// The first that was found.
    error: Error,
    /// The places of its bad cells.
    places: Vec<usize>,
    /// All its cells, if it has the wrong shape.
    misshapen: Option<Json>,
}

/// For one place in the rows: each text that only the server can read, and the rows that have it.
type Deferred<'p> = BTreeMap<&'p str, Vec<usize>>;

/// What is done with the cells of one place in the rows.
enum Parsing {
    /// Text of any length travels as the page has it.
    None,
    AsItsType,
    Cast(Box<Assignment>),
}

pub(super) struct ParsedPage<'a> {
    columns: &'a Columns,
    layout: &'a Layout,
    /// For each place in a row, as is the next.
    feeds: &'a [Feed],
    parsings: Vec<Parsing>,
    bytes: Vec<u8>,
    /// Where each is in `bytes`, row by row, unless it is NULL or needs no parsing.
    cells: Vec<Option<Range<usize>>>,
    bad_rows: BTreeMap<usize, BadRow>,
}

impl<'a> ParsedPage<'a> {
    pub fn new(columns: &'a Columns, layout: &'a Layout, feeds: &'a [Feed]) -> Result<Self> {
        let parsing = |feed: &Feed| {
            Ok(match (feed.cast_from, &columns.types[feed.column].sql) {
                (Some(from), _) => {
                    Parsing::Cast(Assignment::new(columns, from, feed.column)?.into())
                }
                (None, SqlType::Text | SqlType::Varchar(None)) => Parsing::None,
                (None, _) => Parsing::AsItsType,
            })
        };
        Ok(Self {
            columns,
            layout,
            feeds,
            parsings: feeds.iter().map(parsing).collect::<Result<_>>()?,
            bytes: Vec::new(),
            cells: Vec::new(),
            bad_rows: BTreeMap::new(),
        })
    }

    pub fn fill(&mut self, page: &Page, losses: &mut Losses<'_>) -> Result<()> {
        self.bytes.clear();
        self.cells.clear();
        self.bad_rows.clear();
        for fault in page.faults() {
            match &fault.extent {
                FaultExtent::Cell(place) => self.blame(fault.row, *place, fault.error.clone()),
                FaultExtent::Row(cells) => {
                    let bad = self.bad_row(fault.row, &fault.error);
                    (bad.error, bad.misshapen) = (fault.error.clone(), Some(cells.clone()));
                }
            }
        }
        for (place, deferred) in self.parse_here(page, losses).into_iter().enumerate() {
            let texts = Vec::from_iter(deferred.keys().copied());
            let wires = match &self.parsings[place] {
                _ if texts.is_empty() => continue,
                Parsing::Cast(assignment) => assignment
                    .of_texts(self.columns, &texts)?
                    .into_iter()
                    .map(Ok)
                    .collect(),
                _ => self.parse_on_server(self.feeds[place].column, &texts)?,
            };
            for ((text, rows), wire) in deferred.into_iter().zip(wires) {
                let start = self.bytes.len();
                self.bytes.extend(wire.iter().flatten());
                for row in rows {
                    let parsed = wire.as_ref().map(drop).map_err(Error::clone);
                    let cell = CellText {
                        row,
                        place,
                        text,
                        start,
                    };
                    self.cells[row * self.feeds.len() + place] =
                        self.accept(page, cell, parsed, losses);
                }
            }
        }
        Ok(())
    }

    fn bad_row(&mut self, row: usize, error: &Error) -> &mut BadRow {
        self.bad_rows.entry(row).or_insert_with(|| BadRow {
            error: error.clone(),
            places: Vec::new(),
            misshapen: None,
        })
    }

    #[cold]
    fn blame(&mut self, row: usize, place: usize, error: Error) {
        let column = self.feeds[place].column;
        let name = &self.columns.binding.columns[column].name;
        let error = self.columns.about(column, bad_cell(name, &error));
        self.bad_row(row, &error).places.push(place);
    }

    /// Where a cell that has just been parsed is in `bytes`, unless it is bad.
    fn accept(
        &mut self,
        page: &Page,
        cell: CellText<'_>,
        parsed: Result<()>,
        losses: &mut Losses<'_>,
    ) -> Option<Range<usize>> {
        let CellText {
            row,
            place,
            text,
            start,
        } = cell;
        let kept = parsed.and_then(|()| match losses.suspects(place, text) {
            true => losses.examine(ParsedCell {
                number: page.number(row),
                place,
                text,
                wire: &self.bytes[start..],
            }),
            false => Ok(()),
        });
        let kept = kept.map_err(|error| self.blame(row, place, error));
        kept.ok().map(|()| start..self.bytes.len())
    }

    /// Parses the cells that need no server, and gives the others.
    fn parse_here<'p>(&mut self, page: &'p Page, losses: &mut Losses<'_>) -> Vec<Deferred<'p>> {
        let mut deferred = vec![Deferred::new(); self.feeds.len()];
        let (columns, width) = (self.columns, self.feeds.len());
        self.cells.resize(page.rows() * width, None);
        // A column at a time, so that the processor can foresee what each cell needs.
        for (place, feed) in self.feeds.iter().enumerate() {
            let is_cast = match self.parsings[place] {
                Parsing::None => continue,
                Parsing::AsItsType => false,
                Parsing::Cast(_) => true,
            };
            for (row, index) in (0..page.rows()).zip((place..).step_by(width)) {
                let start = self.bytes.len();
                let text = match page.cell(index) {
                    Given::Text(text) if !self.is_bad(row, place) => text,
                    Given::Ticks(ticks) => {
                        let binary = columns.types[feed.column].format.binary();
                        let written = binary.and_then(|it| it.put_ticks(ticks, &mut self.bytes));
                        self.cells[index] = written.map(|()| start..self.bytes.len());
                        continue;
                    }
                    _ => continue,
                };
                let parsed = match is_cast {
                    true => Parse::NeedsServer,
                    false => columns.parse(feed.column, text, &mut self.bytes),
                };
                let cell = CellText {
                    row,
                    place,
                    text,
                    start,
                };
                self.cells[index] = match parsed {
                    Parse::Done if !losses.suspects(place, text) => Some(start..self.bytes.len()),
                    Parse::Done => self.accept(page, cell, Ok(()), losses),
                    Parse::Invalid(error) => self.accept(page, cell, Err(error), losses),
                    Parse::NeedsServer => {
                        deferred[place].entry(text).or_default().push(row);
                        None
                    }
                };
            }
        }
        deferred
    }

    #[inline]
    fn is_bad(&self, row: usize, place: usize) -> bool {
        !self.bad_rows.is_empty()
            && self
                .bad_rows
                .get(&row)
                .is_some_and(|it| it.places.contains(&place))
    }

    /// Each text's value, or the server's refusal. Those that it refuses are found by halving.
    fn parse_on_server(&self, column: usize, texts: &[&str]) -> Result<Vec<Result<Vec<u8>>>> {
        let attempt = self.columns.server.executor.attempt_work(
            || self.columns.parse_on_server(column, texts.iter().copied()),
            |error| error.sqlstate.starts_with(['2', '4']),
        )?;
        Ok(match attempt {
            Attempt::Done(wires) => wires.into_iter().map(Ok).collect(),
            Attempt::Refused(error) if texts.len() == 1 => vec![Err(error)],
            Attempt::Refused(_) => {
                let (first, second) = texts.split_at(texts.len() / 2);
                let mut wires = self.parse_on_server(column, first)?;
                wires.extend(self.parse_on_server(column, second)?);
                wires
            }
        })
    }

    #[inline]
    fn wire<'p>(&'p self, page: &'p Page, row: usize, place: usize) -> Option<&'p [u8]> {
        let index = row * self.feeds.len() + place;
        match self.parsings[place] {
            Parsing::None => match page.cell(index) {
                Given::Text(text) if !self.is_bad(row, place) => Some(text.as_bytes()),
                _ => None,
            },
            _ => self.cells[index].clone().map(|range| &self.bytes[range]),
        }
    }

    #[inline]
    pub fn row<'p>(&'p self, page: &'p Page, row: usize) -> impl Iterator<Item = Option<&'p [u8]>> {
        (0..self.feeds.len()).map(move |place| self.wire(page, row, place))
    }

    pub fn column<'p>(
        &'p self,
        page: &'p Page,
        place: usize,
    ) -> impl Iterator<Item = Option<&'p [u8]>> + Clone {
        (0..page.rows()).map(move |row| self.wire(page, row, place))
    }

    /// A row's cells by name, as the source gave them.
    fn label(&self, page: &Page, row: usize) -> Json {
        let cell = |(place, feed): (usize, &Feed)| {
            let text = match page.cell(row * self.feeds.len() + place) {
                Given::Text(text) => Some(text.to_owned()),
                _ => (self.wire(page, row, place)).map(|wire| self.columns.text(feed.column, wire)),
            };
            (self.layout.headings[feed.field].name.as_str(), text)
        };
        self.feeds.iter().enumerate().map(cell).collect()
    }

    #[inline]
    pub fn unreadable(&self, page: &Page, row: usize) -> Option<Unreadable> {
        let (bad, binding) = (self.bad_rows.get(&row)?, &self.columns.binding);
        let mut key = (0..)
            .zip(self.feeds)
            .filter(|(_, feed)| binding.key.contains(&feed.column));
        Some(Unreadable {
            error: bad.error.clone(),
            cells: (bad.misshapen.clone()).unwrap_or_else(|| self.label(page, row)),
            key: if key.any(|(place, _)| bad.places.contains(&place)) {
                KeyReading::Failed
            } else if bad.misshapen.is_some() {
                KeyReading::Doubtful
            } else {
                KeyReading::Certain
            },
        })
    }
}

/// A cell's text, and where its value starts in the page's bytes.
#[derive(Clone, Copy)]
struct CellText<'p> {
    row: usize,
    place: usize,
    text: &'p str,
    start: usize,
}
