//! A table that has revisions, and what one of them can say.

use crate::binding::{Binding, RevisionColumns};
use crate::data::canonical::{self, Tag};
use crate::data::row::{Cell, Row};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::edits::{Decision, KeyEdits};
use crate::rules::host::Host;

/// Counts a dimension's batches and calls, from 1.
pub type BatchNumber = i32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Target,
    /// The event log, or the notes.
    Log,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Target, Self::Log];

    pub fn of<C>(self, decision: &Decision<C>) -> &KeyEdits<C> {
        match self {
            Self::Target => &decision.target,
            Self::Log => &decision.log,
        }
    }

    /// A decision that edits this table alone.
    pub fn decision<C>(self, edits: KeyEdits<C>) -> Decision<C> {
        match self {
            Self::Target => edits.into(),
            Self::Log => Decision {
                log: edits,
                ..Decision::default()
            },
        }
    }
}

/// What a batch did to a row. The numbers are stored, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// It is new. The revision holds its key and start alone.
    Added = 1,
    /// Only its end and the columns that go with that changed. The revision holds those, as they were.
    Ended = 2,
    /// [`Action::Ended`] and [`Action::Added`] in one, which is all that most keys ever need.
    Succeeded = 3,
    /// The revision holds the whole row as it was, and the start that it has now.
    Changed = 4,
    /// The revision holds the whole row.
    Removed = 5,
}

impl Action {
    pub const ALL: [Self; 5] = [
        Self::Added,
        Self::Ended,
        Self::Succeeded,
        Self::Changed,
        Self::Removed,
    ];

    pub fn holds_whole_row(self) -> bool {
        matches!(self, Self::Changed | Self::Removed)
    }

    /// Whether it holds a row's old end, and none of its values.
    pub fn holds_end(self) -> bool {
        matches!(self, Self::Ended | Self::Succeeded)
    }

    /// Whether it left a new or rewritten row, at [`RevisionColumns::start`].
    pub fn leaves_row(self) -> bool {
        matches!(self, Self::Added | Self::Succeeded | Self::Changed)
    }
}

/// What tells a key's rows apart, unless they are logged at one time or damaged.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub start: Option<Time>,
    /// Canonical bytes. Only sightings have one.
    record_source: Vec<u8>,
}

/// The columns that have a part in one table's revisions.
#[derive(Clone, Debug)]
pub struct RevisedTable {
    pub side: Side,
    pub(super) own: RevisionColumns,
    /// The column of a version's start, or of a logged row's time.
    pub(super) start: usize,
    pub(super) record_source: Option<usize>,
    pub(super) valid_to: Option<usize>,
    /// A whole row.
    pub(super) stored: Vec<usize>,
    /// What ending a version changes.
    pub(super) ending: Vec<usize>,
    /// What a revision holds of a version that was ended.
    pub(super) kept_of_ended: Vec<usize>,
    /// What taking back an edit sets, in a row that is still there.
    pub(super) restored: Vec<usize>,
    /// The same, in one that was only ended.
    pub(super) restored_of_ended: Vec<usize>,
}

impl RevisedTable {
    /// For writing revisions and for undo, which leaves alone the columns that no load writes.
    pub fn of_target(binding: &Binding) -> Self {
        let marks = &binding.marks;
        let ending = [
            marks.valid_to,
            marks.is_current,
            marks.last_run_id,
            marks.updated_at,
        ];
        let ending = Vec::from_iter(ending.into_iter().flatten());
        let stored = binding.writable();
        // Under another layout, a column that no load writes now may be one that ending a version changes.
        let unmanaged = binding.unmanaged.iter().filter(|it| stored.contains(it));
        let kept_of_ended = Vec::from_iter(ending.iter().chain(unmanaged).copied());
        Self {
            side: Side::Target,
            own: binding.revision_columns,
            start: marks.valid_from,
            record_source: marks.record_source,
            valid_to: marks.valid_to,
            stored,
            kept_of_ended,
            restored: binding.managed.clone(),
            restored_of_ended: ending.clone(),
            ending,
        }
    }

    /// The same for either table. `None` for a log that the binding has no use for.
    pub fn new(binding: &Binding, side: Side) -> Option<Self> {
        match side {
            Side::Target => Some(Self::of_target(binding)),
            Side::Log => binding.log.as_ref().map(|log| Self {
                side,
                own: binding.revision_columns,
                start: log.time,
                record_source: None,
                valid_to: None,
                stored: log.columns.clone(),
                ending: Vec::new(),
                kept_of_ended: Vec::new(),
                restored: log.columns.clone(),
                restored_of_ended: Vec::new(),
            }),
        }
    }

    /// A trigger may set any column that the timeline does not rest on, even as a version is ended.
    pub fn beside_triggers(mut self, binding: &Binding) -> Self {
        let essential = binding.essential();
        let is_free = |it: &&usize| !essential.contains(it) && !self.ending.contains(it);
        self.kept_of_ended
            .extend(self.stored.iter().filter(is_free));
        self
    }

    /// For showing what the table held, in all its columns.
    pub fn for_reading(self) -> Self {
        Self {
            restored: self.stored.clone(),
            restored_of_ended: self.stored.clone(),
            ..self
        }
    }

    /// Every column of a revision.
    pub fn columns(&self) -> Vec<usize> {
        [&self.stored[..], &self.own.all()].concat()
    }

    /// The columns that these revisions have values in.
    pub fn columns_of<C: Cell>(&self, revisions: &[Row<C>]) -> Vec<usize> {
        let (mut columns, mut empty) = (self.columns(), self.columns());
        for revision in revisions {
            empty.retain(|&column| revision[column].is_null());
        }
        columns.retain(|column| !empty.contains(column));
        columns
    }

    pub fn batch_of(&self, revision: &[impl Cell]) -> BatchNumber {
        integer(&revision[self.own.batch]).unwrap_or_default()
    }

    pub fn number_of(&self, revision: &[impl Cell]) -> i32 {
        integer(&revision[self.own.number]).unwrap_or_default()
    }

    pub fn start_of<H: Host>(&self, cx: &Context<'_, H>, row: &[H::Cell]) -> Option<Time> {
        cx.time(&row[self.start])
    }

    pub fn sort<H: Host>(&self, cx: &Context<'_, H>, rows: &mut [Row<H::Cell>]) {
        rows.sort_by_key(|row| self.start_of(cx, row));
    }

    /// The starts of the rows that a revision is about: where one was, and where one was left.
    pub(super) fn starts<H: Host>(
        &self,
        cx: &Context<'_, H>,
        revision: &[H::Cell],
    ) -> impl Iterator<Item = Option<Time>> {
        let action = self.action_of(revision);
        let old = (action != Some(Action::Added)).then_some(self.start);
        let new = action
            .is_some_and(Action::leaves_row)
            .then_some(self.own.start);
        old.into_iter().chain(new).map(|it| cx.time(&revision[it]))
    }

    /// Of the key's rows as the batch left them. Only one of a key's revisions in a batch has it.
    pub fn fingerprint_in(&self, revision: &[impl Cell]) -> Option<i32> {
        integer(&revision[self.own.fingerprint])
    }

    pub(super) fn action_of(&self, revision: &[impl Cell]) -> Option<Action> {
        let number = integer(&revision[self.own.action])?;
        Action::ALL.into_iter().find(|&it| it as i32 == number)
    }

    /// Where a row is, or where the row was that a revision is about.
    pub(super) fn place<H: Host>(&self, cx: &Context<'_, H>, row: &[H::Cell]) -> Place {
        Place {
            start: cx.time(&row[self.start]),
            record_source: (self.record_source)
                .map_or(Vec::new(), |column| row[column].canonical().to_vec()),
        }
    }

    /// Where the row is that a revision left.
    pub(super) fn place_left<H: Host>(&self, cx: &Context<'_, H>, revision: &[H::Cell]) -> Place {
        Place {
            start: cx.time(&revision[self.own.start]),
            ..self.place(cx, revision)
        }
    }

    pub(super) fn same_record_source<C: Cell>(&self, a: &[C], b: &[C]) -> bool {
        self.record_source.is_none_or(|it| a[it].same(&b[it]))
    }
}

fn integer(cell: &impl Cell) -> Option<i32> {
    canonical::as_i64(cell.canonical(), Tag::Integer)?
        .try_into()
        .ok()
}
