//! The table of the event log, which follows the target's columns.

use scd2_core::Result;
use scd2_core::binding::Log;

use super::{EVENTS, Ledger};
use crate::cells::Columns;
use crate::pg::Relation;
use crate::{schema, sql};

impl Ledger {
    pub fn event_log(&self) -> Result<Option<Relation>> {
        self.family.open(EVENTS, self.owner)
    }

    /// Gives the log the columns that it needs. Says whether it is new, and so has no index yet.
    pub fn provide_event_log(&self, columns: &Columns<'_>, log: &Log) -> Result<bool> {
        let Some(relation) = self.event_log()? else {
            let definitions = sql::list(
                log.columns
                    .iter()
                    .map(|&column| schema::definition(columns, column)),
            );
            self.family.create(
                EVENTS,
                &definitions,
                self.owner,
                "every change row loaded, from which late ones are spliced in",
            )?;
            // Without this, a publication of all tables would refuse its deletes.
            self.spi.define(&format!(
                "ALTER TABLE {} REPLICA IDENTITY FULL",
                self.family.member(EVENTS).sql()
            ))?;
            return Ok(true);
        };
        let stored = |column: usize| relation.attribute(&columns.binding.columns[column].name);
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

    pub fn index_event_log(&self, columns: &Columns<'_>) -> Result<()> {
        self.spi.define(&format!(
            "CREATE INDEX ON {} ({})",
            self.family.member(EVENTS).sql(),
            schema::column_list(columns.binding, &columns.binding.key)
        ))
    }
}
