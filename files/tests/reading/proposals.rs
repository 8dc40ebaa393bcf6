//! The types and keys that a survey proposes.

use scd2_core::Result;
use scd2_files::Options;
use scd2_files::profile::{Proposal, Survey};

fn survey(extracts: &[&str]) -> Result<Proposal> {
    let options = Options::default();
    let mut survey = Survey::new(&options)?;
    for text in extracts {
        let bytes = std::io::Cursor::new(text.as_bytes().to_vec());
        survey.add_file(scd2_files::from_bytes("staff.csv", bytes, &options)?, &[])?;
    }
    survey.propose("staff", &[])
}

fn names(proposal: &Proposal, columns: &[usize]) -> String {
    Vec::from_iter(columns.iter().map(|&it| &*proposal.columns[it].name)).join(",")
}

#[test]
fn a_type_is_one_that_loses_nothing_of_any_cell() {
    for (cells, ty) in [
        (["1", "-20"], "bigint"),
        (["1", "1.234,50"], "numeric"),
        (["10115", "00501"], "text"),
        (["1", "+4930123456"], "text"),
        (["1", "12345678901234567890"], "text"),
        (["1", "n/k"], "text"),
        (["01.02.2024", "15.03.2024"], "date"),
        (["2024-03-15", "2024-03-15 09:30"], "timestamp"),
        (["2024-03-15T09:30:00Z", ""], "timestamptz"),
        (["TRUE", "false"], "boolean"),
        (["09:30:00", "17:00:00"], "time"),
    ] {
        let proposal = survey(&[&format!("id;a\n1;{}\n2;{}\n", cells[0], cells[1])]).unwrap();
        assert_eq!(proposal.columns[1].ty.to_string(), ty, "{cells:?}");
    }
}

#[test]
fn dates_that_read_two_ways_are_not_guessed() {
    let error = survey(&["id,born\n1,01/02/2024\n"]).unwrap_err();
    assert!(error.message.contains("line 2"), "{error}");
    assert!(error.options().iter().any(|it| it.name == "date-format"));
}

#[test]
fn the_key_is_the_likeliest_that_tells_rows_apart() {
    for (text, key) in [
        ("row,name,staff no\n1,Ann,7\n2,Bo,9\n", "staff no"),
        ("team_id,staff_id\n1,7\n2,9\n", "staff_id"),
        (
            "country,year,people\nDE,2023,1\nDE,2024,2\nFR,2023,3\n",
            "country,year",
        ),
        ("a,b\nx,1.5\nx,2.5\n", ""),
    ] {
        let proposal = survey(&[text]).unwrap();
        assert_eq!(names(&proposal, &proposal.key), key, "{text}");
    }
}

#[test]
fn two_extracts_show_what_changes_in_every_row() {
    let proposal = survey(&[
        "id,name,exported\n1,Ann,mon\n2,Bo,mon\n3,Cy,mon\n",
        "id,name,exported\n3,Cy,tue\n2,Bob,tue\n1,Ann,tue\n",
    ])
    .unwrap();
    assert_eq!(names(&proposal, &proposal.untracked), "exported");
}

#[test]
fn one_column_does_not_settle_another() {
    let error = survey(&["id,pay,sizes\n1,1.234,\"1,2\"\n"]).unwrap_err();
    assert!(error.message.contains("column \"pay\""), "{error}");
}
