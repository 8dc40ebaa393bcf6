//! What the catalog says of the column that a link writes, by which a later link knows it again.

use scd2_core::Result;

use crate::companion::LEDGER;
use crate::session::{Db, Oid, Relation};
use crate::sql;

/// The table `$1` with all its partitions or children, and with all its parents.
const TREE: &str = "
    WITH RECURSIVE
        below (oid) AS (SELECT $1::oid UNION SELECT inhrelid FROM pg_inherits JOIN below ON inhparent = below.oid),
        above (oid) AS (SELECT $1::oid UNION SELECT inhparent FROM pg_inherits JOIN above ON inhrelid = above.oid)";

/// Whether some dimension's owner could link the column, but could not then tell the ledgers of the role `$4`.
const HAS_RIVAL: &str = "
    SELECT EXISTS (
        SELECT FROM pg_roles role
        WHERE CASE WHEN has_column_privilege(role.oid, $1::oid, $2, 'UPDATE') AND NOT pg_has_role(role.oid, $4::oid, 'USAGE')
              THEN EXISTS (SELECT FROM pg_class WHERE relowner = role.oid AND relkind = 'r' AND right(relname, length($3)) = $3) END)";

pub struct FactColumn {
    db: Db,
    table: Oid,
    pub name: String,
    pub id: String,
    /// For each table that holds facts.
    pub files: Vec<File>,
}

pub struct File {
    pub table: Oid,
    pub number: u32,
}

impl FactColumn {
    pub fn open(db: &Db, table: Oid, name: String) -> Result<Self> {
        // A foreign table has no file, so its own number stands for one.
        let files = format!(
            "{TREE} SELECT oid, coalesce(pg_relation_filenode(oid), oid) FROM below JOIN pg_class USING (oid)
             WHERE relkind <> 'p' ORDER BY oid"
        );
        let numbers: Vec<u32> = db.numbers(&files, &[Some(&table.to_string())])?;
        let files = numbers.as_chunks().0.iter();
        Ok(Self {
            db: db.clone(),
            table,
            id: column_id(db, table, &name)?,
            name,
            files: Vec::from_iter(files.map(|&[table, number]| File { table, number })),
        })
    }

    /// See [`scd2_core::store::Facts::claim_column`].
    pub fn claim(&self, fact: &Relation) -> Result<Vec<String>> {
        let place = format!("{}.{}", fact.name.name, sql::quote(&self.name));
        self.db.reserve(&fact.name.sibling(place))?;
        let ids = format!(
            "{TREE} SELECT attrelid || '.' || attnum FROM pg_attribute
             WHERE attrelid IN (TABLE below UNION TABLE above) AND attname = $2"
        );
        let ids = (self.db).query(&ids, &[Some(&self.table.to_string()), Some(&self.name)])?;
        Ok(ids.into_iter().flatten().flatten().collect())
    }

    /// Whether it may be linked to another dimension without a dimension of this owner getting to know.
    pub fn has_rival(&self, owner: Oid) -> Result<bool> {
        let [table, owner] = [self.table, owner].map(|it| it.to_string());
        let params = [table.as_str(), &self.name, LEDGER, &owner].map(Some);
        Ok(self.db.answer(HAS_RIVAL, &params)? == Some(true))
    }
}

/// A column keeps its number through a rename, and one that is added again gets another.
pub fn column_id(db: &Db, table: Oid, name: &str) -> Result<String> {
    let id = "SELECT attrelid || '.' || attnum FROM pg_attribute WHERE attrelid = $1::oid AND attname = $2";
    let id = db.value(id, &[Some(&table.to_string()), Some(name)])?;
    Ok(id.unwrap_or_default())
}
