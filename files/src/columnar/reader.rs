//! The reader of Arrow batches, whether from a stream or a Parquet file.

use std::collections::HashSet;

use arrow_array::RecordBatch;
use scd2_core::data::page::{Heading, Page, Reader, Wanted};
use scd2_core::{Result, SqlType};

use super::batches::{Batches, catching_panics, damaged};
use super::cells::Cells;
use super::pandas;
use super::types::{check_shape, sql_type};
use super::writer::Form;
use crate::errors::{column, invalid_file, refuse_nul};
use crate::options::Options;
use crate::spelling::Speller;

pub struct ColumnarReader {
    name: String,
    batches: Box<dyn Batches>,
    headings: Vec<Heading>,
    /// Each heading's position in the schema.
    sources: Vec<usize>,
    cells: Cells,
    /// The rows of a batch that did not fit the last page.
    rest: Option<RecordBatch>,
    rows: u64,
}

impl ColumnarReader {
    pub fn new(
        name: &str,
        batches: impl Batches + 'static,
        speller: Speller,
        options: &Options,
    ) -> Result<Self> {
        let schema = batches.schema();
        check_shape(&schema)?;
        pandas::refuse_unsaved_index(&schema)?;
        let (mut headings, mut sources, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for (position, field) in schema.fields().iter().enumerate() {
            let name = field.name();
            refuse_nul(name)?;
            if name.is_empty() {
                return Err(invalid_file(format!("column {} has no name", position + 1)));
            }
            if !seen.insert(name) {
                return Err(invalid_file(format!("{} is named twice", column(name))));
            }
            if !pandas::is_unnamed_index(name) {
                headings.push(Heading {
                    name: name.clone(),
                    ty: sql_type(field),
                });
                sources.push(position);
            }
        }
        if headings.is_empty() {
            return Err(invalid_file("there are no columns"));
        }
        Ok(Self {
            name: name.to_owned(),
            batches: Box::new(batches),
            headings,
            sources,
            cells: Cells {
                speller,
                truncate_nanoseconds: options.truncate_nanoseconds,
            },
            rest: None,
            rows: 0,
        })
    }

    fn fill(&mut self, wanted: &[Wanted], page: &mut Page) -> Result<()> {
        let mut columns: Vec<_> = wanted.iter().map(|(at, _)| self.sources[*at]).collect();
        columns.sort_unstable();
        columns.dedup();
        while !page.is_full() {
            let batch = match self.rest.take() {
                Some(rest) => rest,
                None => match self.batches.next(&columns)? {
                    Some(batch) => batch,
                    None => return self.check_count(),
                },
            };
            let taken = self.push_rows(&batch, &columns, wanted, page)?;
            let left = batch.num_rows() - taken;
            self.rows += taken as u64;
            self.rest = (left > 0).then(|| batch.slice(taken, left));
        }
        Ok(())
    }

    /// Gives the number of rows that fitted.
    fn push_rows(
        &self,
        batch: &RecordBatch,
        columns: &[usize],
        wanted: &[Wanted],
        page: &mut Page,
    ) -> Result<usize> {
        let mut writers = Vec::with_capacity(wanted.len());
        for (position, ty) in wanted {
            let at = columns.partition_point(|it| *it < self.sources[*position]);
            let field = batch.schema_ref().field(at);
            pandas::refuse_period(field)?;
            let writer = self.cells.writer(field, batch.column(at), Form::Sql(ty));
            writers.push((
                field.name(),
                writer.map_err(|error| error.about(column(field.name())))?,
            ));
        }
        let mut text = String::new();
        for row in 0..batch.num_rows() {
            if page.is_full() {
                return Ok(row);
            }
            let number = self.rows + row as u64 + 1;
            page.start_row(number);
            for (name, write) in &mut writers {
                text.clear();
                let is_value = write(row, &mut text)
                    .map_err(|error| error.about(column(name)).about(self.locate(number)))?;
                page.push(is_value.then_some(&text));
            }
        }
        Ok(batch.num_rows())
    }

    fn check_count(&self) -> Result<()> {
        match self.batches.total_rows() {
            Some(total) if total != self.rows => Err(damaged(format!(
                "The footer counts {total} rows, but there are {}.",
                self.rows
            ))),
            _ => Ok(()),
        }
    }
}

impl Reader for ColumnarReader {
    fn name(&self) -> &str {
        &self.name
    }

    fn headings(&self) -> &[Heading] {
        &self.headings
    }

    fn read(&mut self, wanted: &[Wanted], page: &mut Page) -> Result<()> {
        catching_panics(|| self.fill(wanted, page)).map_err(|error| error.about(&self.name))
    }

    fn locate(&self, number: u64) -> String {
        format!("row {number}")
    }

    fn advise(&self, cell: &str, ty: &SqlType) -> Option<String> {
        self.cells.speller.advise(cell, ty)
    }

    fn progress(&self) -> Option<f64> {
        let total = self.batches.total_rows().filter(|total| *total > 0)?;
        Some((self.rows as f64 / total as f64).min(1.0))
    }
}
