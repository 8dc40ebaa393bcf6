//! What a pruning removes of a key.

use crate::Result;
use crate::binding::Binding;
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::edits::{Decision, KeyEdits};
use crate::rules::feed;
use crate::rules::host::Host;
use crate::rules::load::Key;
use crate::rules::timeline::{Version, settle};
use crate::spec::Input;

/// What a pruning is to remove.
#[derive(Clone, Copy, Debug)]
pub struct Cutoff {
    pub before: Time,
    /// The versions that had ended by then go too, and not only a feed's logged rows.
    pub with_versions: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Pruned {
    /// By how many rows the event log shrinks.
    pub events: u64,
    pub versions: u64,
    /// The latest end of a version that goes.
    #[serde(skip)]
    pub horizon: Option<Time>,
}

/// Whether a key that returns is loaded otherwise than a new one, so that its last version must stay.
fn remembers_the_gone(binding: &Binding) -> bool {
    binding.first_valid_from.is_some()
        || (binding.spec.input == Input::Snapshot && binding.time.is_some())
        || !binding.previous.is_empty()
        || !binding.fixed.is_empty()
        || binding.marks.is_inferred.is_some()
}

impl Pruned {
    /// Decides a key's edits, and counts them.
    pub fn prune<H: Host>(
        &mut self,
        cx: &Context<'_, H>,
        key: Key<H::Cell>,
        Cutoff {
            before,
            with_versions,
        }: Cutoff,
    ) -> Result<Decision<H::Cell>> {
        let stored = cx.versions(key.stored);
        cx.require_sound(&stored)?;
        let has_ended = |it: &&Version<_>| with_versions && it.to.is_some_and(|to| to <= before);
        let most = stored
            .len()
            .saturating_sub(remembers_the_gone(cx.binding).into());
        let removed = stored[..most].iter().take_while(has_ended).count();
        let log = match cx.binding.event_log() {
            Some(_) => feed::prune::prune(cx, &stored, removed, key.logged, before)?,
            None => KeyEdits::default(),
        };
        self.events += log.before.len().saturating_sub(log.after.len()) as u64;
        self.versions += removed as u64;
        self.horizon = self
            .horizon
            .max(stored[..removed].last().and_then(|it| it.to));
        let kept = stored[removed..].to_vec();
        let target = settle::edits(stored, kept);
        Ok(Decision { target, log })
    }
}
