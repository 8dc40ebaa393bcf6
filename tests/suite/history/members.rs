//! Inferred members.

use super::{link, refused};
use crate::support::{Database, contents};

const VERSIONS: &str = "SELECT version_id, city, valid_from, valid_to, is_inferred FROM dim WHERE id = 9 ORDER BY valid_from";

/// Key 9 has facts at 20 and 40, and a member.
fn inferred(spec: &str, layout: &str) -> Database {
    let mut db = Database::create();
    db.run(&format!(
        "CREATE TABLE source (id, city, at, gone) AS VALUES (1, 'Oslo', 10, false);
         SELECT scd2_apply('dim', 'source', '{{key: id, time: at, deleted: gone, layout: {{is_inferred: true, {layout}}}, {spec}}}', 10);
         CREATE TABLE sale (id, sold_on) AS VALUES (9, 20), (9, 40)"
    ));
    assert_eq!(link(&mut db, "unmatched: infer"), "2|0|0|1");
    db
}

/// Loads these rows of key 9, and gives the counts `added`, `versioned`, `updated` and `closed`.
fn load(db: &mut Database, rows: &str, as_of: i32) -> String {
    db.value(&format!(
        "DELETE FROM source WHERE id = 9; INSERT INTO source (id, city, at, gone) VALUES {rows};
         SELECT added, versioned, updated, closed FROM scd2_apply('dim', as_of => {as_of})"
    ))
}

#[test]
fn the_first_real_row_fills_a_member_in_place() {
    for spec in [
        "missing: close",
        "input: changes",
        "fixed: city",
        "previous: {was: city}",
        "detect: time",
    ] {
        for (at, start) in [(30, 20), (15, 15)] {
            let mut db = inferred(spec, "");
            assert_eq!(db.lines(VERSIONS), ["2|NULL|20|NULL|t"]);
            assert_eq!(
                db.value("SELECT closed FROM scd2_apply('dim', as_of => 25)"),
                "0",
                "{spec}"
            );
            let before = contents(&mut db, "dim");
            assert_eq!(
                load(&mut db, &format!("(9, 'Lund', {at}, false)"), 50),
                "0|0|1|0",
                "{spec}"
            );
            assert_eq!(
                db.lines(VERSIONS),
                [format!("2|Lund|{start}|NULL|f")],
                "{spec}"
            );
            assert_eq!(
                db.value("SELECT action FROM scd2_changes('dim')"),
                "updated"
            );
            assert_eq!(link(&mut db, "unmatched: infer"), "0|0|0|0");
            assert_eq!(db.lines("SELECT * FROM scd2_check('dim')"), [""; 0]);
            db.run("SELECT scd2_undo('dim')");
            assert_eq!(contents(&mut db, "dim"), before);
        }
    }
}

#[test]
fn in_a_feed_it_is_the_earliest_row_whatever_the_order() {
    let mut db = inferred("input: changes", "");
    load(&mut db, "(9, 'Turku', 35, false)", 50);
    load(&mut db, "(9, 'Lund', 30, false)", 51);
    let history = db.lines("SELECT city, valid_from, valid_to FROM dim WHERE id = 9 ORDER BY 2");
    assert_eq!(history, ["Lund|20|35", "Turku|35|NULL"]);
    assert_eq!(link(&mut db, "unmatched: infer"), "0|1|0|0");
    let cities = "SELECT city FROM sale JOIN dim ON version = version_id ORDER BY sold_on";
    assert_eq!(db.lines(cities), ["Lund", "Turku"]);
}

#[test]
fn a_deletion_closes_it() {
    for spec in ["input: snapshot", "input: changes"] {
        let mut db = inferred(spec, "");
        assert_eq!(
            load(&mut db, "(9, NULL, 30, true)", 30),
            "0|0|0|1",
            "{spec}"
        );
        assert_eq!(db.lines(VERSIONS), ["2|NULL|20|30|t"]);
        assert_eq!(link(&mut db, "unmatched: infer"), "0|1|1|0");
    }
}

#[test]
fn inferring_is_a_load_that_can_be_undone() {
    let mut db = inferred("input: changes", "first_valid_from: 0");
    assert_eq!(db.lines(VERSIONS), ["2|NULL|0|NULL|t"]);
    assert_eq!(
        db.value("SELECT kind, as_of, added FROM scd2_loads WHERE load_id = 2"),
        "infer|NULL|1"
    );
    let correct = r#"SELECT scd2_correct('dim', '{"id": 9}', '{"city": "Lund"}', 0)"#;
    refused(&mut db, correct, "22023", "inferred member");
    db.run("SELECT scd2_undo('dim')");
    assert_eq!(db.lines(VERSIONS), [""; 0]);
    assert_eq!(link(&mut db, ""), "0|2|2|0");
}

#[test]
fn a_suppressed_key_is_not_inferred_again() {
    let mut db = inferred("input: changes", "");
    db.run(r#"SELECT scd2_erase('dim', '{"id": 9}', true)"#);
    assert_eq!(link(&mut db, "unmatched: infer"), "0|2|2|0");
}

#[test]
fn no_member_is_inferred_under_a_rounded_key() {
    for (stored, brought, key, rounded, exact) in [
        ("integer", "numeric", "1", "7.4", "8.0"),
        ("numeric(5,0)", "float8", "1", "7.4", "8"),
        ("varchar(2)", "text", "a", "bc ", "de"),
        (
            "timestamp(0)",
            "timestamp",
            "2020-01-01",
            "2020-01-02 00:00:00.4",
            "2020-01-03",
        ),
    ] {
        let mut db = Database::create();
        db.run(&format!(
            "CREATE TABLE source AS SELECT '{key}'::{stored} AS id, 1 AS v;
             SELECT scd2_apply('dim', 'source', '{{key: id, layout: {{is_inferred: true}}}}', '2024-01-01');
             CREATE TABLE sale (id {brought}, sold_on date DEFAULT '2024-02-01');
             INSERT INTO sale VALUES ('{rounded}'), ('{exact}')"
        ));
        assert_eq!(link(&mut db, "unmatched: infer"), "1|0|1|1", "{stored}");
    }
}

#[test]
fn a_members_tombstone_outlasts_a_pruning_and_the_keys_return() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE source (id, city, at, gone) AS VALUES (1, 'Oslo', 10, false);
         SELECT scd2_apply('dim', 'source', '{key: id, input: changes, time: at,
             deleted: {column: gone, value: true, as: tombstone}, layout: {is_inferred: true}}');
         CREATE TABLE sale (id, sold_on) AS VALUES (9, 20)",
    );
    link(&mut db, "unmatched: infer");
    load(&mut db, "(9, NULL, 30, true)", 30);
    db.run("SELECT scd2_prune('dim', 35, versions => true)");
    load(&mut db, "(9, 'Lund', 40, false)", 40);
    assert_eq!(db.lines(VERSIONS), ["3|NULL|30|40|t", "4|Lund|40|NULL|f"]);
}

#[test]
fn a_deletion_from_before_the_link_closes_it_with_the_keys_next_row() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE source (id, city, at, gone) AS VALUES (9, NULL::text, 30, true);
         SELECT scd2_apply('dim', 'source', '{key: id, input: changes, time: at, deleted: gone, layout: {is_inferred: true}}');
         CREATE TABLE sale (id, sold_on) AS VALUES (9, 20)",
    );
    link(&mut db, "unmatched: infer");
    assert_eq!(load(&mut db, "(9, NULL, 30, true)", 30), "0|0|0|0");
    load(&mut db, "(9, 'Lund', 40, false)", 40);
    assert_eq!(db.lines(VERSIONS), ["1|NULL|20|30|t", "2|Lund|40|NULL|f"]);
}

#[test]
fn a_member_that_an_early_row_fills_takes_the_fixed_value() {
    let mut db = inferred("input: changes, fixed: city", "");
    load(&mut db, "(9, NULL, 30, true), (9, 'Lund', 40, false)", 40);
    load(&mut db, "(9, NULL, 25, false)", 40);
    assert_eq!(db.lines(VERSIONS), ["2|Lund|20|30|f", "3|Lund|40|NULL|f"]);
}
