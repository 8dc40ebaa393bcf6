//! The syntax of Postgres's literals: booleans, numbers, arrays, ranges and composites.
//!
//! Each function splits a literal into its parts, and gives `None` if the text is no such literal. The caller
//! makes values of the parts: core a [`Value`](crate::Value), and a connection the bytes that it sends or compares.

use std::borrow::Cow;

/// Postgres's limit on an array's dimensions.
pub const MAX_DIMENSIONS: usize = 6;
/// Postgres's limit on a numeric's digits before the point.
pub const MAX_WHOLE_DIGITS: i64 = 131_072;
/// Postgres's limit on a numeric's digits after the point.
pub const MAX_SCALE: i64 = 16_383;

/// Reads `true`, `no`, `on`, `0` and the like, in any case.
#[inline]
pub fn boolean(text: &str) -> Option<bool> {
    let is_among = |words: [&str; 6]| words.iter().any(|it| it.eq_ignore_ascii_case(text));
    if is_among(["t", "true", "y", "yes", "on", "1"]) {
        Some(true)
    } else {
        is_among(["f", "false", "n", "no", "off", "0"]).then_some(false)
    }
}

/// A finite number as it is written. Its two parts hold only digits, and at least one between them.
#[derive(Debug, PartialEq, Eq)]
pub struct Number<'a> {
    pub is_negative: bool,
    pub whole: &'a str,
    pub fraction: &'a str,
    pub exponent: i32,
}

/// Reads a finite number, with or without an exponent.
///
/// ```
/// let number = scd2_core::data::literal::number("-1.50e3").unwrap();
/// assert_eq!((number.whole, number.fraction, number.exponent), ("1", "50", 3));
/// ```
#[inline]
pub fn number(text: &str) -> Option<Number<'_>> {
    let mut scanner = Scanner(text);
    let is_negative = !scanner.take(b'+') && scanner.take(b'-');
    let whole = scanner.digits();
    let fraction = if scanner.take(b'.') {
        scanner.digits()
    } else {
        ""
    };
    let exponent = match scanner.0 {
        "" => 0,
        rest => rest.strip_prefix(['e', 'E'])?.parse().ok()?,
    };
    (!whole.is_empty() || !fraction.is_empty()).then_some(Number {
        is_negative,
        whole,
        fraction,
        exponent,
    })
}

/// One item of an array.
#[derive(Debug, PartialEq, Eq)]
pub enum Item<'a> {
    Null,
    /// An element's own literal, without the array's quotes and escapes.
    Text(Cow<'a, str>),
    /// The next dimension.
    Array(Vec<Item<'a>>),
}

/// Reads `{a,"b c",NULL}`. The delimiter is a comma for every built-in type but `box`.
///
/// ```
/// use scd2_core::data::literal::{Item, array};
///
/// assert_eq!(array(r#"{"a b",NULL}"#, b','), Some(vec![Item::Text("a b".into()), Item::Null]));
/// ```
pub fn array(text: &str, delimiter: u8) -> Option<Vec<Item<'_>>> {
    Scanner::read_all(text, |scanner| scanner.array(delimiter, 1))
}

/// Splits `[0:1]={a,b}` into each dimension's lower bound and the array that follows. Most arrays state no bounds.
pub fn lower_bounds(text: &str) -> Option<(Vec<i64>, &str)> {
    let (mut scanner, mut bounds) = (Scanner(text), Vec::new());
    while scanner.take(b'[') {
        bounds.push(scanner.until(|byte| byte == b':')?.parse().ok()?);
        scanner.until(|byte| byte == b']')?;
        scanner.expect(b']')?;
    }
    (bounds.is_empty() || scanner.take(b'=')).then_some((bounds, scanner.0))
}

/// A composite's field or a range's bound, without quotes and escapes. `None` is NULL, or no bound.
pub type Part<'a> = Option<Cow<'a, str>>;

/// Reads `(1,"a b",)`. `()` has one field, which is NULL.
pub fn composite(text: &str) -> Option<Vec<Part<'_>>> {
    Scanner::read_all(text, |scanner| {
        scanner.expect(b'(')?;
        let mut fields = vec![scanner.part(b",)")?];
        while scanner.take(b',') {
            fields.push(scanner.part(b",)")?);
        }
        scanner.expect(b')').map(|()| fields)
    })
}

#[derive(Debug, PartialEq, Eq)]
pub enum Range<'a> {
    Empty,
    Between { lower: Bound<'a>, upper: Bound<'a> },
}

#[derive(Debug, PartialEq, Eq)]
pub struct Bound<'a> {
    pub text: Part<'a>,
    pub is_inclusive: bool,
}

/// Reads `[1,5)` or `empty`.
pub fn range(text: &str) -> Option<Range<'_>> {
    if text.eq_ignore_ascii_case("empty") {
        return Some(Range::Empty);
    }
    Scanner::read_all(text, Scanner::range)
}

/// Reads `{[1,3),[5,7)}`, as Postgres prints it.
pub fn multirange(text: &str) -> Option<Vec<Range<'_>>> {
    Scanner::read_all(text, |scanner| {
        let mut ranges = Vec::new();
        scanner.expect(b'{')?;
        while !scanner.take(b'}') {
            ranges.push(scanner.range()?);
            scanner.take(b',');
        }
        Some(ranges)
    })
}

/// The text that is left to read. Every byte that it looks for is ASCII, so it never splits a character.
struct Scanner<'a>(&'a str);

impl<'a> Scanner<'a> {
    fn read_all<T>(text: &'a str, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut scanner = Self(text);
        read(&mut scanner).filter(|_| scanner.0.is_empty())
    }

    #[inline]
    fn advance(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.0.split_at(bytes);
        self.0 = rest;
        taken
    }

    /// Moves past the byte if it comes next, and says whether it did.
    #[inline]
    fn take(&mut self, byte: u8) -> bool {
        let rest = self.0.strip_prefix(char::from(byte));
        rest.map(|rest| self.0 = rest).is_some()
    }

    fn expect(&mut self, byte: u8) -> Option<()> {
        self.take(byte).then_some(())
    }

    fn skip_space(&mut self) {
        self.0 = self.0.trim_ascii_start();
    }

    #[inline]
    fn digits(&mut self) -> &'a str {
        self.advance(self.0.bytes().take_while(u8::is_ascii_digit).count())
    }

    /// The text before the first end that no backslash escapes, less its backslashes. `None` if no end comes.
    fn until(&mut self, is_end: impl Fn(u8) -> bool) -> Option<Cow<'a, str>> {
        let mut text = Cow::Borrowed("");
        loop {
            let is_special = |byte| byte == b'\\' || (byte < 0x80 && is_end(byte));
            text += self.advance(self.0.bytes().position(is_special)?);
            if !self.take(b'\\') {
                return Some(text);
            }
            text += self.advance(self.0.chars().next()?.len_utf8());
        }
    }

    /// The text up to a closing quote, which it moves past.
    fn quoted(&mut self) -> Option<Cow<'a, str>> {
        let text = self.until(|byte| byte == b'"')?;
        self.expect(b'"').map(|()| text)
    }

    fn array(&mut self, delimiter: u8, depth: usize) -> Option<Vec<Item<'a>>> {
        self.expect(b'{').filter(|()| depth <= MAX_DIMENSIONS)?;
        self.skip_space();
        let mut items = Vec::new();
        while !self.take(b'}') {
            if !items.is_empty() {
                self.expect(delimiter)?;
                self.skip_space();
            }
            items.push(self.item(delimiter, depth)?);
            self.skip_space();
        }
        Some(items)
    }

    fn item(&mut self, delimiter: u8, depth: usize) -> Option<Item<'a>> {
        if self.0.starts_with('{') {
            return self.array(delimiter, depth + 1).map(Item::Array);
        }
        if self.take(b'"') {
            return self.quoted().map(Item::Text);
        }
        let text = match self.until(|byte| byte == delimiter || byte == b'}')? {
            text if text.is_empty() => return None,
            Cow::Borrowed(text) => Cow::Borrowed(text.trim_ascii_end()),
            Cow::Owned(text) => Cow::Owned(text.trim_ascii_end().to_owned()),
        };
        Some(match text.eq_ignore_ascii_case("null") {
            true => Item::Null,
            false => Item::Text(text),
        })
    }

    /// Unlike an array's item, a part may be quoted in pieces, and two quotes within quotes stand for one.
    fn part(&mut self, ends: &[u8]) -> Option<Part<'a>> {
        let (length, mut text) = (self.0.len(), Cow::Borrowed(""));
        loop {
            text += self.until(|byte| byte == b'"' || ends.contains(&byte))?;
            if !self.take(b'"') {
                return Some((self.0.len() < length).then_some(text));
            }
            text += self.quoted()?;
            if self.0.starts_with('"') {
                text += "\"";
            }
        }
    }

    fn range(&mut self) -> Option<Range<'a>> {
        let lower = Bound {
            is_inclusive: self.bracket(b'[', b'(')?,
            text: self.part(b",")?,
        };
        self.expect(b',')?;
        let upper = Bound {
            text: self.part(b"])")?,
            is_inclusive: self.bracket(b']', b')')?,
        };
        Some(Range::Between { lower, upper })
    }

    /// Moves past one of the two, and says whether it was the inclusive one.
    fn bracket(&mut self, inclusive: u8, exclusive: u8) -> Option<bool> {
        match self.take(inclusive) {
            true => Some(true),
            false => self.expect(exclusive).map(|()| false),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(text: &str) -> Item<'_> {
        Item::Text(text.into())
    }

    fn parts<const N: usize>(texts: [Option<&str>; N]) -> Option<Vec<Part<'_>>> {
        Some(texts.map(|it| it.map(Cow::from)).into())
    }

    #[test]
    fn an_array_loses_its_quotes_escapes_and_spaces() {
        assert_eq!(
            array(r#"{ a b , "c,\"}" ,null,"NULL","",\é\, }"#, b',').unwrap(),
            [
                text("a b"),
                text("c,\"}"),
                Item::Null,
                text("NULL"),
                text(""),
                text("é,")
            ]
        );
        assert_eq!(
            array("{{a},{ }}", b',').unwrap(),
            [Item::Array(vec![text("a")]), Item::Array(vec![])]
        );
        assert_eq!(
            array("{(1,1),(0,0);NULL}", b';').unwrap(),
            [text("(1,1),(0,0)"), Item::Null]
        );
    }

    #[test]
    fn a_malformed_array_is_refused() {
        for literal in
            r#"|a|{|{a|{a,}|{,a}|{a}b|{"a}|{"a"b}|{a\|{{a}{b}}|{{{{{{{a}}}}}}}"#.split('|')
        {
            assert_eq!(array(literal, b','), None, "{literal}");
        }
        assert!(array("{{{{{{a}}}}}}", b',').is_some());
    }

    #[test]
    fn an_array_may_state_its_bounds() {
        assert_eq!(lower_bounds("{a}"), Some((vec![], "{a}")));
        assert_eq!(
            lower_bounds("[-1:-1][0:0]={{a}}"),
            Some((vec![-1, 0], "{{a}}"))
        );
        assert_eq!(lower_bounds("[0:0]{a}"), None);
    }

    #[test]
    fn a_composite_tells_null_from_empty_text() {
        assert_eq!(composite("()"), parts([None]));
        assert_eq!(
            composite(r#"(1,,"","a""b\\","""""")"#),
            parts([Some("1"), None, Some(""), Some("a\"b\\"), Some("\"\"")])
        );
        assert_eq!(composite(r#"("a)"#), None);
    }

    #[test]
    fn a_range_has_two_bounds() {
        let lower = Bound {
            text: Some("a,)".into()),
            is_inclusive: true,
        };
        let upper = Bound {
            text: None,
            is_inclusive: false,
        };
        assert_eq!(range(r#"["a,)",)"#), Some(Range::Between { lower, upper }));
        assert_eq!(range("EMPTY"), Some(Range::Empty));
        for literal in ["", "[1)", "[1,2", "1,2)", "[1,2))"] {
            assert_eq!(range(literal), None, "{literal}");
        }
        assert_eq!(multirange("{}"), Some(vec![]));
        assert_eq!(multirange("{[1,3),(5,]}").map(|it| it.len()), Some(2));
    }
}
