//! Rows as CSV that is safe to open in a spreadsheet.

use serde_json::Value as Json;

/// A spreadsheet takes a cell that begins with one of these for a formula.
const FORMULA_SIGNS: [char; 10] = ['=', '+', '-', '@', '\t', '\r', '＝', '＋', '－', '＠'];

#[derive(Default)]
pub struct Csv {
    /// The first text that was given a `'`, so that it would not be run.
    pub first_escaped: Option<String>,
}

impl Csv {
    /// Text is always quoted. So NULL differs from the empty text, and no other delimiter finds a cell inside one.
    pub fn line(&mut self, row: impl IntoIterator<Item = Json>) -> String {
        let cell = |value: Json| match value {
            Json::Null => String::new(),
            Json::Bool(_) | Json::Number(_) => value.to_string(),
            Json::String(text) => self.quoted(&text),
            Json::Array(_) | Json::Object(_) => self.quoted(&value.to_string()),
        };
        Vec::from_iter(row.into_iter().map(cell)).join(",") + "\n"
    }

    fn quoted(&mut self, text: &str) -> String {
        let is_negative_number =
            text.starts_with('-') && text.parse::<serde_json::Number>().is_ok();
        let is_formula = text.starts_with(FORMULA_SIGNS) && !is_negative_number;
        if is_formula && self.first_escaped.is_none() {
            self.first_escaped = Some(text.to_owned());
        }
        let guard = if is_formula { "'" } else { "" };
        format!("\"{guard}{}\"", text.replace('"', "\"\""))
    }
}
