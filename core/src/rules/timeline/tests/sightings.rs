//! `input: sightings`.

use super::fixture::{Fixture, Versions};
use crate::rules::timeline::{Verdicts, sightings};
use crate::{Code, Result};

const WEB: usize = 0;
const SHOP: usize = 1;

fn fixture() -> Fixture {
    Fixture::new(
        "at:integer, rsrc, note",
        "input: sightings, time: at, time_range: {from: 1, to: 9}, layout: {record_source: rsrc, source_name: stage},
         sources: [{name: s.web, record_source: ['eu/%', '%/_']}, {name: shop, record_source: till}]",
    )
}

/// The sightings afterwards, and how many rows changed nothing.
fn sight(it: &Fixture, stored: &Versions, rows: &[(usize, &str)]) -> Result<(Versions, u64)> {
    let rows = rows.iter().map(|&(source, cells)| (source, it.row(cells)));
    let (names, mut verdicts) = (["s.web", "shop"].map(String::from), Verdicts::default());
    let versions = sightings::apply(&it.cx, stored, rows.collect(), &names, &mut verdicts)?;
    Ok((versions, verdicts.unchanged))
}

#[test]
fn each_time_and_record_source_is_stored_once() {
    let it = fixture();
    let (stored, _) = sight(&it, &vec![], &[(SHOP, "at=5")]).unwrap();
    let rows = [
        (SHOP, "at=5"),
        (WEB, "at=5 rsrc=eu/a"),
        (WEB, "at=5 rsrc=eu/b"),
        (SHOP, "at=2"),
    ];
    let (versions, unchanged) = sight(&it, &stored, &rows).unwrap();
    assert_eq!(
        it.show(&versions, "rsrc stage"),
        "2.. till SHOP, 5.. till SHOP, 5.. eu/% WEB"
    );
    assert_eq!(unchanged, 2);
}

#[test]
fn the_same_row_is_kept_whatever_the_order() {
    let (it, a, b) = (fixture(), (SHOP, "at=5 note=a"), (SHOP, "at=5 note=b"));
    for rows in [[a, b], [b, a]] {
        let (versions, _) = sight(&it, &vec![], &rows).unwrap();
        assert_eq!(it.show(&versions, "note"), "5.. a");
    }
}

#[test]
fn the_time_range_is_half_open() {
    let it = fixture();
    let rows = ["at=0", "at=1", "at=8", "at=9"].map(|cells| (SHOP, cells));
    let (versions, unchanged) = sight(&it, &vec![], &rows).unwrap();
    assert_eq!(
        (it.show(&versions, "").as_str(), unchanged),
        ("1.., 8..", 2)
    );
}

#[test]
fn a_row_must_match_one_of_its_sources_patterns() {
    let it = fixture();
    let (versions, _) = sight(&it, &vec![], &[(WEB, "at=5 rsrc=us/a")]).unwrap();
    assert_eq!(it.show(&versions, "rsrc"), "5.. %/_");
    let error = sight(&it, &vec![], &[(WEB, "at=5 rsrc=us/ab")]).unwrap_err();
    assert_eq!(error.code, Code::UnmatchedRecordSource);
}
