//! Dates and timestamps in the user's format, into ISO 8601.

use std::fmt::Write;

use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::TimeZone;
use scd2_core::data::convention::Convention;
use scd2_core::data::error::excerpt;
use scd2_core::{Code, Error, Result};

use super::date::{in_century, write_time};

pub const NO_CENTURY: &str =
    "Say which hundred years it is in: with `--century-from 1950`, 50 is 1950 and 49 is 2049.";

#[derive(Clone)]
pub struct DateFormat {
    pub pattern: String,
    /// The pattern up to its time of day, so that one pattern serves a file's dates and its timestamps.
    date_part: String,
    /// Set if its years have two digits.
    century_from: Option<u16>,
    /// For a pattern that has the day and the month as numbers, before the year.
    pub order: Option<Convention>,
}

impl DateFormat {
    pub fn new(pattern: &str, century_from: Option<u16>) -> Result<Self> {
        let position = |letters: &str| {
            let is_it = |at: &usize| {
                pattern[*at..]
                    .trim_start_matches(['%', '-', '_', '0'])
                    .starts_with(|it| letters.contains(it))
            };
            pattern.match_indices('%').map(|it| it.0).find(is_it)
        };
        let refuse = |fault: &str| {
            Error::new(
                Code::InvalidArgument,
                format!("the date format \"{}\" {fault}", excerpt(pattern)),
            )
        };
        let has_short_year = position("yD").is_some() && position("C").is_none();
        if has_short_year && century_from.is_none() {
            return Err(refuse("has a year of two digits").hint(NO_CENTURY));
        }
        let date_part = position("HIklRT").map_or(pattern, |at| {
            pattern[..at].trim_end_matches([' ', ',', 'T'])
        });
        let format = Self {
            pattern: pattern.to_owned(),
            date_part: date_part.to_owned(),
            century_from: century_from.filter(|_| has_short_year),
            order: match (position("de"), position("m"), position("yY")) {
                (Some(day), Some(month), Some(year)) if day < month && month < year => {
                    Some(Convention::DayFirst)
                }
                (Some(day), Some(month), Some(year)) if month < day && day < year => {
                    Some(Convention::MonthFirst)
                }
                _ => position("D").map(|_| Convention::MonthFirst),
            },
        };
        match format.reads_what_it_writes() {
            Some(()) => Ok(format),
            None => Err(refuse("does not describe a date")
                .hint("Write it as for strftime, such as '%d/%m/%Y' or '%d.%m.%Y %H:%M'.")),
        }
    }

    fn reads_what_it_writes(&self) -> Option<()> {
        let sample = jiff::Timestamp::UNIX_EPOCH.to_zoned_datetime(TimeZone::UTC);
        let text = BrokenDownTime::from(&sample)
            .to_string(&self.pattern)
            .ok()?;
        let parsed = BrokenDownTime::parse(&self.pattern, text).ok()?;
        self.write_parsed(parsed, &mut String::new())
    }

    /// Gives `None` if the text has another format.
    pub fn write_iso(&self, text: &str, most_decimals: usize, out: &mut String) -> Option<()> {
        if let Ok(parsed) = BrokenDownTime::parse(&self.pattern, text) {
            return self.write_parsed(parsed, out);
        }
        let (parsed, length) = BrokenDownTime::parse_prefix(&self.date_part, text).ok()?;
        self.write_parsed(parsed, out)?;
        write_time(text.get(length..)?, most_decimals, out)
    }

    fn write_parsed(&self, mut parsed: BrokenDownTime, out: &mut String) -> Option<()> {
        if let Some(instant) = parsed.timestamp() {
            return write!(out, "{instant}").ok();
        }
        if let Some((year, first)) = parsed.year().zip(self.century_from) {
            parsed.set_year(Some(in_century(year % 100, first))).ok()?;
        }
        // `%Y` takes the 24 of `1/2/24` for the year 24. The year 1 is a common stand-in for "always".
        let date = parsed.to_date().ok();
        let date = date.filter(|it| it.year() >= 100 || *it == jiff::civil::date(1, 1, 1))?;
        write!(out, "{date}").ok()?;
        if parsed.hour().is_some() {
            write!(out, " {}", parsed.to_time().ok()?).ok()?;
        }
        match (parsed.offset(), parsed.iana_time_zone()) {
            (Some(offset), _) => write!(out, "{offset}").ok(),
            (None, Some(zone)) => write!(out, " {zone}").ok(),
            (None, None) => Some(()),
        }
    }
}
