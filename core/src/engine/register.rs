//! Trying a source and spec on a target, and remembering them, without loading.

use super::job::Job;
use super::request::{Bound, Request};
use crate::Result;
use crate::store::{Access, Ledger, Opening, Store};

/// Remembers a source and spec that fit each other. A target that is absent is created empty.
pub fn register<S: Store>(store: &mut S, request: &Request) -> Result<()> {
    let bound = Bound::for_load(store, request, Access::Write)?;
    if store.fields().is_none() {
        store.create_target(&bound.binding, &bound.sources[0])?;
    }
    store.provide_ledger()?.save(&bound.remembering())
}

/// Fails if the source's columns, the spec and the target do not fit each other. It reads no row.
pub fn validate<S: Store>(store: &mut S, request: &Request) -> Result<()> {
    let bound = Bound::for_load(store, request, Access::Own)?;
    let opening = Opening {
        source: bound.sources.first(),
        with_log: true,
        may_be_damaged: false,
    };
    let job = Job::new(
        &bound.binding,
        store.open(&bound.binding, opening)?,
        store.environment(),
    );
    job.batch(|_| Ok(()))
}
