//! The reader of JSON Lines.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

use scd2_core::data::page::{Heading, Page, Reader, Wanted};
use scd2_core::{Error, Result, SqlType};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, Visitor};
use serde_json::error::Category;
use serde_json::value::RawValue;

use super::json_cell::JsonCells;
use super::lines::Lines;
use crate::errors::{column, invalid_file, line, refuse_nul};
use crate::limits::{MAX_COLUMNS, too_wide};
use crate::options::Options;
use crate::spelling::Speller;

/// The keys in this much of the file's start are its columns.
const SCANNED_BYTES: usize = 16 << 20;

pub struct JsonLinesReader {
    name: String,
    lines: Lines,
    row: Row,
    cells: JsonCells,
}

impl JsonLinesReader {
    pub fn new(name: &str, mut lines: Lines, speller: Speller, options: &Options) -> Result<Self> {
        let mut row = Row::default();
        lines.skip_through(options.skip_lines)?;
        lines.mark();
        while lines.bytes_since_mark() < SCANNED_BYTES
            && let Some((number, text)) = lines.take()?
        {
            row.parse(text).map_err(|error| error.about(line(number)))?;
        }
        lines.rewind();
        if row.headings.is_empty() {
            return Err(invalid_file("the file is empty: no line names a column"));
        }
        row.is_settled = true;
        Ok(Self {
            name: name.to_owned(),
            lines,
            row,
            cells: JsonCells::new(speller),
        })
    }

    fn fill(&mut self, wanted: &[Wanted], page: &mut Page) -> Result<()> {
        while !page.is_full()
            && let Some((number, text)) = self.lines.take()?
        {
            if !self
                .row
                .parse(text)
                .map_err(|error| error.about(line(number)))?
            {
                continue;
            }
            page.start_row(number);
            for (position, ty) in wanted {
                let json = self.row.values[*position]
                    .clone()
                    .map_or("null", |span| &text[span]);
                page.push(self.cells.spell(json, ty).map_err(|error| {
                    let name = &self.row.headings[*position].name;
                    error.about(column(name)).about(line(number))
                })?);
            }
        }
        Ok(())
    }
}

impl Reader for JsonLinesReader {
    fn name(&self) -> &str {
        &self.name
    }

    fn headings(&self) -> &[Heading] {
        &self.row.headings
    }

    fn omits_nulls(&self) -> bool {
        true
    }

    fn read(&mut self, wanted: &[Wanted], page: &mut Page) -> Result<()> {
        self.fill(wanted, page)
            .map_err(|error| error.about(&self.name))
    }

    fn locate(&self, number: u64) -> String {
        line(number)
    }

    fn advise(&self, cell: &str, ty: &SqlType) -> Option<String> {
        self.cells.speller.advise(cell, ty)
    }

    fn progress(&self) -> Option<f64> {
        self.lines.progress()
    }
}

/// The known keys, and where the last line has their values.
#[derive(Default)]
struct Row {
    headings: Vec<Heading>,
    positions: HashMap<String, usize>,
    values: Vec<Option<Range<usize>>>,
    is_settled: bool,
    /// Keys mostly keep their order, so this position is tried first.
    expected: usize,
    /// Why a key was refused, since serde's errors carry only text.
    refusal: Option<Error>,
}

impl Row {
    /// Gives `false` for a blank line.
    fn parse(&mut self, text: &str) -> Result<bool> {
        let text = text.trim_end();
        if text.is_empty() {
            return Ok(false);
        }
        self.values.fill(None);
        self.expected = 0;
        let mut json = serde_json::Deserializer::from_str(text);
        let parsed = json
            .deserialize_map(Object { row: self, text })
            .and_then(|()| json.end());
        parsed.map_err(|error| self.refusal.take().unwrap_or_else(|| malformed(&error)))?;
        Ok(true)
    }

    fn position_of(&mut self, key: &str) -> Result<usize> {
        let position = match self.headings.get(self.expected) {
            Some(heading) if heading.name == key => self.expected,
            _ => match self.positions.get(key) {
                Some(position) => *position,
                None => self.add(key)?,
            },
        };
        if self.values[position].is_some() {
            return Err(invalid_file(format!("{} is named twice", column(key))));
        }
        self.expected = position + 1;
        Ok(position)
    }

    fn add(&mut self, key: &str) -> Result<usize> {
        if self.is_settled {
            let (key, size) = (column(key), SCANNED_BYTES >> 20);
            return Err(
                invalid_file(format!("{key} is not in the file's first {size} MiB"))
                    .hint("Add the key to the first line, with null as its value."),
            );
        }
        if key.is_empty() {
            return Err(invalid_file("a key is empty, so its column has no name"));
        }
        refuse_nul(key)?;
        let position = self.headings.len();
        if position == MAX_COLUMNS {
            return Err(too_wide());
        }
        self.headings.push(Heading {
            name: key.to_owned(),
            ty: None,
        });
        self.positions.insert(key.to_owned(), position);
        self.values.push(None);
        Ok(position)
    }
}

fn malformed(error: &serde_json::Error) -> Error {
    let message = match error.classify() {
        Category::Eof => "the JSON is cut off".to_owned(),
        Category::Data => "the line is not a JSON object".to_owned(),
        // Its own line number is always 1.
        _ => format!("invalid JSON: {error}").replace(" at line 1 column ", " at byte "),
    };
    invalid_file(message).hint(
        "JSON Lines has one whole object on each line. For another format pass --format, and for a title --skip-lines.",
    )
}

/// Notes where each value lies, so that nothing is copied and numbers keep their digits.
struct Object<'a> {
    row: &'a mut Row,
    text: &'a str,
}

impl<'de> Visitor<'de> for Object<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> std::result::Result<(), A::Error> {
        while let Some(position) = map.next_key_seed(Key(self.row))? {
            let value = map.next_value::<&RawValue>()?.get();
            let start = value.as_ptr().addr() - self.text.as_ptr().addr();
            self.row.values[position] = Some(start..start + value.len());
        }
        Ok(())
    }
}

/// Reads a key as its column's position.
struct Key<'a>(&'a mut Row);

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> std::result::Result<usize, D::Error> {
        json.deserialize_str(self)
    }
}

impl Visitor<'_> for Key<'_> {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> std::result::Result<usize, E> {
        self.0.position_of(key).map_err(|refusal| {
            self.0.refusal = Some(refusal);
            E::custom("refused")
        })
    }
}
