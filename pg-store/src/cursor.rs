//! A source table that is read twice under one snapshot: to see that it lies in order of key, and then between writes.

use std::ops::ControlFlow;

use scd2_core::Result;

use crate::citus;
use crate::columns::Typed;
use crate::session::{Codec, Db, Item, Kind, Query, Relation};
use crate::source::{PgSource, SelectList};

pub(crate) struct Cursor {
    name: String,
    items: Vec<(usize, Item)>,
    pub rows: u64,
}

impl Cursor {
    /// `None` unless it is in order. Only a plain table is sure to give the same rows twice, and to run nothing.
    pub fn open<C: Codec>(
        typed: &Typed<C>,
        source: &PgSource,
        target: &Relation,
    ) -> Result<Option<Self>> {
        let (Typed { db, codec, .. }, table) = (typed, &source.relation);
        let is_plain = table.kind == Kind::Table && !table.has_children && !table.hides_rows;
        // A connection cannot fetch during a COPY, and a trigger could not empty a table that a cursor is reading.
        let can_write_meanwhile = db.is_in_server() && !target.has_hooks;
        if !can_write_meanwhile || !is_plain || citus::is_distributed(db, table)? {
            return Ok(None);
        }
        let feeds = source.cast_feeds(typed, 0)?;
        if feeds.iter().any(|it| it.cast_from.is_some()) {
            return Ok(None);
        }
        let SelectList { values, items } = source.select_list(&feeds);
        // A column's default may load another target meanwhile.
        let name = format!("scd2_source_of_{}", target.oid);
        db.select(&format!(
            "DECLARE {name} SCROLL CURSOR FOR SELECT {} FROM {} s",
            values.join(", "),
            table.name.sql()
        ))?;
        match codec.count_in_order(&format!("FETCH ALL {name}"), &items)? {
            Some(rows) => {
                db.select(&format!("MOVE ABSOLUTE 0 {name}"))?;
                Ok(Some(Self { name, items, rows }))
            }
            None => db.select(&format!("CLOSE {name}")).map(|_| None),
        }
    }

    pub fn fetch<C: Codec>(
        &self,
        codec: &C,
        rows: usize,
        mut each: impl FnMut(&C::Scanned<'_>) -> Result<()>,
    ) -> Result<()> {
        let query = Query {
            sql: &format!("FETCH {rows} {}", self.name),
            params: &[],
            is_forwarded: false,
        };
        let each = |_, row: &C::Scanned<'_>| each(row).map(ControlFlow::Continue);
        codec.stream(query, &self.items, each).map(drop)
    }

    pub fn close(&self, db: &Db) -> Result<()> {
        db.select(&format!("CLOSE {}", self.name)).map(drop)
    }
}
