//! What is heard while a call runs: its remarks, and Python's signals.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use scd2_core::data::caller::Caller;
use scd2_pg_client::Observer;

#[derive(Default)]
pub struct Heard {
    /// Each message, and whether it is a warning.
    pub remarks: Vec<(String, bool)>,
    /// What a signal's handler raised, such as `KeyboardInterrupt`.
    pub interrupt: Option<PyErr>,
    /// Another signal has come since.
    is_insistent: bool,
    next_check: Option<Instant>,
}

#[derive(Default)]
pub struct Listener(Mutex<Heard>);

impl Listener {
    pub fn heard(&self) -> MutexGuard<'_, Heard> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs Python's handlers, unless it has just done so.
    fn check_signals(&self) -> MutexGuard<'_, Heard> {
        let (now, mut heard) = (Instant::now(), self.heard());
        if heard.next_check.is_some_and(|it| now < it) {
            return heard;
        }
        heard.next_check = Some(now + Duration::from_millis(40));
        drop(heard);
        let raised = Python::try_attach(|py| py.check_signals().err()).flatten();
        let mut heard = self.heard();
        if let Some(raised) = raised {
            heard.is_insistent = heard.interrupt.replace(raised).is_some();
        }
        heard
    }
}

impl Observer for Listener {
    fn warn(&self, message: &str) {
        self.heard()
            .remarks
            .push((Caller::Python.word(message), true));
    }

    fn notice(&self, message: &str) {
        self.heard().remarks.push((message.to_owned(), false));
    }

    fn is_interrupted(&self) -> bool {
        self.check_signals().interrupt.is_some()
    }

    fn is_insistent(&self) -> bool {
        self.check_signals().is_insistent
    }
}
