//! A batch: some keys' rows, held together until they are written, and bounded in bytes.

use std::cell::Cell;
use std::ops::ControlFlow;

use super::job::Job;
use crate::Result;
use crate::revisions::Side;
use crate::rules::context::Context;
use crate::rules::load::{Condition, Key};
use crate::store::{Carrier, CellOf, HostOf, Lookup, Part, RowOf, ScannedOf, Selection, Tables};

pub(super) struct Batch<'j, 'b, T: Tables> {
    pub job: &'j Job<T>,
    pub cx: Context<'j, HostOf<'b, T>>,
    rows: Cell<usize>,
}

/// A batch takes about this much memory, and at most this many keys.
#[derive(Clone, Copy)]
pub(super) struct BatchLimits {
    pub bytes: usize,
    pub keys: usize,
}

impl<T: Tables> Job<T> {
    /// Runs one batch of work, then frees all that it held.
    pub fn batch<R>(&self, work: impl for<'b> FnOnce(&Batch<'_, 'b, T>) -> Result<R>) -> Result<R> {
        self.environment.checkpoint()?;
        self.tables.carrier().batch(|host| {
            work(&Batch {
                job: self,
                cx: Context::new(&self.binding, host)?,
                rows: Cell::new(0),
            })
        })
    }

    pub fn batch_limits(&self) -> BatchLimits {
        // Each batch costs a few statements, and without an index a scan of the target.
        match self.tables.nature().is_indexed {
            true => BatchLimits {
                bytes: (self.limits.memory / 4).min(16 << 20),
                keys: 2048,
            },
            false => BatchLimits {
                bytes: (self.limits.memory / 2).min(256 << 20),
                keys: 200_000,
            },
        }
    }

    /// Scans these columns of all the rows of a part.
    pub fn scan(
        &self,
        part: Part,
        columns: &[usize],
        each: impl FnMut(&ScannedOf<'_, T>) -> Result<()>,
    ) -> Result<()> {
        let conditions: &[Condition<CellOf<'_, T>>] = &[];
        self.tables.scan(
            &Selection {
                part,
                columns,
                conditions,
                is_distinct: false,
            },
            each,
        )
    }
}

impl<'b, T: Tables> Batch<'_, 'b, T> {
    fn row_bytes(&self) -> usize {
        self.cx.binding.row_width() * size_of::<CellOf<'b, T>>()
    }

    #[inline]
    pub fn count_row(&self) {
        self.rows.set(self.rows.get() + 1);
    }

    /// The memory that it takes. A row is copied about twice while it is decided.
    #[inline]
    pub fn bytes(&self) -> usize {
        T::Carrier::bytes(self.cx.host) + 3 * self.rows.get() * self.row_bytes()
    }

    /// The rules make no checkpoint while they copy a key's rows and describe them.
    pub fn require_room_to_decide(&self) -> Result<()> {
        let bytes = self.rows.get().saturating_mul(4 * self.row_bytes() + 512);
        self.job.environment.require_room(bytes)
    }

    /// What a lookup finds for as many of its rows as fit in `room` bytes, and at least for the first.
    pub fn look_up(
        &self,
        lookup: &Lookup<'_, CellOf<'b, T>>,
        room: usize,
    ) -> Result<Vec<Vec<RowOf<'b, T>>>> {
        let mut found = vec![Vec::new(); lookup.rows.len()];
        if found.is_empty() {
            return Ok(found);
        }
        self.job.tables.look_up(lookup, |position, row| {
            let starts_key = found.get(position).is_some_and(Vec::is_empty);
            if starts_key && position > 0 && self.bytes() > room {
                found.truncate(position);
            }
            let Some(rows) = found.get_mut(position) else {
                return Ok(ControlFlow::Break(()));
            };
            self.count_row();
            rows.push(T::Carrier::keep(self.cx.host, row, lookup.columns)?);
            Ok(ControlFlow::Continue(()))
        })?;
        self.require_room_to_decide()?;
        Ok(found)
    }

    /// The versions of as many of `keys` as fit: all of each, or at least the `newest`.
    pub fn versions(
        &self,
        keys: &[&RowOf<'b, T>],
        newest: Option<usize>,
    ) -> Result<Vec<Vec<RowOf<'b, T>>>> {
        let binding = self.cx.binding;
        let lookup = Lookup {
            part: Part::Target,
            columns: &binding.writable(),
            stored: &binding.key,
            given: &binding.key,
            rows: keys,
            conditions: &[],
            newest,
        };
        self.look_up(&lookup, self.job.batch_limits().bytes)
    }

    /// The logged rows of as many of `keys` as fit: all of each, or at least the `newest`.
    fn logged(
        &self,
        keys: &[&RowOf<'b, T>],
        newest: Option<usize>,
    ) -> Result<Vec<Vec<RowOf<'b, T>>>> {
        let binding = self.cx.binding;
        let Some(log) = &binding.log else {
            return Ok(vec![Vec::new(); keys.len()]);
        };
        let lookup = Lookup {
            part: Part::Log,
            columns: &log.columns,
            stored: &binding.key,
            given: &binding.key,
            rows: keys,
            conditions: &[],
            newest: newest.filter(|_| log.event.is_some()),
        };
        // The versions may have used up the batch, and must not starve their logs.
        self.look_up(&lookup, self.bytes() + self.job.batch_limits().bytes)
    }

    /// All the rows in one table, of as many of `keys` as fit.
    pub fn rows_of(&self, side: Side, keys: &[&RowOf<'b, T>]) -> Result<Vec<Vec<RowOf<'b, T>>>> {
        match side {
            Side::Target => self.versions(keys, None),
            Side::Log => self.logged(keys, None),
        }
    }

    /// Everything that is stored of as many of `keys` as fit.
    pub fn fetch(&self, keys: &[&RowOf<'b, T>]) -> Result<Vec<Key<CellOf<'b, T>>>> {
        self.fetch_newest(keys, None)
    }

    /// The same, but that all except the `newest` versions and logged rows may be left out.
    pub fn fetch_newest(
        &self,
        keys: &[&RowOf<'b, T>],
        newest: Option<usize>,
    ) -> Result<Vec<Key<CellOf<'b, T>>>> {
        let stored = self.versions(keys, newest)?;
        let logged = self.logged(&keys[..stored.len()], newest)?;
        let key = |(stored, logged)| Key {
            stored,
            logged,
            ..Key::default()
        };
        Ok(stored.into_iter().zip(logged).map(key).collect())
    }
}
