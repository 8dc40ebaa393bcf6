//! A file's bad rows. The scenarios and the model test have those that a relation can have too.

use serde_json::json;

use super::{BEFORE, Managed};
use crate::support::contents;

const LOAD: &str = "scd2 apply target --file rows.csv --as-of 2024-01-02";
const LENIENT: &str = "--override 'max_rejects: 5'";

#[test]
fn a_refusal_counts_them_all_and_lists_twenty() {
    let mut it = Managed::new().pending();
    let row = |id: u32| match id % 4000 {
        0 => format!("x{id},a\n"),
        1 => format!("{id},a,b\n"),
        _ => format!("{id},a\n"),
    };
    it.shell.write(
        "rows.csv",
        format!("id,v\n{}", String::from_iter((2..100_002).map(row))),
    );
    let said = it.shell.fail(
        LOAD,
        1,
        &[
            "50 rows are bad",
            "line 4000:",
            "line 40001,",
            "And 30 more",
        ],
    );
    assert!(
        !said.contains("line 44000") && !said.contains("view"),
        "{said}"
    );
    it.shell.fail(
        &format!("{LOAD} --override 'max_rejects: 49'"),
        1,
        &["max_rejects is 49"],
    );
    assert_eq!(it.history(), BEFORE);
    assert_eq!(
        it.shell
            .json(&format!("{LOAD} --override 'max_rejects: 50'"))[0]["rejected"],
        50
    );
}

#[test]
fn their_keys_stay_until_the_mended_file_comes() {
    let mut it = Managed::new();
    let load = |target: &str, day: u32, rows: &str, flags: &str| {
        it.shell.write("rows.csv", format!("id,n,ip\n{rows}"));
        let types = "--type id=int --type n=int --type ip=inet";
        it.shell.run(&format!("scd2 apply {target} --file rows.csv --spec spec.yaml {types} --as-of 2024-01-0{day} {flags}"))
    };
    let (first, mended) = (
        "1,1,::1\n2,2,::2\n3,3,::3\n4,4,::4\n",
        "1,5,::1\n2,2,::5\n3,3,::3\n4,5,::4\n",
    );
    load("clean", 1, first, "");
    load("clean", 2, mended, "");
    load("target", 1, first, "");
    assert_eq!(
        load(
            "target",
            2,
            "1,five,::1\n2,2,nowhere\n3,3\n4,5,::4\n",
            LENIENT
        ),
        "target: load 2: 1 versioned, 3 rejected"
    );
    let rejects = it.shell.json("scd2 rejects target");
    assert_eq!(
        Vec::from_iter(
            rejects
                .iter()
                .map(|it| json!([it["line"], it["key"]["id"], it["code"]]))
        ),
        [
            json!([2, 1, "invalid_value"]),
            json!([3, 2, "invalid_value"]),
            json!([4, 3, "invalid_file"])
        ]
    );
    assert_eq!(
        rejects[0]["row"],
        json!({"id": "1", "n": "five", "ip": "::1"})
    );
    load("target", 2, mended, "");
    let versions = |table: &str| format!("(SELECT id, n, ip, valid_from, valid_to FROM {table})");
    assert_eq!(
        contents(&mut it.sql, &versions("target")),
        contents(&mut it.sql, &versions("clean"))
    );
}

#[test]
fn an_erasure_takes_them_and_a_suppression_keeps_them_out() {
    let mut it = Managed::new().pending();
    it.shell
        .write("rows.csv", "id,v\n1,secret\n1,secret too\n2,a,b\n3,a\n");
    it.shell.run(&format!("{LOAD} {LENIENT}"));
    it.shell
        .run(r#"scd2 erase target --key '{"id": 1}' --suppress"#);
    it.shell.run(&format!("{LOAD} {LENIENT}"));
    assert_eq!(
        it.sql
            .lines("SELECT load_id, line FROM target__scd2_rejects ORDER BY 1"),
        ["2|4", "4|4"]
    );
    it.shell.fail(
        "scd2 rejects target --load-id 2",
        0,
        &["2 of the rejects of load 2 have been erased"],
    );
}

#[test]
fn they_last_as_long_as_the_revisions() {
    for (keeping, left) in [("", 0), ("keep_revisions: all", 1)] {
        let it = Managed::new();
        it.shell.write(
            "spec.yaml",
            format!("key: id\nundo_loads: 1\nmax_rejects: 1\n{keeping}"),
        );
        for (day, more) in [(1, ",bad\n"), (2, ""), (3, "")] {
            it.shell.write("rows.csv", format!("id,v\n1,{day}\n{more}"));
            it.shell.run(&format!(
                "scd2 apply target --file rows.csv --spec spec.yaml --as-of 2024-01-0{day}"
            ));
        }
        assert_eq!(it.shell.json("scd2 rejects target --load-id 1").len(), left);
        assert_eq!(it.shell.json("scd2 loads target")[0]["rejected"], 1);
    }
}

#[test]
fn a_watermark_waits_for_the_mended_file() {
    let mut it = Managed::new();
    it.shell.write(
        "spec.yaml",
        "{key: id, input: changes, time: at, watermark: at, max_rejects: 5}",
    );
    it.shell.write("2024-01.csv", "id,at,n\n1,2024-01-05,x\n");
    it.shell.write("2024-02.csv", "id,at,n\n2,2024-02-05,2\n");
    let load = "scd2 apply target --file '*.csv' --as-of-from-name --spec spec.yaml --type n=int";
    it.shell
        .fail(load, 0, &["the watermark stays until 2024-01.csv"]);
    it.shell.write("2024-01.csv", "id,at,n\n1,2024-01-05,1\n");
    it.shell.run(load);
    assert_eq!(it.sql.lines("SELECT n FROM target ORDER BY 1"), ["1", "2"]);
    it.shell.write("2024-03.csv", "id,at,n\n3,2024-01-01,3\n");
    assert_eq!(it.shell.json(load)[0]["source_rows"], 0);
}

#[test]
fn a_misshapen_rows_key_is_not_trusted() {
    let it = Managed::new();
    it.shell.write("rows.csv", "id,v\nA,a\nB,b\n");
    it.shell
        .run("scd2 apply target --file rows.csv --spec spec.yaml --as-of 2024-01-01");
    it.shell.write("rows.csv", "id,v\nB;b\nA,a\n");
    it.shell.fail(
        &format!("{LOAD} {LENIENT}"),
        0,
        &["closed 1 missing key, but rejected 1 row"],
    );
}
