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
use crate::binding::{Binding, NewName};
use crate::data::time::Time;
use crate::store::{Access, Environment, Limits, Opening, Part, Store};
use crate::{Code, Error, Field, Result, Spec};

pub(super) const LIMITS: Limits = Limits::within(256 << 20);

/// The clock stands still, at the time that the caller gave.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub now: Time,
    pub limits: Limits,
}

impl Environment for Moment {
    fn clock(&self) -> Time {
        self.now
    }

    fn limits(&self) -> Limits {
        self.limits
    }
}

pub(super) struct MemoryStore<'a> {
    pub data: &'a Rc<Data>,
    pub moment: Moment,
    pub note: Option<String>,
    pub sources: Vec<Named<'a>>,
    /// The binding that the call last opened the tables with.
    pub opened: Cell<Option<Rc<Binding>>>,
}

impl<'a> MemoryStore<'a> {
    /// For a call that has no source, and no use for the clock.
    pub fn new(data: &'a Rc<Data>) -> Self {
        Self {
            data,
            moment: Moment {
                now: 0,
                limits: LIMITS,
            },
            note: None,
            sources: Vec::new(),
            opened: None.into(),
        }
    }

    fn provide(&self, part: Part, binding: &Binding) {
        let parts = &mut self.data.contents.borrow_mut().parts;
        parts[part as usize].get_or_insert_with(|| Shaped::new(part, binding));
    }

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
                    .rows_that_fit(&error.clues, &binding, position)
                    .ok()?;
                (!indexes.is_empty()).then_some((source, indexes))
            });
        match found {
            Some((source, mut indexes)) => {
                let unreadable = error
                    .rows
                    .iter()
                    .filter(|it| it.source == source.table.name);
                indexes.extend(unreadable.flat_map(|it| &it.indexes));
                indexes.sort_unstable();
                indexes.dedup();
                error.in_rows(&source.table.name, indexes)
            }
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
        self.data.contents.borrow().target().map(Shaped::fields)
    }

    fn label(&self) -> String {
        "the dimension".to_owned()
    }

    fn source(&self, name: &str, _: &Spec) -> Result<Named<'a>> {
        let found = self
            .sources
            .iter()
            .find(|source| source.name == name)
            .cloned();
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
        let is_opened = |part: Part| has_log || matches!(part, Part::Target | Part::Revisions);
        for part in contents.parts().filter(|it| is_opened(it.part)) {
            *part = part.reshaped(binding)?;
        }
        let parts = Part::ALL.map(|part| {
            let stored = contents.parts[part as usize]
                .clone()
                .filter(|_| is_opened(part));
            stored.unwrap_or_else(|| Shaped::new(part, binding))
        });
        let binding = binding.clone();
        Ok(MemoryTables::new(self.data, Values { binding }, parts))
    }

    fn prepare(&mut self, binding: &Rc<Binding>, source: &Named<'a>) -> Result<MemoryTables<'a>> {
        self.create_target(binding, source)?;
        if binding.log.is_some() {
            self.provide(Part::Log, binding);
        }
        self.fit_companions(binding)?;
        let tables = self.open(binding, Opening::default())?;
        // The columns may have new roles, even where they fit.
        for it in self.data.contents.borrow_mut().parts() {
            match binding.log.is_some() || matches!(it.part, Part::Target | Part::Revisions) {
                true => it.form = Form::of(binding, it.part),
                false => it.rename(&binding.renames_in_companions()),
            }
        }
        Ok(tables)
    }

    fn create_target(&mut self, binding: &Rc<Binding>, _: &Named<'a>) -> Result<()> {
        self.provide(Part::Target, binding);
        Ok(())
    }

    fn provide_ledger(&mut self) -> Result<MemoryLedger> {
        Ok(MemoryLedger::new(self.data, self.note.clone()))
    }

    /// Opening them gives them their columns.
    fn fit_companions(&mut self, binding: &Rc<Binding>) -> Result<()> {
        self.provide(Part::Revisions, binding);
        if binding.log.is_some() {
            self.provide(Part::LogRevisions, binding);
        }
        Ok(())
    }

    fn drop_revisions(&mut self) -> Result<()> {
        let mut contents = self.data.contents.borrow_mut();
        contents.calls.clear();
        for part in [Part::Revisions, Part::LogRevisions] {
            contents.parts[part as usize] = None;
        }
        Ok(())
    }

    fn rename(&mut self, _: &Binding, stored: &[NewName], logged: &[NewName]) -> Result<()> {
        for it in self.data.contents.borrow_mut().parts() {
            match it.part {
                Part::Target | Part::Revisions => it.rename(stored),
                Part::Log | Part::LogRevisions => it.rename(logged),
            }
        }
        Ok(())
    }
}
