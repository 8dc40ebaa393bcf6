//! A backend that runs out of memory raises 53200, and stays up.

use crate::support::{Server, Session};

/// Lets the backend's address space grow by this much and no more, or lifts the cap.
fn cap(session: &mut Session, megabytes: Option<u64>) {
    let pid = session.value("SELECT pg_backend_pid()");
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let size = status.split("VmSize:").nth(1).unwrap();
    let kilobytes: u64 = size.split_whitespace().next().unwrap().parse().unwrap();
    let limit = megabytes.map_or("unlimited".to_owned(), |more| {
        ((kilobytes + more * 1024) * 1024).to_string()
    });
    // The server's own user may always do this.
    session.run(&format!(
        "COPY (SELECT WHERE false) TO PROGRAM 'prlimit --pid {pid} --core=0 --as={limit}:'"
    ));
}

/// Runs each call under ever higher caps until it fits. It must not fit under the first.
fn survives(setup: &str, calls: &[&str]) {
    let server = Server::start(&["fsync=off", "jit=off", "maintenance_work_mem=256MB"]);
    let mut db = server.database();
    db.run(setup);
    for call in calls {
        let mut session = db.connect();
        session.run("SELECT scd2_row_hash(1)");
        let mut megabytes = 2;
        loop {
            cap(&mut session, Some(megabytes));
            let outcome = session.try_rows(&format!("BEGIN; SELECT count(*) FROM {call}"));
            if let Err(error) = &outcome {
                assert_eq!(error.sqlstate, "53200", "{call}, {megabytes} MB: {error:?}");
            }
            session.run("ROLLBACK");
            cap(&mut session, None);
            if outcome.is_ok() {
                break;
            }
            megabytes += megabytes / 2;
            assert!(megabytes < 2000, "{call} never fitted");
        }
        assert!(megabytes > 2, "{call} never ran out");
    }
}

#[test]
fn one_key_with_many_rows() {
    survives(
        r#"CREATE TABLE feed AS SELECT 1 AS id, at, at AS price FROM generate_series(1, 60000) at;
           SELECT scd2_apply('target', 'feed', '{key: id, input: changes, time: at}');
           UPDATE feed SET at = -at;
           SELECT scd2_apply('target');
           CREATE TABLE broken AS SELECT * FROM target UNION ALL SELECT * FROM target;
           CREATE INDEX ON broken (id);
           UPDATE feed SET at = 100000 - at"#,
        &[
            "scd2_apply('fresh', 'feed', '{key: id, input: changes, time: at}')",
            "scd2_plan('target')",
            "scd2_check('broken', '{key: id, input: changes, time: at}')",
            "scd2_repair('broken', '{key: id, input: changes, time: at}')",
            "scd2_undo('target')",
            r#"scd2_erase('target', '{"id": 1}')"#,
        ],
    );
}

#[test]
fn many_keys_snapshots_and_scopes() {
    survives(
        "CREATE TABLE source AS SELECT lpad(n::text, 200) AS id, n AS at FROM generate_series(1, 100000) n;
         SELECT scd2_apply('target', 'source', 'key: id')",
        &[
            "scd2_apply('target')",
            "scd2_plan('fresh', 'source', '{key: id, input: stacked_snapshots, time: at}')",
            "scd2_plan('target', override => '{missing: close, scope: id}')",
        ],
    );
}

#[test]
fn huge_values() {
    survives(
        r"CREATE TABLE texts AS SELECT 1 AS id, repeat(E'\x01', 8000000) AS v;
          CREATE TABLE trees AS SELECT 1 AS id, ('[' || repeat('[[[1]]],', 100000) || '1]')::json AS v;
          CREATE TABLE lists AS SELECT 1 AS id, array_fill(1::smallint, '{3000000}') AS v;
          SELECT scd2_apply('target', 'texts', '{key: id, track: []}');
          UPDATE texts SET v = v || 'a';
          SELECT scd2_apply('target');
          UPDATE texts SET v = v || 'b'",
        &[
            "scd2_apply('target')",
            "scd2_plan('target')",
            "scd2_undo('target')",
            "scd2_plan('fresh', 'trees', 'key: id')",
            "trees, scd2_row_hash(v)",
            "lists, scd2_row_hash(v)",
            "scd2_validate_spec('key: [' || repeat('a,', 130000) || ']')",
        ],
    );
}
