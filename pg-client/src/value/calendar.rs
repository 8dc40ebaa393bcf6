//! Dates and times as text, over all the years that Postgres allows.
//!
//! The calendar repeats every 400 years, so a year that core cannot spell is moved to one that it can.

use scd2_core::Result;
use scd2_core::data::canonical::Tag;
use scd2_core::data::time::{Axis, Time, Zone, is_finite};

const DAYS_PER_CYCLE: i64 = 146_097;
/// From 2000-01-01: 0001-01-02 and 9999-12-31, which leave room for any offset.
const ORDINARY_DAYS: std::ops::Range<i64> = -730_118..2_921_938;

fn ticks_per_day(axis: Axis) -> i64 {
    if axis.tag == Tag::Date {
        1
    } else {
        86_400_000_000
    }
}

pub(super) fn parse(axis: Axis, text: &str, zone: &Zone) -> Result<Time> {
    axis.parse(text, zone)
        .or_else(|error| parse_far_year(axis, text, zone).ok_or(error))
}

/// Reads a time before year 1 or after year 9999.
fn parse_far_year(axis: Axis, text: &str, zone: &Zone) -> Option<Time> {
    let before_christ = text.strip_suffix(" BC");
    let (year, rest) = before_christ.unwrap_or(text).split_once('-')?;
    let number = i64::from(year.parse::<u32>().ok()?);
    let from_2000 = match before_christ {
        Some(_) => 1 - number - 2000,
        None if year.len() > 4 => number - 2000,
        None => return None,
    };
    let near = format!("{}-{rest}", 2000 + from_2000.rem_euclid(400));
    (from_2000.div_euclid(400) * DAYS_PER_CYCLE)
        .checked_mul(ticks_per_day(axis))?
        .checked_add(axis.parse(&near, zone).ok()?)
}

/// As Postgres prints it under `DateStyle = ISO`.
pub(super) fn text(axis: Axis, time: Time, zone: &Zone) -> String {
    let days = time.div_euclid(ticks_per_day(axis));
    if !is_finite(time) || ORDINARY_DAYS.contains(&days) {
        return axis.sql_text(time, zone);
    }
    let cycles = days.div_euclid(DAYS_PER_CYCLE);
    let near = axis.sql_text(time.rem_euclid(DAYS_PER_CYCLE * ticks_per_day(axis)), zone);
    let (year, rest) = near.split_at(4);
    match year.parse::<i64>().unwrap_or_default() + 400 * cycles {
        year @ 1.. => format!("{year:04}{rest}"),
        year => format!("{:04}{rest} BC", 1 - year),
    }
}
