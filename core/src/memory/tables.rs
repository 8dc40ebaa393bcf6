//! Reading and writing a target, a log and their revisions in memory.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::ops::ControlFlow;
use std::rc::Rc;

use super::carrier::{Passing, Values};
use super::data::Data;
use super::rows::Rows;
use super::shaped::Shaped;
use super::source::Named;
use crate::data::convention::Usage;
use crate::data::key_map::OwnKeyMap;
use crate::data::row::{Address, Cell, Row, copy};
use crate::rules::host::Host;
use crate::rules::load::{Comparison, Condition};
use crate::store::{Estimates, Filter, Lookup, Nature, Part, Selection, Tables};
use crate::{Code, Error, Result, Value};

pub(super) struct MemoryTables<'a> {
    data: Rc<Data>,
    values: Values,
    /// In the order of [`Part::ALL`].
    parts: [Shaped; 4],
    sources: PhantomData<Named<'a>>,
}

fn passing((row, values): (u64, &[Value])) -> Passing<'_> {
    Passing {
        values,
        address: Address { table: 0, row },
        unreadable: None,
    }
}

impl MemoryTables<'_> {
    pub fn new(data: &Rc<Data>, values: Values, parts: [Shaped; 4]) -> Self {
        Self {
            data: data.clone(),
            values,
            parts,
            sources: PhantomData,
        }
    }

    fn part(&self, part: Part) -> &Shaped {
        &self.parts[part as usize]
    }

    fn rows(&self, part: Part) -> &RefCell<Rows> {
        &self.part(part).rows
    }

    fn meets(&self, row: &Passing<'_>, condition: &Condition<Value>) -> bool {
        let value = row.get(condition.column);
        if value.is_null() || condition.value.is_null() {
            return value.is_null() && condition.or_null;
        }
        if *value == condition.value {
            return matches!(
                condition.comparison,
                Comparison::Equal | Comparison::AtLeast | Comparison::AtMost
            );
        }
        let order = self
            .values
            .compare(condition.column, value, &condition.value);
        match condition.comparison {
            Comparison::Equal => order.is_eq(),
            Comparison::Unequal => order.is_ne(),
            Comparison::Greater => order.is_gt(),
            Comparison::AtLeast => order.is_ge(),
            Comparison::AtMost => order.is_le(),
        }
    }
}

impl<'a> Tables for MemoryTables<'a> {
    type Carrier = Values;
    type Source = Named<'a>;
    type Shared = OwnKeyMap;

    fn carrier(&self) -> &Values {
        &self.values
    }

    fn nature(&self) -> Nature {
        Nature {
            is_indexed: true,
            ..Nature::default()
        }
    }

    fn is_empty(&self, part: Part) -> Result<bool> {
        Ok(self.rows(part).borrow().len() == 0)
    }

    fn estimates(&self, source: &Named<'a>) -> Result<Estimates> {
        Ok(Estimates {
            source_rows: source.table.rows.len() as f64,
            target_rows: self.rows(Part::Target).borrow().len() as f64,
        })
    }

    fn scan(
        &self,
        selection: &Selection<'_, Value>,
        mut each: impl FnMut(&Passing<'_>) -> Result<()>,
    ) -> Result<()> {
        let rows = self.rows(selection.part).borrow();
        let is_selected =
            |row: &Passing<'_>| selection.conditions.iter().all(|it| self.meets(row, it));
        rows.all()
            .map(passing)
            .filter(is_selected)
            .try_for_each(|row| each(&row))
    }

    fn scan_source(
        &self,
        source: &Named<'a>,
        position: usize,
        filter: Filter<'_, Value, OwnKeyMap>,
        mut each: impl FnMut(&Passing<'_>) -> Result<()>,
    ) -> Result<Vec<Usage>> {
        let binding = &self.values.binding;
        source.each_row(binding, position, |index, row| {
            let unreadable = source.unreadable(binding, position, index);
            let row = Passing {
                unreadable: unreadable.as_ref(),
                ..passing((source.number(index), row))
            };
            match filter.condition().is_none_or(|it| self.meets(&row, it)) {
                true => each(&row),
                false => Ok(()),
            }
        })?;
        source.usages(binding, position)
    }

    fn look_up(
        &self,
        lookup: &Lookup<'_, Value>,
        mut each: impl FnMut(usize, &Passing<'_>) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let rows = self.rows(lookup.part).borrow();
        let keys = lookup.rows.iter().map(|row| rows.key_in(lookup.given, row));
        let is_wanted = |row| {
            lookup
                .conditions
                .iter()
                .all(|it| self.meets(&passing(row), it))
        };
        if lookup.stored != self.values.binding.key {
            // With no index on these columns, each row that is found is a run of its own.
            let wanted: BTreeMap<_, _> = keys.zip(0..).collect();
            let mut found = rows
                .all()
                .filter(|&row| is_wanted(row))
                .filter_map(|row| Some((*wanted.get(&rows.key_in(lookup.stored, row.1))?, row)));
            return found.try_for_each(|(position, row)| each(position, &passing(row)).map(drop));
        }
        for (position, key) in keys.enumerate() {
            for row in rows
                .newest_first(key)
                .filter(|&row| is_wanted(row))
                .take(lookup.newest.unwrap_or(usize::MAX))
            {
                if each(position, &passing(row))?.is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn delete(&self, part: Part, rows: &[&Row<Value>]) -> Result<u64> {
        let mut stored = self.rows(part).borrow_mut();
        Ok(rows
            .iter()
            .map(|row| u64::from(stored.delete(row.address.row, row)))
            .sum())
    }

    fn update(&self, part: Part, columns: &[usize], rows: &[[&Row<Value>; 2]]) -> Result<u64> {
        let mut stored = self.rows(part).borrow_mut();
        let update = |[old, new]: &[&Row<Value>; 2]| {
            u64::from(stored.update(old.address.row, old, |row| copy(columns, new, row)))
        };
        Ok(rows.iter().map(update).sum())
    }

    fn insert(&self, part: Part, columns: &[usize], rows: &[&Row<Value>]) -> Result<u64> {
        let mut stored = self.rows(part).borrow_mut();
        for row in rows {
            let mut values = vec![Value::NULL; self.part(part).columns().len()];
            copy(columns, row, &mut values);
            stored.insert(values.into());
        }
        Ok(rows.len() as u64)
    }

    fn next_ids(&self, count: usize) -> Result<Vec<i64>> {
        let last = &mut self.data.contents.borrow_mut().last_id;
        let next = last.checked_add(count as i64);
        let next = next.map(|end| {
            (std::mem::replace(last, end)..end)
                .map(|id| id + 1)
                .collect()
        });
        next.ok_or_else(|| Error::new(Code::LimitExceeded, "the sequence has no values left"))
    }

    /// The sequence is past every key from the start.
    fn retire_ids(&self) -> Result<()> {
        Ok(())
    }

    fn complete(&self) -> Result<()> {
        Ok(())
    }
}
