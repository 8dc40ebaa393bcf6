//! One sheet of a workbook, as rows.

use std::io::Cursor;

use calamine::{Ods, Reader, SheetType, SheetVisible, Xls, XlsError, XlsOptions, Xlsx};
use scd2_core::data::error::excerpt;
use scd2_core::data::page::Unit;
use scd2_core::{Error, Result};

use super::archive::{self, Zipped};
use super::cell::Cell;
use super::grid::Grid;
use crate::errors::invalid_file;
use crate::limits::{MAX_HELD_CELLS, too_large};
use crate::options::Options;
use crate::panics::catching_panics;
use crate::table::{OPENING_ROWS, Record, Records, likely_header, naming_key, require_one_header};

type Bytes<'a> = Cursor<&'a [u8]>;

pub struct Sheet {
    grid: Grid,
    /// The position in the grid of the next row's first cell.
    next: usize,
}

/// One sheet's cells, and the names of all.
pub struct Chosen {
    pub grid: Grid,
    pub names: Vec<String>,
    /// Its own, among those.
    pub position: usize,
}

impl Chosen {
    pub fn read(bytes: &[u8], wanted: Option<&str>) -> Result<Self> {
        catching_panics(|| {
            let is_zipped = bytes.starts_with(b"PK");
            match is_zipped.then(|| archive::inspect(bytes)).transpose()? {
                Some(Zipped::Xlsx) => read_xlsx(Cursor::new(bytes), wanted),
                Some(Zipped::Ods) => read_ods(Cursor::new(bytes), wanted),
                None => read_xls(Cursor::new(bytes), wanted),
            }
        })
    }
}

impl Sheet {
    /// Passes over the rows to skip, and any title.
    pub fn open(bytes: Vec<u8>, options: &Options) -> Result<Self> {
        let wanted = options.sheet.as_deref();
        let Chosen { grid, names, .. } = Chosen::read(&bytes, wanted)?;
        let first = grid.start_of(options.skip_lines);
        let (mut next, mut opening, mut record) = (first, Vec::new(), Record::default());
        while options.columns.is_empty()
            && opening.len() < OPENING_ROWS
            && grid.read(&mut next, &mut record)?
        {
            opening.push(record.clone());
        }
        let by_key = naming_key(&opening, &options.key);
        by_key.map_or(Ok(()), |it| require_one_header(&opening, it, &options.key))?;
        // The first sheet may be a cover.
        let lacks_key = by_key.is_none() && !options.key.is_empty() && options.columns.is_empty();
        if lacks_key
            && wanted.is_none()
            && names.len() > 1
            && !options
                .key
                .iter()
                .any(|it| Some(it) == options.line_column.as_ref())
        {
            return Err(pick_from(
                &names,
                "no row of the first visible sheet names the key",
            ));
        }
        let header = by_key.or_else(|| likely_header(&opening));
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

fn pick_from(names: &[String], fault: &str) -> Error {
    let names = names[..names.len().min(40)].join(", ");
    invalid_file(fault).hint(format!("Name one with `--sheet`: {names}."))
}

/// Gives the names of all the sheets, and the position of the one to read.
fn choose<'a>(
    workbook: &impl Reader<Bytes<'a>>,
    wanted: Option<&str>,
) -> Result<(Vec<String>, usize)> {
    let all = workbook.sheets_metadata().iter();
    let mut sheets = all.filter(|it| it.typ == SheetType::WorkSheet);
    let names = Vec::from_iter(sheets.clone().map(|it| it.name.clone()));
    let found = sheets.position(|it| match wanted {
        Some(name) => it.name.trim().to_lowercase() == name.trim().to_lowercase(),
        None => it.visible == SheetVisible::Visible,
    });
    match (found, wanted) {
        (Some(position), _) => Ok((names, position)),
        (None, Some(name)) => Err(pick_from(
            &names,
            &format!("there is no sheet \"{}\"", excerpt(name)),
        )),
        (None, None) => Err(pick_from(&names, "no sheet is visible")),
    }
}

/// Cell by cell, since the library would hold all the empty ones between them too.
fn read_xlsx(bytes: Bytes<'_>, wanted: Option<&str>) -> Result<Chosen> {
    let mut workbook = Xlsx::new(bytes).map_err(unreadable)?;
    let (names, position) = choose(&workbook, wanted)?;
    let (name, mut grid) = (&names[position], Grid::default());
    let mut cells = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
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
            .merge_cells_by_sheet_name(name)
            .map_err(unreadable)?,
    )?;
    Ok(Chosen {
        grid,
        names,
        position,
    })
}

fn read_xls(bytes: Bytes<'_>, wanted: Option<&str>) -> Result<Chosen> {
    let mut options = XlsOptions::default();
    options.max_cells = MAX_HELD_CELLS;
    let mut workbook = Xls::new_with_options(bytes, options).map_err(|error| match error {
        XlsError::CellLimitExceeded { .. } => {
            too_large(&format!("has more than {MAX_HELD_CELLS} cells"))
        }
        other => unreadable(other),
    })?;
    let (names, position) = choose(&workbook, wanted)?;
    let name = &names[position];
    let mut grid = read_range(&mut workbook, name)?;
    grid.finish(
        &workbook
            .merge_cells_by_sheet_name(name)
            .map_err(unreadable)?,
    )?;
    Ok(Chosen {
        grid,
        names,
        position,
    })
}

fn read_ods(bytes: Bytes<'_>, wanted: Option<&str>) -> Result<Chosen> {
    let mut workbook = Ods::new(bytes).map_err(unreadable)?;
    let (names, position) = choose(&workbook, wanted)?;
    let name = &names[position];
    let mut grid = read_range(&mut workbook, name)?;
    grid.finish(&[]).map(|()| Chosen {
        grid,
        names,
        position,
    })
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
