//! A load that is stopped half-way leaves nothing behind, and the next one works.

use super::{AFTER, BEFORE, Background, LOAD, PENDING, everything, history, pending};
use crate::support::{Database, Server, Session};

/// Runs PL/pgSQL at the load's last insert, when its updates are written.
fn at_the_last_insert(session: &mut Session, action: &str) {
    session.run(&format!(
        "CREATE FUNCTION fault() RETURNS trigger LANGUAGE plpgsql AS $$
           BEGIN {action}; RETURN NEW; END $$;
         CREATE TRIGGER fault BEFORE INSERT ON target
           FOR EACH ROW WHEN (NEW.id = 4) EXECUTE FUNCTION fault()"
    ));
}

/// Starts a load that stops at its last insert for as long as the database's session lives.
fn half_written(db: &mut Database) -> Background {
    at_the_last_insert(db, "PERFORM pg_advisory_xact_lock(1)");
    db.run("SELECT pg_advisory_lock(1)");
    Background::blocked(db, LOAD)
}

#[track_caller]
fn assert_recovers(session: &mut Session, before: &[String]) {
    session.run("DROP FUNCTION IF EXISTS fault CASCADE");
    assert_eq!(everything(session), before);
    assert_eq!(session.value(LOAD), "1|1|1");
    assert_eq!(history(session, "target"), AFTER);
    session.run("SELECT scd2_undo('target')");
    assert_eq!(history(session, "target"), BEFORE);
}

#[test]
fn a_cancel() {
    let mut db = pending();
    let before = everything(&mut db);
    let load = half_written(&mut db);
    db.run(&format!("SELECT pg_cancel_backend({})", load.pid));
    let (outcome, mut session) = load.finish();
    assert_eq!(outcome.unwrap_err().sqlstate, "57014");
    assert_recovers(&mut session, &before);
}

#[test]
fn a_statement_timeout() {
    let mut db = pending();
    let before = everything(&mut db);
    at_the_last_insert(&mut db, "PERFORM pg_sleep(3600)");
    let error = db.error(&format!("SET statement_timeout = 200; {LOAD}"));
    assert_eq!(error.sqlstate, "57014");
    assert_recovers(&mut db, &before);
}

#[test]
fn a_terminated_backend() {
    let mut db = pending();
    let before = everything(&mut db);
    let load = half_written(&mut db);
    db.run(&format!("SELECT pg_terminate_backend({})", load.pid));
    load.finish().0.unwrap_err();
    assert_recovers(&mut db, &before);
}

#[test]
fn a_server_that_stops_dead() {
    let server = Server::start(&["fsync=off"]);
    let mut db = server.database();
    db.run(PENDING);
    let before = everything(&mut db);
    let first = "BEGIN; SELECT scd2_apply('fresh', 'source', 'key: id')";
    let mut uncommitted = db.connect();
    uncommitted.run(first);
    let load = half_written(&mut db);
    // A commit flushes the other sessions' log too, so recovery replays their half-done work.
    db.run("COMMENT ON TABLE source IS 'flushed'");
    server.crash();
    load.finish().0.unwrap_err();
    server.restart();
    let mut session = db.connect();
    assert_recovers(&mut session, &before);
    session.run(first);
}

#[test]
fn a_failing_trigger_keeps_its_own_error() {
    let mut db = pending();
    let before = everything(&mut db);
    let raise = "RAISE 'no fours' USING ERRCODE = 'ZZ004', DETAIL = 'why', HINT = 'how'";
    at_the_last_insert(&mut db, raise);
    let error = db.error(LOAD);
    assert_eq!(error.sqlstate, "ZZ004");
    assert_eq!(error.text(), "no fours\nwhy\nhow");
    assert_recovers(&mut db, &before);
}

#[test]
fn a_failing_constraint_is_named() {
    let mut db = pending();
    let before = everything(&mut db);
    db.run("ALTER TABLE target ADD CONSTRAINT no_fours CHECK (id <> 4)");
    let error = db.client.batch_execute(LOAD).unwrap_err();
    assert_eq!(error.as_db_error().unwrap().constraint(), Some("no_fours"));
    db.run("ALTER TABLE target DROP CONSTRAINT no_fours");
    assert_recovers(&mut db, &before);
}

#[test]
fn a_source_that_fails_after_a_column_was_added() {
    let mut db = pending();
    let before = everything(&mut db);
    db.run("CREATE VIEW feed AS SELECT *, 1 / (4 - id) AS w FROM source");
    let error = db.error("SELECT scd2_apply('target', 'feed', 'key: id')");
    assert_eq!(error.sqlstate, "22012");
    assert_recovers(&mut db, &before);
}

#[test]
fn a_rolled_back_transaction_or_savepoint() {
    let mut db = pending();
    let before = everything(&mut db);
    let work = format!(
        r#"{LOAD}; SELECT scd2_erase('target', '{{"id": 2}}'); SELECT scd2_undo('target', 1);
           SELECT scd2_apply('fresh', 'source', 'key: id')"#
    );
    db.run(&format!("BEGIN; {work}; ROLLBACK"));
    db.run(&format!("BEGIN; SAVEPOINT s; {work}; ROLLBACK TO s"));
    assert_recovers(&mut db, &before);
    db.run("COMMIT");
    assert_eq!(db.take_notices().len(), 1, "only that of DROP IF EXISTS");
}

#[test]
fn a_caught_error_leaves_the_session_as_it_was() {
    let mut db = pending();
    let before = everything(&mut db);
    let settings = "SELECT current_setting('search_path'), timestamptz '2024-02-03 04:05+00',
                           interval '1 day', 0.1::float8 + 0.2, '\\x41'::bytea";
    db.run(
        "CREATE VIEW unreadable AS SELECT id, v, 1 / (4 - id) AS w FROM source;
         CREATE VIEW repeated AS SELECT 1 AS id, v FROM source;
         SET TimeZone = 'Asia/Tokyo'; SET DateStyle = German; SET IntervalStyle = iso_8601;
         SET extra_float_digits = 0; SET bytea_output = escape; BEGIN",
    );
    let usual = db.value(settings);
    for call in [
        "scd2_apply('target', 'unreadable')",
        "scd2_apply('fresh', 'unreadable', 'key: id')",
        "scd2_plan('target', 'unreadable')",
        "scd2_apply('fresh', 'repeated', 'key: id')",
        "scd2_apply('target', 'repeated')",
        r#"scd2_erase('target', '{"id": "x"}')"#,
    ] {
        db.run(&format!(
            "DO $$ BEGIN PERFORM {call}; RAISE 'it did not fail';
             EXCEPTION WHEN data_exception OR unique_violation THEN END $$"
        ));
        assert_eq!(db.value(settings), usual, "{call}");
    }
    db.run("COMMIT; RESET ALL");
    assert_eq!(db.take_notices(), [], "Postgres warns of any leak");
    assert_recovers(&mut db, &before);
}

#[test]
fn a_cancel_ends_a_load_of_an_endless_source() {
    let mut db = pending();
    db.run("CREATE VIEW endless AS SELECT generate_series(1, 2000000000) AS id, 'a' AS v");
    let before = everything(&mut db);
    for call in [
        "scd2_apply('fresh', 'endless', 'key: id')",
        "scd2_apply('target', 'endless')",
        "scd2_plan('target', 'endless')",
    ] {
        let load = Background::start(db.connect(), &format!("SELECT {call}"));
        load.wait_until(&mut db, "query ~ 'reading the source, [1-9]'");
        db.run(&format!("SELECT pg_cancel_backend({})", load.pid));
        assert_eq!(load.finish().0.unwrap_err().sqlstate, "57014");
    }
    assert_recovers(&mut db, &before);
}

#[test]
fn a_cancel_is_answered_within_a_batch_of_writes() {
    let mut db = pending();
    // A sequence is not rolled back, so it counts the keys that were decided.
    db.run(
        "CREATE TABLE many AS SELECT generate_series(1, 50000) AS id;
         CREATE SEQUENCE counter;
         CREATE FUNCTION cancel_once() RETURNS trigger LANGUAGE plpgsql AS $$
           BEGIN PERFORM pg_cancel_backend(pg_backend_pid()); RETURN NULL; END $$;
         SELECT scd2_register('big', 'many', '{key: id, layout: {version_id: {sequence: counter}}}');
         CREATE TRIGGER cancel AFTER INSERT ON big EXECUTE FUNCTION cancel_once()",
    );
    assert_eq!(db.error("SELECT scd2_apply('big')").sqlstate, "57014");
    let decided = "SELECT last_value BETWEEN 2 AND 2048, (SELECT count(*) FROM big) FROM counter";
    assert_eq!(db.value(decided), "t|0");
}
