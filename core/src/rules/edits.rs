//! The edits to one key's rows in one table.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::data::row::{Cell, Row};
use crate::data::time::{INFINITY, Time};
use crate::rules::context::Context;
use crate::rules::host::Host;

/// A key's rows before and after. A row before that no row after stems from is deleted.
#[derive(Clone, Debug)]
pub struct KeyEdits<C> {
    pub before: Vec<Row<C>>,
    pub after: Vec<EditedRow<C>>,
    /// If set, these are only the versions that start, or the events that lie, later than this. The others stay.
    pub newer_than: Option<Time>,
}

#[derive(Clone, Debug)]
pub struct EditedRow<C> {
    pub row: Row<C>,
    /// The row before that this one is, or `None` if it is new.
    pub origin: Option<usize>,
    /// The columns in which it differs from its origin.
    pub changed: Vec<usize>,
}

impl<C> EditedRow<C> {
    /// A row that is new, or is its origin unchanged.
    pub fn new(row: Row<C>, origin: Option<usize>) -> Self {
        Self {
            row,
            origin,
            changed: Vec::new(),
        }
    }
}

pub struct Update<'a, C> {
    pub old: &'a Row<C>,
    pub new: &'a Row<C>,
    pub changed: &'a [usize],
}

/// The edits to one key: in the target, and in the event log or the notes.
#[derive(Clone, Debug)]
pub struct Decision<C> {
    pub target: KeyEdits<C>,
    pub log: KeyEdits<C>,
}

impl<C> Default for KeyEdits<C> {
    fn default() -> Self {
        Self::whole(Vec::new(), Vec::new())
    }
}

impl<C> KeyEdits<C> {
    pub fn whole(before: Vec<Row<C>>, after: Vec<EditedRow<C>>) -> Self {
        Self {
            before,
            after,
            newer_than: None,
        }
    }
}

impl<C> Default for Decision<C> {
    fn default() -> Self {
        KeyEdits::default().into()
    }
}

impl<C> From<KeyEdits<C>> for Decision<C> {
    fn from(target: KeyEdits<C>) -> Self {
        Self {
            target,
            log: KeyEdits::default(),
        }
    }
}

impl<C: Cell> Decision<C> {
    /// Removes all of a key's versions and events. An "unknown member" stays.
    pub fn erasing<H: Host<Cell = C>>(
        cx: &Context<'_, H>,
        mut stored: Vec<Row<C>>,
        logged: Vec<Row<C>>,
    ) -> Self {
        cx.keep_versions(&mut stored, None);
        let emptied = |before| KeyEdits::whole(before, Vec::new());
        Self {
            target: emptied(stored),
            log: emptied(logged),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.target.is_empty() && self.log.is_empty()
    }
}

impl<C: Cell> KeyEdits<C> {
    /// Keeps every row as it is.
    pub fn keeping(rows: Vec<Row<C>>) -> Self {
        let kept = |(origin, row): (usize, &Row<C>)| EditedRow::new(row.clone(), Some(origin));
        let after = rows.iter().enumerate().map(kept).collect();
        Self::whole(rows, after)
    }

    pub fn is_empty(&self) -> bool {
        self.before.len() == self.after.len()
            && self
                .after
                .iter()
                .all(|it| it.origin.is_some() && it.changed.is_empty())
    }

    fn made_to(
        self,
        mut rows: Vec<Row<C>>,
        time_of: impl Fn(&Row<C>) -> Option<Time>,
    ) -> Vec<Row<C>> {
        if self.is_empty() {
            return rows;
        }
        rows.retain(|row| self.newer_than.is_some() && time_of(row) <= self.newer_than);
        rows.extend(self.after.into_iter().map(|it| it.row));
        rows
    }

    /// A row that holds the key.
    pub fn any_row(&self) -> Option<&Row<C>> {
        self.before
            .first()
            .or(self.after.first().map(|edited| &edited.row))
    }

    pub fn has_deletes(&self) -> bool {
        self.after.iter().filter(|it| it.origin.is_some()).count() < self.before.len()
    }

    pub fn deletes(&self) -> impl Iterator<Item = &Row<C>> {
        let mut kept = vec![false; self.before.len()];
        for origin in self.after.iter().filter_map(|edited| edited.origin) {
            kept[origin] = true;
        }
        self.before
            .iter()
            .zip(kept)
            .filter(|(_, kept)| !kept)
            .map(|(row, _)| row)
    }

    pub fn updates(&self) -> impl Iterator<Item = Update<'_, C>> {
        let changed = self
            .after
            .iter()
            .filter(|edited| !edited.changed.is_empty());
        changed.filter_map(|edited| {
            Some(Update {
                old: &self.before[edited.origin?],
                new: &edited.row,
                changed: &edited.changed,
            })
        })
    }

    pub fn inserts(&self) -> impl Iterator<Item = &Row<C>> {
        self.after
            .iter()
            .filter(|edited| edited.origin.is_none())
            .map(|edited| &edited.row)
    }
}

impl<H: Host> Context<'_, H> {
    /// Keeps those of a key's stored rows that edits with this [`KeyEdits::newer_than`] are about.
    pub fn keep_versions(&self, rows: &mut Vec<Row<H::Cell>>, newer_than: Option<Time>) {
        rows.retain(|row| {
            !self.is_placeholder(row) && (newer_than.is_none() || self.start(row) > newer_than)
        });
    }

    /// The same for its logged rows.
    pub fn keep_logged(&self, rows: &mut Vec<Row<H::Cell>>, newer_than: Option<Time>) {
        rows.retain(|row| newer_than.is_none() || self.logged_time(row) > newer_than);
    }

    pub(crate) fn logged_time(&self, row: &[H::Cell]) -> Option<Time> {
        self.time(&row[self.binding.log.as_ref()?.time])
    }

    /// A key's versions once some of them are edited.
    pub fn edited(&self, rows: Vec<Row<H::Cell>>, edits: KeyEdits<H::Cell>) -> Vec<Row<H::Cell>> {
        edits.made_to(rows, |row| self.start(row))
    }

    /// The same for its logged rows.
    pub fn edited_log(
        &self,
        rows: Vec<Row<H::Cell>>,
        edits: KeyEdits<H::Cell>,
    ) -> Vec<Row<H::Cell>> {
        edits.made_to(rows, |row| self.logged_time(row))
    }

    /// For each of a target's updates, the round in which to write it.
    ///
    /// Versions shrink before others grow, and a start is vacated before it is taken. So with deletes
    /// first and inserts last, no unique or exclusion constraint sees an overlap on the way.
    pub fn update_rounds(&self, edits: &KeyEdits<H::Cell>) -> Vec<usize> {
        let start = |row: &Row<H::Cell>| self.start(row).unwrap_or(INFINITY);
        let reach = |row: &Row<H::Cell>| {
            (
                self.stored_end(row).unwrap_or(INFINITY),
                self.is_current
                    .as_ref()
                    .is_some_and(|flag| flag.is_set(row)),
            )
        };
        let moves: BTreeMap<Time, Time> = edits
            .updates()
            .map(|it| (start(it.old), start(it.new)))
            .filter(|(old, new)| old != new)
            .collect();
        let round = |update: Update<'_, H::Cell>| {
            let grows =
                start(update.new) < start(update.old) || reach(update.new) > reach(update.old);
            let chain =
                std::iter::successors(Some(start(update.new)), |taken| moves.get(taken).copied());
            let waits = chain.take(moves.len() + 1).count() - 1;
            if waits > 0 { 1 + waits } else { grows.into() }
        };
        let rounds: Vec<usize> = edits.updates().map(round).collect();
        if self.binding.marks.valid_to.is_none()
            || rounds.iter().filter(|&&round| round > 0).count() < 2
        {
            return rounds;
        }
        let span = |row| start(row)..reach(row).0;
        let spans = edits.updates().map(|it| (span(it.old), span(it.new)));
        after_those_in_the_way(&spans.collect::<Vec<_>>(), rounds.clone()).unwrap_or(rounds)
    }
}

/// A version can give way at one end as it grows at the other. This delays each growing one until those
/// whose old spans it enters have moved. `None` if they wait for each other, as when two trade places.
fn after_those_in_the_way(
    spans: &[(Range<Time>, Range<Time>)],
    mut rounds: Vec<usize>,
) -> Option<Vec<usize>> {
    let mut growing: Vec<usize> = (0..spans.len()).filter(|&it| rounds[it] > 0).collect();
    growing.sort_by_key(|&it| spans[it].0.start);
    // One sweep there and back settles versions that keep their order, and the second confirms it.
    for _ in 0..2 {
        let mut is_settled = true;
        for &mover in growing.iter().chain(growing.iter().rev()) {
            let new = &spans[mover].1;
            let first = growing.partition_point(|&it| spans[it].0.end <= new.start);
            for &other in growing[first..]
                .iter()
                .take_while(|&&it| spans[it].0.start < new.end)
            {
                if other != mover && rounds[mover] <= rounds[other] {
                    rounds[mover] = rounds[other] + 1;
                    is_settled = false;
                }
            }
        }
        if is_settled {
            return Some(rounds);
        }
    }
    None
}
