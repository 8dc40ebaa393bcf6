//! The tables of revisions, which follow the columns of the target and of its log.

use scd2_core::Result;
use scd2_core::binding::{Binding, RevisionColumns};
use scd2_core::revisions::Side;
use scd2_core::store::Names;

use super::family::{Family, LOG_REVISIONS, REVISIONS};
use crate::schema::{self, Alteration};
use crate::session::{Attribute, Relation};
use crate::sql::{self, quote};

pub const BATCH: &str = "scd2_revision_batch";
pub const ACTION: &str = "scd2_revision_action";
pub const START: &str = "scd2_revision_start";
pub(super) const NUMBER: &str = "scd2_revision_number";
/// A call is a row among the target's revisions, so that a reader needs no other table. Only calls have these two.
pub const FINISHED_AT: &str = "scd2_revision_finished_at";
pub(super) const LOAD_ID: &str = "scd2_revision_load_id";
const FINGERPRINT: &str = "scd2_revision_fingerprint";

pub(super) fn suffix(side: Side) -> &'static str {
    match side {
        Side::Target => REVISIONS,
        Side::Log => LOG_REVISIONS,
    }
}

/// The columns that one table's revisions are to have.
pub struct Followed<'a> {
    side: Side,
    /// Each with its name in the revisions.
    columns: Vec<(&'a str, &'a Attribute)>,
    key: Vec<&'a str>,
    start: &'a str,
    /// Those that nearly every revision has a value in.
    usual: Vec<&'a str>,
}

impl<'a> Followed<'a> {
    pub fn target(binding: &'a Binding, target: &'a Relation, names: Names) -> Self {
        let name = |column: usize| names.in_companions(binding, column);
        let stored = target.attributes.iter().take(binding.width).enumerate();
        let stored = stored.filter(|(_, it)| !it.field.generated);
        let marks = &binding.marks;
        let usual = marks
            .is_current
            .iter()
            .chain(&binding.key)
            .chain([&marks.valid_from]);
        Self {
            side: Side::Target,
            columns: stored
                .filter_map(|(column, it)| Some((name(column)?, it)))
                .collect(),
            key: binding.key.iter().filter_map(|&it| name(it)).collect(),
            start: name(marks.valid_from).unwrap_or_default(),
            usual: usual.filter_map(|&it| name(it)).collect(),
        }
    }

    pub fn log(binding: &'a Binding, log: &'a Relation, names: Names) -> Self {
        let name = |column: usize| names.in_companions(binding, column);
        let columns = log.attributes.iter().map(|it| (it.field.name.as_str(), it));
        Self {
            side: Side::Log,
            columns: columns.filter(|it| it.0 != super::ROW_NUMBER).collect(),
            key: binding.key.iter().filter_map(|&it| name(it)).collect(),
            start: (binding.log.as_ref())
                .and_then(|it| name(it.time))
                .unwrap_or_default(),
            usual: Vec::new(),
        }
    }

    /// With [`START`], which has the start's type.
    fn all(&self) -> impl Iterator<Item = (&'a str, &'a Attribute)> {
        let start = self.columns.iter().find(|it| it.0 == self.start);
        (start.map(|it| (START, it.1)).into_iter()).chain(self.columns.iter().copied())
    }
}

impl Family {
    pub fn revisions(&self, side: Side) -> Result<Option<Relation>> {
        match self.open(suffix(side))? {
            Some(found) if found.attribute(BATCH).is_none() => Err(self.impostor(suffix(side))),
            found => Ok(found),
        }
    }

    /// The revisions as they are, or else new.
    pub fn provide_revisions(&self, followed: &Followed<'_>) -> Result<Relation> {
        if let Some(found) = self.revisions(followed.side)? {
            return Ok(found);
        }
        let (db, name) = (&self.db, self.member(suffix(followed.side)));
        // In this order the usual revision has no padding, which saves a tenth of its space.
        let mut columns = Vec::from_iter(followed.all());
        let place = |name: &str| followed.usual.iter().position(|it| *it == name);
        columns.sort_by_key(|it| (it.0 != START, place(it.0).unwrap_or(usize::MAX)));
        let mut definitions = vec![format!("{BATCH} integer"), format!("{NUMBER} integer")];
        for (name, it) in columns {
            definitions.push(format!(
                "{} {}",
                quote(name),
                db.describe(it.ty)?.declaration
            ));
            if name == START {
                definitions.extend([
                    format!("{FINGERPRINT} integer"),
                    format!("{ACTION} smallint"),
                ]);
            }
        }
        let purpose = match followed.side {
            Side::Target => {
                definitions.push(format!(
                    "{LOAD_ID} bigint, {FINISHED_AT} pg_catalog.timestamptz"
                ));
                "what each call did to each version"
            }
            Side::Log => "what it takes to undo the latest loads in the event log or the notes",
        };
        definitions.push(format!("PRIMARY KEY ({BATCH}, {NUMBER})"));
        self.create(suffix(followed.side), &sql::list(definitions), purpose)?;
        let (table, key) = (
            name.sql(),
            sql::list(followed.key.iter().map(|it| quote(it))),
        );
        db.define(&format!("CREATE INDEX ON {table} ({key})"))?;
        if followed.side == Side::Target {
            db.define(&format!(
                "CREATE INDEX ON {table} ({FINISHED_AT}, {BATCH}) WHERE {FINISHED_AT} IS NOT NULL"
            ))?;
        }
        db.reopen(&name)
    }

    /// Adds and retypes columns. After a load it drops those that the table has lost, and their values with them.
    pub fn fit_revisions(
        &self,
        followed: &Followed<'_>,
        names: Names,
        zone: &str,
    ) -> Result<Relation> {
        let (db, table) = (&self.db, self.provide_revisions(followed)?);
        let mut alterations = Vec::new();
        for (name, wanted) in followed.all() {
            let stored = table.attribute(name);
            if stored.is_some_and(|it| it.ty == wanted.ty) {
                continue;
            }
            let (name, ty) = (name.to_owned(), db.describe(wanted.ty)?);
            alterations.push(match stored {
                None => Alteration::Add(name, ty),
                Some(_) => Alteration::Retype(name, ty),
            });
        }
        let is_lost = |name: &&String| {
            !name.starts_with(RevisionColumns::PREFIX)
                && followed.columns.iter().all(|it| it.0 != *name)
        };
        let lost = table
            .attributes
            .iter()
            .map(|it| &it.field.name)
            .filter(is_lost);
        alterations.extend(
            lost.filter(|_| names == Names::AsBound)
                .cloned()
                .map(Alteration::Drop),
        );
        schema::alter(db, table, &alterations, zone)
    }

    pub fn drop_revisions(&self) -> Result<()> {
        for side in Side::BOTH {
            if let Some(table) = self.revisions(side)? {
                self.db
                    .define(&format!("DROP TABLE {}", table.name.sql()))?;
            }
        }
        Ok(())
    }
}
