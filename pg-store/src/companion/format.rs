//! The companions' layout, and the way to it from an older one.

use scd2_core::{Code, Error, Result};

use super::family::{EVENTS, Family, JOURNAL, LEDGER, NOTES};
use crate::session::Relation;
use crate::sql;

/// The version of the companions' layout, and of the JSON in them. Every older one is read as it is.
pub(super) const FORMAT: u32 = 3;

/// The first version of the extension that reads [`FORMAT`].
const FORMAT_SINCE: &str = "0.3.0";

/// The log's primary key. No rule reads it: a key's rows may have a NULL key, or columns with no equality.
pub const ROW_NUMBER: &str = "scd2_log_row";

/// The row with `load_id` 0 is the head and fills the first group. Each load fills the second.
const COLUMNS: &[(&str, &str)] = &[
    ("load_id", "bigint"),
    ("format", "integer"),
    ("target", "regclass"),
    ("target_oid", "oid"),
    ("ledger_oid", "oid"),
    ("source", "text"),
    ("spec", "text"),
    ("state", "text"),
    ("has_erased", "boolean"),
    // Loads.
    ("kind", "text"),
    ("as_of", "text"),
    ("run_id", "bigint"),
    ("source_rows", "bigint"),
    ("added", "bigint"),
    ("versioned", "bigint"),
    ("updated", "bigint"),
    ("closed", "bigint"),
    ("removed", "bigint"),
    ("unchanged", "bigint"),
    ("late", "bigint"),
    ("loaded_by", "text"),
    ("started_at", "timestamptz"),
    ("finished_at", "timestamptz"),
    ("undone_at", "timestamptz"),
    ("instants", "bigint[]"),
    ("took_slot", "boolean"),
    ("slot", "text"),
    ("chunks", "integer"),
];

/// Whether the caller may create an index beside the ledger, and whether the ledger lacks its own.
const LACKS: &str = "
    SELECT has_schema_privilege(relnamespace, 'CREATE'), NOT EXISTS (SELECT FROM pg_index WHERE indrelid = pg_class.oid AND indpred IS NOT NULL)
    FROM pg_class WHERE oid = $1::regclass";

/// The name and columns of an event log's index on the key, unless one has the time too.
const INDEX_WITHOUT_TIME: &str = "
    SELECT indexrelid::regclass, string_agg(quote_ident(attname), ', ' ORDER BY place)
    FROM pg_index, unnest(indkey) WITH ORDINALITY part (number, place) JOIN pg_attribute ON attnum = number
    WHERE indrelid = $1::regclass AND attrelid = indrelid AND NOT indisunique AND NOT EXISTS (
        SELECT FROM pg_index other JOIN pg_attribute time ON time.attrelid = other.indrelid AND time.attnum = ANY (other.indkey)
        WHERE other.indrelid = $1::regclass AND time.attname = 'scd2_time' AND other.indnatts > 1)
    GROUP BY indexrelid ORDER BY indexrelid::oid LIMIT 1";

pub(super) fn is_ledger(relation: &Relation) -> bool {
    COLUMNS.iter().all(|(name, ty)| {
        relation
            .attribute(name)
            .is_some_and(|it| !it.is_domain && it.field.ty.to_string() == *ty)
    })
}

impl Family {
    pub(super) fn create_ledger_and_journal(&self) -> Result<()> {
        let columns = sql::list(COLUMNS.iter().map(|&(name, ty)| match ty {
            // SQL's own words take no schema, and need none.
            "bigint" | "bigint[]" | "boolean" | "integer" => format!("{name} {ty}"),
            _ => format!("{name} pg_catalog.{ty}"),
        }));
        self.create(
            LEDGER,
            &format!("{columns}, PRIMARY KEY (load_id)"),
            "the source, spec and loads of a dimension",
        )?;
        self.index_slots()?;
        self.create(
            JOURNAL,
            "load_id bigint, chunk integer, first_of_group integer, entries pg_catalog.text, PRIMARY KEY (load_id, chunk)",
            "what it takes to undo the latest loads",
        )?;
        // Compressing would cost a load more time than all the rest of its journal.
        self.db.define(&format!(
            "ALTER TABLE {} ALTER entries SET STORAGE EXTERNAL",
            self.member(JOURNAL).sql()
        ))
    }

    /// The few loads that can be undone are found without reading the many that cannot.
    fn index_slots(&self) -> Result<()> {
        self.db.define(&format!(
            "CREATE INDEX ON {} (load_id) WHERE slot IS NOT NULL",
            self.member(LEDGER).sql()
        ))
    }

    /// Refuses a migration from outside the server that would lock the database's own extension out.
    pub(super) fn spare_older_extension(&self) -> Result<()> {
        if self.db.is_in_server() {
            return Ok(());
        }
        let older = format!(
            "SELECT extversion FROM pg_extension, {} WHERE extname = 'scd2' AND load_id = 0 AND format < {FORMAT}
             AND string_to_array(extversion, '.')::int[] < string_to_array($1, '.')::int[]",
            self.member(LEDGER).sql()
        );
        self.db.value(&older, &[Some(FORMAT_SINCE)])?.map_or(Ok(()), |version| {
            let message = format!("its companions must be migrated to format {FORMAT}, which this database's extension, scd2 {version}, cannot read");
            Err(Error::new(Code::UntrustedCompanion, message)
                .hint(format!("Install scd2 {FORMAT_SINCE} or later and run ALTER EXTENSION scd2 UPDATE, or drop the extension.")))
        })
    }

    /// Gives older companions the indexes and the keys that they lack, in the caller's transaction.
    /// Loads work without them, so a caller who may not create them leaves that to a later one.
    pub(super) fn migrate(&self) -> Result<()> {
        let facts = self
            .db
            .query(LACKS, &[Some(&self.member(LEDGER).sql())])?
            .concat();
        let [may_create, is_format_1] = [0, 1].map(|it| facts[it].as_deref() == Some("t"));
        if !may_create {
            return Ok(());
        }
        if is_format_1 {
            self.key_logs()?;
        }
        self.index_events_by_time()
    }

    fn index_events_by_time(&self) -> Result<()> {
        let Some(log) = self.open(EVENTS)?.map(|it| it.name.sql()) else {
            return Ok(());
        };
        match &self.db.query(INDEX_WITHOUT_TIME, &[Some(&log)])?.concat()[..] {
            [Some(index), Some(key)] => (self.db).define(&format!(
                "DROP INDEX {index}; CREATE INDEX ON {log} ({key}, scd2_time)"
            )),
            _ => Ok(()),
        }
    }

    fn key_logs(&self) -> Result<()> {
        self.index_slots()?;
        for suffix in [EVENTS, NOTES] {
            if let Some(log) = self
                .open(suffix)?
                .filter(|log| log.attribute(ROW_NUMBER).is_none())
            {
                self.db.define(&format!(
                    "ALTER TABLE {0} ADD {ROW_NUMBER} bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY;
                     ALTER TABLE {0} ALTER {ROW_NUMBER} DROP IDENTITY, REPLICA IDENTITY DEFAULT",
                    log.name.sql()
                ))?;
            }
        }
        Ok(())
    }
}
