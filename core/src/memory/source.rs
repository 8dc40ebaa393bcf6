//! Rows that a caller gives, and which of them a load reads.

use std::collections::BTreeMap;

use crate::binding::{self, Binding, SourceColumns};
use crate::data::convention::Usage;
use crate::data::error::Clue;
use crate::data::page::{KeyReading, Numbering, Unit, Unreadable};
use crate::data::row::Cell;
use crate::store::SourceRelation;
use crate::{Code, Error, Field, Result, Spec, Value};

/// Rows, each with a value of its field's type for every field.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// Tells the `sources` of `input: sightings` apart. Otherwise it may be empty.
    pub name: String,
    pub fields: Vec<Field>,
    pub rows: Vec<Vec<Value>>,
    /// By index, the rows of a source that have cells which could not be read. Those are NULL.
    pub unreadable: BTreeMap<usize, BadCells>,
    pub file: Option<FileOrigin>,
}

/// What is known of rows that came from a file.
#[derive(Clone, Debug, PartialEq)]
pub struct FileOrigin {
    pub numbering: Numbering,
    /// Each row's.
    pub numbers: Vec<u64>,
    /// See [`SourceColumns::omits_nulls`].
    pub omits_nulls: bool,
    /// By the position of a field.
    pub usages: Vec<Usage>,
}

/// The cells of one row that could not be read.
#[derive(Clone, Debug, PartialEq)]
pub struct BadCells {
    /// That of the first.
    pub error: Error,
    /// The positions of their fields.
    pub fields: Vec<usize>,
    /// The whole row, as the caller gave it.
    pub row: serde_json::Value,
    /// The row has the wrong width, so its key may be another column's cell.
    pub is_misshapen: bool,
}

impl Table {
    /// With no name.
    pub fn new(fields: Vec<Field>, rows: Vec<Vec<Value>>) -> Self {
        Self {
            fields,
            rows,
            ..Self::default()
        }
    }
}

/// A table, under the name that the spec knows it by.
#[derive(Clone)]
pub(super) struct Named<'a> {
    pub name: String,
    pub table: &'a Table,
}

impl Named<'_> {
    /// Visits each row's index, and the row in the binding's columns. `position` is this source's in the spec.
    pub fn each_row(
        &self,
        binding: &Binding,
        position: usize,
        mut each: impl FnMut(usize, &[Value]) -> Result<()>,
    ) -> Result<()> {
        let table = self.table;
        let feeds = binding::feeds(binding, position, &table.name, &table.fields)?;
        let mut row = vec![Value::NULL; binding.row_width()];
        let is_alike = |&(column, field): &(usize, usize)| {
            table.fields[field].ty == binding.columns[column].ty
        };
        let (alike, unlike): (Vec<_>, Vec<_>) = feeds.into_iter().partition(is_alike);
        for (index, values) in table.rows.iter().enumerate() {
            let value = |field: usize| values.get(field).unwrap_or(const { &Value::NULL });
            alike
                .iter()
                .for_each(|&(column, field)| row[column] = value(field).clone());
            for &(column, field) in &unlike {
                let (from, to) = (&table.fields[field].ty, &binding.columns[column]);
                row[column] =
                    (value(field).convert(from, &to.ty, &binding.zone)).map_err(|error| {
                        error
                            .about(format_args!("column \"{}\"", to.name))
                            .in_rows(&table.name, vec![index])
                    })?;
            }
            each(index, &row)?;
        }
        Ok(())
    }

    /// What messages know the row at this index by.
    pub fn number(&self, index: usize) -> u64 {
        (self.table.file.as_ref()).map_or(index as u64 + 1, |it| it.numbers[index])
    }

    /// The conventions that a file's columns followed, by their positions in the binding.
    pub fn usages(&self, binding: &Binding, position: usize) -> Result<Vec<Usage>> {
        let table = self.table;
        let feeds = binding::feeds(binding, position, &table.name, &table.fields)?;
        let bound = |usage: &Usage| {
            let &(column, _) = feeds.iter().find(|(_, field)| *field == usage.column)?;
            Some(Usage {
                column,
                ..usage.clone()
            })
        };
        Ok(table
            .file
            .iter()
            .flat_map(|it| &it.usages)
            .filter_map(bound)
            .collect())
    }

    /// The row at this index, if it cannot be read.
    pub fn unreadable(
        &self,
        binding: &Binding,
        position: usize,
        index: usize,
    ) -> Option<Unreadable> {
        let (table, bad) = (self.table, self.table.unreadable.get(&index)?);
        let feeds = binding::feeds(binding, position, &table.name, &table.fields).ok()?;
        let mut unread = feeds.iter().filter(|(_, field)| bad.fields.contains(field));
        Some(Unreadable {
            error: bad.error.clone().in_rows(&table.name, vec![index]),
            cells: bad.row.clone(),
            key: match unread.any(|(column, _)| binding.key.contains(column)) {
                true => KeyReading::Failed,
                false if bad.is_misshapen => KeyReading::Doubtful,
                false => KeyReading::Certain,
            },
        })
    }

    pub fn rows_that_fit(
        &self,
        clues: &[Clue],
        binding: &Binding,
        position: usize,
    ) -> Result<Vec<usize>> {
        let mut indexes = Vec::new();
        self.each_row(binding, position, |index, row| {
            let fits = |clue: &Clue| {
                clue.iter()
                    .all(|(column, bytes)| row[*column].canonical() == bytes)
            };
            indexes.extend(clues.iter().any(fits).then_some(index));
            Ok(())
        })?;
        Ok(indexes)
    }
}

impl SourceRelation for Named<'_> {
    fn name(&self) -> &str {
        &self.name
    }

    fn fields(&self) -> Vec<Field> {
        self.table.fields.clone()
    }

    fn numbering(&self) -> Option<Numbering> {
        Some(match &self.table.file {
            Some(file) => file.numbering.clone(),
            None => Numbering::new(&self.name, Unit::Item),
        })
    }

    fn columns(&self) -> SourceColumns {
        SourceColumns {
            fields: self.fields(),
            omits_nulls: self.table.file.as_ref().is_some_and(|it| it.omits_nulls),
        }
    }
}

/// The tables to read, with their names, in the order of the spec's `sources`.
pub(super) fn choose<'a>(spec: &Spec, tables: &'a [Table]) -> Result<Vec<Named<'a>>> {
    let wrong = |message: String| Error::new(Code::InvalidArgument, message);
    match (spec.sources.as_slice(), tables) {
        ([], [table]) => Ok(vec![Named {
            name: table.name.clone(),
            table,
        }]),
        ([], _) => Err(wrong(
            "a load takes one source, unless the spec lists sources".to_owned(),
        )),
        ([listed], [table]) if table.name.is_empty() => Ok(vec![Named {
            name: listed.name.clone(),
            table,
        }]),
        (listed, _) => {
            if let Some(extra) = tables
                .iter()
                .find(|table| listed.iter().all(|source| source.name != table.name))
            {
                return Err(wrong(format!(
                    "source \"{}\" is not among the spec's sources",
                    extra.name
                )));
            }
            let find = |source: &crate::spec::Source| {
                let table = tables.iter().find(|table| table.name == source.name);
                table
                    .map(|table| Named {
                        name: source.name.clone(),
                        table,
                    })
                    .ok_or_else(|| {
                        wrong(format!("no rows were given for source \"{}\"", source.name))
                    })
            };
            listed.iter().map(find).collect()
        }
    }
}
