//! Rule 3 of `docs/spec.md`.

use md5::{Digest, Md5};

use super::fixture::Fixture;
use crate::Value;
use crate::data::hash::{hash_cells, to_uuid};

fn with_strategy(strategy: &str) -> Fixture {
    let layout = format!("layout: {{version_id: {{strategy: {strategy}}}}}");
    Fixture::new("city", &format!("missing: tombstone, {layout}"))
}

#[test]
fn an_unknown_member_is_no_version() {
    let it = with_strategy("sequence");
    let rows = [-1, 0, 1].map(|id| it.row(&format!("version_id={id} valid_from=1")));
    assert_eq!(it.show(&it.cx.versions(rows.into()), "version_id"), "1.. 1");
}

#[test]
fn a_hash_is_of_the_key_and_the_start() {
    let it = with_strategy("hash");
    let expected = to_uuid(hash_cells(&[Value::from(1), Value::from(5)]));
    assert_eq!(it.cell(&it.stored("5.. city=A")[0], "version_id"), expected);
}

#[test]
fn md5_is_of_the_key_and_time_and_a_tombstones_of_the_closed_id() {
    let it = with_strategy("md5");
    let stored = it.stored("5..7 city=A, 7.. city=A deleted");
    let md5 = |text: &str| hex::encode(Md5::digest(text));
    let first = md5("1|5");
    assert_eq!(it.cell(&stored[0], "version_id"), first);
    assert_eq!(
        it.cell(&stored[1], "version_id"),
        md5(&format!("{first}|7"))
    );
}

#[test]
fn a_start_that_a_moved_version_gave_up_gets_another_key() {
    for strategy in ["hash", "md5"] {
        let it = with_strategy(strategy);
        let stored = it.stored("5.. city=A");
        let mut versions = it.versions("1..5 city=A, 5.. city=B");
        versions[0].origin = Some(0);
        let after = it.store(&stored, versions);
        let kept = it.cell(&stored[0], "version_id");
        assert_eq!(it.cell(&after[0], "version_id"), kept, "{strategy}");
        assert_ne!(it.cell(&after[1], "version_id"), kept, "{strategy}");
    }
}
