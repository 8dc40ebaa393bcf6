//! How long revisions are kept, beyond what undo needs.

use jiff::tz::Offset;
use jiff::{Span, Timestamp};

use crate::data::time::{Time, from_unix_micros};

#[derive(Clone, Copy, Debug)]
pub enum KeepRevisions {
    All,
    /// With an age of zero, they last only as long as undo needs them.
    For(Span),
}

impl Default for KeepRevisions {
    fn default() -> Self {
        Self::For(Span::new())
    }
}

impl KeepRevisions {
    /// Reads `all`, `400 days` or `7 years`. `None` for anything else, or negative.
    pub fn parse(text: &str) -> Option<Self> {
        match text.trim() {
            text if text.eq_ignore_ascii_case("all") => Some(Self::All),
            "0" => Some(Self::default()),
            text => (text.parse().ok())
                .filter(|it: &Span| !it.is_negative())
                .map(Self::For),
        }
    }

    pub fn outlasts_undo(self) -> bool {
        !matches!(self, Self::For(age) if age.is_zero())
    }

    /// The earliest clock at which the table must still be known. `None` if there is no limit.
    pub fn earliest_clock(self, now: Time) -> Option<Time> {
        let Self::For(age) = self else { return None };
        let now = Timestamp::from_microsecond(now.checked_sub(from_unix_micros(0))?).ok()?;
        let earliest = Offset::UTC.to_datetime(now).checked_sub(age).ok()?;
        Some(from_unix_micros(
            Offset::UTC.to_timestamp(earliest).ok()?.as_microsecond(),
        ))
    }
}
