//! Runs the statements of one call on its connection.
//!
//! The first error aborts the transaction, so it is kept and given again for every later statement.
//! That also lets work that cannot return an error, such as a comparison, fail the call.

mod copy;
mod posting;
mod posts;
pub mod settings;

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::Arc;

use scd2_core::{Code, Error, Result};
use scd2_pg_store::session::Texts;

use crate::observer::{Observer, cancelled};
use crate::pq::{Argument, Connection, Notice, Reply, Statement};
use copy::Copies;
use posts::Posts;
pub use posts::Write;
use settings::{PinnedSetting, Settings};

pub const TEXT: u32 = 25;

/// Where the rest of a stream goes if another statement has to run in the middle of it.
type Backlog = Rc<RefCell<VecDeque<Reply>>>;

pub struct Executor {
    connection: RefCell<Connection>,
    pub observer: Arc<dyn Observer>,
    pub settings: RefCell<Settings>,
    failure: RefCell<Option<Error>>,
    copies: RefCell<Copies>,
    streaming: RefCell<Option<Backlog>>,
    posts: Posts,
    /// Off while the transaction is being ended.
    heeds_interrupts: Cell<bool>,
}

/// How a statement ended that may fail without failing the call.
pub enum Attempt<T> {
    Done(T),
    /// The error was expected, and the statement has been rolled back.
    Refused(Error),
}

pub fn text_argument(text: Option<&str>) -> Argument {
    Argument {
        ty: TEXT,
        value: text.map(Vec::from),
        is_binary: true,
    }
}

impl Executor {
    /// Gives the connection back afterwards, unless it has been lost.
    pub fn lend<T>(
        connection: Connection,
        observer: &Arc<dyn Observer>,
        work: impl FnOnce(&Rc<Self>) -> T,
    ) -> (Option<Connection>, T) {
        let executor = Rc::new(Self {
            connection: connection.into(),
            observer: observer.clone(),
            settings: RefCell::default(),
            failure: RefCell::default(),
            copies: RefCell::default(),
            streaming: RefCell::default(),
            posts: Posts::default(),
            heeds_interrupts: Cell::new(true),
        });
        let result = work(&executor);
        (
            Rc::into_inner(executor)
                .map(|it| it.connection.into_inner())
                .filter(Connection::is_open),
            result,
        )
    }

    fn is_interrupted(&self) -> bool {
        self.heeds_interrupts.get() && self.observer.is_interrupted()
    }

    /// Fails the call. Gives its first failure, which may be an earlier one.
    pub fn fail(&self, error: Error) -> Error {
        let is_cancel = error.sqlstate == Code::Cancelled.sqlstate() && self.is_interrupted();
        self.failure
            .borrow_mut()
            .get_or_insert(if is_cancel { cancelled() } else { error })
            .clone()
    }

    /// Gives the call's first failure, if it has had one.
    #[inline]
    pub fn check(&self) -> Result<()> {
        self.failure.borrow().clone().map_or(Ok(()), Err)
    }

    /// Like [`Executor::check`], and also fails the call if it has been interrupted.
    pub fn checkpoint(&self) -> Result<()> {
        if self.is_interrupted() {
            Err(self.fail(cancelled()))
        } else {
            self.check()
        }
    }

    /// The next result that is no error. An error fails the call.
    fn receive(&self) -> Option<Reply> {
        loop {
            let mut connection = self.connection.borrow_mut();
            let received = connection.receive(&|| self.is_interrupted());
            for notice in connection.take_notices() {
                match notice {
                    Notice::Warning(message) => self.observer.warn(&message),
                    Notice::Info(message) => self.observer.notice(&message),
                }
            }
            let reply = received.map_err(|error| self.fail(error)).ok()??;
            match reply.error() {
                Some(error) => drop(self.fail(error)),
                None => return Some(reply),
            }
        }
    }

    fn last_reply(&self) -> Result<Option<Reply>> {
        let last = std::iter::from_fn(|| self.receive()).last();
        self.check().map(|()| last)
    }

    /// Ends a stream or a `COPY`, which keep the connection from taking a statement, and sends the writes before it.
    fn end_transfers(&self) -> Result<()> {
        if let Some(backlog) = self.streaming.take() {
            backlog
                .borrow_mut()
                .extend(std::iter::from_fn(|| self.receive()));
        }
        self.checkpoint()?;
        let finished = self.copies.borrow_mut().finish(&Sender(self));
        finished.map_err(|error| self.fail(error))?;
        self.release_held()
    }

    fn send(&self, pins: &[PinnedSetting], statements: Vec<Statement<'_>>) -> Result<()> {
        self.end_transfers()?;
        self.wait_for_posted()?;
        let change = self.settings.borrow_mut().change_to(pins);
        let all = Vec::from_iter(
            change
                .iter()
                .map(|sql| Statement::Text(sql, &[]))
                .chain(statements),
        );
        self.connection
            .borrow_mut()
            .send(&all)
            .map_err(|error| self.fail(error))
    }

    /// Runs statements in one round trip, and gives the last one's result.
    pub fn exchange(
        &self,
        pins: &[PinnedSetting],
        statements: Vec<Statement<'_>>,
    ) -> Result<Reply> {
        self.send(pins, statements)?;
        self.last_reply()?
            .ok_or_else(|| Error::new(Code::DatabaseError, "a statement gave no result"))
    }

    /// One statement with text for parameters, or any number with none.
    pub fn texts(
        &self,
        pins: &[PinnedSetting],
        sql: &str,
        params: &[Option<&str>],
    ) -> Result<Vec<Texts>> {
        if !params.is_empty() {
            let arguments = Vec::from_iter(params.iter().copied().map(text_argument));
            return Ok(self
                .exchange(pins, vec![Statement::Text(sql, &arguments)])?
                .texts());
        }
        self.end_transfers()?;
        self.send_script(pins, sql)?;
        Ok(self.last_reply()?.map(|it| it.texts()).unwrap_or_default())
    }

    fn send_script(&self, pins: &[PinnedSetting], sql: &str) -> Result<()> {
        self.wait_for_posted()?;
        let change = self.settings.borrow_mut().change_to(pins);
        let script = change.map_or(sql.to_owned(), |change| format!("{change}; {sql}"));
        self.connection
            .borrow_mut()
            .send_script(&script)
            .map_err(|error| self.fail(error))
    }

    /// Like [`Executor::exchange`], but an error that `is_expected` is returned and leaves the transaction sound.
    pub fn attempt(
        &self,
        pins: &[PinnedSetting],
        mut statements: Vec<Statement<'_>>,
        is_expected: fn(&Error) -> bool,
    ) -> Result<Attempt<Reply>> {
        statements.insert(0, Statement::Text("SAVEPOINT scd2_attempt", &[]));
        statements.push(Statement::Text("RELEASE scd2_attempt", &[]));
        self.send(pins, statements)?;
        let mut replies = Vec::from_iter(std::iter::from_fn(|| self.receive()));
        match self.roll_back_expected(is_expected)? {
            Some(error) => Ok(Attempt::Refused(error)),
            None => Ok(Attempt::Done(replies.swap_remove(replies.len() - 2))),
        }
    }

    /// Like [`Executor::attempt`], for any work, at the cost of two more round trips.
    pub fn attempt_work<T>(
        &self,
        work: impl FnOnce() -> Result<T>,
        is_expected: fn(&Error) -> bool,
    ) -> Result<Attempt<T>> {
        self.run_script("SAVEPOINT scd2_attempt")?;
        let before = self.settings.borrow().clone();
        match work() {
            Ok(done) => {
                self.run_script("RELEASE scd2_attempt")?;
                Ok(Attempt::Done(done))
            }
            Err(error) => {
                self.settings.replace(before);
                self.roll_back_expected(is_expected)?;
                Ok(Attempt::Refused(error))
            }
        }
    }

    fn roll_back_expected(&self, is_expected: fn(&Error) -> bool) -> Result<Option<Error>> {
        let expected = self
            .failure
            .borrow_mut()
            .take_if(|it| it.code == Code::DatabaseError && is_expected(it));
        if expected.is_some() {
            self.run_script("ROLLBACK TO scd2_attempt; RELEASE scd2_attempt")?;
        }
        self.check().map(|()| expected)
    }

    /// A script under whatever settings are in force, as an aborted transaction needs.
    pub fn run_script(&self, sql: &str) -> Result<Vec<Texts>> {
        let pins = self.settings.borrow().pinned();
        self.texts(&pins, sql, &[])
    }

    /// Hands over a statement's rows in binary form, a chunk at a time, and returns its row count.
    pub fn stream(
        &self,
        pins: &[PinnedSetting],
        sql: &str,
        arguments: &[Argument],
        mut each: impl FnMut(&Reply) -> Result<ControlFlow<()>>,
    ) -> Result<u64> {
        self.end_transfers()?;
        // The change of settings has a row too, which is text.
        let mut skipped = usize::from(self.settings.borrow().differ_from(pins));
        self.send(pins, vec![Statement::Streamed(sql, arguments)])?;
        let backlog = Backlog::default();
        self.streaming.replace(Some(backlog.clone()));
        let next = || {
            let is_own = self
                .streaming
                .borrow()
                .as_ref()
                .is_some_and(|it| Rc::ptr_eq(it, &backlog));
            if is_own {
                self.receive()
            } else {
                backlog.borrow_mut().pop_front()
            }
        };
        let (mut count, mut flow) = (0, ControlFlow::Continue(()));
        while let Some(chunk) = next() {
            if let Some(fewer) = skipped.checked_sub(1) {
                skipped = fewer;
                continue;
            }
            count = chunk.count().unwrap_or(count);
            if flow.is_continue() && chunk.rows() > 0 {
                flow = self
                    .checkpoint()
                    .and_then(|()| each(&chunk))
                    .map_err(|error| self.fail(error))?;
            }
        }
        self.streaming.take();
        self.check().map(|()| count)
    }

    /// Adds rows to a binary `COPY`. They reach the server by the next statement, which gets any error.
    pub fn copy(&self, sql: &str, put: impl FnOnce(&mut Vec<u8>)) -> Result<()> {
        self.check()?;
        self.copies
            .borrow_mut()
            .add(&Sender(self), sql, put)
            .map_err(|error| self.fail(error))
    }

    pub fn is_in_transaction(&self) -> bool {
        self.connection.borrow().is_in_transaction()
    }

    pub fn close(&self) {
        self.connection.borrow_mut().abandon();
    }

    /// Ends what a failed call left running, so that it can be rolled back.
    pub fn recover(&self) {
        self.heeds_interrupts.set(false);
        self.abort_copy();
        self.abort_stream();
        self.discard_posted();
        while self.receive().is_some() {}
        self.failure.take();
    }

    fn abort_copy(&self) {
        if self.copies.take().is_open() {
            let mut connection = self.connection.borrow_mut();
            drop(connection.end_copy(Some(c"the call has failed")));
        }
    }

    /// A cancel costs a new connection, which the last few rows of a stream are not worth.
    fn abort_stream(&self) {
        if self.streaming.take().is_some()
            && std::iter::from_fn(|| self.receive()).nth(100).is_some()
        {
            self.connection.borrow_mut().cancel();
        }
    }
}

struct Sender<'a>(&'a Executor);

impl copy::Sender for Sender<'_> {
    fn start(&self, sql: &str) -> Result<()> {
        self.0.send_script(&[], sql)?;
        std::iter::from_fn(|| self.0.receive()).find(Reply::awaits_copy);
        self.0.check()
    }

    fn put(&self, data: &[u8]) -> Result<()> {
        self.0
            .connection
            .borrow_mut()
            .copy(data, &|| self.0.is_interrupted())
    }

    fn end(&self) -> Result<()> {
        self.0.connection.borrow_mut().end_copy(None)?;
        self.0.last_reply().map(drop)
    }
}
