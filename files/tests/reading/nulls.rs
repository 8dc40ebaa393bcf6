//! NULL and empty text.

use scd2_files::Options;

use crate::support::*;

#[test]
fn quotes_tell_empty_text_from_null() {
    let text = "id,a,b\n1,,\"\"\n2,NULL, \n";
    assert_eq!(rows(csv(text), &[]), ["1|∅|", "2|NULL| "]);
}

#[test]
fn a_quoted_empty_cell_is_null_where_it_cannot_be_a_value() {
    for (ty, cell) in [
        ("int", NULL),
        ("date", NULL),
        ("interval", NULL),
        ("bytea", ""),
        ("citext", ""),
    ] {
        assert_eq!(
            rows(csv("a,b\n\"\",1\n"), &[ty]),
            [format!("{cell}|1")],
            "{ty}"
        );
    }
}

#[test]
fn the_flag_replaces_the_empty_cell() {
    let options = with(|it| it.null = Some("NA".into()));
    let reader = open("a.csv", "n,a,b\nNA,NA,\"NA\"\n,,x\n", &options);
    assert_eq!(rows(reader, &["int"]), ["∅|∅|NA", "∅||x"]);
    assert_refused(
        csv("a\nN/A\n"),
        &["int"],
        &["If it means NULL, pass --null 'N/A'."],
    );
}

#[test]
fn the_text_format_of_copy_needs_the_flag() {
    let text = "a\tb\n\\N\t\"x\\ty\\\\\n\n\t\\\\N\n";
    assert_refused(
        open("a.tsv", "a\tb\n1\t\\N\n", &Options::default()),
        &[],
        &["line 2", "--null '\\N'"],
    );
    let reader = open("a.tsv", text, &with(|it| it.null = Some("\\N".into())));
    assert_eq!(rows(reader, &[]), ["∅|\"x\ty\\", "|\\N"]);
}
