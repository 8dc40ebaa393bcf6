//! The journal of companion formats 1 and 2: chunks of JSON, with an entry for each key that a load edited.
//!
//! An entry holds old values as text, by the column's position, and knows a row by the rank of its hash.

use serde::Deserialize;

use super::slot::OldSlot;
use crate::binding::state::Shape;
use crate::binding::{Binding, Column};
use crate::data::row::{Cell, Row};
use crate::data::time::Time;
use crate::revisions::{CheckedColumn, Fingerprinter, RevisedTable, Side, Slot, renamed_labels};
use crate::rules::context::Context;
use crate::rules::edits::{EditedRow, KeyEdits};
use crate::rules::host::{Host, Spelling};
use crate::store::Environment;
use crate::{Code, Error, Result, SqlType, Value};

type Text = Option<String>;

/// Columns, by their position in [`OldSlot::columns`], with their old values.
type Image = Vec<(usize, Text)>;

/// It is stored as an array, as are the two that follow.
#[derive(Deserialize)]
pub(super) struct Entry {
    /// In the order of the target's columns.
    key: Vec<Text>,
    target: Option<TableEntry>,
    #[serde(default)]
    log: Option<TableEntry>,
}

#[derive(Deserialize)]
struct TableEntry {
    /// The sum of the hashes of the key's rows after the load.
    fingerprint: u64,
    /// Absent if the load added them all.
    #[serde(default)]
    edits: Option<Edits>,
    /// See [`KeyEdits::newer_than`].
    #[serde(default)]
    newer_than: Option<Time>,
}

/// Rows that are still there are given by their rank.
#[derive(Deserialize)]
struct Edits {
    added: Vec<usize>,
    changed: Vec<(usize, Image)>,
    removed: Vec<Image>,
}

/// A chunk's entries, each with how its values are spelled.
pub(super) fn parse(environment: &dyn Environment, json: &str) -> Result<Vec<(Entry, Spelling)>> {
    const BYTES_PER_LIST: usize = 256;
    // Format 1 has the list bare, in its session's own spelling.
    let portable = json
        .strip_prefix(r#"{"portable":"#)
        .and_then(|it| it.strip_suffix('}'));
    let (list, spelling) =
        portable.map_or((json, Spelling::Unrecorded), |it| (it, Spelling::Portable));
    environment.require_room(4 * list.len() + BYTES_PER_LIST * list.matches('[').count())?;
    let entries: Vec<Entry> = serde_json::from_str(list)
        .map_err(|_| Error::new(Code::RowsChanged, "its journal has unreadable rows"))?;
    Ok(entries.into_iter().map(|it| (it, spelling)).collect())
}

/// Reads the entries of one load.
pub(super) struct Journal {
    /// For each of the slot's columns, its position in the binding, if it is still there.
    positions: Vec<Option<usize>>,
    /// For each of the binding's columns, what it was then.
    were: Vec<Option<CheckedColumn>>,
    pub parts: Vec<JournalledTable>,
}

pub(super) struct JournalledTable {
    pub table: RevisedTable,
    pub fingerprinter: Fingerprinter,
}

impl Journal {
    /// `names` are those by which the load knew the binding's columns, and `shape` is the one that it left.
    pub fn new(
        binding: &Binding,
        names: &[String],
        old: &OldSlot,
        slot: &Slot,
        shape: Option<&Shape>,
    ) -> Result<Self> {
        // An unstored copy of a source column can share its name with one of the target's.
        let position = |(index, name): (usize, &String)| {
            let repeats = old.columns[..index].iter().filter(|it| *it == name).count();
            (0..names.len())
                .filter(|&it| names[it] == *name)
                .nth(repeats)
        };
        let positions: Vec<_> = old.columns.iter().enumerate().map(position).collect();
        let was = |(column, now): (usize, &Column)| {
            let index = positions.iter().position(|&it| it == Some(column))?;
            Some(old.column(index, shape, &now.ty))
        };
        let mut parts = Vec::new();
        for table in Side::BOTH
            .into_iter()
            .filter_map(|it| RevisedTable::new(binding, it))
        {
            let checked = &slot.recorded(table.side).checked;
            parts.push(JournalledTable {
                fingerprinter: Fingerprinter::new(binding, &table, names, checked)?,
                table: table.for_reading(),
            });
        }
        Ok(Self {
            were: binding.columns.iter().enumerate().map(was).collect(),
            positions,
            parts,
        })
    }

    /// A row that holds an entry's key.
    pub fn key<H: Host>(&self, cx: &Context<'_, H>, entry: &Entry) -> Result<Row<H::Cell>> {
        let (mut row, mut columns) = (cx.empty_row(), cx.binding.key.clone());
        columns.sort_unstable();
        for (column, text) in columns.into_iter().zip(&entry.key) {
            row[column] = self.cell(cx, column, text)?;
        }
        Ok(row)
    }

    /// What the load did to one table's rows of a key, given those that it left.
    pub fn edits<H: Host>(
        &self,
        cx: &Context<'_, H>,
        part: &JournalledTable,
        entry: &Entry,
        mut rows: Vec<Row<H::Cell>>,
    ) -> Result<Option<KeyEdits<H::Cell>>> {
        let own = match part.table.side {
            Side::Target => &entry.target,
            Side::Log => &entry.log,
        };
        let Some(own) = own else { return Ok(None) };
        let is_read = |row: &Row<_>| {
            own.newer_than.is_none() || part.table.start_of(cx, row) > own.newer_than
        };
        rows.retain(|row| !cx.is_placeholder(row) && is_read(row));
        let hash =
            |(position, row): (usize, &Row<_>)| Ok((part.fingerprinter.hash(cx, row)?, position));
        let mut ranked: Vec<_> = rows.iter().enumerate().map(hash).collect::<Result<_>>()?;
        ranked.sort_unstable();
        let changed_since = || {
            let key = self
                .key(cx, entry)
                .map_or(String::new(), |it| cx.show_key(&it));
            Error::new(
                Code::RowsChanged,
                format!("the rows of key {key} have changed since"),
            )
        };
        if ranked.iter().fold(0u64, |sum, it| sum.wrapping_add(it.0)) != own.fingerprint {
            return Err(changed_since());
        }

        let mut after = Vec::from_iter(rows.into_iter().map(|row| EditedRow::new(row, None)));
        let mut before = Vec::new();
        if let Some(edits) = &own.edits {
            let position =
                |rank: &usize| ranked.get(*rank).map(|it| it.1).ok_or_else(changed_since);
            let mut found = Vec::from_iter(after.iter().map(|it| Some(it.row.clone())));
            for (rank, image) in &edits.changed {
                let position = position(rank)?;
                if let Some(row) = &mut found[position] {
                    after[position].changed = self.restore(cx, image, row)?;
                }
            }
            for rank in &edits.added {
                found[position(rank)?] = None;
            }
            for (edited, row) in after.iter_mut().zip(found) {
                edited.origin = row.is_some().then_some(before.len());
                before.extend(row);
            }
            for image in &edits.removed {
                let mut row = cx.empty_row();
                self.restore(cx, image, &mut row)?;
                before.push(row);
            }
        }
        Ok(Some(KeyEdits {
            before,
            after,
            newer_than: own.newer_than,
        }))
    }

    /// Writes an image over a row, and returns the columns written.
    fn restore<H: Host>(
        &self,
        cx: &Context<'_, H>,
        image: &Image,
        row: &mut [H::Cell],
    ) -> Result<Vec<usize>> {
        let mut written = Vec::new();
        for (index, text) in image {
            if let Some(&Some(column)) = self.positions.get(*index) {
                row[column] = self.cell(cx, column, text)?;
                written.push(column);
            }
        }
        Ok(written)
    }

    /// A journalled text, as any widening or relabelling since would have left its value.
    fn cell<H: Host>(&self, cx: &Context<'_, H>, column: usize, text: &Text) -> Result<H::Cell> {
        let (Some(text), Some(was)) = (text, &self.were[column]) else {
            return Ok(H::Cell::NULL);
        };
        let (is, zone) = (&cx.binding.columns[column], &cx.binding.zone);
        let mut labels = renamed_labels(&was.labels, &is.labels).into_iter();
        if let Some((_, new)) = labels.find(|(old, _)| old == text) {
            return cx.host.parse(column, &new);
        }
        let is_respelled = was.ty != is.ty
            && (matches!(
                was.ty,
                SqlType::Boolean | SqlType::Char(_) | SqlType::Timestamptz(_)
            ) || (&was.ty, &is.ty) == (&SqlType::Real, &SqlType::Double));
        let old = is_respelled
            .then(|| Value::parse(text, &was.ty, zone).ok())
            .flatten();
        let new = old.and_then(|old| old.convert(&was.ty, &is.ty, zone).ok()?.text(zone));
        cx.host.parse(column, new.as_ref().unwrap_or(text))
    }
}
