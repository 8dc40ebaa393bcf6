//! What the loads so far have shown of the sources' columns.
//!
//! It is saved with a dimension, so a field may be added, with a default, but never changed.

use scd2_core::{Field, Spec, SqlType};
use serde::{Deserialize, Serialize};

use crate::infer::Kind;

/// A column as one load left it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: SqlType,
    /// Absent if the type was declared.
    pub kind: Option<Kind>,
}

impl Column {
    pub fn field(&self) -> Field {
        Field::new(&self.name, self.ty.clone())
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Known {
    /// Each source's columns in its last load.
    pub sources: Vec<(String, Vec<Column>)>,
    pub seen: Vec<Column>,
}

impl Known {
    /// Gives each column that `renamed` names its new name, so that it keeps its inferred type.
    pub fn rename(&mut self, spec: &Spec) {
        let sources = self.sources.iter_mut().map(|(_, columns)| columns);
        for columns in sources.chain([&mut self.seen]) {
            for (new, old) in &spec.renamed {
                let is_done = columns.iter().any(|it| it.name == *new);
                for column in columns.iter_mut().filter(|it| it.name == *old && !is_done) {
                    column.name.clone_from(new);
                }
            }
        }
    }

    pub fn learn(&mut self, source: String, columns: Vec<Column>) {
        let is_renewed = |old: &Column| columns.iter().any(|new| new.name == old.name);
        self.seen.retain(|old| !is_renewed(old));
        self.seen.extend_from_slice(&columns);
        self.sources.retain(|(name, _)| *name != source);
        self.sources.push((source, columns));
    }
}
