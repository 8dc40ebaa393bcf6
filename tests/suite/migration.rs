//! Dimensions that release 0.1.0 stored, in companion format 1, carry on with their undo intact.
//!
//! The dump's schema `expected` holds what that release itself gave: see `fixtures/format-1/database.sql`.

use crate::support::{Background, Database, Server, Session, everything, literal, root};

/// A dimension with an event log, so that it has every kind of companion.
const FEED: &str = "mart.feed";

fn restore_into(db: Database) -> Database {
    db.restore(&root().join("tests/fixtures/format-1/dump.sql"));
    db
}

/// The restored database, and its targets.
fn restored() -> (Database, Vec<String>) {
    let mut db = restore_into(Database::without_extension());
    let targets = db.lines("SELECT target FROM expected.dimensions ORDER BY 1");
    assert_eq!(targets.len(), 18);
    (db, targets)
}

fn contents(db: &mut Session, target: &str) -> Vec<String> {
    db.lines(&format!("SELECT unnest(expected.contents('{target}'))"))
}

/// The SQL of a call that 0.1.0 recorded.
fn call(db: &mut Session, target: &str, name: &str) -> String {
    db.value(&format!(
        "SELECT sql FROM expected.calls WHERE (target, name) = ('{target}', '{name}')"
    ))
}

/// Makes a recorded call, which must return and leave what it did under 0.1.0.
#[track_caller]
fn repeat(db: &mut Session, target: &str, name: &str) {
    let mut result = Vec::new();
    for statement in call(db, target, name).split("; ") {
        result = db.lines(&format!(
            r#"SELECT line::text COLLATE "C" FROM ({statement}) line ORDER BY 1"#
        ));
    }
    for (column, found) in [("result", result), ("contents", contents(db, target))] {
        let recorded = db.lines(&format!(
            "SELECT unnest({column}) FROM expected.calls WHERE (target, name) = ('{target}', '{name}')"
        ));
        assert_eq!(found, recorded, "{column} of {name} on {target}");
    }
}

/// The loads that 0.1.0 could undo, newest first.
fn old_loads(db: &mut Session, target: &str) -> Vec<String> {
    let loads = db.lines(&format!(
        "SELECT load_id FROM expected.before_load WHERE target = '{target}' ORDER BY 1 DESC"
    ));
    assert!(loads.len() >= 2, "{target} has only {loads:?}");
    loads
}

/// Undoes a load, which must leave the table that it found, less any key erased since.
#[track_caller]
fn undo(db: &mut Session, target: &str, load: &str, erased: Option<&str>) {
    db.run(&format!("SELECT scd2_undo('{target}', {load})"));
    let saved = db.lines(&format!(
        "SELECT line FROM expected.before_load, unnest(contents) line
         WHERE (target, load_id) = ('{target}', {load}) AND NOT EXISTS (
           SELECT FROM jsonb_each_text({}) part
           HAVING bool_and(line::jsonb ->> part.key IS NOT DISTINCT FROM part.value))",
        literal(erased.unwrap_or("{}"))
    ));
    assert_eq!(contents(db, target), saved, "{target} before load {load}");
}

#[track_caller]
fn undo_each_old_load(db: &mut Session, target: &str, erased: Option<&str>) {
    for load in old_loads(db, target) {
        undo(db, target, &load, erased);
    }
}

#[track_caller]
fn load_then_undo_everything(db: &mut Session, target: &str) {
    let before = contents(db, target);
    repeat(db, target, "load");
    assert_ne!(contents(db, target), before, "{target}");
    db.run(&format!("SELECT scd2_undo('{target}')"));
    assert_eq!(contents(db, target), before, "{target}");
    let mut loads = old_loads(db, target);
    if target == "mart.expired" {
        // Its journal was full, so the new load pushed the oldest out.
        let oldest = loads.pop().unwrap();
        let undoable = format!(
            "SELECT undoable FROM scd2_loads WHERE (target, load_id) = ('{target}', {oldest})"
        );
        assert_eq!(db.value(&undoable), "f");
    }
    for load in loads {
        undo(db, target, &load, None);
    }
}

/// A condition on `pg_class` that picks a target's companions.
fn companions(target: &str) -> String {
    format!(r"relkind = 'r' AND oid::regclass::text LIKE '{target}%\_\_scd2\_%'")
}

fn format(db: &mut Session, target: &str) -> String {
    let ledger = db.value(&format!(
        "SELECT oid::regclass FROM pg_class WHERE {} AND relname LIKE '%ledger'",
        companions(target)
    ));
    db.value(&format!("SELECT format FROM {ledger} WHERE load_id = 0"))
}

#[track_caller]
fn assert_format_2(db: &mut Session, target: &str) {
    assert_eq!(format(db, target), "2", "{target}");
    let keyless = db.lines(&format!(
        "SELECT relname FROM pg_class WHERE {}
           AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = pg_class.oid AND indisprimary)",
        companions(target)
    ));
    assert_eq!(keyless, [""; 0], "these have no primary key");
}

/// Every row, column and index of the database.
fn rows_and_shapes(db: &mut Session) -> Vec<String> {
    let shapes = db.lines(
        "SELECT indexdef FROM pg_indexes WHERE schemaname = 'mart'
         UNION ALL SELECT concat_ws(' ', table_name, column_name, data_type, is_nullable)
         FROM information_schema.columns WHERE table_schema = 'mart' ORDER BY 1",
    );
    [everything(db), shapes].concat()
}

/// The rows of 0.1.0's `scd2_loads`, from a relation of that shape.
fn history(db: &mut Session, relation: &str) -> Vec<String> {
    db.lines(&format!(
        "SELECT target, load_id, kind, as_of, run_id, source_rows, added, versioned, updated, closed, removed,
                unchanged, late, duration, loaded_by, started_at, finished_at, undoable, undone_at
         FROM {relation} WHERE (target, load_id) IN (SELECT target, load_id FROM expected.loads) ORDER BY 1, 2"
    ))
}

#[test]
fn read_only_calls_leave_format_1_as_it_is() {
    let (mut db, targets) = restored();
    let before = rows_and_shapes(&mut db);
    // They must not migrate even where they could.
    for mode in ["READ ONLY", "READ WRITE"] {
        db.run(&format!("BEGIN {mode}"));
        for target in &targets {
            repeat(&mut db, target, "plan");
            repeat(&mut db, target, "check");
        }
        let sound = db.lines("SELECT target FROM scd2_audit() WHERE ok ORDER BY 1");
        assert_eq!(
            sound,
            db.lines("SELECT target FROM expected.registered ORDER BY 1")
        );
        assert_eq!(
            history(&mut db, "scd2_loads"),
            history(&mut db, "expected.loads")
        );
        assert_eq!(
            db.lines("TABLE scd2_dimensions ORDER BY 1"),
            db.lines("TABLE expected.registered ORDER BY 1")
        );
        db.run("COMMIT");
    }
    for target in &targets {
        assert_eq!(format(&mut db, target), "1", "{target}");
    }
    assert!(rows_and_shapes(&mut db) == before, "something was written");
}

#[test]
fn undo_as_the_first_write_takes_back_one_load_after_another() {
    let (mut db, targets) = restored();
    for target in &targets {
        undo_each_old_load(&mut db, target, None);
    }
}

#[test]
fn undo_as_the_first_write_goes_straight_to_any_load() {
    let (mut db, targets) = restored();
    for target in &targets {
        for load in old_loads(&mut db, target) {
            db.run("BEGIN");
            undo(&mut db, target, &load, None);
            db.run("ROLLBACK");
        }
    }
}

#[test]
fn a_load_gives_what_0_1_0_gave_and_the_old_loads_still_undo() {
    let (mut db, targets) = restored();
    for target in &targets {
        load_then_undo_everything(&mut db, target);
    }
}

/// Only this shows the event log, the watermarks and the newest `as_of` that an undo restored.
#[test]
fn a_load_after_an_undo_gives_what_0_1_0_gave() {
    let (mut db, targets) = restored();
    for target in &targets {
        repeat(&mut db, target, "undo, then load");
    }
}

#[test]
fn erase_as_the_first_write_reaches_the_old_journal() {
    let (mut db, targets) = restored();
    for target in &targets {
        repeat(&mut db, target, "erase");
        let key = format!("SELECT key FROM expected.dimensions WHERE target = '{target}'");
        let key = db.value(&key);
        undo_each_old_load(&mut db, target, Some(&key));
    }
}

#[test]
fn register_as_the_first_write_keeps_the_loads() {
    let (mut db, targets) = restored();
    db.run("SELECT scd2_register(target, source, spec) FROM expected.registered");
    assert_eq!(
        history(&mut db, "scd2_loads"),
        history(&mut db, "expected.loads")
    );
    for target in &targets {
        load_then_undo_everything(&mut db, target);
    }
}

#[test]
fn any_first_write_migrates_to_format_2() {
    let (mut db, targets) = restored();
    for target in &targets {
        for write in [
            call(&mut db, target, "load"),
            call(&mut db, target, "erase"),
            format!("SELECT scd2_undo('{target}')"),
            format!(
                "SELECT scd2_register(target, source, spec) FROM expected.registered WHERE target LIKE '{target}%'"
            ),
        ] {
            // The other dimensions' writes left this one alone.
            assert_eq!(format(&mut db, target), "1", "{target}");
            db.run(&format!("BEGIN; {write}"));
            assert_format_2(&mut db, target);
            db.run("ROLLBACK");
        }
        db.run(&format!("SELECT scd2_undo('{target}')"));
    }
}

/// Stops the server dead while the feed's first load waits in the function `stall`, which `trigger` calls.
fn crash_at(returns: &str, trigger: &str) {
    let server = Server::start(&["fsync=off"]);
    let mut db = restore_into(server.database_without_extension());
    let before = rows_and_shapes(&mut db);
    let load = call(&mut db, FEED, "load");
    let last_id = db.value("SELECT last_value FROM mart.feed_version_id_seq");
    db.run(&format!(
        "CREATE FUNCTION stall() RETURNS {returns} LANGUAGE plpgsql AS $$
           BEGIN PERFORM pg_advisory_xact_lock(1); RAISE 'it should not get past the lock'; END $$;
         {trigger} EXECUTE FUNCTION stall();
         SELECT pg_advisory_lock(1)"
    ));
    let load = Background::blocked(&mut db, &load);
    // A commit that wrote flushes the load's log too, so recovery replays its half-done work.
    db.run("UPDATE expected.dimensions SET target = target");
    server.crash();
    load.finish().0.unwrap_err();
    server.restart();

    let mut db = db.connect();
    db.run("DROP FUNCTION stall CASCADE");
    assert_eq!(format(&mut db, FEED), "1");
    assert!(rows_and_shapes(&mut db) == before, "the load left a trace");
    // A sequence is not rolled back, and the recorded load's keys follow on from the dump's.
    db.run(&format!(
        "SELECT setval('mart.feed_version_id_seq', {last_id})"
    ));
    load_then_undo_everything(&mut db, FEED);
    assert_format_2(&mut db, FEED);
}

#[test]
fn a_crash_inside_the_migration_leaves_format_1_whole() {
    crash_at(
        "event_trigger",
        "CREATE EVENT TRIGGER stall ON ddl_command_end WHEN TAG IN ('CREATE INDEX', 'ALTER TABLE')",
    );
}

#[test]
fn a_crash_later_in_the_migrating_load_leaves_format_1_whole() {
    crash_at(
        "trigger",
        "CREATE TRIGGER stall AFTER INSERT ON mart.feed FOR EACH ROW",
    );
}
