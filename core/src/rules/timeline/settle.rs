//! From the versions that the rules decided on to the rows to store.

use super::{Version, fixed};
use crate::binding::{Binding, Role};
use crate::data::row::{Cell, copy, differ, differing};
use crate::data::time::{Axis, Time};
use crate::rules::context::{Context, FlagCells};
use crate::rules::edits::{EditedRow, KeyEdits};
use crate::rules::host::Host;
use crate::spec::Input;
use crate::{Code, Error, Result};

/// What the audit columns record.
#[derive(Clone, Copy, Debug)]
pub struct AuditValues {
    pub run_id: Option<i64>,
    /// The clock, as a timestamptz.
    pub now: Time,
}

impl AuditValues {
    /// Refuses to write audit columns with no run to name.
    pub fn require_run_id(&self, binding: &Binding) -> Result<()> {
        let marks = &binding.marks;
        let column = marks
            .first_run_id
            .or(marks.last_run_id)
            .or(marks.expired_run_id);
        let Some(column) = column.filter(|_| self.run_id.is_none()) else {
            return Ok(());
        };
        let name = &binding.columns[column].name;
        let message = format!("run_id is required, since column \"{name}\" records it");
        Err(Error::new(Code::InvalidArgument, message).hint("Pass `--run-id`."))
    }
}

/// The edits from the stored versions to the settled ones. An anchor is no part of them.
pub(crate) fn edits<C>(stored: Vec<Version<C>>, versions: Vec<Version<C>>) -> KeyEdits<C> {
    let newer_than = stored.first().filter(|it| it.is_anchor).map(|it| it.from);
    let skipped = usize::from(newer_than.is_some());
    let edited = |version: Version<C>| EditedRow {
        row: version.row,
        origin: version.origin.map(|origin| origin - skipped),
        changed: version.changed,
    };
    KeyEdits {
        before: stored.into_iter().skip(skipped).map(|it| it.row).collect(),
        after: versions.into_iter().skip(skipped).map(edited).collect(),
        newer_than,
    }
}

impl<C: Cell, H: Host<Cell = C>> Context<'_, H> {
    /// Applies `first_valid_from`, but not to a key whose history began without it.
    pub(crate) fn fix_first_start(&self, stored: &[Version<C>], versions: &mut [Version<C>]) {
        if let (Some(start), Some(first)) = (self.binding.first_valid_from, versions.first_mut())
            && stored.first().is_none_or(|old| old.from <= start)
        {
            first.from = first.from.min(start);
        }
    }

    /// Fills in every derived and bookkeeping column, and notes how each version differs from its origin.
    pub(crate) fn settle(
        &self,
        stored: &[Version<C>],
        versions: &mut [Version<C>],
        audit: AuditValues,
    ) -> Result<()> {
        for &column in &self.binding.fixed {
            fixed::spread(column, stored, versions);
        }
        self.derive(stored, versions)?;
        for version in versions.iter_mut().filter(|it| !it.is_anchor) {
            let old = version.origin.map(|origin| &stored[origin]);
            match old {
                Some(old) => self.keep_bookkeeping(old, version),
                None => self.clear_bookkeeping(version),
            }
            self.write_interval(old, version)?;
            if let Some(column) = self.binding.marks.row_hash {
                version.row[column] = self.hash_cell(column, self.row_hash(&version.row))?;
            }
            self.note_changes(old, version);
            if self.write_audit(old, version, audit)? {
                self.note_changes(old, version);
            }
        }
        self.assign_surrogate_keys(stored, versions)
    }

    pub(crate) fn note_changes(&self, old: Option<&Version<C>>, version: &mut Version<C>) {
        if let Some(old) = old {
            version.changed = differing(&self.binding.managed, &old.row, &version.row).collect();
        }
    }

    /// Types 1, 3 and 6: the columns that depend on the key's other versions.
    fn derive(&self, stored: &[Version<C>], versions: &mut [Version<C>]) -> Result<()> {
        let binding = self.binding;
        if binding.overwrite.is_empty() && binding.previous.is_empty() && binding.latest.is_empty()
        {
            return Ok(());
        }
        let Some(newest) = versions
            .iter()
            .rfind(|it| !it.deleted)
            .map(|it| it.row.clone())
        else {
            return Ok(());
        };
        let mut earlier: Option<&Version<C>> = None;
        for version in versions {
            if version.is_anchor {
                earlier = Some(version);
                continue;
            }
            let row = &mut version.row;
            copy(&binding.overwrite, &newest, row);
            for latest in &binding.latest {
                row[latest.column] = self.convert(latest.of, latest.column, &newest[latest.of])?;
            }
            for &previous in &binding.previous {
                row[previous.column] = match (binding.columns[previous.of].role, earlier) {
                    (Role::Overwrite, _) => newest[previous.column].clone(),
                    (Role::OverwriteCurrent, _) if binding.spec.input != Input::Versions => {
                        continue;
                    }
                    (_, Some(earlier)) => self.previous_value(previous, &earlier.row, row)?,
                    // The version that it was worked out from may have been pruned.
                    _ if version.origin == Some(0) && binding.horizon.is_some() => {
                        stored[0].row[previous.column].clone()
                    }
                    _ => C::NULL,
                };
            }
            earlier = Some(version);
        }
        Ok(())
    }

    /// A stored version takes only its data from the rules.
    fn keep_bookkeeping(&self, old: &Version<C>, version: &mut Version<C>) {
        let data = std::mem::replace(&mut version.row, old.row.clone());
        // An equal value keeps its stored spelling.
        for column in differing(&self.binding.data, &old.row, &data) {
            version.row[column] = data[column].clone();
        }
    }

    /// A new version may be a copy of a stored one, whose other columns are not its own.
    fn clear_bookkeeping(&self, version: &mut Version<C>) {
        let (binding, marks) = (self.binding, &self.binding.marks);
        let flags = [marks.is_current, marks.is_deleted, marks.is_inferred];
        let flags = flags.map(|it| it.filter(|_| binding.spec.derives_intervals()));
        let others = [
            marks.expired_run_id,
            binding.parent.as_ref().map(|it| it.column),
        ];
        let own = flags.iter().chain(&others).flatten();
        for &column in own.chain(&binding.unmanaged) {
            version.row[column] = C::NULL;
        }
    }

    /// Writes a column only where its meaning changes, so that another tool's spelling survives.
    fn write_interval(&self, old: Option<&Version<C>>, version: &mut Version<C>) -> Result<()> {
        let (binding, marks, row) = (self.binding, &self.binding.marks, &mut version.row);
        let derives = binding.spec.derives_intervals();
        if self.start(row) != Some(version.from) {
            row[marks.valid_from] = self.instant_cell(marks.valid_from, version.from)?;
        }
        if let Some(column) = marks.valid_to
            && (self.stored_end(row) != version.to
                || (derives && (old.is_none() || binding.transition.moves_open_end)))
        {
            let end = version.to.map(|it| it - self.end_gap());
            let end = end.or(binding.open_end);
            row[column] = end.map_or(Ok(C::NULL), |end| self.instant_cell(column, end))?;
        }
        if derives {
            if let (Some(column), true) = (marks.is_current, binding.transition.rewrites_flag) {
                row[column] = C::NULL;
            }
            let mut set =
                |flag: &Option<FlagCells<C>>, on| flag.iter().for_each(|it| it.set(row, on));
            set(&self.is_current, version.to.is_none());
            set(&self.is_deleted, version.deleted);
            set(&self.is_inferred, version.inferred);
        }
        let is_redated = |old: &Version<C>| {
            old.from != version.from || differ(binding.time.as_slice(), &old.row, row)
        };
        if let Some(column) = marks.source_time
            && (old.is_none_or(is_redated) || row[column].is_null())
        {
            let own = self.own_time(row).filter(|_| !version.deleted);
            row[column] = self.instant_cell(column, own.unwrap_or(version.dated))?;
        }
        Ok(())
    }

    /// Records the run and the clock in a version that is new, or has changed in more than its hashes.
    /// Says whether it may have written anything.
    fn write_audit(
        &self,
        old: Option<&Version<C>>,
        version: &mut Version<C>,
        audit: AuditValues,
    ) -> Result<bool> {
        let (binding, marks) = (self.binding, &self.binding.marks);
        let is_hash = |it: &usize| {
            Some(*it) == marks.row_hash || (binding.spec.rehash && binding.opens.contains(it))
        };
        let mut runs = [marks.first_run_id, marks.last_run_id];
        let mut clocks = [marks.inserted_at, marks.updated_at];
        if let Some(old) = old {
            if version.changed.iter().all(is_hash) {
                return Ok(false);
            }
            let is_current = self.is_current(version);
            runs[0] = marks
                .expired_run_id
                .filter(|_| self.is_current(old) && !is_current);
            clocks[0] = None;
            if let Some(column) = marks.expired_run_id.filter(|_| is_current) {
                version.row[column] = C::NULL;
            }
        }
        for (column, run_id) in runs.into_iter().filter_map(|it| it.zip(audit.run_id)) {
            version.row[column] = self.integer_cell(column, run_id)?;
        }
        for column in clocks.into_iter().flatten() {
            version.row[column] = self.time_cell(column, Axis::TIMESTAMPTZ, audit.now)?;
        }
        Ok([marks.expired_run_id, marks.last_run_id, marks.updated_at] != [None; 3])
    }
}
