//! Converts companions of formats 1 and 2, whole, in the transaction of their first write.

use scd2_core::engine::{OldChunk, OldJournals, OldLoad, convert_journals};
use scd2_core::store::Store;
use scd2_core::{Code, Error, Result};

use super::family::{EVENTS, JOURNAL, NOTES};
use super::format::{ADDED_COLUMNS, FORMAT, ROW_NUMBER};
use super::head::PgLedger;
use crate::session::Texts;
use crate::{sql, times};

/// The first version of the extension that reads [`FORMAT`].
const FORMAT_SINCE: &str = "0.3.0";

const MAY_CREATE: &str =
    "SELECT has_schema_privilege(relnamespace, 'CREATE') FROM pg_class WHERE oid = $1::regclass";

const HAS_INDEX_OF_SLOTS: &str =
    "SELECT true FROM pg_index WHERE indrelid = $1::regclass AND indpred IS NOT NULL";

/// The name and columns of an event log's index on the key, unless one has the time too.
const INDEX_WITHOUT_TIME: &str = "
    SELECT indexrelid::regclass, string_agg(quote_ident(attname), ', ' ORDER BY place)
    FROM pg_index, unnest(indkey) WITH ORDINALITY part (number, place) JOIN pg_attribute ON attnum = number
    WHERE indrelid = $1::regclass AND attrelid = indrelid AND NOT indisunique AND NOT EXISTS (
        SELECT FROM pg_index other JOIN pg_attribute time ON time.attrelid = other.indrelid AND time.attnum = ANY (other.indkey)
        WHERE other.indrelid = $1::regclass AND time.attname = 'scd2_time' AND other.indnatts > 1)
    GROUP BY indexrelid ORDER BY indexrelid::oid LIMIT 1";

impl PgLedger {
    /// Converts the ledger and the log. [`PgLedger::convert_journal`] must follow.
    pub(crate) fn convert_layout(&mut self) -> Result<()> {
        self.spare_older_extension()?;
        let (db, ledger) = (&self.family.db, self.table());
        if db.answer(MAY_CREATE, &[Some(&ledger)])? == Some(false) {
            let message = format!(
                "its companions must be converted to format {FORMAT}, which needs CREATE on their schema"
            );
            return Err(Error::new(Code::NotPermitted, message)
                .hint("Have that granted for one load, or have a role that has it run `scd2 register` with the target."));
        }
        let added = sql::list(ADDED_COLUMNS.map(|column| format!("ADD {column}")));
        db.define(&format!("ALTER TABLE {ledger} {added}"))?;
        if db.value(HAS_INDEX_OF_SLOTS, &[Some(&ledger)])?.is_none() {
            self.family.index_slots()?;
        }
        self.number_logged_rows()?;
        self.index_events_by_time()?;
        self.has_journal = false;
        self.write_head(&self.head)
    }

    /// Refuses a conversion from outside the server that would lock the database's own extension out.
    fn spare_older_extension(&self) -> Result<()> {
        const OLDER: &str = "
            SELECT extversion FROM pg_extension
            WHERE extname = 'scd2' AND string_to_array(extversion, '.')::int[] < string_to_array($1, '.')::int[]";
        let db = &self.family.db;
        if db.is_in_server() {
            return Ok(());
        }
        db.value(OLDER, &[Some(FORMAT_SINCE)])?.map_or(Ok(()), |version| {
            let message = format!("its companions must be migrated to format {FORMAT}, which this database's extension, scd2 {version}, cannot read");
            Err(Error::new(Code::UntrustedCompanion, message)
                .hint(format!("Install scd2 {FORMAT_SINCE} or later and run ALTER EXTENSION scd2 UPDATE, or drop the extension.")))
        })
    }

    /// Format 1's logs have no primary key.
    fn number_logged_rows(&self) -> Result<()> {
        for suffix in [EVENTS, NOTES] {
            let log = self.family.open(suffix)?;
            if let Some(log) = log.filter(|it| it.attribute(ROW_NUMBER).is_none()) {
                self.family.db.define(&format!(
                    "ALTER TABLE {0} ADD {ROW_NUMBER} bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY;
                     ALTER TABLE {0} ALTER {ROW_NUMBER} DROP IDENTITY, REPLICA IDENTITY DEFAULT",
                    log.name.sql()
                ))?;
            }
        }
        Ok(())
    }

    fn index_events_by_time(&self) -> Result<()> {
        let Some(log) = self.family.open(EVENTS)?.map(|it| it.name.sql()) else {
            return Ok(());
        };
        let db = &self.family.db;
        match &db.query(INDEX_WITHOUT_TIME, &[Some(&log)])?.concat()[..] {
            [Some(index), Some(key)] => db.define(&format!(
                "DROP INDEX {index}; CREATE INDEX ON {log} ({key}, scd2_time)"
            )),
            _ => Ok(()),
        }
    }

    /// Turns the journal into revisions, and drops it. `store` has found this ledger.
    pub(crate) fn convert_journal(&self, store: &mut impl Store<Ledger = Self>) -> Result<()> {
        let db = &self.family.db;
        let journal = self.family.open(JOURNAL)?.map(|it| it.name.sql());
        let table = journal.as_deref().unwrap_or_default();
        let mut loads = self.old_loads()?;
        for load in loads
            .iter_mut()
            .filter(|it| it.slot.is_some() && journal.is_some())
        {
            let chunks = format!(
                "SELECT chunk, coalesce(first_of_group, chunk) FROM {table} WHERE load_id = {} ORDER BY chunk",
                load.load_id
            );
            let numbers = db.numbers(&chunks, &[])?;
            let chunks = numbers.as_chunks().0.iter();
            load.chunks = chunks
                .map(|&[number, group]| OldChunk { number, group })
                .collect();
        }
        let read = |load_id: i64, OldChunk { number, .. }| {
            let sql = format!(
                "SELECT entries FROM {table} WHERE load_id = {load_id} AND chunk = {number}"
            );
            Ok(db.value(&sql, &[])?.unwrap_or_default())
        };
        let warning = convert_journals(store, self, &OldJournals { loads, read: &read })?;
        warning
            .iter()
            .for_each(|it| db.notice(&format!("{}: {it}", store.label())));
        journal
            .iter()
            .try_for_each(|it| db.define(&format!("DROP TABLE {it}")))
    }

    /// Without their chunks.
    fn old_loads(&self) -> Result<Vec<OldLoad>> {
        let [finished_at, undone_at] = ["finished_at", "undone_at"].map(times::micros);
        let sql = format!(
            "SELECT load_id, {finished_at}, CASE WHEN took_slot THEN {undone_at} END, slot, coalesce(chunks, 0)
             FROM {} WHERE load_id > 0 ORDER BY load_id",
            self.table()
        );
        let load = |row: Texts| {
            let [load_id, finished_at, undone_at, slot, chunks] = <[_; 5]>::try_from(row).ok()?;
            Some(OldLoad {
                load_id: load_id?.parse().ok()?,
                finished_at: times::from_micros(&finished_at?)?,
                undone_at: undone_at.and_then(|it| times::from_micros(&it)),
                slot,
                chunks_written: chunks?.parse().ok()?,
                chunks: Vec::new(),
            })
        };
        Ok(self
            .family
            .db
            .query(&sql, &[])?
            .into_iter()
            .filter_map(load)
            .collect())
    }
}
