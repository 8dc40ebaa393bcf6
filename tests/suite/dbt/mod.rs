//! Tests that run the real dbt.

mod command;
mod import;
mod package;
mod project;
mod snapshots;
