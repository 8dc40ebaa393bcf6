//! What a load did to a key, in the words of its counts and of `scd2_plan`.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use smallvec::SmallVec;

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

    /// The reverse of [`Counts::in_order`].
    pub fn from_order(counts: [u64; 8]) -> Self {
        Self {
            source_rows: counts[0],
            added: counts[1],
            versioned: counts[2],
            updated: counts[3],
            closed: counts[4],
            removed: counts[5],
            unchanged: counts[6],
            late: counts[7],
        }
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
        self.updated += u64::from(edits.updates().any(|it| it.changed.iter().any(is_own)));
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
#[derive(Clone)]
pub(super) struct Finding<'a, C> {
    pub action: Action,
    at: Time,
    pub old: Option<&'a Row<C>>,
    pub new: Option<&'a Row<C>>,
}

/// Most keys have one.
type Findings<'a, C> = SmallVec<[Finding<'a, C>; 2]>;

impl<'a, C> Finding<'a, C> {
    /// One that has no values to show.
    pub fn at(action: Action, at: Time) -> Self {
        let (old, new) = (None, None);
        Self {
            action,
            at,
            old,
            new,
        }
    }

    fn of(action: Action, old: Option<&'a Version<C>>, new: &'a Version<C>) -> Self {
        Self {
            old: old.map(|it| &it.row),
            new: Some(&new.row),
            ..Self::at(action, new.from)
        }
    }
}

impl<C: Cell, H: Host<Cell = C>> Context<'_, H> {
    pub(super) fn step(&self, key: Row<C>, finding: Finding<'_, C>) -> Step<C> {
        let Finding {
            action, old, new, ..
        } = finding;
        let is_shown = |&column: &usize| match self.binding.columns[column].role {
            Role::Untracked | Role::ValidFrom | Role::ValidTo => action == Action::Updated,
            role => role.is_loaded(),
        };
        let shown = self.binding.managed.iter().copied().filter(is_shown);
        Step {
            key,
            action,
            valid_from: finding.at,
            changes: new.map_or(Vec::new(), |new| column_changes(shown, old, new)),
        }
    }

    /// The rows of a plan for a load of this kind, given a key's settled versions.
    pub(crate) fn steps(
        &self,
        stored: &[Version<C>],
        versions: &[Version<C>],
        kind: LoadKind,
    ) -> Vec<Step<C>> {
        let findings = match kind {
            LoadKind::Correct => self.findings_of_correction(stored, versions),
            LoadKind::Retract | LoadKind::Reinstate => findings_of_presence(stored, versions),
            _ => self.findings(stored, versions),
        };
        let any = stored.first().or(versions.first());
        let step = |finding| Some(self.step(self.key_only(&any?.row), finding));
        findings.into_iter().filter_map(step).collect()
    }

    /// The columns in which a load changes what a key says. A new column's first values do not count.
    pub(super) fn changed_values(&self, old: &[C], new: &[C]) -> impl Iterator<Item = usize> {
        let (binding, transition) = (self.binding, &self.binding.transition);
        let is_change = self.is_change(old, new, Stamps::stale_if(transition.restamps));
        let stamp = binding.stamp.filter(|_| !transition.restamps);
        let opening = binding.tracked.iter().copied().chain(stamp);
        opening
            .filter(move |_| is_change)
            .chain(binding.in_place.iter().copied())
            .filter(move |it| !old[*it].same(&new[*it]) && !transition.new_columns.contains(it))
    }

    /// Compares settled versions with the stored ones.
    pub(super) fn findings<'v>(
        &self,
        stored: &'v [Version<C>],
        versions: &'v [Version<C>],
    ) -> Findings<'v, C> {
        let (binding, mut found) = (self.binding, Findings::new());
        let origin = |version: &Version<C>| version.origin.map(|it| &stored[it]);
        if let Some(new) = versions.first().filter(|it| !it.inferred)
            && let Some(member) = origin(new).filter(|it| it.inferred)
        {
            found.push(Finding::of(Action::Updated, Some(member), new));
        }
        let mut before = None;
        for version in versions {
            // A tombstone that a row corrects in place is a revival.
            if !version.deleted && origin(version).is_none_or(|old| old.deleted) {
                let action = match stored.is_empty() && found.is_empty() {
                    true => Action::Added,
                    false => Action::Versioned,
                };
                found.push(Finding::of(action, before, version));
            }
            before = (binding.spec.input != Input::Sightings)
                .then(|| origin(version).unwrap_or(version));
        }
        let derives = binding.spec.derives_intervals();
        let ended = derives.then(|| deletion(stored, versions)).flatten();
        found.extend(ended.map(|at| Finding::at(Action::Closed, at)));
        if found.is_empty() {
            let is_edit = |&column: &usize| binding.columns[column].role.is_loaded();
            found.extend(versions.iter().rev().find_map(|new| {
                let old = origin(new)?;
                (new.changed.iter().any(is_edit) || (derives && old.span() != new.span()))
                    .then(|| Finding::of(Action::Updated, Some(old), new))
            }));
        }
        add_removals(stored, versions, &mut found);
        found
    }

    /// A correction's findings name each version that it sets, since those are what was asked for.
    fn findings_of_correction<'v>(
        &self,
        stored: &'v [Version<C>],
        versions: &'v [Version<C>],
    ) -> Findings<'v, C> {
        let mut found = Findings::new();
        for (index, new) in versions.iter().enumerate().filter(|(_, it)| !it.deleted) {
            let has_new_values = new
                .changed
                .iter()
                .any(|it| self.binding.loaded.contains(it));
            match new.origin.map(|it| &stored[it]) {
                None => found.push(Finding::of(
                    Action::Versioned,
                    versions[..index].last(),
                    new,
                )),
                // Taking over some of a neighbour's time counts too.
                Some(old) if has_new_values || !old.span().covers(new.span()) => {
                    found.push(Finding::of(Action::Updated, Some(old), new))
                }
                Some(_) => {}
            }
        }
        add_removals(stored, versions, &mut found);
        found
    }
}

/// Each version that is new, has another start or a later end, or is gone, and each new end of the key.
fn findings_of_presence<'v, C>(
    stored: &'v [Version<C>],
    versions: &'v [Version<C>],
) -> Findings<'v, C> {
    let (mut found, known) = (Findings::new(), BTreeSet::from_iter(endings(stored)));
    for (index, new) in versions.iter().enumerate() {
        match new
            .origin
            .map(|it| &stored[it])
            .filter(|old| old.deleted == new.deleted)
        {
            Some(old) if old.span() == new.span() => {}
            Some(old) if old.from == new.from && old.span().covers(new.span()) && !old.deleted => {}
            Some(old) => found.push(Finding::of(Action::Updated, Some(old), new)),
            None if new.deleted => {}
            None => found.push(Finding::of(
                Action::Versioned,
                versions[..index].last(),
                new,
            )),
        }
    }
    found.extend(
        endings(versions)
            .filter(|it| !known.contains(it))
            .map(|at| Finding::at(Action::Closed, at)),
    );
    add_removals(stored, versions, &mut found);
    found.sort_by_key(|it| it.at);
    found
}

/// The plan of a load that left a key these rows, given the edits that take it back.
pub fn recount<H: Host>(
    cx: &Context<'_, H>,
    rows: &[Row<H::Cell>],
    reversal: &KeyEdits<H::Cell>,
    kind: LoadKind,
) -> Vec<Step<H::Cell>> {
    let newer_than = reversal.newer_than;
    let is_untouched = |row: &&Row<H::Cell>| newer_than.is_some() && cx.start(row) <= newer_than;
    let untouched = (reversal.before.len()..).zip(rows.iter().filter(is_untouched));
    // A row's address pairs it with the same row on the other side.
    let read = |touched: &mut dyn Iterator<Item = (usize, &Row<H::Cell>)>| {
        let numbered = |(number, row): (usize, &Row<H::Cell>)| {
            let mut row = row.clone();
            row.address.row = number as u64;
            row
        };
        cx.versions(
            untouched
                .clone()
                .map(numbered)
                .chain(touched.map(numbered))
                .collect(),
        )
    };
    let restored = reversal.after.iter();
    let stored = read(&mut restored.map(|it| (it.origin.unwrap_or(usize::MAX), &it.row)));
    let mut versions = read(&mut reversal.before.iter().enumerate());
    let origins = BTreeMap::from_iter(stored.iter().map(|it| it.row.address.row).zip(0..));
    for version in &mut versions {
        version.origin = origins.get(&version.row.address.row).copied();
        cx.note_changes(version.origin.map(|it| &stored[it]), version);
    }
    cx.steps(&stored, &versions, kind)
}

fn add_removals<C>(stored: &[Version<C>], versions: &[Version<C>], found: &mut Findings<'_, C>) {
    let kept = versions.iter().filter_map(|version| version.origin);
    if kept.clone().count() < stored.len() {
        let kept = BTreeSet::from_iter(kept);
        let removed = (0..stored.len()).filter(|it| !kept.contains(it));
        found.extend(removed.map(|it| Finding::at(Action::Removed, stored[it].from)));
    }
}

/// The instants at which a key stops existing.
fn endings<C>(versions: &[Version<C>]) -> impl DoubleEndedIterator<Item = Time> {
    versions.iter().enumerate().filter_map(|(index, version)| {
        let (end, next) = (version.to?, versions.get(index + 1));
        (!version.deleted && next.is_none_or(|it| it.deleted || it.from > end)).then_some(end)
    })
}

/// The last instant at which the load ends the key.
fn deletion<C>(stored: &[Version<C>], versions: &[Version<C>]) -> Option<Time> {
    let is_live = versions.last().is_some_and(Version::is_live);
    let erased = stored.last().filter(|old| old.is_live() && !is_live);
    let known = BTreeSet::from_iter(endings(stored));
    endings(versions)
        .rfind(|end| !known.contains(end))
        .or(erased.map(|old| old.from))
}
