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
    let far = || {
        let (text, is_bc) = text
            .strip_suffix(" BC")
            .map_or((text, false), |it| (it, true));
        let (year, rest) = text
            .split_once('-')
            .filter(|(year, _)| is_bc || year.len() > 4)?;
        let year = i64::from(year.parse::<u32>().ok()?);
        let from_2000 = if is_bc { 1 - year } else { year } - 2000;
        let near = axis
            .parse(
                &format!("{}-{rest}", 2000 + from_2000.rem_euclid(400)),
                zone,
            )
            .ok()?;
        (from_2000.div_euclid(400) * DAYS_PER_CYCLE)
            .checked_mul(ticks_per_day(axis))?
            .checked_add(near)
    };
    axis.parse(text, zone).or_else(|error| far().ok_or(error))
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
