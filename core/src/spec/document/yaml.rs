//! Writes a spec the way a person would: a setting to a line, and quotes only where needed.

use super::tree::{Content, Node};

impl Node {
    /// The text of a document that holds only this, with its aliases expanded.
    pub fn to_yaml(&self) -> String {
        let Content::Map(entries) = &self.content else {
            return self.on_one_line();
        };
        let mut block = Block::default();
        for (key, value) in entries {
            block.set(&key.on_one_line(), &value.on_one_line());
        }
        block.into_text()
    }

    fn on_one_line(&self) -> String {
        match &self.content {
            Content::Null => "null".to_owned(),
            Content::Bool(_, spelling) => spelling.clone(),
            Content::Text(value) if value.parse::<f64>().is_ok() => value.clone(),
            Content::Text(value) => text(value),
            Content::List(items) => {
                let items = Vec::from_iter(items.iter().map(Self::on_one_line));
                format!("[{}]", items.join(", "))
            }
            Content::Map(entries) => {
                let entry = |(key, value): &(Self, Self)| {
                    format!("{}: {}", key.on_one_line(), value.on_one_line())
                };
                format!(
                    "{{{}}}",
                    Vec::from_iter(entries.iter().map(entry)).join(", ")
                )
            }
        }
    }
}

/// Lines of `key: value`, whose values are already YAML.
#[derive(Default)]
pub struct Block(String);

impl Block {
    pub fn set(&mut self, key: &str, value: &str) {
        self.0 += &format!("{key}: {value}\n");
    }

    pub fn comment(&mut self, text: &str) {
        // YAML ends a line at more characters than Rust does.
        for line in text.split(|c: char| c.is_control() || "\u{2028}\u{2029}".contains(c)) {
            self.0 += &format!("# {line}\n");
        }
    }

    /// Adds a list item.
    pub fn item(&mut self, value: &str) {
        self.0 += &format!("- {value}\n");
    }

    pub fn nest(&mut self, key: &str, inner: Block) {
        self.0 += &format!("{key}:\n");
        for line in inner.0.lines() {
            self.0 += &format!("  {line}\n");
        }
    }

    pub fn into_text(self) -> String {
        self.0
    }
}

/// A scalar that every YAML reader gives back as this very text.
pub fn text(value: &str) -> String {
    const KEYWORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    let is_plain = value.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && value
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_.".contains(c))
        && !KEYWORDS.iter().any(|word| word.eq_ignore_ascii_case(value));
    if is_plain {
        return value.to_owned();
    }
    let mut quoted = String::from('"');
    for c in value.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\0'..'\x20'
            | '\x7f'..'\u{a0}'
            | '\u{2028}'
            | '\u{2029}'
            | '\u{feff}'
            | '\u{fffe}'
            | '\u{ffff}' => {
                quoted += &format!("\\u{:04x}", u32::from(c));
            }
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

/// A list of texts. A list of one is a plain value.
pub fn list(values: &[String]) -> String {
    let items: Vec<_> = values.iter().map(|value| text(value)).collect();
    match items.as_slice() {
        [only] => only.clone(),
        _ => format!("[{}]", items.join(", ")),
    }
}

/// A map on one line, whose values are already YAML.
pub fn map(entries: &[(&str, String)]) -> String {
    let entries: Vec<_> = entries
        .iter()
        .map(|(key, value)| format!("{key}: {value}"))
        .collect();
    format!("{{{}}}", entries.join(", "))
}
