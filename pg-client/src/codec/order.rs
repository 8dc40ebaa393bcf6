//! The order of values that only the server can compare, such as citext's, learnt for many at once.

use std::cmp::Ordering;
use std::rc::Rc;

use indexmap::IndexSet;
use scd2_core::Result;

use super::columns::Columns;
use super::params;

/// Distinct values of one column.
pub type DistinctValues = IndexSet<Box<[u8]>>;

/// Adds a value unless it is there, and gives its position.
pub fn add(wires: &mut DistinctValues, wire: &[u8]) -> usize {
    wires
        .get_index_of(wire)
        .unwrap_or_else(|| wires.insert_full(wire.into()).0)
}

#[derive(Default)]
pub struct Ranking {
    wires: DistinctValues,
    /// For each of those. Equal values share one.
    ranks: Vec<u64>,
}

impl Ranking {
    pub fn new(columns: &Columns, column: usize, wires: DistinctValues) -> Result<Self> {
        if wires.is_empty() {
            return Ok(Self::default());
        }
        let ty = &columns.types[column];
        let collation = match &ty.collation {
            Some(collation)
                if collation.is_deterministic && Some(column) != columns.binding.watermark =>
            {
                r#"COLLATE pg_catalog."C""#.to_owned()
            }
            Some(collation) => format!("COLLATE {}", collation.name),
            None => String::new(),
        };
        let rank = format!("pg_catalog.dense_rank() OVER (ORDER BY v {collation})");
        let items = params::array(ty, wires.iter().map(|it| Some(&**it)));
        let (executor, pins) = (&columns.server.executor, params::input_pins(ty));
        let answers = params::evaluate_each(executor, &pins, &rank, items, &ty.facts.cast_name)?;
        let ranks = answers
            .into_iter()
            .map(|it| u64::from_be_bytes(it.try_into().unwrap_or_default()));
        Ok(Self {
            wires,
            ranks: ranks.collect(),
        })
    }

    pub fn rank(&self, wire: &[u8]) -> Option<u64> {
        self.ranks.get(self.wires.get_index_of(wire)?).copied()
    }

    /// `None` unless it has both.
    pub fn compare(&self, a: &[u8], b: &[u8]) -> Option<Ordering> {
        Some(self.rank(a)?.cmp(&self.rank(b)?))
    }

    fn greatest(&self) -> Option<&[u8]> {
        self.ranks
            .iter()
            .zip(&self.wires)
            .max_by_key(|it| it.0)
            .map(|it| &**it.1)
    }
}

/// The greatest value of a column so far or, where only the server can tell, all that might be.
pub struct RunningMax {
    columns: Rc<Columns>,
    pub(super) column: usize,
    candidates: DistinctValues,
    greatest_key: Vec<u8>,
    /// The sort key of the value that was offered last, kept for its allocation.
    offered_key: Vec<u8>,
}

impl RunningMax {
    pub(super) fn new(columns: &Rc<Columns>, column: usize) -> Self {
        Self {
            columns: columns.clone(),
            column,
            candidates: DistinctValues::default(),
            greatest_key: Vec::new(),
            offered_key: Vec::new(),
        }
    }

    pub(super) fn offer_wire(&mut self, wire: &[u8]) {
        if let Some(binary) = self.columns.sortable(self.column) {
            self.offered_key.clear();
            binary.put_sort_key(wire, &mut self.offered_key);
            if self.offered_key <= self.greatest_key {
                return;
            }
            std::mem::swap(&mut self.greatest_key, &mut self.offered_key);
            self.candidates.clear();
        }
        add(&mut self.candidates, wire);
    }

    pub(super) fn greatest_text(&self) -> Result<Option<String>> {
        let text = |wire: &[u8]| self.columns.text(self.column, wire);
        if self.candidates.len() < 2 {
            return Ok(self.candidates.first().map(|it| text(it)));
        }
        Ok(
            Ranking::new(&self.columns, self.column, self.candidates.clone())?
                .greatest()
                .map(text),
        )
    }
}
