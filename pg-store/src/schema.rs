//! The DDL that a load may need: a new target, and renamed, new and wider columns.

use scd2_core::Result;
use scd2_core::binding::{Binding, Column, Rename, SchemaChange};
use scd2_core::spec::NullKeys;

use crate::citus::{self, Spread};
use crate::columns::{Columns, column_list};
use crate::retype;
use crate::sequence::Sequence;
use crate::session::{Db, Name, Relation, TypeFacts};
use crate::source::PgSource;
use crate::sql::{self, quote};
use crate::views::{dependent_views, rename_in_views};

/// Creates the table alone. [`complete_target`] adds the rest once it is filled, which is faster.
pub fn create_target(
    db: &Db,
    name: &Name,
    columns: &Columns,
    source: &PgSource,
) -> Result<Relation> {
    let (binding, source) = (&*columns.binding, &source.relation);
    let define = |column| match binding
        .source_name(0, column)
        .and_then(|name| source.attribute(name))
    {
        Some(brought) => format!(
            "{} {}",
            quote(&binding.columns[column].name),
            brought.declaration
        ),
        // Adding the primary key would otherwise read the whole table to find that out.
        None if Some(column) == binding.primary_key() => columns.definition(column) + " NOT NULL",
        None => columns.definition(column),
    };
    // The free space lets a version be closed within its page, with no write to any index.
    db.define(&format!(
        "CREATE TABLE {} ({}) WITH (fillfactor = 90)",
        name.sql(),
        sql::list((0..binding.width).map(define))
    ))?;
    citus::follow_source(db, columns, &db.reopen(name)?, source)?;
    db.reopen(name)
}

/// No index covers `valid_to` or `is_current`, so that closing a version can be a heap-only update.
pub fn complete_target(
    db: &Db,
    binding: &Binding,
    target: &Relation,
    sequence: Option<&Sequence>,
) -> Result<()> {
    let table = target.name.sql();
    if let Some(id) = binding.primary_key() {
        let id = quote(&binding.columns[id].name);
        let default = sequence.map(|sequence| {
            format!(
                "ALTER TABLE {table} ALTER {id} SET DEFAULT {}",
                sequence.default_sql()
            )
        });
        // Citus allows no unique index that lacks the distribution column.
        let spread = Spread::of(db, target)?.map(|it| format!(", {}", quote(&it.column)));
        db.define(&format!(
            "ALTER TABLE {table} ADD PRIMARY KEY ({id}{})",
            spread.unwrap_or_default()
        ))?;
        default.map_or(Ok(()), |default| db.define(&default))?;
    }
    db.define(&format!(
        "CREATE UNIQUE INDEX ON {table} ({})",
        column_list(binding, &binding.address())
    ))?;
    if binding.primary_key().is_none() {
        provide_replica_identity(db, binding, target)?;
    }
    binding.parent.as_ref().map_or(Ok(()), |parent| {
        db.define(&format!(
            "CREATE INDEX ON {table} ({})",
            column_list(binding, &parent.key)
        ))
    })
}

/// The comment on an index whose columns are `NOT NULL` only so that it can be the replica identity.
const IDENTITY: &str = "scd2: the replica identity";

fn alter_each(binding: &Binding, columns: &[usize], action: &str) -> String {
    sql::list(
        binding
            .names(columns)
            .iter()
            .map(|name| format!("ALTER {} {action}", quote(name))),
    )
}

/// Postgres refuses to update a published table that has none. The whole row is the last resort, since a
/// subscriber must then compare every column, which it cannot do for json.
fn provide_replica_identity(db: &Db, binding: &Binding, target: &Relation) -> Result<()> {
    let table = target.name.sql();
    let newest =
        "SELECT max(indexrelid) FROM pg_index WHERE indrelid = $1::regclass AND indisunique";
    let has_no_nulls =
        binding.spec.null_keys == NullKeys::Error && binding.marks.record_source.is_none();
    let index = db
        .numbers(newest, &[Some(&table)])?
        .pop()
        .filter(|_| has_no_nulls);
    let Some(index) = index
        .map(|oid| db.listing(oid))
        .transpose()?
        .flatten()
        .map(|it| it.name)
    else {
        return db.define(&format!("ALTER TABLE {table} REPLICA IDENTITY FULL"));
    };
    db.define(&format!(
        "ALTER TABLE {table} {}; ALTER TABLE {table} REPLICA IDENTITY USING INDEX {}; COMMENT ON INDEX {} IS '{IDENTITY}'",
        alter_each(binding, &binding.address(), "SET NOT NULL"),
        quote(&index.name),
        index.sql()
    ))
}

/// Takes back what [`provide_replica_identity`] asked of the key.
fn admit_null_keys(db: &Db, binding: &Binding, target: &Relation) -> Result<()> {
    let table = target.name.sql();
    let ours = "SELECT true FROM pg_index
                WHERE indrelid = $1::regclass AND indisreplident AND obj_description(indexrelid, 'pg_class') = $2";
    if db.value(ours, &[Some(&table), Some(IDENTITY)])?.is_none() {
        return Ok(());
    }
    db.define(&format!(
        "ALTER TABLE {table} REPLICA IDENTITY FULL; ALTER TABLE {table} {}",
        alter_each(binding, &binding.key, "DROP NOT NULL")
    ))
}

/// Renames, adds and widens columns as the binding asks.
pub fn alter_target(db: &Db, columns: &Columns, mut target: Relation) -> Result<Relation> {
    for Rename {
        name,
        stored,
        known,
    } in &columns.binding.renames
    {
        if stored != name && target.attribute(stored).is_some() {
            db.rename_column(&target, stored, name)?;
            target = db.reopen(&target.name)?;
        }
        rename_in_views(db, &columns.binding, &target, known, name)?;
    }
    if columns.binding.spec.null_keys == NullKeys::Allow {
        admit_null_keys(db, &columns.binding, &target)?;
    }
    let binding = &columns.binding;
    let alteration = |(column, ty): (&Column, &TypeFacts)| {
        Some(match column.change? {
            SchemaChange::Add => Alteration::Add(column.name.clone(), ty.clone()),
            SchemaChange::Widen | SchemaChange::Retype => {
                Alteration::Retype(column.name.clone(), ty.clone())
            }
        })
    };
    let alterations = binding
        .target_columns()
        .iter()
        .zip(&columns.types)
        .filter_map(alteration);
    alter(
        db,
        target,
        &Vec::from_iter(alterations),
        binding.spec.zone_name(),
    )
}

/// What to do to the column of this name.
pub enum Alteration {
    Add(String, TypeFacts),
    Retype(String, TypeFacts),
    Drop(String),
}

/// Values are converted in the spec's `zone`, as the source's would be.
pub fn alter(db: &Db, table: Relation, alterations: &[Alteration], zone: &str) -> Result<Relation> {
    if alterations.is_empty() {
        return Ok(table);
    }
    let (mut actions, mut retyped) = (Vec::new(), Vec::new());
    for alteration in alterations {
        actions.push(match alteration {
            Alteration::Add(name, ty) => format!("ADD {} {}", quote(name), ty.declaration),
            Alteration::Drop(name) => format!("DROP {}", quote(name)),
            Alteration::Retype(name, ty) => {
                retyped.push(name.clone());
                // A column of NULLs may change between types that have no cast.
                let value = if retype::is_empty(db, &table, name)? {
                    "NULL".to_owned()
                } else {
                    quote(name)
                };
                format!(
                    "ALTER {} TYPE {} USING {value}::{}",
                    quote(name),
                    ty.declaration,
                    ty.cast_name
                )
            }
        });
    }
    let views = dependent_views(db, &table, &retyped)?;
    (views.iter().rev()).try_for_each(|view| db.define(&view.drop))?;
    db.command_in_zone(
        &format!("ALTER TABLE {} {}", table.name.sql(), sql::list(actions)),
        zone,
    )?;
    views.iter().try_for_each(|view| view.restore(db))?;
    db.reopen(&table.name)
}
