//! A dimension's rows in memory, grouped by key, and the host that makes their values.

use std::cell::Cell as Counter;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::binding::{Binding, Role};
use crate::canonical::{self, Tag};
use crate::context::Context;
use crate::host::{Cell, Host, Row, Scalar};
use crate::revision::{Decision, Revision};
use crate::time::Axis;
use crate::{Code, Error, Field, Result, SqlType, Value};

pub(super) struct Values<'a> {
    pub binding: &'a Binding,
    /// The sequence's last value.
    pub last_id: Counter<i64>,
}

impl Host for Values<'_> {
    type Cell = Value;

    fn make(&self, column: usize, scalar: Scalar) -> Result<Value> {
        match (scalar, &self.binding.columns[column].ty) {
            (Scalar::Uuid(bytes), _) => Ok(Value::uuid(bytes)),
            (Scalar::Ticks(ticks), SqlType::SmallInt | SqlType::Integer) => {
                self.parse(column, &ticks.to_string())
            }
            (Scalar::Ticks(ticks), ty) => Ok(Value::ticks(
                Axis::of(ty).map_or(Tag::Integer, |axis| axis.tag),
                ticks,
            )),
        }
    }

    fn parse(&self, column: usize, text: &str) -> Result<Value> {
        let column = &self.binding.columns[column];
        Value::parse(text, &column.ty, &self.binding.zone)
            .map_err(|error| error.about(format_args!("column \"{}\"", column.name)))
    }

    fn text(&self, _: usize, cell: &Value) -> Result<String> {
        // In UTC, since a zone's early offsets are not whole minutes.
        Ok(cell.text(&crate::time::Zone::UTC).unwrap_or_default())
    }

    fn compare(&self, column: usize, a: &Value, b: &Value) -> Ordering {
        a.compare(b, &self.binding.columns[column].ty)
    }

    fn next_id(&self) -> Result<i64> {
        let next = self.last_id.get().checked_add(1);
        next.inspect(|&id| self.last_id.set(id))
            .ok_or_else(|| Error::new(Code::LimitExceeded, "the sequence has no values left"))
    }
}

/// A business key, ordered as Postgres orders it for a load.
#[derive(Clone, Debug)]
pub(super) struct KeyValue {
    values: smallvec::SmallVec<[Value; 1]>,
    types: Rc<[SqlType]>,
}

impl Ord for KeyValue {
    fn cmp(&self, other: &Self) -> Ordering {
        for (position, ty) in self.types.iter().enumerate() {
            let order = self.values[position].compare(&other.values[position], ty);
            if order.is_ne() {
                return order;
            }
        }
        Ordering::Equal
    }
}

impl PartialOrd for KeyValue {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for KeyValue {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for KeyValue {}

#[derive(Clone, Debug, Default)]
pub(super) struct Member {
    pub stored: Vec<Row<Value>>,
    pub logged: Vec<Row<Value>>,
}

/// Rows in the shape of one binding.
#[derive(Clone, Debug)]
pub(super) struct Store {
    pub binding: Rc<Binding>,
    pub members: BTreeMap<KeyValue, Member>,
    key_types: Rc<[SqlType]>,
}

impl Store {
    pub fn new(binding: Rc<Binding>) -> Self {
        let key_types = binding
            .key
            .iter()
            .map(|&column| binding.columns[column].ty.clone())
            .collect();
        Self {
            binding,
            members: BTreeMap::new(),
            key_types,
        }
    }

    /// The key that these columns of a row spell.
    pub fn key_in(&self, columns: &[usize], row: &[Value]) -> KeyValue {
        KeyValue {
            values: columns.iter().map(|&column| row[column].clone()).collect(),
            types: self.key_types.clone(),
        }
    }

    pub fn key(&self, row: &[Value]) -> KeyValue {
        self.key_in(&self.binding.key, row)
    }

    pub fn fields(&self) -> Vec<Field> {
        self.binding
            .target_columns()
            .iter()
            .map(|column| Field::new(&column.name, column.ty.clone()))
            .collect()
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row<Value>> {
        self.members.values().flat_map(|member| &member.stored)
    }

    pub fn greatest_id(&self) -> i64 {
        let id = |row: &Row<Value>| {
            canonical::as_i64(
                row[self.binding.sequence_column()?].canonical(),
                Tag::Integer,
            )
        };
        self.rows().filter_map(id).max().unwrap_or(0)
    }

    pub fn insert(&mut self, row: Row<Value>) {
        self.members
            .entry(self.key(&row))
            .or_default()
            .stored
            .push(row);
    }

    /// Whether rows of this store's shape also have the other binding's.
    pub fn fits(&self, other: &Binding) -> bool {
        let shape = |binding: &Binding| {
            let columns: Vec<_> = binding
                .columns
                .iter()
                .map(|column| (column.name.clone(), column.ty.clone()))
                .collect();
            (columns, binding.width, binding.key.clone())
        };
        shape(&self.binding) == shape(other)
    }

    /// Gives columns other names, from and to.
    pub fn rename(&mut self, renames: &[(String, String)]) {
        for column in &mut Rc::make_mut(&mut self.binding).columns {
            if let Some((_, to)) = renames.iter().find(|(from, _)| *from == column.name) {
                column.name.clone_from(to);
            }
        }
    }

    /// The same rows in the shape of another binding.
    pub fn reshaped(&self, binding: Rc<Binding>) -> Result<Self> {
        let old = &self.binding;
        let origin = |position: usize| {
            let mut same_part = if position < binding.width {
                0..old.width
            } else {
                old.width..old.columns.len()
            };
            let name = binding.stored_name(position)?;
            same_part.find(|&from| old.columns[from].name == name)
        };
        let origins: Vec<_> = (0..binding.columns.len()).map(origin).collect();
        let reshape = |row: &Row<Value>| -> Result<Row<Value>> {
            let cell = |(origin, column): (&Option<usize>, &crate::binding::Column)| match *origin {
                Some(from) if old.columns[from].ty == column.ty => Ok(row[from].clone()),
                Some(from) if column.role != Role::Input || binding.log.is_some() => {
                    row[from].convert(&old.columns[from].ty, &column.ty, &binding.zone)
                }
                _ => Ok(Value::NULL),
            };
            origins.iter().zip(&binding.columns).map(cell).collect()
        };
        let mut store = Self::new(binding.clone());
        for member in self.members.values() {
            for row in &member.stored {
                store.insert(reshape(row)?);
            }
            for row in &member.logged {
                let row = reshape(row)?;
                store
                    .members
                    .entry(store.key(&row))
                    .or_default()
                    .logged
                    .push(row);
            }
        }
        Ok(store)
    }

    /// Applies a key's edits, and returns the member as it was.
    pub fn write(
        &mut self,
        cx: &Context<'_, Values<'_>>,
        key: KeyValue,
        decision: Decision<Value>,
    ) -> Member {
        let was = self
            .members
            .get_mut(&key)
            .map(std::mem::take)
            .unwrap_or_default();
        let revised = |revision: Revision<Value>,
                       rows: &[Row<Value>],
                       kept: &dyn Fn(&Row<Value>) -> bool|
         -> Vec<Row<Value>> {
            if revision.is_empty() {
                return rows.to_vec();
            }
            rows.iter()
                .filter(|row| kept(row))
                .cloned()
                .chain(revision.after.into_iter().map(|revised| revised.row))
                .collect()
        };
        let mut member = Member {
            stored: revised(decision.target, &was.stored, &|row| cx.is_placeholder(row)),
            logged: revised(decision.log, &was.logged, &|_| false),
        };
        // As in a table, a version keeps nothing of the source columns that are only read.
        for row in &mut member.stored {
            row[self.binding.width..].fill(Value::NULL);
        }
        self.put(key, member);
        was
    }

    pub fn put(&mut self, key: KeyValue, member: Member) {
        if member.stored.is_empty() && member.logged.is_empty() {
            self.members.remove(&key);
        } else {
            self.members.insert(key, member);
        }
    }
}
