//! Dates, times and intervals as text.

use std::fmt::Write;

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_buffer::ScalarBuffer;
use arrow_schema::{DataType, Field, IntervalUnit, TimeUnit};
use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time, date};
use jiff::fmt::temporal::DateTimePrinter;
use scd2_core::{Error, Result};

use super::types::PARQUET_INTERVAL;
use super::writer::{Writer, each};
use crate::errors::invalid_value;

const EPOCH: Date = date(1970, 1, 1);
const PRINTER: DateTimePrinter = DateTimePrinter::new().separator(b' ');
const DAY: i64 = 86_400;

pub fn time_writer<'a>(field: &Field, array: &'a dyn Array, truncates: bool) -> Option<Writer<'a>> {
    use {DataType::*, IntervalUnit::*, TimeUnit::*};
    let clock = |unit: &TimeUnit| Clock {
        unit: *unit,
        truncates,
    };
    // Every unit has a type of its own, but they all store plain integers.
    let ticks = || {
        let data = array.to_data();
        ScalarBuffer::<i64>::new(data.buffers()[0].clone(), data.offset(), data.len())
    };
    Some(match array.data_type() {
        Date32 => each(array.as_primitive::<Date32Type>(), |days, out| {
            write_date(days.into(), out)
        }),
        Date64 => each(array.as_primitive::<Date64Type>(), |millis, out| {
            write_date(millis.div_euclid(86_400_000), out)
        }),
        Timestamp(unit, zone) => {
            let (clock, ticks, is_zoned) = (clock(unit), ticks(), zone.is_some());
            Box::new(move |row, out| {
                clock
                    .write_timestamp(ticks[row], is_zoned, out)
                    .map(|()| true)
            })
        }
        Time32(unit @ Second) => {
            let clock = clock(unit);
            each(array.as_primitive::<Time32SecondType>(), move |it, out| {
                clock.write_time(it.into(), out)
            })
        }
        Time32(unit) => {
            let clock = clock(unit);
            each(
                array.as_primitive::<Time32MillisecondType>(),
                move |it, out| clock.write_time(it.into(), out),
            )
        }
        Time64(unit) => {
            let (clock, ticks) = (clock(unit), ticks());
            Box::new(move |row, out| clock.write_time(ticks[row], out).map(|()| true))
        }
        Duration(unit) => {
            let (clock, ticks) = (clock(unit), ticks());
            Box::new(move |row, out| clock.write_interval(0, 0, ticks[row], out).map(|()| true))
        }
        Interval(YearMonth) => {
            let clock = clock(&Second);
            each(
                array.as_primitive::<IntervalYearMonthType>(),
                move |months, out| clock.write_interval(months, 0, 0, out),
            )
        }
        Interval(DayTime) => {
            let clock = clock(&Millisecond);
            each(
                array.as_primitive::<IntervalDayTimeType>(),
                move |it, out| clock.write_interval(0, it.days, it.milliseconds.into(), out),
            )
        }
        Interval(MonthDayNano) => {
            let clock = clock(&Nanosecond);
            each(
                array.as_primitive::<IntervalMonthDayNanoType>(),
                move |it, out| clock.write_interval(it.months, it.days, it.nanoseconds, out),
            )
        }
        FixedSizeBinary(12) if field.extension_type_name() == Some(PARQUET_INTERVAL) => {
            let clock = clock(&Millisecond);
            each(array.as_fixed_size_binary(), move |bytes, out| {
                let parts = bytes.as_chunks().0;
                let [months, days] = [parts[0], parts[1]].map(i32::from_le_bytes);
                clock.write_interval(months, days, u32::from_le_bytes(parts[2]).into(), out)
            })
        }
        _ => return None,
    })
}

/// How a column counts time.
#[derive(Clone, Copy)]
struct Clock {
    unit: TimeUnit,
    truncates: bool,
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
                .hint("Pass `--truncate-nanoseconds true` to drop the last three digits."));
            }
        })
    }

    /// A zoned column counts from the epoch in UTC, whatever its zone.
    fn write_timestamp(self, ticks: i64, is_zoned: bool, out: &mut String) -> Result<()> {
        if !write_infinity(ticks, i64::MAX, out) {
            let time = DateTime::from(EPOCH).checked_add(self.duration(ticks)?);
            let printed = time.and_then(|time| PRINTER.print_datetime(&time, &mut *out));
            printed.map_err(|_| out_of_range())?;
            out.push_str(if is_zoned { "+00" } else { "" });
        }
        Ok(())
    }

    fn write_time(self, ticks: i64, out: &mut String) -> Result<()> {
        let time = Time::midnight().checked_add(self.duration(ticks)?);
        let printed = time.and_then(|time| PRINTER.print_time(&time, out));
        printed.map_err(|_| invalid_value("the time is not within a day"))
    }

    /// Every part has a sign, so that it means the same under any `IntervalStyle`.
    fn write_interval(self, months: i32, days: i32, ticks: i64, out: &mut String) -> Result<()> {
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

fn write_date(days: i64, out: &mut String) -> Result<()> {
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
