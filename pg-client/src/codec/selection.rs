//! How the places of a select list are asked for and read, casts included.

use std::borrow::Cow;
use std::ops::ControlFlow;

use bumpalo::Bump;
use scd2_core::Result;
use scd2_core::data::row::Address;
use scd2_pg_store::session::{Item, Oid, changed_type};
use scd2_pg_store::sql;

use super::columns::{Columns, Passing};
use crate::catalog::Type;
use crate::link::TEXT;
use crate::link::settings::{self, Pin};
use crate::pq::Reply;
use crate::value::Plain;

/// A value that needs a cast once it has come.
struct Assignment {
    place: usize,
    column: usize,
    from: Plain,
    to: Plain,
}

pub(super) struct Selection<'a> {
    columns: &'a Columns,
    /// What the server is to make of each item, where the statement's own list will not do.
    expressions: Option<(Vec<String>, usize)>,
    pub pins: Vec<Pin>,
    /// Places in the result, with their columns.
    plain: Vec<(usize, usize)>,
    assignments: Vec<Assignment>,
    extras: Vec<(usize, Item)>,
    types: Vec<(usize, Oid)>,
}

fn travelling_type(ty: &Type) -> Oid {
    ty.form.plain().map_or(TEXT, |_| ty.facts.id.oid)
}

impl<'a> Selection<'a> {
    pub fn new(columns: &'a Columns, items: &[(usize, Item)]) -> Result<Self> {
        let (mut pins, mut expressions, mut readings) = (Vec::new(), Vec::new(), Vec::new());
        for &(place, item) in items {
            let value = format!("c{place}");
            let (expression, cast, oid) = match item {
                Item::Column(column) => {
                    let ty = &columns.types[column];
                    pins.extend(ty.pins());
                    (ty.travelling(&value), None, Some(travelling_type(ty)))
                }
                Item::Assigned(column, from) => {
                    let (from, to) = (columns.server.types.describe(from)?, &columns.types[column]);
                    match (from.form.plain(), to.form.plain()) {
                        (Some(own), Some(plain)) if own.assigns_to(plain) => {
                            (value, Some((own, plain)), Some(from.facts.id.oid))
                        }
                        (_, plain) => {
                            pins.extend([from.pins(), to.pins()].concat());
                            if from.form.holds(Plain::Timestamptz)
                                != to.form.holds(Plain::Timestamptz)
                            {
                                pins.push(settings::in_zone(columns.binding.spec.zone_name()));
                            }
                            match plain.filter(|it| it.is_text()) {
                                // Its length is checked here, since a cast would cut it.
                                Some(plain) => (
                                    format!("{value}::pg_catalog.text"),
                                    Some((Plain::Text, plain)),
                                    Some(TEXT),
                                ),
                                None => (to.assigned(&value), None, Some(travelling_type(to))),
                            }
                        }
                    }
                }
                _ => (value, None, None),
            };
            expressions.push(expression);
            readings.push((cast, oid));
        }
        let is_as_listed = items
            .iter()
            .zip(&expressions)
            .all(|((place, _), it)| *it == format!("c{place}"));
        let width = items.iter().map(|it| it.0 + 1).max().unwrap_or_default();
        let mut selection = Self {
            columns,
            expressions: (!is_as_listed).then_some((expressions, width)),
            pins,
            plain: Vec::new(),
            assignments: Vec::new(),
            extras: Vec::new(),
            types: Vec::new(),
        };
        for (position, (&(place, item), (cast, oid))) in items.iter().zip(readings).enumerate() {
            let place = if is_as_listed { place } else { position };
            selection.types.extend(oid.map(|oid| (place, oid)));
            match (item, cast) {
                (Item::Assigned(column, _), Some((from, to))) => {
                    selection.assignments.push(Assignment {
                        place,
                        column,
                        from,
                        to,
                    })
                }
                (Item::Assigned(column, _) | Item::Column(column), _) => {
                    selection.plain.push((place, column))
                }
                _ => selection.extras.push((place, item)),
            }
        }
        Ok(selection)
    }

    pub fn around<'s>(&self, sql: &'s str) -> Cow<'s, str> {
        self.expressions
            .as_ref()
            .map_or(sql.into(), |(expressions, width)| {
                let names = sql::list((0..*width).map(|place| format!("c{place}")));
                format!("SELECT {} FROM ({sql}) q ({names})", expressions.join(", ")).into()
            })
    }

    /// Hands over each row of a chunk, with its number.
    pub fn pass(
        &self,
        chunk: &Reply,
        each: &mut impl FnMut(i64, &Passing<'_>) -> Result<ControlFlow<()>>,
    ) -> Result<ControlFlow<()>> {
        let columns = self.columns;
        if self
            .types
            .iter()
            .any(|&(place, oid)| chunk.column_type(place).0 != oid)
        {
            return Err(changed_type());
        }
        let (arena, mut buffer) = (Bump::new(), Vec::new());
        let mut wires = vec![None; columns.types.len()];
        for row in 0..chunk.rows() {
            self.plain
                .iter()
                .for_each(|&(place, column)| wires[column] = chunk.get(row, place));
            for &Assignment {
                place,
                column,
                from,
                to,
            } in &self.assignments
            {
                let assign = |wire| {
                    buffer.clear();
                    let cast = from.assign(
                        wire,
                        (to, &columns.types[column].sql),
                        &columns.binding.zone,
                        &mut buffer,
                    );
                    cast.map(|()| &*arena.alloc_slice_copy(&buffer))
                        .map_err(|error| columns.about(column, error))
                };
                wires[column] = chunk.get(row, place).map(assign).transpose()?;
            }
            let (mut number, mut address) = (0, Address::default());
            for &(place, item) in &self.extras {
                let value = chunk
                    .get(row, place)
                    .unwrap_or_default()
                    .iter()
                    .fold(0, |sum, &byte| sum << 8 | u64::from(byte));
                match item {
                    Item::TableOid => address.table = value as u32,
                    Item::Tid => address.row = value,
                    _ => number = value as i64,
                }
            }
            if each(
                number,
                &Passing {
                    columns,
                    wires: &wires,
                    address,
                },
            )?
            .is_break()
            {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}
