//! Rule 9 of `docs/spec.md`.

use super::fixture::Fixture;
use crate::data::time::Time;
use crate::rules::timeline::Verdicts;
use crate::rules::timeline::splice::{LateRow, LoadedSnapshots};
use crate::{Code, Result};

/// The surrogate keys and cities once an old snapshot has come, after those at 10, 20 and 30.
fn arrive(late: &str, stored: &str, time: Time, cells: Option<&str>) -> Result<(String, Verdicts)> {
    let it = Fixture::new("city", &format!("missing: close, late: {late}"));
    let (stored, mut verdicts) = (it.stored(stored), Verdicts::default());
    let row = cells.map(|cells| it.row(cells));
    let mut timeline = it.timeline(&stored);
    let loaded = LoadedSnapshots {
        instants: &[10, 20, 30],
        newest: Some(30),
        has_newest: false,
    };
    timeline.take_late(vec![LateRow { time, row }], loaded, &mut verdicts)?;
    let shown = it.show(&it.store(&stored, timeline.versions), "version_id city");
    Ok((shown, verdicts))
}

fn spliced(stored: &str, time: Time, cells: Option<&str>) -> String {
    arrive("splice", stored, time, cells).unwrap().0
}

#[test]
fn an_earlier_sight_of_a_version_moves_its_start_and_keeps_its_key() {
    assert_eq!(
        spliced("10..20 city=A, 20.. city=B", 15, Some("city=B")),
        "10..15 1 A, 15.. 2 B"
    );
    assert_eq!(spliced("10.. city=A", 5, Some("city=A")), "5.. 1 A");
}

#[test]
fn at_a_loaded_instant_it_replaces_that_snapshot() {
    let stored = "10..20 city=A, 20..30 city=B, 30.. city=A";
    assert_eq!(
        spliced(stored, 20, Some("city=C")),
        "10..20 1 A, 20..30 2 C, 30.. 3 A"
    );
    assert_eq!(spliced(stored, 20, Some("city=A")), "10.. 1 A");
}

#[test]
fn one_that_agrees_is_not_late() {
    for late in ["splice", "skip", "error"] {
        let (shown, verdicts) = arrive(late, "10.. city=A", 15, Some("city=A")).unwrap();
        assert_eq!(shown, "10.. 1 A", "{late}");
        assert_eq!((verdicts.unchanged, verdicts.late), (1, vec![]), "{late}");
    }
}

#[test]
fn one_that_disagrees_can_be_skipped_or_refused() {
    let under = |late| arrive(late, "10.. city=A", 15, Some("city=B"));
    let (shown, verdicts) = under("skip").unwrap();
    assert_eq!((shown.as_str(), verdicts.late), ("10.. 1 A", vec![15]));
    assert_eq!(under("error").unwrap_err().code, Code::LateInput);
}

#[test]
fn a_replaced_snapshot_ends_at_the_next_too() {
    assert_eq!(
        spliced("10.. city=A", 20, Some("city=B")),
        "10..20 1 A, 20..30 2 B, 30.. 3 A"
    );
}

#[test]
fn a_surrogate_key_follows_the_values_rather_than_the_start() {
    assert_eq!(
        spliced("10.. city=A", 10, Some("city=B")),
        "10..20 2 B, 20.. 1 A"
    );
}
