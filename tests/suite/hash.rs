//! The row hash: frozen vectors, and which values it tells apart.

use scd2_core::data::hash::{hash_cells, to_uuid};
use serde::Deserialize;

use crate::hosts::{Cell, Table};
use crate::support::{Database, literal};

#[derive(Deserialize)]
struct Vector {
    about: String,
    types: Vec<String>,
    values: Vec<Cell>,
    hash: String,
}

fn vectors() -> Vec<Vector> {
    serde_json::from_str(include_str!("../hash-vectors.json")).unwrap()
}

/// A database with types that have no built-in encoding of their own.
fn database() -> Database {
    let mut db = Database::create();
    db.run(
        "CREATE DOMAIN code AS varchar(9);
         CREATE DOMAIN strict_code AS code CHECK (VALUE <> '');
         CREATE DOMAIN amounts AS numeric[];
         CREATE TYPE mood AS ENUM ('calm', 'cross');
         CREATE TYPE other_mood AS ENUM ('cross', 'glad', 'calm');
         CREATE TYPE pair AS (n numeric, t text);
         CREATE TYPE float_range AS RANGE (subtype = float8);
         CREATE EXTENSION hstore",
    );
    db
}

#[track_caller]
fn hash(db: &mut Database, arguments: &str) -> String {
    let hash = db.value(&format!("SELECT scd2_row_hash({arguments})"));
    assert_ne!(hash, "NULL", "for {arguments}");
    hash
}

#[test]
fn vectors_on_core() {
    for vector in vectors() {
        let mut table = Table::new(vector.types.iter().map(|ty| ("", ty.as_str())));
        table.rows.push(vector.values);
        let hash = to_uuid(hash_cells(&table.values().unwrap()[0]));
        assert_eq!(hash, vector.hash, "{}", vector.about);
    }
}

#[test]
fn vectors_on_postgres_in_every_form() {
    let mut db = Database::create();
    db.run("SET TimeZone = UTC");
    for vector in vectors() {
        let argument = |(cell, ty): (&Cell, &String)| {
            format!("{}::{ty}", cell.as_deref().map_or("NULL".into(), literal))
        };
        let arguments = vector.values.iter().zip(&vector.types).map(argument);
        let arguments = arguments.collect::<Vec<_>>().join(", ");
        let hashes = db.value(&format!(
            "SELECT scd2_row_hash({arguments}), scd2_row_hash(ROW({arguments})), scd2_row_hash(t)
             FROM (VALUES ({arguments})) t"
        ));
        assert_eq!(hashes, [&*vector.hash; 3].join("|"), "{}", vector.about);
    }
}

#[test]
fn values_that_are_equal() {
    let groups: &[&[&str]] = &[
        &["1::int2", "1::int4", "1::int8", "1::numeric", "1.0", "1.00"],
        &["'a'", "'a'::text", "'a'::varchar(5)", "'a'::char(5)"],
        &["'a'::text", "'a'::code", "'a'::strict_code"],
        &["0::float8", "'-0'::float8", "'-0'::real", "0.000"],
        &[
            r#"'{"a":1,"b":{"c":2,"dd":3}}'::json"#,
            r#"'{"b": {"dd": 3, "c": 2.0}, "a": 1}'::json"#,
            r#"'{"b":{"dd":3,"c":2},"a":1}'::jsonb"#,
        ],
        &["1, 'a'", "1, 'a', NULL", "1, 'a', NULL::date, NULL::int[]"],
        &["NULL", "NULL::int", "NULL, NULL", "ROW(NULL, NULL)"],
        &["'calm'::mood", "'calm'::other_mood", "'calm'::text"],
        &[
            "'{1,2}'::int2[]",
            "'{1.0,2.00}'::numeric[]",
            "'{1,2}'::amounts",
        ],
        &["'{a}'::char(3)[]", "'{a}'::code[]"],
        &[
            "int4range(1, 5)",
            "int8range(1, 4, '[]')",
            "numrange(1.0, 5)",
        ],
        &["float_range(-0.0, 1.5)", "numrange(0, 1.50)"],
        &[
            "'{[1,3),[5,7)}'::int4multirange",
            "'{[5,7),[1,3)}'::int8multirange",
        ],
        &["7, ROW(1.0, 'a')::pair", "7, ROW(1, 'a'::char(2), NULL)"],
        &["ARRAY[ROW(1.0, 'a')::pair]", "ARRAY[ROW(1.000, 'a')::pair]"],
        &["'a=>1,b=>2'::hstore", "'b=>2, a=>1'::hstore"],
    ];
    let mut db = database();
    for group in groups {
        let first = hash(&mut db, group[0]);
        for other in &group[1..] {
            assert_eq!(hash(&mut db, other), first, "{other} and {}", group[0]);
        }
    }
}

#[test]
fn values_that_differ() {
    let pairs = [
        ("NULL::text", "''"),
        ("'a-b', 'c'", "'a', 'b-c'"),
        ("'ab', ''", "'a', 'b'"),
        ("'a', NULL, 'b'", "'a', 'b', NULL"),
        ("'a'", "'A'"),
        ("'a'", "'a '"),
        ("'a'", "' a'"),
        ("'a'::varchar", "'a '::varchar"),
        ("1", "'1'"),
        ("5.00", "-5.00"),
        ("0", "NULL::int"),
        ("false", "NULL::boolean"),
        ("'null'::jsonb", "NULL::jsonb"),
        ("'[1,2]'::jsonb", "'[2,1]'::jsonb"),
        ("'1'::jsonb", r#"'"1"'::jsonb"#),
        ("'{}'::int[]", "NULL::int[]"),
        ("'{1}'::int[]", "'{1,NULL}'::int[]"),
        ("'{1,2}'::int[]", "'[0:1]={1,2}'::int[]"),
        ("'{1,2,3,4}'::int[]", "'{{1,2},{3,4}}'::int[]"),
        (
            "'{1}'::int[], '{2,3}'::int[]",
            "'{1,2}'::int[], '{3}'::int[]",
        ),
        ("numrange(1, 2, '[)')", "numrange(1, 2, '[]')"),
        ("'empty'::numrange", "'(,)'::numrange"),
        ("1, ROW(2, 3)", "ROW(1, 2), 3"),
        ("'calm'::mood", "'cross'::other_mood"),
        ("point(0.1, 0)", "point(0.10000000000000002, 0)"),
        ("'<a/>'::xml", "'<b/>'::xml"),
    ];
    let mut db = database();
    for (a, b) in pairs {
        assert_ne!(hash(&mut db, a), hash(&mut db, b), "{a} and {b}");
    }
}

#[test]
fn session_settings_change_no_hash() {
    let mut db = database();
    db.run(
        r"CREATE TABLE sample AS SELECT
            date '2024-02-03' AS d, timestamp '2024-02-03 04:05:06' AS ts, now() AS tz,
            timetz '04:05:06+02' AS tt, interval '1 year 2 days -03:04:05' AS i,
            0.1::float8 + 0.2 AS f, point(0.1::float8 + 0.2, 1) AS p, '\x00ff'::bytea AS b,
            'Bodø' AS t, 12.5::money AS m, tstzrange(now(), NULL) AS r,
            ARRAY[interval '1 day'] AS a, ROW(1, 'ø')::pair AS c, 'ø=>å'::hstore AS h,
            to_jsonb('ø'::text) AS j, 'calm'::mood AS e, 'mood'::regtype AS rt",
    );
    let hash_all = "SELECT public.scd2_row_hash(s) FROM public.sample s";
    let expected = db.value(hash_all);
    for setting in [
        "TimeZone = 'Asia/Tokyo'",
        "DateStyle = German",
        "IntervalStyle = iso_8601",
        "extra_float_digits = -3",
        "bytea_output = escape",
        "client_encoding = LATIN1",
        "search_path = pg_catalog",
        "quote_all_identifiers = on",
    ] {
        let hash = db.value(&format!("SET {setting}; {hash_all}"));
        assert_eq!(hash, expected, "after SET {setting}");
    }
    assert_eq!(db.value("SHOW IntervalStyle"), "iso_8601");
}

#[test]
fn a_row_can_have_more_than_a_hundred_columns() {
    let numbers: Vec<_> = (1..=300).map(|n| n.to_string()).collect();
    let values: Vec<_> = (1..=300).map(scd2_core::Value::from).collect();
    let hash = hash(&mut database(), &format!("ROW({})", numbers.join(", ")));
    assert_eq!(hash, to_uuid(hash_cells(&values)));
}

#[test]
fn dropped_and_new_empty_columns_change_no_hash() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE t AS SELECT 1 AS a, 'gone' AS b, 'Oslo' AS c;
         ALTER TABLE t DROP b, ADD d date",
    );
    let expected = hash(&mut db, "1, 'Oslo'");
    assert_eq!(db.value("SELECT scd2_row_hash(t) FROM t"), expected);
}

#[test]
fn it_is_immutable_and_parallel_safe() {
    let flags = Database::create().value(
        "SELECT provolatile, proparallel, proisstrict FROM pg_proc WHERE proname = 'scd2_row_hash'",
    );
    assert_eq!(flags, "i|s|f");
}

#[test]
fn a_target_stores_the_hash_of_its_compared_columns_in_table_order() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE source AS SELECT 1 AS id, 'x' AS o, 'y' AS u, 2.50 AS t, now() AS c, true AS f;
         SELECT scd2_apply('target', 'source',
           '{key: id, track: t, fixed: f, overwrite_current: c, overwrite: o, untracked: u}')",
    );
    let stored = "SELECT row_hash = scd2_row_hash(o, t, c, f) FROM target";
    assert_eq!(db.value(stored), "t");
    let hashed_key = db.value(
        "SELECT scd2_apply('hashed', 'source', '{key: id, layout: {version_id: {strategy: hash}}}');
         SELECT version_id = scd2_row_hash(id, valid_from) FROM hashed",
    );
    assert_eq!(hashed_key, "t");
}
