//! The ways in which a statement can find a fact's version.

use crate::intervals::Instant;

#[derive(Clone, Copy, Default)]
pub(super) enum Search {
    /// The server joins on the key, and tries each of its versions.
    #[default]
    Join,
    /// The index on key and start gives each fact the one version that can be its own.
    Probe,
}

/// Which one of a key's versions can meet a condition.
pub(super) enum Pick<'a> {
    First,
    Last,
    LastBegunBy(&'a Instant),
}

/// A way in which a version `d` can be the fact's.
pub(super) struct Way {
    /// A relation with the versions to try.
    pub versions: String,
    pub condition: String,
}

impl Way {
    pub fn finds_none(&self) -> String {
        format!(
            "NOT EXISTS (SELECT FROM {} d WHERE {})",
            self.versions, self.condition
        )
    }
}
