//! Whether a type, in reading a text, keeps all that the text says.

use super::Value;
use crate::SqlType;
use crate::data::row::Cell;
use crate::data::time::Zone;

/// Postgres keeps no more digits after the second.
const MOST_DIGITS: usize = 6;

impl SqlType {
    /// Whether `written`, which a store has read as this type and prints as `printed`, is known to have lost nothing.
    pub fn keeps_all(&self, written: &str, printed: &str, zone: &Zone) -> bool {
        let are_equal_as =
            |wide: Self| match [written, printed].map(|text| Value::parse(text, &wide, zone)) {
                [Ok(written), Ok(printed)] => written.same(&printed),
                _ => false,
            };
        let fits_microseconds = || decimals(written) <= MOST_DIGITS;
        match self {
            _ if written == printed => true,
            Self::Numeric(Some(_)) | Self::Real | Self::Double => are_equal_as(Self::Numeric(None)),
            Self::Varchar(_) => false,
            Self::Date | Self::Timestamp(_) => {
                fits_microseconds() && are_equal_as(Self::Timestamp(None))
            }
            Self::Timestamptz(_) => fits_microseconds() && are_equal_as(Self::Timestamptz(None)),
            Self::Array(element) => items(written).zip(items(printed)).is_some_and(|(a, b)| {
                let mut pairs = a.iter().zip(&b);
                pairs.all(|(written, printed)| element.keeps_all(written, printed, zone))
            }),
            Self::Other(name) => other_keeps_all(name, written, printed),
            _ => true,
        }
    }
}

/// For the types that only Postgres reads. Where a loss cannot be ruled out, only its own spelling passes.
fn other_keeps_all(name: &str, written: &str, printed: &str) -> bool {
    let has_only = |signs: &str| {
        let is_plain = |it: char| it.is_ascii_digit() || signs.contains(it);
        written.trim().chars().all(is_plain)
    };
    match name.split([' ', '(']).next().unwrap_or(name) {
        "name" | "\"char\"" => false,
        "money" => significant_digits(written) == significant_digits(printed),
        "time" | "timetz" => {
            let is_zoned = name.starts_with("timetz") || name.ends_with("with time zone");
            has_only(if is_zoned { ":.+-Z" } else { ":." })
                && decimals(written) == decimals(printed)
        }
        "interval" => name == "interval" && decimals(written) <= MOST_DIGITS,
        "daterange" | "datemultirange" => !written.contains(':'),
        "tsrange" | "tsmultirange" | "tstzrange" | "tstzmultirange" => {
            decimals(written) <= MOST_DIGITS
        }
        // A composite, whose fields may have any of these types.
        _ => name.ends_with("range") || !printed.starts_with('('),
    }
}

/// The most digits that follow any point in the text, less the zeros at their end.
fn decimals(text: &str) -> usize {
    let count = |rest: &str| {
        let digits = rest.split(|it: char| !it.is_ascii_digit()).next();
        digits.map_or(0, |it| it.trim_end_matches('0').len())
    };
    let fractions = text.split(['.', ',']).skip(1);
    fractions.map(count).max().unwrap_or(0)
}

/// These are the same under any locale's signs and separators.
fn significant_digits(text: &str) -> String {
    let digits: String = text.chars().filter(char::is_ascii_digit).collect();
    digits.trim_matches('0').to_owned()
}

/// The items of an array literal that are not NULL, through all its dimensions.
fn items(literal: &str) -> Option<Vec<String>> {
    fn flatten(value: &Value) -> Vec<String> {
        match value.is_array() {
            true => (value.elements(&SqlType::Text).iter())
                .flat_map(flatten)
                .collect(),
            false => Vec::from_iter(value.text(&Zone::UTC)),
        }
    }
    let array = Value::parse_array(literal.trim(), &SqlType::Text, &Zone::UTC).ok()??;
    Some(flatten(&array))
}
