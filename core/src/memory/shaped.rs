//! The rows of a target, a log or their revisions, and how they follow a change of columns.

use std::cell::RefCell;
use std::rc::Rc;

use super::form::{Form, FormColumn};
use super::rows::Rows;
use crate::binding::{Binding, NewName, RevisionColumns, Role};
use crate::store::Part;
use crate::{Field, Result, Value};

/// A target's rows stop at [`Form::width`].
#[derive(Clone)]
pub(super) struct Shaped {
    pub part: Part,
    pub form: Form,
    pub rows: Rc<RefCell<Rows>>,
}

impl Shaped {
    pub fn new(part: Part, binding: &Binding) -> Self {
        Self::empty(part, Form::of(binding, part))
    }

    pub fn empty(part: Part, form: Form) -> Self {
        // The log's time is the first of its own columns, as a revision's batch is of theirs.
        let first = |is_own: fn(&FormColumn) -> bool| form.columns.iter().position(is_own);
        let time = match part {
            Part::Target => None,
            Part::Log => first(|it| it.role == Role::Event),
            Part::Revisions | Part::LogRevisions => {
                first(|it| it.name.starts_with(RevisionColumns::PREFIX))
            }
        };
        let time = time.unwrap_or(form.start);
        let rows = Rc::new(Rows::new(&form, time).into());
        Self { part, form, rows }
    }

    /// With rows of its own, where a clone shares them.
    pub fn fork(&self) -> Self {
        let rows = Rc::new((*self.rows).clone());
        Self {
            rows,
            ..self.clone()
        }
    }

    pub fn columns(&self) -> &[FormColumn] {
        match self.part {
            Part::Target => &self.form.columns[..self.form.width],
            _ => &self.form.columns,
        }
    }

    pub fn fields(&self) -> Vec<Field> {
        self.columns()
            .iter()
            .map(|it| Field::new(&it.name, it.ty.clone()))
            .collect()
    }

    /// These very rows if they fit the binding too, and otherwise a copy in its shape.
    pub fn reshaped(&self, binding: &Binding) -> Result<Self> {
        let old = &self.form;
        self.reformed(Form::of(binding, self.part), |position| {
            let mut same_side = if position < binding.width {
                0..old.width
            } else {
                old.width..old.columns.len()
            };
            let name = binding.stored_name(position)?;
            same_side.find(|&from| old.columns[from].name == name)
        })
    }

    pub fn retype(&mut self, fields: &[Field]) -> Result<()> {
        let mut form = self.form.clone();
        form.retype(fields);
        self.reformed(form, Some).map(|retyped| *self = retyped)
    }

    /// `origin` gives the present position of each of the form's columns.
    fn reformed(&self, form: Form, origin: impl Fn(usize) -> Option<usize>) -> Result<Self> {
        let (old, zone, new) = (&self.form, form.zone(), Self::empty(self.part, form));
        if (self.fields(), old.width, &old.key) == (new.fields(), new.form.width, &new.form.key) {
            return Ok(self.clone());
        }
        let origins: Vec<_> = (0..new.columns().len()).map(origin).collect();
        for (_, row) in self.rows.borrow().all() {
            let cell = |(origin, column): (&Option<usize>, &FormColumn)| match *origin {
                Some(from) if old.columns[from].ty == column.ty => Ok(row[from].clone()),
                Some(from) => row[from].convert(&old.columns[from].ty, &column.ty, &zone),
                None => Ok(Value::NULL),
            };
            let cells = origins.iter().zip(new.columns()).map(cell);
            new.rows.borrow_mut().insert(cells.collect::<Result<_>>()?);
        }
        Ok(new)
    }

    pub fn rename(&mut self, renames: &[NewName]) {
        for column in &mut self.form.columns {
            if let Some(rename) = renames.iter().find(|it| it.from == column.name) {
                column.name.clone_from(&rename.to);
            }
        }
    }
}
