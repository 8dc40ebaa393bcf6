//! A cell's value as text, whatever its formatting shows.

use calamine::{Data, ExcelDateTime};
use jiff::SignedDuration;
use scd2_core::Value;

use crate::table::Kind;

/// A spreadsheet keeps no more digits than this.
const DIGITS: usize = 15;

/// The day after 9999-12-31.
const END_OF_DAYS: f64 = 2_958_466.0;

pub struct Cell {
    pub text: String,
    pub kind: Kind,
}

impl Cell {
    /// `None` for an empty cell.
    pub fn of(value: Data, has_formula: bool) -> Option<Self> {
        let (text, kind) = match value {
            Data::Empty if has_formula => {
                ("a formula with no saved value".to_owned(), Kind::Broken)
            }
            Data::Empty => return None,
            Data::Error(error) => (error.to_string(), Kind::Broken),
            Data::String(text) if text.contains('\0') => {
                ("a NUL character".to_owned(), Kind::Broken)
            }
            Data::String(text) => (Some(text).filter(|it| !it.is_empty())?, Kind::Plain),
            Data::Bool(value) => (value.to_string().to_uppercase(), Kind::Exact),
            Data::Int(value) => (value.to_string(), Kind::Exact),
            Data::Float(value) => number(value),
            Data::DateTime(value) => moment(value),
            Data::DateTimeIso(text) => (
                text.trim_end_matches("T00:00:00").replace('T', " "),
                Kind::Exact,
            ),
            Data::DurationIso(text) => (text.parse().map_or(text, clock), Kind::Exact),
        };
        Some(Self { text, kind })
    }
}

/// Digits past the fifteenth are the noise of a spreadsheet's arithmetic. In a whole number, they are lost ones.
fn number(value: f64) -> (String, Kind) {
    if (1e15..1e20).contains(&value.abs()) {
        let message =
            format!("{value}, which as a number may have lost its digits past the {DIGITS}th");
        return (message, Kind::Broken);
    }
    let shown = format!("{value:.*e}", DIGITS - 1).parse().unwrap_or(value);
    (Value::float_text(shown), Kind::Exact)
}

/// A time of day is a date before the first.
fn moment(value: ExcelDateTime) -> (String, Kind) {
    let days = value.as_f64();
    if !(0.0..END_OF_DAYS).contains(&if value.is_duration() {
        days.abs()
    } else {
        days
    }) {
        return (
            format!("{days}, which is formatted as a date and is none"),
            Kind::Broken,
        );
    }
    if value.is_duration() || days < 1.0 {
        return (
            clock(SignedDuration::from_millis(
                (days * 86_400_000.0).round() as i64
            )),
            Kind::Exact,
        );
    }
    let (year, month, day, hour, minute, second, milli) = value.to_ymd_hms_milli();
    let seconds = (i64::from(hour) * 60 + i64::from(minute)) * 60 + i64::from(second);
    let text = match SignedDuration::from_millis(seconds * 1000 + i64::from(milli)) {
        SignedDuration::ZERO => format!("{year:04}-{month:02}-{day:02}"),
        time => format!("{year:04}-{month:02}-{day:02} {}", clock(time)),
    };
    (text, Kind::Exact)
}

/// As both a time and an interval are written.
fn clock(time: SignedDuration) -> String {
    let (sign, time) = (
        if time.is_negative() { "-" } else { "" },
        time.unsigned_abs(),
    );
    let (seconds, fraction) = (time.as_secs(), format!(".{:06}", time.subsec_micros()));
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    format!(
        "{sign}{:02}:{:02}:{:02}{fraction}",
        seconds / 3600,
        seconds / 60 % 60,
        seconds % 60
    )
}
