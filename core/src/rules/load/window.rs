//! Deciding a key on its newest versions alone, so that a long history costs no more than a short one.

use super::{Key, Load};
use crate::Result;
use crate::data::row::{Cell, Row, differ};
use crate::rules::context::Context;
use crate::rules::feed::append::Appended;
use crate::rules::host::Host;
use crate::rules::source_row::SourceRow;
use crate::rules::timeline::Version;
use crate::spec::Input;

/// A snapshot's row edits the newest version and, as a correction, the one before. Those follow on from a third.
pub const LEAST_WINDOW: usize = 3;

impl Load<'_> {
    /// Whether the load's rows may touch only the newest end of a history.
    pub fn can_narrow(&self) -> bool {
        let binding = self.binding;
        let precedes_a_correction = binding.early_starts.iter().any(|&it| Some(it) > self.as_of);
        !binding.transition.refresh
            && match binding.spec.input {
                Input::Snapshot => !self.is_late() && !precedes_a_correction,
                Input::Changes => true,
                _ => false,
            }
    }

    /// How many of a key's newest versions to read. A stream's new commit edits the newest, and corrects none.
    pub fn window(&self, usual: usize) -> usize {
        match &self.streamed {
            Some(streamed) if streamed.is_all_new => LEAST_WINDOW - 1,
            _ => usual,
        }
    }

    /// Takes a key whose `stored` and `logged` rows include the newest `window` of each, and leaves it only those.
    /// False if it must be decided on its whole history: it is damaged, a row is late, or a change reaches every
    /// version.
    pub fn narrow<H: Host>(
        &self,
        cx: &Context<'_, H>,
        key: &mut Key<H::Cell>,
        incoming: &[SourceRow<H::Cell>],
        window: usize,
    ) -> Result<bool> {
        // As in a descending index, a NULL start counts as the newest.
        key.stored.sort_by_cached_key(|row| cx.start(row).ok_or(()));
        key.stored.drain(..key.stored.len().saturating_sub(window));
        let (versions, is_cut) = (cx.versions(key.stored.clone()), key.stored.len() == window);
        if (is_cut && versions.len() < window) || !cx.breaches(&versions).is_empty() {
            return Ok(false);
        }
        let mut appended = None;
        if self.binding.spec.input == Input::Changes {
            key.logged.sort_by_cached_key(|row| cx.logged_time(row));
            key.logged.drain(..key.logged.len().saturating_sub(window));
            let dated = cx.dated(incoming.to_vec(), self.as_of).ok();
            appended = dated.and_then(|dated| Appended::new(cx, &versions, &key.logged, dated));
        }
        let rows = match (&appended, self.binding.spec.input) {
            (Some(appended), _) => Vec::from_iter(appended.rows()),
            (None, Input::Changes) => return Ok(false),
            (None, _) => Vec::from_iter(incoming.iter().map(|(_, row)| row.clone())),
        };
        if is_cut && reaches_every_version(cx, &versions, &rows)? {
            return Ok(false);
        }
        (key.is_narrowed, key.appended) = (is_cut, appended);
        Ok(true)
    }
}

/// Whether rows may change what all of a key's versions have in common, given its newest.
fn reaches_every_version<H: Host>(
    cx: &Context<'_, H>,
    versions: &[Version<H::Cell>],
    rows: &[Row<H::Cell>],
) -> Result<bool> {
    let (binding, [anchor, .., last]) = (cx.binding, versions) else {
        return Ok(true);
    };
    // Any of these may turn out to be the newest, whose values every version takes.
    let newest = versions.iter().rev().take(LEAST_WINDOW).map(|it| &it.row);
    for row in newest.chain(rows) {
        let is_first_value = |&it: &usize| last.row[it].is_null() && !row[it].is_null();
        if differ(&binding.overwrite, &anchor.row, row) || binding.fixed.iter().any(is_first_value)
        {
            return Ok(true);
        }
        for derived in &binding.latest {
            let latest = cx.convert(derived.of, derived.column, &row[derived.of])?;
            if !latest.same(&anchor.row[derived.column]) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
