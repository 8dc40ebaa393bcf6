//! A statement's parameters. A batch of rows goes as arrays, unnested side by side as the relation `u`.

use scd2_core::Result;
use scd2_core::data::row::Cell;
use scd2_core::rules::load::{Comparison, Condition};

use crate::columns::Columns;
use crate::session::Param;
use crate::sql;

pub struct Params<'r, C> {
    columns: &'r Columns,
    pub list: Vec<Param<'r, C>>,
    /// The numbers of the parameters that `u` is made of.
    unnested: Vec<usize>,
}

impl<'r, C: Cell> Params<'r, C> {
    pub fn new(columns: &'r Columns) -> Self {
        Self {
            columns,
            list: Vec::new(),
            unnested: Vec::new(),
        }
    }

    /// Adds a parameter that stays out of `u`, and returns its expression.
    pub fn whole(&mut self, param: Param<'r, C>) -> String {
        self.list.push(param);
        format!("${}", self.list.len())
    }

    /// Adds an array to `u`, and returns the expression for one item.
    pub fn spread(&mut self, array: Param<'r, C>) -> String {
        self.list.push(array);
        self.unnested.push(self.list.len());
        format!("u.c{}", self.list.len())
    }

    pub fn cells(&mut self, column: usize, cells: impl Iterator<Item = &'r C>) -> String {
        let (item, ty) = (
            self.spread(Param::Cells(column, cells.collect())),
            &self.columns.types[column],
        );
        if ty.travels_as_text {
            format!("{item}::{}", ty.cast_name)
        } else {
            item
        }
    }

    /// Like [`Params::cells`], but bookkeeping that all rows share stays out of `u`. Data that is equal
    /// may yet be spelled differently.
    pub fn cells_unless_shared(
        &mut self,
        column: usize,
        cells: impl Iterator<Item = &'r C> + Clone,
    ) -> String {
        let can_share =
            |first: &&C| !first.is_null() && !self.columns.binding.data.contains(&column);
        match cells.clone().next().filter(can_share) {
            Some(first) if cells.clone().all(|cell| cell.same(first)) => {
                self.whole(Param::Cell(column, first))
            }
            _ => self.cells(column, cells),
        }
    }

    /// All the conditions, on columns that `name_of` spells.
    pub fn conditions(
        &mut self,
        conditions: &'r [Condition<C>],
        name_of: impl Fn(usize) -> String,
    ) -> Result<String> {
        let mut all = vec!["true".to_owned()];
        for Condition {
            column,
            comparison,
            value,
            or_null,
        } in conditions
        {
            let name = name_of(*column);
            // Nearly every row has a real surrogate key, so its index must not tempt the planner.
            let is_id = Some(*column) == self.columns.binding.sequence_column();
            let hides_index = is_id && *or_null && !value.is_null();
            let mut alternatives =
                Vec::from_iter((*or_null && !hides_index).then(|| sql::is_null(&name)));
            if !value.is_null() {
                let symbol = match comparison {
                    Comparison::Equal => "=",
                    Comparison::Unequal => "<>",
                    Comparison::Greater => ">",
                    Comparison::AtLeast => ">=",
                    Comparison::AtMost => "<=",
                };
                let operator = self.columns.operator(*column, symbol)?;
                alternatives.push(format!(
                    "{name} {operator} {}",
                    self.whole(Param::Cell(*column, value))
                ));
            }
            let test = if hides_index { " IS NOT FALSE" } else { "" };
            all.push(format!("({}){test}", alternatives.join(" OR ")));
        }
        Ok(all.join(" AND "))
    }

    pub fn has_relation(&self) -> bool {
        !self.unnested.is_empty()
    }

    /// In a select list, `unnest` neither stores its rows first nor spreads a composite.
    pub fn relation(&self) -> String {
        let column = |number| format!("pg_catalog.unnest(${number}) AS c{number}");
        format!("(SELECT {}) u", sql::list(self.unnested.iter().map(column)))
    }
}
