//! The ways round the slow path, each of which must give what the slow path would.

mod first_loads;
mod links;
mod over_a_connection;

use crate::support::{Database, Session};

/// Has each statement that the session's calls run come back as a notice, with its plan and its counts of rows.
fn explain_statements(session: &mut Session) {
    session.run(
        "LOAD 'auto_explain'; SET auto_explain.log_min_duration = 0; SET auto_explain.log_analyze = on;
         SET auto_explain.log_timing = off; SET auto_explain.log_nested_statements = on;
         SET auto_explain.log_level = notice",
    );
}

/// Those since it was last asked.
fn statements(session: &mut Session) -> String {
    session.take_notices().iter().map(|it| it.text()).collect()
}

fn feed() -> Database {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE feed AS SELECT id, at, 'v' || at AS value FROM generate_series(1, 50) id, generate_series(1, 3) at;
         ANALYZE feed;
         SELECT scd2_apply('dim', 'feed', '{key: id, input: changes, time: at}')",
    );
    db
}

const AGAIN: &str = "SELECT added, versioned, unchanged FROM scd2_apply('dim')";

#[test]
fn a_feed_that_is_sent_again_is_not_looked_up() {
    let mut db = feed();
    db.run("ANALYZE dim");
    explain_statements(&mut db);
    let looks_up = |db: &mut Database| statements(db).contains("LATERAL (SELECT t.");
    assert_eq!(db.value(AGAIN), "0|0|150");
    assert!(!looks_up(&mut db));
    db.run("INSERT INTO feed VALUES (7, 4, 'new')");
    assert_eq!(db.value(AGAIN), "0|1|150");
    assert!(looks_up(&mut db));
}

#[test]
fn a_feed_that_is_sent_again_restores_versions_that_were_deleted_by_hand() {
    let mut db = feed();
    db.run("DELETE FROM dim WHERE id = 1 OR (id = 2 AND at = 3); ANALYZE dim");
    db.run(AGAIN);
    assert_eq!(
        db.value("SELECT count(*), count(*) FILTER (WHERE is_current) FROM dim"),
        "150|50"
    );
}

#[test]
fn a_repeated_row_still_clashes_with_another_of_its_instant() {
    let mut db = feed();
    db.run("INSERT INTO feed VALUES (7, 2, 'other'); ANALYZE dim");
    assert_eq!(db.try_rows(AGAIN).unwrap_err().sqlstate, "23505");
}

#[test]
fn rows_inserted_in_bulk_meet_constraints_indexes_and_privileges() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE source AS SELECT 1 AS id, 'Oslo' AS city;
         SELECT scd2_apply('dim', 'source', 'key: id', as_of => '2024-01-01');
         ALTER TABLE dim ADD gone int; ALTER TABLE dim DROP gone;
         ALTER TABLE dim ADD CONSTRAINT short CHECK (length(city) < 7), ALTER city SET NOT NULL;
         CREATE UNIQUE INDEX one_each ON dim (lower(city)) WHERE is_current",
    );
    for (city, sqlstate, named) in [
        ("'Trondheim'", "23514", "short"),
        ("NULL", "23502", "city"),
        ("'OSLO'", "23505", "one_each"),
    ] {
        let load = format!("INSERT INTO source VALUES (2, {city}); SELECT scd2_apply('dim')");
        let refusal = db.try_rows(&load).unwrap_err();
        assert_eq!(refusal.sqlstate, sqlstate);
        assert!(refusal.text().contains(named), "{}", refusal.text());
    }
    db.run("INSERT INTO source VALUES (2, 'Bergen'); SELECT scd2_apply('dim')");
    db.run("CREATE EXTENSION amcheck");
    let checked = "SELECT count(*) FROM pg_index, bt_index_check(indexrelid, true) WHERE indrelid = 'dim'::regclass";
    assert_eq!(db.value(checked), "3");

    let owner = format!("{}_owner", db.name());
    db.run(&format!(
        "CREATE ROLE {owner}; GRANT CREATE ON SCHEMA public TO {owner}; GRANT SELECT ON source TO {owner};
         SET ROLE {owner}; SELECT scd2_apply('own', 'source', 'key: id'); REVOKE INSERT ON own FROM {owner};
         RESET ROLE; INSERT INTO source VALUES (3, 'Lima'); SET ROLE {owner}"
    ));
    assert_eq!(
        db.try_rows("SELECT scd2_apply('own')")
            .unwrap_err()
            .sqlstate,
        "42501"
    );
    db.run("RESET ROLE");
}
