//! Arrays and ranges, and Postgres's literals for them.

use std::iter::Peekable;
use std::str::Chars;

use super::Value;
use crate::data::canonical::{self, Tag};
use crate::data::row::Cell;
use crate::data::time::{self, Zone};
use crate::{Result, SqlType};

/// Postgres's limit.
const MAX_DIMENSIONS: usize = 6;

impl SqlType {
    /// The type of one item of an array of this type: the array again, if it has more dimensions.
    pub fn element_of(&self, item: &Value) -> &Self {
        match self {
            Self::Array(element) if !item.is_array() => element,
            _ => self,
        }
    }
}

impl Value {
    /// An array. Its items may be arrays, for further dimensions.
    pub fn array(items: &[Value]) -> Self {
        let spell = |item: &Value| match item.text(&Zone::UTC) {
            Some(text) if item.is_array() => text,
            Some(text) => quoted(&text),
            None => "NULL".to_owned(),
        };
        let spelling = format!(
            "{{{}}}",
            items.iter().map(spell).collect::<Vec<_>>().join(",")
        );
        Self::nested(Tag::Array, items, &spelling)
    }

    /// An array, unless its items differ in shape or it has too many dimensions.
    pub fn checked_array(items: &[Value]) -> Option<Self> {
        let mut shapes = items.iter().map(|item| shape(item.canonical()));
        let first = shapes.next().unwrap_or_default();
        let is_regular = first.len() < MAX_DIMENSIONS && shapes.all(|shape| shape == first);
        // Postgres makes one empty array of any number of them.
        is_regular.then(|| Self::array(if first.contains(&0) { &[] } else { items }))
    }

    fn nested(tag: Tag, items: &[Value], spelling: &str) -> Self {
        Self::build(spelling, |out| {
            canonical::put_nested(out, tag, |out| {
                for item in items {
                    out.extend_from_slice(item.canonical());
                }
            });
        })
    }

    pub(super) fn is_array(&self) -> bool {
        canonical::payload(self.canonical(), Tag::Array).is_some()
    }

    /// The items of an array of `element`; none for any other value.
    pub fn elements(&self, element: &SqlType) -> Vec<Value> {
        let mut rest = self.spelling().unwrap_or_default().chars().peekable();
        array_items(&mut rest, element, &Zone::UTC, 1)
            .ok()
            .flatten()
            .unwrap_or_default()
    }

    pub(super) fn parse_array(text: &str, element: &SqlType, zone: &Zone) -> Result<Option<Self>> {
        let mut rest = text.chars().peekable();
        let items = array_items(&mut rest, element, zone, 1)?;
        Ok(items
            .filter(|_| rest.peek().is_none())
            .and_then(|items| Self::checked_array(&items)))
    }

    pub(super) fn parse_range(text: &str, element: &SqlType, zone: &Zone) -> Result<Option<Self>> {
        let empty = Self::nested(Tag::Range, &[], "empty");
        if text.eq_ignore_ascii_case("empty") {
            return Ok(Some(empty));
        }
        let inside = text
            .strip_prefix(['[', '('])
            .and_then(|rest| rest.strip_suffix([']', ')']));
        let Some((lower, upper)) = inside.and_then(|inside| inside.split_once(',')) else {
            return Ok(None);
        };
        // Postgres keeps a range of whole steps as [lower, upper).
        let discrete = element.is_integer() || *element == SqlType::Date;
        let bound = |text: &str, inclusive: bool, kept_inclusive: bool| -> Result<(Value, bool)> {
            if text.is_empty() {
                return Ok((Self::NULL, false));
            }
            let value = Self::parse(text.trim().trim_matches('"'), element, zone)?;
            Ok(match value.time() {
                Some((axis, ticks))
                    if discrete && time::is_finite(ticks) && inclusive != kept_inclusive =>
                {
                    (Self::ticks(axis.tag, ticks + 1), kept_inclusive)
                }
                _ => (value, inclusive),
            })
        };
        let (lower, has_lower) = bound(lower, text.starts_with('['), true)?;
        let (upper, has_upper) = bound(upper, text.ends_with(']'), false)?;
        if !lower.is_null() && !upper.is_null() {
            match lower.compare(&upper, element) {
                std::cmp::Ordering::Greater => return Ok(None),
                std::cmp::Ordering::Equal if !(has_lower && has_upper) => return Ok(Some(empty)),
                _ => {}
            }
        }
        let parts = [lower, upper, has_lower.into(), has_upper.into()];
        let (open, close) = (
            if has_lower { '[' } else { '(' },
            if has_upper { ']' } else { ')' },
        );
        Ok(Some(Self::nested(
            Tag::Range,
            &parts,
            &format!("{open}{}{close}", joined(&parts[..2])),
        )))
    }
}

/// The length of each of an array's dimensions; none for any other value.
fn shape(value: &[u8]) -> Vec<usize> {
    let items = |value| canonical::payload(value, Tag::Array);
    let levels = std::iter::successors(items(value), |level| {
        items(canonical::values(level).next()?)
    });
    levels
        .map(|level| canonical::values(level).count())
        .collect()
}

/// The bounds' type, for the built-in ranges.
pub(super) fn range_element(name: &str) -> Option<SqlType> {
    Some(match name {
        "int4range" => SqlType::Integer,
        "int8range" => SqlType::BigInt,
        "numrange" => SqlType::Numeric(None),
        "daterange" => SqlType::Date,
        "tsrange" => SqlType::Timestamp(None),
        "tstzrange" => SqlType::Timestamptz(None),
        _ => return None,
    })
}

fn quoted(text: &str) -> String {
    let special = |c: char| c.is_ascii_whitespace() || "{}(),\"\\".contains(c);
    if text.is_empty() || text.eq_ignore_ascii_case("null") || text.contains(special) {
        format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
    } else {
        text.to_owned()
    }
}

fn joined(fields: &[Value]) -> String {
    let texts = fields.iter().map(|field| {
        field
            .text(&Zone::UTC)
            .as_deref()
            .map(quoted)
            .unwrap_or_default()
    });
    texts.collect::<Vec<_>>().join(",")
}

/// Reads `{a,"b c",NULL}`. `None` if the text is no array literal.
fn array_items(
    rest: &mut Peekable<Chars<'_>>,
    element: &SqlType,
    zone: &Zone,
    depth: usize,
) -> Result<Option<Vec<Value>>> {
    let skip_space =
        |rest: &mut Peekable<Chars<'_>>| while rest.next_if(char::is_ascii_whitespace).is_some() {};
    let mut items = Vec::new();
    if depth > MAX_DIMENSIONS || rest.next() != Some('{') {
        return Ok(None);
    }
    loop {
        skip_space(rest);
        if items.is_empty() && rest.next_if_eq(&'}').is_some() {
            return Ok(Some(items));
        }
        let item = if rest.peek() == Some(&'{') {
            array_items(rest, element, zone, depth + 1)?
                .and_then(|inner| Value::checked_array(&inner))
        } else {
            match array_item(rest) {
                Some((text, false)) if text.eq_ignore_ascii_case("null") => Some(Value::NULL),
                Some((text, _)) => Some(Value::parse(&text, element, zone)?),
                None => None,
            }
        };
        let Some(item) = item else { return Ok(None) };
        items.push(item);
        skip_space(rest);
        match rest.next() {
            Some(',') => {}
            Some('}') => return Ok(Some(items)),
            _ => return Ok(None),
        }
    }
}

/// One item's text, and whether it was quoted.
fn array_item(rest: &mut Peekable<Chars<'_>>) -> Option<(String, bool)> {
    let quoted = rest.next_if_eq(&'"').is_some();
    let mut text = String::new();
    while let Some(next) = rest.next_if(|&c| {
        if quoted {
            c != '"'
        } else {
            c != ',' && c != '}'
        }
    }) {
        text.push(if next == '\\' { rest.next()? } else { next });
    }
    if quoted {
        rest.next().map(|_| (text, true))
    } else {
        (!text.is_empty()).then(|| (text.trim_ascii_end().to_owned(), false))
    }
}
