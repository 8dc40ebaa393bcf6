//! The table of the event log or the notes, which follows the target's columns.

use scd2_core::Result;
use scd2_core::binding::{Binding, Log};
use scd2_core::spec::Input;

use super::family::{EVENTS, Family, NOTES};
use super::format::ROW_NUMBER;
use crate::columns::{Columns, column_list};
use crate::schema;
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

    /// The log, with the columns that it needs, and whether it is new and awaits [`index_log`].
    pub fn provide_log(&self, columns: &Columns, log: &Log) -> Result<(Relation, bool)> {
        let binding = &columns.binding;
        if let Some(relation) = self.log(binding)? {
            return Ok((self.fit_log(columns, log, relation)?, false));
        }
        let definitions = sql::list(log.columns.iter().map(|&column| columns.definition(column)));
        let purpose = match log.event {
            Some(_) => "every change row loaded, from which late ones are spliced in",
            None => "what the loads know of a key, and its versions do not say",
        };
        self.create(
            suffix(binding),
            &format!("{definitions}, {ROW_NUMBER} bigint NOT NULL"),
            purpose,
        )?;
        Ok((self.db.reopen(&self.member(suffix(binding)))?, true))
    }

    pub fn fit_log(&self, columns: &Columns, log: &Log, relation: Relation) -> Result<Relation> {
        let binding = &columns.binding;
        // A column that the target lost, and now gets again, starts empty here too.
        for &column in log
            .columns
            .iter()
            .filter(|&&it| binding.logged_name(it).is_none())
        {
            self.drop_stale(&relation, &binding.columns[column].name)?;
        }
        let relation = self.db.reopen(&relation.name)?;
        let stored = |column: usize| relation.attribute(&binding.columns[column].name);
        let (mut retyped, added): (Vec<usize>, Vec<usize>) = log
            .columns
            .iter()
            .partition(|&&column| stored(column).is_some());
        retyped.retain(|&column| {
            stored(column).is_some_and(|it| it.declaration != columns.types[column].declaration)
        });
        schema::alter(&self.db, columns, relation, &added, &retyped)
    }

    fn drop_stale(&self, log: &Relation, name: &str) -> Result<()> {
        match log.attribute(name) {
            Some(_) => self.db.define(&format!(
                "ALTER TABLE {} DROP {}",
                log.name.sql(),
                quote(name)
            )),
            None => Ok(()),
        }
    }

    /// Renames the log's columns, from and to.
    pub fn rename_logged(&self, binding: &Binding, renames: &[(String, String)]) -> Result<()> {
        for (from, to) in renames.iter().filter(|(from, to)| from != to) {
            if let Some(log) = self
                .log(binding)?
                .filter(|log| log.attribute(from).is_some())
            {
                self.drop_stale(&log, to)?;
                self.db.rename_column(&log, from, to)?;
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
