//! Each operation, written once over a [`crate::store::Store`]. Start with `apply.rs`, which is a whole load.

mod apply;
mod batch;
mod check;
mod encoded;
mod erase;
mod groups;
mod helper;
mod job;
mod journal;
mod parents;
mod read;
mod register;
mod repair;
mod repeats;
mod request;
mod sift;
mod undo;
mod writer;

pub use apply::{apply, plan};
pub use check::check;
pub use erase::erase;
pub use helper::SiftHelper;
pub use register::{register, validate};
pub use repair::repair;
pub use request::{Loaded, Request};
pub use undo::undo;
