//! Delimiters, quotes, titles and headers.

use scd2_core::SqlType;
use scd2_core::data::page::Page;
use scd2_files::Options;

use crate::support::*;

const CLEAN: [&str; 2] = ["1|Ann|00501", "2|Bo, Jr.|10115"];

#[test]
fn saved_forms_give_the_clean_table() {
    for text in [
        "id,name,zip\n1,Ann,00501\n2,\"Bo, Jr.\",10115\n",
        "id,name,zip\r\n1,Ann,00501\r\n2,\"Bo, Jr.\",\"10115\"\r\n",
        "id,name,zip\r1,Ann,00501\r2,\"Bo, Jr.\",10115",
        "id;name;zip\n1;Ann;00501\n2;Bo, Jr.;10115\n",
        "id|name|zip\n1|Ann|00501\n2|Bo, Jr.|10115\n",
        "id | name    | zip\n1  | Ann     | 00501\n 2 | Bo, Jr. | 10115\n",
        " id |  name   |  zip  \n----+---------+-------\n  1 | Ann     | 00501\n  2 | Bo, Jr. | 10115\n",
        "| id | name | zip |\n|---:|:---|---|\n| 1 | Ann     | 00501 |\n|2|Bo, Jr.|10115|\n",
        "id\tname\tzip\n1\tAnn\t00501\n2\tBo, Jr.\t10115\n",
        "sep=:\nid:name:zip\n1:Ann:00501\n2:Bo, Jr.:10115\n",
        "\u{feff}\"ID\",Name, ZIP \n\"1\",\"Ann\",\"00501\"\n2,\"Bo, Jr.\",10115\n",
        "id, name, zip\n1, Ann, 00501\n2, \"Bo, Jr.\", 10115\n",
        "\n;;\nid;name;zip\n\n1;Ann;00501\n;;\n \n2;Bo, Jr.;10115\n\n",
        "id,name,zip,,\n1,Ann,00501,,\n2,\"Bo, Jr.\",10115,,\n",
    ] {
        for name in ["a.csv", "a.tsv", "a.txt"] {
            let reader = open(name, text, &Options::default());
            assert_eq!(headings(&reader), ["id", "name", "zip"], "{name} {text:?}");
            assert_eq!(rows(reader, &[]), CLEAN, "{name} {text:?}");
        }
    }
}

#[test]
fn text_is_kept_as_it_is() {
    let text = "a,b\n x ,5\" disk\n\"say \"\"hi\"\"\",\"two\r\n\nlines\"\n";
    assert_eq!(
        rows(csv(text), &[]),
        [" x |5\" disk", "say \"hi\"|two\r\n\nlines"]
    );
}

#[test]
fn any_cells_survive_quoting() {
    let mut random = fastrand::Rng::with_seed(1);
    let letters = ['a', 'é', '😀', ' ', ',', ';', '"', '\n', '\r', '\\'];
    let (mut text, mut expected) = ("id,a,b\n".to_owned(), Vec::new());
    // Long enough that lines and characters straddle the chunks in which a file is read.
    for id in 0..20_000 {
        let cells = [(); 2].map(|()| {
            String::from_iter((0..random.usize(..6)).map(|_| random.choice(letters).unwrap()))
        });
        let written =
            cells.each_ref().map(
                |it| match it.is_empty() || it.contains([',', '"', '\n', '\r']) {
                    true => format!("\"{}\"", it.replace('"', "\"\"")),
                    false => it.clone(),
                },
            );
        let ending = random.choice(["\n", "\r\n", "\r"]).unwrap();
        text += &format!("{id},{}{ending}", written.join(","));
        expected.push(format!("{id}|{}", cells.join("|")));
    }
    // Some of the cells look like rows.
    let options = with(|it| it.quote = "\"".parse().ok());
    assert!(rows(open("a.csv", text, &options), &[]) == expected);
}

#[test]
fn the_header_is_found_below_any_title() {
    for title in [
        "Staff\n\n",
        "Staff;;\n;;\n",
        "Staff, March\n\n",
        "Staff\nMarch\n",
        "ID\n\n",
    ] {
        let text = format!("{title}id;name;zip\n1;Ann;00501\n2;Bo, Jr.;10115\n");
        assert_eq!(
            rows(open("a.csv", &text, &keyed("ID")), &[]),
            CLEAN,
            "{title:?}"
        );
        let skipping = with(|it| it.skip_lines = 2);
        assert_eq!(
            rows(open("a.csv", &text, &skipping), &[]),
            CLEAN,
            "{title:?}"
        );
    }
    let text = "Made by,HR,today\nStaff-No,name,zip\n1,Ann,00501\n";
    assert_eq!(
        rows(open("a.csv", text, &keyed("staff_no")), &[]),
        CLEAN[..1]
    );
}

#[test]
fn a_header_that_comes_again_is_passed_over() {
    assert_eq!(
        rows(csv("a,b\n1,2\n\u{feff}A,B\n3,4\n"), &[]),
        ["1|2", "3|4"]
    );
}

#[test]
fn the_caller_may_name_the_columns_and_number_the_rows() {
    let options = with(|it| {
        it.columns = vec!["id".into(), "name".into()];
        it.line_column = Some("line".into());
    });
    let reader = open("a.csv", "7;Ann\n7;Bo\n", &options);
    assert_eq!(headings(&reader), ["id", "name", "line bigint"]);
    assert_eq!(rows(reader, &[]), ["7|Ann|1", "7|Bo|2"]);
}

#[test]
fn a_quote_that_takes_in_whole_rows_needs_the_flag() {
    let text = "id,name,zip\n1,\"Ann,00501\n2,Bo,10115\n3,Cy\",20095\n";
    assert_refused(csv(text), &[], &["line 2", "--quote none"]);
    let quoting = |quote: &str| open("a.csv", text, &with(|it| it.quote = quote.parse().ok()));
    assert_eq!(
        rows(quoting("none"), &[]),
        ["1|\"Ann|00501", "2|Bo|10115", "3|Cy\"|20095"]
    );
    assert_eq!(
        rows(quoting("\""), &[]),
        ["1|Ann,00501\n2,Bo,10115\n3,Cy|20095"]
    );
}

#[test]
fn other_quotes_and_escapes_are_read_when_named() {
    let options = with(|it| {
        it.quote = "'".parse().ok();
        it.escape = "\\".parse().ok();
    });
    let reader = open("a.csv", "a,b\n'it\\'s, \"x\"','\\\\'\n", &options);
    assert_eq!(rows(reader, &[]), ["it's, \"x\"|\\"]);
}

#[test]
fn every_misshapen_row_is_named_and_the_others_are_read() {
    let found = outcomes(csv("a,b\n1\n2,x\n3,y,z\n4,w\n"), &[]).unwrap();
    let found = Vec::from_iter(found.into_iter().map(|it| {
        it.unwrap_or_else(|error| error.message.split_once("a.csv, ").unwrap().1.to_owned())
    }));
    assert_eq!(
        found,
        [
            "line 2: the row has 1 cell, but the header names 2 columns",
            "2|x",
            "line 4: the row has 3 cells, but the header names 2 columns",
            "4|w"
        ]
    );
}

#[test]
fn two_possible_delimiters_need_the_flag() {
    assert_eq!(headings(&csv("id;price, net\n1;2\n")), ["id", "price, net"]);
    let text = "id;price, net\n1;2,5\n";
    assert_eq!(
        headings(&open("a.csv", text, &keyed("id"))),
        ["id", "price, net"]
    );
    assert_refused(csv(text), &[], &["line 1", "--delimiter"]);
    let reader = open("a.csv", text, &with(|it| it.delimiter = ";".parse().ok()));
    assert_eq!(headings(&reader), ["id", "price, net"]);
    let reader = open("a.tsv", "id\tprice, net\n", &Options::default());
    assert_eq!(headings(&reader), ["id", "price, net"]);
    let reader = open("a.csv", text, &with(|it| it.delimiter = "\"".parse().ok()));
    assert_refused(reader, &[], &["cannot be a delimiter"]);
}

#[test]
fn a_lone_column_keeps_its_commas_in_tsv() {
    let reader = open("a.tsv", "name\nBo, Jr.\n\n\"\"\n", &keyed("name"));
    assert_eq!(rows(reader, &[]), ["Bo, Jr.", ""]);
}

#[test]
fn names_are_lowered_unless_that_would_merge_them() {
    assert_eq!(headings(&csv("ÄNDERUNG,Id,ID\n")), ["änderung", "Id", "ID"]);
}

#[test]
fn misshapen_files_name_the_line_and_the_cause() {
    for (text, cause) in [
        ("", "the file is empty"),
        (",id\n0,1\n", "line 1: column 1 has no name"),
        ("id,id\n", "line 1: column \"id\" is named twice"),
        (
            "a,b\n1,2\n3\n",
            "line 3: the row has 1 cell, but the header names 2",
        ),
        ("a,b\n1,2,\n", "line 2: the row has 3 cells"),
        ("a,b,\n1,2,3\n", "line 2: the row has 3 cells"),
        ("a,b\n1,\"x\n2,y\n", "line 2: a quote is never closed"),
        (
            "a,b\n1,\"x\n2,\"y\"\n",
            "line 2: a quoted cell goes on after its closing quote",
        ),
    ] {
        assert_refused(csv(text), &[], &["a.csv", cause]);
    }
}

#[test]
fn wanted_columns_come_in_their_order_with_their_lines() {
    let mut reader = csv("a,b,c\n\n1,\"x\ny\",3\n4,5,6\n").unwrap();
    let mut page = Page::default();
    reader
        .read(&[(2, SqlType::Text), (0, SqlType::Text)], &mut page)
        .unwrap();
    let seen = [0, 1].map(|row| format!("{}: {}", page.number(row), shown(&page, row)));
    assert_eq!(seen, ["3: 3|1", "5: 6|4"]);
    assert_eq!(reader.progress(), Some(1.0));
}

#[test]
fn two_rows_that_name_the_key_need_the_flag() {
    let text = "Sorted by,id\n\nid,name\n1,Ann\n";
    assert_refused(
        open("a.csv", text, &keyed("id")),
        &[],
        &["line 3 names the key too", "--skip-lines 1"],
    );
    let options = Options {
        skip_lines: 1,
        ..keyed("id")
    };
    assert_eq!(rows(open("a.csv", text, &options), &[]), ["1|Ann"]);
    assert_eq!(
        rows(open("a.csv", "id,country\nA,ID\n", &keyed("id")), &[]),
        ["A|ID"]
    );
}
