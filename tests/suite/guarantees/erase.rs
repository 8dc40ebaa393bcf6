//! After `scd2_erase`, no table holds anything of the key.

use super::{assert_sound, everything};
use crate::support::Database;

const ERASE: &str = r#"SELECT scd2_erase('target', '{"id": "secret key"}')"#;

#[track_caller]
fn assert_gone(db: &mut Database) {
    let mut traces = everything(db);
    traces.retain(|row| row.contains("secret"));
    assert_eq!(traces, [""; 0]);
}

#[test]
fn no_companion_keeps_the_key_and_no_undo_brings_it_back() {
    let mut db = Database::create();
    for spec in [
        "{key: id, time: at, missing: tombstone, previous: {was: v}, overwrite: w}",
        "{key: id, input: stacked_snapshots, time: at, missing: close, overwrite: w}",
        "{key: id, input: changes, time: at, overwrite: w, latest: {now: v}}",
        "{key: id, input: versions, time: at, missing: delete, max_missing_fraction: 1}",
        "{key: id, input: sightings, time: at, sources: [{name: source}]}",
    ] {
        db.run("BEGIN; CREATE TABLE source (id text, v text, w text, at integer)");
        for (day, at) in [(1, 1), (2, 2), (3, 2), (4, 4)] {
            let as_of = if spec.contains("input") {
                None
            } else {
                Some(at)
            };
            db.run(&format!(
                "TRUNCATE source;
                 INSERT INTO source SELECT who || ' key', who || ' v{day}', who || ' w{day}', {at}
                   FROM unnest(ARRAY['public', 'secret']) who WHERE (who, {day}) <> ('secret', 4);
                 SELECT scd2_apply('target', 'source', '{spec}', {})",
                as_of.map_or("NULL".to_owned(), |at| at.to_string())
            ));
        }
        let revised = "SELECT count(*) > 0 FROM target__scd2_revisions WHERE id = 'secret key'";
        assert_eq!(db.value(revised), "t", "{spec}");
        db.run(ERASE);
        assert_gone(&mut db);
        assert_eq!(db.value(ERASE), "0");
        assert_sound(&mut db, "target");
        db.run("SELECT scd2_undo('target', 2)");
        assert_gone(&mut db);
        assert_eq!(db.value("SELECT id FROM target"), "public key", "{spec}");
        db.run("ROLLBACK");
    }
}

#[test]
fn a_splice_after_an_erase_knows_nothing_of_the_keys_past() {
    let mut db = Database::create();
    db.run(&format!(
        "CREATE TABLE source (id, v, at) AS VALUES ('secret key', 'old', 5), ('secret key', 'old', 15);
         SELECT scd2_apply('target', 'source', '{{key: id, input: changes, time: at}}');
         {ERASE};
         TRUNCATE source; INSERT INTO source VALUES ('secret key', 'new', 12);
         SELECT scd2_apply('target')"
    ));
    let versions = db.lines("SELECT v, valid_from, valid_to FROM target");
    assert_eq!(versions, ["new|12|NULL"]);
}

#[test]
fn a_key_is_erased_from_a_repairs_revisions_and_from_every_batch() {
    let mut db = Database::create();
    db.run(&format!(
        "CREATE TABLE source AS SELECT 'key ' || i AS id, 'a' AS v FROM generate_series(1, 3000) i;
         INSERT INTO source VALUES ('secret key', 'secret value');
         SELECT scd2_apply('target', 'source', '{{key: id, track: []}}');
         UPDATE source SET v = 'b'; SELECT scd2_apply('target');
         UPDATE target SET v = 'by hand'; SELECT scd2_repair('target', dry_run => false);
         TRUNCATE source; ALTER TABLE target RENAME TO renamed; {}",
        ERASE.replace("target", "renamed")
    ));
    assert_gone(&mut db);
    let undone = db.value("SELECT updated FROM scd2_undo('renamed')");
    assert_eq!(undone, "3000");
}

#[test]
fn an_erase_reaches_notes_that_the_spec_no_longer_takes() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE source (id, v) AS VALUES (1, 'a');
         SELECT scd2_apply('target', 'source', '{key: id, layout: {first_valid_from: 1900-01-01}}', '2024-01-01');
         INSERT INTO source VALUES (2, 'a');
         SELECT scd2_apply('target', as_of => '2024-01-02');
         SELECT scd2_apply('target', 'source', 'key: id', '2024-01-03')",
    );
    assert_eq!(db.lines("SELECT id FROM target__scd2_notes"), ["2"]);
    db.run(r#"SELECT scd2_erase('target', '{"id": 2}')"#);
    assert_eq!(db.lines("SELECT id FROM target__scd2_notes"), [""; 0]);
}
