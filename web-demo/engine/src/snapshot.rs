//! The table at one moment, key by key.

use std::rc::Rc;

use scd2_core::binding::{Role, find};
use scd2_core::data::time::Zone;
use scd2_core::memory::{Dimension, Span};
use scd2_core::{Field, Result, Spec, Value};

use crate::shown::{self, Cell};

pub struct Snapshot {
    pub fields: Vec<Field>,
    pub roles: Vec<Role>,
    /// In the spec's order.
    pub key: Vec<Field>,
    pub rows: Vec<Vec<Value>>,
    pub timelines: Vec<Timeline>,
}

#[derive(Clone)]
pub struct Timeline {
    pub key: Vec<Cell>,
    pub spans: Vec<Span>,
}

impl Snapshot {
    pub fn of(dimension: &Dimension) -> Result<Self> {
        let (fields, roles): (Vec<Field>, _) = dimension.columns().into_iter().unzip();
        let spec = Spec::parse(&dimension.spec())?;
        let key = spec
            .key
            .iter()
            .filter_map(|it| find(it, fields.iter().map(|it| it.name.as_str())).ok()?);
        let mut snapshot = Self {
            key: key.map(|it| fields[it].clone()).collect(),
            fields,
            roles,
            rows: dimension.table().rows,
            timelines: Vec::new(),
        };
        let (mut real, mut is_placed) = (dimension.timelines()?, vec![false; snapshot.rows.len()]);
        real.retain(|it| !it.versions.is_empty());
        (real.iter().flat_map(|it| &it.versions)).for_each(|it| is_placed[it.row] = true);
        let placeholders = (0..is_placed.len()).filter(|&row| !is_placed[row]);
        let real = real.into_iter().map(|it| Timeline {
            key: Vec::from_iter(
                it.key
                    .iter()
                    .map(|(field, value)| shown::cell(value, &field.ty)),
            ),
            spans: it.versions,
        });
        snapshot.timelines = placeholders
            .map(|row| snapshot.timeless(row))
            .chain(real)
            .collect();
        Ok(snapshot)
    }

    /// An "unknown member" belongs to no timeline, and is there at all times.
    fn timeless(&self, row: usize) -> Timeline {
        let cells = shown::row(&self.rows[row], &self.fields).into_iter();
        let key = cells.zip(&self.roles).filter(|it| *it.1 == Role::Key);
        Timeline {
            key: key.map(|it| it.0).collect(),
            spans: vec![Span {
                row,
                from: Value::NULL,
                to: Value::NULL,
                deleted: false,
            }],
        }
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
            timelines: self.timelines.clone(),
        })
    }
}
