//! What an earlier load did. Every scenario checks the newest load's.

use crate::hosts::{Load, Rig, Table};

#[test]
fn a_first_load_is_not_credited_with_the_keys_of_a_later_refill() {
    let spec = "{key: id, missing: close, max_missing_fraction: 1, layout: {time_type: integer}}";
    let mut rig = Rig::new(None, spec, None);
    // The second load corrects the first, and so leaves the dimension blank.
    for (as_of, rows) in [("10", "id\n1"), ("10", "id"), ("20", "id\n2")] {
        let rows = Table::new([("id", "integer")]).read(rows).unwrap();
        let load = Load {
            as_of: Some(as_of.to_owned()),
            ..Load::of(rows)
        };
        rig.must_load(&load).unwrap();
    }
    let changes = rig.changes(1).unwrap().unwrap();
    let keys = Vec::from_iter(changes.rows.iter().map(|row| row[0].as_deref()));
    assert_eq!(keys, [Some(r#"{"id":1}"#)]);
}
