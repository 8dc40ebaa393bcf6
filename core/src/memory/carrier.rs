//! Values in memory, which need no batch to keep them.

use std::cmp::Ordering;
use std::rc::Rc;

use crate::binding::Binding;
use crate::data::canonical::Tag;
use crate::data::page::Unreadable;
use crate::data::row::{Address, Cell, Row};
use crate::data::time::{Axis, Zone};
use crate::rules::host::{Host, Scalar};
use crate::store::{Carrier, Greatest, Scanned, SortReason, Sorter};
use crate::{Result, SqlType, Value};

#[derive(Clone)]
pub(super) struct Values {
    pub binding: Rc<Binding>,
}

impl Host for Values {
    type Cell = Value;

    fn make(&self, column: usize, scalar: Scalar) -> Result<Value> {
        match (scalar, &self.binding.columns[column].ty) {
            (Scalar::Uuid(bytes), _) => Ok(Value::uuid(bytes)),
            (Scalar::Ticks(ticks), SqlType::SmallInt | SqlType::Integer) => {
                self.parse(column, &ticks.to_string())
            }
            (Scalar::Ticks(ticks), ty) => Ok(Value::ticks(
                Axis::of(ty).map_or(Tag::Integer, |axis| axis.tag),
                ticks,
            )),
        }
    }

    fn parse(&self, column: usize, text: &str) -> Result<Value> {
        let column = &self.binding.columns[column];
        Value::parse(text, &column.ty, &self.binding.zone)
            .map_err(|error| error.about(format_args!("column \"{}\"", column.name)))
    }

    fn text(&self, _: usize, cell: &Value) -> Result<String> {
        // In UTC, since a zone's early offsets are not whole minutes.
        Ok(cell.text(&Zone::UTC).unwrap_or_default())
    }

    fn compare(&self, column: usize, a: &Value, b: &Value) -> Ordering {
        a.compare(b, &self.binding.columns[column].ty)
    }
}

/// The first of a binding's columns, or all of them.
pub(super) struct Passing<'r> {
    pub values: &'r [Value],
    pub address: Address,
    pub unreadable: Option<&'r Unreadable>,
}

impl Passing<'_> {
    pub fn get(&self, column: usize) -> &Value {
        self.values.get(column).unwrap_or(const { &Value::NULL })
    }
}

impl Scanned for Passing<'_> {
    #[inline]
    fn encode(&self, column: usize, out: &mut Vec<u8>) -> Result<()> {
        out.extend_from_slice(self.get(column).canonical());
        Ok(())
    }

    fn number(&self) -> u64 {
        self.address.row
    }

    fn unreadable(&self) -> Option<&Unreadable> {
        self.unreadable
    }
}

impl Values {
    fn copy<'c>(
        row: &Passing<'_>,
        width: usize,
        columns: impl IntoIterator<Item = &'c usize>,
    ) -> Row<Value> {
        let mut copy = Row::nulls(width);
        columns
            .into_iter()
            .for_each(|&column| copy[column] = row.get(column).clone());
        copy.address = row.address;
        copy
    }
}

impl Carrier for Values {
    type Cell<'b> = Value;
    type Host<'b> = Self;
    type Scanned<'r> = Passing<'r>;
    type Sorter = Sorted;
    type Greatest = GreatestValue;

    fn batch<T>(&self, work: impl for<'b> FnOnce(&Self) -> T) -> T {
        work(self)
    }

    /// A batch shares its long values with the table or the source.
    fn bytes(_: &Self) -> usize {
        0
    }

    fn keep<'b>(
        host: &Self::Host<'b>,
        row: &Passing<'_>,
        columns: &[usize],
    ) -> Result<Row<Self::Cell<'b>>> {
        Ok(Self::copy(row, host.binding.width_for(columns), columns))
    }

    fn equals_by_bytes(&self, column: usize) -> bool {
        let ty = &self.binding.columns[column].ty;
        ty.is_number()
            || ty.is_calendar()
            || ty.is_text()
            || matches!(ty, SqlType::Uuid | SqlType::Boolean)
    }

    fn sorter(&self, others: Vec<usize>, _: usize) -> Result<Sorted> {
        Ok(Sorted {
            values: self.clone(),
            others,
            rows: Vec::new(),
            is_sorted: false,
        })
    }

    fn greatest(&self, column: usize) -> Result<GreatestValue> {
        Ok(GreatestValue {
            values: self.clone(),
            column,
            value: Value::NULL,
        })
    }
}

pub(super) struct Sorted {
    values: Values,
    others: Vec<usize>,
    /// Once sorted, the next comes last.
    rows: Vec<(SortReason, Row<Value>)>,
    is_sorted: bool,
}

impl Sorter<Values> for Sorted {
    fn put(&mut self, reason: SortReason, row: &Passing<'_>) {
        let others = if matches!(reason, SortReason::Source(_)) {
            &self.others[..]
        } else {
            &[]
        };
        let columns = self.values.binding.key.iter().chain(others);
        let width = self.values.binding.row_width();
        self.rows.push((reason, Values::copy(row, width, columns)));
    }

    fn mark(&mut self, reason: SortReason, values: &[Value]) {
        self.put(
            reason,
            &Passing {
                values,
                address: Address::default(),
                unreadable: None,
            },
        );
    }

    fn take<'b>(
        &mut self,
        _: &<Values as Carrier>::Host<'b>,
    ) -> Result<Option<(SortReason, Row<<Values as Carrier>::Cell<'b>>)>> {
        if !std::mem::replace(&mut self.is_sorted, true) {
            let (values, key) = (&self.values, &self.values.binding.key);
            self.rows.sort_by(|(_, a), (_, b)| {
                let mut orders = key
                    .iter()
                    .map(|&column| values.compare(column, &a[column], &b[column]));
                orders
                    .find(|order| order.is_ne())
                    .unwrap_or(Ordering::Equal)
            });
            self.rows.reverse();
        }
        Ok(self.rows.pop())
    }

    fn put_back(&mut self, reason: SortReason, row: &Row<Value>) {
        self.rows.push((reason, row.clone()));
    }
}

pub(super) struct GreatestValue {
    values: Values,
    column: usize,
    value: Value,
}

impl Greatest<Values> for GreatestValue {
    fn offer(&mut self, row: &Passing<'_>) {
        let value = row.get(self.column);
        if !value.is_null()
            && (self.value.is_null()
                || self.values.compare(self.column, value, &self.value).is_gt())
        {
            self.value = value.clone();
        }
    }

    fn text(&self) -> Result<Option<String>> {
        (!self.value.is_null())
            .then(|| self.values.text(self.column, &self.value))
            .transpose()
    }
}
