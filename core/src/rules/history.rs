//! Reading a history: what held at a time, and how two times differ.

use crate::binding::{Binding, Role};
use crate::data::row::{ColumnChange, Row, column_changes};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::rules::timeline::{Version, live_at};
use crate::spec::Input;
use crate::{Code, Error, Result};

/// Refuses sightings, which hold for no span of time.
pub fn require_versions(binding: &Binding) -> Result<()> {
    if binding.spec.input != Input::Sightings {
        return Ok(());
    }
    let message = "sightings are instants, and no version of them holds at a time";
    Err(Error::new(Code::UnsupportedRelation, message).hint("Select them by their time column."))
}

impl<H: Host> Context<'_, H> {
    /// The version, other than a tombstone, that holds at a time; or with none, the open one.
    pub fn held<'v>(
        &self,
        versions: &'v [Version<H::Cell>],
        time: Option<Time>,
    ) -> Option<&'v Version<H::Cell>> {
        match time {
            Some(time) => live_at(versions, time),
            None => versions
                .iter()
                .rfind(|it| self.is_current(it) && !it.deleted),
        }
    }
}

/// One row of a diff.
pub struct Difference<C> {
    /// A row that holds the key.
    pub key: Row<C>,
    /// `added`, `changed` or `closed`.
    pub action: &'static str,
    pub changes: Vec<ColumnChange<C>>,
}

/// `rows` are a key's, and include those that hold at either time.
pub fn difference<H: Host>(
    cx: &Context<'_, H>,
    rows: Vec<Row<H::Cell>>,
    from: Time,
    to: Option<Time>,
) -> Option<Difference<H::Cell>> {
    let (binding, marks, versions) = (cx.binding, &cx.binding.marks, cx.versions(rows));
    let [old, new] = [Some(from), to].map(|time| cx.held(&versions, time).map(|it| &it.row));
    let dating = [binding.time, marks.valid_to, marks.is_current];
    let is_shown = |&column: &usize| {
        binding.columns[column].role != Role::Untracked && !dating.contains(&Some(column))
    };
    let shown = binding.loaded.iter().copied().filter(is_shown);
    let changes = new.map_or(Vec::new(), |new| column_changes(shown, old, new));
    let action = match (old, new) {
        (None, Some(_)) => "added",
        (Some(_), None) => "closed",
        _ if changes.is_empty() => return None,
        _ => "changed",
    };
    Some(Difference {
        key: new.or(old)?.clone(),
        action,
        changes,
    })
}
