//! The store's way to Postgres over a connection: values into a statement's parameters, and out of its rows.

use std::ops::ControlFlow;
use std::rc::Rc;

use bumpalo::Bump;
use scd2_core::binding::Binding;
use scd2_core::data::row::Row;
use scd2_core::rules::load::Condition;
use scd2_core::store::{Carrier, Greatest, Origin, Sorter};
use scd2_core::{Code, Error, Result};
use scd2_pg_store::ROW_NUMBER;
use scd2_pg_store::session::{Codec, Db, Driver, Item, Mode, Param, Relation, TypeId};
use scd2_pg_store::sql::{self, quote};

use super::cells::{Cells, WireCell};
use super::columns::{Columns, Passing};
use super::order::Peak;
use super::outside::{self, Pending};
use super::params::{self, binary_array, put_counted};
use super::selection::Selection;
use super::sorter::ExternalSort;
use crate::link::settings::{self, Pin};
use crate::pq::{Argument, Statement};
use crate::server::Server;
use crate::value::Plain;

#[derive(Clone)]
pub struct Remote {
    pub server: Rc<Server>,
    pub reader: Pending,
}

impl Driver for Remote {
    type Codec = Wire;

    fn session(&self, _: Mode) -> Db {
        Db(self.server.clone())
    }

    fn codec(&self, _: Mode, binding: &Rc<Binding>, types: &[TypeId]) -> Result<Wire> {
        Ok(Wire {
            columns: Rc::new(Columns::new(&self.server, binding, types)?),
            reader: self.reader.clone(),
        })
    }
}

pub struct Wire {
    columns: Rc<Columns>,
    reader: Pending,
}

pub struct Copying {
    sql: String,
    columns: Vec<usize>,
    is_numbered: bool,
}

impl Wire {
    fn pins(&self, params: &[Param<'_, WireCell<'_>>]) -> Vec<Pin> {
        let of = |param: &Param<'_, _>| match param {
            Param::Cell(column, _) | Param::Cells(column, _) => {
                params::input_pins(&self.columns.types[*column])
            }
            _ => Vec::new(),
        };
        params.iter().flat_map(of).collect()
    }

    fn bind(&self, param: &Param<'_, WireCell<'_>>) -> Argument {
        const UUID: u32 = 2950;
        let types = &self.columns.types;
        match param {
            Param::Cell(column, cell) => params::one(&types[*column], cell.wire()),
            Param::Cells(column, cells) => {
                params::array(&types[*column], cells.iter().map(|it| it.wire()))
            }
            Param::Bigints(numbers) => binary_array(
                params::BIGINTS,
                numbers.iter().map(|it| Some(it.to_be_bytes())),
            ),
            Param::Oids(oids) => {
                binary_array(params::OIDS, oids.iter().map(|it| Some(it.to_be_bytes())))
            }
            Param::Tids(tids) => binary_array(
                params::TIDS,
                tids.iter()
                    .map(|it| it.to_be_bytes().last_chunk::<6>().copied()),
            ),
            Param::Uuid(bytes) => Argument {
                ty: UUID,
                value: Some(bytes.to_vec()),
                is_binary: true,
            },
        }
    }
}

impl Codec for Wire {
    type Bulk = Copying;

    fn can_assign(&self, from: TypeId, column: usize) -> bool {
        let to = self.columns.types[column].facts.id;
        self.columns.server.types.can_assign(from.oid, to.oid) == Ok(true)
    }

    fn stream(
        &self,
        (sql, params): (&str, &[Param<'_, WireCell<'_>>]),
        is_forwarded: bool,
        items: &[(usize, Item)],
        mut each: impl FnMut(i64, &Passing<'_>) -> Result<ControlFlow<()>>,
    ) -> Result<u64> {
        let selection = Selection::new(&self.columns, items)?;
        let mut pins = [selection.pins.clone(), self.pins(params)].concat();
        // Citus sends parameters in the session's formats, which a worker does not share.
        if is_forwarded {
            pins.extend([
                settings::ISO_OUTPUT,
                settings::PLAIN_INTERVALS,
                settings::EXACT_FLOATS,
            ]);
        }
        let arguments = Vec::from_iter(params.iter().map(|it| self.bind(it)));
        self.columns
            .server
            .link
            .stream(&pins, (&selection.around(sql), &arguments), |chunk| {
                selection.pass(chunk, &mut each)
            })
    }

    fn post(&self, (sql, params): (&str, &[Param<'_, WireCell<'_>>]), rows: u64) -> Result<u64> {
        let arguments = Vec::from_iter(params.iter().map(|it| self.bind(it)));
        let link = &self.columns.server.link;
        link.post(
            &self.pins(params),
            Statement::Text(sql, &arguments),
            Some(rows),
        )
        .map(|()| rows)
    }

    fn read_outside(
        &self,
        feeds: &[(usize, usize)],
        floor: Option<&Condition<WireCell<'_>>>,
        each: impl FnMut(&Passing<'_>) -> Result<()>,
    ) -> Result<()> {
        let reader = self
            .reader
            .take()
            .ok_or_else(|| Error::new(Code::InvalidArgument, "the source has been read already"))?;
        let floor = floor.and_then(|it| Some((it.column, it.value.wire()?)));
        outside::read(&self.columns, reader, (feeds, floor), each)
    }

    fn bulk(
        &self,
        table: &Relation,
        (columns, is_numbered): (&[usize], bool),
        is_newborn: bool,
    ) -> Option<Copying> {
        let names = self.columns.binding.names(columns);
        let names = sql::list(
            names
                .iter()
                .map(String::as_str)
                .chain(is_numbered.then_some(ROW_NUMBER))
                .map(quote),
        );
        let is_plain = columns
            .iter()
            .all(|&it| self.columns.types[it].form.plain().is_some());
        (is_newborn && is_plain && !table.has_hooks).then(|| Copying {
            sql: format!(
                "COPY {} ({names}) FROM STDIN (FORMAT binary)",
                table.name.sql()
            ),
            columns: columns.to_vec(),
            is_numbered,
        })
    }

    fn fill(&self, bulk: &mut Copying, rows: &[&[WireCell<'_>]], first: i64) -> Result<()> {
        let width = (bulk.columns.len() + usize::from(bulk.is_numbered)) as u16;
        self.columns.server.link.copy(&bulk.sql, |out| {
            for (row, number) in rows.iter().zip(first..) {
                out.extend_from_slice(&width.to_be_bytes());
                bulk.columns
                    .iter()
                    .for_each(|&column| put_counted(out, row[column].wire()));
                if bulk.is_numbered {
                    put_counted(out, Some(&number.to_be_bytes()));
                }
            }
        })
    }
}

impl Carrier for Wire {
    type Cell<'b> = WireCell<'b>;
    type Host<'b> = Cells<'b>;
    type Scanned<'r> = Passing<'r>;
    type Sorter = ExternalSort;
    type Greatest = Peak;

    fn batch<T>(&self, work: impl for<'b> FnOnce(&Cells<'b>) -> T) -> T {
        work(&Cells::new(&self.columns, &Bump::with_capacity(64 << 10)))
    }

    #[inline]
    fn bytes(cells: &Cells<'_>) -> usize {
        cells.arena.allocated_bytes()
    }

    #[inline]
    fn keep<'b>(
        cells: &Self::Host<'b>,
        row: &Passing<'_>,
        columns: &[usize],
    ) -> Result<Row<Self::Cell<'b>>> {
        let mut kept = Row::nulls(row.wires.len());
        for &column in columns {
            kept[column] = cells.copy(column, row.wires[column])?;
        }
        kept.address = row.address;
        Ok(kept)
    }

    fn equals_by_bytes(&self, column: usize) -> bool {
        let ty = &self.columns.types[column];
        let is_deterministic = ty.collation.as_ref().is_none_or(|it| it.1);
        is_deterministic
            && ty
                .form
                .plain()
                .is_some_and(|it| !matches!(it, Plain::Json | Plain::Jsonb))
    }

    fn sorter(&self, others: Vec<usize>, memory: usize) -> Result<ExternalSort> {
        Ok(ExternalSort::new(&self.columns, &others, memory))
    }

    fn greatest(&self, column: usize) -> Result<Peak> {
        Ok(Peak {
            columns: self.columns.clone(),
            column,
            candidates: Default::default(),
            keys: Default::default(),
        })
    }
}

impl Sorter<Wire> for ExternalSort {
    #[inline]
    fn put(&mut self, origin: Origin, row: &Passing<'_>) {
        self.add(origin, |column| row.wires[column]);
    }

    fn mark(&mut self, origin: Origin, row: &[WireCell<'_>]) {
        self.add(origin, |column| row[column].wire());
    }

    #[inline]
    fn take<'b>(
        &mut self,
        cells: &<Wire as Carrier>::Host<'b>,
    ) -> Result<Option<(Origin, Row<<Wire as Carrier>::Cell<'b>>)>> {
        self.next(cells)
    }

    fn put_back(&mut self, origin: Origin, row: &Row<WireCell<'_>>) {
        self.take_back(origin, row);
    }
}

impl Greatest<Wire> for Peak {
    fn offer(&mut self, row: &Passing<'_>) {
        row.wires[self.column].inspect(|wire| self.offer_wire(wire));
    }

    fn text(&self) -> Result<Option<String>> {
        self.greatest_text()
    }
}
