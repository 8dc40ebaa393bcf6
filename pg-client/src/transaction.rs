//! A connection's transactions: each call is whole or absent, and a commit says if it cannot tell which.

use std::rc::Rc;
use std::sync::Arc;

use scd2_core::store::Limits;
use scd2_core::{Code, Error, Result};

use crate::link::Link;
use crate::observer::Observer;
use crate::pq::{self, Connection, closed};
use crate::server::Server;

/// For the sift, the sort and a batch together.
const DEFAULT_MEMORY: usize = 192 << 20;

const BEGIN_WRITING: &str = "BEGIN ISOLATION LEVEL READ COMMITTED";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Intent {
    Read,
    Write,
}

/// A connection to a server, which needs no extension. Each call commits, unless [`Client::begin`] came before.
pub struct Client {
    /// Lent out during a call, and gone once it is lost.
    connection: Option<Connection>,
    pub(crate) observer: Arc<dyn Observer>,
    limits: Limits,
    /// How many calls of `begin` have yet to be ended.
    depth: usize,
}

impl Client {
    /// `target` is what `psql` takes, or empty. `ask_password` is called if the server wants one and none is set.
    pub fn connect(
        target: &str,
        observer: Arc<dyn Observer>,
        ask_password: impl FnOnce() -> Option<String>,
    ) -> Result<Self> {
        Ok(Self {
            connection: Some(pq::connect(target, ask_password)?),
            observer,
            limits: Limits::within(DEFAULT_MEMORY),
            depth: 0,
        })
    }

    pub fn within(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    pub fn observer(&self) -> Arc<dyn Observer> {
        self.observer.clone()
    }

    fn with_link<T>(&mut self, work: impl FnOnce(&Rc<Link>) -> Result<T>) -> Result<T> {
        let result;
        (self.connection, result) = Link::lend(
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
        self.with_link(|link| {
            link.recover();
            link.texts_as_set(statement)
        })?;
        self.depth += 1;
        Ok(())
    }

    pub fn commit(&mut self) -> Result<()> {
        let (is_nested, undo) = self.leave();
        self.with_link(|link| {
            let ended = if is_nested {
                link.texts_as_set("RELEASE scd2_nested").map(drop)
            } else {
                commit(link)
            };
            ended.inspect_err(|_| roll_back(link, undo))
        })
    }

    /// It cannot fail: a server that is out of reach rolls back by itself.
    pub fn rollback(&mut self) {
        let (_, undo) = self.leave();
        drop(self.with_link(|link| {
            roll_back(link, undo);
            Ok(())
        }));
    }

    /// Whether another transaction is open around the innermost, and what takes that one back.
    fn leave(&mut self) -> (bool, &'static str) {
        self.depth = self.depth.saturating_sub(1);
        match self.depth {
            0 => (false, "ROLLBACK"),
            _ => (true, "ROLLBACK TO scd2_nested; RELEASE scd2_nested"),
        }
    }

    pub(crate) fn call<T>(
        &mut self,
        intent: Intent,
        work: impl FnOnce(&Rc<Server>) -> Result<T>,
    ) -> Result<T> {
        let (is_own, limits) = (self.depth == 0, self.limits);
        let (begin, undo) = match intent {
            _ if !is_own => (
                "SAVEPOINT scd2_call",
                "ROLLBACK TO scd2_call; RELEASE scd2_call",
            ),
            Intent::Read => ("BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY", "ROLLBACK"),
            Intent::Write => (BEGIN_WRITING, "ROLLBACK"),
        };
        self.with_link(|link| {
            // Or else there would be no savepoint to go back to.
            link.checkpoint()?;
            let run = || {
                let server = Server::enter(
                    link.clone(),
                    begin,
                    is_own && intent == Intent::Read,
                    limits,
                )?;
                let done = work(&Rc::new(server));
                // What the engine made of a failed statement is only a consequence.
                let done = match (done, link.check()) {
                    (Err(error), Err(first)) if error.sqlstate == first.sqlstate => {
                        return Err(error);
                    }
                    (done, first) => first.and(done)?,
                };
                match intent {
                    _ if !is_own => link.texts(&[], "RELEASE scd2_call", &[]).map(drop),
                    Intent::Read => link.texts_as_set("ROLLBACK").map(drop),
                    Intent::Write => commit(link),
                }
                .map(|()| done)
            };
            run().inspect_err(|_| roll_back(link, undo))
        })
    }
}

/// Deferred triggers run at the commit, under the caller's own settings.
fn commit(link: &Link) -> Result<()> {
    let id = link
        .texts(
            &[],
            "SELECT pg_catalog.pg_current_xact_id_if_assigned()",
            &[],
        )?
        .concat()
        .pop()
        .flatten();
    link.texts_as_set("COMMIT").map(drop).map_err(|error| match id.filter(|_| error.code == Code::ConnectionFailed) {
        Some(id) => Error::new(Code::OutcomeUnknown, "the connection was lost during the commit, so its outcome is unknown")
            .detail("Either all of it was stored, or none of it.")
            .hint(format!("SELECT pg_xact_status('{id}') says which, and scd2 loads lists the loads that were stored.")),
        None => error,
    })
}

/// If even that fails, the connection is closed, which rolls back too.
fn roll_back(link: &Link, statement: &str) {
    link.recover();
    // A commit that fails ends the transaction.
    if link.is_in_transaction() && link.texts_as_set(statement).is_err() {
        link.close();
    }
}
