//! The transactions that may yet commit rows to a source, as its server tells just before that is read.

use super::time::Time;

#[derive(Clone, Debug, Default)]
pub struct Writers {
    /// Every other transaction that is open in the source's database, prepared ones included.
    pub open: Vec<String>,
    /// The prepared ones. Each was open under another name before.
    pub prepared: Vec<String>,
    /// The server's clock.
    pub looked_at: Time,
    /// Set if the read will miss what was committed after this time, as under `REPEATABLE READ`.
    pub snapshot_at: Option<Time>,
    /// The greatest value that the watermark's column had before they were listed, if that was asked.
    pub greatest: Option<String>,
}
