//! Dates and timestamps in the user's format, into ISO 8601.

use std::fmt::Write;

use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::TimeZone;
use scd2_core::data::error::excerpt;
use scd2_core::{Code, Error, Result};

#[derive(Clone)]
pub struct DateFormat {
    pub pattern: String,
    /// The pattern up to its time of day, so that one pattern serves a file's dates and its timestamps.
    date_part: String,
}

impl DateFormat {
    pub fn new(pattern: &str) -> Result<Self> {
        let starts_time = |directive: &str| {
            let letter = directive.trim_start_matches(['%', '-', '_', '0']);
            letter.starts_with(['H', 'I', 'k', 'l', 'R', 'T'])
        };
        let time = pattern
            .match_indices('%')
            .find(|(at, _)| starts_time(&pattern[*at..]));
        let date_part = time.map_or(pattern, |(at, _)| {
            pattern[..at].trim_end_matches([' ', ',', 'T'])
        });
        let format = Self {
            pattern: pattern.to_owned(),
            date_part: date_part.to_owned(),
        };
        match format.reads_what_it_writes() {
            Some(()) => Ok(format),
            None => {
                let message = format!(
                    "--date-format \"{}\" does not describe a date",
                    excerpt(pattern)
                );
                Err(Error::new(Code::InvalidArgument, message)
                    .hint("Write it as for strftime, such as '%d/%m/%Y' or '%d.%m.%Y %H:%M'."))
            }
        }
    }

    fn reads_what_it_writes(&self) -> Option<()> {
        let sample = jiff::Timestamp::UNIX_EPOCH.to_zoned_datetime(TimeZone::UTC);
        let text = BrokenDownTime::from(&sample)
            .to_string(&self.pattern)
            .ok()?;
        let parsed = BrokenDownTime::parse(&self.pattern, text).ok()?;
        write_parsed(&parsed, &mut String::new())
    }

    /// Gives `None` if the text has another format.
    pub fn write_iso(&self, text: &str, out: &mut String) -> Option<()> {
        if let Ok((parsed, length)) = BrokenDownTime::parse_prefix(&self.pattern, text) {
            if length == text.len() {
                return write_parsed(&parsed, out);
            }
            if self.pattern == self.date_part {
                return write_with_time(&parsed, text.get(length..)?, out);
            }
        }
        let (parsed, length) = BrokenDownTime::parse_prefix(&self.date_part, text).ok()?;
        write_with_time(&parsed, text.get(length..)?, out)
    }
}

fn write_parsed(parsed: &BrokenDownTime, out: &mut String) -> Option<()> {
    if let Some(instant) = parsed.timestamp() {
        return write!(out, "{instant}").ok();
    }
    // `%Y` takes the 24 of `1/2/24` for the year 24. The year 1 is a common stand-in for "always".
    let date = parsed
        .to_date()
        .ok()
        .filter(|it| it.year() >= 100 || *it == jiff::civil::date(1, 1, 1))?;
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

/// `rest` follows the date: nothing, or a time of day in ISO 8601, whose hour may have one digit.
fn write_with_time(date: &BrokenDownTime, rest: &str, out: &mut String) -> Option<()> {
    write_parsed(date, out)?;
    if !rest.is_empty() {
        let time = rest.strip_prefix([' ', 'T'])?.trim_start();
        out.push_str(if time.find(':')? == 1 { " 0" } else { " " });
        out.push_str(time);
    }
    Some(())
}
