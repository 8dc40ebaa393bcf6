//! What corrections, prunings and suppression owe to the database around them.

use super::{customers, refused};
use crate::support::{Background, Database, everything};

const CORRECT: &str = r#"SELECT count(*) FROM scd2_correct('dim', '{"id": 1}', '{"city": "Molde"}', '2024-01-10', date '2024-01-20')"#;
const PRUNE: &str = "SELECT versions FROM scd2_prune('dim', '2024-02-01', true)";
const SUPPRESS: &str = r#"SELECT scd2_erase('dim', '{"id": 2}', true)"#;

#[test]
fn a_split_copies_the_columns_that_no_load_sets_unless_they_have_a_default() {
    let mut db = customers("");
    db.run(
        "CREATE EXTENSION btree_gist;
         ALTER TABLE dim ADD note text, ADD serial integer GENERATED ALWAYS AS IDENTITY UNIQUE,
             ADD EXCLUDE USING gist (id WITH =, tstzrange(valid_from, valid_to) WITH &&);
         UPDATE dim SET note = 'checked' WHERE version_id = 1",
    );
    assert_eq!(db.value(CORRECT), "2");
    let parts = "SELECT version_id, city, note FROM dim WHERE id = 1 ORDER BY valid_from";
    assert_eq!(
        db.lines(parts),
        [
            "1|Oslo|checked",
            "4|Molde|checked",
            "5|Oslo|checked",
            "3|Bergen|NULL"
        ]
    );
    db.run("SELECT scd2_undo('dim')");
    assert_eq!(db.lines(parts), ["1|Oslo|checked", "3|Bergen|NULL"]);
}

#[test]
fn each_is_listed_with_no_time_and_makes_no_snapshot_late() {
    let mut db = customers("");
    db.run(&[CORRECT, SUPPRESS, PRUNE].join(";"));
    let listed =
        db.lines("SELECT kind, as_of, removed, undoable FROM scd2_loads WHERE load_id > 2");
    assert_eq!(
        listed,
        ["correct|NULL|0|f", "erase|NULL|1|f", "prune|NULL|3|f"]
    );
    assert_eq!(
        db.value("SELECT unchanged FROM scd2_apply('dim', as_of => '2024-02-02')"),
        "1"
    );
    refused(&mut db, "SELECT scd2_undo('dim', 2)", "55000", "prun");
    refused(&mut db, "SELECT scd2_changes('dim', 2)", "55000", "prun");
}

#[test]
fn each_waits_for_a_load() {
    for (call, result) in [(CORRECT, "2"), (PRUNE, "2"), (SUPPRESS, "1")] {
        let mut db = customers("");
        db.run("BEGIN; SELECT scd2_apply('dim', as_of => '2024-02-02')");
        let waiting = Background::blocked(&mut db, call);
        db.run("COMMIT");
        assert_eq!(waiting.value(), result);
    }
}

#[test]
fn only_the_owner_may_call_them() {
    let mut db = customers("");
    let role = db.create_role("writer");
    db.run(&format!(
        "GRANT ALL ON ALL TABLES IN SCHEMA public TO {role}"
    ));
    let mut writer = db.connect_as(&role);
    for call in [
        CORRECT,
        PRUNE,
        SUPPRESS,
        "SELECT scd2_changes('dim')",
        "SELECT scd2_diff('dim', now())",
    ] {
        refused(&mut writer, call, "42501", "own");
    }
}

#[test]
fn a_foreign_key_stops_a_pruning_whole() {
    let mut db = customers("");
    db.run("CREATE TABLE sale (version bigint REFERENCES dim); INSERT INTO sale VALUES (2)");
    let before = everything(&mut db);
    refused(&mut db, PRUNE, "23503", "still referenced");
    assert_eq!(everything(&mut db), before);
}

#[test]
fn a_suppressed_key_is_in_no_table_and_outlasts_undo_and_renames() {
    let mut db = Database::create();
    let erase = |table: &str, suppress| {
        format!(r#"SELECT scd2_erase('{table}', '{{"email": "ann@example.com"}}', {suppress})"#)
    };
    db.run(
        "CREATE TABLE source (email, v, at) AS VALUES ('ann@example.com', 1, 1), ('bo@example.com', 1, 1);
         SELECT scd2_apply('dim', 'source', '{key: email, input: changes, time: at}');
         UPDATE source SET v = 2, at = 2; SELECT scd2_apply('dim')",
    );
    assert_eq!(db.value(&erase("dim", true)), "2");
    let mentions = everything(&mut db)
        .into_iter()
        .filter(|row| row.contains("ann@"));
    assert_eq!(
        Vec::from_iter(mentions),
        ["public.source (ann@example.com,2,2)"]
    );
    assert_eq!(db.value("SELECT load_id FROM scd2_undo('dim')"), "2");
    db.run("ALTER TABLE dim RENAME TO people");
    let load = "SELECT added, late FROM scd2_apply('people')";
    assert_eq!(db.value(load), "0|1");
    assert_eq!(db.value(&erase("people", false)), "0");
    assert_eq!(db.value(load), "1|0");
    refused(
        &mut db,
        &erase("people", true).replace("true", "NULL"),
        "22023",
        "suppress is required",
    );
}

#[test]
fn a_key_whose_hash_could_miss_it_is_not_suppressed() {
    let mut db = Database::create();
    db.run(
        "CREATE EXTENSION citext; CREATE TABLE source AS SELECT 'Ann'::citext AS id, 1 AS v;
         SELECT scd2_apply('dim', 'source', 'key: id')",
    );
    refused(
        &mut db,
        r#"SELECT scd2_erase('dim', '{"id": "Ann"}', true)"#,
        "42809",
        "several spellings",
    );
}

#[test]
fn a_switch_that_is_null_is_refused() {
    let mut db = customers("");
    db.run("CREATE TABLE sale (id) AS VALUES (1)");
    for (call, name) in [
        ("scd2_prune('dim', '2024-02-01', true, NULL)", "dry_run"),
        ("scd2_prune('dim', '2024-02-01', NULL)", "versions"),
        (
            r#"scd2_correct('dim', '{"id": 1}', '{"city": "Molde"}', dry_run => NULL)"#,
            "dry_run",
        ),
        ("scd2_repair('dim', dry_run => NULL)", "dry_run"),
        (
            "scd2_link('sale', 'dim', 'column: version', NULL)",
            "rescan",
        ),
    ] {
        refused(
            &mut db,
            &format!("SELECT {call}"),
            "22023",
            &format!("{name} is required"),
        );
    }
}

#[test]
fn a_split_copies_no_identity_in_a_table_that_is_only_registered() {
    let mut db = Database::create();
    db.run(
        r#"CREATE TABLE dim (version_id bigserial, id integer, rent integer, valid_from date, valid_to date,
                             ticket integer GENERATED ALWAYS AS IDENTITY UNIQUE);
           INSERT INTO dim (id, rent, valid_from) VALUES (1, 800, '2023-01-01');
           CREATE TABLE source (id, rent) AS VALUES (1, 800);
           SELECT scd2_register('dim', 'source', '{key: id, layout: {time_type: date}}');
           SELECT scd2_correct('dim', '{"id": 1}', '{"rent": 750}', '2023-03-01', '2023-04-01')"#,
    );
    assert_eq!(
        db.lines("SELECT rent, ticket FROM dim ORDER BY valid_from"),
        ["800|1", "750|2", "800|3"]
    );
}
