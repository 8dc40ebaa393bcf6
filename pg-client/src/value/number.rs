//! `numeric`'s binary form, and the text of floats and money.

use std::fmt::{Display, LowerExp, Write};

use scd2_core::data::canonical::{self, Sign};
use scd2_core::data::literal::{self, MAX_SCALE, MAX_WHOLE_DIGITS};
use smallvec::SmallVec;

const SIGNS: [(Sign, u16); 5] = [
    (Sign::Plus, 0),
    (Sign::Minus, 0x4000),
    (Sign::NaN, 0xC000),
    (Sign::PlusInfinity, 0xD000),
    (Sign::MinusInfinity, 0xF000),
];

/// Digits in base 10000, with no zero at either end. `weight` is the first one's power.
pub(super) struct Numeric {
    sign: Sign,
    weight: i16,
    scale: u16,
    digits: SmallVec<[u16; 16]>,
}

impl Numeric {
    #[inline]
    pub fn read(wire: &[u8]) -> Self {
        let mut words = wire
            .as_chunks()
            .0
            .iter()
            .map(|&word| u16::from_be_bytes(word));
        let [_, weight, sign, scale] = std::array::from_fn(|_| words.next().unwrap_or_default());
        let sign = SIGNS
            .iter()
            .find(|it| it.1 == sign)
            .map_or(Sign::NaN, |it| it.0);
        Self {
            sign,
            weight: weight as i16,
            scale,
            digits: words.collect(),
        }
    }

    #[inline]
    pub fn write(&self, out: &mut Vec<u8>) {
        let header = [
            self.digits.len() as u16,
            self.weight as u16,
            SIGNS[self.sign as usize].1,
            self.scale,
        ];
        header
            .iter()
            .chain(&self.digits)
            .for_each(|word| out.extend_from_slice(&word.to_be_bytes()));
    }

    /// Reads a number that has no exponent, and needs no rounding to fit a precision and scale.
    #[inline]
    pub fn parse(text: &str, size: Option<(i32, i32)>) -> Option<Self> {
        let Some(number) = literal::number(text) else {
            return Self::special(text).filter(|it| size.is_none() || it.sign == Sign::NaN);
        };
        let (whole, fraction) = (number.whole.trim_start_matches('0'), number.fraction);
        let (most_whole, most_fraction) = match size {
            Some((precision, scale)) => ((precision - scale).into(), scale.into()),
            None => (MAX_WHOLE_DIGITS, MAX_SCALE),
        };
        if number.exponent != 0
            || whole.len() as i64 > most_whole
            || fraction.len() as i64 > most_fraction
        {
            return None;
        }
        let sign = if number.is_negative {
            Sign::Minus
        } else {
            Sign::Plus
        };
        let scale = size.map_or(fraction.len() as u16, |(_, scale)| scale as u16);
        Some(Self::from_digits(sign, whole, fraction, scale))
    }

    fn special(text: &str) -> Option<Self> {
        let sign = match text {
            "NaN" => Sign::NaN,
            "Infinity" => Sign::PlusInfinity,
            "-Infinity" => Sign::MinusInfinity,
            _ => return None,
        };
        Some(Self {
            sign,
            weight: 0,
            scale: 0,
            digits: SmallVec::new(),
        })
    }

    /// `whole` and `fraction` are the decimal digits on each side of the point.
    #[inline]
    fn from_digits(sign: Sign, whole: &str, fraction: &str, scale: u16) -> Self {
        let group = |digits: &[u8]| {
            digits
                .iter()
                .fold(0, |sum, it| sum * 10 + u16::from(it - b'0'))
        };
        let mut digits = SmallVec::<[u16; 16]>::new();
        for chunk in whole.as_bytes().rchunks(4).rev() {
            digits.push(group(chunk));
        }
        let weight = digits.len() as i32 - 1;
        for chunk in fraction.as_bytes().chunks(4) {
            digits.push(group(chunk) * 10u16.pow(4 - chunk.len() as u32));
        }
        while digits.last() == Some(&0) {
            digits.pop();
        }
        let Some(zeros) = digits.iter().position(|&it| it != 0) else {
            return Self {
                sign: Sign::Plus,
                weight: 0,
                scale,
                digits,
            };
        };
        digits.drain(..zeros);
        Self {
            sign,
            weight: (weight - zeros as i32) as i16,
            scale,
            digits,
        }
    }

    #[inline]
    pub fn encode(&self, out: &mut Vec<u8>) {
        canonical::put_decimal(out, self.sign, self.weight.into(), &self.digits);
    }

    pub fn text(&self) -> String {
        let mut text = match self.sign {
            Sign::Plus => String::new(),
            Sign::Minus => "-".to_owned(),
            Sign::NaN => return "NaN".to_owned(),
            Sign::PlusInfinity => return "Infinity".to_owned(),
            Sign::MinusInfinity => return "-Infinity".to_owned(),
        };
        let (weight, scale) = (i32::from(self.weight), usize::from(self.scale));
        let digit = |power: i32| {
            *usize::try_from(weight - power)
                .ok()
                .and_then(|it| self.digits.get(it))
                .unwrap_or(&0)
        };
        let padded =
            |text: &mut String, power| write!(text, "{:04}", digit(power)).unwrap_or_default();
        text += &digit(weight.max(0)).to_string();
        (0..weight).rev().for_each(|power| padded(&mut text, power));
        if scale > 0 {
            text.push('.');
            let end = text.len() + scale;
            (1..=scale.div_ceil(4) as i32).for_each(|place| padded(&mut text, -place));
            text.truncate(end);
        }
        text
    }

    /// Bytes that sort as the numbers do.
    pub fn put_sort_key(&self, out: &mut Vec<u8>) {
        let (class, flip) = match self.sign {
            Sign::MinusInfinity => return out.push(0),
            Sign::PlusInfinity => return out.push(4),
            Sign::NaN => return out.push(5),
            _ if self.digits.is_empty() => return out.push(2),
            Sign::Minus => (1, u16::MAX),
            Sign::Plus => (3, 0),
        };
        out.push(class);
        let words = [self.weight as u16 ^ 0x8000]
            .into_iter()
            .chain(self.digits.iter().map(|it| it + 1))
            .chain([0]);
        words.for_each(|word| out.extend_from_slice(&(word ^ flip).to_be_bytes()));
    }
}

/// As Postgres prints it: with an exponent from `digits` places on.
pub(super) fn float_text<F: Copy + Into<f64> + Display + LowerExp>(
    value: F,
    digits: i32,
) -> String {
    let scientific = format!("{value:e}");
    match scientific
        .split_once('e')
        .and_then(|(mantissa, power)| Some((mantissa, power.parse::<i32>().ok()?)))
    {
        Some((_, power)) if (-4..digits).contains(&power) => value.to_string(),
        Some((mantissa, power)) => format!("{mantissa}e{power:+03}"),
        None => scientific.replace("inf", "Infinity"),
    }
}

/// As under `lc_monetary = C`.
pub(super) fn money_text(cents: i64) -> String {
    let (sign, size) = (if cents < 0 { "-" } else { "" }, cents.unsigned_abs());
    let whole = (size / 100).to_string();
    let groups: Vec<_> = whole
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    format!("{sign}${}.{:02}", groups.join(","), size % 100)
}

/// Reads what [`money_text`] writes, and nothing else.
pub(super) fn parse_money(text: &str) -> Option<i64> {
    let cents = text.replace(['$', ',', '.'], "").parse().ok();
    cents.filter(|&cents| money_text(cents) == text)
}
