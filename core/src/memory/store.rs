//! A dimension in memory, as the engine's store for one call.

use std::cell::Cell;
use std::rc::Rc;

use super::carrier::Values;
use super::data::Data;
use super::form::Form;
use super::ledger::MemoryLedger;
use super::shaped::Shaped;
use super::source::Named;
use super::tables::MemoryTables;
use crate::binding::Binding;
use crate::data::time::Time;
use crate::store::{Access, Environment, Limits, Opening, Part, Store};
use crate::{Code, Error, Field, Result, Spec};

/// The clock stands still, at the time that the caller gave.
#[derive(Clone, Copy)]
pub(super) struct Moment(pub Time, pub Limits);

impl Environment for Moment {
    fn clock(&self) -> Time {
        self.0
    }

    fn limits(&self) -> Limits {
        self.1
    }
}

pub(super) struct MemoryStore<'a> {
    pub data: &'a Rc<Data>,
    pub moment: Moment,
    pub sources: Vec<Named<'a>>,
    /// The binding that the call last opened the tables with.
    pub opened: Cell<Option<Rc<Binding>>>,
}

impl MemoryStore<'_> {
    /// Turns a load's clues into the indexes of rows, in the first source that has any.
    pub fn locate(&self, error: Error) -> Error {
        let Some(binding) = self.opened.take().filter(|_| !error.clues.is_empty()) else {
            return error;
        };
        let found = self
            .sources
            .iter()
            .enumerate()
            .find_map(|(position, source)| {
                let indexes = source
                    .rows_that_fit(&error.clues, (&binding, position))
                    .ok()?;
                (!indexes.is_empty()).then_some((source, indexes))
            });
        match found {
            Some((source, indexes)) => error.in_rows(&source.1.name, indexes),
            None => error,
        }
    }
}

impl<'a> Store for MemoryStore<'a> {
    type Source = Named<'a>;
    type Tables = MemoryTables<'a>;
    type Ledger = MemoryLedger;

    fn environment(&self) -> Rc<dyn Environment> {
        Rc::new(self.moment)
    }

    fn find(&mut self, _: Option<&Spec>, _: Access) -> Result<Option<MemoryLedger>> {
        self.provide_ledger().map(Some)
    }

    fn fields(&self) -> Option<Vec<Field>> {
        self.data
            .contents
            .borrow()
            .target
            .as_ref()
            .map(Shaped::fields)
    }

    fn label(&self) -> String {
        "the dimension".to_owned()
    }

    fn source(&self, name: &str, _: &Spec) -> Result<Named<'a>> {
        let found = self.sources.iter().find(|source| source.0 == name).cloned();
        found.ok_or_else(|| {
            Error::new(
                Code::InvalidArgument,
                format!("no rows were given for source \"{name}\""),
            )
        })
    }

    /// A call that only reads is rolled back, and any new shape with it.
    fn open(
        &self,
        binding: &Rc<Binding>,
        opening: Opening<'_, Named<'a>>,
    ) -> Result<MemoryTables<'a>> {
        let mut contents = self.data.contents.borrow_mut();
        self.opened.set(Some(binding.clone()));
        let has_log = opening.with_log && binding.log.is_some();
        for part in contents
            .parts()
            .filter(|it| it.part == Part::Target || has_log)
        {
            *part = part.reshaped(binding)?;
        }
        let parts = [
            contents.target.clone(),
            contents.log.clone().filter(|_| has_log),
        ];
        Ok(MemoryTables::new(
            self.data,
            Values {
                binding: binding.clone(),
            },
            parts,
        ))
    }

    fn prepare(&mut self, binding: &Rc<Binding>, source: &Named<'a>) -> Result<MemoryTables<'a>> {
        self.create_target(binding, source)?;
        if binding.log.is_some() {
            self.data
                .contents
                .borrow_mut()
                .log
                .get_or_insert_with(|| Shaped::new(Part::Log, binding));
        }
        let tables = self.open(
            binding,
            Opening {
                source: Some(source),
                ..Opening::default()
            },
        )?;
        // The columns may have new roles, even where they fit.
        let mut contents = self.data.contents.borrow_mut();
        for part in contents.parts() {
            match part.part == Part::Target || binding.log.is_some() {
                true => part.form = Form::of(binding),
                false => part.rename(&Vec::from_iter(
                    binding
                        .renames
                        .iter()
                        .map(|it| (it.known.clone(), it.name.clone())),
                )),
            }
        }
        Ok(tables)
    }

    fn create_target(&mut self, binding: &Rc<Binding>, _: &Named<'a>) -> Result<()> {
        self.data
            .contents
            .borrow_mut()
            .target
            .get_or_insert_with(|| Shaped::new(Part::Target, binding));
        Ok(())
    }

    fn provide_ledger(&mut self) -> Result<MemoryLedger> {
        Ok(MemoryLedger::new(self.data))
    }

    /// Opening it does that.
    fn retype_log(&mut self, _: &Rc<Binding>) -> Result<()> {
        Ok(())
    }

    fn rename(
        &mut self,
        _: &Binding,
        stored: &[(String, String)],
        logged: &[(String, String)],
    ) -> Result<()> {
        for part in self.data.contents.borrow_mut().parts() {
            part.rename(if part.part == Part::Target {
                stored
            } else {
                logged
            });
        }
        Ok(())
    }
}
