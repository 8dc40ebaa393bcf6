//! Views of a target: the one that `layout.table_suffix` keeps, and those that a wider column must get past.

use scd2_core::binding::{Binding, SchemaChange};
use scd2_core::data::caller::CAST;
use scd2_core::{Code, Error, Result, Spec};

use crate::columns::column_list;
use crate::joins;
use crate::session::{Db, Kind, Name, Relation};
use crate::sql::{self, quote};

/// A row of `dependent_views.sql`.
pub struct View {
    name: String,
    pub drop: String,
    create: String,
    query: String,
    rest: String,
    with_expressions: Option<String>,
    refresh: Option<String>,
}

impl View {
    pub fn restore(&self, db: &Db) -> Result<()> {
        let query = db.respell(&self.query, &self.name)?;
        db.define(&format!("{} {query} {}", self.create, self.rest))?;
        // These cannot be respelled, and on `search_path` a planted function might fit the wider column better.
        self.with_expressions
            .iter()
            .try_for_each(|sql| db.run(sql))?;
        self.refresh.iter().try_for_each(|sql| db.define(sql))
    }
}

/// Postgres retypes no column that a view uses, so such views are dropped first and made again afterwards.
pub fn dependent_views(db: &Db, table: &Relation, columns: &[String]) -> Result<Vec<View>> {
    let mut views = Vec::new();
    let params = [
        table.oid.to_string(),
        serde_json::Value::from(columns).to_string(),
    ];
    for view in db.query(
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
                .hint(format!("Change the column's type yourself, or give the source's column the old one with {CAST}."))
        })?;
        views.push(View {
            name,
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
pub fn provide_view(db: &Db, binding: &Binding, target: &Relation) -> Result<()> {
    let Some((name, interval)) = view_name(&binding.spec, target).zip(binding.spec.view_interval())
    else {
        return Ok(());
    };
    let (start, end) = (interval.start, interval.end);
    let stored = binding
        .target_columns()
        .iter()
        .map(|column| column.name.as_str());
    let mut wanted: Vec<&str> = stored.chain([start]).chain(end).collect();
    let existing = db.open_named(&name)?;
    if let Some(view) = &existing {
        if view.kind != Kind::View {
            return Err(Error::new(
                Code::UnsupportedRelation,
                format!("{} exists, and is not a view", db.display(&name)),
            )
            .hint("Rename it, or leave out layout.table_suffix."));
        }
        // An older release's view has its owner's rights, and so would pass by the table's row security.
        let is_invoker = "SELECT EXISTS (SELECT FROM pg_options_to_table(reloptions) WHERE option_name = 'security_invoker' AND option_value::bool) FROM pg_class WHERE oid = $1::oid";
        if target.has_row_security
            && db.answer(is_invoker, &[Some(&view.oid.to_string())])? == Some(false)
        {
            db.define(&format!("ALTER VIEW {} SET (security_invoker)", name.sql()))?;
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
    let options = match existing {
        Some(_) => db.value(options, &[Some(&name.sql())])?.unwrap_or_default(),
        None => "WITH (security_invoker)".to_owned(),
    };
    db.define(&format!(
        "CREATE OR REPLACE VIEW {} {options} AS SELECT {} FROM {}",
        name.sql(),
        sql::list(wanted.iter().map(select)),
        target.name.sql()
    ))?;
    if existing.is_none() {
        db.define(&format!(
            "ALTER VIEW {} OWNER TO {}",
            name.sql(),
            db.role_sql(target.owner)?
        ))?;
    }
    Ok(())
}

pub fn view_name(spec: &Spec, target: &Relation) -> Option<Name> {
    let plain = target
        .name
        .name
        .strip_suffix(spec.layout.table_suffix.as_ref()?)?;
    Some(target.name.sibling(plain.to_owned()))
}

/// Renames a column of the target's joins, and of the view that `layout.table_suffix` keeps.
pub fn rename_in_views(
    db: &Db,
    binding: &Binding,
    target: &Relation,
    from: &str,
    to: &str,
) -> Result<()> {
    joins::follow_rename(db, target, from, to)?;
    let view = view_name(&binding.spec, target)
        .map(|name| db.open_named(&name))
        .transpose()?
        .flatten();
    match view.filter(|it| {
        it.kind == Kind::View && it.attribute(from).is_some() && it.attribute(to).is_none()
    }) {
        Some(view) => db.rename_column(&view, from, to),
        None => Ok(()),
    }
}
