//! Which of a table's columns the stream means.
//!
//! It gives only their names, in order, and the table may have been altered many times since. So a rename looks like
//! a drop and an addition, until the catalog tells which columns there have been.

use super::record::Column;
use crate::source::CatalogColumn;

/// A column that the table has had.
struct Candidate<'a> {
    number: i16,
    /// Its name in the history, and in the catalog.
    names: [Option<&'a str>; 2],
    /// The history has it and so does the catalog, so it was there all the time between.
    is_certain: bool,
}

impl Candidate<'_> {
    fn fit(&self, name: &str) -> i32 {
        match self.names {
            names if names.contains(&Some(name)) => 2,
            // Better to start a new column than to give an old one's values the wrong name.
            [Some(_), None] => -1,
            _ => 0,
        }
    }
}

/// The number of each column that is `sent`. `catalog` is absent if the table is gone.
pub fn numbers_of(sent: &[&str], known: &[Column], catalog: Option<&[CatalogColumn]>) -> Vec<i16> {
    let name_now = |number| {
        let found = catalog?
            .iter()
            .find(|it| it.number == number && !it.is_dropped);
        found.map(|it| it.name.as_str())
    };
    let mut candidates = Vec::from_iter(known.iter().map(|it| Candidate {
        number: it.number,
        names: [Some(&it.name), name_now(it.number)],
        is_certain: name_now(it.number).is_some(),
    }));
    let last = known.iter().map(|it| it.number).max().unwrap_or(0);
    let later = catalog
        .into_iter()
        .flatten()
        .filter(|it| it.number > last && (it.is_sent || it.is_dropped));
    let highest = catalog
        .into_iter()
        .flatten()
        .map(|it| it.number)
        .fold(last, i16::max);
    // The spare numbers make sure that there is an answer.
    for number in later
        .map(|it| it.number)
        .chain((highest + 1..).take(sent.len()))
    {
        candidates.push(Candidate {
            number,
            names: [None, name_now(number)],
            is_certain: false,
        });
    }
    best_choice(sent, &candidates)
}

/// Takes a candidate for each name, in order, for the greatest sum of fits. Of two that are as good, the earlier.
fn best_choice(sent: &[&str], candidates: &[Candidate<'_>]) -> Vec<i16> {
    const IMPOSSIBLE: i32 = i32::MIN / 2;
    const PASSING_A_CERTAIN_ONE: i32 = -10_000;
    let passing = |it: &Candidate<'_>| {
        if it.is_certain {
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
