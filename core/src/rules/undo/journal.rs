//! The before-images of a load, one entry for each key that it edited.
//!
//! Values are kept as text, which survives a dump, a rename and a wider type.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::retype::Retyped;
use super::{Fill, Slot};
use crate::binding::state::Shape;
use crate::binding::{Binding, Role};
use crate::data::canonical;
use crate::data::hash::with_joined;
use crate::data::row::{Cell, Row};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::edits::{Decision, EditedRow, KeyEdits};
use crate::rules::host::Host;
use crate::{Code, Error, Field, Result, Spec};

type Text = Option<String>;

/// Columns, by their position in [`Slot::columns`], with their old values.
type Image = Vec<(usize, Text)>;

/// The key, then how to take back its edits in the target and in the event log. Stored as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry(
    Vec<Text>,
    Option<Side>,
    #[serde(default, skip_serializing_if = "Option::is_none")] Option<Side>,
);

/// A fingerprint of the key's rows after the load, its edits unless it had no rows before, and their
/// [`KeyEdits::newer_than`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Side(
    u64,
    #[serde(default, skip_serializing_if = "Option::is_none")] Option<Box<Edits>>,
    #[serde(default, skip_serializing_if = "Option::is_none")] Option<Time>,
);

/// The rows that a load added and those that it changed, by their rank in fingerprint order, and
/// the rows that it removed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Edits(Vec<usize>, Vec<(usize, Image)>, Vec<Image>);

impl Entry {
    /// The bytes of its values.
    pub fn text_bytes(&self) -> usize {
        let edits = [&self.1, &self.2]
            .into_iter()
            .flatten()
            .flat_map(|side| &side.1);
        let images = edits.flat_map(|edits| edits.1.iter().map(|(_, image)| image).chain(&edits.2));
        let texts = images.flatten().map(|(_, text)| text).chain(&self.0);
        texts
            .map(|text| text.as_ref().map_or(0, String::len) + size_of::<Text>())
            .sum()
    }
}

/// Writes and reads the entries of one load.
#[derive(Default)]
pub struct Journal {
    /// For each of the slot's columns, its position in the binding at hand.
    positions: Vec<Option<usize>>,
    checked: Vec<usize>,
    checked_in_log: Vec<usize>,
    stored: Vec<usize>,
    logged: Vec<usize>,
    retyped: Vec<Retyped>,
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
}

impl Binding {
    /// The columns that the timeline rests on, which a trigger must leave as they are written.
    pub fn essential(&self) -> Vec<usize> {
        let is_essential = |column: &usize| match self.columns[*column].role {
            Role::Key
            | Role::VersionId
            | Role::ValidFrom
            | Role::ValidTo
            | Role::IsCurrent
            | Role::IsDeleted
            | Role::IsInferred
            | Role::RowHash => true,
            _ => self.compared.contains(column) || *column == self.marks.valid_from,
        };
        self.managed.iter().copied().filter(is_essential).collect()
    }
}

/// A fingerprint of some rows in these columns, whatever their order.
pub fn fingerprint<'a, C: Cell + 'a>(
    columns: &[usize],
    rows: impl Iterator<Item = &'a Row<C>>,
) -> u64 {
    ranked(rows.map(|row| hash_row(columns, row))).0
}

fn hash_row<C: Cell>(columns: &[usize], row: &[C]) -> u64 {
    with_joined(columns.iter().map(|&it| row[it].canonical()), xxh3_64)
}

/// The fingerprint of rows with these hashes, and their positions in the order of those.
fn ranked(hashes: impl IntoIterator<Item = u64>) -> (u64, smallvec::SmallVec<[(u64, usize); 4]>) {
    let mut order = smallvec::SmallVec::new();
    hashes
        .into_iter()
        .for_each(|hash| order.push((hash, order.len())));
    order.sort_unstable();
    (
        order
            .iter()
            .fold(0, |sum: u64, (hash, _)| sum.wrapping_add(*hash)),
        order,
    )
}

impl Journal {
    /// Fails if a column that the load wrote is gone. `shape` is the one that the load left.
    pub fn new(binding: &Binding, slot: &Slot, shape: Option<&Shape>) -> Result<Self> {
        let names: Vec<_> = binding.columns.iter().map(|it| it.name.clone()).collect();
        Self::under_names(binding, &names, slot, shape)
    }

    /// Like [`Journal::new`], where the load knew the binding's columns by these names.
    pub fn under_names(
        binding: &Binding,
        names: &[String],
        slot: &Slot,
        shape: Option<&Shape>,
    ) -> Result<Self> {
        // An unstored copy of a source column can share its name with one of the target's.
        let position = |(index, name): (usize, &String)| {
            let repeats = slot.columns[..index]
                .iter()
                .filter(|earlier| *earlier == name)
                .count();
            (0..binding.columns.len())
                .filter(|&column| names[column] == *name)
                .nth(repeats)
        };
        let positions: Vec<_> = slot.columns.iter().enumerate().map(position).collect();
        let resolve = |columns: &[usize]| -> Result<Vec<usize>> {
            let resolve = |&column: &usize| {
                positions.get(column).copied().flatten().ok_or_else(|| {
                    let name = slot.columns.get(column).map_or("", String::as_str);
                    Error::new(
                        Code::RowsChanged,
                        format!("column \"{name}\" has been dropped or renamed since the load"),
                    )
                })
            };
            columns.iter().map(resolve).collect()
        };
        let retyped = |(index, position): (usize, &Option<usize>)| {
            let now = &binding.columns[(*position)?];
            let was = match slot.types.get(index) {
                Some((ty, labels)) => (ty, labels.as_slice()),
                None => (&shape?.column(&now.name)?.ty, &[][..]),
            };
            Retyped::new((*position)?, was, (&now.ty, &now.labels))
        };
        Ok(Self {
            retyped: positions.iter().enumerate().filter_map(retyped).collect(),
            checked: resolve(&slot.checked)?,
            checked_in_log: resolve(&slot.checked_in_log)?,
            stored: binding.writable(),
            logged: binding.logged(),
            positions,
        })
    }

    /// The entry for a key's edits, or `None` if there are none.
    pub fn record<H: Host>(
        &self,
        cx: &Context<'_, H>,
        decision: &Decision<H::Cell>,
    ) -> Result<Option<Entry>> {
        let edited = [&decision.target, &decision.log]
            .into_iter()
            .find(|revision| !revision.is_empty());
        let Some(row) = edited.and_then(KeyEdits::any_row) else {
            return Ok(None);
        };
        let key = key_columns(cx.binding)
            .into_iter()
            .map(|column| text(cx, column, row))
            .collect::<Result<_>>()?;
        let target = side(cx, &decision.target, &self.checked, &self.stored)?;
        Ok(Some(Entry(
            key,
            target,
            side(cx, &decision.log, &self.checked_in_log, &self.logged)?,
        )))
    }

    /// The share of a [`Fill`] that these rows have.
    pub fn fill<'r, H: Host<Cell: 'r>>(
        &self,
        cx: &Context<'_, H>,
        stored: impl Iterator<Item = &'r Row<H::Cell>>,
        logged: impl Iterator<Item = &'r Row<H::Cell>>,
    ) -> Result<Fill> {
        let mut fill = Fill::default();
        for row in stored {
            fill += Fill(self.old_hash(cx, &self.checked, row)?, 0);
        }
        for row in logged {
            fill += Fill(0, self.old_hash(cx, &self.checked_in_log, row)?);
        }
        Ok(fill)
    }

    /// The edits that take an entry back, given the key's rows as they are now.
    pub fn reverse<H: Host>(
        &self,
        cx: &Context<'_, H>,
        entry: &Entry,
        stored: Vec<Row<H::Cell>>,
        mut logged: Vec<Row<H::Cell>>,
    ) -> Result<Decision<H::Cell>> {
        cx.keep_logged(&mut logged, entry.2.as_ref().and_then(|side| side.2));
        Ok(Decision {
            target: self.reverse_target(cx, entry, stored)?,
            log: self.reverse_side(cx, entry, &entry.2, logged, &self.checked_in_log)?,
        })
    }

    pub fn reverse_target<H: Host>(
        &self,
        cx: &Context<'_, H>,
        entry: &Entry,
        mut stored: Vec<Row<H::Cell>>,
    ) -> Result<KeyEdits<H::Cell>> {
        cx.keep_versions(&mut stored, entry.1.as_ref().and_then(|side| side.2));
        self.reverse_side(cx, entry, &entry.1, stored, &self.checked)
    }

    fn reverse_side<H: Host>(
        &self,
        cx: &Context<'_, H>,
        entry: &Entry,
        side: &Option<Side>,
        rows: Vec<Row<H::Cell>>,
        checked: &[usize],
    ) -> Result<KeyEdits<H::Cell>> {
        let Some(Side(expected, edits, floor)) = side else {
            return Ok(KeyEdits::default());
        };
        let all_added = Edits((0..rows.len()).collect(), Vec::new(), Vec::new());
        let Edits(added, changed, removed) = edits.as_deref().unwrap_or(&all_added);
        let hashes = rows.iter().map(|row| self.old_hash(cx, checked, row));
        let (found, order) = ranked(hashes.collect::<Result<Vec<_>>>()?);
        let ranks = added.iter().chain(changed.iter().map(|(rank, _)| rank));
        if found != *expected || ranks.max().is_some_and(|&rank| rank >= order.len()) {
            let message = format!(
                "the rows of key {} have changed since the load",
                cx.show_key(&self.key(cx, entry)?)
            );
            return Err(Error::new(Code::RowsChanged, message).hint(
                "Put them back as the load left them, or correct the history with another load.",
            ));
        }
        let mut revision = KeyEdits {
            newer_than: *floor,
            ..KeyEdits::keeping(rows)
        };
        for (rank, image) in changed {
            let revised = &mut revision.after[order[*rank].1];
            revised.changed = self.restore(cx, image, &mut revised.row)?;
        }
        for rank in added {
            revision.after[order[*rank].1].origin = None;
        }
        revision.after.retain(|revised| revised.origin.is_some());
        for image in removed {
            let mut row = cx.empty_row();
            self.restore(cx, image, &mut row)?;
            revision.after.push(EditedRow::new(row, None));
        }
        Ok(revision)
    }

    /// Writes an image over a row, and returns the columns written.
    fn restore<H: Host>(
        &self,
        cx: &Context<'_, H>,
        image: &Image,
        row: &mut [H::Cell],
    ) -> Result<Vec<usize>> {
        let surviving = image
            .iter()
            .filter_map(|(column, text)| Some(((*self.positions.get(*column)?)?, text)));
        surviving
            .map(|(column, text)| {
                self.cell(cx, column, text)
                    .map(|cell| row[column] = cell)
                    .map(|()| column)
            })
            .collect()
    }

    /// A row's hash in the types that its columns had.
    fn old_hash<H: Host>(
        &self,
        cx: &Context<'_, H>,
        columns: &[usize],
        row: &[H::Cell],
    ) -> Result<u64> {
        if self.retyped.is_empty() {
            return Ok(hash_row(columns, row));
        }
        let mut bytes = Vec::new();
        for &column in columns {
            match self.retyped.iter().find(|it| it.column == column) {
                Some(retyped) => bytes.extend(retyped.old_bytes(cx, &row[column])?),
                None => bytes.extend(row[column].canonical()),
            }
        }
        Ok(xxh3_64(&bytes))
    }

    fn cell<H: Host>(&self, cx: &Context<'_, H>, column: usize, text: &Text) -> Result<H::Cell> {
        let (binding, retyped) = (
            cx.binding,
            self.retyped.iter().find(|it| it.column == column),
        );
        match (text, retyped) {
            (None, _) => Ok(H::Cell::NULL),
            (Some(text), None) => cx.host.parse(column, text),
            (Some(text), Some(retyped)) => cx.host.parse(
                column,
                &retyped.new_text(text, &binding.columns[column].ty, &binding.zone),
            ),
        }
    }

    /// A row that holds an entry's key.
    pub fn key<H: Host>(&self, cx: &Context<'_, H>, entry: &Entry) -> Result<Row<H::Cell>> {
        let mut row = cx.empty_row();
        for (column, text) in key_columns(cx.binding).into_iter().zip(&entry.0) {
            row[column] = self.cell(cx, column, text)?;
        }
        Ok(row)
    }

    /// For finding a key in a load's entries, which works even where its other columns are gone.
    pub fn of_keys(binding: &Binding, slot: &Slot) -> Self {
        let was = |name: &String| {
            slot.types
                .get(slot.columns.iter().position(|it| it == name)?)
        };
        let retyped = |&column: &usize| {
            let now = &binding.columns[column];
            let (ty, labels) = was(&now.name)?;
            Retyped::new(column, (ty, labels), (&now.ty, &now.labels))
        };
        Self {
            retyped: binding.key.iter().filter_map(retyped).collect(),
            ..Self::default()
        }
    }
}

/// In table order, which a spec that lists its key in another order does not change.
fn key_columns(binding: &Binding) -> smallvec::SmallVec<[usize; 4]> {
    let mut columns = smallvec::SmallVec::from_slice(&binding.key);
    columns.sort();
    columns
}

fn text<H: Host>(cx: &Context<'_, H>, column: usize, row: &[H::Cell]) -> Result<Text> {
    match canonical::as_bool(row[column].canonical()) {
        Some(is_true) => Ok(Some(if is_true { "t" } else { "f" }.to_owned())),
        None if row[column].is_null() => Ok(None),
        None => cx.host.text(column, &row[column]).map(Some),
    }
}

fn side<H: Host>(
    cx: &Context<'_, H>,
    revision: &KeyEdits<H::Cell>,
    checked: &[usize],
    stored: &[usize],
) -> Result<Option<Side>> {
    if revision.is_empty() {
        return Ok(None);
    }
    let image = |columns: &[usize], row: &Row<H::Cell>| -> Result<Image> {
        columns
            .iter()
            .map(|&column| Ok((column, text(cx, column, row)?)))
            .collect()
    };
    let (sum, order) = ranked(revision.after.iter().map(|it| hash_row(checked, &it.row)));
    // The stored array can leave out only its last fields, so a floor needs edits before it.
    if revision.before.is_empty() && revision.newer_than.is_none() {
        return Ok(Some(Side(sum, None, None)));
    }
    let (mut added, mut changed) = (Vec::new(), Vec::new());
    for (rank, (_, position)) in order.into_iter().enumerate() {
        let revised = &revision.after[position];
        match revised.origin {
            None => added.push(rank),
            Some(_) if revised.changed.is_empty() => {}
            Some(origin) => {
                changed.push((rank, image(&revised.changed, &revision.before[origin])?))
            }
        }
    }
    let mut removed: Vec<_> = revision
        .deletes()
        .map(|row| image(stored, row))
        .collect::<Result<_>>()?;
    // A store gives logged rows in any order.
    removed.sort();
    Ok(Some(Side(
        sum,
        Some(Box::new(Edits(added, changed, removed))),
        revision.newer_than,
    )))
}
