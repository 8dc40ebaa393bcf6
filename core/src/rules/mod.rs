//! From one key's stored versions and incoming rows to its edits. The numbered rules are those of `docs/spec.md`.

pub mod context;
pub mod host;
pub mod integrity;
pub mod load;
pub mod parent;
pub mod repair;
pub mod revision;
pub(crate) mod timeline;
pub mod undo;
