//! Instants on a timeline, and the conversions between the types that hold them.

use jiff::civil::{self, DateTime, date};
use jiff::fmt::temporal::Pieces;
use jiff::tz::{self, AmbiguousOffset, TimeZone};
use jiff::{SignedDuration, Timestamp};

use crate::data::canonical::{self, Tag};
use crate::data::error::excerpt;
use crate::{Code, Error, Result, SqlType};

/// Days or microseconds from 2000-01-01, or a plain integer, as its [`Axis`] says.
pub type Time = i64;

pub const INFINITY: Time = Time::MAX;
pub const MINUS_INFINITY: Time = Time::MIN;

/// The half-open interval `[from, to)`. It has no end if `to` is `None`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub from: Time,
    pub to: Option<Time>,
}

impl Span {
    pub fn contains(self, time: Time) -> bool {
        self.from <= time && self.to.is_none_or(|to| time < to)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.to.is_none_or(|to| other.from < to) && other.to.is_none_or(|to| self.from < to)
    }

    /// Whether all of the other lies in this one.
    pub fn covers(self, other: Self) -> bool {
        self.from <= other.from && (self.to).is_none_or(|to| other.to.is_some_and(|it| it <= to))
    }
}

const SECOND: i64 = 1_000_000;
const DAY: i64 = 86_400 * SECOND;
const EPOCH: DateTime = date(2000, 1, 1).at(0, 0, 0, 0);
const UNIX_TO_EPOCH: i64 = 946_684_800 * SECOND;

pub fn is_finite(time: Time) -> bool {
    time != INFINITY && time != MINUS_INFINITY
}

/// A timestamptz from microseconds since 1970.
pub fn from_unix_micros(micros: i64) -> Time {
    micros.saturating_sub(UNIX_TO_EPOCH)
}

/// The zone used wherever a zoned and a zoneless time meet.
#[derive(Clone, Debug)]
pub struct Zone(TimeZone);

impl Zone {
    pub const UTC: Self = Self(TimeZone::UTC);

    pub fn named(name: &str) -> Option<Self> {
        TimeZone::get(name).ok().map(Self)
    }

    /// Whether its clocks agree with UTC in every season of the year before this instant.
    pub fn keeps_utc(&self, now: Time) -> bool {
        (0..12).all(|month| self.offset_at(now - month * 30 * DAY) == 0)
    }

    /// After a time, Postgres takes a name for an abbreviation if it can, and those have no summer time. These
    /// are its default abbreviations that are also the names of zones, less the spellings of UTC, with their hours.
    pub const ABBREVIATIONS: [(&str, i8); 7] = [
        ("EET", 2),
        ("CET", 1),
        ("MET", 1),
        ("WET", 0),
        ("EST", -5),
        ("MST", -7),
        ("HST", -10),
    ];

    fn in_literal(name: &str) -> Option<Self> {
        let mut abbreviations = Self::ABBREVIATIONS.into_iter();
        match abbreviations.find(|(known, _)| known.eq_ignore_ascii_case(name)) {
            Some((_, hours)) => Some(Self(TimeZone::fixed(tz::offset(hours)))),
            None => Self::named(name),
        }
    }

    fn offset_at(&self, instant: Time) -> i64 {
        let range = (
            Timestamp::MIN.as_microsecond(),
            Timestamp::MAX.as_microsecond(),
        );
        let micros = instant
            .saturating_add(UNIX_TO_EPOCH)
            .clamp(range.0, range.1);
        let instant = Timestamp::from_microsecond(micros).unwrap_or_default();
        i64::from(self.0.to_offset(instant).seconds()) * SECOND
    }

    /// Skipped and repeated wall times resolve as they do in Postgres.
    fn instant_of(&self, wall: Time) -> Time {
        let civil = civil(wall).unwrap_or(if wall < 0 {
            DateTime::MIN
        } else {
            DateTime::MAX
        });
        let offset = match self.0.to_ambiguous_timestamp(civil).offset() {
            AmbiguousOffset::Unambiguous { offset }
            | AmbiguousOffset::Gap { before: offset, .. }
            | AmbiguousOffset::Fold { after: offset, .. } => offset,
        };
        wall.saturating_sub(i64::from(offset.seconds()) * SECOND)
    }
}

fn civil(micros: i64) -> Option<DateTime> {
    EPOCH.checked_add(SignedDuration::from_micros(micros)).ok()
}

/// Reads `2024-01-31` and `2024-01-31 09:30:00`, which most cells are, several times faster than any other.
#[inline]
fn plain_wall_time(text: &[u8]) -> Option<Time> {
    let number = |digits: &[u8]| {
        let add = |sum: i16, it: &u8| it.is_ascii_digit().then(|| sum * 10 + i16::from(it - b'0'));
        digits.iter().try_fold(0, add)
    };
    let two_digits = |at: usize| number(&text[at..at + 2]).map(|it| it as i8);
    let time = match text {
        [_, _, _, _, b'-', _, _, b'-', _, _, time @ ..] => match time {
            [] => civil::Time::midnight(),
            [b' ' | b'T', _, _, b':', _, _, b':', _, _] => {
                civil::Time::new(two_digits(11)?, two_digits(14)?, two_digits(17)?, 0).ok()?
            }
            _ => return None,
        },
        _ => return None,
    };
    let day = civil::Date::new(number(&text[..4])?, two_digits(5)?, two_digits(8)?).ok()?;
    Some(day.to_datetime(time).duration_since(EPOCH).as_secs() * SECOND)
}

/// A type that can date a version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    pub tag: Tag,
    /// The distance between neighbouring values.
    pub step: i64,
}

impl Axis {
    pub const INTEGER: Self = Self {
        tag: Tag::Integer,
        step: 1,
    };
    pub const TIMESTAMP: Self = Self {
        tag: Tag::Timestamp,
        step: 1,
    };
    pub const TIMESTAMPTZ: Self = Self {
        tag: Tag::Timestamptz,
        step: 1,
    };

    pub fn of(ty: &SqlType) -> Option<Self> {
        let step = |digits: &Option<i32>| 10i64.pow(6 - digits.unwrap_or(6).clamp(0, 6) as u32);
        Some(match ty {
            SqlType::Date => Self {
                tag: Tag::Date,
                step: 1,
            },
            SqlType::Timestamp(digits) => Self {
                tag: Tag::Timestamp,
                step: step(digits),
            },
            SqlType::Timestamptz(digits) => Self {
                tag: Tag::Timestamptz,
                step: step(digits),
            },
            _ if ty.is_integer() => Self::INTEGER,
            _ => return None,
        })
    }

    /// The earliest instant that a high date can be, whichever zone it was written in.
    pub(crate) fn earliest_spelling(self, high_date: Time) -> Time {
        let zoned = self.tag == Tag::Timestamptz && is_finite(high_date);
        high_date - if zoned { 2 * DAY } else { 0 }
    }

    /// Casts a time of another axis. `None` between an integer and a calendar time.
    pub fn cast(self, from: Tag, time: Time, zone: &Zone) -> Option<Time> {
        if (from == Tag::Integer) != (self.tag == Tag::Integer) {
            return None;
        }
        if !is_finite(time) || (from == self.tag && self.step == 1) {
            return Some(time);
        }
        let wall = match from {
            Tag::Date => time.checked_mul(DAY)?,
            Tag::Timestamptz => time.saturating_add(zone.offset_at(time)),
            _ => time,
        };
        let exact = match self.tag {
            Tag::Date => return Some(wall.div_euclid(DAY)),
            Tag::Timestamptz if from == Tag::Timestamptz => time,
            Tag::Timestamptz => zone.instant_of(wall),
            _ => wall,
        };
        Some(exact.saturating_add(exact.signum() * (self.step / 2)) / self.step * self.step)
    }

    /// Reads canonical bytes of any time type. `None` for NULL.
    #[inline]
    pub fn read(self, value: &[u8], zone: &Zone) -> Option<Time> {
        match canonical::as_i64(value, self.tag) {
            Some(time) if self.step == 1 => Some(time),
            _ if canonical::is_null(value) => None,
            _ => [self.tag, Tag::Date, Tag::Timestamp, Tag::Timestamptz]
                .into_iter()
                .find_map(|tag| self.cast(tag, canonical::as_i64(value, tag)?, zone)),
        }
    }

    /// Reads an integer, or an ISO 8601 date or time with an optional offset or zone name.
    pub fn parse(self, text: &str, zone: &Zone) -> Result<Time> {
        let text = text.trim();
        let (time, expected, hint) = if self.tag == Tag::Integer {
            (
                text.parse().ok(),
                "an integer",
                "This target counts time in integers.",
            )
        } else {
            let hint = "Write it as 2024-01-31, 2024-01-31 09:30:00 or 2024-01-31T09:30:00+01:00.";
            (self.parse_calendar(text, zone), "a date or time", hint)
        };
        time.ok_or_else(|| {
            Error::new(
                Code::InvalidValue,
                format!("\"{}\" is not {expected}", excerpt(text)),
            )
            .hint(hint)
        })
    }

    fn parse_calendar(self, text: &str, zone: &Zone) -> Option<Time> {
        if let Some(wall) = plain_wall_time(text.as_bytes()) {
            return self.cast(Tag::Timestamp, wall, zone);
        }
        match text.to_ascii_lowercase().as_str() {
            "infinity" | "+infinity" => return Some(INFINITY),
            "-infinity" => return Some(MINUS_INFINITY),
            _ => {}
        }
        let (text, own_zone) = match text.rsplit_once(' ') {
            Some((head, name)) if name.starts_with(|c: char| c.is_ascii_alphabetic()) => {
                (head, Some(Zone::in_literal(name)?))
            }
            _ => (text, None),
        };
        let pieces = Pieces::parse(text).ok()?;
        let civil = pieces.date().to_datetime(pieces.time().unwrap_or_default());
        let wall =
            i64::try_from((civil.duration_since(EPOCH).as_nanos() + 500).div_euclid(1000)).ok()?;
        match (
            pieces.to_numeric_offset(),
            own_zone.or(pieces.to_time_zone().ok()?.map(Zone)),
        ) {
            (Some(offset), _) => self.cast(
                Tag::Timestamptz,
                wall - i64::from(offset.seconds()) * SECOND,
                zone,
            ),
            (None, Some(own)) => self.cast(Tag::Timestamptz, own.instant_of(wall), zone),
            (None, None) => self.cast(Tag::Timestamp, wall, zone),
        }
    }

    /// As Postgres prints it under `DateStyle = ISO` in this zone.
    pub fn sql_text(self, time: Time, zone: &Zone) -> String {
        let offset = if self.tag == Tag::Timestamptz {
            zone.offset_at(time)
        } else {
            0
        };
        let seconds = offset.abs() / SECOND;
        let sign = if offset < 0 { '-' } else { '+' };
        let suffix = format!(
            "{sign}{:02}:{:02}:{:02}",
            seconds / 3600,
            seconds / 60 % 60,
            seconds % 60
        );
        self.print(time, offset, " ", suffix.trim_end_matches(":00"))
    }

    /// ISO 8601, with `utc` after a zoned time.
    pub fn iso_text(self, time: Time, utc: &str) -> String {
        self.print(time, 0, "T", utc)
    }

    fn print(self, time: Time, offset: i64, separator: &str, suffix: &str) -> String {
        let micros = match self.tag {
            Tag::Integer => return time.to_string(),
            Tag::Date => time.saturating_mul(DAY),
            _ => time.saturating_add(offset),
        };
        match (civil(micros), self.tag) {
            (None, _) => if time < 0 { "-infinity" } else { "infinity" }.to_owned(),
            (Some(civil), Tag::Date) => civil.date().to_string(),
            (Some(civil), Tag::Timestamp) => format!("{}{separator}{}", civil.date(), civil.time()),
            (Some(civil), _) => format!("{}{separator}{}{suffix}", civil.date(), civil.time()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_time_reads_as_it_does_with_a_fraction() {
        let zone = Zone::named("Europe/Berlin").unwrap();
        let days = [
            "0001-01-01",
            "1999-12-31",
            "2024-02-29",
            "2023-02-29",
            "2024-03-31",
            "2024-13-01",
            "9999-12-31",
            "2O24-01-01",
        ];
        for day in days {
            for time in [
                "00:00:00", "02:30:00", "23:59:59", "23:59:60", "24:00:00", "12:-1:00",
            ] {
                let read = |text: String| Axis::TIMESTAMPTZ.parse(&text, &zone).ok();
                assert_eq!(
                    read(format!("{day} {time}")),
                    read(format!("{day} {time}.0")),
                    "{day} {time}"
                );
                assert_eq!(
                    read(day.to_owned()),
                    read(format!("{day} 00:00:00.0")),
                    "{day}"
                );
            }
        }
    }
}
