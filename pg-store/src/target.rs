//! From the name that the caller gave to a table that the caller may work on.

use scd2_core::store::{Access, Ledger};
use scd2_core::{Code, Error, Result, Spec};

use crate::companion::PgLedger;
use crate::session::{Db, Kind, Listing, Name, Relation};
use crate::sql;

pub fn absent() -> Error {
    Error::new(Code::UnknownRelation, "the target does not exist")
}

/// How a call that writes keeps other calls out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lock {
    AgainstWriters,
    /// For a follower, which is never away for long. The stronger lock would cancel every autovacuum.
    AgainstCalls,
}

/// Where the versions are or would be, and their table if it exists.
/// `spec` is the one passed to the call, whose `layout.table_suffix` bears on the name.
pub fn find(
    db: &Db,
    name: &str,
    spec: Option<&Spec>,
    access: Access,
    lock: Lock,
) -> Result<(Name, Option<Relation>)> {
    let mut locked = None;
    // Whoever held the lock may have created, dropped or renamed the table, so look again after waiting.
    let (place, found) = loop {
        let place = place(db, name, spec)?;
        let found = db.named(&place)?;
        found
            .iter()
            .try_for_each(|it| require_table(db, it, access))?;
        let sighted = (place, found.map(|it| it.oid));
        if access != Access::Write || locked.as_ref() == Some(&sighted) {
            break sighted;
        }
        match sighted.1 {
            Some(_) if lock == Lock::AgainstCalls => {}
            Some(oid) => db.lock_against_writers(oid)?,
            None => db.reserve(&sighted.0)?,
        }
        locked = Some(sighted);
    };
    let Some(relation) = found.map(|oid| db.open(oid)).transpose()?.flatten() else {
        return Ok((place, None));
    };
    if access == Access::Write {
        // The statement also reaches partitions and other servers.
        let mode = match lock {
            Lock::AgainstWriters => "SHARE ROW EXCLUSIVE",
            Lock::AgainstCalls => "ROW EXCLUSIVE",
        };
        db.run(&format!("LOCK TABLE {} IN {mode} MODE", place.sql()))?;
    }
    if relation.hides_rows {
        return Err(Error::new(Code::NotPermitted, "row security would hide some of the target's versions")
            .hint("Work as a role that its policies do not apply to: its owner without FORCE ROW LEVEL SECURITY, or one with BYPASSRLS."));
    }
    Ok((place, Some(relation)))
}

fn require_table(db: &Db, found: &Listing, access: Access) -> Result<()> {
    let is_readable = access == Access::Read && matches!(found.kind, Kind::View | Kind::Readable);
    if !matches!(found.kind, Kind::Table | Kind::Partitioned) && !is_readable {
        return Err(Error::new(
            Code::UnsupportedRelation,
            format!("{} is not a table", db.display(&found.name)),
        )
        .hint("A target is a plain or partitioned table."));
    }
    if access != Access::Read && !db.acts_as(found.owner)? {
        return Err(Error::new(
            Code::NotPermitted,
            format!("must be owner of table {}", db.display(&found.name)),
        )
        .hint(format!(
            "Work as {}, or as a member of that role.",
            db.role_sql(found.owner)?
        )));
    }
    Ok(())
}

const TABLES_OF_VIEW: &str = "
    SELECT DISTINCT relname FROM pg_rewrite JOIN pg_depend ON (classid, objid) = (pg_rewrite.tableoid, pg_rewrite.oid)
    JOIN pg_class ON (refclassid, refobjid) = (pg_class.tableoid, pg_class.oid) WHERE ev_class = $1::oid AND refobjid <> ev_class";

/// Where the versions are or would be. Under `layout.table_suffix` the name given may be the view's.
pub fn place(db: &Db, name: &str, spec: Option<&Spec>) -> Result<Name> {
    let suffix = spec.and_then(|spec| spec.layout.table_suffix.as_deref());
    let found = db.resolve(name)?;
    let place = found
        .as_ref()
        .map_or_else(|| db.place_for(name), |it| Ok(it.name.clone()))?;
    match (suffix, found) {
        (Some(suffix), _) if !place.name.ends_with(suffix) => {
            let table = place.sibling(format!("{}{suffix}", place.name));
            sql::require_fitting(&table.name)?;
            Ok(table)
        }
        (None, Some(view)) if view.kind == Kind::View => {
            let tables = db
                .query(TABLES_OF_VIEW, &[Some(&view.oid.to_string())])?
                .concat();
            let has_this_view = |table: &Name| {
                remembered_suffix(db, table)
                    .is_some_and(|suffix| table.name == place.name.clone() + &suffix)
            };
            let mut tables = tables
                .into_iter()
                .flatten()
                .map(|table| place.sibling(table));
            Ok(tables.find(has_this_view).unwrap_or(place.clone()))
        }
        _ => Ok(place),
    }
}

/// The `layout.table_suffix` that a table was last loaded with, if the caller can tell.
fn remembered_suffix(db: &Db, table: &Name) -> Option<String> {
    let table = db
        .named(table)
        .ok()?
        .filter(|it| db.acts_as(it.owner) == Ok(true))?;
    let ledger = PgLedger::find(db, table.oid).ok()??;
    Spec::parse(ledger.head().remembered.spec.as_deref()?)
        .ok()?
        .layout
        .table_suffix
}
