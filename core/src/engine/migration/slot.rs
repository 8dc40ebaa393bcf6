//! A load's slot, as companion formats 1 and 2 have it.

use serde::Deserialize;

use super::eras::convert_state;
use crate::SqlType;
use crate::binding::Rename;
use crate::binding::state::{Remembered, Shape};
use crate::revisions::{CheckedColumn, Recorded, Slot};

#[derive(Deserialize)]
pub(super) struct OldSlot {
    before: Remembered,
    pub spec: String,
    overrides: Option<String>,
    /// The target's columns and then the log's own, which the journal refers to by position.
    pub columns: Vec<String>,
    checked: Vec<usize>,
    checked_in_log: Vec<usize>,
    /// The type and labels of each of `columns`. Format 1 left that to the shape.
    #[serde(default)]
    types: Vec<(SqlType, Vec<String>)>,
    #[serde(default)]
    renames: Vec<Rename>,
    /// In place of a journal: the sums of all the hashes of the target's rows, and of the log's.
    #[serde(default)]
    fill: Option<[u64; 2]>,
}

impl OldSlot {
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        let mut json: serde_json::Value = serde_json::from_str(text)?;
        (json.pointer_mut("/before/state")).map_or(Ok(()), convert_state)?;
        serde_json::from_value(json)
    }

    pub fn is_first_load(&self) -> bool {
        self.fill.is_some()
    }

    /// A column as the load left it. `shape` is the one that it left, and `ty` is for a column that is in neither.
    pub fn column(&self, position: usize, shape: Option<&Shape>, ty: &SqlType) -> CheckedColumn {
        let name = self.columns.get(position).cloned().unwrap_or_default();
        let (ty, labels) = self.types.get(position).cloned().unwrap_or_else(|| {
            let known = shape.and_then(|it| it.column(&name));
            (known.map_or(ty, |it| &it.ty).clone(), Vec::new())
        });
        CheckedColumn { name, ty, labels }
    }

    /// Without its batches. `types` gives the present type of a column, by the name that the load knew.
    pub fn converted(&self, shape: Option<&Shape>, types: &dyn Fn(&str) -> SqlType) -> Slot {
        let recorded = |checked: &[usize], sum: Option<u64>| {
            let column = |&it: &usize| {
                self.column(
                    it,
                    shape,
                    &types(self.columns.get(it).map_or("", String::as_str)),
                )
            };
            Recorded {
                checked: checked.iter().map(column).collect(),
                revisions: 0,
                whole_table: sum,
            }
        };
        Slot {
            before: self.before.clone(),
            spec: self.spec.clone(),
            previous_spec: None,
            overrides: self.overrides.clone(),
            columns: self.columns.clone(),
            renames: self.renames.clone(),
            batches: 0..=0,
            target: recorded(&self.checked, self.fill.map(|[target, _]| target)),
            log: recorded(&self.checked_in_log, self.fill.map(|[_, log]| log)),
        }
    }
}
