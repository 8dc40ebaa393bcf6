//! The ledger's record of each load, and its slot.

use scd2_core::Result;
use scd2_core::data::time::Time;
use scd2_core::results::COUNTS;
use scd2_core::revisions::Slot;
use scd2_core::rules::load::Counts;
use scd2_core::rules::undo::Standing;
use scd2_core::store::{LoadKind, LoadListing, LoadRecord, Loads, Signature, Signatures, Slots};

use super::family::LEDGER;
use super::head::{PgLedger, to_json};
use crate::session::Texts;
use crate::{sql, times};

/// What the caller has said of the call. After a `SET LOCAL` has ended, the setting is empty.
const NOTE: &str = "nullif(current_setting('scd2.note', true), '')";

impl PgLedger {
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

    /// Every load, without its instants and its digest.
    pub(crate) fn loads(&self) -> Result<Vec<LoadListing>> {
        let clocks = ["started_at", "finished_at", "undone_at"].map(times::micros);
        let sql =
            format!(
            "SELECT load_id, kind, source, as_of, run_id, loaded_by, {}, slot IS NOT NULL, {}, {}
             FROM {} WHERE load_id > 0 ORDER BY load_id",
            if self.has_journal { "NULL, NULL" } else { "note, rejected" },
            sql::list(clocks),
            COUNTS.join(", "),
            self.table()
        );
        let rows = self.family.db.query(&sql, &[])?;
        let loads = rows.into_iter().map(listing).collect::<Option<_>>();
        loads.ok_or_else(|| self.family.impostor(LEDGER))
    }
}

fn listing(row: Texts) -> Option<LoadListing> {
    let [
        load_id,
        kind,
        source,
        as_of,
        run_id,
        loaded_by,
        note,
        rejected,
        undoable,
        rest @ ..,
    ] = <[_; 20]>::try_from(row).ok()?;
    let [started_at, finished_at, undone_at, counts @ ..] = rest;
    let counts = counts.map(|it| it.and_then(|it| it.parse().ok()).unwrap_or_default());
    Some(LoadListing {
        record: LoadRecord {
            load_id: load_id?.parse().ok()?,
            kind: LoadKind::named(&kind?)?,
            source,
            as_of,
            run_id: run_id.and_then(|it| it.parse().ok()),
            counts: Counts::from_order(counts),
            rejected: rejected.and_then(|it| it.parse().ok()).unwrap_or_default(),
            digest: None,
            started_at: times::from_micros(&started_at?)?,
            finished_at: times::from_micros(&finished_at?)?,
            instants: Vec::new(),
        },
        loaded_by,
        note,
        undoable: undoable? == "t",
        undone_at: undone_at.and_then(|it| times::from_micros(&it)),
    })
}

fn instants_of(record: &LoadRecord) -> String {
    format!(
        "{{{}}}",
        sql::list(record.instants.iter().map(Time::to_string))
    )
}

impl Loads for PgLedger {
    fn last_load_id(&self) -> Result<i64> {
        Ok(self.numbers("max(load_id)", "")?.pop().unwrap_or(0))
    }

    fn add_load(&self, record: &LoadRecord, slot: Option<&Slot>) -> Result<()> {
        let sql = format!(
            "INSERT INTO {} (load_id, {}, started_at, finished_at, loaded_by, note, kind, as_of, run_id, source, instants, took_slot, slot, rejected, digest)
             VALUES ({}, {}, {}, {}, current_user, {NOTE}, $1, $2, $3::int8, $4, $5::int8[], $6 IS NOT NULL, $6, {}, $7)",
            self.table(),
            COUNTS.join(", "),
            record.load_id,
            sql::list(record.counts.in_order().map(|count| count.to_string())),
            times::clock(record.started_at),
            times::clock(record.finished_at),
            record.rejected,
        );
        let instants = instants_of(record);
        let (run_id, slot) = (record.run_id.map(|id| id.to_string()), slot.map(to_json));
        let params = [
            Some(record.kind.name()),
            record.as_of.as_deref(),
            run_id.as_deref(),
            record.source.as_deref(),
            Some(&instants),
            slot.as_deref(),
            record.digest.as_deref(),
        ];
        self.family.db.query(&sql, &params).map(drop)
    }

    fn extend_load(&self, load_id: i64, record: &LoadRecord) -> Result<bool> {
        let sums = COUNTS.iter().zip(record.counts.in_order());
        let sql = format!(
            "UPDATE {} SET {}, finished_at = {}, as_of = $2, instants = $3::int8[]
             WHERE load_id = {load_id} AND kind = $1 RETURNING load_id",
            self.table(),
            sql::list(sums.map(|(name, count)| format!("{name} = {name} + {count}"))),
            times::clock(record.finished_at),
        );
        let instants = instants_of(record);
        let params = [
            Some(record.kind.name()),
            record.as_of.as_deref(),
            Some(&instants),
        ];
        Ok(self.family.db.value(&sql, &params)?.is_some())
    }

    fn newest_edit(&self) -> Result<Option<i64>> {
        Ok(self
            .numbers("max(load_id)", "WHERE took_slot AND undone_at IS NULL")?
            .pop())
    }

    fn standings(&self, from: i64) -> Result<Vec<Standing>> {
        let sql = format!(
            "SELECT load_id, kind, took_slot, slot IS NOT NULL, undone_at IS NOT NULL FROM {} WHERE load_id >= {} ORDER BY load_id",
            self.table(),
            from.max(1)
        );
        let standing = |row: Texts| {
            let [load_id, kind, flags @ ..] = <[_; 5]>::try_from(row).ok()?;
            let [took_slot, has_slot, undone] = flags.map(|it| it.as_deref() == Some("t"));
            Some(Standing {
                load_id: load_id?.parse().ok()?,
                kind: LoadKind::named(&kind?)?,
                took_slot,
                has_slot,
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

    fn signatures(&self, load_ids: &[i64]) -> Result<Vec<Signatures>> {
        let [finished_at, undone_at] = ["finished_at", "undone_at"].map(times::micros);
        let sql = format!(
            "SELECT load_id, kind, {finished_at}, loaded_by, note, {undone_at}, undone_by, undo_note
             FROM {} WHERE load_id = ANY ($1::int8[])",
            self.table()
        );
        let signature = |clock: Option<String>, by, note| {
            let finished_at = times::from_micros(&clock?)?;
            Some(Signature {
                finished_at,
                by,
                note,
            })
        };
        let signatures = |row: Texts| {
            let [load_id, kind, at, by, note, undone_at, undone_by, undo_note] =
                <[_; 8]>::try_from(row).ok()?;
            Some(Signatures {
                load_id: load_id?.parse().ok()?,
                kind: LoadKind::named(&kind?)?,
                loaded: signature(at, by, note)?,
                undone: signature(undone_at, undone_by, undo_note),
            })
        };
        let ids = format!("{{{}}}", sql::list(load_ids.iter().map(i64::to_string)));
        let rows = self.family.db.query(&sql, &[Some(&ids)])?;
        Ok(rows.into_iter().filter_map(signatures).collect())
    }

    fn mark_undone(&self, load_id: i64, at: Time) -> Result<()> {
        let at = times::clock(at);
        let signature = format!("undone_at = {at}, undone_by = current_user, undo_note = {NOTE}");
        self.set(load_id, &signature, &[])
    }

    fn instants(&self) -> Result<Vec<Time>> {
        self.numbers("DISTINCT unnest(instants)", "WHERE undone_at IS NULL")
    }

    fn digests(&self) -> Result<Vec<String>> {
        if self.has_journal {
            return Ok(Vec::new());
        }
        let sql = format!(
            "SELECT digest FROM {} WHERE digest IS NOT NULL AND undone_at IS NULL ORDER BY load_id",
            self.table()
        );
        let rows = self.family.db.query(&sql, &[])?;
        Ok(rows.into_iter().flatten().flatten().collect())
    }

    fn first_load_after(&self, instant: Time) -> Result<Option<i64>> {
        Ok(self
            .numbers(
                "min(load_id)",
                &format!("WHERE undone_at IS NULL AND {instant} < ANY (instants)"),
            )?
            .pop())
    }
}

impl Slots for PgLedger {
    fn undoable(&self) -> Result<Vec<i64>> {
        self.numbers("load_id", "WHERE slot IS NOT NULL ORDER BY load_id DESC")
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

    fn drop_slot(&self, load_id: i64) -> Result<()> {
        self.set(load_id, "slot = NULL", &[])
    }
}
