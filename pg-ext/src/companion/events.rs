//! The table of the event log or the notes, which follows the target's columns.

use scd2_core::Result;
use scd2_core::binding::{Binding, Log};
use scd2_core::spec::Input;

use super::{EVENTS, Ledger, NOTES};
use crate::cells::Columns;
use crate::pg::Relation;
use crate::sql::quote;
use crate::{schema, sql};

fn suffix(binding: &Binding) -> &'static str {
    if binding.spec.input == Input::Changes {
        EVENTS
    } else {
        NOTES
    }
}

impl Ledger {
    pub fn event_log(&self, binding: &Binding) -> Result<Option<Relation>> {
        self.family.open(suffix(binding), self.owner)
    }

    /// Gives the log the columns that it needs. Says whether it is new, and so has no index yet.
    pub fn provide_event_log(&self, columns: &Columns<'_>, log: &Log) -> Result<bool> {
        let binding = columns.binding;
        let Some(relation) = self.event_log(binding)? else {
            let definitions = sql::list(
                log.columns
                    .iter()
                    .map(|&column| schema::definition(columns, column)),
            );
            let purpose = match log.event {
                Some(_) => "every change row loaded, from which late ones are spliced in",
                None => "what the loads know of a key, and its versions do not say",
            };
            self.family
                .create(suffix(binding), &definitions, self.owner, purpose)?;
            // Without this, a publication of all tables would refuse its deletes.
            self.spi.define(&format!(
                "ALTER TABLE {} REPLICA IDENTITY FULL",
                self.family.member(suffix(binding)).sql()
            ))?;
            return Ok(true);
        };
        // A column that the target lost, and now gets again, starts empty here too.
        for &column in log
            .columns
            .iter()
            .filter(|&&it| binding.logged_name(it).is_none())
        {
            self.drop_stale(&relation, &binding.columns[column].name)?;
        }
        let relation = schema::open(&relation.name)?;
        let stored = |column: usize| relation.attribute(&binding.columns[column].name);
        let (kept, added): (Vec<usize>, Vec<usize>) = log
            .columns
            .iter()
            .partition(|&&column| stored(column).is_some());
        let retyped: Vec<usize> = kept
            .into_iter()
            .filter(|&column| {
                stored(column)
                    .is_some_and(|it| it.declaration() != columns.types[column].declaration())
            })
            .collect();
        schema::alter(columns, relation, &added, &retyped).map(|_| false)
    }

    fn drop_stale(&self, log: &Relation, name: &str) -> Result<()> {
        match log.attribute(name) {
            Some(_) => self.spi.define(&format!(
                "ALTER TABLE {} DROP {}",
                log.name.sql(),
                quote(name)
            )),
            None => Ok(()),
        }
    }

    /// Renames the log's columns, from and to.
    pub fn rename_logged<'a>(
        &self,
        binding: &Binding,
        renames: impl Iterator<Item = (&'a String, &'a String)>,
    ) -> Result<()> {
        for (from, to) in renames.filter(|(from, to)| from != to) {
            if let Some(log) = self
                .event_log(binding)?
                .filter(|log| log.attribute(from).is_some())
            {
                self.drop_stale(&log, to)?;
                schema::rename_column(&log, from, to)?;
            }
        }
        Ok(())
    }

    pub fn index_event_log(&self, columns: &Columns<'_>) -> Result<()> {
        self.spi.define(&format!(
            "CREATE INDEX ON {} ({})",
            self.family.member(suffix(columns.binding)).sql(),
            schema::column_list(columns.binding, &columns.binding.key)
        ))
    }
}
