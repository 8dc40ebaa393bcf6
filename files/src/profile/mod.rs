//! Looks through extracts, to propose their columns' types and their key.

mod key;
mod sample;
mod survey;
mod tally;

pub use survey::{Column, Proposal, Survey, snake_case};
