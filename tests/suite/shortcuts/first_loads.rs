//! A first load with no sort, with no rules for each key, and with each version written once.

use super::{explain_statements, statements};
use crate::support::{Database, literal};

/// More rows than a first load keeps revisions of, in order of key in `rising`, and in the reverse in `falling`.
fn sources() -> Database {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE rising AS
         SELECT id, chr(65 + id / 500) AS region, nullif(id % 7, 0) * 1.5 AS amount, 'v' || id % 9 AS v,
                date '2023-01-01' + id % 5 AS day, id % 400 = 0 AS gone, nullif(id * 37 % 1700, 0) AS boss
         FROM generate_series(1, 1600) id;
         CREATE TABLE falling AS SELECT * FROM rising ORDER BY id DESC",
    );
    db
}

fn load(source: &str, spec: &str) -> String {
    format!(
        "SELECT source_rows, added, unchanged FROM scd2_apply('from_{source}', '{source}', {}, '2024-01-01', run_id => 7)",
        literal(spec)
    )
}

#[test]
fn a_table_in_order_of_key_gives_what_any_other_order_gives() {
    let mut db = sources();
    for spec in [
        "key: id",
        "{key: [region, id], overwrite: v, fixed: amount, untracked: day, ignore: gone}",
        "{key: id, undo_loads: 0, layout: {open_end: '9999-12-31', first_run_id: run, source_time: seen}}",
        "{key: id, missing: tombstone, layout: {version_id: false, row_hash: false, valid_to: false}}",
        "{key: id, layout: {version_id: {strategy: hash}}}",
        "{key: id, time: day, deleted: gone}",
        "{key: id, previous: {old_v: v}, latest: {new_v: v}}",
        "{key: id, layout: {first_valid_from: '1900-01-01'}}",
        "{key: id, parent: {key: boss, column: boss_version}}",
        "{key: id, input: changes, time: day, deleted: gone}",
    ] {
        let [rising, falling] = ["rising", "falling"].map(|source| {
            let counts = db.value(&load(source, spec));
            (
                counts,
                db.lines(&format!("SELECT * FROM from_{source} ORDER BY id")),
            )
        });
        assert_eq!(rising, falling, "{spec}");
        assert_eq!(
            db.value("SELECT count(*) FROM scd2_check('from_rising')"),
            "0",
            "{spec}"
        );
        // An undo holds the rows to the fingerprint that the load took of them.
        if !spec.contains("undo_loads: 0") {
            let left =
                db.value("SELECT scd2_undo('from_rising'); SELECT count(*) FROM from_rising");
            assert_eq!(left, "0", "{spec}");
        }
        db.run("SELECT scd2_drop('from_rising'), scd2_drop('from_falling')");
    }
}

#[test]
fn only_a_table_in_order_goes_unsorted() {
    let mut db = sources();
    db.run("SET trace_sort = on; SET client_min_messages = log");
    for (source, is_sorted) in [("rising", false), ("falling", true)] {
        db.run(&load(source, "key: id"));
        let sorts = statements(&mut db);
        let memory =
            db.value("SELECT setting FROM pg_settings WHERE name = 'maintenance_work_mem'");
        let ours = format!("begin tuple sort: nkeys = 1, workMem = {memory}");
        assert_eq!(sorts.contains(&ours), is_sorted, "{sorts}");
    }
}

#[test]
fn a_last_row_that_breaks_the_order_is_seen_before_anything_is_written() {
    let mut db = sources();
    for (last, outcome) in [("0", "1601|0"), ("1600", "23505"), ("NULL", "23502")] {
        let sql = format!(
            "BEGIN; CREATE TABLE more AS TABLE rising; INSERT INTO more VALUES ({last}); {}",
            load("more", "key: id")
        );
        let misnumbered =
            "SELECT count(*), count(*) FILTER (WHERE version_id <> id + 1) FROM from_more";
        let found = db
            .try_rows(&sql)
            .map_or_else(|it| it.sqlstate, |_| db.value(misnumbered));
        assert_eq!(found, outcome);
        db.run("ROLLBACK");
    }
}

#[test]
fn a_new_hierarchy_is_written_once_where_its_keys_fit_in_memory() {
    let mut db = Database::create();
    db.run("CREATE TABLE staff AS SELECT id, nullif(id * 37 % 9100, 0) AS boss FROM generate_series(1, 9000) id");
    explain_statements(&mut db);
    for (memory, fits) in [("64MB", true), ("1MB", false)] {
        db.run(&format!("SET maintenance_work_mem = '{memory}'"));
        db.run(&load(
            "staff",
            "{key: id, parent: {key: boss, column: boss_version}}",
        ));
        let is_updated = statements(&mut db).contains("SET \"boss_version\"");
        assert_eq!(is_updated, !fits, "within {memory}");
        let wrong = "SELECT count(*), count(*) FILTER (WHERE child.boss_version IS DISTINCT FROM boss.version_id)
                     FROM from_staff child LEFT JOIN from_staff boss ON boss.id = child.boss";
        assert_eq!(db.value(wrong), "9000|0");
        db.run("SELECT scd2_undo('from_staff'); SELECT scd2_drop('from_staff')");
    }
}
