//! The view and the functions that `readers` keeps. They are plain SQL, and run with their caller's rights.

use scd2_core::binding::Binding;
use scd2_core::data::hash::{hash_cells, to_uuid};
use scd2_core::{Code, Error, Result, SqlType, Value};

use crate::intervals::{Instant, Intervals};
use crate::session::{Db, Name, Relation};
use crate::sql::{self, literal, quote};
use crate::times;

/// Begins a reader's comment, which goes on with a digest of its definition.
const MARK: &str = "scd2: a reader, ";

/// The target's readers: schema, name, the argument's type unless it is the view, and comment.
const OURS: &str = "
    SELECT nspname, name, argument, comment
    FROM pg_class target, LATERAL (
        SELECT DISTINCT view.relnamespace, view.relname, NULL, view.relowner, obj_description(view.oid, 'pg_class')
        FROM pg_depend JOIN pg_rewrite ON (classid, objid) = (pg_rewrite.tableoid, pg_rewrite.oid)
        JOIN pg_class view ON view.oid = ev_class
        WHERE (refclassid, refobjid) = (target.tableoid, target.oid) AND view.relkind = 'v'
        UNION ALL
        SELECT pronamespace, proname, format_type(proargtypes[0], NULL), proowner, obj_description(pg_proc.oid, 'pg_proc')
        FROM pg_depend JOIN pg_proc ON (classid, objid) = (pg_proc.tableoid, pg_proc.oid)
        WHERE (refclassid, refobjid) = ('pg_type'::regclass, target.reltype) AND prorettype = target.reltype AND pronargs = 1
    ) reader (schema, name, argument, owner, comment)
    JOIN pg_namespace ON pg_namespace.oid = schema
    WHERE target.oid = $1::oid AND owner = target.relowner AND starts_with(comment, $2)";

const FUNCTIONS_NAMED: &str = "
    SELECT count(*) FROM pg_proc JOIN pg_namespace ON pg_namespace.oid = pronamespace WHERE nspname = $1 AND proname = $2";

struct Reader {
    name: Name,
    /// A function's one argument's type, as `format_type` spells it.
    argument: Option<String>,
    comment: String,
}

impl Reader {
    /// As `ALTER` and `DROP` would name it under this name.
    fn sql(&self, name: &Name) -> String {
        match &self.argument {
            None => format!("VIEW {}", name.sql()),
            Some(ty) => format!("FUNCTION {}({})", name.sql(), type_sql(ty)),
        }
    }
}

/// The other arguments' types are SQL's own words, which take no schema.
fn type_sql(argument: &str) -> String {
    match argument {
        "text" | "date" => format!("pg_catalog.{argument}"),
        _ => argument.to_owned(),
    }
}

/// Creates, moves, replaces or drops the readers, and leaves those alone that are as they should be.
pub fn provide(db: &Db, binding: &Binding, target: &Relation, is_prepared: bool) -> Result<()> {
    let mut existing = Vec::new();
    for row in db.query(OURS, &[Some(&target.oid.to_string()), Some(MARK)])? {
        if let Ok([Some(schema), Some(name), argument, Some(comment)]) = <[_; 4]>::try_from(row) {
            let name = Name { schema, name };
            existing.push(Reader {
                name,
                argument,
                comment,
            });
        }
    }
    let wanted = match binding.spec.readers.is_asked() {
        true => wanted(db, binding, target, is_prepared)?,
        false => Vec::new(),
    };
    for (reader, _) in &wanted {
        require_free(db, reader, &existing)?;
    }
    for (reader, definition) in wanted {
        let old = existing
            .iter()
            .position(|it| it.argument == reader.argument);
        let old = old.map(|it| existing.swap_remove(it));
        if let Some(old) = &old {
            db.relocate(|name| old.sql(name), &old.name, &reader.name)?;
        }
        if old
            .as_ref()
            .is_some_and(|old| old.comment == reader.comment)
        {
            continue;
        }
        if old.is_some() && reader.argument.is_none() {
            follow_names(db, &reader.name, target)?;
        }
        let (object, owner) = (reader.sql(&reader.name), db.role_sql(target.owner)?);
        let creation = if old.is_some() {
            "CREATE OR REPLACE"
        } else {
            "CREATE"
        };
        db.define(&format!("{creation} {definition}"))?;
        db.define(&format!("ALTER {object} OWNER TO {owner}"))?;
        db.define(&format!(
            "COMMENT ON {object} IS {}",
            literal(&reader.comment)
        ))?;
    }
    existing
        .iter()
        .try_for_each(|it| db.define(&format!("DROP {}", it.sql(&it.name))))
}

/// Each with what follows `CREATE`.
fn wanted(
    db: &Db,
    binding: &Binding,
    target: &Relation,
    is_prepared: bool,
) -> Result<Vec<(Reader, String)>> {
    let (intervals, table) = (
        Intervals::new(db, binding, target, is_prepared)?,
        target.name.sql(),
    );
    let names = binding.spec.readers.given().cloned().unwrap_or_default();
    let suffix = binding
        .spec
        .layout
        .table_suffix
        .as_deref()
        .unwrap_or_default();
    let stem = target
        .name
        .name
        .strip_suffix(suffix)
        .unwrap_or(&target.name.name);
    let name = |given: Option<String>, suffix| match given {
        Some(given) if given.contains('.') => db.place_for(&given),
        Some(given) => db.place_for(&format!("{}.{given}", target.name.schema_sql())),
        None => Ok(target.name.sibling(sql::fitted(stem, suffix))),
    };
    let reader = |name: &Name, argument: Option<&str>, definition: String| {
        let digest = to_uuid(hash_cells([&Value::from(definition.as_str())]));
        let reader = Reader {
            name: name.clone(),
            argument: argument.map(str::to_owned),
            comment: format!("{MARK}{digest}"),
        };
        (reader, definition)
    };

    let (current, as_of) = (
        name(names.current, "_current")?,
        name(names.as_of, "_as_of")?,
    );
    let columns = sql::list(
        target
            .attributes
            .iter()
            .map(|it| format!("t.{}", quote(&it.field.name))),
    );
    let view = format!(
        "VIEW {} WITH (security_invoker) AS SELECT {columns} FROM {table} t WHERE {}",
        current.sql(),
        intervals.is_live("t")
    );
    let function = |(argument, time): (&str, Instant)| {
        let body = format!(
            "SELECT t.* FROM {table} t WHERE {}",
            intervals.holds("t", &time)
        );
        let definition = format!(
            "FUNCTION {}(as_of {}) RETURNS SETOF {table} LANGUAGE sql STABLE PARALLEL SAFE AS {}",
            as_of.sql(),
            type_sql(argument),
            literal(&body)
        );
        reader(&as_of, Some(argument), definition)
    };
    let functions = arguments(binding).into_iter().map(function);
    Ok([reader(&current, None, view)]
        .into_iter()
        .chain(functions)
        .collect())
}

/// Each time type has its own overload, since Postgres would convert in the session's zone. A bare literal
/// goes to the one for text, which Postgres prefers to all.
fn arguments(binding: &Binding) -> Vec<(&'static str, Instant)> {
    let given = |name, ty| {
        (
            name,
            Instant {
                sql: "$1".to_owned(),
                ty,
            },
        )
    };
    let start = &binding.columns[binding.marks.valid_from].ty;
    if start.is_integer() {
        return vec![given("bigint", SqlType::BigInt)];
    }
    vec![
        given("date", SqlType::Date),
        given("timestamp without time zone", SqlType::Timestamp(None)),
        given("timestamp with time zone", SqlType::Timestamptz(None)),
        (
            "text",
            Instant {
                sql: times::parse("$1", start, binding.spec.zone_name()),
                ty: match start {
                    SqlType::Date => SqlType::Timestamp(None),
                    _ => start.clone(),
                },
            },
        ),
    ]
}

fn require_free(db: &Db, reader: &Reader, ours: &[Reader]) -> Result<()> {
    let name = &reader.name;
    let namesakes = match reader.argument {
        None => usize::from(db.named(name)?.is_some()),
        Some(_) => (db
            .numbers(FUNCTIONS_NAMED, &[Some(&name.schema), Some(&name.name)])?
            .pop())
        .unwrap_or(0),
    };
    let is_namesake =
        |it: &&Reader| it.name == *name && it.argument.is_some() == reader.argument.is_some();
    if namesakes <= ours.iter().filter(is_namesake).count() {
        return Ok(());
    }
    let message = format!(
        "{} exists, and is not one of the target's readers",
        db.display(name)
    );
    Err(Error::new(Code::UnsupportedRelation, message).hint(
        "Rename it, or give other names under readers: {current, as_of}. A reader belongs to the target's owner, and keeps its comment.",
    ))
}

/// Gives the view's columns the table's names. Neither can lose a column, so their places agree.
fn follow_names(db: &Db, view: &Name, target: &Relation) -> Result<()> {
    let view = db.reopen(view)?;
    let names = view
        .attributes
        .iter()
        .zip(&target.attributes)
        .map(|(a, b)| (&a.field.name, &b.field.name));
    let moved = Vec::from_iter(names.filter(|(from, to)| from != to).enumerate());
    // One may take the name that another gives up.
    let spare = |number: usize| format!("scd2 renaming {number}");
    (moved.iter())
        .try_for_each(|(number, (from, _))| db.rename_column(&view, from, &spare(*number)))?;
    (moved.iter()).try_for_each(|(number, (_, to))| db.rename_column(&view, &spare(*number), to))
}
