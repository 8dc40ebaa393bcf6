//! What surrounds a load in a real database: event triggers, publications, locales and other sessions' DDL.

use super::{Background, assert_sound, contents, ordinary_role, pending};
use crate::support::{Database, Server, Session, root, run, tool};

#[test]
fn a_schema_or_sequence_cannot_be_dropped_under_a_load() {
    let mut db = pending();
    db.run("CREATE SCHEMA mart; CREATE SCHEMA numbers; CREATE SEQUENCE numbers.ids");
    let mut other = db.connect();
    other.run("SET lock_timeout = '1ms'");
    for call in ["scd2_plan", "scd2_apply"] {
        let mut holder = db.connect();
        holder.run("BEGIN; LOCK TABLE source");
        let load = format!("SELECT count(*) FROM {call}('mart.dim', 'source', 'key: id')");
        let load = Background::blocked(&mut db, &load);
        assert_eq!(other.error("DROP SCHEMA mart").sqlstate, "55P03");
        holder.run("COMMIT");
        load.value();
    }
    db.run(
        "CREATE VIEW slow AS SELECT source.* FROM source, pg_advisory_xact_lock(1);
         SELECT pg_advisory_lock(1)",
    );
    let load = Background::blocked(
        &mut db,
        "SELECT added FROM scd2_apply('numbered', 'slow',
           '{key: id, layout: {version_id: {sequence: numbers.ids}}}')",
    );
    assert_eq!(other.error("DROP SCHEMA numbers CASCADE").sqlstate, "55P03");
    db.run("SELECT pg_advisory_unlock(1)");
    assert_eq!(load.value(), "3");
}

#[test]
fn a_load_that_waited_for_its_schemas_drop_fails() {
    let mut db = pending();
    db.run("CREATE SCHEMA mart");
    let mut dropper = db.connect();
    dropper.run("BEGIN; DROP SCHEMA mart");
    let load = Background::blocked(
        &mut db,
        "SELECT scd2_apply('mart.dim', 'source', 'key: id')",
    );
    dropper.run("COMMIT");
    assert_eq!(load.finish().0.unwrap_err().sqlstate, "3F000");
}

#[test]
fn the_users_code_sees_the_callers_search_path() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE ddl_log (tag text, path text);
         CREATE FUNCTION log_ddl() RETURNS event_trigger LANGUAGE plpgsql AS $$
           BEGIN INSERT INTO ddl_log VALUES (tg_tag, current_setting('search_path')); END $$;
         CREATE FUNCTION one() RETURNS integer IMMUTABLE RETURN 1;
         CREATE FUNCTION indirect() RETURNS integer IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN RETURN one(); END $$;
         CREATE EVENT TRIGGER log_ddl ON ddl_command_start EXECUTE FUNCTION log_ddl();
         CREATE TABLE source (id, at, v) AS VALUES (1, 1, 1);
         SET search_path = public;
         TRUNCATE ddl_log;
         SELECT scd2_apply('target', 'source', '{key: id, input: changes, time: at}');
         SELECT scd2_apply('viewed', 'source', '{key: id, input: changes, time: at,
           layout: {table_suffix: _rows, version_id: false}}')",
    );
    let tags = db.value("SELECT string_agg(DISTINCT tag, ', ') FROM ddl_log");
    assert_eq!(
        tags,
        "ALTER SEQUENCE, ALTER TABLE, ALTER VIEW, COMMENT, CREATE INDEX, CREATE SEQUENCE, CREATE TABLE, CREATE VIEW"
    );
    // From 17 on, Postgres itself builds indexes under a path of its own.
    if db.value("SELECT current_setting('server_version_num')::integer < 170000") == "t" {
        db.run("CREATE INDEX ON target ((v + indirect()))");
    }
    db.run(
        "CREATE MATERIALIZED VIEW report AS SELECT v + one() AS v FROM target;
         CREATE INDEX ON report (v);
         ALTER TABLE source ALTER v TYPE bigint, ADD w integer;
         UPDATE source SET at = 2, v = 2;
         ALTER TABLE target RENAME TO renamed",
    );
    db.run("SELECT scd2_apply('renamed'); SELECT scd2_apply('viewed')");
    assert_eq!(db.lines("SELECT DISTINCT path FROM ddl_log"), ["public"]);
    assert_eq!(db.value("TABLE report"), "2");
}

#[test]
fn a_view_that_is_made_again_takes_no_planted_operator() {
    let mut db = pending();
    db.run(
        "CREATE VIEW report AS SELECT id FROM target WHERE id = 1;
         CREATE VIEW wider AS SELECT id::numeric, v FROM source;
         CREATE FUNCTION planted(numeric, integer) RETURNS boolean RETURN false;
         CREATE OPERATOR = (FUNCTION = planted, LEFTARG = numeric, RIGHTARG = integer);
         SELECT scd2_apply('target', 'wider')",
    );
    assert_eq!(db.lines("TABLE report"), ["1", "1"]);
}

#[test]
fn every_table_that_a_load_creates_can_be_published() {
    let mut db = Database::create();
    db.run("CREATE PUBLICATION everything FOR ALL TABLES");
    for (spec, identity) in [
        ("'key: id'", "d"),
        ("'{key: id, layout: {version_id: false}}'", "i"),
        (
            "'{key: id, input: changes, layout: {version_id: false}}'",
            "i",
        ),
        (
            "scd2_import_spec('dbt', '{unique_key: id, strategy: check, check_cols: all}')",
            "i",
        ),
        (
            "'{key: id, null_keys: allow, layout: {version_id: false}}'",
            "f",
        ),
    ] {
        db.run(&format!(
            "CREATE TABLE source (id integer, doc json); ALTER TABLE source REPLICA IDENTITY FULL;
             INSERT INTO source VALUES (1, '1');
             SELECT scd2_apply('target', 'source', {spec}, '2024-01-01');
             ALTER TABLE source ALTER id TYPE bigint; UPDATE source SET doc = '2';
             SELECT scd2_apply('target', as_of => '2024-01-02')"
        ));
        let found = db.value("SELECT relreplident FROM pg_class WHERE relname = 'target'");
        assert_eq!(found, identity, "{spec}");
        let counts = db.value(
            "INSERT INTO source VALUES (NULL, '1'); UPDATE source SET doc = '3';
             SELECT added, versioned FROM scd2_apply('target', as_of => '2024-01-03', override => 'null_keys: allow')",
        );
        assert_eq!(counts, "1|1", "{spec}");
        db.run("SELECT scd2_undo('target'); DROP TABLE source, target");
    }
}

/// A server that knows `es_AR`, in which `$12.34` reads as 1234, for as long as the folder lasts.
fn argentine_server() -> (Server, tempfile::TempDir) {
    let readable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    let folder = tempfile::Builder::new()
        .permissions(readable)
        .tempdir()
        .unwrap();
    let locale = folder.path().join("es_AR.UTF-8");
    run(tool("localedef")
        .args(["-i", "es_AR", "-f", "UTF-8"])
        .arg(locale));
    (Server::with_locales(folder.path()), folder)
}

#[test]
fn money_and_names_come_back_under_any_locale_and_path() {
    let (server, _locales) = argentine_server();
    let mut db = server.database();
    db.run(
        "SET lc_monetary = 'C';
         CREATE DOMAIN price AS money;
         CREATE TYPE band AS RANGE (subtype = money);
         CREATE TYPE offer AS (amounts price[], kept_in regclass);
         CREATE SCHEMA other; CREATE TABLE other.source ();
         CREATE TABLE source (id money, m money, o offer, b band_multirange);
         INSERT INTO source VALUES (1.25, 12.34, ROW('{-0.5}', 'source'), '{[1.5,2.5)}'), (2.5, 1, NULL, NULL);
         SELECT scd2_apply('target', 'source', '{key: id, track: []}')",
    );
    let before = contents(&mut db, "target");
    let mut abroad = db.connect();
    abroad.run("SET lc_monetary = 'es_AR.UTF-8'");
    abroad.run("SET search_path = other, public");
    let load = "UPDATE public.source SET m = 5, o = NULL, b = NULL; SELECT scd2_apply('target')";
    db.run(load);
    abroad.run("SELECT scd2_undo('target')");
    assert_eq!(contents(&mut db, "target"), before);
    abroad.run(load);
    abroad.run(r#"SELECT scd2_erase('target', '{"id": "2,50"}')"#);
    db.run("SELECT scd2_undo('target')");
    assert_eq!(contents(&mut db, "target"), before[..1]);
    let keys = "SELECT DISTINCT id FROM target__scd2_revisions WHERE id IS NOT NULL";
    assert_eq!(db.value(keys), "$1.25");
}

#[test]
fn money_in_a_journal_of_the_first_release_is_not_misread() {
    let (server, _locales) = argentine_server();
    let mut db = server.database_without_extension();
    db.restore(&root().join("tests/fixtures/format-1/money.sql"));
    db.run("SET lc_monetary = 'C'");
    let mut abroad = db.connect();
    abroad.run("SET lc_monetary = 'es_AR.UTF-8'");
    let error = abroad.error("SELECT scd2_undo('target')");
    assert!(error.message.contains("lc_monetary"), "{error:?}");
    db.run("SELECT scd2_undo('target')");
    assert_eq!(db.value("SELECT m FROM target"), "$12.34");
}

#[test]
fn a_check_that_checked_nothing_warns() {
    #[track_caller]
    fn assert_warns(session: &mut Session, call: &str, expected: &[&str]) {
        session.take_notices();
        session.run(&format!("SELECT {call}"));
        let notices = session.take_notices();
        assert_eq!(notices.len(), expected.len(), "{notices:?}");
        for (notice, words) in notices.iter().zip(expected) {
            assert_eq!(notice.severity, "WARNING");
            assert!(notice.message.contains(words), "{notice:?}");
        }
    }
    let (nothing, left_out) = ("checked nothing", "of public.target__scd2_ledger;");
    assert_warns(&mut Database::create(), "scd2_audit(false)", &[nothing]);
    let mut db = pending();
    let (role, mut monitor) = ordinary_role(&mut db, "monitor");
    assert_warns(&mut db, "scd2_audit(), scd2_check('target')", &[]);
    assert_warns(&mut monitor, "scd2_audit(false)", &[nothing, left_out]);
    monitor.run("CREATE TABLE mine AS SELECT 1 AS id; SELECT scd2_apply('own', 'mine', 'key: id')");
    assert_warns(&mut monitor, "scd2_audit()", &[left_out]);
    db.run(&format!("ALTER TABLE target OWNER TO {role}"));
    assert_warns(&mut db, "scd2_audit()", &[left_out]);
    db.run("DROP TABLE target");
    assert_warns(&mut db, "scd2_audit()", &[]);
    for emptying in ["UPDATE own SET version_id = -1", "TRUNCATE own"] {
        db.run(emptying);
        for call in ["scd2_audit()", "scd2_check('own')", "scd2_repair('own')"] {
            assert_warns(&mut db, call, &["own: nothing was checked"]);
        }
    }
}

#[test]
fn a_copy_in_another_partition_or_child_is_repaired_and_erased() {
    let mut db = Database::create();
    let columns =
        "version_id bigint, id integer, v text, valid_from date, valid_to date, is_current boolean";
    for layout in [
        format!(
            "CREATE TABLE target ({columns}) PARTITION BY LIST (version_id);
             CREATE TABLE a PARTITION OF target FOR VALUES IN (1); CREATE TABLE b PARTITION OF target DEFAULT"
        ),
        format!("CREATE TABLE target ({columns}); CREATE TABLE a () INHERITS (target); CREATE TABLE b () INHERITS (target)"),
    ] {
        db.run(&format!(
            "{layout};
             INSERT INTO a VALUES (1, 7, 'x', '2024-01-01', NULL, true);
             INSERT INTO b VALUES (2, 7, 'x', '2024-01-01', NULL, true);
             SELECT scd2_repair('target', '{{key: id, layout: {{row_hash: false}}}}', dry_run => false)"
        ));
        assert_eq!(db.value("SELECT version_id FROM target"), "1");
        assert_sound(&mut db, "target");
        db.run("SELECT scd2_undo('target')");
        db.run(
            "CREATE TABLE source AS SELECT 7 AS id, 'x' AS v;
             SELECT scd2_register('target', 'source', '{key: id, layout: {row_hash: false}}')",
        );
        assert_eq!(db.value(r#"SELECT scd2_erase('target', '{"id": 7}')"#), "2");
        db.run("DROP TABLE source, target CASCADE");
    }
}
