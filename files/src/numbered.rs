//! Adds a column with each row's number, for rows that only their order tells apart.

use scd2_core::binding::loose_name;
use scd2_core::data::page::{FaultExtent, Heading, Layout, Page, Reader, Wanted};
use scd2_core::{Code, Error, Result, SqlType};

use crate::errors::column;

pub struct Numbered {
    inner: Box<dyn Reader>,
    layout: Layout,
    /// The inner reader's.
    page: Page,
    rows: u64,
}

impl Numbered {
    pub fn new(inner: Box<dyn Reader>, name: &str) -> Result<Self> {
        let mut layout = inner.layout().clone();
        if name.is_empty()
            || layout
                .headings
                .iter()
                .any(|it| loose_name(&it.name) == loose_name(name))
        {
            let message = format!("{} cannot be added to the file's columns", column(name));
            return Err(Error::new(Code::InvalidArgument, message)
                .hint("Give `--line-column` a name of its own."));
        }
        // An empty file of JSON has no columns at all.
        if !layout.headings.is_empty() {
            layout.headings.push(Heading {
                name: name.to_owned(),
                ty: Some(SqlType::BigInt),
            });
        }
        Ok(Self {
            inner,
            layout,
            page: Page::default(),
            rows: 0,
        })
    }
}

impl Reader for Numbered {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(&mut self, wanted: &[Wanted], page: &mut Page) -> Result<()> {
        let own = self.inner.layout().headings.len();
        let places = Vec::from_iter((0..wanted.len()).filter(|&it| wanted[it].0 != own));
        self.page.clear();
        self.inner.read(
            &Vec::from_iter(places.iter().map(|&it| wanted[it].clone())),
            &mut self.page,
        )?;
        for row in 0..self.page.rows() {
            self.rows += 1;
            page.start_row(self.page.number(row));
            let mut cells = (row * places.len()..).zip(self.page.row(row));
            for (heading, _) in wanted {
                match (*heading != own).then(|| cells.next()).flatten() {
                    None => page.push(Some(&self.rows.to_string())),
                    Some((index, Some(cell))) if self.page.written(index).is_some() => {
                        page.push_written(cell)
                    }
                    Some((_, cell)) => page.push(cell),
                }
            }
        }
        for fault in self.page.faults() {
            let extent = match &fault.extent {
                FaultExtent::Cell(place) => FaultExtent::Cell(places[*place]),
                whole => whole.clone(),
            };
            page.blame(fault.row, extent, fault.error.clone());
        }
        Ok(())
    }

    fn progress(&self) -> Option<f64> {
        self.inner.progress()
    }
}
