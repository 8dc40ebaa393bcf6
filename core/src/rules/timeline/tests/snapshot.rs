//! Rules 5 and 6 of `docs/spec.md`.

use super::fixture::Fixture;
use crate::Code;
use crate::data::time::Time;
use crate::rules::timeline::snapshot::When;
use crate::spec::Ending;

/// The cities once a snapshot has had this row, or none.
fn after(stored: &str, cells: Option<&str>, as_of: Option<Time>) -> Result<String, Code> {
    let it = Fixture::new("city", "missing: tombstone");
    let (mut timeline, when) = (it.timeline(&it.stored(stored)), When { own: None, as_of });
    let effect = match cells {
        Some(cells) => timeline.observe(it.row(cells), when),
        None => timeline.delete(when, Ending::Tombstone),
    };
    effect.map_err(|error| error.code)?;
    Ok(it.show(&timeline.versions, "city"))
}

#[test]
fn a_correction_back_to_the_earlier_values_does_not_merge_across_a_gap() {
    let corrected = after("1..4 city=A, 5.. city=B", Some("city=A"), Some(5));
    assert_eq!(corrected.unwrap(), "1..4 A, 5.. A");
}

#[test]
fn a_tombstone_is_only_for_a_version_that_stays() {
    for (stored, expected) in [
        ("1..3 city=A", "1..3 A"),
        ("1..3 city=A, 3.. city=A deleted", "1..3 A, 3.. A deleted"),
        ("5.. city=A", ""),
        ("1..5 city=A, 5.. city=B", "1..5 A, 5.. A deleted"),
        (
            "1..3 city=A, 3..5 city=A deleted, 5.. city=B",
            "1..3 A, 3.. A deleted",
        ),
    ] {
        assert_eq!(after(stored, None, Some(5)).unwrap(), expected);
    }
}

#[test]
fn a_change_with_no_time_at_all_is_refused() {
    let refused = after("1.. city=A", Some("city=B"), None);
    assert_eq!(refused, Err(Code::InvalidArgument));
}
