//! Arrays and ranges as values.

use super::Value;
use crate::data::canonical::{self, Tag};
use crate::data::literal::{self, Bound, Item, MAX_DIMENSIONS, Range};
use crate::data::row::Cell;
use crate::data::time::{self, Zone};
use crate::{Result, SqlType};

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
        let items = self.spelling().and_then(|text| literal::array(text, b','));
        items
            .and_then(|items| parse_items(&items, element, &Zone::UTC).ok()?)
            .unwrap_or_default()
    }

    /// `None` if the text is no array, and an error if an item is no value of `element`.
    pub(super) fn parse_array(text: &str, element: &SqlType, zone: &Zone) -> Result<Option<Self>> {
        literal::array(text, b',').map_or(Ok(None), |items| array_of(&items, element, zone))
    }

    /// `None` if the text is no range, and an error if a bound is no value of `element`.
    pub(super) fn parse_range(text: &str, element: &SqlType, zone: &Zone) -> Result<Option<Self>> {
        let empty = Self::nested(Tag::Range, &[], "empty");
        let (lower, upper) = match literal::range(text) {
            Some(Range::Between { lower, upper }) => (lower, upper),
            Some(Range::Empty) => return Ok(Some(empty)),
            None => return Ok(None),
        };
        // Postgres keeps a range of whole steps as [lower, upper).
        let discrete = element.is_integer() || *element == SqlType::Date;
        let bound = |bound: Bound<'_>, kept_inclusive: bool| -> Result<(Value, bool)> {
            let (Some(text), inclusive) = (bound.text, bound.is_inclusive) else {
                return Ok((Self::NULL, false));
            };
            let value = Self::parse(text.trim(), element, zone)?;
            Ok(match value.time() {
                Some((axis, ticks))
                    if discrete && time::is_finite(ticks) && inclusive != kept_inclusive =>
                {
                    (Self::ticks(axis.tag, ticks + 1), kept_inclusive)
                }
                _ => (value, inclusive),
            })
        };
        let (lower, has_lower) = bound(lower, true)?;
        let (upper, has_upper) = bound(upper, false)?;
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

fn array_of(items: &[Item<'_>], element: &SqlType, zone: &Zone) -> Result<Option<Value>> {
    Ok(parse_items(items, element, zone)?.and_then(|values| Value::checked_array(&values)))
}

/// `None` if an inner array's items differ in shape.
fn parse_items(items: &[Item<'_>], element: &SqlType, zone: &Zone) -> Result<Option<Vec<Value>>> {
    let parse = |item: &Item<'_>| match item {
        Item::Null => Ok(Some(Value::NULL)),
        Item::Text(text) => Value::parse(text, element, zone).map(Some),
        Item::Array(inner) => array_of(inner, element, zone),
    };
    items.iter().map(parse).collect()
}
