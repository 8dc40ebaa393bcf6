//! Rows on their way to new tables. A `COPY` stays open from batch to batch, so that none costs a round trip.

use indexmap::IndexMap;
use scd2_core::Result;

const HEADER: &[u8] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";
const TRAILER: &[u8] = b"\xff\xff";

const WORTH_SENDING: usize = 64 << 10;
/// A target and its log share the connection, and each switch between them costs two round trips.
const WORTH_SWITCHING: usize = 8 << 20;

/// Where a `COPY` goes. Each is one `start`, any number of `put`s and one `end`, with no other statement in between.
pub(super) trait Sender {
    /// Sends the statement, and waits until the server is ready for data.
    fn start(&self, sql: &str) -> Result<()>;
    /// Sends data. An error in it may not show before `end`.
    fn put(&self, data: &[u8]) -> Result<()>;
    /// Waits until the server has stored all the data.
    fn end(&self) -> Result<()>;
}

/// The rows of every table that is being filled. [`Copies::finish`] must come before any other statement.
#[derive(Default)]
pub(super) struct Copies {
    /// By statement.
    unsent: IndexMap<String, Vec<u8>>,
    /// A position in `unsent`.
    open: Option<usize>,
}

impl Copies {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn add(
        &mut self,
        sender: &impl Sender,
        sql: &str,
        put: impl FnOnce(&mut Vec<u8>),
    ) -> Result<()> {
        let entry = self.unsent.entry(sql.to_owned());
        let position = entry.index();
        let data = entry.or_default();
        put(data);
        let enough = if self.open.is_none_or(|open| open == position) {
            WORTH_SENDING
        } else {
            WORTH_SWITCHING
        };
        if data.len() >= enough {
            self.send(sender, position)
        } else {
            Ok(())
        }
    }

    fn send(&mut self, sender: &impl Sender, position: usize) -> Result<()> {
        if self.open != Some(position) {
            self.close(sender)?;
            sender.start(&self.unsent.keys()[position])?;
            self.open = Some(position);
            sender.put(HEADER)?;
        }
        sender.put(&self.unsent[position])?;
        self.unsent[position].clear();
        Ok(())
    }

    fn close(&mut self, sender: &impl Sender) -> Result<()> {
        self.open
            .take()
            .map_or(Ok(()), |_| sender.put(TRAILER).and_then(|()| sender.end()))
    }

    pub fn finish(&mut self, sender: &impl Sender) -> Result<()> {
        for position in self.open.into_iter().chain(0..self.unsent.len()) {
            if !self.unsent[position].is_empty() {
                self.send(sender, position)?;
            }
        }
        self.unsent.clear();
        self.close(sender)
    }
}
