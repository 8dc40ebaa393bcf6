//! A dimension as bytes: a mark, the format's number, a checksum, and JSON.
//!
//! Users keep these, so a field may be added, with a default, but never changed.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value as Json;
use xxhash_rust::xxh3::xxh3_64;

use super::data::{Contents, Data, ListedLoad};
use super::form::Form;
use super::older::{self, SavedJournal};
use super::shaped::Shaped;
use crate::data::time::{Time, Zone};
use crate::engine::convert_state;
use crate::revisions::{BatchNumber, Call, Extent};
use crate::rules::load::Counts;
use crate::store::{Head, KeptReject, LoadKind, LoadRecord, Part, Signature};
use crate::{Code, Error, Field, Result, SqlType, Value};

const MARK: [u8; 7] = *b"scd2dim";
/// Format 1 has a journal in place of revisions: see [`older`].
const FORMAT: u8 = 2;
const HEADER: usize = 16;

/// Cells are text, so that reading them checks them against their types.
type TextRows = Vec<Vec<Option<String>>>;

#[derive(Serialize, Deserialize)]
struct Saved<Rows, Host> {
    /// Format 1 has to be converted before it can be read.
    remembered: Json,
    has_erased: bool,
    target: Option<(Form, Rows)>,
    log: Option<(Form, Rows)>,
    revisions: Option<(Form, Rows)>,
    log_revisions: Option<(Form, Rows)>,
    /// Absent in format 1.
    extent: Option<Extent>,
    #[serde(default)]
    calls: Vec<Call>,
    last_id: i64,
    /// In order of their ids, which count from 1.
    loads: Vec<SavedLoad>,
    suppressed: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    rejects: Vec<KeptReject>,
    host: Host,
}

#[derive(Serialize, Deserialize)]
struct SavedLoad {
    kind: String,
    source: Option<String>,
    note: Option<String>,
    as_of: Option<String>,
    run_id: Option<i64>,
    counts: Counts,
    #[serde(default)]
    rejected: u64,
    started_at: Time,
    finished_at: Time,
    instants: Vec<Time>,
    batch: Option<BatchNumber>,
    took_slot: bool,
    undone: bool,
    undone_at: Option<Time>,
    undo_note: Option<String>,
    slot: Option<Json>,
    retyped: Vec<(String, SqlType)>,
    #[serde(default, skip_serializing)]
    chunks: usize,
    #[serde(default, skip_serializing)]
    journal: SavedJournal,
}

pub(super) fn write(data: &Data, host: &impl Serialize) -> Result<Vec<u8>> {
    let (contents, loads) = (data.contents.borrow(), data.loads.borrow());
    let parts = (contents.parts.clone()).map(|part| part.map(|it| (it.form.clone(), AsText(it))));
    let [target, log, revisions, log_revisions] = parts;
    let saved = Saved {
        remembered: serde_json::json!(contents.head.remembered),
        has_erased: contents.head.has_erased,
        target,
        log,
        revisions,
        log_revisions,
        extent: Some(contents.extent.clone()),
        calls: contents.calls.clone(),
        last_id: contents.last_id,
        loads: loads
            .iter()
            .map(|load| SavedLoad::of(load, &contents))
            .collect(),
        suppressed: contents.suppressed.clone(),
        rejects: contents.rejects.to_vec(),
        host,
    };
    let mut bytes = vec![0; HEADER];
    serde_json::to_writer(&mut bytes, &saved)
        .map_err(|error| Error::new(Code::InvalidArgument, error.to_string()))?;
    let checksum = xxh3_64(&bytes[HEADER..]).to_le_bytes();
    bytes[..HEADER].copy_from_slice(&[&MARK[..], &[FORMAT], &checksum].concat());
    Ok(bytes)
}

pub(super) fn read<H: DeserializeOwned>(bytes: &[u8]) -> Result<(Rc<Data>, H)> {
    let mut saved: Saved<TextRows, H> = serde_json::from_slice(content(bytes)?).map_err(damaged)?;
    let has_journals = saved.extent.is_none();
    if let Some(state) = saved.remembered.get_mut("state").filter(|_| has_journals) {
        convert_state(state).map_err(damaged)?;
    }
    let mut contents = Contents {
        head: Head {
            remembered: serde_json::from_value(saved.remembered).map_err(damaged)?,
            has_erased: saved.has_erased,
        },
        extent: saved.extent.unwrap_or_default(),
        calls: saved.calls,
        last_id: saved.last_id,
        suppressed: saved.suppressed,
        rejects: saved.rejects.into(),
        ..Contents::default()
    };
    let parts = [
        saved.target,
        saved.log,
        saved.revisions,
        saved.log_revisions,
    ];
    for (part, rows) in Part::ALL.into_iter().zip(parts) {
        contents.parts[part as usize] = rows
            .map(|(form, rows)| shaped(part, form, rows))
            .transpose()?;
    }
    let (mut loads, mut journals) = (Vec::new(), Vec::new());
    for (load_id, mut load) in (1..).zip(saved.loads) {
        if has_journals {
            journals.push(older::Journalled {
                slot: load.slot.take().map(|it| it.to_string()),
                chunks_written: load.chunks,
                chunks: std::mem::take(&mut load.journal),
            });
        }
        loads.push(load.restore(load_id, &mut contents)?);
    }
    let data = Rc::new(Data {
        contents: contents.into(),
        loads: loads.into(),
    });
    if has_journals {
        older::convert(&data, journals)?;
    }
    Ok((data, saved.host))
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

fn shaped(part: Part, form: Form, rows: TextRows) -> Result<Shaped> {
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
    fn of(load: &ListedLoad, contents: &Contents) -> Self {
        let (record, load_id) = (&load.record, load.record.load_id);
        let retyped = contents.retyped.get(&load_id).into_iter().flatten();
        let undone = contents.undone.get(&load_id);
        Self {
            kind: record.kind.name().to_owned(),
            source: record.source.clone(),
            note: load.note.clone(),
            as_of: record.as_of.clone(),
            run_id: record.run_id,
            counts: record.counts,
            rejected: record.rejected,
            started_at: record.started_at,
            finished_at: record.finished_at,
            instants: record.instants.clone(),
            batch: load.batch,
            took_slot: load.took_slot,
            undone: undone.is_some(),
            undone_at: undone.map(|it| it.finished_at),
            undo_note: undone.and_then(|it| it.note.clone()),
            slot: contents
                .slots
                .get(&load_id)
                .map(|slot| serde_json::json!(**slot)),
            retyped: retyped.map(|it| (it.name.clone(), it.ty.clone())).collect(),
            chunks: 0,
            journal: Vec::new(),
        }
    }

    fn restore(self, load_id: i64, contents: &mut Contents) -> Result<ListedLoad> {
        if self.undone {
            let signature = Signature {
                finished_at: self.undone_at.unwrap_or(self.finished_at),
                by: None,
                note: self.undo_note,
            };
            contents.undone.insert(load_id, signature);
        }
        if let Some(slot) = self.slot {
            let slot = serde_json::from_value(slot).map_err(damaged)?;
            contents.slots.insert(load_id, Rc::new(slot));
        }
        for (name, ty) in self.retyped {
            (contents.retyped.entry(load_id).or_default()).push(Field::new(name, ty));
        }
        let kind = LoadKind::named(&self.kind);
        Ok(ListedLoad {
            record: LoadRecord {
                load_id,
                kind: kind.ok_or_else(|| damaged("A load is of no known kind."))?,
                source: self.source,
                as_of: self.as_of,
                run_id: self.run_id,
                counts: self.counts,
                rejected: self.rejected,
                digest: None,
                started_at: self.started_at,
                finished_at: self.finished_at,
                instants: self.instants,
            },
            took_slot: self.took_slot,
            note: self.note,
            batch: self.batch,
        })
    }
}
