//! Rows sorted by key, and handed out a batch of whole keys at a time.

use scd2_core::Result;
use scd2_core::hash::Hash;
use scd2_core::host::{compare_rows, differ};

use crate::cells::{Columns, Cx, Row};
use crate::pg::{self, Datum, Packer, Sorter, Type};

/// Where a row came from, if not from the source at that position.
const MARK: i32 = -1;

const FIRST_BATCH_KEYS: usize = 256;

/// One key's rows.
pub struct Group<'a> {
    /// Each with the position of its source.
    pub rows: Vec<(usize, Row<'a>)>,
    /// A row that holds the key, if it was marked.
    marked: Option<Row<'a>>,
    /// The hashes that came with its marks.
    pub hashes: Vec<Hash>,
}

impl<'a> Group<'a> {
    pub fn is_marked(&self) -> bool {
        self.marked.is_some()
    }

    pub fn key(&self) -> &Row<'a> {
        self.marked.as_ref().unwrap_or_else(|| &self.rows[0].1)
    }
}

/// A sorted row is its key, its origin, its other values, and the hash that a mark may bring.
pub struct Groups {
    sorter: Sorter,
    /// The columns that a row carries, packed, besides its key.
    others: Vec<usize>,
    packer: Packer,
    key_width: usize,
    uuid: Type,
    keys_equal_by_bytes: bool,
    started: bool,
    /// A batch takes about this much memory, and at most this many keys.
    budget: usize,
    most_keys: usize,
    batch_keys: usize,
}

impl Groups {
    /// Rows carry the key and `others`. `probes` says that each key will be looked up through an index.
    pub fn new(
        columns: &Columns<'_>,
        others: impl IntoIterator<Item = usize>,
        probes: bool,
    ) -> Result<Self> {
        let memory = pg::memory_budget();
        // Each batch costs a few statements, and without an index a scan of the target.
        let batch = if probes {
            ((memory / 4).min(16 << 20), 2048)
        } else {
            ((memory / 2).min(256 << 20), 200_000)
        };
        Self::sized(columns, others, memory / 2, batch)
    }

    /// With nothing to sift or look up, the sort gets all the memory, and a batch fits the processor's cache.
    pub fn for_empty_target(
        columns: &Columns<'_>,
        others: impl IntoIterator<Item = usize>,
    ) -> Result<Self> {
        Self::sized(
            columns,
            others,
            pg::memory_budget(),
            (1 << 20, FIRST_BATCH_KEYS),
        )
    }

    fn sized(
        columns: &Columns<'_>,
        others: impl IntoIterator<Item = usize>,
        sort_budget: usize,
        (budget, most_keys): (usize, usize),
    ) -> Result<Self> {
        let key = &columns.binding.key;
        let own = [Type::integer(), Type::bytea(), Type::uuid()];
        let types: Vec<&Type> = key
            .iter()
            .map(|&column| &columns.types[column])
            .chain(&own)
            .collect();
        let orders: Vec<_> = key
            .iter()
            .map(|&column| columns.order(column))
            .collect::<Result<_>>()?;
        Ok(Self {
            sorter: Sorter::new(&types, &orders, sort_budget),
            others: others
                .into_iter()
                .filter(|column| !key.contains(column))
                .collect(),
            packer: Packer::default(),
            key_width: key.len(),
            uuid: Type::uuid(),
            keys_equal_by_bytes: columns.keys_equal_by_bytes(),
            started: false,
            budget,
            most_keys,
            batch_keys: FIRST_BATCH_KEYS,
        })
    }

    /// Adds a row of the source at this position, given the value of each column.
    #[inline]
    pub fn put(
        &mut self,
        columns: &Columns<'_>,
        source: usize,
        value: impl Fn(usize) -> Option<Datum>,
    ) {
        let others = self
            .others
            .iter()
            .map(|&column| (&columns.types[column], value(column)));
        let own = [
            Some(Datum::from(source as i32)),
            Some(self.packer.pack(others)),
        ];
        let key = columns.binding.key.iter().map(|&column| value(column));
        self.sorter.put(key.chain(own));
    }

    /// Adds a key alone, so that it gets a group even if no row has it.
    pub fn mark(&mut self, key: impl Iterator<Item = Option<Datum>>, hash: Option<&Hash>) {
        self.sorter.put(key.take(self.key_width).chain([
            Some(MARK.into()),
            None,
            hash.map(|hash| hash.as_ptr().into()),
        ]));
    }

    /// The next keys in order, or none at the end.
    pub fn next_batch<'a>(&mut self, cx: &'a Cx<'a>) -> Result<Vec<Group<'a>>> {
        if !std::mem::replace(&mut self.started, true) {
            self.sorter.advance();
        }
        let mut batch: Vec<Group<'a>> = Vec::new();
        while let Some(tuple) = self.sorter.current() {
            let mut row = cx.empty_row();
            for (index, &column) in cx.binding.key.iter().enumerate() {
                row[column] = cx.host.cell(column, tuple.get(index))?;
            }
            if batch
                .last()
                .is_none_or(|group| !self.same_key(cx, group.key(), &row))
            {
                if batch.len() >= self.batch_keys
                    || (cx.host.bytes() > self.budget / 2 && !batch.is_empty())
                {
                    break;
                }
                batch.push(Group {
                    rows: Vec::with_capacity(1),
                    marked: None,
                    hashes: Vec::new(),
                });
            }
            let Some(group) = batch.last_mut() else { break };
            let source = tuple
                .integer(self.key_width)
                .and_then(|source| usize::try_from(source).ok());
            if let Some((source, packed)) = source.zip(tuple.get(self.key_width + 1)) {
                cx.host.unpack(&self.others, packed, &mut row)?;
                group.rows.push((source, row));
            } else {
                let hash = tuple
                    .get(self.key_width + 2)
                    .and_then(|hash| self.uuid.bytes(hash));
                group
                    .hashes
                    .extend(hash.and_then(|hash| Hash::try_from(hash).ok()));
                group.marked = Some(row);
            }
            pg::check_for_interrupts();
            self.sorter.advance();
        }
        cx.host
            .require_room_to_decide(batch.iter().map(|group| group.rows.len()).sum());
        Ok(batch)
    }

    /// Sizes the next batch by what this one came to, once its stored rows were fetched too.
    pub fn weigh(&mut self, cx: &Cx<'_>, keys: usize, rows: usize) {
        // A row is copied about twice while it is decided.
        let bytes = cx.host.bytes() + 3 * rows * size_of_val(cx.empty_row().as_slice());
        self.batch_keys = (self.budget / (bytes / keys.max(1)).max(1)).clamp(1, self.most_keys);
    }

    fn same_key<'a>(&self, cx: &Cx<'a>, a: &Row<'a>, b: &Row<'a>) -> bool {
        let key = &cx.binding.key;
        if self.keys_equal_by_bytes {
            !differ(key, a, b)
        } else {
            compare_rows(cx.host, key, a, b).is_eq()
        }
    }
}
