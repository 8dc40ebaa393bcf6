//! The companions' format, and the ledger's layout.

use scd2_core::Result;

use super::family::{Family, LEDGER};
use crate::session::Relation;
use crate::sql;

/// The version of the companions' layout, and of the JSON in them.
pub(super) const FORMAT: u32 = 3;

/// The log's primary key. No rule reads it: a key's rows may have a NULL key, or columns with no equality.
pub const ROW_NUMBER: &str = "scd2_log_row";

/// The row with `load_id` 0 is the head and fills the first group. Each load fills the second, and `source`.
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
    // Unused. Without it, older releases would say that the ledger is not one, and not that they are too old for it.
    ("chunks", "integer"),
];

/// The head's column that came with this format: its `Extent` as JSON.
pub(super) const EXTENT: &str = "revisions";

/// The definitions of all the columns that came with this format.
pub(super) const ADDED_COLUMNS: [&str; 6] = [
    "revisions pg_catalog.text",
    "note pg_catalog.text",
    "undone_by pg_catalog.text",
    "undo_note pg_catalog.text",
    "rejected bigint",
    "digest pg_catalog.text",
];

pub(super) fn is_ledger(relation: &Relation) -> bool {
    COLUMNS.iter().all(|(name, ty)| {
        relation
            .attribute(name)
            .is_some_and(|it| !it.is_domain && it.field.ty.to_string() == *ty)
    })
}

impl Family {
    pub(super) fn create_ledger(&self) -> Result<()> {
        let columns = sql::list(COLUMNS.iter().map(|&(name, ty)| match ty {
            // SQL's own words take no schema, and need none.
            "bigint" | "bigint[]" | "boolean" | "integer" => format!("{name} {ty}"),
            _ => format!("{name} pg_catalog.{ty}"),
        }));
        let added = ADDED_COLUMNS.join(", ");
        self.create(
            LEDGER,
            &format!("{columns}, {added}, PRIMARY KEY (load_id)"),
            "the source, spec and loads of a dimension",
        )?;
        self.index_slots()
    }

    /// The few loads that can be undone are found without reading the many that cannot.
    pub(super) fn index_slots(&self) -> Result<()> {
        self.db.define(&format!(
            "CREATE INDEX ON {} (load_id) WHERE slot IS NOT NULL",
            self.member(LEDGER).sql()
        ))
    }
}
