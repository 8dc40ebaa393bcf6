//! The list of suppressed keys.

use scd2_core::store::SuppressedKeys;
use scd2_core::{Code, Error, Result};

use super::family::ERASED;
use super::head::PgLedger;

impl SuppressedKeys for PgLedger {
    fn suppressed(&self) -> Result<Vec<String>> {
        let db = &self.family.db;
        let table = self.family.open(ERASED)?.ok_or_else(|| {
            let name = db.display(&self.family.member(ERASED));
            let message = format!("{name} is gone, and with it the suppressed keys");
            Error::new(Code::UntrustedCompanion, message)
                .hint("Restore it from a backup, or suppress each key again.")
        })?;
        let hashes = db.query(&format!("SELECT hash FROM {}", table.name.sql()), &[])?;
        Ok(hashes.into_iter().flatten().flatten().collect())
    }

    fn suppress(&self, hash: &str) -> Result<()> {
        let table = self.family.provide_list()?;
        let sql = format!("INSERT INTO {table} VALUES ($1) ON CONFLICT DO NOTHING");
        self.family.db.query(&sql, &[Some(hash)]).map(drop)
    }

    fn lift(&self, hash: &str) -> Result<bool> {
        let table = self.family.provide_list()?;
        let sql = format!("DELETE FROM {table} WHERE hash = $1 RETURNING 1");
        Ok(self.family.db.value(&sql, &[Some(hash)])?.is_some())
    }

    fn new_salt(&self) -> Result<String> {
        let salt = self.family.db.value("SELECT gen_random_uuid()", &[])?;
        Ok(salt.unwrap_or_default())
    }
}
