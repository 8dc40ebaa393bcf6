//! Remembering a source and spec without loading.

use super::request::{Bound, Request};
use crate::Result;
use crate::store::{Access, Ledger, Store};

/// Remembers a source and spec that fit each other. A target that is absent is created empty.
pub fn register<S: Store>(store: &mut S, request: &Request) -> Result<()> {
    let bound = Bound::for_load(store, request, Access::Write)?;
    if store.fields().is_none() {
        store.create_target(&bound.binding, &bound.sources[0])?;
    }
    store.provide_ledger()?.save(&bound.remembering())
}
