//! A refusal, in the page's words.

use scd2_core::Error;
use scd2_core::data::caller::Caller;
use serde::Serialize;
use tsify::Tsify;

#[derive(Clone, Default, Serialize, Tsify)]
pub struct Problem {
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// Of the spec or the config. The message does not repeat it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<Lines>,
    /// The flags that the command would name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub offers: Vec<Offer>,
}

/// Lines of one of a step's sheets.
#[derive(Clone, Serialize, Tsify)]
pub struct Lines {
    pub sheet: usize,
    pub lines: Vec<u64>,
}

#[derive(Clone, Serialize, Tsify)]
pub struct Offer {
    pub flag: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
}

impl Problem {
    pub fn of(error: Error) -> Self {
        Self::in_sheet(error, 0)
    }

    /// For an error that may name a line of this sheet.
    pub fn in_sheet(error: Error, sheet: usize) -> Self {
        let offers = error.options().into_iter().map(|it| Offer {
            flag: it.keyword(),
            value: it.value.map(str::to_owned),
        });
        Self {
            message: error.cause().to_owned(),
            code: Some(error.code.name()),
            detail: error.detail.clone(),
            hint: error.hint.as_ref().map(|it| Caller::Playground.word(it)),
            line: error.place.as_ref().map(|it| it.line),
            column: error.place.as_ref().map(|it| it.column),
            rows: error.line.map(|line| Lines {
                sheet,
                lines: vec![line],
            }),
            offers: offers.collect(),
        }
    }
}
