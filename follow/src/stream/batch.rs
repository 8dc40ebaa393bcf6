//! Whole transactions, gathered to be stored together.

use std::collections::HashMap;
use std::sync::Arc;

use scd2_core::Result;
use scd2_core::data::stream::{Change, Stream};
use scd2_core::data::time::Time;
use scd2_pg_store::session::Oid;

use super::pgoutput::{Datum, Lsn, Relation, Tuple};
use super::spool::{Record, Spool};

/// What a cell takes while its key is decided, with its copies.
const BYTES_PER_CELL: usize = 160;
const BOOKKEEPING_CELLS: usize = 8;
/// Only one key need fit in memory, so a whole batch may be this much larger. More would only delay its commit.
const KEYS_TO_A_BATCH: usize = 8;

/// A batch takes no further transaction once it is past either.
#[derive(Clone, Copy)]
pub struct BatchLimits {
    /// For any one key's changes.
    pub bytes: usize,
    pub transactions: u64,
}

/// One table's changes, for as long as its columns stay the same.
pub struct Segment {
    pub relation: Arc<Relation>,
    pub stream: Stream,
    pub spool: Spool,
    /// A row whose key may have changed leaves out a value.
    pub may_move_values: bool,
    newest_xid: u32,
}

impl Segment {
    /// Whether it has a change by this transaction, or by one that began to write later. Their ids wrap around.
    pub fn reaches(&self, xid: u32) -> bool {
        self.newest_xid.wrapping_sub(xid).cast_signed() >= 0
    }
}

/// The bytes that a batch's changes take while they are decided.
#[derive(Default)]
struct Weight {
    whole: usize,
    /// The most that one key can have: a transaction leaves it one state, which may be that of its largest change.
    of_one_key: usize,
    largest_in_transaction: usize,
}

impl Weight {
    fn add(&mut self, bytes: usize) {
        self.whole += bytes;
        self.of_one_key += bytes.saturating_sub(self.largest_in_transaction);
        self.largest_in_transaction = self.largest_in_transaction.max(bytes);
    }

    fn reaches(&self, bytes: usize) -> bool {
        self.of_one_key >= bytes || self.whole / KEYS_TO_A_BATCH >= bytes
    }
}

#[derive(Default)]
pub struct Batch {
    /// Each table's are in order.
    pub segments: Vec<Segment>,
    /// Every commit before this place is in this batch or an earlier one.
    pub position: Lsn,
    /// The instant of its last transaction, or else of an earlier one.
    pub last_commit: Time,
    pub transactions: u64,
    /// Of its last transaction.
    xid: u32,
    weight: Weight,
    /// By table, the position of its last segment.
    newest: HashMap<Oid, usize>,
    omitted: Vec<usize>,
}

impl Batch {
    pub fn after(position: Lsn, last_commit: Time) -> Self {
        Self {
            position,
            last_commit,
            ..Self::default()
        }
    }

    pub fn is_full(&self, limits: BatchLimits) -> bool {
        self.weight.reaches(limits.bytes) || self.transactions >= limits.transactions
    }

    pub fn begin(&mut self, committed_at: Time, xid: u32) {
        self.xid = xid;
        self.last_commit = Stream::instant_after(self.last_commit, committed_at);
        self.transactions += 1;
        self.weight.largest_in_transaction = 0;
    }

    fn segment(&mut self, relation: &Arc<Relation>) -> usize {
        let newest = self.newest.get(&relation.oid).copied();
        newest
            .filter(|&it| Arc::ptr_eq(&self.segments[it].relation, relation))
            .unwrap_or_else(|| {
                self.segments.push(Segment {
                    relation: relation.clone(),
                    stream: Stream::default(),
                    spool: Spool::default(),
                    may_move_values: false,
                    newest_xid: self.xid,
                });
                self.newest.insert(relation.oid, self.segments.len() - 1);
                self.segments.len() - 1
            })
    }

    /// An old row is deleted first, which comes to nothing if the new one has its key.
    pub fn add_change(
        &mut self,
        relation: &Arc<Relation>,
        old: Tuple<'_>,
        new: Tuple<'_>,
    ) -> Result<()> {
        let (time, segment) = (self.last_commit, self.segment(relation));
        let (segment, mut record) = (&mut self.segments[segment], Record::default());
        if !segment.reaches(self.xid) {
            segment.newest_xid = self.xid;
        }
        (record.old.tuple, record.new.tuple) = (old, new);
        if !old.is_absent() {
            record.old.number = segment.stream.add_change(time, Change::Deletion)?;
        }
        if !new.is_absent() {
            let omitted = &mut self.omitted;
            omitted.clear();
            let values = new.values_after(old).enumerate();
            omitted.extend(values.filter(|it| it.1 == Datum::Omitted).map(|it| it.0));
            record.new.number = segment.stream.add_change(time, Change::Row { omitted })?;
            segment.may_move_values |= !old.is_absent() && !omitted.is_empty();
        }
        let cells = relation.columns.len() + BOOKKEEPING_CELLS;
        self.weight.add(4 * new.0.len() + BYTES_PER_CELL * cells);
        segment.spool.add(record)
    }

    pub fn add_truncation(&mut self, relation: &Arc<Relation>) {
        let segment = self.segment(relation);
        self.segments[segment]
            .stream
            .add_truncation(self.last_commit);
        self.weight.add(BYTES_PER_CELL);
    }
}
