//! Writes that are sent without waiting, so that the server and the client work at the same time.
//!
//! A load looks a batch up, decides it and writes it. Its writes are held until the next batch has been looked up,
//! and the server then works on them while the client decides that one.

use scd2_core::Result;
use scd2_core::store::miscounted;

use super::Executor;
use super::posts::{Turn, Write};
use crate::pq::Statement;

impl Executor {
    /// Lets the call work on while a write is made. A later statement gets any error.
    pub fn post(&self, write: Write) -> Result<()> {
        if self.posts.turn.get() == Turn::Holding {
            self.posts.held.borrow_mut().push(write);
            return self.checkpoint();
        }
        self.end_transfers()?;
        self.send_write(write)
    }

    /// Runs statements that none of the writes which were posted bears on.
    pub fn ahead_of_writes(&self, work: &mut dyn FnMut()) {
        self.posts.turn.set(Turn::ReadingAhead);
        work();
        self.posts.turn.set(Turn::Sending);
        // A failure is kept, for the next statement.
        drop(self.end_transfers());
        self.posts.turn.set(Turn::Holding);
    }

    pub(super) fn release_held(&self) -> Result<()> {
        if self.posts.turn.get() == Turn::ReadingAhead {
            return Ok(());
        }
        self.posts.turn.set(Turn::Sending);
        (self.posts.held.take().into_iter()).try_for_each(|it| self.send_write(it))
    }

    fn send_write(&self, write: Write) -> Result<()> {
        let change = self.settings.borrow_mut().change_to(&write.pins);
        let mut all = Vec::from_iter(change.iter().map(|sql| Statement::Text(sql, &[])));
        all.push(Statement::Text(&write.sql, &write.arguments));
        let sent = (self.connection.borrow_mut()).post(&all, &|| self.is_interrupted());
        sent.map_err(|error| self.fail(error))?;
        let counts = change.iter().map(|_| None).chain([write.rows]);
        self.posts.sent.borrow_mut().extend(counts);
        Ok(())
    }

    /// Waits for the statements that were sent.
    pub(super) fn wait_for_posted(&self) -> Result<()> {
        let posted = self.posts.sent.take();
        if posted.is_empty() {
            return Ok(());
        }
        self.connection
            .borrow_mut()
            .send(&[])
            .map_err(|error| self.fail(error))?;
        let counts = Vec::from_iter(std::iter::from_fn(|| self.receive()).map(|it| it.count()));
        self.check()?;
        let mut pairs = posted
            .into_iter()
            .zip(counts)
            .filter_map(|(planned, met)| planned.zip(met));
        pairs
            .find(|(planned, met)| planned != met)
            .map_or(Ok(()), |(planned, met)| {
                Err(self.fail(miscounted(planned, met)))
            })
    }

    /// A write may be waiting for a lock, which an interrupt must still be able to end.
    pub(super) fn discard_posted(&self) {
        self.posts.held.take();
        self.posts.turn.take();
        if !self.posts.sent.take().is_empty() {
            let mut connection = self.connection.borrow_mut();
            drop(connection.send(&[]));
            while let Ok(Some(_)) = connection.receive(&|| self.observer.is_interrupted()) {}
        }
    }
}
