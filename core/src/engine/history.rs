//! One key's story: what each call did to it, as far back as the revisions go.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value as Json;

use super::past::{Past, Since};
use super::request::Bound;
use crate::Result;
use crate::binding::Binding;
use crate::revisions::{BatchNumber, Call, CallKind, Rewind};
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::rules::load::{Step, recount};
use crate::store::{CellOf, HostOf, LoadKind, Loads, Signature, Signatures, Store};

/// One row of a key's history.
#[derive(Clone, Debug)]
pub struct HistoryEntry<C> {
    /// The load that made the change, or that was undone.
    pub load_id: i64,
    /// The load's own kind, or `undo`.
    pub kind: &'static str,
    pub signature: Signature,
    pub step: Step<C>,
}

/// Takes the key as `{"column": value}`, and shows its entries from the oldest on.
pub fn history<S: Store>(
    store: &mut S,
    key: &Json,
    mut show: impl for<'b> FnMut(
        &Context<'_, HostOf<'b, S::Tables>>,
        HistoryEntry<CellOf<'b, S::Tables>>,
    ) -> Result<()>,
) -> Result<()> {
    Bound::read_stored(store, |store, bound| {
        let Some(ledger) = bound.revised_ledger()? else {
            return Ok(());
        };
        let past = Past::open(store, ledger, Binding::clone(&bound.binding))?;
        let since = Since::batch(ledger, 0)?;
        past.job.batch(|batch| {
            let key = batch.cx.key_from_json(key)?;
            for rewind in batch.rewinds(&past.table, &since, &[&key])? {
                let entries = entries(&batch.cx, ledger, &since.calls, rewind)?;
                (entries.into_iter().rev()).try_for_each(|it| show(&batch.cx, it))?;
            }
            Ok(())
        })
    })
}

/// Newest first.
fn entries<H: Host>(
    cx: &Context<'_, H>,
    ledger: &impl Loads,
    calls: &[Call],
    mut rewind: Rewind<'_, H>,
) -> Result<Vec<HistoryEntry<H::Cell>>> {
    let call_of = |batch: BatchNumber| calls.get(calls.partition_point(|it| it.batch < batch));
    let load_ids = BTreeSet::from_iter(rewind.batches().filter_map(|it| call_of(it)?.load_id));
    let loads = ledger.signatures(&Vec::from_iter(load_ids))?;
    let loads: BTreeMap<i64, Signatures> = loads.into_iter().map(|it| (it.load_id, it)).collect();
    let mut entries = Vec::new();
    while let Some(batch) = rewind.next_batch() {
        let (reversal, call) = (rewind.take_back(), call_of(batch));
        let Some(load) = call.and_then(|it| loads.get(&it.load_id?)) else {
            continue;
        };
        let (kind, name, signature) = match &load.undone {
            Some(undone) if call.is_some_and(|it| it.kind == CallKind::Undo) => {
                (LoadKind::Apply, "undo", undone)
            }
            _ => (load.kind, load.kind.name(), &load.loaded),
        };
        let steps = recount(cx, &[], &reversal, kind).into_iter().rev();
        entries.extend(steps.map(|step| HistoryEntry {
            load_id: load.load_id,
            kind: name,
            signature: signature.clone(),
            step,
        }));
    }
    Ok(entries)
}
