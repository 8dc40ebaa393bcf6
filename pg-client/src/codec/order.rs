//! The order of values that only the server can compare, such as citext's, learnt for many at once.

use std::cmp::Ordering;
use std::rc::Rc;

use indexmap::IndexSet;
use scd2_core::Result;

use super::columns::Columns;
use super::params;

/// Distinct values of one column.
pub type Wires = IndexSet<Box<[u8]>>;

/// Adds a value unless it is there, and gives its position.
pub fn note(wires: &mut Wires, wire: &[u8]) -> usize {
    wires
        .get_index_of(wire)
        .unwrap_or_else(|| wires.insert_full(wire.into()).0)
}

#[derive(Default)]
pub struct Ranking {
    wires: Wires,
    /// For each of those. Equal values share one.
    ranks: Vec<u64>,
}

impl Ranking {
    pub fn new(columns: &Columns, column: usize, wires: Wires) -> Result<Self> {
        if wires.is_empty() {
            return Ok(Self::default());
        }
        let ty = &columns.types[column];
        let collation = match &ty.collation {
            Some((_, true)) if Some(column) != columns.binding.watermark => {
                r#"COLLATE pg_catalog."C""#.to_owned()
            }
            Some((name, _)) => format!("COLLATE {name}"),
            None => String::new(),
        };
        let rank = format!("pg_catalog.dense_rank() OVER (ORDER BY v {collation})");
        let items = (
            params::array(ty, wires.iter().map(|it| Some(&**it))),
            &*ty.facts.cast_name,
        );
        let answers = params::ask(&columns.server.link, &params::input_pins(ty), &rank, items)?;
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
pub struct Peak {
    pub(super) columns: Rc<Columns>,
    pub(super) column: usize,
    pub(super) candidates: Wires,
    /// The sort keys of the greatest, and of the latest.
    pub(super) keys: [Vec<u8>; 2],
}

impl Peak {
    pub(super) fn offer_wire(&mut self, wire: &[u8]) {
        if let Some(plain) = self.columns.sortable(self.column) {
            let [greatest, latest] = &mut self.keys;
            latest.clear();
            plain.put_sort_key(wire, latest);
            if latest <= greatest {
                return;
            }
            std::mem::swap(greatest, latest);
            self.candidates.clear();
        }
        note(&mut self.candidates, wire);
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
