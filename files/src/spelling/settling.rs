//! Lets each column's cells settle how its dates or numbers are written.
//!
//! A page with a cell such as `03/04/2024` waits until some other cell of its column can be read only one way.

use std::collections::VecDeque;

use scd2_core::data::convention::{Convention, Example, Usage};
use scd2_core::data::error::excerpt;
use scd2_core::data::page::{FaultExtent, Layout, Page, Reader, Wanted};
use scd2_core::{Error, Result, SqlType};

use super::number::currency_sign;
use super::speller::{Reading, Speller, ambiguous, has_bare_point, holds_empty};
use crate::errors::{column, invalid_value};
use crate::limits::MAX_UNSETTLED_BYTES;

/// What `1.234` is in a column that has nothing else to go by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BarePoint {
    /// As in SQL, unless another column has decimal commas.
    Decimal,
    Ambiguous,
}

/// What one column's cells have shown so far.
#[derive(Clone, Default)]
pub struct Evidence {
    /// The first cell that has one reading, and so shows the convention.
    pub shown: Option<(Convention, Example)>,
    /// The first cell that has two, with the convention of its first. One with a bare point gives way to another.
    pub ambiguous: Option<(Convention, Example)>,
    currency: Option<(char, Example)>,
}

impl Evidence {
    /// Fails if the cell contradicts an earlier one.
    #[inline]
    pub fn note(
        &mut self,
        reading: &Reading<'_>,
        cell: &str,
        number: u64,
        ty: &SqlType,
    ) -> Result<()> {
        let example = || Example {
            number,
            cell: cell.trim().to_owned(),
        };
        match (reading, &self.shown) {
            (
                Reading::One {
                    shows: Some(shown), ..
                },
                None,
            ) => self.shown = Some((*shown, example())),
            (
                Reading::One {
                    shows: Some(shown), ..
                },
                Some((known, earlier)),
            ) if shown != known => {
                let (own, other) = (shown.description(), known.description());
                let message = format!(
                    "\"{}\" has {own}, but the earlier \"{}\" has {other}",
                    excerpt(cell),
                    excerpt(&earlier.cell)
                );
                return Err(invalid_value(message).hint(format!(
                    "{} The other cells are then bad rows.",
                    known.choice(&earlier.cell)
                )));
            }
            (Reading::Two { by, .. }, _) => {
                let gives_way = |(_, it): &(_, Example)| {
                    self.shown.is_none()
                        && has_bare_point(&it.cell, ty)
                        && !has_bare_point(cell, ty)
                };
                if self.ambiguous.as_ref().is_none_or(gives_way) {
                    self.ambiguous = Some((*by, example()));
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Amounts in two currencies are no column of numbers.
    pub fn note_currency(&mut self, sign: char, cell: &str, number: u64) -> Result<()> {
        let (known, earlier) = self.currency.get_or_insert_with(|| {
            (
                sign,
                Example {
                    number,
                    cell: cell.to_owned(),
                },
            )
        });
        if *known == sign {
            return Ok(());
        }
        let message = format!(
            "\"{}\" is in another currency than the earlier \"{}\"",
            excerpt(cell),
            excerpt(&earlier.cell)
        );
        Err(invalid_value(message)
            .hint("Load the column as text, or give the currency a column of its own."))
    }

    /// The convention that it is to be read by, once no more cells can be waited for. Fails if that is needed, and open.
    pub fn verdict(
        &self,
        ty: &SqlType,
        bare_point: BarePoint,
    ) -> std::result::Result<Option<Convention>, (Error, u64)> {
        match (&self.shown, &self.ambiguous) {
            (Some((shown, _)), _) => Ok(Some(*shown)),
            (None, None) => Ok(None),
            (None, Some((_, it)))
                if bare_point == BarePoint::Decimal && has_bare_point(&it.cell, ty) =>
            {
                Ok(Some(Convention::DecimalPoint))
            }
            (None, Some((by, it))) => Err((ambiguous(&it.cell, *by), it.number)),
        }
    }
}

#[derive(Clone, Default)]
struct Column {
    evidence: Evidence,
    given: Option<Convention>,
    /// What its ambiguous cells have been read by, before any cell had shown it.
    assumed: Option<Convention>,
}

impl Column {
    fn convention(&self) -> Option<Convention> {
        let shown = self.evidence.shown.as_ref().map(|it| it.0);
        self.given.or(self.assumed).or(shown)
    }
}

struct Waiting {
    page: Page,
    /// The indexes of its cells that have yet to be spelled.
    open: Vec<usize>,
}

pub struct Settling {
    inner: Box<dyn Reader>,
    speller: Speller,
    bare_point: BarePoint,
    /// For each wanted column.
    columns: Vec<Column>,
    waiting: VecDeque<Waiting>,
    has_ended: bool,
}

impl Settling {
    pub fn new(inner: Box<dyn Reader>, speller: Speller, bare_point: BarePoint) -> Self {
        Self {
            inner,
            speller,
            bare_point,
            columns: Vec::new(),
            waiting: VecDeque::new(),
            has_ended: false,
        }
    }

    fn must_wait(&self) -> bool {
        let is_open = |it: &Column| it.evidence.ambiguous.is_some() && it.convention().is_none();
        self.columns.iter().any(is_open)
            && self.waiting.iter().map(|it| it.page.bytes()).sum::<usize>() < MAX_UNSETTLED_BYTES
    }

    fn locate(&self, error: Error, heading: usize, number: u64) -> Error {
        let layout = self.inner.layout();
        let error = error.about(column(&layout.headings[heading].name));
        layout.numbering.blame(number, error)
    }

    /// Spells what can be, and gives the indexes of the cells that cannot yet.
    fn spell(&mut self, wanted: &[Wanted], page: &mut Page) -> Result<Vec<usize>> {
        let (mut open, mut is_misshapen) = (Vec::new(), vec![false; page.rows()]);
        // Their cells may belong to other columns, so they settle nothing.
        for fault in page
            .faults()
            .iter()
            .filter(|it| matches!(it.extent, FaultExtent::Row(_)))
        {
            is_misshapen[fault.row] = true;
        }
        let places = Vec::from_iter((0..wanted.len()).filter(|&it| !holds_empty(&wanted[it].1)));
        for row in (0..page.rows()).filter(|&it| !is_misshapen[it]) {
            for &place in &places {
                let spelled = self.spell_cell(page, row, place, &wanted[place].1);
                if !spelled
                    .map_err(|error| self.locate(error, wanted[place].0, page.number(row)))?
                {
                    open.push(row * wanted.len() + place);
                }
            }
        }
        Ok(open)
    }

    /// Gives `false` if the cell must wait.
    #[inline]
    fn spell_cell(
        &mut self,
        page: &mut Page,
        row: usize,
        place: usize,
        ty: &SqlType,
    ) -> Result<bool> {
        let (index, number) = (row * self.columns.len() + place, page.number(row));
        let Some(cell) = page.written(index) else {
            return Ok(true);
        };
        let (column, reading) = (&mut self.columns[place], self.speller.read(cell, ty));
        column.evidence.note(&reading, cell, number, ty)?;
        let spelled = match (reading, column.convention()) {
            (Reading::Unknown | Reading::One { text: None, .. }, _) => return Ok(true),
            (Reading::Two { .. }, None) => return Ok(false),
            (Reading::Two { by, texts }, Some(known)) => Some(texts[usize::from(known != by)]),
            (Reading::One { text, .. }, _) => text,
            (Reading::Null, _) => None,
            (Reading::Bad(error), _) => {
                page.blame(row, FaultExtent::Cell(place), error);
                return Ok(true);
            }
        };
        if ty.is_number()
            && let Some(sign) = currency_sign(cell)
        {
            column.evidence.note_currency(sign, cell, number)?;
        }
        page.replace(index, spelled);
        Ok(true)
    }

    /// Goes by what the cells have shown by now. Fails if that is too little, or not what was assumed before.
    fn conclude(&mut self, wanted: &[Wanted]) -> Result<()> {
        let has_commas =
            |it: &Column| matches!(it.evidence.shown, Some((Convention::DecimalComma, _)));
        let bare_point = if self.columns.iter().any(has_commas) {
            BarePoint::Ambiguous
        } else {
            self.bare_point
        };
        for (place, (heading, ty)) in wanted.iter().enumerate() {
            let column = &self.columns[place];
            let Some((by, example)) = column
                .evidence
                .ambiguous
                .as_ref()
                .filter(|_| column.given.is_none())
            else {
                continue;
            };
            let verdict = column
                .evidence
                .verdict(ty, bare_point)
                .map_err(|(error, number)| self.locate(error, *heading, number))?;
            if column.assumed.is_some_and(|it| Some(it) != verdict) {
                return Err(self.locate(ambiguous(&example.cell, *by), *heading, example.number));
            }
            self.columns[place].assumed = verdict;
        }
        Ok(())
    }
}

impl Reader for Settling {
    fn layout(&self) -> &Layout {
        self.inner.layout()
    }

    fn read(&mut self, wanted: &[Wanted], page: &mut Page) -> Result<()> {
        if self.columns.is_empty() {
            let column = |(_, ty): &Wanted| Column {
                given: self.speller.given(ty),
                ..Column::default()
            };
            self.columns = wanted.iter().map(column).collect();
        }
        while !self.has_ended && (self.waiting.is_empty() || self.must_wait()) {
            let mut next = std::mem::take(page);
            self.inner.read(wanted, &mut next)?;
            self.has_ended = next.rows() == 0;
            let open = self.spell(wanted, &mut next)?;
            self.waiting.push_back(Waiting { page: next, open });
        }
        self.conclude(wanted)?;
        let Some(mut next) = self.waiting.pop_front() else {
            return Ok(());
        };
        for index in next.open {
            let (row, place) = (index / wanted.len(), index % wanted.len());
            let spelled = self.spell_cell(&mut next.page, row, place, &wanted[place].1);
            spelled.map_err(|error| self.locate(error, wanted[place].0, next.page.number(row)))?;
        }
        *page = next.page;
        Ok(())
    }

    fn usages(&self) -> Vec<Usage> {
        let usage = |(place, it): (usize, &Column)| {
            let Evidence {
                shown, ambiguous, ..
            } = &it.evidence;
            Some(Usage {
                column: place,
                convention: it
                    .convention()
                    .filter(|_| shown.is_some() || ambiguous.is_some())?,
                is_given: it.given.is_some(),
                ambiguous: ambiguous.clone().map(|it| it.1),
            })
        };
        self.columns.iter().enumerate().filter_map(usage).collect()
    }

    fn progress(&self) -> Option<f64> {
        self.inner.progress()
    }
}
