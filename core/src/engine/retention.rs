//! Letting go of the slots and revisions that the spec no longer keeps.

use super::recorder::address;
use crate::binding::Binding;
use crate::data::time::Time;
use crate::store::{Calls, Ledger, Slots, Store};
use crate::{Code, Error, Result, Spec};

/// Keeps what the last `undo_loads` loads need, and what `keep_revisions` asks for besides.
pub(super) fn expire(ledger: &dyn Ledger, spec: &Spec, now: Time) -> Result<()> {
    let mut undoable = ledger.undoable()?;
    for load_id in undoable.split_off(undoable.len().min(spec.undo_loads())) {
        end_undo(ledger, load_id)?;
    }
    let mut extent = ledger.extent()?;
    let oldest_slot = undoable.last().map(|&it| ledger.slot(it));
    let mut oldest = match oldest_slot.transpose()?.flatten() {
        Some(slot) => slot.batches.start() - 1,
        None => extent.last_batch,
    };
    if oldest > extent.forgotten && spec.keep_revisions().outlasts_undo() {
        let clock = spec.keep_revisions().earliest_clock(now);
        let call = clock.map(|it| ledger.call_at(it)).transpose()?.flatten();
        oldest = oldest.min(call.map_or(0, |it| it.batch));
    }
    if oldest <= extent.forgotten {
        return Ok(());
    }
    ledger.forget_revisions(extent.forgotten..oldest)?;
    ledger.forget_rejects(oldest)?;
    extent.forgotten = oldest;
    ledger.save_extent(&extent)
}

/// Drops what only an undo of this load would need.
pub(super) fn end_undo(ledger: &dyn Ledger, load_id: i64) -> Result<()> {
    if let Some(slot) = ledger.slot(load_id)?.filter(|it| it.log.revisions > 0) {
        ledger.forget_log_revisions(slot.batches)?;
    }
    ledger.drop_slot(load_id)
}

/// A table with no load standing may be given another key or time. Revisions know their rows by the old ones, and
/// would be misread, so they begin again.
pub(super) fn forget_if_rekeyed<S: Store>(
    store: &mut S,
    ledger: &S::Ledger,
    binding: &Binding,
) -> Result<()> {
    let mut extent = ledger.extent()?;
    if extent.address.is_empty() || extent.address == address(binding, &binding.known_names()) {
        return Ok(());
    }
    (ledger.undoable()?.into_iter()).try_for_each(|it| ledger.drop_slot(it))?;
    store.drop_revisions()?;
    (extent.forgotten, extent.open_from) = (extent.last_batch, None);
    extent.address.clear();
    ledger.save_extent(&extent)
}

/// A spec that merely leaves `keep_revisions` out must not delete what an earlier one kept for an auditor.
pub(super) fn require_stated(remembered: Option<&str>, spec: &Spec) -> Result<()> {
    let earlier = remembered.filter(|_| spec.keep_revisions.is_none());
    let earlier = earlier.and_then(|it| Spec::parse(it).ok());
    let kept = earlier.filter(|it| it.keep_revisions().outlasts_undo());
    let Some(kept) = kept.and_then(|it| it.keep_revisions) else {
        return Ok(());
    };
    let message =
        format!("keep_revisions was {kept}, and leaving it out would delete the older revisions");
    Err(Error::new(Code::SpecChanged, message).hint(format!(
        "Add keep_revisions: {kept} to the spec. To let them go, write keep_revisions: 0 days."
    )))
}
