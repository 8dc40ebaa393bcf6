//! A suppression lasts until it is lifted, or its list is emptied or dropped.

use super::refused;
use crate::support::{Database, Shell};

const LOAD: &str = "SELECT added, late FROM scd2_apply('dim', 'source', 'key: id')";

/// Key 2 of two is suppressed.
fn suppressed() -> Database {
    let mut db = Database::create();
    db.run(&format!(
        r#"CREATE TABLE source (id, v) AS VALUES (1, 10), (2, 20); {LOAD};
           SELECT scd2_erase('dim', '{{"id": 2}}', true)"#
    ));
    db
}

fn as_release_0_2_0_stored_it(db: &mut Database) {
    db.run("UPDATE dim__scd2_ledger SET state = state::jsonb - 'hashed_key' WHERE load_id = 0");
}

#[test]
fn a_suppression_passes_to_a_table_that_is_made_again() {
    let plan =
        "SELECT key, action FROM scd2_plan('dim', 'source', 'key: id') WHERE key ->> 'id' = '2'";
    for (rebuild, counts) in [
        ("DROP TABLE dim", "1|1"),
        (
            "DROP TABLE dim; SELECT scd2_register('dim', 'source', 'key: id')",
            "1|1",
        ),
        (
            "DROP TABLE dim; ALTER TABLE source ALTER id TYPE text",
            "1|1",
        ),
        (
            "CREATE TABLE copy AS TABLE dim; DROP TABLE dim; ALTER TABLE copy RENAME TO dim",
            "0|1",
        ),
        (
            "SELECT scd2_register('fresh', 'source', 'key: id');
             ALTER TABLE dim RENAME TO old; ALTER TABLE fresh RENAME TO dim; DROP TABLE old",
            "1|1",
        ),
    ] {
        for is_old in [false, true] {
            let mut db = suppressed();
            if is_old {
                as_release_0_2_0_stored_it(&mut db);
            }
            db.run(rebuild);
            assert!(db.value(plan).ends_with("|late"), "{rebuild}");
            assert_eq!(db.value(LOAD), counts, "{rebuild}");
            assert_eq!(db.value(LOAD), "0|1", "{rebuild}");
            db.run(r#"SELECT scd2_erase('dim', '{"id": 2}', false)"#);
            assert_eq!(db.value(LOAD), "1|0", "{rebuild}");
        }
    }
}

#[test]
fn the_command_carries_a_suppression_over_too() {
    let mut db = suppressed();
    let shell = Shell::at(&db.url());
    shell.write("spec.yaml", "key: id");
    db.run("DROP TABLE dim");
    shell.run("scd2 apply dim --source source --spec spec.yaml");
    assert_eq!(db.lines("SELECT id FROM dim"), ["1"]);
    assert_eq!(db.value(LOAD), "0|1");
}

#[test]
fn a_list_that_cannot_be_carried_over_stops_the_load_until_it_is_dropped() {
    let mut db = suppressed();
    db.run("DROP TABLE dim, dim__scd2_ledger, dim__scd2_revisions");
    refused(&mut db, LOAD, "42501", "dim__scd2_erased");
    db.run("DROP TABLE dim__scd2_erased");
    assert_eq!(db.value(LOAD), "2|0");

    let mut db = suppressed();
    db.run(
        r#"SELECT scd2_apply('fresh', 'source', 'key: id'); SELECT scd2_erase('fresh', '{"id": 1}', true);
           DROP TABLE dim; ALTER TABLE fresh RENAME TO dim"#,
    );
    refused(&mut db, LOAD, "42501", "cannot be merged");
    db.run("TRUNCATE dim__scd2_erased");
    assert_eq!(db.value(LOAD), "0|1");
}

#[test]
fn the_key_cannot_change_after_a_rebuild_or_an_undo_of_the_first_load() {
    for start_again in ["DROP TABLE dim", "SELECT scd2_undo('dim', 1)"] {
        for is_old in [false, true] {
            let mut db = suppressed();
            if is_old {
                as_release_0_2_0_stored_it(&mut db);
            }
            db.run(start_again);
            for key in ["v", "[id, v]"] {
                let load = LOAD.replace("key: id", &format!("key: {key}"));
                refused(&mut db, &load, "55000", "while keys are suppressed");
            }
            let retype = "ALTER TABLE source ALTER id TYPE integer[] USING ARRAY[id];
                          ALTER TABLE IF EXISTS dim ALTER id TYPE integer[] USING ARRAY[id]";
            refused(
                &mut db,
                &format!("{retype}; {LOAD}"),
                "55000",
                "from integer to integer[]",
            );
            assert_eq!(db.value(LOAD), "1|1");
        }
    }
}

#[test]
fn a_table_with_another_key_cannot_take_the_place() {
    let mut db = suppressed();
    db.run("SELECT scd2_apply('fresh', 'source', 'key: v'); DROP TABLE dim; ALTER TABLE fresh RENAME TO dim");
    let load = "SELECT unchanged FROM scd2_apply('dim')";
    refused(&mut db, load, "55000", "from (id) to (v)");
    db.run("TRUNCATE dim__scd2_erased");
    assert_eq!(db.value(load), "2");
}

#[test]
fn a_suppression_follows_a_renamed_key_through_a_rebuild() {
    let mut db = suppressed();
    for (new, rebuild) in [("a", "SELECT"), ("b", "DROP TABLE dim")] {
        let old = db.value(
            "SELECT attname FROM pg_attribute WHERE attrelid = 'source'::regclass AND attnum = 1",
        );
        let late = db.value(&format!(
            "{rebuild}; ALTER TABLE source RENAME {old} TO {new};
             SELECT late FROM scd2_apply('dim', 'source', '{{key: {new}, renamed: {{{new}: {old}}}}}')"
        ));
        assert_eq!(late, "1");
    }
}

#[test]
fn a_new_table_inherits_no_snapshots() {
    let mut db = Database::create();
    let load = "SELECT scd2_apply('dim', 'source', '{key: id, input: stacked_snapshots, time: at, missing: close, late: splice}')";
    db.run(&format!(
        r#"CREATE TABLE source (id, at) AS VALUES (1, 10), (2, 10), (2, 20); {load};
           SELECT scd2_erase('dim', '{{"id": 2}}', true);
           DROP TABLE dim; DELETE FROM source WHERE at = 20; {load}"#
    ));
    assert_eq!(db.lines("SELECT id, valid_to FROM dim"), ["1|NULL"]);
}

#[test]
fn a_label_of_a_suppressed_key_cannot_be_renamed() {
    let mut db = Database::create();
    let erase =
        |key, suppress| format!(r#"SELECT scd2_erase('dim', '{{"id": "{key}"}}', {suppress})"#);
    db.run(&format!(
        "CREATE TYPE who AS ENUM ('a', 'b');
         CREATE TABLE source (id, v) AS VALUES ('a'::who, 1), ('b', 1); {LOAD}; {}",
        erase("a", true)
    ));
    db.run("ALTER TYPE who ADD VALUE 'c' BEFORE 'b'; ALTER TYPE who RENAME TO whom");
    assert_eq!(db.value(LOAD), "0|1");
    db.run("ALTER TYPE whom RENAME VALUE 'a' TO 'z'");
    for call in [LOAD, &erase("z", true), &erase("z", false)] {
        refused(&mut db, call, "55000", "label \"a\"");
    }
    db.run(&format!("TRUNCATE dim__scd2_erased; {}", erase("z", true)));
    assert_eq!(db.value(LOAD), "0|1");

    // So no rename can let an array of labels back in.
    db.run("CREATE TABLE lists AS SELECT ARRAY[id] AS id, v FROM source; SELECT scd2_apply('listed', 'lists', 'key: id')");
    let suppress = r#"SELECT scd2_erase('listed', '{"id": ["z"]}', true)"#;
    refused(&mut db, suppress, "42809", "cannot be suppressed");
}
