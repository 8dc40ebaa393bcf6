//! Rows as columns of text that line up.

use serde_json::Value as Json;
use unicode_width::UnicodeWidthStr;

use super::words::cell;

/// The rows that are held back to find the widths. So a table of any length needs little memory.
const ROWS_AT_ONCE: usize = 1000;

#[derive(Default)]
pub struct Grid {
    rows: Vec<Vec<String>>,
    /// They only ever grow.
    widths: Vec<usize>,
}

impl Grid {
    /// Takes a row, and gives any lines that are ready to print.
    pub fn add(&mut self, row: impl IntoIterator<Item = Json>) -> String {
        let row = Vec::from_iter(row.into_iter().map(|it| cell(&it)));
        self.widths.resize(row.len(), 0);
        for (width, text) in self.widths.iter_mut().zip(&row) {
            *width = text.width().max(*width);
        }
        self.rows.push(row);
        match self.rows.len() {
            ROWS_AT_ONCE => self.finish(),
            _ => String::new(),
        }
    }

    /// The lines that were held back.
    pub fn finish(&mut self) -> String {
        let line = |row: Vec<String>| {
            let padded = (row.iter().zip(&self.widths))
                .map(|(text, width)| text.clone() + &" ".repeat(width + 2 - text.width()));
            String::from_iter(padded).trim_end().to_owned() + "\n"
        };
        self.rows.drain(..).map(line).collect()
    }
}
