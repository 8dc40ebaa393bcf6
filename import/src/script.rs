//! Settings pasted as a Dataform script, or as a call or its arguments with no Jinja around them.
//!
//! Nothing is evaluated. A computed value is kept as a template, which is refused if its setting matters.

use super::settings::{CALLS, Result, computed, entry_path, typographic_quote};
use scd2_core::data::error::Place;
use scd2_core::spec::document::{Content, MAX_DEPTH, Mistake, Node};

const QUOTES: [char; 3] = ['\'', '"', '`'];
/// Enough to list every column of the widest table.
const MAX_VALUES: usize = 2_000;

/// The arguments of every such call, as one map. `None` if the text is not code.
pub(super) fn settings(text: &str) -> Result<Option<Node>> {
    let mut reader = Reader {
        text,
        at: 0,
        nodes: 0,
    };
    let place = reader.place("");
    let mut entries = Vec::new();
    let mut is_code = reader.starts_with_named_argument();
    if is_code {
        entries = reader.entries("", "", 0)?;
    }
    while reader.enter_next_call() {
        is_code = true;
        entries.extend(reader.entries(")", "", 0)?);
    }
    let content = Content::Map(entries);
    Ok(is_code.then_some(Node { place, content }))
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    text: &'a str,
    at: usize,
    nodes: usize,
}

impl<'a> Reader<'a> {
    fn starts_with_named_argument(mut self) -> bool {
        !self.word().is_empty() && self.take("=")
    }

    fn enter_next_call(&mut self) -> bool {
        while !self.rest().is_empty() {
            let starts_line = self.at == 0 || self.text[..self.at].ends_with('\n');
            if self.rest().starts_with("/*") {
                self.pass("*/");
            } else if let Some(length) = call_length(self.rest(), starts_line) {
                self.at += length;
                return true;
            } else if starts_line
                && self
                    .rest()
                    .trim_start_matches([' ', '\t'])
                    .starts_with("//")
            {
                self.pass("\n");
            } else {
                self.next();
            }
        }
        false
    }

    /// Named values up to `end`. A map passed without a name gives its own entries.
    fn entries(&mut self, end: &str, path: &str, depth: usize) -> Result<Vec<(Node, Node)>> {
        let mut entries = Vec::new();
        while self.has_item(end)? {
            let start = *self;
            let name = self.string()?.unwrap_or_else(|| self.word().to_owned());
            if self.take("=") || self.take(":") {
                let place = start.place(&entry_path(path, &name));
                let value = self.value(&place.path, depth)?;
                let content = Content::Text(name);
                entries.push((Node { place, content }, value));
                continue;
            }
            *self = start;
            match self.value(path, depth)?.content {
                Content::Map(more) => entries.extend(more),
                // The name that Dataform takes first.
                Content::Text(_) if end == ")" && start.rest().starts_with(QUOTES) => {}
                _ => return Err(start.mistake("expected a setting's name before this value")),
            }
        }
        Ok(entries)
    }

    /// Moves to the next item and says so, or else past `end`.
    fn has_item(&mut self, end: &str) -> Result<bool> {
        self.take(",");
        self.skip_space();
        match (self.rest().chars().next(), end) {
            (None, "") => Ok(false),
            (_, ")" | "]" | "}") if self.take(end) => Ok(false),
            (None | Some(')' | ']' | '}' | ','), _) => {
                Err(self.mistake("a bracket or a comma is missing or out of place"))
            }
            _ => Ok(true),
        }
    }

    fn value(&mut self, path: &str, depth: usize) -> Result<Node> {
        self.skip_space();
        self.nodes += 1;
        if depth == MAX_DEPTH || self.nodes > MAX_VALUES {
            return Err(self.mistake("too many values, or too deeply nested"));
        }
        let start = *self;
        let mut content = if self.take("{") {
            Content::Map(self.entries("}", path, depth + 1)?)
        } else if self.take("[") {
            let mut items = Vec::new();
            while self.has_item("]")? {
                items.push(self.value(&format!("{path}[{}]", items.len()), depth + 1)?);
            }
            Content::List(items)
        } else if let Some(text) = self.string()? {
            Content::Text(text)
        } else {
            let word = self.word();
            match word.to_ascii_lowercase().as_str() {
                "none" | "null" | "undefined" => Content::Null,
                truth @ ("true" | "false") => Content::Bool(truth == "true", word.to_owned()),
                _ if word.parse::<i64>().is_ok() => Content::Text(word.to_owned()),
                _ => computed(),
            }
        };
        if self.skip_expression()? {
            content = computed();
        }
        let place = start.place(path);
        Ok(Node { place, content })
    }

    /// Moves to the end of the item, and says whether there was more of it.
    fn skip_expression(&mut self) -> Result<bool> {
        self.skip_space();
        let (start, mut depth, mut compares) = (self.at, 0, false);
        loop {
            compares |=
                self.rest().starts_with(['?', '!', '<', '>']) || self.rest().starts_with("==");
            match self.rest().chars().next() {
                None => break,
                Some(',' | ')' | ']' | '}') if depth == 0 => break,
                Some('=' | ':') if depth == 0 && !compares => {
                    return Err(self.mistake("a comma is missing before this setting"));
                }
                Some('(' | '[' | '{') => depth += 1,
                Some(')' | ']' | '}') => depth -= 1,
                _ => {}
            }
            if self.string()?.is_none() {
                self.next();
            }
            self.skip_space();
        }
        Ok(self.at > start)
    }

    fn string(&mut self) -> Result<Option<String>> {
        let start = *self;
        if let Some(message) = typographic_quote(self.rest()) {
            return Err(self.mistake(message));
        }
        let Some(quote) = self.rest().chars().next().filter(|c| QUOTES.contains(c)) else {
            return Ok(None);
        };
        self.next();
        let mut text = String::new();
        loop {
            match self.next() {
                None => return Err(start.mistake("this quote is never closed")),
                Some('\\') if self.rest().starts_with([quote, '\\']) => text.extend(self.next()),
                Some(c) if c == quote => return Ok(Some(text)),
                Some(c) => text.push(c),
            }
        }
    }

    fn word(&mut self) -> &'a str {
        self.skip_space();
        let rest = self.rest();
        let length = rest.len() - rest.trim_start_matches(is_in_word).len();
        self.at += length;
        &rest[..length]
    }

    fn take(&mut self, sign: &str) -> bool {
        self.skip_space();
        let is_next = self.rest().starts_with(sign);
        self.at += if is_next { sign.len() } else { 0 };
        is_next
    }

    fn skip_space(&mut self) {
        loop {
            self.at = self.text.len() - self.rest().trim_start().len();
            match self.rest().get(..2) {
                Some("//") => self.pass("\n"),
                Some("/*") => self.pass("*/"),
                _ => return,
            }
        }
    }

    fn pass(&mut self, end: &str) {
        let rest = self.rest();
        self.at += rest.find(end).map_or(rest.len(), |at| at + end.len());
    }

    fn next(&mut self) -> Option<char> {
        let next = self.rest().chars().next()?;
        self.at += next.len_utf8();
        Some(next)
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn place(&self, path: &str) -> Place {
        let before = &self.text[..self.at];
        let line = before.rsplit('\n').next().unwrap_or_default();
        Place {
            path: path.to_owned(),
            line: before.matches('\n').count() as u64 + 1,
            column: line.chars().count() as u64 + 1,
        }
    }

    fn mistake(&self, message: &str) -> Mistake {
        Mistake::new(&self.place(""), message)
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || "_.".contains(c)
}

/// The length of `= call(` or a line's `call(`, if `text` starts so.
fn call_length(text: &str, starts_line: bool) -> Option<usize> {
    let call = match text.strip_prefix('=') {
        Some(rest) => rest.trim_start(),
        None if starts_line => text.trim_start_matches([' ', '\t']),
        None => return None,
    };
    let after = call.trim_start_matches(is_in_word);
    let name = call[..call.len() - after.len()].rsplit('.').next()?;
    let arguments = after.trim_start_matches(' ').strip_prefix('(')?;
    CALLS
        .contains(&name)
        .then_some(text.len() - arguments.len())
}
