//! Values in memory, which need no batch to keep them.

use std::cmp::Ordering;
use std::rc::Rc;

use crate::binding::Binding;
use crate::data::canonical::Tag;
use crate::data::row::{Address, Cell, Row};
use crate::data::time::{Axis, Zone};
use crate::rules::host::{Host, Scalar};
use crate::store::{Carrier, Greatest, Origin, Scanned, Sorter};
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
}

impl Values {
    fn copy<'c>(
        &self,
        row: &Passing<'_>,
        columns: impl IntoIterator<Item = &'c usize>,
    ) -> Row<Value> {
        let mut copy = Row::nulls(self.binding.columns.len());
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
        Ok(host.copy(row, columns))
    }

    fn equals_by_bytes(&self, column: usize) -> bool {
        let ty = &self.binding.columns[column].ty;
        ty.is_number()
            || ty.is_calendar()
            || matches!(ty, SqlType::Text | SqlType::Uuid | SqlType::Boolean)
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
    rows: Vec<(Origin, Row<Value>)>,
    is_sorted: bool,
}

impl Sorter<Values> for Sorted {
    fn put(&mut self, origin: Origin, row: &Passing<'_>) {
        let others = if matches!(origin, Origin::Source(_)) {
            &self.others[..]
        } else {
            &[]
        };
        let columns = self.values.binding.key.iter().chain(others);
        self.rows.push((origin, self.values.copy(row, columns)));
    }

    fn mark(&mut self, origin: Origin, values: &[Value]) {
        self.put(
            origin,
            &Passing {
                values,
                address: Address::default(),
            },
        );
    }

    fn take<'b>(
        &mut self,
        _: &<Values as Carrier>::Host<'b>,
    ) -> Result<Option<(Origin, Row<<Values as Carrier>::Cell<'b>>)>> {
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

    fn put_back(&mut self, origin: Origin, row: &Row<Value>) {
        self.rows.push((origin, row.clone()));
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
