//! `numeric`'s limits and rounding, around `bigdecimal`'s arithmetic.

use bigdecimal::{BigDecimal, RoundingMode, Zero};

use crate::data::literal::{self, MAX_SCALE, MAX_WHOLE_DIGITS};

/// Reads a finite number, with or without an exponent.
///
/// The limits are checked on the text, since arithmetic costs the square of a number's length.
pub(super) fn parse(text: &str) -> Option<BigDecimal> {
    let number = literal::number(text)?;
    let written = [number.whole, number.fraction].concat();
    let scale = number.fraction.len() as i64 - i64::from(number.exponent);
    if scale > MAX_SCALE {
        return None;
    }
    let digits = written.trim_start_matches('0');
    if digits.is_empty() {
        return Some(BigDecimal::new(0.into(), scale.max(0)));
    }
    if digits.len() as i64 - scale > MAX_WHOLE_DIGITS {
        return None;
    }
    // `1e99999` is stored written out, and should stay cheap to compare.
    let kept = match scale {
        ..=0 => digits.trim_end_matches('0'),
        _ => digits,
    };
    let size = BigDecimal::new(
        kept.parse().ok()?,
        scale - (digits.len() - kept.len()) as i64,
    );
    Some(if number.is_negative { -size } else { size })
}

/// The number as `numeric(precision, scale)` stores it, if it fits.
pub(super) fn fit(value: BigDecimal, precision: i32, scale: i32) -> Option<BigDecimal> {
    let fits = |value: &BigDecimal| {
        value.is_zero() || value.order_of_magnitude() < i64::from(precision) - i64::from(scale)
    };
    // Asked first too, because rounding writes out every zero of a large exponent.
    let rounded = Some(value)
        .filter(fits)?
        .with_scale_round(scale.into(), RoundingMode::HalfUp);
    if rounded.is_zero() {
        return Some(rounded.with_scale(scale.max(0).into()));
    }
    Some(rounded).filter(fits)
}

#[cfg(test)]
mod tests {
    use crate::data::time::Zone;
    use crate::{SqlType, Value};

    fn stored(text: &str, ty: &str) -> Option<String> {
        let value = Value::parse(text, &SqlType::parse(ty), &Zone::UTC).ok()?;
        value.text(&Zone::UTC)
    }

    #[test]
    fn keeps_the_scale_and_drops_the_exponent() {
        for (text, expected) in [
            ("+007.10", "7.10"),
            (".5", "0.5"),
            ("5.", "5"),
            ("1200", "1200"),
            ("100e-2", "1.00"),
            ("-1.5E3", "-1500"),
            ("-0.00", "0.00"),
            ("0e2147483647", "0"),
        ] {
            assert_eq!(stored(text, "numeric").as_deref(), Some(expected), "{text}");
        }
    }

    #[test]
    fn rounds_half_away_from_zero_and_refuses_an_overflow() {
        for (text, ty, expected) in [
            ("1.25", "numeric(5,1)", Some("1.3")),
            ("-1.25", "numeric(5,1)", Some("-1.3")),
            ("-0.049", "numeric(5,1)", Some("0.0")),
            ("100", "numeric(5,2)", Some("100.00")),
            ("150", "numeric(2,-2)", Some("200")),
            ("49", "numeric(2,-2)", Some("0")),
            ("99.94", "numeric(3,1)", Some("99.9")),
            ("99.95", "numeric(3,1)", None),
            ("1e-16383", "numeric(3,1)", Some("0.0")),
            ("1e131071", "numeric(3,1)", None),
        ] {
            assert_eq!(stored(text, ty).as_deref(), expected, "{text} as {ty}");
        }
    }

    #[test]
    fn has_the_limits_of_postgres() {
        let length = |text: &str| stored(text, "numeric").map(|it| it.len());
        assert_eq!(length("1e131071"), Some(131_072));
        assert_eq!(length("1e-16383"), Some(16_385));
        for text in ["1e131072", "1e-16384", "0e-16384", "1e2147483647"] {
            assert_eq!(length(text), None, "{text}");
        }
        assert_eq!(length(&"9".repeat(10_000_000)), None);
        assert_eq!(length(&format!("{}1", "0".repeat(10_000_000))), Some(1));
    }

    #[test]
    fn orders_by_value() {
        let ty = SqlType::Numeric(None);
        let ascending = "-Infinity -1e131071 -1.5 -1e-16383 0 0.1 0.10000000000000000001 2 \
                         1e19 1e131071 2e131071 Infinity NaN";
        let parse = |text| Value::parse(text, &ty, &Zone::UTC).unwrap();
        let values: Vec<_> = ascending.split(' ').map(parse).enumerate().collect();
        for (i, a) in &values {
            for (j, b) in &values {
                assert_eq!(a.compare(b, &ty), i.cmp(j), "{i} and {j}");
            }
        }
    }

    #[test]
    fn refuses_what_is_no_number() {
        for text in "|.|-|1e|e1|1.2.3|1.-2|1_000|--1|NaN|1e9999999999".split('|') {
            assert!(super::parse(text).is_none(), "{text}");
        }
    }
}
