//! Trying a source and spec on a target, and remembering them, without loading.

use super::request::{Bound, Request};
use crate::Result;
use crate::data::time::INFINITY;
use crate::store::{Access, Ledger, Store};

/// Remembers a source and spec that fit each other. A target that is absent is created empty.
pub fn register<S: Store>(store: &mut S, request: &Request) -> Result<()> {
    let bound = Bound::for_load(store, request, Access::Write)?;
    let (binding, is_new) = (&*bound.binding, store.fields().is_none());
    binding.require_columns_at(INFINITY)?;
    if is_new {
        store.create_target(&bound.binding, &bound.sources[0])?;
    }
    // Readers that need a column which is yet to be added wait for the load.
    let is_stored = |column| is_new || binding.stored_name(column).is_some();
    let is_ready = !binding.spec.readers.is_asked() || binding.outline().into_iter().all(is_stored);
    if bound.bears_on_readers() && is_ready {
        store.provide_readers(binding, is_new)?;
    }
    let mut head = bound.remembering();
    let state = &mut head.remembered.state;
    state.unfed = binding.names(&binding.unmanaged);
    let is_ignored = |name: &String| {
        binding
            .spec
            .ignore
            .iter()
            .any(|it| it.eq_ignore_ascii_case(name))
    };
    state
        .unfed
        .retain(|name| state.shape.is_none() && !is_ignored(name));
    store.provide_ledger()?.save(&head)
}

/// Fails if the source's columns, the spec and the target do not fit each other. It reads no row.
pub fn validate<S: Store>(store: &mut S, request: &Request) -> Result<()> {
    let bound = Bound::for_load(store, request, Access::Own)?;
    bound.binding.require_columns_at(INFINITY)?;
    bound.open_to_preview(store)?.batch(|_| Ok(()))
}
