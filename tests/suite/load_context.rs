//! What a load takes from its surroundings: sessions, the clock, indexes and edits by hand.

use crate::support::{Database, Shell};

#[test]
fn another_time_zone_and_date_style_write_nothing() {
    let mut db = Database::create();
    db.run(
        "SET TimeZone = UTC;
         CREATE TABLE source AS SELECT 1 AS id, date '2024-02-03' AS day,
           timestamptz '2024-02-03 23:30+00' AS seen, interval '1 day 2 hours' AS span;
         SELECT scd2_apply('target', 'source',
           '{key: id, missing: close, layout: {open_end: 9999-12-31}}', '2024-03-01')",
    );
    let stored = "SELECT xmin, ctid FROM target";
    let before = db.value(stored);
    db.run("SET TimeZone = 'Asia/Tokyo'; SET DateStyle = German; SET IntervalStyle = iso_8601");
    let unchanged = db.value("SELECT unchanged FROM scd2_apply('target', as_of => '2024-03-02')");
    assert_eq!(unchanged, "1");
    assert_eq!(db.value(stored), before);

    db.run("UPDATE source SET day = day + 1; SELECT scd2_apply('target', as_of => '2024-03-03')");
    assert_eq!(
        db.lines("RESET DateStyle; SET TimeZone = UTC; SELECT valid_to FROM target ORDER BY 1"),
        ["2024-03-03 00:00:00+00", "9999-12-31 00:00:00+00"]
    );
}

#[test]
fn a_spec_in_the_sources_place_is_told_the_order() {
    let refusal = Database::create().error("SELECT scd2_apply('target', 'key: id')");
    assert!(refusal.hint.contains("in that order"), "{refusal:?}");
}

#[test]
fn as_of_is_not_remembered() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE source AS SELECT 1 AS id, 'a' AS v;
         SELECT scd2_apply('target', 'source', 'key: id', '2024-01-01');
         UPDATE source SET v = 'b'",
    );
    let by_the_clock = db.value(
        "SELECT scd2_apply('target');
         SELECT valid_from BETWEEN now() AND clock_timestamp() FROM target WHERE v = 'b'",
    );
    assert_eq!(by_the_clock, "t");
}

#[test]
fn a_typed_as_of_is_cast_to_the_targets_time_in_the_specs_zone() {
    let mut db = Database::create();
    db.run("CREATE TABLE source AS SELECT 1 AS id; SET TimeZone = 'America/Lima'");
    let cases = [
        ("date", "timestamptz '2024-01-01 20:00+00'", "2024-01-02"),
        ("date", "timestamp '2024-01-01 20:00'", "2024-01-01"),
        ("timestamp", "date '2024-01-01'", "2024-01-01 00:00:00"),
        ("timestamptz", "date '2024-01-02'", "2024-01-01 10:00:00-05"),
        ("bigint", "42", "42"),
    ];
    for (index, (ty, as_of, expected)) in cases.into_iter().enumerate() {
        let start = db.value(&format!(
            "SELECT scd2_apply('target{index}', 'source',
               '{{key: id, time_zone: Asia/Tokyo, layout: {{time_type: {ty}}}}}', {as_of});
             SELECT valid_from FROM target{index}"
        ));
        assert_eq!(start, expected, "{as_of} as {ty}");
    }
}

#[test]
fn audit_times_mark_the_loads_that_wrote_a_version() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE source AS SELECT generate_series(1, 2) AS id, 'a' AS v;
         SELECT scd2_apply('target', 'source',
           '{key: id, layout: {inserted_at: born, updated_at: touched}}', '2024-01-01')",
    );
    let recent = db.lines(
        "UPDATE source SET v = 'b' WHERE id = 1;
         SELECT scd2_apply('target', as_of => '2024-01-02');
         SELECT id, v, born >= now(), touched >= now() FROM target ORDER BY id, v",
    );
    assert_eq!(recent, ["1|a|f|t", "1|b|t|t", "2|a|f|f"]);
}

#[test]
fn a_source_passed_without_a_spec_is_not_remembered() {
    let mut db = Database::create();
    let rows = db.value(
        "CREATE TABLE usual AS SELECT 1 AS id;
         CREATE TABLE once AS SELECT generate_series(1, 3) AS id;
         SELECT scd2_apply('target', 'usual', 'key: id');
         SELECT scd2_apply('target', 'once');
         SELECT source_rows FROM scd2_apply('target')",
    );
    assert_eq!(rows, "1");
}

#[test]
fn a_refused_first_load_leaves_nothing_behind() {
    let mut db = Database::create();
    db.run("CREATE TABLE source (id, v) AS VALUES (1, 'a'), (1, 'b')");
    let relations = "SELECT count(*) FROM pg_class";
    let before = db.value(relations);
    let error = db.error("SELECT scd2_apply('target', 'source', 'key: id')");
    assert_eq!(error.sqlstate, "23505");
    assert_eq!(db.value(relations), before);
}

#[test]
fn the_default_limit_is_half_of_a_hundred_keys_or_more() {
    let mut db = Database::create();
    db.run("CREATE TABLE source (id integer)");
    let mut load = |keys: u32| {
        let outcome = db.try_rows(&format!(
            "TRUNCATE source; INSERT INTO source SELECT generate_series(1, {keys});
             SELECT scd2_apply('target', 'source', '{{key: id, missing: close}}')"
        ));
        outcome.err().map(|error| error.hint)
    };
    assert_eq!(load(100), None);
    assert!(load(49).unwrap().contains("max_missing_fraction"));
    assert_eq!(load(50), None);
    assert_eq!(load(99), None);
    assert_eq!(load(1), None);
}

#[test]
fn one_column_that_changes_nearly_every_key_is_named_in_a_warning() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE source AS SELECT generate_series(1, 200) AS id, 0 AS stamp, 0 AS price;
         SELECT scd2_apply('target', 'source', 'key: id');
         UPDATE source SET price = 1 WHERE id <= 60;
         SELECT scd2_apply('target')",
    );
    assert_eq!(db.take_notices(), []);
    db.run("UPDATE source SET stamp = 1 WHERE id > 1; SELECT scd2_apply('target')");
    let warnings = db.take_notices();
    assert_eq!(warnings.len(), 1);
    assert!(warnings[0].message.contains("stamp"), "{warnings:?}");
}

#[test]
fn a_watermark_reads_the_source_through_its_index() {
    let marks = [
        ("bigint", "i"),
        ("timestamptz", "to_timestamp(i)"),
        ("date", "date '2000-01-01' + i"),
        ("varchar(9)", "to_char(i, 'FM00000')"),
    ];
    let mut db = Database::create();
    for (index, (ty, mark)) in marks.into_iter().enumerate() {
        let source = format!("source{index}");
        let insert = |range| {
            format!("INSERT INTO {source} SELECT i % 10, i, {mark} FROM generate_series({range}) i")
        };
        db.run(&format!(
            "CREATE TABLE {source} (id integer, at integer, mark {ty});
             {};
             CREATE INDEX ON {source} (mark);
             ANALYZE {source};
             SELECT scd2_apply('target{index}', '{source}',
               '{{key: id, input: changes, time: at, watermark: mark, ignore: mark}}');
             {}",
            insert("1, 3000"),
            insert("3001, 3003"),
        ));
        let scans = format!(
            "SELECT seq_scan, idx_scan FROM pg_stat_xact_user_tables WHERE relname = '{source}'"
        );
        db.run("BEGIN");
        let before = db.rows(&scans).remove(0);
        let read = db.value(&format!(
            "SELECT source_rows FROM scd2_apply('target{index}')"
        ));
        let after = db.rows(&scans).remove(0);
        db.run("COMMIT");
        // The row at the mark, and the three above it.
        assert_eq!(read, "4", "{ty}");
        assert!(after[0] == before[0] && after[1] != before[1], "{ty}");
    }
}

#[test]
fn of_two_sessions_with_one_change_the_second_waits_and_finds_nothing_to_do() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE source AS SELECT 1 AS id, 'a' AS v;
         SELECT scd2_apply('target', 'source', 'key: id');
         UPDATE source SET v = 'b'",
    );
    let load = "SELECT versioned, unchanged FROM scd2_apply('target')";
    db.run("BEGIN");
    assert_eq!(db.value(load), "1|0");
    let mut other = db.connect();
    let pid = other.value("SELECT pg_backend_pid()");
    let second = std::thread::spawn(move || other.value(load));
    while db.value(&format!("SELECT pg_blocking_pids({pid})")) == "{}" {
        assert!(!second.is_finished(), "the second load did not wait");
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    db.run("COMMIT");
    assert_eq!(second.join().unwrap(), "0|1");
}

#[test]
fn an_edit_by_hand_blocks_undo_and_is_found_and_rehashed() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE source AS SELECT 1 AS id, 'a' AS v;
         SELECT scd2_apply('target', 'source', 'key: id', '2024-01-01');
         UPDATE target SET v = 'edited'",
    );
    assert_eq!(db.error("SELECT scd2_undo('target')").sqlstate, "55000");
    let check = "SELECT rule, key FROM scd2_check('target')";
    assert_eq!(db.lines(check), [r#"stale_hash|{"id": 1}"#]);
    db.run("SELECT * FROM scd2_repair('target')");
    assert_eq!(db.lines(check).len(), 1, "a repair is a dry run by default");
    db.run("SELECT * FROM scd2_repair('target', dry_run => false)");
    assert_eq!(db.lines(check), [""; 0]);
    assert_eq!(db.value("SELECT versioned FROM scd2_apply('target')"), "1");
}

#[test]
fn a_table_with_local_times_is_taken_over_only_in_a_stated_zone() {
    let mut db = Database::create();
    let shell = Shell::at(&db.url());
    db.run(
        "SET timezone = 'Pacific/Auckland';
         CREATE TABLE source (id, v) AS VALUES (1, 'new');
         CREATE TABLE old AS SELECT 1 AS version_id, 1 AS id, 'old' AS v, localtimestamp - interval '1 day' AS valid_from, NULL::timestamp AS valid_to",
    );
    for call in ["scd2_plan", "scd2_apply"] {
        let error = db.error(&format!("SELECT {call}('old', 'source', 'key: id')"));
        assert!(
            error.message.contains("in Pacific/Auckland or in UTC"),
            "{error:?}"
        );
    }
    // London agrees with UTC only in winter.
    shell.fail(
        "PGTZ=Europe/London scd2 apply old --source source --key id",
        1,
        &["time_zone: Europe/London"],
    );
    shell.run("PGTZ=Etc/GMT scd2 plan old --source source --key id");

    db.run("SELECT scd2_apply('old', 'source', '{key: id, time_zone: Pacific/Auckland}')");
    assert_eq!(
        db.value("SELECT v FROM old WHERE localtimestamp - valid_from BETWEEN '0' AND '1 hour'"),
        "new"
    );
    db.run("SELECT scd2_apply('own', 'source', '{key: id, layout: {time_type: timestamp}}'); SELECT scd2_apply('own')");
}
