//! A whole project, imported from its manifest right after dbt has run it.

use super::project::Project;
use crate::support::{Database, Shell, literal};

const SETTINGS: &str = "
snapshots:
  +hard_deletes: invalidate
  +strategy: check
vars: {shop_key: id}";

const SNAPSHOTS: [(&str, &str, &str); 6] = [
    (
        "plain",
        "unique_key=var('shop_key'), alias='Plain', check_cols='all'",
        "select * from {{ source('raw', 'shop') }}",
    ),
    (
        "joined",
        r#"unique_key="region || '-' || id", check_cols='all'"#,
        "select * from {{ ref('staged') }}",
    ),
    (
        "cast",
        "unique_key='id', strategy='timestamp', updated_at='changed::timestamp'",
        "select * from {{ ref('staged') }}",
    ),
    (
        "narrow",
        "unique_key='id', check_cols='all'",
        "select id, city from {{ ref('staged') }}",
    ),
    (
        "summed",
        "unique_key='region * 1000 - id', check_cols='all'",
        "select * from {{ ref('staged') }}",
    ),
    (
        "later",
        "unique_key='id', strategy='timestamp', updated_at='changed + 1'",
        "select * from {{ ref('staged') }}",
    ),
];

#[test]
fn the_plan_is_empty_and_each_piece_of_advice_works() {
    let mut db = Database::create();
    db.run("CREATE TABLE shop (region, id, city, changed) AS VALUES (1, 7, 'Oslo', date '2024-01-01'), (1, 8, 'Lund', '2024-01-01')");
    let project = Project::empty(&db);
    let file = std::fs::read_to_string(project.path().join("dbt_project.yml")).unwrap();
    project.write("dbt_project.yml", &(file + SETTINGS));
    project.write(
        "models/sources.yml",
        "sources: [{name: raw, schema: public, tables: [{name: shop}]}]",
    );
    project.write(
        "models/staged.sql",
        "select * from {{ source('raw', 'shop') }}",
    );
    for (name, config, query) in SNAPSHOTS {
        let text = format!(
            "{{% snapshot {name} %}}{{{{ config({config}) }}}}\n{query}\n{{% endsnapshot %}}"
        );
        project.write(&format!("snapshots/{name}.sql"), &text);
    }
    project.run(&["build"]);
    let change =
        |city: &str| format!("UPDATE shop SET city = '{city}', changed = changed + 5 WHERE id = 7");
    db.run(&change("Bergen"));
    project.run(&["snapshot"]);

    let shell = Shell::at(&db.url());
    let import = format!("scd2 import dbt {} > scd2.yaml", project.path().display());
    let report = shell.fail(&import, 1, &["narrow needs a hand", "mart.narrow_source"]);
    assert_eq!(report.matches("needs a hand").count(), 3, "{report}");
    db.run("CREATE VIEW mart.narrow_source AS SELECT id, city FROM shop");
    assert_eq!(shell.json("scd2 run --plan"), [""; 0]);

    let mut by_hand = Vec::new();
    for (name, config) in [
        (
            "summed",
            "{unique_key: scd_key, strategy: check, check_cols: all}",
        ),
        (
            "later",
            "{unique_key: id, strategy: timestamp, updated_at: scd_time}",
        ),
    ] {
        let advice = report
            .lines()
            .find(|it| it.contains(&format!("{name} needs")))
            .unwrap();
        let start = advice.find("ALTER").or(advice.find("CREATE")).unwrap();
        let statements = &advice[start..advice.find("then load").unwrap()];
        db.run(
            &statements
                .replace("SNAPSHOT", &format!("mart.{name}"))
                .replace("SOURCE", "shop"),
        );
        let view = if name == "summed" { "keyed" } else { "dated" };
        let load = format!(
            "SELECT added, versioned FROM scd2_apply('mart.{name}', '{view}', scd2_import_spec('dbt', {}))",
            literal(config)
        );
        assert_eq!(db.value(&load), "0|0", "{name}");
        by_hand.push(load);
    }

    db.run(&change("Molde"));
    let loads = shell.json("scd2 run");
    assert_eq!(
        Vec::from_iter(loads.iter().map(|it| it["versioned"].clone())),
        [1; 4]
    );
    by_hand
        .iter()
        .for_each(|load| assert_eq!(db.value(load), "0|1"));
    assert_eq!(db.value("SELECT count(*) FROM scd2_audit()"), "6");
    let starts = db.lines("SELECT dbt_valid_from, dbt_scd_id = md5(id || '|' || dbt_valid_from) FROM mart.cast WHERE id = 7 ORDER BY 1");
    assert_eq!(
        starts,
        [
            "2024-01-01 00:00:00|t",
            "2024-01-06 00:00:00|t",
            "2024-01-11 00:00:00|t"
        ]
    );
}
