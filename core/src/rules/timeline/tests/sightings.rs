//! `input: sightings`.

use super::fixture::Fixture;
use crate::rules::timeline::{Verdicts, sightings};

#[test]
fn the_same_row_is_kept_whatever_the_order() {
    let it = Fixture::new("at:integer, note", "input: sightings, time: at");
    for notes in [["a", "b"], ["b", "a"]] {
        let rows = notes.map(|note| (0, it.row(&format!("at=5 note={note}"))));
        let versions = sightings::apply(&it.cx, &[], rows.into(), &[], &mut Verdicts::default());
        assert_eq!(it.show(&versions.unwrap(), "note"), "5.. a");
    }
}
