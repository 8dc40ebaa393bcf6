//! A load's journal as stored: chunks of JSON, each a list with an entry for each key.
//!
//! The list is wrapped as `{"portable": LIST}`. Format 1 has it bare, in its session's own spelling.

use super::batch::Batch;
use super::job::Job;
use crate::Result;
use crate::data::time::Time;
use crate::rules::edits::{Decision, KeyEdits};
use crate::rules::host::{Host, Spelling};
use crate::rules::load::Counts;
use crate::rules::undo::{Entry, Fill, Journal, Slot, Standing};
use crate::store::{CellOf, Chunk, Environment, Ledger, LoadKind, Record, RowOf, Tables};

/// A chunk ends once its text is this large.
const CHUNK_BYTES: usize = 256 << 10;
/// Undo takes a group of chunks at a time, so one ends once its batches took this much memory.
const GROUP_BYTES: usize = 4 << 20;

const PORTABLE: &str = r#"{"portable":"#;

/// Takes a load's edits, and leaves what an undo needs.
pub(super) struct Recorder<'a> {
    ledger: &'a dyn Ledger,
    environment: &'a dyn Environment,
    slot: Slot,
    journal: Journal,
    undo_loads: usize,
    next: Chunk,
    json: Vec<u8>,
    group_bytes: usize,
    first_load: Option<FirstLoad>,
}

/// A load into a blank dimension. Its entries are held back until it is known to be a small one.
struct FirstLoad {
    fill: Fill,
    /// `None` once it has had too many keys.
    entries: Option<Vec<Entry>>,
    most_keys: usize,
    bytes: usize,
}

impl<'a> Recorder<'a> {
    pub fn new(
        job: &'a Job<impl Tables>,
        ledger: &'a dyn Ledger,
        slot: Slot,
        is_blank: bool,
    ) -> Result<Self> {
        let first_load = FirstLoad {
            fill: Fill::default(),
            entries: Some(Vec::new()),
            most_keys: job.limits.first_keys,
            bytes: 0,
        };
        Ok(Self {
            ledger,
            environment: &*job.environment,
            journal: Journal::new(&job.binding, &slot, None)?,
            slot,
            undo_loads: job.binding.spec.undo_loads(),
            next: Chunk {
                load_id: ledger.last_load_id()? + 1,
                number: 0,
                group: 0,
            },
            json: Vec::new(),
            group_bytes: 0,
            first_load: is_blank.then_some(first_load),
        })
    }

    pub fn take<'b, T: Tables>(
        &mut self,
        batch: &Batch<'_, 'b, T>,
        decisions: &[Decision<CellOf<'b, T>>],
    ) -> Result<()> {
        // What follows a fill only repoints parents, which no fingerprint covers.
        if self.undo_loads == 0 || self.slot.fill.is_some() {
            return Ok(());
        }
        let cx = &batch.cx;
        for decision in decisions.iter().filter(|it| !it.is_empty()) {
            let entry = || {
                cx.host
                    .spelling(Spelling::Portable, || self.journal.record(cx, decision))
            };
            let Some(first) = &mut self.first_load else {
                entry()?.map_or(Ok(()), |entry| self.append(&entry))?;
                continue;
            };
            let [stored, logged] = [&decision.target, &decision.log].map(KeyEdits::inserts);
            first.fill += self.journal.fill(cx, stored, logged)?;
            first
                .entries
                .take_if(|it| it.len() >= first.most_keys || first.bytes > GROUP_BYTES);
            if let Some(entries) = &mut first.entries {
                entries.extend(entry()?.inspect(|entry| first.bytes += entry.text_bytes()));
            }
        }
        self.group_bytes += batch.bytes();
        if self.next.number > self.next.group || self.group_bytes > GROUP_BYTES {
            self.end_group()?;
        }
        Ok(())
    }

    /// Ends a pass over the keys. Undo takes each key of a group only once, so the next pass starts another.
    pub fn end_pass(&mut self) -> Result<()> {
        match self.first_load.take() {
            Some(FirstLoad {
                entries: Some(entries),
                ..
            }) => entries.iter().try_for_each(|it| self.append(it))?,
            Some(FirstLoad { fill, .. }) => self.slot.fill = Some(fill),
            None => {}
        }
        self.end_group()
    }

    fn append(&mut self, entry: &Entry) -> Result<()> {
        // Escapes can make text six times as long, and the buffer doubles as it grows.
        self.environment.require_room(12 * entry.text_bytes())?;
        if self.json.is_empty() {
            self.json.extend(PORTABLE.bytes().chain(*b"["));
        } else {
            self.json.push(b',');
        }
        serde_json::to_writer(&mut self.json, entry)
            .expect("an entry has no map, and memory takes any write");
        if self.json.len() > CHUNK_BYTES {
            self.end_chunk()
        } else {
            Ok(())
        }
    }

    fn end_group(&mut self) -> Result<()> {
        self.end_chunk()?;
        (self.next.group, self.group_bytes) = (self.next.number, 0);
        Ok(())
    }

    fn end_chunk(&mut self) -> Result<()> {
        if !self.json.is_empty() {
            self.json.extend(b"]}");
            self.ledger
                .write_chunk(self.next, &String::from_utf8_lossy(&self.json))?;
            self.next.number += 1;
            self.json.clear();
        }
        Ok(())
    }

    /// The load's record, as it is for one that has no arguments.
    pub fn record(&self, kind: LoadKind, counts: Counts, started_at: Time) -> Record {
        Record {
            load_id: self.next.load_id,
            kind,
            as_of: None,
            run_id: None,
            counts,
            started_at,
            finished_at: self.environment.clock(),
            instants: Vec::new(),
            chunks: self.next.number,
        }
    }

    /// Adds the load to the ledger, and drops the journals that `undo_loads` has no room for.
    pub fn close(self, record: &Record, takes_slot: bool) -> Result<()> {
        self.ledger
            .add_load(record, takes_slot.then_some(&self.slot))?;
        if !takes_slot && record.chunks > 0 {
            self.ledger.forget(record.load_id)?;
        }
        let surplus = self.ledger.undoable(self.undo_loads)?;
        surplus
            .into_iter()
            .try_for_each(|load_id| self.ledger.forget(load_id))
    }
}

/// A load's chunks, newest first. Fails if any is gone.
pub(super) fn chunks(ledger: &dyn Ledger, load: Standing) -> Result<Vec<Chunk>> {
    let chunks = ledger.chunks(load.load_id)?;
    match chunks.len() == load.chunks {
        true => Ok(chunks),
        false => Err(ledger.damaged(&format!("has lost rows of load {}", load.load_id))),
    }
}

/// The key of each of a chunk's entries.
pub(super) fn keys<'b, T: Tables>(
    batch: &Batch<'_, 'b, T>,
    ledger: &dyn Ledger,
    journal: &Journal,
    chunk: Chunk,
) -> Result<Vec<RowOf<'b, T>>> {
    let (cx, (entries, spelling)) = (&batch.cx, read(ledger, &*batch.job.environment, chunk)?);
    (cx.host).spelling(spelling, || {
        entries.iter().map(|it| journal.key(cx, it)).collect()
    })
}

/// A chunk's entries, and how their values are spelled.
pub(super) fn read(
    ledger: &dyn Ledger,
    environment: &dyn Environment,
    chunk: Chunk,
) -> Result<(Vec<Entry>, Spelling)> {
    let json = ledger.read_chunk(chunk)?;
    let (list, spelling) = match json
        .strip_prefix(PORTABLE)
        .and_then(|it| it.strip_suffix('}'))
    {
        Some(list) => (list, Spelling::Portable),
        None => (json.as_str(), Spelling::Unrecorded),
    };
    const BYTES_PER_LIST: usize = 256;
    environment.require_room(4 * list.len() + BYTES_PER_LIST * list.matches('[').count())?;
    let entries = serde_json::from_str(list)
        .map_err(|_| ledger.damaged(&format!("has unreadable rows of load {}", chunk.load_id)))?;
    Ok((entries, spelling))
}

pub(super) fn rewrite(
    ledger: &dyn Ledger,
    chunk: Chunk,
    entries: &[Entry],
    spelling: Spelling,
) -> Result<()> {
    let list = serde_json::to_string(entries).expect("an entry has no map");
    match spelling {
        Spelling::Portable => ledger.write_chunk(chunk, &format!("{PORTABLE}{list}}}")),
        Spelling::Session | Spelling::Unrecorded => ledger.write_chunk(chunk, &list),
    }
}
