//! YAML or JSON text as a tree that remembers its lines, so that every mistake can be placed.

mod mistake;
mod parse;
mod read;
mod tree;
pub mod yaml;

use serde::de::DeserializeOwned;

pub(crate) use mistake::is_within;
pub use mistake::{Mistake, refusal};
pub use parse::{MAX_BYTES, MAX_DEPTH};
pub use tree::{Content, Node};

const MAX_MISTAKES: usize = 100;

/// Reads as much of a `T` as is sound, and lists the mistakes in the rest.
///
/// A list of one may be a plain value, and any scalar can be read as the text it was written as.
pub fn read<T: DeserializeOwned>(root: &Node) -> (Option<T>, Vec<Mistake>) {
    let mut rest = root.clone();
    let mut mistakes: Vec<Mistake> = Vec::new();
    for _ in 0..MAX_MISTAKES {
        let error = match T::deserialize(&rest) {
            Ok(value) => return (Some(value), mistakes),
            Err(error) => error,
        };
        let place = error.place.unwrap_or_else(|| root.place.clone());
        // serde stops at the first error, so that part is cut out before the next attempt. A part
        // that is incomplete only because of such a cut is not reported.
        if !mistakes
            .iter()
            .any(|earlier| is_within(&earlier.place.path, &place.path))
        {
            mistakes.push(Mistake::new(&place, error.message));
        }
        if !rest.remove(&place.path) {
            break;
        }
    }
    (None, mistakes)
}

/// The most memory that reading a spec or a configuration can take, with all its aliases and mistakes.
pub fn bytes_to_read(text: &str) -> usize {
    const PER_BYTE: usize = 512;
    const FOR_ALIASES: usize = 8 << 20;
    FOR_ALIASES + PER_BYTE * text.len().min(MAX_BYTES)
}
