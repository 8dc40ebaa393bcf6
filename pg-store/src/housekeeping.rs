//! Calls that concern whole relations: joining dimensions, dropping one, and locking several.

use scd2_core::engine::Join;
use scd2_core::rules::load::followed;
use scd2_core::spec::JoinSpec;
use scd2_core::store::{Access, Ledger};
use scd2_core::{Code, Error, Result, Spec};
use serde::Serialize;

use crate::companion::PgLedger;
use crate::session::{Db, Driver, Kind, Mode, Name};
use crate::store::PgStore;
use crate::target::{self, Lock};
use crate::{joins, readers, views};

/// Creates or replaces a view that joins histories.
pub fn join(driver: &(impl Driver + Clone), view: &str, spec: &str) -> Result<()> {
    let spec = JoinSpec::parse(spec)?;
    let mut stores = Vec::from_iter(spec.dimensions().map(|it| PgStore::new(driver.clone(), it)));
    let join = Join::bind(&spec, &mut stores)?;
    let targets: Vec<_> = stores.iter().map(PgStore::target).collect::<Result<_>>()?;
    joins::provide(&driver.session(Mode::Writing), view, &join, &targets)
}

/// Takes the locks of several loads, in the one order that every caller does. Each target comes with its spec.
pub fn lock_in_order(driver: &impl Driver, targets: &[(&str, Option<Spec>)]) -> Result<()> {
    let (db, mut places) = (driver.session(Mode::Writing), Vec::new());
    for (name, spec) in targets {
        let place = target::place(&db, name, spec.as_ref()).map_err(|it| it.about(name))?;
        places.push((place.schema, place.name, name, spec));
    }
    places.sort_by(|a, b| (&a.0, &a.1).cmp(&(&b.0, &b.1)));
    for (_, _, name, spec) in places {
        target::find(
            &db,
            name,
            spec.as_ref(),
            Access::Write,
            Lock::AgainstWriters,
        )
        .map_err(|it| it.about(name))?;
    }
    Ok(())
}

/// What is left of the views on a table, once its own are set aside.
const OTHER_VIEWS: &str = "
    SELECT string_agg(DISTINCT ev_class::regclass::text, ', ')
    FROM pg_depend JOIN pg_rewrite ON (classid, objid) = (pg_rewrite.tableoid, pg_rewrite.oid)
    WHERE (refclassid, refobjid) = ('pg_class'::regclass, $1::oid) AND ev_class <> refobjid";

/// A row of `scd2_drop`.
#[derive(Serialize)]
pub struct Dropped {
    kind: &'static str,
    name: String,
}

impl Dropped {
    fn new(db: &Db, kind: &'static str, name: &Name) -> Self {
        Self {
            kind,
            name: db.display(name),
        }
    }
}

/// Drops a dimension with its readers and companions, or else the companions that a dropped table of that name left.
pub fn drop_dimension(driver: &impl Driver, name: &str) -> Result<Vec<Dropped>> {
    let db = driver.session(Mode::Writing);
    let (place, relation) = target::find(&db, name, None, Access::Write, Lock::AgainstWriters)?;
    let ledger = relation
        .as_ref()
        .map(|it| PgLedger::find(&db, it.oid))
        .transpose()?
        .flatten();
    let (mut dropped, mut families) = (Vec::new(), PgLedger::left_behind(&db, &place)?);
    if let Some((target, ledger)) = relation.as_ref().zip(ledger) {
        if ledger.is_followed() {
            return Err(followed("be dropped"));
        }
        for reader in readers::drop_all(&db, target)? {
            dropped.push(match reader.arguments {
                None => Dropped::new(&db, "view", &reader.name),
                Some(arguments) => Dropped {
                    kind: "function",
                    name: format!("{}({arguments})", db.display(&reader.name)),
                },
            });
        }
        let spec = ledger
            .head()
            .remembered
            .spec
            .as_deref()
            .map(Spec::parse)
            .transpose()?;
        let view = spec.and_then(|it| views::view_name(&it, target));
        if let Some(view) = view
            .map(|it| db.named(&it))
            .transpose()?
            .flatten()
            .filter(|it| it.kind == Kind::View)
        {
            db.define(&format!("DROP VIEW {}", view.name.sql()))?;
            dropped.push(Dropped::new(&db, "view", &view.name));
        }
        if let Some(others) = db.value(OTHER_VIEWS, &[Some(&target.oid.to_string())])? {
            let error = Error::new(
                Code::UnsupportedRelation,
                format!("it is still used by {others}"),
            );
            return Err(error.hint("Drop those views first."));
        }
        db.define(&format!("DROP TABLE {}", place.sql()))?;
        dropped.push(Dropped::new(&db, "table", &place));
        families.push(ledger.family);
    } else if families.is_empty() {
        let error = Error::new(Code::NotRegistered, "it is not a dimension");
        return Err(relation.map_or_else(target::absent, |_| error.hint("Use DROP TABLE.")));
    }
    for family in families {
        dropped.extend(
            family
                .drop_members()?
                .iter()
                .map(|it| Dropped::new(&db, "table", it)),
        );
    }
    Ok(dropped)
}
