//! How a delimited file marks its cells.

use scd2_core::{Code, Error, Result};

use super::lines::Lines;
use crate::errors::{invalid_file, line};
use crate::options::{Format, Options};

/// How many rows are looked at on opening, in case the first ones are a title.
pub const OPENING_ROWS: u64 = 10;
pub const OPENING_BYTES: usize = 1 << 20;

/// NULL in the text format of `COPY`.
pub const COPY_NULL: &str = "\\N";

#[derive(Clone, Copy)]
pub struct Dialect {
    pub delimiter: u8,
    /// Backslashes escape and quotes mean nothing, as in the text format of `COPY`.
    pub is_copy_text: bool,
    /// A space after the delimiter belongs to it, as the header shows.
    pub is_spaced: bool,
}

impl Dialect {
    /// Also passes over Excel's `sep=` line and the lines to skip.
    pub fn settle(lines: &mut Lines, format: Format, options: &Options) -> Result<Self> {
        let announced = lines.peek()?.and_then(announced_delimiter);
        lines.skip_through(options.skip_lines.max(announced.is_some().into()))?;
        let delimiter = match options.delimiter.or(announced) {
            Some(delimiter) => usable(delimiter)?,
            None if options.format == Some(Format::Tsv) => b'\t',
            None => delimiter_in_header(lines, format, options.decimal_comma)?,
        };
        let is_copy_text = delimiter == b'\t' && options.null.as_deref() == Some(COPY_NULL);
        Ok(Self {
            delimiter,
            is_copy_text,
            is_spaced: false,
        })
    }
}

fn announced_delimiter(line: &str) -> Option<char> {
    let line = line.trim_end_matches(['\r', '\n']).trim_matches('"');
    line.strip_prefix("sep=")?.parse().ok()
}

fn usable(delimiter: char) -> Result<u8> {
    if delimiter.is_ascii() && !matches!(delimiter, '"' | '\r' | '\n' | '\0') {
        return Ok(delimiter as u8);
    }
    let message = format!("{delimiter:?} cannot be a delimiter");
    Err(Error::new(Code::InvalidArgument, message)
        .hint("--delimiter takes one ASCII character, but no quote or line ending."))
}

/// A first line with no delimiter is a title or a lone column's name. Taking the delimiter from the lines below
/// makes a title fail as a row of the wrong width, and not pass as a table of one column.
fn delimiter_in_header(lines: &mut Lines, format: Format, decimal_comma: bool) -> Result<u8> {
    let mut found = Vec::new();
    let (mut is_quoted, mut rows) = (false, 0);
    lines.mark();
    while let Some((number, text)) = lines.take()? {
        for byte in text.bytes() {
            is_quoted ^= byte == b'"';
            // Below the first line, these are likelier to be part of a value.
            let is_data = rows > 0
                && match format {
                    Format::Tsv => byte != b'\t',
                    _ => byte == b',' && decimal_comma,
                };
            if !is_quoted && !is_data && b",;\t|".contains(&byte) && !found.contains(&byte) {
                found.push(byte);
            }
        }
        if format == Format::Tsv && found.contains(&b'\t') {
            found = vec![b'\t'];
        }
        if found.len() > 1 {
            found.retain(|byte| *byte != b'|');
        }
        if let ([first, second, ..], 0) = (&found[..], rows) {
            let (first, second) = (char::from(*first), char::from(*second));
            let message = format!("the header has both {first:?} and {second:?} between names");
            return Err(invalid_file(message).about(line(number)).hint(
                "Pass the right one with --delimiter. If this line is a title, pass --skip-lines.",
            ));
        }
        rows += u64::from(!is_quoted && !text.trim().is_empty());
        let is_settled = !is_quoted && !found.is_empty();
        if is_settled || rows > OPENING_ROWS || lines.bytes_since_mark() > OPENING_BYTES {
            break;
        }
    }
    lines.rewind();
    Ok(found.pop().unwrap_or(match format {
        Format::Tsv => b'\t',
        _ if decimal_comma => b';',
        _ => b',',
    }))
}
