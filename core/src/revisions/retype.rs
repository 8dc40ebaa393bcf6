//! A column whose type was widened, or whose enum was relabelled, after a load that is to be undone.

use super::slot::CheckedColumn;
use crate::binding::Column;
use crate::data::canonical;
use crate::data::row::Cell;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::{Result, SqlType, Value};

#[derive(Clone, Debug)]
pub(super) struct Retyped {
    pub column: usize,
    was: SqlType,
    /// Each label that was renamed, as it was and as it is.
    labels: Vec<(String, String)>,
}

/// Each of an enum's labels that was renamed, as it was and as it is.
///
/// Labels are told apart by their order. Where some were also added, those that stayed mark off
/// stretches, and a stretch that has kept its length was renamed label for label.
pub fn renamed_labels(was: &[String], is: &[String]) -> Vec<(String, String)> {
    let has_stayed =
        |label: &String| was.len() != is.len() && was.contains(label) && is.contains(label);
    let stretches = was.split(has_stayed).zip(is.split(has_stayed));
    stretches
        .filter(|(old, new)| old.len() == new.len())
        .flat_map(|(old, new)| old.iter().cloned().zip(new.iter().cloned()))
        .filter(|(old, new)| old != new)
        .collect()
}

impl Retyped {
    /// `None` if the column's values are still spelled as they were.
    pub fn new(column: usize, was: &CheckedColumn, is: &Column) -> Option<Self> {
        let labels = renamed_labels(&was.labels, &is.labels);
        let is_retyped = was.ty != is.ty && !matches!(is.ty, SqlType::Other(_));
        (is_retyped || !labels.is_empty()).then(|| Self {
            column,
            was: was.ty.clone(),
            labels,
        })
    }

    /// The canonical bytes that a cell had before. Its present ones, if it cannot have been there.
    pub fn old_bytes<H: Host>(&self, cx: &Context<'_, H>, cell: &H::Cell) -> Result<Vec<u8>> {
        let label = canonical::as_text(cell.canonical());
        let old = match self
            .labels
            .iter()
            .find(|(_, new)| Some(new.as_str()) == label)
        {
            Some((old, _)) => Some(Value::from(old.as_str())),
            None if self.was == cx.binding.columns[self.column].ty => None,
            None => cx.text(self.column, cell)?.and_then(|text| {
                let zone = &cx.binding.zone;
                // A wider number prints a whole one with a fraction.
                let number = || {
                    Value::parse(&text, &SqlType::Numeric(None), zone)
                        .ok()
                        .filter(|it| it.time().is_some())
                };
                Value::parse(&text, &self.was, zone)
                    .ok()
                    .or_else(|| number().filter(|_| self.was.is_integer()))
            }),
        };
        Ok(old
            .as_ref()
            .map_or(cell.canonical(), Value::canonical)
            .to_vec())
    }
}
