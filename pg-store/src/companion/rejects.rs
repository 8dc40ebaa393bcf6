//! The table of the source rows that loads set aside. It is made when the first is.

use std::ops::RangeInclusive;

use scd2_core::Result;
use scd2_core::revisions::BatchNumber;
use scd2_core::rules::load::Reject;
use scd2_core::store::{KeptReject, RejectId, Rejected};
use serde_json::{Value as Json, json};

use super::family::REJECTS;
use super::head::PgLedger;
use crate::session::Texts;

/// Keys and rows are JSON in text, since a bad row may hold what jsonb refuses.
const COLUMNS: &str = "load_id bigint, number integer, batch integer, line bigint, key pg_catalog.text,
    code pg_catalog.text, message pg_catalog.text, cells pg_catalog.text, PRIMARY KEY (load_id, number)";

const ROWS_PER_STATEMENT: usize = 1000;

impl PgLedger {
    /// Runs a statement, given the table's name. Without the table, there are no rows.
    fn on_rejects(&self, statement: impl FnOnce(&str) -> String) -> Result<Vec<Texts>> {
        match self.family.open(REJECTS)? {
            Some(table) => self.family.db.query(&statement(&table.name.sql()), &[]),
            None => Ok(Vec::new()),
        }
    }
}

fn record(KeptReject { id, batch, reject }: &KeptReject) -> Json {
    json!({
        "load_id": id.load_id,
        "number": id.number,
        "batch": batch,
        "line": reject.line,
        "key": reject.key.as_ref().map(Json::to_string),
        "code": reject.code,
        "message": reject.message.replace('\0', "\u{fffd}"),
        "cells": reject.row.to_string(),
    })
}

fn kept(row: Texts) -> Option<KeptReject> {
    let [load_id, number, batch, line, key, code, message, cells] = <[_; 8]>::try_from(row).ok()?;
    Some(KeptReject {
        id: RejectId {
            load_id: load_id?.parse().ok()?,
            number: number?.parse().ok()?,
        },
        batch: batch?.parse().ok()?,
        reject: Reject {
            line: line.and_then(|it| it.parse().ok()),
            key: key.and_then(|it| it.parse().ok()),
            code: code?,
            message: message?,
            // A cell may be nested as deeply as JSON can be, which its row then exceeds.
            row: cells.map(|it| it.parse().unwrap_or(Json::String(it)))?,
        },
    })
}

impl Rejected for PgLedger {
    fn add_rejects(&self, rejects: Vec<KeptReject>) -> Result<()> {
        if self.family.open(REJECTS)?.is_none() {
            (self.family).create(REJECTS, COLUMNS, "the source rows that loads set aside")?;
        }
        let table = self.family.member(REJECTS).sql();
        let insert = format!(
            "INSERT INTO {table} SELECT * FROM json_populate_recordset(NULL::{table}, $1::json)"
        );
        rejects.chunks(ROWS_PER_STATEMENT).try_for_each(|chunk| {
            let rows = Json::from_iter(chunk.iter().map(record)).to_string();
            self.family.db.post(&insert, &[Some(&rows)])
        })
    }

    fn rejects(&self, load_ids: RangeInclusive<i64>) -> Result<Vec<KeptReject>> {
        let (first, last) = load_ids.into_inner();
        let rows = self.on_rejects(|table| {
            format!(
                "SELECT load_id, number, batch, line, key, code, message, cells FROM {table}
                 WHERE load_id BETWEEN {first} AND {last} ORDER BY load_id, number"
            )
        })?;
        let rejects = rows.into_iter().map(kept).collect::<Option<_>>();
        rejects.ok_or_else(|| self.family.impostor(REJECTS))
    }

    fn count_rejected(&self, load_id: i64) -> Result<u64> {
        if self.has_journal {
            return Ok(0);
        }
        let sql = format!(
            "SELECT rejected FROM {} WHERE load_id = {load_id}",
            self.table()
        );
        Ok(self.family.db.numbers(&sql, &[])?.pop().unwrap_or(0))
    }

    fn delete_reject(&self, RejectId { load_id, number }: RejectId) -> Result<()> {
        self.on_rejects(|table| {
            format!("DELETE FROM {table} WHERE (load_id, number) = ({load_id}, {number})")
        })
        .map(drop)
    }

    fn forget_rejects(&self, batch: BatchNumber) -> Result<()> {
        self.on_rejects(|table| format!("DELETE FROM {table} WHERE batch <= {batch}"))
            .map(drop)
    }
}
