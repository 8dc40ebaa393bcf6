//! What a follower tells of as it runs.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use scd2_core::results::COUNTS;
use scd2_core::rules::load::Counts;
use serde::Serialize;

/// A busy table has several batches a second, which are told of together.
const BETWEEN_TALLIES: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    Following,
    Read,
    Changes,
    Migration,
    Waiting,
    Stopped,
    Unfollowed,
    /// The history lacks some of a table's states.
    Gap,
    /// A table is gone, or cannot be followed as it is.
    Paused,
    /// Something that the caller has to see to is left on the source.
    Left,
    Retry,
}

impl EventKind {
    pub fn is_warning(self) -> bool {
        matches!(self, Self::Gap | Self::Paused | Self::Left | Self::Retry)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Event {
    #[serde(rename = "event")]
    pub kind: EventKind,
    /// The dimension that it is about.
    pub target: Option<String>,
    /// It names the target too.
    pub message: String,
    #[serde(flatten)]
    pub counts: Option<Counts>,
}

/// Takes each event as it happens.
pub type Report<'a> = &'a dyn Fn(Event);

impl Event {
    pub(crate) fn new(kind: EventKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            target: None,
            message: message.into(),
            counts: None,
        }
    }

    pub(crate) fn about(kind: EventKind, target: &str, message: &str) -> Self {
        Self {
            target: Some(target.to_owned()),
            ..Self::new(kind, format!("{target}: {message}"))
        }
    }

    /// `opening` comes before the counts that are not 0.
    pub(crate) fn counted(kind: EventKind, target: &str, opening: &str, counts: Counts) -> Self {
        let all = COUNTS.iter().zip(counts.in_order()).skip(1);
        let words = Vec::from_iter(
            all.filter(|it| it.1 > 0)
                .map(|(name, count)| format!("{count} {name}")),
        );
        let words = if words.is_empty() {
            "no rows".to_owned()
        } else {
            words.join(", ")
        };
        Self {
            counts: Some(counts),
            ..Self::about(kind, target, &format!("{opening}{words}"))
        }
    }
}

/// The stream's counts that have yet to be told of, by dimension.
#[derive(Default)]
pub(crate) struct Tally {
    counts: BTreeMap<String, [u64; 8]>,
    told_at: Option<Instant>,
}

impl Tally {
    pub fn add(&mut self, target: String, counts: Counts) {
        let sums = self.counts.entry(target).or_default();
        (sums.iter_mut().zip(counts.in_order())).for_each(|(sum, count)| *sum += count);
    }

    pub fn tell_if_due(&mut self, report: Report<'_>) {
        if self
            .told_at
            .is_none_or(|it| it.elapsed() >= BETWEEN_TALLIES)
        {
            self.tell(report);
        }
    }

    pub fn tell(&mut self, report: Report<'_>) {
        for (target, sums) in std::mem::take(&mut self.counts) {
            report(Event::counted(
                EventKind::Changes,
                &target,
                "",
                Counts::from_order(sums),
            ));
            self.told_at = Some(Instant::now());
        }
    }
}

pub(crate) fn size(bytes: u64) -> String {
    match bytes.div_ceil(1 << 20) {
        megabytes @ ..10_000 => format!("{megabytes} MB"),
        megabytes => format!("{} GB", megabytes >> 10),
    }
}
