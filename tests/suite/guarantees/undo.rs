//! Undo, where only a real server can test it. The scenarios and properties hold the rest.

use super::{AFTER, BEFORE, LOAD, history, pending};
use crate::support::Database;

#[test]
fn the_hint_of_a_late_snapshot_undoes_only_the_loads_in_its_way() {
    let mut db = pending();
    db.run(LOAD);
    db.run("SELECT scd2_apply('target', as_of => '2204-01-03')");
    db.run("SELECT scd2_apply('target', as_of => '2204-01-04')");
    let next = "SELECT scd2_apply('target', as_of => '2024-01-05')";
    let (hint, undo) = (db.error(next).hint, "scd2_undo('target', load_id => 3)");
    assert!(hint.contains(undo), "{hint}");
    db.run(&format!("SELECT {undo}; {next}"));
    assert_eq!(history(&mut db, "target"), AFTER);
}

#[test]
fn a_restored_row_gets_the_default_of_a_column_added_since() {
    let mut db = pending();
    db.run(
        "SELECT scd2_apply('target', as_of => '2024-01-01');
         ALTER TABLE target ADD note text NOT NULL DEFAULT 'none';
         SELECT scd2_undo('target')",
    );
    assert_eq!(history(&mut db, "target"), BEFORE);
}

#[test]
fn values_come_back_whatever_the_settings_of_either_session() {
    let mut db = Database::create();
    db.run(
        r"CREATE TABLE source AS SELECT 1 AS id, 0.1::float8 + 0.2 AS f, date '2024-02-03' AS d,
            timestamptz '2024-02-03 04:05+00' AS t, interval '-1 day -2 hours' AS i,
            '\x5c00'::bytea AS b, ARRAY[NULL, 'NULL'] AS a, 'x<y/>'::xml AS x;
          SELECT scd2_apply('target', 'source', '{key: id, track: []}')",
    );
    let before = db.value("TABLE target");
    db.connect().run(
        "SET extra_float_digits = -3; SET DateStyle = 'SQL, DMY'; SET TimeZone = 'Asia/Kolkata';
         SET IntervalStyle = sql_standard; SET bytea_output = escape;
         UPDATE source SET f = 1, d = NULL, t = NULL, i = NULL, b = NULL, a = NULL, x = NULL;
         SELECT scd2_apply('target')",
    );
    db.connect().run(
        "SET DateStyle = 'SQL, MDY'; SET array_nulls = off; SET xmloption = document;
         SET standard_conforming_strings = off; SELECT scd2_undo('target')",
    );
    assert_eq!(db.value("TABLE target"), before);
}

#[test]
fn undo_leaves_what_was_registered_after_the_load() {
    let (first, second) = ("key: id", "{key: id, missing: close}");
    for (arguments, source, spec) in [
        ("'c'", "c", first),
        ("'b'", "b", first),
        (
            "spec => '{key: id, readers: true}'",
            "a",
            "{key: id, readers: true}",
        ),
        ("'b', '{key: id, missing: close}'", "b", second),
    ] {
        let mut db = Database::create();
        db.run(&format!(
            "CREATE TABLE a (id, v) AS VALUES (1, 'a'); CREATE TABLE b AS TABLE a; CREATE TABLE c AS TABLE a;
             SELECT scd2_apply('target', 'a', '{first}'); SELECT scd2_apply('target', 'b', '{second}');
             SELECT scd2_register('target', {arguments});
             SELECT scd2_apply('target', 'a', '{{key: id, untracked: v}}')"
        ));
        db.run("SELECT scd2_undo('target'); SELECT scd2_undo('target')");
        assert_eq!(
            db.value("SELECT source, spec, to_regclass('target_current') IS NOT NULL FROM scd2_dimensions"),
            format!("public.{source}|{spec}|{}", if spec.contains("readers") { "t" } else { "f" })
        );
    }
}

#[test]
fn a_registered_spec_whose_readers_wait_for_a_load_does_not_stop_an_undo() {
    let mut db = pending();
    db.run(LOAD);
    db.run("SELECT scd2_register('target', spec => '{key: id, readers: true, layout: {is_deleted: true}, missing: tombstone}')");
    db.run("SELECT scd2_undo('target')");
    assert_eq!(history(&mut db, "target"), BEFORE);
}

/// A first load of a feed with too many keys to record each. Key 0 has an event and no version.
fn filled() -> Database {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE source AS SELECT id, 1 AS at, 'a' AS v, id = 0 AS gone FROM generate_series(0, 1500) id;
         SELECT scd2_apply('target', 'source', '{key: id, input: changes, time: at, deleted: {column: gone}}')",
    );
    assert_eq!(
        db.value("SELECT count(id) FROM target__scd2_revisions"),
        "0"
    );
    db
}

const LEFT: &str =
    "SELECT (SELECT count(*) FROM target), (SELECT count(*) FROM target__scd2_events)";

#[test]
fn a_large_first_load_is_undone_from_one_fingerprint() {
    let mut db = filled();
    for edit in [
        "UPDATE target SET v = 'b' WHERE id = 700",
        "DELETE FROM target WHERE id = 700",
        "INSERT INTO target (id, valid_from) VALUES (9999, 1)",
        "DELETE FROM target__scd2_events WHERE id = 0",
    ] {
        let refusal = db.error(&format!("{edit}; SELECT scd2_undo('target')"));
        assert!(
            refusal.message.contains("since the first load"),
            "{edit}: {refusal:?}"
        );
    }
    db.run("INSERT INTO target (version_id, id, valid_from) VALUES (-1, -1, 0)");
    assert_eq!(db.value("SELECT removed FROM scd2_undo('target')"), "1500");
    assert_eq!(db.value(LEFT), "1|0");
}

#[test]
fn a_large_first_load_is_undone_after_a_rename_a_wider_column_and_an_erasure() {
    let mut db = filled();
    db.run(
        r#"DELETE FROM source WHERE id NOT IN (7, 8);
           UPDATE source SET at = 2, v = 'b';
           ALTER TABLE source RENAME v TO w;
           ALTER TABLE source ALTER id TYPE numeric;
           SELECT scd2_apply('target', 'source', '{key: id, input: changes, time: at, deleted: {column: gone}, renamed: {w: v}}');
           SELECT scd2_erase('target', '{"id": 7}'), scd2_erase('target', '{"id": 9}')"#,
    );
    assert_eq!(
        db.value("SELECT removed FROM scd2_undo('target', 1)"),
        "1499"
    );
    assert_eq!(db.value(LEFT), "0|0");
}
