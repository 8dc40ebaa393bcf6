//! The names of a delimited file's columns, and the shape that they ask of its rows.

use std::collections::{HashMap, HashSet};

use scd2_core::data::page::Heading;
use scd2_core::{Error, Result};

use super::dialect::OPENING_ROWS;
use super::records::Record;
use crate::errors::{column, invalid_file, line};

pub struct Header {
    pub headings: Vec<Heading>,
    /// Counts the nameless columns that spreadsheets leave at the end.
    width: usize,
}

impl Header {
    pub fn new(record: &Record) -> Result<Self> {
        let mut names: Vec<_> = record.texts().map(bare_name).collect();
        while names.pop_if(|name| name.is_empty()).is_some() {}
        let refuse = |message: String, fix: &str| {
            let number = record.line;
            let hint = format!("{fix} If the header is further down, pass --skip-lines {number}.");
            Err(invalid_file(message).about(line(number)).hint(hint))
        };
        if names.is_empty() {
            return refuse("the header has no names".into(), "Name the columns.");
        }
        let mut seen = HashSet::new();
        let mut spellings = HashMap::<_, usize>::new();
        for (position, name) in (1..).zip(&names) {
            if name.is_empty() {
                let fix = "Name it, or leave it out (in pandas, with index=False).";
                return refuse(format!("column {position} has no name"), fix);
            }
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
            width: record.width(),
        })
    }

    /// Even an empty cell too many is refused, since an unquoted delimiter may have pushed it there.
    pub fn check(&self, record: &Record, rows_before: u64) -> Result<()> {
        let named = self.headings.len();
        let has_stray_value = || record.texts().skip(named).any(|it| !it.trim().is_empty());
        let fits = (named..=self.width).contains(&record.width());
        if !fits || (record.width() > named && has_stray_value()) {
            return Err(self.misfit(record, rows_before).about(line(record.line)));
        }
        let mut pairs = record.texts().zip(&self.headings);
        if named > 1 && pairs.all(|(text, it)| lowercase(bare_name(text)).eq(lowercase(&it.name))) {
            return Err(invalid_file("the header is repeated")
                .about(line(record.line))
                .hint("Keep only the first header when you join files."));
        }
        Ok(())
    }

    fn misfit(&self, record: &Record, rows_before: u64) -> Error {
        let (cells, named) = (record.width(), self.headings.len());
        let plural = |count| if count == 1 { "" } else { "s" };
        let message = format!(
            "the row has {cells} cell{}, but the header names {named} column{}",
            plural(cells),
            plural(named),
        );
        let mut hint = match cells < named {
            true => "The file may be cut off, or have a note or a total among its rows.",
            false => "Quote cells that hold the delimiter, or pass the right one with --delimiter.",
        }
        .to_owned();
        if rows_before < OPENING_ROWS {
            let above = record.line - 1;
            hint += &format!(" If this line is the header, pass --skip-lines {above}.");
        }
        invalid_file(message).hint(hint)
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
