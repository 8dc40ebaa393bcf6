//! What a load did to a key, in the words of its counts and of `scd2_plan`.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::binding::{Binding, Role};
use crate::data::row::{Cell, Row};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::rules::revision::Revision;
use crate::rules::timeline::Version;
use crate::spec::Input;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Counts {
    pub source_rows: u64,
    /// First versions of new keys.
    pub added: u64,
    /// Further versions, revivals included.
    pub versioned: u64,
    /// Keys changed in place, with no new version.
    pub updated: u64,
    /// Keys ended by a deletion, tombstones included.
    pub closed: u64,
    /// Versions deleted.
    pub removed: u64,
    /// Source rows that caused no edit.
    pub unchanged: u64,
    /// Source rows skipped.
    pub late: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename_all = "snake_case")
)]
pub enum Action {
    Added,
    Versioned,
    Updated,
    Closed,
    Removed,
    Late,
}

impl Action {
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Versioned => "versioned",
            Self::Updated => "updated",
            Self::Closed => "closed",
            Self::Removed => "removed",
            Self::Late => "late",
        }
    }
}

impl Counts {
    /// In the order of the count row's columns.
    pub fn in_order(&self) -> [u64; 8] {
        [
            self.source_rows,
            self.added,
            self.versioned,
            self.updated,
            self.closed,
            self.removed,
            self.unchanged,
            self.late,
        ]
    }

    pub(super) fn count(&mut self, action: Action) {
        *match action {
            Action::Added => &mut self.added,
            Action::Versioned => &mut self.versioned,
            Action::Updated => &mut self.updated,
            Action::Closed => &mut self.closed,
            Action::Removed => &mut self.removed,
            Action::Late => &mut self.late,
        } += 1;
    }

    /// Counts what an undo or a repair did to a key: versions put back, changed in place, or removed.
    pub fn count_mending<C: Cell>(&mut self, binding: &Binding, revision: &Revision<C>) {
        let is_own = |&column: &usize| binding.columns[column].role != Role::Parent;
        self.versioned += revision.inserts().count() as u64;
        self.updated += u64::from(
            revision
                .updates()
                .any(|update| update.changed.iter().any(is_own)),
        );
        self.removed += revision.deletes().count() as u64;
    }
}

/// One row of a plan.
#[derive(Clone, Debug)]
pub struct Step<C> {
    /// A row that holds the key.
    pub key: Row<C>,
    pub action: Action,
    /// The start of the version concerned; for `closed`, the instant of the deletion.
    pub valid_from: Time,
    /// Each column with its old and new value.
    pub changes: Vec<(usize, C, C)>,
}

/// A step, with the rows that explain it.
pub(super) struct Finding<'a, C> {
    pub action: Action,
    pub at: Time,
    pub old: Option<&'a Row<C>>,
    pub new: Option<&'a Row<C>>,
}

impl<C: Cell> Finding<'_, C> {
    pub fn changes<H: Host<Cell = C>>(
        &self,
        cx: &Context<'_, H>,
    ) -> impl Iterator<Item = (usize, C, C)> {
        let binding = cx.binding;
        let shown = move |&column: &usize| match binding.columns[column].role {
            Role::Untracked => self.action == Action::Updated,
            role => {
                role.is_loaded()
                    || (self.action == Action::Updated
                        && matches!(role, Role::ValidFrom | Role::ValidTo))
            }
        };
        binding
            .managed
            .iter()
            .copied()
            .filter(shown)
            .filter_map(move |column| {
                let (old, new) = (
                    self.old.map_or(C::NULL, |row| row[column].clone()),
                    &self.new?[column],
                );
                (!old.same(new)).then(|| (column, old, new.clone()))
            })
    }
}

/// The columns in which a load changes what a key says, and does not merely fill it in.
pub(super) fn changed_values<H: Host>(
    cx: &Context<'_, H>,
    old: &[H::Cell],
    new: &[H::Cell],
    seen: u32,
) -> impl Iterator<Item = usize> {
    let era = cx.binding.era();
    let stamp = era.stamp.filter(|_| era.is_change(old, new, |_| seen));
    let values = era
        .values
        .iter()
        .filter(move |_| era.stamp.is_none() || stamp.is_some());
    let watched = values.chain(&era.in_place).copied().chain(stamp);
    watched.filter(move |&column| !old[column].same(&new[column]) && !era.fills(column, seen))
}

/// Compares settled versions with the stored ones.
pub(super) fn findings<'a, H: Host>(
    cx: &Context<'_, H>,
    stored: &'a [Version<H::Cell>],
    versions: &'a [Version<H::Cell>],
    mut found: impl FnMut(Finding<'a, H::Cell>),
) {
    let binding = cx.binding;
    let origin = |version: &Version<H::Cell>| version.origin.map(|origin| &stored[origin]);
    let mut opened = false;
    for (index, version) in versions.iter().enumerate() {
        // A tombstone that a row corrects in place is a revival.
        if !version.deleted && origin(version).is_none_or(|old| old.deleted) {
            let action = if stored.is_empty() && !opened {
                Action::Added
            } else {
                Action::Versioned
            };
            let before = versions[..index]
                .last()
                .filter(|_| binding.spec.input != Input::Sightings);
            let old = before.map(|before| &origin(before).unwrap_or(before).row);
            found(Finding {
                action,
                at: version.from,
                old,
                new: Some(&version.row),
            });
            opened = true;
        }
    }
    if stored.is_empty() && versions.iter().all(Version::is_live) {
        return;
    }
    let ended = deletion(stored, versions).filter(|_| binding.spec.derives_intervals());
    if let Some(at) = ended {
        found(Finding {
            action: Action::Closed,
            at,
            old: None,
            new: None,
        });
    }
    if !opened && ended.is_none() {
        let is_edit = |&column: &usize| binding.columns[column].role.is_loaded();
        let is_moved = |old: &Version<H::Cell>, new: &Version<H::Cell>| {
            (old.from, old.to) != (new.from, new.to) && binding.spec.derives_intervals()
        };
        let edited = versions.iter().rev().find_map(|new| {
            origin(new)
                .filter(|old| new.changed.iter().any(is_edit) || is_moved(old, new))
                .map(|old| (old, new))
        });
        if let Some((old, new)) = edited {
            found(Finding {
                action: Action::Updated,
                at: new.from,
                old: Some(&old.row),
                new: Some(&new.row),
            });
        }
    }
    if versions
        .iter()
        .filter(|version| version.origin.is_some())
        .count()
        < stored.len()
    {
        let kept: BTreeSet<usize> = versions
            .iter()
            .filter_map(|version| version.origin)
            .collect();
        for (_, old) in stored
            .iter()
            .enumerate()
            .filter(|(index, _)| !kept.contains(index))
        {
            found(Finding {
                action: Action::Removed,
                at: old.from,
                old: None,
                new: None,
            });
        }
    }
}

/// The instants at which a key stops existing.
fn endings<C>(versions: &[Version<C>]) -> impl DoubleEndedIterator<Item = Time> {
    let live = versions
        .iter()
        .enumerate()
        .filter(|(_, version)| !version.deleted);
    live.filter_map(|(index, version)| {
        version.to.filter(|&end| {
            versions
                .get(index + 1)
                .is_none_or(|next| next.deleted || next.from > end)
        })
    })
}

/// The last instant at which the load ends the key.
fn deletion<C>(stored: &[Version<C>], versions: &[Version<C>]) -> Option<Time> {
    let known: BTreeSet<Time> = endings(stored).collect();
    let erased = stored
        .last()
        .filter(|old| old.is_live() && !versions.last().is_some_and(Version::is_live));
    endings(versions)
        .rfind(|end| !known.contains(end))
        .or(erased.map(|old| old.from))
}
