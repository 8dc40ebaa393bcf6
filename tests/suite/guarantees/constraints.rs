//! Targets with partitions, foreign keys, unique indexes and triggers.

use super::{AFTER, BEFORE, LOAD, assert_sound, contents, everything, history, pending};
use crate::support::Database;

#[test]
fn a_partitioned_target_whose_rows_move_between_partitions() {
    let mut db = pending();
    db.run(
        "CREATE TABLE parted (LIKE target) PARTITION BY LIST (is_current);
         CREATE TABLE past PARTITION OF parted FOR VALUES IN (false);
         CREATE TABLE present PARTITION OF parted FOR VALUES IN (true) PARTITION BY HASH (id);
         CREATE TABLE even PARTITION OF present FOR VALUES WITH (MODULUS 2, REMAINDER 0);
         CREATE TABLE odd PARTITION OF present FOR VALUES WITH (MODULUS 2, REMAINDER 1);
         INSERT INTO parted TABLE target;
         SELECT scd2_register('parted', 'source', '{key: id, missing: close}')",
    );
    assert_eq!(db.value(&LOAD.replace("target", "parted")), "1|1|1");
    assert_eq!(history(&mut db, "parted"), AFTER);
    assert_eq!(db.value("SELECT count(*) FROM past"), "2");
    db.run("INSERT INTO parted SELECT * FROM parted WHERE id = 1");
    db.run("SELECT scd2_repair('parted', dry_run => false)");
    assert_eq!(history(&mut db, "parted"), AFTER);
    db.run("SELECT scd2_undo('parted')");
    assert_eq!(db.value(r#"SELECT scd2_erase('parted', '{"id": 1}')"#), "4");
    db.run("SELECT scd2_undo('parted')");
    assert_eq!(history(&mut db, "parted"), BEFORE[1..]);
}

#[test]
fn every_kind_of_source() {
    let mut db = pending();
    db.run(
        "CREATE VIEW viewed AS TABLE source; CREATE MATERIALIZED VIEW stored AS TABLE source;
         CREATE TEMP TABLE passing AS TABLE source;
         CREATE TABLE parted (LIKE source) PARTITION BY LIST (id);
         CREATE TABLE rest PARTITION OF parted DEFAULT; INSERT INTO parted TABLE source;
         CREATE EXTENSION file_fdw; CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
         CREATE FOREIGN TABLE outside (id integer, v text) SERVER files
           OPTIONS (program 'printf ''1,b\\n2,a\\n4,a\\n''', format 'csv')",
    );
    for source in ["viewed", "stored", "passing", "parted", "outside"] {
        db.run(&format!("SELECT scd2_apply('target', '{source}')"));
        assert_eq!(history(&mut db, "target"), AFTER, "{source}");
        db.run("SELECT scd2_undo('target')");
    }
}

#[test]
fn facts_keep_their_versions_and_block_their_removal() {
    let mut db = pending();
    db.run(
        "CREATE TABLE facts (version_id bigint REFERENCES target);
         INSERT INTO facts SELECT version_id FROM target",
    );
    assert_eq!(db.value(LOAD), "1|1|1");
    db.run("INSERT INTO facts SELECT version_id FROM target WHERE id = 4");
    let before = everything(&mut db);
    for call in [
        "scd2_undo('target')",
        r#"scd2_erase('target', '{"id": 1}')"#,
    ] {
        assert_eq!(db.error(&format!("SELECT {call}")).sqlstate, "23503");
    }
    assert_eq!(everything(&mut db), before);
    db.run("DELETE FROM facts WHERE version_id > 3; SELECT scd2_undo('target')");
    assert_eq!(history(&mut db, "target"), BEFORE);
}

#[test]
fn a_deferred_foreign_key_from_the_parent_column_to_the_target() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE source (id, v, boss) AS
           SELECT id, 'a', CASE WHEN id = 1 THEN 300 WHEN id > 2 THEN 2 END FROM generate_series(1, 300) id;
         SELECT scd2_apply('target', 'source',
           '{key: id, missing: close, parent: {column: boss_version, key: boss}}', '2024-01-01');
         ALTER TABLE target ADD FOREIGN KEY (boss_version) REFERENCES target INITIALLY DEFERRED",
    );
    let mut states = Vec::new();
    for (change, day) in [
        ("UPDATE source SET v = 'b'", "2024-01-02"),
        // A correction merges the parent's two versions, and so removes the one pointed at.
        ("UPDATE source SET v = 'a' WHERE id = 2", "2024-01-02"),
        ("DELETE FROM source WHERE id = 300", "2024-01-02"),
    ] {
        states.push(contents(&mut db, "target"));
        db.run(&format!(
            "{change}; SELECT scd2_apply('target', as_of => '{day}')"
        ));
    }
    while let Some(state) = states.pop() {
        db.run("SELECT scd2_undo('target')");
        assert!(contents(&mut db, "target") == state);
    }
    assert_eq!(db.value(r#"SELECT scd2_erase('target', '{"id": 2}')"#), "1");
    assert_eq!(db.value("SELECT count(boss_version) FROM target"), "1");
    assert_eq!(db.value("SELECT removed FROM scd2_undo('target')"), "299");
}

#[test]
fn loads_and_their_undo_never_pass_through_an_overlap() {
    let mut db = Database::create();
    db.run(
        "CREATE EXTENSION btree_gist;
         CREATE TABLE source (id integer, v text, at integer, gone boolean);
         SELECT scd2_register('target', 'source',
           '{key: id, input: changes, time: at, deleted: gone, undo_loads: 30}');
         CREATE UNIQUE INDEX ON target (id) WHERE is_current;
         CREATE UNIQUE INDEX ON target (id, valid_to) NULLS NOT DISTINCT;
         ALTER TABLE target ADD EXCLUDE USING gist (id WITH =, int4range(valid_from, valid_to) WITH &&)",
    );
    let mut rng = fastrand::Rng::with_seed(6);
    let mut states = Vec::new();
    for _ in 0..20 {
        let mut row = |id| {
            let (v, at, gone) = (rng.u8(..2), rng.u8(..8), rng.u8(..5) == 0);
            format!("({id}, '{v}', {at}, {gone})")
        };
        let rows: Vec<_> = (0..90).map(|number| row(number % 30)).collect();
        states.push(contents(&mut db, "target"));
        db.run(&format!(
            "DELETE FROM source;
             INSERT INTO source SELECT DISTINCT ON (column1, column3) * FROM (VALUES {}) v;
             SELECT scd2_apply('target')",
            rows.join(", ")
        ));
    }
    while let Some(state) = states.pop() {
        db.run("SELECT scd2_undo('target')");
        assert_eq!(contents(&mut db, "target"), state);
    }
}

#[test]
fn keys_that_swap_a_unique_value_are_undone_together() {
    let mut db = Database::create();
    // The old values are large, so that an undo may want to read the keys one at a time.
    db.run(
        "CREATE TABLE source (id, desk, note) AS
           SELECT id, id, repeat('x', 1100000) FROM generate_series(1, 2) id;
         SELECT scd2_apply('target', 'source', '{key: id, overwrite: note}');
         CREATE UNIQUE INDEX ON target (desk) WHERE is_current;
         UPDATE source SET desk = 3 - desk, note = '';
         SELECT scd2_apply('target'); SELECT scd2_undo('target')",
    );
    let rows = db.lines("SELECT id, desk, length(note) FROM target ORDER BY 1");
    assert_eq!(rows, ["1|1|1100000", "2|2|1100000"]);
}

#[test]
fn a_deferred_constraint_lets_a_value_pass_between_distant_keys() {
    let mut db = Database::create();
    db.run(
        "CREATE TABLE source AS SELECT id, id AS desk FROM generate_series(1, 600) id;
         SELECT scd2_apply('target', 'source', 'key: id');
         ALTER TABLE target ADD EXCLUDE (desk WITH =) WHERE (is_current) INITIALLY DEFERRED;
         UPDATE source SET desk = 601 - desk",
    );
    let first = "SELECT desk FROM target WHERE id = 1 AND is_current";
    db.run("SELECT scd2_apply('target')");
    assert_eq!(db.value(first), "600");
    db.run("SELECT scd2_undo('target')");
    assert_eq!(db.value(first), "1");
}

#[test]
fn a_trigger_may_set_columns_that_are_not_compared() {
    let mut db = pending();
    db.run(
        "ALTER TABLE target ADD touches integer DEFAULT 0;
         CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$
           BEGIN NEW.touches := NEW.touches + 1; RETURN NEW; END $$;
         CREATE TRIGGER touch BEFORE INSERT OR UPDATE ON target FOR EACH ROW EXECUTE FUNCTION touch()",
    );
    assert_eq!(db.value(LOAD), "1|1|1");
    assert_eq!(db.value("SELECT sum(touches) FROM target"), "4");
    db.run("SELECT scd2_undo('target')");
    assert_eq!(history(&mut db, "target"), BEFORE);
}

#[test]
fn a_trigger_or_rule_that_alters_the_history_fails_the_load() {
    let mut db = pending();
    let trigger = |event: &str, action: &str| {
        format!(
            "CREATE FUNCTION meddle() RETURNS trigger LANGUAGE plpgsql AS $$
               BEGIN {action}; RETURN NEW; END $$;
             CREATE TRIGGER meddle {event} ON target FOR EACH ROW EXECUTE FUNCTION meddle()"
        )
    };
    for meddling in [
        trigger("BEFORE INSERT", "NEW.v := upper(NEW.v)"),
        trigger("BEFORE INSERT", "NEW.id := NEW.id + 10"),
        trigger("BEFORE UPDATE", "NEW.valid_to := now()"),
        trigger("BEFORE UPDATE", "RETURN NULL"),
        trigger("AFTER INSERT", "DELETE FROM target WHERE NOT is_current"),
        "CREATE RULE meddle AS ON UPDATE TO target DO INSTEAD NOTHING".to_owned(),
    ] {
        let error = db.error(&format!("{meddling}; {LOAD}"));
        assert_eq!(error.sqlstate, "27000", "{meddling}: {error:?}");
    }
    let again = trigger("AFTER INSERT", "PERFORM scd2_undo('target')");
    db.error(&format!("{again}; {LOAD}"));
    assert_sound(&mut db, "target");
}
