//! The subcommands that use a history.

use super::{AFTER, BEFORE, Managed, SECOND};

fn with_sales() -> Managed {
    let mut it = Managed::new().pending();
    it.sql.run("CREATE TABLE sale (id, sold_on) AS VALUES (1, date '2024-01-01'), (1, '2024-01-02'), (9, '2024-01-02')");
    it
}

#[test]
fn a_project_links_after_its_loads_and_in_their_transaction() {
    let mut it = with_sales();
    let project = |unmatched: &str| {
        format!(
            "dimensions: [{{target: target}}]
links:
  - fact: sale
    target: target
    spec: {{time: sold_on, column: version, unmatched: {unmatched}}}"
        )
    };
    it.shell.write("scd2.yaml", project("errors"));
    it.shell
        .fail("scd2 run", 1, &["scd2.yaml:5:", "did you mean \"error\""]);
    it.shell.write("scd2.yaml", project("error"));
    it.shell.fail(
        "scd2 run --as-of 2024-01-02",
        1,
        &["unmatched_fact", "(id)=(9)"],
    );
    assert_eq!(it.history(), BEFORE);
    it.shell.write("scd2.yaml", project("unknown"));
    let said = it.shell.run("scd2 run --as-of 2024-01-02");
    assert!(
        said.ends_with("sale: 3 linked, 0 relinked, 1 unmatched, 0 inferred"),
        "{said}"
    );
    assert_eq!(
        it.sql.lines(
            "SELECT v FROM sale s JOIN target ON version = version_id ORDER BY s.id, sold_on"
        ),
        ["a", "b", "NULL"]
    );
}

#[test]
fn each_prints_the_columns_of_its_function() {
    let mut it = with_sales();
    it.shell.run(SECOND);
    it.shell
        .write("link.yaml", "{time: sold_on, column: version}");
    let correct =
        r#"correct target --key '{"id": 2}' --new-values '{"v": "c"}' --valid-from 2024-01-05"#;
    for (call, columns) in [
        ("diff target --from-time 2024-01-01", "key action changes"),
        (
            "changes target --load-id 1",
            "key action valid_from changes",
        ),
        (
            "link sale target --spec link.yaml --rescan",
            "linked relinked unmatched inferred duration",
        ),
        (
            &format!("{correct} --dry-run"),
            "key action valid_from changes",
        ),
        (
            "prune target --before 2024-01-02 --versions --dry-run",
            "events versions",
        ),
    ] {
        let row = it.shell.json(&format!("scd2 {call}")).remove(0);
        let names = Vec::from_iter(row.as_object().unwrap().keys().cloned());
        assert_eq!(names.join(" "), columns);
    }
    assert_eq!(it.history(), AFTER);
    it.shell.run(&format!("scd2 {correct}"));
    it.shell
        .run(r#"scd2 erase target --key '{"id": 4}' --suppress"#);
    let pruned = it
        .shell
        .run("scd2 prune target --before 2024-01-05 --versions");
    assert_eq!(pruned, "Removed no logged rows and 3 versions.");
    assert_eq!(
        it.shell.json("scd2 apply target --as-of 2024-01-06")[0]["late"],
        1
    );
    assert_eq!(it.history(), ["1|b|t", "2|c|f", "2|a|t"]);
}
