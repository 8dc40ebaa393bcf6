//! What one cell can mean as a value of its wanted type.

use std::fmt::Write;

use jiff::civil::Date;
use scd2_core::data::convention::Convention;
use scd2_core::data::error::excerpt;
use scd2_core::data::time::{Axis, Zone};
use scd2_core::{Code, Error, Result, SqlType};

use super::date::{Days, is_plain_iso, read_date, write_time};
use super::date_format::{DateFormat, NO_CENTURY};
use super::number::{self, Plain, Unsigned, without_zero_fraction};
use crate::errors::invalid_value;
use crate::options::Options;

/// What exports often write for a missing value.
const NULL_WORDS: [&str; 9] = [
    "null", "na", "n/a", "#n/a", "nan", "nat", "none", "-", "\\N",
];

pub fn is_null_word(cell: &str) -> bool {
    NULL_WORDS.iter().any(|it| it.eq_ignore_ascii_case(cell))
}

pub enum Reading<'a> {
    Null,
    /// It is left for the type to take or refuse.
    Unknown,
    /// It has one meaning, which may show the convention that it follows.
    One {
        /// `None` if Postgres reads it as it is.
        text: Option<&'a str>,
        shows: Option<Convention>,
    },
    /// It has one meaning by this convention, and another by the opposite one.
    Two {
        by: Convention,
        texts: [&'a str; 2],
    },
    Bad(Error),
}

#[derive(Clone)]
pub struct Speller {
    decimal_mark: Option<Convention>,
    date_format: Option<DateFormat>,
    century_from: Option<u16>,
    most_decimals: usize,
    null: Option<String>,
    /// For each of two readings.
    texts: [String; 2],
    /// The time of day that follows both.
    time: String,
}

impl Speller {
    pub fn new(options: &Options) -> Result<Self> {
        let century_from = options.century_from;
        if century_from.is_some_and(|it| !(1000..=9900).contains(&it)) {
            return Err(Error::new(
                Code::InvalidArgument,
                "a century must start with a year of four digits",
            )
            .hint(NO_CENTURY));
        }
        let date_format = options.date_format.as_deref();
        Ok(Self {
            decimal_mark: options.decimal_comma.map(|it| {
                if it {
                    Convention::DecimalComma
                } else {
                    Convention::DecimalPoint
                }
            }),
            date_format: date_format
                .map(|it| DateFormat::new(it, century_from))
                .transpose()?,
            century_from,
            most_decimals: if options.truncate_nanoseconds {
                6
            } else {
                usize::MAX
            },
            null: options.null.clone(),
            texts: Default::default(),
            time: String::new(),
        })
    }

    /// The convention that the caller has stated for this type.
    pub fn given(&self, ty: &SqlType) -> Option<Convention> {
        match &self.date_format {
            _ if ty.is_number() => self.decimal_mark,
            Some(format) if ty.is_calendar() => format.order,
            _ => None,
        }
    }

    /// For a type that cannot be empty. A cell that goes against a convention which was given is bad.
    #[inline]
    pub fn read<'a>(&'a mut self, cell: &str, ty: &SqlType) -> Reading<'a> {
        let (word, given) = (cell.trim(), self.given(ty));
        if word.is_empty() || self.null.as_deref() == Some(word) {
            return Reading::Null;
        }
        let reading = match ty {
            _ if ty.is_number() => self.read_number(word, ty),
            _ if ty.is_calendar() => self.read_calendar(word),
            _ => Reading::Unknown,
        };
        match (reading, given) {
            (
                Reading::One {
                    shows: Some(shown), ..
                },
                Some(given),
            ) if shown != given => {
                let message = format!(
                    "\"{}\" is not written with {}",
                    excerpt(word),
                    given.description()
                );
                let option = if ty.is_number() {
                    "decimal-comma"
                } else {
                    "date-format"
                };
                Reading::Bad(
                    invalid_value(message).hint(format!("Correct the cell, or `--{option}`.")),
                )
            }
            (Reading::Unknown, _) if is_null_word(word) && !may_be_value(word, ty) => Reading::Bad(
                ty.invalid_text(word)
                    .hint(format!("If it means NULL, pass `--null {word}`.")),
            ),
            (Reading::Unknown, _) if ty.is_calendar() && !may_be_iso(word) => {
                let message = format!("\"{}\" is not a date or time", excerpt(word));
                Reading::Bad(
                    invalid_value(message).hint(
                        "Correct the cell, or say how dates are written with `--date-format`.",
                    ),
                )
            }
            (reading, _) => reading,
        }
    }

    #[inline]
    fn read_number(&mut self, word: &str, ty: &SqlType) -> Reading<'_> {
        match number::plain(word) {
            Some(Plain::Whole) => {
                return Reading::One {
                    text: None,
                    shows: None,
                };
            }
            Some(Plain::Fraction) if !ty.is_integer() => {
                return Reading::One {
                    text: None,
                    shows: Some(Convention::DecimalPoint),
                };
            }
            _ => {}
        }
        let are_valid = Unsigned::of(word).write(&mut self.texts);
        let texts = self.texts.each_ref().map(|it| {
            if ty.is_integer() {
                without_zero_fraction(it)
            } else {
                it
            }
        });
        let valid = |it: usize| are_valid[it].then_some(texts[it]);
        by_readings(Convention::DecimalPoint, [valid(0), valid(1)])
    }

    #[inline]
    fn read_calendar<'a>(&'a mut self, word: &str) -> Reading<'a> {
        let (most_decimals, [first, second]) = (self.most_decimals, &mut self.texts);
        first.clear();
        if let Some(format) = &self.date_format
            && format.write_iso(word, most_decimals, first).is_some()
        {
            return Reading::One {
                text: Some(first),
                shows: format.order,
            };
        }
        if is_plain_iso(word) && most_decimals > word.len() {
            return Reading::One {
                text: None,
                shows: None,
            };
        }
        let Some((days, time)) = read_date(word, self.century_from) else {
            return Reading::Unknown;
        };
        self.time.clear();
        if write_time(time, most_decimals, &mut self.time).is_none() {
            return Reading::Unknown;
        }
        let bad = |fault: &str, hint: &str| {
            Reading::Bad(invalid_value(format!("\"{}\" {fault}", excerpt(word))).hint(hint))
        };
        let days = match days {
            Days::NoCentury => return bad("has a year of two digits", NO_CENTURY),
            Days::NoOrder => {
                return bad(
                    "may start or end with its year",
                    "Say which, as with `--date-format %d-%m-%y` and `--century-from 1950`.",
                );
            }
            Days::Shown(None) | Days::ByOrder([None, None]) => {
                return bad("is not a day of the calendar", "Correct the cell.");
            }
            Days::Shown(day) => [day, day],
            Days::ByOrder(days) => days,
        };
        let time = &self.time;
        let write = |text: &'a mut String, day: Option<Date>| {
            text.clear();
            write!(text, "{}{time}", day?).ok().map(|()| text.as_str())
        };
        by_readings(
            Convention::DayFirst,
            [write(first, days[0]), write(second, days[1])],
        )
    }

    /// For a cell that has no column to settle it, such as an item of an array. Gives `None` for NULL.
    pub fn spell<'a>(&'a mut self, cell: &'a str, ty: &SqlType) -> Result<Option<&'a str>> {
        if holds_empty(ty) {
            return Ok(Some(cell));
        }
        let known = self
            .given(ty)
            .or(has_bare_point(cell, ty).then_some(Convention::DecimalPoint));
        match self.read(cell, ty) {
            Reading::Null => Ok(None),
            Reading::Unknown => Ok(Some(cell)),
            Reading::One { text, .. } => Ok(Some(text.unwrap_or(cell))),
            Reading::Two { by, texts } => {
                let known = known.ok_or_else(|| ambiguous(cell, by))?;
                Ok(Some(texts[usize::from(known != by)]))
            }
            Reading::Bad(error) => Err(error),
        }
    }
}

/// `texts` are the readings by this convention and by its opposite.
fn by_readings(by: Convention, texts: [Option<&str>; 2]) -> Reading<'_> {
    let (text, shows) = match texts {
        [None, None] => return Reading::Unknown,
        [Some(one), Some(other)] if one != other => {
            return Reading::Two {
                by,
                texts: [one, other],
            };
        }
        [text @ Some(_), Some(_)] => (text, None),
        [text, None] => (text, Some(by)),
        [None, text] => (text, Some(by.opposite())),
    };
    Reading::One { text, shows }
}

/// Postgres also writes such as `12345-01-02` and `0044-03-15 BC`.
fn may_be_iso(word: &str) -> bool {
    let year = word.split_once('-').map_or("", |it| it.0);
    (year.len() >= 4 && year.bytes().all(|it| it.is_ascii_digit()))
        || Axis::TIMESTAMPTZ.parse(word, &Zone::UTC).is_ok()
}

fn may_be_value(word: &str, ty: &SqlType) -> bool {
    ty.is_json() || (word.eq_ignore_ascii_case("nan") && ty.is_number() && !ty.is_integer())
}

/// Whether an ambiguous cell is such as `1.234`, which SQL itself reads for this type.
pub fn has_bare_point(cell: &str, ty: &SqlType) -> bool {
    ty.is_number() && !ty.is_integer() && cell.trim().parse::<f64>().is_ok()
}

pub fn ambiguous(cell: &str, by: Convention) -> Error {
    let (one, other) = (by.description(), by.opposite().description());
    invalid_value(format!(
        "\"{}\" can be read with {one} or with {other}",
        excerpt(cell)
    ))
    .hint(by.choice(cell))
}

/// Whether the empty string may be a value of the type, as it is of `bytea`, `citext` and `hstore`.
#[inline]
pub fn holds_empty(ty: &SqlType) -> bool {
    match ty {
        SqlType::Other(name) => !matches!(
            name.split([' ', '(']).next(),
            Some("time" | "timetz" | "interval" | "money")
        ),
        _ => ty.is_text() || matches!(ty, SqlType::Bytea),
    }
}
