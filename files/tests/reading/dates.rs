//! Dates in text files.

use scd2_core::SqlType;
use scd2_core::data::convention::Convention;
use scd2_core::data::page::Page;
use scd2_files::Options;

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
    ] {
        let options = with(|it| {
            it.date_format = Some(format.into());
            it.century_from = Some(1950);
        });
        let reader = open("a.csv", format!("a,b\n{cell},{cell}\n"), &options);
        assert_eq!(
            rows(reader, &["timestamptz"]),
            [format!("{expected}|{cell}")],
            "{format}"
        );
    }
}

#[test]
fn a_spelling_with_one_reading_needs_no_flag() {
    for (cell, expected) in [
        ("15.03.2024", "2024-03-15"),
        ("15.3.2024 9:05", "2024-03-15 09:05:00"),
        ("3/15/2024", "2024-03-15"),
        ("3/15/2024 1:02:03 PM", "2024-03-15 13:02:03"),
        ("3/15/2024 12:00 AM", "2024-03-15 00:00:00"),
        ("15 Mar 2024", "2024-03-15"),
        ("15-MAR-2024", "2024-03-15"),
        ("March 15, 2024", "2024-03-15"),
        ("2024/3/4", "2024-03-04"),
        ("04/04/2024", "2024-04-04"),
    ] {
        assert_eq!(
            rows(column(&[cell], &Options::default()), &["timestamp"]),
            [expected],
            "{cell}"
        );
    }
}

#[test]
fn the_deciding_cell_may_lie_anywhere() {
    // More than a page of rows.
    let count = 200_000;
    for (deciding, expected) in [("31/01/2024", "2024-02-01"), ("01/31/2024", "2024-01-02")] {
        for place in [0, count / 2, count] {
            let mut cells = vec!["01/02/2024"; count];
            cells.insert(place, deciding);
            let mut found = rows(column(&cells, &Options::default()), &["date"]);
            assert_eq!(found.remove(place), "2024-01-31");
            assert!(
                found.iter().all(|it| it == expected),
                "{deciding} at {place}"
            );
        }
    }
}

#[test]
fn a_column_that_settles_nothing_or_both_ways_is_refused() {
    let refused = |cells: &[&str], parts: &[&str]| {
        assert_refused(column(cells, &Options::default()), &["date"], parts)
    };
    refused(
        &["2024-01-31", "01/02/2024"],
        &[
            "line 3",
            "--date-format '%d/%m/%Y'",
            "--date-format '%m/%d/%Y'",
        ],
    );
    refused(
        &["31/01/2024", "01/31/2024"],
        &["line 3", "has the month first, but the earlier"],
    );
}

#[test]
fn an_impossible_day_is_a_bad_cell_and_no_matter_of_format() {
    for format in [None, Some("%d/%m/%Y".to_owned())] {
        let reader = column(
            &["31/02/2024", "31/01/2024"],
            &with(|it| it.date_format = format),
        );
        let [bad, good] = outcomes(reader, &["date"]).unwrap().try_into().unwrap();
        let error = bad.unwrap_err().to_string();
        assert!(
            error.contains("is not a day of the calendar") && !error.contains("format"),
            "{error}"
        );
        assert_eq!(good.unwrap(), "2024-01-31");
    }
}

#[test]
fn a_year_of_two_digits_needs_its_century() {
    let cells = ["31.01.49", "01.02.50"];
    assert_refused(
        column(&cells, &Options::default()),
        &["date"],
        &["line 2", "--century-from 1950"],
    );
    let options = with(|it| it.century_from = Some(1950));
    assert_eq!(
        rows(column(&cells, &options), &["date"]),
        ["2049-01-31", "1950-02-01"]
    );
}

#[test]
fn a_reader_tells_what_its_cells_settled() {
    let mut reader = csv("a\n01/02/2024\n01/31/2024\n").unwrap();
    reader
        .read(&[(0, SqlType::Date)], &mut Page::default())
        .unwrap();
    let [usage] = reader.usages().try_into().unwrap();
    assert_eq!(usage.convention, Convention::MonthFirst);
    assert_eq!(usage.ambiguous.unwrap().number, 2);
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
