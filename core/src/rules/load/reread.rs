//! Rows that a watermark reads again, which change nothing and are not late.

use std::collections::BTreeSet;

use super::Load;
use crate::Value;
use crate::binding::Binding;
use crate::binding::state::State;
use crate::data::canonical;
use crate::data::hash::hash_cells;
use crate::data::row::Cell;
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::{Host, compare_rows};
use crate::rules::source_row::{Dated, SourceRow};
use crate::spec::Input;

impl Load<'_> {
    /// Whether an earlier load may have read a row that has this value in the watermark's column.
    pub(super) fn may_be_read_again<'c>(&self, cell: impl Fn(usize) -> &'c [u8]) -> bool {
        let (Some(column), Some(mark)) = (self.binding.watermark, &self.last_mark) else {
            return false;
        };
        let (value, ty) = (cell(column), &self.binding.columns[column].ty);
        canonical::is_null(value) || Value::of_canonical(value).compare(mark, ty).is_le()
    }

    /// Whether a row is of an old snapshot that was loaded before, and only the watermark has it read again.
    pub(super) fn is_of_loaded_extract<'c>(
        &self,
        time: Time,
        cell: impl Fn(usize) -> &'c [u8],
    ) -> bool {
        self.is_old(time)
            && self.instants.binary_search(&time).is_ok()
            && self.may_be_read_again(cell)
    }

    /// Passes over those of a key's rows that are read again, where a row with a later mark, or a correction, has
    /// replaced them.
    pub fn drop_replaced<H: Host>(
        &mut self,
        cx: &Context<'_, H>,
        rows: &mut Vec<SourceRow<H::Cell>>,
    ) {
        let binding = self.binding;
        let (Some(mark), Some(_)) = (binding.watermark, &self.last_mark) else {
            return;
        };
        let place = match binding.spec.input {
            Input::Sightings => return,
            Input::Snapshot => &[][..],
            _ if binding.position.is_empty() => &binding.order,
            _ => &binding.position,
        };
        let (given, ranking) = (rows.len(), [place, &[mark]].concat());
        if binding.spec.input == Input::StackedSnapshots {
            rows.retain(|(_, row)| {
                !cx.own_time(row)
                    .is_some_and(|time| self.is_of_loaded_extract(time, |it| row[it].canonical()))
            });
        }
        rows.sort_by(|a, b| compare_rows(cx.host, &ranking, &b.1, &a.1));
        rows.dedup_by(|(_, row), (_, later)| {
            compare_rows(cx.host, place, row, later).is_eq()
                && !row[mark].same(&later[mark])
                && self.may_be_read_again(|it| row[it].canonical())
        });
        // An extract that lost a row would lack its key, so that one is left to `take_corrected`.
        if binding.spec.input != Input::StackedSnapshots {
            rows.retain(|(_, row)| {
                let digest = self.digest_if_corrected(cx, row);
                self.state.corrected_rows.extend(digest.clone());
                digest.is_none()
            });
        }
        self.counts.unchanged += (given - rows.len()) as u64;
    }

    /// Takes out a key's row in the newest extract, if it is read again and a correction has replaced it. Gives that
    /// extract's time, since it then has no news of the key.
    pub(super) fn take_corrected<H: Host>(
        &mut self,
        cx: &Context<'_, H>,
        rows: &mut Dated<H::Cell>,
    ) -> Option<Time> {
        let newest = self.state.newest?;
        let index = rows.iter().position(|(time, _)| *time == newest)?;
        let digest = self.digest_if_corrected(cx, &rows[index].1)?;
        // In a later extract, the same values are news.
        if self.extracts.times(newest + 1..).next().is_none() {
            self.state.corrected_rows.insert(digest);
        }
        Some(rows.remove(index).0)
    }

    fn digest_if_corrected<H: Host>(&self, cx: &Context<'_, H>, row: &[H::Cell]) -> Option<String> {
        let may_be_corrected = !self.corrected_rows.is_empty()
            && self.may_be_read_again(|it| row[it].canonical())
            && cx.ending(row).is_none();
        let digest = may_be_corrected.then(|| digest(self.binding, row))?;
        digest.filter(|it| self.corrected_rows.contains(it))
    }

    /// A watermark that numbers rows reads only the last rows of the newest extract again.
    pub(super) fn is_tail_of_extract<'c>(
        &self,
        time: Time,
        cell: impl Fn(usize) -> &'c [u8],
    ) -> bool {
        self.binding.spec.input == Input::StackedSnapshots
            && Some(time) == self.state.newest
            && !self.binding.is_watermark_the_time()
            && self.may_be_read_again(cell)
    }

    pub(super) fn times_read_again<H: Host>(
        &self,
        cx: &Context<'_, H>,
        rows: &[SourceRow<H::Cell>],
    ) -> BTreeSet<Time> {
        let rows = rows.iter().map(|(_, row)| row);
        rows.filter(|row| self.may_be_read_again(|it| row[it].canonical()))
            .filter_map(|row| cx.own_time(row).or(self.as_of))
            .collect()
    }
}

/// What a version has in common with the source row that it came from, where only that tells a row that is read
/// again from news. A feed has its log for this.
pub(crate) fn digest(binding: &Binding, row: &[impl Cell]) -> Option<String> {
    let columns = match binding.spec.input {
        _ if binding.spec.watermark.is_none() => return None,
        Input::Snapshot | Input::StackedSnapshots => binding.compared.clone(),
        Input::Versions => [&binding.loaded[..], &binding.order].concat(),
        _ => return None,
    };
    Some(hash_of(&binding.key, row) + &hash_of(&columns, row))
}

/// An erasure leaves no digest of its key's rows. Says whether there was one.
pub(crate) fn forget_digests(binding: &Binding, state: &mut State, key: &[impl Cell]) -> bool {
    let (before, prefix) = (state.corrected_rows.len(), hash_of(&binding.key, key));
    state.corrected_rows.retain(|it| !it.starts_with(&prefix));
    state.corrected_rows.len() < before
}

fn hash_of(columns: &[usize], row: &[impl Cell]) -> String {
    hex::encode(hash_cells(columns.iter().map(|&it| &row[it])))
}
