//! What the table said before. The stories check every earlier state; these cover what only a server can show.

use super::{customers, refused};
use crate::support::{Database, Session};

const CITIES: &str = "SELECT id, city, valid_from::date, valid_to::date FROM";
const AFTER_LOAD_1: [&str; 2] = ["1|Oslo|2024-01-01|NULL", "2|Lund|2024-01-01|NULL"];

/// The clock when a load finished, as a literal.
fn finished(db: &mut Session, load_id: u32) -> String {
    db.value(&format!(
        "SELECT quote_literal(finished_at) FROM scd2_loads WHERE load_id = {load_id}"
    ))
}

#[track_caller]
fn known_after(db: &mut Session, load_id: u32) -> Vec<String> {
    let clock = finished(db, load_id);
    db.lines(&format!("{CITIES} dim_known_at({clock}) ORDER BY 1, 3"))
}

#[test]
fn the_two_times_are_joined() {
    let mut db = customers("readers: true, keep_revisions: all");
    db.run(r#"SELECT scd2_correct('dim', '{"id": 1}', '{"city": "Molde"}', '2024-01-10', '2024-01-20')"#);
    for (load_id, time, city) in [
        (1, "date '2024-03-01'", "Oslo"),
        (2, "'2024-03-01'", "Bergen"),
        (2, "timestamptz '2024-01-15 00:00Z'", "Oslo"),
        (3, "timestamp '2024-01-15'", "Molde"),
    ] {
        let clock = finished(&mut db, load_id);
        let query = format!("SELECT city FROM dim_as_of({time}, {clock}) WHERE id = 1");
        assert_eq!(db.value(&query), city, "{query}");
    }
}

#[test]
fn a_clock_before_the_kept_revisions_is_an_error_even_for_no_rows() {
    let mut db = customers("readers: true, undo_loads: 1");
    db.run("UPDATE customer SET city = 'Molde'; SELECT scd2_apply('dim', as_of => '2024-03-01')");
    assert_eq!(known_after(&mut db, 2).len(), 3);
    let first = finished(&mut db, 1);
    for clock in [&first, "'2000-01-01'", "'-infinity'", "NULL"] {
        for filter in ["true", "id = 404"] {
            let query = format!("{CITIES} dim_known_at({clock}) WHERE {filter}");
            refused(&mut db, &query, "22P02", "do not reach back");
        }
    }
    let changes = "SELECT scd2_changes('dim', 2)";
    refused(&mut db, changes, "55000", "keep_revisions");
}

#[test]
fn an_age_keeps_the_state_that_held_that_long_ago() {
    let mut db = customers("readers: true, undo_loads: 1, keep_revisions: 10 days");
    let load = |day: u32| {
        format!(
            "UPDATE customer SET city = '{day}'; SELECT scd2_apply('dim', as_of => '2024-03-0{day}')"
        )
    };
    db.run(&load(1));
    db.run(
        "UPDATE dim__scd2_revisions
         SET scd2_revision_finished_at = now() - CASE scd2_revision_load_id WHEN 1 THEN 30 WHEN 2 THEN 20 ELSE 5 END * interval '1 day'
         WHERE scd2_revision_finished_at IS NOT NULL",
    );
    db.run(&load(2));
    let city = |days: u32| {
        format!("SELECT city FROM dim_known_at(now() - interval '{days} days') WHERE is_current")
    };
    assert_eq!(db.value(&city(9)), "Bergen");
    assert_eq!(db.value(&city(4)), "1");
    refused(&mut db, &city(25), "22P02", "do not reach back");
}

#[test]
fn revisions_are_not_lost_to_a_spec_that_forgets_them() {
    let mut db = customers("readers: true, undo_loads: 0, keep_revisions: all");
    let spec = "key: id, readers: true, undo_loads: 0";
    for call in ["apply", "register"] {
        let call = format!("SELECT scd2_{call}('dim', 'customer', '{{{spec}}}')");
        refused(&mut db, &call, "55000", "keep_revisions: 0 days");
    }
    assert_eq!(known_after(&mut db, 1), AFTER_LOAD_1);
    db.run(&format!(
        "SELECT scd2_apply('dim', 'customer', '{{{spec}, keep_revisions: 0 days}}')"
    ));
    assert_eq!(db.value("SELECT count(id) FROM dim__scd2_revisions"), "0");
}

#[test]
fn a_keys_history_says_who_changed_it_and_why() {
    let mut db = customers("");
    db.run("BEGIN; SET LOCAL scd2.note = 'It''s a typo'; SELECT scd2_undo('dim'); COMMIT");
    db.run("SELECT scd2_apply('dim', as_of => '2024-02-02')");
    let story = db.lines(
        r#"SELECT load_id, kind, loaded_by = current_user, note, action, valid_from::date, changes
           FROM scd2_history('dim', '{"id": 1}')"#,
    );
    assert_eq!(
        story,
        [
            r#"1|apply|t|NULL|added|2024-01-01|{"city": [null, "Oslo"]}"#,
            r#"2|apply|t|NULL|versioned|2024-02-01|{"city": ["Oslo", "Bergen"]}"#,
            r#"2|undo|t|It's a typo|updated|2024-01-01|{"valid_to": ["2024-02-01T00:00:00+00:00", null]}"#,
            r#"2|undo|t|It's a typo|removed|2024-02-01|{}"#,
            r#"3|apply|t|NULL|versioned|2024-02-02|{"city": ["Oslo", "Bergen"]}"#,
        ]
    );
    db.run("SET scd2.note = 'again'; SELECT scd2_apply('dim', as_of => '2024-02-03')");
    let loads = db.lines("SELECT source, note FROM scd2_loads WHERE load_id > 2");
    assert_eq!(loads, ["public.customer|NULL", "public.customer|again"]);
}

#[test]
fn a_first_load_that_was_undone_is_still_told_and_can_be_erased() {
    let mut db = customers("readers: true");
    db.run("SELECT scd2_undo('dim', 1)");
    assert_eq!(known_after(&mut db, 1), AFTER_LOAD_1);
    let story = r#"SELECT string_agg(kind, ' ') FROM scd2_history('dim', '{"id": 2}')"#;
    assert_eq!(db.value(story), "apply apply undo undo undo");
    db.run(r#"SELECT scd2_erase('dim', '{"id": 2}')"#);
    assert_eq!(db.value(story), "NULL");
    assert_eq!(known_after(&mut db, 1), AFTER_LOAD_1[..1]);
}

#[test]
fn a_spec_that_waits_for_its_load_hides_no_history() {
    let mut db = customers("");
    db.run(
        "ALTER TABLE customer ADD tier text;
         SELECT scd2_register('dim', 'customer', '{key: id, track: [city, tier]}')",
    );
    let story = r#"SELECT count(*) FROM scd2_history('dim', '{"id": 1}')"#;
    assert_eq!(db.value(story), "2");
    assert_eq!(db.value(r#"SELECT scd2_erase('dim', '{"id": 1}')"#), "2");
}

#[test]
fn generated_columns_domains_and_what_a_trigger_set_are_as_they_were() {
    let mut db = Database::create();
    db.run(
        "CREATE DOMAIN place AS text NOT NULL;
         CREATE TABLE dim (id integer, city place, loud text GENERATED ALWAYS AS (upper(city)) STORED, writes integer,
                           valid_from date, valid_to date);
         CREATE FUNCTION counted() RETURNS trigger LANGUAGE plpgsql AS $$
           BEGIN NEW.writes := coalesce(OLD.writes, 0) + 1; RETURN NEW; END $$;
         CREATE TRIGGER counted BEFORE INSERT OR UPDATE ON dim FOR EACH ROW EXECUTE FUNCTION counted();
         CREATE TABLE customer (id, city) AS VALUES (1, 'Oslo');
         SELECT scd2_register('dim', 'customer', '{key: id, readers: true, layout: {version_id: false}}')",
    );
    let mut copies = Vec::new();
    for call in [
        "SELECT scd2_apply('dim', as_of => '2024-01-01')",
        "UPDATE customer SET city = 'Lund'; SELECT scd2_apply('dim', as_of => '2024-01-02')",
        "UPDATE customer SET city = 'Lima'; SELECT scd2_apply('dim', as_of => '2024-01-02')",
        "SELECT scd2_undo('dim', 2)",
    ] {
        db.run(call);
        let rows = db.lines("TABLE dim ORDER BY valid_from");
        copies.push((db.value("SELECT clock_timestamp()"), rows));
    }
    for (clock, rows) in copies {
        let known = format!("SELECT * FROM dim_known_at('{clock}') ORDER BY valid_from");
        assert_eq!(db.lines(&known), rows);
    }
}

#[test]
fn the_past_is_read_with_a_grant_on_the_revisions_and_no_extension() {
    let mut db = customers("readers: true");
    let (role, clock) = (db.create_role("auditor"), finished(&mut db, 1));
    db.run(&format!(
        "GRANT SELECT ON dim TO {role}; DROP EXTENSION scd2"
    ));
    let mut auditor = db.connect_as(&role);
    let query = format!("{CITIES} dim_known_at({clock}) ORDER BY 1");
    refused(&mut auditor, &query, "42501", "dim__scd2_revisions");
    db.run(&format!("GRANT SELECT ON dim__scd2_revisions TO {role}"));
    assert_eq!(auditor.lines(&query), AFTER_LOAD_1);
}

#[test]
fn a_column_that_is_dropped_leaves_no_value_in_the_revisions() {
    let mut db = customers("keep_revisions: all, overwrite: city");
    let secrets = "SELECT count(*) FROM dim__scd2_revisions it WHERE it::text LIKE '%Oslo%'";
    assert_eq!(db.value(secrets), "1");
    db.run(
        "ALTER TABLE dim DROP city; ALTER TABLE customer DROP city;
         SELECT scd2_apply('dim', 'customer', '{key: id, keep_revisions: all, ignore: city}')",
    );
    assert_eq!(db.value(secrets), "0");
}

#[test]
fn a_flag_of_an_earlier_layout_is_known_as_it_was() {
    let mut db = Database::create();
    let spec =
        "key: id, missing: close, max_missing_fraction: 1, readers: true, keep_revisions: all";
    db.run(&format!(
        "CREATE TABLE source AS SELECT 1 AS id;
         SELECT scd2_apply('dim', 'source', '{{{spec}}}', '2024-01-01');
         SELECT scd2_apply('dim', 'source', '{{{spec}, layout: {{is_current: flag}}}}', '2024-01-02');
         SELECT scd2_undo('dim');
         UPDATE source SET id = 2;
         SELECT scd2_apply('dim', as_of => '2024-01-03')"
    ));
    let clock = finished(&mut db, 2);
    let flags = format!("SELECT is_current AND flag FROM dim_known_at({clock})");
    assert_eq!(db.lines(&flags), ["t"]);
}
