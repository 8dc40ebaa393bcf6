//! The shortcut for a key that has no history and one plain row, which every input makes its first version.

use super::Load;
use super::decide::{Key, KeyLoad};
use crate::Result;
use crate::data::row::{Cell, Row};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::edits::{Decision, KeyEdits};
use crate::rules::host::Host;
use crate::rules::source_row::no_as_of;
use crate::rules::timeline::{Version, settle};
use crate::spec::Input;

impl Load<'_> {
    /// Whether such a key's version starts just when its row says, and with the values that it brings.
    #[inline]
    fn takes_rows_as_they_are(&self) -> bool {
        let binding = self.binding;
        let is_plain_input = match binding.spec.input {
            Input::Snapshot => !self.is_late() && self.streamed.is_none(),
            Input::Changes => binding.unchanged_markers.is_empty(),
            _ => false,
        };
        is_plain_input && self.shortens_new_keys && binding.first_valid_from.is_none()
    }

    /// Whether every row that has a key is plain, and the first versions differ in no bookkeeping but their hashes
    /// and their keys from a sequence.
    pub fn starts_all_alike(&self) -> bool {
        let binding = self.binding;
        self.takes_rows_as_they_are()
            && binding.spec.input == Input::Snapshot
            && self.as_of.is_some_and(|it| it < binding.open_from)
            && (binding.time.or(binding.stamp).is_none() && binding.deleted.is_none())
            && (binding.previous.is_empty()
                && binding.latest.is_empty()
                && binding.lacking.is_empty())
            && binding.marks.version_id == binding.sequence_column()
            && self.suppressed.is_empty()
    }

    /// Counts so many such keys as added, and gives the bookkeeping that they share.
    pub fn add_alike<H: Host>(&mut self, cx: &Context<'_, H>, keys: usize) -> Result<Row<H::Cell>> {
        let mut versions = [Version::new(
            cx.empty_row(),
            self.as_of.ok_or_else(no_as_of)?,
        )];
        cx.settle(&[], &mut versions, self.audit)?;
        self.counts.added += keys as u64;
        let [Version { row, .. }] = versions;
        Ok(row)
    }
}

impl<C: Cell, H: Host<Cell = C>> KeyLoad<'_, '_, H> {
    /// When such a key starts. `None` for any that the rules of its input may treat otherwise.
    #[inline]
    pub(super) fn start_of_new_key(&self, key: &Key<C>) -> Option<Time> {
        let (cx, binding, load) = (self.cx, self.cx.binding, &*self.load);
        let ([(_, row)], [], []) = (&key.incoming[..], &self.stored[..], &key.logged[..]) else {
            return None;
        };
        let is_plain = load.takes_rows_as_they_are()
            && load.sieve.is_plain(|column| row[column].canonical())
            && binding.position.iter().all(|&it| !row[it].is_null())
            && !load.suppressed.holds(binding, row);
        let start = cx.row_time(row).ok()?.or(load.as_of)?;
        (is_plain && start < binding.open_from).then_some(start)
    }

    #[inline]
    pub(super) fn add_new_key(&mut self, row: Row<C>, start: Time) -> Result<Decision<C>> {
        let log = match self.cx.binding.spec.input {
            Input::Changes => self.cx.first_logged(row.clone(), start)?,
            _ => KeyEdits::default(),
        };
        let mut versions = vec![Version::new(row, start)];
        self.cx.settle(&[], &mut versions, self.load.audit)?;
        self.load.counts.added += 1;
        let target = settle::edits(Vec::new(), versions);
        Ok(Decision { target, log })
    }
}
