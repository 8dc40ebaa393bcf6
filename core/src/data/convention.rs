//! The ways to write dates and numbers that one cell may not tell apart.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Convention {
    DayFirst,
    MonthFirst,
    DecimalPoint,
    DecimalComma,
}

impl Convention {
    pub fn opposite(self) -> Self {
        match self {
            Self::DayFirst => Self::MonthFirst,
            Self::MonthFirst => Self::DayFirst,
            Self::DecimalPoint => Self::DecimalComma,
            Self::DecimalComma => Self::DecimalPoint,
        }
    }

    /// As it follows "with".
    pub fn description(self) -> &'static str {
        match self {
            Self::DayFirst => "the day first",
            Self::MonthFirst => "the month first",
            Self::DecimalPoint => "a decimal point",
            Self::DecimalComma => "a decimal comma",
        }
    }

    /// The `strftime` format of dates like this one. `None` for numbers.
    pub fn date_format(self, cell: &str) -> Option<String> {
        let mark = cell.chars().find(|it| "./-".contains(*it)).unwrap_or('/');
        let third = cell.split(mark).nth(2).unwrap_or_default().trim_start();
        let year = match third.bytes().take_while(u8::is_ascii_digit).count() {
            2 => "%y",
            _ => "%Y",
        };
        match self {
            Self::DayFirst => Some(format!("%d{mark}%m{mark}{year}")),
            Self::MonthFirst => Some(format!("%m{mark}%d{mark}{year}")),
            Self::DecimalPoint | Self::DecimalComma => None,
        }
    }

    /// The hint for a cell that may follow this convention or its opposite.
    pub fn choice(self, cell: &str) -> String {
        let option = |it: Self| match it.date_format(cell) {
            Some(format) => format!("`--date-format {format}` for {}", it.description()),
            None => format!(
                "`--decimal-comma {}` for {}",
                it == Self::DecimalComma,
                it.description()
            ),
        };
        format!("Pass {}, or {}.", option(self), option(self.opposite()))
    }
}

/// A cell, with the number of its row.
#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    pub number: u64,
    pub cell: String,
}

/// The convention that a source's column was read by.
#[derive(Clone, Debug, PartialEq)]
pub struct Usage {
    /// A reader gives its place among the wanted columns, and a store its position in the binding.
    pub column: usize,
    pub convention: Convention,
    /// The caller has stated it.
    pub is_given: bool,
    /// The first cell that the opposite convention would read as another value.
    pub ambiguous: Option<Example>,
}
