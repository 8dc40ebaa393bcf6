//! Tests that run the real dbt.

mod command;
mod package;
mod project;
mod snapshots;
