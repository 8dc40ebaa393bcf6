//! Memory follows `maintenance_work_mem`, and work follows the job. Work is counted in rows read, never timed.

use crate::support::{Database, Server};

/// By how many megabytes the backend's peak rises during each call, on tables made for a size `n`.
fn peaks(server: &Server, setup: &str, calls: &[&str], n: usize) -> Vec<i64> {
    let mut db = server.database();
    db.run(&setup.replace("$n", &n.to_string()));
    let peak =
        r"SELECT substring(pg_read_file('/proc/self/status') FROM 'VmHWM:\s*(\d+)')::bigint / 1024";
    let rise = |call: &&str| {
        let mut session = db.connect();
        let before: i64 = session.value(peak).parse().unwrap();
        session.run(&format!(
            "SET maintenance_work_mem = '4MB'; SELECT count(*) FROM {call}"
        ));
        session.value(peak).parse::<i64>().unwrap() - before
    };
    calls.iter().map(rise).collect()
}

/// Holding all the keys' rows at once would take at least 40 MB more at the larger size.
fn stays_level(setup: &str, calls: &[&str], n: usize) {
    // Shared buffers count as a backend's memory once it has touched them.
    let server = Server::start(&[
        "fsync=off",
        "jit=off",
        "shared_buffers=1MB",
        "wal_buffers=64kB",
    ]);
    let [small, large] = [n, 2 * n].map(|n| peaks(&server, setup, calls, n));
    for ((call, small), large) in calls.iter().zip(small).zip(large) {
        assert!(
            large - small < 15,
            "{call} took {small} MB, and then {large} MB"
        );
    }
}

#[test]
fn large_stored_values_do_not_swell_a_batch() {
    stays_level(
        // The small keys come first, so that a batch sized by them would be far too large.
        "CREATE TABLE source AS SELECT id, repeat('x', CASE WHEN id > 300 THEN $n ELSE 1 END) AS v FROM generate_series(1, 500) id;
         SELECT scd2_apply('target', 'source', 'key: id', '2024-01-01');
         UPDATE source SET v = 'short'",
        &["scd2_plan('target')", "scd2_apply('target')", "scd2_check('target')", "scd2_undo('target')"],
        200_000,
    );
}

#[test]
fn long_histories_do_not_swell_a_batch_even_with_no_index() {
    stays_level(
        "CREATE TABLE target AS
         SELECT id, repeat('x', 400) || day AS v, day AS valid_from, nullif(day, $n) + 1 AS valid_to
         FROM generate_series(1, 128) id, generate_series(1, $n) day;
         CREATE TABLE source AS SELECT id, 'new' AS v FROM generate_series(1, 128) id",
        &[
            "scd2_apply('target', 'source', '{key: id, layout: {version_id: false, row_hash: false}}', 9999)",
            "scd2_undo('target')",
        ],
        400,
    );
}

#[test]
fn a_value_that_reaches_every_version_is_written_in_pieces() {
    stays_level(
        "CREATE TABLE archive AS SELECT id, day, day AS price, 'short' AS v FROM generate_series(1, 32) id, generate_series(1, $n) day;
         SELECT scd2_apply('target', 'archive', '{key: id, input: stacked_snapshots, time: day, overwrite: v}');
         CREATE TABLE source AS SELECT id, 9999 AS day, 0 AS price, id || repeat('x', 20000) AS v FROM generate_series(1, 32) id",
        &["scd2_apply('target', 'source')", "scd2_undo('target')"],
        70,
    );
}

/// How many rows of a table a call reads.
fn rows_read(db: &Database, table: &str, call: &str) -> u64 {
    let read = format!("SELECT pg_stat_get_xact_tuples_returned(oid) FROM pg_class
         WHERE oid = '{table}'::regclass OR oid IN (SELECT indexrelid FROM pg_index WHERE indrelid = '{table}'::regclass)");
    let mut session = db.connect();
    session.run(&format!(
        "SET max_parallel_workers_per_gather = 0; BEGIN; SELECT * FROM {call}"
    ));
    let rows = session
        .lines(&read)
        .iter()
        .map(|it| it.parse::<u64>().unwrap())
        .sum();
    session.run("COMMIT");
    assert!(rows > 0, "{call} read nothing of {table}");
    rows
}

#[test]
fn a_snapshot_reads_and_checks_only_the_newest_of_a_thousand_versions() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE target AS
         SELECT id, day AS v, day AS valid_from, nullif(day, 1000) + 1 AS valid_to FROM generate_series(1, 20) id, generate_series(1, 1000) day;
         CREATE INDEX ON target (id, valid_from);
         CREATE TABLE source AS SELECT id, 0 AS v FROM generate_series(1, 20) id;
         ANALYZE target, source",
    );
    let read = rows_read(
        &db,
        "target",
        "scd2_apply('target', 'source', '{key: id, layout: {version_id: false, row_hash: false, is_current: false}}', 2000)",
    );
    assert!(read < 20 * 10, "{read}");
    assert_eq!(
        db.value("SELECT count(*) FROM target WHERE (v, valid_from) = (0, 2000)"),
        "20"
    );
    // The undo answers only for what the load read.
    db.run("UPDATE target SET v = -1 WHERE valid_from = 1");
    assert_eq!(
        db.value("SELECT updated, removed FROM scd2_undo('target')"),
        "20|20"
    );
    assert_eq!(
        db.value("SELECT count(*), count(valid_to), sum(v) FROM target"),
        "20000|19980|10009960"
    );
}

#[test]
fn a_second_open_version_is_seen_however_old_it_is() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE target AS SELECT 1 AS id, day AS v, day AS valid_from, CASE WHEN day NOT IN (1, 30) THEN day + 1 END AS valid_to FROM generate_series(1, 30) day;
         CREATE INDEX ON target (id, valid_from);
         CREATE TABLE source (id, v) AS VALUES (1, 0)",
    );
    let spec = "{key: id, missing: close, max_missing_fraction: 1, layout: {version_id: false, row_hash: false, is_current: false}}";
    for change in ["", "UPDATE source SET id = 2;"] {
        let refusal = db.error(&format!(
            "{change} SELECT scd2_apply('target', 'source', '{spec}', 99)"
        ));
        assert!(
            refusal.text().contains("2 versions are open"),
            "{refusal:?}"
        );
    }
}

#[test]
fn a_load_and_an_undo_read_the_ledger_by_index() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE source (id, v) AS VALUES (1, 0);
         SELECT scd2_apply('target', 'source', '{key: id, undo_loads: 1}');
         SELECT scd2_apply('target');
         INSERT INTO target__scd2_ledger
         SELECT copy.* FROM target__scd2_ledger idle, generate_series(3, 20000) id, jsonb_populate_record(idle, jsonb_build_object('load_id', id)) copy
         WHERE idle.load_id = 2;
         ANALYZE target__scd2_ledger;
         UPDATE source SET v = 1",
    );
    for call in ["scd2_apply('target')", "scd2_undo('target')"] {
        let read = rows_read(&db, "target__scd2_ledger", call);
        assert!(read < 100, "{call} read {read} rows");
    }
}

#[test]
fn an_index_on_part_of_the_key_is_not_probed() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE target AS SELECT id % 5 AS tenant, id, 'old' AS v, 1 AS valid_from, NULL::integer AS valid_to FROM generate_series(1, 2000) id;
         CREATE INDEX ON target (tenant);
         ANALYZE target;
         CREATE TABLE source AS SELECT tenant, id, 'new' AS v FROM target",
    );
    let read = rows_read(
        &db,
        "target",
        "scd2_apply('target', 'source', '{key: [tenant, id], layout: {version_id: false}}', 2)",
    );
    assert!(read < 2000 * 20, "{read}");
}

#[test]
fn a_parent_is_read_once_however_many_versions_name_it() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE feed AS
         SELECT id, at, at AS grade, nullif(id, 0) - 1 AS manager FROM generate_series(0, 1) id, generate_series(1, 500) at;
         SELECT scd2_register('target', 'feed', '{key: id, input: changes, time: at, parent: {column: boss, key: manager}}')",
    );
    let read = rows_read(&db, "target", "scd2_apply('target')");
    assert!(read < 1000 * 10, "{read}");
    assert_eq!(
        db.value("SELECT count(*) FROM target WHERE boss = 500"),
        "500"
    );
}

#[test]
fn a_feeds_newest_row_reads_no_more_of_a_long_history_than_of_a_short_one() {
    let read = |versions: u32, table: &str| {
        let mut db = Database::create();
        // The other keys make the tables large enough for their indexes to be used.
        db.run(&format!(
            "CREATE TABLE feed AS SELECT 1 AS id, at, at AS v FROM generate_series(1, {versions}) at
             UNION ALL SELECT id, 1, 0 FROM generate_series(2, 2000) id;
             SELECT scd2_apply('target', 'feed', '{{key: id, input: changes, time: at}}');
             TRUNCATE feed;
             INSERT INTO feed VALUES (1, 9999, 0);
             ANALYZE"
        ));
        let read = rows_read(&db, table, "scd2_apply('target')");
        assert_eq!(
            db.value("SELECT count(*) - 1, max(valid_from) FROM target WHERE id = 1"),
            format!("{versions}|9999")
        );
        read
    };
    for table in ["target", "target__scd2_events"] {
        let (short, long) = (read(20, table), read(5000, table));
        assert!(long <= short, "{table}: {short} rows, and then {long}");
    }
}

#[test]
fn one_keys_past_is_read_and_erased_without_other_keys_revisions() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE source AS SELECT id, 0 AS v, 0 AS w, 0 AS at FROM generate_series(1, 5000) id;
         SELECT scd2_register('target', 'source', '{key: id, input: changes, time: at, overwrite: w, readers: true}');
         SELECT scd2_apply('target');
         UPDATE source SET v = 1, at = 1; SELECT scd2_apply('target');
         UPDATE source SET w = 1, at = 2; SELECT scd2_apply('target');
         ANALYZE",
    );
    let clock = db.value("SELECT quote_literal(finished_at) FROM scd2_loads WHERE load_id = 1");
    for call in [
        &format!("target_known_at({clock}) WHERE id = 7"),
        &format!("target_as_of(0, {clock}) WHERE id = 7"),
        &format!("(VALUES (7), (8)) it (id) JOIN target_known_at({clock}) USING (id)"),
        &format!(
            "(VALUES (7, 0), (8, 1)) it (id, at) LEFT JOIN LATERAL target_as_of(it.at, {clock}) USING (id)"
        ),
        r#"scd2_history('target', '{"id": 7}')"#,
        r#"scd2_erase('target', '{"id": 7}')"#,
    ] {
        for table in ["target", "target__scd2_revisions"] {
            let read = rows_read(&db, table, call);
            assert!(read < 100, "{call} read {read} rows of {table}");
        }
    }
    let read = rows_read(
        &db,
        "target__scd2_undo",
        r#"scd2_erase('target', '{"id": 8}')"#,
    );
    assert!(read < 100, "{read}");
}

#[test]
fn a_load_reads_none_of_the_revisions_that_are_kept() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE source AS SELECT id, 0 AS v FROM generate_series(1, 500) id;
         SELECT scd2_register('target', 'source', '{key: id, keep_revisions: 1 year, undo_loads: 1}')",
    );
    for _ in 0..20 {
        db.run("SELECT scd2_apply('target'); UPDATE source SET v = v + 1");
    }
    db.run("ANALYZE; SET max_parallel_workers_per_gather = 0");
    let read = "SELECT pg_stat_get_xact_tuples_returned('target__scd2_revisions'::regclass)
                     + pg_stat_get_xact_tuples_fetched('target__scd2_revisions'::regclass) < 100";
    let load = format!("SELECT scd2_apply('target'); {read}");
    assert_eq!(db.connect().value(&load), "t");
}
