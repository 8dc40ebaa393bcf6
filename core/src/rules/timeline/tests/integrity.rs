//! Rule 1 of `docs/spec.md`.

use super::fixture::{Fixture, Versions};
use crate::rules::integrity::Rule;

fn broken(it: &Fixture, versions: &Versions) -> Vec<Rule> {
    let found = it.cx.breaches(versions);
    found.into_iter().map(|violation| violation.rule).collect()
}

#[test]
fn each_breach_has_its_rule() {
    let it = Fixture::new("city", "layout: {open_end: 99}");
    for (versions, expected) in [
        ("1..3 city=A, 3..5 city=A, 7.. city=B", None),
        ("1..4 city=A, 3.. city=B", Some(Rule::Overlap)),
        ("1.. city=A, 3..5 city=B", Some(Rule::Overlap)),
        ("5..7 city=A, 1..3 city=B", Some(Rule::Overlap)),
        ("1.. city=A, 3.. city=B", Some(Rule::SeveralOpen)),
        ("1..3 city=A, 1..3 city=A", Some(Rule::Duplicate)),
        ("1..3 city=A, 1..3 city=B", Some(Rule::SameStart)),
        ("3..3 city=A, 3.. city=B", Some(Rule::Empty)),
        ("3..2 city=A", Some(Rule::Inverted)),
        ("99.. city=A", Some(Rule::Inverted)),
    ] {
        let found = broken(&it, &it.versions(versions));
        assert_eq!(found, expected.as_slice(), "{versions}");
    }
}

#[test]
fn a_stored_row_needs_a_start() {
    let it = Fixture::new("city", "");
    let stored = it.cx.versions(vec![it.row("city=A valid_to=3")]);
    assert_eq!(broken(&it, &stored), [Rule::NullStart]);
}

#[test]
fn an_inclusive_end_may_touch_the_next_start_only_in_prepared_versions() {
    let rows = |it: &Fixture, start: &str| {
        let first = it.row(&format!("{start}=1 until=5"));
        it.cx.versions(vec![first, it.row(&format!("{start}=5"))])
    };
    let layout = "layout: {valid_to: until, inclusive_end: true, is_current: false}";
    let it = Fixture::new("city", layout);
    assert_eq!(broken(&it, &rows(&it, "valid_from")), [Rule::Overlap]);
    let it = Fixture::new(
        "at:integer, until:integer",
        &format!("input: versions, time: at, {layout}"),
    );
    assert_eq!(broken(&it, &rows(&it, "at")), []);
}

#[test]
fn sightings_break_only_by_repeating() {
    let it = Fixture::new(
        "at:integer, rsrc",
        "input: sightings, time: at, layout: {record_source: rsrc}",
    );
    assert_eq!(
        broken(&it, &it.versions("1.. rsrc=a, 1.. rsrc=b, 2.. rsrc=a")),
        []
    );
    assert_eq!(
        broken(&it, &it.versions("1.. rsrc=a, 1.. rsrc=a")),
        [Rule::Duplicate]
    );
}
