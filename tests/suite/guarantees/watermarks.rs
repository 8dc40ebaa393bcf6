//! A watermark loses no row in silence, whichever way the source is read.

use super::ordinary_role;
use crate::support::{Database, Server, Session, Shell};

const SPEC: &str = "{key: id, input: changes, time: at, watermark: seq, ignore: seq}";
const LANDING: &str = "
    CREATE TABLE landing (id integer, at integer DEFAULT 1, seq integer);
    INSERT INTO landing (id, seq) VALUES (1, 10)";
const KEYS: &str = "SELECT string_agg(id::text, ' ' ORDER BY id) FROM target";

fn land(session: &mut Session, id: u32, seq: u32) {
    session.run(&format!(
        "INSERT INTO landing (id, seq) VALUES ({id}, {seq})"
    ));
}

fn apply() -> String {
    format!("SELECT late FROM scd2_apply('target', 'landing', '{SPEC}')")
}

/// Has a row commit after loads that read higher ones. `load` loads `landing`, and gives the target's keys.
fn outwaits_a_writer(source: &mut Database, mut load: impl FnMut() -> String) {
    assert_eq!(load(), "1");
    let mut slow = source.connect();
    slow.run("BEGIN");
    land(&mut slow, 2, 11);
    land(source, 3, 12);
    assert_eq!(load(), "1 3");
    land(source, 4, 13);
    assert_eq!(load(), "1 3 4");
    slow.run("COMMIT");
    assert_eq!(load(), "1 2 3 4");

    // With no writer left the mark moves on, so a row from below it is not read.
    load();
    load();
    land(source, 5, 12);
    land(source, 6, 13);
    assert_eq!(load(), "1 2 3 4 6");
}

#[test]
fn a_row_of_an_open_transaction_is_read_once_it_commits() {
    let mut db = Database::create();
    db.run(LANDING);
    let mut loader = db.connect();
    outwaits_a_writer(&mut db, || {
        assert_eq!(loader.value(&apply()), "0");
        loader.value(KEYS)
    });
}

#[test]
fn a_role_with_no_special_rights_sees_another_roles_transaction() {
    let mut db = Database::create();
    let (role, mut loader) = ordinary_role(&mut db, "loader");
    db.run(&format!("{LANDING}; GRANT SELECT ON landing TO {role}"));
    outwaits_a_writer(&mut db, || {
        loader.run(&apply());
        loader.value(KEYS)
    });
}

#[test]
fn the_command_waits_for_an_open_transaction() {
    let mut db = Database::without_extension();
    let (role, mut loader) = ordinary_role(&mut db, "loader");
    db.run(&format!("{LANDING}; GRANT SELECT ON landing TO {role}"));
    let shell = Shell::at(&db.url_as(&role));
    shell.write("spec.yaml", SPEC);
    outwaits_a_writer(&mut db, || {
        shell.run("scd2 apply target --source landing --spec spec.yaml");
        loader.value(KEYS)
    });
}

#[test]
fn the_command_waits_for_an_open_transaction_of_another_database() {
    let [mut source, mut warehouse] = [(); 2].map(|()| Database::without_extension());
    let role = source.create_role("reader");
    source.run(&format!("{LANDING}; GRANT SELECT ON landing TO {role}"));
    let (shell, url) = (Shell::at(&warehouse.url()), source.url_as(&role));
    shell.write("spec.yaml", SPEC);
    outwaits_a_writer(&mut source, || {
        shell.run(&format!(
            "scd2 apply target --source landing --source-db {url} --spec spec.yaml"
        ));
        warehouse.value(KEYS)
    });
}

#[test]
fn a_caller_under_repeatable_read_waits_for_an_open_transaction() {
    let mut db = Database::create();
    db.run(LANDING);
    let mut loader = db.connect();
    loader.run("SET default_transaction_isolation = 'repeatable read'");
    outwaits_a_writer(&mut db, || {
        loader.run(&apply());
        loader.value(KEYS)
    });
}

#[test]
fn a_row_that_commits_after_the_callers_snapshot_is_read_next_time() {
    let mut db = Database::create();
    db.run(&format!("{LANDING}; {}", apply()));
    let (mut slow, mut loader) = (db.connect(), db.connect());
    slow.run("BEGIN");
    land(&mut slow, 2, 11);
    land(&mut db, 3, 12);
    loader.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM landing");
    // The load finds no open transaction, and yet cannot see this one's row.
    slow.run("COMMIT");
    loader.run(&format!("{0}; {0}; COMMIT", apply()));
    assert_eq!(db.value(KEYS), "1 3");
    db.run(&apply());
    assert_eq!(db.value(KEYS), "1 2 3");
}

#[test]
fn a_transaction_is_waited_for_after_it_is_prepared() {
    let server = Server::start(&["fsync=off", "max_prepared_transactions=1"]);
    let mut db = server.database();
    db.run(&format!("{LANDING}; {}", apply()));
    let mut slow = db.connect();
    slow.run("BEGIN");
    land(&mut slow, 2, 11);
    land(&mut db, 3, 12);
    db.run(&apply());
    slow.run("PREPARE TRANSACTION 'slow'");
    db.run(&apply());
    db.run(&apply());
    db.run("COMMIT PREPARED 'slow'");
    db.run(&apply());
    assert_eq!(db.value(KEYS), "1 2 3");
}

const STAMPED: &str = "
    CREATE TABLE landing (id integer, at integer DEFAULT 1, seq timestamptz DEFAULT now());
    INSERT INTO landing (id, seq) VALUES (1, now() - interval '1 day')";

#[test]
fn a_transaction_that_has_written_nothing_yet_is_waited_for() {
    let mut db = Database::create();
    db.run(STAMPED);
    let mut slow = db.connect();
    slow.run("BEGIN; SELECT now()");
    db.run("INSERT INTO landing (id) VALUES (3)");
    db.run(&apply());
    db.run(&apply());
    slow.run("INSERT INTO landing (id) VALUES (2); COMMIT");
    db.run(&apply());
    assert_eq!(db.value(KEYS), "1 2 3");
}

#[test]
fn a_mark_ahead_of_the_clock_is_not_stored() {
    let mut db = Database::create();
    let shell = Shell::at(&db.url());
    shell.write("spec.yaml", SPEC);
    let command = "scd2 apply target --spec spec.yaml --source landing";
    let loads = [
        format!("psql -Xc \"{}\"", apply()),
        command.to_owned(),
        format!("{command} --source-db {}", db.url()),
    ];
    for load in loads {
        db.run(&format!(
            "DROP TABLE IF EXISTS landing, target; {STAMPED}, (2, now() + interval '100 years')"
        ));
        shell.run(&load);
        db.run("INSERT INTO landing (id) VALUES (3)");
        shell.run(&load);
        assert_eq!(db.value(KEYS), "1 2 3", "{load}");
        // The rows that are not ahead still set a mark.
        db.run("INSERT INTO landing (id, seq) VALUES (4, now() - interval '2 days')");
        shell.run(&load);
        assert_eq!(db.value(KEYS), "1 2 3", "{load}");
    }
}

#[test]
fn an_erasure_leaves_no_digest_of_a_corrected_row() {
    let mut db = Database::create();
    db.run(
        r#"CREATE TABLE source (id, city, seq) AS VALUES (1, 'Oslo', 1);
           SELECT scd2_apply('dim', 'source', '{key: id, watermark: seq, ignore: seq}', '2024-01-01');
           SELECT scd2_correct('dim', '{"id": 1}', '{"city": "Lund"}');
           INSERT INTO source VALUES (2, 'Pisa', 2);
           SELECT scd2_apply('dim', as_of => '2024-01-02')"#,
    );
    let mentions =
        "SELECT count(*) FROM dim__scd2_ledger it WHERE it::text LIKE '%corrected_rows%'";
    assert_eq!(db.value(mentions), "2");
    db.run(r#"SELECT scd2_erase('dim', '{"id": 1}')"#);
    assert_eq!(db.value(mentions), "0");
}
