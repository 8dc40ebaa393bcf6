//! Loads with Postgres's parallel workers.

use crate::support::Database;

const SPEC: &str = "'{key: id, untracked: note, missing: close}'";

/// Plans are parallel however small the tables, and are reported as notices.
fn with_workers() -> Database {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE source AS
           SELECT id, 'City ' || id % 7 AS city, (id / 8.0)::numeric(9, 2) AS amount, ARRAY[id] AS tags, 'n' AS note,
                  CASE WHEN id % 1000 = 0 THEN (SELECT string_agg(md5(n::text), '') FROM generate_series(1, 2000) n) END AS essay
           FROM generate_series(1, 20000) id;
         SET min_parallel_table_scan_size = 0; SET parallel_setup_cost = 0;
         LOAD 'auto_explain';
         SET auto_explain.log_min_duration = 0; SET auto_explain.log_nested_statements = on;
         SET auto_explain.log_analyze = on; SET auto_explain.log_timing = off; SET auto_explain.log_level = notice",
    );
    db
}

fn load(db: &mut Database, target: &str, source: &str, spec: &str, day: u32) -> String {
    db.value(&format!(
        "SELECT source_rows, added, versioned, closed, unchanged
         FROM scd2_apply('{target}', '{source}', {spec}, as_of => '2024-01-0{day}')"
    ))
}

/// Which of our functions ran in plans that asked for workers since the last look. No warning may have come.
fn gathered(db: &mut Database) -> Vec<&'static str> {
    let notices = db.take_notices();
    assert!(notices.iter().all(|it| it.severity != "WARNING"));
    let ran = |name: &&str| {
        let mut plans = notices.iter().map(|it| it.text());
        plans.any(|plan| plan.contains(name) && plan.contains("Workers Planned"))
    };
    ["scd2_bundle", "scd2_sift"]
        .into_iter()
        .filter(ran)
        .collect()
}

fn assert_same(db: &mut Database, a: &str, b: &str) {
    let differences = format!(
        "SELECT count(*) FROM ((TABLE {a} EXCEPT ALL TABLE {b}) UNION ALL (TABLE {b} EXCEPT ALL TABLE {a})) d"
    );
    assert_eq!(db.value(&differences), "0");
}

#[test]
fn the_result_is_the_same_with_workers_without_them_and_when_none_can_be_had() {
    let hashless = "'{key: id, untracked: note, missing: close, layout: {row_hash: false}}'";
    for spec in [SPEC, hashless] {
        let mut db = with_workers();
        let ways = [
            ("alone", "SET max_parallel_workers_per_gather = 0", 0),
            ("helped", "RESET max_parallel_workers_per_gather", 2),
            ("starved", "SET max_parallel_workers = 0", 2),
        ];
        for (target, ..) in ways {
            load(&mut db, target, "source", spec, 1);
        }
        db.run(
            "UPDATE source SET city = 'Moved' WHERE id % 100 = 1;
             DELETE FROM source WHERE id % 100 = 2;
             INSERT INTO source SELECT * FROM source WHERE id % 100 IN (1, 3);
             INSERT INTO source (id) VALUES (0)",
        );
        for (target, setting, functions) in ways {
            db.run(setting);
            db.take_notices();
            let counts = load(&mut db, target, "source", spec, 2);
            assert_eq!(counts, "20201|1|200|200|20000", "{target}");
            assert_eq!(gathered(&mut db).len(), functions, "{target}");
            assert_same(&mut db, "alone", target);
        }
    }
}

#[test]
fn a_row_that_a_views_join_leaves_out_is_missing() {
    let mut db = with_workers();
    db.run(
        "CREATE TABLE wanted AS SELECT id FROM source;
         CREATE VIEW chosen AS SELECT source.* FROM source JOIN wanted USING (id)",
    );
    load(&mut db, "dim", "chosen", SPEC, 1);
    db.run("DELETE FROM wanted WHERE id % 50 = 0");
    assert_eq!(
        load(&mut db, "dim", "chosen", SPEC, 2),
        "19600|0|0|400|19600"
    );
    assert_eq!(gathered(&mut db), ["scd2_bundle", "scd2_sift"]);
}

#[test]
fn a_duplicate_is_refused_whichever_process_meets_it() {
    let mut db = with_workers();
    load(&mut db, "dim", "source", SPEC, 1);
    for column in ["city", "note"] {
        db.run(&format!(
            "BEGIN; INSERT INTO source SELECT * FROM source WHERE id = 5;
             UPDATE source SET {column} = 'other' WHERE ctid = (SELECT max(ctid) FROM source WHERE id = 5)"
        ));
        let refusal = db.try_rows("SELECT scd2_apply('dim')").unwrap_err();
        assert_eq!(refusal.sqlstate, "23505");
        assert!(refusal.text().contains("(id)=(5)"), "{}", refusal.text());
        db.run("ROLLBACK");
    }
}

#[test]
fn an_error_or_a_timeout_in_a_worker_leaves_nothing_behind() {
    let mut db = with_workers();
    db.run(
        "CREATE VIEW failing AS SELECT * FROM source WHERE 1 / (id - 15000) <> 2;
         CREATE VIEW slow AS SELECT * FROM source WHERE id < 15000 OR pg_sleep(1)::text = ''",
    );
    load(&mut db, "dim", "source", SPEC, 1);
    let maps = "SELECT count(*) FROM regexp_matches(pg_read_file('/proc/self/maps'), '/PostgreSQL\\.', 'g')";
    db.run("SELECT count(*) FROM source");
    let before = db.value(maps);
    for (source, timeout, sqlstate) in [("failing", 0, "22012"), ("slow", 1000, "57014")] {
        let load = format!(
            "SET LOCAL statement_timeout = {timeout}; SELECT scd2_apply('dim', '{source}')"
        );
        assert_eq!(db.try_rows(&load).unwrap_err().sqlstate, sqlstate);
    }
    assert_eq!(db.value(maps), before);
    assert_eq!(load(&mut db, "dim", "source", SPEC, 2), "20000|0|0|0|20000");
    assert_eq!(gathered(&mut db), ["scd2_bundle", "scd2_sift"]);
}

#[test]
fn the_workers_functions_do_nothing_for_anyone_else() {
    let mut db = with_workers();
    let sifted = "SELECT count(*) FROM source WHERE scd2_sift(id, city)";
    assert_eq!(db.value(sifted), "20000");
    let bundled = db.try_rows("SELECT count(scd2_bundle(id, city)) FROM source");
    assert_eq!(bundled.unwrap_err().sqlstate, "22023");
}

#[test]
fn a_load_needs_neither_function() {
    let mut db = with_workers();
    db.run("DROP EXTENSION scd2; CREATE EXTENSION scd2 VERSION '0.1.0'");
    load(&mut db, "dim", "source", SPEC, 1);
    assert_eq!(load(&mut db, "dim", "source", SPEC, 2), "20000|0|0|0|20000");
    assert_eq!(gathered(&mut db), [""; 0]);
}
