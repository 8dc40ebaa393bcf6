//! The rows of a target or a log, in order of key, with what it takes to roll back a call's writes.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::form::Form;
use crate::data::time::Time;
use crate::{SqlType, Value};

/// A business key, ordered as Postgres orders it for a load.
#[derive(Clone, Debug)]
pub(super) struct KeyValue {
    values: smallvec::SmallVec<[Value; 1]>,
    types: Rc<[SqlType]>,
}

impl Ord for KeyValue {
    fn cmp(&self, other: &Self) -> Ordering {
        for (position, ty) in self.types.iter().enumerate() {
            let order = self.values[position].compare(&other.values[position], ty);
            if order.is_ne() {
                return order;
            }
        }
        Ordering::Equal
    }
}

impl PartialOrd for KeyValue {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for KeyValue {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for KeyValue {}

/// Where a row is kept. A key's rows are in order of time, with NULL last, and then of insertion.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct RowKey {
    key: KeyValue,
    time: Time,
    number: u64,
}

#[derive(Clone)]
pub(super) struct Rows {
    by_place: BTreeMap<RowKey, Box<[Value]>>,
    key: Vec<usize>,
    key_types: Rc<[SqlType]>,
    /// The column of a version's start, a logged row's time, or a revision's batch.
    time: usize,
    inserted: u64,
    /// Each place that this call has written to, and what it held.
    overwritten: Vec<(RowKey, Option<Box<[Value]>>)>,
}

impl Rows {
    pub fn new(form: &Form, time: usize) -> Self {
        Self {
            by_place: BTreeMap::new(),
            key: form.key.clone(),
            key_types: form
                .key
                .iter()
                .map(|&column| form.columns[column].ty.clone())
                .collect(),
            time,
            inserted: 0,
            overwritten: Vec::new(),
        }
    }

    /// The key that these columns of a row spell.
    pub fn key_in(&self, columns: &[usize], row: &[Value]) -> KeyValue {
        KeyValue {
            values: columns.iter().map(|&column| row[column].clone()).collect(),
            types: self.key_types.clone(),
        }
    }

    fn place(&self, number: u64, row: &[Value]) -> RowKey {
        RowKey {
            key: self.key_in(&self.key, row),
            time: row[self.time].time().map_or(Time::MAX, |(_, time)| time),
            number,
        }
    }

    pub fn len(&self) -> usize {
        self.by_place.len()
    }

    /// Each with its number.
    pub fn all(&self) -> impl Iterator<Item = (u64, &[Value])> {
        self.by_place
            .iter()
            .map(|(place, row)| (place.number, &**row))
    }

    pub fn newest_first(&self, key: KeyValue) -> impl Iterator<Item = (u64, &[Value])> {
        let last = RowKey {
            key,
            time: Time::MAX,
            number: u64::MAX,
        };
        let rows = self.by_place.range(..=&last).rev();
        rows.take_while(move |(place, _)| place.key == last.key)
            .map(|(place, row)| (place.number, &**row))
    }

    pub fn by_key(&self) -> Vec<Vec<&[Value]>> {
        let rows = Vec::from_iter(&self.by_place);
        let keys = rows.chunk_by(|(a, _), (b, _)| a.key == b.key);
        keys.map(|rows| rows.iter().map(|(_, row)| &***row).collect())
            .collect()
    }

    pub fn insert(&mut self, row: Box<[Value]>) {
        self.inserted += 1;
        let place = self.place(self.inserted, &row);
        self.overwritten.push((place.clone(), None));
        self.by_place.insert(place, row);
    }

    /// Says whether the row was there.
    pub fn update(&mut self, number: u64, key: &[Value], edit: impl FnOnce(&mut [Value])) -> bool {
        let place = self.place(number, key);
        let Some(mut row) = self.by_place.remove(&place) else {
            return false;
        };
        let old = row.clone();
        edit(&mut row);
        let moved = self.place(number, &row);
        if moved != place {
            self.overwritten.push((moved.clone(), None));
        }
        self.overwritten.push((place, Some(old)));
        self.by_place.insert(moved, row);
        true
    }

    /// Says whether the row was there.
    pub fn delete(&mut self, number: u64, key: &[Value]) -> bool {
        let found = self.by_place.remove_entry(&self.place(number, key));
        found
            .map(|(place, row)| self.overwritten.push((place, Some(row))))
            .is_some()
    }

    /// Deletes the rows whose time is one of these.
    pub fn delete_at(&mut self, is_deleted: impl Fn(Time) -> bool) {
        let deleted = self
            .by_place
            .extract_if(.., |place, _| is_deleted(place.time));
        (self.overwritten).extend(deleted.map(|(place, row)| (place, Some(row))));
    }

    pub fn commit(&mut self) {
        self.overwritten = Vec::new();
    }

    pub fn roll_back(&mut self) {
        while let Some((place, row)) = self.overwritten.pop() {
            match row {
                Some(row) => self.by_place.insert(place, row),
                None => self.by_place.remove(&place),
            };
        }
    }
}
