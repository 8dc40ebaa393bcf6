//! The undo journal: each row is a chunk of a load, as a JSON list with an entry for each key.
//!
//! The list is wrapped as `{"portable": LIST}`. Release 0.1.0 wrote it bare, in its session's own spelling.

use scd2_core::revision::Decision;
use scd2_core::undo::{Entry, Journal};
use scd2_core::{Code, Error, Result};

use super::ledger::to_json;
use super::{Family, JOURNAL, Ledger, not_a_companion};
use crate::cells::{Cell, Cx, Spelling};
use crate::pg::{self, Oid, Spi};

/// A chunk ends once its text is this large.
const CHUNK_BYTES: usize = 256 << 10;
/// Undo takes a group of chunks at a time, so one ends once the rows that it is about are this large.
const GROUP_ROW_BYTES: usize = 4 << 20;

const PORTABLE: &str = r#"{"portable":"#;

pub(super) fn create(family: &Family, owner: Oid) -> Result<()> {
    family.create(
        JOURNAL,
        "load_id bigint, chunk integer, first_of_group integer, entries pg_catalog.text, PRIMARY KEY (load_id, chunk)",
        owner,
        "what it takes to undo the latest loads",
    )?;
    // Compressing would cost a load more time than all the rest of its journal.
    Spi::Writing.define(&format!(
        "ALTER TABLE {} ALTER entries SET STORAGE EXTERNAL",
        family.member(JOURNAL).sql()
    ))
}

#[derive(Clone, Copy)]
pub struct Chunk {
    pub load_id: i64,
    number: i64,
    /// The number of the first chunk of its group, which holds whole batches of the load.
    pub group: i64,
}

impl Chunk {
    fn condition(self) -> String {
        format!("load_id = {} AND chunk = {}", self.load_id, self.number)
    }
}

/// Text that is checked as it grows, since escapes can make it six times as long as its values.
struct Checked<'a>(&'a mut Vec<u8>);

impl std::io::Write for Checked<'_> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        pg::check_memory();
        self.0.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

pub struct JournalWriter {
    journal: Journal,
    table: String,
    next: Chunk,
    json: Vec<u8>,
    row_bytes: usize,
}

impl JournalWriter {
    pub fn record<'a>(&mut self, cx: &Cx<'a>, decisions: &[Decision<Cell<'a>>]) -> Result<()> {
        for decision in decisions {
            let record = || self.journal.record(cx, decision);
            if let Some(entry) = cx.host.spelling(Spelling::Portable, record)? {
                if self.json.is_empty() {
                    self.json.extend(PORTABLE.bytes().chain(*b"["));
                } else {
                    self.json.push(b',');
                }
                serde_json::to_writer(Checked(&mut self.json), &entry)
                    .expect("an entry has no map, and memory takes any write");
            }
            if self.json.len() > CHUNK_BYTES {
                self.write_chunk()?;
            }
        }
        self.row_bytes += cx.host.bytes();
        if self.next.number > self.next.group || self.row_bytes > GROUP_ROW_BYTES {
            self.end_group()?;
        }
        Ok(())
    }

    pub fn end_group(&mut self) -> Result<()> {
        self.write_chunk()?;
        (self.next.group, self.row_bytes) = (self.next.number, 0);
        Ok(())
    }

    fn write_chunk(&mut self) -> Result<()> {
        if !self.json.is_empty() {
            self.json.extend(b"]}");
            let sql = format!(
                "INSERT INTO {} (load_id, chunk, first_of_group, entries) VALUES ({}, {}, {}, $1)",
                self.table, self.next.load_id, self.next.number, self.next.group
            );
            Spi::Writing.query(&sql, &[std::str::from_utf8(&self.json).ok()])?;
            self.next.number += 1;
            self.json.clear();
        }
        Ok(())
    }
}

impl Ledger {
    pub(super) fn journal(&self) -> Result<String> {
        let journal = self.family.open(JOURNAL, self.owner)?;
        journal
            .map(|it| it.name.sql())
            .ok_or_else(|| not_a_companion(&self.family.member(JOURNAL)))
    }

    pub fn journal_writer(&self, load_id: i64, journal: Journal) -> Result<JournalWriter> {
        Ok(JournalWriter {
            journal,
            table: self.journal()?,
            next: Chunk {
                load_id,
                number: 0,
                group: 0,
            },
            json: Vec::new(),
            row_bytes: 0,
        })
    }

    /// The chunks of one load or of all, newest first.
    pub fn chunks(&self, load_id: Option<i64>) -> Result<Vec<Chunk>> {
        let condition = load_id.map_or("true".to_owned(), |load_id| format!("load_id = {load_id}"));
        let rows = self.spi.query(
            &format!(
                "SELECT load_id, chunk, first_of_group FROM {} WHERE {condition} ORDER BY 1 DESC, 2 DESC",
                self.journal()?
            ),
            &[],
        )?;
        let number = |text: &Option<String>| text.as_ref()?.parse().ok();
        Ok(rows
            .iter()
            .filter_map(|row| {
                Some(Chunk {
                    load_id: number(&row[0])?,
                    number: number(&row[1])?,
                    group: number(&row[2])?,
                })
            })
            .collect())
    }

    /// The chunks of a load, newest first. Undoing it with some missing would do half the job.
    pub fn whole_journal(&self, load_id: i64) -> Result<Vec<Chunk>> {
        let chunks = self.chunks(Some(load_id))?;
        let written = self.spi.value(
            &format!(
                "SELECT chunks FROM {} WHERE load_id = {load_id}",
                self.table()
            ),
            &[],
        )?;
        if written != Some(chunks.len().to_string()) {
            let message = format!(
                "{} has lost rows of load {load_id}",
                self.family.member(JOURNAL).display()
            );
            return Err(Error::new(Code::UntrustedCompanion, message)
                .hint("Restore them from a backup, or correct the history with another load."));
        }
        Ok(chunks)
    }

    pub fn entries(&self, chunk: Chunk) -> Result<(Vec<Entry>, Spelling)> {
        let json = self.spi.value(
            &format!(
                "SELECT entries FROM {} WHERE {}",
                self.journal()?,
                chunk.condition()
            ),
            &[],
        )?;
        let json = json.unwrap_or_default();
        let (list, spelling) = match json
            .strip_prefix(PORTABLE)
            .and_then(|it| it.strip_suffix('}'))
        {
            Some(list) => (list, Spelling::Portable),
            None => (json.as_str(), Spelling::Unrecorded),
        };
        pg::require_room_for_json(list.as_bytes());
        serde_json::from_str(list)
            .map(|entries| (entries, spelling))
            .map_err(|_| not_a_companion(&self.family.member(JOURNAL)))
    }

    pub fn replace_entries(
        &self,
        chunk: Chunk,
        entries: &[Entry],
        spelling: Spelling,
    ) -> Result<()> {
        let json = match spelling {
            Spelling::Portable => format!("{PORTABLE}{}}}", to_json(&entries)),
            Spelling::Session | Spelling::Unrecorded => to_json(&entries),
        };
        self.spi
            .query(
                &format!(
                    "UPDATE {} SET entries = $1 WHERE {}",
                    self.journal()?,
                    chunk.condition()
                ),
                &[Some(&json)],
            )
            .map(drop)
    }
}
