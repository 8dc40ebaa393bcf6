//! What Postgres prints for arrays, composites and ranges, into canonical bytes.

use scd2_core::data::canonical::{self as put, Tag};
use scd2_core::data::error::excerpt;
use scd2_core::data::time::Zone;
use scd2_core::{Code, Error, Result};

use super::form::Form;
use super::plain::utf8;

/// Appends the canonical bytes of a value as it travels.
#[inline]
pub fn encode(form: &Form, wire: Option<&[u8]>, out: &mut Vec<u8>) -> Result<()> {
    match (form, wire) {
        (Form::Plain(plain), Some(wire)) => plain.encode(wire, out),
        _ => encode_text(form, wire, out),
    }
}

fn encode_text(form: &Form, text: Option<&[u8]>, out: &mut Vec<u8>) -> Result<()> {
    let Some(text) = text else {
        put::put_null(out);
        return Ok(());
    };
    let mut rest = Literal { whole: text, at: 0 };
    match form {
        Form::Plain(plain) => {
            let mut wire = Vec::new();
            plain.parse(&utf8(text), &plain.widest(), &Zone::UTC, &mut wire)?;
            plain.encode(&wire, out)
        }
        Form::Printed(_) => {
            put::put_sized(out, Tag::Text, text);
            Ok(())
        }
        Form::Array(element, delimiter) if rest.peek() == Some(b'[') => {
            put::put_nested(out, Tag::ShiftedArray, |out| {
                while rest.take(b'[') {
                    let lower = rest.item(b":", false).and_then(|it| utf8(&it).parse().ok());
                    put::put_i64(out, Tag::Integer, lower.ok_or_else(|| rest.malformed())?);
                    rest.item(b"]", false);
                    rest.expect(b']')?;
                }
                rest.expect(b'=')?;
                rest.array(element, *delimiter, 1, out)
            })
        }
        Form::Array(element, delimiter) => rest.array(element, *delimiter, 1, out),
        Form::Vector(element) => put::put_nested(out, Tag::ShiftedArray, |out| {
            put::put_i64(out, Tag::Integer, 0);
            let mut items = text.split(|&byte| byte == b' ').filter(|it| !it.is_empty());
            put::put_nested(out, Tag::Array, |out| {
                items.try_for_each(|it| encode_text(element, Some(it), out))
            })
        }),
        Form::Composite(fields) => put::put_nested(out, Tag::Composite, |out| {
            rest.expect(b'(')?;
            for field in fields {
                encode_text(field, rest.item(b",)", true).as_deref(), out)?;
                rest.take(b',');
            }
            rest.expect(b')')
        }),
        Form::Range(_) if text == b"empty" => put::put_nested(out, Tag::Range, |_| Ok(())),
        Form::Range(bound) => rest.range(bound, out),
        Form::Multirange(bound) => put::put_nested(out, Tag::Array, |out| {
            rest.expect(b'{')?;
            while !rest.take(b'}') {
                rest.range(bound, out)?;
                rest.take(b',');
            }
            Ok(())
        }),
    }
}

struct Literal<'a> {
    whole: &'a [u8],
    at: usize,
}

impl Literal<'_> {
    fn peek(&self) -> Option<u8> {
        self.whole.get(self.at).copied()
    }

    fn take(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, byte: u8) -> Result<()> {
        if self.take(byte) {
            Ok(())
        } else {
            Err(self.malformed())
        }
    }

    fn malformed(&self) -> Error {
        Error::new(
            Code::InvalidValue,
            format!(
                "\"{}\" is not a value of its type",
                excerpt(&utf8(self.whole))
            ),
        )
    }

    /// The text up to one of `ends`, unquoted. `None` if there is none at all.
    fn item(&mut self, ends: &[u8], doubles_quotes: bool) -> Option<Vec<u8>> {
        let (start, mut text, mut is_quoted) = (self.at, Vec::new(), false);
        while let Some(byte) = self.peek().filter(|it| is_quoted || !ends.contains(it)) {
            self.at += 1;
            match byte {
                b'\\' => {
                    text.extend(self.peek());
                    self.at += 1;
                }
                b'"' if is_quoted && doubles_quotes && self.take(b'"') => text.push(b'"'),
                b'"' => is_quoted = !is_quoted,
                _ => text.push(byte),
            }
        }
        (self.at > start).then_some(text)
    }

    fn array(
        &mut self,
        element: &Form,
        delimiter: u8,
        depth: usize,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        const MAX_DIMENSIONS: usize = 6;
        self.expect(b'{')?;
        put::put_nested(out, Tag::Array, |out| {
            while !self.take(b'}') {
                if self.peek() == Some(b'{') && depth < MAX_DIMENSIONS {
                    self.array(element, delimiter, depth + 1, out)?;
                } else {
                    let is_quoted = self.peek() == Some(b'"');
                    let item = self
                        .item(&[delimiter, b'}'], false)
                        .ok_or_else(|| self.malformed())?;
                    encode_text(
                        element,
                        Some(&item[..]).filter(|it| is_quoted || it != b"NULL"),
                        out,
                    )?;
                }
                self.take(delimiter);
            }
            Ok(())
        })
    }

    fn range(&mut self, bound: &Form, out: &mut Vec<u8>) -> Result<()> {
        put::put_nested(out, Tag::Range, |out| {
            let has_lower = self.take(b'[') || self.expect(b'(').map(|()| false)?;
            encode_text(bound, self.item(b",", true).as_deref(), out)?;
            self.expect(b',')?;
            encode_text(bound, self.item(b"])", true).as_deref(), out)?;
            let has_upper = self.take(b']') || self.expect(b')').map(|()| false)?;
            put::put_bool(out, has_lower);
            put::put_bool(out, has_upper);
            Ok(())
        })
    }
}
