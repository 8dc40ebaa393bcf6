//! The date in a file's name.

use std::ops::Range;
use std::path::Path;

use jiff::civil::Date;
use scd2_core::{Code, Error, Result};

/// A date, and where a text has it.
pub struct Found {
    pub date: Date,
    pub span: Range<usize>,
}

/// Each run of digits.
fn numbers(text: &str) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (at, _) in text.match_indices(|it: char| it.is_ascii_digit()) {
        match runs.last_mut() {
            Some(run) if run.end == at => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    runs
}

/// Each `2024-03-31`, `20240331` and `2024-03`, which is the month's first day.
pub fn dates_in(text: &str) -> Vec<Found> {
    let runs = numbers(text);
    let at = |first: usize| {
        let mark = |next: &Range<usize>| &text[next.start - 1..next.start];
        let follows = |run: &Range<usize>, next: &Range<usize>| {
            next.start == run.end + 1 && next.len() == 2 && "-_.".contains(mark(next))
        };
        let span = match &runs[first..] {
            [all, ..] if all.len() == 8 => all.clone(),
            [year, month, rest @ ..] if year.len() == 4 && follows(year, month) => {
                let is_joined =
                    |day: &&Range<usize>| day.start == month.end + 1 && mark(day) == mark(month);
                let day = rest.first().filter(is_joined);
                // In 2024-03-5, the last may be a day or a serial number.
                if day.is_some_and(|it| it.len() == 1) {
                    return None;
                }
                let day = day.filter(|it| it.len() == 2);
                year.start..day.unwrap_or(month).end
            }
            _ => return None,
        };
        let digits = text[span.clone()].replace(['-', '_', '.'], "") + "01";
        let date: Date = digits[..8].parse().ok()?;
        (1900..2200)
            .contains(&date.year())
            .then_some(Found { date, span })
    };
    (0..runs.len()).filter_map(at).collect()
}

/// The date in a file's name, or else in its folder's.
pub fn date_of(path: &Path) -> Result<Date> {
    let names = path.ancestors().take(2).filter_map(Path::file_name);
    let found = names
        .map(|it| dates_in(&it.to_string_lossy()))
        .find(|it| !it.is_empty());
    let fault = match found.as_deref() {
        Some([first, others @ ..]) if others.iter().all(|it| it.date == first.date) => {
            return Ok(first.date);
        }
        Some(_) => "has more than one date",
        None => "has no date",
    };
    Err(Error::new(
        Code::InvalidArgument,
        format!("the name {} {fault}", path.display()),
    )
    .hint("`--as-of-from-name true` takes one date, written as 2024-03-31, 20240331 or 2024-03."))
}
