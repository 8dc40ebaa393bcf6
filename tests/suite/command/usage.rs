//! Arguments, output and exit statuses.

use serde_json::{Value as Json, json};

use super::{AFTER, BEFORE, FIRST, Managed, SECOND};
use crate::support::{Database, Shell};

/// What is left of a row once its timings are gone.
fn untimed(mut row: Json) -> Json {
    row.as_object_mut()
        .unwrap()
        .iter_mut()
        .filter(|it| it.0 == "duration")
        .for_each(|it| *it.1 = Json::Null);
    row
}

#[test]
fn json_is_what_the_sql_functions_return() {
    let mut it = Managed::within(Database::create()).pending();
    let damage = "UPDATE target SET is_current = false WHERE id = 2";
    for (before, line, function) in [
        (
            "",
            "plan target --as-of 2024-01-02",
            "scd2_plan('target', as_of => '2024-01-02')",
        ),
        (
            "",
            "apply target --as-of 2024-01-02 --run-id 7",
            "scd2_apply('target', as_of => '2024-01-02', run_id => 7)",
        ),
        (
            "",
            "undo target --load-id 2",
            "scd2_undo('target', load_id => 2)",
        ),
        ("", "loads", "scd2_loads"),
        ("", "dimensions", "scd2_dimensions"),
        ("", "audit", "scd2_audit()"),
        (damage, "check target", "scd2_check('target')"),
        ("", "audit --raise false", "scd2_audit(raise => false)"),
        ("", "repair target", "scd2_repair('target')"),
        (
            "",
            "repair target --dry-run=false",
            "scd2_repair('target', dry_run => false)",
        ),
        (
            "",
            r#"erase target --key '{"id": 1}'"#,
            r#"scd2_erase('target', '{"id": 1}')"#,
        ),
        (
            "",
            "import --tool dataform --config <(echo '{uniqueKey: a, timestamp: b}')",
            "scd2_import_spec('dataform', '{uniqueKey: a, timestamp: b}')",
        ),
    ] {
        it.sql.run(before);
        it.sql.run("BEGIN");
        let in_sql = it.sql.lines(&format!(
            "SELECT to_json(q) FROM (SELECT * FROM {function}) q"
        ));
        it.sql.run("ROLLBACK");
        let printed = it.shell.try_run(&format!("scd2 {line} --json"));
        let parse = |text: &str| {
            let mut row = untimed(serde_json::from_str(text).unwrap());
            // Only the view has this count in SQL.
            row.as_object_mut().map(|it| it.remove("rejected"));
            row
        };
        assert!(!in_sql.is_empty(), "{function}");
        assert_eq!(
            Vec::from_iter(printed.out.lines().map(parse)),
            Vec::from_iter(in_sql.iter().map(|it| parse(it))),
            "{line}: {}",
            printed.err
        );
        assert_eq!(printed.status, i32::from(line == "check target"), "{line}");
    }
}

#[test]
fn a_plan_reads_like_a_diff_and_writes_nothing() {
    let mut it = Managed::new().pending();
    it.sql
        .run(r"UPDATE source SET v = E'\x1b[2J\n- id=9' WHERE id = 4");
    let plan = it
        .shell
        .run("PGOPTIONS='-c default_transaction_read_only=on' scd2 plan target --as-of 2024-01-02");
    assert_eq!(
        plan,
        r#"~ id=1  versioned at 2024-01-02 00:00:00+00
    v: "a" -> "b"
- id=3  closed at 2024-01-02 00:00:00+00
+ id=4  added at 2024-01-02 00:00:00+00
    v: "\u001b[2J\n- id=9"
Plan: 1 versioned, 1 closed, 1 added."#
    );
    assert_eq!(it.history(), BEFORE);
}

#[test]
fn each_kind_of_failure_has_its_status() {
    let mut it = Managed::new().pending();
    it.shell.fail(
        "scd2 apply target --as-of 2023-01-01",
        1,
        &["error[late_input]: target: ", "hint: "],
    );
    let refused = it.shell.try_run("scd2 undo absent --json");
    let error: Json = serde_json::from_str(&refused.err).unwrap();
    assert_eq!(
        (
            refused.status,
            &*refused.out,
            &error["code"],
            &error["sqlstate"]
        ),
        (1, "", &json!("unknown_relation"), &json!("42P01"))
    );
    it.sql
        .run("ALTER TABLE target ADD CONSTRAINT no_b CHECK (v <> 'b')");
    it.shell
        .fail(SECOND, 1, &["error[database_error 23514]", "no_b"]);
    it.shell.fail(
        "scd2 apply target --spec absent.yaml",
        1,
        &["cannot read absent.yaml"],
    );
    for wrong in [
        "",
        "apply",
        "apply ''",
        "apply t --source a --file b",
        "apply t --source a --delimiter ';'",
        "apply t --null x",
        "apply t --source-db x",
        "apply t --file f --type id",
        "erase t --key '{id: 1}'",
        "validate a b",
    ] {
        it.shell.fail(&format!("scd2 {wrong}"), 2, &[]);
    }
    Shell::offline().fail(SECOND, 3, &["error[connection_failed]"]);
    assert_eq!(it.history(), BEFORE);
}

#[test]
fn a_commit_that_fails_gives_only_its_error() {
    let mut it = Managed::new().pending();
    it.sql.run("CREATE TABLE known (v text PRIMARY KEY); INSERT INTO known VALUES ('a'); ALTER TABLE target ADD FOREIGN KEY (v) REFERENCES known INITIALLY DEFERRED");
    assert!(
        it.shell
            .fail(SECOND, 1, &[])
            .starts_with("error[database_error 23503]")
    );
    assert_eq!(it.history(), BEFORE);
}

#[test]
fn output_that_goes_nowhere_does_not_deny_a_load() {
    let mut it = Managed::new().pending();
    it.shell
        .fail("scd2 plan target > /dev/full", 1, &["cannot write"]);
    it.shell.fail(
        &format!("{SECOND} > /dev/full"),
        0,
        &["warning: cannot write"],
    );
    assert_eq!(it.history(), AFTER);
    it.sql
        .run("INSERT INTO source SELECT generate_series(10, 9000)");
    assert_eq!(it.shell.try_run("scd2 plan target | head -c 1").err, "");
}

#[test]
fn progress_shows_only_on_a_terminal() {
    let mut it = Managed::new();
    it.sql.run("ALTER TABLE source RENAME TO rows; CREATE VIEW source AS SELECT rows.* FROM rows, pg_sleep(0.5)");
    let watched = it.shell.run(&format!(
        "TERM=xterm script --quiet --return --command 'stty cols 80; {FIRST}' /dev/null"
    ));
    assert!(
        watched.contains("reading the source") && watched.ends_with("target: load 1: 3 added"),
        "{watched:?}"
    );
    let piped = it.shell.try_run(&format!("TERM=xterm {SECOND}"));
    assert_eq!(
        (&*piped.out, &*piped.err),
        ("target: load 2: 3 unchanged\n", "")
    );
}

#[test]
fn a_mistake_in_a_spec_has_its_file_and_line() {
    let (it, offline) = (Managed::new().pending(), Shell::offline());
    offline.write(
        "a.yaml",
        "\u{feff}key: id\r\ntrak: v\r\nmissing: closed\r\n",
    );
    offline.write("b.yaml", "key: id\ntrack:\n  - city\n  - zip\n");
    offline.write("c.yaml", b"key: id\n# Z\xfcrich\n");
    let mistakes = [
        "a.yaml:2:1: unknown key \"trak\"; did you mean \"track\"?",
        "a.yaml:3:10: unknown value",
    ];
    offline.fail(
        "scd2 validate *[ab].yaml",
        1,
        &[mistakes[0], mistakes[1], "Found 2 mistakes."],
    );
    offline.fail("scd2 apply target --spec a.yaml", 1, &mistakes);
    offline.fail("scd2 validate c.yaml", 1, &["c.yaml:2: this is not UTF-8"]);
    offline.fail("scd2 validate --spec /dev/zero", 1, &["limit_exceeded"]);
    assert_eq!(
        offline.run("iconv -t UTF-16 b.yaml | scd2 validate --spec -"),
        "Found no mistakes."
    );
    offline.fail(
        "echo id,city | scd2 validate b.yaml --file -",
        1,
        &["b.yaml:4:5: ", "zip"],
    );

    it.shell.write("b.yaml", "key: id\ntrack: [v, zip]\n");
    for line in [
        "validate b.yaml --source source",
        "validate target --spec b.yaml",
        "apply target --spec b.yaml",
    ] {
        it.shell
            .fail(&format!("scd2 {line}"), 1, &["b.yaml:2:12: ", "zip"]);
    }
    let said = it.shell.fail(
        "scd2 apply target --spec spec.yaml --override 'track: zip'",
        1,
        &["zip"],
    );
    assert!(!said.contains("spec.yaml"), "{said}");
    assert_eq!(it.shell.run("scd2 validate target"), "Found no mistakes.");
    it.shell
        .fail("scd2 validate spec.yaml --db ''", 0, &["were not checked"]);
}

#[test]
fn every_subcommand_has_an_example_and_a_completion() {
    let shell = Shell::offline();
    let help = shell.run("scd2 --help");
    let listed = help
        .lines()
        .skip_while(|it| *it != "Commands:")
        .skip(1)
        .take_while(|it| !it.is_empty());
    let names = Vec::from_iter(
        listed
            .filter_map(|it| it[2..].split(' ').next())
            .filter(|it| !["", "help"].contains(it)),
    );
    assert!(
        names.contains(&"apply") && names.contains(&"dimensions"),
        "{help}"
    );
    let page = std::fs::read_to_string(crate::support::root().join("docs/command.md")).unwrap();
    for name in names {
        let help = shell.run(&format!("scd2 {name} --help"));
        assert!(
            help.split("Example")
                .nth(1)
                .unwrap()
                .contains(&format!("scd2 {name}")),
            "{help}"
        );
        assert!(
            page.contains(&format!("`scd2 {name}")),
            "the manual lacks {name}"
        );
    }
    let complete = "source <(scd2 completions bash); COMP_WORDS=(scd2 undo --lo) COMP_CWORD=2; _scd2 scd2 --lo undo; echo ${COMPREPLY[*]}";
    assert_eq!(shell.run(complete), "--load-id");
}
