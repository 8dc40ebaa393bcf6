//! Trying a source and spec on a target, and remembering them, without loading.

use super::request::{Bound, Request};
use crate::Result;
use crate::binding::feeds;
use crate::data::time::INFINITY;
use crate::store::{Access, Ledger, Loads, Names, SourceRelation, Store};

/// Remembers a source and spec that fit each other. A target that is absent is created empty.
pub fn register<S: Store>(store: &mut S, request: &Request) -> Result<()> {
    let bound = Bound::for_load(store, request, Access::Write)?;
    let (binding, is_new) = (&*bound.binding, store.fields().is_none());
    binding.require_columns_at(INFINITY)?;
    // The key must also suit the hashes of any that are suppressed.
    bound.suppressed()?;
    if is_new {
        store.create_target(&bound.binding, &bound.sources[0])?;
    }
    // Readers that need a column which is yet to be added wait for the load.
    let is_stored = |column| is_new || binding.stored_name(column).is_some();
    let is_ready = !binding.spec.readers.is_asked() || binding.outline().into_iter().all(is_stored);
    if bound.bears_on_readers() && is_ready {
        let names = if is_new {
            Names::AsBound
        } else {
            Names::AsFound
        };
        store.provide_readers(binding, names)?;
    }
    let (ledger, mut head) = (store.provide_ledger()?, bound.remembering());
    let (state, newest) = (&mut head.remembered.state, ledger.last_load_id()?);
    let newest = (newest > 0).then_some(newest);
    if request.spec.is_some() {
        state.spec_registered_after = newest;
    }
    if request.source.is_some() || (request.spec.is_some() && !binding.spec.sources.is_empty()) {
        state.source_registered_after = newest;
    }
    // Until a load, nothing else tells which of the target's columns have no source.
    if state.shape.is_none() {
        let ignored = &binding.spec.ignore;
        state.unfed = binding.names(&binding.unmanaged);
        (state.unfed).retain(|name| !ignored.iter().any(|it| it.eq_ignore_ascii_case(name)));
    }
    ledger.save(&head)
}

/// Fails if the source's columns, the spec and the target do not fit each other. It reads no row.
pub fn validate<S: Store>(store: &mut S, request: &Request) -> Result<()> {
    let bound = Bound::for_load(store, request, Access::Own)?;
    bound.binding.require_columns_at(INFINITY)?;
    bound.suppressed()?;
    bound.open_to_preview(store)?.batch(|_| Ok(()))
}

/// The positions of the fields that a load would read of its first source. It passes over the others.
pub fn fed_fields<S: Store>(store: &mut S, request: &Request) -> Result<Vec<usize>> {
    let bound = Bound::for_load(store, request, Access::Own)?;
    let source = &bound.sources[0];
    let feeds = feeds(&bound.binding, 0, source.name(), &source.fields())?;
    Ok(feeds.into_iter().map(|(_, field)| field).collect())
}
