//! Which columns are likeliest to be the key.

use scd2_core::SqlType;
use scd2_core::binding::loose_name;

use super::sample::Sample;

/// Keys of several columns are sought among this many of the likeliest.
const COMBINED: usize = 12;

/// What a column's name and type say of its chances. The likeliest comes first.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Look {
    /// `id`, or the table's own name and `id`.
    OwnId,
    Id,
    Period,
    Text,
    Quantity,
    /// It numbers the file's rows, and so names another member once one is added.
    RowNumber,
}

pub struct Candidate {
    column: usize,
    look: Look,
}

const ID_WORDS: [&str; 16] = [
    "id", "key", "code", "uuid", "guid", "no", "nr", "num", "number", "nummer", "sku", "isbn",
    "ean", "symbol", "ticker", "#",
];
const PERIOD_WORDS: [&str; 8] = [
    "year", "quarter", "month", "week", "day", "date", "time", "period",
];
const ROW_WORDS: [&str; 9] = [
    "#",
    "row",
    "rowid",
    "rownum",
    "rownames",
    "index",
    "line",
    "rank",
    "unnamed:0",
];

impl Candidate {
    /// `None` for a type that no key has. `subject` is what the table is called.
    pub fn new(column: usize, name: &str, ty: &SqlType, subject: &str) -> Option<Self> {
        let (name, subject) = (loose_name(name), loose_name(subject));
        let name = name.trim_end_matches('.');
        let owner = ID_WORDS
            .iter()
            .filter_map(|it| name.strip_suffix(it))
            .min_by_key(|it| it.len());
        let is_whole = ty.is_integer() || matches!(ty, SqlType::Numeric(Some((_, 0))));
        let look = match owner {
            _ if !(is_whole
                || ty.is_text()
                || ty.is_citext()
                || ty.is_calendar()
                || *ty == SqlType::Uuid) =>
            {
                return None;
            }
            _ if ROW_WORDS.contains(&name) => Look::RowNumber,
            Some(owner) if owner.is_empty() || (owner.len() > 2 && subject.contains(owner)) => {
                Look::OwnId
            }
            Some(_) => Look::Id,
            None if ty.is_calendar() || PERIOD_WORDS.iter().any(|it| name.ends_with(it)) => {
                Look::Period
            }
            None if is_whole => Look::Quantity,
            None => Look::Text,
        };
        Some(Self { column, look })
    }

    /// Keys tend to be on the left.
    fn cost(&self) -> usize {
        self.column.min(8)
            + match self.look {
                Look::OwnId => 0,
                Look::Id => 4,
                Look::Period => 9,
                Look::Text => 12,
                Look::Quantity => 30,
                Look::RowNumber => 60,
            }
    }
}

/// The likeliest columns that tell the rows apart in every sample, or for a column that is named as a key is, nearly.
pub fn choose(mut candidates: Vec<Candidate>, samples: &[Sample]) -> Option<Vec<usize>> {
    candidates.sort_by_key(Candidate::cost);
    let likeliest = &candidates[..candidates.len().min(COMBINED)];
    let subsets = (1_u32..1 << likeliest.len()).filter(|it| (2..=4).contains(&it.count_ones()));
    let subsets = subsets.map(|bits| {
        Vec::from_iter(
            (0..)
                .zip(likeliest)
                .filter(|(bit, _)| bits >> bit & 1 == 1)
                .map(|it| it.1),
        )
    });
    let mut keys = Vec::from_iter(candidates.iter().map(|it| vec![it]).chain(subsets));
    keys.sort_by_key(|key| key.iter().map(|it| it.cost() + 2).sum::<usize>());
    let columns = |key: &[&Candidate]| {
        let mut columns = Vec::from_iter(key.iter().map(|it| it.column));
        columns.sort_unstable();
        columns
    };
    let tells_rows_apart = |key: &&Vec<&Candidate>| {
        let percent_bad = match key[..] {
            [
                Candidate {
                    look: Look::OwnId, ..
                },
            ] => 20,
            [
                Candidate {
                    look: Look::Id,
                    column: 0,
                },
            ] => 1,
            _ => 0,
        };
        samples.iter().all(|it| {
            it.bad_rows(&columns(key), it.rows() * percent_bad / 100)
                .is_some()
        })
    };
    // An id that is made anew for each extract tells nothing.
    let lasts = |key: &&Vec<&Candidate>| match samples {
        [.., earlier, later] => {
            4 * later.pairs(earlier, &columns(key)).count() >= earlier.rows().min(later.rows())
        }
        _ => true,
    };
    let fitting = Vec::from_iter(keys.iter().filter(tells_rows_apart).take(COMBINED));
    fitting
        .iter()
        .copied()
        .find(lasts)
        .or(fitting.first().copied())
        .map(|it| columns(it))
}
