//! What a call tells its caller while it runs.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use scd2_core::{Code, Error, Result};

#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// Such as `reading the source`.
    pub phase: &'a str,
    pub rows: u64,
    /// How much of a file has been read, from 0 to 1.
    pub share: Option<f64>,
}

/// Hears from a call while it runs. The methods are called on the caller's thread, in any order and any number of
/// times, and never after the call has returned.
pub trait Observer: Send + Sync {
    /// Something to look into. It does not say whether the call will succeed.
    fn warn(&self, message: &str);

    /// A remark that needs no action, from scd2 or from the server.
    fn notice(&self, _message: &str) {}

    /// How far the current phase has come.
    fn progress(&self, _progress: Progress<'_>) {}

    /// Asked often. Once it says yes, the call is cancelled, on the server too, and rolled back.
    fn is_interrupted(&self) -> bool {
        false
    }

    /// Asked while the server has yet to heed a cancel. Once it says yes, the connection is given up.
    fn is_insistent(&self) -> bool {
        false
    }
}

impl dyn Observer {
    /// Runs work that may wait for ever, as on a pipe. An interrupt leaves it to itself.
    pub fn wait_for<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (done, result) = mpsc::channel();
        std::thread::spawn(move || done.send(work()).is_ok());
        self.receive(&result)?
    }

    pub(crate) fn receive<T>(&self, channel: &mpsc::Receiver<T>) -> Result<T> {
        while !self.is_interrupted() {
            match channel.recv_timeout(Duration::from_millis(50)) {
                Ok(item) => return Ok(item),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::new(
                        Code::InvalidFile,
                        "the source's reader stopped before the end",
                    ));
                }
            }
        }
        Err(cancelled())
    }
}

pub fn cancelled() -> Error {
    Error::new(
        Code::Cancelled,
        "the call was cancelled, and changed nothing",
    )
}
