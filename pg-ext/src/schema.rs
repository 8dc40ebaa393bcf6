//! The DDL that a load may need: a new target, new and wider columns, and the view of `table_suffix`.

use scd2_core::binding::{Binding, Rename, SchemaChange};
use scd2_core::spec::NullKeys;
use scd2_core::{Code, Error, Result};

use crate::cells::Columns;
use crate::citus::{self, Spread};
use crate::pg::{self, Kind, Name, Relation, Spi};
use crate::sequence::Sequence;
use crate::sql::{self, quote};

const SPI: Spi = Spi::Writing;

pub fn open(name: &Name) -> Result<Relation> {
    name.relation().and_then(Relation::open).ok_or_else(|| {
        Error::new(
            Code::UnknownRelation,
            format!("{} was dropped as it was created", name.display()),
        )
    })
}

pub fn definition(columns: &Columns<'_>, column: usize) -> String {
    format!(
        "{} {}",
        quote(&columns.binding.columns[column].name),
        columns.types[column].declaration()
    )
}

pub fn column_list(binding: &Binding, columns: &[usize]) -> String {
    sql::list(binding.names(columns).iter().map(|name| quote(name)))
}

/// Creates the table alone. [`complete_target`] adds the rest once it is filled, which is faster.
pub fn create_target(name: &Name, columns: &Columns<'_>, source: &Relation) -> Result<Relation> {
    let binding = columns.binding;
    let define = |column| match binding
        .source_name(0, column)
        .and_then(|name| source.attribute(name))
    {
        Some(brought) => format!(
            "{} {}",
            quote(&binding.columns[column].name),
            brought.declaration()
        ),
        // Adding the primary key would otherwise read the whole table to find that out.
        None if Some(column) == binding.primary_key() => definition(columns, column) + " NOT NULL",
        None => definition(columns, column),
    };
    // The free space lets a version be closed within its page, with no write to any index.
    SPI.define(&format!(
        "CREATE TABLE {} ({}) WITH (fillfactor = 90)",
        name.sql(),
        sql::list((0..binding.width).map(define))
    ))?;
    citus::follow_source(binding, &open(name)?, source)?;
    open(name)
}

/// No index covers `valid_to` or `is_current`, so that closing a version can be a heap-only update.
pub fn complete_target(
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
        let spread = Spread::of(SPI, target)?.map(|it| format!(", {}", quote(&it.column)));
        SPI.define(&format!(
            "ALTER TABLE {table} ADD PRIMARY KEY ({id}{})",
            spread.unwrap_or_default()
        ))?;
        default.map_or(Ok(()), |default| SPI.define(&default))?;
    }
    SPI.define(&format!(
        "CREATE UNIQUE INDEX ON {table} ({})",
        column_list(binding, &binding.address())
    ))?;
    if binding.primary_key().is_none() {
        provide_replica_identity(binding, target)?;
    }
    binding.parent.as_ref().map_or(Ok(()), |parent| {
        SPI.define(&format!(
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
fn provide_replica_identity(binding: &Binding, target: &Relation) -> Result<()> {
    let table = target.name.sql();
    let newest =
        "SELECT max(indexrelid) FROM pg_index WHERE indrelid = $1::regclass AND indisunique";
    let index = SPI
        .value(newest, &[Some(&table)])?
        .and_then(|oid| Name::of(oid.parse::<u32>().ok()?.into()))
        .filter(|_| {
            binding.spec.null_keys == NullKeys::Error && binding.marks.record_source.is_none()
        });
    let Some((index, _)) = index else {
        return SPI.define(&format!("ALTER TABLE {table} REPLICA IDENTITY FULL"));
    };
    SPI.define(&format!(
        "ALTER TABLE {table} {}; ALTER TABLE {table} REPLICA IDENTITY USING INDEX {}; COMMENT ON INDEX {} IS '{IDENTITY}'",
        alter_each(binding, &binding.address(), "SET NOT NULL"),
        quote(&index.name),
        index.sql()
    ))
}

/// Takes back what [`provide_replica_identity`] asked of the key.
fn admit_null_keys(binding: &Binding, target: &Relation) -> Result<()> {
    let table = target.name.sql();
    let ours = "SELECT true FROM pg_index
                WHERE indrelid = $1::regclass AND indisreplident AND obj_description(indexrelid, 'pg_class') = $2";
    if SPI.value(ours, &[Some(&table), Some(IDENTITY)])?.is_none() {
        return Ok(());
    }
    SPI.define(&format!(
        "ALTER TABLE {table} REPLICA IDENTITY FULL; ALTER TABLE {table} {}",
        alter_each(binding, &binding.key, "DROP NOT NULL")
    ))
}

pub fn rename_column(relation: &Relation, from: &str, to: &str) -> Result<()> {
    SPI.define(&format!(
        "ALTER TABLE {} RENAME {} TO {}",
        relation.name.sql(),
        quote(from),
        quote(to)
    ))
}

/// Renames a column of the view that `layout.table_suffix` keeps, if there is one.
pub fn rename_in_view(binding: &Binding, target: &Relation, from: &str, to: &str) -> Result<()> {
    let plain = binding
        .spec
        .layout
        .table_suffix
        .as_ref()
        .and_then(|suffix| target.name.name.strip_suffix(suffix));
    let view =
        plain.and_then(|plain| Relation::open(target.name.sibling(plain.to_owned()).relation()?));
    match view.filter(|it| {
        it.kind == Kind::View && it.attribute(from).is_some() && it.attribute(to).is_none()
    }) {
        Some(view) => rename_column(&view, from, to),
        None => Ok(()),
    }
}

/// Renames, adds and widens columns as the binding asks.
pub fn alter_target(columns: &Columns<'_>, mut target: Relation) -> Result<Relation> {
    for Rename {
        name,
        stored,
        known,
    } in &columns.binding.renames
    {
        if stored != name && target.attribute(stored).is_some() {
            rename_column(&target, stored, name)?;
            target = open(&target.name)?;
        }
        rename_in_view(columns.binding, &target, known, name)?;
    }
    if columns.binding.spec.null_keys == NullKeys::Allow {
        admit_null_keys(columns.binding, &target)?;
    }
    let changed = |change| {
        (0..columns.binding.width)
            .filter(move |&column| columns.binding.columns[column].change == Some(change))
    };
    alter(
        columns,
        target,
        &changed(SchemaChange::Add).collect::<Vec<_>>(),
        &changed(SchemaChange::Widen).collect::<Vec<_>>(),
    )
}

pub fn alter(
    columns: &Columns<'_>,
    table: Relation,
    added: &[usize],
    retyped: &[usize],
) -> Result<Relation> {
    if added.is_empty() && retyped.is_empty() {
        return Ok(table);
    }
    let retype = |&column: &usize| {
        let (name, ty) = (
            quote(&columns.binding.columns[column].name),
            &columns.types[column],
        );
        format!(
            "ALTER {name} TYPE {} USING {name}::{}",
            ty.declaration(),
            ty.cast_name()
        )
    };
    let actions = added
        .iter()
        .map(|&column| format!("ADD {}", definition(columns, column)))
        .chain(retyped.iter().map(retype));
    let alter = format!("ALTER TABLE {} {}", table.name.sql(), sql::list(actions));
    let views = dependent_views(&table, &columns.binding.names(retyped))?;
    views
        .iter()
        .rev()
        .try_for_each(|view| SPI.define(&view.drop))?;
    // Stored values are converted as the source's would be.
    pg::with_pinned_formats(columns.zone, || SPI.define(&alter))?;
    views.iter().try_for_each(View::restore)?;
    open(&table.name)
}

/// A row of `dependent_views.sql`.
struct View {
    drop: String,
    create: String,
    query: String,
    rest: String,
    with_expressions: Option<String>,
    refresh: Option<String>,
}

impl View {
    fn restore(&self) -> Result<()> {
        let query = pg::respelled(&self.query);
        SPI.define(&format!("{} {query} {}", self.create, self.rest))?;
        // These cannot be respelled, and on `search_path` a planted function might fit the wider column better.
        self.with_expressions
            .iter()
            .try_for_each(|sql| SPI.run(sql))?;
        self.refresh.iter().try_for_each(|sql| SPI.define(sql))
    }
}

/// Postgres retypes no column that a view uses, so such views are dropped first and made again afterwards.
fn dependent_views(table: &Relation, columns: &[String]) -> Result<Vec<View>> {
    let mut views = Vec::new();
    let params = [
        table.oid.to_u32().to_string(),
        serde_json::Value::from(columns).to_string(),
    ];
    for view in SPI.query(
        include_str!("dependent_views.sql"),
        &[Some(&params[0]), Some(&params[1])],
    )? {
        let Ok(
            [
                Some(name),
                Some(drop),
                Some(create),
                Some(query),
                rest,
                with_expressions,
                refresh,
            ],
        ) = <[_; 7]>::try_from(view)
        else {
            continue;
        };
        let rest = rest.ok_or_else(|| {
            Error::new(Code::TypeMismatch, format!("column \"{}\" must be widened, but view {name} uses it and cannot be made again", columns.join("\", \"")))
                .hint("Widen the column yourself, or cast the source's column back in a view.")
        })?;
        views.push(View {
            drop,
            create,
            query,
            rest,
            with_expressions,
            refresh,
        });
    }
    Ok(views)
}

/// Under `layout.table_suffix`: creates the view, or gives it the table's new columns.
pub fn provide_view(binding: &Binding, target: &Relation) -> Result<()> {
    let (Some(suffix), Some((start, end))) = (
        &binding.spec.layout.table_suffix,
        binding.spec.view_interval(),
    ) else {
        return Ok(());
    };
    let Some(name) = target
        .name
        .name
        .strip_suffix(suffix)
        .map(|plain| target.name.sibling(plain.to_owned()))
    else {
        return Ok(());
    };
    let stored = binding
        .target_columns()
        .iter()
        .map(|column| column.name.as_str());
    let mut wanted: Vec<&str> = stored.chain([start]).chain(end).collect();
    let existing = name.relation().and_then(Relation::open);
    if let Some(view) = &existing {
        if view.kind != Kind::View {
            return Err(Error::new(
                Code::UnsupportedRelation,
                format!("{} exists, and is not a view", name.display()),
            )
            .hint("Rename it, or leave out layout.table_suffix."));
        }
        let has_grown = binding
            .target_columns()
            .iter()
            .any(|column| column.change == Some(SchemaChange::Add));
        if !has_grown
            || view
                .attributes
                .iter()
                .any(|it| !wanted.contains(&it.field.name.as_str()))
        {
            return Ok(());
        }
        // A view can only gain columns at its end.
        wanted.sort_by_key(|name| {
            view.attributes
                .iter()
                .position(|it| it.field.name == *name)
                .unwrap_or(usize::MAX)
        });
    }
    let time = quote(&binding.columns[binding.marks.valid_from].name);
    let select = |name: &&str| match *name {
        _ if *name == start => format!("{time} AS {}", quote(name)),
        _ if Some(*name) == end => format!(
            "pg_catalog.lead({time}) OVER (PARTITION BY {} ORDER BY {time}) AS {}",
            column_list(binding, &binding.key),
            quote(name)
        ),
        _ => quote(name),
    };
    // Replacing a view would otherwise clear its options, `security_invoker` among them.
    let options = "SELECT 'WITH (' || array_to_string(reloptions, ', ') || ')' FROM pg_class WHERE oid = to_regclass($1)";
    SPI.define(&format!(
        "CREATE OR REPLACE VIEW {} {} AS SELECT {} FROM {}",
        name.sql(),
        SPI.value(options, &[Some(&name.sql())])?
            .unwrap_or_default(),
        sql::list(wanted.iter().map(select)),
        target.name.sql()
    ))?;
    if existing.is_none() {
        SPI.define(&format!(
            "ALTER VIEW {} OWNER TO {}",
            name.sql(),
            pg::role_sql(target.owner)
        ))?;
    }
    Ok(())
}
