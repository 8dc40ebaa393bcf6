//! The reader of JSON Lines, and of arrays of objects.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

use scd2_core::binding::loose_name;
use scd2_core::data::page::{FaultExtent, Heading, Layout, Page, Reader, Unit, Wanted};
use scd2_core::{Code, Error, Result, SqlType};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, Visitor};
use serde_json::error::Category;
use serde_json::value::RawValue;

use super::json_cell::JsonCells;
use super::json_objects::Objects;
use super::lines::Lines;
use crate::errors::{column, invalid_file, refuse_nul};
use crate::limits::{MAX_COLUMNS, too_wide};
use crate::options::Options;
use crate::spelling::Speller;

/// The keys in this much of the file's start are its columns.
const SCANNED_BYTES: usize = 16 << 20;

pub struct JsonReader {
    layout: Layout,
    objects: Objects,
    row: Row,
    cells: JsonCells,
}

impl JsonReader {
    pub fn new(name: &str, mut lines: Lines, options: &Options) -> Result<Self> {
        lines.skip_through(options.skip_lines)?;
        let (mut objects, mut row) = (Objects::new(lines)?, Row::default());
        let (unit, mut first_fault) = (objects.unit(), None);
        objects.lines.mark();
        while objects.lines.bytes_since_mark() < SCANNED_BYTES
            && let Some((number, text)) = objects.take()?
        {
            let about = |error: Error| locate(error, unit, number);
            if let Parsed::Malformed(error) = row.parse(text).map_err(about)? {
                first_fault.get_or_insert_with(|| about(error));
            }
        }
        objects.rewind();
        row.refuse_respelled_keys(&mut objects)?;
        if row.headings.is_empty() {
            let has_rows = objects.lines.opening()?.contains('{');
            first_fault
                .or(has_rows.then(|| invalid_file("no object names a column")))
                .map_or(Ok(()), Err)?;
        }
        row.is_settled = true;
        Ok(Self {
            layout: Layout {
                omits_nulls: true,
                ..Layout::new(name, row.headings.clone(), unit)
            },
            objects,
            row,
            cells: JsonCells::new(Speller::new(options)?),
        })
    }

    fn fill(&mut self, wanted: &[Wanted], page: &mut Page) -> Result<()> {
        let unit = self.objects.unit();
        while !page.is_full()
            && let Some((number, text)) = self.objects.take()?
        {
            let (row, about) = (page.rows(), |error: Error| locate(error, unit, number));
            let fault = match self.row.parse(text).map_err(about)? {
                Parsed::Blank => continue,
                Parsed::Object => None,
                Parsed::Malformed(error) => {
                    Some((error, serde_json::json!({"text": text.trim_end()})))
                }
            };
            page.start_row(number);
            for (place, (position, ty)) in wanted.iter().enumerate() {
                let span = self.row.values.get(*position).cloned().flatten();
                let json = span.map_or("null", |span| &text[span]);
                // A string's date or number is left for its column to settle.
                let is_written = json.starts_with('"') && !ty.is_json();
                match self
                    .cells
                    .spell(json, if is_written { &SqlType::Text } else { ty })
                {
                    Ok(Some(cell)) if is_written => page.push_written(cell),
                    Ok(cell) => page.push(cell),
                    Err(error) if error.code == Code::InvalidValue => {
                        page.push(Some(json));
                        page.blame(row, FaultExtent::Cell(place), error);
                    }
                    Err(error) => {
                        return Err(about(
                            error.about(column(&self.row.headings[*position].name)),
                        ));
                    }
                }
            }
            if let Some((error, cells)) = fault {
                // Setting this row aside would let the load go on without all those that are lost.
                if self.objects.lines.has_ended_abruptly() {
                    return Err(about(error));
                }
                page.blame(row, FaultExtent::Row(cells), error);
            }
        }
        Ok(())
    }
}

fn locate(error: Error, unit: Unit, number: u64) -> Error {
    match unit {
        Unit::Line => error.on_line(number),
        _ => error.about(format_args!("row {number}")),
    }
}

impl Reader for JsonReader {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(&mut self, wanted: &[Wanted], page: &mut Page) -> Result<()> {
        self.fill(wanted, page)
            .map_err(|error| error.about(&self.layout.name))
    }

    fn progress(&self) -> Option<f64> {
        self.objects.lines.progress()
    }
}

enum Parsed {
    Blank,
    Object,
    /// A bad row, of which the values before the fault are known.
    Malformed(Error),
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
    /// Fails if its keys cannot be columns.
    fn parse(&mut self, text: &str) -> Result<Parsed> {
        let text = text.trim_end();
        if text.is_empty() {
            return Ok(Parsed::Blank);
        }
        self.values.fill(None);
        self.expected = 0;
        let mut json = serde_json::Deserializer::from_str(text);
        let parsed = json
            .deserialize_map(Object { row: self, text })
            .and_then(|()| json.end());
        match (parsed, self.refusal.take()) {
            (_, Some(refusal)) => Err(refusal),
            (Err(error), None) => Ok(Parsed::Malformed(malformed(&error))),
            (Ok(()), None) => Ok(Parsed::Object),
        }
    }

    /// Keys that differ only in spelling are two columns if some object has both. Otherwise they may be one.
    fn refuse_respelled_keys(&mut self, objects: &mut Objects) -> Result<()> {
        let mut first = HashMap::new();
        let twins = self
            .headings
            .iter()
            .enumerate()
            .filter_map(|(position, it)| {
                let earlier = *first.entry(loose_name(&it.name)).or_insert(position);
                (earlier != position).then_some([earlier, position])
            });
        let mut twins = Vec::from_iter(twins);
        objects.lines.mark();
        while !twins.is_empty()
            && objects.lines.bytes_since_mark() < SCANNED_BYTES
            && let Some((_, text)) = objects.take()?
        {
            self.parse(text)?;
            twins.retain(|pair| pair.iter().any(|&it| self.values[it].is_none()));
        }
        objects.rewind();
        let Some([one, other]) = twins
            .first()
            .map(|pair| pair.map(|it| column(&self.headings[it].name)))
        else {
            return Ok(());
        };
        Err(
            invalid_file(format!("some objects have {one}, and others {other}"))
                .hint("Spell it one way. If they are two columns, give the first object both."),
        )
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
        _ => format!("invalid JSON: {error}").replace(" at line 1 column ", " at byte "),
    };
    invalid_file(message).hint(
        "JSON Lines has one whole object on each line. For another format pass `--format`, and for a title `--skip-lines`.",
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
