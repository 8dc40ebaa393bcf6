//! Fills pages on a thread of its own, while the earlier ones are parsed.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;

use scd2_core::Result;
use scd2_core::data::page::{Page, Reader, Wanted};

pub(super) struct FilledPage {
    /// An empty one is the last.
    pub page: Page,
    /// How much of the source has been read, from 0 to 1.
    pub share: Option<f64>,
}

pub(super) struct ReaderThread {
    pub filled: Receiver<Result<FilledPage>>,
    /// Takes pages back, to be filled again.
    pub spent: Sender<Page>,
    handle: JoinHandle<Box<dyn Reader>>,
}

impl ReaderThread {
    pub fn spawn(mut reader: Box<dyn Reader>, wanted: Vec<Wanted>) -> Self {
        let (full, filled) = mpsc::sync_channel(2);
        let (spent, empty) = mpsc::channel();
        let handle = std::thread::spawn(move || {
            loop {
                let mut page: Page = empty.try_recv().unwrap_or_default();
                page.clear();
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
            filled,
            spent,
            handle,
        }
    }

    /// Stops the thread and gives the reader back. A failure skips this, since a pipe can keep it waiting for ever.
    pub fn join(self) -> Option<Box<dyn Reader>> {
        drop(self.filled);
        self.handle.join().ok()
    }
}
