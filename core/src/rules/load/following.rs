//! A follower's loads: readings of its table, which are snapshots, and the streams of changes between them.

use std::sync::Arc;

use crate::binding::Binding;
use crate::binding::state::State;
use crate::data::stream::Stream;
use crate::data::time::Axis;
use crate::{Code, Error, Result};

#[derive(Clone, Debug)]
pub enum Following {
    /// The source is the whole table.
    Reading,
    /// The source's rows have the numbers that this gave them.
    Stream(Arc<Stream>),
}

/// Fails unless the dimension may have a load of this kind.
pub fn require_turn(state: &State, following: Option<&Following>) -> Result<()> {
    match (following, state.is_followed) {
        (None, true) => Err(followed("be loaded in any other way")),
        (Some(Following::Stream(_)), false) => Err(Error::new(
            Code::NotRegistered,
            "the dimension has been dropped or replaced since its table was read",
        )),
        _ => Ok(()),
    }
}

pub fn followed(what: &str) -> Error {
    let message = format!("the dimension follows a live table, so it cannot {what}");
    Error::new(Code::Followed, message)
        .hint("Mend its history with `scd2 correct`, or stop following it with the command scd2 unfollow.")
}

/// Any coarser time would merge committed states.
pub fn require_commit_times(binding: &Binding) -> Result<()> {
    if binding.axis == Axis::TIMESTAMPTZ {
        return Ok(());
    }
    let start = &binding.columns[binding.marks.valid_from];
    let message = format!(
        "column \"{}\" is {}, but commit times need timestamptz",
        start.name, start.ty
    );
    Err(Error::new(Code::TypeMismatch, message)
        .hint("Leave layout.time_type out, or follow into a new table."))
}

/// A stream, for one load.
#[derive(Debug)]
pub(super) struct Streamed {
    pub stream: Arc<Stream>,
    /// For each of the source's fields, the columns that it feeds.
    pub fed: Vec<Vec<usize>>,
    /// How many rows were left out, since they lacked a value that nothing stored could give.
    pub incomplete: u64,
    /// It begins after all that is stored. One that a migration has split from its transaction does not.
    pub is_all_new: bool,
}
