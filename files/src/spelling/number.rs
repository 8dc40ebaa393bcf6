//! Decimal commas, thousands separators, and whole numbers with a fraction of zeros.

use scd2_core::Result;
use scd2_core::data::error::excerpt;

use crate::errors::invalid_value;

/// Separators that are never a decimal mark.
const GROUP_MARKS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}'];

pub fn spell<'a>(
    word: &'a str,
    is_integer: bool,
    decimal_comma: bool,
    out: &'a mut String,
) -> Result<&'a str> {
    let allows_point = !is_integer && !decimal_comma;
    let is_plain =
        |byte: u8| byte.is_ascii_digit() || byte == b'-' || (byte == b'.' && allows_point);
    if word.bytes().all(is_plain) {
        return Ok(word);
    }
    // Without the flag, nothing says whether `1,000` or `1.000` is one or a thousand.
    if !decimal_comma && is_ambiguous(word) {
        return Ok(word);
    }
    let (point, group) = if decimal_comma {
        (',', '.')
    } else {
        ('.', ',')
    };
    match write_plain(word, point, group, out) {
        Some(()) if is_integer => Ok(without_zero_fraction(out)),
        Some(()) => Ok(out),
        // The type would take it, and so hide that the file mixes two conventions.
        None if decimal_comma && word.contains('.') => {
            let message = format!("\"{}\" is not a number with a decimal comma", excerpt(word));
            Err(invalid_value(message)
                .hint("If the file has decimal points, leave out --decimal-comma."))
        }
        None => Ok(word),
    }
}

/// `5.0` as `5`. Anything else stays as it is.
pub fn without_zero_fraction(number: &str) -> &str {
    match number.trim_end_matches('0').strip_suffix('.') {
        Some(whole) if !whole.is_empty() => whole,
        _ => number,
    }
}

/// For a number that was refused without `--decimal-comma`.
pub fn advise(word: &str) -> Option<&'static str> {
    if is_ambiguous(word) && word.contains(',') {
        Some(
            "If the comma is a decimal mark, pass --decimal-comma. If it separates thousands, save the file without it.",
        )
    } else if is_ambiguous(word) {
        Some("If the point separates thousands, pass --decimal-comma.")
    } else {
        let fits =
            word.contains([',', '.']) && write_plain(word, ',', '.', &mut String::new()).is_some();
        fits.then_some("If numbers are written as 1.234,5, pass --decimal-comma.")
    }
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_first_group(text: &str) -> bool {
    (1..=3).contains(&text.len()) && is_digits(text) && !text.starts_with('0')
}

fn is_later_group(text: &str) -> bool {
    text.len() == 3 && is_digits(text)
}

fn is_ambiguous(word: &str) -> bool {
    let parts = word.trim_start_matches(['-', '+']).split_once([',', '.']);
    parts.is_some_and(|(before, after)| is_first_group(before) && is_later_group(after))
}

/// Writes the number with a decimal point and no separators, if its digits are grouped in threes or not at all.
fn write_plain(word: &str, point: char, group: char, out: &mut String) -> Option<()> {
    let unsigned = word.strip_prefix(['-', '+']).unwrap_or(word);
    out.push_str(&word[..word.len() - unsigned.len()]);
    let (whole, fraction) = unsigned.split_once(point).unwrap_or((unsigned, ""));
    match whole.chars().find(|it| !it.is_ascii_digit()) {
        None => out.push_str(whole),
        Some(mark) if mark == group || GROUP_MARKS.contains(&mark) => {
            let mut groups = whole.split(mark);
            (is_first_group(groups.next()?) && groups.all(is_later_group)).then_some(())?;
            out.extend(whole.split(mark));
        }
        Some(_) => return None,
    }
    if whole.len() < unsigned.len() {
        let digits = fraction.split(['e', 'E']).next()?;
        (is_digits(digits) && whole.len() + digits.len() > 0).then_some(())?;
        out.push('.');
        out.push_str(fraction);
    }
    Some(())
}
