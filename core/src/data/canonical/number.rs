//! Numbers of every type, spelled so that equal values get equal bytes.

use super::{Tag, put_i64, put_nested};
use crate::data::literal::{self, Number};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Sign {
    Plus,
    Minus,
    NaN,
    PlusInfinity,
    MinusInfinity,
}

/// A number given in base 10000, as Postgres keeps `numeric`. `weight` is the first digit's power.
pub fn put_decimal(out: &mut Vec<u8>, sign: Sign, weight: i32, digits: &[u16]) {
    if !matches!(sign, Sign::Plus | Sign::Minus) {
        return put_nested(out, Tag::Decimal, |out| out.push(sign as u8));
    }
    let Some(first) = digits.iter().position(|&digit| digit != 0) else {
        return put_i64(out, Tag::Integer, 0);
    };
    let last = digits
        .iter()
        .rposition(|&digit| digit != 0)
        .unwrap_or(first);
    let (weight, digits) = (weight - first as i32, &digits[first..=last]);
    if let Some(whole) = whole_number(sign, weight, digits) {
        return put_i64(out, Tag::Integer, whole);
    }
    let [a, b, c, d] = (5 + size_of_val(digits) as u32).to_le_bytes();
    let [e, f, g, h] = weight.to_le_bytes();
    out.extend_from_slice(&[Tag::Decimal as u8, a, b, c, d, sign as u8, e, f, g, h]);
    for digit in digits {
        out.extend_from_slice(&digit.to_le_bytes());
    }
}

fn whole_number(sign: Sign, weight: i32, digits: &[u16]) -> Option<i64> {
    let places = usize::try_from(weight).ok()? + 1;
    if digits.len() > places || places > 5 {
        return None;
    }
    let size = (0..places).fold(0i128, |sum, place| {
        sum * 10_000 + i128::from(digits.get(place).copied().unwrap_or(0))
    });
    i64::try_from(if sign == Sign::Minus { -size } else { size }).ok()
}

/// A number written in decimal, with or without an exponent. `None` if `text` is no such thing.
pub fn put_number(out: &mut Vec<u8>, text: &str) -> Option<()> {
    let (sign, unsigned) = match text.strip_prefix('-') {
        Some(rest) => (Sign::Minus, rest),
        None => (Sign::Plus, text.strip_prefix('+').unwrap_or(text)),
    };
    let is = |word: &str| unsigned.eq_ignore_ascii_case(word);
    if is("nan") || is("inf") || is("infinity") {
        let special = match sign {
            _ if is("nan") => Sign::NaN,
            Sign::Minus => Sign::MinusInfinity,
            _ => Sign::PlusInfinity,
        };
        put_decimal(out, special, 0, &[]);
        return Some(());
    }
    let Number {
        whole,
        fraction,
        exponent,
        ..
    } = literal::number(text)?;
    let first_power = i64::from(exponent) + whole.len() as i64 - 1;
    let weight = first_power.div_euclid(4);
    let mut digits: smallvec::SmallVec<[u16; 8]> =
        smallvec::smallvec![0; (whole.len() + fraction.len()) / 4 + 2];
    for (index, character) in whole.chars().chain(fraction.chars()).enumerate() {
        let power = first_power - index as i64;
        digits[(weight - power.div_euclid(4)) as usize] +=
            character.to_digit(10)? as u16 * 10u16.pow(power.rem_euclid(4) as u32);
    }
    put_decimal(out, sign, i32::try_from(weight).ok()?, &digits);
    Some(())
}

/// An `f32` or `f64`, as the shortest decimal that reads back as it.
pub fn put_float(out: &mut Vec<u8>, value: impl std::fmt::LowerExp) {
    let written = put_number(out, &format!("{value:e}"));
    debug_assert!(written.is_some(), "every float prints as a number");
}
