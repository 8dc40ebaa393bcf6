//! Tests that use scd2 as a client of a live Postgres, a module per topic.
//! Run them with `scripts/suite [FILTER]`, which builds the extension and starts the server.

pub mod support;

mod adventureworks;
mod command;
mod dbt;
mod dimemployee;
mod docs;
mod examples;
mod follow;
mod guarantees;
mod hash;
mod history;
mod hosts;
mod install;
mod layers;
mod load_context;
mod migration;
mod model;
mod origin;
mod parallel;
mod properties;
mod release;
mod scale_out;
mod scenarios;
mod schema_changes;
mod shortcuts;
