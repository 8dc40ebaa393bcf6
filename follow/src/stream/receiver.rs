//! Reads the stream on a thread of its own, so that the server hears from it while a long batch is stored.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender, TrySendError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use scd2_core::data::time::Time;
use scd2_core::{Code, Error, Result};
use scd2_pg_client::Direct;
use scd2_pg_store::session::Oid;

use super::batch::{Batch, BatchLimits};
use super::pgoutput::{self, Lsn, Message, Relation};

/// A batch has a fixed cost, which a busy table's transactions share.
const BETWEEN_BATCHES: Duration = Duration::from_millis(200);
/// With no change to store, the position is stored all the same, so that the slot lets go of other tables' WAL.
const BETWEEN_EMPTY_BATCHES: Duration = Duration::from_secs(5);
const BETWEEN_STATUSES: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(10);

/// The part of the stream to read.
#[derive(Clone, Copy)]
pub struct Course {
    pub from: Lsn,
    pub last_commit: Time,
    /// The last batch has this position.
    pub until: Option<Lsn>,
    pub limits: BatchLimits,
}

#[derive(Default)]
struct Shared {
    stored: AtomicU64,
    is_stopped: AtomicBool,
}

pub struct Receiver {
    batches: mpsc::Receiver<Batch>,
    shared: Arc<Shared>,
    thread: Option<JoinHandle<Result<()>>>,
}

impl Receiver {
    /// `connection` has begun to stream.
    pub fn start(connection: Direct, course: Course) -> Self {
        let (outlet, batches) = mpsc::sync_channel(0);
        let shared = Arc::<Shared>::default();
        shared.stored.store(course.from, Ordering::Release);
        let worker = Worker {
            connection,
            outlet,
            shared: shared.clone(),
            gathering: Gathering {
                batch: Batch::after(course.from, course.last_commit),
                until: course.until,
                ..Gathering::default()
            },
            limits: course.limits,
            handed_at: None,
            confirmed: (0, Instant::now()),
        };
        Self {
            batches,
            shared,
            thread: Some(std::thread::spawn(|| worker.run())),
        }
    }

    /// `None` if there is none after this wait.
    pub fn next_batch(&mut self, wait: Duration) -> Result<Option<Batch>> {
        match self.batches.recv_timeout(wait) {
            Ok(batch) => Ok(Some(batch)),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => {
                let failure = self.thread.take().and_then(|it| it.join().ok()?.err());
                Err(failure.unwrap_or_else(|| {
                    Error::new(Code::CannotFollow, "the stream's reader has stopped")
                }))
            }
        }
    }

    /// Lets the slot move on to a place up to which everything is durable.
    pub fn confirm(&self, stored: Lsn) {
        self.shared.stored.store(stored, Ordering::Release);
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        self.shared.is_stopped.store(true, Ordering::Release);
        drop(self.thread.take().map(JoinHandle::join));
    }
}

/// Puts messages into a batch.
#[derive(Default)]
struct Gathering {
    batch: Batch,
    relations: HashMap<Oid, Arc<Relation>>,
    until: Option<Lsn>,
    is_in_transaction: bool,
    owes_reply: bool,
}

impl Gathering {
    fn has_arrived(&self) -> bool {
        self.until == Some(self.batch.position)
    }

    fn pass(&mut self, place: Lsn) {
        let place = self.until.map_or(place, |until| until.min(place));
        self.batch.position = self.batch.position.max(place);
    }

    fn take(&mut self, bytes: &[u8]) -> Result<()> {
        let relation = |oid| self.relations.get(&oid).ok_or_else(pgoutput::unreadable);
        match Message::parse(bytes)? {
            Message::Keepalive { sent, wants_reply } => {
                self.owes_reply |= wants_reply;
                if !self.is_in_transaction {
                    self.pass(sent);
                }
            }
            Message::Begin { commit, .. } if self.until.is_some_and(|it| commit >= it) => {
                self.pass(commit)
            }
            Message::Begin {
                committed_at, xid, ..
            } => {
                self.is_in_transaction = true;
                self.batch.begin(committed_at, xid);
            }
            Message::Commit { end } => {
                self.is_in_transaction = false;
                self.pass(end);
            }
            // It is sent again after any vacuum, and must not then start a segment.
            Message::Relation(sent) if relation(sent.oid).is_ok_and(|it| **it == sent) => {}
            Message::Relation(sent) => drop(self.relations.insert(sent.oid, sent.into())),
            Message::Change { table, old, new } => {
                self.batch.add_change(relation(table)?, old, new)?
            }
            Message::Truncate(tables) => {
                for table in tables {
                    self.batch.add_truncation(relation(table)?);
                }
            }
            Message::Other => {}
        }
        Ok(())
    }
}

struct Worker {
    connection: Direct,
    outlet: SyncSender<Batch>,
    shared: Arc<Shared>,
    gathering: Gathering,
    limits: BatchLimits,
    handed_at: Option<Instant>,
    /// What the server was last told, and when.
    confirmed: (Lsn, Instant),
}

impl Worker {
    fn run(mut self) -> Result<()> {
        let (started_at, mut has_handed_last) = (Instant::now(), false);
        while !self.shared.is_stopped.load(Ordering::Acquire) {
            self.tell_server()?;
            let Gathering {
                batch,
                is_in_transaction,
                ..
            } = &self.gathering;
            let has_arrived = self.gathering.has_arrived();
            let is_closed = !is_in_transaction && (has_arrived || batch.is_full(self.limits));
            let is_due = match batch.transactions {
                _ if *is_in_transaction => false,
                0 => self.handed_at.unwrap_or(started_at).elapsed() >= BETWEEN_EMPTY_BATCHES,
                // Nobody waits for the first rows of a stretch that has an end.
                _ if self.gathering.until.is_some() => false,
                _ => self
                    .handed_at
                    .is_none_or(|it| it.elapsed() >= BETWEEN_BATCHES),
            };
            if (is_closed || is_due) && !has_handed_last && self.hand_over() {
                has_handed_last = has_arrived;
            } else if is_closed {
                std::thread::sleep(TICK / 5);
            } else {
                (self.connection).next_message(TICK, |bytes| self.gathering.take(bytes))?;
            }
        }
        self.tell_server()
    }

    /// Says whether the batch was taken. If not, the last one is still being stored.
    fn hand_over(&mut self) -> bool {
        let batch = &mut self.gathering.batch;
        let next = Batch::after(batch.position, batch.last_commit);
        match self.outlet.try_send(std::mem::replace(batch, next)) {
            Ok(()) => self.handed_at = Some(Instant::now()),
            Err(TrySendError::Full(kept) | TrySendError::Disconnected(kept)) => {
                *batch = kept;
                return false;
            }
        }
        true
    }

    fn tell_server(&mut self) -> Result<()> {
        let (stored, (confirmed, told_at)) =
            (self.shared.stored.load(Ordering::Acquire), self.confirmed);
        let owes_reply = std::mem::take(&mut self.gathering.owes_reply);
        if !owes_reply && stored == confirmed && told_at.elapsed() < BETWEEN_STATUSES {
            return Ok(());
        }
        self.confirmed = (stored, Instant::now());
        (self.connection).send_message(&pgoutput::status(self.gathering.batch.position, stored))
    }
}
