//! From one key's stored versions and incoming rows to its edits. The numbered rules are those of `docs/spec.md`.

pub mod context;
pub mod correct;
pub mod edits;
pub(crate) mod feed;
pub mod history;
pub mod host;
pub mod integrity;
pub mod kind;
pub mod load;
pub mod members;
pub mod parent;
pub mod prune;
pub mod repair;
mod source_row;
pub mod suppression;
pub(crate) mod timeline;
pub mod undo;
