//! `scd2_link`.

use super::{customers, link, linking, pointers, refused};
use crate::support::{Background, Database, everything};

/// Key 1 before its first version, and on each side of its change. Key 2 after its end. A stranger, and no key.
const SALES: &str =
    "CREATE TABLE sale (id, sold_on) AS VALUES (1, date '2023-12-24'), (1, '2024-01-31'),
    (1, '2024-02-01'), (2, '2024-02-01'), (9, '2024-02-02'), (NULL, '2024-02-02')";

fn with_sales(more_spec: &str) -> Database {
    let mut db = customers(more_spec);
    db.run(SALES);
    db
}

/// Links again once every older transaction of the server has ended, so that no fact passes for newly written.
fn age_the_facts(db: &mut Database, more_spec: &str) {
    let now = db.value("SELECT pg_current_xact_id()");
    db.run(&format!(
        "DO $$ BEGIN WHILE pg_snapshot_xmin(pg_current_snapshot()) <= '{now}' LOOP PERFORM pg_sleep(0.02); END LOOP; END $$"
    ));
    assert!(link(db, more_spec).starts_with("0|0|"));
}

#[test]
fn each_choice_for_facts_with_no_version() {
    for (spec, counts, expected) in [
        ("", "2|0|4|0", "NULL 1 3 NULL NULL NULL"),
        ("early: first", "3|0|3|0", "1 1 3 NULL NULL NULL"),
        ("unmatched: unknown", "6|0|4|0", "-1 1 3 -1 -1 -1"),
        ("unmatched: infer", "3|0|3|1", "NULL 1 3 NULL 4 NULL"),
    ] {
        let mut db = with_sales("layout: {is_inferred: true}");
        assert_eq!(link(&mut db, spec), counts, "{spec}");
        assert_eq!(pointers(&mut db).join(" "), expected, "{spec}");
        let rows = "SELECT array_agg(ctid) FROM sale";
        let before = db.value(rows);
        assert!(link(&mut db, spec).starts_with("0|0|"), "{spec}");
        assert_eq!(db.value(rows), before, "a repeat wrote rows");
        assert_eq!(db.lines("SELECT * FROM scd2_check('dim')"), [""; 0]);
    }
}

#[test]
fn without_a_time_a_fact_follows_the_open_version() {
    let mut db = with_sales("");
    let link = "SELECT linked, relinked FROM scd2_link('sale', 'dim', 'column: version')";
    assert_eq!(db.value(link), "3|0");
    db.run("UPDATE customer SET city = 'Molde'; SELECT scd2_apply('dim', as_of => '2024-03-01')");
    assert_eq!(db.value(link), "0|3");
    assert_eq!(pointers(&mut db).join(" "), "4 4 4 NULL NULL NULL");
}

#[test]
fn a_refusal_names_its_cause_and_changes_nothing() {
    let mut db = with_sales("");
    db.run(
        "ALTER TABLE sale ADD note text; CREATE VIEW recent AS TABLE sale;
         SELECT scd2_apply('hashed', 'customer', '{key: id, layout: {version_id: {strategy: hash}}}');
         SELECT scd2_apply('bare', 'customer', '{key: id, layout: {version_id: false}}')",
    );
    let before = everything(&mut db);
    for (arguments, sqlstate, phrase) in [
        (
            "'sale', 'dim', '{time: sold_on, column: v, unmatched: error}'",
            "23503",
            "(id)=(9)",
        ),
        (
            "'sale', 'dim', '{column: v, unmatched: infer}'",
            "22023",
            "layout.is_inferred",
        ),
        (
            "'sale', 'hashed', '{column: v, unmatched: unknown}'",
            "22023",
            "sequence",
        ),
        ("'sale', 'bare', 'column: v'", "22023", "no surrogate key"),
        (
            "'sale', 'dim', 'time: sold_on'",
            "22023",
            "\"column\" is required",
        ),
        (
            "'sale', 'dim', '{colum: v}'",
            "22023",
            "did you mean \"column\"",
        ),
        (
            "'sale', 'dim', '{column: v, time: sold_at}'",
            "42703",
            "sold_on",
        ),
        (
            "'sale', 'dim', '{column: v, key: [id, note]}'",
            "22023",
            "a column for each of id",
        ),
        (
            "'sale', 'dim', '{column: v, key: note}'",
            "42804",
            "is text",
        ),
        (
            "'sale', 'dim', '{column: v, time: id}'",
            "42804",
            "is integer",
        ),
        ("'sale', 'dim', 'column: id'", "22023", "another job"),
        ("'recent', 'dim', 'column: v'", "42809", "not a table"),
        ("'sales', 'dim', 'column: v'", "42P01", "does not exist"),
    ] {
        refused(
            &mut db,
            &format!("SELECT scd2_link({arguments})"),
            sqlstate,
            phrase,
        );
    }
    assert_eq!(everything(&mut db), before);
}

#[test]
fn a_repeat_follows_late_loads_and_undos() {
    let mut db = with_sales("late: splice");
    db.run("UPDATE sale SET sold_on = '2024-01-20' WHERE id = 2");
    link(&mut db, "unmatched: unknown");
    age_the_facts(&mut db, "unmatched: unknown");
    db.run(
        "UPDATE customer SET city = 'Molde'; INSERT INTO customer VALUES (2, 'Lund'), (9, 'Turku');
         SELECT scd2_apply('dim', as_of => '2024-01-15');
         INSERT INTO sale VALUES (1, '2024-03-01');
         UPDATE sale SET sold_on = '2024-01-16' WHERE id = 9",
    );
    assert_eq!(link(&mut db, "unmatched: unknown"), "1|2|2|0");
    assert_eq!(pointers(&mut db).join(" "), "-1 4 3 3 2 5 -1");

    db.run("SELECT scd2_undo('dim')");
    assert_eq!(link(&mut db, "unmatched: unknown"), "0|2|3|0");
    assert_eq!(pointers(&mut db).join(" "), "-1 1 3 3 2 -1 -1");
}

#[test]
fn partitioned_facts_with_a_foreign_key() {
    let mut db = customers("");
    db.run(
        "CREATE TABLE sale (id bigint, sold_on timestamptz, version bigint REFERENCES dim DEFERRABLE)
             PARTITION BY RANGE (sold_on);
         CREATE TABLE january PARTITION OF sale FOR VALUES FROM (MINVALUE) TO ('2024-02-01Z');
         CREATE TABLE later PARTITION OF sale DEFAULT;
         INSERT INTO sale VALUES (1, '2024-01-31 23:59Z'), (1, '2024-02-01Z'), (9, '2024-02-01Z')",
    );
    assert_eq!(link(&mut db, "unmatched: unknown"), "3|0|1|0");
    assert_eq!(pointers(&mut db), ["1", "3", "-1"]);
    refused(
        &mut db,
        "SELECT scd2_undo('dim')",
        "23503",
        "still referenced",
    );
    db.run("BEGIN; SET CONSTRAINTS ALL DEFERRED; SELECT scd2_undo('dim')");
    assert_eq!(link(&mut db, "unmatched: unknown"), "0|1|1|0");
    db.run("COMMIT");
    assert_eq!(pointers(&mut db), ["1", "1", "-1"]);
}

#[test]
fn a_dimension_can_be_the_fact_of_another() {
    let mut db = customers("");
    let link = "SELECT linked, relinked FROM scd2_link('account', 'dim', '{key: owner, time: valid_from, column: owner_version}')";
    db.run(
        "CREATE TABLE feed (number, owner, plan, at) AS VALUES (7, 1, 'basic', date '2024-02-10');
         SELECT scd2_apply('account', 'feed', '{key: number, input: changes, time: at}')",
    );
    assert_eq!(db.value(link), "1|0");
    // The first row moves the version's start, and the second opens one.
    db.run(
        "UPDATE feed SET at = '2024-01-10'; INSERT INTO feed VALUES (7, 1, 'gold', '2024-03-01');
         SELECT scd2_apply('account')",
    );
    assert_eq!(db.value(link), "1|1");
    let versions = "SELECT plan, owner_version FROM account ORDER BY valid_from";
    assert_eq!(db.lines(versions), ["basic|1", "gold|3"]);
    assert_eq!(db.lines("SELECT * FROM scd2_check('account')"), [""; 0]);
    db.run("SELECT scd2_undo('account')");
    assert_eq!(db.value(link), "0|1");
    assert_eq!(db.lines(versions), ["basic|3"]);
    refused(
        &mut db,
        &link.replace("owner_version", "version_id"),
        "22023",
        "another job",
    );
}

#[test]
fn composite_keys_odd_names_and_other_surrogates() {
    for strategy in ["sequence", "hash", "md5"] {
        let mut db = Database::create();
        db.run(&format!(
            r#"CREATE EXTENSION citext;
               CREATE TABLE source AS SELECT 1 AS "order", 'Ab'::citext AS "a""b", 0 AS v;
               SELECT scd2_apply('"my dim"', 'source', '{{key: [order, a"b], layout: {{version_id: {{strategy: {strategy}}}}}}}', '2024-01-01');
               CREATE TABLE "my fact" AS SELECT 1::bigint AS "select", 'aB'::varchar AS "x y", timestamp '2024-01-01' AS at"#
        ));
        let link = r#"SELECT linked + relinked FROM scd2_link('"my fact"', '"my dim"', '{key: [select, x y], time: at, column: it''s}')"#;
        assert_eq!(db.value(link), "1");
        db.run(r#"UPDATE source SET v = 1; SELECT scd2_apply('"my dim"', as_of => '2024-02-01')"#);
        assert_eq!(db.value(link), "0");
        assert_eq!(
            db.value(r#"SELECT v FROM "my fact" JOIN "my dim" ON "it's" = version_id"#),
            "0"
        );
    }
}

#[test]
fn the_caller_owns_the_dimension_and_may_update_the_fact() {
    let mut db = with_sales("");
    let role = db.create_role("loader");
    db.run(&format!(
        "GRANT CREATE ON SCHEMA public TO {role}; GRANT SELECT ON customer, sale TO {role}"
    ));
    let mut loader = db.connect_as(&role);
    refused(&mut loader, &linking(""), "42501", "dim");
    loader.run("SELECT scd2_apply('own', 'customer', 'key: id', '2024-01-01')");
    let link = linking("").replace("'dim'", "'own'");
    refused(
        &mut loader,
        &link,
        "42501",
        "permission denied for fact table",
    );
    db.run(&format!("GRANT UPDATE ON sale TO {role}"));
    refused(&mut loader, &link, "42501", "must be owner");
    db.run("ALTER TABLE sale ADD version bigint");
    assert_eq!(loader.value(&link), "2|0|4|0");
}

#[test]
fn a_link_waits_for_a_load_and_sees_it() {
    let mut db = with_sales("");
    db.run("BEGIN; INSERT INTO customer VALUES (9, 'Turku'); SELECT scd2_apply('dim', as_of => '2024-02-02')");
    let waiting = Background::blocked(&mut db, &linking(""));
    db.run("COMMIT");
    assert_eq!(waiting.value(), "3|0|3|0");
}

#[test]
fn facts_of_pruned_versions_are_left_alone() {
    let mut db = with_sales("");
    link(&mut db, "early: first");
    db.run("SELECT scd2_prune('dim', '2024-02-01', versions => true); INSERT INTO sale VALUES (1, '2024-01-15')");
    assert_eq!(link(&mut db, "early: first"), "0|0|4|0");
    assert_eq!(pointers(&mut db).join(" "), "1 NULL 1 3 NULL NULL NULL");
}

/// A sale of key 2, whose version is number 2 in `dim` and number 1 in `other`. It is linked to `dim`.
fn with_two_dimensions() -> Database {
    let mut db = customers("");
    db.run(
        "CREATE TABLE shop (id, city) AS VALUES (2, 'Lund');
         SELECT scd2_apply('other', 'shop', 'key: id', '2024-01-01');
         CREATE TABLE sale (id integer, sold_on date, version bigint) PARTITION BY RANGE (sold_on);
         CREATE TABLE january PARTITION OF sale FOR VALUES FROM ('2024-01-01') TO ('2024-02-01');
         INSERT INTO sale VALUES (2, '2024-01-15')",
    );
    assert_eq!(link(&mut db, ""), "1|0|0|0");
    db
}

#[test]
fn a_link_does_not_trust_a_column_that_was_filled_since() {
    let to_other = |fact: &str| {
        format!("SELECT scd2_link('{fact}', 'other', '{{time: sold_on, column: version}}')")
    };
    for change in [
        "UPDATE sale SET id = 1".into(),
        "UPDATE sale SET version = 1".into(),
        "UPDATE sale SET version = -1".into(),
        "INSERT INTO sale VALUES (2, '2024-01-16', 1)".into(),
        format!("BEGIN; {}; SAVEPOINT s; UPDATE sale SET id = 1; COMMIT", linking("")),
        to_other("sale"),
        to_other("january"),
        format!("{}; DROP TABLE other, other__scd2_ledger, other__scd2_revisions", to_other("sale")),
        format!("ALTER TABLE sale RENAME TO moved; {}; ALTER TABLE moved RENAME TO sale", to_other("moved")),
        "ALTER TABLE sale DROP version; ALTER TABLE sale ADD version bigint DEFAULT 1".into(),
        "ALTER TABLE sale DROP id; ALTER TABLE sale ADD id integer DEFAULT 1".into(),
        "ALTER TABLE sale ALTER version TYPE bigint USING version - 1".into(),
        "TRUNCATE sale; INSERT INTO sale VALUES (2, '2024-01-15', 1)".into(),
        "CREATE TABLE restored AS SELECT 1 AS id, date '2024-02-15' AS sold_on, 2::bigint AS version;
         ALTER TABLE sale ATTACH PARTITION restored DEFAULT".into(),
    ] {
        let mut db = with_two_dimensions();
        age_the_facts(&mut db, "");
        db.run(&change);
        assert_eq!(link(&mut db, ""), "0|1|0|0", "{change}");
    }
}

#[test]
fn a_link_does_not_trust_a_column_that_another_role_can_link() {
    let mut db = with_two_dimensions();
    let role = db.create_role("loader");
    db.run(&format!(
        "GRANT CREATE ON SCHEMA public TO {role}; GRANT SELECT, UPDATE ON shop, sale TO {role}"
    ));
    db.connect_as(&role).run(&format!(
        "SELECT scd2_apply('own', 'shop', 'key: id', '2024-01-01'); {}",
        linking("").replace("'dim'", "'own'")
    ));
    assert_eq!(link(&mut db, ""), "0|1|0|0");
}

#[test]
fn a_repeat_sees_a_write_that_was_under_way_during_the_last_link() {
    let mut db = with_two_dimensions();
    let mut writer = db.connect();
    writer.run("BEGIN; SAVEPOINT s; INSERT INTO sale VALUES (2, '2024-01-16', 1)");
    assert_eq!(link(&mut db, ""), "0|0|0|0");
    writer.run("COMMIT");
    assert_eq!(link(&mut db, ""), "0|1|0|0");
}

#[test]
fn a_caller_with_a_grant_on_columns_alone_sees_an_edited_fact() {
    let mut db = with_two_dimensions();
    let role = db.create_role("loader");
    db.run(&format!(
        "GRANT CREATE ON SCHEMA public TO {role}; GRANT SELECT ON shop TO {role};
         GRANT SELECT (id, sold_on, version), UPDATE (version) ON sale TO {role}"
    ));
    let (mut loader, link) = (db.connect_as(&role), linking("").replace("'dim'", "'own'"));
    loader.run(&format!(
        "SELECT scd2_apply('own', 'shop', 'key: id', '2024-01-01'); {link}"
    ));
    db.run("UPDATE sale SET id = 9");
    assert_eq!(loader.value(&link), "0|1|1|0");
}

#[test]
fn a_repeat_passes_over_old_facts_of_keys_that_no_load_edited() {
    let mut db = with_two_dimensions();
    age_the_facts(&mut db, "");
    // Only a look at every fact would find that the first has lost its version.
    db.run(
        "UPDATE dim SET valid_from = '2024-01-20' WHERE id = 2;
         CREATE TABLE later PARTITION OF sale DEFAULT; INSERT INTO sale VALUES (1, '2024-03-01')",
    );
    assert_eq!(link(&mut db, ""), "1|0|0|0");
    let rescan = linking("").replace("}')", "}', rescan => true)");
    assert_eq!(db.value(&rescan), "0|1|1|0");
}
