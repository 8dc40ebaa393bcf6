//! One error for all the keys that share a fault.

use crate::data::error::Clue;
use crate::{Error, Result};

const MAX_KEYS: usize = 5;

#[derive(Debug, Default)]
pub(super) struct Refusal {
    first: Option<Error>,
    /// Each key, with the detail of its own error.
    keys: Vec<(String, Option<String>)>,
    clues: Vec<Clue>,
}

impl Refusal {
    /// Fails once it names as many keys as it can.
    pub fn add(&mut self, key: String, error: Error) -> Result<()> {
        let first = self.first.get_or_insert_with(|| error.clone());
        if first.message == error.message
            && self.keys.len() < MAX_KEYS
            && self.keys.iter().all(|(named, _)| *named != key)
        {
            self.keys.push((key, error.detail.clone()));
            self.clues.extend_from_slice(&error.clues);
        }
        let full = (self.keys.len() == MAX_KEYS).then(|| self.error());
        full.flatten().map_or(Ok(()), Err)
    }

    pub fn is_empty(&self) -> bool {
        self.first.is_none()
    }

    pub fn error(&self) -> Option<Error> {
        let (first, (key, _)) = (self.first.as_ref()?, self.keys.first()?);
        let others = if self.keys.len() > 1 {
            " and others"
        } else {
            ""
        };
        let line = |(key, detail): &(String, Option<String>)| match detail {
            Some(detail) => format!("Key {key}: {detail}."),
            None => format!("Key {key}."),
        };
        let lines: Vec<_> = self.keys.iter().map(line).collect();
        let error = Error::new(
            first.code,
            format!("{} for key {key}{others}", first.message),
        )
        .detail(lines.join("\n"))
        .clues(self.clues.clone());
        Some(first.hint.iter().fold(error, Error::hint))
    }
}
