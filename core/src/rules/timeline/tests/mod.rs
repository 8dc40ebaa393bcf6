//! The rules of the timeline, as docs/spec.md numbers them, each called on one key.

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
