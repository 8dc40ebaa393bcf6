//! What the catalog says of the column that a link writes, by which a later link knows it again.

use scd2_core::Result;

use crate::session::{Db, Oid};

/// The tables that hold the rows of the table `$1`: itself, and its partitions or children.
const HOLDERS: &str = "
    WITH RECURSIVE below (oid) AS (SELECT $1::oid UNION SELECT inhrelid FROM pg_inherits JOIN below ON inhparent = below.oid)
    SELECT oid, relam FROM below JOIN pg_class USING (oid) WHERE relkind <> 'p'";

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
            "SELECT oid, coalesce(pg_relation_filenode(oid), oid) FROM ({HOLDERS}) holder ORDER BY oid"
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

    /// Whether each row has an `xmin` that the caller may read. A grant on some columns does not cover it.
    pub fn shows_writers(&self) -> Result<bool> {
        let shows = format!(
            "SELECT has_table_privilege($1::oid, 'SELECT') AND NOT EXISTS (
                 SELECT FROM ({HOLDERS}) holder WHERE relam <> (SELECT oid FROM pg_am WHERE amname = 'heap'))"
        );
        Ok(self.db.answer(&shows, &[Some(&self.table.to_string())])? == Some(true))
    }
}

/// A column keeps its number through a rename, and one that is added again gets another.
pub fn column_id(db: &Db, table: Oid, name: &str) -> Result<String> {
    let id = "SELECT attrelid || '.' || attnum FROM pg_attribute WHERE attrelid = $1::oid AND attname = $2";
    let id = db.value(id, &[Some(&table.to_string()), Some(name)])?;
    Ok(id.unwrap_or_default())
}
