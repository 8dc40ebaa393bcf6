//! A change of a column's type that the caller asks for, which must lose nothing.

use scd2_core::binding::{Column, SchemaChange};
use scd2_core::data::error::excerpt;
use scd2_core::{Code, Error, Result};

use crate::columns::Columns;
use crate::session::{Attribute, Db, Relation, TypeFacts};
use crate::sql::{self, quote};

/// Whether a table's column is NULL in every row.
pub fn is_empty(db: &Db, table: &Relation, column: &str) -> Result<bool> {
    let (table, is_null) = (table.name.sql(), sql::is_null(&quote(column)));
    let any = db.select(&format!(
        "SELECT 1 FROM {table} WHERE NOT {is_null} LIMIT 1"
    ))?;
    Ok(any.is_empty())
}

/// Fails unless each value of a retyped column would be the same if it were cast back. Then no two versions or keys
/// become one, and an undo still knows its rows.
pub fn require_lossless(
    db: &Db,
    columns: &Columns,
    target: &Relation,
    companions: &[Relation],
) -> Result<()> {
    let binding = &*columns.binding;
    for (position, column) in binding.target_columns().iter().enumerate() {
        if column.change != Some(SchemaChange::Retype) {
            continue;
        }
        let logged = companions
            .iter()
            .map(|it| (it, binding.logged_name(position)));
        for (table, name) in [(target, binding.stored_name(position))]
            .into_iter()
            .chain(logged)
        {
            if let Some(stored) = name.and_then(|it| table.attribute(it))
                && !is_empty(db, table, &stored.field.name)?
            {
                let change = Change {
                    db,
                    table,
                    stored,
                    column,
                    ty: &columns.types[position],
                };
                change.require_lossless(binding.spec.zone_name())?;
            }
        }
    }
    Ok(())
}

/// Of one table's column.
struct Change<'a> {
    db: &'a Db,
    table: &'a Relation,
    stored: &'a Attribute,
    column: &'a Column,
    ty: &'a TypeFacts,
}

impl Change<'_> {
    fn require_lossless(&self, zone: &str) -> Result<()> {
        let (old, new) = (&self.stored.field.ty, &self.column.ty);
        let value = quote(&self.stored.field.name);
        let cast = format!("{value}::{}", self.ty.cast_name);
        let back = format!("{cast}::{}", self.db.describe(self.stored.ty)?.cast_name);
        // 1.5 and 1.50 are one number. Other types may have no equality, or a looser one.
        let compared = match old.is_number() {
            true => "",
            false => "::pg_catalog.text COLLATE pg_catalog.\"C\"",
        };
        let query = format!(
            "SELECT {value}::pg_catalog.text, {cast}::pg_catalog.text FROM {}
             WHERE {back}{compared} OPERATOR(pg_catalog.<>) {value}{compared} LIMIT 1",
            self.table.name.sql()
        );
        let refuse = |cause: &str| {
            let name = &self.column.name;
            Error::new(Code::TypeMismatch, format!("column \"{name}\" cannot change from {old} to {new}: {cause}"))
                .hint("Stored values are cast as SQL would, whatever the flags. Leave the type out, or convert the column yourself with ALTER TABLE ... USING.")
        };
        let found = self.db.command_in_zone(&query, zone).map_err(|error| {
            match error.sqlstate.get(..2) {
                Some("22" | "42") => refuse(&error.message).sqlstate(error.sqlstate.to_string()),
                _ => error,
            }
        })?;
        match &found.concat()[..] {
            [Some(was), Some(is)] => Err(refuse(&format!(
                "the stored \"{}\" would become \"{}\"",
                excerpt(was),
                excerpt(is)
            ))),
            _ => Ok(()),
        }
    }
}
