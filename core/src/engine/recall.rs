//! What a dimension knows of its earlier loads, for a caller that has yet to open its files.

use crate::store::{Access, Ledger, Loads, Store};
use crate::{Field, Result, Spec};

#[derive(Debug, Default)]
pub struct Recalled {
    pub spec: Option<String>,
    /// The target's.
    pub fields: Vec<Field>,
    /// The [`super::Request::digest`] of each load that stands, in order.
    pub digests: Vec<String>,
}

/// A dimension that does not exist recalls nothing.
pub fn recall<S: Store>(store: &mut S, spec: Option<&str>, access: Access) -> Result<Recalled> {
    let Some(ledger) = store.find(spec.map(Spec::parse).transpose()?.as_ref(), access)? else {
        return Ok(Recalled::default());
    };
    Ok(Recalled {
        spec: ledger.head().remembered.spec.clone(),
        fields: store.fields().unwrap_or_default(),
        digests: ledger.digests()?,
    })
}
