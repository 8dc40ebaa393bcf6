//! A follower, for as long as its connections last.

use std::sync::Arc;

use scd2_core::{Code, Error, Result};
use scd2_pg_client::{Client, Observer};
use scd2_pg_store::follower::{FollowerRow, Progress};
use scd2_pg_store::session::Oid;
use scd2_pg_store::sql;
use serde::{Deserialize, Serialize};

use crate::events::{Event, EventKind, Report};
use crate::request::Place;
use crate::source::{Identity, Sought, Source, Survey};
use crate::table::{Sighting, Table};

const FORMAT: u32 = 1;

/// What a follower remembers. It is stored as JSON, so a field may be added, with a default, but never changed.
#[derive(Clone, Serialize, Deserialize)]
pub struct State {
    format: u32,
    pub source: Identity,
    /// The one that the slot was made with.
    pub publication: Option<Oid>,
    pub tables: Vec<Table>,
}

impl State {
    pub fn read(row: &FollowerRow) -> Result<Self> {
        let state = serde_json::from_str::<Self>(&row.state).ok();
        state.filter(|it| it.format == FORMAT).ok_or_else(|| {
            let message = "the follower's state is damaged, or from a newer scd2";
            Error::new(Code::UntrustedCompanion, message).hint("Upgrade scd2.")
        })
    }

    /// A table is remembered only once it has been read, so one that cannot be stored is not there to stop the rest.
    fn to_json(&self) -> String {
        let mut saved = self.clone();
        saved.tables.retain(|it| it.sighting.is_some());
        serde_json::json!(saved).to_string()
    }
}

/// Whether to begin following, where nothing does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IfAbsent {
    Create,
    Refuse,
}

/// After any error it is dropped, since its state may be ahead of what was stored.
pub struct Session<'a> {
    pub place: &'a Place,
    pub observer: Arc<dyn Observer>,
    pub report: Report<'a>,
    pub history: Client,
    pub source: Source,
    /// The history's.
    pub schema: String,
    /// The name of the slot, and of the publication.
    pub slot: String,
    pub state: State,
    pub progress: Progress,
    /// See [`FollowerRow::session`].
    number: i64,
}

pub fn nothing_follows(place: &Place) -> Error {
    Error::new(
        Code::NotRegistered,
        format!("nothing follows into {}", place.into),
    )
    .hint("Check `--into` and `--db`. To begin, name the tables to follow.")
}

/// A slot's name has only these characters, and its stem says whose it is.
fn slot_stem(schema: &str) -> String {
    let plain = |it: char| {
        if it.is_ascii_alphanumeric() {
            it.to_ascii_lowercase()
        } else {
            '_'
        }
    };
    format!(
        "scd2_{}",
        String::from_iter(schema.chars().take(24).map(plain))
    )
}

/// Following the wrong source, or taking another history's changes, could never be put right.
fn require_own(place: &Place, row: &FollowerRow, source: &Identity) -> Result<()> {
    let (into, slot, own) = (&place.into, &row.slot, State::read(row)?.source);
    if row.is_copy {
        let message = format!("{into} is a copy of the history that slot {slot} was made for");
        return Err(Error::new(Code::CannotFollow, message).hint(format!(
            "If the original still follows, unfollow the copy with `--leave-slot`. If the history has moved here, run UPDATE {into}.scd2_follower SET home = NULL."
        )));
    }
    if own != *source {
        let message = format!(
            "{into} follows database {} of system {}, and this is {} of {}",
            own.database, own.system, source.database, source.system
        );
        return Err(Error::new(Code::CannotFollow, message).hint(
            "Check `--source-db`. If the source has moved or been upgraded, unfollow with `--leave-slot`, and follow again: the history is kept.",
        ));
    }
    Ok(())
}

impl<'a> Session<'a> {
    /// Fails if another follower has the schema.
    pub fn open(
        place: &'a Place,
        if_absent: IfAbsent,
        observer: &Arc<dyn Observer>,
        report: Report<'a>,
    ) -> Result<Self> {
        let mut history = Client::connect_to_last(&place.db, observer.clone())?;
        let (schema, row) =
            history.on_follower(&place.into, |it| Ok((it.schema().to_owned(), it.read()?)))?;
        if row.is_none() && if_absent == IfAbsent::Refuse {
            return Err(nothing_follows(place));
        }
        let mut source = Source::connect(place.source(), observer.clone())?;
        if row.is_none() {
            source.require_fit()?;
        }
        let identity = source.identify()?;
        let new = State {
            format: FORMAT,
            source: identity.clone(),
            publication: None,
            tables: Vec::new(),
        };
        let row = match row {
            Some(row) => Some(row),
            None => history.on_follower(&place.into, |it| {
                it.create(&slot_stem(&schema), &new.to_json())
                    .and_then(|()| it.read())
            })?,
        };
        let row = row.ok_or_else(|| nothing_follows(place))?;
        require_own(place, &row, &identity)?;
        if !source.lock(&row.slot)? {
            let message = format!("another follower is running for {}", place.into);
            return Err(Error::new(Code::ConcurrentLoad, message)
                .hint("Stop it first. One follower can take any number of tables."));
        }
        let claimed = history.on_follower(&place.into, |it| it.claim())?;
        let row = claimed
            .filter(|it| it.slot == row.slot)
            .ok_or_else(|| nothing_follows(place))?;
        Ok(Self {
            place,
            observer: observer.clone(),
            report,
            history,
            source,
            schema,
            state: State::read(&row)?,
            slot: row.slot,
            progress: row.progress,
            number: row.session,
        })
    }

    /// A table's dimension, as SQL.
    pub fn target(&self, table: &Table) -> String {
        sql::qualified(&self.schema, &table.dimension)
    }

    /// The same for a person to read.
    pub fn label(&self, table: &Table) -> String {
        format!("{}.{}", self.schema, table.dimension)
    }

    pub fn tell(&self, kind: EventKind, message: impl Into<String>) {
        (self.report)(Event::new(kind, message));
    }

    pub fn sought(&self) -> Vec<Sought> {
        self.state
            .tables
            .iter()
            .map(|it| it.sought.clone())
            .collect()
    }

    /// Its tables are in the order of the state's.
    pub fn survey(&mut self) -> Result<Survey> {
        let sought = self.sought();
        let survey = self.source.survey(&self.slot, &sought)?;
        self.progress.wal_held = survey.slot.as_ref().map_or(0, |it| it.wal_held);
        Ok(survey)
    }

    /// Why some tables are not being followed.
    pub fn problem(&self) -> Option<String> {
        let causes = self
            .state
            .tables
            .iter()
            .filter_map(|it| match &it.sighting {
                Some(Sighting::Unfit(cause)) => Some(cause.as_str()),
                _ => None,
            });
        Some(Vec::from_iter(causes).join("\n")).filter(|it| !it.is_empty())
    }

    /// Commits what the work stores together with the progress and state that it leaves.
    pub fn store<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.store_with(None, work)
    }

    /// The same, with a problem other than [`Session::problem`].
    pub fn store_with<T>(
        &mut self,
        problem: Option<String>,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let (into, number) = (&self.place.into, self.number);
        self.history.begin()?;
        let whole = || {
            self.history.on_follower(into, |it| it.enter(number))?;
            let done = work(self)?;
            let (problem, state) = (problem.or(self.problem()), self.state.to_json());
            (self.history).on_follower(into, |it| {
                it.save(&self.progress, problem.as_deref(), &state)
            })?;
            Ok(done)
        };
        let done = whole().inspect_err(|_| self.history.rollback())?;
        self.history.commit().map(|()| done)
    }

    /// Leaves in the publication just the tables that can be followed. Says whether that changed it.
    ///
    /// Postgres refuses to update a published table that has lost its key, so such a table goes at once.
    pub fn publish(&mut self, survey: &Survey) -> Result<bool> {
        let tables = self.state.tables.iter().zip(&survey.tables);
        let fit = Vec::from_iter(
            tables.filter_map(|(table, now)| now.as_ref().filter(|it| table.key_in(it).is_ok())),
        );
        let mut has_changed = false;
        for member in survey
            .members
            .iter()
            .filter(|member| fit.iter().all(|it| it.oid != member.oid))
        {
            self.source.withdraw(&self.slot, &member.name)?;
            has_changed = true;
        }
        for table in fit.into_iter().filter(|it| it.membership.is_none()) {
            self.source.publish(&self.slot, table)?;
            has_changed = true;
        }
        Ok(has_changed)
    }
}
