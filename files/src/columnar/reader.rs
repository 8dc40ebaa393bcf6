//! The reader of Arrow batches, whether from a stream or a Parquet file.

use std::collections::HashSet;

use arrow_array::RecordBatch;
use scd2_core::data::page::{FaultExtent, Heading, Layout, Page, Reader, Unit, Wanted};
use scd2_core::{Code, Result, SqlType};

use super::batches::Batches;
use super::cells::Cells;
use super::direct::Direct;
use super::pandas;
use super::types::{check_shape, sql_type, unsized_type};
use super::writer::{Form, Writer};
use crate::errors::{column, damaged, invalid_file, refuse_nul};
use crate::options::Options;
use crate::panics::catching_panics;
use crate::spelling::Speller;

pub struct ColumnarReader {
    layout: Layout,
    batches: Box<dyn Batches>,
    /// Each heading's position in the schema.
    sources: Vec<usize>,
    cells: Cells,
    /// The rows of a batch that did not fit the last page.
    rest: Option<RecordBatch>,
    rows: u64,
}

struct ColumnWriter<'a> {
    name: &'a str,
    /// Its cells are text that a person may have written.
    is_written: bool,
    /// Tried first.
    direct: Option<Direct<'a>>,
    write: Writer<'a>,
}

impl ColumnarReader {
    pub fn new(name: &str, batches: impl Batches + 'static, options: &Options) -> Result<Self> {
        let schema = batches.schema();
        let is_inferred = batches.has_inferred_types();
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
                    ty: sql_type(field).map(|it| if is_inferred { unsized_type(it) } else { it }),
                });
                sources.push(position);
            }
        }
        if headings.is_empty() {
            return Err(invalid_file("there are no columns"));
        }
        Ok(Self {
            layout: Layout::new(name, headings, Unit::Row),
            batches: Box::new(batches),
            sources,
            cells: Cells {
                speller: Speller::new(options)?,
                omits_null_fields: is_inferred,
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
            // A string's date or number is left for its column to settle.
            let is_written = sql_type(field) == Some(SqlType::Text);
            let form = Form::Sql(if is_written { &SqlType::Text } else { ty });
            let write = self.cells.writer(field, batch.column(at), form);
            writers.push(ColumnWriter {
                name: field.name(),
                is_written,
                direct: match is_written {
                    true => Direct::of_written(batch.column(at)),
                    false => Direct::of_ticks(batch.column(at), ty).filter(|_| page.takes_ticks),
                },
                write: write.map_err(|error| error.about(column(field.name())))?,
            });
        }
        let mut text = String::new();
        for row in 0..batch.num_rows() {
            if page.is_full() {
                return Ok(row);
            }
            let number = self.rows + row as u64 + 1;
            page.start_row(number);
            for (place, it) in writers.iter_mut().enumerate() {
                if it
                    .direct
                    .as_ref()
                    .and_then(|it| it.push(row, page))
                    .is_some()
                {
                    continue;
                }
                text.clear();
                match (it.write)(row, &mut text) {
                    Ok(true) if it.is_written => page.push_written(&text),
                    Ok(is_value) => page.push(is_value.then_some(&text)),
                    Err(error) if error.code == Code::InvalidValue => {
                        page.push(None);
                        page.blame(page.rows() - 1, FaultExtent::Cell(place), error);
                    }
                    Err(error) => {
                        return Err(error
                            .about(column(it.name))
                            .about(format_args!("row {number}")));
                    }
                }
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
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(&mut self, wanted: &[Wanted], page: &mut Page) -> Result<()> {
        catching_panics(|| self.fill(wanted, page)).map_err(|error| error.about(&self.layout.name))
    }

    fn progress(&self) -> Option<f64> {
        let total = self.batches.total_rows().filter(|total| *total > 0)?;
        Some((self.rows as f64 / total as f64).min(1.0))
    }
}
