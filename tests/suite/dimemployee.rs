//! AdventureWorks' DimEmployee under the metadata-driven loader's own configuration.
//! The data is Microsoft's (microsoft/sql-server-samples, MIT) and is not part of this repository.

use std::io::Write;

use crate::support::{Database, literal, root};

const CONFIG: &str = r#"{{ config(
    materialized='incremental', incremental_strategy='merge', on_schema_change='fail', full_refresh=false,
    unique_key=['employeenationalidalternatekey', 'startdate'],
    meta={'dwlab': {
        'dimension': 'scd2',
        'surrogate_key': 'employeekey',
        'business_key': 'employeenationalidalternatekey',
        'version_key': 'startdate',
        'parent_key': {'column': 'parentemployeekey', 'business_key': 'parentemployeenationalidalternatekey'}
    }},
    pre_hook="{{ dim_pre_hook() }}", post_hook="{{ dim_post_hook() }}"
) }}
{{ scd2_dimension(ref('prepared')) }}"#;

const PUBLISHED: &str = "
    CREATE TABLE published (
        employeekey integer, parentemployeekey integer, employeenationalidalternatekey varchar(15),
        parentemployeenationalidalternatekey varchar(15), salesterritorykey integer, firstname text,
        lastname text, middlename text, namestyle boolean, title text, hiredate date, birthdate date,
        loginid text, emailaddress text, phone text, maritalstatus char(1), emergencycontactname text,
        emergencycontactphone text, salariedflag boolean, gender char(1), payfrequency smallint,
        baserate numeric(19,4), vacationhours smallint, sickleavehours smallint, currentflag boolean,
        salespersonflag boolean, departmentname text, startdate date, enddate date, status text)";

/// The file names a parent by surrogate key only, and a source has no surrogate keys.
const PREPARED: &str = "
    CREATE TABLE staged AS TABLE published;
    UPDATE staged SET parentemployeenationalidalternatekey = parent.employeenationalidalternatekey
        FROM published AS parent WHERE parent.employeekey = staged.parentemployeekey;
    ALTER TABLE staged DROP employeekey, DROP parentemployeekey;
    CREATE VIEW prepared AS SELECT *, md5(staged::text) AS row_hash FROM staged;
    CREATE SCHEMA mart";

/// Peter Krebs, the parent of 24 rows.
const MANAGER: &str = "employeenationalidalternatekey = '277173473'";

fn loaded() -> Database {
    let path = root().join("../shared/data/adventureworks/DimEmployee.csv");
    let mut database = Database::create();
    database.run(PUBLISHED);
    let copy = "COPY published FROM STDIN (FORMAT csv, HEADER, DELIMITER '|')";
    let mut writer = database.client.copy_in(copy).unwrap();
    writer.write_all(&std::fs::read(path).unwrap()).unwrap();
    writer.finish().unwrap();
    database.run(PREPARED);
    let first = format!(
        "SELECT source_rows, added, versioned
         FROM scd2_apply('mart.dimemployee', 'prepared', scd2_import_spec('dwlab', {}), run_id => 1)",
        literal(CONFIG)
    );
    assert_eq!(database.value(&first), "296|290|6");
    database
}

fn load(database: &mut Database, run_id: u32) -> String {
    database.value(&format!(
        "SELECT added, versioned, updated, unchanged FROM scd2_apply('mart.dimemployee', run_id => {run_id})"
    ))
}

fn column_names(database: &mut Database, relation: &str) -> String {
    database.value(&format!(
        "SELECT string_agg(attname, ',' ORDER BY attnum) FROM pg_attribute
         WHERE attrelid = '{relation}'::regclass AND attnum > 0"
    ))
}

#[test]
#[cfg_attr(not(has = "adventureworks"), ignore = "no AdventureWorks data")]
fn loads_with_keys_in_order_and_parents_resolved() {
    let mut database = loaded();
    let source_columns = column_names(&mut database, "prepared");
    assert_eq!(
        column_names(&mut database, "mart.dimemployee"),
        format!(
            "employeekey,parentemployeekey,{source_columns},\
             dw_first_run_id,dw_last_run_id,dw_expired_run_id,dw_inserted_at,dw_updated_at"
        )
    );
    let as_they_came = format!(
        "SELECT count(*) FROM (SELECT {source_columns} FROM mart.dimemployee INTERSECT TABLE prepared) AS rows"
    );
    assert_eq!(database.value(&as_they_came), "296");

    let in_order = r#"SELECT count(*) FROM (
        SELECT employeekey, row_number() OVER (ORDER BY employeenationalidalternatekey COLLATE "C", startdate)
        FROM mart.dimemployee) AS keys WHERE employeekey = row_number"#;
    assert_eq!(database.value(in_order), "296");
    assert_eq!(
        database.value("SELECT last_value FROM mart.dimemployee_key_seq"),
        "296"
    );

    let resolved = "SELECT count(*) FROM mart.dimemployee AS child JOIN mart.dimemployee AS parent
        ON parent.employeekey = child.parentemployeekey AND parent.status = 'Current'
        AND parent.employeenationalidalternatekey = child.parentemployeenationalidalternatekey";
    assert_eq!(database.value(resolved), "295");
    let roots = "SELECT title FROM mart.dimemployee WHERE parentemployeekey IS NULL";
    assert_eq!(database.value(roots), "Chief Executive Officer");

    let audit = "SELECT DISTINCT dw_first_run_id, dw_last_run_id, dw_expired_run_id, dw_inserted_at = dw_updated_at
        FROM mart.dimemployee";
    assert_eq!(database.value(audit), "1|1|NULL|t");
    assert!(
        database
            .lines("SELECT * FROM scd2_check('mart.dimemployee')")
            .is_empty()
    );
}

#[test]
#[cfg_attr(not(has = "adventureworks"), ignore = "no AdventureWorks data")]
fn follows_a_move_a_type_1_change_and_a_repeat() {
    let mut database = loaded();
    let old_key = database.value(&format!(
        "SELECT employeekey FROM mart.dimemployee WHERE {MANAGER}"
    ));
    let versions = format!(
        "SELECT employeekey, departmentname, status, dw_first_run_id, dw_last_run_id, dw_expired_run_id,
                dw_updated_at > dw_inserted_at
         FROM mart.dimemployee WHERE {MANAGER} ORDER BY startdate"
    );

    database.run(&format!(
        "CREATE TEMP TABLE moved AS SELECT * FROM staged WHERE {MANAGER};
         UPDATE moved SET departmentname = 'Executive', startdate = '2024-03-01';
         UPDATE staged SET enddate = '2024-02-29', status = NULL WHERE {MANAGER};
         INSERT INTO staged TABLE moved"
    ));
    assert_eq!(load(&mut database, 2), "0|1|0|295");
    assert_eq!(
        database.lines(&versions),
        [
            format!("{old_key}|Production Control|NULL|1|2|2|t"),
            "297|Executive|Current|2|2|NULL|f".to_owned()
        ]
    );
    let reports = format!(
        "SELECT DISTINCT parentemployeekey, dw_last_run_id, dw_updated_at > dw_inserted_at
         FROM mart.dimemployee WHERE parent{MANAGER}"
    );
    assert_eq!(database.value(&reports), "297|1|f");

    database.run(&format!(
        "UPDATE staged SET phone = '555-0100' WHERE {MANAGER}"
    ));
    assert_eq!(load(&mut database, 3), "0|0|1|295");
    assert_eq!(
        database.lines(&versions),
        [
            format!("{old_key}|Production Control|NULL|1|3|2|t"),
            "297|Executive|Current|2|3|NULL|t".to_owned()
        ]
    );
    assert_eq!(
        database.value("SELECT count(*) FROM mart.dimemployee WHERE phone = '555-0100'"),
        "2"
    );

    let stored = "SELECT xmin, * FROM mart.dimemployee ORDER BY employeekey";
    let before = database.lines(stored);
    assert_eq!(load(&mut database, 4), "0|0|0|297");
    assert_eq!(database.lines(stored), before);

    let statistics =
        "SELECT run_id, added, versioned, updated FROM scd2_loads WHERE run_id < 4 ORDER BY run_id";
    assert_eq!(
        database.lines(statistics),
        ["1|290|6|0", "2|0|1|0", "3|0|0|1"]
    );
    assert_eq!(database.value("SELECT count(*) FROM scd2_audit()"), "1");
}

#[test]
#[cfg_attr(not(has = "adventureworks"), ignore = "no AdventureWorks data")]
fn takes_a_new_hash_formula_without_touching_keys_or_audit_columns() {
    let mut database = loaded();
    let all_but_hashes =
        "SELECT to_jsonb(row) - 'row_hash' FROM mart.dimemployee AS row ORDER BY employeekey";
    let before = database.lines(all_but_hashes);
    database.run(
        "CREATE OR REPLACE VIEW prepared AS SELECT *, scd2_row_hash(staged)::text AS row_hash FROM staged;
         SELECT scd2_apply('mart.dimemployee', run_id => 2, override => 'rehash: true')",
    );
    assert_eq!(
        database.value("SELECT count(*) FROM mart.dimemployee JOIN prepared USING (row_hash)"),
        "296"
    );
    assert_eq!(load(&mut database, 3), "0|0|0|296");
    assert_eq!(database.lines(all_but_hashes), before);
}
