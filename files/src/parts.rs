//! Several files as the parts of one extract.

use scd2_core::Result;
use scd2_core::binding::loose_name;
use scd2_core::data::page::{Layout, Page, Reader, Wanted};

use crate::errors::{column, invalid_file};
use crate::open::File;
use crate::options::Options;

/// Opens the part at this position.
type Opener = Box<dyn FnMut(usize) -> Result<File> + Send>;

pub struct Parts {
    layout: Layout,
    open: Opener,
    position: usize,
    current: Box<dyn Reader>,
    /// For each of the first part's headings, its position in the current part.
    columns: Vec<usize>,
}

impl Parts {
    /// Each part is opened once the one before it is read, and must have the same columns as the first.
    /// A column's cells settle its dates and numbers across all the parts, and their rows are numbered as one.
    pub fn open(
        names: Vec<String>,
        options: &Options,
        open: impl Fn(usize, &Options) -> Result<File> + Send + 'static,
    ) -> Result<File> {
        let mut of_a_part = options.clone();
        let line_column = of_a_part.line_column.take();
        of_a_part.key.retain(|it| Some(it) != line_column.as_ref());
        let open = move |position| open(position, &of_a_part);
        let mut first = open(0)?;
        let mut layout = first.cells.layout().clone();
        (layout.name, layout.numbering.parts) =
            (format!("{} and {} more", names[0], names.len() - 1), names);
        let parts = Self {
            columns: (0..layout.headings.len()).collect(),
            layout,
            open: Box::new(open),
            position: 0,
            current: first.cells,
        };
        first.cells = Box::new(parts);
        first.numbered(options)
    }

    fn open_next(&mut self) -> Result<()> {
        self.position += 1;
        self.current = (self.open)(self.position)?.cells;
        let (first, own) = (&self.layout, self.current.layout());
        let position = |among: &Layout, name: &str| {
            let mut names = among.headings.iter().map(|it| &it.name);
            (names.clone().position(|it| it == name))
                .or_else(|| names.position(|it| loose_name(it) == loose_name(name)))
        };
        let mut all = first.headings.iter().chain(&own.headings);
        let odd = all.find(|it| {
            position(first, &it.name)
                .and(position(own, &it.name))
                .is_none()
        });
        // An empty file of JSON has no columns, and no rows.
        if let Some(odd) = odd.filter(|_| !own.headings.is_empty()) {
            let message = format!(
                "only one of {} and {} has {}",
                first.numbering.parts[0],
                own.name,
                column(&odd.name)
            );
            return Err(invalid_file(message).hint(
                "The parts of one extract need the same columns. If each is an extract of its own, pass `--as-of-from-name true`.",
            ));
        }
        let positions = first
            .headings
            .iter()
            .map(|it| position(own, &it.name).unwrap_or_default());
        self.columns = positions.collect();
        Ok(())
    }
}

impl Reader for Parts {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(&mut self, wanted: &[Wanted], page: &mut Page) -> Result<()> {
        loop {
            let own = |(heading, ty): &Wanted| {
                (
                    self.columns.get(*heading).copied().unwrap_or_default(),
                    ty.clone(),
                )
            };
            self.current
                .read(&Vec::from_iter(wanted.iter().map(own)), page)?;
            if page.rows() > 0 || self.position + 1 == self.layout.numbering.parts.len() {
                page.number_as_part(self.position);
                return Ok(());
            }
            self.open_next()?;
        }
    }

    fn progress(&self) -> Option<f64> {
        let done = self.position as f64 + self.current.progress().unwrap_or_default();
        Some(done / self.layout.numbering.parts.len() as f64)
    }
}
