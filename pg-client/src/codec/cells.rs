//! Values as the cells that the rules work on.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::collections::HashMap;
use std::rc::Rc;

use bumpalo::Bump;
use scd2_core::data::canonical;
use scd2_core::data::hash::to_uuid;
use scd2_core::data::row::Cell;
use scd2_core::rules::host::{Host, Scalar, Spelling};
use scd2_core::{Code, Error, Result};

use super::columns::{Columns, Parse};
use super::order::{self, DistinctValues, Ranking};
use super::params;
use crate::executor::settings;
use crate::value::{BinaryType, utf8};

const MOST_CONSTANTS: usize = 10_000;

/// Canonical bytes, and the value as it travels, in the arena of the batch `'b`. For text the two overlap.
#[derive(Clone, Copy)]
pub struct WireCell<'b> {
    bytes: &'b [u8],
    canonical_end: u32,
    wire_start: u32,
}

impl Cell for WireCell<'_> {
    const NULL: Self = Self {
        bytes: canonical::NULL,
        canonical_end: 1,
        wire_start: u32::MAX,
    };

    #[inline]
    fn canonical(&self) -> &[u8] {
        &self.bytes[..self.canonical_end as usize]
    }
}

impl<'b> WireCell<'b> {
    #[inline]
    pub(super) fn wire(&self) -> Option<&'b [u8]> {
        self.bytes.get(self.wire_start as usize..)
    }
}

/// What a batch knows of a column that only the server can order.
///
/// A question about one value is asked for all that have been seen, which saves round trips.
#[derive(Default)]
struct ServerAnswers {
    seen: DistinctValues,
    ranking: Ranking,
    /// Each of the first few of `seen`, cast to text.
    casts: Vec<Vec<u8>>,
}

/// Makes and reads the cells of one batch.
pub struct Cells<'b> {
    pub(super) columns: &'b Columns,
    pub(super) arena: &'b Bump,
    /// Scratch space, kept for its allocations.
    buffers: [RefCell<Vec<u8>>; 2],
    spelling: std::cell::Cell<Spelling>,
    answers: RefCell<HashMap<usize, ServerAnswers>>,
    /// By column, the order of the keys in the sort that rows are being taken from.
    pub(super) sorted: RefCell<Rc<HashMap<usize, Ranking>>>,
}

impl<'b> Cells<'b> {
    pub(super) fn new(columns: &'b Columns, arena: &'b Bump) -> Self {
        Self {
            columns,
            arena,
            buffers: Default::default(),
            spelling: Spelling::Session.into(),
            answers: RefCell::default(),
            sorted: RefCell::default(),
        }
    }

    /// Copies a value of a column into the batch.
    #[inline]
    pub(super) fn copy(&self, column: usize, wire: Option<&[u8]>) -> Result<WireCell<'b>> {
        let Some(wire) = wire else {
            return Ok(Cell::NULL);
        };
        let mut bytes = self.buffers[0].borrow_mut();
        bytes.clear();
        self.columns.encode(column, Some(wire), &mut bytes)?;
        let canonical_end = bytes.len();
        if self.columns.types[column].format.binary() != Some(BinaryType::Text) {
            bytes.extend_from_slice(wire);
        }
        if u32::try_from(bytes.len()).is_err() {
            return Err(self.columns.about(
                column,
                Error::new(Code::LimitExceeded, "a value takes over 4 GB"),
            ));
        }
        if self.columns.is_server_ordered[column] {
            order::add(
                &mut self.answers.borrow_mut().entry(column).or_default().seen,
                wire,
            );
        }
        Ok(WireCell {
            bytes: self.arena.alloc_slice_copy(&bytes),
            canonical_end: canonical_end as u32,
            wire_start: (bytes.len() - wire.len()) as u32,
        })
    }

    fn parse_on_server(&self, column: usize, text: &str) -> Result<WireCell<'b>> {
        let (columns, name) = (self.columns, (column, text.to_owned()));
        if let Some(wire) = columns.constants.borrow().get(&name) {
            return self.copy(column, Some(wire));
        }
        let wire = columns
            .parse_on_server(column, [text].into_iter())
            .map_err(|error| columns.about(column, error))?
            .concat();
        let cell = self.copy(column, Some(&wire));
        let mut constants = columns.constants.borrow_mut();
        if constants.len() < MOST_CONSTANTS {
            constants.insert(name, wire);
        }
        cell
    }

    fn compare_on_server(&self, column: usize, a: &[u8], b: &[u8]) -> Option<Ordering> {
        if let Some(order) = self
            .sorted
            .borrow()
            .get(&column)
            .and_then(|it| it.compare(a, b))
        {
            return Some(order);
        }
        let mut answers = self.answers.borrow_mut();
        let ServerAnswers { seen, ranking, .. } = answers.entry(column).or_default();
        ranking.compare(a, b).or_else(|| {
            // A copy from another column has not been seen.
            [a, b].iter().for_each(|wire| _ = order::add(seen, wire));
            // The executor keeps a failure, and fails the call with it.
            *ranking = Ranking::new(self.columns, column, seen.clone()).ok()?;
            ranking.compare(a, b)
        })
    }
}

impl<'b> Host for Cells<'b> {
    type Cell = WireCell<'b>;

    #[inline]
    fn make(&self, column: usize, scalar: Scalar) -> Result<WireCell<'b>> {
        let binary = self.columns.types[column].format.binary();
        match scalar {
            Scalar::Uuid(bytes) if binary == Some(BinaryType::Uuid) => {
                self.copy(column, Some(&bytes))
            }
            Scalar::Uuid(bytes) => self.parse(column, &to_uuid(bytes)),
            Scalar::Ticks(ticks) => {
                let mut wire = self.buffers[1].take();
                wire.clear();
                let cell = match binary.and_then(|it| it.put_ticks(ticks, &mut wire)) {
                    Some(()) => self.copy(column, Some(&wire)),
                    None => self.parse(column, &ticks.to_string()),
                };
                self.buffers[1].replace(wire);
                cell
            }
        }
    }

    fn parse(&self, column: usize, text: &str) -> Result<WireCell<'b>> {
        let format = &self.columns.types[column].format;
        let (spelling, mut wire) = (self.spelling.get(), Vec::new());
        match self.columns.parse(column, text, &mut wire) {
            Parse::Done => self.copy(column, Some(&wire)),
            // Another locale's amount may be read without complaint, as a hundred times as much.
            _ if spelling == Spelling::Unrecorded && format.holds(BinaryType::Money) => {
                let error = Error::new(
                    Code::CannotUndo,
                    "its money was journalled under an unknown lc_monetary",
                );
                Err(self
                    .columns
                    .about(column, error.hint("Let the extension convert the journal: call scd2_register with the target.")))
            }
            // A journal holds what the type itself printed.
            Parse::NeedsServer if spelling != Spelling::Session && format.binary().is_none() => {
                self.copy(column, Some(text.as_bytes()))
            }
            _ => self.parse_on_server(column, text),
        }
    }

    fn text(&self, column: usize, cell: &WireCell<'b>) -> Result<String> {
        Ok(self.columns.text(column, cell.wire().unwrap_or_default()))
    }

    fn cast_text(&self, column: usize, cell: &WireCell<'b>) -> Option<String> {
        let (columns, wire) = (self.columns, cell.wire()?);
        let ty = Some(&columns.types[column]).filter(|it| it.format.binary().is_none())?;
        let mut answers = self.answers.borrow_mut();
        let ServerAnswers { seen, casts, .. } = answers.entry(column).or_default();
        let position = order::add(seen, wire);
        if position >= casts.len() {
            let uncast = params::array(ty, seen[casts.len()..].iter().map(|it| Some(&**it)));
            let pins = [
                settings::formats(columns.binding.spec.zone_name()),
                ty.pins(),
            ]
            .concat();
            let (executor, cast_name) = (&columns.server.executor, &ty.facts.cast_name);
            let cast =
                params::evaluate_each(executor, &pins, "v::pg_catalog.varchar", uncast, cast_name);
            casts.extend(cast.ok()?);
        }
        casts.get(position).map(|it| utf8(it).into_owned())
    }

    fn compare(&self, column: usize, a: &WireCell<'b>, b: &WireCell<'b>) -> Ordering {
        let wires = [a, b].map(|it| it.wire().unwrap_or_default());
        let order = match self.columns.types[column].format.binary() {
            _ if self.columns.is_server_ordered[column] => {
                self.compare_on_server(column, wires[0], wires[1])
            }
            Some(binary) => {
                let mut keys = self.buffers.each_ref().map(RefCell::borrow_mut);
                for (key, wire) in keys.iter_mut().zip(wires) {
                    key.clear();
                    binary.put_sort_key(wire, key);
                }
                Some(keys[0].cmp(&keys[1]))
            }
            None => None,
        };
        order.unwrap_or_else(|| a.canonical().cmp(b.canonical()))
    }

    fn spelling<T>(&self, spelling: Spelling, work: impl FnOnce() -> T) -> T {
        let outer = self.spelling.replace(spelling);
        let result = work();
        self.spelling.set(outer);
        result
    }
}
