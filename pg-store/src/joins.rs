//! The views that `scd2_join` makes, and how they follow their dimensions.

use scd2_core::binding::Binding;
use scd2_core::data::hash::{hash_cells, to_uuid};
use scd2_core::engine::{Join, Part};
use scd2_core::store::Names;
use scd2_core::{Code, Error, Result, SqlType, Value};
use serde::{Deserialize, Serialize};

use crate::intervals::Intervals;
use crate::join_query::JoinQuery;
use crate::session::{Db, Oid, Relation};
use crate::sql::{self, literal};

/// The notes in a view's definition, each with its table. See [`Note`].
const NOTES: &str = r"
    SELECT replace(part[2], '''''', '''') = $2::oid::regclass::text, part[1] FROM regexp_matches(
        pg_get_viewdef($1::oid), $$'scd2 join: ([^']*)'::text, '((?:[^']|'')*)'::regclass$$, 'g') part";

const VIEWS_OF: &str = "
    SELECT DISTINCT ev_class FROM pg_depend JOIN pg_rewrite ON (classid, objid) = (pg_rewrite.tableoid, pg_rewrite.oid)
    WHERE (refclassid, refobjid) = ('pg_class'::regclass, $1::oid)";

/// The statements that give a view its grants and comment again, each with the column that it needs.
const BELONGINGS: &str = "
    SELECT format('GRANT %s %s ON %s TO %s %s', privilege_type, '(' || quote_ident(name) || ')', $1::oid::regclass,
                  CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END), name
    FROM (SELECT NULL, relacl FROM pg_class WHERE oid = $1::oid UNION ALL SELECT attname, attacl FROM pg_attribute WHERE attrelid = $1::oid) acl (name, acl), aclexplode(acl)
    UNION ALL SELECT format('COMMENT ON VIEW %s IS %L', $1::oid::regclass, obj_description($1::oid, 'pg_class')), NULL";

/// What a join relies on in one of its dimensions. It stands in the view's query beside the table's `regclass`, where
/// it outlasts a rename, a dump and a comment. A field may be added, with a default, but never changed.
#[derive(Serialize, Deserialize)]
struct Note {
    /// A digest of the whole query.
    query: String,
    /// See [`layout`].
    layout: String,
    /// The positions of the view's columns that are called as the table's are.
    columns: Vec<usize>,
}

/// All of a view's, or only those on one table.
fn notes(db: &Db, view: Oid, table: Option<Oid>) -> Result<Vec<Note>> {
    let oids = [view, table.unwrap_or_default()].map(|it| it.to_string());
    let mut rows = db.query(NOTES, &[Some(&oids[0]), Some(&oids[1])])?;
    rows.retain(|row| table.is_none() || row[0].as_deref() == Some("t"));
    Ok(rows
        .iter()
        .filter_map(|row| serde_json::from_str(row[1].as_ref()?).ok())
        .collect())
}

fn digest(text: &str) -> String {
    to_uuid(hash_cells([&Value::from(text)]))
}

/// How a target says that a version is open or a tombstone, and which zone its times are in.
fn layout(binding: &Binding) -> String {
    let tombstone = binding
        .marks
        .is_deleted
        .map(|it| binding.flag_values(it).yes);
    digest(&serde_json::json!([binding.open_from, tombstone, binding.spec.zone_name()]).to_string())
}

/// Creates or replaces the view. `targets` are the tables of the join's parts.
pub fn provide(db: &Db, view: &str, join: &Join, targets: &[&Relation]) -> Result<()> {
    join.outputs
        .iter()
        .try_for_each(|it| sql::require_fitting(&it.name))?;
    let parts = || join.parts.iter().zip(targets);
    let intervals =
        parts().map(|(part, target)| Intervals::new(db, &part.binding, target, Names::AsFound));
    let query = JoinQuery::new(join, &intervals.collect::<Result<Vec<_>>>()?).sql();
    let note = |(position, (part, target)): (usize, (&Part, &&Relation))| {
        let own = (0..)
            .zip(&join.outputs)
            .filter(|(_, it)| it.column.part == position && !it.has_alias);
        let note = Note {
            query: digest(&query),
            layout: layout(&part.binding),
            columns: own.map(|it| it.0).collect(),
        };
        let [note, table] = [
            format!("scd2 join: {}", serde_json::json!(note)),
            target.name.sql(),
        ]
        .map(|it| literal(&it));
        format!("{note}::pg_catalog.text, {table}::pg_catalog.regclass")
    };
    // The planner folds this away.
    let noted = format!(
        "pg_catalog.num_nulls({}) IS NOT NULL",
        sql::list(parts().enumerate().map(note))
    );
    let name = db
        .resolve(view)?
        .map_or_else(|| db.place_for(view), |it| Ok(it.name))?;
    db.reserve(&name)?;
    let mut belongings = Vec::new();
    if let Some(old) = db.open_named(&name)? {
        let note = notes(db, old.oid, None)?.pop().ok_or_else(|| {
            let message = format!("{} exists, and is not a join", db.display(&name));
            Error::new(Code::UnsupportedRelation, message)
                .hint("Drop it, or give the join another name.")
        })?;
        // A view can be replaced only by one with the same columns.
        if !has_columns(&old, join) {
            belongings = db.query(BELONGINGS, &[Some(&old.oid.to_string())])?;
            db.define(&format!("DROP VIEW {}", name.sql()))?;
        } else if note.query == digest(&query)
            && targets
                .iter()
                .all(|it| notes(db, old.oid, Some(it.oid)).is_ok_and(|it| !it.is_empty()))
        {
            return Ok(());
        }
    }
    db.define(&format!(
        "CREATE OR REPLACE VIEW {} WITH (security_invoker) AS {query} AND {noted}",
        name.sql()
    ))?;
    let view = db.reopen(&name)?;
    belongings.retain(|row| {
        row[1]
            .as_ref()
            .is_none_or(|column| view.attribute(column).is_some())
    });
    (belongings.iter().flat_map(|row| &row[0])).try_for_each(|it| db.define(it))
}

fn has_columns(view: &Relation, join: &Join) -> bool {
    let (time, flag) = (&join.time_type, &SqlType::Boolean);
    let outputs = join
        .outputs
        .iter()
        .map(|it| (&*it.name, &it.column.field.ty));
    let wanted = outputs.chain(Join::BOOKKEEPING.into_iter().zip([time, time, flag]));
    wanted.eq(view
        .attributes
        .iter()
        .map(|it| (&*it.field.name, &it.field.ty)))
}

/// The caller's joins that read a table. Another role's view must not be able to hold up a load.
fn reading(db: &Db, target: &Relation) -> Result<Vec<(Relation, Vec<Note>)>> {
    let mut joins = Vec::new();
    for oid in db.numbers(VIEWS_OF, &[Some(&target.oid.to_string())])? {
        if let Some(view) = db.listing(oid)?
            && db.acts_as(view.owner)?
        {
            joins.extend(db.open(oid)?.zip(Some(notes(db, oid, Some(target.oid))?)));
        }
    }
    Ok(joins)
}

/// Gives a column's new name to the joins that show it under its old one.
pub fn follow_rename(db: &Db, target: &Relation, from: &str, to: &str) -> Result<()> {
    for (view, notes) in reading(db, target)? {
        let position = view.attributes.iter().position(|it| it.field.name == from);
        let shows_it = position.is_some_and(|at| notes.iter().any(|it| it.columns.contains(&at)));
        if shows_it && view.attribute(to).is_none() {
            db.rename_column(&view, from, to)?;
        }
    }
    Ok(())
}

/// Fails if a join would misread the target as this binding stores it.
pub fn require_unaffected(db: &Db, binding: &Binding, target: &Relation) -> Result<()> {
    for (view, notes) in reading(db, target)? {
        if notes.iter().any(|it| it.layout != layout(binding)) {
            let message = format!(
                "the join {} relies on the target's open end, tombstones and time zone",
                db.display(&view.name)
            );
            return Err(Error::new(Code::SpecChanged, message)
                .hint("Drop the view, make this change, and then join again."));
        }
    }
    Ok(())
}
