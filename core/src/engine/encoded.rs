//! The canonical bytes of a scanned row, in a buffer that serves the whole scan.

use crate::binding::Binding;
use crate::store::Scanned;
use crate::{Result, data::canonical};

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
    pub fn new(binding: &Binding, parts: [&[usize]; 4]) -> Self {
        let (mut order, mut ends) = (Vec::new(), [0; 4]);
        for (part, end) in parts.into_iter().zip(&mut ends) {
            let fresh: Vec<usize> = part
                .iter()
                .copied()
                .filter(|column| !order.contains(column))
                .collect();
            order.extend(fresh);
            *end = order.len();
        }
        let places = (0..binding.columns.len())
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
        let [key, compared, rest] = self.parts.map(|end| self.offsets[end]);
        [
            &self.bytes[..key],
            &self.bytes[key..compared],
            &self.bytes[compared..rest],
        ]
    }

    #[inline]
    pub fn cell(&self, column: usize) -> &[u8] {
        self.places[column].map_or(canonical::NULL, |place| {
            &self.bytes[self.offsets[place]..self.offsets[place + 1]]
        })
    }
}
