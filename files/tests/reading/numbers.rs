//! Numbers in text files.

use scd2_files::Options;

use crate::support::*;

fn spelled(cell: &str, ty: &str, decimal_comma: bool) -> String {
    let options = with(|it| it.decimal_comma = decimal_comma.then_some(true));
    rows(open("a.csv", format!("n\n\"{cell}\"\n"), &options), &[ty]).remove(0)
}

#[test]
fn plain_and_grouped_numbers() {
    for (cell, ty, expected) in [
        ("00501", "text", "00501"),
        ("1.0", "text", "1.0"),
        ("1.0", "int", "1"),
        ("-1200.00", "bigint", "-1200"),
        ("1.5", "int", "1.5"),
        ("1.50", "numeric", "1.50"),
        ("1,234.5", "numeric", "1234.5"),
        ("1,234,567", "int", "1234567"),
        ("1'234.5", "numeric", "1234.5"),
        ("1.5e-3", "float8", "1.5e-3"),
        ("12,34.5", "numeric", "12,34.5"),
    ] {
        assert_eq!(spelled(cell, ty, false), expected, "{cell} as {ty}");
    }
}

#[test]
fn decimal_commas() {
    for (cell, ty, expected) in [
        ("-1,5", "numeric", "-1.5"),
        ("1.234,50", "numeric", "1234.50"),
        ("1\u{202f}234,5", "real", "1234.5"),
        ("1.234", "int", "1234"),
        ("3,00", "int", "3"),
        ("1,5", "text", "1,5"),
    ] {
        assert_eq!(spelled(cell, ty, true), expected, "{cell} as {ty}");
    }
    let reader = open(
        "a.csv",
        "a;b\n1,5;x\n1.5;y\n",
        &with(|it| it.decimal_comma = Some(true)),
    );
    assert_refused(
        reader,
        &["numeric"],
        &[
            "line 3: column \"a\"",
            "is not written with a decimal comma",
        ],
    );
}

#[test]
fn a_column_is_read_as_any_of_its_cells_shows() {
    for (cells, expected) in [
        (["1.234", "1.234,50"], ["1234", "1234.50"]),
        (["1,234", "0,5"], ["1.234", "0.5"]),
        (["1,234", "0.5"], ["1234", "0.5"]),
        (["1.234", "7"], ["1.234", "7"]),
        (["$1,234.50", "($3.00)"], ["1234.50", "-3.00"]),
    ] {
        assert_eq!(
            rows(column(&cells, &Options::default()), &["numeric"]),
            expected
        );
    }
}

#[test]
fn a_number_with_two_readings_needs_the_flag() {
    for (text, ty) in [
        ("a\n\"1,234\"\n", "numeric"),
        ("a\n1.000\n", "int"),
        ("a;b\n1.234;x\n", "numeric"),
        ("a\tb\n1.234\t0,5\n", "numeric"),
    ] {
        assert_refused(
            csv(text),
            &[ty, "numeric"],
            &["line 2", "--decimal-comma=false"],
        );
    }
}

#[test]
fn a_column_that_mixes_marks_or_currencies_is_refused() {
    for (cells, cause) in [
        (["0.5", "0,5"], "has a decimal comma, but"),
        (["$1", "€1"], "another currency"),
    ] {
        assert_refused(
            column(&cells, &Options::default()),
            &["numeric"],
            &["line 3", cause],
        );
    }
}
