//! Changes to a source's or target's columns, where DDL and dependent objects matter.

use crate::support::Database;

/// A dimension of two keys, with a view and an index that depend on it.
fn loaded() -> Database {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE source (id integer, city varchar(6), amount numeric(5,1), rank smallint);
         INSERT INTO source VALUES (1, 'Oslo', 1.5, 1), (2, 'Bergen', 2.5, 2);
         SELECT scd2_apply('target', 'source', 'key: id', '2024-01-01');
         CREATE INDEX by_city ON target (city);
         CREATE VIEW cities AS SELECT id, city FROM target WHERE is_current",
    );
    db
}

/// Loads, and gives `added|versioned|updated`.
#[track_caller]
fn load(db: &mut Database) -> String {
    let counts = db.value("SELECT added, versioned, updated FROM scd2_apply('target')");
    assert_eq!(db.lines("SELECT * FROM scd2_check('target')"), [""; 0]);
    let index = "SELECT indisvalid FROM pg_index WHERE indexrelid = 'by_city'::regclass";
    assert_eq!(db.value(index), "t");
    counts
}

#[test]
fn a_new_column_leaves_views_and_indexes_in_place() {
    let mut db = loaded();
    db.run("ALTER TABLE source ADD country char(2) DEFAULT 'NO'");
    assert_eq!(load(&mut db), "0|2|0");
    let joined =
        "SELECT cities.*, country FROM cities JOIN target USING (id) WHERE is_current ORDER BY id";
    assert_eq!(db.lines(joined), ["1|Oslo|NO", "2|Bergen|NO"]);
}

#[test]
fn a_dropped_column_is_kept_in_the_target_once_ignored() {
    let mut db = loaded();
    db.run("ALTER TABLE source DROP city");
    let error = db.error("SELECT scd2_apply('target')");
    assert!(error.message.contains("city") && error.hint.contains("ignore"));
    db.run("SELECT scd2_register('target', 'source', '{key: id, ignore: city}')");
    assert!(load(&mut db).starts_with("0|0|"));
    assert_eq!(db.lines("TABLE cities ORDER BY id"), ["1|Oslo", "2|Bergen"]);
}

#[test]
fn a_wider_source_column_under_a_view_opens_no_version() {
    let mut db = loaded();
    db.run("ALTER TABLE source ALTER city TYPE text");
    assert_eq!(load(&mut db), "0|0|0");
    assert_eq!(db.lines("TABLE cities ORDER BY id"), ["1|Oslo", "2|Bergen"]);
}

#[test]
fn a_value_too_long_for_a_column_under_a_view_is_never_cut_short() {
    let mut db = loaded();
    db.run(
        "ALTER TABLE source ALTER city TYPE text;
         UPDATE source SET city = 'Bergen sentrum' WHERE id = 2",
    );
    assert_eq!(load(&mut db), "0|1|0");
    assert_eq!(
        db.lines("TABLE cities ORDER BY id"),
        ["1|Oslo", "2|Bergen sentrum"]
    );
}

#[test]
fn widening_both_tables_opens_no_version() {
    let mut db = loaded();
    for table in ["source", "target"] {
        db.run(&format!(
            "ALTER TABLE {table} ALTER amount TYPE numeric(12,4), ALTER rank TYPE bigint"
        ));
    }
    assert_eq!(load(&mut db), "0|0|0");
    db.run("UPDATE source SET amount = 1.5001, rank = 5000000000 WHERE id = 1");
    assert_eq!(load(&mut db), "0|1|0");
}

#[test]
fn retyping_both_tables_opens_no_version_though_hashes_change() {
    let mut db = loaded();
    for table in ["source", "target"] {
        db.run(&format!("ALTER TABLE {table} ALTER rank TYPE text"));
    }
    assert!(load(&mut db).starts_with("0|0|"));
    db.run("UPDATE source SET rank = 'first' WHERE id = 1");
    assert_eq!(load(&mut db), "0|1|0");
}

#[test]
fn a_lossy_change_of_type_is_refused() {
    let mut db = loaded();
    db.run(
        "ALTER TABLE source ALTER amount TYPE real;
         UPDATE source SET amount = 1.44 WHERE id = 1",
    );
    let error = db.error("SELECT scd2_apply('target')");
    assert_eq!(error.sqlstate, "42804");
    assert!(error.message.contains("amount"), "{error:?}");
}

#[test]
fn values_land_in_their_own_columns_after_the_target_lost_one() {
    let mut db = loaded();
    db.run(
        "ALTER TABLE source DROP amount, ADD note text;
         ALTER TABLE target DROP amount;
         UPDATE source SET city = 'Bodø', rank = 7, note = 'moved' WHERE id = 1",
    );
    assert!(load(&mut db).starts_with("0|1|"));
    assert_eq!(
        db.lines("SELECT id, city, rank, note FROM target ORDER BY id, valid_from"),
        ["1|Oslo|1|NULL", "1|Bodø|7|moved", "2|Bergen|2|NULL"]
    );
}

#[test]
fn a_column_renamed_in_both_tables_opens_no_version() {
    let mut db = loaded();
    db.run("ALTER TABLE source RENAME rank TO place; ALTER TABLE target RENAME rank TO place");
    assert!(load(&mut db).starts_with("0|0|"));
    db.run("UPDATE source SET place = 9 WHERE id = 2");
    assert_eq!(load(&mut db), "0|1|0");
}

#[test]
fn a_change_feed_splices_old_events_after_a_column_is_widened_and_one_added() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE source (id integer, n smallint, at integer);
         INSERT INTO source VALUES (1, 5, 10), (1, 5, 30);
         SELECT scd2_apply('target', 'source', '{key: id, input: changes, time: at}');
         ALTER TABLE source ALTER n TYPE bigint, ADD note text;
         ALTER TABLE target ALTER n TYPE bigint;
         TRUNCATE source;
         INSERT INTO source VALUES (1, 5000000000, 20);
         SELECT scd2_apply('target')",
    );
    assert_eq!(
        db.lines("SELECT n, valid_from, valid_to FROM target ORDER BY valid_from"),
        ["5|10|20", "5000000000|20|30", "5|30|NULL"]
    );
}

const TOWNS: &str = "SELECT town FROM target WHERE id = 1 ORDER BY valid_from";

#[test]
fn a_rename_by_hand_hides_no_change_and_is_left_by_undo() {
    let mut db = loaded();
    db.run(
        "UPDATE source SET city = 'Lund' WHERE id = 1; SELECT scd2_apply('target');
         ALTER TABLE source RENAME city TO town; ALTER TABLE target RENAME city TO town;
         UPDATE source SET town = 'Paris' WHERE id = 1",
    );
    assert_eq!(load(&mut db), "0|1|0");
    assert_eq!(db.lines(TOWNS), ["Oslo", "Lund", "Paris"]);
    db.run("SELECT scd2_undo('target', load_id => 2)");
    assert_eq!(db.lines(TOWNS), ["Oslo"]);
}

/// No scenario can say this, since to the npm package a property that a feed's rows lack is NULL.
#[test]
fn a_feeds_row_must_have_a_column_that_was_seen_before_its_time() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE source (id, at) AS VALUES (1, 10);
         SELECT scd2_apply('target', 'source', '{key: id, input: changes, time: at}');
         ALTER TABLE source ADD bay text; INSERT INTO source VALUES (1, 30, 'north');
         SELECT scd2_apply('target');
         ALTER TABLE source DROP bay",
    );
    let error = db.error("SELECT scd2_apply('target')");
    assert!(error.message.contains("\"bay\" is no longer"), "{error:?}");
}

#[test]
fn a_feeds_log_follows_a_rename_by_hand() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE source (id, at, city) AS VALUES (1, 10, 'Oslo'), (1, 20, 'Oslo'), (1, 30, 'Bergen');
         SELECT scd2_apply('target', 'source', '{key: id, input: changes, time: at, track: [city]}');
         ALTER TABLE source RENAME city TO town; ALTER TABLE target RENAME city TO town;
         TRUNCATE source; INSERT INTO source VALUES (1, 15, 'Lund'), (1, 40, 'Paris');
         SELECT scd2_apply('target', 'source', '{key: id, input: changes, time: at, track: [town]}')",
    );
    assert_eq!(db.lines(TOWNS), ["Oslo", "Lund", "Oslo", "Bergen", "Paris"]);
}

#[test]
fn a_rename_by_hand_that_could_be_a_new_column_must_be_declared() {
    let mut db = loaded();
    db.run(
        "ALTER TABLE source ADD city2 text DEFAULT 'Oslo'; SELECT scd2_apply('target');
         ALTER TABLE source RENAME city2 TO town; ALTER TABLE target RENAME city2 TO town;
         UPDATE source SET town = 'Paris' WHERE id = 1",
    );
    let error = db.error("SELECT scd2_apply('target')");
    assert!(error.hint.contains("renamed: {town: city2}"), "{error:?}");
    db.run("SELECT scd2_apply('target', 'source', '{key: id, renamed: {town: city2}}')");
    assert_eq!(db.lines(TOWNS), ["NULL", "Oslo", "Paris"]);
}

#[test]
fn names_that_were_swapped_by_hand_are_refused() {
    let mut db = loaded();
    db.run(
        "ALTER TABLE target RENAME amount TO spare; ALTER TABLE target RENAME rank TO amount;
         ALTER TABLE target RENAME spare TO rank",
    );
    let error = db.error("SELECT scd2_apply('target')");
    assert!(error.message.contains("swapped"), "{error:?}");
}

#[test]
fn undo_does_not_rename_a_column_to_a_name_that_is_taken() {
    let mut db = loaded();
    db.run(
        "ALTER TABLE source RENAME city TO town;
         SELECT scd2_apply('target', 'source', '{key: id, renamed: {town: city}}');
         ALTER TABLE target ADD city text",
    );
    let error = db.error("SELECT scd2_undo('target')");
    assert_eq!(error.sqlstate, "55000", "{error:?}");
    assert!(error.message.contains("city"), "{error:?}");
    db.run("ALTER TABLE target DROP city; SELECT scd2_undo('target')");
    assert_eq!(db.value("SELECT city FROM target WHERE id = 1"), "Oslo");
}

#[test]
fn the_view_of_a_table_suffix_follows_a_rename_and_its_undo() {
    let mut db = Database::create();
    let spec = "key: id, input: changes, time: at, layout: {table_suffix: _versions}";
    db.run(&format!(
        "CREATE TABLE source (id, at, city) AS VALUES (1, 10, 'Oslo');
         SELECT scd2_apply('target', 'source', '{{{spec}}}');
         ALTER TABLE source RENAME city TO town; INSERT INTO source VALUES (1, 20, 'Bergen');
         SELECT scd2_apply('target', 'source', '{{{spec}, renamed: {{town: city}}}}')"
    ));
    let towns = db.lines("SELECT town, valid_to FROM target ORDER BY at");
    assert_eq!(towns, ["Oslo|20", "Bergen|NULL"]);
    db.run("SELECT scd2_undo('target')");
    assert_eq!(db.value("SELECT city, valid_to FROM target"), "Oslo|NULL");
}

#[test]
fn loads_and_undo_get_over_a_renamed_enum_label() {
    for input in ["snapshot", "changes"] {
        let mut db = Database::create();
        db.run(&format!(
            "CREATE TYPE tier AS ENUM ('basic', 'plus');
             CREATE TABLE source (id, tier) AS VALUES (1, tier 'basic'), (2, 'plus');
             SELECT scd2_apply('target', 'source', '{{key: id, input: {input}}}', '2024-01-01');
             UPDATE source SET tier = 'plus'; SELECT scd2_apply('target', as_of => '2024-01-02');
             ALTER TYPE tier RENAME VALUE 'basic' TO 'standard';
             ALTER TYPE tier RENAME VALUE 'plus' TO 'premium'"
        ));
        let reload = |db: &mut Database| {
            let load = "SELECT versioned FROM scd2_apply('target', as_of => '2024-01-03')";
            assert_eq!(db.value(load), "0", "{input}");
            assert_eq!(db.lines("SELECT * FROM scd2_check('target')"), [""; 0]);
            db.lines("SELECT tier FROM target ORDER BY id, valid_from")
        };
        assert_eq!(reload(&mut db), ["standard", "premium", "premium"]);
        db.run(
            "SELECT scd2_undo('target', load_id => 2);
             UPDATE source SET tier = 'standard' WHERE id = 1",
        );
        assert_eq!(reload(&mut db), ["standard", "premium"]);
    }
}

#[test]
fn undo_gets_over_a_label_renamed_and_another_added() {
    let mut db = Database::create();
    db.run(
        "CREATE TYPE tier AS ENUM ('basic', 'plus');
         CREATE TABLE source (id, tier) AS VALUES (1, tier 'basic');
         SELECT scd2_apply('target', 'source', 'key: id', '2024-01-01');
         UPDATE source SET tier = 'plus'; SELECT scd2_apply('target', as_of => '2024-01-02');
         ALTER TYPE tier RENAME VALUE 'basic' TO 'standard'; ALTER TYPE tier ADD VALUE 'gold'",
    );
    db.run("SELECT scd2_undo('target')");
    assert_eq!(
        db.lines("SELECT tier, valid_to FROM target"),
        ["standard|NULL"]
    );
}
