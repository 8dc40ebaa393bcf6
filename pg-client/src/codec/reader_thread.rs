//! Fills pages on a thread of its own, while the earlier ones are parsed.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;

use scd2_core::Result;
use scd2_core::data::page::{Page, Reader, Wanted};

use crate::observer::Observer;

/// So many pages may wait to be parsed, and a guess at a source's size goes by as many.
const PAGES_AHEAD: usize = 2;

pub(super) struct FilledPage {
    /// An empty one is the last.
    pub page: Page,
    /// How much of the source has been read, from 0 to 1.
    pub share: Option<f64>,
}

pub(super) struct ReaderThread {
    /// Those that have come, and have yet to be handed over.
    sampled: VecDeque<FilledPage>,
    filled: Receiver<Result<FilledPage>>,
    /// Takes pages back, to be filled again.
    pub spent: Sender<Page>,
    handle: JoinHandle<Box<dyn Reader>>,
}

impl ReaderThread {
    pub fn spawn(mut reader: Box<dyn Reader>, wanted: Vec<Wanted>) -> Self {
        let (full, filled) = mpsc::sync_channel(PAGES_AHEAD);
        let (spent, empty) = mpsc::channel();
        let handle = std::thread::spawn(move || {
            loop {
                let mut page: Page = empty.try_recv().unwrap_or_default();
                page.clear();
                page.takes_ticks = true;
                let read = reader.read(&wanted, &mut page);
                let is_last = read.is_err() || page.rows() == 0;
                let read = read.map(|()| FilledPage {
                    page,
                    share: reader.progress(),
                });
                if full.send(read).is_err() || is_last {
                    return reader;
                }
            }
        });
        Self {
            sampled: VecDeque::new(),
            filled,
            spent,
            handle,
        }
    }

    pub fn next(&mut self, observer: &(dyn Observer + 'static)) -> Result<FilledPage> {
        (self.sampled.pop_front()).map_or_else(|| observer.receive(&self.filled)?, Ok)
    }

    /// How many rows the source has: exactly if they are few, and infinitely many if nothing tells.
    pub fn estimate(&mut self, observer: &(dyn Observer + 'static)) -> Result<f64> {
        let is_last = |it: &FilledPage| it.page.rows() == 0;
        while self.sampled.len() < PAGES_AHEAD && !self.sampled.back().is_some_and(is_last) {
            self.sampled.push_back(observer.receive(&self.filled)??);
        }
        let share = match self.sampled.back() {
            Some(last) if !is_last(last) => last.share.unwrap_or(0.0),
            _ => 1.0,
        };
        Ok(self
            .sampled
            .iter()
            .map(|it| it.page.rows() as f64)
            .sum::<f64>()
            / share)
    }

    /// Stops the thread and gives the reader back. A failure skips this, since a pipe can keep it waiting for ever.
    pub fn join(self) -> Option<Box<dyn Reader>> {
        drop(self.filled);
        self.handle.join().ok()
    }
}
