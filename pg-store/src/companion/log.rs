//! The table of the event log or the notes, which follows the target's columns.

use scd2_core::Result;
use scd2_core::binding::{Binding, Log, NewName};
use scd2_core::revisions::Side;
use scd2_core::spec::Input;
use scd2_core::store::Names;

use super::family::{EVENTS, Family, NOTES};
use super::format::ROW_NUMBER;
use crate::columns::{Columns, column_list};
use crate::schema::{self, Alteration};
use crate::session::{Db, Relation};
use crate::sql::{self, quote};

fn suffix(binding: &Binding) -> &'static str {
    if binding.spec.input == Input::Changes {
        EVENTS
    } else {
        NOTES
    }
}

impl Family {
    pub fn log(&self, binding: &Binding) -> Result<Option<Relation>> {
        self.open(suffix(binding))
    }

    /// It awaits [`index_log`].
    pub fn create_log(&self, columns: &Columns, log: &Log) -> Result<Relation> {
        let definitions = sql::list(log.columns.iter().map(|&column| columns.definition(column)));
        let purpose = match log.event {
            Some(_) => "every change row loaded, from which late ones are spliced in",
            None => "what the loads know of a key, and its versions do not say",
        };
        let suffix = suffix(&columns.binding);
        self.create(
            suffix,
            &format!("{definitions}, {ROW_NUMBER} bigint NOT NULL"),
            purpose,
        )?;
        self.db.reopen(&self.member(suffix))
    }

    /// Adds and retypes its columns.
    pub fn fit_log(&self, columns: &Columns, relation: Relation, names: Names) -> Result<Relation> {
        let (binding, mut alterations) = (&columns.binding, Vec::new());
        for &column in binding.log.iter().flat_map(|it| &it.columns) {
            let Some(name) = names.in_companions(binding, column) else {
                continue;
            };
            let ty = &columns.types[column];
            match relation.attribute(name) {
                None => alterations.push(Alteration::Add(name.to_owned(), ty.clone())),
                Some(stored) if stored.declaration == ty.declaration => {}
                Some(_) => alterations.push(Alteration::Retype(name.to_owned(), ty.clone())),
            }
        }
        schema::alter(&self.db, relation, &alterations, binding.spec.zone_name())
    }

    /// The companions that have the target's columns.
    pub fn with_columns(&self, binding: &Binding) -> Result<Vec<Relation>> {
        let all = [
            self.log(binding)?,
            self.revisions(Side::Target)?,
            self.revisions(Side::Log)?,
        ];
        Ok(all.into_iter().flatten().collect())
    }

    /// A column that the target lost, and now gets again, starts empty in the companions too.
    pub fn drop_returning_columns(&self, binding: &Binding) -> Result<()> {
        for column in (0..binding.width).filter(|&it| binding.logged_name(it).is_none()) {
            let mut tables = vec![self.revisions(Side::Target)?];
            // Otherwise the log's column of that name is a source's, which the target does not store.
            if binding.log.iter().any(|log| log.columns.contains(&column)) {
                tables.extend([self.log(binding)?, self.revisions(Side::Log)?]);
            }
            let name = &binding.columns[column].name;
            (tables.iter().flatten()).try_for_each(|it| self.drop_stale(it, name))?;
        }
        Ok(())
    }

    fn drop_stale(&self, table: &Relation, name: &str) -> Result<()> {
        let drop = || format!("ALTER TABLE {} DROP {}", table.name.sql(), quote(name));
        table
            .attribute(name)
            .map_or(Ok(()), |_| self.db.define(&drop()))
    }

    pub fn rename_columns(&self, binding: &Binding, renames: &[NewName]) -> Result<()> {
        for NewName { from, to } in renames.iter().filter(|it| it.from != it.to) {
            for table in self.with_columns(binding)? {
                if table.attribute(from).is_some() {
                    self.drop_stale(&table, to)?;
                    self.db.rename_column(&table, from, to)?;
                }
            }
        }
        Ok(())
    }
}

pub fn index_log(db: &Db, binding: &Binding, log: &Relation) -> Result<()> {
    // A feed looks up a key's newest rows.
    let time = binding.event_log().map(|(log, _)| log.time);
    let (log, key) = (
        log.name.sql(),
        column_list(binding, &[&binding.key, time.as_slice()].concat()),
    );
    db.define(&format!(
        "ALTER TABLE {log} ADD PRIMARY KEY ({ROW_NUMBER}); CREATE INDEX ON {log} ({key})"
    ))
}
