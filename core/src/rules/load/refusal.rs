//! One error for all the keys that share a fault.

use crate::{Error, Result};

const MAX_KEYS: usize = 5;

/// The keys that have the fault that was found first, each with its own error.
#[derive(Debug, Default)]
pub(super) struct Refusal(Vec<(String, Error)>);

impl Refusal {
    /// Fails once it names as many keys as it can.
    pub fn add(&mut self, key: String, error: Error) -> Result<()> {
        let is_another =
            |(named, its): &(String, Error)| *named != key && its.message == error.message;
        if self.0.len() < MAX_KEYS && self.0.iter().all(is_another) {
            self.0.push((key, error));
        }
        match self.0.len() {
            MAX_KEYS => self.check(),
            _ => Ok(()),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Fails if any key was refused.
    pub fn check(&self) -> Result<()> {
        let [(key, first), others @ ..] = &self.0[..] else {
            return Ok(());
        };
        let others = if others.is_empty() { "" } else { " and others" };
        let line = |(key, error): &(String, Error)| match &error.detail {
            Some(detail) => format!("Key {key}: {detail}."),
            None => format!("Key {key}."),
        };
        let message = format!("{} for key {key}{others}", first.message);
        let error = Error::new(first.code, message)
            .detail(Vec::from_iter(self.0.iter().map(line)).join("\n"))
            .clues(Vec::from_iter(
                self.0.iter().flat_map(|(_, it)| it.clues.clone()),
            ));
        Err(first.hint.iter().fold(error, Error::hint))
    }
}
