//! The first rows of an extract, as hashes of their cells.

use std::collections::{HashMap, HashSet};

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

const MOST_CELLS: usize = 8_000_000;

const NULL: u64 = 0;

#[derive(Default)]
pub struct Sample {
    /// For each cell of a row, its column's position in the survey.
    columns: Vec<usize>,
    /// Row by row. A row that repeats another exactly is left out, as a load leaves it.
    cells: Vec<u64>,
    seen: HashSet<u64>,
}

fn combined(hashes: impl Iterator<Item = u64>) -> u64 {
    hashes.fold(0, |sum, it| xxh3_64_with_seed(&it.to_le_bytes(), sum))
}

impl Sample {
    pub fn new(columns: Vec<usize>) -> Self {
        Self {
            columns,
            ..Self::default()
        }
    }

    pub fn is_full(&self) -> bool {
        self.cells.len() >= MOST_CELLS
    }

    pub fn add<'a>(&mut self, row: impl Iterator<Item = Option<&'a str>>) {
        let start = self.cells.len();
        let hash = |cell: Option<&str>| {
            cell.filter(|it| !it.trim().is_empty())
                .map_or(NULL, |it| xxh3_64(it.as_bytes()))
        };
        self.cells.extend(row.map(hash));
        if !self
            .seen
            .insert(combined(self.cells[start..].iter().copied()))
        {
            self.cells.truncate(start);
        }
    }

    pub fn rows(&self) -> usize {
        self.seen.len()
    }

    fn place(&self, column: usize) -> Option<usize> {
        self.columns.iter().position(|&it| it == column)
    }

    /// Each row with its key, which is `None` if any part is NULL.
    fn keyed(&self, key: &[usize]) -> impl Iterator<Item = (Option<u64>, &[u64])> {
        let places = Vec::from_iter(key.iter().filter_map(|&it| self.place(it)));
        self.cells
            .chunks(self.columns.len().max(1))
            .map(move |row| {
                let parts = places.iter().map(|&it| row[it]);
                (
                    parts.clone().all(|it| it != NULL).then(|| combined(parts)),
                    row,
                )
            })
    }

    /// The rows that a load by this key would find bad, unless they are more than `most`.
    pub fn bad_rows(&self, key: &[usize], most: usize) -> Option<usize> {
        let (mut counts, mut bad) = (HashMap::<u64, usize>::new(), 0);
        for (key, _) in self.keyed(key) {
            let count = key.map(|it| {
                counts
                    .entry(it)
                    .and_modify(|count| *count += 1)
                    .or_insert(1)
            });
            bad += match count.copied() {
                Some(1) => 0,
                Some(2) => 2,
                _ => 1,
            };
            if bad > most {
                return None;
            }
        }
        Some(bad)
    }

    /// The rows of this sample and of another that have the same key.
    pub fn pairs<'a>(&'a self, other: &'a Self, key: &[usize]) -> Pairs<'a> {
        let others =
            HashMap::<_, _>::from_iter(other.keyed(key).filter_map(|(key, row)| Some((key?, row))));
        let rows = self
            .keyed(key)
            .filter_map(|(key, row)| Some([row, *others.get(&key?)?]));
        Pairs {
            samples: [self, other],
            rows: rows.collect(),
        }
    }
}

pub struct Pairs<'a> {
    samples: [&'a Sample; 2],
    rows: Vec<[&'a [u64]; 2]>,
}

impl Pairs<'_> {
    pub fn count(&self) -> usize {
        self.rows.len()
    }

    /// How many differ in a column. `None` unless both samples have it.
    pub fn differing(&self, column: usize) -> Option<usize> {
        let (own, other) = (
            self.samples[0].place(column)?,
            self.samples[1].place(column)?,
        );
        Some(self.rows.iter().filter(|[a, b]| a[own] != b[other]).count())
    }
}
