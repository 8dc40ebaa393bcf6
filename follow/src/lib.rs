//! Keeps the history of live tables. A follower is a source for core's engine, and has no rule of the timeline.
//!
//! Start with [`Follow`]. It takes turns at two things: a *reading* loads whole tables as they stood at one place in
//! the source's log, and the *stream* loads the changes from there on.
//!
//! | Module | Does |
//! |---|---|
//! | `run`, `unfollow` | Connect again after a failure, explain one that lasts, and clear up. |
//! | `reading`, `streaming` | The two turns. |
//! | `session`, `enrolment`, `loads` | The connections and the saved state, the tables that are named, and their loads. |
//! | `table` | What is remembered of a table, and how its columns and spec follow a migration. |
//! | `source` | The source's catalog, slot and publication. |
//! | `stream` | `pgoutput`'s messages, and their way into batches of rows. |

#![forbid(unsafe_code)]

mod enrolment;
mod events;
mod loads;
mod reading;
mod request;
mod run;
mod session;
mod source;
mod stream;
mod streaming;
mod table;
mod unfollow;

pub use events::{Event, EventKind, Report};
pub use request::{Follow, Place, Unfollow, Wanted};
pub use table::spec_mistakes;
