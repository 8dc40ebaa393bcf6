//! Decimal commas, thousands separators, signs of currency and of debt, and whole numbers with a fraction of zeros.

/// Separators that are never a decimal mark.
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '\u{2019}'];

const CURRENCIES: [char; 9] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺', '₪'];

/// A number without what stands around its digits.
pub struct Unsigned<'a> {
    digits: &'a str,
    is_negative: bool,
    currency: Option<char>,
}

impl<'a> Unsigned<'a> {
    /// Accounts write a debt as `(15.75)` or `15.75-`.
    pub fn of(word: &'a str) -> Self {
        let mut it = Self {
            digits: word,
            is_negative: false,
            currency: None,
        };
        // The currency may stand inside the sign or outside it.
        it.strip_currency();
        let bracketed = it
            .digits
            .strip_prefix('(')
            .and_then(|it| it.strip_suffix(')'));
        let negative = bracketed
            .or(it.digits.strip_prefix(['-', '\u{2212}']))
            .or(it.digits.strip_suffix('-'));
        it.is_negative = negative.is_some();
        it.digits = negative
            .or(it.digits.strip_prefix('+'))
            .unwrap_or(it.digits)
            .trim();
        if it.currency.is_none() {
            it.strip_currency();
        }
        it
    }

    fn strip_currency(&mut self) {
        let ends = self
            .digits
            .chars()
            .next()
            .into_iter()
            .chain(self.digits.chars().next_back());
        self.currency = ends.into_iter().find(|it| CURRENCIES.contains(it));
        if let Some(sign) = self.currency {
            let bare = self
                .digits
                .strip_prefix(sign)
                .or(self.digits.strip_suffix(sign));
            self.digits = bare.unwrap_or_default().trim();
        }
    }

    /// Writes it as SQL does: by a decimal point into the first buffer, and by a decimal comma into the second.
    /// Says which of the two could be done.
    pub fn write(&self, [by_point, by_comma]: &mut [String; 2]) -> [bool; 2] {
        [
            self.write_by('.', ',', by_point),
            self.write_by(',', '.', by_comma),
        ]
        .map(|it| it.is_some())
    }

    fn write_by(&self, point: char, group: char, out: &mut String) -> Option<()> {
        out.clear();
        out.extend(self.is_negative.then_some('-'));
        let (whole, fraction) = self.digits.split_once(point).unzip();
        let whole = whole.unwrap_or(self.digits);
        match whole.chars().find(|it| !it.is_ascii_digit()) {
            None => out.push_str(whole),
            Some(mark)
                if (mark == group || GROUP_MARKS.contains(&mark)) && is_grouped(whole, mark) =>
            {
                out.extend(whole.split(mark))
            }
            Some(_) => return None,
        }
        let (digits, exponent) = fraction.map_or(("", None), |it| {
            it.split_once(['e', 'E'])
                .map_or((it, None), |it| (it.0, Some(it.1)))
        });
        (is_digits(digits)
            && whole.len() + digits.len() > 0
            && exponent.is_none_or(|it| it.parse::<i32>().is_ok()))
        .then_some(())?;
        out.extend(fraction.into_iter().flat_map(|it| [".", it]));
        Some(())
    }
}

/// The sign of currency beside a number.
#[inline]
pub fn currency_sign(cell: &str) -> Option<char> {
    Unsigned::of(cell.trim()).currency
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// In threes, or as in India, in twos before the last three.
fn is_grouped(whole: &str, mark: char) -> bool {
    let Some(((first, _), (front, last))) = whole.split_once(mark).zip(whole.rsplit_once(mark))
    else {
        return false;
    };
    let are_all =
        |size: usize| first.len() <= size && front.split(mark).skip(1).all(|it| it.len() == size);
    whole.split(mark).all(is_digits)
        && first.starts_with(|it| ('1'..='9').contains(&it))
        && last.len() == 3
        && (are_all(3) || (mark == ',' && are_all(2)))
}

/// A number that is spelled as SQL does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Plain {
    Whole,
    /// With a point that cannot be a thousands separator.
    Fraction,
}

/// A quick test, which most cells pass.
#[inline]
pub fn plain(word: &str) -> Option<Plain> {
    let bytes = word.strip_prefix('-').unwrap_or(word).as_bytes();
    let whole = bytes.iter().take_while(|it| it.is_ascii_digit()).count();
    match &bytes[whole..] {
        _ if whole == 0 => None,
        [] => Some(Plain::Whole),
        [b'.', fraction @ ..] if fraction.len() != 3 || whole > 3 || bytes[0] == b'0' => fraction
            .iter()
            .all(u8::is_ascii_digit)
            .then_some(Plain::Fraction),
        _ => None,
    }
}

/// `5.0` as `5`. Anything else stays as it is.
pub fn without_zero_fraction(number: &str) -> &str {
    match number.trim_end_matches('0').strip_suffix('.') {
        Some(whole) if !whole.is_empty() => whole,
        _ => number,
    }
}

/// Reads cells as amounts to add up, before their column's decimal mark is known.
#[derive(Default)]
pub struct Amounts([String; 2]);

impl Amounts {
    /// By a decimal point, and by a decimal comma. A cell that has one reading has that by both.
    #[inline]
    pub fn of(&mut self, cell: &str, is_exact: bool) -> Option<[f64; 2]> {
        if is_exact || plain(cell).is_some() {
            return cell.parse().ok().map(|it| [it; 2]);
        }
        let readings = Unsigned::of(cell.trim()).write(&mut self.0);
        let [by_point, by_comma] =
            [0, 1].map(|it| self.0[it].parse().ok().filter(|_| readings[it]));
        Some([by_point.or(by_comma)?, by_comma.or(by_point)?])
    }
}
