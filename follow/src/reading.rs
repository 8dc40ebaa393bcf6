//! Reading whole tables, as they stood at one place in the source's log.
//!
//! A temporary slot gives a snapshot together with its place. The rows are set aside at once, so that the source is
//! soon free of it. They are loaded when the stream has come to that place.

use std::cell::Cell;
use std::time::{Duration, Instant};

use scd2_core::data::stream::Stream;
use scd2_core::data::time::{Axis, Time, Zone};
use scd2_core::rules::load::Following;
use scd2_core::store::Access;
use scd2_core::{Code, Error, Result};
use scd2_pg_client::{Direct, Progress};
use scd2_pg_store::sql::{self, quote};

use crate::events::{Event, EventKind};
use crate::session::Session;
use crate::source::Description;
use crate::stream::{Lsn, Spool};
use crate::table::{Reason, Sighting};

const WORTH_TELLING: Duration = Duration::from_secs(5);

pub struct Reading {
    /// The commits before this place are in it, and no others.
    pub position: Lsn,
    clock: Time,
    /// A table that was altered while it was read is left for the next.
    tables: Vec<TableReading>,
    /// It lasts as long as this connection.
    temporary_slot: Option<(String, Direct)>,
}

struct TableReading {
    /// In the state's tables.
    position: usize,
    then: Option<Description>,
    rows: Spool,
}

impl Reading {
    pub fn is_empty(&self) -> bool {
        self.tables.is_empty()
    }

    /// For a reading that the slot does not start from.
    pub fn drop_slot(&mut self) {
        self.temporary_slot = None;
    }
}

fn parse_lsn(text: &str) -> Option<Lsn> {
    let (high, low) = text.split_once('/')?;
    Some(u64::from_str_radix(high, 16).ok()? << 32 | u64::from_str_radix(low, 16).ok()?)
}

impl Session<'_> {
    /// Reads the tables that are due. `tag` tells its slot from the last reading's, which may linger.
    pub fn read_tables(&mut self, tag: Time) -> Result<Reading> {
        let (mut connection, slot) = (self.source.replicate()?, format!("{}_{tag}", self.slot));
        let position = self.take_snapshot(&mut connection, &slot)?;
        let clock = self.source.clock()?;
        let then = self
            .source
            .survey_on(&mut connection, &self.slot, &self.sought())?;
        let mut tables = Vec::new();
        for (position, then) in then.tables.into_iter().enumerate() {
            let (table, mut rows) = (&self.state.tables[position], Spool::default());
            if table.reason_to_read(then.as_ref()).is_none() {
                continue;
            }
            if let Some(then) = then.as_ref().filter(|it| table.key_in(it).is_ok())
                && !self.read_rows(&mut connection, position, then, &mut rows)?
            {
                continue;
            }
            tables.push(TableReading {
                position,
                then,
                rows,
            });
        }
        self.source.run_on(&mut connection, "COMMIT")?;
        Ok(Reading {
            position,
            clock,
            tables,
            temporary_slot: Some((slot, connection)),
        })
    }

    fn take_snapshot(&self, connection: &mut Direct, slot: &str) -> Result<Lsn> {
        self.source.run_on(
            connection,
            "BEGIN READ ONLY ISOLATION LEVEL REPEATABLE READ",
        )?;
        let (started, has_told) = (Instant::now(), Cell::new(false));
        let while_waiting = || {
            if started.elapsed() > WORTH_TELLING && !has_told.replace(true) {
                self.tell(
                    EventKind::Waiting,
                    "waiting for the source's open transactions to end, to take a snapshot",
                );
            }
            self.observer.is_interrupted()
        };
        let create = format!(
            "CREATE_REPLICATION_SLOT {} TEMPORARY LOGICAL pgoutput USE_SNAPSHOT",
            quote(slot)
        );
        let row = connection
            .run(&create, &while_waiting)
            .map_err(|it| it.about("the source"))?
            .concat();
        let position = row.get(1).and_then(|it| parse_lsn(it.as_deref()?));
        position.ok_or_else(|| {
            Error::new(
                Code::CannotFollow,
                "the source gave no place for its snapshot",
            )
        })
    }

    /// Says whether the rows are the snapshot's. A table that has been truncated or rewritten since would seem empty.
    fn read_rows(
        &mut self,
        connection: &mut Direct,
        position: usize,
        then: &Description,
        rows: &mut Spool,
    ) -> Result<bool> {
        if then.membership.is_none() {
            return Ok(false);
        }
        let columns = sql::list(then.sent_columns().map(|it| quote(&it.name)));
        let only = if then.is_partitioned { "" } else { "ONLY" };
        let (observer, phase, mut count) =
            (self.observer.clone(), format!("reading {}", then.name), 0);
        self.source.run_on(connection, "SAVEPOINT unlocked")?;
        let select = format!("SELECT {columns} FROM {only} {}", then.name);
        let read = connection.each_row(&select, &|| observer.is_interrupted(), |cells| {
            count += 1;
            if count % 4096 == 0 {
                observer.progress(Progress {
                    phase: &phase,
                    rows: count,
                    share: None,
                });
            }
            rows.add_row(cells)
        });
        // The table is still locked.
        let is_unaltered = self.survey()?.tables[position].as_ref() == Some(then);
        match read {
            // The error has ended the temporary slot too.
            Err(error) if !is_unaltered => {
                return Err(error.about(&then.name).sqlstate("40001".to_owned()));
            }
            read => read.map_err(|it| it.about(&then.name))?,
        }
        // Holding one table's lock while waiting for the next could deadlock with a migration.
        self.source
            .run_on(connection, "ROLLBACK TO unlocked; RELEASE unlocked")?;
        Ok(is_unaltered)
    }

    /// The stream must have been stored up to the reading's place. If the reading still has its slot, that becomes
    /// the follower's, as the last step before the commit.
    pub fn store_reading(&mut self, reading: Reading) -> Result<()> {
        let events = self.store(|session| {
            let (time, mut events) = (
                Stream::instant_after(session.progress.last_commit, reading.clock),
                Vec::new(),
            );
            for table in reading.tables {
                session.load_reading(table, time, &mut events)?;
            }
            if let Some((temporary, _connection)) = &reading.temporary_slot {
                session.source.keep_slot(temporary, &session.slot)?;
            }
            let progress = &mut session.progress;
            (
                progress.position,
                progress.last_commit,
                progress.complete_at,
            ) = (Some(reading.position), time, time);
            Ok(events)
        })?;
        events.into_iter().for_each(self.report);
        Ok(())
    }

    fn load_reading(
        &mut self,
        TableReading {
            position,
            then,
            rows,
        }: TableReading,
        time: Time,
        events: &mut Vec<Event>,
    ) -> Result<()> {
        let mut table = self.state.tables[position].clone();
        let (label, sighting) = (self.label(&table), table.sight(then.as_ref()));
        let mut tell = |kind, message: &str| events.push(Event::about(kind, &label, message));
        let recalled = self
            .history
            .recall(&self.target(&table), None, Access::Own)?;
        let reason = match table.reason_to_read(then.as_ref()) {
            Some(Reason::First) if recalled.spec.is_some() => {
                Reason::Gap("it was not being followed".to_owned())
            }
            reason => reason.unwrap_or(Reason::Migration),
        };
        let note = match (&sighting, &then) {
            (Sighting::Fit(_), Some(then)) => {
                let migration = self.fit_to(&mut table, then, &recalled.fields)?;
                if let Some(event) = self.carry_out(&table, migration, time)? {
                    events.push(event);
                }
                let note = self.explain(&reason, time);
                if matches!(reason, Reason::Gap(_) | Reason::Incomplete) {
                    events.push(Event::about(EventKind::Gap, &label, &note));
                }
                Some(note)
            }
            _ if table.sighting.is_none() => {
                let message =
                    format!("{label}: its table was dropped or altered before it could be read");
                return Err(Error::new(Code::CannotFollow, message).hint("Run the command again."));
            }
            (Sighting::Unfit(cause), _) => {
                tell(
                    EventKind::Paused,
                    &format!("it is not followed for now, since {cause}"),
                );
                None
            }
            _ if table.sighting == Some(Sighting::Absent) => None,
            _ => {
                tell(
                    EventKind::Paused,
                    "its table was dropped, so every key is closed; a new table of that name will be followed",
                );
                Some("the table was dropped".to_owned())
            }
        };
        if note.is_some() {
            self.history.set_note(note)?;
            let loaded = self.apply(
                &table,
                table.load(table.rows(rows)?, Following::Reading, time),
            )?;
            self.history.set_note(None)?;
            let again = if reason == Reason::First {
                ""
            } else {
                " again"
            };
            let opening = format!(
                "read {}.{}{again}: ",
                table.sought.schema, table.sought.name
            );
            events.push(Event::counted(
                EventKind::Read,
                &label,
                &opening,
                loaded.counts,
            ));
        }
        (table.takes_changes, table.due) = (matches!(sighting, Sighting::Fit(_)), None);
        table.sighting = Some(sighting);
        self.state.tables[position] = table;
        Ok(())
    }

    /// The note that a reading's load gets.
    fn explain(&self, reason: &Reason, time: Time) -> String {
        let until = Axis::TIMESTAMPTZ.sql_text(time, &Zone::UTC);
        match reason {
            Reason::First => "the first copy".to_owned(),
            Reason::Spec => "read again for a new spec".to_owned(),
            Reason::Migration => "read again after a migration".to_owned(),
            Reason::Incomplete => format!(
                "a gap until {until}: a key that had no open version was changed, and a large value of it was not sent"
            ),
            Reason::Gap(cause) => {
                format!("a gap until {until}: {cause}, so only the differences are known")
            }
        }
    }
}
