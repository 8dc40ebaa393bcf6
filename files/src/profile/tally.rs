//! Which types one column's cells fit.

use scd2_core::data::convention::Convention;
use scd2_core::data::error::excerpt;
use scd2_core::{Error, SqlType};

use crate::spelling::{
    DateShape, Evidence, Reading, Speller, currency_sign, date_shape, is_null_word,
};

/// A type is no longer tried once it has failed for this many more cells than it fits.
const HOPELESS: u64 = 50;

/// The ends of names whose digits are codes, of which the next may start with a zero.
const CODE_WORDS: [&str; 11] = [
    "code", "zip", "plz", "phone", "mobile", "fax", "ssn", "isbn", "ean", "upc", "fips",
];

/// One family of types.
#[derive(Default)]
struct Fit {
    fitting: u64,
    failing: u64,
    first_failure: Option<String>,
    evidence: Evidence,
}

impl Fit {
    fn is_hopeless(&self) -> bool {
        self.failing > self.fitting + HOPELESS
    }

    fn count(&mut self, fits: bool, cell: &str) {
        self.fitting += u64::from(fits);
        self.failing += u64::from(!fits);
        if !fits && self.first_failure.is_none() {
            self.first_failure = Some(excerpt(cell));
        }
    }

    fn is_whole(&self) -> bool {
        self.fitting > 0 && self.failing == 0
    }
}

#[derive(Default)]
pub struct Tally {
    numbers: Fit,
    /// Some number is not whole: by a decimal point, and by a decimal comma.
    has_fraction: [bool; 2],
    /// The first number that would lose something of what is written.
    code: Option<String>,
    dates: Fit,
    has_time: bool,
    has_zone: bool,
    /// Written as dates are, but no day of the calendar.
    pub impossible_dates: u64,
    /// Some date may as well be a version.
    has_version: bool,
    /// The refusal of the first date whose year has two digits.
    no_century: Option<(Error, u64)>,
    /// For the types in [`OTHERS`].
    others: [Fit; OTHERS.len()],
    /// Such as `N/A`, each once.
    pub null_words: Vec<String>,
    pub has_empty_cell: bool,
}

/// A type that needs no respelling, and whether a cell is of it. The second argument says if the format typed the cell.
type Other = (&'static str, fn(&str, bool) -> bool);

const OTHERS: [Other; 5] = [
    ("boolean", |cell, _| {
        ["true", "false"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(cell))
    }),
    ("jsonb", |cell, is_exact| {
        is_exact && cell.starts_with(['{', '['])
    }),
    ("uuid", |cell, _| {
        cell.split('-').map(str::len).eq([8, 4, 4, 4, 12])
            && cell.chars().all(|it| it == '-' || it.is_ascii_hexdigit())
    }),
    ("time", |cell, _| {
        cell.len() >= 8 && cell.get(2..3) == Some(":") && cell.parse::<jiff::civil::Time>().is_ok()
    }),
    ("interval", |cell, is_exact| {
        is_exact
            && cell.contains(':')
            && cell
                .chars()
                .all(|it| it.is_ascii_digit() || "-:.".contains(it))
    }),
];

/// What a column is taken for.
pub struct Verdict<'a> {
    pub ty: SqlType,
    /// Why, if that is not plain to see.
    pub reason: Option<String>,
    /// For dates and numbers.
    pub evidence: Option<&'a Evidence>,
}

/// A postal code, a telephone number, an address or a long serial number.
fn is_code(cell: &str) -> bool {
    let has_only = |marks: &str| {
        cell.chars()
            .all(|it| it.is_ascii_digit() || marks.contains(it))
    };
    matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..] | [b'+', ..])
        || (has_only("") && cell.len() > 18)
        || (has_only(" ()-")
            && !cell
                .trim_start_matches('-')
                .bytes()
                .all(|it| it.is_ascii_digit()))
        || (has_only(".") && cell.split('.').count() == 4)
}

impl Tally {
    pub fn has_values(&self) -> bool {
        self.numbers.fitting + self.numbers.failing > 0
    }

    /// `is_exact` is for a cell that its format has typed.
    pub fn add(&mut self, cell: Option<&str>, is_exact: bool, number: u64, speller: &mut Speller) {
        let Some(cell) = cell.map(str::trim).filter(|it| !it.is_empty()) else {
            self.has_empty_cell = true;
            return;
        };
        if !is_exact && is_null_word(cell) {
            if !self.null_words.iter().any(|it| it == cell) {
                self.null_words.push(cell.to_owned());
            }
            return;
        }
        if !self.numbers.is_hopeless() {
            let fits = self.add_number(cell, is_exact, number, speller);
            self.numbers.count(fits, cell);
        }
        if !self.dates.is_hopeless() {
            let fits = self.add_date(cell, number, speller);
            self.dates.count(fits, cell);
        }
        for (fit, (_, test)) in self
            .others
            .iter_mut()
            .zip(OTHERS)
            .filter(|it| !it.0.is_hopeless())
        {
            fit.count(test(cell, is_exact), cell);
        }
    }

    fn add_number(
        &mut self,
        cell: &str,
        is_exact: bool,
        number: u64,
        speller: &mut Speller,
    ) -> bool {
        let (ty, evidence) = (SqlType::Numeric(None), &mut self.numbers.evidence);
        let reading = match is_exact {
            true if cell.parse::<f64>().is_ok() => Reading::One {
                text: None,
                shows: None,
            },
            true => return false,
            false => speller.read(cell, &ty),
        };
        let texts = match reading {
            Reading::One { text, .. } => [text.unwrap_or(cell); 2],
            Reading::Two { texts, .. } => texts,
            _ => return false,
        };
        for (has_fraction, text) in self.has_fraction.iter_mut().zip(texts) {
            *has_fraction |= text.parse::<i64>().is_err();
        }
        if !is_exact && is_code(cell) {
            self.code.get_or_insert_with(|| excerpt(cell));
        }
        evidence.note(&reading, cell, number, &ty).is_ok()
            && currency_sign(cell)
                .filter(|_| !is_exact)
                .is_none_or(|it| evidence.note_currency(it, cell, number).is_ok())
    }

    fn add_date(&mut self, cell: &str, number: u64, speller: &mut Speller) -> bool {
        let ty = SqlType::Timestamp(None);
        let reading = speller.read(cell, &ty);
        let text = match (&reading, date_shape(cell)) {
            (Reading::One { text, .. }, _) => text.unwrap_or(cell),
            (Reading::Two { texts, .. }, _) => texts[0],
            (Reading::Bad(error), Some(DateShape::ShortYear)) => {
                self.no_century
                    .get_or_insert_with(|| (error.clone(), number));
                return true;
            }
            (Reading::Bad(_), Some(DateShape::ShortYearOrVersion)) => {
                self.has_version = true;
                return true;
            }
            (Reading::Bad(_), Some(DateShape::FullYear)) => {
                self.impossible_dates += 1;
                return true;
            }
            _ => return false,
        };
        let time = text.get("2024-01-31 ".len()..).unwrap_or_default();
        self.has_time |= time.contains(|it| !"0:.".contains(it));
        self.has_zone |= time.contains(|it: char| it.is_alphabetic() || "+-".contains(it));
        self.dates
            .evidence
            .note(&reading, cell, number, &ty)
            .is_ok()
    }

    /// Its type, were any words for NULL taken as NULL. Fails, with a row's number, if that needs an option.
    pub fn verdict(
        &self,
        name: &str,
        decimal_mark: Option<Convention>,
    ) -> Result<Verdict<'_>, (Error, u64)> {
        let text = |reason| Verdict {
            ty: SqlType::Text,
            reason,
            evidence: None,
        };
        if self.numbers.is_whole() {
            let shown = self.numbers.evidence.shown.as_ref().map(|it| it.0);
            let has_fraction = self.has_fraction
                [usize::from(shown.or(decimal_mark) == Some(Convention::DecimalComma))];
            let is_named_as_code = CODE_WORDS
                .iter()
                .any(|it| name.to_lowercase().ends_with(it));
            return Ok(match &self.code {
                Some(code) => text(Some(format!("as a number, {code} would not stay as it is"))),
                None if is_named_as_code && !has_fraction => {
                    text(Some("a code, which may start with 0".to_owned()))
                }
                None => Verdict {
                    ty: if has_fraction {
                        SqlType::Numeric(None)
                    } else {
                        SqlType::BigInt
                    },
                    reason: None,
                    evidence: Some(&self.numbers.evidence),
                },
            });
        }
        let are_versions = self.has_version && self.no_century.is_none();
        if self.dates.is_whole() && !are_versions && 2 * self.impossible_dates < self.dates.fitting
        {
            self.no_century.clone().map_or(Ok(()), Err)?;
            return Ok(Verdict {
                ty: match (self.has_zone, self.has_time) {
                    (true, _) => SqlType::Timestamptz(None),
                    (false, true) => SqlType::Timestamp(None),
                    (false, false) => SqlType::Date,
                },
                reason: None,
                evidence: Some(&self.dates.evidence),
            });
        }
        if let Some((_, (ty, _))) = self.others.iter().zip(OTHERS).find(|it| it.0.is_whole()) {
            return Ok(Verdict {
                ty: SqlType::parse(ty),
                reason: None,
                evidence: None,
            });
        }
        let mostly = [(&self.numbers, "numbers"), (&self.dates, "dates")]
            .into_iter()
            .find(|(it, _)| it.fitting > it.failing);
        Ok(text(match mostly {
            Some((fit, kind)) => fit
                .first_failure
                .as_ref()
                .map(|it| format!("mostly {kind}, but not \"{it}\"")),
            None => (!self.has_values()).then(|| "it has no values yet".to_owned()),
        }))
    }
}
