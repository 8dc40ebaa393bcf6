//! After the other writes, points versions at their parents' current versions.
//!
//! It works by lookups and not by a self-join, which a distributed target could not run.

use std::collections::HashMap;
use std::ops::ControlFlow;

use super::batch::Batch;
use super::groups::{Groups, keys};
use super::job::Job;
use crate::Result;
use crate::binding::ParentColumns;
use crate::data::row::Cell;
use crate::rules::edits::Decision;
use crate::rules::parent;
use crate::store::{CellOf, Lookup, Part, RowOf, SortReason, Tables};

/// The keys whose parents may have changed.
pub(super) struct Orphans<T: Tables> {
    keys: Groups<T>,
    link: ParentColumns,
    pub seeks_children: bool,
}

impl<T: Tables> Orphans<T> {
    /// `None` unless the spec has `parent`.
    pub fn new(job: &Job<T>) -> Result<Option<Self>> {
        let orphans = |link| {
            Ok(Self {
                keys: Groups::new(job, &[])?,
                link,
                seeks_children: true,
            })
        };
        job.binding.parent.clone().map(orphans).transpose()
    }

    pub fn add(&mut self, row: &[CellOf<'_, T>]) {
        self.keys.mark(row);
    }

    /// Notes keys that were edited, and their children.
    pub fn note<'b>(&mut self, batch: &Batch<'_, 'b, T>, edited: &[&RowOf<'b, T>]) -> Result<()> {
        edited.iter().for_each(|row| self.add(row));
        if !self.seeks_children || edited.is_empty() {
            return Ok(());
        }
        let key = &batch.cx.binding.key;
        let children = Lookup {
            part: Part::Target,
            columns: key,
            stored: &self.link.key,
            given: key,
            rows: edited,
            conditions: &[],
            newest: None,
        };
        batch.job.tables.look_up(&children, |_, child| {
            self.keys.put(SortReason::Key, child);
            Ok(ControlFlow::Continue(()))
        })
    }
}

pub(super) fn repoint<T: Tables>(
    job: &Job<T>,
    Orphans {
        keys: mut orphans,
        link,
        ..
    }: Orphans<T>,
    mut write: impl for<'b> FnMut(&Batch<'_, 'b, T>, &[Decision<CellOf<'b, T>>]) -> Result<()>,
) -> Result<()> {
    if job.binding.transition.refresh {
        orphans.mark_all_keys(job, Part::Target)?;
    }
    orphans.drain(job, |batch, groups| {
        let cx = &batch.cx;
        let mut members = batch.versions(&keys(groups), None)?;
        groups.drain(..members.len());
        members
            .iter_mut()
            .for_each(|rows| cx.keep_versions(rows, None));
        let ids = current_ids(batch, &link, members.iter().flatten())?;
        let id_for = |row: &[_]| {
            ids.get(&joined_cells(&link.key, row))
                .cloned()
                .unwrap_or(Cell::NULL)
        };
        let decisions = members
            .into_iter()
            .map(|rows| parent::repoint(cx, rows, id_for).into());
        write(batch, &Vec::from_iter(decisions))
    })
}

/// The canonical bytes of some of a row's cells, such as those that name its parent.
pub(super) fn joined_cells(columns: &[usize], row: &[impl Cell]) -> Vec<u8> {
    let cells = columns.iter().flat_map(|&column| row[column].canonical());
    cells.copied().collect()
}

/// The surrogate key of each parent that these rows name. Each is looked up once, at its newest end.
fn current_ids<'r, 'b, T: Tables>(
    batch: &Batch<'_, 'b, T>,
    link: &ParentColumns,
    rows: impl Iterator<Item = &'r RowOf<'b, T>>,
) -> Result<HashMap<Vec<u8>, CellOf<'b, T>>>
where
    CellOf<'b, T>: 'r,
{
    let (cx, binding) = (&batch.cx, batch.cx.binding);
    let children = rows.filter(|row| parent::names_parent(cx, row));
    let children: HashMap<_, _> = children
        .map(|row| (joined_cells(&link.key, row), row))
        .collect();
    let (names, rows): (Vec<_>, Vec<_>) = children.into_iter().unzip();
    // Unknown members may be among the newest, so a few are read.
    let newest = Some(batch.job.limits.window);
    let parents = Lookup {
        part: Part::Target,
        columns: &binding.outline(),
        stored: &binding.key,
        given: &link.key,
        rows: &rows,
        conditions: &[],
        newest,
    };
    let found = names.into_iter().zip(batch.look_up(&parents, usize::MAX)?);
    found
        .map(|(name, rows)| Ok((name, parent::current_id(cx, rows)?)))
        .collect()
}
