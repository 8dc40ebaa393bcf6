//! From a key's revisions in one batch to the edits that take them back.

use std::collections::{BTreeMap, HashMap};

use super::fingerprint::hash_row;
use super::table::{Action, Place, RevisedTable};
use crate::data::row::{Cell, Row, copy};
use crate::rules::context::Context;
use crate::rules::edits::{EditedRow, KeyEdits};
use crate::rules::host::Host;

/// A place at which a batch left rows.
struct Left<'r, C> {
    /// The positions of the rows that are there now.
    rows: Vec<usize>,
    /// What some of them were before. The others are new.
    changed: Vec<&'r Row<C>>,
}

impl RevisedTable {
    /// `rows` are the key's as the batch left them, or at least all from the first start that it touched.
    pub fn reverse<H: Host>(
        &self,
        cx: &Context<'_, H>,
        rows: Vec<Row<H::Cell>>,
        revisions: &[Row<H::Cell>],
    ) -> KeyEdits<H::Cell> {
        let mut left: BTreeMap<Place, Left<'_, H::Cell>> = BTreeMap::new();
        let (mut ended, mut gone) = (BTreeMap::new(), Vec::new());
        for revision in revisions {
            let Some(action) = self.action_of(revision) else {
                continue;
            };
            if action.holds_end() {
                ended.insert(self.place(cx, revision), revision);
            }
            if action.leaves_row() {
                let place = left.entry(self.place_left(cx, revision)).or_insert(Left {
                    rows: Vec::new(),
                    changed: Vec::new(),
                });
                (place.changed).extend((action == Action::Changed).then_some(revision));
            }
            gone.extend((action == Action::Removed).then_some(revision));
        }

        let mut after = Vec::with_capacity(rows.len());
        for (position, row) in rows.iter().enumerate() {
            let place = self.place(cx, row);
            match (left.get_mut(&place), ended.get(&place)) {
                (Some(left), _) => left.rows.push(position),
                (None, Some(old)) => after.push(self.with_old_end(&rows, position, old)),
                (None, None) => after.push(EditedRow::new(row.clone(), Some(position))),
            }
        }
        for place in left.into_values() {
            for (old, position) in self.pair(cx, &rows, place) {
                match position {
                    Some(position) => after.push(restored(&rows, position, old, &self.restored)),
                    None => gone.push(old),
                }
            }
        }
        after.extend(gone.into_iter().map(|old| {
            let mut row = cx.empty_row();
            copy(&self.stored, old, &mut row);
            EditedRow::new(row, None)
        }));
        after.sort_by_key(|it| cx.time(&it.row[self.start]));
        KeyEdits::whole(rows, after)
    }

    fn with_old_end<C: Cell>(&self, rows: &[Row<C>], position: usize, old: &[C]) -> EditedRow<C> {
        let is_held = |&&column: &&usize| Some(column) == self.valid_to || !old[column].is_null();
        let columns = Vec::from_iter(self.restored_of_ended.iter().filter(is_held).copied());
        restored(rows, position, old, &columns)
    }

    /// Gives each old row the position of the row that it became, unless that has been deleted by hand.
    fn pair<'r, H: Host>(
        &self,
        cx: &Context<'_, H>,
        rows: &[Row<H::Cell>],
        place: Left<'r, H::Cell>,
    ) -> Vec<(&'r Row<H::Cell>, Option<usize>)> {
        // Rows that stayed as they were are paired first, so that none is taken for another's.
        let mut alike: HashMap<u64, Vec<usize>> = HashMap::new();
        for &position in place.rows.iter().filter(|_| place.rows.len() > 1) {
            let hash = hash_row(&self.stored, &rows[position]);
            alike.entry(hash).or_default().push(position);
        }
        let twin = |old: &'r Row<H::Cell>| {
            let twins = alike.get_mut(&hash_row(&self.stored, old));
            (old, twins.and_then(Vec::pop))
        };
        let mut pairs = Vec::from_iter(place.changed.into_iter().map(twin));
        let mut free = match place.rows.len() {
            0 | 1 => place.rows,
            _ => alike.into_values().flatten().collect(),
        };
        free.sort_unstable();
        for (old, position) in pairs.iter_mut().filter(|(_, it)| it.is_none()) {
            let distance = |&index: &usize| {
                let differs = |&column: &usize| !old[column].same(&rows[free[index]][column]);
                let has_other_id = cx.binding.marks.version_id.as_ref().is_some_and(differs);
                (
                    has_other_id,
                    self.stored.iter().filter(|it| differs(it)).count(),
                )
            };
            let nearest = (0..free.len()).min_by_key(distance);
            *position = nearest.map(|index| free.remove(index));
        }
        pairs
    }
}

fn restored<C: Cell>(
    rows: &[Row<C>],
    position: usize,
    old: &[C],
    columns: &[usize],
) -> EditedRow<C> {
    let mut edited = EditedRow::new(rows[position].clone(), Some(position));
    edited.changed = (columns.iter().copied())
        .filter(|&column| !old[column].same(&edited.row[column]))
        .collect();
    copy(&edited.changed, old, &mut edited.row);
    edited
}
