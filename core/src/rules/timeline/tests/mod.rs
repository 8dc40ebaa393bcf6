//! The rules of the timeline, each called on one key, in the cases that no file in `tests/scenarios` has.

mod changes;
mod fixture;
mod integrity;
mod rounds;
mod settle;
mod sightings;
mod snapshot;
mod splice;
mod surrogate;
mod versions;
