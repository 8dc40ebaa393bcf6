//! Tests of a stored row, as data.

use crate::data::row::Cell;
use crate::data::time::INFINITY;
use crate::rules::context::{Context, FlagCells};
use crate::rules::host::Host;
use crate::{Result, SqlType};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    Unequal,
    Greater,
    AtLeast,
    AtMost,
}

/// A test of a row, for a store to put in a query. No comparison with NULL holds.
pub struct Condition<C> {
    pub column: usize,
    pub comparison: Comparison,
    pub value: C,
    /// A NULL in the column passes too.
    pub or_null: bool,
}

impl Comparison {
    /// A test that a NULL fails.
    pub fn of<C>(self, column: usize, value: C) -> Condition<C> {
        Condition {
            column,
            comparison: self,
            value,
            or_null: false,
        }
    }
}

impl<C> Condition<C> {
    pub fn or_null(mut self) -> Self {
        self.or_null = true;
        self
    }
}

impl<H: Host> Context<'_, H> {
    /// What all live versions meet, and no other rows. An inferred member stands for no source row, and is left out.
    pub fn live_conditions(&self) -> Result<Vec<Condition<H::Cell>>> {
        let (binding, mut conditions) = (self.binding, Vec::new());
        if let Some(column) = binding.marks.valid_to {
            let open_from = match (&binding.columns[column].ty, binding.open_from) {
                (SqlType::SmallInt | SqlType::Integer, INFINITY) => H::Cell::NULL,
                (_, time) => self.instant_cell(column, time)?,
            };
            conditions.push(Comparison::AtLeast.of(column, open_from).or_null());
        } else if let Some(flag) = &self.is_current {
            conditions.push(Comparison::Equal.of(flag.column, flag.yes.clone()));
        }
        for FlagCells { column, yes, .. } in self.is_deleted.iter().chain(&self.is_inferred) {
            conditions.push(Comparison::Unequal.of(*column, yes.clone()).or_null());
        }
        if let Some(column) = binding.sequence_column() {
            let zero = self.integer_cell(column, 0)?;
            conditions.push(Comparison::Greater.of(column, zero).or_null());
        }
        Ok(conditions)
    }
}
