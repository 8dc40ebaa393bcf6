//! `input: versions`.

use super::fixture::Fixture;
use crate::rules::timeline::{Verdicts, versions};

/// Surrogate keys, cities and phones after these rows, and how many of those changed nothing.
fn upserted(rows: &[&str], drops_missing: bool) -> (String, u64) {
    let it = Fixture::new(
        "city, phone, at:integer, until:integer",
        "input: versions, time: at, overwrite: phone, layout: {valid_to: until, is_current: false}",
    );
    let stored = it.stored("1..5 at=1 until=5 city=A phone=x, 5.. at=5 city=B phone=x");
    let mut verdicts = Verdicts::default();
    let after = versions::apply(
        &it.cx,
        &stored,
        it.dated(rows),
        |_| drops_missing,
        &mut verdicts,
    );
    let after = it.store(&stored, after.unwrap());
    (it.show(&after, "version_id city phone"), verdicts.unchanged)
}

#[test]
fn a_version_is_corrected_in_place() {
    let (shown, unchanged) = upserted(
        &["at=1 until=4 city=C phone=x", "at=5 city=B phone=x"],
        false,
    );
    assert_eq!((shown.as_str(), unchanged), ("1..4 1 C x, 5.. 2 B x", 1));
}

#[test]
fn a_new_time_is_a_new_version_even_with_equal_values() {
    let (shown, _) = upserted(
        &["at=5 until=7 city=B phone=x", "at=7 city=B phone=x"],
        false,
    );
    assert_eq!(shown, "1..5 1 A x, 5..7 2 B x, 7.. 3 B x");
}

#[test]
fn only_the_newest_version_sets_an_overwritten_column() {
    let (shown, unchanged) = upserted(&["at=1 until=5 city=A phone=y"], false);
    assert_eq!((shown.as_str(), unchanged), ("1..5 1 A x, 5.. 2 B x", 1));
    assert_eq!(
        upserted(&["at=5 city=B phone=y"], false).0,
        "1..5 1 A y, 5.. 2 B y"
    );
}

#[test]
fn missing_versions_can_be_dropped_on_either_side() {
    assert_eq!(upserted(&["at=5 city=B phone=x"], true).0, "5.. 2 B x");
    assert_eq!(upserted(&["at=1 city=A phone=x"], true).0, "1.. 1 A x");
}
