//! What the `scd2` command and the Python package share: spec files, sources and projects.
//!
//! Each turns its own arguments into a [`Job`], a [`LinkJob`] or a [`Project`], and runs that on a
//! [`Client`](scd2_pg_client::Client). Nothing here prints, and an error names the file and line at fault.

#![forbid(unsafe_code)]

mod dated;
mod document;
mod draft;
mod entry;
mod files;
mod following;
mod import;
mod init;
mod job;
mod join;
mod link;
mod project;
mod series;

pub use document::Document;
pub use files::Files;
pub use following::{FollowArguments, Following};
pub use import::{dbt_snapshots, import_spec};
pub use init::Init;
pub use job::{Input, Job, Occasion};
pub use join::JoinJob;
pub use link::LinkJob;
pub use project::Project;
