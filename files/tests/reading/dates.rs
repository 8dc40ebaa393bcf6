//! Dates in text files.

use scd2_core::SqlType;

use crate::support::*;

#[test]
fn a_format_turns_dates_into_iso_8601() {
    for (format, cell, expected) in [
        ("%d/%m/%Y", "01/02/2024", "2024-02-01"),
        ("%m/%d/%Y", "1/2/2024", "2024-01-02"),
        ("%d.%m.%y", "31.01.24", "2024-01-31"),
        ("%d %b %Y", "31 Jan 2024", "2024-01-31"),
        ("%d/%m/%Y", "01/02/2024 9:30:15", "2024-02-01 09:30:15"),
        ("%d/%m/%Y %H:%M", "01/02/2024", "2024-02-01"),
        (
            "%m/%d/%Y %I:%M %p",
            "1/2/2024 3:04 PM",
            "2024-01-02 15:04:00",
        ),
        (
            "%d/%m/%Y %H:%M %z",
            "01/02/2024 09:30 +0530",
            "2024-02-01 09:30:00+05:30",
        ),
        ("%d/%m/%Y", "2024-03-04", "2024-03-04"),
        // These two are left for the type to refuse.
        ("%d/%m/%Y", "31/02/2024", "31/02/2024"),
        ("%d/%m/%Y", "1/2/24", "1/2/24"),
    ] {
        let options = with(|it| it.date_format = Some(format.into()));
        let reader = open("a.csv", format!("a,b\n{cell},{cell}\n"), &options);
        assert_eq!(
            rows(reader, &["timestamptz"]),
            [format!("{expected}|{cell}")],
            "{format}"
        );
    }
}

#[test]
fn the_order_of_day_and_month_is_never_guessed() {
    assert_eq!(rows(csv("a\n31/01/2024\n"), &["date"]), ["31/01/2024"]);
    let advice = csv("a\n").unwrap().advise("31/01/2024", &SqlType::Date);
    assert!(advice.unwrap().contains("--date-format '%d/%m/%Y'"));
}

#[test]
fn a_format_must_describe_a_date() {
    for format in ["DD/MM/YYYY", "%d/%m", "%", ""] {
        let options = with(|it| it.date_format = Some(format.into()));
        assert_refused(
            open("a.csv", "a\n", &options),
            &[],
            &["does not describe a date"],
        );
    }
}
