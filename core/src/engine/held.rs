//! A new target's versions wait here until their parents' surrogate keys are known, so that each is written once.

use super::batch::Batch;
use super::groups::Groups;
use super::job::Job;
use super::parents::{Orphans, joined_cells};
use crate::binding::ParentColumns;
use crate::data::hash::Hash;
use crate::data::key_map::{HoldsKeyMap, OwnKeyMap};
use crate::data::row::Cell;
use crate::rules::edits::KeyEdits;
use crate::rules::parent;
use crate::store::{CellOf, Part, RowOf, Tables};
use crate::{Result, SqlType};

pub(super) struct Held<T: Tables> {
    rows: Groups<T>,
    link: ParentColumns,
    /// In the place of each key's hash, the surrogate key that its children get.
    ids: OwnKeyMap,
}

impl<T: Tables> Held<T> {
    /// `None` unless the spec has a `parent` whose keys a map can match and hold.
    pub fn new(job: &Job<T>) -> Result<Option<Self>> {
        let (binding, memory) = (&job.binding, job.limits.memory / 4);
        let ty = |column: usize| &binding.columns[column].ty;
        let is_alike = |(&named, &own): (&usize, &usize)| {
            ty(named) == ty(own) || (ty(named).is_integer() && ty(own).is_integer())
        };
        let fits = |link: &ParentColumns| {
            (ty(link.column).is_integer() || *ty(link.column) == SqlType::Uuid)
                && link.key.iter().zip(&binding.key).all(is_alike)
                && job.keys_equal_by_bytes()
                && !job.tables.nature().has_triggers
        };
        let held = |link| {
            Ok(Self {
                rows: Groups::within(job, &binding.managed, memory)?,
                link,
                ids: OwnKeyMap::new(memory),
            })
        };
        binding.parent.clone().filter(fits).map(held).transpose()
    }

    /// Takes the versions of keys that had none.
    pub fn add<'b>(
        &mut self,
        batch: &Batch<'_, 'b, T>,
        all_edits: &[&KeyEdits<CellOf<'b, T>>],
    ) -> Result<()> {
        for edits in all_edits {
            edits.inserts().for_each(|row| self.rows.put_row(row));
            let id = parent::current_id(&batch.cx, edits.inserts().cloned().collect())?;
            if let Some(row) = edits.any_row().filter(|_| !id.is_null()) {
                let (mut bytes, payload) = (Hash::default(), &id.canonical()[1..]);
                bytes[..payload.len()].copy_from_slice(payload);
                self.ids
                    .add(&joined_cells(&batch.cx.binding.key, row), bytes);
            }
        }
        Ok(())
    }

    /// Inserts them all. Those whose parents the map had no room for become orphans.
    pub fn insert(mut self, job: &Job<T>, orphans: &mut Orphans<T>) -> Result<()> {
        let (link, ids) = (&self.link, &mut self.ids);
        ids.index();
        self.rows.drain(job, |batch, groups| {
            let rows = groups.drain(..).flat_map(|it| it.rows);
            let mut rows: Vec<RowOf<'_, T>> = rows.map(|(_, row)| row).collect();
            let cx = &batch.cx;
            for row in (rows.iter_mut()).filter(|row| parent::names_parent(cx, row)) {
                match ids.map().hash_of(&joined_cells(&link.key, row)) {
                    Some(id) if cx.binding.columns[link.column].ty == SqlType::Uuid => {
                        row[link.column] = cx.hash_cell(link.column, id)?
                    }
                    Some(id) => {
                        row[link.column] =
                            cx.integer_cell(link.column, i128::from_le_bytes(id) as i64)?
                    }
                    None if !ids.is_whole() => orphans.add(row),
                    None => {}
                }
            }
            let (columns, rows) = (&cx.binding.managed, Vec::from_iter(&rows));
            job.tables.insert(Part::Target, columns, &rows).map(drop)
        })
    }
}
