//! What a load did to a key, in the words of its counts and of `scd2_plan`.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::binding::{Binding, Role};
use crate::data::row::{Cell, ColumnChange, Row, column_changes};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::edits::KeyEdits;
use crate::rules::host::Host;
use crate::rules::kind::LoadKind;
use crate::rules::timeline::{Stamps, Version};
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

    pub fn count(&mut self, action: Action) {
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
    pub fn count_mending<C: Cell>(&mut self, binding: &Binding, edits: &KeyEdits<C>) {
        let is_own = |&column: &usize| binding.columns[column].role != Role::Parent;
        self.versioned += edits.inserts().count() as u64;
        self.updated += u64::from(
            edits
                .updates()
                .any(|update| update.changed.iter().any(is_own)),
        );
        self.removed += edits.deletes().count() as u64;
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
    pub changes: Vec<ColumnChange<C>>,
}

/// A step, with the rows that explain it.
pub(super) struct Finding<'a, C> {
    pub action: Action,
    pub at: Time,
    pub old: Option<&'a Row<C>>,
    pub new: Option<&'a Row<C>>,
}

impl<C: Cell> Finding<'_, C> {
    pub fn changes<H: Host<Cell = C>>(&self, cx: &Context<'_, H>) -> Vec<ColumnChange<C>> {
        let binding = cx.binding;
        let shown = move |&column: &usize| match binding.columns[column].role {
            Role::Untracked => self.action == Action::Updated,
            role => {
                role.is_loaded()
                    || (self.action == Action::Updated
                        && matches!(role, Role::ValidFrom | Role::ValidTo))
            }
        };
        let shown = binding.managed.iter().copied().filter(shown);
        (self.new).map_or(Vec::new(), |new| column_changes(shown, self.old, new))
    }
}

/// The columns in which a load changes what a key says. A new column's first values do not count.
pub(super) fn changed_values<H: Host>(
    cx: &Context<'_, H>,
    old: &[H::Cell],
    new: &[H::Cell],
) -> impl Iterator<Item = usize> {
    let (binding, transition) = (cx.binding, &cx.binding.transition);
    let is_change = cx.is_change(old, new, Stamps::stale_if(transition.restamps));
    let stamp = binding.stamp.filter(|_| !transition.restamps);
    let opening = binding
        .tracked
        .iter()
        .copied()
        .chain(stamp)
        .filter(move |_| is_change);
    (opening.chain(binding.in_place.iter().copied()))
        .filter(move |it| !old[*it].same(&new[*it]) && !transition.new_columns.contains(it))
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
    if let Some(new) = versions.first().filter(|it| !it.inferred)
        && let Some(member) = origin(new).filter(|it| it.inferred)
    {
        found(Finding {
            action: Action::Updated,
            at: new.from,
            old: Some(&member.row),
            new: Some(&new.row),
        });
        opened = true;
    }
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
    removals(stored, versions, found);
}

/// A correction's findings name each version that it sets, since those are what was asked for.
fn corrections<'a, C: Cell>(
    binding: &Binding,
    stored: &'a [Version<C>],
    versions: &'a [Version<C>],
    mut found: impl FnMut(Finding<'a, C>),
) {
    // It has new values, or has taken over some of a neighbour's time.
    let is_set = |old: &Version<C>, new: &Version<C>| {
        new.changed.iter().any(|it| binding.loaded.contains(it))
            || new.from < old.from
            || old.to.is_some_and(|end| new.to.is_none_or(|to| to > end))
    };
    for (index, version) in versions.iter().enumerate().filter(|(_, it)| !it.deleted) {
        let (action, old) = match version.origin.map(|origin| &stored[origin]) {
            None => (Action::Versioned, versions[..index].last()),
            Some(old) if is_set(old, version) => (Action::Updated, Some(old)),
            Some(_) => continue,
        };
        found(Finding {
            action,
            at: version.from,
            old: old.map(|it| &it.row),
            new: Some(&version.row),
        });
    }
    removals(stored, versions, found);
}

/// The rows of a plan for a load of this kind, given a key's settled versions.
pub(crate) fn steps<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    versions: &[Version<H::Cell>],
    kind: LoadKind,
) -> Vec<Step<H::Cell>> {
    let (mut steps, any) = (Vec::new(), stored.first().or(versions.first()));
    let step = |finding: Finding<'_, H::Cell>| {
        steps.extend(any.map(|any| Step {
            key: cx.key_only(&any.row),
            action: finding.action,
            valid_from: finding.at,
            changes: finding.changes(cx),
        }))
    };
    match kind {
        LoadKind::Correct => corrections(cx.binding, stored, versions, step),
        _ => findings(cx, stored, versions, step),
    }
    steps
}

/// The plan of a load that left a key these rows, given the edits that take it back.
pub fn recount<H: Host>(
    cx: &Context<'_, H>,
    rows: &[Row<H::Cell>],
    reversal: &KeyEdits<H::Cell>,
    kind: LoadKind,
) -> Vec<Step<H::Cell>> {
    // A row's address pairs it with the same row on the other side.
    let numbered = |number: usize, row: &Row<H::Cell>| {
        let mut row = row.clone();
        row.address.row = number as u64;
        row
    };
    let untouched = rows
        .iter()
        .filter(|row| reversal.newer_than.is_some() && cx.start(row) <= reversal.newer_than);
    let untouched = (reversal.before.len()..).zip(untouched);
    let old = reversal
        .after
        .iter()
        .map(|it| (it.origin.unwrap_or(usize::MAX), &it.row));
    let new = reversal.before.iter().enumerate();
    let stored = cx.versions(
        untouched
            .clone()
            .chain(old)
            .map(|(it, row)| numbered(it, row))
            .collect(),
    );
    let mut versions = cx.versions(
        untouched
            .chain(new)
            .map(|(it, row)| numbered(it, row))
            .collect(),
    );
    let origins: BTreeMap<_, _> = stored
        .iter()
        .map(|it| it.row.address.row)
        .zip(0..)
        .collect();
    for version in &mut versions {
        version.origin = origins.get(&version.row.address.row).copied();
        let differs = |&column: &usize| {
            version
                .origin
                .is_some_and(|it: usize| !stored[it].row[column].same(&version.row[column]))
        };
        version.changed = cx.binding.managed.iter().copied().filter(differs).collect();
    }
    steps(cx, &stored, &versions, kind)
}

fn removals<'a, C>(
    stored: &[Version<C>],
    versions: &[Version<C>],
    mut found: impl FnMut(Finding<'a, C>),
) where
    C: 'a,
{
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
