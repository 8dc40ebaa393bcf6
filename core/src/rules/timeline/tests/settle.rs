//! Derived and bookkeeping columns.

use super::fixture::{Fixture, Versions};
use crate::rules::timeline::Stamps;

/// The stored versions, with the open one closed by this new one.
fn followed_by(it: &Fixture, stored: &Versions, at: i64, cells: &str) -> Versions {
    let mut timeline = it.timeline(stored);
    timeline
        .open(it.row(cells), at, Stamps::Comparable)
        .unwrap();
    timeline.versions
}

#[test]
fn overwrite_and_latest_take_the_newest_live_value() {
    let it = Fixture::new(
        "city, phone",
        "overwrite: phone, latest: {now: city}, missing: tombstone",
    );
    let stored = it.stored("1..3 city=A phone=x, 3..5 city=B phone=y, 5.. city=C phone=z deleted");
    assert_eq!(
        it.show(&stored, "city now phone"),
        "1..3 A B y, 3..5 B B y, 5.. C B y deleted"
    );
}

#[test]
fn previous_of_an_overwritten_column_is_on_every_version() {
    let it = Fixture::new("city, phone", "overwrite: phone, previous: {was: phone}");
    let stored = it.stored("1.. city=A phone=x");
    let stored = it.store(&stored, followed_by(&it, &stored, 3, "city=B phone=y"));
    assert_eq!(it.show(&stored, "phone was"), "1..3 y x, 3.. y x");
}

#[test]
fn only_what_differs_is_changed_and_stamped() {
    let it = Fixture::new(
        "city",
        "layout: {first_run_id: first, last_run_id: last, expired_run_id: expired}",
    );
    let stored = it.stored("1..3 city=A, 3.. city=B");
    let settled = it.settle(&stored, followed_by(&it, &stored, 5, "city=C"), 2);
    assert_eq!(
        it.show(&settled, "first last expired"),
        "1..3 1 1 null, 3..5 1 2 2, 5.. 2 2 null"
    );
    let changed = |version: usize| it.cx.binding.names(&settled[version].changed).join(" ");
    assert_eq!(changed(0), "");
    assert_eq!(changed(1), "valid_to is_current last expired");
}

#[test]
fn an_equal_value_keeps_its_stored_spelling() {
    let it = Fixture::new("price:numeric", "");
    let stored = it.stored("1.. price=1.50");
    let mut versions = it.versions("1.. price=1.5");
    versions[0].origin = Some(0);
    let settled = it.settle(&stored, versions, 2);
    assert_eq!(it.show(&settled, "price"), "1.. 1.50");
    assert!(settled[0].changed.is_empty());
}

#[test]
fn the_hash_covers_only_the_compared_columns() {
    let it = Fixture::new("city, note", "untracked: note");
    let stored = it.stored("1..2 city=A note=x, 2..3 city=A note=y, 3.. city=B note=y");
    let hash = |version: usize| it.cell(&stored[version], "row_hash");
    assert_eq!(hash(0), hash(1));
    assert_ne!(hash(1), hash(2));
}

#[test]
fn first_valid_from_spares_a_history_that_began_without_it() {
    let it = Fixture::new("city", "layout: {first_valid_from: 0}");
    for (stored, expected) in [("", "0..7, 7.."), ("5.. city=A", "5..7, 7..")] {
        let mut versions = it.versions("5..7 city=A, 7.. city=B");
        it.cx.fix_first_start(&it.stored(stored), &mut versions);
        assert_eq!(it.show(&versions, ""), expected);
    }
}
