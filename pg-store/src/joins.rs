//! The views that `scd2_join` makes, and how they follow their dimensions.

use scd2_core::binding::Binding;
use scd2_core::data::hash::{hash_cells, to_uuid};
use scd2_core::engine::Join;
use scd2_core::store::Names;
use scd2_core::{Code, Error, Result, SqlType, Value};
use serde::{Deserialize, Serialize};

use crate::intervals::Intervals;
use crate::join_query::JoinQuery;
use crate::session::{Db, Relation};
use crate::sql::{self, literal};

/// Begins a join's comment, which goes on with its [`Notes`].
const MARK: &str = "scd2: a join, ";

/// The joins that read a table, with their comments.
const READING: &str = "
    SELECT DISTINCT ev_class, obj_description(ev_class, 'pg_class')
    FROM pg_depend JOIN pg_rewrite ON (classid, objid) = (pg_rewrite.tableoid, pg_rewrite.oid)
    WHERE (refclassid, refobjid) = ('pg_class'::regclass, $1::oid) AND starts_with(obj_description(ev_class, 'pg_class'), $2)";

const GRANTS: &str = "
    SELECT format('GRANT %s ON %s TO %s %s', privilege_type, oid::regclass,
                  CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END)
    FROM pg_class, aclexplode(relacl) WHERE oid = $1::oid";

/// It is stored, so a field may be added, with a default, but never changed.
#[derive(Serialize, Deserialize)]
struct Notes {
    /// Of its definition.
    digest: String,
    /// For each column that has no name of its own, the table that it is from.
    origins: Vec<Option<String>>,
    /// Each table, with the [`layout`] that the query relies on.
    layouts: Vec<(String, String)>,
}

fn notes(comment: Option<&str>) -> Option<Notes> {
    serde_json::from_str(comment?.strip_prefix(MARK)?).ok()
}

/// How a target says that a version is open or a tombstone, and which zone its times are in.
fn layout(binding: &Binding) -> String {
    let tombstone = binding
        .marks
        .is_deleted
        .map(|it| binding.flag_values(it).yes);
    serde_json::json!([binding.open_from, tombstone, binding.spec.zone_name()]).to_string()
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
    let origins = join
        .outputs
        .iter()
        .map(|it| (!it.has_alias).then(|| targets[it.column.part].name.sql()));
    let new = Notes {
        digest: to_uuid(hash_cells([&Value::from(query.as_str())])),
        origins: origins.collect(),
        layouts: parts()
            .map(|(part, target)| (target.name.sql(), layout(&part.binding)))
            .collect(),
    };
    let name = db
        .resolve(view)?
        .map_or_else(|| db.place_for(view), |it| Ok(it.name))?;
    db.reserve(&name)?;
    let mut grants = Vec::new();
    if let Some(old) = db.open_named(&name)? {
        let oid = old.oid.to_string();
        let comment = db.value("SELECT obj_description($1::oid, 'pg_class')", &[Some(&oid)])?;
        let old_notes = notes(comment.as_deref()).ok_or_else(|| {
            let message = format!("{} exists, and is not a join", db.display(&name));
            Error::new(Code::UnsupportedRelation, message)
                .hint("Drop it, or give the join another name.")
        })?;
        if old_notes.digest == new.digest && has_columns(&old, join) {
            return Ok(());
        }
        // A view can be replaced only by one with the same columns.
        if !has_columns(&old, join) {
            grants = db.query(GRANTS, &[Some(&oid)])?.concat();
            db.define(&format!("DROP VIEW {}", name.sql()))?;
        }
    }
    let (view, comment) = (
        name.sql(),
        literal(&format!("{MARK}{}", serde_json::json!(new))),
    );
    db.define(&format!(
        "CREATE OR REPLACE VIEW {view} WITH (security_invoker) AS {query}"
    ))?;
    db.define(&format!("COMMENT ON VIEW {view} IS {comment}"))?;
    grants.iter().flatten().try_for_each(|it| db.define(it))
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

fn reading(db: &Db, target: &Relation) -> Result<Vec<(Relation, Notes)>> {
    let mut joins = Vec::new();
    for row in db.query(READING, &[Some(&target.oid.to_string()), Some(MARK)])? {
        let oid = row[0]
            .as_ref()
            .and_then(|it| it.parse().ok())
            .unwrap_or_default();
        // Another role's view must not be able to hold up a load.
        if let Some(view) = db.listing(oid)?
            && db.acts_as(view.owner)?
        {
            joins.extend(db.open(oid)?.zip(notes(row[1].as_deref())));
        }
    }
    Ok(joins)
}

/// Gives a column's new name to the joins that show it under its old one.
pub fn follow_rename(db: &Db, target: &Relation, from: &str, to: &str) -> Result<()> {
    for (view, notes) in reading(db, target)? {
        let mut columns = view.attributes.iter().zip(notes.origins);
        let shows_it =
            columns.any(|(it, origin)| it.field.name == from && origin == Some(target.name.sql()));
        if shows_it && view.attribute(to).is_none() {
            db.rename_column(&view, from, to)?;
        }
    }
    Ok(())
}

/// Fails if a join would misread the target as this binding stores it.
pub fn require_unaffected(db: &Db, binding: &Binding, target: &Relation) -> Result<()> {
    let (table, now) = (target.name.sql(), layout(binding));
    for (view, notes) in reading(db, target)? {
        if notes.layouts.iter().any(|it| it.0 == table && it.1 != now) {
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
