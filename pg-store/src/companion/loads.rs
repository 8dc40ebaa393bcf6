//! The ledger's record of each load, and the journal's chunks.

use scd2_core::data::time::{Axis, Time};
use scd2_core::rules::undo::{Slot, Standing};
use scd2_core::store::{Chunk, Head, Ledger, LoadKind, Record};
use scd2_core::{Code, Error, Result};

use super::family::{ERASED, JOURNAL, LEDGER};
use super::head::{PgLedger, to_json};
use crate::results::COUNTS;
use crate::session::Texts;
use crate::sql;

impl PgLedger {
    fn journal(&self) -> Result<String> {
        let journal = self.family.open(JOURNAL)?;
        journal
            .map(|it| it.name.sql())
            .ok_or_else(|| self.family.impostor(JOURNAL))
    }

    fn numbers(&self, list: &str, rest: &str) -> Result<Vec<i64>> {
        self.family
            .db
            .numbers(&format!("SELECT {list} FROM {} {rest}", self.table()), &[])
    }

    fn set(&self, load_id: i64, assignment: &str, params: &[Option<&str>]) -> Result<()> {
        self.family
            .db
            .query(
                &format!(
                    "UPDATE {} SET {assignment} WHERE load_id = {load_id}",
                    self.table()
                ),
                params,
            )
            .map(drop)
    }

    /// The rows of `scd2_loads`, less the target.
    pub(crate) fn loads(&self) -> Result<Vec<Texts>> {
        let sql = format!(
            "SELECT load_id, kind, as_of, run_id, {}, finished_at - started_at, loaded_by, started_at, finished_at, slot IS NOT NULL, undone_at
             FROM {} WHERE load_id > 0 ORDER BY load_id",
            COUNTS.join(", "),
            self.table()
        );
        self.family.db.query(&sql, &[])
    }
}

impl Ledger for PgLedger {
    fn head(&self) -> &Head {
        &self.head
    }

    fn save(&self, head: &Head) -> Result<()> {
        self.write_head(head)
    }

    fn last_load_id(&self) -> Result<i64> {
        Ok(self.numbers("max(load_id)", "")?.pop().unwrap_or(0))
    }

    fn add_load(&self, record: &Record, slot: Option<&Slot>) -> Result<()> {
        // A load must not pass for undoable beside a journal that is not to be trusted.
        self.journal()?;
        let sql = format!(
            "INSERT INTO {} (load_id, chunks, {}, kind, as_of, run_id, loaded_by, started_at, finished_at, instants, took_slot, slot)
             VALUES ({}, {}, {}, $1, $2, $3::int8, current_user, $4::timestamptz, $5::timestamptz, $6::int8[], $7 IS NOT NULL, $7)",
            self.table(),
            COUNTS.join(", "),
            record.load_id,
            record.chunks,
            sql::list(record.counts.in_order().map(|count| count.to_string())),
        );
        let [started, finished] = [record.started_at, record.finished_at]
            .map(|time| Axis::TIMESTAMPTZ.iso_text(time, "Z"));
        let instants = format!(
            "{{{}}}",
            sql::list(record.instants.iter().map(Time::to_string))
        );
        let (run_id, slot) = (record.run_id.map(|id| id.to_string()), slot.map(to_json));
        let params = [
            Some(record.kind.name()),
            record.as_of.as_deref(),
            run_id.as_deref(),
            Some(&started),
            Some(&finished),
            Some(&instants),
            slot.as_deref(),
        ];
        self.family.db.query(&sql, &params).map(drop)
    }

    fn undoable(&self, newest: usize) -> Result<Vec<i64>> {
        self.numbers(
            "load_id",
            &format!("WHERE slot IS NOT NULL ORDER BY load_id DESC OFFSET {newest}"),
        )
    }

    fn newest_edit(&self) -> Result<Option<i64>> {
        Ok(self
            .numbers("max(load_id)", "WHERE took_slot AND undone_at IS NULL")?
            .pop())
    }

    fn standings(&self, from: i64) -> Result<Vec<Standing>> {
        let sql = format!(
            "SELECT load_id, coalesce(chunks, 0), took_slot, slot IS NOT NULL, undone_at IS NOT NULL, kind FROM {} WHERE load_id >= {} ORDER BY load_id",
            self.table(),
            from.max(1)
        );
        let standing = |row: Texts| {
            let [took_slot, has_journal, undone] =
                [2, 3, 4].map(|column| row[column].as_deref() == Some("t"));
            Some(Standing {
                load_id: row[0].as_ref()?.parse().ok()?,
                chunks: row[1].as_ref()?.parse().ok()?,
                kind: LoadKind::named(row[5].as_ref()?)?,
                took_slot,
                has_journal,
                undone,
            })
        };
        Ok(self
            .family
            .db
            .query(&sql, &[])?
            .into_iter()
            .filter_map(standing)
            .collect())
    }

    fn mark_undone(&self, load_id: i64) -> Result<()> {
        self.set(load_id, "undone_at = clock_timestamp()", &[])
    }

    fn instants(&self) -> Result<Vec<Time>> {
        self.numbers("DISTINCT unnest(instants)", "WHERE undone_at IS NULL")
    }

    fn first_load_after(&self, instant: Time) -> Result<Option<i64>> {
        Ok(self
            .numbers(
                "min(load_id)",
                &format!("WHERE undone_at IS NULL AND {instant} < ANY (instants)"),
            )?
            .pop())
    }

    fn slot(&self, load_id: i64) -> Result<Option<Slot>> {
        let slot = self.family.db.value(
            &format!(
                "SELECT slot FROM {} WHERE load_id = {load_id}",
                self.table()
            ),
            &[],
        )?;
        slot.map(|slot| serde_json::from_str(&slot).map_err(|_| self.family.impostor(LEDGER)))
            .transpose()
    }

    fn replace_slot(&self, load_id: i64, slot: &Slot) -> Result<()> {
        self.set(load_id, "slot = $1", &[Some(&to_json(slot))])
    }

    fn forget(&self, load_id: i64) -> Result<()> {
        self.set(load_id, "slot = NULL", &[])?;
        self.family.db.run(&format!(
            "DELETE FROM {} WHERE load_id = {load_id}",
            self.journal()?
        ))
    }

    fn chunks(&self, load_id: i64) -> Result<Vec<Chunk>> {
        let sql = format!(
            "SELECT chunk, coalesce(first_of_group, chunk) FROM {} WHERE load_id = {load_id} ORDER BY chunk DESC",
            self.journal()?
        );
        let numbers = self.family.db.numbers(&sql, &[])?;
        Ok(numbers
            .as_chunks()
            .0
            .iter()
            .map(|&[number, group]| Chunk {
                load_id,
                number,
                group,
            })
            .collect())
    }

    fn read_chunk(
        &self,
        Chunk {
            load_id, number, ..
        }: Chunk,
    ) -> Result<String> {
        let sql = format!(
            "SELECT entries FROM {} WHERE load_id = {load_id} AND chunk = {number}",
            self.journal()?
        );
        Ok(self.family.db.value(&sql, &[])?.unwrap_or_default())
    }

    fn write_chunk(
        &self,
        Chunk {
            load_id,
            number,
            group,
        }: Chunk,
        text: &str,
    ) -> Result<()> {
        let sql = format!(
            "INSERT INTO {} (load_id, chunk, first_of_group, entries) VALUES ({load_id}, {number}, {group}, $1)
             ON CONFLICT (load_id, chunk) DO UPDATE SET entries = excluded.entries",
            self.journal()?
        );
        self.family.db.post(&sql, &[Some(text)])
    }

    fn suppressed(&self) -> Result<Vec<String>> {
        let table = self.family.open(ERASED)?.ok_or_else(|| {
            let name = self.family.db.display(&self.family.member(ERASED));
            Error::new(
                Code::UntrustedCompanion,
                format!("{name} is gone, and with it the suppressed keys"),
            )
            .hint("Restore it from a backup, or suppress each key again.")
        })?;
        let hashes = self
            .family
            .db
            .query(&format!("SELECT hash FROM {}", table.name.sql()), &[])?;
        Ok(hashes.into_iter().flatten().flatten().collect())
    }

    fn set_suppressed(&self, hash: &str, is_suppressed: bool) -> Result<bool> {
        let table = self.family.provide_list()?;
        let sql = match is_suppressed {
            true => format!("INSERT INTO {table} VALUES ($1) ON CONFLICT DO NOTHING RETURNING 1"),
            false => format!("DELETE FROM {table} WHERE hash = $1 RETURNING 1"),
        };
        Ok(self.family.db.value(&sql, &[Some(hash)])?.is_some())
    }

    fn new_salt(&self) -> Result<String> {
        Ok(self
            .family
            .db
            .value("SELECT gen_random_uuid()", &[])?
            .unwrap_or_default())
    }

    fn damaged(&self, fault: &str) -> Error {
        Error::new(
            Code::UntrustedCompanion,
            format!(
                "{} {fault}",
                self.family.db.display(&self.family.member(JOURNAL))
            ),
        )
        .hint("Restore them from a backup, or correct the history with another load.")
    }
}
