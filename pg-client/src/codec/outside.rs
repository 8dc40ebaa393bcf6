//! A file's rows as a source: read on a thread of their own, and parsed as their columns' types.

use std::cell::RefCell;
use std::rc::Rc;

use scd2_core::data::convention::Usage;
use scd2_core::data::page::{Layout, Page, Reader};
use scd2_core::data::row::Address;
use scd2_core::{Code, Error, Result};
use scd2_pg_store::session::Feed;

use super::columns::{Columns, ScannedRow};
use super::losses::{Losses, Rounding};
use super::order::{self, DistinctValues, Ranking};
use super::parsed_page::ParsedPage;
use super::reader_thread::{FilledPage, ReaderThread};
use crate::value::BinaryType;

/// A source's rows, until the load takes them. They can be read only once.
pub type PendingRows = Rc<RefCell<Option<OutsideRows>>>;

/// The rows of a file, a stream or another server's relation.
pub struct OutsideRows {
    layout: Layout,
    reading: Reading,
    rounding: Rounding,
}

enum Reading {
    NotBegun(Box<dyn Reader>),
    Begun(ReaderThread),
}

impl OutsideRows {
    pub fn new(reader: Box<dyn Reader>, rounding: Rounding) -> Self {
        Self {
            layout: reader.layout().clone(),
            reading: Reading::NotBegun(reader),
            rounding,
        }
    }
}

impl Reading {
    /// `feeds` are the same each time.
    fn begin(self, columns: &Columns, feeds: &[Feed]) -> ReaderThread {
        let wanted = |feed: &Feed| (feed.field, columns.types[feed.column].sql.clone());
        match self {
            Self::NotBegun(reader) => {
                ReaderThread::spawn(reader, feeds.iter().map(wanted).collect())
            }
            Self::Begun(thread) => thread,
        }
    }
}

fn take(rows: &PendingRows) -> Result<OutsideRows> {
    let gone = || Error::new(Code::InvalidArgument, "the source has been read already");
    rows.take().ok_or_else(gone)
}

/// Begins to read the rows, and guesses how many there are.
pub(super) fn estimate(columns: &Columns, pending: &PendingRows, feeds: &[Feed]) -> Result<f64> {
    let rows = take(pending)?;
    let mut thread = rows.reading.begin(columns, feeds);
    let estimate = thread.estimate(&*columns.server.executor.observer);
    let reading = Reading::Begun(thread);
    pending.replace(Some(OutsideRows { reading, ..rows }));
    estimate
}

/// Only rows with at least this value, or NULL, in this column are read.
#[derive(Clone, Copy)]
pub(super) struct Watermark<'a> {
    pub column: usize,
    pub value: &'a [u8],
}

/// Hands over each row, and then gives the conventions that they were read by.
pub(super) fn read(
    columns: &Columns,
    pending: &PendingRows,
    feeds: &[Feed],
    watermark: Option<Watermark<'_>>,
    mut each: impl FnMut(&ScannedRow<'_>) -> Result<()>,
) -> Result<Vec<Usage>> {
    let (
        server,
        OutsideRows {
            layout,
            reading,
            rounding,
        },
    ) = (&columns.server, take(pending)?);
    let mut parsed = ParsedPage::new(columns, &layout, feeds)?;
    let mut thread = reading.begin(columns, feeds);
    let mut losses = Losses::new(columns, feeds, rounding, &layout);
    loop {
        server.executor.checkpoint()?;
        let FilledPage { page, share } = thread.next(&*server.executor.observer)?;
        server.share.set(share.filter(|_| page.rows() > 0));
        if page.rows() == 0 {
            break;
        }
        parsed.fill(&page, &mut losses)?;
        let is_wanted = watermark.map(|it| rows_reaching(columns, feeds, &page, &parsed, it));
        let is_wanted = is_wanted.transpose()?;
        let mut wires = vec![None; columns.types.len()];
        for row in (0..page.rows()).filter(|&row| is_wanted.as_ref().is_none_or(|it| it[row])) {
            for (feed, wire) in feeds.iter().zip(parsed.row(&page, row)) {
                wires[feed.column] = wire;
            }
            each(&ScannedRow {
                columns,
                wires: &wires,
                address: Address {
                    table: 0,
                    row: page.number(row),
                },
                unreadable: parsed.unreadable(&page, row).as_ref(),
            })?;
        }
        drop(thread.spent.send(page));
    }
    losses.warn();
    let mut usages = thread.join().map(|it| it.usages()).unwrap_or_default();
    (usages.iter_mut()).for_each(|it| it.column = feeds[it.column].column);
    Ok(usages)
}

/// Whether each row is at or above the watermark, or has no value there.
fn rows_reaching(
    columns: &Columns,
    feeds: &[Feed],
    page: &Page,
    parsed: &ParsedPage<'_>,
    Watermark {
        column,
        value: mark,
    }: Watermark<'_>,
) -> Result<Vec<bool>> {
    let place = feeds.iter().position(|it| it.column == column);
    let values = parsed.column(page, place.unwrap_or_default());
    if let Some(binary) = columns.sortable(column) {
        let mark = sort_key(binary, mark);
        return Ok(values
            .map(|wire| wire.is_none_or(|it| sort_key(binary, it) >= mark))
            .collect());
    }
    let mut seen = DistinctValues::default();
    (values.clone().flatten().chain([mark])).for_each(|wire| _ = order::add(&mut seen, wire));
    let ranking = Ranking::new(columns, column, seen)?;
    let orders = values.map(|wire| wire.and_then(|it| ranking.compare(it, mark)));
    Ok(orders
        .map(|order| order.is_none_or(|it| it.is_ge()))
        .collect())
}

fn sort_key(binary: BinaryType, wire: &[u8]) -> Vec<u8> {
    let mut key = Vec::new();
    binary.put_sort_key(wire, &mut key);
    key
}
