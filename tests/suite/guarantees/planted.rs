//! Objects on `search_path`, or under a companion's name, are neither run nor trusted.

use super::{AFTER, LOAD, PENDING, contents, history, ordinary_role, pending};
use crate::support::Database;

/// Puts a failing twin of every operator, function, type and catalog that scd2 might name in `trap`.
const TRAPS: &str = r#"
    CREATE SCHEMA trap;
    DO $do$
    DECLARE
        it record;
        body text := 'LANGUAGE plpgsql AS $$ BEGIN RAISE ''a planted object ran''; END $$';
    BEGIN
        FOR it IN
            SELECT oid, oprname, oprleft::regtype AS a, oprright::regtype AS b FROM pg_operator
            WHERE oprname IN ('=', '<>', '<', '<=', '>', '>=', '-', '?') AND oprleft <> 0
              AND oprleft::regtype::text ~ '^(integer|bigint|text|name|oid|tid|boolean|jsonb|timestamp with)'
              AND oprright = oprleft
        LOOP
            EXECUTE format('CREATE FUNCTION trap.f%s(%s, %s) RETURNS boolean %s', it.oid, it.a, it.b, body);
            EXECUTE format('CREATE OPERATOR trap.%s (FUNCTION = trap.f%s, LEFTARG = %s, RIGHTARG = %s)',
                           it.oprname, it.oid, it.a, it.b);
        END LOOP;
        FOR it IN
            SELECT unnest(ARRAY['unnest(integer[])', 'unnest(text[])', 'unnest(bigint[])', 'max(bigint)',
                'nextval(regclass)', 'setval(integer, integer)', 'hashtext(text)', 'clock_timestamp()',
                'pg_advisory_xact_lock(integer, integer)', 'pg_get_serial_sequence(text, text)',
                'has_any_column_privilege(oid, text)', 'to_regclass(text)', 'length(text)', 'lead(integer)',
                'pg_get_viewdef(oid)']) AS signature
        LOOP
            EXECUTE format('CREATE FUNCTION trap.%s RETURNS text %s', it.signature, body);
        END LOOP;
        FOR it IN SELECT unnest(ARRAY['text', 'uuid', 'jsonb', 'oid', 'int8', 'timestamptz', 'regclass']) AS name LOOP
            EXECUTE format('CREATE TYPE trap.%I AS (); CREATE TYPE pg_temp.%1$I AS ()', it.name);
        END LOOP;
        FOR it IN SELECT unnest(ARRAY['pg_class', 'pg_index', 'pg_trigger', 'pg_rewrite', 'pg_sequence']) AS name LOOP
            EXECUTE format('CREATE TABLE trap.%I (); CREATE TEMP TABLE %1$I ()', it.name);
        END LOOP;
    END $do$"#;

#[test]
fn nothing_on_the_search_path_is_run() {
    let mut db = pending();
    db.run(
        "CREATE TABLE events (id, at, boss, tags) AS VALUES (1, 1, 1, '{a}'::text[]), (1, 2, 1, '{b}');
         CREATE VIEW wider AS SELECT id::bigint, v, NULL::integer AS w FROM source;
         CREATE VIEW report AS SELECT id FROM target WHERE id = 1",
    );
    let mut victim = db.connect();
    victim.run(TRAPS);
    victim.run("SET search_path = pg_temp, trap, public, pg_catalog");
    assert_eq!(victim.error("SELECT 1 = 1").message, "a planted object ran");
    assert_eq!(victim.value(LOAD), "1|1|1");
    victim.run(
        r#"SELECT scd2_undo('target');
           SELECT scd2_history('target', '{"id": 1}'), scd2_changes('target', 2);
           SELECT scd2_plan('target', 'wider');
           SELECT scd2_apply('target', 'wider');
           SELECT scd2_repair('target', dry_run => false);
           SELECT scd2_apply('public.fed', 'events',
             '{key: id, input: changes, time: at, watermark: at, parent: {column: p, key: boss}, readers: true}');
           SELECT fed_known_at(now() + interval '1 day');
           SELECT scd2_apply('fed');
           SELECT scd2_erase('fed', '{"id": 1}');
           SELECT scd2_apply('public.viewed', 'events', '{key: id, input: changes, time: at,
             layout: {table_suffix: _rows, version_id: false, is_current: false, row_hash: false}}');
           SELECT scd2_apply('viewed');
           SELECT scd2_audit(); TABLE scd2_loads; TABLE scd2_dimensions"#,
    );
    assert_eq!(history(&mut db, "target"), AFTER);
}

#[test]
fn a_temporary_table_does_not_stand_in_for_a_remembered_source_or_a_companion() {
    let mut db = pending();
    db.run(
        "CREATE TEMP TABLE source AS SELECT 9 AS id, 'x' AS v;
         CREATE TEMP TABLE target__scd2_ledger AS TABLE target__scd2_ledger;
         CREATE TEMP TABLE target__scd2_revisions (LIKE target__scd2_revisions);
         UPDATE pg_temp.target__scd2_ledger SET source = 'pg_temp.source'",
    );
    assert_eq!(db.value(LOAD), "1|1|1");
    assert_eq!(contents(&mut db, "pg_temp.target__scd2_revisions"), [""; 0]);
    assert_eq!(db.lines("TABLE scd2_dimensions").len(), 1);
}

#[test]
fn another_roles_table_under_a_companions_name_gets_no_data() {
    let mut db = Database::create();
    let (_, mut owner) = ordinary_role(&mut db, "owner");
    let (_, mut other) = ordinary_role(&mut db, "other");
    owner.run(&format!("{PENDING}; CREATE TABLE copy AS TABLE target"));
    other.run(
        "CREATE TABLE mine AS SELECT 1 AS id; SELECT scd2_apply('theirs', 'mine', 'key: id');
         CREATE TABLE copy__scd2_ledger AS TABLE theirs__scd2_ledger;
         CREATE TABLE unrelated__scd2_ledger AS TABLE theirs__scd2_ledger;
         UPDATE copy__scd2_ledger SET target = 'copy';
         UPDATE unrelated__scd2_ledger SET target = 'target';
         CREATE TABLE fresh__scd2_revisions (LIKE theirs__scd2_revisions);
         GRANT ALL ON copy__scd2_ledger, fresh__scd2_revisions TO PUBLIC",
    );
    for session in [&mut owner, &mut *db] {
        let error = session.error("SELECT scd2_apply('copy', 'source', 'key: id')");
        assert!(error.message.contains("belongs to"), "{error:?}");
    }
    owner.run("SELECT scd2_apply('fresh', 'source', 'key: id'); SELECT scd2_undo('fresh')");
    assert_eq!(contents(&mut db, "fresh__scd2_revisions"), [""; 0]);
    let listed = db.lines("SELECT target, source FROM scd2_dimensions");
    assert_eq!(listed, ["target|public.source", "theirs|public.mine"]);
}

#[test]
fn a_companion_that_was_tampered_with_is_refused() {
    let mut db = pending();
    db.run(
        "CREATE FUNCTION ran() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'ran'; END $$",
    );
    for companion in ["target__scd2_ledger", "target__scd2_revisions"] {
        for tampering in [
            "CREATE TRIGGER t BEFORE INSERT OR UPDATE ON # EXECUTE FUNCTION ran()",
            "CREATE RULE r AS ON INSERT TO # DO INSTEAD NOTHING",
            "CREATE TABLE child () INHERITS (#)",
            "ALTER TABLE # RENAME TO moved; CREATE VIEW # AS TABLE moved",
        ] {
            let tampering = tampering.replace('#', companion);
            let error = db.error(&format!("{tampering}; {LOAD}"));
            assert_eq!(error.sqlstate, "42501", "{tampering}: {error:?}");
        }
    }
    for tampering in [
        "UPDATE target__scd2_ledger SET state = '{'",
        "UPDATE target__scd2_ledger SET format = 4",
        "DELETE FROM target__scd2_ledger",
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; DELETE FROM target__scd2_ledger",
        "UPDATE target__scd2_ledger SET slot = '7'",
        "DELETE FROM target__scd2_revisions WHERE id = 2",
        "DELETE FROM target__scd2_revisions",
        "DROP TABLE target__scd2_revisions",
    ] {
        let error = db.error(&format!("{tampering}; SELECT scd2_undo('target')"));
        assert_eq!(error.sqlstate, "42501", "{tampering}: {error:?}");
    }
}

#[test]
fn a_superusers_audit_runs_an_owners_code_only_as_that_owner() {
    let mut db = Database::create();
    let (role, mut owner) = ordinary_role(&mut db, "owner");
    owner.run(PENDING);
    // The planner evaluates the constant parts of these for any query of the table. It may pass over a new
    // index while another test has a transaction open, but never over statistics.
    owner.run(
        "CREATE FUNCTION witness() RETURNS integer IMMUTABLE LANGUAGE plpgsql AS $$
           BEGIN RAISE NOTICE '%', current_user; RETURN 0; END $$;
         CREATE INDEX ON target ((id + witness()));
         CREATE INDEX ON target__scd2_ledger ((load_id + witness()));
         CREATE STATISTICS of_target ON (id + witness()) FROM target;
         CREATE STATISTICS of_ledger ON (load_id + witness()) FROM target__scd2_ledger",
    );
    for rows in ["scd2_dimensions", "scd2_loads", "scd2_audit()"] {
        let mut superuser = db.connect();
        let target = superuser.value(&format!("SELECT target FROM {rows}"));
        assert_eq!(target, "target");
        let mut users: Vec<_> = superuser.take_notices();
        users.dedup();
        let users: Vec<_> = users.iter().map(|notice| &notice.message).collect();
        assert_eq!(users, [&role], "{rows}");
        assert_eq!(superuser.value("SELECT current_user = session_user"), "t");
    }
    owner.run("REVOKE ALL ON target__scd2_ledger FROM current_user");
    db.run("TABLE scd2_loads");
}

#[test]
fn installing_neither_runs_nor_adopts_what_is_in_the_schema() {
    let mut db = Database::without_extension();
    let (role, mut owner) = ordinary_role(&mut db, "owner");
    let name = db.name().to_owned();
    db.run(&format!("GRANT CREATE ON DATABASE {name} TO {role}"));
    for existing in [
        "CREATE VIEW scd2_loads AS SELECT 1",
        "CREATE FUNCTION scd2_loads() RETURNS integer RETURN 1",
        "CREATE FUNCTION scd2_loads(a integer = 1) RETURNS integer RETURN 1",
    ] {
        let error = owner.error(&format!("{existing}; CREATE EXTENSION scd2"));
        assert!(error.message.contains("scd2_loads"), "{error:?}");
    }
    owner.run(
        "CREATE DOMAIN public.text AS integer; CREATE DOMAIN pg_temp.jsonb AS integer;
         SET search_path = public, pg_catalog; CREATE EXTENSION scd2",
    );
    let users = "SELECT count(*) FROM pg_depend JOIN pg_type ON pg_type.oid = refobjid
                 WHERE typtype = 'd' AND typowner = current_user::regrole AND deptype = 'n'";
    assert_eq!(owner.value(users), "0");
}

#[test]
fn a_table_that_is_retyped_in_mid_load_is_not_misread() {
    let mut db = pending();
    db.run(
        "CREATE TABLE second AS SELECT 'a' AS id, 1 AS at;
         CREATE FUNCTION meddle(statement text) RETURNS boolean LANGUAGE plpgsql AS $$
           BEGIN EXECUTE statement; RETURN true; END $$",
    );
    let retype = |table, column| format!("ALTER TABLE {table} ALTER {column} TYPE integer USING 7");
    let sightings = "NULL, '{key: id, input: sightings, time: at,
        sources: [{name: feed}, {name: second}], layout: {valid_from: at}}'";
    for (statement, row, call) in [
        (
            retype("target", "v"),
            "1 AS id, 'z' AS v",
            "'target', 'feed'",
        ),
        (
            retype("fresh", "v"),
            "1 AS id, 'z' AS v",
            "'fresh', 'feed', 'key: id'",
        ),
        (
            retype("second", "id"),
            "'z' AS id, 1 AS at",
            &format!("'seen', {sightings}"),
        ),
    ] {
        let error = db.error(&format!(
            "CREATE VIEW feed AS SELECT {row} WHERE meddle('{statement}');
             SELECT scd2_apply({call})"
        ));
        assert_eq!(error.sqlstate, "42804", "{statement}: {error:?}");
    }
}

#[test]
fn a_row_type_that_changes_between_calls_is_not_misread() {
    let mut db = Database::create();
    db.run(
        "CREATE TYPE pair AS (a text, b text);
         CREATE FUNCTION made(a text, b text) RETURNS pair LANGUAGE plpgsql AS $$
           DECLARE made pair;
           BEGIN EXECUTE format('SELECT %L, %L', a, b) INTO made; RETURN made; END $$;
         CREATE FUNCTION retyped() RETURNS pair LANGUAGE plpgsql AS $$
           BEGIN ALTER TYPE pair ALTER ATTRIBUTE a TYPE integer; RETURN made('2000000000', 'b'); END $$",
    );
    let hashes = db.lines(
        "SELECT scd2_row_hash(CASE i WHEN 1 THEN made('a', 'b') ELSE retyped() END)
         FROM generate_series(1, 2) i",
    );
    assert_eq!(hashes[1], db.value("SELECT scd2_row_hash(2000000000, 'b')"));
}
