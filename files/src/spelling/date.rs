//! The usual spellings of dates and times, into ISO 8601.

use std::fmt::Write;

use jiff::civil::Date;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

/// The days that a cell can mean.
pub enum Days {
    /// Its spelling shows which part is the day.
    Shown(Option<Date>),
    /// With the day first, and with the month first.
    ByOrder([Option<Date>; 2]),
    /// Its year has two digits, and no century is given.
    NoCentury,
    /// Such as `15-03-24`, where even the year's place is open.
    NoOrder,
}

#[derive(Clone, Copy)]
enum Part {
    Number { value: i16, digits: usize },
    Month(i16),
}

/// True for most cells in ISO 8601, and only for such as need no further look.
#[inline]
pub fn is_plain_iso(text: &str) -> bool {
    match text.as_bytes() {
        [b'0'..=b'9', _, _, _, b'-', m1, m2, b'-', d1, d2, time @ ..] => {
            let is_sure_day =
                (*b"01"..=*b"12").contains(&[*m1, *m2]) && (*b"01"..=*b"28").contains(&[*d1, *d2]);
            let is_plain = |byte: &u8| !matches!(byte, b' ' | b'M' | b'm');
            is_sure_day
                && (time.is_empty()
                    || (time.get(3) == Some(&b':') && time[1..].iter().all(is_plain)))
        }
        _ => false,
    }
}

/// The year of the hundred from `first` on that ends in these two digits.
pub fn in_century(last_digits: i16, first: u16) -> i16 {
    let first = first as i16;
    first + (last_digits - first).rem_euclid(100)
}

fn take_run<'a>(rest: &mut &'a str, is_in: impl Fn(char) -> bool) -> &'a str {
    let run;
    (run, *rest) = rest.split_at(rest.find(|it| !is_in(it)).unwrap_or(rest.len()));
    run
}

/// The position of the name that a word of at least three letters is, or is short for.
fn named(word: &str, names: &[&str]) -> Option<usize> {
    let is_it = |name: &&str| {
        name.get(..word.len())
            .is_some_and(|it| it.eq_ignore_ascii_case(word))
    };
    names.iter().position(is_it).filter(|_| word.len() >= 3)
}

fn take_part(rest: &mut &str) -> Option<Part> {
    take_run(rest, |it| " \u{a0}./-,".contains(it));
    let digits = take_run(rest, |it| it.is_ascii_digit());
    if digits.is_empty() {
        let month = named(take_run(rest, |it| it.is_ascii_alphabetic()), &MONTHS)?;
        return Some(Part::Month(month as i16 + 1));
    }
    let ordinal = ["st", "nd", "rd", "th"]
        .iter()
        .find_map(|it| rest.strip_prefix(it));
    *rest = ordinal.unwrap_or(rest);
    Some(Part::Number {
        value: digits.parse().ok()?,
        digits: digits.len(),
    })
}

/// The date at the start of a text, and what follows it. `None` if it starts with no date.
pub fn read_date(text: &str, century_from: Option<u16>) -> Option<(Days, &str)> {
    use Part::{Month, Number};
    let mut rest = text;
    if named(
        take_run(&mut rest, |it| it.is_ascii_alphabetic()),
        &WEEKDAYS,
    )
    .is_none()
    {
        rest = Some(text).filter(|it| it.starts_with(|it: char| it.is_ascii_alphanumeric()))?;
    }
    let parts = [
        take_part(&mut rest)?,
        take_part(&mut rest)?,
        take_part(&mut rest)?,
    ];
    let date = |year, month: i16, day: i16| {
        Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
    };
    let year = match parts {
        [
            Number {
                value: year,
                digits: 4,
            },
            Number {
                value: month,
                digits: ..=2,
            }
            | Month(month),
            Number {
                value: day,
                digits: ..=2,
            },
        ] => {
            return Some((Days::Shown(date(year, month, day)), rest));
        }
        [.., Number { value, digits: 4 }] => Some(value),
        [.., Number { value, digits: 2 }] => century_from.map(|first| in_century(value, first)),
        _ => return None,
    };
    let days = match parts {
        [
            Number {
                value: day,
                digits: ..=2,
            },
            Month(month),
            _,
        ]
        | [
            Month(month),
            Number {
                value: day,
                digits: ..=2,
            },
            _,
        ] => year.map_or(Days::NoCentury, |year| Days::Shown(date(year, month, day))),
        [
            Number { digits: 2, .. },
            Number {
                value: ..=12,
                digits: 2,
            },
            Number {
                value: 1..=31,
                digits: 2,
            },
        ] if text[2..].starts_with('-') => Days::NoOrder,
        [
            Number {
                value: first,
                digits: ..=2,
            },
            Number {
                value: second,
                digits: ..=2,
            },
            _,
        ] => year.map_or(Days::NoCentury, |year| {
            Days::ByOrder([date(year, second, first), date(year, first, second)])
        }),
        _ => return None,
    };
    Some((days, rest))
}

/// Appends what follows a date: nothing, or a time of day and perhaps a zone. `None` if it is neither.
pub fn write_time(text: &str, most_decimals: usize, out: &mut String) -> Option<()> {
    let is_space = |it: char| it.is_whitespace();
    let mut rest = text;
    if take_run(&mut rest, |it| {
        is_space(it) || matches!(it, 'T' | 't' | ',' | ':')
    })
    .is_empty()
    {
        return rest.is_empty().then_some(());
    }
    let mut hour: u8 = take_run(&mut rest, |it| it.is_ascii_digit()).parse().ok()?;
    let mut parts = [None; 3];
    for (part, marks) in parts.iter_mut().zip([":.", ":.", ".,:"]) {
        let Some(mut after) = rest.strip_prefix(|it| marks.contains(it)) else {
            break;
        };
        (*part, rest) = (Some(take_run(&mut after, |it| it.is_ascii_digit())), after);
    }
    take_run(&mut rest, is_space);
    let half = ["am", "pm", "a.m.", "p.m."].into_iter().find(|it| {
        rest.get(..it.len())
            .is_some_and(|own| own.eq_ignore_ascii_case(it))
            && !rest[it.len()..].starts_with(char::is_alphabetic)
    });
    match half {
        Some(half) if (1..=12).contains(&hour) => {
            hour = hour % 12 + if half.starts_with('p') { 12 } else { 0 };
            rest = rest[half.len()..].trim_start();
        }
        None if parts[0].is_some() => {}
        _ => return None,
    }
    let [minutes, seconds] = [parts[0], parts[1]].map(|it| it.unwrap_or("00"));
    (minutes.len() == 2 && seconds.len() == 2).then_some(())?;
    write!(out, " {hour:02}:{minutes}:{seconds}").ok()?;
    if let Some(fraction) = parts[2] {
        out.extend([".", &fraction[..fraction.len().min(most_decimals)]]);
    }
    let is_name = rest.len() > 1 && rest.starts_with(char::is_alphabetic);
    out.extend([if is_name { " " } else { "" }, rest]);
    Some(())
}

#[derive(Clone, Copy)]
pub enum DateShape {
    FullYear,
    ShortYear,
    /// Such as `1.2.10`, which is likelier a version unless other cells are dates.
    ShortYearOrVersion,
}

/// Whether a text is written as dates are, be it a day of the calendar or not.
pub fn date_shape(text: &str) -> Option<DateShape> {
    let (days, time) = read_date(text, None)?;
    write_time(time, 0, &mut String::new())?;
    let is_a_day =
        |(days, _): (Days, _)| !matches!(days, Days::Shown(None) | Days::ByOrder([None, None]));
    match days {
        Days::Shown(_) | Days::ByOrder(_) => Some(DateShape::FullYear),
        _ if !read_date(text, Some(2000)).is_some_and(is_a_day) => None,
        _ if text.len() < 7 && !text.contains('/') => Some(DateShape::ShortYearOrVersion),
        _ => Some(DateShape::ShortYear),
    }
}
