//! A followed table, as the follower remembers it.

mod alignment;
mod migration;
mod record;
mod spec;

pub use alignment::{numbers_of, replaced_by};
pub use migration::Migration;
pub use record::{Column, Reason, Sighting, Table};
pub use spec::{OVERRIDES, spec_mistakes};
