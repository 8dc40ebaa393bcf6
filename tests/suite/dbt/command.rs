//! The manual's recipe for running the command between two runs of dbt.

use super::project::Project;
use crate::support::{Database, Shell, root};

#[test]
fn dimensions_load_between_staging_and_marts() {
    let page = std::fs::read_to_string(root().join("docs/running.md")).unwrap();
    let recipe = page
        .lines()
        .skip_while(|it| *it != "```sh after-dbt")
        .nth(1)
        .unwrap();
    let mut db = Database::without_extension();
    let project = Project::empty(&db);
    project.write(
        "models/sources.yml",
        "sources: [{name: history, schema: mart, tables: [{name: dim_store}]}]",
    );
    project.write("models/marts/versions.sql", "{{ config(materialized='table') }} SELECT city, is_current FROM {{ source('history', 'dim_store') }}");
    project.write(
        "scd2.yaml",
        "dimensions: [{target: mart.dim_store, source: mart.stg_store, spec: {key: id}}]",
    );
    let dbt = crate::support::run(crate::support::script("tool").args(["--path", "dbt"]));
    for city in ["Oslo", "Bergen"] {
        project.write(
            "models/staging/stg_store.sql",
            &format!("SELECT 1 AS id, text '{city}' AS city"),
        );
        Shell::at(&db.url()).run(&format!(
            "cd {}; export DO_NOT_TRACK=1 PATH=$PATH:$(dirname {dbt}); {recipe}",
            project.path().display()
        ));
    }
    assert_eq!(
        db.lines("TABLE mart.versions ORDER BY 2"),
        ["Oslo|f", "Bergen|t"]
    );
}
