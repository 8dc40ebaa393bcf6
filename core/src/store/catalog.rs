//! Finding a dimension, locking it, and giving it the tables that a binding calls for.

use std::rc::Rc;

use super::environment::Environment;
use super::ledger::Ledger;
use super::tables::Tables;
use crate::binding::{Binding, NewName, SourceColumns};
use crate::data::page::Numbering;
use crate::{Field, Result, Spec};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Anyone's table, as far as the caller can read it.
    Read,
    /// The caller's own, with no lock against writers.
    Own,
    /// The caller's own. Other writers wait, and readers do not.
    Write,
}

/// What the tables call a binding's columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Names {
    /// What they did when the call found them: see [`Binding::stored_name`] and [`Binding::logged_name`].
    AsFound,
    /// What the binding does, since a load has renamed and added them.
    AsBound,
}

impl Names {
    /// `None` for a column that the target is yet to get.
    pub fn in_target(self, binding: &Binding, column: usize) -> Option<&str> {
        match self {
            Self::AsFound => binding.stored_name(column),
            Self::AsBound => Some(&binding.columns[column].name),
        }
    }

    pub fn in_companions(self, binding: &Binding, column: usize) -> Option<&str> {
        match self {
            Self::AsFound => binding.logged_name(column),
            Self::AsBound => Some(&binding.columns[column].name),
        }
    }
}

pub trait SourceRelation {
    /// The name that finds it again in any session.
    fn name(&self) -> &str;

    /// What a load's record calls it.
    fn recorded_name(&self) -> &str {
        self.name()
    }

    fn fields(&self) -> Vec<Field>;

    fn columns(&self) -> SourceColumns {
        self.fields().into()
    }

    /// `None` if its rows have no order.
    fn numbering(&self) -> Option<Numbering> {
        None
    }

    /// False for rows that can be read only this once, whose name is not worth remembering.
    fn lasts(&self) -> bool {
        true
    }
}

/// What a call needs of tables that it takes as they are.
pub struct Opening<'a, S> {
    /// The first source, whose types the columns that a load would add or widen take.
    pub source: Option<&'a S>,
    pub with_log: bool,
    /// Those of the target, and of the log if that is opened.
    pub with_revisions: bool,
    /// Rows are to be edited though key and start may not tell them apart.
    pub may_be_damaged: bool,
    /// New versions are to be written, and numbered.
    pub adds_versions: bool,
}

impl<S> Default for Opening<'_, S> {
    fn default() -> Self {
        Self {
            source: None,
            with_log: true,
            with_revisions: false,
            may_be_damaged: false,
            adds_versions: false,
        }
    }
}

/// One dimension, for the length of one call. If the call fails, its owner takes back all that it did.
///
/// Every call begins with [`Store::find`]. Then a load calls [`Store::source`] and [`Store::prepare`], any other
/// edit calls [`Store::fit_companions`] and [`Store::open`], and a call that only reads does so within
/// [`Store::at_one_moment`].
pub trait Store {
    type Source: SourceRelation;
    type Tables: Tables<Source = Self::Source>;
    type Ledger: Ledger;

    fn environment(&self) -> Rc<dyn Environment>;

    /// Finds the target, which need not exist, and gives its ledger if the caller may see one.
    /// `spec` is the one passed to the call, which may bear on the target's name.
    fn find(&mut self, spec: Option<&Spec>, access: Access) -> Result<Option<Self::Ledger>>;

    /// The ledger of a dropped table of the target's name, if that left suppressed keys which the target's own
    /// ledger has yet to take over. It does so when it is made, or found for writing.
    fn predecessor(&self) -> Result<Option<Self::Ledger>> {
        Ok(None)
    }

    /// The target's columns as they are now. `None` if it does not exist.
    fn fields(&self) -> Option<Vec<Field>>;

    /// The target's name, for a message.
    fn label(&self) -> String;

    /// How the caller would undo the loads from this one on, if the store can tell.
    fn spell_undo(&self, _load_id: i64) -> Option<String> {
        None
    }

    fn source(&self, name: &str, spec: &Spec) -> Result<Self::Source>;

    /// Runs read-only work on what is committed by now. What it reads has been found, and so locked, before.
    fn at_one_moment<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        work(self)
    }

    fn open(
        &self,
        binding: &Rc<Binding>,
        opening: Opening<'_, Self::Source>,
    ) -> Result<Self::Tables>;

    /// Creates or alters the target and its companions to fit the binding, for a load.
    fn prepare(&mut self, binding: &Rc<Binding>, source: &Self::Source) -> Result<Self::Tables>;

    /// Creates an absent target, to stay empty for now.
    fn create_target(&mut self, binding: &Rc<Binding>, source: &Self::Source) -> Result<()>;

    /// Makes the target's readers what the spec asks for, if the store has such things.
    fn provide_readers(&mut self, _binding: &Binding, _names: Names) -> Result<()> {
        Ok(())
    }

    /// The ledger of a target that exists, made if need be.
    fn provide_ledger(&mut self) -> Result<Self::Ledger>;

    /// For work other than a load. Makes the ledger and the revisions' tables if they are absent, and gives those
    /// and the log the columns and types that the target has by now, which may have been altered by hand.
    fn fit_companions(&mut self, binding: &Rc<Binding>) -> Result<()>;

    /// Drops the revisions' tables, and the calls with them.
    fn drop_revisions(&mut self) -> Result<()>;

    /// Renames columns in the target, and in the companions.
    fn rename(&mut self, binding: &Binding, stored: &[NewName], logged: &[NewName]) -> Result<()>;
}
