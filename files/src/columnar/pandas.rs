//! What pandas writes that is not what it seems.

use arrow_schema::{Field, Schema};
use scd2_core::Result;
use serde_json::Value as Json;

use crate::errors::{column, invalid_file};

/// Row numbers, which pandas saves after a filter or a sort.
pub fn is_unnamed_index(name: &str) -> bool {
    let level = name
        .strip_prefix("__index_level_")
        .and_then(|it| it.strip_suffix("__"));
    level.is_some_and(|level| level.parse::<u32>().is_ok())
}

/// An index of evenly spaced integers is saved as a note, and not as a column.
pub fn refuse_unsaved_index(schema: &Schema) -> Result<()> {
    let note: Json = schema
        .metadata()
        .get("pandas")
        .and_then(|it| serde_json::from_str(it).ok())
        .unwrap_or_default();
    let mut names = note["index_columns"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|it| it["name"].as_str());
    names
        .find(|name| schema.index_of(name).is_err())
        .map_or(Ok(()), |name| {
            Err(invalid_file(format!(
                "{} is a pandas index whose values were not saved",
                column(name)
            ))
            .hint("Call reset_index() on the frame first, or save it with index=True."))
        })
}

/// A period is stored as its distance from 1970.
pub fn refuse_period(field: &Field) -> Result<()> {
    match field.extension_type_name() {
        Some("pandas.period") => Err(invalid_file(format!(
            "{} holds pandas periods",
            column(field.name())
        ))
        .hint("Convert them with .dt.to_timestamp() or .astype(str).")),
        _ => Ok(()),
    }
}
