//! `input: changes`: a key's history is what its logged rows give, with its corrections laid over that.
//!
//! - [`append`] takes rows that are later than all the others, and needs only the newest versions.
//! - Any other row is merged into the whole log ([`incoming`]), which is then replayed ([`history`]).
//! - A log that does not give the stored versions, as after a change of roles, is first frozen ([`freeze`]).

pub(crate) mod append;
mod freeze;
pub(crate) mod history;
mod incoming;
mod log;
pub(crate) mod prune;
pub(crate) mod stored;
