//! The store's way to Postgres over a connection: values into a statement's parameters, and out of its rows.

use std::ops::ControlFlow;
use std::rc::Rc;

use bumpalo::Bump;
use scd2_core::Result;
use scd2_core::binding::Binding;
use scd2_core::data::convention::Usage;
use scd2_core::data::row::Row;
use scd2_core::rules::load::Condition;
use scd2_core::store::{Carrier, Greatest, SortReason, Sorter};
use scd2_pg_store::ROW_NUMBER;
use scd2_pg_store::session::{
    BulkInsert, Codec, Db, Driver, Feed, Item, Mode, Param, Query, TypeId,
};
use scd2_pg_store::sql::{self, quote};

use super::cells::{Cells, WireCell};
use super::columns::{Columns, ScannedRow};
use super::order::RunningMax;
use super::outside::{self, PendingRows, Watermark};
use super::params::{self, binary_array, put_with_length};
use super::selection::Selection;
use super::sorter::ExternalSort;
use crate::executor::Write;
use crate::executor::settings::{self, PinnedSetting};
use crate::pq::Argument;
use crate::server::Server;
use crate::value::BinaryType;

/// Gives the store the call's session, and a codec for each binding.
#[derive(Clone)]
pub struct ClientDriver {
    pub server: Rc<Server>,
    pub rows: PendingRows,
}

impl Driver for ClientDriver {
    type Codec = WireCodec;

    fn session(&self, _: Mode) -> Db {
        Db(self.server.clone())
    }

    fn codec(&self, _: Mode, binding: &Rc<Binding>, types: &[TypeId]) -> Result<WireCodec> {
        Ok(WireCodec {
            columns: Rc::new(Columns::new(&self.server, binding, types)?),
            rows: self.rows.clone(),
        })
    }
}

pub struct WireCodec {
    columns: Rc<Columns>,
    rows: PendingRows,
}

pub struct CopyStatement {
    sql: String,
    columns: Vec<usize>,
    is_numbered: bool,
}

impl WireCodec {
    fn pins(&self, params: &[Param<'_, WireCell<'_>>]) -> Vec<PinnedSetting> {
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

impl Codec for WireCodec {
    type Bulk = CopyStatement;

    fn can_assign(&self, from: TypeId, column: usize) -> bool {
        let to = self.columns.types[column].facts.id;
        self.columns.server.types.can_assign(from.oid, to.oid) == Ok(true)
    }

    fn stream(
        &self,
        Query {
            sql,
            params,
            is_forwarded,
        }: Query<'_, WireCell<'_>>,
        items: &[(usize, Item)],
        mut each: impl FnMut(i64, &ScannedRow<'_>) -> Result<ControlFlow<()>>,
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
            .executor
            .stream(&pins, &selection.around(sql), &arguments, |chunk| {
                selection.pass(chunk, &mut each)
            })
    }

    fn post(&self, Query { sql, params, .. }: Query<'_, WireCell<'_>>, rows: u64) -> Result<u64> {
        let write = Write {
            pins: self.pins(params),
            sql: sql.to_owned(),
            arguments: params.iter().map(|it| self.bind(it)).collect(),
            rows: Some(rows),
        };
        self.columns.server.executor.post(write).map(|()| rows)
    }

    fn estimate_outside(&self, feeds: &[Feed]) -> Result<f64> {
        outside::estimate(&self.columns, &self.rows, feeds)
    }

    fn read_outside(
        &self,
        feeds: &[Feed],
        unread: Option<&Condition<WireCell<'_>>>,
        each: impl FnMut(&ScannedRow<'_>) -> Result<()>,
    ) -> Result<Vec<Usage>> {
        let watermark = unread.and_then(|it| {
            Some(Watermark {
                column: it.column,
                value: it.value.wire()?,
            })
        });
        outside::read(&self.columns, &self.rows, feeds, watermark, each)
    }

    fn bulk(&self, insert: BulkInsert<'_>) -> Option<CopyStatement> {
        let BulkInsert {
            table,
            columns,
            is_numbered,
            is_new_table,
        } = insert;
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
            .all(|&it| self.columns.types[it].format.binary().is_some());
        (is_new_table && is_plain && !table.has_hooks).then(|| CopyStatement {
            sql: format!(
                "COPY {} ({names}) FROM STDIN (FORMAT binary)",
                table.name.sql()
            ),
            columns: columns.to_vec(),
            is_numbered,
        })
    }

    fn fill(&self, bulk: &mut CopyStatement, rows: &[&[WireCell<'_>]], first: i64) -> Result<()> {
        let width = (bulk.columns.len() + usize::from(bulk.is_numbered)) as u16;
        self.columns.server.executor.copy(&bulk.sql, |out| {
            for (row, number) in rows.iter().zip(first..) {
                out.extend_from_slice(&width.to_be_bytes());
                bulk.columns
                    .iter()
                    .for_each(|&column| put_with_length(out, row[column].wire()));
                if bulk.is_numbered {
                    put_with_length(out, Some(&number.to_be_bytes()));
                }
            }
        })
    }
}

impl Carrier for WireCodec {
    type Cell<'b> = WireCell<'b>;
    type Host<'b> = Cells<'b>;
    type Scanned<'r> = ScannedRow<'r>;
    type Sorter = ExternalSort;
    type Greatest = RunningMax;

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
        row: &ScannedRow<'_>,
        columns: &[usize],
    ) -> Result<Row<Self::Cell<'b>>> {
        let mut kept = Row::nulls(cells.columns.binding.width_for(columns));
        for &column in columns {
            kept[column] = cells.copy(column, row.wires[column])?;
        }
        kept.address = row.address;
        Ok(kept)
    }

    fn equals_by_bytes(&self, column: usize) -> bool {
        let ty = &self.columns.types[column];
        let is_deterministic = ty.collation.as_ref().is_none_or(|it| it.is_deterministic);
        is_deterministic
            && ty
                .format
                .binary()
                .is_some_and(|it| !matches!(it, BinaryType::Json | BinaryType::Jsonb))
    }

    fn sorter(&self, others: Vec<usize>, memory: usize) -> Result<ExternalSort> {
        Ok(ExternalSort::new(&self.columns, &others, memory))
    }

    fn greatest(&self, column: usize) -> Result<RunningMax> {
        Ok(RunningMax::new(&self.columns, column))
    }
}

impl Sorter<WireCodec> for ExternalSort {
    #[inline]
    fn put(&mut self, reason: SortReason, row: &ScannedRow<'_>) {
        self.add(reason, row.address.row, |column| row.wires[column]);
    }

    fn mark(&mut self, reason: SortReason, row: &[WireCell<'_>]) {
        self.add(reason, 0, |column| row[column].wire());
    }

    #[inline]
    fn take<'b>(
        &mut self,
        cells: &<WireCodec as Carrier>::Host<'b>,
    ) -> Result<Option<(SortReason, Row<<WireCodec as Carrier>::Cell<'b>>)>> {
        self.next(cells)
    }

    fn put_back(&mut self, reason: SortReason, row: &Row<WireCell<'_>>) {
        self.take_back(reason, row);
    }
}

impl Greatest<WireCodec> for RunningMax {
    fn offer(&mut self, row: &ScannedRow<'_>) {
        row.wires[self.column].inspect(|wire| self.offer_wire(wire));
    }

    fn text(&self) -> Result<Option<String>> {
        self.greatest_text()
    }
}
