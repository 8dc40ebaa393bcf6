//! Reads a load's sheets as the command reads its files.

use scd2_core::binding::{Outside, loose_name};
use scd2_core::data::convention::Usage;
use scd2_core::data::page::{Layout, Page, Reader, Wanted};
use scd2_core::memory::{Dimension, LoadArguments, Table};
use scd2_core::{Code, Error, Result, Spec, SqlType, Typing};
use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::file::{Input, parsed};
use crate::shown::{self, Cell};

const MAX_ROWS: usize = 200_000;

#[derive(Deserialize, Tsify)]
pub struct Source {
    /// Where the spec lists several.
    #[serde(default)]
    #[tsify(optional)]
    name: Option<String>,
    input: Input,
    /// What each column is to be, if it is new.
    proposed: Vec<NewColumn>,
}

#[derive(Deserialize, Tsify)]
pub struct NewColumn {
    name: String,
    #[serde(default, rename = "type")]
    #[tsify(optional)]
    ty: Option<String>,
}

/// A source whose header has been read.
pub struct Opened {
    /// With no rows, until they are read.
    pub table: Table,
    /// What the command would be given as `--type`.
    pub types: Vec<(String, String)>,
    pub header_line: Option<u64>,
    reader: Limited,
}

impl Source {
    fn proposed_for(&self, heading: &str) -> Option<&NewColumn> {
        let loose = loose_name(heading);
        let exact = self.proposed.iter().find(|it| it.name == heading);
        exact.or_else(|| {
            self.proposed
                .iter()
                .find(|it| loose_name(&it.name) == loose)
        })
    }

    pub fn open(&self, dimension: &Dimension, spec: &Spec) -> Result<Opened> {
        let listed = (spec.sources.iter()).find(|it| Some(&it.name) == self.name.as_ref());
        let own_key = listed.map(|it| &it.key[..]).filter(|it| !it.is_empty());
        let file = self.input.open(own_key.unwrap_or(spec.source_key()))?;
        let (layout, mut types) = (file.layout().clone(), self.input.chosen(&file));
        let fields_with = |layout: Layout, types: &[(String, String)]| {
            let chosen = parsed(types);
            dimension.fields_for(&Outside { layout, chosen }, spec)
        };
        // Only a new column is given its proposed type. Given for an old one, it would allow rounding.
        let mut proposal = layout.clone();
        for heading in &mut proposal.headings {
            let proposed = self.proposed_for(&heading.name);
            heading.ty = proposed.and_then(|it| it.ty.as_deref()).map(SqlType::parse);
        }
        for (field, heading) in fields_with(proposal, &types)?.iter().zip(&layout.headings) {
            let name = self
                .proposed_for(&heading.name)
                .map_or(&heading.name, |it| &it.name);
            types.extend(
                (field.typing == Typing::Guessed).then(|| (name.clone(), field.ty.to_string())),
            );
        }
        Ok(Opened {
            table: Table {
                name: self.name.clone().unwrap_or_default(),
                ..Table::of_file(&layout, fields_with(layout.clone(), &types)?)
            },
            types,
            header_line: file.header_line,
            reader: Limited {
                reader: file.reader(),
                rows: 0,
            },
        })
    }
}

impl Opened {
    pub fn read_all(&mut self, spec: &Spec) -> Result<()> {
        let all = Vec::from_iter(0..self.table.fields.len());
        self.table.read(&mut self.reader, &all, &spec.zone())
    }

    /// A column that the load ignores is not read, so nothing in it is bad.
    pub fn read_fed(&mut self, dimension: &Dimension, arguments: &LoadArguments) -> Result<()> {
        let spec = dimension.spec_for(arguments)?;
        if !spec.sources.is_empty() {
            return self.read_all(&spec);
        }
        let fed = dimension.fed_fields(&self.table, arguments)?;
        self.table.read(&mut self.reader, &fed, &spec.zone())
    }
}

/// A source's rows with their types, for a script that has no file reader.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Parsed {
    columns: Vec<TypedName>,
    rows: Vec<Vec<Cell>>,
    has_bad_cells: bool,
}

#[derive(Serialize, Tsify)]
pub struct TypedName {
    name: String,
    #[serde(rename = "type")]
    ty: String,
}

impl Parsed {
    /// Where a format leaves out what is NULL, the dimension's columns that no row has are added.
    pub fn of(table: &Table, dimension: &Dimension, spec: &Spec) -> Self {
        let mut fields = table.fields.clone();
        if table.file.as_ref().is_some_and(|it| it.omits_nulls) {
            let loaded = dimension
                .columns()
                .into_iter()
                .filter(|it| it.1.is_loaded());
            let is_present = |name: &String| {
                let mut names = table.fields.iter().map(|it| &it.name);
                names.any(|it| it.eq_ignore_ascii_case(name) || spec.renamed.get(it) == Some(name))
            };
            fields.extend(loaded.map(|it| it.0).filter(|it| !is_present(&it.name)));
        }
        let cells = |row: &Vec<_>| {
            let mut cells = shown::row(row, &fields);
            cells.resize(fields.len(), None);
            cells
        };
        Self {
            rows: table.rows.iter().map(cells).collect(),
            has_bad_cells: !table.unreadable.is_empty(),
            columns: Vec::from_iter(fields.iter().map(|it| TypedName {
                name: it.name.clone(),
                ty: it.ty.to_string(),
            })),
        }
    }
}

/// Stops at the page's limit.
struct Limited {
    reader: Box<dyn Reader>,
    rows: usize,
}

impl Reader for Limited {
    fn layout(&self) -> &Layout {
        self.reader.layout()
    }

    fn read(&mut self, wanted: &[Wanted], page: &mut Page) -> Result<()> {
        self.reader.read(wanted, page)?;
        self.rows += page.rows();
        if self.rows <= MAX_ROWS {
            return Ok(());
        }
        let message = format!(
            "a load can have {},000 rows here, and this has more",
            MAX_ROWS / 1000
        );
        Err(Error::new(Code::LimitExceeded, message))
    }

    fn usages(&self) -> Vec<Usage> {
        self.reader.usages()
    }
}
