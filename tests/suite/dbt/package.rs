//! The dbt package, on the example project.

use super::project::Project;
use crate::support::{Database, everything};

const HISTORY: &str =
    "SELECT version_id, city, phone, is_current FROM mart.dim_customer ORDER BY 1";

/// A spec as text, with a quote and a backslash in it, on a model with the usual settings.
const AUDITED: &str = r#"
{% set spec %}
key: customer_id
layout:
  time_type: date
  last_run_id: run
  is_current: {column: state, true_value: 'it''s 100%\now'}
{% endset %}
{{ config(materialized='scd2', meta={'scd2': spec}, alias='Audited', full_refresh=false, grants={'select': ['pg_monitor']},
          indexes=[{'columns': ['city']}], post_hook='comment on table {{ this }} is $$hooked$$') }}
select customer_id, city from {{ ref('customers') }} -- a last line that is a comment"#;

const APPENDED: &str = "
{{ config(materialized='scd2', full_refresh=false, meta={'scd2': {
    'key': 'customer_id', 'input': 'changes', 'time': 'seen', 'layout': {'table_suffix': '_updates'}}}) }}
select customer_id, date '2024-01-01' as seen from {{ ref('customers') }}";

/// The test on a table that scd2 has never loaded.
const FOREIGN: &str = "
sources:
  - name: mart
    tables:
      - name: sound
        data_tests: &tests
          - scd2.integrity:
              arguments:
                spec: {key: customer_id, layout: {version_id: false, row_hash: false}}
      - {name: broken, data_tests: *tests}";

#[track_caller]
fn assert_mentions(output: &str, texts: &[&str]) {
    for text in texts {
        assert!(output.contains(text), "no \"{text}\" in:\n{output}");
    }
}

#[test]
fn loads_reports_tests_and_protects_a_dimension() {
    let mut database = Database::create();
    let project = Project::example(&database);
    assert_mentions(
        &project.run(&["build"]),
        &["[added 3 in", "PASS scd2_integrity_dim_customer"],
    );

    database.run(
        "UPDATE mart.customers SET city = 'Bergen' WHERE customer_id = 1;
         UPDATE mart.customers SET phone = '555-0199' WHERE customer_id = 2;
         DELETE FROM mart.customers WHERE customer_id = 3",
    );
    assert_mentions(
        &project.run(&["run"]),
        &["[versioned 1, updated 1, closed 1 in"],
    );
    let history = [
        "1|Oslo|555-0101|f",
        "2|Leeds|555-0199|t",
        "3|Cork|555-0103|f",
        "4|Bergen|555-0101|t",
    ];
    assert_eq!(database.lines(HISTORY), history);

    project.write("models/audited.sql", AUDITED);
    project.write("models/appended.sql", APPENDED);
    project.write(
        "models/no_spec.sql",
        "{{ config(materialized='scd2') }} select 1 as id",
    );
    project.write(
        "models/twice.sql",
        "{{ config(materialized='scd2', full_refresh=false, meta={'scd2': {'key': 'id'}}) }}
         select 731 as id, generate_series(1, 2) as v",
    );
    let vars = "{scd2_run_id: 42, scd2_as_of: 2024-03-01, scd2_override: {undo_loads: 1}}";
    assert_mentions(
        &project.fail(&["run", "--full-refresh", "--vars", vars]),
        &[
            "dim_customer: a full refresh would discard its history",
            "no_spec: meta.scd2 is required",
            "731",
            "PASS=2 WARN=0 ERROR=3",
        ],
    );
    assert_eq!(database.lines(HISTORY), history);
    assert_eq!(database.value("SELECT to_regclass('mart.twice')"), "NULL");
    assert_eq!(
        database.value(
            "SELECT count(*) FROM mart.appended JOIN mart.appended_updates USING (customer_id)"
        ),
        "2"
    );
    assert_eq!(
        database.value(r#"SELECT DISTINCT run, valid_from, state FROM mart."Audited""#),
        r"42|2024-03-01|it's 100%\now"
    );
    assert_eq!(
        database.value(
            r#"SELECT obj_description('mart."Audited"'::regclass), count(*)
               FROM pg_indexes, information_schema.table_privileges
               WHERE tablename = 'Audited' AND indexdef LIKE '%(city)' AND table_name = 'Audited' AND grantee = 'pg_monitor'"#
        ),
        "hooked|1"
    );

    project.write("models/foreign.yml", FOREIGN);
    database.run(
        "CREATE TABLE mart.sound AS TABLE mart.dim_customer;
         UPDATE mart.dim_customer SET valid_to = NULL, is_current = true WHERE version_id = 1;
         CREATE TABLE mart.broken AS TABLE mart.dim_customer",
    );
    assert_mentions(
        &project.fail(&["test"]),
        &[
            "Failure in test scd2_integrity_dim_customer",
            "Failure in test scd2_source_integrity_mart_broken",
            "PASS=1 WARN=0 ERROR=2",
        ],
    );
}

const SHOP: &str =
    "{{ config(materialized='scd2', meta={'scd2': {'key': 'id', 'missing': 'close'}}) }}
select id, city from {{ source('raw', 'shop') }}";

const FEED: &str = "{{ config(materialized='scd2', indexes=[{'columns': ['city']}],
    meta={'scd2': {'key': 'id', 'input': 'changes', 'time': 'seen', 'layout': {'table_suffix': '_rows'}}}) }}
select id, city, date '2024-01-01' as seen from {{ source('raw', 'shop') }}";

const PROPERTIES: &str = "sources: [{name: raw, schema: public, tables: [{name: shop}]}]
models: [{name: dim_shop, data_tests: [scd2.integrity]}]";

#[test]
fn dry_runs_clones_full_refreshes_and_operations() {
    let mut db = Database::create();
    db.run("CREATE TABLE shop (id, city) AS VALUES (1, 'Oslo'), (2, 'Lund')");
    let project = Project::example(&db);
    for folder in ["models", "seeds"] {
        std::fs::remove_dir_all(project.path().join(folder)).unwrap();
    }
    project.write("models/dim_shop.sql", SHOP);
    project.write("models/dim_feed.sql", FEED);
    project.write("models/properties.yml", PROPERTIES);

    assert_mentions(&project.run(&["build", "--empty"]), &["PASS=3"]);
    assert_eq!(db.lines("TABLE scd2_loads"), [""; 0]);
    assert_mentions(
        &project.run(&["run", "--vars", "{scd2_as_of: 2024-01-01}"]),
        &["[added 2 in"],
    );
    assert_eq!(
        db.value("SELECT tablename FROM pg_indexes WHERE indexdef LIKE '%(city)'"),
        "dim_feed_rows"
    );
    assert_eq!(
        db.value("SELECT count(*), count(source) FROM scd2_dimensions"),
        "2|0"
    );

    db.run("UPDATE shop SET city = 'Bergen' WHERE id = 1");
    let before = everything(&mut db);
    project.run(&["run", "--empty"]);
    let plan = project.run(&["run-operation", "scd2.plan", "--args", "{model: dim_shop}"]);
    assert_mentions(&plan, &[r#"versioned {"id": 1}"#, "dim_shop: 1 to edit"]);
    assert_eq!(everything(&mut db), before);
    project.run(&["run"]);
    let undone = project.run(&["run-operation", "scd2.undo", "--args", "{model: dim_shop}"]);
    assert_mentions(&undone, &["undid load 2: updated 1, removed 1"]);
    assert_eq!(
        db.lines("SELECT city FROM mart.dim_shop ORDER BY id"),
        ["Oslo", "Lund"]
    );

    let profile = std::fs::read_to_string(project.path().join("profiles.yml")).unwrap();
    project.write("profiles.yml", &profile.replace("mart", "clone"));
    std::fs::rename(project.path().join("target"), project.path().join("state")).unwrap();
    project.run(&["clone", "--state", "state"]);
    assert_eq!(
        db.value("SELECT count(*) FROM pg_views WHERE schemaname = 'clone'"),
        "2"
    );
    assert_mentions(
        &project.run(&["build", "--full-refresh"]),
        &["[added 2 in", "PASS=3"],
    );
    let cities = ["mart.dim_shop", "clone.dim_shop", "clone.dim_feed"]
        .map(|it| db.value(&format!("SELECT city FROM {it} WHERE id = 1")));
    assert_eq!(cities, ["Oslo", "Bergen", "Bergen"]);
}
