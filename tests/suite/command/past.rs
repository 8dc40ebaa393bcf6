//! The subcommands that answer an auditor.

use super::{Managed, SECOND};

#[test]
fn show_prints_a_table_now_or_as_it_stood() {
    let mut it = Managed::new().pending();
    let before = it.sql.value("SELECT clock_timestamp()");
    it.shell.run(SECOND);
    let values = |flags: &str| {
        let rows = it.shell.json(&format!("scd2 show target {flags}"));
        let value =
            |row: &serde_json::Value| format!("{}{}", row["id"], row["v"].as_str().unwrap());
        Vec::from_iter(rows.iter().map(value)).join(" ")
    };
    assert_eq!(values(""), "1a 1b 2a 3a 4a");
    assert_eq!(values("--at 2024-01-02"), "1b 2a 4a");
    assert_eq!(values(r#"--key '{"id": 1}'"#), "1a 1b");
    let known = format!("--known-at '{before}'");
    assert_eq!(values(&format!("{known} --at 2024-01-02")), "1a 2a 3a");
    assert_eq!(values(&format!(r#"{known} --key '{{"id": 4}}'"#)), "");

    let header = "version_id  id  v  valid_from  valid_to  is_current  row_hash";
    assert_eq!(it.shell.run("scd2 show target --at 2000-01-01"), header);
    let too_early = "scd2 show target --known-at 2020-01-01";
    it.shell
        .fail(too_early, 1, &["revisions_gone", "The oldest state"]);
    it.shell
        .fail("scd2 show target --known-at soon", 1, &["known_at"]);
    it.shell
        .fail("scd2 show target --csv --json", 2, &["--csv"]);
}

#[test]
fn a_long_table_has_one_header_and_every_row() {
    let mut it = Managed::new();
    it.sql
        .run("INSERT INTO source SELECT id, 'a' FROM generate_series(4, 2500) id");
    let table = it.pending().shell.run("scd2 show target");
    assert_eq!(table.lines().count(), 2501);
    assert_eq!(table.matches("version_id").count(), 1);
}

#[test]
fn csv_keeps_text_as_text() {
    let mut it = Managed::new();
    it.sql.run(
        r#"CREATE TABLE odd (id, "=v") AS VALUES
           (-1, '=1+1'), (2, '-2.5'), (3, ''), (4, NULL), (5, E'a;"b"\n@c'), (6, '-2+3')"#,
    );
    let bare = "{version_id: false, is_current: false, row_hash: false, time_type: integer}";
    it.shell
        .write("odd.yaml", format!("key: id\nlayout: {bare}"));
    it.shell
        .run("scd2 apply target --source odd --spec odd.yaml --as-of 1");
    let ran = it.shell.try_run("scd2 show target --csv");
    let expected = r#""id","'=v","valid_from","valid_to"
-1,"'=1+1",1,
2,"-2.5",1,
3,"",1,
4,,1,
5,"a;""b""
@c",1,
6,"'-2+3",1,
"#;
    assert_eq!(ran.out, expected);
    assert!(ran.err.contains("--json gives it as it is"), "{ran:?}");
}

#[test]
fn a_note_and_a_files_name_are_kept_with_the_load() {
    let it = Managed::new().pending();
    it.shell.write("late.csv", "id,v\n1,b\n2,a\n3,a\n");
    it.shell
        .run(r#"scd2 apply target --file late.csv --as-of 2024-01-02 --note "O'Neil's file""#);
    it.shell.run("scd2 undo target --note $'wrong\\nday'");
    let loads = it.shell.json("scd2 loads target");
    let signed = Vec::from_iter(
        loads
            .iter()
            .map(|it| format!("{} {}", it["source"], it["note"])),
    );
    assert_eq!(
        signed,
        [r#""public.source" null"#, r#""late.csv" "O'Neil's file""#]
    );

    let story = it.shell.run(r#"scd2 history target --key '{"id": 1}'"#);
    let heading = story.lines().find(|it| it.starts_with("Undo of load 2 at"));
    assert!(heading.unwrap().ends_with(r": wrong\nday"), "{story}");
    let entry = it
        .shell
        .json(r#"scd2 history target --key '{"id": 1}'"#)
        .remove(1);
    let columns = Vec::from_iter(entry.as_object().unwrap().keys().cloned()).join(" ");
    assert_eq!(
        columns,
        "load_id kind finished_at loaded_by note action valid_from changes"
    );
    let none = it.shell.run(r#"scd2 history target --key '{"id": 9}'"#);
    assert!(none.starts_with("No load"), "{none}");
}
