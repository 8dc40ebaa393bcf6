//! Notices a row of totals, or a note, at the end of a table. Either would otherwise become a key.

use super::record::{Kind, Record};
use crate::spelling::Amounts;

/// A label with one of these words makes a row suspect on less evidence. Rows with none are told by their shape.
const WORDS: [&str; 18] = [
    "total",
    "totals",
    "subtotal",
    "sum",
    "summe",
    "gesamt",
    "gesamtsumme",
    "gesamtergebnis",
    "somme",
    "totaal",
    "totale",
    "totalt",
    "summa",
    "suma",
    "razem",
    "итого",
    "合计",
    "合計",
];

/// A column that has had more cells than this which are no amounts is not added up any further.
const MOST_WORDS: u64 = 3;

#[derive(Clone, Default)]
struct Column {
    /// By a decimal point, and by a decimal comma.
    sums: [f64; 2],
    /// The amounts other than zero.
    terms: u64,
    words: u64,
    has_blank: bool,
}

impl Column {
    /// A cent may be lost to rounding.
    fn adds_up_to(&self, amounts: [f64; 2]) -> bool {
        let is_sum = |(sum, total): (&f64, f64)| {
            let slack = if total.fract() == 0.0 && sum.fract() == 0.0 {
                0.0
            } else {
                0.0101
            };
            total != 0.0 && (sum - total).abs() <= slack + 1e-9 * total.abs()
        };
        self.words <= MOST_WORDS && self.sums.iter().zip(amounts).any(is_sum)
    }
}

/// What is known of the rows so far.
pub struct Totals {
    /// The named columns' places in a row.
    places: Vec<usize>,
    columns: Vec<Column>,
    rows: u64,
    /// Some row has started with several words.
    has_phrase: bool,
    amounts: Amounts,
}

fn is_phrase(cell: &str) -> bool {
    cell.trim().contains([' ', ':'])
}

impl Totals {
    pub fn new(places: &[usize]) -> Self {
        Self {
            places: places.to_vec(),
            columns: vec![Column::default(); places.len()],
            rows: 0,
            has_phrase: false,
            amounts: Amounts::default(),
        }
    }

    #[inline]
    pub fn add(&mut self, record: &Record) {
        self.rows += 1;
        self.has_phrase = self.has_phrase || is_phrase(record.cell(self.places[0]).0);
        for (column, &place) in self.columns.iter_mut().zip(&self.places) {
            let (text, kind) = record.cell(place);
            if text.is_empty() {
                column.has_blank = true;
            } else if column.words <= MOST_WORDS {
                match self.amounts.of(text, kind == Kind::Exact) {
                    Some([by_point, by_comma]) => {
                        column.sums = [column.sums[0] + by_point, column.sums[1] + by_comma];
                        column.terms += u64::from(by_point != 0.0);
                    }
                    None => column.words += 1,
                }
            }
        }
    }

    /// Whether the first of these last rows adds up those before it, and the others are a footer.
    pub fn are_totals(&mut self, last: &[Record]) -> bool {
        let [row, footer @ ..] = last else {
            return false;
        };
        let cells = Vec::from_iter(self.places.iter().map(|&it| row.cell(it)));
        let amounts = Vec::from_iter(
            cells
                .iter()
                .map(|(text, kind)| self.amounts.of(text, *kind == Kind::Exact)),
        );
        let texts = Vec::from_iter(cells.iter().map(|it| it.0.trim()));
        let with_amount = (0..texts.len()).filter(|&it| amounts[it].is_some());
        let summed =
            Vec::from_iter(with_amount.clone().filter(|&it| {
                amounts[it].is_some_and(|amounts| self.columns[it].adds_up_to(amounts))
            }));
        let is_footer = |record: &Record| {
            let lacks_amount = |&it: &usize| record.cell(self.places[it]).0.trim().is_empty();
            2 * record.filled().count() <= texts.len()
                || with_amount.clone().all(|it| lacks_amount(&it))
        };
        // A row that starts with a number has a key, and by chance 1 and 2 make 3.
        if self.rows == 0
            || amounts[0].is_some()
            || with_amount.clone().next().is_none()
            || !footer.iter().all(is_footer)
        {
            return false;
        }
        let labels = Vec::from_iter(
            (0..texts.len()).filter(|&it| amounts[it].is_none() && !texts[it].is_empty()),
        );
        let has_odd_gap = (texts.iter().zip(&self.columns))
            .any(|(text, column)| text.is_empty() && !column.has_blank);
        let stands_out = has_odd_gap || self.columns[0].words == 0;
        let label = labels
            .first()
            .map(|&it| texts[it].to_lowercase())
            .unwrap_or_default();
        if label
            .split(|it: char| !it.is_alphabetic())
            .any(|it| WORDS.contains(&it))
        {
            return !summed.is_empty() || (stands_out && labels.len() == 1);
        }
        let least_terms = if labels.is_empty() { 2 } else { 3 };
        let is_long_sum = |&it: &usize| self.columns[it].terms >= least_terms;
        let is_large = |&it: &usize| texts[it].len() > 1;
        let all_add_up = summed.len() == with_amount.count() && summed.iter().any(is_large);
        labels.iter().all(|&it| it == 0)
            && summed.iter().any(is_long_sum)
            && (stands_out || all_add_up)
    }

    /// Whether each of these last rows is a remark in the first column, unlike any row before.
    pub fn are_notes(&self, last: &[Record]) -> bool {
        let is_note =
            |it: &Record| it.filled().count() == 1 && is_phrase(it.cell(self.places[0]).0);
        let is_unlike = !self.has_phrase
            || self
                .columns
                .iter()
                .skip(1)
                .filter(|it| !it.has_blank)
                .count()
                > 1;
        self.rows > 0 && self.places.len() > 1 && is_unlike && last.iter().all(is_note)
    }
}
