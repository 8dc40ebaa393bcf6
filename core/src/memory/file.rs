//! A file's pages of text, as a table of values.

use serde_json::Value as Json;

use super::source::{BadCells, FileOrigin, Table};
use crate::data::page::{FaultExtent, Layout, Page, Reader, Wanted, bad_cell};
use crate::data::time::Zone;
use crate::{Error, Field, Result, Typing, Value};

impl Table {
    /// With no rows yet. `fields` has one for each heading.
    pub fn of_file(layout: &Layout, fields: Vec<Field>) -> Self {
        let file = FileOrigin {
            numbering: layout.numbering.clone(),
            numbers: Vec::new(),
            omits_nulls: layout.omits_nulls,
            usages: Vec::new(),
        };
        Self {
            file: Some(file),
            ..Self::new(fields, Vec::new())
        }
    }

    /// Adds all the reader's rows. Only the fields at the positions `fed` are read, and the others are NULL.
    pub fn read(&mut self, reader: &mut dyn Reader, fed: &[usize], zone: &Zone) -> Result<()> {
        let wanted = Vec::from_iter(fed.iter().map(|&it| (it, self.fields[it].ty.clone())));
        let (mut page, layout) = (Page::default(), reader.layout().clone());
        loop {
            page.clear();
            reader.read(&wanted, &mut page)?;
            if page.rows() == 0 {
                break;
            }
            let cells = Cells {
                page: &page,
                layout: &layout,
                wanted: &wanted,
            };
            self.add_page(cells, zone);
        }
        if let Some(file) = &mut self.file {
            file.usages = reader.usages();
            (file.usages.iter_mut()).for_each(|it| it.column = fed[it.column]);
        }
        Ok(())
    }

    fn add_page(&mut self, cells: Cells<'_>, zone: &Zone) {
        let (Cells { page, wanted, .. }, first) = (cells, self.rows.len());
        for fault in page.faults() {
            match &fault.extent {
                FaultExtent::Cell(place) => {
                    self.blame(first + fault.row, wanted[*place].0, &fault.error, || {
                        cells.label(fault.row)
                    })
                }
                FaultExtent::Row(all) => {
                    let bad = self.bad_row(first + fault.row, &fault.error, || Json::Null);
                    (bad.error, bad.row, bad.is_misshapen) =
                        (fault.error.clone(), all.clone(), true);
                }
            }
        }
        for row in 0..page.rows() {
            let (index, mut values) = (first + row, vec![Value::NULL; self.fields.len()]);
            let blamed = (self.unreadable.get(&index)).map_or(Vec::new(), |it| it.fields.clone());
            for (&(field, _), text) in wanted.iter().zip(page.row(row)) {
                let text = text.filter(|_| !blamed.contains(&field));
                match text.map(|it| parse(it, &self.fields[field], zone)) {
                    Some(Ok(value)) => values[field] = value,
                    Some(Err(error)) => self.blame(index, field, &error, || cells.label(row)),
                    None => {}
                }
            }
            self.rows.push(values);
        }
        if let Some(file) = &mut self.file {
            (file.numbers).extend((0..page.rows()).map(|row| page.number(row)));
        }
    }

    fn bad_row(
        &mut self,
        index: usize,
        error: &Error,
        label: impl FnOnce() -> Json,
    ) -> &mut BadCells {
        self.unreadable.entry(index).or_insert_with(|| BadCells {
            error: error.clone(),
            fields: Vec::new(),
            row: label(),
            is_misshapen: false,
        })
    }

    fn blame(&mut self, index: usize, field: usize, cause: &Error, label: impl FnOnce() -> Json) {
        let name = &self.fields[field].name;
        let error = bad_cell(name, cause).about(format_args!("column \"{name}\""));
        self.bad_row(index, &error, label).fields.push(field);
    }
}

#[derive(Clone, Copy)]
struct Cells<'a> {
    page: &'a Page,
    layout: &'a Layout,
    wanted: &'a [Wanted],
}

impl Cells<'_> {
    /// A row's cells by name, as the file gave them.
    fn label(self, row: usize) -> Json {
        let names = (self.wanted.iter()).map(|it| self.layout.headings[it.0].name.as_str());
        names.zip(self.page.row(row)).collect()
    }
}

/// Only a type that the caller has chosen may round a cell.
fn parse(text: &str, field: &Field, zone: &Zone) -> Result<Value> {
    let value = Value::parse(text, &field.ty, zone)?;
    if field.typing != Typing::Chosen && field.ty.may_lose(text) {
        let stored = value.text(zone).unwrap_or_default();
        field.ty.require_whole(&field.name, text, &stored, zone)?;
    }
    Ok(value)
}
