//! Rows that a caller gives, and which of them a load reads.

use crate::store::SourceRelation;
use crate::{Code, Error, Field, Result, Spec, Value};

/// Rows, each with a value of its field's type for every field.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// Tells the `sources` of `input: sightings` apart. Otherwise it may be empty.
    pub name: String,
    pub fields: Vec<Field>,
    pub rows: Vec<Vec<Value>>,
}

/// A table, under the name that the spec knows it by.
#[derive(Clone)]
pub(super) struct Named<'a>(pub String, pub &'a Table);

impl SourceRelation for Named<'_> {
    fn name(&self) -> &str {
        &self.0
    }

    fn fields(&self) -> Vec<Field> {
        self.1.fields.clone()
    }
}

/// The tables to read, with their names, in the order of the spec's `sources`.
pub(super) fn choose<'a>(spec: &Spec, tables: &'a [Table]) -> Result<Vec<Named<'a>>> {
    let wrong = |message: String| Error::new(Code::InvalidArgument, message);
    match (spec.sources.as_slice(), tables) {
        ([], [table]) => Ok(vec![Named(table.name.clone(), table)]),
        ([], _) => Err(wrong(
            "a load takes one source, unless the spec lists sources".to_owned(),
        )),
        ([listed], [table]) if table.name.is_empty() => Ok(vec![Named(listed.name.clone(), table)]),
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
                    .map(|table| Named(source.name.clone(), table))
                    .ok_or_else(|| {
                        wrong(format!("no rows were given for source \"{}\"", source.name))
                    })
            };
            listed.iter().map(find).collect()
        }
    }
}
