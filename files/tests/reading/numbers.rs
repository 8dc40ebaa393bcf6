//! Numbers in text files.

use scd2_core::SqlType;

use crate::support::*;

fn spelled(cell: &str, ty: &str, decimal_comma: bool) -> String {
    let options = with(|it| it.decimal_comma = decimal_comma);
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
        (" 1.50 ", "numeric", "1.50"),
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
        &with(|it| it.decimal_comma = true),
    );
    assert_refused(
        reader,
        &["numeric"],
        &["line 3: column \"a\"", "leave out --decimal-comma"],
    );
}

#[test]
fn what_needs_the_flag_is_left_for_the_type_to_refuse() {
    for (cell, ty) in [
        ("1,5", "numeric"),
        ("1,234", "numeric"),
        ("1.234,5", "numeric"),
        ("1.000", "int"),
    ] {
        assert_eq!(spelled(cell, ty, false), cell);
        let advice = csv("a\n").unwrap().advise(cell, &SqlType::parse(ty));
        assert!(advice.unwrap().contains("--decimal-comma"), "{cell}");
    }
}
