//! Tests of a stored row, as data.

use crate::data::row::Cell;
use crate::data::time::INFINITY;
use crate::rules::context::Context;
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

impl<H: Host> Context<'_, H> {
    /// What all live versions meet, and no other rows. An inferred member stands for no source row, and is left out.
    pub fn live_conditions(&self) -> Result<Vec<Condition<H::Cell>>> {
        let binding = self.binding;
        let condition = |column, comparison, value, or_null| Condition {
            column,
            comparison,
            value,
            or_null,
        };
        let mut conditions = Vec::new();
        if let Some(column) = binding.marks.valid_to {
            let open_from = match binding.columns[column].ty {
                SqlType::SmallInt | SqlType::Integer if binding.open_from == INFINITY => {
                    H::Cell::NULL
                }
                _ => self.time_cell(column, binding.axis, binding.open_from)?,
            };
            conditions.push(condition(column, Comparison::AtLeast, open_from, true));
        } else if let Some(flag) = &self.is_current {
            conditions.push(condition(
                flag.column,
                Comparison::Equal,
                flag.yes.clone(),
                false,
            ));
        }
        for flag in self.is_deleted.iter().chain(&self.is_inferred) {
            conditions.push(condition(
                flag.column,
                Comparison::Unequal,
                flag.yes.clone(),
                true,
            ));
        }
        if let Some(column) = binding.sequence_column() {
            conditions.push(condition(
                column,
                Comparison::Greater,
                self.integer_cell(column, 0)?,
                true,
            ));
        }
        Ok(conditions)
    }
}
