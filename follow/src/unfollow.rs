//! Letting go of some tables, or of the source. The history stays.

use std::sync::Arc;

use scd2_core::{Code, Error, Result};
use scd2_pg_client::{Client, Observer};
use scd2_pg_store::sql;

use crate::events::{Event, EventKind, Report};
use crate::request::{Place, Unfollow};
use crate::session::{IfAbsent, Session, nothing_follows};

impl Unfollow {
    pub fn run(&self, observer: &Arc<dyn Observer>, report: Report<'_>) -> Result<()> {
        let place = &self.place;
        let mut history = Client::connect_to_last(&place.db, observer.clone())?;
        let row = history.on_follower(&place.into, |it| it.read())?;
        if !self.tables.is_empty() && self.leave_slot {
            let error = Error::new(
                Code::InvalidArgument,
                "a table cannot be let go of without its source",
            );
            return Err(error.hint("Leave out the tables, or `--leave-slot`."));
        }
        // A dimension may have been copied without its follower.
        if self.leave_slot || (row.is_none() && self.tables.is_empty()) {
            if forget(&mut history, place, report)? == 0 && row.is_none() {
                return Err(nothing_follows(place));
            }
            if let Some(slot) = row.map(|it| it.slot) {
                report(Event::new(
                    EventKind::Left,
                    format!(
                        "slot {slot} is left; unless another history follows it, run on the source: SELECT pg_drop_replication_slot('{slot}'); DROP PUBLICATION {slot}"
                    ),
                ));
            }
            return Ok(());
        }
        let mut session = Session::open(place, IfAbsent::Refuse, observer, report)?;
        if !self.tables.is_empty() && session.let_go(&self.tables)? {
            return Ok(());
        }
        session.remove()?;
        session.tell(
            EventKind::Unfollowed,
            format!("dropped slot and publication {}", session.slot),
        );
        Ok(())
    }
}

fn released(label: &str) -> Event {
    Event::about(EventKind::Unfollowed, label, "no longer followed")
}

/// Drops the follower's table, and frees its dimensions. Says how many those were.
fn forget(history: &mut Client, place: &Place, report: Report<'_>) -> Result<usize> {
    let labels = history.together(|history| {
        let (schema, followed) = history.on_follower(&place.into, |it| {
            it.drop_table()?;
            Ok((it.schema().to_owned(), it.followed()?))
        })?;
        let release = |name: &String| {
            history.stop_following(&sql::qualified(&schema, name))?;
            Ok(format!("{schema}.{name}"))
        };
        followed.iter().map(release).collect::<Result<Vec<_>>>()
    })?;
    labels.iter().for_each(|it| report(released(it)));
    Ok(labels.len())
}

impl Session<'_> {
    /// The source comes first, so that no slot is left which nothing knows of.
    pub fn remove(&mut self) -> Result<()> {
        self.source.drop_slot(&self.slot)?;
        self.source.drop_publication(&self.slot)?;
        forget(&mut self.history, self.place, self.report).map(drop)
    }

    /// Stops following these tables, unless they are all that there are. Says whether it did.
    fn let_go(&mut self, names: &[String]) -> Result<bool> {
        let (survey, mut positions) = (self.survey()?, Vec::new());
        for name in names {
            let given = self.source.resolve(name)?;
            positions.push(self.find_table(&given, &survey).ok_or_else(|| {
                Error::new(
                    Code::NotRegistered,
                    format!("{name} is not followed into {}", self.place.into),
                )
            })?);
        }
        positions.sort_unstable();
        positions.dedup();
        if positions.len() == self.state.tables.len() {
            return Ok(false);
        }
        let gone = Vec::from_iter(
            positions
                .into_iter()
                .rev()
                .map(|it| self.state.tables.remove(it)),
        );
        self.store(|session| {
            let targets = Vec::from_iter(gone.iter().map(|it| session.target(it)));
            targets
                .iter()
                .try_for_each(|it| session.history.stop_following(it).map(drop))
        })?;
        gone.iter()
            .rev()
            .for_each(|it| (self.report)(released(&self.label(it))));
        let survey = self.survey()?;
        match survey.publication {
            Some(_) => self.publish(&survey).map(|_| true),
            None => Ok(true),
        }
    }
}
