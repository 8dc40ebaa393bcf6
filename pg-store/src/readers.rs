//! The view and the functions that `readers` keeps. They are plain SQL, and run with their caller's rights.

use scd2_core::binding::Binding;
use scd2_core::data::hash::{hash_cells, to_uuid};
use scd2_core::store::Names;
use scd2_core::{Code, Error, Result, SqlType, Value};

use crate::intervals::{Instant, Intervals};
use crate::known_at::KnownAt;
use crate::session::{Db, Name, Relation, Texts};
use crate::sql::{self, literal, quote};
use crate::times;

/// Begins a reader's comment, which goes on with a digest of its definition.
const MARK: &str = "scd2: a reader, ";

/// The target's readers: schema, name, the arguments unless it is the view, and comment.
const OURS: &str = "
    SELECT nspname, name, argument, comment
    FROM pg_class target, LATERAL (
        SELECT DISTINCT view.relnamespace, view.relname, NULL, view.relowner, obj_description(view.oid, 'pg_class')
        FROM pg_depend JOIN pg_rewrite ON (classid, objid) = (pg_rewrite.tableoid, pg_rewrite.oid)
        JOIN pg_class view ON view.oid = ev_class
        WHERE (refclassid, refobjid) = (target.tableoid, target.oid) AND view.relkind = 'v'
        UNION ALL
        SELECT pronamespace, proname, pg_get_function_identity_arguments(pg_proc.oid), proowner, obj_description(pg_proc.oid, 'pg_proc')
        FROM pg_depend JOIN pg_proc ON (classid, objid) = (pg_proc.tableoid, pg_proc.oid)
        WHERE (refclassid, refobjid) = ('pg_type'::regclass, target.reltype) AND prorettype = target.reltype
    ) reader (schema, name, argument, owner, comment)
    JOIN pg_namespace ON pg_namespace.oid = schema
    WHERE target.oid = $1::oid AND owner = target.relowner AND starts_with(comment, $2)";

const FUNCTIONS_NAMED: &str = "
    SELECT count(*) FROM pg_proc JOIN pg_namespace ON pg_namespace.oid = pronamespace WHERE nspname = $1 AND proname = $2";

pub struct Reader {
    pub name: Name,
    /// A function's, with their names, as Postgres spells them.
    pub arguments: Option<String>,
    comment: String,
}

impl Reader {
    /// As `ALTER` and `DROP` would name it under this name.
    fn sql(&self, name: &Name) -> String {
        match &self.arguments {
            None => format!("VIEW {}", name.sql()),
            Some(arguments) => format!("FUNCTION {}({})", name.sql(), qualified(arguments)),
        }
    }
}

/// The other arguments' types are SQL's own words, which take no schema.
fn qualified(arguments: &str) -> String {
    arguments
        .replace(" text", " pg_catalog.text")
        .replace(" date", " pg_catalog.date")
}

/// A reader that the spec asks for.
struct Wanted {
    reader: Reader,
    /// What follows `CREATE`.
    definition: String,
}

impl Wanted {
    fn new(name: &Name, arguments: Option<String>, definition: String) -> Self {
        let digest = to_uuid(hash_cells([&Value::from(definition.as_str())]));
        let reader = Reader {
            name: name.clone(),
            arguments,
            comment: format!("{MARK}{digest}"),
        };
        Self { reader, definition }
    }

    fn function(name: &Name, arguments: String, target: &Relation, query: &str) -> Self {
        let definition = format!(
            "FUNCTION {}({}) RETURNS SETOF {} LANGUAGE sql STABLE PARALLEL SAFE AS {}",
            name.sql(),
            qualified(&arguments),
            target.name.sql(),
            literal(query)
        );
        Self::new(name, Some(arguments), definition)
    }
}

fn existing(db: &Db, target: &Relation) -> Result<Vec<Reader>> {
    let reader = |row: Texts| {
        let [schema, name, arguments, comment] = <[_; 4]>::try_from(row).ok()?;
        Some(Reader {
            name: Name {
                schema: schema?,
                name: name?,
            },
            arguments,
            comment: comment?,
        })
    };
    let rows = db.query(OURS, &[Some(&target.oid.to_string()), Some(MARK)])?;
    Ok(rows.into_iter().filter_map(reader).collect())
}

fn drop_each(db: &Db, readers: &[Reader]) -> Result<()> {
    (readers.iter()).try_for_each(|it| db.define(&format!("DROP {}", it.sql(&it.name))))
}

/// Gives those that it dropped.
pub fn drop_all(db: &Db, target: &Relation) -> Result<Vec<Reader>> {
    let readers = existing(db, target)?;
    drop_each(db, &readers).map(|()| readers)
}

/// Creates, moves or replaces the readers, and leaves those alone that are as they should be.
pub fn provide(
    db: &Db,
    binding: &Binding,
    target: &Relation,
    revisions: &Relation,
    names: Names,
) -> Result<()> {
    let intervals = Intervals::new(db, binding, target, names)?;
    let known_at = KnownAt {
        db,
        binding,
        target,
        revisions,
        intervals: &intervals,
        names,
    };
    let (mut existing, wanted) = (existing(db, target)?, wanted(&known_at)?);
    (wanted.iter()).try_for_each(|it| require_free(db, &it.reader, &existing))?;
    for Wanted { reader, definition } in wanted {
        let old = existing
            .iter()
            .position(|it| it.arguments == reader.arguments);
        let old = old.map(|it| existing.swap_remove(it));
        if let Some(old) = &old {
            db.relocate(|name| old.sql(name), &old.name, &reader.name)?;
            if old.comment == reader.comment {
                continue;
            }
            if reader.arguments.is_none() {
                follow_names(db, &reader.name, target)?;
            }
        }
        let (object, owner) = (reader.sql(&reader.name), db.role_sql(target.owner)?);
        let creation = old.map_or("CREATE", |_| "CREATE OR REPLACE");
        db.define(&format!("{creation} {definition}"))?;
        db.define(&format!("ALTER {object} OWNER TO {owner}"))?;
        db.define(&format!(
            "COMMENT ON {object} IS {}",
            literal(&reader.comment)
        ))?;
    }
    drop_each(db, &existing)
}

/// In an order in which they can be created.
fn wanted(known_at: &KnownAt<'_>) -> Result<Vec<Wanted>> {
    const CLOCK: &str = "timestamp with time zone";
    let KnownAt {
        db,
        binding,
        target,
        intervals,
        ..
    } = *known_at;
    let given = binding.spec.readers.given().cloned().unwrap_or_default();
    let suffix = binding
        .spec
        .layout
        .table_suffix
        .as_deref()
        .unwrap_or_default();
    let stem = (target.name.name.strip_suffix(suffix)).unwrap_or(&target.name.name);
    let name = |given: Option<String>, suffix| match given {
        Some(given) if given.contains('.') => db.place_for(&given),
        Some(given) => db.place_for(&format!("{}.{given}", target.name.schema_sql())),
        None => Ok(target.name.sibling(sql::fitted(stem, suffix))),
    };
    let current = name(given.current, "_current")?;
    let (as_of, known) = (
        name(given.as_of, "_as_of")?,
        name(given.known_at, "_known_at")?,
    );

    let columns = target
        .attributes
        .iter()
        .map(|it| format!("t.{}", quote(&it.field.name)));
    let view = format!(
        "VIEW {} WITH (security_invoker) AS SELECT {} FROM {} t WHERE {}",
        current.sql(),
        sql::list(columns),
        intervals.table(),
        intervals.is_live("t")
    );
    let mut wanted = vec![
        Wanted::new(&current, None, view),
        Wanted::function(&known, format!("clock {CLOCK}"), target, &known_at.query()?),
    ];
    let then = intervals.of(format!("{}($2)", known.sql()));
    for (ty, time) in time_arguments(binding) {
        for (rows, more) in [
            (intervals, String::new()),
            (&then, format!(", known_at {CLOCK}")),
        ] {
            let query = format!(
                "SELECT t.* FROM {} t WHERE {}",
                rows.table(),
                rows.holds("t", &time)
            );
            wanted.push(Wanted::function(
                &as_of,
                format!("as_of {ty}{more}"),
                target,
                &query,
            ));
        }
    }
    Ok(wanted)
}

/// Each time type has its own overload, since Postgres would convert in the session's zone. A bare literal
/// goes to the one for text, which Postgres prefers to all.
fn time_arguments(binding: &Binding) -> Vec<(&'static str, Instant)> {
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
    let namesakes = match reader.arguments {
        None => usize::from(db.named(name)?.is_some()),
        Some(_) => (db
            .numbers(FUNCTIONS_NAMED, &[Some(&name.schema), Some(&name.name)])?
            .pop())
        .unwrap_or(0),
    };
    let is_namesake =
        |it: &&Reader| it.name == *name && it.arguments.is_some() == reader.arguments.is_some();
    if namesakes <= ours.iter().filter(is_namesake).count() {
        return Ok(());
    }
    let message = format!(
        "{} exists, and is not one of the target's readers",
        db.display(name)
    );
    Err(Error::new(Code::UnsupportedRelation, message).hint(
        "Rename it, or give other names under readers: {current, as_of, known_at}. A reader belongs to the target's owner, and keeps its comment.",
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
