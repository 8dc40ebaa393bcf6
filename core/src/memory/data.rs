//! All that a dimension in memory holds, and the transaction around a call.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::rows::Rows;
use crate::binding::{Binding, Column};
use crate::rules::undo::Slot;
use crate::store::{Chunk, Head, Part, Record};
use crate::{Field, Result, Value};

/// Rows, and the binding whose columns they have. A target's stop at [`Binding::width`].
#[derive(Clone)]
pub(super) struct Shaped {
    pub part: Part,
    pub binding: Rc<Binding>,
    pub rows: Rc<RefCell<Rows>>,
}

impl Shaped {
    pub fn new(part: Part, binding: &Rc<Binding>) -> Self {
        Self {
            part,
            binding: binding.clone(),
            rows: Rc::new(Rows::new(binding).into()),
        }
    }

    pub fn columns(&self) -> &[Column] {
        match self.part {
            Part::Target => self.binding.target_columns(),
            Part::Log => &self.binding.columns,
        }
    }

    pub fn fields(&self) -> Vec<Field> {
        self.columns()
            .iter()
            .map(|it| Field::new(&it.name, it.ty.clone()))
            .collect()
    }

    /// These very rows if they fit the other binding too, and otherwise a copy in its shape.
    pub fn reshaped(&self, binding: &Rc<Binding>) -> Result<Self> {
        let (old, new) = (&self.binding, Self::new(self.part, binding));
        if (self.fields(), old.width, &old.key) == (new.fields(), binding.width, &binding.key) {
            return Ok(self.clone());
        }
        let origin = |position: usize| {
            let mut same_side = if position < binding.width {
                0..old.width
            } else {
                old.width..old.columns.len()
            };
            let name = binding.stored_name(position)?;
            same_side.find(|&from| old.columns[from].name == name)
        };
        let origins: Vec<_> = (0..new.columns().len()).map(origin).collect();
        for (_, row) in self.rows.borrow().all() {
            let cell = |(origin, column): (&Option<usize>, &Column)| match *origin {
                Some(from) if old.columns[from].ty == column.ty => Ok(row[from].clone()),
                Some(from) => row[from].convert(&old.columns[from].ty, &column.ty, &binding.zone),
                None => Ok(Value::NULL),
            };
            new.rows.borrow_mut().insert(
                origins
                    .iter()
                    .zip(new.columns())
                    .map(cell)
                    .collect::<Result<_>>()?,
            );
        }
        Ok(new)
    }

    /// Gives columns other names, from and to.
    pub fn rename(&mut self, renames: &[(String, String)]) {
        for column in &mut Rc::make_mut(&mut self.binding).columns {
            if let Some((_, to)) = renames.iter().find(|(from, _)| *from == column.name) {
                column.name.clone_from(to);
            }
        }
    }

    /// Gives some columns new types, and with them the columns that follow those.
    fn retype(&mut self, fields: &[Field]) -> Result<()> {
        let mut binding = Binding::clone(&self.binding);
        binding.renames.clear();
        binding
            .columns
            .iter_mut()
            .for_each(|column| column.change = None);
        for field in fields {
            let retyped = binding
                .target_columns()
                .iter()
                .position(|it| it.name == field.name);
            let followers = binding.previous.iter().chain(&binding.latest);
            let followers = followers
                .filter(|it| Some(it.of) == retyped)
                .map(|it| it.column);
            for column in followers.chain(retyped) {
                binding.columns[column].ty = field.ty.clone();
            }
        }
        self.reshaped(&Rc::new(binding))
            .map(|retyped| *self = retyped)
    }
}

/// What a call that fails goes back to. Copying it copies no row.
#[derive(Clone, Default)]
pub(super) struct Contents {
    pub head: Head,
    /// Absent until the first load creates it.
    pub target: Option<Shaped>,
    pub log: Option<Shaped>,
    /// The sequence's last value.
    pub last_id: i64,
    pub slots: BTreeMap<i64, Rc<Slot>>,
    pub chunks: BTreeMap<Chunk, Rc<str>>,
    pub undone: BTreeSet<i64>,
    pub suppressed: BTreeSet<String>,
    /// For each load that retyped columns, those columns as they were.
    pub retyped: BTreeMap<i64, Vec<Field>>,
}

impl Contents {
    pub fn parts(&mut self) -> impl Iterator<Item = &mut Shaped> {
        self.target.iter_mut().chain(&mut self.log)
    }

    pub fn retype(&mut self, fields: &[Field]) -> Result<()> {
        self.parts()
            .filter(|_| !fields.is_empty())
            .try_for_each(|part| part.retype(fields))
    }
}

#[derive(Default)]
pub(super) struct Data {
    pub contents: RefCell<Contents>,
    /// Each load in order, and whether it took a slot.
    pub loads: RefCell<Vec<(Record, bool)>>,
}

impl Data {
    /// Runs a call, and takes back all that it did if it fails, or unless it `commits`.
    pub fn transact<T>(&self, commits: bool, call: impl FnOnce() -> Result<T>) -> Result<T> {
        let (before, loads) = (self.contents.borrow().clone(), self.loads.borrow().len());
        let result = call();
        let mut contents = self.contents.borrow_mut();
        if commits && result.is_ok() {
            contents
                .parts()
                .for_each(|part| part.rows.borrow_mut().commit());
        } else {
            *contents = before;
            contents
                .parts()
                .for_each(|part| part.rows.borrow_mut().roll_back());
            self.loads.borrow_mut().truncate(loads);
        }
        result
    }
}
