//! What is wrong in a document, and where.

use serde::Serialize;

use crate::data::error::Place;
use crate::{Code, Error};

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

pub(crate) fn is_within(path: &str, outer: &str) -> bool {
    let inner = path.strip_prefix(outer);
    outer.is_empty() || inner.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}
