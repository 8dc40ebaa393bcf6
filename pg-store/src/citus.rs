//! What Citus's catalog says of a table, and distributing a new target as its source is.

use scd2_core::Result;
use scd2_core::binding;

use crate::columns::Columns;
use crate::session::{Db, Kind, Relation};

const SPREAD: &str = "
    SELECT column_to_column_name(logicalrelid, partkey), colocationid
    FROM pg_dist_partition WHERE logicalrelid = $1::oid AND partmethod = 'h'";

pub fn is_installed(db: &Db) -> Result<bool> {
    Ok(db.resolve("pg_catalog.pg_dist_partition")?.is_some())
}

/// Whether Citus keeps the relation's rows elsewhere.
pub fn is_distributed(db: &Db, relation: &Relation) -> Result<bool> {
    let sql = "SELECT true FROM pg_dist_partition WHERE logicalrelid = $1::oid";
    Ok(is_installed(db)? && db.value(sql, &[Some(&relation.oid.to_string())])?.is_some())
}

/// A view may stand on such a relation.
pub fn may_be_remote(db: &Db, relation: &Relation) -> Result<bool> {
    match relation.kind {
        Kind::View => is_installed(db),
        _ => is_distributed(db, relation),
    }
}

/// How a table's rows are dealt out to the workers, by the hash of one column.
pub struct Spread {
    pub column: String,
    /// Tables of one group keep equal values of that column on one worker.
    pub colocation: String,
}

impl Spread {
    /// `None` for any other table, and wherever Citus is not installed.
    pub fn of(db: &Db, relation: &Relation) -> Result<Option<Self>> {
        if !is_installed(db)? {
            return Ok(None);
        }
        let found = db.query(SPREAD, &[Some(&relation.oid.to_string())])?;
        Ok(match found.concat().as_slice() {
            [Some(column), Some(colocation)] => Some(Self {
                column: column.clone(),
                colocation: colocation.clone(),
            }),
            _ => None,
        })
    }

    /// The target's key column that this column of `source` feeds, if it feeds one.
    pub fn key_fed<'a>(&self, columns: &'a Columns, source: &Relation) -> Result<Option<&'a str>> {
        let binding = &columns.binding;
        let feeds = binding::feeds(binding, 0, &source.name.name, &source.fields())?;
        let is_it = |&(column, field): &(usize, usize)| {
            binding.key.contains(&column) && source.attributes[field].field.name == self.column
        };
        let found = feeds.into_iter().find(is_it);
        Ok(found.map(|(column, _)| binding.columns[column].name.as_str()))
    }
}

/// Gives a new, empty target the distribution of its source, if that is by a key column.
pub fn follow_source(
    db: &Db,
    columns: &Columns,
    target: &Relation,
    source: &Relation,
) -> Result<()> {
    let Some(spread) = Spread::of(db, source)? else {
        return Ok(());
    };
    let Some(column) = spread.key_fed(columns, source)? else {
        return Ok(());
    };
    // Citus cannot distribute a temporary table.
    db.query(
        "SELECT create_distributed_table(oid, $2, colocate_with => $3)
         FROM pg_class WHERE oid = $1::regclass AND relpersistence <> 't'",
        &[
            Some(&target.name.sql()),
            Some(column),
            Some(&source.name.sql()),
        ],
    )
    .map(drop)
}

/// The rows that a distributed plan expects. Its own figure is a constant, so this scales one shard's.
pub fn planned_rows(plan: &serde_json::Value) -> Option<f64> {
    let job = &plan["Distributed Query"]["Job"];
    let shard = &job["Tasks"][0]["Remote Plan"][0][0]["Plan"];
    Some(shard["Plan Rows"].as_f64()? * job["Task Count"].as_f64()?)
}
