//! Files as sources. `files/tests` has the readers' own rules.

use super::{BEFORE, Managed};
use crate::support::{contents, root};

const CLEAN: &str =
    "id,zip,city,price,since\n1,00501,Zürich,1234.50,2024-02-03\n2,,\"\",-0.25,2024-12-31\n";
const TYPES: &str = "--type id=int --type 'price=numeric(8,2)' --type since=date";

#[test]
fn files_as_people_save_them_give_the_same_table() {
    let mut it = Managed::new();
    it.shell.write("clean.csv", CLEAN);
    it.shell.write("german.csv", "Export vom 3.2.\r\n\r\nID;ZIP;City;Price;Since\r\n1;00501;Zürich;1.234,50;03.02.2024\r\n;;;;\r\n2;;\"\";-0,25;31.12.2024\r\n");
    it.shell.write("rows.jsonl", "{\"id\": 1, \"zip\": \"00501\", \"city\": \"Zürich\", \"price\": 1234.5, \"since\": \"2024-02-03\"}\n{\"id\": 2, \"zip\": null, \"city\": \"\", \"price\": -0.25, \"since\": \"2024-12-31\"}\n");
    it.shell.run("gzip -k clean.csv; tr , '\\t' < clean.csv | iconv -t UTF-16 > wide.tsv; iconv -t CP1252 german.csv > old.csv");
    let load = |target: &str, file: &str| {
        format!("scd2 apply {target} --spec spec.yaml --as-of 2024-01-01 {TYPES} --file {file}")
    };
    it.shell.run(&load("clean", "clean.csv"));
    assert_eq!(
        it.sql
            .lines("SELECT id, zip, city, price, since FROM clean ORDER BY id"),
        [
            "1|00501|Zürich|1234.50|2024-02-03",
            "2|NULL||-0.25|2024-12-31"
        ]
    );
    it.shell.fail(
        &load("refused", "old.csv"),
        1,
        &["old.csv", "line 4", "--encoding"],
    );
    for (number, file) in [
        "clean.csv.gz",
        "- < clean.csv.gz",
        "<(cat clean.csv)",
        "wide.tsv",
        "rows.jsonl",
        "german.csv",
        "old.csv --encoding windows-1252",
    ]
    .into_iter()
    .enumerate()
    {
        it.shell.run(&load(&format!("t{number}"), file));
        assert_eq!(
            contents(&mut it.sql, &format!("t{number}")),
            contents(&mut it.sql, "clean"),
            "{file}"
        );
    }
    // The target has the types now, and the file is not remembered.
    assert_eq!(
        it.shell.run("scd2 apply clean --file clean.csv"),
        "clean: load 2: 2 unchanged"
    );
    it.shell.fail("scd2 apply clean", 1, &["not_registered"]);
}

#[test]
fn a_bad_file_closes_no_key() {
    let mut it = Managed::new().pending();
    it.sql.run("ALTER TABLE target ALTER v TYPE varchar(3)");
    it.shell.run(
        "(echo id,v; seq -f %g,a 50000) | gzip > cut.csv.gz; truncate --size 50000 cut.csv.gz",
    );
    for (feed, flags, said) in [
        ("cat cut.csv.gz", "", &["invalid_file"][..]),
        (r"printf 'id,v\n1,a\n2'", "", &["line 3"]),
        (r#"printf 'id,v\n1,a\n2,"a'"#, "", &["line 3"]),
        ("true", "", &["empty"]),
        (
            r"printf 'id,v\n1,a\nx,a\n'",
            "",
            &["line 3", "column \"id\"", "--type id="],
        ),
        (
            r"printf 'id,v\n1,a\n2,long\n'",
            "",
            &["line 3", "column \"v\""],
        ),
        (r"printf 'id,v\n1,a\n2,a\0\n'", "", &["line 3"]),
        (
            r"printf 'id,v,ip\n1,a,::1\n2,a,no\n3,a,::2\n'",
            "--type ip=inet",
            &["line 3", "inet"],
        ),
        (r"printf 'id,v\n1,a\n'", "--type w=int", &["\"w\""]),
        (
            r"printf 'id,v\n1,a\n'",
            "--type 'v=text; DROP TABLE source'",
            &["syntax"],
        ),
        (r"printf 'id,v\n1,a\n1,b\n'", "", &["duplicate_key"]),
    ] {
        it.shell.fail(
            &format!("{feed} | scd2 apply target --file - {flags}"),
            1,
            said,
        );
    }
    assert_eq!(it.history(), BEFORE);
}

#[test]
fn a_cell_that_its_column_cannot_hold_is_not_cut_silently() {
    let it = Managed::new();
    for (number, (ty, exact, finer, stored)) in [
        ("numeric(4,1)", "1.50", "1.54", "1.5"),
        ("numeric(4,-1)", "150", "154", "150"),
        ("numeric(4,1)", "15e-1", "154e-2", "1.5"),
        (
            "date",
            "2024-01-01 00:00:00",
            "2024-01-01 15:00",
            "2024-01-01",
        ),
        (
            "timestamp(0)",
            "2024-01-01T15:00:00.0",
            "2024-01-01 15:00:00.2",
            "2024-01-01 15:00:00",
        ),
        ("real", "0.100000", "0.100000001", "0.1"),
        (
            "float8",
            "9007199254740992",
            "9007199254740993",
            "9.007199254740992e+15",
        ),
        ("integer", "501", "00501", "501"),
    ]
    .into_iter()
    .enumerate()
    {
        let load = |cell: &str, flags: &str| {
            it.shell.try_run(&format!("printf 'id,v\\n1,{cell}\\n' | scd2 apply t{number} --spec spec.yaml --file - {flags}"))
        };
        assert_eq!(load(finer, &format!("--type 'v={ty}'")).err, "");
        assert_eq!(load(exact, "").err, "");
        let refused = load(finer, "");
        assert!(
            refused.status == 1
                && refused.err.contains(&format!(
                    "line 2: column \"v\": \"{finer}\" becomes {stored} as"
                )),
            "{refused:?}"
        );
    }
    it.shell.write(
        "feed.yaml",
        "{key: id, input: changes, watermark: seq, ignore: seq}",
    );
    let feed = |seq: &str, flags: &str| {
        format!(
            "printf 'id,v,seq\\n1,{seq},{seq}\\n' | scd2 apply feed --spec feed.yaml --file - {flags}"
        )
    };
    it.shell.run(&feed("2024-01-01", "--type seq=date"));
    it.shell
        .fail(&feed("2024-01-01 15:00", ""), 1, &["line 2", "--type seq="]);
    it.shell.fail(
        &feed("2024-01-01 15:00", "--type seq=timestamp"),
        0,
        &["1 versioned"],
    );
    it.shell
        .fail(&feed("10", "--type seq=text"), 0, &["1 versioned"]);
}

#[test]
fn a_projects_types_round_with_a_warning_but_never_a_key() {
    let it = Managed::new();
    let types = "{id: 'numeric(4,1)', v: 'numeric(4,1)'}";
    let project =
        format!("dimensions: [{{target: t, file: t.csv, types: {types}, spec: {{key: id}}}}]");
    it.shell.write("scd2.yaml", &project);
    it.shell.write("t.csv", "id,v\n1.5,1.54\n");
    it.shell
        .fail("scd2 run", 0, &["\"1.54\" becomes 1.5", "1 added"]);
    it.shell.write("t.csv", "id,v\n1.54,2\n");
    it.shell
        .fail("scd2 run", 1, &["column \"id\"", "\"1.54\" becomes 1.5"]);
}

#[test]
fn long_headings_are_cut_as_sql_cuts_names() {
    let (it, long) = (Managed::new(), "å".repeat(40));
    let load = |header: &str| {
        format!("printf 'id,{header}\\n1,a,b\\n' | scd2 apply target --spec spec.yaml --file -")
    };
    it.shell.run(&load(&format!("{long},x")));
    assert_eq!(
        it.shell.run(&load(&format!("{long},x"))),
        "target: load 2: 1 unchanged"
    );
    it.shell.fail(
        &load(&format!("{long}a,{long}b")),
        1,
        &["ambiguous_column", "63 bytes"],
    );
    let offline = format!("echo id,{long}a,{long}b | scd2 validate spec.yaml --file -");
    it.shell.fail(&offline, 1, &["63 bytes"]);
}

#[test]
fn a_parents_key_takes_the_type_of_the_key() {
    let mut it = Managed::new();
    it.shell
        .write("spec.yaml", "{key: id, parent: {column: above, key: boss}}");
    it.shell.run(
        r"printf 'id,boss\n7,\n8,7\n' | scd2 apply target --spec spec.yaml --file - --type id=int",
    );
    assert_eq!(
        it.sql
            .lines("SELECT boss + 0, above FROM target ORDER BY id"),
        ["NULL|NULL", "7|1"]
    );
    it.shell.fail(r"printf 'id,boss\n7,\n' | scd2 apply other --spec spec.yaml --file - --type id=int --type boss=text", 1, &["--type"]);
}

#[test]
fn a_shuffled_file_that_spills_gives_what_the_relation_does() {
    let mut it = Managed::new();
    it.sql.run("TRUNCATE source; INSERT INTO source SELECT i, repeat(md5(i::text), 3) FROM generate_series(1, 30000) i");
    for (day, change) in [
        (1, ""),
        (
            2,
            "UPDATE source SET v = 'b' WHERE id % 3 = 0; DELETE FROM source WHERE id % 50 = 0",
        ),
    ] {
        it.sql.run(change);
        let load = format!("--spec spec.yaml --as-of 2024-01-0{day}");
        it.shell
            .run(&format!("scd2 apply by_relation --source source {load}"));
        it.shell.run(&format!("psql -c 'COPY (TABLE source ORDER BY random()) TO STDOUT CSV HEADER' | scd2 apply by_file --file - --type id=int --memory 1 {load}"));
        assert_eq!(
            contents(&mut it.sql, "by_file"),
            contents(&mut it.sql, "by_relation")
        );
    }
    it.shell.fail(
        "TMPDIR=/absent scd2 apply other --source source --spec spec.yaml --memory 1",
        1,
        &["TMPDIR"],
    );
}

#[test]
#[cfg_attr(not(has = "adventureworks"), ignore = "no AdventureWorks data")]
fn adventureworks_loads_as_it_is_published() {
    let (mut it, file) = (
        Managed::new(),
        root().join("../shared/data/adventureworks/DimEmployee.csv"),
    );
    it.shell.write(
        "spec.yaml",
        "{key: EmployeeNationalIDAlternateKey, input: changes, time: StartDate}",
    );
    let load = format!(
        "scd2 apply dimemployee --spec spec.yaml --file {} --type StartDate=date",
        file.display()
    );
    assert_eq!(
        it.shell.run(&load),
        "dimemployee: load 1: 290 added, 6 versioned"
    );
    assert_eq!(it.shell.run(&load), "dimemployee: load 2: 296 unchanged");
    assert_eq!(
        it.sql
            .value("SELECT count(*) FROM dimemployee WHERE loginid LIKE 'adventure-works\\\\%'"),
        "296"
    );
}

#[test]
fn a_field_that_json_lines_leave_out_is_null() {
    let mut it = Managed::new();
    it.shell
        .write("spec.yaml", "key: id\nlayout: {time_type: date}\n");
    let load = |day: u32, lines: &str| {
        it.shell.write("rows.jsonl", lines);
        let ran = it.shell.try_run(&format!(
            "scd2 apply target --spec spec.yaml --file rows.jsonl --as-of 2024-05-0{day}"
        ));
        assert_eq!(ran.status, 0, "{ran:?}");
        ran.err
    };
    let (plain, held) = (
        r#"{"id": 1, "shelf": "A"}"#,
        r#"{"id": 2, "hold": "recall"}"#,
    );
    load(1, plain);
    let said = load(2, &format!("{plain}\n{held}"));
    assert!(!said.contains("no row has"), "{said}");
    let said = load(3, &format!("{plain}\n{}", r#"{"id": 2}"#));
    assert!(said.contains("no row has the field \"hold\""), "{said}");
    assert_eq!(
        it.sql
            .lines("SELECT id, shelf, hold, valid_from FROM target ORDER BY id, valid_from"),
        [
            "1|A|NULL|2024-05-01",
            "2|NULL|recall|2024-05-02",
            "2|NULL|NULL|2024-05-03"
        ]
    );
}
