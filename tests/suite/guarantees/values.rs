//! Values that Postgres tests, casts or reads in a way of their own.

use super::assert_sound;
use crate::support::Database;

#[test]
fn a_null_key_is_not_a_composite_of_nulls() {
    let mut db = Database::create();
    db.run("CREATE TYPE code AS (region text, number integer); CREATE DOMAIN coded AS code");
    for (ty, hollow) in [
        ("code", "ROW(NULL, NULL)::code"),
        ("coded", "ROW(NULL, NULL)::coded"),
        ("code[]", "ARRAY[ROW(NULL, NULL)::code]"),
    ] {
        db.run(&format!(
            "CREATE TABLE source (id {ty}, city text, boss {ty});
             INSERT INTO source VALUES ({hollow}, 'Oslo', NULL);
             SELECT scd2_apply('target', 'source', '{{key: id, null_keys: allow, parent: {{column: p, key: boss}}}}');
             INSERT INTO source VALUES (NULL, 'Bergen', {hollow});
             SELECT scd2_apply('target')"
        ));
        let versions = "SELECT city, p, is_current FROM target ORDER BY version_id";
        assert_eq!(db.lines(versions), ["Oslo|NULL|t", "Bergen|1|t"], "{ty}");
        assert_sound(&mut db, "target");
        assert_eq!(
            db.value(r#"SELECT scd2_erase('target', '{"id": null}')"#),
            "1"
        );
        assert_eq!(db.lines(versions), ["Oslo|NULL|t"], "{ty}");
        db.run("DROP TABLE source, target");
    }
}

#[test]
fn ids_made_from_text_cast_the_key() {
    let mut db = Database::create();
    db.run(
        "CREATE TYPE size AS ENUM ('small');
         CREATE FUNCTION abbreviated(size) RETURNS varchar RETURN 'S';
         CREATE CAST (size AS varchar) WITH FUNCTION abbreviated",
    );
    for key in [
        "inet '192.0.2.1'",
        "inet '::1'",
        "cidr '192.0.2.0/24'",
        "true",
        "'a'::char(3)",
        "name 'a'",
        "'{192.0.2.1}'::inet[]",
        "size 'small'",
    ] {
        let same = db.value(&format!(
            "CREATE TABLE source AS SELECT {key} AS id, 1 AS n, timestamp '2024-01-01' AS seen;
             SELECT scd2_apply('snapshot', 'source',
               scd2_import_spec('dbt', '{{unique_key: id, strategy: timestamp, updated_at: seen}}'));
             SELECT scd2_apply('pair', 'source', '{{key: [id, n], layout: {{version_id: {{strategy: natural}}}}}}');
             CREATE TABLE single AS SELECT version_id, id, n, seen, valid_from, valid_to FROM pair WHERE false;
             SELECT scd2_apply('single', 'source', '{{key: id, layout: {{version_id: {{strategy: natural}}}}}}');
             SELECT dbt_scd_id = md5(s.id::varchar || '|' || s.seen::varchar),
                    pair.version_id = s.id::varchar || '|1', single.version_id = s.id::varchar
             FROM snapshot s, pair, single"
        ));
        assert_eq!(same, "t|t|t", "{key}");
        db.run("DROP TABLE source, snapshot, pair, single");
    }
}

#[test]
fn a_key_keeps_the_natural_id_that_the_first_release_gave_it() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE source AS SELECT inet '192.0.2.1' AS id, 1 AS n, 1 AS v;
         SELECT scd2_apply('target', 'source', '{key: [id, n], layout: {version_id: {strategy: natural}}}');
         UPDATE target SET version_id = '192.0.2.1|1'; UPDATE source SET v = 2;
         SELECT scd2_apply('target')",
    );
    assert_eq!(
        db.lines("SELECT version_id FROM target"),
        ["192.0.2.1|1"; 2]
    );
}

#[test]
fn a_zone_in_a_literal_is_read_as_postgres_reads_it_or_refused() {
    let mut db = Database::create();
    db.run("CREATE TABLE source AS SELECT 1 AS id");
    let mut read = Vec::new();
    for zone in
        db.lines("SELECT abbrev FROM pg_timezone_abbrevs UNION VALUES ('cet'), ('Europe/Berlin')")
    {
        for time in ["2024-07-01 12:00", "1945-07-01 12:00", "1900-01-01 12:00"] {
            let literal = format!("'{time} {zone}'");
            match db.try_rows(&format!(
                "SELECT valid_from::timestamptz = {literal} FROM scd2_plan('target', 'source', 'key: id', {literal})"
            )) {
                Ok(rows) => {
                    assert_eq!(rows, [[Some("t".to_owned())]], "{literal}");
                    read.push(zone.clone());
                }
                Err(error) => assert_eq!(error.sqlstate, "22P02", "{literal}"),
            }
        }
    }
    for zone in [
        "CET",
        "cet",
        "EET",
        "MET",
        "WET",
        "EST",
        "UTC",
        "Europe/Berlin",
    ] {
        assert!(read.iter().any(|it| it == zone), "{zone} was refused");
    }
    // As in SET TIME ZONE, here the name is a zone, and has summer time.
    let start = "SELECT valid_from FROM scd2_plan('target', 'source', '{key: id, time_zone: CET}', '2024-07-01 12:00')";
    assert_eq!(db.value(start), "2024-07-01 12:00:00+02");
}
