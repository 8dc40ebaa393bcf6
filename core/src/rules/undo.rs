//! Rule 12 of `docs/spec.md`: which loads can be taken back, and what it takes to do so.

use crate::binding::state::Remembered;
use crate::rules::kind::LoadKind;
use crate::rules::load::Outcome;
use crate::rules::suppression;
use crate::{Code, Error, Result, Spec};

/// Rule 2: a load takes an undo slot only if it changed something other than the newest `as_of`.
pub fn takes_slot(before: &Remembered, spec: Option<&str>, outcome: &Outcome) -> bool {
    let meaning = |text: Option<&str>| text.and_then(|text| Spec::parse(text).ok());
    outcome.edited
        || before.state.watermarks != outcome.state.watermarks
        || (spec.is_some()
            && spec != before.spec.as_deref()
            && meaning(spec) != meaning(before.spec.as_deref()))
}

/// What a dimension remembers once a load is undone: what it did `before`, but for what later calls set.
pub fn remembered_without(load_id: i64, mut before: Remembered, now: Remembered) -> Remembered {
    let came_later = |registered_after: Option<i64>| registered_after >= Some(load_id);
    if came_later(now.state.source_registered_after) {
        before.source = now.source;
    }
    if came_later(now.state.spec_registered_after) {
        before.spec = now.spec;
        before.state.unfed.clone_from(&now.state.unfed);
    }
    let state = &mut before.state;
    state.source_registered_after = now.state.source_registered_after;
    state.spec_registered_after = now.state.spec_registered_after;
    suppression::inherit(state, &now.state);
    // The facts are as later links left them, which the earlier state knows nothing of.
    state.links.clear();
    before
}

/// A load in the ledger, as far as undo is concerned.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    pub load_id: i64,
    pub kind: LoadKind,
    pub took_slot: bool,
    /// It still has that slot.
    pub has_slot: bool,
    pub undone: bool,
}

/// The loads to take back, newest first, given those from `first` on in order.
///
/// `first` is the load that was named, or else the newest that changed something. One that is already
/// undone selects nothing, so that a retry is safe. Erasures are passed over.
pub fn select(loads: &[Standing], first: Option<i64>) -> Result<Vec<Standing>> {
    let cannot = |message: String, hint| Error::new(Code::CannotUndo, message).hint(hint);
    let first = match first {
        Some(id) => (loads.iter().find(|load| load.load_id == id)).ok_or_else(|| no_such_load(id)),
        None => Err(cannot(
            "there is no load to undo".to_owned(),
            "See `scd2 loads` for the loads so far.",
        )),
    }?;
    let selected = loads
        .iter()
        .rev()
        .filter(|load| !first.undone && !load.undone && load.load_id >= first.load_id);
    let selected = Vec::from_iter(selected.filter(|it| it.kind != LoadKind::Erase).copied());
    match selected
        .iter()
        .find(|load| load.took_slot && !load.has_slot)
    {
        Some(load) if load.kind == LoadKind::Prune => Err(cannot(
            format!("load {} can no longer be undone", first.load_id),
            "A pruning is for good, and so is every load before it.",
        )),
        Some(load) => Err(cannot(
            format!("load {} can no longer be undone", load.load_id),
            "Only the last undo_loads loads can be; raise it to keep more.",
        )),
        None => Ok(selected),
    }
}

pub fn no_such_load(load_id: i64) -> Error {
    Error::new(Code::CannotUndo, format!("there is no load {load_id}"))
        .hint("See `scd2 loads` for the loads and their ids.")
}
