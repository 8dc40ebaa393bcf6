//! The command and the extension on one dimension.

use super::{AFTER, BEFORE, FIRST, ITS_SESSIONS, Managed, SECOND};
use crate::support::{Database, Ran, literal, root};

#[test]
fn the_command_waits_for_the_extension_and_sees_its_work() {
    let mut it = Managed::within(Database::create());
    let role = it.url.username().to_owned();
    it.admin.run(&format!(
        "ALTER ROLE {role} SET default_transaction_isolation = 'serializable'"
    ));
    for (call, line, said) in [
        (
            "scd2_apply('target', 'source', '{key: id, missing: close}', '2024-01-01')",
            FIRST,
            "target: load 2: 3 unchanged\n",
        ),
        (
            "scd2_erase('target', '{\"id\": 1}')",
            SECOND,
            "target: load 3: 1 added, 2 unchanged\n",
        ),
    ] {
        it.sql.run(&format!("BEGIN; SELECT {call}"));
        let child = it.shell.start(line);
        it.wait_for(&format!("{ITS_SESSIONS} AND wait_event_type = 'Lock'"));
        it.sql.run("COMMIT");
        let ran = Ran::from(child.wait_with_output().unwrap());
        assert_eq!((&*ran.out, &*ran.err), (said, ""));
    }
    assert_eq!(it.history(), BEFORE);
}

/// Each load is a random snapshot that is kept, so the ledger's order says what the history must be.
#[test]
fn random_loads_and_undos_at_once_equal_the_same_in_turn() {
    const SPEC: &str = "{key: id, missing: close, max_missing_fraction: 1, undo_loads: 100}";
    const TURNS: usize = 12;
    let mut it = Managed::within(Database::create());
    it.shell.write("spec.yaml", SPEC);
    let mut rng = fastrand::Rng::with_seed(7);
    for run in 0..4 * TURNS {
        let rows = Vec::from_iter(
            (1..20).map(|id| format!("({id}, {}, {})", rng.u8(..3), id == 1 || rng.u8(..9) > 0)),
        );
        it.sql.run(&format!("CREATE TABLE s{run} AS SELECT id, v FROM (VALUES {}) r (id, v, is_there) WHERE is_there", rows.join(", ")));
    }
    std::thread::scope(|scope| {
        for racer in 0..4 {
            let (shell, mut sql, mut rng) = (
                &it.shell,
                it.admin.connect_as(it.url.username()),
                rng.fork(),
            );
            scope.spawn(move || {
                for run in racer * TURNS..(racer + 1) * TURNS {
                    // Each racer's undo follows a load of its own, so there is always one to take back.
                    let undoes = rng.u8(..4) == 0;
                    if racer % 2 == 0 {
                        sql.run(&format!(
                            "SELECT scd2_apply('target', 's{run}', {}, run_id => {run})",
                            literal(SPEC)
                        ));
                        undoes.then(|| sql.run("SELECT scd2_undo('target')"));
                    } else {
                        shell.run(&format!(
                            "scd2 apply target --source s{run} --spec spec.yaml --run-id {run}"
                        ));
                        undoes.then(|| shell.run("scd2 undo target"));
                        shell.run("scd2 check target");
                    }
                }
            });
        }
    });
    assert_eq!(
        it.sql
            .value("SELECT count(*), count(undone_at) > 0 FROM scd2_loads"),
        format!("{}|t", 4 * TURNS)
    );
    for load in it.sql.lines("SELECT format('%L, %L, %L', 's' || run_id, spec, as_of) FROM scd2_loads JOIN scd2_dimensions USING (target) WHERE undone_at IS NULL ORDER BY load_id") {
        it.sql.run(&format!("SELECT scd2_apply('twin', {load})"));
    }
    let versions = |table: &str| {
        format!(
            "SELECT id, v, valid_from, valid_to, is_current, row_hash FROM {table} ORDER BY 1, 3"
        )
    };
    assert_eq!(
        it.sql.lines(&versions("target")),
        it.sql.lines(&versions("twin"))
    );
}

#[test]
fn an_older_extension_keeps_its_dimensions() {
    let mut db = Database::without_extension();
    db.run("CREATE EXTENSION scd2 VERSION '0.1.0'");
    db.restore(&root().join("tests/fixtures/dumps/0.1.0.sql"));
    let shell = crate::support::Shell::at(&db.url());
    let before = crate::support::everything(&mut db);
    shell.run("scd2 plan mart.customer && scd2 check mart.customer");
    for line in ["apply mart.customer", "undo mart.account"] {
        shell.fail(&format!("scd2 {line}"), 1, &["ALTER EXTENSION scd2 UPDATE"]);
    }
    assert_eq!(crate::support::everything(&mut db), before);
    db.run("ALTER EXTENSION scd2 UPDATE");
    shell.run("scd2 undo mart.customer");
    assert_eq!(
        db.lines("SELECT city FROM mart.customer ORDER BY id"),
        ["Oslo", "Lima"]
    );
}

#[test]
fn each_undoes_the_others_load() {
    let mut it = Managed::within(Database::create()).pending();
    it.shell.run(SECOND);
    it.sql.run("SELECT scd2_undo('target')");
    assert_eq!(it.history(), BEFORE);
    it.sql.run("SELECT scd2_apply('target')");
    assert_eq!(it.history(), AFTER);
    it.shell.run("scd2 undo target");
    assert_eq!(it.history(), BEFORE);
}
