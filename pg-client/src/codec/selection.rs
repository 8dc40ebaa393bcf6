//! How the places of a select list are asked for and read, casts included.

use std::borrow::Cow;
use std::ops::ControlFlow;

use bumpalo::Bump;
use scd2_core::Result;
use scd2_core::data::row::Address;
use scd2_pg_store::session::{Item, Oid, TypeId, changed_type};
use scd2_pg_store::sql;

use super::columns::{Columns, ScannedRow};
use super::params;
use crate::catalog::Type;
use crate::executor::TEXT;
use crate::executor::settings::{self, PinnedSetting};
use crate::pq::Reply;
use crate::value::BinaryType;

/// A cast that is made here, once the value has come.
#[derive(Clone, Copy)]
struct Cast {
    from: BinaryType,
    to: BinaryType,
}

impl Cast {
    /// Leaves the value in `out`, as the column stores it.
    #[inline]
    fn apply(self, columns: &Columns, column: usize, wire: &[u8], out: &mut Vec<u8>) -> Result<()> {
        let (ty, zone) = (&columns.types[column].sql, &columns.binding.zone);
        out.clear();
        (self.from.assign(wire, self.to, ty, zone, out))
            .map_err(|error| columns.about(column, error))
    }
}

/// Casts the values of another server's relation just as those of this server's would be.
pub(super) struct Assignment {
    column: usize,
    from: Type,
    fetch: Fetch,
}

impl Assignment {
    pub fn new(columns: &Columns, from: TypeId, column: usize) -> Result<Self> {
        Ok(Self {
            column,
            from: columns.server.types.describe(from)?,
            fetch: Fetch::new(columns, Item::Assigned(column, from), "v".to_owned())?,
        })
    }

    /// Each text is a value of the source's type.
    pub fn of_texts(&self, columns: &Columns, texts: &[&str]) -> Result<Vec<Vec<u8>>> {
        let Fetch {
            expression,
            cast,
            pins,
            ..
        } = &self.fetch;
        let items = params::binary_array(params::TEXTS, texts.iter().map(Some));
        let (pins, ty) = (
            [&pins[..], &self.from.pins()].concat(),
            &self.from.facts.cast_name,
        );
        let wires = params::evaluate_each(&columns.server.executor, &pins, expression, items, ty)?;
        let finish = |wire: Vec<u8>| {
            let Some(cast) = cast else { return Ok(wire) };
            let mut stored = Vec::new();
            cast.apply(columns, self.column, &wire, &mut stored)
                .map(|()| stored)
        };
        wires.into_iter().map(finish).collect()
    }
}

/// How one item of the list is fetched.
struct Fetch {
    expression: String,
    /// The type that it must come as, if it is a column's value.
    ty: Option<Oid>,
    cast: Option<Cast>,
    pins: Vec<PinnedSetting>,
}

impl Fetch {
    /// `value` is the item's name in the statement.
    fn new(columns: &Columns, item: Item, value: String) -> Result<Self> {
        Ok(match item {
            Item::Column(column) => {
                let ty = &columns.types[column];
                Self {
                    expression: ty.wire_expression(&value),
                    ty: Some(wire_type(ty)),
                    cast: None,
                    pins: ty.pins(),
                }
            }
            Item::Assigned(column, from) => {
                let from = columns.server.types.describe(from)?;
                Self::assigned(
                    &from,
                    &columns.types[column],
                    value,
                    columns.binding.spec.zone_name(),
                )
            }
            _ => Self {
                expression: value,
                ty: None,
                cast: None,
                pins: Vec::new(),
            },
        })
    }

    /// For a value that is to be stored in a column of another type.
    fn assigned(from: &Type, to: &Type, value: String, zone: &str) -> Self {
        if let (Some(own), Some(wanted)) = (from.format.binary(), to.format.binary())
            && own.assigns_to(wanted)
        {
            return Self {
                expression: value,
                ty: Some(from.facts.id.oid),
                cast: Some(Cast {
                    from: own,
                    to: wanted,
                }),
                pins: Vec::new(),
            };
        }
        let mut pins = [from.pins(), to.pins()].concat();
        if from.format.holds(BinaryType::Timestamptz) != to.format.holds(BinaryType::Timestamptz) {
            pins.push(settings::in_zone(zone));
        }
        match to.format.binary().filter(|it| it.is_text()) {
            // Its length is checked here, since a cast would cut it.
            Some(text) => Self {
                expression: format!("{value}::pg_catalog.text"),
                ty: Some(TEXT),
                cast: Some(Cast {
                    from: BinaryType::Text,
                    to: text,
                }),
                pins,
            },
            None => Self {
                expression: to.assigned(&value),
                ty: Some(wire_type(to)),
                cast: None,
                pins,
            },
        }
    }
}

/// A place in the result that holds a column's value.
struct ValuePlace {
    place: usize,
    column: usize,
    ty: Option<Oid>,
    cast: Option<Cast>,
}

/// A place in the result that holds a row's number, or a part of its address.
struct ExtraPlace {
    place: usize,
    item: Item,
}

/// A select list around the statement, for items that cannot travel as the statement lists them.
struct OuterList {
    expressions: Vec<String>,
    /// How many of the statement's columns it needs a name for.
    width: usize,
}

pub(super) struct Selection<'a> {
    columns: &'a Columns,
    outer: Option<OuterList>,
    pub pins: Vec<PinnedSetting>,
    values: Vec<ValuePlace>,
    extras: Vec<ExtraPlace>,
}

fn wire_type(ty: &Type) -> Oid {
    ty.format.binary().map_or(TEXT, |_| ty.facts.id.oid)
}

fn name_of(place: usize) -> String {
    format!("c{place}")
}

impl<'a> Selection<'a> {
    /// `items` has each place in the statement's list that is read, with what it holds.
    pub fn new(columns: &'a Columns, items: &[(usize, Item)]) -> Result<Self> {
        let fetches: Vec<_> = items
            .iter()
            .map(|&(place, item)| Fetch::new(columns, item, name_of(place)))
            .collect::<Result<_>>()?;
        let is_as_listed = items
            .iter()
            .zip(&fetches)
            .all(|(&(place, _), fetch)| fetch.expression == name_of(place));
        let (mut values, mut extras) = (Vec::new(), Vec::new());
        for (position, &(listed, item)) in items.iter().enumerate() {
            let place = if is_as_listed { listed } else { position };
            let Fetch { ty, cast, .. } = fetches[position];
            match item {
                Item::Column(column) | Item::Assigned(column, _) => values.push(ValuePlace {
                    place,
                    column,
                    ty,
                    cast,
                }),
                _ => extras.push(ExtraPlace { place, item }),
            }
        }
        Ok(Self {
            columns,
            pins: fetches.iter().flat_map(|it| it.pins.clone()).collect(),
            outer: (!is_as_listed).then(|| OuterList {
                expressions: fetches.into_iter().map(|it| it.expression).collect(),
                width: items.iter().map(|(place, _)| place + 1).max().unwrap_or(0),
            }),
            values,
            extras,
        })
    }

    /// The statement to run in place of this one.
    pub fn around<'s>(&self, sql: &'s str) -> Cow<'s, str> {
        let Some(OuterList { expressions, width }) = &self.outer else {
            return sql.into();
        };
        let names = sql::list((0..*width).map(name_of));
        format!("SELECT {} FROM ({sql}) q ({names})", expressions.join(", ")).into()
    }

    /// Hands over each row of a chunk, with its number.
    pub fn pass(
        &self,
        chunk: &Reply,
        each: &mut impl FnMut(i64, &ScannedRow<'_>) -> Result<ControlFlow<()>>,
    ) -> Result<ControlFlow<()>> {
        let has_changed = |it: &ValuePlace| it.ty != Some(chunk.column_type(it.place).oid);
        if self.values.iter().any(has_changed) {
            return Err(changed_type());
        }
        let (arena, mut buffer) = (Bump::new(), Vec::new());
        let mut wires = vec![None; self.columns.types.len()];
        for row in 0..chunk.rows() {
            for value in &self.values {
                wires[value.column] = match (chunk.get(row, value.place), value.cast) {
                    (Some(wire), Some(cast)) => {
                        cast.apply(self.columns, value.column, wire, &mut buffer)?;
                        Some(&*arena.alloc_slice_copy(&buffer))
                    }
                    (wire, _) => wire,
                };
            }
            let (number, address) = self.number_and_address(chunk, row);
            let scanned = ScannedRow {
                columns: self.columns,
                wires: &wires,
                address,
                unreadable: None,
            };
            if each(number, &scanned)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    #[inline]
    fn number_and_address(&self, chunk: &Reply, row: usize) -> (i64, Address) {
        let (mut number, mut address) = (0, Address::default());
        for &ExtraPlace { place, item } in &self.extras {
            let bytes = chunk.get(row, place).unwrap_or_default();
            let value = bytes
                .iter()
                .fold(0, |sum, &byte| sum << 8 | u64::from(byte));
            match item {
                Item::TableOid => address.table = value as u32,
                Item::Tid => address.row = value,
                _ => number = value as i64,
            }
        }
        (number, address)
    }
}
