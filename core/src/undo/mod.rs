//! Rule 12: which loads can be taken back, and what it takes to do so.

mod journal;
mod retype;

use serde::{Deserialize, Serialize};

pub use journal::{Entry, Journal, fingerprint};
pub use retype::Retyped;

use crate::binding::{Binding, Rename};
use crate::load::Outcome;
use crate::state::{Remembered, Shape};
use crate::{Code, Error, Field, Result, Spec, SqlType};

/// What a load leaves behind, besides its journal, so that it can be undone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slot {
    /// What the dimension remembered before the load.
    pub before: Remembered,
    /// The spec that the load ran under.
    pub spec: String,
    pub overrides: Option<String>,
    /// The columns that the journal's entries refer to by position.
    pub columns: Vec<String>,
    /// The positions of the target's columns that must be as the load left them.
    pub checked: Vec<usize>,
    /// The same for the event log.
    pub checked_in_log: Vec<usize>,
    /// The type and labels that each of `columns` had. Release 0.1.0 left that to the shape.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub types: Vec<(SqlType, Vec<String>)>,
    /// The columns that the load renamed, in the target or only in the companions.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub renames: Vec<Rename>,
    /// Set in place of a journal, where the load filled an empty dimension with many keys.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fill: Option<Fill>,
}

/// The fingerprints of all the rows of the target, and of the log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fill(u64, u64);

impl std::ops::AddAssign for Fill {
    fn add_assign(&mut self, more: Self) {
        *self = Self(self.0.wrapping_add(more.0), self.1.wrapping_add(more.1));
    }
}

impl std::ops::SubAssign for Fill {
    fn sub_assign(&mut self, less: Self) {
        *self = Self(self.0.wrapping_sub(less.0), self.1.wrapping_sub(less.1));
    }
}

impl Slot {
    /// Binds the load's spec to the target as it is now, given the shape that the load left.
    pub fn bind(&self, target: &[Field], shape: Option<&Shape>) -> Result<(Binding, Journal)> {
        let spec = Spec::parse_with(&self.spec, self.overrides.as_deref())?;
        let with_journal = |binding: Binding| Ok((Journal::new(&binding, self, shape)?, binding));
        // A repair leaves the shape alone, though its spec may know a column by a newer name.
        let (journal, binding) = Binding::of_last_load(spec.clone(), target, shape)
            .and_then(with_journal)
            .or_else(|error| {
                Binding::of_target(spec, target, shape)
                    .and_then(with_journal)
                    .map_err(|_| error)
            })?;
        Ok((binding, journal))
    }

    /// What undo must rename in the target, from and to. Fails if a name has been taken since.
    pub fn renames_back(&self, binding: &Binding) -> Result<Vec<(String, String)>> {
        let mut back = Vec::new();
        for Rename { name, stored, .. } in self.renames.iter().filter(|it| it.stored != it.name) {
            let columns = || {
                (0..binding.width).map(|it| (&binding.columns[it].name, binding.stored_name(it)))
            };
            let Some((_, Some(now))) = columns().find(|(other, _)| *other == name) else {
                continue;
            };
            if now != stored && columns().any(|(_, other)| other == Some(stored)) {
                let message = format!(
                    "column \"{name}\" cannot be renamed back to \"{stored}\", which another column is called"
                );
                return Err(Error::new(Code::CannotUndo, message)
                    .hint("Undo the later loads first, and drop or rename that column."));
            }
            back.extend((now != stored).then(|| (now.to_owned(), stored.clone())));
        }
        Ok(back)
    }
}

/// Rule 2: a load takes an undo slot only if it changed something other than the newest `as_of`.
pub fn takes_slot(before: &Remembered, spec: Option<&str>, outcome: &Outcome) -> bool {
    let meaning = |text: Option<&str>| text.and_then(|text| Spec::parse(text).ok());
    outcome.edited
        || before.state.watermarks != outcome.state.watermarks
        || (spec.is_some()
            && spec != before.spec.as_deref()
            && meaning(spec) != meaning(before.spec.as_deref()))
}

/// A load in the ledger, as far as undo is concerned.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    pub load_id: i64,
    pub took_slot: bool,
    /// Its slot and journal have not been pruned.
    pub has_journal: bool,
    /// How many chunks its journal was written in.
    pub chunks: usize,
    pub undone: bool,
}

/// The loads to take back, newest first, given those from `first` on in order.
///
/// `first` is the load that was named, or else the newest that changed something. One that is already
/// undone selects nothing, so that a retry is safe.
pub fn select(loads: &[Standing], first: Option<i64>) -> Result<Vec<Standing>> {
    let cannot = |message: String, hint| Error::new(Code::CannotUndo, message).hint(hint);
    let first = match first {
        Some(id) => loads.iter().find(|load| load.load_id == id).ok_or_else(|| {
            cannot(
                format!("there is no load {id}"),
                "See scd2_loads for the loads and their ids.",
            )
        }),
        None => Err(cannot(
            "there is no load to undo".to_owned(),
            "See scd2_loads for the loads so far.",
        )),
    }?;
    let selected = loads
        .iter()
        .rev()
        .filter(|load| !first.undone && !load.undone && load.load_id >= first.load_id);
    let selected: Vec<Standing> = selected.copied().collect();
    match selected
        .iter()
        .find(|load| load.took_slot && !load.has_journal)
    {
        Some(load) => Err(cannot(
            format!("load {} can no longer be undone", load.load_id),
            "Only the last undo_loads loads keep a journal; raise it to keep more.",
        )),
        None => Ok(selected),
    }
}
