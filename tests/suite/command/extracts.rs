//! Files from night to night: series, `init`, changes of type, and conventions. `docs/extracts.md` has the usual cases.

use super::Managed;
use crate::support::Shell;

const SERIES: &str = "scd2 apply target --file 'in/*.csv' --as-of-from-name --spec spec.yaml";

#[test]
fn a_series_loads_in_order_of_date_and_each_file_once() {
    let mut it = Managed::new();
    it.shell.write("in/z_20240105.csv", "id,v\n1,a\n");
    it.shell.write("in/a_2024-02.csv", "id,v\n1,b\n");
    it.shell.write("in/~$a_2024-02.csv", "lock");
    assert_eq!(it.shell.json(SERIES).len(), 2);
    assert_eq!(it.shell.json(SERIES).len(), 0);
    it.shell.write("in/a_2024-02.csv", "id,v\n1,c\n");
    assert_eq!(it.shell.json(SERIES).len(), 1);
    it.shell.run("scd2 undo target");
    assert_eq!(it.shell.json(SERIES).len(), 1);

    it.shell.write("in/m_2024-01-20.csv", "id,v\n1,b\n");
    it.shell
        .fail(SERIES, 1, &["late_input", "m_2024-01-20.csv"]);
    it.shell.run(&format!("{SERIES} --override 'late: splice'"));
    assert_eq!(
        it.sql
            .lines("SELECT v, (valid_from AT TIME ZONE 'UTC')::date FROM target ORDER BY 2"),
        ["a|2024-01-05", "b|2024-01-20", "c|2024-02-01"]
    );
}

#[test]
fn a_series_is_loaded_whole_or_not_at_all() {
    let mut it = Managed::new();
    it.shell.write("in/2024-01.csv", "id,v\n1,a\n");
    for (name, rows, said) in [
        ("2024-02.csv", "1,a\n1,b\n", "duplicate_key"),
        ("latest.csv", "1,a\n", "latest.csv"),
        ("2024-03-5.csv", "1,a\n", "has no date"),
        ("20240101.csv", "1,a\n", "both as of 2024-01-01"),
    ] {
        it.shell
            .write(&format!("in/{name}"), format!("id,v\n{rows}"));
        it.shell.fail(SERIES, 1, &[name, said]);
        it.shell.run(&format!("rm in/{name}"));
    }
    assert_eq!(it.sql.lines("SELECT to_regclass('target')"), ["NULL"]);
}

#[test]
fn files_with_no_dates_are_parts_of_one_extract() {
    let it = Managed::new();
    it.shell.write("north.csv", "id,v\n1,a\n");
    it.shell.write("south.csv", "V;ID\nb;2\n");
    let load = "scd2 apply target --file '*.csv' --spec spec.yaml";
    assert_eq!(it.shell.run(load), "target: load 1: 2 added");
    it.shell
        .run("mv north.csv 2024-01.csv; mv south.csv 2024-02.csv");
    it.shell.fail(load, 1, &["--as-of-from-name"]);
}

#[test]
fn a_cell_is_never_read_two_ways_on_two_nights() {
    let mut it = Managed::new();
    let load = |other: &str, flags: &str| {
        format!(
            "printf 'id,born\\n1,03/04/2024\\n2,{other}\\n' | scd2 apply target --key id --file - --type born=date {flags}"
        )
    };
    it.shell.run(&load("25/12/2024", ""));
    it.shell.fail(
        &load("12/25/2024", ""),
        1,
        &["line 2", "earlier loads had the day first"],
    );
    it.shell
        .fail(&load("01/02/2024", ""), 1, &["line 2", "--date-format"]);
    it.shell.run(&load("12/25/2024", "--date-format %m/%d/%Y"));
    assert_eq!(
        it.sql
            .lines("SELECT born FROM target WHERE id = '1' ORDER BY valid_from"),
        ["2024-04-03", "2024-03-04"]
    );
}

#[test]
fn a_type_changes_through_all_history_or_not_at_all() {
    let mut it = Managed::new();
    let load = |rows: &str, flags: &str| {
        format!("printf 'id,n,zip\\n{rows}' | scd2 apply target --key id --file - {flags}")
    };
    it.shell.run(&load("7,1.5,00501\\n", ""));
    it.shell.run(&load("7,2,10115\\n", ""));
    it.shell.fail(
        &load("7,2,10115\\n", "--type zip=int"),
        1,
        &["type_mismatch", "\"00501\" would become \"501\""],
    );
    it.shell.fail(
        &load("7,2,10115\\n", "--type n=date"),
        1,
        &["type_mismatch"],
    );
    assert_eq!(
        it.shell
            .run(&load("7,2.0,10115\\n", "--type id=int --type n=numeric")),
        "target: load 3: 1 unchanged"
    );
    assert_eq!(
        it.sql
            .lines("SELECT id + 1, n * 2 FROM target ORDER BY valid_from"),
        ["8|3.0", "8|4"]
    );
    it.shell
        .run("scd2 check target && scd2 undo target --load-id 2");
    assert_eq!(
        it.sql.lines("SELECT n * 2, is_current FROM target"),
        ["3.0|t"]
    );
}

#[test]
fn init_needs_no_server_and_overwrites_nothing() {
    let shell = Shell::offline();
    for (month, stamp) in [(1, "mon"), (2, "tue")] {
        let rows =
            String::from_iter((1..=4).map(|id| format!("A{id};0{id};1.200,5{id};{stamp}\n")));
        shell.write(
            &format!("staff_2024-0{month}.csv"),
            format!("Staff\nCode;Zip;Pay;Exported\n{rows}"),
        );
    }
    shell.run("scd2 init staff_*.csv && scd2 validate");
    let project = shell.run("cat scd2.yaml");
    for line in [
        "staff_*.csv",
        "as_of_from_name: true",
        "zip: text",
        "pay: numeric",
        "key: code",
        "untracked: exported",
    ] {
        assert!(project.contains(line), "no {line} in\n{project}");
    }
    shell.fail(
        "scd2 init staff_2024-01.csv",
        1,
        &["scd2.yaml already exists"],
    );
    assert_eq!(shell.run("cat scd2.yaml"), project);
}

#[test]
fn init_takes_a_relations_primary_key() {
    let mut it = Managed::new();
    it.sql.run("CREATE TABLE pay (id, month) AS VALUES (1, 1), (2, 1); ALTER TABLE pay ADD PRIMARY KEY (id, month)");
    it.shell.fail(
        "scd2 init --source pay --source-db ''",
        0,
        &["key: [id, month]", "${SOURCE_DB}"],
    );
    it.shell
        .fail("scd2 run", 1, &["SOURCE_DB, which is not set"]);
    assert_eq!(
        it.shell.run("SOURCE_DB=$PGDATABASE scd2 run"),
        "dim_pay: load 1: 2 added"
    );
}

#[test]
fn the_rows_of_parts_are_numbered_as_one() {
    let mut it = Managed::new();
    it.shell.write(
        "spec.yaml",
        "{key: id, input: changes, time: at, tie_break: line}",
    );
    it.shell
        .write("a.csv", "id,at,v\n2,2024-01-01,other\n1,2024-01-01,first\n");
    it.shell.write("b.csv", "id,at,v\n1,2024-01-01,second\n");
    it.shell
        .run("scd2 apply target --file a.csv --file b.csv --line-column line --spec spec.yaml");
    assert_eq!(
        it.sql.lines("SELECT v FROM target WHERE id = '1'"),
        ["second"]
    );
}

#[test]
fn a_project_loses_no_row_of_a_file_that_lacks_the_totals() {
    let it = Managed::new();
    it.shell
        .write("s_2024-01.csv", "id,pay\n1,10\n2,20\n3,5\nTotal,35\n");
    it.shell
        .run("scd2 init s_*.csv --as-of-from-name && scd2 run");
    it.shell.write("s_2024-02.csv", "id,pay\n1,10\n2,20\n3,5\n");
    assert_eq!(it.shell.json("scd2 run")[0]["unchanged"], 3);
}

#[test]
fn a_new_type_has_a_series_load_its_newest_file_again() {
    let mut it = Managed::new();
    it.shell
        .write("in/2024-01.csv", "id,v\n1,2024-01-01 13:45\n");
    for (ty, loads) in [("date", 1), ("date", 0), ("timestamp", 1), ("timestamp", 0)] {
        assert_eq!(
            it.shell.json(&format!("{SERIES} --type v={ty}")).len(),
            loads
        );
    }
    assert_eq!(
        it.sql.lines("SELECT v FROM target"),
        ["2024-01-01 13:45:00"]
    );
}

#[test]
fn stored_text_is_not_converted_by_another_decimal_mark_than_the_files() {
    let it = Managed::new();
    let load = "scd2 apply target --key id --file -";
    it.shell.run(&format!(r"printf 'id;n\n1;1.234\n' | {load}"));
    it.shell.fail(
        &format!(r"printf 'id;n\n1;1.234\n2;2,5\n' | {load} --type n=numeric"),
        1,
        &["decimal commas"],
    );
}
