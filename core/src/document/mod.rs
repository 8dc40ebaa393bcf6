//! YAML or JSON text as a tree that remembers its lines, so that every mistake can be placed.

mod parse;
mod read;
mod tree;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use parse::{MAX_BYTES, MAX_DEPTH, MAX_NODES};
pub use tree::{Content, Node};

use crate::{Code, Error};

/// A position in a document. Lines and columns count from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Place {
    /// Such as `layout.valid_to` or `track[1]`; empty for the whole document.
    pub path: String,
    pub line: u64,
    pub column: u64,
}

/// Something wrong in a document.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Mistake {
    #[serde(flatten)]
    pub place: Place,
    pub message: String,
    /// The document is past a stated limit.
    #[serde(skip)]
    pub too_large: bool,
}

impl Mistake {
    pub fn new(place: &Place, message: impl Into<String>) -> Self {
        Self {
            place: place.clone(),
            message: message.into(),
            too_large: false,
        }
    }

    /// The message, after its line number.
    pub fn with_line(&self) -> String {
        format!("line {}: {}", self.place.line, self.message)
    }

    fn with_path(&self) -> String {
        match self.place.path.as_str() {
            "" => self.message.clone(),
            path => format!("{path}: {}", self.message),
        }
    }
}

/// One error for all the mistakes in a document, which `what` names.
pub fn refusal(code: Code, what: &str, mistakes: &[Mistake]) -> Error {
    let Some((first, others)) = mistakes.split_first() else {
        return Error::new(code, format!("invalid {what}"));
    };
    let code = if first.too_large {
        Code::LimitExceeded
    } else {
        code
    };
    let error = Error::new(code, format!("invalid {what}: {}", first.with_path()))
        .at(Some(&first.place))
        .hint(format!("Correct line {} of the {what}.", first.place.line));
    let others: Vec<_> = others
        .iter()
        .map(|mistake| format!("Line {}: {}", mistake.place.line, mistake.with_path()))
        .collect();
    if others.is_empty() {
        error
    } else {
        error.detail(others.join("\n"))
    }
}

const MAX_MISTAKES: usize = 100;

/// Reads as much of a `T` as is sound, and lists the mistakes in the rest.
///
/// A list of one may be a plain value, and any scalar can be read as the text it was written as.
pub fn read<T: DeserializeOwned>(root: &Node) -> (Option<T>, Vec<Mistake>) {
    let mut rest = root.clone();
    let mut mistakes: Vec<Mistake> = Vec::new();
    for _ in 0..MAX_MISTAKES {
        let fault = match T::deserialize(&rest) {
            Ok(value) => return (Some(value), mistakes),
            Err(fault) => fault,
        };
        let place = fault.place.unwrap_or_else(|| root.place.clone());
        // serde stops at the first fault, so that part is cut out before the next attempt. A part
        // that is incomplete only because of such a cut is not reported.
        if !mistakes
            .iter()
            .any(|earlier| is_within(&earlier.place.path, &place.path))
        {
            mistakes.push(Mistake::new(&place, fault.message));
        }
        if !rest.remove(&place.path) {
            break;
        }
    }
    (None, mistakes)
}

pub(crate) fn is_within(path: &str, outer: &str) -> bool {
    let inner = path.strip_prefix(outer);
    outer.is_empty() || inner.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// The most memory that reading a spec or a configuration can take, with all its aliases and mistakes.
pub fn bytes_to_read(text: &str) -> usize {
    const PER_BYTE: usize = 512;
    const FOR_ALIASES: usize = 8 << 20;
    FOR_ALIASES + PER_BYTE * text.len().min(MAX_BYTES)
}
