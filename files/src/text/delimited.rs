//! CSV and TSV: finding the delimiter and the header together, and then the rows.

use scd2_core::Result;
use scd2_core::data::page::Unit;

use super::dialect::Dialect;
use super::lines::Lines;
use super::splitter::Splitter;
use crate::errors::invalid_file;
use crate::options::{Character, Format, Options};
use crate::spelling::BarePoint;
use crate::table::{
    Kind, OPENING_BYTES, OPENING_ROWS, Record, Records, likely_header, naming_key,
    require_one_header,
};

pub struct Delimited {
    lines: Lines,
    splitter: Splitter,
}

/// The start of the file, as one delimiter would have it.
struct Trial {
    dialect: Dialect,
    /// Or the first row, if the caller names the columns.
    header: Record,
    fit: Fit,
}

/// The greatest is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    /// The header names the key, or has as many cells as the caller has names.
    is_expected: bool,
    has_several_cells: bool,
    /// How many rows, the header too, have its width.
    rows: usize,
    /// Tabs are expected of a `.tsv`, and bars are likelier than the others to be part of a name.
    rank: i8,
}

impl Delimited {
    /// Passes over Excel's `sep=` line, the lines to skip, and any title.
    pub fn open(mut lines: Lines, format: Format, options: &Options) -> Result<Self> {
        let announced = lines.peek()?.and_then(announced_delimiter);
        lines.skip_through(options.skip_lines.max(announced.is_some().into()))?;
        // A lone column shows no delimiter, and then takes the first.
        let delimiters = match options.delimiter.or(announced) {
            Some(delimiter) => vec![delimiter.0],
            None if options.format == Some(Format::Tsv) => vec![b'\t'],
            None if format == Format::Tsv => b"\t,;|".to_vec(),
            None if options.decimal_comma == Some(true) => b";,\t|".to_vec(),
            None => b",;\t|".to_vec(),
        };
        let mut trials = Vec::new();
        for delimiter in delimiters {
            trials.push(Trial::new(
                &mut lines,
                Dialect::new(delimiter, options)?,
                format,
                options,
            )?);
        }
        let Trial {
            mut dialect,
            header,
            ..
        } = best(trials)?;
        lines.skip_through(header.line.saturating_sub(1) as usize)?;
        let mut later = (1..header.width()).map(|it| header.cell(it));
        dialect.is_spaced = dialect.delimiter != b' '
            && options.columns.is_empty()
            && header.width() > 1
            && later.all(|(text, kind)| kind == Kind::Plain && text.starts_with(' '));
        dialect.is_aligned =
            dialect.delimiter == b'|' && options.columns.is_empty() && is_padded(&header);
        let splitter = Splitter::new(dialect);
        Ok(Self { lines, splitter })
    }

    /// Spreadsheets take to semicolons where the comma is the decimal mark.
    pub fn bare_point(&self) -> BarePoint {
        match self.splitter.dialect.delimiter {
            b';' => BarePoint::Ambiguous,
            _ => BarePoint::Decimal,
        }
    }
}

/// Whether a space stands on each side of every delimiter, but for the outer sides of a frame.
fn is_padded(header: &Record) -> bool {
    let cells = Vec::from_iter(header.texts());
    let is_set_apart = |[left, right]: &[&str; 2]| {
        (left.is_empty() || left.ends_with(' ')) && (right.is_empty() || right.starts_with(' '))
    };
    cells.iter().any(|it| it.ends_with(' '))
        && cells.len() > 1
        && cells.array_windows().all(is_set_apart)
}

/// Such as `----+----` or `|:---|---:|`.
fn is_rule(record: &Record) -> bool {
    let is_dashes = |cell: &str| cell.contains("---") && cell.chars().all(|it| "-+:".contains(it));
    record.filled().all(is_dashes)
}

fn announced_delimiter(line: &str) -> Option<Character> {
    let line = line.trim_end_matches(['\r', '\n']).trim_matches('"');
    line.strip_prefix("sep=")?.parse().ok()
}

impl Trial {
    fn new(lines: &mut Lines, dialect: Dialect, format: Format, options: &Options) -> Result<Self> {
        let (mut splitter, mut opening, mut record) =
            (Splitter::new(dialect), Vec::new(), Record::default());
        let first_line = lines.next_number();
        lines.mark();
        for _ in 0..OPENING_ROWS {
            match splitter.read(lines, &mut record) {
                Ok(true) if !record.is_blank() => opening.push(record.clone()),
                Ok(false) => break,
                // Bad quoting may be this delimiter's fault. Bytes that are no text would be anyone's.
                Err(_) => drop(lines.peek()?),
                Ok(true) => {}
            }
            if lines.bytes_since_mark() > OPENING_BYTES && !opening.is_empty() {
                break;
            }
        }
        lines.rewind();
        let by_key = naming_key(&opening, &options.key);
        let by_key = by_key.filter(|_| options.columns.is_empty());
        by_key.map_or(Ok(()), |it| require_one_header(&opening, it, &options.key))?;
        let position = match options.columns.len() {
            0 => by_key.or_else(|| likely_header(&opening)),
            _ => (!opening.is_empty()).then_some(0),
        };
        let mut header = position.map(|it| opening[it].clone()).unwrap_or_default();
        let below = &opening[position.unwrap_or_default()..];
        let fit = Fit {
            is_expected: match options.columns.len() {
                0 => by_key.is_some(),
                width => header.width() == width,
            },
            has_several_cells: header.width() > 1,
            rows: below
                .iter()
                .filter(|it| it.width() == header.width())
                .count(),
            rank: i8::from(format == Format::Tsv && dialect.delimiter == b'\t')
                - i8::from(dialect.delimiter == b'|'),
        };
        // Only a header that is known for one lets lines be passed over that could not even be split.
        if by_key.is_none() && position.is_none_or(|it| it == 0) || !options.columns.is_empty() {
            header.line = first_line;
        }
        Ok(Self {
            dialect,
            header,
            fit,
        })
    }
}

fn best(mut trials: Vec<Trial>) -> Result<Trial> {
    // The first of equals stays first. A lone column's values may hold any delimiter, so its rows say nothing.
    let order = |it: &Trial| {
        (
            it.fit.is_expected,
            it.fit.has_several_cells.then_some(it.fit),
        )
    };
    trials.sort_by_key(|it| std::cmp::Reverse(order(it)));
    match &trials[..] {
        [first, second, ..] if first.fit == second.fit && first.fit.has_several_cells => {
            let [one, other] = [first, second].map(|it| char::from(it.dialect.delimiter));
            let message = format!("the header has both {one:?} and {other:?} between names");
            Err(invalid_file(message)
                .on_line(first.header.line)
                .hint("Pass the right one with `--delimiter`."))
        }
        _ => Ok(trials.swap_remove(0)),
    }
}

impl Records for Delimited {
    const UNIT: Unit = Unit::Line;

    #[inline]
    fn read(&mut self, record: &mut Record) -> Result<bool> {
        let has_row = self.splitter.read(&mut self.lines, record)?;
        if self.splitter.dialect.is_aligned {
            match is_rule(record) {
                true => record.start(record.line),
                false => record.trim_unquoted(),
            }
        }
        Ok(has_row)
    }

    fn may_be_copy_text(&self) -> bool {
        self.splitter.dialect.delimiter == b'\t'
    }

    fn progress(&self) -> Option<f64> {
        self.lines.progress()
    }
}
