//! One sheet of a workbook, as rows.

use std::io::Cursor;

use calamine::{Ods, Reader, SheetType, SheetVisible, Xls, XlsError, XlsOptions, Xlsx};
use scd2_core::data::error::excerpt;
use scd2_core::data::page::Unit;
use scd2_core::{Code, Error, Result};

use super::archive::{self, Zipped};
use super::cell::Cell;
use super::grid::Grid;
use crate::errors::invalid_file;
use crate::limits::{MAX_HELD_CELLS, too_large};
use crate::options::Options;
use crate::panics::catching_panics;
use crate::table::{OPENING_ROWS, Record, Records, likely_header, naming_key};

type Bytes<'a> = Cursor<&'a [u8]>;

pub struct Sheet {
    grid: Grid,
    /// The position in the grid of the next row's first cell.
    next: usize,
}

impl Sheet {
    /// Passes over the rows to skip, and any title.
    pub fn open(bytes: Vec<u8>, options: &Options) -> Result<Self> {
        let wanted = options.sheet.as_deref();
        let grid = catching_panics(|| {
            match bytes
                .starts_with(b"PK")
                .then(|| archive::inspect(&bytes))
                .transpose()?
            {
                Some(Zipped::Xlsx) => read_xlsx(Cursor::new(&bytes), wanted),
                Some(Zipped::Ods) => read_ods(Cursor::new(&bytes), wanted),
                None => read_xls(Cursor::new(&bytes), wanted),
            }
        })?;
        let first = grid.start_of(options.skip_lines);
        let (mut next, mut opening, mut record) = (first, Vec::new(), Record::default());
        while options.columns.is_empty()
            && opening.len() < OPENING_ROWS
            && grid.read(&mut next, &mut record)?
        {
            opening.push(record.clone());
        }
        let header = naming_key(&opening, &options.key).or_else(|| likely_header(&opening));
        let next = header.map_or(first, |it| grid.start_of(opening[it].line as usize - 1));
        Ok(Self { grid, next })
    }
}

impl Records for Sheet {
    const UNIT: Unit = Unit::Row;

    fn read(&mut self, record: &mut Record) -> Result<bool> {
        self.grid.read(&mut self.next, record)
    }

    fn progress(&self) -> Option<f64> {
        Some(self.next as f64 / self.grid.cells().max(1) as f64)
    }
}

fn unreadable(cause: impl ToString) -> Error {
    invalid_file("the workbook is damaged, or has a password").detail(cause.to_string())
}

fn choose<'a>(workbook: &impl Reader<Bytes<'a>>, wanted: Option<&str>) -> Result<String> {
    let sheets = workbook
        .sheets_metadata()
        .iter()
        .filter(|it| it.typ == SheetType::WorkSheet);
    let found = match wanted {
        Some(name) => sheets
            .clone()
            .find(|it| it.name.trim().to_lowercase() == name.trim().to_lowercase()),
        None => sheets
            .clone()
            .find(|it| it.visible == SheetVisible::Visible),
    };
    found.map(|it| it.name.clone()).ok_or_else(|| {
        let message = wanted.map_or("no sheet is visible".to_owned(), |it| {
            format!("there is no sheet \"{}\"", excerpt(it))
        });
        let names = Vec::from_iter(sheets.take(40).map(|it| it.name.as_str())).join(", ");
        Error::new(Code::InvalidFile, message).hint(format!("Name one with `--sheet`: {names}."))
    })
}

/// Cell by cell, since the library would hold all the empty ones between them too.
fn read_xlsx(bytes: Bytes<'_>, wanted: Option<&str>) -> Result<Grid> {
    let mut workbook = Xlsx::new(bytes).map_err(unreadable)?;
    let (name, mut grid) = (choose(&workbook, wanted)?, Grid::default());
    let mut cells = workbook.worksheet_cells_reader(&name).map_err(unreadable)?;
    while let Some(found) = cells
        .next_cell_with_formula_metadata()
        .map_err(unreadable)?
    {
        let cell = Cell::of(found.value.into(), found.formula.is_some());
        cell.map_or(Ok(()), |cell| grid.add(found.pos, &cell))?;
    }
    drop(cells);
    grid.finish(
        &workbook
            .merge_cells_by_sheet_name(&name)
            .map_err(unreadable)?,
    )?;
    Ok(grid)
}

fn read_xls(bytes: Bytes<'_>, wanted: Option<&str>) -> Result<Grid> {
    let mut options = XlsOptions::default();
    options.max_cells = MAX_HELD_CELLS;
    let mut workbook = Xls::new_with_options(bytes, options).map_err(|error| match error {
        XlsError::CellLimitExceeded { .. } => {
            too_large(&format!("has more than {MAX_HELD_CELLS} cells"))
        }
        other => unreadable(other),
    })?;
    let name = choose(&workbook, wanted)?;
    let mut grid = read_range(&mut workbook, &name)?;
    grid.finish(
        &workbook
            .merge_cells_by_sheet_name(&name)
            .map_err(unreadable)?,
    )?;
    Ok(grid)
}

fn read_ods(bytes: Bytes<'_>, wanted: Option<&str>) -> Result<Grid> {
    let mut workbook = Ods::new(bytes).map_err(unreadable)?;
    let name = choose(&workbook, wanted)?;
    let mut grid = read_range(&mut workbook, &name)?;
    grid.finish(&[]).map(|()| grid)
}

fn read_range<'a, R: Reader<Bytes<'a>, Error: ToString>>(
    workbook: &mut R,
    name: &str,
) -> Result<Grid> {
    let values = workbook.worksheet_range(name).map_err(unreadable)?;
    let formulas = workbook.worksheet_formula(name).map_err(unreadable)?;
    let at = |start: Option<(u32, u32)>, row: usize, column: usize| {
        let (top, left) = start.unwrap_or_default();
        (top + row as u32, left + column as u32)
    };
    let mut cells = Vec::from_iter(
        values
            .used_cells()
            .map(|(row, column, _)| at(values.start(), row, column)),
    );
    cells.extend(
        formulas
            .used_cells()
            .map(|(row, column, _)| at(formulas.start(), row, column)),
    );
    cells.sort_unstable();
    cells.dedup();
    let mut grid = Grid::default();
    for position in cells {
        let has_formula = formulas
            .get_value(position)
            .is_some_and(|it| !it.is_empty());
        let cell = Cell::of(
            values.get_value(position).cloned().unwrap_or_default(),
            has_formula,
        );
        cell.map_or(Ok(()), |cell| grid.add(position, &cell))?;
    }
    Ok(grid)
}
