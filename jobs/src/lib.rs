//! What the `scd2` command and the Python package share: spec files, sources and projects.
//!
//! Each turns its own arguments into a [`Job`], a [`LinkJob`] or a [`Project`], and runs that on a
//! [`Client`](scd2_pg_client::Client). Nothing here prints, and an error names the file and line at fault.

#![forbid(unsafe_code)]

mod document;
mod import;
mod job;
mod link;
mod project;

pub use document::Document;
pub use import::{dbt_snapshots, import_spec};
pub use job::{Input, Job, Occasion, delimiter};
pub use link::LinkJob;
pub use project::Project;
