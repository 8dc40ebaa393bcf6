//! Which row names a table's columns, and the shape that it asks of the rows below.

use std::collections::{HashMap, HashSet};

use scd2_core::binding::loose_name;
use scd2_core::data::page::{Heading, Unit};
use scd2_core::{Error, Result};
use serde_json::Value as Json;

use super::record::Record;
use crate::errors::{column, invalid_file};

/// The header is looked for in this much of a file's start.
pub const OPENING_ROWS: usize = 100;
pub const OPENING_BYTES: usize = 1 << 20;

/// The position of the first row that names all the key's columns. A lone cell may be a title, so a row with more
/// comes before it.
pub fn naming_key(opening: &[Record], key: &[String]) -> Option<usize> {
    let key = Vec::from_iter(key.iter().map(|it| loose_name(it)));
    let names_key = |record: &Record| {
        let names = HashSet::<_>::from_iter(record.filled().map(|it| loose_name(bare_name(it))));
        !key.is_empty() && key.iter().all(|it| names.contains(it))
    };
    let among_others = opening
        .iter()
        .position(|it| it.filled().count() > 1 && names_key(it));
    among_others.or_else(|| opening.iter().position(names_key))
}

/// Fails if the row after the one that names the key could be the header too, or the rest of it.
pub fn require_one_header(opening: &[Record], position: usize, key: &[String]) -> Result<()> {
    let mut rows = opening[position..].iter().filter(|it| !it.is_blank());
    let (Some(header), Some(next)) = (rows.next(), rows.next()) else {
        return Ok(());
    };
    let is_key = |cell: &&str| key.iter().any(|it| loose_name(it) == loose_name(cell));
    let mut names = header.filled().filter(is_key).peekable();
    let is_rival = names.peek().is_some()
        && names.all(|name| next.filled().any(|it| it == name))
        && !next
            .filled()
            .any(|it| it.contains(|it: char| it.is_ascii_digit()))
        && !next.filled().eq(header.filled());
    match is_rival {
        true => Err(about_header(
            format!("line {} names the key too", next.line),
            "For a header of two rows, pass over both and give `--columns`.",
            header.line,
        )),
        false => Ok(()),
    }
}

/// Without a key: the first row that starts with a word, and is as full as nearly all those below it.
pub fn likely_header(opening: &[Record]) -> Option<usize> {
    let counts = Vec::from_iter(opening.iter().map(|it| it.filled().count()));
    let is_likely = |&position: &usize| {
        let mut below = Vec::from_iter(counts[position..].iter().copied().filter(|&it| it > 0));
        below.sort_unstable();
        let first = opening[position].filled().next();
        first.is_some_and(|it| it.contains(char::is_alphabetic))
            && counts[position] >= below[below.len() * 9 / 10]
    };
    let first = opening.iter().position(|it| !it.is_blank())?;
    // Rows of data can pass for a header too, unless what comes before them is less than a table.
    let is_title = |position: usize| 3 * counts[first] <= 2 * counts[position];
    Some(
        (first..opening.len())
            .find(is_likely)
            .filter(|&it| is_title(it))
            .unwrap_or(first),
    )
}

pub struct Header {
    pub headings: Vec<Heading>,
    /// For each heading, its place in a row. A column with no name has no heading.
    pub places: Vec<usize>,
    /// Counts the nameless columns too.
    width: usize,
    /// Zero for names that the caller gave.
    pub line: u64,
}

impl Header {
    pub fn new(record: &Record) -> Result<Self> {
        let names = record.texts().map(bare_name).enumerate();
        let (places, names): (Vec<_>, Vec<_>) = names.filter(|it| !it.1.is_empty()).unzip();
        let refuse = |message: String, fix: &str| Err(about_header(message, fix, record.line));
        if names.is_empty() {
            return refuse("the header has no names".into(), "Name the columns.");
        }
        let mut seen = HashSet::new();
        let mut spellings = HashMap::<_, usize>::new();
        for name in &names {
            if !seen.insert(name) {
                return refuse(format!("{} is named twice", column(name)), "Rename one.");
            }
            *spellings
                .entry(lowercase(name).collect::<String>())
                .or_default() += 1;
        }
        let heading = |name: &&str| {
            let folded = lowercase(name).collect::<String>();
            let name = if spellings[&folded] == 1 {
                folded
            } else {
                (*name).to_owned()
            };
            Heading { name, ty: None }
        };
        Ok(Self {
            headings: names.iter().map(heading).collect(),
            places,
            width: record.width(),
            line: record.line,
        })
    }

    /// The place just after the last name.
    fn end(&self) -> usize {
        self.places.last().map_or(0, |it| it + 1)
    }

    /// As where pages were printed, or files were joined.
    pub fn is_repeated_by(&self, record: &Record) -> bool {
        let mut pairs = self.places.iter().zip(&self.headings);
        self.places.len() > 1
            && pairs.all(|(&place, it)| {
                lowercase(bare_name(record.cell(place).0)).eq(lowercase(&it.name))
            })
    }

    /// Fails if the row has a value in a column that lies among the named ones, and has no name.
    pub fn require_names_for(&self, record: &Record) -> Result<()> {
        let mut gaps = (0..self.end())
            .filter(|it| self.places.len() < self.end() && self.places.binary_search(it).is_err());
        match gaps.find(|&it| !record.cell(it).0.trim().is_empty()) {
            Some(gap) => {
                let fix = "Name it, or leave it out (in pandas, with index=False).";
                Err(about_header(
                    format!("column {} has no name", gap + 1),
                    fix,
                    self.line,
                ))
            }
            None => Ok(()),
        }
    }

    /// What is wrong with a row's width. Even an empty cell too many counts, since an unquoted delimiter may have
    /// pushed it there.
    #[inline]
    pub fn misfit(&self, record: &Record, unit: Unit) -> Option<Error> {
        let (cells, end, named) = (record.width(), self.end(), self.headings.len());
        if cells == end {
            return None;
        }
        let has_stray_value = record.texts().skip(end).any(|it| !it.trim().is_empty());
        if unit == Unit::Row {
            let error = || {
                invalid_file("the row has a value to the right of the last named column")
                    .hint("Name that column, or clear the cell.")
            };
            return has_stray_value.then(error);
        }
        let plural = |count| if count == 1 { "" } else { "s" };
        let error = || {
            let message = format!(
                "the row has {cells} cell{}, but the header names {named} column{}",
                plural(cells),
                plural(named)
            );
            invalid_file(message).hint(match cells < end {
                true => "Mend the row. To leave out notes at the end, pass `--skip-last`.",
                false => {
                    "Quote cells that hold the delimiter, or pass the right one with `--delimiter`."
                }
            })
        };
        (has_stray_value || !(end..=self.width).contains(&cells)).then(error)
    }

    /// All a row's cells, by name or else by their column's number.
    pub fn label(&self, record: &Record) -> Json {
        let cell = |(place, text): (usize, &str)| match self.places.binary_search(&place) {
            Ok(heading) => Some((self.headings[heading].name.clone(), text.to_owned())),
            Err(_) => {
                (!text.is_empty()).then(|| (format!("column {}", place + 1), text.to_owned()))
            }
        };
        record.texts().enumerate().filter_map(cell).collect()
    }
}

/// Line 0 stands for names that the caller gave.
fn about_header(message: String, fix: &str, line: u64) -> Error {
    match line {
        0 => invalid_file(message).hint("Correct `--columns`."),
        _ => invalid_file(message).on_line(line).hint(format!(
            "{fix} If the header is further down, pass `--skip-lines {line}`."
        )),
    }
}

/// Quotes are left on a name that had a space before them, and a byte-order mark on a joined file's.
fn bare_name(cell: &str) -> &str {
    let name = cell.trim_matches(|it: char| it.is_whitespace() || it == '\u{feff}');
    let inside_quotes = name.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
    inside_quotes.unwrap_or(name)
}

fn lowercase(name: &str) -> impl Iterator<Item = char> {
    name.chars().flat_map(char::to_lowercase)
}
