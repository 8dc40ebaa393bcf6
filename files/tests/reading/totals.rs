//! Totals and notes below a table.

use crate::support::*;

const TABLE: &str = "id,name,pay\nA1,Ann,10.50\nA2,Bo,20\nA3,Cy,30\n";

#[test]
fn a_row_that_adds_up_is_refused_with_its_footer() {
    for (end, rows_to_skip) in [
        ("Total,,60.50\n", 1),
        (",,60.50\n", 1),
        (",Grand total,60.5\n", 1),
        ("Yhteensä,,60.50\n", 1),
        ("Total,,60.50\n\nExported on 1 March\nPage 1 of 1,,\n", 3),
        ("Source: HR,,\n", 1),
    ] {
        let text = format!("{TABLE}{end}");
        assert_refused(
            csv(&text),
            &[],
            &["line 5", &format!("--skip-last {rows_to_skip}")],
        );
        let options = with(|it| it.skip_last = Some(rows_to_skip));
        assert_eq!(
            rows(open("a.csv", text, &options), &[]),
            rows(csv(TABLE), &[])
        );
    }
}

#[test]
fn rows_that_only_happen_to_add_up_are_data() {
    for text in [
        "id,pay\n1,10\n2,20\n3,30\n",
        "id,name,pay\nA1,Ann,10\nA2,Bo,20\nA3,Cy,30\n",
        "id,name,pay\nA1,Shell,10\nA2,BP,20\nA3,Total,45\n",
    ] {
        assert_eq!(rows(csv(text), &[]).len(), 3, "{text}");
    }
}

#[test]
fn skipping_none_says_that_the_last_row_is_data() {
    let options = with(|it| it.skip_last = Some(0));
    let reader = open("a.csv", format!("{TABLE}Total,,60.50\n"), &options);
    assert_eq!(rows(reader, &[])[3], "Total|∅|60.50");
}

#[test]
fn totals_may_be_left_out_only_where_there_are_any() {
    let options = with(|it| it.skip_totals = true);
    for end in ["", "Total,,60.50\n", "Total,,60.50\nPage 1"] {
        let reader = open("a.csv", format!("{TABLE}{end}"), &options);
        assert_eq!(rows(reader, &[]), rows(csv(TABLE), &[]), "{end}");
    }
}
