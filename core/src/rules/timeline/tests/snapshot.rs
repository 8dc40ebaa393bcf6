//! Rules 2, 5 and 6 of `docs/spec.md`.

use super::fixture::Fixture;
use crate::Code;
use crate::data::time::Time;
use crate::rules::timeline::snapshot::{Effect, When};
use crate::spec::Ending;

fn when(own: Option<Time>, as_of: Time) -> When {
    let as_of = Some(as_of);
    When { own, as_of }
}

/// The surrogate keys and cities once a snapshot has held this row.
fn observed(it: &Fixture, stored: &str, cells: &str, as_of: Time) -> String {
    let (stored, row) = (it.stored(stored), it.row(cells));
    let own = it.cx.row_time(&row).unwrap();
    let mut timeline = it.timeline(&stored);
    assert!(timeline.observe(row, when(own, as_of)).unwrap() == Effect::Edited);
    it.show(&it.store(&stored, timeline.versions), "version_id city")
}

fn plain(stored: &str, cells: &str, as_of: Time) -> String {
    observed(
        &Fixture::new("city", "missing: tombstone"),
        stored,
        cells,
        as_of,
    )
}

fn deleted(stored: &str, as_of: Time, ending: Ending) -> String {
    let it = Fixture::new("city", "missing: tombstone");
    let mut timeline = it.timeline(&it.stored(stored));
    timeline.delete(when(None, as_of), ending).unwrap();
    it.show(&timeline.versions, "city")
}

#[test]
fn a_new_key_or_a_change_opens_a_version_at_as_of() {
    assert_eq!(plain("", "city=A", 5), "5.. 1 A");
    assert_eq!(plain("1.. city=A", "city=B", 5), "1..5 1 A, 5.. 2 B");
    assert_eq!(plain("1.. city=A", "", 5), "1..5 1 A, 5.. 2 null");
}

#[test]
fn a_repeat_or_an_untracked_change_does_nothing() {
    let it = Fixture::new("city, note", "untracked: note");
    let mut timeline = it.timeline(&it.stored("1.. city=A note=x"));
    for cells in ["city=A note=x", "city=A note=y"] {
        assert!(timeline.observe(it.row(cells), when(None, 5)).unwrap() == Effect::None);
    }
    assert_eq!(it.show(&timeline.versions, "city note"), "1.. A x");
}

#[test]
fn overwrite_current_edits_only_the_open_version() {
    let it = Fixture::new("city, tier", "overwrite_current: city");
    let stored = "1..3 city=A tier=x, 3.. city=A tier=y";
    assert_eq!(
        observed(&it, stored, "city=B tier=y", 5),
        "1..3 1 A, 3.. 2 B"
    );
}

#[test]
fn a_change_starts_at_its_own_time_only_after_the_open_start() {
    let change = |cells| {
        observed(
            &Fixture::new("city, at:integer", "time: at"),
            "3.. city=A at=3",
            cells,
            9,
        )
    };
    assert_eq!(change("city=B at=4"), "3..4 1 A, 4.. 2 B");
    assert_eq!(change("city=B at=3"), "3..9 1 A, 9.. 2 B");
    assert_eq!(change("city=B at=2"), "3..9 1 A, 9.. 2 B");
}

#[test]
fn a_key_returns_at_its_own_time_only_from_its_last_end_on() {
    let back = |cells| {
        observed(
            &Fixture::new("city, at:integer", "time: at"),
            "1..5 city=A at=1",
            cells,
            9,
        )
    };
    assert_eq!(back("city=B at=5"), "1..5 1 A, 5.. 2 B");
    assert_eq!(back("city=B at=4"), "1..5 1 A, 9.. 2 B");
}

#[test]
fn a_returning_key_leaves_a_gap_or_ends_its_tombstone() {
    assert_eq!(plain("1..3 city=A", "city=A", 5), "1..3 1 A, 5.. 2 A");
    assert_eq!(
        plain("1..3 city=A, 3.. city=A deleted", "city=A", 5),
        "1..3 1 A, 3..5 2 A deleted, 5.. 3 A"
    );
}

#[test]
fn detect_time_goes_by_the_time_and_skips_an_older_row() {
    let it = Fixture::new("city, at:integer", "time: at, detect: time");
    assert_eq!(
        observed(&it, "3.. city=A at=3", "city=A at=4", 9),
        "3..4 1 A, 4.. 2 A"
    );
    let mut timeline = it.timeline(&it.stored("3.. city=A at=3"));
    let mut effect = |cells, own| timeline.observe(it.row(cells), when(Some(own), 9)).unwrap();
    assert!(effect("city=B at=2", 2) == Effect::Late(2));
    assert!(effect("city=B at=3", 3) == Effect::None);
}

#[test]
fn a_change_at_a_versions_start_corrects_it_and_keeps_its_key() {
    assert_eq!(
        plain("1..5 city=A, 5.. city=B", "city=C", 5),
        "1..5 1 A, 5.. 2 C"
    );
}

#[test]
fn a_correction_back_to_the_earlier_values_merges() {
    assert_eq!(plain("1..5 city=A, 5.. city=B", "city=A", 5), "1.. 1 A");
    assert_eq!(
        plain("1..5 city=A, 5.. city=A deleted", "city=A", 5),
        "1.. 1 A"
    );
    assert_eq!(plain("1..5 city=A", "city=A", 5), "1.. 1 A");
    assert_eq!(
        plain("1..4 city=A, 5.. city=B", "city=A", 5),
        "1..4 1 A, 5.. 2 A"
    );
}

#[test]
fn a_deletion_closes_or_leaves_a_tombstone_once() {
    let buried = "1..5 A, 5.. A deleted";
    assert_eq!(deleted("1.. city=A", 5, Ending::Close), "1..5 A");
    assert_eq!(deleted("1.. city=A", 5, Ending::Tombstone), buried);
    assert_eq!(
        deleted("1..5 city=A, 5.. city=A deleted", 7, Ending::Tombstone),
        buried
    );
    assert_eq!(deleted("1..5 city=A", 7, Ending::Tombstone), "1..5 A");
}

#[test]
fn a_deletion_at_a_versions_start_removes_it() {
    assert_eq!(deleted("5.. city=A", 5, Ending::Tombstone), "");
    assert_eq!(
        deleted("1..5 city=A, 5.. city=B", 5, Ending::Tombstone),
        "1..5 A, 5.. A deleted"
    );
    assert_eq!(
        deleted(
            "1..3 city=A, 3..5 city=A deleted, 5.. city=B",
            5,
            Ending::Tombstone
        ),
        "1..3 A, 3.. A deleted"
    );
}

#[test]
fn a_row_marked_deleted_ends_its_key() {
    let it = Fixture::new("city, gone:boolean", "deleted: gone");
    assert_eq!(
        observed(&it, "1.. city=A", "city=B gone=true", 5),
        "1..5 1 A"
    );
}

#[test]
fn a_changed_fixed_column_or_no_time_at_all_is_refused() {
    let it = Fixture::new("city, born", "fixed: born");
    let mut timeline = it.timeline(&it.stored("1.. city=A born=x"));
    let mut refusal = |cells, when| timeline.observe(it.row(cells), when).err().unwrap().code;
    assert_eq!(refusal("city=A born=y", when(None, 5)), Code::FixedChanged);
    let never = When {
        own: None,
        as_of: None,
    };
    assert_eq!(refusal("city=B born=x", never), Code::InvalidArgument);
}
