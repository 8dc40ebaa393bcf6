//! Finds a fact table, and matches its columns to the dimension.

use super::PgFacts;
use crate::companion::PgLedger;
use crate::fact_column::{FactColumn, column_id};
use crate::intervals::{Instant, Intervals};
use crate::session::{Attribute, Codec, Db, Item, Kind, Relation, TypeId};
use crate::sql::{self, quote};
use crate::tables::PgTables;
use scd2_core::binding::{self};
use scd2_core::data::error::nearest;
use scd2_core::spec::{Early, LinkSpec};
use scd2_core::store::{Ledger, Names};
use scd2_core::{Code, Error, Result, SqlType};

impl<'t, C: Codec> PgFacts<'t, C> {
    pub(crate) fn open(tables: &'t PgTables<C>, name: &str, spec: &LinkSpec) -> Result<Self> {
        let (db, binding, target) = (
            &tables.typed.db,
            &*tables.typed.columns.binding,
            tables.target()?,
        );
        let (relation, intervals) = (
            find(db, name)?,
            Intervals::new(db, binding, target, Names::AsFound)?,
        );
        let (mut key, mut key_items, mut read) = (Vec::new(), Vec::new(), Vec::new());
        for (part, &column) in binding.key.iter().enumerate() {
            let ours = attribute(
                &relation,
                spec.key.get(part).unwrap_or(&binding.columns[column].name),
            )?;
            let (theirs, facts) = intervals.stored(column);
            require_alike(ours, theirs)?;
            // The dimension's type and collation say which keys are equal. Numbers compare as they are.
            let is_cast =
                ours.is_domain || (ours.ty.oid != theirs.ty.oid && !ours.field.ty.is_number());
            let mut value = format!("f.{}", quote(&ours.field.name));
            if is_cast {
                value = format!(
                    "{value}::{}",
                    if ours.field.ty.is_number() {
                        db.describe(ours.ty)?.cast_name
                    } else {
                        facts.cast_name.clone()
                    }
                );
            }
            if ours.ty.collation != theirs.ty.collation && theirs.ty.collation != 0 {
                let named = facts.declaration.rsplit_once(" COLLATE ");
                value += &format!(" COLLATE {}", named.map_or("pg_catalog.default", |it| it.1));
            }
            let brought = match ours.field.ty.is_number() {
                true => ours.ty,
                false => TypeId {
                    typmod: -1,
                    ..theirs.ty
                },
            };
            key_items.push(if brought.fits(theirs.ty) {
                Item::Column(column)
            } else {
                Item::Assigned(column, brought)
            });
            key.push(value);
            read.push(&ours.field.name);
        }
        let time = (spec.time.as_ref().map(|name| attribute(&relation, name))).transpose()?;
        read.extend(time.map(|it| &it.field.name));
        let time = time.map(|ours| {
            let (ty, start) = (
                ours.field.ty.clone(),
                intervals.stored(binding.marks.valid_from).0,
            );
            let fits = if start.field.ty.is_integer() {
                ty.is_integer()
            } else {
                ty.is_calendar()
            };
            let sql = format!("f.{}", quote(&ours.field.name));
            fits.then_some(Instant { sql, ty })
                .ok_or_else(|| mismatch(ours, start))
        });
        let (time, id) = (
            time.transpose()?,
            binding.marks.version_id.unwrap_or_default(),
        );
        // A fact that is itself a dimension has columns that its own loads write.
        let ledger = db
            .acts_as(relation.owner)?
            .then(|| PgLedger::find(db, relation.oid));
        let ledger = ledger.transpose()?.flatten();
        let shape = ledger
            .as_ref()
            .and_then(|it| it.head().remembered.state.shape.as_ref());
        let column = match attribute(&relation, &spec.column) {
            Ok(ours)
                if read.contains(&&ours.field.name)
                    || ours.field.generated
                    || shape.is_some_and(|it| it.column(&ours.field.name).is_some()) =>
            {
                let message = format!("the fact's column \"{}\" has another job", ours.field.name);
                return Err(Error::new(Code::InvalidSpec, message)
                    .hint("Name a column of its own for the surrogate key."));
            }
            Ok(ours) => {
                require_alike(ours, intervals.stored(id).0).map(|()| ours.field.name.clone())?
            }
            Err(error) if error.code != Code::UnknownColumn => return Err(error),
            Err(_) => add_column(
                db,
                &relation,
                &spec.column,
                &intervals.stored(id).1.declaration,
            )?,
        };
        let column = FactColumn::open(db, relation.oid, column)?;
        let mut parts = vec![target.oid.to_string(), column.id.clone()];
        for name in read {
            parts.push(column_id(db, relation.oid, name)?);
        }
        Ok(Self {
            identity: parts.join(" "),
            search: Default::default(),
            takes_first: spec.early == Early::First,
            tables,
            relation,
            intervals,
            key,
            key_items,
            time,
            column,
            id,
        })
    }
}

fn find(db: &Db, name: &str) -> Result<Relation> {
    let unknown = || {
        Error::new(
            Code::UnknownRelation,
            format!("fact table {name} does not exist"),
        )
        .hint("Check its name, and search_path.")
    };
    let found = db.resolve(name)?.ok_or_else(unknown)?;
    if !matches!(found.kind, Kind::Table | Kind::Partitioned) {
        return Err(Error::new(Code::UnsupportedRelation, format!("{name} is not a table"))
            .hint("Facts are in a plain or partitioned table. The fact comes first, then the dimension."));
    }
    let may = "SELECT has_any_column_privilege($1::oid, 'SELECT') AND has_any_column_privilege($1::oid, 'UPDATE')";
    if db.answer(may, &[Some(&found.oid.to_string())])? == Some(false) {
        return Err(Error::new(
            Code::NotPermitted,
            format!("permission denied for fact table {name}"),
        )
        .hint("Have SELECT and UPDATE granted on it."));
    }
    db.open(found.oid)?.ok_or_else(unknown)
}

fn attribute<'r>(fact: &'r Relation, name: &str) -> Result<&'r Attribute> {
    let names = fact.attributes.iter().map(|it| it.field.name.as_str());
    let found = binding::find(name, names.clone())?.map(|it| &fact.attributes[it]);
    found.ok_or_else(|| {
        let error = Error::new(
            Code::UnknownColumn,
            format!("the fact table has no column \"{name}\""),
        );
        let hint = nearest(name, names).map(|near| format!("Did you mean \"{near}\"?"));
        hint.into_iter().fold(error, Error::hint)
    })
}

fn require_alike(ours: &Attribute, theirs: &Attribute) -> Result<()> {
    let (a, b) = (&ours.field.ty, &theirs.field.ty);
    let is_text = |ty: &SqlType| ty.is_text() || ty.is_citext();
    if ours.ty.oid == theirs.ty.oid
        || (a.is_number() && b.is_number())
        || (is_text(a) && is_text(b))
    {
        return Ok(());
    }
    Err(mismatch(ours, theirs))
}

fn mismatch(ours: &Attribute, theirs: &Attribute) -> Error {
    let (ours, theirs) = (&ours.field, &theirs.field);
    let message = format!(
        "the fact's column \"{}\" is {}, and the dimension's \"{}\" is {}",
        ours.name, ours.ty, theirs.name, theirs.ty
    );
    Error::new(Code::TypeMismatch, message)
        .hint("Name another column, or give them types that can be compared.")
}

fn add_column(db: &Db, fact: &Relation, name: &str, declaration: &str) -> Result<String> {
    sql::require_fitting(name)?;
    db.define(&format!(
        "ALTER TABLE {} ADD {} {declaration}",
        fact.name.sql(),
        quote(name)
    ))?;
    Ok(name.to_owned())
}
