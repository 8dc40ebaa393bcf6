//! A dimension as bytes: a mark, the format's number, a checksum, and JSON.
//!
//! Users keep these, so a field may be added, with a default, but never changed.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_64;

use super::data::{Contents, Data};
use super::form::Form;
use super::shaped::Shaped;
use crate::binding::state::Remembered;
use crate::data::time::{Time, Zone};
use crate::rules::load::Counts;
use crate::rules::undo::Slot;
use crate::store::{Chunk, Head, LoadKind, Part, Record};
use crate::{Code, Error, Field, Result, SqlType, Value};

const MARK: [u8; 7] = *b"scd2dim";
/// Format 1 has the same fields. Its state and its log are read as those of companion format 2 are.
const FORMAT: u8 = 2;
const HEADER: usize = 16;

/// Cells are text, so that reading them checks them against their types.
type TextRows = Vec<Vec<Option<String>>>;

#[derive(Serialize, Deserialize)]
struct Saved<Rows, Host> {
    remembered: Remembered,
    has_erased: bool,
    target: Option<(Form, Rows)>,
    log: Option<(Form, Rows)>,
    last_id: i64,
    /// In order of their ids, which count from 1.
    loads: Vec<SavedLoad>,
    suppressed: BTreeSet<String>,
    host: Host,
}

#[derive(Serialize, Deserialize)]
struct SavedLoad {
    kind: String,
    as_of: Option<String>,
    run_id: Option<i64>,
    counts: Counts,
    started_at: Time,
    finished_at: Time,
    instants: Vec<Time>,
    took_slot: bool,
    undone: bool,
    slot: Option<Slot>,
    chunks: usize,
    /// The number, group and text of each chunk that is kept.
    journal: Vec<(usize, usize, String)>,
    retyped: Vec<(String, SqlType)>,
}

pub(super) fn write(data: &Data, host: &impl Serialize) -> Result<Vec<u8>> {
    let (contents, loads) = (data.contents.borrow(), data.loads.borrow());
    let part = |part: &Option<Shaped>| part.clone().map(|it| (it.form.clone(), AsText(it)));
    let saved = Saved {
        remembered: contents.head.remembered.clone(),
        has_erased: contents.head.has_erased,
        target: part(&contents.target),
        log: part(&contents.log),
        last_id: contents.last_id,
        loads: loads
            .iter()
            .map(|load| SavedLoad::of(load, &contents))
            .collect(),
        suppressed: contents.suppressed.clone(),
        host,
    };
    let mut bytes = vec![0; HEADER];
    serde_json::to_writer(&mut bytes, &saved)
        .map_err(|error| Error::new(Code::InvalidArgument, error.to_string()))?;
    let checksum = xxh3_64(&bytes[HEADER..]).to_le_bytes();
    bytes[..HEADER].copy_from_slice(&[&MARK[..], &[FORMAT], &checksum].concat());
    Ok(bytes)
}

pub(super) fn read<H: DeserializeOwned>(bytes: &[u8]) -> Result<(Data, H)> {
    let saved: Saved<TextRows, H> = serde_json::from_slice(content(bytes)?).map_err(damaged)?;
    let mut contents = Contents {
        head: Head {
            remembered: saved.remembered,
            has_erased: saved.has_erased,
        },
        target: saved
            .target
            .map(|it| shaped(Part::Target, it))
            .transpose()?,
        log: saved.log.map(|it| shaped(Part::Log, it)).transpose()?,
        last_id: saved.last_id,
        suppressed: saved.suppressed,
        ..Contents::default()
    };
    let loads = (1..)
        .zip(saved.loads)
        .map(|(load_id, load)| load.restore(load_id, &mut contents));
    let loads = loads.collect::<Result<Vec<_>>>()?.into();
    Ok((
        Data {
            contents: contents.into(),
            loads,
        },
        saved.host,
    ))
}

fn content(bytes: &[u8]) -> Result<&[u8]> {
    let Some([format, rest @ ..]) = bytes.strip_prefix(&MARK) else {
        return Err(Error::new(
            Code::InvalidArgument,
            "the bytes are not a saved dimension",
        ));
    };
    if *format > FORMAT {
        let message = format!(
            "the dimension was saved in format {format}, and this release reads up to format {FORMAT}"
        );
        return Err(Error::new(Code::InvalidArgument, message).hint("Upgrade the package."));
    }
    match rest.split_first_chunk() {
        Some((checksum, content)) if *format > 0 && xxh3_64(content).to_le_bytes() == *checksum => {
            Ok(content)
        }
        _ => Err(damaged("Its checksum does not match.")
            .hint("Store the bytes whole, and as binary: a conversion to text alters them.")),
    }
}

fn damaged(detail: impl ToString) -> Error {
    Error::new(
        Code::InvalidArgument,
        "the saved dimension is damaged or was cut short",
    )
    .detail(detail.to_string())
}

/// Writes rows one at a time, to spare a second copy of the table.
struct AsText(Shaped);

impl Serialize for AsText {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let texts =
            |(_, row): (u64, &[Value])| Vec::from_iter(row.iter().map(|it| it.text(&Zone::UTC)));
        serializer.collect_seq(self.0.rows.borrow().all().map(texts))
    }
}

fn shaped(part: Part, (form, rows): (Form, TextRows)) -> Result<Shaped> {
    if !form.is_sound() {
        return Err(damaged("It names a column that it lacks."));
    }
    let shaped = Shaped::empty(part, form);
    for row in rows {
        if row.len() != shaped.columns().len() {
            return Err(damaged("A row does not fit the columns."));
        }
        let cells = row
            .iter()
            .zip(shaped.columns())
            .map(|(text, column)| match text {
                Some(text) => Value::parse(text, &column.ty, &Zone::UTC).map_err(damaged),
                None => Ok(Value::NULL),
            });
        shaped
            .rows
            .borrow_mut()
            .insert(cells.collect::<Result<_>>()?);
    }
    shaped.rows.borrow_mut().commit();
    Ok(shaped)
}

impl SavedLoad {
    fn of((record, took_slot): &(Record, bool), contents: &Contents) -> Self {
        let load_id = record.load_id;
        let first = |load_id| Chunk {
            load_id,
            number: 0,
            group: 0,
        };
        let journal = contents.chunks.range(first(load_id)..first(load_id + 1));
        let retyped = contents.retyped.get(&load_id).into_iter().flatten();
        Self {
            kind: record.kind.name().to_owned(),
            as_of: record.as_of.clone(),
            run_id: record.run_id,
            counts: record.counts,
            started_at: record.started_at,
            finished_at: record.finished_at,
            instants: record.instants.clone(),
            took_slot: *took_slot,
            undone: contents.undone.contains(&load_id),
            slot: contents.slots.get(&load_id).map(|slot| Slot::clone(slot)),
            chunks: record.chunks,
            journal: journal
                .map(|(chunk, text)| (chunk.number, chunk.group, text.to_string()))
                .collect(),
            retyped: retyped.map(|it| (it.name.clone(), it.ty.clone())).collect(),
        }
    }

    fn restore(self, load_id: i64, contents: &mut Contents) -> Result<(Record, bool)> {
        contents.undone.extend(self.undone.then_some(load_id));
        contents
            .slots
            .extend(self.slot.map(|slot| (load_id, Rc::new(slot))));
        for (number, group, text) in self.journal {
            contents.chunks.insert(
                Chunk {
                    load_id,
                    number,
                    group,
                },
                text.into(),
            );
        }
        for (name, ty) in self.retyped {
            contents
                .retyped
                .entry(load_id)
                .or_default()
                .push(Field::new(name, ty));
        }
        let record = Record {
            load_id,
            kind: LoadKind::named(&self.kind)
                .ok_or_else(|| damaged("A load is of no known kind."))?,
            as_of: self.as_of,
            run_id: self.run_id,
            counts: self.counts,
            started_at: self.started_at,
            finished_at: self.finished_at,
            instants: self.instants,
            chunks: self.chunks,
        };
        Ok((record, self.took_slot))
    }
}
