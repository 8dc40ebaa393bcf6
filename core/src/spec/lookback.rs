//! How far below its watermark a source is read.

use jiff::{Span, SpanRelativeTo};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lookback {
    /// For a column of numbers.
    Number(i64),
    /// For a column of dates or times.
    Microseconds(i64),
}

impl Lookback {
    /// Reads `1000` or `2 hours`. `None` for anything negative, and for months and years, whose length varies.
    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(number) = text.trim().parse::<i64>() {
            return (number >= 0).then_some(Self::Number(number));
        }
        let span: Span = text.trim().parse().ok()?;
        let duration = span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
        let microseconds = i64::try_from(duration.as_micros()).ok()?;
        (microseconds >= 0).then_some(Self::Microseconds(microseconds))
    }
}
