//! What rows in memory keep of the binding that they were last written under.

use serde::{Deserialize, Serialize};

use crate::binding::{Binding, Role};
use crate::data::time::Zone;
use crate::store::Part;
use crate::{Field, SqlType};

/// It is saved, so a field may be added, with a default, but never changed.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Form {
    pub columns: Vec<FormColumn>,
    /// How many of `columns` the target has.
    pub width: usize,
    pub key: Vec<usize>,
    /// The column that orders a key's rows.
    pub start: usize,
    /// See [`crate::Spec::view_interval`].
    pub view: Option<(String, Option<String>)>,
    time_zone: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct FormColumn {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: SqlType,
    pub role: Role,
    /// The column whose previous or latest value it holds.
    pub follows: Option<usize>,
}

impl Form {
    pub fn of(binding: &Binding, part: Part) -> Self {
        let followers = || binding.previous.iter().chain(&binding.latest);
        let columns = binding
            .columns
            .iter()
            .enumerate()
            .map(|(position, it)| FormColumn {
                name: it.name.clone(),
                ty: it.ty.clone(),
                role: it.role,
                follows: followers().find(|it| it.column == position).map(|it| it.of),
            });
        let width = match part.is_revisions() {
            true => binding.columns.len(),
            false => binding.row_width(),
        };
        Self {
            columns: columns.take(width).collect(),
            width: binding.width,
            key: binding.key.clone(),
            start: binding.marks.valid_from,
            view: (binding.spec.view_interval())
                .map(|view| (view.start.to_owned(), view.end.map(str::to_owned))),
            time_zone: binding.spec.zone_name().to_owned(),
        }
    }

    pub fn zone(&self) -> Zone {
        Zone::named(&self.time_zone).unwrap_or(Zone::UTC)
    }

    /// Whether every position is that of a column.
    pub fn is_sound(&self) -> bool {
        self.width <= self.columns.len()
            && self
                .key
                .iter()
                .chain([&self.start])
                .all(|&it| it < self.width)
    }

    /// Gives some of the target's columns new types, and with them the columns that follow those.
    pub fn retype(&mut self, fields: &[Field]) {
        for field in fields {
            let Some(retyped) = self.columns[..self.width]
                .iter()
                .position(|it| it.name == field.name)
            else {
                continue;
            };
            for (position, column) in self.columns.iter_mut().enumerate() {
                if position == retyped || column.follows == Some(retyped) {
                    column.ty = field.ty.clone();
                }
            }
        }
    }
}
