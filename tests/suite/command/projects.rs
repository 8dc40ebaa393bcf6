//! `scd2 run`.

use super::Managed;
use crate::support::{Shell, everything};

const PROJECT: &str = r#"dimensions:
  - target: a
    source: source
    spec: &shared
      key: id
      max_missing_fraction: 0.9
      missing: close
  - {target: b, file: data/b.csv, spec: specs/b.yaml, types: {id: integer}, null_text: "-", decimal_comma: true}
  - target: c
    source: current_a
    spec:
      <<: *shared
      overwrite: [v]
  - target: d
    source: source
    spec: |
      key: id
"#;

fn project() -> Managed {
    let mut it = Managed::new();
    it.shell.write("mart/scd2.yaml", PROJECT);
    it.shell.write("mart/data/b.csv", "id;v\n1;-\n");
    it.shell.write("mart/specs/b.yaml", "key: id");
    it.shell
        .run("scd2 register a --source source --spec spec.yaml");
    it.sql
        .run("CREATE VIEW current_a AS SELECT id, v FROM a WHERE is_current");
    it
}

#[test]
fn each_dimension_sees_those_before_it() {
    let mut it = project();
    let plan = it.shell.run("cd mart && scd2 run --plan");
    assert!(
        plan.starts_with("@@ a @@\n+ id=1") && plan.ends_with("Plan: 7 added."),
        "{plan}"
    );
    let said = it
        .shell
        .run("scd2 run mart/scd2.yaml --as-of 2024-01-01 --run-id 9");
    assert_eq!(
        said,
        "a: load 1: 3 added\nb: load 1: 1 added\nc: load 1: 3 added\nd: load 1: 3 added"
    );
    assert_eq!(
        it.sql.value("SELECT id + 1, v, valid_from::date FROM b"),
        "2|NULL|2024-01-01"
    );
    assert_eq!(it.shell.json("scd2 loads d")[0]["run_id"], 9);
    assert_eq!(
        it.shell.json("scd2 dimensions")[2]["spec"],
        "overwrite: [v]\nkey: id\nmax_missing_fraction: 0.9\nmissing: close\n"
    );
}

#[test]
fn a_refusal_takes_back_the_whole_run() {
    let mut it = project();
    let before = everything(&mut it.sql);
    it.shell.write(
        "mart/scd2.yaml",
        PROJECT.replace("overwrite: [v]", "overwrite: [w]"),
    );
    let said = it
        .shell
        .fail("scd2 run mart/scd2.yaml", 1, &["mart/scd2.yaml:13:19: c: "]);
    assert!(!said.contains("added"), "{said}");
    assert_eq!(everything(&mut it.sql), before);
    it.shell.fail(
        "cd mart && scd2 validate --db ''",
        1,
        &["scd2.yaml:13:19: ", "Found 1 mistake."],
    );
}

#[test]
fn a_source_that_the_run_creates_cannot_be_previewed() {
    let it = Managed::new();
    it.shell.write("scd2.yaml", "dimensions: [{target: a, source: source, spec: spec.yaml}, {target: b, source: a, spec: {key: id, track: v, others: ignore}}]");
    for line in ["scd2 validate --db ''", "scd2 run --plan"] {
        it.shell.fail(line, 0, &["b was passed over"]);
    }
    assert_eq!(
        it.shell.run("scd2 run"),
        "a: load 1: 3 added\nb: load 1: 3 added"
    );
}

#[test]
fn a_mistake_is_found_before_connecting() {
    let shell = Shell::offline();
    for (project, mistake) in [
        (
            "dimensions:\n- {target: a, sorce: b}",
            "scd2.yaml:2:15: unknown key \"sorce\"; did you mean \"source\"?",
        ),
        (
            "dimensions:\n- {source: b}",
            "scd2.yaml:2:3: \"target\" is required",
        ),
        (
            "dimensions:\n- {target: a, source: b, file: c}",
            "scd2.yaml:2:32: give a source or a file",
        ),
        (
            "dimensions:\n- {target: a, source: b, encoding: c}",
            "encoding needs a file",
        ),
        (
            "dimensions:\n- {target: a, file: b, format: avro}",
            "scd2.yaml:2:32: \"avro\" is not a file format",
        ),
        (
            "dimensions:\n- target: a\n  spec:\n    key: id\n    trak: v",
            "scd2.yaml:5:",
        ),
        (
            "dimensions:\n- {target: a, spec: absent.yaml}",
            "cannot read absent.yaml",
        ),
        (
            "dimensions:\n- {target: a, file: b, null_text: NULL}",
            "put this in quotes",
        ),
        ("dimensions: []", "it lists no dimension"),
        ("", "it lists no dimension"),
        ("dimensions: [", "scd2.yaml:1:"),
    ] {
        shell.write("scd2.yaml", project);
        shell.fail("scd2 run", 1, &[mistake]);
        shell.fail("scd2 validate", 1, &[mistake]);
    }
}

#[test]
fn an_override_holds_for_one_run() {
    let mut it = Managed::new();
    it.shell.write("a.csv", "id,v\n1,a\n,b\n");
    it.shell.write(
        "scd2.yaml",
        "dimensions: [{target: a, file: a.csv, spec: {key: id}}]",
    );
    it.shell.fail("scd2 run", 1, &["null_key"]);
    it.shell.fail(
        "scd2 run --override 'max_rejects: 1'",
        0,
        &["rejected 1 row"],
    );
    assert_eq!(it.sql.value("SELECT id, v FROM a"), "1|a");
    it.shell.fail("scd2 run", 1, &["null_key"]);
}
