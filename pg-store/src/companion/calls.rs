//! The calls, which are rows among the target's revisions.

use std::ops::{Range, RangeInclusive};

use scd2_core::data::time::Time;
use scd2_core::revisions::{BatchNumber, Call, CallKind, Extent, Side};
use scd2_core::store::Calls;
use scd2_core::{Code, Error, Result};

use super::family::{LEDGER, REVISIONS};
use super::head::{PgLedger, to_json};
use super::revisions::{ACTION, BATCH, FINISHED_AT, LOAD_ID, NUMBER};
use crate::session::Texts;
use crate::times;

impl PgLedger {
    /// Runs a statement, given the name of a table of revisions. Without the table, there are no rows.
    fn on_revisions(
        &self,
        side: Side,
        statement: impl FnOnce(&str) -> String,
    ) -> Result<Vec<Texts>> {
        match self.family.revisions(side)? {
            Some(table) => self.family.db.query(&statement(&table.name.sql()), &[]),
            None => Ok(Vec::new()),
        }
    }

    /// `rest` goes on from a `WHERE` that picks all calls.
    fn select_calls(&self, rest: &str) -> Result<Vec<Call>> {
        let rows = self.on_revisions(Side::Target, |table| {
            let clock = times::micros(FINISHED_AT);
            format!("SELECT {BATCH}, {ACTION}, {LOAD_ID}, {clock} FROM {table} WHERE {FINISHED_AT} IS NOT NULL {rest}")
        })?;
        let call = |row: Texts| {
            let [batch, kind, load_id, clock] = <[_; 4]>::try_from(row).ok()?;
            Some(Call {
                batch: batch?.parse().ok()?,
                kind: CallKind::numbered(kind?.parse().ok()?)?,
                load_id: load_id.and_then(|it| it.parse().ok()),
                finished_at: times::from_micros(&clock?)?,
            })
        };
        let calls = rows.into_iter().map(call).collect::<Option<_>>();
        calls.ok_or_else(|| self.family.impostor(REVISIONS))
    }
}

impl Calls for PgLedger {
    fn extent(&self) -> Result<Extent> {
        self.require_converted()?;
        let sql = format!("SELECT revisions FROM {} WHERE load_id = 0", self.table());
        let json = self.family.db.value(&sql, &[])?;
        let extent = json.map(|it| serde_json::from_str(&it)).transpose();
        Ok(extent
            .map_err(|_| self.family.impostor(LEDGER))?
            .unwrap_or_default())
    }

    fn save_extent(&self, extent: &Extent) -> Result<()> {
        let sql = format!(
            "UPDATE {} SET revisions = $1 WHERE load_id = 0",
            self.table()
        );
        self.family.db.post(&sql, &[Some(&to_json(extent))])
    }

    fn add_call(&self, call: &Call) -> Result<()> {
        let table = self.family.revisions(Side::Target)?;
        let table = table
            .ok_or_else(|| self.family.impostor(REVISIONS))?
            .name
            .sql();
        let sql = format!(
            "INSERT INTO {table} ({BATCH}, {NUMBER}, {ACTION}, {LOAD_ID}, {FINISHED_AT}) VALUES ({}, 0, {}, $1::int8, {})",
            call.batch,
            call.kind as i32,
            times::clock(call.finished_at)
        );
        let load_id = call.load_id.map(|it| it.to_string());
        self.family.db.post(&sql, &[load_id.as_deref()])
    }

    fn calls(&self, from: BatchNumber) -> Result<Vec<Call>> {
        // In this order they come from their own index, and not from among all the revisions.
        self.select_calls(&format!(
            "AND {BATCH} + 0 >= {from} ORDER BY {FINISHED_AT}, {BATCH}"
        ))
    }

    fn call_at(&self, clock: Time) -> Result<Option<Call>> {
        let clock = times::clock(clock);
        let last = format!(
            "AND {FINISHED_AT} <= {clock} ORDER BY {FINISHED_AT} DESC, {BATCH} DESC LIMIT 1"
        );
        Ok(self.select_calls(&last)?.pop())
    }

    fn forget_revisions(&self, Range { start, end }: Range<BatchNumber>) -> Result<()> {
        let oldest = CallKind::Oldest as i32;
        let forget = |table: &str| {
            format!(
                "WITH gone AS (DELETE FROM {table} WHERE {BATCH} >= {start} AND {BATCH} < {end})
                 UPDATE {table} SET {ACTION} = {oldest} WHERE {BATCH} = {end} AND {NUMBER} = 0"
            )
        };
        self.on_revisions(Side::Target, forget).map(drop)
    }

    fn forget_log_revisions(&self, batches: RangeInclusive<BatchNumber>) -> Result<()> {
        let (first, last) = batches.into_inner();
        let forget =
            |table: &str| format!("DELETE FROM {table} WHERE {BATCH} BETWEEN {first} AND {last}");
        self.on_revisions(Side::Log, forget).map(drop)
    }

    fn lost_revisions(&self, load_id: i64) -> Error {
        let name = self.family.db.display(&self.family.member(REVISIONS));
        let message =
            format!("{name}, or the table beside it for the log, has lost rows of load {load_id}");
        Error::new(Code::UntrustedCompanion, message)
            .hint("Restore them from a backup, or correct the history with another load.")
    }
}
