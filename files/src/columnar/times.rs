//! Dates, times and intervals as text.

use std::fmt::Write;

use arrow_schema::TimeUnit;
use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time, date};
use jiff::fmt::temporal::DateTimePrinter;
use scd2_core::{Error, Result};

use crate::errors::invalid_value;

const EPOCH: Date = date(1970, 1, 1);
const PRINTER: DateTimePrinter = DateTimePrinter::new().separator(b' ');
const DAY: i64 = 86_400;

/// How a column counts time.
#[derive(Clone, Copy)]
pub struct Clock {
    pub unit: TimeUnit,
    pub truncates: bool,
}

impl Clock {
    /// Truncates toward the past, so that a time keeps its other digits.
    fn duration(self, ticks: i64) -> Result<SignedDuration> {
        Ok(match self.unit {
            TimeUnit::Second => SignedDuration::from_secs(ticks),
            TimeUnit::Millisecond => SignedDuration::from_millis(ticks),
            TimeUnit::Microsecond => SignedDuration::from_micros(ticks),
            TimeUnit::Nanosecond if self.truncates || ticks % 1000 == 0 => {
                SignedDuration::from_micros(ticks.div_euclid(1000))
            }
            TimeUnit::Nanosecond => {
                return Err(invalid_value(
                    "the value has nanoseconds, but Postgres holds microseconds",
                )
                .hint("Pass --truncate-nanoseconds to drop the last three digits."));
            }
        })
    }

    /// A zoned column counts from the epoch in UTC, whatever its zone.
    pub fn write_timestamp(self, ticks: i64, is_zoned: bool, out: &mut String) -> Result<()> {
        if !write_infinity(ticks, i64::MAX, out) {
            let time = DateTime::from(EPOCH).checked_add(self.duration(ticks)?);
            let printed = time.and_then(|time| PRINTER.print_datetime(&time, &mut *out));
            printed.map_err(|_| out_of_range())?;
            out.push_str(if is_zoned { "+00" } else { "" });
        }
        Ok(())
    }

    pub fn write_time(self, ticks: i64, out: &mut String) -> Result<()> {
        let time = Time::midnight().checked_add(self.duration(ticks)?);
        let printed = time.and_then(|time| PRINTER.print_time(&time, out));
        printed.map_err(|_| invalid_value("the time is not within a day"))
    }

    /// Every part has a sign, so that it means the same under any `IntervalStyle`.
    pub fn write_interval(
        self,
        months: i32,
        days: i32,
        ticks: i64,
        out: &mut String,
    ) -> Result<()> {
        let toward_zero = if ticks < 0 && self.truncates && self.unit == TimeUnit::Nanosecond {
            ticks - ticks % 1000
        } else {
            ticks
        };
        let time = self.duration(toward_zero)?;
        let sign = if time.is_negative() { '-' } else { '+' };
        let (seconds, micros) = (time.as_secs().unsigned_abs(), time.subsec_micros().abs());
        let (hours, minutes, seconds) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
        let _ = write!(
            out,
            "{months:+} mons {days:+} days {sign}{hours:02}:{minutes:02}:{seconds:02}"
        );
        if micros > 0 {
            let _ = write!(out, ".{micros:06}");
        }
        Ok(())
    }
}

pub fn write_date(days: i64, out: &mut String) -> Result<()> {
    if !write_infinity(days, i32::MAX.into(), out) {
        let date = EPOCH.checked_add(SignedDuration::from_secs(days.saturating_mul(DAY)));
        let printed = date.and_then(|date| PRINTER.print_date(&date, out));
        printed.map_err(|_| out_of_range())?;
    }
    Ok(())
}

/// DuckDB writes infinity as the largest count.
fn write_infinity(count: i64, largest: i64, out: &mut String) -> bool {
    let is_infinite = count == largest || count == -largest;
    if is_infinite {
        out.push_str(if count < 0 { "-infinity" } else { "infinity" });
    }
    is_infinite
}

fn out_of_range() -> Error {
    invalid_value("the date is outside the years -9999 to 9999")
}
