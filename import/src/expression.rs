//! SQL expressions that only put columns side by side, or cast one.

use super::settings::distinct;
use super::sql::{self, is_time_type};
use scd2_core::spec::document::MAX_DEPTH;

const TEXT_TYPES: [&str; 6] = [
    "text",
    "varchar",
    "string",
    "nvarchar",
    "character varying",
    "varchar2",
];

/// The columns that a key is made of.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Parts {
    pub columns: Vec<String>,
    /// The key has a value even where one of them is NULL.
    pub allow_null: bool,
}

/// `None` unless the key tells its columns' values apart, as `a || '-' || b` and `md5(concat(a, b))` do.
pub(super) fn key_parts(written: &str) -> Option<Parts> {
    let (mut reader, mut parts) = (Reader(written), Parts::default());
    reader.concatenation(&mut parts, 0)?;
    parts.columns = distinct(parts.columns, &[]);
    (reader.is_at_end() && !parts.columns.is_empty()).then_some(parts)
}

/// The column in `column::timestamp` or `cast(column as date)`.
pub(super) fn cast_time(written: &str) -> Option<String> {
    cast_column(written, is_time_type)
}

/// The column in a cast to any type, which is also the name that Postgres gives the result.
pub(super) fn cast_any(written: &str) -> Option<String> {
    cast_column(written, |ty| {
        is_time_type(ty) || is_text(ty) || ty.split_whitespace().count() == 1
    })
}

fn cast_column(written: &str, is_wanted: fn(&str) -> bool) -> Option<String> {
    let mut reader = Reader(written);
    let column = match reader.word()? {
        cast if cast.eq_ignore_ascii_case("cast") && reader.take("(") => {
            let column = reader.word()?;
            (reader.word()?.eq_ignore_ascii_case("as")
                && reader.is_type(is_wanted)
                && reader.take(")"))
            .then_some(column)
        }
        column => (reader.take("::") && reader.is_type(is_wanted)).then_some(column),
    };
    sql::column(column.filter(|_| reader.is_at_end())?)
}

fn is_text(ty: &str) -> bool {
    TEXT_TYPES.contains(&ty)
}

/// What is yet to be read.
struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn is_at_end(&self) -> bool {
        self.0.trim().is_empty()
    }

    fn take(&mut self, sign: &str) -> bool {
        let rest = self.0.trim_start().strip_prefix(sign);
        rest.inspect(|rest| self.0 = rest).is_some()
    }

    /// A name or a number, or anything in quotes, with those.
    fn word(&mut self) -> Option<&'a str> {
        let rest = self.0.trim_start();
        let length = match rest.chars().next()? {
            quote @ ('\'' | '"') => rest[1..].find(quote)? + 2,
            _ => {
                rest.len()
                    - rest
                        .trim_start_matches(|c: char| c.is_alphanumeric() || "_$".contains(c))
                        .len()
            }
        };
        self.0 = &rest[length..];
        (length > 0).then(|| &rest[..length])
    }

    fn is_type(&mut self, is_wanted: fn(&str) -> bool) -> bool {
        let words = Vec::from_iter(std::iter::from_fn(|| self.word()));
        let has_whole_length = !self.take("(") || (self.word().is_some() && self.take(")"));
        has_whole_length && is_wanted(&words.join(" ").to_ascii_lowercase())
    }

    fn concatenation(&mut self, parts: &mut Parts, depth: usize) -> Option<()> {
        loop {
            self.term(parts, depth)?;
            while self.take("::") {
                self.is_type(is_text).then_some(())?;
            }
            if !self.take("||") {
                return Some(());
            }
        }
    }

    fn term(&mut self, parts: &mut Parts, depth: usize) -> Option<()> {
        let word = self.word().unwrap_or_default();
        if word.starts_with('\'') {
            return Some(());
        }
        if !self.take("(") {
            parts.columns.push(sql::column(word)?);
            return Some(());
        }
        (depth < MAX_DEPTH).then(|| self.concatenation(parts, depth + 1))??;
        match word.to_ascii_lowercase().as_str() {
            "" | "md5" => {}
            "cast" => {
                (self.word()?.eq_ignore_ascii_case("as") && self.is_type(is_text)).then_some(())?
            }
            "coalesce" | "ifnull" | "nvl" => {
                parts.allow_null =
                    (self.take(",") && self.word()?.starts_with('\'')).then_some(true)?
            }
            "concat" | "concat_ws" => {
                parts.allow_null = true;
                while self.take(",") {
                    self.concatenation(parts, depth + 1)?;
                }
            }
            _ => return None,
        }
        self.take(")").then_some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_taken_apart_only_if_nothing_is_lost() {
        let hashed = "md5(cast(coalesce(cast(a as TEXT), '_null_') || '-' || coalesce(cast(b as TEXT), '_null_') as TEXT))";
        for (key, allow_null) in [
            ("a || '-' || B", false),
            (
                "(a::text||'|'||CAST(\"b\" AS character varying(50)))",
                false,
            ),
            ("concat_ws('-',\n a, b, a)", true),
            (hashed, true),
            ("a || IFNULL(concat('/', b), '')", true),
            ("nvl(a, '?') || b", true),
        ] {
            let columns = vec!["a".to_owned(), "b".to_owned()];
            assert_eq!(
                key_parts(key),
                Some(Parts {
                    columns,
                    allow_null
                }),
                "{key}"
            );
        }
        for key in [
            "a * 1000 - b",
            "a || b::date",
            "lower(a)",
            "coalesce(a, b)",
            "'a'",
            "a || current_date",
            "a, b",
            "a ||",
            "(a",
            "'",
        ] {
            assert_eq!(key_parts(key), None, "{key}");
        }
        assert_eq!(key_parts(&"(".repeat(100_000)), None);
    }

    #[test]
    fn only_a_cast_of_a_column_to_a_time_is_seen_through() {
        for time in [
            "at::timestamp",
            "CAST( At AS TIMESTAMP(6) )",
            "at::timestamp with time zone",
            "cast(at as date)",
        ] {
            assert_eq!(cast_time(time).as_deref(), Some("at"), "{time}");
        }
        for time in [
            "at::text",
            "at::timestamp at time zone 'UTC'",
            "current_date::timestamp",
            "greatest(a, b)::date",
        ] {
            assert_eq!(cast_time(time), None, "{time}");
        }
    }
}
