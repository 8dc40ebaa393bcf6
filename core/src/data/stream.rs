//! A live table's changes, in the order of their commits.
//!
//! The rows themselves come from a reader, as a snapshot's do, and may be more than memory holds. So all that must be
//! known of a row is in its number: its place in the stream, and then what kind of change it is.

use std::collections::HashMap;

use super::time::Time;
use crate::{Code, Error, Result};

const KIND_BITS: u32 = 24;
const KIND_MASK: u64 = (1 << KIND_BITS) - 1;
const DELETION: u64 = 0;
const WHOLE_ROW: u64 = 1;
/// Each kind from this one on is a row that leaves out one set of fields.
const FIRST_OMISSION: u64 = 2;

/// What a row of a stream says of its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change<'a> {
    Deletion,
    /// The source's fields at these positions are left out, since they are as before.
    Row {
        omitted: &'a [usize],
    },
}

#[derive(Clone, Copy, Debug)]
struct Commit {
    /// No change of its transaction has a lower number.
    first: u64,
    time: Time,
}

#[derive(Clone, Debug, Default)]
pub struct Stream {
    changes: u64,
    commits: Vec<Commit>,
    omissions: Vec<Vec<usize>>,
    kinds: HashMap<Vec<usize>, u64>,
    /// The numbers of the changes that delete every key.
    truncations: Vec<u64>,
}

impl Stream {
    /// When a transaction's versions start. Commits are not stamped in their own order, and two may share a stamp.
    pub fn instant_after(previous: Time, committed_at: Time) -> Time {
        committed_at.max(previous.saturating_add(1))
    }

    fn add(&mut self, time: Time, kind: u64) -> u64 {
        self.changes += 1;
        let first = self.changes << KIND_BITS;
        if self.last_time() != Some(time) {
            self.commits.push(Commit { first, time });
        }
        first | kind
    }

    /// Gives the number that the reader is to give the row. `time` never decreases.
    pub fn add_change(&mut self, time: Time, change: Change<'_>) -> Result<u64> {
        let kind = match change {
            Change::Deletion => DELETION,
            Change::Row { omitted: [] } => WHOLE_ROW,
            Change::Row { omitted } => self.kind_of(omitted)?,
        };
        Ok(self.add(time, kind))
    }

    pub fn add_truncation(&mut self, time: Time) {
        let number = self.add(time, DELETION);
        self.truncations.push(number);
    }

    fn kind_of(&mut self, omitted: &[usize]) -> Result<u64> {
        if let Some(&kind) = self.kinds.get(omitted) {
            return Ok(kind);
        }
        let kind = FIRST_OMISSION + self.omissions.len() as u64;
        if kind > KIND_MASK {
            let message = "a transaction leaves out large values in over 16 million ways";
            return Err(Error::new(Code::LimitExceeded, message));
        }
        self.omissions.push(omitted.to_vec());
        self.kinds.insert(omitted.to_vec(), kind);
        Ok(kind)
    }

    /// The number of the same row, once its reader has filled in what it left out.
    pub fn completed(number: u64) -> u64 {
        number & !KIND_MASK | WHOLE_ROW
    }

    pub fn change(&self, number: u64) -> Change<'_> {
        match number & KIND_MASK {
            DELETION => Change::Deletion,
            WHOLE_ROW => Change::Row { omitted: &[] },
            kind => Change::Row {
                omitted: &self.omissions[(kind - FIRST_OMISSION) as usize],
            },
        }
    }

    pub fn time(&self, number: u64) -> Time {
        self.commits[self.commits.partition_point(|it| it.first <= number) - 1].time
    }

    pub fn first_time(&self) -> Option<Time> {
        self.commits.first().map(|it| it.time)
    }

    pub fn last_time(&self) -> Option<Time> {
        self.commits.last().map(|it| it.time)
    }

    /// The number of the first truncation after this change.
    pub fn truncation_after(&self, number: u64) -> Option<u64> {
        let earlier = self.truncations.partition_point(|&it| it <= number);
        self.truncations.get(earlier).copied()
    }

    /// Drops those of one key's rows, in order, that bear on no committed state.
    pub fn thin<R>(&self, rows: &mut Vec<R>, number_of: impl Fn(&R) -> u64) {
        let mut is_kept = vec![false; rows.len()];
        // Going back through a transaction: the fields that its last row is yet to be given, or `None` once a row has
        // come that needs no earlier one.
        let (mut time, mut lacking) = (None, None::<Vec<usize>>);
        for (index, number) in rows.iter().map(number_of).enumerate().rev() {
            let omitted = match self.change(number) {
                Change::Deletion => &[],
                Change::Row { omitted } => omitted,
            };
            if time.replace(self.time(number)) != time {
                (is_kept[index], lacking) = (true, Some(omitted.to_vec()));
            } else if let Some(lacking) = &mut lacking {
                let before = lacking.len();
                lacking.retain(|it| omitted.contains(it));
                is_kept[index] = omitted.is_empty() || lacking.len() < before;
            }
            lacking.take_if(|_| omitted.is_empty());
        }
        let mut is_kept = is_kept.into_iter();
        rows.retain(|_| is_kept.next() == Some(true));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_what_each_commit_needs() {
        let mut stream = Stream::default();
        let row = |omitted| Change::Row { omitted };
        let changes = [
            (1, row(&[][..])),
            (1, Change::Deletion),
            (1, row(&[])),
            (1, row(&[1])),
            (1, row(&[1])),
            (1, row(&[1, 2])),
            (1, row(&[2])),
            (2, row(&[1])),
            (2, row(&[1])),
            (3, row(&[])),
            (3, Change::Deletion),
        ];
        let numbers = changes.map(|(time, change)| stream.add_change(time, change).unwrap());
        let mut kept = Vec::from_iter(0..numbers.len());
        stream.thin(&mut kept, |&index| numbers[index]);
        assert_eq!(kept, [2, 4, 6, 8, 10]);
    }
}
