//! `TARGET_current` and `TARGET_as_of`.

use super::{customers, refused};
use crate::support::{Database, Session};

fn cities(session: &mut Session, relation: &str) -> String {
    session.value(&format!(
        "SELECT string_agg(city, ' ' ORDER BY id) FROM {relation}"
    ))
}

#[test]
fn every_layout_reads_alike() {
    for layout in [
        "time_type: date",
        "time_type: date, inclusive_end: true, open_end: 9999-12-31",
        "time_type: timestamp, inclusive_end: true",
        "open_end: infinity, is_current: false",
        "first_valid_from: 2023-12-31, is_current: {true_value: Y, false_value: N}",
    ] {
        let mut db = customers(&format!("readers: true, layout: {{{layout}}}"));
        db.run("INSERT INTO dim (version_id, id, city, valid_from) VALUES (-1, -1, 'Unknown', '-infinity')");
        for (time, expected) in [
            ("'2023-12-30'", "NULL"),
            ("'2024-01-01'", "Oslo Lund"),
            ("date '2024-01-31'", "Oslo Lund"),
            ("timestamp '2024-01-31 23:59:59.999999'", "Oslo Lund"),
            ("timestamptz '2024-02-01 00:30+01'", "Oslo Lund"),
            ("'2024-02-01'", "Bergen"),
            ("now()", "Bergen"),
            ("NULL", "NULL"),
        ] {
            assert_eq!(
                cities(&mut db, &format!("dim_as_of({time})")),
                expected,
                "{time} under {layout}"
            );
        }
        assert_eq!(cities(&mut db, "dim_current"), "Bergen", "{layout}");
    }
}

#[test]
fn tombstones_with_no_end_column_and_a_suffixed_table() {
    for layout in ["valid_to: false, is_current: false", "table_suffix: _rows"] {
        let mut db = Database::create();
        db.run(&format!(
            "CREATE TABLE feed (id, city, at, gone) AS
             VALUES (1, 'Oslo', 1, false), (1, 'Bergen', 5, false), (2, 'Lund', 1, false), (2, NULL, 5, true);
             SELECT scd2_apply('dim', 'feed', '{{key: id, input: changes, time: at, readers: true,
                 deleted: {{column: gone, as: tombstone}}, layout: {{{layout}}}}}')"
        ));
        let read = ["dim_as_of(4)", "dim_as_of(5)", "dim_current"].map(|it| cities(&mut db, it));
        assert_eq!(read, ["Oslo Lund", "Bergen", "Bergen"], "{layout}");
    }
}

#[test]
fn a_literal_means_the_same_under_any_time_zone() {
    for time_type in ["date", "timestamp", "timestamptz"] {
        let mut db = customers(&format!(
            "readers: true, time_zone: Asia/Tokyo, layout: {{time_type: {time_type}}}"
        ));
        for zone in ["UTC", "Pacific/Kiritimati", "America/Los_Angeles"] {
            db.run(&format!("SET TimeZone = '{zone}'"));
            for (time, expected) in [
                ("'2024-01-31 23:59'", "Oslo Lund"),
                ("'2024-02-01'", "Bergen"),
                ("date '2024-02-01'", "Bergen"),
                ("'2024-01-31T14:59:00Z'", "Oslo Lund"),
                ("'2024-01-31 16:00 Europe/Oslo'", "Bergen"),
                ("timestamptz '2024-01-31 15:00Z'", "Bergen"),
            ] {
                let read = cities(&mut db, &format!("dim_as_of({time})"));
                assert_eq!(read, expected, "{time} as {time_type} in {zone}");
            }
        }
    }
}

#[test]
fn a_literal_is_read_as_a_diff_reads_it_or_refused() {
    for time_type in ["date", "timestamp", "timestamptz"] {
        let mut db = Database::create();
        // A version for each half hour around the day on which the clocks go forward, or for each day.
        let step = if time_type == "date" {
            "1 day"
        } else {
            "30 min"
        };
        db.run(&format!(
            "SET TimeZone = 'UTC';
             CREATE TABLE feed AS SELECT 1 AS id, at::text AS city, at::{time_type}
                 FROM generate_series(timestamp '2024-03-29', '2024-04-03', '{step}') at;
             SELECT scd2_apply('dim', 'feed', '{{key: id, input: changes, time: at, time_zone: CET, readers: true}}');
             SET TimeZone = 'America/Los_Angeles'; SET DateStyle = 'SQL, DMY'; SET timezone_abbreviations = 'Australia'"
        ));
        for time in [
            "2024-04-01",
            " 20240401 ",
            "2024-03-31 02:30",
            "2024-04-01t00:29:59.999999",
            "2024-03-31T22:15Z",
            "20240401T010000+0200",
            "2024-04-01 13:00-03:30",
            "2024-04-01 23:15 CET",
            "2024-04-01 20:00 est",
            "2024-04-01 asia/tokyo",
            "2024-04-01 12:00 UTC",
        ] {
            let by_diff = format!(
                "SELECT changes #>> '{{city,1}}' FROM scd2_diff('dim', '2000-01-01', '{time}')"
            );
            let read = cities(&mut db, &format!("dim_as_of('{time}')"));
            assert_eq!(read, db.value(&by_diff), "{time} as {time_type}");
        }
        assert_eq!(
            cities(&mut db, "dim_as_of(timestamp '2024-04-01 12:00')"),
            cities(&mut db, "dim_as_of('2024-04-01 12:00')")
        );
        assert_eq!(
            cities(&mut db, "dim_as_of('infinity')"),
            cities(&mut db, "dim_current")
        );
        for time in [
            "now",
            "",
            "01/04/2024",
            "2024-02-30",
            "2024-04-01 24:00",
            "2024-04-01 1:00 PM +02",
            "2024-04-01 11:00 PM",
            "Mon Apr 1 11:00:00 PST 2024",
            "2024-04-01 11:00 PST",
            "2024-04-01 11:00 UTC+3",
            "2024-04-01 11:00+01 Asia/Tokyo",
        ] {
            let error = db.error(&format!("SELECT * FROM dim_as_of('{time}')"));
            assert!(error.sqlstate.starts_with("22"), "{time}: {error:?}");
        }
        let plan = db
            .lines("EXPLAIN SELECT * FROM dim_as_of('2024-04-01')")
            .concat();
        assert!(!plan.contains("dim_as_of"), "it is not inlined: {plan}");
    }
}

#[test]
fn a_join_has_the_plan_of_the_condition_written_by_hand() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE customer AS SELECT id, 'Oslo' AS city FROM generate_series(1, 5000) id;
         SELECT scd2_apply('dim', 'customer', '{key: id, readers: true, layout: {time_type: date}}', '2024-01-01');
         CREATE TABLE few AS SELECT 7 AS id, date '2024-03-01' AS sold_on;
         CREATE TABLE many AS SELECT id, date '2024-03-01' AS sold_on FROM customer;
         ANALYZE",
    );
    for (fact, method) in [("few", "Index Scan"), ("many", "Hash Join")] {
        let mut plan = |join: &str| {
            let plan = db.lines(&format!(
                "EXPLAIN (COSTS OFF) SELECT t.city FROM {fact} f {join}"
            ));
            // The reader also tests for the unknown member, on rows that it reads anyway.
            let steps = plan
                .into_iter()
                .filter(|line| !line.trim().starts_with("Filter: "));
            steps.collect::<Vec<_>>().join("\n")
        };
        let read = plan("JOIN LATERAL dim_as_of(f.sold_on) t ON t.id = f.id");
        let by_hand = plan(
            "JOIN dim t ON t.id = f.id AND t.valid_from <= f.sold_on AND (f.sold_on < t.valid_to OR t.valid_to IS NULL)",
        );
        assert_eq!(read, by_hand);
        assert!(read.contains(method), "{read}");
    }
}

#[test]
fn readers_and_their_grants_follow_the_target() {
    let mut db = customers("readers: true");
    let role = db.create_role("analyst");
    db.run(&format!(
        "GRANT SELECT ON dim_current TO {role};
         REVOKE EXECUTE ON FUNCTION dim_as_of(date) FROM PUBLIC;
         CREATE VIEW report AS SELECT id, city FROM dim_current"
    ));
    let mut analyst = db.connect_as(&role);
    refused(&mut analyst, "TABLE dim_current", "42501", "table dim");
    db.run(&format!(
        "GRANT SELECT ON dim TO {role};
         ALTER TABLE customer ALTER id TYPE bigint, ADD zip text DEFAULT '0501';
         ALTER TABLE customer RENAME city TO town;
         ALTER TABLE dim RENAME TO people;
         SELECT scd2_apply('people', 'customer', '{{key: id, readers: true, renamed: {{town: city}}}}', '2024-03-01')"
    ));
    for reader in ["people_current", "people_as_of('2024-03-01')"] {
        let read = analyst.value(&format!("SELECT pg_typeof(id), town, zip FROM {reader}"));
        assert_eq!(read, "bigint|Bergen|0501");
    }
    refused(
        &mut analyst,
        "SELECT people_as_of(current_date)",
        "42501",
        "people_as_of",
    );
    assert_eq!(db.value("TABLE report"), "1|Bergen");
    assert_eq!(
        db.value("SELECT to_regclass('dim_current'), to_regproc('dim_as_of')"),
        "NULL|NULL"
    );

    db.run("SELECT scd2_undo('people'); DROP EXTENSION scd2");
    assert_eq!(cities(&mut analyst, "people_current"), "Bergen");
    assert_eq!(
        cities(&mut analyst, "people_as_of('2024-01-05')"),
        "Oslo Lund"
    );
    refused(&mut db, "DROP TABLE people", "2BP01", "CASCADE");
}

#[test]
fn another_object_of_the_name_is_refused() {
    for object in [
        "VIEW dim_current AS SELECT 1",
        "TABLE dim_current ()",
        "FUNCTION dim_as_of(date) RETURNS SETOF dim LANGUAGE sql AS 'TABLE dim'",
        "FUNCTION dim_as_of() RETURNS integer RETURN 1",
    ] {
        let mut db = customers("");
        db.run(&format!("CREATE {object}"));
        let register = |readers: &str| {
            format!("SELECT scd2_register('dim', spec => '{{key: id, readers: {readers}}}')")
        };
        refused(
            &mut db,
            &register("true"),
            "42809",
            "is not one of the target's readers",
        );
        db.run(&register("{current: live, as_of: held}"));
        assert_eq!(
            cities(&mut db, "live JOIN held('2024-03-01') USING (id, city)"),
            "Bergen"
        );
        db.run(&register("false"));
        assert_eq!(
            db.value("SELECT to_regclass('live'), to_regproc('held')"),
            "NULL|NULL"
        );
    }
}

#[test]
fn each_time_of_a_diff_is_read_on_its_own() {
    let mut db = customers("time_zone: Asia/Tokyo");
    db.run("SET TimeZone = 'America/Los_Angeles'");
    let diff =
        |times: &str| format!("SELECT string_agg(action, ' ') FROM scd2_diff('dim', {times})");
    assert_eq!(
        db.value(&diff("date '2024-01-31', timestamptz '2024-01-31 15:00Z'")),
        "changed closed"
    );
    assert_eq!(
        db.value(&diff("timestamptz '2024-01-31 15:00Z', date '2024-02-01'")),
        "NULL"
    );
    assert_eq!(db.value(&diff("'2023-01-01'")), "added");
    refused(&mut db, &diff("NULL"), "22023", "from_time is required");
    refused(&mut db, &diff("'soon'"), "22P02", "soon");
}
