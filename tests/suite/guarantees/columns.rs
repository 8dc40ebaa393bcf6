//! The columns and types of real tables.

use super::{assert_sound, contents};
use crate::support::{Database, Session};

/// Loads `source`, then `change`d, once as versions and once in place. The open versions must equal
/// the source, a repeat must write nothing, and undo must restore every row.
#[track_caller]
fn round_trip(db: &mut Session, columns: &str, change: &str) {
    let targets = [("versions", ""), ("in_place", ", track: []")];
    let mut before = Vec::new();
    for (target, role) in targets {
        db.run(&format!(
            "SELECT scd2_apply('{target}', 'source', '{{key: id{role}}}')"
        ));
        before.push(contents(db, target));
    }
    db.run(change);
    for ((target, _), before) in targets.into_iter().zip(before) {
        let planned = db.value(&format!("SELECT count(*) FROM scd2_plan('{target}')"));
        let edits = format!("SELECT added + versioned + updated FROM scd2_apply('{target}')");
        assert_ne!(planned, "0");
        assert_eq!([db.value(&edits), db.value(&edits)], [&planned, "0"]);
        let open = format!("(SELECT {columns} FROM {target} WHERE valid_to IS NULL)");
        let source = format!("(SELECT {columns} FROM source)");
        assert!(contents(db, &open) == contents(db, &source), "{target}");
        assert_sound(db, target);
        db.run(&format!("SELECT scd2_undo('{target}')"));
        assert!(contents(db, target) == before, "undo of {target}");
    }
}

#[test]
fn a_thousand_columns() {
    let mut db = Database::create();
    let list = |each: fn(u32) -> String| (1..=1000).map(each).collect::<Vec<_>>().join(", ");
    db.run(&format!(
        "CREATE TABLE source AS SELECT id, {} FROM generate_series(1, 3) id",
        list(|n| format!("{n} AS c{n}"))
    ));
    let change = format!("UPDATE source SET {}", list(|n| format!("c{n} = -{n}")));
    round_trip(&mut db, &list(|n| format!("c{n}")), &change);
}

#[test]
fn large_toasted_values() {
    let mut db = Database::create();
    db.run(
        "SET maintenance_work_mem = '1MB';
         CREATE TABLE source AS
           SELECT id, repeat('packed', 400000) AS packed, noise, ARRAY[noise] AS list, to_jsonb(noise) AS doc
           FROM generate_series(1, 2) id,
                (SELECT string_agg(md5(i::text), '') FROM generate_series(1, 10000) i) AS n (noise)",
    );
    let columns = "id, md5(packed) AS a, md5(noise) AS b, md5(list[1]) AS c, md5(doc::text) AS d";
    let change =
        "UPDATE source SET packed = packed || '.', noise = noise || '.', list[1] = noise || id";
    round_trip(&mut db, columns, change);
}

#[test]
fn domains_enums_arrays_composites_and_types_with_no_equality() {
    let mut db = Database::create();
    db.run(
        r#"CREATE SCHEMA types; CREATE EXTENSION hstore SCHEMA types;
           CREATE TYPE types.mood AS ENUM ('low', 'high');
           CREATE DOMAIN types.code AS varchar(3) CHECK (VALUE <> '');
           CREATE DOMAIN types.moods AS types.mood[];
           CREATE TYPE types.spot AS (name types.code, at timestamptz, moods types.mood[]);
           CREATE TABLE source (
             id types.code, mood types.mood, moods types.moods, grid float8[], codes types.code[],
             spot types.spot, spots types.spot[], place point, boxes box[], doc json, pairs types.hstore,
             span tstzrange, spans int4multirange, wait interval, price money, bits varbit, raw bytea,
             letter "char", padded char(3), words tsvector, class regclass, nets inet[]);
           INSERT INTO source VALUES
             ('a', 'low', '{low,NULL}', '[0:1][2:3]={{0.1,NaN},{-0,1e-300}}', '{a,b}',
              '(x,2024-01-02 03:04+05,{low})', '{"(,,)",NULL}', '(0.1,0.2)', '{(1,1),(0,0);(2,2),(0,0)}',
              '{"b": 1,  "a": [1.50]}', 'k=>NULL', '[2024-02-03,)', '{[1,3),[5,7)}', '-1 day 02:00', 1.25,
              '101', '\x00ff', 'x', 'p', 'a:1', 'source', '{10.0.0.0/8}'),
             ('b', 'high', '{}', '{}', '{NULL}', '(,,)', '{}', NULL, NULL, 'null', '', 'empty', '{}',
              NULL, NULL, '', '', NULL, '', '', NULL, NULL);
           SET DateStyle = 'SQL, DMY'; SET TimeZone = 'Asia/Kolkata'; SET IntervalStyle = sql_standard"#,
    );
    let columns = db.value(
        "SELECT string_agg(attname, ', ') FROM pg_attribute
         WHERE attrelid = 'source'::regclass AND attnum > 0",
    );
    let swap = "UPDATE source SET id = translate(id, 'ab', 'ba')";
    round_trip(&mut db, &columns, swap);
}

#[test]
fn keys_that_are_enums_arrays_or_composites() {
    let mut db = Database::create();
    db.run("CREATE TYPE mood AS ENUM ('low', 'high'); CREATE TYPE pair AS (a integer, b text)");
    for (ty, keys) in [
        ("mood", "('low'), ('high')"),
        ("varchar[]", "('{a,NULL}'), ('{}')"),
        ("pair", "('(1,)'), ('(1,b)'), ('(,)')"),
        ("jsonb", "('{\"a\": 1}'), ('null')"),
        ("interval", "('1 day'), ('1 hour')"),
    ] {
        db.run(&format!(
            "CREATE TABLE source (id {ty}, v integer DEFAULT 0); INSERT INTO source VALUES {keys}"
        ));
        round_trip(&mut db, "id, v", "UPDATE source SET v = 1");
        db.run("DROP TABLE source, versions, in_place");
    }
}

#[test]
fn a_domains_constraint_holds_from_the_first_load() {
    let mut db = Database::create();
    // An outer join can put NULL in a column whose domain forbids it.
    db.run(
        "CREATE DOMAIN needed AS text NOT NULL; CREATE TABLE names (id integer, name needed);
         CREATE VIEW source AS SELECT * FROM (SELECT 1 AS id) keys LEFT JOIN names USING (id)",
    );
    let error = db.error("SELECT scd2_apply('target', 'source', 'key: id')");
    assert_eq!(error.sqlstate, "23502");
}

#[test]
fn dropped_generated_and_identity_columns() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE source (gone text, id integer GENERATED ALWAYS AS IDENTITY, v text,
           size integer GENERATED ALWAYS AS (length(v)) STORED);
         ALTER TABLE source DROP gone; INSERT INTO source (v) VALUES ('a'), ('b')",
    );
    for target in ["versions", "in_place"] {
        db.run(&format!(
            "CREATE TABLE {target} (version_id bigint GENERATED ALWAYS AS IDENTITY, gone text,
               loud text GENERATED ALWAYS AS (upper(v)) STORED, v text, size integer, id integer,
               serial integer GENERATED ALWAYS AS IDENTITY, note text DEFAULT 'none',
               valid_from timestamptz, valid_to timestamptz, is_current boolean, row_hash uuid);
             ALTER TABLE {target} DROP gone"
        ));
    }
    round_trip(&mut db, "id, v, size", "UPDATE source SET v = v || v");
    let rows = db.lines("SELECT version_id, loud, serial, note FROM versions ORDER BY 1");
    assert_eq!(rows, ["1|A|1|none", "2|B|2|none"]);
    let next = "INSERT INTO versions DEFAULT VALUES RETURNING version_id";
    assert_eq!(db.value(next), "5");
}

/// `Ann` and `ANN` are one key in a column of this type.
fn assert_keys_ignore_case(db: &mut Session, ty: &str) {
    db.run(&format!(
        "CREATE TABLE source (id {ty}, v text); INSERT INTO source VALUES ('Ann', 'a'), ('bob', 'a');
         SELECT scd2_apply('target', 'source', '{{key: id, missing: close}}');
         CREATE VIEW plain AS SELECT upper(id::text COLLATE \"C\") AS id, v FROM source"
    ));
    let load = "SELECT added, versioned, closed FROM scd2_apply('target', 'plain')";
    assert_eq!(db.value(load), "0|0|0");
    db.run("UPDATE source SET v = 'b' WHERE id = 'Ann'");
    assert_eq!(db.value(load), "0|1|0");
    assert_sound(db, "target");
    let erased = db.value(r#"SELECT scd2_erase('target', '{"id": "aNN"}')"#);
    assert_eq!(erased, "2");
    let revisions = contents(db, "target__scd2_revisions")
        .concat()
        .to_lowercase();
    assert!(revisions.contains("bob") && !revisions.contains("ann"));
    let error = db.error(&format!("INSERT INTO source VALUES ('BOB', 'c'); {load}"));
    assert_eq!(error.sqlstate, "23505");
}

#[test]
fn a_citext_key_whose_schema_is_off_the_search_path() {
    let mut db = Database::create();
    db.run("CREATE SCHEMA types; CREATE EXTENSION citext SCHEMA types");
    assert_keys_ignore_case(&mut db, "types.citext");
}

#[test]
#[cfg_attr(not(has = "icu"), ignore = "this Postgres was built without ICU")]
fn a_key_with_a_nondeterministic_icu_collation() {
    let mut db = Database::create();
    db.run(
        "CREATE COLLATION caseless
           (provider = icu, locale = 'und-u-ks-level2', deterministic = false)",
    );
    // The load from a view of plain text widens the column, which must keep its collation.
    assert_keys_ignore_case(&mut db, "varchar(3) COLLATE caseless");
}

#[test]
fn json_that_jsonb_cannot_hold_is_planned_as_text() {
    let mut db = Database::create();
    db.run(
        r#"CREATE TABLE source (id, doc) AS VALUES (1, '{"a": "\u0000"}'::json), (2, '[1e999999]')"#,
    );
    let change = r#"UPDATE source SET doc = '{"a": 1}'"#;
    round_trip(&mut db, "id, doc", change);
    assert_eq!(
        db.lines(
            "SELECT changes #>> '{doc, 0}', changes #> '{doc, 1, a}' FROM scd2_plan('versions')"
        ),
        [r#"{"a": "\u0000"}|1"#, "[1e999999]|1"]
    );
}

#[test]
fn the_row_hash_in_an_index_a_generated_column_and_a_parallel_plan() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE source AS SELECT id, id::text AS v, to_timestamp(id) AS at
           FROM generate_series(1, 5000) id;
         ALTER TABLE source ADD hash uuid GENERATED ALWAYS AS (scd2_row_hash(v, at)) STORED;
         CREATE INDEX by_hash ON source (scd2_row_hash(v)); ANALYZE source;
         SET TimeZone = 'Asia/Tokyo'",
    );
    let lookup = "SELECT id FROM source WHERE scd2_row_hash(v) = scd2_row_hash('7')";
    let plan = db.lines(&format!("EXPLAIN {lookup}")).concat();
    assert!(plan.contains("by_hash"), "{plan}");
    assert_eq!(db.value(lookup), "7");

    db.run(
        "SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
         SET min_parallel_table_scan_size = 0; SET parallel_leader_participation = off",
    );
    let agreeing = "SELECT count(*) FROM source WHERE hash = scd2_row_hash(v, at)";
    let plan = db.lines(&format!("EXPLAIN {agreeing}")).concat();
    assert!(plan.contains("Parallel Seq Scan"), "{plan}");
    assert_eq!(db.value(agreeing), "5000");
    let change = "UPDATE source SET v = 'new' WHERE id % 2 = 0";
    round_trip(&mut db, "id, v, at, hash", change);
}
