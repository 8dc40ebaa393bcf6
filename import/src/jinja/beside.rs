//! A project or properties file that was pasted along with the SQL.

use minijinja::machinery::Token;

use super::tags::Tag;
use crate::layers;
use crate::settings::Result;
use scd2_core::spec::document::{Content, Node};

/// The sections of a YAML file that can hold the same settings.
const SECTIONS: [&str; 2] = ["snapshots", "models"];

/// Those sections, from above the `first` tag that has settings.
pub fn yaml(text: &str, tags: &[Tag<'_>], first: &Tag<'_>) -> Result<Vec<(Node, Node)>> {
    let offsets = offsets_of_yaml(tags);
    if offsets.iter().any(|&offset| offset > first.offset) {
        return Err(first.mistake("YAML follows this SQL; put it first"));
    }
    let above = without_last_comments(text.get(..first.offset).unwrap_or_default());
    if offsets.is_empty() || !has_yaml(above) {
        return Ok(Vec::new());
    }
    let mut entries = match layers::parse(above)?.content {
        Content::Map(entries) => entries,
        _ => Vec::new(),
    };
    entries.retain(|(key, _)| key.text().is_some_and(|it| SECTIONS.contains(&it)));
    if entries.is_empty() {
        return Err(first.mistake(
            "the YAML above this is in no section; paste it with its \"snapshots:\" or \"models:\" line",
        ));
    }
    Ok(entries)
}

/// Where each text starts that has such YAML, and is not the value of a `set` block.
fn offsets_of_yaml(tags: &[Tag<'_>]) -> Vec<usize> {
    let (mut offsets, mut is_value) = (Vec::new(), false);
    for tag in tags {
        match tag.keyword() {
            Some("set") => is_value |= !tag.tokens.iter().any(|it| matches!(it, Token::Assign)),
            Some("endset") => is_value = false,
            _ if !is_value && tag.text().is_some_and(has_yaml) => offsets.push(tag.offset),
            _ => {}
        }
    }
    offsets
}

/// Whether a line opens a section, or has a setting that is marked with a plus.
fn has_yaml(text: &str) -> bool {
    let is_name = |name: &str| {
        name.chars()
            .all(|c| c.is_ascii_lowercase() || "_-".contains(c))
    };
    let mut entries = text.lines().filter_map(|line| line.trim().split_once(':'));
    entries.any(|(key, value)| match key.strip_prefix('+') {
        // In SQL, `+amount::numeric` can start a line.
        Some(name) => is_name(name) && !value.starts_with(':'),
        None => {
            SECTIONS.contains(&key)
                && value
                    .trim()
                    .chars()
                    .next()
                    .is_none_or(|c| "#{[".contains(c))
        }
    })
}

/// Less the comments at its end, with which the SQL file starts.
fn without_last_comments(mut text: &str) -> &str {
    loop {
        text = text.trim_end();
        let last_line = text.rfind('\n').map_or(0, |it| it + 1);
        let start = match text {
            _ if text.ends_with("#}") => text.rfind("{#"),
            _ if text.ends_with("*/") => text.rfind("/*"),
            _ => text[last_line..]
                .trim_start()
                .starts_with("--")
                .then_some(last_line),
        };
        match start {
            Some(start) => text = &text[..start],
            None => return text,
        }
    }
}
