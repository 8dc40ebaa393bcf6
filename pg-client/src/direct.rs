//! A connection that keeps its session and its own settings, as a follower's to its source must.

use std::time::Duration;

use scd2_core::{Code, Error, Result};
use scd2_pg_store::session::Texts;

use crate::observer::cancelled;
use crate::pq::{self, Connection, IsInterrupted, Purpose, Reply};

pub struct Direct(Connection);

impl Direct {
    pub fn connect(target: &str) -> Result<Self> {
        pq::connect(target, Purpose::Following, || None).map(Self)
    }

    /// It takes the commands of logical replication, and SQL too.
    pub fn connect_to_replicate(target: &str) -> Result<Self> {
        pq::connect(target, Purpose::Replication, || None).map(Self)
    }

    /// Hands over each result of what was sent. After an error of `each`, the connection is of no more use.
    fn each_reply(
        &mut self,
        is_interrupted: IsInterrupted<'_>,
        mut each: impl FnMut(Reply) -> Result<()>,
    ) -> Result<()> {
        let mut failure = None;
        while let Some(reply) = self.0.receive(is_interrupted)? {
            match reply.error() {
                _ if is_interrupted() => return Err(cancelled()),
                Some(error) => failure = Some(error),
                None if reply.starts_replication() => break,
                None => each(reply)?,
            }
        }
        self.0.take_notices();
        failure.map_or(Ok(()), Err)
    }

    /// Runs statements, and gives the rows of the last. A command that starts a stream has none.
    pub fn run(&mut self, sql: &str, is_interrupted: IsInterrupted<'_>) -> Result<Vec<Texts>> {
        let mut rows = Vec::new();
        self.0.send_script(sql)?;
        self.each_reply(is_interrupted, |reply| {
            rows = reply.texts();
            Ok(())
        })?;
        Ok(rows)
    }

    /// Hands over each row of a query as it comes, with its values as text.
    pub fn each_row(
        &mut self,
        sql: &str,
        is_interrupted: IsInterrupted<'_>,
        mut each: impl FnMut(&[Option<&[u8]>]) -> Result<()>,
    ) -> Result<()> {
        self.0.send_long_query(sql)?;
        self.each_reply(is_interrupted, |chunk| {
            let mut cells = Vec::new();
            (0..chunk.rows()).try_for_each(|row| {
                cells.clear();
                cells.extend((0..chunk.width()).map(|column| chunk.get(row, column)));
                each(&cells)
            })
        })
    }

    /// Hands over a stream's next message. `None` if none has come after this wait.
    pub fn next_message<T>(
        &mut self,
        wait: Duration,
        read: impl FnOnce(&[u8]) -> Result<T>,
    ) -> Result<Option<T>> {
        self.0.next_message(wait, read)
    }

    /// Sends a message up a stream.
    pub fn send_message(&mut self, message: &[u8]) -> Result<()> {
        self.0.copy(message, &|| false)?;
        match self.0.is_open() {
            true => Ok(()),
            false => Err(Error::new(
                Code::ConnectionFailed,
                "the connection to the server was lost",
            )),
        }
    }
}
