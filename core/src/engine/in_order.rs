//! A first load from a source that lies in order of key. It needs no sort, and where all its versions start alike,
//! its rows go from the scan straight into the target.

use super::batch::Batch;
use super::encoded::Encoded;
use super::groups::{FIRST_BATCH_KEYS, Group};
use super::job::Job;
use super::writer::Writer;
use crate::Result;
use crate::data::hash::row_hash;
use crate::data::row::Cell;
use crate::rules::load::Load;
use crate::store::{Carrier, CellOf, Tables};

/// The rows of a source that the store has open.
pub(super) struct InOrder {
    rows: u64,
}

impl InOrder {
    /// For a blank dimension. `None` unless each key can be decided before the later rows are seen.
    pub fn open<T: Tables>(
        job: &Job<T>,
        load: &mut Load<'_>,
        sources: &[T::Source],
    ) -> Result<Option<Self>> {
        let ([only], false) = (sources, load.observes_cells()) else {
            return Ok(None);
        };
        job.enter("reading the source");
        Ok(job.tables.open_in_order(only)?.map(|rows| {
            load.start_empty();
            load.count_unread(rows);
            Self { rows }
        }))
    }

    /// Takes off the first rows, so many at most.
    pub fn take(&mut self, rows: usize) -> Self {
        let rows = self.rows.min(rows as u64);
        self.rows -= rows;
        Self { rows }
    }

    /// The size of each batch.
    fn batches(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            Some(self.take(FIRST_BATCH_KEYS).rows as usize).filter(|&it| it > 0)
        })
    }

    /// Hands out all the keys in order. `work` must take all those of a batch.
    pub fn drain<T: Tables>(
        self,
        job: &Job<T>,
        mut work: impl for<'b> FnMut(&Batch<'_, 'b, T>, &mut Vec<Group<CellOf<'b, T>>>) -> Result<()>,
    ) -> Result<()> {
        let carried = job.binding.carried();
        self.batches().try_for_each(|rows| {
            job.batch(|batch| {
                let mut groups = Vec::with_capacity(rows);
                job.tables.read_on(rows, |row| {
                    batch.count_row();
                    groups.push(Group::of(T::Carrier::keep(batch.cx.host, row, &carried)?));
                    Ok(())
                })?;
                batch.require_room_to_decide()?;
                work(batch, &mut groups)
            })
        })
    }

    /// Writes each row as its key's first version, given [`Load::starts_all_alike`] and [`Writer::can_copy`].
    pub fn copy<T: Tables>(
        self,
        job: &Job<T>,
        load: &mut Load<'_>,
        writer: &mut Writer<'_, '_, T>,
    ) -> Result<()> {
        let binding = &*job.binding;
        let (hash_column, id_column) = (binding.marks.row_hash, binding.sequence_column());
        let mut encoded = Encoded::new([&[], &binding.compared, &[], &binding.carried()]);
        self.batches().try_for_each(|rows| {
            job.advance(rows as u64);
            job.batch(|batch| {
                let cx = &batch.cx;
                let mut bookkeeping = load.add_alike(cx, rows)?;
                let ids = id_column.map(|_| job.tables.next_ids(rows)).transpose()?;
                let mut ids = ids.into_iter().flatten();
                job.tables
                    .copy_on(rows, &mut bookkeeping, |row, bookkeeping| {
                        encoded.fill(row)?;
                        if let Some(column) = hash_column {
                            bookkeeping[column] =
                                cx.hash_cell(column, row_hash(encoded.parts()[1]))?;
                        }
                        if let Some((column, id)) = id_column.zip(ids.next()) {
                            bookkeeping[column] = cx.integer_cell(column, id)?;
                        }
                        writer.note_copied(|column| {
                            encoded
                                .get(column)
                                .unwrap_or_else(|| bookkeeping[column].canonical())
                        });
                        Ok(())
                    })
            })
        })
    }
}
