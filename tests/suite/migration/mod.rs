//! Dimensions that an older release stored carry on with every version as it is, and with their undo intact.
//!
//! Each dump's schema `expected` holds what that release itself gave: see `fixtures/format-*/database.sql`.
//! What must hold for every format is written here, and each format's module calls it.

mod format_1;
mod format_2;

use scd2_core::engine::{KnownAt, Showing};

use crate::support::{Database, Session, client, everything, literal, root};

const CURRENT_FORMAT: &str = "3";

/// The dimensions that keep as many loads as they may, so that a new one pushes the oldest out.
const FULL_JOURNALS: [&str; 2] = ["mart.expired", "mart.snapshot_roles"];

fn restore_into(db: Database, format: &str) -> Database {
    db.restore(&root().join(format!("tests/fixtures/format-{format}/dump.sql")));
    db
}

/// A restored dump.
struct Old {
    db: Database,
    format: &'static str,
    targets: Vec<String>,
}

impl Old {
    fn restore(format: &'static str, dimensions: usize) -> Old {
        let mut db = restore_into(Database::without_extension(), format);
        let targets = db.lines("SELECT target FROM expected.dimensions ORDER BY 1");
        assert_eq!(targets.len(), dimensions);
        Old {
            db,
            format,
            targets,
        }
    }

    fn for_each(mut self, mut test: impl FnMut(&mut Session, &str)) {
        for target in &self.targets {
            test(&mut self.db, target);
        }
    }
}

fn contents(db: &mut Session, target: &str) -> Vec<String> {
    db.lines(&format!("SELECT unnest(expected.contents('{target}'))"))
}

/// The SQL of a call that the old release recorded.
fn call(db: &mut Session, target: &str, name: &str) -> String {
    db.value(&format!(
        "SELECT sql FROM expected.calls WHERE (target, name) = ('{target}', '{name}')"
    ))
}

/// Makes a recorded call, which must return and leave what it did under the old release.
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

/// The loads that the old release could undo, newest first.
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
    undo_new_load_then_old_ones(db, target, &before);
}

/// Undoes a load that has just changed the target from `before`, and then each old one.
#[track_caller]
fn undo_new_load_then_old_ones(db: &mut Session, target: &str, before: &[String]) {
    assert_ne!(contents(db, target), before, "{target}");
    db.run(&format!("SELECT scd2_undo('{target}')"));
    assert_eq!(contents(db, target), before, "{target}");
    let mut loads = old_loads(db, target);
    if FULL_JOURNALS.contains(&target) {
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
fn assert_migrated(db: &mut Session, target: &str) {
    assert_eq!(format(db, target), CURRENT_FORMAT, "{target}");
    let keyless = db.lines(&format!(
        "SELECT relname FROM pg_class WHERE {}
           AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = pg_class.oid AND indisprimary)",
        companions(target)
    ));
    assert_eq!(keyless, [""; 0], "these have no primary key");
    let journals = format!(
        "SELECT relname FROM pg_class WHERE {} AND relname LIKE '%journal'",
        companions(target)
    );
    assert_eq!(db.lines(&journals), [""; 0]);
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

/// The rows of the old `scd2_loads`, from a relation of that shape.
fn history(db: &mut Session, relation: &str) -> Vec<String> {
    db.lines(&format!(
        "SELECT target, load_id, kind, as_of, run_id, source_rows, added, versioned, updated, closed, removed,
                unchanged, late, duration, loaded_by, started_at, finished_at, undoable, undone_at
         FROM {relation} WHERE (target, load_id) IN (SELECT target, load_id FROM expected.loads) ORDER BY 1, 2"
    ))
}

fn read_only_calls_write_nothing(mut old: Old) {
    let db = &mut old.db;
    let before = rows_and_shapes(db);
    // They must not migrate even where they could.
    for mode in ["READ ONLY", "READ WRITE"] {
        db.run(&format!("BEGIN {mode}"));
        for target in &old.targets {
            repeat(db, target, "plan");
            repeat(db, target, "check");
        }
        let sound = db.lines("SELECT target FROM scd2_audit() WHERE ok ORDER BY 1");
        assert_eq!(
            sound,
            db.lines("SELECT target FROM expected.registered ORDER BY 1")
        );
        assert_eq!(history(db, "scd2_loads"), history(db, "expected.loads"));
        assert_eq!(
            db.lines("TABLE scd2_dimensions ORDER BY 1"),
            db.lines("TABLE expected.registered ORDER BY 1")
        );
        db.run("COMMIT");
    }
    for target in &old.targets {
        assert_eq!(format(db, target), old.format, "{target}");
    }
    assert!(rows_and_shapes(db) == before, "something was written");
}

#[track_caller]
fn undo_straight_to_each_old_load(db: &mut Session, target: &str) {
    for load in old_loads(db, target) {
        db.run("BEGIN");
        undo(db, target, &load, None);
        db.run("ROLLBACK");
    }
}

#[track_caller]
fn erase_then_undo_everything(db: &mut Session, target: &str) {
    repeat(db, target, "erase");
    let key = db.value(&format!(
        "SELECT key FROM expected.dimensions WHERE target = '{target}'"
    ));
    undo_each_old_load(db, target, Some(&key));
}

fn register_keeps_the_loads(mut old: Old) {
    let db = &mut old.db;
    db.run("SELECT scd2_register(target, source, spec) FROM expected.registered");
    assert_eq!(history(db, "scd2_loads"), history(db, "expected.loads"));
    old.for_each(load_then_undo_everything);
}

/// Tries a load, an erasure, an undo and a registration as each dimension's first write, and those that `more` gives.
fn each_first_write_migrates(old: Old, more: impl Fn(&mut Session, &str) -> Vec<String>) {
    let old_format = old.format;
    old.for_each(|db, target| {
        let mut writes = more(db, target);
        writes.extend([
            call(db, target, "load"),
            call(db, target, "erase"),
            format!("SELECT scd2_undo('{target}')"),
            format!(
                "SELECT scd2_register(target, source, spec) FROM expected.registered WHERE target LIKE '{target}%'"
            ),
        ]);
        for write in writes {
            // The other dimensions' writes left this one alone.
            assert_eq!(format(db, target), old_format, "{target}");
            db.run(&format!("BEGIN; {write}"));
            assert_migrated(db, target);
            db.run("ROLLBACK");
        }
        db.run(&format!("SELECT scd2_undo('{target}')"));
    });
}

/// Each row's values, whatever their columns are called and however their JSON is spaced.
fn as_jsonb(db: &mut Session, table: &str) -> Vec<String> {
    db.lines(&format!(
        "SELECT ARRAY(SELECT value::jsonb FROM json_each(to_json(whole))) FROM {table} whole ORDER BY 1"
    ))
}

/// Each load that the old release could undo tells what it did, and what the table held before it.
fn old_loads_get_revisions(mut old: Old) {
    let (db, mut states) = (&mut old.db, 0);
    db.run("SELECT scd2_register(target, source, spec) FROM expected.registered");
    let (mut client, _) = client(db.url().as_str(), "");
    for target in &old.targets {
        for load in old_loads(db, target) {
            db.run(&format!("SELECT scd2_changes('{target}', {load})"));
            // Only what came after the newest undo is known.
            let clock = db.lines(&format!(
                "SELECT to_json(started_at) #>> '{{}}' FROM scd2_loads
                 WHERE (target, load_id) = ('{target}', {load}) AND load_id > 1
                   AND started_at > ALL (SELECT undone_at FROM scd2_loads WHERE target = '{target}' AND undone_at IS NOT NULL)"
            ));
            let Some(clock) = clock.first() else { continue };
            let request = Showing {
                known_at: Some(KnownAt::Clock(clock.clone())),
                ..Showing::default()
            };
            let mut rows = Vec::new();
            let keep = &mut |row| {
                rows.push(row);
                Ok(())
            };
            client.show(target, &request, keep).unwrap();
            // An undo gives the same columns, under their old names.
            db.run(&format!("BEGIN; CREATE TEMP TABLE known AS SELECT * FROM json_populate_recordset(NULL::{target}, {})", literal(&serde_json::json!(rows).to_string())));
            let stored = db.value(&format!(
                "SELECT relkind FROM pg_class WHERE oid = '{target}'::regclass"
            ));
            if stored == "r" {
                undo(db, target, &load, None);
                assert_eq!(
                    as_jsonb(db, "known"),
                    as_jsonb(db, target),
                    "{target} before load {load}"
                );
                states += 1;
            }
            db.run("ROLLBACK");
        }
    }
    assert!(states >= old.targets.len(), "only {states} were compared");
}
