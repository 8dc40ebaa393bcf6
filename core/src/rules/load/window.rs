//! Deciding a key on its newest versions alone, so that a long history costs no more than a short one.

use super::{Key, Load};
use crate::Result;
use crate::data::row::{Cell, Row, differ};
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::rules::integrity;
use crate::spec::Input;

/// A snapshot's row edits the newest version and, as a correction, the one before. Those follow on from a third.
pub const LEAST_WINDOW: usize = 3;

impl Load<'_> {
    /// Whether the load's rows can touch only the newest end of a history.
    pub fn can_narrow(&self) -> bool {
        self.binding.spec.input == Input::Snapshot
            && !self.is_late()
            && !self.binding.transition.refresh
    }

    /// Takes a key whose `stored` rows include its newest `window`, and leaves it only those.
    /// False if it must be decided on all its versions: it is damaged, or a change reaches every version.
    pub fn narrow<H: Host>(
        &self,
        cx: &Context<'_, H>,
        key: &mut Key<H::Cell>,
        incoming: &[(usize, Row<H::Cell>)],
        window: usize,
    ) -> Result<bool> {
        let binding = self.binding;
        // As in a descending index, a NULL start counts as the newest.
        key.stored.sort_by_cached_key(|row| cx.start(row).ok_or(()));
        key.stored.drain(..key.stored.len().saturating_sub(window));
        let versions = cx.versions(key.stored.clone());
        if versions.len() < window || !integrity::broken(cx, &versions).is_empty() {
            return Ok(false);
        }
        let anchor = &key.stored[0];
        // Any of these may turn out to be the newest, whose values every version takes.
        let newest = versions.iter().rev().take(LEAST_WINDOW).map(|it| &it.row);
        for row in newest.chain(incoming.iter().map(|(_, row)| row)) {
            if differ(&binding.overwrite, anchor, row) {
                return Ok(false);
            }
            for follower in &binding.latest {
                if !cx
                    .convert(follower.of, follower.column, &row[follower.of])?
                    .same(&anchor[follower.column])
                {
                    return Ok(false);
                }
            }
        }
        key.is_narrowed = true;
        Ok(true)
    }
}
