//! The server's side of a replication stream. Ours goes by [`Connection::copy`].

use std::ptr::null_mut;
use std::time::Duration;

use scd2_core::Result;

use super::connection::Connection;
use super::reply::{Reply, lost};

// SAFETY, for every block: the connection is alive and ours alone.
impl Connection {
    /// Hands over the next message. `None` if none has come after this wait.
    pub fn next_message<T>(
        &mut self,
        wait: Duration,
        read: impl FnOnce(&[u8]) -> Result<T>,
    ) -> Result<Option<T>> {
        let (raw, mut message) = (self.raw.as_ptr(), null_mut());
        let mut length = unsafe { pq_sys::PQgetCopyData(raw, &mut message, 1) };
        if length == 0 {
            unsafe {
                let until = pq_sys::PQgetCurrentTimeUSec() + wait.as_micros() as i64;
                pq_sys::PQsocketPoll(pq_sys::PQsocket(raw), 1, 0, until);
                self.require(pq_sys::PQconsumeInput(raw) == 1)?;
                length = pq_sys::PQgetCopyData(raw, &mut message, 1);
            }
        }
        match usize::try_from(length) {
            Ok(0) => Ok(None),
            // SAFETY: libpq has allocated so many bytes, which are ours to free.
            Ok(length) => unsafe {
                let done = read(std::slice::from_raw_parts(message.cast(), length));
                pq_sys::PQfreemem(message.cast());
                done.map(Some)
            },
            Err(_) => {
                let reply = unsafe { Reply::own(pq_sys::PQgetResult(raw)) };
                let cause = reply.and_then(|it| it.error());
                Err(cause.unwrap_or_else(|| lost("the server ended the stream")))
            }
        }
    }
}
