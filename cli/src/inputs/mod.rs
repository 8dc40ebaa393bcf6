//! What a call is given as files: specs, rows and projects.

mod document;
mod job;
mod link;
pub mod manifest;
mod project;

pub use document::Document;
pub use job::{Input, Job, Occasion, delimiter};
pub use link::Link;
pub use project::Project;
