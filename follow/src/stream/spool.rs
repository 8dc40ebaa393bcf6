//! One table's rows or changes, in order, in a temporary file once they are many.

use std::io::{BufReader, BufWriter, ErrorKind, Read, Seek, Write};

use scd2_core::{Code, Error, Result};
use tempfile::SpooledTempFile;

use super::pgoutput::Tuple;

/// A batch may have a spool for each of many tables.
const BYTES_IN_MEMORY: usize = 1 << 20;

/// A row, with the number that its stream gave it. That is zero for a row of a reading.
#[derive(Clone, Copy, Default)]
pub struct Numbered<'a> {
    pub number: u64,
    pub tuple: Tuple<'a>,
}

/// See [`super::pgoutput::Message::Change`].
#[derive(Clone, Copy, Default)]
pub struct Record<'a> {
    pub old: Numbered<'a>,
    pub new: Numbered<'a>,
}

pub fn spill_error(error: std::io::Error) -> Error {
    Error::new(
        Code::OutOfMemory,
        format!("the follower cannot use its temporary file: {error}"),
    )
    .hint("Set TMPDIR to a folder with room for twice the largest table or transaction.")
}

pub fn temporary_file() -> SpooledTempFile {
    SpooledTempFile::new(BYTES_IN_MEMORY)
}

pub struct Spool {
    file: BufWriter<SpooledTempFile>,
    row: Vec<u8>,
}

impl Default for Spool {
    fn default() -> Self {
        Self {
            file: BufWriter::new(temporary_file()),
            row: Vec::new(),
        }
    }
}

impl Spool {
    pub fn add(&mut self, Record { old, new }: Record<'_>) -> Result<()> {
        let head = [
            old.number,
            new.number,
            old.tuple.0.len() as u64,
            new.tuple.0.len() as u64,
        ];
        let head = head.map(u64::to_le_bytes);
        let parts = [head.as_flattened(), old.tuple.0, new.tuple.0];
        parts
            .iter()
            .try_for_each(|it| self.file.write_all(it))
            .map_err(spill_error)
    }

    /// Adds a row of a reading.
    pub fn add_row(&mut self, cells: &[Option<&[u8]>]) -> Result<()> {
        let mut row = std::mem::take(&mut self.row);
        row.clear();
        Tuple::write(cells, &mut row);
        let mut record = Record::default();
        record.new.tuple = Tuple(&row);
        self.add(record).map(|()| self.row = row)
    }

    pub fn into_records(self) -> Result<Records> {
        let file = self
            .file
            .into_inner()
            .map_err(|it| spill_error(it.into_error()))?;
        let mut records = Records {
            file: BufReader::with_capacity(64 << 10, file),
            bytes: Vec::new(),
        };
        records.rewind().map(|()| records)
    }
}

pub struct Records {
    file: BufReader<SpooledTempFile>,
    bytes: Vec<u8>,
}

impl Records {
    pub fn rewind(&mut self) -> Result<()> {
        self.file.rewind().map_err(spill_error)
    }

    pub fn next(&mut self) -> Result<Option<Record<'_>>> {
        let mut head = [[0; 8]; 4];
        match self.file.read_exact(head.as_flattened_mut()) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(None),
            read => read.map_err(spill_error)?,
        }
        let [old_number, new_number, old_length, new_length] = head.map(u64::from_le_bytes);
        self.bytes.resize((old_length + new_length) as usize, 0);
        self.file.read_exact(&mut self.bytes).map_err(spill_error)?;
        let (old, new) = self.bytes.split_at(old_length as usize);
        let numbered = |number, bytes| Numbered {
            number,
            tuple: Tuple(bytes),
        };
        Ok(Some(Record {
            old: numbered(old_number, old),
            new: numbered(new_number, new),
        }))
    }
}
