//! Rules 7 and 8 of `docs/spec.md`.

use super::fixture::{Fixture, Versions};
use crate::data::row::Row;
use crate::rules::feed::history;
use crate::rules::timeline::Verdicts;
use crate::rules::timeline::replay::Base;
use crate::{Code, Result, Value};

/// One key's versions and event log, from load to load.
struct Feed {
    it: Fixture,
    stored: Versions,
    logged: Vec<Row<Value>>,
}

impl Feed {
    fn new(settings: &str) -> Self {
        let settings = format!("input: changes, time: at, tie_break: seq, {settings}");
        Self {
            it: Fixture::new("city, op, at:integer, seq:integer", &settings),
            stored: Vec::new(),
            logged: Vec::new(),
        }
    }

    fn try_load(&mut self, rows: &[&str]) -> Result<Verdicts> {
        let (it, mut verdicts) = (&self.it, Verdicts::default());
        let (logged, rows) = (self.logged.clone(), it.dated(rows));
        let changes = history::apply(&it.cx, &self.stored, logged, rows, &mut verdicts)?;
        self.stored = it.store(&self.stored, changes.versions);
        if !changes.log.after.is_empty() {
            self.logged = changes.log.after.into_iter().map(|it| it.row).collect();
        }
        Ok(verdicts)
    }

    /// The cities afterwards.
    fn load(&mut self, rows: &[&str]) -> String {
        self.try_load(rows).unwrap();
        self.it.show(&self.stored, "city")
    }
}

const DELETIONS: &str = "deleted: {column: op, value: d, as: tombstone}";

#[test]
fn no_order_of_arrival_matters() {
    let rows = [
        "city=A at=1",
        "city=same at=3",
        "city=B at=2",
        "op=d at=4",
        "city=same at=5",
    ];
    let orders =
        (0..5usize.pow(5)).map(|number| [1, 5, 25, 125, 625].map(|place| number / place % 5));
    for order in orders.filter(|order| (0..5).all(|row| order.contains(&row))) {
        let mut feed = Feed::new(&format!("unchanged_marker: same, {DELETIONS}"));
        let [.., last] = order.map(|row| feed.load(&[rows[row]]));
        assert_eq!(last, "1..2 A, 2..4 B, 4..5 B deleted, 5.. B", "{order:?}");
    }
}

#[test]
fn rows_in_one_place_count_once_are_refused_or_replace_an_earlier_loads() {
    let mut feed = Feed::new("");
    let error = feed.try_load(&["city=A at=5", "city=B at=5"]).unwrap_err();
    assert_eq!(error.code, Code::DuplicateKey);
    assert_eq!(feed.load(&["city=A at=5", "city=A at=5"]), "5.. A");
    assert_eq!(feed.load(&["city=B at=5"]), "5.. B");
    assert_eq!(feed.logged.len(), 1);
}

#[test]
fn per_load_latest_takes_a_marked_value_from_a_row_that_it_outranks() {
    let mut feed = Feed::new("per_load: latest, late: skip, unchanged_marker: same");
    assert_eq!(
        feed.load(&["city=A at=1", "city=B at=2", "city=same at=3"]),
        "3.. B"
    );
}

#[test]
fn seeds_replay_as_the_versions_that_they_came_from() {
    let it = Feed::new(DELETIONS).it;
    for history in [
        "1..3 city=A, 5..7 city=A",
        "1..3 city=A, 3.. city=A",
        "1..3 city=A, 3..5 city=A deleted, 7.. city=B",
        "1..3 city=A deleted, 3.. city=B",
    ] {
        let stored = it.stored(history);
        let seeds = it.cx.seeds(&stored, |_| 0);
        let replayed = it.cx.replay(Base::new(Vec::new()), &Vec::from_iter(&seeds));
        let replayed = replayed.unwrap().versions;
        assert_eq!(it.show(&replayed, "city"), it.show(&stored, "city"));
    }
}
