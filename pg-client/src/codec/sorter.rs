//! A sort by key that spills to temporary files.
//!
//! A record is why a row is there, then its key and any other values, each after its length. Where only the
//! server can order a key's column, the records wait in order of arrival until it has ranked the values.

use std::borrow::Cow;
use std::collections::HashMap;
use std::convert::Infallible;
use std::rc::Rc;

use grenad::{ChunkCreator, MergeFunction, MergerIter};
use scd2_core::data::row::Row;
use scd2_core::store::SortReason;
use scd2_core::{Code, Error, Result};
use tempfile::SpooledTempFile;

use super::cells::{Cells, WireCell};
use super::columns::Columns;
use super::order::{self, DistinctValues, Ranking};
use super::params::{put_with_length, take_with_length};

/// A sort that is smaller stays off the disk.
const SPOOLED_BYTES: usize = 1 << 20;

/// Each sort key ends in its record's number, so no two are ever merged.
struct Distinct;

impl MergeFunction for Distinct {
    type Error = Infallible;

    fn merge<'a>(
        &self,
        _: &[u8],
        records: &[Cow<'a, [u8]>],
    ) -> std::result::Result<Cow<'a, [u8]>, Infallible> {
        Ok(records[0].clone())
    }
}

struct Spool;

impl ChunkCreator for Spool {
    type Chunk = SpooledTempFile;
    type Error = std::io::Error;

    fn create(&self) -> std::io::Result<SpooledTempFile> {
        Ok(SpooledTempFile::new(SPOOLED_BYTES))
    }
}

type Filling = grenad::Sorter<Distinct, Spool>;

fn filling(memory: usize) -> Filling {
    let mut builder = grenad::Sorter::builder(Distinct);
    // It doubles its buffer until that is past the threshold.
    builder
        .dump_threshold(memory / 4)
        .max_nb_chunks(256)
        .block_size(64 << 10);
    builder.chunk_creator(Spool).build()
}

fn spill_error(error: grenad::Error) -> Error {
    Error::new(
        Code::OutOfMemory,
        format!("the sort cannot use its temporary file: {error}"),
    )
    .hint("Set TMPDIR to a folder with room for the source's rows.")
}

pub struct ExternalSort {
    columns: Rc<Columns>,
    /// The key's columns, then the others.
    carried: Vec<usize>,
    memory: usize,
    filling: Option<Filling>,
    sorted: Option<MergerIter<SpooledTempFile, Distinct>>,
    /// The values in each of the key's columns that only the server can order, and then their order.
    unranked: HashMap<usize, DistinctValues>,
    rankings: Rc<HashMap<usize, Ranking>>,
    records: u64,
    key: Vec<u8>,
    record: Vec<u8>,
    /// Records that were put back, the next one last.
    returned: Vec<Vec<u8>>,
}

impl ExternalSort {
    pub(super) fn new(columns: &Rc<Columns>, others: &[usize], memory: usize) -> Self {
        let server_ordered = columns
            .binding
            .key
            .iter()
            .filter(|&&it| columns.is_server_ordered[it]);
        Self {
            columns: columns.clone(),
            carried: [&columns.binding.key, others].concat(),
            memory,
            filling: Some(filling(memory)),
            sorted: None,
            unranked: server_ordered
                .map(|&it| (it, DistinctValues::default()))
                .collect(),
            rankings: Rc::default(),
            records: 0,
            key: Vec::new(),
            record: Vec::new(),
            returned: Vec::new(),
        }
    }

    #[inline]
    fn encode_record<'w>(
        &mut self,
        reason: SortReason,
        number: u64,
        wire: impl Fn(usize) -> Option<&'w [u8]>,
    ) {
        let (record, mut carried) = (
            &mut self.record,
            &self.carried[..self.columns.binding.key.len()],
        );
        record.clear();
        match reason {
            SortReason::Source(source) => {
                record.push(b'S');
                record.extend_from_slice(&(source as u32).to_be_bytes());
                record.extend_from_slice(&number.to_be_bytes());
                carried = &self.carried;
            }
            SortReason::Tagged(hash) => record.extend([b'L'].into_iter().chain(hash)),
            SortReason::Key => record.push(b'K'),
            SortReason::Recheck => record.push(b'D'),
            SortReason::SetAside => record.push(b'A'),
        }
        carried
            .iter()
            .for_each(|&column| put_with_length(record, wire(column)));
    }

    #[inline]
    pub(super) fn add<'w>(
        &mut self,
        reason: SortReason,
        number: u64,
        wire: impl Fn(usize) -> Option<&'w [u8]>,
    ) {
        self.encode_record(reason, number, &wire);
        self.key.clear();
        if self.unranked.is_empty() {
            put_sort_key(&self.columns, &self.rankings, &wire, &mut self.key);
        }
        for (&column, wires) in &mut self.unranked {
            wire(column).inspect(|wire| _ = order::add(wires, wire));
        }
        self.key.extend_from_slice(&self.records.to_be_bytes()[3..]);
        self.records += 1;
        if let Some(Err(error)) = self
            .filling
            .as_mut()
            .map(|it| it.insert(&self.key, &self.record))
        {
            self.columns.server.executor.fail(spill_error(error));
        }
    }

    pub(super) fn take_back(&mut self, reason: SortReason, row: &Row<WireCell<'_>>) {
        self.encode_record(reason, row.address.row, |column| row[column].wire());
        self.returned.push(self.record.clone());
    }

    #[cold]
    fn sort(&mut self, filled: Filling) -> Result<()> {
        self.columns.server.executor.checkpoint()?;
        let mut sorted = filled.into_stream_merger_iter().map_err(spill_error)?;
        if !self.unranked.is_empty() {
            let rank = |(column, wires)| Ok((column, Ranking::new(&self.columns, column, wires)?));
            self.rankings = Rc::new(self.unranked.drain().map(rank).collect::<Result<_>>()?);
            let (mut again, key) = (filling(self.memory), &self.columns.binding.key);
            while let Some((number, record)) = sorted.next().map_err(spill_error)? {
                let mut rest = Record::of(record).values;
                let wires = Vec::from_iter(
                    key.iter()
                        .map(|&column| (column, take_with_length(&mut rest))),
                );
                self.key.clear();
                put_sort_key(
                    &self.columns,
                    &self.rankings,
                    |column| wires.iter().find(|it| it.0 == column)?.1,
                    &mut self.key,
                );
                self.key.extend_from_slice(number);
                again.insert(&self.key, record).map_err(spill_error)?;
            }
            sorted = again.into_stream_merger_iter().map_err(spill_error)?;
        }
        self.sorted = Some(sorted);
        Ok(())
    }

    #[inline]
    pub(super) fn next<'b>(
        &mut self,
        cells: &Cells<'b>,
    ) -> Result<Option<(SortReason, Row<WireCell<'b>>)>> {
        if let Some(filled) = self.filling.take() {
            self.sort(filled)?;
        }
        if !self.rankings.is_empty() {
            cells.sorted.replace(self.rankings.clone());
        }
        let returned = self.returned.pop();
        let record = match (&returned, &mut self.sorted) {
            (None, Some(sorted)) => sorted.next().map_err(spill_error)?.map(|it| it.1),
            _ => returned.as_deref(),
        };
        let Some(Record {
            reason,
            number,
            values: mut rest,
        }) = record.map(Record::of)
        else {
            return Ok(None);
        };
        let mut row = Row::nulls(self.columns.binding.row_width());
        row.address.row = number;
        for &column in &self.carried {
            row[column] = cells.copy(column, take_with_length(&mut rest))?;
        }
        Ok(Some((reason, row)))
    }
}

/// NULLs come last.
#[inline]
fn put_sort_key<'w>(
    columns: &Columns,
    rankings: &HashMap<usize, Ranking>,
    wire: impl Fn(usize) -> Option<&'w [u8]>,
    out: &mut Vec<u8>,
) {
    for &column in &columns.binding.key {
        let wire = wire(column);
        out.push(wire.is_none().into());
        match (wire, columns.types[column].format.binary()) {
            (Some(wire), Some(binary)) if !columns.is_server_ordered[column] => {
                binary.put_sort_key(wire, out)
            }
            (Some(wire), _) => out.extend(
                rankings
                    .get(&column)
                    .and_then(|it| it.rank(wire))
                    .unwrap_or_default()
                    .to_be_bytes(),
            ),
            (None, _) => {}
        }
    }
}

struct Record<'a> {
    reason: SortReason,
    /// A source row's.
    number: u64,
    values: &'a [u8],
}

impl<'a> Record<'a> {
    #[inline]
    fn of(mut values: &'a [u8]) -> Self {
        fn take<const N: usize>(rest: &mut &[u8]) -> [u8; N] {
            let taken = rest.split_off(..N).and_then(<[u8]>::first_chunk);
            taken.copied().unwrap_or([0; N])
        }
        let mut number = 0;
        let reason = match take(&mut values) {
            [b'S'] => {
                let source = u32::from_be_bytes(take(&mut values));
                number = u64::from_be_bytes(take(&mut values));
                SortReason::Source(source as usize)
            }
            [b'L'] => SortReason::Tagged(take(&mut values)),
            [b'K'] => SortReason::Key,
            [b'A'] => SortReason::SetAside,
            _ => SortReason::Recheck,
        };
        Self {
            reason,
            number,
            values,
        }
    }
}
