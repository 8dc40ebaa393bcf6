//! Dumps, renames and drops, after which loads and undo carry on.

use std::io::Write;

use super::{AFTER, BEFORE, LOAD, PENDING, everything, history, ordinary_role, pending};
use crate::support::{Database, Session, run, tool};

/// A change feed, whose next load can be right only with the event log and the watermark.
const FEED: &str = "
    CREATE TABLE events (id, v, at, seq) AS VALUES (1, 'a', 5, 1), (1, 'a', 15, 2);
    SELECT scd2_apply('fed', 'events',
      '{key: id, input: changes, time: at, watermark: seq, ignore: seq}');
    INSERT INTO events VALUES (1, 'b', 12, 3)";

const COMPANIONS: &str = "SELECT oid::regclass::text FROM pg_class
                          WHERE relname LIKE '%__scd2%' AND relkind = 'r' ORDER BY 1";

fn dump(url: &url::Url, options: &[&str]) -> String {
    run(tool("pg_dump").args(options).arg(url.as_str()))
}

fn restore(url: &url::Url, script: &str) {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    writeln!(file, "{script}").unwrap();
    let options = ["-X", "--set=ON_ERROR_STOP=1", url.as_str(), "--file"];
    run(tool("psql").args(options).arg(file.path()));
}

/// Loads what [`PENDING`] left, with the remembered source and spec, then undoes both loads.
#[track_caller]
fn assert_carries_on(session: &mut Session, target: &str) {
    assert_eq!(session.value(&LOAD.replace("target", target)), "1|1|1");
    assert_eq!(history(session, target), AFTER);
    session.run(&format!("SELECT scd2_undo('{target}')"));
    assert_eq!(history(session, target), BEFORE);
    let removed = format!("SELECT load_id, removed FROM scd2_undo('{target}')");
    assert_eq!(session.value(&removed), "1|3");
}

#[track_caller]
fn assert_feed_carries_on(session: &mut Session, target: &str) {
    let read = format!("SELECT source_rows FROM scd2_apply('{target}')");
    // The row at the mark and the one above it.
    assert_eq!(session.value(&read), "2");
    assert_eq!(history(session, target), ["1|a|f", "1|b|f", "1|a|t"]);
}

#[test]
fn an_ordinary_owners_dump_and_restore() {
    let mut old = Database::without_extension();
    let role = old.create_role("owner");
    let mut new = Database::without_extension();
    for db in [&mut old, &mut new] {
        let name = db.name().to_owned();
        db.run(&format!("ALTER DATABASE {name} OWNER TO {role}"));
    }
    let mut owner = old.connect_as(&role);
    owner.run(&format!("CREATE EXTENSION scd2; {PENDING}; {FEED}"));
    restore(&new.url_as(&role), &dump(&old.url_as(&role), &[]));

    let mut restored = new.connect_as(&role);
    assert_eq!(everything(&mut restored), everything(&mut owner));
    let loads = "TABLE scd2_loads";
    assert_eq!(restored.lines(loads), owner.lines(loads));
    assert_carries_on(&mut restored, "target");
    assert_feed_carries_on(&mut restored, "fed");
}

#[test]
fn a_dump_of_one_schema() {
    let mut old = Database::create();
    old.run(&format!(
        "CREATE SCHEMA mart; SET search_path = mart, public; {PENDING}; {FEED};
         SELECT scd2_apply('public.elsewhere', 'source', 'key: id')"
    ));
    let mut new = Database::without_extension();
    restore(&new.url(), &dump(&old.url(), &["--schema=mart"]));
    new.run("CREATE EXTENSION scd2");
    let targets = new.lines("SELECT target FROM scd2_dimensions");
    assert_eq!(targets, ["mart.fed", "mart.target"]);
    assert_carries_on(&mut new, "mart.target");
    assert_feed_carries_on(&mut new, "mart.fed");
}

#[test]
fn a_rename_or_a_new_schema() {
    let mut db = pending();
    db.run(&format!(
        "{FEED}; CREATE SCHEMA mart;
         ALTER TABLE target RENAME TO renamed; ALTER TABLE fed SET SCHEMA mart"
    ));
    let targets = db.lines("SELECT target FROM scd2_dimensions");
    assert_eq!(targets, ["mart.fed", "renamed"]);
    assert_carries_on(&mut db, "renamed");
    assert_feed_carries_on(&mut db, "mart.fed");
    assert_eq!(
        db.lines(COMPANIONS),
        [
            "mart.fed__scd2_events",
            "mart.fed__scd2_ledger",
            "mart.fed__scd2_revisions",
            "mart.fed__scd2_undo",
            "renamed__scd2_ledger",
            "renamed__scd2_revisions"
        ]
    );
}

#[test]
fn a_dump_between_a_rename_and_the_next_load() {
    let mut old = pending();
    old.run("ALTER TABLE target RENAME TO renamed");
    let mut new = Database::without_extension();
    restore(&new.url(), &dump(&old.url(), &[]));
    assert_carries_on(&mut new, "renamed");
}

#[test]
fn two_targets_that_swap_names_keep_their_own_state() {
    let mut db = pending();
    db.run(&format!(
        "{FEED}; ALTER TABLE target RENAME TO spare;
         ALTER TABLE fed RENAME TO target; ALTER TABLE spare RENAME TO fed"
    ));
    assert_carries_on(&mut db, "fed");
    assert_feed_carries_on(&mut db, "target");
}

#[test]
fn a_change_of_owner_is_refused_until_the_companions_follow() {
    let mut db = Database::create();
    let (old, mut old_owner) = ordinary_role(&mut db, "old");
    let (new, mut new_owner) = ordinary_role(&mut db, "new");
    old_owner.run(&format!("{PENDING}; GRANT SELECT ON source TO PUBLIC"));
    db.run(&format!("ALTER TABLE target OWNER TO {new}"));
    assert_eq!(old_owner.error(LOAD).sqlstate, "42501");
    let error = new_owner.error(LOAD);
    assert!(error.message.contains(&old), "{error:?}");
    let statements = error.hint.find("ALTER").unwrap()..error.hint.rfind(';').unwrap();
    db.run(&error.hint[statements]);
    assert_eq!(new_owner.value(LOAD), "1|1|1");

    db.run(&format!("REASSIGN OWNED BY {new} TO {old}"));
    old_owner.run("SELECT scd2_undo('target')");
    assert_carries_on(&mut old_owner, "target");
}

#[test]
fn a_target_that_is_dropped_and_made_again_starts_afresh() {
    let mut db = Database::create();
    db.run(&format!("{FEED}; DROP TABLE fed"));
    assert_eq!(db.lines("TABLE scd2_dimensions"), [""; 0]);
    assert_eq!(db.error("SELECT scd2_apply('fed')").sqlstate, "42P01");
    let load = "SELECT load_id, source_rows FROM scd2_apply('fed', 'events',
                  '{key: id, input: changes, time: at, watermark: seq, ignore: seq}')";
    db.run("DELETE FROM events WHERE at = 15");
    assert_eq!(db.value(load), "1|2");
    assert_eq!(history(&mut db, "fed"), ["1|a|f", "1|b|t"]);

    db.run("CREATE TABLE copy AS TABLE fed; DROP TABLE fed; ALTER TABLE copy RENAME TO fed");
    assert_eq!(db.error("SELECT scd2_undo('fed')").sqlstate, "55000");
    assert_eq!(db.value(load), "1|2");
    assert_eq!(db.lines(COMPANIONS).len(), 4);
}

#[test]
fn a_dropped_targets_ledger_does_not_pass_to_a_table_that_gets_its_oid() {
    let mut old = pending();
    let dropped = old.value("SELECT 'target'::regclass::oid");
    old.run("CREATE TABLE lookalike AS TABLE target; DROP TABLE target");
    let mut new = Database::without_extension();
    restore(&new.url(), &dump(&old.url(), &["--schema-only"]));
    // A dangling regclass is dumped as its number. On another server any table may have that number.
    let reused = new.value("SELECT 'lookalike'::regclass::oid");
    let data = dump(&old.url(), &["--data-only"]);
    let head = data.lines().find(|line| line.starts_with("0\t")).unwrap();
    let renumber = |field| {
        if field == dropped {
            reused.as_str()
        } else {
            field
        }
    };
    let renumbered = head
        .split('\t')
        .map(renumber)
        .collect::<Vec<_>>()
        .join("\t");
    assert!(renumbered.contains(&reused));
    let data = data.replace(head, &renumbered);
    restore(&new.url(), &data);

    assert_eq!(new.lines("TABLE scd2_dimensions"), [""; 0]);
    assert_eq!(new.error("SELECT scd2_undo('lookalike')").sqlstate, "55000");
    let load = "SELECT load_id FROM scd2_apply('lookalike', 'source', 'key: id')";
    assert_eq!(new.value(load), "1");

    // The next dump spells that number as the table's name.
    let mut third = Database::without_extension();
    restore(&third.url(), &dump(&new.url(), &[]));
    let targets = third.lines("SELECT target FROM scd2_dimensions");
    assert_eq!(targets, ["lookalike"]);
}

#[test]
fn dropping_and_recreating_the_extension() {
    let mut db = pending();
    db.run(FEED);
    let before = everything(&mut db);
    db.run("DROP EXTENSION scd2");
    assert_eq!(everything(&mut db), before);
    db.run(
        "CREATE SCHEMA tools; CREATE EXTENSION scd2 SCHEMA tools; SET search_path = public, tools",
    );
    assert_carries_on(&mut db, "target");
    db.run("ALTER EXTENSION scd2 SET SCHEMA public");
    assert_feed_carries_on(&mut db, "fed");
}
