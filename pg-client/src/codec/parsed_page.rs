//! A page's cells as they travel, and the rows that have a cell which cannot.

use std::collections::BTreeMap;
use std::ops::Range;

use scd2_core::data::page::{FaultExtent, KeyReading, Layout, Page, Unreadable, Wanted};
use scd2_core::{Code, Error, Result};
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

pub(super) struct ParsedPage<'a> {
    columns: &'a Columns,
    layout: &'a Layout,
    /// For each place in a row, as is the next.
    feeds: &'a [Feed],
    assignments: Vec<Option<Assignment>>,
    bytes: Vec<u8>,
    /// Where each is in `bytes`, row by row.
    cells: Vec<Option<Range<usize>>>,
    bad_rows: BTreeMap<usize, BadRow>,
}

impl<'a> ParsedPage<'a> {
    pub fn new(columns: &'a Columns, layout: &'a Layout, feeds: &'a [Feed]) -> Result<Self> {
        let assignment = |feed: &Feed| {
            feed.cast_from
                .map(|from| Assignment::new(columns, from, feed.column))
        };
        Ok(Self {
            columns,
            layout,
            feeds,
            assignments: feeds
                .iter()
                .map(|it| assignment(it).transpose())
                .collect::<Result<_>>()?,
            bytes: Vec::new(),
            cells: Vec::new(),
            bad_rows: BTreeMap::new(),
        })
    }

    /// What to ask a reader for.
    pub fn wanted(&self) -> Vec<Wanted> {
        let wanted = |feed: &Feed| (feed.field, self.columns.types[feed.column].sql.clone());
        self.feeds.iter().map(wanted).collect()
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
            let wires = match &self.assignments[place] {
                _ if texts.is_empty() => continue,
                Some(assignment) => assignment
                    .of_texts(self.columns, &texts)?
                    .into_iter()
                    .map(Ok)
                    .collect(),
                None => self.parse_on_server(self.feeds[place].column, &texts)?,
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
        let hint = error.hint.clone().unwrap_or_else(|| {
            format!("Correct the cell, or give the column another type with `--type {name}=TYPE`.")
        });
        let error = Error::new(Code::InvalidValue, &error.message).hint(hint);
        let error = self.columns.about(column, error);
        self.bad_row(row, &error).places.push(place);
    }

    /// Where a cell that has just been parsed is in `bytes`, unless it is bad.
    #[inline]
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
        let kept = parsed.and_then(|()| {
            losses.note(ParsedCell {
                number: page.number(row),
                place,
                text,
                wire: &self.bytes[start..],
            })
        });
        let kept = kept.map_err(|error| self.blame(row, place, error));
        kept.ok().map(|()| start..self.bytes.len())
    }

    /// Parses the cells that need no server, and gives the others.
    fn parse_here<'p>(&mut self, page: &'p Page, losses: &mut Losses<'_>) -> Vec<Deferred<'p>> {
        let mut deferred = vec![Deferred::new(); self.feeds.len()];
        for row in 0..page.rows() {
            let known = self
                .bad_rows
                .get(&row)
                .map(|it| it.places.clone())
                .unwrap_or_default();
            for (place, cell) in page.row(row).enumerate() {
                let Some(text) = cell.filter(|_| !known.contains(&place)) else {
                    self.cells.push(None);
                    continue;
                };
                let start = self.bytes.len();
                let parsed = match self.assignments[place] {
                    None => self
                        .columns
                        .parse(self.feeds[place].column, text, &mut self.bytes),
                    Some(_) => Parse::NeedsServer,
                };
                let cell = CellText {
                    row,
                    place,
                    text,
                    start,
                };
                let range = match parsed {
                    Parse::Done => self.accept(page, cell, Ok(()), losses),
                    Parse::Invalid(error) => self.accept(page, cell, Err(error), losses),
                    Parse::NeedsServer => {
                        deferred[place].entry(text).or_default().push(row);
                        None
                    }
                };
                self.cells.push(range);
            }
        }
        deferred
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
    fn wire(&self, cell: &Option<Range<usize>>) -> Option<&[u8]> {
        cell.clone().map(|range| &self.bytes[range])
    }

    #[inline]
    pub fn row(&self, row: usize) -> impl Iterator<Item = Option<&[u8]>> {
        let width = self.feeds.len();
        self.cells[row * width..][..width]
            .iter()
            .map(|it| self.wire(it))
    }

    pub fn column(&self, place: usize) -> impl Iterator<Item = Option<&[u8]>> + Clone {
        (self.cells.chunks(self.feeds.len())).map(move |cells| self.wire(&cells[place]))
    }

    #[inline]
    pub fn unreadable(&self, page: &Page, row: usize) -> Option<Unreadable> {
        let (bad, binding) = (self.bad_rows.get(&row)?, &self.columns.binding);
        let mut key = (0..)
            .zip(self.feeds)
            .filter(|(_, feed)| binding.key.contains(&feed.column));
        let names = self
            .feeds
            .iter()
            .map(|it| self.layout.headings[it.field].name.as_str());
        Some(Unreadable {
            error: bad.error.clone(),
            cells: (bad.misshapen.clone()).unwrap_or_else(|| names.zip(page.row(row)).collect()),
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
