//! The order of a key's updates, in which no constraint sees an overlap.

use super::fixture::Fixture;
use crate::rules::timeline::settle::edits;

/// The round of each update that gives the stored versions these spans.
fn rounds(stored: &str, after: &str) -> Vec<usize> {
    let it = Fixture::new("city", "");
    let (stored, mut after) = (it.stored(stored), it.versions(after));
    for (origin, version) in after.iter_mut().enumerate() {
        version.origin = Some(origin);
    }
    let after = it.settle(&stored, after, 2);
    it.cx.update_rounds(&edits(stored, after))
}

#[test]
fn a_version_shrinks_before_its_neighbour_grows() {
    assert_eq!(rounds("1..5, 5..", "1..3, 3.."), [0, 1]);
    assert_eq!(rounds("1..5, 5..", "1..7, 7.."), [1, 0]);
}

#[test]
fn a_start_is_vacated_before_it_is_taken() {
    assert_eq!(rounds("1..2, 2..3, 3..9", "2..3, 3..4, 4..9"), [2, 1, 0]);
}

#[test]
fn a_growing_version_waits_for_one_that_slides_out_of_its_way() {
    assert_eq!(rounds("1..4, 4..7, 7..20", "1..5, 5..8, 8..20"), [2, 1, 0]);
    assert_eq!(rounds("1..4, 4..7, 7..20", "1..3, 3..6, 6..20"), [0, 1, 2]);
}

#[test]
fn versions_that_trade_places_still_get_rounds() {
    assert_eq!(rounds("1..2, 2..3", "2..3, 1..2").len(), 2);
}
