//! A follower from its start to its end, through any number of sessions.

use std::sync::Arc;
use std::time::{Duration, Instant};

use scd2_core::data::time::{Axis, Zone};
use scd2_core::store::Limits;
use scd2_core::{Code, Error, Result};
use scd2_pg_client::Observer;

use crate::events::{Event, EventKind, Report, Tally, size};
use crate::request::Follow;
use crate::session::{IfAbsent, Session};
use crate::source::Survey;
use crate::stream::Lsn;
use crate::streaming::{Goal, Pace};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// A scheduler is to hear of a server that stays away.
const RETRIES_OF_ONCE: u32 = 5;

/// How far a follower has ever come.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Connecting,
    /// It has the lock, and is looking at what it was asked for.
    Enrolling,
    /// There is no slot yet.
    Copying,
    Following,
}

/// For the work that comes after an interrupt.
struct Deaf;

impl Observer for Deaf {
    fn warn(&self, _: &str) {}
}

struct Run<'a> {
    request: &'a Follow,
    observer: &'a Arc<dyn Observer>,
    report: Report<'a>,
    stage: Stage,
    pace: Pace,
    /// Under `once`, where the log ended at the start.
    end: Option<Lsn>,
    /// Since a session last lasted.
    failures: u32,
}

impl Follow {
    /// Follows until it is interrupted, or under `once` until it has caught up.
    pub fn run(&self, observer: &Arc<dyn Observer>, report: Report<'_>) -> Result<()> {
        let mut run = Run {
            request: self,
            observer,
            report,
            stage: Stage::Connecting,
            pace: Pace {
                bytes: self.memory / 3,
                tally: Tally::default(),
                failed: None,
            },
            end: None,
            failures: 0,
        };
        loop {
            let started = Instant::now();
            let ended = run.session();
            run.pace.tally.tell(report);
            if started.elapsed() > LONGEST_PAUSE {
                run.failures = 0;
            }
            match ended {
                Ok(None) => return Ok(()),
                Ok(Some(problem)) => {
                    return Err(
                        Error::new(Code::CannotFollow, "a table is not being followed")
                            .detail(problem),
                    );
                }
                Err(error) if run.tries_again(&error) => {}
                Err(error) => return run.end_with(error),
            }
        }
    }
}

/// Whether the cause may pass by itself: a lost connection, a deadlock, a full disk, a slot that is still in use.
fn is_passing(error: &Error) -> bool {
    let sqlstate = &*error.sqlstate;
    matches!(
        &sqlstate[..2.min(sqlstate.len())],
        "08" | "40" | "53" | "57"
    ) || matches!(sqlstate, "55006" | "55P03" | "25006")
}

impl Run<'_> {
    /// Ends well only under `once`, and then says why any table is not followed.
    fn session(&mut self) -> Result<Option<String>> {
        let request = self.request;
        let if_absent = match self.stage {
            Stage::Connecting if !request.tables.is_empty() => IfAbsent::Create,
            _ => IfAbsent::Refuse,
        };
        let mut session = Session::open(&request.place, if_absent, self.observer, self.report)?;
        // The rest is for the batch's rows that are one key's, and for the buffers.
        session.history = session.history.within(Limits::within(request.memory / 2));
        self.stage = self.stage.max(Stage::Enrolling);
        session.source.require_fit()?;
        session.enrol(&request.tables)?;
        if session.state.tables.is_empty() {
            return Err(crate::session::nothing_follows(&request.place));
        }
        if request.once && self.end.is_none() {
            self.end = Some(session.source.end_of_log()?);
        }
        let mut has_greeted = request.once;
        loop {
            self.stage = self.stage.max(
                session
                    .progress
                    .position
                    .map_or(Stage::Copying, |_| Stage::Following),
            );
            let survey = session.survey()?;
            if session.loss(&survey).is_some() {
                session.start_slot(&survey)?;
            } else if session.publish(&survey)? {
                continue;
            } else if session.is_reading_due(&survey) {
                self.read_again(&mut session, &survey)?;
            } else if self
                .end
                .is_some_and(|end| Some(end) <= session.progress.position)
            {
                return Ok(session.problem());
            } else {
                if !std::mem::replace(&mut has_greeted, true) {
                    session.greet();
                }
                session.stream(self.end.map_or(Goal::Keep, Goal::Reach), &mut self.pace)?;
            }
        }
    }

    fn read_again(&mut self, session: &mut Session<'_>, survey: &Survey) -> Result<()> {
        let mut reading = session.read_tables(survey.clock)?;
        reading.drop_slot();
        while session.progress.position < Some(reading.position) {
            session.stream(Goal::Meet(reading.position), &mut self.pace)?;
        }
        self.pace.tally.tell(self.report);
        if reading.is_empty() {
            self.pause(FIRST_PAUSE);
            return Ok(());
        }
        session.store_reading(reading)
    }

    fn pause(&self, length: Duration) {
        let until = Instant::now() + length;
        while Instant::now() < until && !self.observer.is_interrupted() {
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Waits, if that may help.
    fn tries_again(&mut self, error: &Error) -> bool {
        let is_lost = matches!(error.code, Code::ConnectionFailed | Code::OutcomeUnknown);
        let may_pass = match self.stage {
            _ if self.observer.is_interrupted() => return false,
            Stage::Connecting => false,
            Stage::Enrolling | Stage::Copying => is_lost || error.sqlstate == "40001",
            Stage::Following => is_passing(error),
        };
        if !may_pass {
            // Once for each smaller batch. Any other failure of the next session ends the run.
            let failed = self
                .pace
                .failed
                .as_mut()
                .filter(|it| !it.is_final && !it.is_retried);
            return failed.map(|it| it.is_retried = true).is_some();
        }
        self.pace.failed = None;
        if self.request.once && self.failures >= RETRIES_OF_ONCE {
            return false;
        }
        let pause = (FIRST_PAUSE * 2u32.pow(self.failures.min(10))).min(LONGEST_PAUSE);
        self.failures += 1;
        let cause = error.detail.as_deref().and_then(|it| it.lines().next());
        let cause = cause.map(|it| format!(" ({it})")).unwrap_or_default();
        let message = format!(
            "{}{cause}; trying again in {pause:?}, while the slot holds the changes",
            error.message
        );
        (self.report)(Event::new(EventKind::Retry, message));
        self.pause(pause);
        true
    }

    fn end_with(&mut self, error: Error) -> Result<()> {
        let is_stopped = self.observer.is_interrupted() && !self.request.once;
        let is_asked = self.observer.is_interrupted() || self.stage < Stage::Following;
        let needs_clearing =
            self.stage > Stage::Connecting && !(is_stopped && self.stage == Stage::Following);
        let problem = (!is_asked).then(|| error.message.clone());
        let held = needs_clearing
            .then(|| self.clear_up(problem).ok().flatten())
            .flatten();
        if is_stopped {
            (self.report)(Event::new(EventKind::Stopped, "stopped"));
            return Ok(());
        }
        match held.filter(|_| !is_asked) {
            Some(held) => Err(self.stalled(error, &held)),
            None => Err(error),
        }
    }

    /// Takes back a start that has failed, or records the problem. Says what the slot holds, if there is one.
    fn clear_up(&self, problem: Option<String>) -> Result<Option<String>> {
        let observer: Arc<dyn Observer> = Arc::new(Deaf);
        let mut session = Session::open(
            &self.request.place,
            IfAbsent::Refuse,
            &observer,
            self.report,
        )?;
        if session.progress.position.is_none() {
            return session.remove().map(|()| None);
        }
        // A table that was being added is not remembered, and so leaves the publication.
        let survey = session.survey()?;
        if survey.publication.is_some() {
            session.publish(&survey)?;
        }
        if problem.is_some() {
            session.store_with(problem, |_| Ok(()))?;
        }
        let held = size(session.progress.wal_held);
        Ok(Some(format!(
            "Slot {} holds {held} of the source's WAL, and will hold more until this is put right.",
            session.slot
        )))
    }

    fn stalled(&self, error: Error, held: &str) -> Error {
        let stopped = self
            .pace
            .failed
            .filter(|it| it.is_final && it.transactions > 0)
            .map(|it| {
                let time = Axis::TIMESTAMPTZ.sql_text(it.last_commit, &Zone::UTC);
                format!("The history has every commit before the one of {time}.")
            });
        let lines = [error.detail.as_deref(), stopped.as_deref(), Some(held)];
        let detail = Vec::from_iter(lines.into_iter().flatten()).join("\n");
        let hint = "Mend the history's table or its spec, and follow again. Or give up the changes since: `scd2 unfollow` frees the WAL, and following again loads the differences.";
        // A load's own hints speak of its options, which a follower does not have.
        let own = error
            .hint
            .as_deref()
            .filter(|_| stopped.is_none())
            .map(|it| format!("{it}\n"));
        let hint = own.unwrap_or_default() + hint;
        error.detail(detail).hint(hint)
    }
}

impl Session<'_> {
    fn greet(&self) {
        let count = self.state.tables.len();
        let tables = if count == 1 {
            "1 table".to_owned()
        } else {
            format!("{count} tables")
        };
        self.tell(
            EventKind::Following,
            format!(
                "following {tables} into {}, by slot {}",
                self.schema, self.slot
            ),
        );
        if let Some(problem) = self.problem() {
            self.tell(
                EventKind::Paused,
                format!("a table is not being followed, since {problem}"),
            );
        }
    }

    /// Why the slot does not go on from where the history ends, if it does not.
    fn loss(&self, survey: &Survey) -> Option<&'static str> {
        let (Some(stored), Some(slot)) = (self.progress.position, &survey.slot) else {
            return Some("the slot was lost");
        };
        Some(match slot {
            _ if survey.publication != self.state.publication => {
                "the publication was dropped or altered"
            }
            slot if slot.is_invalid == Some(true) => "the server gave the slot up",
            slot if slot.confirmed > Some(stored) => "the slot had moved on without this history",
            _ if stored > survey.position => "the source went back to an earlier state",
            _ => return None,
        })
    }

    /// Reads every table, and has a new slot start there.
    fn start_slot(&mut self, survey: &Survey) -> Result<()> {
        let cause = self.loss(survey).unwrap_or_default();
        self.state
            .tables
            .iter_mut()
            .for_each(|it| it.lose_track(cause));
        self.source.drop_slot(&self.slot)?;
        for other in self.source.idle_namesakes(&self.slot)? {
            self.tell(EventKind::Left, format!(
                "slot {other} is idle, and holds WAL; if its history is gone, run on the source: SELECT pg_drop_replication_slot('{other}'); DROP PUBLICATION {other}"
            ));
        }
        // Only its membership shows that a renamed table is still the same.
        if survey.publication.is_none() {
            self.source.create_publication(&self.slot)?;
        }
        let survey = self.survey()?;
        self.publish(&survey)?;
        self.state.publication = survey.publication;
        let reading = self.read_tables(survey.clock)?;
        self.store_reading(reading)
    }
}
