//! A connection's transactions: each call is whole or absent, and a commit says if it cannot tell which.

use std::rc::Rc;
use std::sync::Arc;

use scd2_core::store::Limits;
use scd2_core::{Code, Error, Result};
use scd2_pg_store::session::Session;

use crate::executor::Executor;
use crate::observer::Observer;
use crate::pq::{self, Connection, Purpose, closed};
use crate::server::{Restart, Server};

/// For the sift, the sort and a batch together.
pub const DEFAULT_MEMORY: usize = 192 << 20;

const BEGIN_WRITING: &str = "BEGIN ISOLATION LEVEL READ COMMITTED";

/// Whether a call may change anything.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Intent {
    Read,
    Write,
}

/// What one call runs in.
#[derive(Clone, Copy)]
enum Scope {
    ReadTransaction,
    WriteTransaction,
    /// Inside the transaction of [`Client::begin`].
    Savepoint,
}

impl Scope {
    fn enter(self, executor: &Rc<Executor>, limits: Limits) -> Result<Server> {
        let (begin, restart) = match self {
            Self::ReadTransaction => (
                "BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY",
                Restart::Allowed,
            ),
            Self::WriteTransaction => (BEGIN_WRITING, Restart::Forbidden),
            Self::Savepoint => ("SAVEPOINT scd2_call", Restart::Forbidden),
        };
        Server::enter(executor.clone(), begin, restart, limits)
    }

    /// Ends a call that succeeded.
    fn finish(self, executor: &Executor) -> Result<()> {
        match self {
            Self::ReadTransaction => executor.run_script("ROLLBACK").map(drop),
            Self::WriteTransaction => commit(executor),
            Self::Savepoint => executor.texts(&[], "RELEASE scd2_call", &[]).map(drop),
        }
    }

    fn rollback_statement(self) -> &'static str {
        match self {
            Self::ReadTransaction | Self::WriteTransaction => "ROLLBACK",
            Self::Savepoint => "ROLLBACK TO scd2_call; RELEASE scd2_call",
        }
    }
}

/// A connection to a server, which needs no extension. Each call commits, unless [`Client::begin`] came before.
pub struct Client {
    /// Lent out during a call, and gone once it is lost.
    connection: Option<Connection>,
    pub(crate) observer: Arc<dyn Observer>,
    limits: Limits,
    /// How many calls of `begin` have yet to be ended.
    depth: usize,
    note: Option<String>,
}

impl Client {
    /// `target` is what `psql` takes, or empty. `ask_password` is called if the server wants one and none is set.
    pub fn connect(
        target: &str,
        observer: Arc<dyn Observer>,
        ask_password: impl FnOnce() -> Option<String>,
    ) -> Result<Self> {
        Ok(Self::over(
            pq::connect(target, Purpose::Calls, ask_password)?,
            observer,
        ))
    }

    /// For a follower.
    pub fn connect_to_last(target: &str, observer: Arc<dyn Observer>) -> Result<Self> {
        Ok(Self::over(
            pq::connect(target, Purpose::Following, || None)?,
            observer,
        ))
    }

    fn over(mut connection: Connection, observer: Arc<dyn Observer>) -> Self {
        let asked = observer.clone();
        connection.is_insistent = Box::new(move || asked.is_insistent());
        Self {
            connection: Some(connection),
            observer,
            limits: Limits::within(DEFAULT_MEMORY),
            depth: 0,
            note: None,
        }
    }

    pub fn within(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Says why the calls that follow are made. It is kept with each load and undo.
    pub fn set_note(&mut self, note: Option<String>) -> Result<()> {
        if note.as_ref().is_some_and(|it| it.contains('\0')) {
            let message = "a note cannot hold a NUL character";
            return Err(Error::new(Code::InvalidArgument, message));
        }
        self.note = note;
        Ok(())
    }

    pub fn observer(&self) -> Arc<dyn Observer> {
        self.observer.clone()
    }

    fn with_executor<T>(&mut self, work: impl FnOnce(&Rc<Executor>) -> Result<T>) -> Result<T> {
        let result;
        (self.connection, result) = Executor::lend(
            self.connection.take().ok_or_else(closed)?,
            &self.observer,
            work,
        );
        result
    }

    /// Starts a transaction for many calls, or inside one a savepoint. A call that fails takes back only its own work.
    pub fn begin(&mut self) -> Result<()> {
        let statement = if self.depth == 0 {
            BEGIN_WRITING
        } else {
            "SAVEPOINT scd2_nested"
        };
        // An interrupt could leave it unknown whether the transaction has begun.
        self.with_executor(|executor| {
            executor.recover();
            executor.run_script(statement)
        })?;
        self.depth += 1;
        Ok(())
    }

    pub fn is_in_transaction(&self) -> bool {
        self.depth > 0
    }

    /// Commits all of the work's calls, or none.
    pub fn together<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.begin()?;
        let done = work(self).inspect_err(|_| self.rollback())?;
        self.commit().map(|()| done)
    }

    pub fn commit(&mut self) -> Result<()> {
        let undo = self.leave();
        let is_nested = self.depth > 0;
        self.with_executor(|executor| {
            let ended = if is_nested {
                executor.run_script("RELEASE scd2_nested").map(drop)
            } else {
                commit(executor)
            };
            ended.inspect_err(|_| roll_back(executor, undo))
        })
    }

    /// It cannot fail: a server that is out of reach rolls back by itself.
    pub fn rollback(&mut self) {
        let undo = self.leave();
        drop(self.with_executor(|executor| {
            roll_back(executor, undo);
            Ok(())
        }));
    }

    /// Counts the innermost `begin` as ended, and gives the statement that takes it back.
    fn leave(&mut self) -> &'static str {
        self.depth = self.depth.saturating_sub(1);
        match self.depth {
            0 => "ROLLBACK",
            _ => "ROLLBACK TO scd2_nested; RELEASE scd2_nested",
        }
    }

    /// Runs the work whole or not at all.
    pub(crate) fn call<T>(
        &mut self,
        intent: Intent,
        work: impl FnOnce(&Rc<Server>) -> Result<T>,
    ) -> Result<T> {
        let limits = self.limits;
        let note = self.note.clone().filter(|_| intent == Intent::Write);
        let scope = match intent {
            _ if self.depth > 0 => Scope::Savepoint,
            Intent::Read => Scope::ReadTransaction,
            Intent::Write => Scope::WriteTransaction,
        };
        self.with_executor(|executor| {
            // Or else there would be no savepoint to go back to.
            executor.checkpoint()?;
            let run = || {
                let server = Rc::new(scope.enter(executor, limits)?);
                let done = with_root_cause(noting(&server, note.as_deref(), work), executor)?;
                scope.finish(executor).map(|()| done)
            };
            run().inspect_err(|_| roll_back(executor, scope.rollback_statement()))
        })
    }
}

/// Sets the note as a caller in SQL would, but for this call alone: its transaction may go on to others.
fn noting<T>(
    server: &Rc<Server>,
    note: Option<&str>,
    work: impl FnOnce(&Rc<Server>) -> Result<T>,
) -> Result<T> {
    if note.is_none() {
        return work(server);
    }
    server.query("SELECT set_config('scd2.note', $1, true)", &[note])?;
    let done = work(server)?;
    (server.query("SET LOCAL scd2.note TO DEFAULT", &[])).map(|_| done)
}

/// After a failed statement, what the engine returns is only a consequence, unless it is that error with more context.
fn with_root_cause<T>(done: Result<T>, executor: &Executor) -> Result<T> {
    match (done, executor.check()) {
        (Err(error), Err(first)) if error.sqlstate == first.sqlstate => Err(error),
        (done, first) => first.and(done),
    }
}

/// Deferred triggers run at the commit, under the caller's own settings.
fn commit(executor: &Executor) -> Result<()> {
    let id = executor
        .texts(
            &[],
            "SELECT pg_catalog.pg_current_xact_id_if_assigned()",
            &[],
        )?
        .concat()
        .pop()
        .flatten();
    executor.run_script("COMMIT").map(drop).map_err(|error| match id.filter(|_| error.code == Code::ConnectionFailed) {
        Some(id) => Error::new(Code::OutcomeUnknown, "the connection was lost during the commit, so its outcome is unknown")
            .detail("Either all of it was stored, or none of it.")
            .hint(format!("SELECT pg_xact_status('{id}') says which, and scd2 loads lists the loads that were stored.")),
        None => error,
    })
}

/// If even that fails, the connection is closed, which rolls back too.
fn roll_back(executor: &Executor, statement: &str) {
    executor.recover();
    // A commit that fails ends the transaction.
    if executor.is_in_transaction() && executor.run_script(statement).is_err() {
        executor.close();
    }
}
