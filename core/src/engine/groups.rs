//! Rows sorted by key, and handed out a batch of whole keys at a time.

use std::sync::Arc;

use super::batch::{Batch, BatchLimits};
use super::job::Job;
use crate::Result;
use crate::data::hash::Hash;
use crate::data::row::{Row, differ};
use crate::data::stream::Stream;
use crate::rules::host::compare_rows;
use crate::store::{Carrier, CellOf, Part, RowOf, ScannedOf, SortReason, Sorter, Tables};

pub(super) const FIRST_BATCH_KEYS: usize = 256;
/// A key with fewer rows than this is not worth thinning.
const LEAST_TO_THIN: usize = 16;

/// What the sort holds of one key.
pub(super) struct Group<C> {
    /// Each with the position of its source.
    pub rows: Vec<(usize, Row<C>)>,
    /// A row that holds the key, if it was put in alone.
    marked: Option<Row<C>>,
    /// See [`SortReason::Tagged`].
    pub tags: Vec<Hash>,
    pub needs_recheck: bool,
    pub is_set_aside: bool,
}

impl<C> Group<C> {
    fn new(reason: SortReason, row: Row<C>) -> Self {
        let mut group = Self {
            rows: Vec::with_capacity(1),
            marked: None,
            tags: Vec::new(),
            needs_recheck: false,
            is_set_aside: false,
        };
        group.add(reason, row);
        group
    }

    /// A key's only row, of the only source.
    pub fn of(row: Row<C>) -> Self {
        Self::new(SortReason::Source(0), row)
    }

    pub fn is_marked(&self) -> bool {
        self.marked.is_some()
    }

    pub fn key(&self) -> &Row<C> {
        self.marked.as_ref().unwrap_or_else(|| &self.rows[0].1)
    }

    fn add(&mut self, reason: SortReason, row: Row<C>) {
        match reason {
            SortReason::Source(source) => return self.rows.push((source, row)),
            SortReason::Key => {}
            SortReason::Tagged(hash) => self.tags.push(hash),
            SortReason::Recheck => self.needs_recheck = true,
            SortReason::SetAside => self.is_set_aside = true,
        }
        self.marked = Some(row);
    }
}

pub(super) fn keys<C>(groups: &[Group<C>]) -> Vec<&Row<C>> {
    groups.iter().map(Group::key).collect()
}

pub(super) struct Groups<T: Tables> {
    sorter: <T::Carrier as Carrier>::Sorter,
    keys_equal_by_bytes: bool,
    limits: BatchLimits,
    batch_keys: usize,
    /// Set if the rows are a stream's. One transaction may change a key more often than a batch has room for.
    pub stream: Option<Arc<Stream>>,
    /// How many rows the next key must have for it to be thinned.
    thin_from: usize,
}

impl<T: Tables> Groups<T> {
    /// Rows carry the key and `columns`.
    pub fn new(job: &Job<T>, columns: &[usize]) -> Result<Self> {
        Self::sized(job, columns, job.limits.memory / 2, job.batch_limits())
    }

    /// Where nothing is sifted or looked up, the sort gets all the memory, and a batch fits the processor's cache.
    pub fn alone(job: &Job<T>, columns: &[usize]) -> Result<Self> {
        Self::within(job, columns, job.limits.memory)
    }

    /// The same, with only so much memory.
    pub fn within(job: &Job<T>, columns: &[usize], memory: usize) -> Result<Self> {
        let limits = BatchLimits {
            bytes: memory.min(1 << 20),
            keys: FIRST_BATCH_KEYS,
        };
        Self::sized(job, columns, memory, limits)
    }

    fn sized(job: &Job<T>, columns: &[usize], memory: usize, limits: BatchLimits) -> Result<Self> {
        let others = columns
            .iter()
            .copied()
            .filter(|column| !job.binding.key.contains(column));
        Ok(Self {
            sorter: job.tables.carrier().sorter(others.collect(), memory)?,
            keys_equal_by_bytes: job.keys_equal_by_bytes(),
            limits,
            batch_keys: FIRST_BATCH_KEYS,
            stream: None,
            thin_from: LEAST_TO_THIN,
        })
    }

    #[inline]
    pub fn put(&mut self, reason: SortReason, row: &ScannedOf<'_, T>) {
        self.sorter.put(reason, row);
    }

    pub fn mark(&mut self, row: &[CellOf<'_, T>]) {
        self.sorter.mark(SortReason::Key, row);
    }

    /// Puts in a whole row that a batch holds.
    pub fn put_row(&mut self, row: &[CellOf<'_, T>]) {
        self.sorter.mark(SortReason::Source(0), row);
    }

    pub fn mark_all_keys(&mut self, job: &Job<T>, part: Part) -> Result<()> {
        job.scan(part, &job.binding.key, |row| {
            self.put(SortReason::Key, row);
            Ok(())
        })
    }

    /// Hands out all the keys in order. `work` takes from the front of a batch at least one key, and
    /// those that it leaves come again in the next.
    pub fn drain(
        mut self,
        job: &Job<T>,
        mut work: impl for<'b> FnMut(&Batch<'_, 'b, T>, &mut Vec<Group<CellOf<'b, T>>>) -> Result<()>,
    ) -> Result<()> {
        while job.batch(|batch| {
            let Some(mut groups) = self.fill(batch)? else {
                return Ok(false);
            };
            let given = groups.len();
            if given == 0 {
                return Ok(true);
            }
            self.thin_from = LEAST_TO_THIN;
            work(batch, &mut groups)?;
            let BatchLimits { bytes, keys } = self.limits;
            let bytes_per_key = batch.bytes() / (given - groups.len());
            self.batch_keys = (bytes / bytes_per_key.max(1)).clamp(1, keys);
            groups.iter().rev().for_each(|group| self.put_back(group));
            Ok(true)
        })? {}
        Ok(())
    }

    /// `None` once all the keys have been handed out.
    fn fill<'b>(&mut self, batch: &Batch<'_, 'b, T>) -> Result<Option<Vec<Group<CellOf<'b, T>>>>> {
        let mut groups: Vec<Group<CellOf<'b, T>>> = Vec::new();
        while let Some((reason, row)) = self.sorter.take(batch.cx.host)? {
            batch.job.environment.checkpoint()?;
            let is_full = groups.len() >= self.batch_keys;
            match groups.last_mut() {
                Some(group) if self.is_same_key(batch, group.key(), &row) => group.add(reason, row),
                // The other half is for what these keys have stored.
                Some(_) if is_full || batch.bytes() > self.limits.bytes / 2 => {
                    self.sorter.put_back(reason, &row);
                    break;
                }
                _ => groups.push(Group::new(reason, row)),
            }
            batch.count_row();
            if let Some(stream) = &self.stream
                && let Some(mut crowded) = groups.pop_if(|it| {
                    it.rows.len() >= self.thin_from && batch.bytes() > self.limits.bytes
                })
            {
                // It starts the next batch, which frees the rows that were dropped.
                stream.thin(&mut crowded.rows, |(_, row)| row.address.row);
                self.thin_from = 2 * crowded.rows.len() + LEAST_TO_THIN;
                self.put_back(&crowded);
                return Ok(Some(groups));
            }
        }
        batch.require_room_to_decide()?;
        Ok(Some(groups).filter(|it| !it.is_empty()))
    }

    fn put_back(&mut self, group: &Group<CellOf<'_, T>>) {
        for (source, row) in group.rows.iter().rev() {
            self.sorter.put_back(SortReason::Source(*source), row);
        }
        if let Some(key) = &group.marked {
            let tags = group.tags.iter().map(|&hash| SortReason::Tagged(hash));
            let mark = if group.needs_recheck {
                SortReason::Recheck
            } else {
                SortReason::Key
            };
            tags.chain([mark])
                .chain(group.is_set_aside.then_some(SortReason::SetAside))
                .for_each(|reason| self.sorter.put_back(reason, key));
        }
    }

    #[inline]
    fn is_same_key<'b>(
        &self,
        batch: &Batch<'_, 'b, T>,
        a: &RowOf<'b, T>,
        b: &RowOf<'b, T>,
    ) -> bool {
        let key = &batch.cx.binding.key;
        if self.keys_equal_by_bytes {
            !differ(key, a, b)
        } else {
            compare_rows(batch.cx.host, key, a, b).is_eq()
        }
    }
}

impl<T: Tables> Job<T> {
    /// Sorts these columns of the whole target, and visits each key's rows.
    pub fn each_key(
        &self,
        columns: &[usize],
        visit: impl for<'b> FnMut(&Batch<'_, 'b, T>, Vec<RowOf<'b, T>>) -> Result<()>,
    ) -> Result<()> {
        self.each_key_of(columns, |_| Ok(true), visit)
    }

    /// Like [`Job::each_key`], for only some rows.
    pub fn each_key_of(
        &self,
        columns: &[usize],
        mut is_wanted: impl FnMut(&ScannedOf<'_, T>) -> Result<bool>,
        mut visit: impl for<'b> FnMut(&Batch<'_, 'b, T>, Vec<RowOf<'b, T>>) -> Result<()>,
    ) -> Result<()> {
        let mut groups = Groups::alone(self, columns)?;
        self.scan(Part::Target, columns, |row| {
            if is_wanted(row)? {
                groups.put(SortReason::Source(0), row);
            }
            Ok(())
        })?;
        groups.drain(self, |batch, groups| {
            groups.drain(..).try_for_each(|group| {
                self.environment.checkpoint()?;
                visit(batch, group.rows.into_iter().map(|(_, row)| row).collect())
            })
        })
    }
}
