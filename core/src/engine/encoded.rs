//! The canonical bytes of a scanned row, in a buffer that serves the whole scan.

use crate::Result;
use crate::data::canonical;
use crate::rules::load::Sieve;
use crate::store::Scanned;

/// A row's canonical bytes: its key, its compared columns, the rest of its identity, then the others.
pub(super) struct Encoded {
    order: Vec<usize>,
    /// Where each of the first three parts ends, in `order`.
    parts: [usize; 3],
    /// For each column, its place in `order`.
    places: Vec<Option<usize>>,
    bytes: Vec<u8>,
    /// Where each value starts, and the last one ends.
    offsets: Vec<usize>,
}

impl Encoded {
    pub fn new(parts: [&[usize]; 4]) -> Self {
        let (mut order, mut ends) = (Vec::new(), [0; 4]);
        for (part, end) in parts.into_iter().zip(&mut ends) {
            for column in part {
                if !order.contains(column) {
                    order.push(*column);
                }
            }
            *end = order.len();
        }
        let places = (0..order.iter().max().map_or(0, |last| last + 1))
            .map(|column| order.iter().position(|&it| it == column))
            .collect();
        Self {
            offsets: vec![0; order.len() + 1],
            order,
            parts: [ends[0], ends[1], ends[2]],
            places,
            bytes: Vec::new(),
        }
    }

    /// What a sieve looks at, then `others`.
    pub fn for_sieve(sieve: &Sieve, others: &[usize]) -> Self {
        let [key, hashed, rest] = &sieve.parts;
        Self::new([key, hashed, rest, &[&sieve.tested(), others].concat()])
    }

    pub fn order(&self) -> &[usize] {
        &self.order
    }

    #[inline]
    pub fn fill(&mut self, row: &impl Scanned) -> Result<()> {
        self.bytes.clear();
        for (&column, end) in self.order.iter().zip(&mut self.offsets[1..]) {
            row.encode(column, &mut self.bytes)?;
            *end = self.bytes.len();
        }
        Ok(())
    }

    /// The key, the compared columns, and the rest of the identity.
    #[inline]
    pub fn parts(&self) -> [&[u8]; 3] {
        let end = |part: usize| self.offsets[self.parts[part]];
        let (key, compared, rest) = (end(0), end(1), end(2));
        [
            &self.bytes[..key],
            &self.bytes[key..compared],
            &self.bytes[compared..rest],
        ]
    }

    /// `None` for a column that it does not read.
    #[inline]
    pub fn get(&self, column: usize) -> Option<&[u8]> {
        let place = (*self.places.get(column)?)?;
        Some(&self.bytes[self.offsets[place]..self.offsets[place + 1]])
    }

    #[inline]
    pub fn cell(&self, column: usize) -> &[u8] {
        self.get(column).unwrap_or(canonical::NULL)
    }
}
