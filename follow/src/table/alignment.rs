//! Which of a table's columns the stream means.
//!
//! It gives only their names, in order, and the table may have been altered many times since. So a rename looks like
//! a drop and an addition, until the catalog tells which columns there have been.

use super::record::Column;
use crate::source::CatalogColumn;
use crate::stream::SentColumn;

/// A column that the table has had.
struct Candidate<'a> {
    number: i16,
    known: Option<&'a Column>,
    /// Set unless it has been dropped.
    now: Option<&'a CatalogColumn>,
    /// The catalog says that there never was such a column.
    is_spare: bool,
}

impl Candidate<'_> {
    /// The history has it and so does the catalog, so it was there all the time between.
    fn is_certain(&self) -> bool {
        self.known.is_some() && self.now.is_some()
    }

    fn fit(&self, sent: &SentColumn) -> i32 {
        let likeness =
            |name: &str, ty| (name == sent.name).then_some(2 + i32::from(ty == sent.type_oid));
        let then = self.known.and_then(|it| likeness(&it.name, it.type_oid));
        let now = self.now.and_then(|it| likeness(&it.name, it.type_oid));
        then.max(now).unwrap_or(match (self.known, self.now) {
            _ if self.is_spare => -2,
            // Better to start a new column than to give an old one's values the wrong name.
            (Some(_), None) => -1,
            _ => 0,
        })
    }
}

/// The number of each column that is `sent`. `catalog` is absent if the table is gone.
pub fn numbers_of(
    sent: &[SentColumn],
    known: &[Column],
    catalog: Option<&[CatalogColumn]>,
) -> Vec<i16> {
    let listed = catalog.unwrap_or_default();
    let last = known.iter().map(|it| it.number).max().unwrap_or(0);
    let highest = listed.iter().map(|it| it.number).fold(last, i16::max);
    let later = listed
        .iter()
        .filter(|it| it.number > last && (it.is_sent || it.is_dropped));
    let numbers = known
        .iter()
        .map(|it| it.number)
        .chain(later.map(|it| it.number));
    // The spare numbers make sure that there is an answer.
    let candidates = numbers
        .chain((highest + 1..).take(sent.len()))
        .map(|number| Candidate {
            number,
            known: known.iter().find(|it| it.number == number),
            now: listed
                .iter()
                .find(|it| it.number == number && !it.is_dropped),
            is_spare: catalog.is_some() && number > highest,
        });
    best_choice(sent, &Vec::from_iter(candidates))
}

/// The transactions that dropped a known column whose name and type a newer one has. The stream shows neither step.
pub fn replaced_by<'a>(
    known: &'a [Column],
    catalog: &'a [CatalogColumn],
) -> impl Iterator<Item = u32> + 'a {
    let is_new = |it: &&CatalogColumn| known.iter().all(|old| old.number < it.number);
    known.iter().filter_map(move |old| {
        let dropped = catalog
            .iter()
            .find(|it| it.number == old.number && it.is_dropped)?;
        let mut newer = catalog.iter().filter(is_new);
        newer.find(|it| it.name == old.name && it.type_oid == old.type_oid)?;
        dropped.altered_by.parse().ok()
    })
}

/// Takes a candidate for each name, in order, for the greatest sum of fits. Of two that are as good, the earlier.
fn best_choice(sent: &[SentColumn], candidates: &[Candidate<'_>]) -> Vec<i16> {
    const IMPOSSIBLE: i32 = i32::MIN / 2;
    const PASSING_A_CERTAIN_ONE: i32 = -10_000;
    let passing = |it: &Candidate<'_>| {
        if it.is_certain() {
            PASSING_A_CERTAIN_ONE
        } else {
            0
        }
    };
    // The best sum for the names from one on, among the candidates from one on.
    let mut best = vec![vec![IMPOSSIBLE; sent.len() + 1]; candidates.len() + 1];
    best[candidates.len()][sent.len()] = 0;
    for (c, candidate) in candidates.iter().enumerate().rev() {
        for s in 0..=sent.len() {
            let taking = sent
                .get(s)
                .map_or(IMPOSSIBLE, |name| candidate.fit(name) + best[c + 1][s + 1]);
            best[c][s] = taking.max(passing(candidate) + best[c + 1][s]);
        }
    }
    let mut numbers = Vec::new();
    for (c, candidate) in candidates.iter().enumerate() {
        let s = numbers.len();
        if sent
            .get(s)
            .is_some_and(|name| best[c][s] == candidate.fit(name) + best[c + 1][s + 1])
        {
            numbers.push(candidate.number);
        }
    }
    numbers
}
