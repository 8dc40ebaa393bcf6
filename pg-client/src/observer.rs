//! What a call tells its caller while it runs.

#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// Such as `reading the source`.
    pub phase: &'a str,
    pub rows: u64,
    /// How much of a file has been read, from 0 to 1.
    pub share: Option<f64>,
}

pub trait Observer: Send + Sync {
    fn warn(&self, message: &str);

    fn notice(&self, _message: &str) {}

    fn progress(&self, _progress: Progress<'_>) {}

    /// Asked often. Once it says yes, the call is cancelled, on the server too, and rolled back.
    fn is_interrupted(&self) -> bool {
        false
    }
}
