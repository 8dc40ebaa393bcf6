//! The table at one moment, key by key.

use std::ops::Range;
use std::rc::Rc;

use scd2_core::binding::{Role, find};
use scd2_core::data::time::Zone;
use scd2_core::memory::{Dimension, Span};
use scd2_core::{Field, Result, Spec, Value};

use crate::shown::{self, Cell};

pub struct Snapshot {
    pub fields: Vec<Field>,
    pub roles: Vec<Role>,
    /// The key's columns, in the spec's order.
    pub key: Vec<usize>,
    pub rows: Vec<Vec<Value>>,
    pub spans: Vec<Span>,
    /// Each key's, among the spans.
    pub timelines: Vec<Range<usize>>,
}

impl Snapshot {
    pub fn of(dimension: &Dimension) -> Result<Self> {
        let (fields, roles): (Vec<Field>, _) = dimension.columns().into_iter().unzip();
        let names = fields.iter().map(|it| it.name.as_str());
        let key = Spec::parse(&dimension.spec())?.key;
        let key = Vec::from_iter(key.iter().filter_map(|it| find(it, names.clone()).ok()?));
        let rows = dimension.table().rows;
        let (mut spans, mut timelines) = (Vec::with_capacity(rows.len()), Vec::new());
        dimension.each_timeline(|_, own| {
            let start = spans.len();
            spans.extend(own);
            timelines.extend(Some(start..spans.len()).filter(|it| !it.is_empty()));
        })?;
        // An "unknown member" belongs to no timeline, and is there at all times.
        let mut is_placed = vec![false; rows.len()];
        spans.iter().for_each(|it| is_placed[it.row] = true);
        let first_timeless = spans.len();
        spans.extend(
            (0..rows.len())
                .filter(|&row| !is_placed[row])
                .map(|row| Span {
                    row,
                    from: Value::NULL,
                    to: Value::NULL,
                    deleted: false,
                }),
        );
        timelines.splice(..0, (first_timeless..spans.len()).map(|it| it..it + 1));
        Ok(Self {
            fields,
            roles,
            key,
            rows,
            spans,
            timelines,
        })
    }

    pub fn key_cells(&self, row: &[Value]) -> Vec<Cell> {
        let cells = self
            .key
            .iter()
            .map(|&it| shown::cell(&row[it], &self.fields[it].ty));
        cells.collect()
    }

    /// The same rows in another's columns, where those differ.
    pub fn aligned_with(self: &Rc<Self>, other: &Self) -> Rc<Self> {
        if self.fields == other.fields {
            return self.clone();
        }
        let position = |field: &Field| self.fields.iter().position(|it| it.name == field.name);
        let positions = Vec::from_iter(other.fields.iter().map(position));
        let aligned = |row: &Vec<Value>| {
            let cell = |(position, to): (&Option<usize>, &Field)| {
                let (value, from) = position.map(|it| (&row[it], &self.fields[it]))?;
                value.convert(&from.ty, &to.ty, &Zone::UTC).ok()
            };
            let cells = positions.iter().zip(&other.fields).map(cell);
            cells.map(Option::unwrap_or_default).collect()
        };
        Rc::new(Self {
            fields: other.fields.clone(),
            roles: other.roles.clone(),
            key: other.key.clone(),
            rows: self.rows.iter().map(aligned).collect(),
            spans: self.spans.clone(),
            timelines: self.timelines.clone(),
        })
    }
}
