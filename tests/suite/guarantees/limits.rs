//! The stated limits, and input that must end in an error and not in a crash.

use super::{LOAD, pending};
use crate::support::{Database, Session, literal};

/// Whether a spec is refused for its size, wherever a spec or a configuration is read.
#[track_caller]
fn is_past_the_limits(db: &mut Session, text: &str) -> bool {
    let text = literal(text);
    let mistakes = db.lines(&format!("SELECT message FROM scd2_validate_spec({text})"));
    let is_past = mistakes.concat().contains("past the limits");
    for call in [
        format!("scd2_plan('target', 'source', {text})"),
        format!("scd2_plan('target', override => {text})"),
        format!("scd2_import_spec('dbt', {text})"),
    ] {
        let error = db.try_rows(&format!("SELECT {call}")).err();
        let sqlstate = error.map(|error| error.sqlstate);
        assert_eq!(
            sqlstate.as_deref() == Some("54000"),
            is_past,
            "{sqlstate:?}"
        );
    }
    is_past
}

#[test]
fn a_specs_size_nesting_and_aliases() {
    let mut db = pending();
    let sized = |bytes: usize| format!("key: id #{}", "x".repeat(bytes - 9));
    assert!(!is_past_the_limits(&mut db, &sized(256 * 1024)));
    assert!(is_past_the_limits(&mut db, &sized(256 * 1024 + 1)));

    let nested = |levels: usize| format!("{}{}", "[".repeat(levels), "]".repeat(levels));
    assert!(!is_past_the_limits(&mut db, &nested(16)));
    assert!(is_past_the_limits(&mut db, &nested(17)));
    assert!(is_past_the_limits(&mut db, &nested(100_000)));
    assert!(is_past_the_limits(&mut db, &"- ".repeat(100_000)));

    let listed = |values: usize| format!("[{}]", "a,".repeat(values - 1));
    assert!(!is_past_the_limits(&mut db, &listed(20_000)));
    assert!(is_past_the_limits(&mut db, &listed(20_001)));

    let level = |n: u32| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    let laughs = format!("a0: &a0 x\n{}", (1..12).map(level).collect::<String>());
    assert!(is_past_the_limits(&mut db, &laughs));
    let echoes = format!("a: &a {}\nb: [{}]", "x".repeat(200_000), "*a,".repeat(9000));
    assert!(is_past_the_limits(&mut db, &echoes));
}

#[test]
fn a_json_values_nesting() {
    let mut db = Database::create();
    for ty in ["json", "jsonb"] {
        let load = |levels: u32| {
            format!(
                "CREATE TABLE source AS SELECT 1 AS id, '1'::{ty} AS doc;
                 SELECT scd2_apply('target', 'source', 'key: id');
                 UPDATE source SET doc = (repeat('[', {levels}) || repeat(']', {levels}))::{ty};
                 SELECT scd2_plan('target'); SELECT scd2_apply('target');
                 DROP TABLE source, target"
            )
        };
        db.run(&load(127));
        for levels in [128, 2000] {
            let error = db.error(&load(levels));
            assert_eq!(error.sqlstate, "54000");
            assert!(error.message.contains("\"doc\""), "{error:?}");
        }
    }
}

#[test]
fn rows_nested_past_the_stack_are_an_error() {
    let mut db = Database::create();
    db.run("SET max_stack_depth = '100kB'");
    let error = db.error(
        "DO $$ DECLARE nest record := ROW(1); BEGIN
           FOR level IN 1..2000 LOOP nest := ROW(nest); END LOOP;
           PERFORM scd2_row_hash(nest);
         END $$",
    );
    assert_eq!(error.sqlstate, "54001");
}

#[test]
fn a_type_name_with_endless_brackets_is_a_mistake() {
    let spec = format!(
        "{{key: id, layout: {{time_type: 'date{}'}}}}",
        "[] ".repeat(87_000)
    );
    let mistakes = format!("SELECT path FROM scd2_validate_spec({})", literal(&spec));
    assert_eq!(Database::create().value(&mistakes), "layout.time_type");
}

#[test]
fn no_argument_gives_an_internal_error() {
    let mut db = pending();
    let texts = [
        "NULL",
        "''",
        "'target'",
        "'pg_class_oid_index'",
        "'target_version_id_seq'",
        "'scd2_loads'",
        "'pg_temp.x'",
        "'nowhere.x'",
        "'key: id'",
        "repeat('é', 5000)",
    ];
    let mut calls = Vec::new();
    for text in texts {
        for template in [
            "scd2_apply(#, 'source', 'key: id')",
            "scd2_apply('target', #)",
            "scd2_apply('target', 'source', #)",
            "scd2_apply('target', as_of => #, override => #)",
            "scd2_plan(#, 'source', 'key: id')",
            "scd2_register(#)",
            "scd2_check(#, 'key: id')",
            "scd2_repair(#, 'key: id', NULL)",
            "scd2_undo(#, -1)",
            "scd2_erase(#, NULL)",
            "scd2_erase('target', jsonb_build_object('id', #::text))",
            "scd2_import_spec(#, #)",
        ] {
            calls.push(template.replace('#', text));
        }
    }
    for value in [
        "point(1, 2)",
        "1.5",
        "9223372036854775807",
        "timestamptz 'infinity'",
        "timestamptz '294276-12-31'",
        "date '5874897-12-31'",
        "date '4713-01-01 BC'",
        "ROW()",
        "ARRAY[ROW(1), ROW('a', 2)]",
        "'1 2'::int2vector",
        "pg_sleep(0)",
    ] {
        calls.push(format!("scd2_apply('target', as_of => {value})"));
        calls.push(format!("scd2_row_hash({value})"));
    }
    calls.push("scd2_row_hash(VARIADIC NULL::integer[]), scd2_audit(NULL)".to_owned());
    calls.push("scd2_row_hash(s) FROM pg_statistic s".to_owned());
    for call in calls {
        if let Err(error) = db.try_rows(&format!("BEGIN; SELECT {call}")) {
            let is_internal = ["", "XX000"].contains(&error.sqlstate.as_str());
            assert!(!is_internal, "{call}: {error:?}");
        }
        db.run("ROLLBACK");
    }
    assert_eq!(db.value(LOAD), "1|1|1");
}

#[test]
fn a_thousand_loads_do_not_grow_the_backend() {
    let mut db = Database::create();
    db.run(
        "SET synchronous_commit = off;
         CREATE TABLE source AS SELECT id, 0 AS v, repeat('x', 1000) AS pad FROM generate_series(1, 3) id;
         CREATE VIEW failing AS SELECT id, v / (3 - id) AS v, pad FROM source;
         SELECT scd2_apply('target', 'source', '{key: id, track: [], missing: close}')",
    );
    // This counts Rust's heap as well as Postgres's memory contexts.
    let private_kilobytes = |db: &mut Session| -> i64 {
        let sql = r"SELECT substring(pg_read_file('/proc/self/status') FROM 'RssAnon:\s*(\d+)')";
        db.value(sql).parse().unwrap()
    };
    let load = |db: &mut Session, times: u32| {
        for number in 0..times {
            db.run("UPDATE source SET v = v + 1; SELECT scd2_apply('target')");
            if number % 10 == 0 {
                db.error("SELECT scd2_apply('target', 'failing')");
                db.run("SELECT scd2_undo('target'); SELECT scd2_plan('target'), scd2_audit()");
            }
        }
    };
    load(&mut db, 50);
    let warm = private_kilobytes(&mut db);
    load(&mut db, 1000);
    let growth = private_kilobytes(&mut db) - warm;
    assert!(growth < 1000, "the backend grew by {growth} kB");
}
